//! What the user chooses about the debug sections. The module's metadata chooses the rest.

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Compression {
    Zlib,
    Zstd,
}

#[derive(Debug, Clone, Default)]
pub struct DebugOptions {
    /// In place of the module's.
    pub version: Option<u16>,
    /// The name by which a debugger finds the unit, if that is split off.
    pub split_file: Option<Vec<u8>>,
    /// The unit goes to a second file, and not to sections of the object that the linker skips.
    pub keeps_split_apart: bool,
    pub compression: Option<Compression>,
    /// `.debug_aranges`.
    pub address_ranges: bool,
    /// `.debug_frame`.
    pub frames: bool,
}
