//! Conversions between types, and picking bits out of values.

use super::{Evaluator, Outcome};
use crate::op::Op;
use crate::pool::{Val, View};
use crate::types::{Type, TypeKind};

impl Evaluator {
    /// The value as one of type `to`, if that can be decided now.
    pub fn convert(&mut self, val: Val, to: Type) -> Outcome<Option<Val>> {
        let view = self.store.pool.view(val);
        let from = self.type_of(val);
        if from == to || from == Type::NONE {
            return Ok(Some(val));
        }
        Ok(match (view, self.store.types.kind(to)) {
            (View::Int(int @ (0 | 1)), TypeKind::Bit) => Some(Val::of_bit(int == 1)),
            (View::Int(int), &TypeKind::Bits(width)) => self.int_to_bits(int, width, to)?,
            (_, TypeKind::Int) => self.store.pool.to_int(val).map(|int| self.int(int)),
            (_, TypeKind::Bits(1)) if from == Type::BIT => Some(self.node(Op::Bits, to, &[val])?),
            (View::Node(node), TypeKind::Bit) if node.op == Op::Bits && node.span().len() == 1 => {
                Some(self.store.pool.operand(node.span().start))
            }
            (View::Node(node), &TypeKind::List(element)) if node.op == Op::List => {
                let base = self.stack.len();
                for position in node.span() {
                    let Some(item) = self.convert(self.store.pool.operand(position), element)? else {
                        self.stack.truncate(base);
                        return Ok(None);
                    };
                    self.stack.push(item);
                }
                Some(self.pop_node(Op::List, to, base)?)
            }
            _ => self.store.is_subtype(from, to).then_some(val),
        })
    }

    /// A number fits if it does as signed or as unsigned. Bits above the 64th are zero.
    fn int_to_bits(&mut self, int: i64, width: u32, ty: Type) -> Outcome<Option<Val>> {
        if width < 64 && int >> width != 0 && (width == 0 || int >> (width - 1) != -1) {
            return Ok(None);
        }
        let base = self.stack.len();
        self.stack.extend((0..width).map(|bit| Val::of_bit(bit < 64 && int >> bit & 1 == 1)));
        self.pop_node(Op::Bits, ty, base).map(Some)
    }

    /// Like `convert`, but what cannot be decided yet is put off with a `!cast`.
    #[inline(always)]
    pub fn coerce(&mut self, val: Val, to: Type) -> Outcome<Option<Val>> {
        let from = self.type_of(val);
        if from == to || self.is_subtype(from, to) { Ok(Some(val)) } else { self.convert_or_cast(val, from, to) }
    }

    /// `Store::is_subtype`, remembering the answers that come up again and again.
    #[inline]
    pub(super) fn is_subtype(&mut self, from: Type, to: Type) -> bool {
        let known = &mut self.known_subtypes[from.index() % 32][to.index() % 32];
        if *known != Some((from, to)) {
            if !self.store.is_subtype(from, to) {
                return false;
            }
            *known = Some((from, to));
        }
        true
    }

    fn convert_or_cast(&mut self, val: Val, from: Type, to: Type) -> Outcome<Option<Val>> {
        match self.convert(val, to)? {
            None if self.store.is_convertible(from, to) => self.node(Op::Cast, to, &[val]).map(Some),
            converted => Ok(converted),
        }
    }

    /// What a field of type `ty` holds when given `val`. A `bits` field always holds its separate bits.
    #[inline]
    pub fn coerce_for_field(&mut self, val: Val, ty: Type) -> Outcome<Option<Val>> {
        let Some(val) = self.coerce(val, ty)? else { return Ok(None) };
        match self.store.types.width(ty) {
            Some(width) if self.store.pool.node_of(val, Op::Bits).is_none() => self.spread(val, width).map(Some),
            _ => Ok(Some(val)),
        }
    }

    fn spread(&mut self, val: Val, width: usize) -> Outcome<Val> {
        let base = self.stack.len();
        for index in 0..width {
            let bit = self.bit_of(val, index)?;
            self.stack.push(bit);
        }
        self.pop_bits(base)
    }

    /// Bit `index` of a value that is used as bits.
    #[inline]
    pub fn bit_of(&mut self, val: Val, index: usize) -> Outcome<Val> {
        match self.store.pool.view(val) {
            View::Unset | View::Bit(_) => Ok(val),
            View::Int(int) => Ok(Val::of_bit(index < 64 && int >> index & 1 == 1)),
            View::Node(node) if node.op == Op::Bits && index < node.span().len() => {
                Ok(self.store.pool.operand(node.span().start + index))
            }
            View::Node(node) if node.ty == Type::BIT && !matches!(node.op, Op::Cond | Op::Foldl) => Ok(val),
            _ => self.node(Op::BitOf, Type::BIT, &[val, Val::of_index(index)]),
        }
    }

    /// `val{...}`, with `indices` from the least significant bit of the result.
    pub fn select_bits(&mut self, val: Val, indices: &[usize]) -> Outcome<Option<Val>> {
        let width = self.store.pool.int(val).map(|_| 64).or(self.store.types.width(self.type_of(val)));
        if width.is_none_or(|width| indices.iter().any(|&index| index >= width)) {
            return Ok(None);
        }
        let base = self.stack.len();
        for &index in indices {
            let bit = self.bit_of(val, index)?;
            self.stack.push(bit);
        }
        self.pop_bits(base).map(Some)
    }

    /// Whether there is no `?` in a value, looking into bits and lists.
    pub fn is_complete(&self, val: Val) -> bool {
        match self.store.pool.node(val) {
            Some(node) if matches!(node.op, Op::Bits | Op::List) => {
                self.store.pool.slice(node.span()).iter().all(|&part| self.is_complete(part))
            }
            _ => val != Val::UNSET,
        }
    }
}
