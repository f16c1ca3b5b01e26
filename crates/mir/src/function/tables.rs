//! The side tables that operands index: frame slots, the constant pool, names, masks and calls.

use std::borrow::Cow;

use crate::{Align, Anchor, Block, CallData, CallSite, Function, Inst, Operand, Param, ParamList, Reg, RegSet, Symbol};

crate::index_types! {
    pub struct Slot;
    pub struct Label;
    pub struct PoolEntry;
    pub struct JumpTable;
    pub struct Name;
    pub struct ShuffleMask;
    pub struct LandingPad;
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SlotKind {
    /// An `alloca` or a temporary.
    Local,
    /// A local that holds an array of at least eight bytes, which every level of stack protector guards.
    Buffer,
    /// A local that holds any other array.
    Array,
    /// The stack protector's copy of the guard, placed above all locals.
    Guard,
    Spill,
    /// In the caller's argument area, this many bytes past the first stack argument.
    Incoming(u32),
    /// The area for the arguments of calls, which starts at the stack pointer.
    Outgoing,
    /// The first byte above that area, where dynamic allocations start.
    AboveOutgoing,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct SlotData {
    pub size: u64,
    pub align: Align,
    pub kind: SlotKind,
}

impl SlotData {
    /// What is left of a local that needs no memory of its own.
    pub const UNUSED: SlotData = SlotData { size: 0, align: Align::ONE, kind: SlotKind::Local };

    pub fn is_local(&self) -> bool {
        matches!(self.kind, SlotKind::Local | SlotKind::Buffer | SlotKind::Array)
    }
}

/// Where a local's contents begin or cease to matter.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct LifetimeMarker {
    pub block: Block,
    /// Absent if the pointer is not known to be the start of one slot.
    pub slot: Option<Slot>,
    pub starts: bool,
}

/// What earlier passes tell frame layout.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct FrameInfo {
    /// It makes a call that is not a tail call.
    pub has_calls: bool,
    /// It calls `setjmp` or the like, so spill slots cannot be shared.
    pub calls_returns_twice: bool,
    /// It has calls that must be neither merged nor copied.
    pub has_unique_calls: bool,
    /// The stack pointer moves after the prologue.
    pub has_dynamic_stack: bool,
    pub needs_frame_pointer: bool,
    /// It writes code into memory that may be the stack.
    pub makes_trampolines: bool,
    /// The bytes of its arguments that it takes off the stack as it returns.
    pub popped_bytes: u16,
    /// How many of those it adds on entry, for tail calls whose arguments take more stack than its own.
    pub claimed_bytes: u16,
    /// It may leave for an exception's handler, with the registers that the unwinder has put in its frame.
    pub returns_to_handler: bool,
    /// The most bytes of stack arguments that a call takes, and their greatest alignment.
    pub outgoing_size: u32,
    pub outgoing_align: Align,
    /// Every register that the allocated code writes, those that calls clobber included.
    pub written: RegSet,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct PoolData {
    pub bytes: Box<[u8]>,
    pub align: Align,
}

/// A clause of a landing pad, with type IDs; see [`Function::type_infos`].
#[derive(Debug, Clone, PartialEq, Eq, Hash)]
pub enum Clause {
    Catch(u32),
    Filter(Vec<u32>),
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct LandingPadData {
    pub is_cleanup: bool,
    pub clauses: Vec<Clause>,
}

impl Function {
    #[inline]
    pub fn new_slot(&mut self, size: u64, align: Align, kind: SlotKind) -> Slot {
        self.slots.push(SlotData { size, align, kind });
        Slot::new(self.slots.len() - 1)
    }

    /// The address of a new local slot.
    pub fn new_temporary(&mut self, size: u64, align: Align) -> Reg {
        let slot = self.new_slot(size, align, SlotKind::Local);
        self.const_address(Anchor::Slot(slot), 0)
    }

    /// Read-only bytes, aligned to their size.
    pub fn pool_entry(&mut self, bytes: &[u8]) -> PoolEntry {
        *self.interned_pool.entry(bytes.into()).or_insert_with(|| {
            self.pool.push(PoolData { bytes: bytes.into(), align: Align::of(bytes.len().min(64) as u64) });
            PoolEntry::new(self.pool.len() - 1)
        })
    }

    pub fn pool(&self) -> &[PoolData] {
        &self.pool
    }

    /// Interns a name. A function has few: use [`Self::add_text`] for text that is seldom repeated.
    pub fn intern_name(&mut self, name: impl Into<Cow<'static, str>>) -> Name {
        let name = name.into();
        self.names.iter().position(|known| *known == name).map(Name::new).unwrap_or_else(|| self.add_text(name))
    }

    pub fn add_text(&mut self, text: impl Into<Cow<'static, str>>) -> Name {
        self.names.push(text.into());
        Name::new(self.names.len() - 1)
    }

    #[inline]
    pub fn name(&self, name: Name) -> &str {
        &self.names[name.index()]
    }

    /// The address of a library function.
    pub fn external(&mut self, name: impl Into<Cow<'static, str>>) -> Reg {
        let name = self.intern_name(name);
        self.const_address(Anchor::External(name), 0)
    }

    /// Each entry picks a lane of the two sources laid end to end. A negative one leaves the lane undefined.
    pub fn new_mask(&mut self, lanes: &[i32]) -> ShuffleMask {
        self.masks.push(lanes.into());
        ShuffleMask::new(self.masks.len() - 1)
    }

    pub fn mask(&self, mask: ShuffleMask) -> &[i32] {
        &self.masks[mask.index()]
    }

    /// The mask of a `G_SHUFFLE_VECTOR`; empty for other instructions.
    pub fn shuffle_mask(&self, inst: Inst) -> &[i32] {
        if let Some(&Operand::Mask(mask)) = self.operands(inst).last() { self.mask(mask) } else { &[] }
    }

    #[inline]
    pub fn new_params(&mut self, params: &[Param]) -> ParamList {
        self.params.extend_from_slice(params);
        ParamList { start: (self.params.len() - params.len()) as u32, len: params.len() as u32 }
    }

    #[inline]
    pub fn param(&self, list: ParamList, index: usize) -> Param {
        if index < list.len as usize { self.params[list.start as usize + index] } else { Param::default() }
    }

    pub fn params(&self, list: ParamList) -> &[Param] {
        &self.params[list.start as usize..][..list.len as usize]
    }

    #[inline]
    pub fn new_call(&mut self, data: CallData) -> CallSite {
        self.calls.push(data);
        CallSite::new(self.calls.len() - 1)
    }

    /// What the last operand of a call says.
    #[inline]
    pub fn call_data(&self, inst: Inst) -> Option<&CallData> {
        if let Some(Operand::Call(site)) = self.operands(inst).last() { self.calls.get(site.index()) } else { None }
    }

    /// The symbol that a `G_CALL` or `G_INVOKE` names.
    #[inline]
    pub fn callee(&self, call: Inst) -> Option<Symbol> {
        match self.address_of(self.inputs(call)[0].as_reg()?)? {
            (Anchor::Symbol(symbol), 0) => Some(symbol),
            _ => None,
        }
    }

    /// The number by which landing pads know a type of exception.
    pub fn type_id(&mut self, info: Option<Symbol>) -> u32 {
        let known = self.type_infos.iter().position(|&other| other == info);
        self.type_infos.extend(known.is_none().then_some(info));
        known.map_or(self.type_infos.len(), |index| index + 1) as u32
    }
}
