//! A code generator for LLVM IR, with no LLVM linked.
//!
//! A [`Compiler`] takes bitcode or textual IR and gives an ELF object or assembly text, for x86-64 or AArch64 Linux.
//!
//! ```
//! use gisel::{Compiler, OptLevel, Options};
//!
//! let ir = b"define i32 @twice(i32 %x) {\n  %sum = add i32 %x, %x\n  ret i32 %sum\n}";
//! let mut compiler = Compiler::new(Options::new().opt_level(OptLevel::O2).triple("x86_64-linux-gnu"));
//! let object = compiler.object(ir)?;
//! assert!(object.starts_with(b"\x7fELF"));
//! # Ok::<(), gisel::Error>(())
//! ```
//!
//! [`Compiler::load`] compiles into memory instead, and gives functions to call.

#![cfg_attr(not(feature = "cli"), allow(dead_code, reason = "the command looks inside the pipeline"))]

#[cfg(feature = "cli")]
#[doc(hidden)]
pub mod cli;
mod compiler;
mod error;
#[cfg(feature = "files")]
mod files;
mod host;
#[cfg(feature = "jit")]
mod jit;
#[cfg(feature = "files")]
mod local_aliases;
mod options;
mod pipeline;
mod requests;
mod targets;
mod threads;
#[cfg(feature = "optimizer")]
mod whole_module;

pub use compiler::Compiler;
pub use error::{Error, ErrorKind, Warning};
#[cfg(feature = "jit")]
pub use jit::{Definition, Loaded, LoadedSymbol, SharedLibrary, Symbols};
pub use options::{FramePointer, OptLevel, Options, RelocationModel};
