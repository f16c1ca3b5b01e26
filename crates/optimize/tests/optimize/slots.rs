//! Which locals share a slot.

use gisel_mir::verify::{Stage, verify};
use gisel_mir::{Align, Anchor, Block, Function, LifetimeMarker, Operand, Slot, SlotData, SlotKind};
use gisel_optimize::SlotSharing;

use crate::parse;

const START: bool = true;
const END: bool = false;

/// Block 0 leads to 1 or 2. Both lead to 3, which goes back to 1 or on to 4. That returns the addresses of a slot of
/// 32 bytes and of one of 8. A marker is a block, a slot and whether its life starts.
fn with_markers(markers: &[(u32, u32, bool)]) -> Function {
    let mut func = parse(
        "bb.0:\n %0:_(i1) = G_ARGUMENTS\n G_BRCOND %0, %bb.1\n G_BR %bb.2
         bb.1:\n G_BR %bb.3
         bb.2:\n G_BR %bb.3
         bb.3:\n G_BRCOND %0, %bb.1\n G_BR %bb.4
         bb.4:\n G_RETURN",
    );
    let slots = [func.new_slot(32, Align::of(4), SlotKind::Local), func.new_slot(8, Align::of(8), SlotKind::Buffer)];
    let addresses = slots.map(|slot| Operand::reg(func.const_address(Anchor::Slot(slot), 4)));
    func.set_inputs(func.last(Block(4)).unwrap(), &addresses);
    for &(block, slot, starts) in markers {
        func.lifetimes.push(LifetimeMarker { block: Block(block), slot: Some(Slot(slot)), starts });
    }
    func
}

fn shares(func: &mut Function) -> bool {
    SlotSharing::default().run(func);
    verify(func, Stage::Generic).unwrap();
    let [large, small] = func.regs(func.last(Block(4)).unwrap());
    assert_eq!(func.address_of(large), Some((Anchor::Slot(Slot(0)), 4)));
    small == large
}

const ONE_AFTER_THE_OTHER: &[(u32, u32, bool)] = &[(0, 0, START), (0, 0, END), (0, 1, START), (0, 1, END)];

#[test]
fn the_larger_slot_takes_in_the_other_with_its_alignment_and_protection() {
    let mut func = with_markers(ONE_AFTER_THE_OTHER);
    assert!(shares(&mut func));
    assert_eq!(func.slots[0], SlotData { size: 32, align: Align::of(8), kind: SlotKind::Buffer });
    assert_eq!(func.slots[1].size, 0);
}

#[test]
fn lives_on_different_paths_share() {
    assert!(shares(&mut with_markers(&[(1, 0, START), (1, 0, END), (2, 1, START), (2, 1, END)])));
}

#[test]
fn lives_that_may_meet_stay_apart() {
    let cases: [(&str, &[_]); 5] = [
        ("nested", &[(0, 0, START), (0, 1, START), (0, 1, END), (0, 0, END)]),
        ("ended on one path only", &[(0, 0, START), (1, 0, END), (4, 1, START)]),
        ("both alive where paths join", &[(1, 0, START), (2, 1, START)]),
        ("alive around the loop", &[(1, 0, START), (1, 0, END), (3, 1, START), (4, 1, END)]),
        ("one has no markers", &[(0, 0, START), (0, 0, END)]),
    ];
    for (case, markers) in cases {
        assert!(!shares(&mut with_markers(markers)), "{case}");
    }
}

#[test]
fn nothing_is_shared_after_setjmp_or_with_a_marker_of_an_unknown_slot() {
    let mut func = with_markers(ONE_AFTER_THE_OTHER);
    func.frame.calls_returns_twice = true;
    assert!(!shares(&mut func));

    let mut func = with_markers(ONE_AFTER_THE_OTHER);
    func.lifetimes.push(LifetimeMarker { block: Block(1), slot: None, starts: START });
    assert!(!shares(&mut func));
}
