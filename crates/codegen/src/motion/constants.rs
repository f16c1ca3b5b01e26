//! Selection makes each constant anew for each user. This shares those that are near each other, and takes those that
//! only one edge needs off the other paths.

use gisel_mir::analysis::ControlFlow;
use gisel_mir::op::*;
use gisel_mir::{Block, Function, Inst, Props, analysis};
use smallvec::SmallVec;

use super::{is_constant_maker, is_consumed};

/// How many recent constants are candidates. It bounds the added register pressure too.
const WINDOW: usize = 4;
/// An edge that is taken less often than this gets a block for its constants.
const RARE: f32 = 0.1;
/// Splitting an edge takes time in the edges at its two ends. With more than this, the allocator does it.
const MOST_EDGES: usize = 256;

type Recent = SmallVec<[Inst; WINDOW]>;

/// Whether two instructions with one result give the same value.
pub fn same_computation(func: &Function, first: Inst, second: Inst) -> bool {
    func.opcode(first) == func.opcode(second)
        && func.inputs(first) == func.inputs(second)
        && func.ty(func.reg(first, 0)).bytes() == func.ty(func.reg(second, 0)).bytes()
}

#[derive(Default)]
pub struct Sharing {
    /// By block: the constants made since the last call, at its end.
    at_end: Vec<Recent>,
}

impl Sharing {
    pub fn run(&mut self, func: &mut Function, flow: &ControlFlow) {
        func.track_users();
        analysis::refill(&mut self.at_end, func.block_count(), Recent::new());
        for &block in flow.cfg.reverse_postorder() {
            let mut recent = match flow.cfg.predecessors(block) {
                [only] => self.at_end[only.index()].clone(),
                _ => Recent::new(),
            };
            let mut cursor = func.first(block);
            while let Some(inst) = cursor {
                cursor = func.next(inst);
                if func.is(inst, Props::CALL) {
                    recent.clear();
                } else if is_constant_maker(func, inst) {
                    share(func, inst, &mut recent);
                }
            }
            self.at_end[block.index()] = recent;
        }
    }
}

fn share(func: &mut Function, inst: Inst, recent: &mut Recent) {
    let result = func.reg(inst, 0);
    if is_consumed(func, result) {
        return;
    }
    if let Some(&twin) = recent.iter().find(|&&other| same_computation(func, other, inst)) {
        func.replace_uses(result, func.reg(twin, 0));
        func.erase(inst);
        return;
    }
    if recent.len() == WINDOW {
        recent.remove(0);
    }
    recent.push(inst);
}

/// Gives a block to each edge whose phi constants would be a burden on its siblings.
pub fn sink_onto_edges(func: &mut Function, flow: &ControlFlow) {
    let mut makers: SmallVec<[(Block, Inst, Inst, usize); 16]> = SmallVec::new();
    for &block in flow.cfg.reverse_postorder().iter() {
        if func.info(block).is_landing_pad || flow.cfg.predecessors(block).len() > MOST_EDGES {
            continue;
        }
        for phi in func.phis(block) {
            for (pair, (value, from)) in func.incoming(phi).enumerate() {
                let successors = flow.cfg.successors(from).len();
                let is_rare = || flow.frequencies.of_edge(&flow.cfg, from, block) < RARE * flow.frequencies.of(from);
                let is_own = |&maker: &Inst| {
                    func.block_of(maker) == from && func.has_one_use(value) && is_constant_maker(func, maker)
                };
                if let Some(maker) = func.def(value).filter(is_own)
                    && ((3..=MOST_EDGES).contains(&successors)
                        || successors == 2 && is_rare() && flow.loops.depth(from) > 0)
                {
                    makers.push((from, maker, phi, 2 + 2 * pair));
                }
            }
        }
    }
    for (from, maker, phi, index) in makers {
        let edge = match func.operand(phi, index).as_block() {
            Some(split) if split != from => split,
            _ => func.split_edge(from, func.block_of(phi)),
        };
        debug_assert_eq!(func.last(edge).map(|jump| func.opcode(jump)), Some(G_BR));
        func.move_to(maker, func.before_terminators(edge));
    }
}
