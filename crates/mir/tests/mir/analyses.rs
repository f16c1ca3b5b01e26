//! Edges, dominators, loops and frequencies.

use gisel_mir::analysis::ControlFlow;
use gisel_mir::{Block, Function, Operand};

use crate::parse;

/// A function whose blocks have these successors.
fn graph(successors: &[&[u32]]) -> Function {
    let mut body = String::new();
    for (block, targets) in successors.iter().enumerate() {
        body += &format!("bb.{block}:\n");
        if block == 0 {
            body += "%0:_(i1) = G_ARGUMENTS\n";
        }
        body += &match targets {
            [] => "G_RETURN\n".to_owned(),
            [only] => format!("G_BR %bb.{only}\n"),
            [taken, other, ..] => format!("G_BRCOND %0, %bb.{taken}\nG_BR %bb.{other}\n"),
        };
    }
    parse(&body)
}

fn analysed(func: &Function) -> ControlFlow {
    let mut flow = ControlFlow::default();
    flow.compute(func);
    flow
}

#[test]
fn a_block_that_cannot_be_reached_is_no_predecessor() {
    let mut func = graph(&[&[2], &[2], &[]]);
    let cfg = analysed(&func).cfg;
    assert_eq!(cfg.reverse_postorder(), [Block(0), Block(2)]);
    assert_eq!(cfg.predecessors(Block(2)), [Block(0)]);
    cfg.remove_unreachable(&mut func);
    assert_eq!(func.blocks().collect::<Vec<_>>(), [Block(0), Block(2)]);
}

#[test]
fn loops_nest() {
    let func = graph(&[&[1], &[2, 5], &[3], &[2, 4], &[1], &[]]);
    let flow = analysed(&func);
    assert_eq!(func.blocks().map(|block| flow.loops.depth(block)).collect::<Vec<_>>(), [0, 1, 2, 2, 1, 0]);
    let [outer, inner] = [1, 2].map(|header| flow.loops.headed_by(Block(header)).unwrap());
    assert_eq!([outer, inner].map(|id| flow.loops.parent(id)), [None, Some(outer)]);
    assert_eq!([outer, inner].map(|id| flow.preheader(&func, id)), [Some(Block(0)), Some(Block(1))]);
    assert!(flow.loops.contains(outer, Block(3)) && !flow.loops.contains(inner, Block(4)));
}

/// Every graph of four blocks that each have two edges, so also those with cycles that have several entries.
#[test]
fn a_block_dominates_what_cannot_be_reached_without_it() {
    let choices: [&[u32]; 6] = [&[1, 2], &[1, 3], &[1, 4], &[2, 3], &[2, 4], &[3, 4]];
    for number in 0..6usize.pow(4) {
        let mut successors: Vec<_> = (0..4).map(|block| choices[number / 6usize.pow(block) % 6]).collect();
        successors.push(&[]);
        let flow = analysed(&graph(&successors));
        for &above in flow.cfg.reverse_postorder() {
            let (mut reached, mut waiting) = ([false; 5], vec![0]);
            while let Some(block) = waiting.pop() {
                if block != above.0 && !std::mem::replace(&mut reached[block as usize], true) {
                    waiting.extend(successors[block as usize]);
                }
            }
            for &below in flow.cfg.reverse_postorder() {
                let dominates = flow.dominators.dominates(above, below);
                assert_eq!(dominates, !reached[below.index()], "{above:?} over {below:?} in {successors:?}");
            }
        }
    }
}

#[test]
fn branch_weights_share_out_a_frequency() {
    let mut func = graph(&[&[1, 2], &[3], &[3], &[]]);
    let (branch, jump) = func.two_way_branch(Block(0)).unwrap();
    func.set_operand(branch, 1, Operand::Block(Block(1), 300));
    func.set_operand(jump, 0, Operand::Block(Block(2), 100));
    let frequencies = analysed(&func).frequencies;
    assert_eq!(func.blocks().map(|block| frequencies.of(block)).collect::<Vec<_>>(), [1.0, 0.75, 0.25, 1.0]);
}
