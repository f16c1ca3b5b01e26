//! From machine instructions to files.
//!
//! A worker's [`Assembler`] turns one function into [`Code`]. An [`Object`] then places all code and data in
//! sections, and is written as ELF or as assembly text, or linked into an [`Image`].

pub mod assembled;
mod assembler;
mod assembly;
mod code;
mod dwarf;
mod elf;
mod exceptions;
mod format;
mod image;
pub mod names;
mod object;
mod unwind;

pub use ::object::elf as elf_constants;
pub use assembler::{Assembler, Branches};
pub use assembly::write_assembly;
pub use code::{Code, CodeLabel};
pub use dwarf::FramePlace;
pub use elf::write_elf;
pub use format::Format;
pub use image::{Image, LinkError, Relocator, fill};
pub use object::{Object, SectionOptions};
pub use unwind::Cfi;
