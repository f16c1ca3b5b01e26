//! Value numbering: one walk down the dominator tree, which replaces whatever is known already.
//!
//! That is an instruction that an earlier one has computed, a load of what was stored or loaded before, a store of
//! what is there, and a value or compare that a branch has decided.

mod loads;
mod scoped;

use gisel_mir::analysis::{Cfg, Dominators, refill};
use gisel_mir::op::*;
use gisel_mir::{Block, CallHints, Function, Inst, IntPredicate, Opcode, Operand, Props, Reg, Type, clear_map};
use rustc_hash::FxHashMap;

use crate::dead_code::is_pure_call;
use crate::edit::{branch_of, for_each_in, replace};
use crate::flow::conditions::{self, Fact, Side};
use crate::memory::versions::{Version, Versions};
use crate::memory::{Base, Memory};
use scoped::{Chain, Scoped};

/// How many of the latest facts about a value are tried on a compare.
const MOST_FACTS: usize = 8;
const MOST_INPUTS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
struct Expression {
    opcode: Opcode,
    ty: Type,
    inputs: [u64; MOST_INPUTS],
}

#[derive(Default)]
pub struct Numbering {
    versions: Versions,
    /// The walk never comes back to a block, so an entry that does not dominate can be overwritten.
    expressions: FxHashMap<Expression, (Inst, Version)>,
    facts: Scoped<Fact>,
    /// By register.
    fact_chains: Vec<Chain>,
    /// By block, the one case of a switch that leads there.
    cases: Vec<Option<Option<Fact>>>,
    contents: Scoped<loads::Content>,
    content_chains: FxHashMap<(Base, i64, u64), Chain>,
}

struct Walk<'a, 'm> {
    tables: &'a mut Numbering,
    cfg: &'a Cfg,
    dominators: &'a Dominators,
    memory: &'a mut Memory<'m>,
    block: Block,
    /// Other passes may now find more.
    has_learnt: bool,
}

impl Numbering {
    /// Gives whether it found constants or stored values.
    pub fn run(&mut self, func: &mut Function, cfg: &Cfg, dominators: &Dominators, memory: &mut Memory) -> bool {
        self.versions.compute(func, cfg, memory);
        clear_map(&mut self.expressions);
        clear_map(&mut self.content_chains);
        self.facts.clear();
        self.contents.clear();
        refill(&mut self.fact_chains, func.reg_count(), Chain::EMPTY);
        refill(&mut self.cases, func.block_count(), None);
        let mut walk = Walk { tables: self, cfg, dominators, memory, block: func.entry(), has_learnt: false };
        for &block in dominators.preorder() {
            walk.block = block;
            walk.learn_from_edge(func);
            let mut cursor = walk.tables.versions.enter(block);
            for_each_in(func, block, |func, inst| {
                let before = cursor.current;
                walk.tables.versions.advance(&mut cursor, inst);
                walk.visit(func, inst, before, cursor.current);
            });
        }
        walk.has_learnt
    }
}

impl Walk<'_, '_> {
    fn learn_from_edge(&mut self, func: &Function) {
        let (tables, block) = (&mut *self.tables, self.block);
        let &[from] = self.cfg.predecessors(block) else { return };
        let case = tables.cases[block.index()].flatten();
        let mut add = |fact: Fact| {
            if let Some(chain) = tables.fact_chains.get_mut(fact.lhs.index()) {
                tables.facts.push(chain, block, self.dominators, fact);
            }
        };
        match branch_of(func, from) {
            Some((condition, if_true, if_false)) if if_true != if_false => {
                conditions::learn(func, condition, block == if_true, &mut add)
            }
            _ => case.into_iter().for_each(add),
        }
    }

    fn note_cases(&mut self, func: &Function, switch: Inst) {
        let value = func.reg(switch, 0);
        for case in func.inputs(switch)[2..].chunks_exact(2).filter(|_| !func.is_constant(value)) {
            if let [Operand::Reg(constant, _), Operand::Block(to, _)] = *case {
                let known = &mut self.tables.cases[to.index()];
                *known = Some(known.is_none().then(|| Fact::new(func, IntPredicate::Eq, value, constant)));
            }
        }
        func.operand(switch, 1)
            .as_block()
            .into_iter()
            .for_each(|default| self.tables.cases[default.index()] = Some(None));
    }

    fn facts_about(&mut self, reg: Reg) -> impl Iterator<Item = &Fact> {
        let Numbering { facts, fact_chains, .. } = &mut *self.tables;
        let chain = fact_chains
            .get_mut(reg.index())
            .map_or(Chain::EMPTY, |chain| facts.trim(chain, self.block, self.dominators));
        facts.iter(chain).take(MOST_FACTS)
    }

