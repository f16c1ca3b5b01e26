//! A function: flat arenas addressed by `u32`, which a worker clears and reuses.
//!
//! Instructions and blocks are doubly linked through their arenas, so edits are cheap and indices stay valid.
//! Every block ends in explicit terminators; nothing falls through until code is emitted.

mod blocks;
mod edits;
mod insts;
mod tables;
mod uses;
mod values;

use std::borrow::Cow;

use hashbrown::HashTable;
use rustc_hash::FxHashMap;

use crate::debug::{FunctionDebug, Loc, NodeId};
use crate::module::{AttributeSet, BlockLabel, StackProtector};
use crate::{
    CallData, Constant, Features, InlineAsmData, Isa, LaneList, Operand, Param, PointerPromises, Reg, Signature,
    Symbol, Type,
};

pub use blocks::{BlockInfo, FrameState};
pub use insts::Position;
pub use tables::*;

crate::index_types! {
    pub struct Inst;
    pub struct Block;
}

/// Ends a linked list.
const NIL: u32 = u32::MAX;

#[inline]
fn linked<T>(index: u32, make: fn(u32) -> T) -> Option<T> {
    (index != NIL).then(|| make(index))
}

#[derive(Clone)]
pub struct Function {
    pub symbol: Symbol,
    pub attributes: AttributeSet,
    pub signature: Signature,
    /// The flattened return type.
    pub result_types: Vec<Type>,
    pub personality: Option<Symbol>,
    /// The eight bytes before the entry, by which a sanitizer checks the type of an indirect call.
    pub type_hash: Option<u64>,
    pub isa: &'static Isa,
    pub features: Features,
    /// The program can see the rounding mode and the exception flags. See [`Function::is_strict`].
    pub strict_floats: bool,
    /// Vector registers may be used only where the input has floats or vectors.
    pub no_implicit_float: bool,
    /// Its attributes ask for small code. The pipeline sets this, for the passes that do not see them.
    pub optimize_size: bool,
    /// It came from MIR text, where a float may have the integer type of its size.
    pub has_untyped_floats: bool,
    /// It may hold provisional instructions, and has the promises of its input.
    pub is_open: bool,
    /// By parameter, while it is open.
    pub pointers: Vec<PointerPromises>,
    /// The strongest that a function inlined into it asked for.
    pub inlined_protector: StackProtector,
    pub frame: FrameInfo,
    pub debug: FunctionDebug,
    /// Given to instructions added at the end of a block. Others take their neighbour's.
    pub current_loc: Loc,

    pub slots: Vec<SlotData>,
    /// In the order of the input. They hold only until a pass changes the blocks.
    pub lifetimes: Vec<LifetimeMarker>,
    pub labels: Vec<BlockLabel>,
    /// Each entry is an index among the block operands of the table's `G_BRJT`.
    pub jump_tables: Vec<Vec<u32>>,
    pub calls: Vec<CallData>,
    pub inline_asms: Vec<InlineAsmData>,
    pub landing_pads: Vec<LandingPadData>,
    /// The exception types that clauses name. A type's ID is its index plus one, and `None` catches everything.
    pub type_infos: Vec<Option<Symbol>>,

    insts: Vec<insts::InstData>,
    /// By instruction, up to the last that has one, so that code without debug information pays nothing.
    locs: Vec<Loc>,
    /// Likewise, the type-based tag of each access.
    tags: Vec<NodeId>,
    operands: Vec<Operand>,
    blocks: Vec<blocks::BlockData>,
    first_block: u32,
    last_block: u32,
    values: Vec<values::ValueData>,
    constants: Vec<Constant>,
    /// The registers of all constants but `slot_addresses`.
    interned: HashTable<Reg>,
    /// By slot, its address or `Reg::NONE`. Half the constants of unoptimised code are these, and they need no hashing.
    slot_addresses: Vec<Reg>,
    /// Those among `interned` that point into a slot.
    addresses_within_slots: Vec<(Slot, Reg)>,
    lane_lists: Vec<Box<[Reg]>>,
    interned_lanes: FxHashMap<Box<[Reg]>, LaneList>,
    links: uses::Links,
    params: Vec<Param>,
    masks: Vec<Box<[i32]>>,
    names: Vec<Cow<'static, str>>,
    pool: Vec<PoolData>,
    interned_pool: FxHashMap<Box<[u8]>, PoolEntry>,
}

