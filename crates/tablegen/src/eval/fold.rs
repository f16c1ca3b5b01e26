//! Applying an operator: the dispatch, and the operators on numbers and conditions.
//!
//! A fold that returns `None` cannot be done with these operands, and the operator stays as an open node. If it is
//! still there when its def is final, that is reported as an unresolved field.

use super::{Evaluator, Outcome};
use crate::op::Op;
use crate::pool::Val;
use crate::types::Type;
use std::cmp::Ordering;

pub(super) type Folded = Outcome<Option<Val>>;

impl Evaluator {
    /// The result of an operator of type `ty`, or the unevaluated operator.
    #[inline]
    pub fn apply(&mut self, op: Op, ty: Type, operands: &[Val]) -> Outcome<Val> {
        match self.fold(op, ty, operands)? {
            Some(result) => Ok(result),
            None => self.node(op, ty, operands),
        }
    }

    fn fold(&mut self, op: Op, ty: Type, operands: &[Val]) -> Folded {
        use Op::*;
        let pool = &self.store.pool;
        match (op, operands) {
            (BitOf, &[bits, index]) => self.bit_of(bits, index.index()).map(Some),
            (If, &[condition, yes, no]) => Ok(pool.to_int(condition).map(|holds| if holds != 0 { yes } else { no })),
            (Not, &[val]) => Ok(pool.to_int(val).map(|int| Val::of_index(usize::from(int == 0)))),
            (LogTwo, &[val]) => match pool.to_int(val) {
                Some(..=0) => self.fail("the operand of !logtwo must be positive"),
                int => Ok(int.map(|int| Val::of_index(int.ilog2() as usize))),
            },
            (Initialized, &[val]) => Ok((!val.is_open()).then_some(Val::of_index(usize::from(val != Val::UNSET)))),
            (Size, &[val]) => Ok(self.size(val).map(Val::of_index)),
            (Empty, &[val]) => Ok(self.size(val).map(|size| Val::of_index(usize::from(size == 0)))),
            (Add | Sub | Mul | Div | And | Or | Xor | Shl | Sra | Srl, &[a, b]) => {
                let Some((a, b)) = pool.to_int(a).zip(pool.to_int(b)) else { return Ok(None) };
                arithmetic(op, a, b).map(|int| Some(self.int(int))).or_else(|message| self.fail(message))
            }
            (Eq, &[a, b]) => Ok(self.equal(a, b).map(Val::of_bit)),
            (Ne, &[a, b]) => Ok(self.equal(a, b).map(|equal| Val::of_bit(!equal))),
            (Lt, &[a, b]) => Ok(self.order(a, b).map(|order| Val::of_bit(order.is_lt()))),
            (Le, &[a, b]) => Ok(self.order(a, b).map(|order| Val::of_bit(order.is_le()))),
            (Gt, &[a, b]) => Ok(self.order(a, b).map(|order| Val::of_bit(order.is_gt()))),
            (Ge, &[a, b]) => Ok(self.order(a, b).map(|order| Val::of_bit(order.is_ge()))),
            (Cast, &[val]) => self.cast(val, ty, false),
            (Field, &[record, name]) => self.field(record, name.name()),
            (IsA, &[val, class]) => Ok(self.is_a(val, Type::from_operand(class))),
            (Exists, &[name, class]) => Ok(self.exists(name, Type::from_operand(class), false)),
            (Instances, &[regex, class]) => self.matching_defs(regex, Type::from_operand(class), false),
            (StrConcat, &[a, b]) => self.concatenate(a, b),
            (Subst, &[from, to, within]) => self.subst(from, to, within),
            (Repr | ToLower | ToUpper | Interleave | Match | Substr | Find, _) => self.fold_string(op, operands),
            (Con | MakeDag | GetDagOperator | GetDagOpName | GetDagArg | GetDagName, _)
            | (SetDagOperator | SetDagOpName | SetDagArg | SetDagName, _) => self.fold_dag(op, ty, operands),
            _ => self.fold_list(op, ty, operands),
        }
    }

    /// The result of `!and` or `!or`, if its first operand decides it.
    pub(super) fn short_circuit(&self, op: Op, first: Val) -> Option<i64> {
        self.store.pool.to_int(first).filter(|&int| int == if op == Op::And { 0 } else { -1 })
    }

    /// Applies `!cond` to the pairs on the stack.
    pub fn pop_cond(&mut self, ty: Type, base: usize) -> Outcome<Val> {
        for place in (base..self.stack.len()).step_by(2) {
            match self.store.pool.to_int(self.stack[place]) {
                None => return self.pop_node(Op::Cond, ty, base),
                Some(0) => {}
                Some(_) => {
                    let chosen = self.stack[place + 1];
                    self.stack.truncate(base);
                    return match self.convert(chosen, ty)? {
                        Some(converted) => Ok(converted),
                        None => self.node(Op::Cast, ty, &[chosen]),
                    };
                }
            }
        }
        let cond = self.pop_node(Op::Cond, ty, base)?;
        self.fail(format!("no condition is true in {}", self.describe(cond)))
    }

    fn size(&self, val: Val) -> Option<usize> {
        match self.store.pool.node(val) {
            Some(node) if node.op == Op::List => Some(node.span().len()),
            Some(node) if node.op == Op::Dag => Some(node.span().len() / 2 - 1),
            _ => val.symbol().map(|text| self.text(text).len()),
        }
    }

    pub(super) fn equal(&self, a: Val, b: Val) -> Option<bool> {
        if let Some((a, b)) = a.symbol().zip(b.symbol()) {
            Some(a == b)
        } else if a.def().is_some() && b.def().is_some() {
            Some(a == b)
        } else {
            Some(self.store.pool.to_int(a)? == self.store.pool.to_int(b)?)
        }
    }

    fn order(&self, a: Val, b: Val) -> Option<Ordering> {
        match a.symbol().zip(b.symbol()) {
            Some((a, b)) => Some(self.text(a).cmp(self.text(b))),
            None => Some(self.store.pool.to_int(a)?.cmp(&self.store.pool.to_int(b)?)),
        }
    }
}

fn arithmetic(op: Op, a: i64, b: i64) -> Result<i64, &'static str> {
    Ok(match op {
        Op::Add => a.wrapping_add(b),
        Op::Sub => a.wrapping_sub(b),
        Op::Mul => a.wrapping_mul(b),
        Op::Div if b == 0 => return Err("division by zero"),
        Op::Div => a.checked_div(b).ok_or("the quotient does not fit in 64 bits")?,
        Op::And => a & b,
        Op::Or => a | b,
        Op::Xor => a ^ b,
        _ if !(0..64).contains(&b) => return Err("a shift must be by 0 to 63 bits"),
        Op::Shl => a << b,
        Op::Sra => a >> b,
        _ => (a.cast_unsigned() >> b).cast_signed(),
    })
}
