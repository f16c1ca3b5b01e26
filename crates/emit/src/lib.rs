//! From machine instructions to files.
//!
//! A worker's [`Assembler`] turns one function into [`Code`]. An [`Object`] then places all code and data in
//! sections, and is written as ELF or as assembly text, or linked into an [`Image`].

#![cfg_attr(not(feature = "files"), allow(dead_code, reason = "only files need some of what an object holds"))]

pub mod assembled;
mod assembler;
#[cfg(feature = "files")]
mod assembly;
mod code;
mod code_debug;
#[cfg(feature = "files")]
mod dwarf;
#[cfg(feature = "files")]
mod elf;
mod exceptions;
mod format;
mod image;
mod imports;
pub mod names;
mod object;
mod unwind;

pub use ::object::elf as elf_constants;
pub use assembler::{Assembler, Branches};
#[cfg(feature = "files")]
pub use assembly::write_assembly;
pub use code::{Code, CodeLabel};
pub use code_debug::FramePlace;
#[cfg(feature = "files")]
pub use elf::write_elf;
pub use format::Format;
pub use image::{Image, LinkError, Relocator, fill};
pub use imports::Imports;
pub use object::{Object, SectionOptions};
pub use unwind::Cfi;
