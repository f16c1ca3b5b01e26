//! The flags for debug sections, as `llc` and `clang -cc1` spell them.

use std::ffi::OsString;
use std::os::unix::ffi::OsStringExt;
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use gisel_emit::{Compression, DebugOptions};

use super::files;
use crate::Compiler;

#[derive(Args)]
pub struct DebugFlags {
    /// The version of DWARF [default: the module's, or else 4]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(2..=5))]
    pub dwarf_version: Option<u16>,
    /// Split the debug information off, for debuggers to find under this name
    #[arg(long, value_name = "NAME")]
    pub split_dwarf_file: Option<OsString>,
    /// Write what is split off to this file [default: it stays in the object]
    #[arg(long, value_name = "FILE", requires = "split_dwarf_file")]
    pub split_dwarf_output: Option<PathBuf>,
    /// Compress the debug sections of an object
    #[arg(long, value_enum, default_value = "none")]
    pub compress_debug_sections: Method,
    /// Write .debug_aranges
    #[arg(long)]
    pub generate_arange_section: bool,
    /// Write .debug_frame
    #[arg(long)]
    pub force_dwarf_frame_section: bool,
}

#[derive(Clone, Copy, ValueEnum)]
pub enum Method {
    None,
    Zlib,
    Zstd,
}

impl DebugFlags {
    pub fn options(&self) -> DebugOptions {
        DebugOptions {
            version: self.dwarf_version,
            split_file: self.split_dwarf_file.clone().map(OsString::into_vec),
            keeps_split_apart: self.split_dwarf_output.is_some(),
            compression: match self.compress_debug_sections {
                Method::None => None,
                Method::Zlib => Some(Compression::Zlib),
                Method::Zstd => Some(Compression::Zstd),
            },
            address_ranges: self.generate_arange_section,
            frames: self.force_dwarf_frame_section,
        }
    }

    pub fn write_split_file(&self, compiler: &Compiler) -> Result<(), String> {
        let file = self.split_dwarf_output.as_ref().zip(compiler.split_file.as_ref());
        file.map_or(Ok(()), |(path, bytes)| files::write(path, bytes))
    }
}
