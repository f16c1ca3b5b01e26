//! Jump threading: where the edge by which a block is entered decides its branch, that edge goes straight on.
//!
//! ```text
//! a: br j        b: br j                 a: br t        b: br j
//! j: %c = phi 1 a, %x b          =>      j: %c = phi %x b
//!    br %c t, f                             br %c t, f
//! ```

use gisel_mir::analysis::{Cfg, refill};
use gisel_mir::op::*;
use gisel_mir::semantics::{self, Folded, Operation};
use gisel_mir::sort::sort;
use gisel_mir::{Block, Flags, Function, Inst, IntPredicate, Reg};
use smallvec::SmallVec;

use super::conditions::{self, Fact, Side};
use super::duplicate::{self, MOST_PREDECESSORS};
use crate::edit::{branch_of, has_plain_edges};
use crate::program::View;

const MOST_COPIED: usize = 7;
/// How many branches before the edge are asked, and how many instructions deep a condition is followed.
const MOST_BRANCHES: usize = 4;
const DEPTH: u32 = 4;

#[derive(Default)]
pub struct Threader {
    /// By block: it has predecessors that `cfg` does not know, or lacks some.
    has_changed: Vec<bool>,
}

impl Threader {
    /// Gives whether anything changed.
    pub fn run(&mut self, func: &mut Function, cfg: &Cfg, view: View) -> bool {
        refill(&mut self.has_changed, func.block_count(), false);
        let mut has_threaded = false;
        for &block in cfg.reverse_postorder() {
            // A copy of a loop's header would be a second way into the loop.
            if (cfg.predecessors(block).len() > 1 || self.has_changed[block.index()]) && !cfg.heads_cycle(block) {
                has_threaded |= self.thread(func, cfg, view, block);
            }
        }
        has_threaded
    }

    fn thread(&mut self, func: &mut Function, cfg: &Cfg, view: View, block: Block) -> bool {
        let is_choice = |&inst: &Inst| matches!(func.opcode(inst), G_BRCOND | G_SWITCH);
        let Some(branch) = func.first_terminator(block).filter(is_choice) else { return false };
        if cfg.predecessors(block).len() > MOST_PREDECESSORS || !duplicate::is_small(func, block, MOST_COPIED) {
            return false;
        }
        let sources: SmallVec<[Block; 8]> = match func.phis(block).next() {
            Some(phi) => func.incoming(phi).map(|pair| pair.1).collect(),
            None => cfg.predecessors(block).into(),
        };
        let can_turn =
            |&from: &Block| has_plain_edges(func, from) && func.edges(from).nth(4 * MOST_PREDECESSORS).is_none();
        let mut routes = SmallVec::<[(Block, Block); 8]>::new();
        for from in sources.into_iter().filter(can_turn) {
            let edge = Edge { func, view, from, block, facts: self.facts_on(func, cfg, from, block) };
            routes.extend(
                edge.value(func.reg(branch, 0), DEPTH)
                    .and_then(|bits| target_for(func, branch, bits))
                    .map(|to| (to, from)),
            );
        }
        sort(&mut routes);
        for group in routes.chunk_by(|a, b| a.0 == b.0) {
            let sources: SmallVec<[Block; 8]> = group.iter().map(|route| route.1).collect();
            duplicate::copy_for(func, block, &sources, Some(group[0].0));
            for changed in [block, group[0].0] {
                self.has_changed.get_mut(changed.index()).into_iter().for_each(|flag| *flag = true);
            }
        }
        !routes.is_empty()
    }

    fn facts_on(&self, func: &Function, cfg: &Cfg, mut from: Block, mut to: Block) -> SmallVec<[Fact; 8]> {
        let mut facts = SmallVec::new();
        for _ in 0..MOST_BRANCHES {
            if let Some((condition, if_true, if_false)) = branch_of(func, from).filter(|branch| branch.1 != branch.2)
                && (to == if_true || to == if_false)
            {
                conditions::learn(func, condition, to == if_true, &mut |fact| facts.push(fact));
            }
            match self.has_changed.get(from.index()).map(|&has_changed| (has_changed, cfg.predecessors(from))) {
                Some((false, &[before])) => (from, to) = (before, from),
                _ => break,
            }
        }
        facts
    }
}

