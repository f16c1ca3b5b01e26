//! Branch relaxation and padding.

use gisel_emit::{Code, CodeLabel};
use gisel_mir::{Align, Symbol};

use crate::machine::{LONG, NOP, SHORT, assemble};

fn jump_over(gap: usize) -> Code {
    assemble(Symbol(0), false, |out| {
        out.branch(0, CodeLabel::END);
        out.bytes.extend(vec![0; gap]);
    })
}

#[test]
fn a_branch_grows_only_when_its_target_is_out_of_reach() {
    assert_eq!(jump_over(125).bytes()[..2], [SHORT, 127]);
    assert_eq!(jump_over(126).bytes()[..5], [LONG, 131, 0, 0, 0]);
    for (gap, branch) in [(128, &[SHORT, 0x80][..]), (129, &[LONG, 0x7f, 0xff, 0xff, 0xff])] {
        let code = assemble(Symbol(0), false, |out| {
            let top = out.here();
            out.bytes.extend(vec![0; gap]);
            out.branch(0, top);
        });
        assert_eq!(&code.bytes()[gap..], branch);
    }
}

#[test]
fn the_listing_has_the_form_that_the_bytes_have() {
    assert_eq!(jump_over(125).listing(), "\tjump2 .L0_1\n.L0_1:\n");
    assert_eq!(jump_over(126).listing(), "\tjump5 .L0_1\n.L0_1:\n");
}

/// Each branch just reaches over the next one while that is short, and the last one does not reach.
#[test]
fn growth_spreads_along_a_chain_of_any_length() {
    for count in [3, 60] {
        let code = assemble(Symbol(0), false, |out| {
            let mut earlier_target = None;
            for _ in 0..count {
                let target = out.new_label();
                out.branch(0, target);
                if let Some(label) = earlier_target.replace(target) {
                    out.bind(label);
                }
                out.bytes.extend([0; 123]);
            }
            out.bytes.extend([0; 5]);
            out.bind(earlier_target.unwrap());
        });
        assert_eq!(code.bytes().len(), count * 128 + 5);
        for nth in 0..count {
            assert_eq!(code.bytes()[nth * 128..][..5], [LONG, 133, 0, 0, 0], "branch {nth} of {count}");
        }
    }
}

#[test]
fn padding_follows_the_branches_and_keeps_to_its_limit() {
    let padded = |most| {
        assemble(Symbol(0), false, |out| {
            let target = out.new_label();
            out.branch(0, target);
            out.bytes.push(1);
            out.align(Align::of(8), most, None);
            out.bind(target);
            out.bytes.push(2);
        })
    };
    assert_eq!(padded(5).bytes(), [SHORT, 8, 1, NOP, NOP, NOP, NOP, NOP, 2]);
    assert_eq!(padded(4).bytes(), [SHORT, 3, 1, 2]);
}
