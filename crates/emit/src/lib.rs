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
mod debug_options;
#[cfg(feature = "files")]
mod dwarf;
#[cfg(feature = "files")]
mod elf;
mod exceptions;
mod format;
mod image;
mod imports;
mod locations;
pub mod names;
mod object;
mod unwind;

pub use ::object::elf as elf_constants;
pub use assembler::{Assembler, Branches, Room};
#[cfg(feature = "files")]
pub use assembly::write_assembly;
pub use code::{Code, CodeLabel};
pub use code_debug::FramePlace;
pub use debug_options::{Compression, DebugOptions};
#[cfg(feature = "files")]
pub use dwarf::{Outliner, write_split_file};
#[cfg(feature = "files")]
pub use elf::{write_elf, write_elf_to};
pub use format::Format;
pub use image::{Image, LinkError, Relocator, fill};
pub use imports::Imports;
pub use locations::{CallSite, CodePoint, LocationEntry, Locations, Milestone, Op};
pub use object::{Object, SectionOptions};
pub use unwind::Cfi;
