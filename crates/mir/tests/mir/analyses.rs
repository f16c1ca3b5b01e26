//! Edges, dominators, loops and frequencies.

use gisel_mir::analysis::ControlFlow;
use gisel_mir::interpret::Random;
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

fn check_loops_without_dominators(func: &Function, expected: &ControlFlow) {
    let mut flow = ControlFlow::default();
    flow.compute_without_dominators(func);
    assert_eq!(flow.loops.order(), expected.loops.order());
    for &block in flow.loops.order() {
        assert_eq!(flow.loops.innermost(block), expected.loops.innermost(block));
        assert_eq!(flow.frequencies.of(block), expected.frequencies.of(block));
    }
}

/// A block dominates what cannot be reached without it.
fn check_dominators(successors: &[&[u32]]) {
    let func = graph(successors);
    let flow = analysed(&func);
    check_loops_without_dominators(&func, &flow);
    for &above in flow.cfg.reverse_postorder() {
        let (mut reached, mut waiting) = (vec![false; successors.len()], vec![0]);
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

/// Each block has two edges, so some cycles have several entries.
#[test]
fn dominators_of_every_graph_of_four_blocks() {
    let choices: [&[u32]; 6] = [&[1, 2], &[1, 3], &[1, 4], &[2, 3], &[2, 4], &[3, 4]];
    for number in 0..6usize.pow(4) {
        let mut successors: Vec<_> = (0..4).map(|block| choices[number / 6usize.pow(block) % 6]).collect();
        successors.push(&[]);
        check_dominators(&successors);
    }
}

#[test]
fn dominators_of_random_graphs() {
    let mut random = Random::new("dominators");
    for count in (5..60).cycle().take(300) {
        // Short edges make a deep tree.
        let mut near = |block: u32| (block + random.below(7)).saturating_sub(2).clamp(1, count - 1);
        let successors: Vec<[u32; 2]> = (0..count).map(|block| [near(block), near(block)]).collect();
        check_dominators(&successors.iter().map(|pair| &pair[..]).collect::<Vec<_>>());
    }
}

/// Two long chains, and a block for each pair of their links to meet in.
#[test]
fn dominators_of_a_ladder_that_is_too_slow_to_sweep() {
    let rung = |at: u32| [vec![at + 3, at + 2], vec![at + 4, at + 2], vec![]];
    let mut successors = vec![vec![1, 2]];
    successors.extend((0..400).flat_map(|index| rung(1 + 3 * index)).chain([vec![], vec![]]));
    check_dominators(&successors.iter().map(Vec::as_slice).collect::<Vec<_>>());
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
