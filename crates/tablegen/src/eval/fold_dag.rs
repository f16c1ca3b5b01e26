//! The operators on dags. A dag's operands are pairs of a value and its name, the operator's first.

use super::fold::Folded;
use super::{Evaluator, Outcome};
use crate::op::Op;
use crate::pool::{Node, Val};
use crate::types::Type;

impl Evaluator {
    #[inline(never)]
    pub(super) fn fold_dag(&mut self, op: Op, ty: Type, operands: &[Val]) -> Folded {
        if let (Op::MakeDag, &[operator, values, names]) = (op, operands) {
            return self.make_dag(operator, values, names);
        }
        let Some(dag) = self.store.pool.node_of(operands[0], Op::Dag) else { return Ok(None) };
        let start = dag.span().start;
        match (op, &operands[1..]) {
            (Op::Con, &[other]) => self.join_dags(dag, other),
            (Op::GetDagOperator, _) => {
                let operator = self.store.pool.operand(start);
                if self.store.is_subtype(self.type_of(operator), ty) {
                    return Ok(Some(operator));
                }
                let (operator, ty) = (self.describe(operator), self.store.show_type(ty));
                self.fail(format!("!getdagop expects type '{ty}', but the operator is {operator}"))
            }
            (Op::GetDagOpName, _) => Ok(Some(self.store.pool.operand(start + 1))),
            (Op::SetDagOperator, &[operator]) if operator.def().is_some() => {
                self.replace_in_dag(dag, 0, &[operator, Val::UNSET])
            }
            (Op::SetDagOpName, &[name]) if name.symbol().is_some() => self.replace_in_dag(dag, 1, &[name]),
            (Op::GetDagArg | Op::GetDagName | Op::SetDagArg | Op::SetDagName, &[key, ref new @ ..]) => {
                let Some(offset) = self.find_argument(op, dag, key)? else { return Ok(None) };
                match (op, new) {
                    (Op::SetDagArg, &[value]) => self.replace_in_dag(dag, offset, &[value]),
                    (_, &[name]) if name.is_open() => Ok(None),
                    (_, &[name]) => self.replace_in_dag(dag, offset + 1, &[name]),
                    (Op::GetDagName, _) => Ok(Some(self.store.pool.operand(start + offset + 1))),
                    _ => {
                        let value = self.store.pool.operand(start + offset);
                        Ok(Some(if self.store.is_convertible(self.type_of(value), ty) { value } else { Val::UNSET }))
                    }
                }
            }
            _ => Ok(None),
        }
    }

    /// The offset among the operands of the argument with this index or name.
    fn find_argument(&mut self, op: Op, dag: Node, key: Val) -> Outcome<Option<usize>> {
        self.spend(dag.span().len() / 8)?;
        let arguments = &self.store.pool.slice(dag.span()).as_chunks::<2>().0[1..];
        let index = match (self.store.pool.int(key), key.symbol()) {
            (Some(index), _) => usize::try_from(index).ok().filter(|&index| index < arguments.len()),
            (_, Some(name)) => arguments.iter().position(|pair| pair[1].symbol() == Some(name)),
            _ => return Ok(None),
        };
        match index {
            Some(index) => Ok(Some(2 + 2 * index)),
            None => self.fail(format!("!{}: the dag has no argument {}", op.name(), self.store.show(key))),
        }
    }

    fn replace_in_dag(&mut self, dag: Node, offset: usize, new: &[Val]) -> Folded {
        let base = self.stack.len();
        self.push_operands(dag.span())?;
        self.stack[base + offset..][..new.len()].copy_from_slice(new);
        self.pop_node(Op::Dag, Type::DAG, base).map(Some)
    }

    fn join_dags(&mut self, first: Node, second: Val) -> Folded {
        let Some(second) = self.store.pool.node_of(second, Op::Dag) else { return Ok(None) };
        let [a, b] = [first, second].map(|dag| self.store.pool.operand(dag.span().start));
        let [a_name, b_name] = [first, second].map(|dag| self.store.pool.operand(dag.span().start + 1));
        if [a, b].iter().any(|&operator| operator != Val::UNSET && operator.def().is_none()) {
            return Ok(None);
        } else if a != b && a != Val::UNSET && b != Val::UNSET {
            let [a, b] = [a, b].map(|operator| self.store.show(operator));
            return self.fail(format!("!con needs dags with the same operator, but has '{a}' and '{b}'"));
        }
        let base = self.stack.len();
        self.stack.extend([(a, b), (a_name, b_name)].map(|(a, b)| if a == Val::UNSET { b } else { a }));
        for dag in [first, second] {
            self.push_operands(dag.span().start + 2..dag.span().end)?;
        }
        self.pop_node(Op::Dag, Type::DAG, base).map(Some)
    }

    fn make_dag(&mut self, operator: Val, values: Val, names: Val) -> Folded {
        let pool = &self.store.pool;
        let (values, names) = match [values, names].map(|list| (list, pool.operands_of(list, Op::List))) {
            [(_, Some(values)), (_, Some(names))] if values.len() == names.len() => (values, names),
            [(_, Some(values)), (Val::UNSET, _)] => (values, &[][..]),
            [(Val::UNSET, _), (_, Some(names))] => (&[][..], names),
            _ => return Ok(None),
        };
        if names.iter().any(|&name| name != Val::UNSET && name.symbol().is_none()) {
            return Ok(None);
        }
        let base = self.stack.len();
        self.stack.extend([operator, Val::UNSET]);
        for index in 0..values.len().max(names.len()) {
            self.stack.extend([values, names].map(|list| list.get(index).copied().unwrap_or(Val::UNSET)));
        }
        self.pop_node(Op::Dag, Type::DAG, base).map(Some)
    }
}
