//! Turns each `G_SWITCH` into comparisons, bit tests and jump tables.
//!
//! The cases are first grouped into [`clusters`], and a search [`tree`] then finds the cluster of a value. The phis of
//! all targets are mended once, at the end, since many switches may share one.

mod clusters;
mod indirect;
mod tree;

use gisel_mir::analysis::Cfg;
use gisel_mir::op::*;
use gisel_mir::{Block, Function, Inst, Operand};

/// An edge that replaces one of those from the block of a switch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Edge {
    target: Block,
    switch: Block,
    /// `None` only says that the switch had this target.
    source: Option<Block>,
}

#[derive(Default)]
pub struct SwitchLowering {
    switches: Vec<Inst>,
    indirect: Vec<Inst>,
    cases: Vec<clusters::Case>,
    clusters: Vec<clusters::Cluster>,
    edges: Vec<Edge>,
    inputs: Vec<Operand>,
    cfg: Cfg,
}

impl SwitchLowering {
    /// Also leaves no block the target of two `G_BRINDIRECT`s.
    pub fn run(&mut self, func: &mut Function, optimize: bool, jump_tables: bool) {
        self.switches.clear();
        self.indirect.clear();
        self.edges.clear();
        let mut decided = Vec::new();
        for last in func.blocks().filter_map(|block| func.last(block)) {
            match func.opcode(last) {
                G_SWITCH => self.switches.push(last),
                G_BRINDIRECT => self.indirect.push(last),
                G_BR => {
                    let is_decided =
                        |&branch: &Inst| func.opcode(branch) == G_BRCOND && func.bits_of(func.reg(branch, 0)).is_some();
                    if let Some(branch) = func.previous(last).filter(is_decided) {
                        decided.push((branch, last));
                    }
                }
                _ => {}
            }
        }
        let options = clusters::Options { bit_tests: optimize, jump_tables };
        for &switch in &self.switches {
            tree::lower(func, switch, options, &mut self.cases, &mut self.clusters, &mut self.edges);
        }
        if self.indirect.len() > 1 {
            indirect::separate(func, &self.indirect, &mut self.edges);
        }
        let has_lost_edges = self.mend_phis(func);
        decided.iter().for_each(|&(branch, jump)| drop_untaken_edge(func, branch, jump));
        if has_lost_edges || !decided.is_empty() {
            self.cfg.compute(func);
            self.cfg.remove_unreachable(func);
        }
    }

    /// Gives whether a block has lost all its edges from some switch.
    fn mend_phis(&mut self, func: &mut Function) -> bool {
        self.edges.sort_unstable();
        self.edges.dedup();
        for edges in self.edges.chunk_by(|a, b| a.target == b.target) {
            let mut cursor = func.first(edges[0].target);
            while let Some(phi) = cursor.filter(|&inst| func.opcode(inst) == G_PHI) {
                self.inputs.clear();
                for (value, from) in func.incoming(phi) {
                    let start = edges.partition_point(|edge| edge.switch < from);
                    let mut own = edges[start..].iter().take_while(|edge| edge.switch == from).peekable();
                    let unchanged = own.peek().is_none().then_some(from);
                    for source in own.filter_map(|edge| edge.source).chain(unchanged) {
                        self.inputs.extend([value.into(), Operand::from(source)]);
                    }
                }
                func.set_inputs(phi, &self.inputs);
                cursor = func.next(phi);
            }
        }
        let mut pairs = self.edges.chunk_by(|a, b| (a.target, a.switch) == (b.target, b.switch));
        pairs.any(|edges| edges.iter().all(|edge| edge.source.is_none()))
    }
}

/// For a branch on a constant. Code that it skips may name symbols that exist nowhere, so even `-O0` leaves it out.
fn drop_untaken_edge(func: &mut Function, branch: Inst, jump: Inst) {
    let (Operand::Block(otherwise, _), Operand::Block(taken, _)) = (func.operand(jump, 0), func.operand(branch, 1))
    else {
        return;
    };
    let Some(condition) = func.bits_of(func.reg(branch, 0)) else { return };
    let (targets, holds) = ([otherwise, taken], usize::from(condition != 0));
    if targets[0] != targets[1] {
        func.remove_predecessor(targets[1 - holds], func.block_of(branch));
    }
    func.set_operand(jump, 0, targets[holds].into());
    func.erase(branch);
}
