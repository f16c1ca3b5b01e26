//! One compiled function, before it has a place in an object.

use gisel_mir::module::BlockLabel;
use gisel_mir::{Align, Block, PoolData, Symbol};
use object::elf::{RelocationType, SectionFlags, SectionType};

use crate::assembled::Assembled;
use crate::code_debug::CodeDebug;
use crate::exceptions::ExceptionTable;
use crate::{CodePoint, Locations};

gisel_mir::index_types! {
    /// A position in a function's code.
    pub struct CodeLabel;
}

impl CodeLabel {
    pub const START: CodeLabel = CodeLabel(0);
    pub const END: CodeLabel = CodeLabel(1);

    #[inline]
    pub const fn of(block: Block) -> CodeLabel {
        CodeLabel(block.0 + 2)
    }
}

/// What code refers to. The numbers index the tables of [`Code`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Referent {
    Symbol(Symbol),
    External(u32),
    BlockLabel(u32),
    Pool(u32),
    JumpTable(u32),
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct CodeRelocation {
    pub offset: u32,
    pub kind: RelocationType,
    pub target: Referent,
    pub addend: i32,
}

#[derive(Debug, Clone)]
pub struct Code {
    pub(crate) symbol: Symbol,
    pub(crate) align: Align,
    pub(crate) bytes: Vec<u8>,
    pub(crate) relocations: Vec<CodeRelocation>,
    /// The offset of each label. It is left empty if only the start is referred to.
    pub(crate) labels: Vec<u32>,
    pub(crate) rare: Option<Box<RareParts>>,
    /// Call frame instructions, if the function gets an unwind table.
    pub(crate) unwind: Option<Vec<u8>>,
    pub(crate) personality: Option<Symbol>,
    pub(crate) has_key_b: bool,
    /// Where the `nop`s of a patchable entry start.
    pub(crate) patch_site: u8,
    pub(crate) makes_trampolines: bool,
    pub(crate) exceptions: Option<Box<ExceptionTable>>,
    pub(crate) debug: Option<Box<CodeDebug>>,
    /// What its inline assembly adds to the module.
    pub assembled: Option<Box<Assembled>>,
    /// For what assembly text has put in a named section, that section's type and flags.
    pub(crate) section_class: Option<(SectionType, SectionFlags)>,
}

/// What most functions lack. A module may have a million of them.
#[derive(Debug, Clone, Default, PartialEq)]
pub(crate) struct RareParts {
    pub externals: Vec<Box<str>>,
    /// The `blockaddress` constants that the code uses.
    pub block_labels: Vec<BlockLabel>,
    /// Those that it defines, sorted by their position in the input function.
    pub labelled_blocks: Vec<(u32, CodeLabel)>,
    pub pool: Vec<PoolData>,
    pub jump_tables: Vec<Vec<CodeLabel>>,
    pub type_hash: Option<u64>,
    /// The instructions as assembly text, if that was asked for.
    pub listing: String,
}

impl RareParts {
    pub const NONE: &RareParts = &RareParts {
        externals: Vec::new(),
        block_labels: Vec::new(),
        labelled_blocks: Vec::new(),
        pool: Vec::new(),
        jump_tables: Vec::new(),
        type_hash: None,
        listing: String::new(),
    };
}

impl Code {
    #[inline]
    pub(crate) fn rare(&self) -> &RareParts {
        self.rare.as_deref().unwrap_or(RareParts::NONE)
    }

    pub fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    pub fn bytes_mut(&mut self) -> &mut [u8] {
        &mut self.bytes
    }

    pub fn listing(&self) -> &str {
        &self.rare().listing
    }

    pub fn set_locations(&mut self, locations: Locations) {
        if let Some(debug) = &mut self.debug {
            debug.locations = locations;
        }
    }

    #[inline]
    pub(crate) fn offset_at(&self, point: CodePoint) -> u32 {
        self.offset_of(point.label()) + point.beyond()
    }

    /// Labels other than the ends are kept only where something needs them, as debug information does.
    #[inline]
    pub fn offset_of(&self, label: CodeLabel) -> u32 {
        match label {
            CodeLabel::END => self.bytes.len() as u32,
            CodeLabel::START => 0,
            _ => self.labels[label.index()],
        }
    }
}
