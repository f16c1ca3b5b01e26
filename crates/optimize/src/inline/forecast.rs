//! What is left of a callee once a call's constant arguments are in: which blocks, and how many instructions.

use gisel_mir::analysis::refill;
use gisel_mir::op::*;
use gisel_mir::{Block, Function, Inst, IntPredicate, Props, Reg, Symbol};
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::Body;
use crate::edit::{arguments, is_free, slot_address};
use crate::flow::conditions::{Fact, Side};
use crate::flow::threading::{fold, target_for};
use crate::program::View;

/// The cost of an ordinary instruction.
pub const INSTRUCTION: i32 = 4;
/// What a call costs beyond its instructions, for the registers that it overwrites.
const CALL: i32 = 5 * INSTRUCTION;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Value {
    Unknown,
    Bits(u128),
    /// A known place in one of the caller's locals, which may then become a value.
    Local,
    /// Any other address that is not null.
    Address,
}

#[derive(Clone, Copy, PartialEq)]
enum Exit {
    /// The walk has not come to the block.
    Unseen,
    Dead,
    Open,
    Only(Block),
}

#[derive(Default)]
pub struct Forecast {
    values: Vec<Value>,
    is_live: Vec<bool>,
    exits: Vec<Exit>,
    /// By callee and arguments, a limit that the cost is known to pass. Most calls are judged several times.
    passed: FxHashMap<(Symbol, SmallVec<[Value; 4]>), i32>,
    /// The module that those are of.
    serial: u64,
}

impl Forecast {
    pub fn is_live(&self, block: Block) -> bool {
        self.is_live[block.index()]
    }

    /// The one successor that a block's branch has left.
    pub fn only_exit(&self, block: Block) -> Option<Block> {
        if let Exit::Only(to) = self.exits[block.index()] { Some(to) } else { None }
    }

    pub fn has_edge(&self, from: Block, to: Block) -> bool {
        match self.exits[from.index()] {
            Exit::Dead => false,
            Exit::Only(only) => only == to,
            Exit::Unseen | Exit::Open => true,
        }
    }

    /// Gives the cost, unless it passes `limit`. Only then is the forecast whole.
    pub fn run(&mut self, caller: &Function, call: Inst, body: &Body, view: View, limit: i32) -> Option<i32> {
        if std::mem::replace(&mut self.serial, view.serial()) != view.serial() {
            self.passed.clear();
        }
        let value = |argument| match caller.bits_of(argument) {
            Some(bits) => Value::Bits(bits),
            None if slot_address(caller, argument).is_some() => Value::Local,
            None if view.is_never_null(caller, argument) => Value::Address,
            None => Value::Unknown,
        };
        let key = (body.func.symbol, arguments(caller, call).map(value).collect());
        if self.passed.get(&key).is_some_and(|&passed| limit <= passed) {
            return None;
        }
        let cost = self.walk(body, &key.1, -call_cost(caller, call), limit);
        if cost.is_none() {
            self.passed.insert(key, limit);
        }
        cost
    }

    fn walk(&mut self, body: &Body, arguments: &[Value], mut cost: i32, limit: i32) -> Option<i32> {
        let callee = &body.func;
        refill(&mut self.values, callee.reg_count(), Value::Unknown);
        refill(&mut self.is_live, callee.block_count(), false);
        refill(&mut self.exits, callee.block_count(), Exit::Dead);
        body.order.iter().for_each(|block| self.exits[block.index()] = Exit::Unseen);
        self.is_live[callee.entry().index()] = true;
        let parameters = callee.first(callee.entry()).into_iter().flat_map(|head| callee.defs(head));
        parameters.zip(arguments).for_each(|(parameter, &value)| self.values[parameter.index()] = value);
        for &block in &body.order {
            // In a cycle with several entries, a block may be reached from one that comes later.
            if !self.is_live(block) && !body.is_irreducible {
                self.exits[block.index()] = Exit::Dead;
                continue;
            }
            self.is_live[block.index()] = true;
            let mut exit = Exit::Open;
            for inst in callee.insts(block) {
                let known = || self.bits(callee, callee.reg(inst, 0));
                match matches!(callee.opcode(inst), G_BRCOND | G_SWITCH).then(known).flatten() {
                    Some(bits) => exit = target_for(callee, inst, bits).map_or(Exit::Open, Exit::Only),
                    None => cost += self.visit(callee, inst),
                }
                if cost > limit {
                    return None;
                }
            }
            self.exits[block.index()] = exit;
            for (to, _) in callee.edges(block) {
                self.is_live[to.index()] |= self.has_edge(block, to);
            }
        }
        Some(cost)
    }