impl Default for Function {
    fn default() -> Function {
        Function {
            symbol: Symbol(0),
            attributes: AttributeSet(0),
            signature: Signature::default(),
            result_types: Vec::new(),
            personality: None,
            type_hash: None,
            isa: Isa::GENERIC,
            features: 0,
            strict_floats: false,
            no_implicit_float: false,
            optimize_size: false,
            has_untyped_floats: false,
            is_open: false,
            pointers: Vec::new(),
            inlined_protector: StackProtector::None,
            frame: FrameInfo::default(),
            debug: FunctionDebug::default(),
            current_loc: Loc::NONE,
            slots: Vec::new(),
            lifetimes: Vec::new(),
            labels: Vec::new(),
            jump_tables: Vec::new(),
            calls: Vec::new(),
            inline_asms: Vec::new(),
            landing_pads: Vec::new(),
            type_infos: Vec::new(),
            insts: Vec::new(),
            locs: Vec::new(),
            tags: Vec::new(),
            operands: Vec::new(),
            blocks: Vec::new(),
            first_block: NIL,
            last_block: NIL,
            values: vec![values::ValueData::new(Type::NONE); Reg::FIRST_VIRTUAL as usize],
            constants: Vec::new(),
            interned: HashTable::new(),
            slot_addresses: Vec::new(),
            addresses_within_slots: Vec::new(),
            lane_lists: Vec::new(),
            interned_lanes: FxHashMap::default(),
            links: uses::Links::default(),
            params: Vec::new(),
            masks: Vec::new(),
            names: Vec::new(),
            pool: Vec::new(),
            interned_pool: FxHashMap::default(),
        }
    }
}

impl Function {
    /// A copy with no spare room. A plain clone has tables as large as the largest function before it needed.
    pub fn tight_clone(&mut self) -> Function {
        let (interned, lanes) = (std::mem::take(&mut self.interned), std::mem::take(&mut self.interned_lanes));
        let mut copy = self.clone();
        interned.iter().for_each(|&reg| copy.add_interned(reg));
        copy.interned_lanes.extend(lanes.iter().map(|(lanes, &list)| (lanes.clone(), list)));
        (self.interned, self.interned_lanes) = (interned, lanes);
        copy
    }

    /// Makes room for what about `count` instructions of IR become. Arenas that grow by steps leave holes in the heap.
    pub fn reserve(&mut self, count: usize) {
        const MOST: usize = 1 << 20;
        let count = count.min(MOST);
        self.insts.reserve(count + count / 2);
        self.operands.reserve(7 * count);
        self.values.reserve(count + count / 4);
    }

    /// Empties the function and keeps its memory and its `isa`.
    pub fn clear(&mut self) {
        self.signature = Signature::default();
        self.result_types.clear();
        self.personality = None;
        self.type_hash = None;
        (self.strict_floats, self.no_implicit_float, self.has_untyped_floats) = (false, false, false);
        (self.is_open, self.inlined_protector) = (false, StackProtector::None);
        self.pointers.clear();
        self.frame = FrameInfo::default();
        self.debug.clear();
        self.current_loc = Loc::NONE;
        self.slots.clear();
        self.lifetimes.clear();
        self.labels.clear();
        self.jump_tables.clear();
        self.calls.clear();
        self.inline_asms.clear();
        self.landing_pads.clear();
        self.type_infos.clear();
        self.insts.clear();
        self.locs.clear();
        self.tags.clear();
        self.operands.clear();
        self.blocks.clear();
        (self.first_block, self.last_block) = (NIL, NIL);
        self.values.truncate(Reg::FIRST_VIRTUAL as usize);
        self.constants.clear();
        match kept_capacity(self.interned.len()) {
            wanted if self.interned.capacity() > 2 * wanted => self.interned = HashTable::with_capacity(wanted),
            _ => self.interned.clear(),
        }
        self.slot_addresses.clear();
        self.addresses_within_slots.clear();
        self.lane_lists.clear();
        clear_map(&mut self.interned_lanes);
        self.links.are_kept = false;
        self.params.clear();
        self.masks.clear();
        self.names.clear();
        self.pool.clear();
        clear_map(&mut self.interned_pool);
    }
}

/// Empties a map for the next function. Clearing costs its capacity, so one that a large function grew is shrunk.
#[inline]
pub fn clear_map<K: Eq + std::hash::Hash, V>(map: &mut FxHashMap<K, V>) {
    let wanted = kept_capacity(map.len());
    map.clear();
    if map.capacity() > 2 * wanted {
        map.shrink_to(wanted);
    }
}

fn kept_capacity(len: usize) -> usize {
    (len * 8).max(1024)
}
