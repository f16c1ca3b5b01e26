//! The numbers of opcodes, which a table needs in order to jump on them.
//!
//! LLVM numbers the opcodes that all targets share in a C++ header, and `llvm-tblgen` has that list compiled in.
//! Reading the header instead keeps working in a tree that has added generic opcodes of its own.

use std::path::{Path, PathBuf};

use gisel_rules::target::{flag, text};
use gisel_rules::{RecordMap, Target};

/// The opcodes that every target starts with.
pub struct FixedOpcodes {
    /// The header that they were read from.
    pub path: PathBuf,
    names: Vec<String>,
}

impl FixedOpcodes {
    /// Reads `llvm/Support/TargetOpcodes.def` from the first of these folders that has it.
    pub fn find(include_dirs: &[impl AsRef<Path>]) -> Option<Self> {
        include_dirs.iter().find_map(|dir| {
            let path = dir.as_ref().join("llvm/Support/TargetOpcodes.def");
            let header = std::fs::read_to_string(&path).ok()?;
            let names = header.lines().filter_map(|line| line.strip_prefix("HANDLE_TARGET_OPCODE(")?.split_once(')'));
            Some(FixedOpcodes { path, names: names.map(|(name, _)| name.trim().to_owned()).collect() })
        })
    }

    /// After the fixed opcodes come the target's pseudo-instructions, by name. Generic opcodes are all among these.
    pub(crate) fn number(&self, target: &Target) -> RecordMap<u32> {
        let records = target.instructions().iter().map(|instruction| instruction.record);
        let mut own: Vec<_> = records.filter(|&record| flag(record, "isPseudo")).collect();
        own.retain(|&record| text(record, "Namespace") != "TargetOpcode");
        own.sort_by_cached_key(|record| record.name());
        let fixed = self.names.iter().map(|name| target.records.def(name.as_str()));
        fixed.chain(own.into_iter().map(Some)).zip(0..).filter_map(|(record, number)| Some((record?, number))).collect()
    }
}
