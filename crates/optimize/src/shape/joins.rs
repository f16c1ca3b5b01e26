//! Branches that give a phi the same constant go through one block, so that the constant is made once, and only on
//! the paths that need it.
//!
//! ```text
//! a:    if bad goto exit                    a:    if bad goto fail
//! b:    if worse goto exit                  b:    if worse goto fail
//! c:    goto exit                           c:    goto exit
//! exit: r = phi(a: -1, b: -1, c: n)         fail: goto exit
//!                                           exit: r = phi(fail: -1, c: n)
//! ```

use gisel_mir::debug::Loc;
use gisel_mir::op::*;
use gisel_mir::{Block, Function, Inst, Position, Reg, operands};

/// Each edge is looked up in the phis, so a block with more inputs than this in all is left alone.
const MOST_INPUTS: usize = 512;

#[derive(Default)]
pub struct Joins {
    phis: Vec<Inst>,
    /// The sources of the edges, and what the phis take from each: `phis.len()` values from the index on.
    edges: Vec<(Block, usize)>,
    values: Vec<Reg>,
}

impl Joins {
    pub fn share_constants(&mut self, func: &mut Function, join: Block) {
        self.phis.clear();
        self.phis.extend(func.phis(join));
        let Some(&first) = self.phis.first() else { return };
        let (count, width) = (func.inputs(first).len() / 2, self.phis.len());
        let info = func.info(join);
        if count <= 2 || count * width > MOST_INPUTS || info.is_landing_pad || info.label.is_some() {
            return;
        }
        self.find_edges(func, first);
        let values_of = |edge: &(Block, usize)| &self.values[edge.1..][..width];
        self.edges.sort_by_key(values_of);
        for group in self.edges.chunk_by(|left, right| values_of(left) == values_of(right)) {
            if group.len() > 1 {
                lead_through_one_block(func, join, group);
            }
        }
    }

    /// Those of conditional branches that bring a constant.
    fn find_edges(&mut self, func: &Function, first: Inst) {
        self.edges.clear();
        self.values.clear();
        for (_, from) in func.incoming(first).filter(|&(_, from)| func.two_way_branch(from).is_some()) {
            let start = self.values.len();
            self.values.extend(self.phis.iter().filter_map(|&phi| func.incoming_from(phi, from)));
            if self.values[start..].iter().any(|&value| func.is_constant(value) && !func.is_undef(value)) {
                self.edges.push((from, start));
            }
        }
    }
}

fn lead_through_one_block(func: &mut Function, join: Block, group: &[(Block, usize)]) {
    let (last, _) = group[group.len() - 1];
    let middle = func.new_block_after(last);
    let jump = func.insert(Position::End(middle), G_BR, &[], operands![join]);
    func.set_loc(jump, Loc::NONE);
    group.iter().for_each(|&(from, _)| func.retarget(from, join, middle));
    func.rename_predecessor(join, last, middle);
    func.retain_predecessors(join, |from| group.iter().all(|edge| edge.0 != from));
}
