//! Names as assembly text spells them.

use std::fmt::{self, Write};

use gisel_mir::module::{Linkage, SymbolData};
use gisel_mir::{Anchor, Function, Module, Symbol};

use crate::CodeLabel;

/// A name, quoted if an assembler could take it for anything else.
pub struct Quoted<'a> {
    prefix: &'static str,
    name: &'a [u8],
}

impl<'a> Quoted<'a> {
    pub fn new(name: &'a [u8]) -> Self {
        Quoted { prefix: "", name }
    }

    pub fn symbol(data: &'a SymbolData) -> Self {
        Quoted { prefix: private_prefix(data), name: &data.name }
    }
}

/// Keeps a private symbol out of the symbol table. It differs from the prefixes of the labels below.
pub(crate) fn private_prefix(data: &SymbolData) -> &'static str {
    if data.linkage == Linkage::Private { ".L." } else { "" }
}

/// Whether quoting can carry the name through an assembler.
pub(crate) fn is_spellable(name: &[u8]) -> bool {
    str::from_utf8(name).is_ok_and(|name| !name.contains(char::is_control))
}

impl fmt::Display for Quoted<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let name = String::from_utf8_lossy(self.name);
        let starts_well = !self.prefix.is_empty()
            || name.starts_with(|c: char| c.is_ascii_alphabetic() || "_.".contains(c)) && name != ".";
        if starts_well && name.chars().all(|c| c.is_ascii_alphanumeric() || "_.$".contains(c)) {
            return write!(f, "{}{name}", self.prefix);
        }
        write!(f, "\"{}", self.prefix)?;
        for c in name.chars() {
            if matches!(c, '"' | '\\') {
                f.write_char('\\')?;
            }
            f.write_char(c)?;
        }
        f.write_char('"')
    }
}

/// A position in the code of a function.
#[derive(Clone, Copy)]
pub struct LabelName(pub(crate) Symbol, pub(crate) CodeLabel);

impl fmt::Display for LabelName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, ".L{}_{}", self.0.0, self.1.0)
    }
}

/// What a function calls an entry of one of its tables, until the object says where that is.
pub(crate) struct EntryName(pub &'static str, pub Symbol, pub usize);

impl fmt::Display for EntryName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, ".L{}{}_{}", self.0, self.1.0, self.2)
    }
}

pub(crate) const POOL: &str = "constant";
pub(crate) const TABLE: &str = "table";
pub(crate) const BLOCK: &str = "block";

/// An anchor in an instruction of `func`. A slot prints as nothing: the frame resolves it.
pub struct AnchorName<'a> {
    pub module: &'a Module,
    pub func: &'a Function,
    pub anchor: Anchor,
}

impl fmt::Display for AnchorName<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let owner = self.func.symbol;
        match self.anchor {
            Anchor::Symbol(symbol) => Quoted::symbol(&self.module[symbol]).fmt(f),
            Anchor::External(name) => Quoted::new(self.func.name(name).as_bytes()).fmt(f),
            Anchor::Label(label) => EntryName(BLOCK, owner, label.index()).fmt(f),
            Anchor::Pool(entry) => EntryName(POOL, owner, entry.index()).fmt(f),
            Anchor::JumpTable(table) => EntryName(TABLE, owner, table.index()).fmt(f),
            Anchor::Slot(_) => Ok(()),
        }
    }
}