    fn visit(&mut self, func: &mut Function, inst: Inst, before: Version, after: Version) {
        if func.opcode(inst) != G_PHI {
            self.substitute_constants(func, inst);
        }
        match func.opcode(inst) {
            G_LOAD => self.visit_load(func, inst, before),
            G_STORE => self.visit_store(func, inst, before, after),
            G_MEMCPY | G_MEMMOVE => self.visit_copy(func, inst, before),
            G_SWITCH => self.note_cases(func, inst),
            G_ICMP if self.decide(func, inst) => self.has_learnt = true,
            _ => self.share(func, inst, before),
        }
    }

    fn substitute_constants(&mut self, func: &mut Function, inst: Inst) {
        for index in func.def_count(inst)..func.operands(inst).len() {
            if let Operand::Reg(reg, _) = func.operand(inst, index)
                && self.tables.fact_chains.get(reg.index()).is_some_and(|&chain| chain != Chain::EMPTY)
                && let Some(bits) = self.known_bits(func, reg)
            {
                let constant = func.const_bits(func.ty(reg), bits);
                func.set_reg(inst, index, constant);
                self.has_learnt = true;
            }
        }
    }

    fn known_bits(&mut self, func: &Function, reg: Reg) -> Option<u128> {
        self.facts_about(reg).find_map(|fact| fact.constant(func))
    }

    fn decide(&mut self, func: &mut Function, compare: Inst) -> bool {
        let Some(test) = Fact::tested_by(func, compare) else { return false };
        let is_null_test = matches!(test.rhs, Side::Bits(0)) && test.predicate.is_equality();
        let truth = match test.rhs {
            _ if is_null_test && self.memory.view.is_never_null(func, test.lhs) => {
                Some(test.predicate == IntPredicate::Ne)
            }
            Side::Value(rhs) if test.predicate.is_equality() && func.is_constant(test.lhs) => {
                are_different_addresses(func, test.lhs, rhs).then_some(test.predicate == IntPredicate::Ne)
            }
            _ => self.facts_about(test.lhs).find_map(|fact| fact.decides(func, &test)),
        };
        let Some(truth) = truth else { return false };
        let constant = func.const_bits(func.ty(func.reg(compare, 0)), truth.into());
        replace(func, compare, constant);
        true
    }

    fn share(&mut self, func: &mut Function, inst: Inst, version: Version) {
        let Some(expression) = expression_of(func, inst) else { return };
        let reads = func.call_data(inst).is_some_and(|call| !call.promises.hints.contains(CallHints::NO_READS));
        let known = self.tables.expressions.entry(expression).or_insert((inst, version));
        let (earlier, is_same_memory) = (known.0, !reads || known.1 == version);
        let is_twin = earlier != inst
            && is_same_memory
            && self.dominators.dominates(func.block_of(earlier), self.block)
            && func.defs(earlier).map(|reg| func.ty(reg)).eq(func.defs(inst).map(|reg| func.ty(reg)));
        if !is_twin {
            *known = (inst, version);
            return;
        }
        func.set_flags(earlier, func.flags(earlier) & func.flags(inst));
        (0..func.def_count(inst)).for_each(|index| func.replace_uses(func.reg(inst, index), func.reg(earlier, index)));
        func.erase(inst);
    }
}

fn are_different_addresses(func: &Function, first: Reg, second: Reg) -> bool {
    matches!((func.address_of(first), func.address_of(second)), (Some(first), Some(second)) if first.0 == second.0 && first.1 != second.1)
}

fn expression_of(func: &Function, inst: Inst) -> Option<Expression> {
    let opcode = func.opcode(inst);
    let is_computation = func.is(inst, Props::GENERIC) && !func.is(inst, Props::LOADS) && !func.has_effect(inst);
    let mut operands = func.inputs(inst);
    if is_pure_call(func, inst) && !func.frame.has_unique_calls {
        let call = func.call_data(inst)?;
        // An argument that is passed by value is read from memory.
        if call.promises.hints.contains(CallHints::ALLOCATES) || !func.params(call.signature.params).is_empty() {
            return None;
        }
        operands = &operands[..operands.len() - 1];
    } else if !is_computation && opcode != G_PHI {
        return None;
    }
    let mut inputs = [u64::MAX; MOST_INPUTS];
    for (index, operand) in operands.iter().enumerate() {
        *inputs.get_mut(index)? = match *operand {
            Operand::Reg(reg, _) => reg.0.into(),
            Operand::Imm(value) => value as u64,
            // Phis of different blocks can have the same predecessors.
            Operand::Block(from, _) => u64::from(func.block_of(inst).0) << 32 | u64::from(from.0),
            Operand::IntPredicate(predicate) => predicate as u64,
            Operand::FloatPredicate(predicate) => predicate as u64,
            Operand::Address { anchor: gisel_mir::Anchor::Symbol(symbol), offset, .. } => {
                u64::from(symbol.0) << 32 | u64::from(offset as u32)
            }
            _ => return None,
        };
    }
    if func.is(inst, Props::COMMUTATIVE) && inputs[0] > inputs[1] {
        inputs.swap(0, 1);
    }
    Some(Expression { opcode, ty: func.ty(func.defs(inst).next()?), inputs })
}
