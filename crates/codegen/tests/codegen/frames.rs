//! Where slots go.

use gisel_codegen::frame::SlotPlace::{Incoming, Local, Outgoing};
use gisel_codegen::frame::{FrameLayout, NearEnd, SlotPlace, needs_realignment};
use gisel_mir::{Align, Function, Slot, SlotKind};

/// Each slot is a size, an alignment and a kind.
fn with_slots(slots: &[(u64, u64, SlotKind)]) -> Function {
    let mut func = Function::default();
    for &(size, align, kind) in slots {
        func.new_slot(size, Align::of(align), kind);
    }
    func
}

/// The place of each slot, and the size of the frame.
fn laid_out(func: &Function, near: NearEnd) -> (Vec<SlotPlace>, u32) {
    let mut layout = FrameLayout::default();
    layout.compute(func, near).unwrap();
    ((0..func.slots.len()).map(|index| layout.place(Slot::new(index))).collect(), layout.size)
}

#[test]
fn small_slots_go_to_the_near_end() {
    let func = with_slots(&[(100, 4, SlotKind::Local), (1, 1, SlotKind::Local), (8, 8, SlotKind::Spill)]);
    assert_eq!(laid_out(&func, NearEnd::Bottom), (vec![Local(16), Local(0), Local(8)], 120));
    assert_eq!(laid_out(&func, NearEnd::Top), (vec![Local(0), Local(112), Local(104)], 120));
}

#[test]
fn outgoing_arguments_lie_below_the_slots() {
    let kinds = [SlotKind::Local, SlotKind::Outgoing, SlotKind::AboveOutgoing, SlotKind::Incoming(24)];
    let mut func = with_slots(&kinds.map(|kind| (4, 4, kind)));
    func.frame.outgoing_size = 24;
    assert_eq!(laid_out(&func, NearEnd::Bottom), (vec![Local(32), Outgoing(0), Outgoing(32), Incoming(24)], 40));
}

#[test]
fn only_arrays_lie_between_a_buffer_and_the_guard() {
    let kinds = [SlotKind::Guard, SlotKind::Buffer, SlotKind::Array, SlotKind::Local];
    let func = with_slots(&kinds.map(|kind| (8, 8, kind)));
    for near in [NearEnd::Bottom, NearEnd::Top] {
        assert_eq!(laid_out(&func, near), (vec![Local(24), Local(16), Local(8), Local(0)], 32));
    }
}

#[test]
fn a_local_can_realign_the_stack_and_a_spill_cannot() {
    for (kind, realigns, offset) in [(SlotKind::Local, true, 32), (SlotKind::Spill, false, 16)] {
        let func = with_slots(&[(1, 1, SlotKind::Local), (32, 32, kind)]);
        assert_eq!(needs_realignment(&func), realigns);
        assert_eq!(laid_out(&func, NearEnd::Bottom).0, [Local(0), Local(offset)]);
    }
}

#[test]
fn a_frame_beyond_the_reach_of_offsets_is_refused() {
    for size in [1 << 31, u64::MAX] {
        let func = with_slots(&[(1, 1, SlotKind::Local), (size, 1, SlotKind::Local)]);
        let refusal = FrameLayout::default().compute(&func, NearEnd::Bottom).unwrap_err();
        assert_eq!(refusal.construct, "a stack frame of more than 2146435072 bytes");
    }
}
