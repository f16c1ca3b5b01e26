//! Arrays and structures as values. MIR has none: each is a run of registers, one for each scalar or vector in it.

use std::ops::Range;

use gisel_mir::{Function, Operand, Reg};

use super::values::Form;
use super::{Translator, Value};
use crate::error::Result;
use crate::types::{Leaf, TypeId};

/// An `insertvalue` copies an aggregate of up to this many leaves.
const MOST_COPIED: u64 = 32;

/// An `insertvalue` into a large aggregate. Its leaves are listed only when something else than the next `insertvalue`
/// uses it, so that a chain of them takes linear time.
pub(super) enum Insertion {
    /// `member` is a range of the list of parts, which replaces the leaves of `base` from `first_leaf` on.
    Pending { base: Value, member: Range<usize>, first_leaf: usize },
    /// Where its leaves start in the list of parts.
    Listed(usize),
}

impl Translator<'_> {
    /// Counts the leaves of a type against the limits.
    fn leaf_count(&mut self, ty: TypeId) -> Result<usize> {
        let count = if ty == TypeId::VOID { 0 } else { self.types().sized(ty)?.leaves as usize };
        let most = Function::MAX_RESULTS;
        ensure!(count <= most, "unsupported: a value of type {}, with over {most} parts", self.types().show(ty));
        self.expand(count)?;
        Ok(count)
    }

    /// Lists the leaves of `ty` in the scratch list, and counts them.
    pub(super) fn flatten(&mut self, ty: TypeId) -> Result<usize> {
        let count = self.leaf_count(ty)?;
        self.scratch.leaves.clear();
        self.scratch.types.flatten(Leaf { ty, offset: 0 }, &mut self.scratch.leaves);
        Ok(count)
    }

    /// A value with a new register for each leaf.
    #[inline]
    pub(super) fn fresh(&mut self, ty: TypeId) -> Result<Value> {
        match self.types()[ty].is_leaf() {
            true => Ok(Value::reg(ty, self.func.new_reg(self.mir(ty)))),
            false => self.fresh_aggregate(ty),
        }
    }

    fn fresh_aggregate(&mut self, ty: TypeId) -> Result<Value> {
        self.flatten(ty)?;
        let scratch = &mut *self.scratch;
        let start = scratch.parts.len();
        scratch.parts.extend(scratch.leaves.iter().map(|leaf| self.func.new_reg(scratch.types[leaf.ty].mir)));
        Ok(Value::parts(ty, start))
    }

    /// The value whose leaves start at `start` in the list of parts.
    pub(super) fn value_of_parts(&self, ty: TypeId, start: usize) -> Value {
        if self.types()[ty].is_leaf() { Value::reg(ty, self.scratch.parts[start]) } else { Value::parts(ty, start) }
    }

    pub(super) fn value_of_regs(&mut self, ty: TypeId, regs: &[Reg]) -> Value {
        self.scratch.parts.extend_from_slice(regs);
        self.value_of_parts(ty, self.scratch.parts.len() - regs.len())
    }

    /// Where the leaves of any value are in the list of parts.
    pub(super) fn parts(&mut self, value: Value) -> Result<Range<usize>> {
        let count = self.leaf_count(value.ty())?;
        let defined = self.placeholder(value)?;
        let start = match self.settled(defined)?.form() {
            Form::Parts(start) => {
                (start..start + count).for_each(|part| self.note_use(self.scratch.parts[part]));
                start
            }
            Form::Constant(id) if !self.types()[value.ty()].is_leaf() => {
                let mut regs = Vec::new();
                self.push_constant_members(&self.pool().get(id)?.clone(), 0, &mut regs)?;
                ensure!(regs.len() == count, "an aggregate constant has the wrong number of members");
                self.scratch.parts.extend(regs);
                self.scratch.parts.len() - count
            }
            _ => {
                let reg = self.reg(value)?;
                self.scratch.parts.push(reg);
                self.scratch.parts.len() - 1
            }
        };
        Ok(start..start + count)
    }

    /// The same value, with any pending insertions carried out.
    #[inline]
    pub(super) fn settled(&mut self, value: Value) -> Result<Value> {
        let Form::Inserted(index) = value.form() else { return Ok(value) };
        self.list_insertion(value.ty(), index).map(|start| Value::parts(value.ty(), start))
    }

    fn list_insertion(&mut self, ty: TypeId, last: usize) -> Result<usize> {
        let (mut pending, mut index) = (Vec::new(), last);
        let old = loop {
            match &self.scratch.insertions[index] {
                &Insertion::Listed(start) => break start,
                Insertion::Pending { base, member, first_leaf } => {
                    pending.push((member.clone(), *first_leaf));
                    match base.form() {
                        Form::Inserted(earlier) => index = earlier,
                        Form::Parts(start) => break start,
                        _ => unreachable!("a base is listed when it is inserted into"),
                    }
                }
            }
        };
        if pending.is_empty() {
            return Ok(old);
        }
        let (count, start) = (self.leaf_count(ty)?, self.scratch.parts.len());
        self.expand(pending.iter().map(|(member, _)| 1 + member.len()).sum())?;
        self.scratch.parts.extend_from_within(old..old + count);
        for (member, first_leaf) in pending.into_iter().rev() {
            self.scratch.parts.copy_within(member, start + first_leaf);
        }
        self.scratch.insertions[last] = Insertion::Listed(start);
        Ok(start)
    }

    /// Appends the leaves of a value to the scratch operands.
    #[inline]
    pub(super) fn push_operands(&mut self, value: Value) -> Result<()> {
        if self.types()[value.ty()].is_leaf() {
            let reg = self.reg(value)?;
            self.scratch.operands.push(reg.into());
        } else if value.ty() != TypeId::VOID {
            let parts = self.parts(value)?;
            self.scratch.operands.extend(self.scratch.parts[parts].iter().map(|&reg| Operand::reg(reg)));
        }
        Ok(())
    }

    /// The type of the member that `indices` lead to, and its first leaf.
    fn locate_member(&self, ty: TypeId, indices: &[u64]) -> Result<(TypeId, usize)> {
        ensure!(!indices.is_empty(), "expected an index");
        indices.iter().try_fold((ty, 0), |(ty, first_leaf), &index| {
            let member = self.types().member(ty, index)?;
            Ok((member.ty, first_leaf + member.first_leaf as usize))
        })
    }

    pub fn extract_value(&mut self, aggregate: Value, indices: &[u64]) -> Result<Value> {
        let (ty, first_leaf) = self.locate_member(aggregate.ty(), indices)?;
        let start = match self.settled(aggregate)?.form() {
            Form::Parts(start) => start,
            _ => self.parts(aggregate)?.start,
        };
        Ok(self.value_of_parts(ty, start + first_leaf))
    }

    pub fn insert_value(&mut self, aggregate: Value, member: Value, indices: &[u64]) -> Result<Value> {
        let (ty, first_leaf) = self.locate_member(aggregate.ty(), indices)?;
        self.types().expect(member.ty(), ty)?;
        if u64::from(self.types()[aggregate.ty()].leaves) > MOST_COPIED {
            let base = match aggregate.form() {
                Form::Inserted(_) => aggregate,
                _ => Value::parts(aggregate.ty(), self.parts(aggregate)?.start),
            };
            let member = self.parts(member)?;
            self.scratch.insertions.push(Insertion::Pending { base, member, first_leaf });
            return Ok(Value::inserted(aggregate.ty(), self.scratch.insertions.len() - 1));
        }
        let (old, member) = (self.parts(aggregate)?, self.parts(member)?);
        let parts = &mut self.scratch.parts;
        let start = parts.len();
        parts.extend_from_within(old);
        parts.copy_within(member, start + first_leaf);
        Ok(Value::parts(aggregate.ty(), start))
    }
}