/// Where a branch or a switch goes on these bits.
pub fn target_for(func: &Function, branch: Inst, bits: u128) -> Option<Block> {
    if func.opcode(branch) == G_BRCOND {
        return branch_of(func, func.block_of(branch))
            .map(|(_, if_true, if_false)| if bits & 1 != 0 { if_true } else { if_false });
    }
    let mut cases = func.inputs(branch)[2..].chunks_exact(2);
    let case = cases.find(|case| case[0].as_reg().and_then(|reg| func.bits_of(reg)) == Some(bits));
    case.map_or(func.operand(branch, 1), |case| case[1]).as_block()
}

/// The result of a scalar integer instruction, if `value` knows all its operands.
pub fn fold(func: &Function, inst: Inst, mut value: impl FnMut(Reg) -> Option<u128>) -> Option<u128> {
    let is_integer = |reg| !func.ty(reg).is_vector() && !func.ty(reg).is_float();
    if func.def_count(inst) != 1 || !func.opcode(inst).is(gisel_mir::Traits::PROVABLE) || !is_integer(func.reg(inst, 0))
    {
        return None;
    }
    let input =
        |&operand| Operation::literal(operand).or_else(|| value(operand.as_reg().filter(|&reg| is_integer(reg))?));
    let inputs: SmallVec<[u128; 3]> = func.inputs(inst).iter().map(input).collect::<Option<_>>()?;
    // Each copy of an instruction that chooses could choose another value.
    if matches!(func.opcode(inst), G_ANYEXT | G_FREEZE) {
        return None;
    }
    match semantics::fold(&Operation::of(func, inst)?, Flags::empty(), &inputs)? {
        Folded::Values([bits, _]) => Some(bits),
        Folded::Poison | Folded::Undefined => None,
    }
}

/// The values of `block` when it is entered from `from`.
struct Edge<'a> {
    func: &'a Function,
    view: View<'a>,
    from: Block,
    block: Block,
    facts: SmallVec<[Fact; 8]>,
}

impl Edge<'_> {
    fn own_def(&self, reg: Reg) -> Option<Inst> {
        self.func.def(reg).filter(|&def| self.func.block_of(def) == self.block)
    }

    fn translate(&self, reg: Reg) -> Reg {
        let phi = self.own_def(reg).filter(|&def| self.func.opcode(def) == G_PHI);
        phi.and_then(|phi| self.func.incoming_from(phi, self.from)).unwrap_or(reg)
    }

    fn value(&self, reg: Reg, depth: u32) -> Option<u128> {
        let (func, reg) = (self.func, self.translate(reg));
        let mut facts = self.facts.iter().filter(|fact| fact.lhs == reg);
        if let Some(bits) = func.bits_of(reg).or_else(|| facts.find_map(|fact| fact.constant(func))) {
            return Some(bits);
        }
        let def = func.def(reg).filter(|_| depth > 0)?;
        // An instruction of an earlier block has no phi of this one among its operands.
        let folded = fold(func, def, |input| self.value(input, depth - 1));
        folded.or_else(|| self.compare(Fact::tested_by(func, def)?).map(u128::from))
    }

    fn compare(&self, test: Fact) -> Option<bool> {
        let (func, lhs) = (self.func, self.translate(test.lhs));
        let test = match test.rhs {
            Side::Value(rhs) => Fact::new(func, test.predicate, lhs, self.translate(rhs)),
            Side::Bits(_) => Fact { lhs, ..test },
        };
        if matches!(test.rhs, Side::Bits(0)) && test.predicate.is_equality() && self.view.is_never_null(func, lhs) {
            return Some(test.predicate == IntPredicate::Ne);
        }
        self.facts.iter().filter(|fact| fact.lhs == lhs).find_map(|fact| fact.decides(func, &test))
    }
}
