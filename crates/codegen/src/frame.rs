//! Gives each slot its place in the frame.
//!
//! From the stack pointer up, a frame holds the outgoing arguments, the slots, and then whatever the target's
//! prologue saves. The target adds that last part, and picks the register to address a slot from.

use gisel_legalize::calls::STACK_ALIGN;
use gisel_mir::op::ARGUMENTS;
use gisel_mir::{
    Align, Convention, Function, Props, RegSet, Signature, Slot, SlotData, SlotKind, Unsupported, unsupported,
};

/// Offsets must stay well within 32 bits.
const MOST_BYTES: u64 = (1 << 31) - (1 << 20);

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SlotPlace {
    /// This far above the stack pointer as the prologue leaves it.
    Local(u32),
    /// This far above the stack pointer as it is now, after any dynamic allocations.
    Outgoing(u32),
    /// This far above the first argument on the stack.
    Incoming(u32),
}

/// The end of the frame that slots are addressed from. Small slots go there, to get short offsets.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum NearEnd {
    Bottom,
    Top,
}

#[derive(Default)]
pub struct FrameLayout {
    /// The bytes for outgoing arguments and slots: a multiple of eight.
    pub size: u32,
    /// What the bottom of the frame must be aligned to.
    pub align: Align,
    places: Vec<SlotPlace>,
    /// By rank.
    ranked: [Vec<Slot>; 8],
}

/// Whether the stack pointer must be aligned beyond what the caller guarantees. It is settled before allocation:
/// spill slots never ask for more than [`STACK_ALIGN`].
pub fn needs_realignment(func: &Function) -> bool {
    func.frame.outgoing_align > STACK_ALIGN
        || func.slots.iter().any(|slot| is_placed(slot) && align_of(slot) > STACK_ALIGN)
}

/// Some conventions pass values in, or overwrite, the `pointers` that address the frame, or the registers that the
/// `prologue` works in.
#[inline]
pub fn check_conventions(func: &Function, pointers: RegSet, prologue: RegSet) -> Result<(), Unsupported> {
    let is_greedy = |signature: Signature| matches!(signature.convention, Convention::GHC | Convention::PRESERVE_NONE);
    if (pointers | prologue).is_empty()
        || !is_greedy(func.signature) && !func.calls.iter().any(|call| is_greedy(call.signature))
    {
        return Ok(());
    }
    for inst in func.blocks().flat_map(|block| func.insts(block)) {
        let (signature, needed) = match func.call_data(inst) {
            Some(call) => (call.signature, pointers),
            None if func.opcode(inst) == ARGUMENTS => (func.signature, pointers | prologue),
            None => continue,
        };
        let named: RegSet = func.defs(inst).chain(func.uses(inst)).filter_map(|reg| reg.physical()).collect();
        let overwritten = if func.is(inst, Props::RETURNS) { RegSet::EMPTY } else { func.clobbers(inst) };
        if let Some(reg) = ((named | overwritten) & needed).first() {
            let name = func.isa.register_names[reg.index()];
            return Err(unsupported!("{} where the frame needs {name}", signature.convention));
        }
    }
    Ok(())
}

fn is_placed(slot: &SlotData) -> bool {
    !matches!(slot.kind, SlotKind::Incoming(_) | SlotKind::Outgoing | SlotKind::AboveOutgoing)
}

fn align_of(slot: &SlotData) -> Align {
    if slot.kind == SlotKind::Spill { slot.align.min(STACK_ALIGN) } else { slot.align }
}

/// Slots are placed from the lowest rank up. Under a stack protector, an array that overflows meets only other
/// arrays before it meets the guard.
fn rank(slot: &SlotData, near: NearEnd, is_guarded: bool) -> usize {
    let size_class = match slot.size {
        ..=4 => 0,
        5..=8 => 1,
        9..=32 => 2,
        33..=256 => 3,
        _ => 4,
    };
    match (slot.kind, near) {
        (SlotKind::Guard, _) => 7,
        (SlotKind::Buffer, _) if is_guarded => 6,
        (SlotKind::Array, _) if is_guarded => 5,
        (_, NearEnd::Bottom) => size_class,
        (_, NearEnd::Top) => 4 - size_class,
    }
}

impl FrameLayout {
    pub fn compute(&mut self, func: &Function, near: NearEnd) -> Result<(), Unsupported> {
        self.align = func.frame.outgoing_align;
        let outgoing = self.align.max(STACK_ALIGN).round_up(func.frame.outgoing_size.into());
        let is_guarded = func.slots.iter().any(|slot| slot.kind == SlotKind::Guard);
        self.places.clear();
        self.ranked.iter_mut().for_each(Vec::clear);
        for (index, slot) in func.slots.iter().enumerate() {
            self.places.push(match slot.kind {
                SlotKind::Incoming(offset) => SlotPlace::Incoming(offset),
                SlotKind::AboveOutgoing => SlotPlace::Outgoing(outgoing as u32),
                _ => SlotPlace::Outgoing(0),
            });
            if is_placed(slot) {
                self.ranked[rank(slot, near, is_guarded)].push(Slot::new(index));
            }
        }

        let mut end = outgoing;
        for &slot in self.ranked.iter().flatten() {
            let data = &func.slots[slot.index()];
            let start = align_of(data).round_up(end);
            end = start.saturating_add(data.size);
            if end > MOST_BYTES {
                return Err(unsupported!("a stack frame of more than {MOST_BYTES} bytes"));
            }
            self.align = self.align.max(align_of(data));
            self.places[slot.index()] = SlotPlace::Local(start as u32);
        }
        self.size = end.next_multiple_of(8) as u32;
        Ok(())
    }

    #[inline]
    pub fn place(&self, slot: Slot) -> SlotPlace {
        self.places[slot.index()]
    }
}
