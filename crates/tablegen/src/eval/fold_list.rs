//! The operators on lists, and the three that loop.

use super::fold::Folded;
use super::resolve::Binding;
use super::{Evaluator, Outcome};
use crate::limits;
use crate::op::Op;
use crate::pool::{Node, Val};
use crate::types::Type;

impl Evaluator {
    #[inline(never)]
    pub(super) fn fold_list(&mut self, op: Op, ty: Type, operands: &[Val]) -> Folded {
        let base = self.stack.len();
        let result = match op {
            Op::Span | Op::Range | Op::ListSplat => self.generate(op, ty, operands),
            Op::Foreach | Op::Filter | Op::Foldl => self.iterate(op, ty, operands),
            _ => match self.store.pool.node_of(operands[0], Op::List) {
                Some(list) => self.rearrange(op, ty, list, operands),
                None => Ok(None),
            },
        };
        self.stack.truncate(base);
        result
    }

    /// Pushes `count` integers, `step` apart.
    pub fn push_integers(&mut self, start: i64, step: i64, count: i128) -> Outcome {
        if count > limits::VALUE_SIZE.most as i128 {
            return self.exceed(limits::VALUE_SIZE);
        }
        self.spend(count.max(0) as usize)?;
        for index in 0..count.max(0) as i64 {
            let int = self.int(start.wrapping_add(index.wrapping_mul(step)));
            self.stack.push(int);
        }
        Ok(())
    }

    /// Pushes the integers from `first` to `last`, up or down.
    pub fn push_span(&mut self, first: i64, last: i64) -> Outcome {
        self.push_integers(first, if first <= last { 1 } else { -1 }, i128::from(first.abs_diff(last)) + 1)
    }

    fn generate(&mut self, op: Op, ty: Type, operands: &[Val]) -> Folded {
        let base = self.stack.len();
        let int = |index: usize| operands.get(index).and_then(|&operand| self.store.pool.int(operand));
        match (op, int(0), int(1), int(2)) {
            (Op::Span, Some(first), Some(last), _) => self.push_span(first, last)?,
            (Op::Range, Some(_), Some(_), Some(0)) => return self.fail("the step of !range must not be 0"),
            (Op::Range, Some(start), Some(end), Some(step)) => {
                let distance = (i128::from(end) - i128::from(start)) * i128::from(step.signum());
                let stride = i128::from(step).abs();
                self.push_integers(start, step, (distance + stride - 1) / stride)?;
            }
            (Op::ListSplat, _, Some(..0), _) => return self.fail("the count for !listsplat must not be negative"),
            (Op::ListSplat, _, Some(count), _) if operands[0] != Val::UNSET => {
                if count > limits::VALUE_SIZE.most as i64 {
                    return self.exceed(limits::VALUE_SIZE);
                }
                self.stack.resize(base + count as usize, operands[0]);
                return self.pop_list(self.type_of(operands[0]), base).map(Some);
            }
            _ => return Ok(None),
        }
        self.pop_node(Op::List, ty, base).map(Some)
    }

    fn item(&self, list: Node, index: Val) -> Option<Val> {
        let index = usize::try_from(self.store.pool.int(index)?).ok()?;
        self.store.pool.slice(list.span()).get(index).copied()
    }

    /// The operators whose first operand is a list, and which only pick from it.
    fn rearrange(&mut self, op: Op, ty: Type, list: Node, operands: &[Val]) -> Folded {
        let (base, items) = (self.stack.len(), list.span());
        let other = operands.get(1).and_then(|&other| self.store.pool.node_of(other, Op::List));
        match (op, other) {
            (Op::Head | Op::Tail, _) if items.is_empty() => {
                return self.fail(format!("!{} needs a list that is not empty", op.name()));
            }
            (Op::Head, _) => return Ok(Some(self.store.pool.operand(items.start))),
            (Op::Tail, _) => self.push_operands(items.start + 1..items.end)?,
            (Op::Element, _) => return Ok(self.item(list, operands[1])),
            (Op::Slice, Some(indices)) => {
                for position in indices.span() {
                    let Some(item) = self.item(list, self.store.pool.operand(position)) else { return Ok(None) };
                    self.stack.push(item);
                }
            }
            (Op::ListConcat, Some(other)) if other.span().is_empty() => return Ok(Some(operands[0])),
            (Op::ListConcat, Some(other)) => {
                self.push_operands(items)?;
                self.push_operands(other.span())?;
            }
            (Op::ListRemove, Some(unwanted)) => {
                self.spend(items.len() * unwanted.span().len() / 4)?;
                for position in items {
                    let (item, unwanted) = (self.store.pool.operand(position), self.store.pool.slice(unwanted.span()));
                    if !unwanted.iter().any(|&other| self.equal(item, other) == Some(true)) {
                        self.stack.push(item);
                    }
                }
            }
            (Op::ListFlatten, _) => {
                let element = self.store.types.element(list.ty).unwrap_or(ty);
                if self.store.types.element(element).is_none() {
                    return Ok(Some(operands[0]));
                }
                for position in items {
                    let pool = &self.store.pool;
                    let Some(inner) = pool.node_of(pool.operand(position), Op::List) else { return Ok(None) };
                    self.push_operands(inner.span())?;
                }
                return self.pop_node(Op::List, element, base).map(Some);
            }
            _ => return Ok(None),
        }
        self.pop_node(Op::List, list.ty, base).map(Some)
    }

    fn iterate(&mut self, op: Op, ty: Type, operands: &[Val]) -> Folded {
        let (sequence, body) = (operands[1], operands[operands.len() - 1]);
        if op == Op::Foreach && self.store.pool.node_of(sequence, Op::Dag).is_some() {
            return self.map_dag(operands[0], sequence, body).map(Some);
        }
        let Some(list) = self.store.pool.node_of(sequence, Op::List) else { return Ok(None) };
        if let &[mut total, _, total_name, item_name, _] = operands {
            for position in list.span() {
                let item = Binding::new(item_name.name(), self.store.pool.operand(position));
                total = self.substitute(body, &[Binding::new(total_name.name(), total), item])?;
            }
            return Ok(Some(total));
        }
        let base = self.stack.len();
        for position in list.span() {
            let item = self.store.pool.operand(position);
            let result = self.substitute(body, &[Binding::new(operands[0].name(), item)])?;
            if op == Op::Foreach {
                self.stack.push(result);
            } else {
                let Some(keep) = self.store.pool.to_int(result) else { return Ok(None) };
                self.stack.extend((keep != 0).then_some(item));
            }
        }
        self.pop_node(Op::List, ty, base).map(Some)
    }

    /// `!foreach` over a dag maps its operator and, through nested dags, every argument.
    fn map_dag(&mut self, variable: Val, dag: Val, body: Val) -> Outcome<Val> {
        let base = self.stack.len();
        self.stack.extend_from_slice(self.store.pool.operands(dag));
        for place in (base..self.stack.len()).step_by(2) {
            let value = self.stack[place];
            self.stack[place] = if place > base && self.store.pool.node_of(value, Op::Dag).is_some() {
                self.nested(|this| this.map_dag(variable, value, body))?
            } else {
                self.substitute(body, &[Binding::new(variable.name(), value)])?
            };
        }
        self.pop_node(Op::Dag, Type::DAG, base)
    }
}