    fn value(&self, callee: &Function, reg: Reg) -> Value {
        callee.bits_of(reg).map_or(self.values[reg.index()], Value::Bits)
    }

    fn bits(&self, callee: &Function, reg: Reg) -> Option<u128> {
        if let Value::Bits(bits) = self.value(callee, reg) { Some(bits) } else { None }
    }

    /// Notes the result of `inst`, and gives its cost.
    fn visit(&mut self, callee: &Function, inst: Inst) -> i32 {
        let value = self.result(callee, inst);
        if value != Value::Unknown {
            self.values[callee.reg(inst, 0).index()] = value;
            return 0;
        }
        let is_local = |index| self.value(callee, callee.reg(inst, index)) == Value::Local;
        match callee.opcode(inst) {
            _ if is_free(callee, inst) => 0,
            G_LOAD | G_STORE if is_local(1) => 0,
            G_ZEXT | G_SEXT | G_BITCAST | G_BRCOND => INSTRUCTION / 2,
            G_SHL if self.bits(callee, callee.reg(inst, 2)).is_some_and(|amount| amount <= 3) => INSTRUCTION / 4,
            G_SWITCH => INSTRUCTION * (2 + callee.operands(inst).len() as i32 / 2),
            G_MEMCPY | G_MEMMOVE | G_MEMSET
                if self.bits(callee, callee.reg(inst, 2)).is_some_and(|size| size <= 32) =>
            {
                2 * INSTRUCTION
            }
            G_MEMCPY | G_MEMMOVE | G_MEMSET => 4 * INSTRUCTION,
            _ if callee.is(inst, Props::CALL) => call_cost(callee, inst),
            _ => INSTRUCTION,
        }
    }

    fn result(&self, callee: &Function, inst: Inst) -> Value {
        let input = |index| self.value(callee, callee.reg(inst, index));
        match callee.opcode(inst) {
            G_PHI => {
                let block = callee.block_of(inst);
                let arriving = callee.incoming(inst).filter(|&(_, from)| self.has_edge(from, block));
                let values = arriving.map(|(reg, from)| {
                    if self.exits[from.index()] == Exit::Unseen { Value::Unknown } else { self.value(callee, reg) }
                });
                values.reduce(|all, value| if all == value { all } else { Value::Unknown }).unwrap_or(Value::Unknown)
            }
            G_PTR_ADD
                if input(1) == Value::Local
                    && matches!(input(2), Value::Bits(_))
                    && callee.signed_of(callee.reg(inst, 2)).is_some_and(|offset| offset >= 0) =>
            {
                Value::Local
            }
            G_IS_CONSTANT if matches!(input(1), Value::Bits(_)) => Value::Bits(1),
            G_EXPECT => input(1),
            G_ICMP if matches!(input(2), Value::Local | Value::Address) => match Fact::tested_by(callee, inst) {
                Some(Fact { predicate, rhs: Side::Bits(0), .. }) if predicate.is_equality() => {
                    Value::Bits((predicate == IntPredicate::Ne).into())
                }
                _ => Value::Unknown,
            },
            _ => fold(callee, inst, |reg| self.bits(callee, reg)).map_or(Value::Unknown, Value::Bits),
        }
    }
}

fn call_cost(func: &Function, call: Inst) -> i32 {
    CALL + INSTRUCTION * func.uses(call).count() as i32
}
