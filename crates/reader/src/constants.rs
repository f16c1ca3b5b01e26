//! Constants as the input spells them. One becomes data or a MIR value only when something uses it.

use std::sync::Arc;

use gisel_mir::module::BlockLabel;
use gisel_mir::{FloatPredicate, InlineAsmData, IntPredicate, Opcode, Symbol, low_mask};
use smallvec::SmallVec;

use crate::error::Result;
use crate::types::{TypeId, TypeKind, Types};

gisel_mir::index_types! {
    /// The module's symbols come first, then its other constants, then those of the function being read.
    pub struct ConstId;
}

#[derive(Clone)]
pub struct Const {
    pub ty: TypeId,
    pub kind: ConstKind,
}

#[derive(Clone)]
pub enum ConstKind {
    Zero,
    /// Poison too.
    Undef,
    /// An integer of at most 128 bits or a float, low half first. In a vector type, every lane has it.
    Bits([u64; 2]),
    /// A wider integer, lowest word first.
    Wide(Arc<[u64]>),
    Symbol(Symbol),
    Label(BlockLabel),
    /// The members of an array, structure or vector.
    Aggregate(Arc<[ConstId]>),
    /// An array or vector of integers or floats, as it lies in memory.
    Bytes(Arc<[u8]>),
    Expression(Arc<Expression>),
    Asm(Arc<InlineAsmData>),
    /// One that is refused when it is used, with what to call it.
    Refused(&'static str),
}

impl ConstKind {
    pub fn bits(value: u128, width: u32) -> ConstKind {
        let value = value & low_mask(width);
        ConstKind::Bits([value as u64, (value >> 64) as u64])
    }

    /// An integer of any width, from words that are zero-extended or truncated to fit.
    pub fn integer(words: &[u64], width: u32) -> ConstKind {
        let word = |index| words.get(index).copied().unwrap_or(0);
        if words.iter().all(|&word| word == 0) {
            return ConstKind::Zero;
        }
        if width <= 128 {
            return ConstKind::bits(join([word(0), word(1)]), width);
        }
        let masked = |index: u32| word(index as usize) & low_mask((width - index * 64).min(64)) as u64;
        ConstKind::Wide((0..width.div_ceil(64)).map(masked).collect())
    }

    pub fn expression(operator: Operator, operands: impl IntoIterator<Item = ConstId>) -> ConstKind {
        ConstKind::Expression(Arc::new(Expression { operator, operands: operands.into_iter().collect() }))
    }
}

#[inline]
pub fn join([low, high]: [u64; 2]) -> u128 {
    u128::from(high) << 64 | u128::from(low)
}

/// The number that at most 16 bytes spell.
pub fn little_endian(bytes: &[u8]) -> u128 {
    bytes.iter().rev().fold(0, |value, &byte| value << 8 | u128::from(byte))
}

pub struct Expression {
    pub operator: Operator,
    pub operands: SmallVec<[ConstId; 4]>,
}

#[derive(Clone, Copy)]
pub enum Predicate {
    Int(IntPredicate),
    Float(FloatPredicate),
}

/// Poison flags are dropped from constant expressions.
#[derive(Clone, Copy)]
pub enum Operator {
    Binary(Opcode),
    Cast(Opcode),
    /// Any address that calls the function.
    LocalEquivalent,
    Negate,
    Compare(Predicate),
    /// Holds the source element type.
    ElementPointer(TypeId),
    Select,
    ExtractElement,
    InsertElement,
    Shuffle,
}

/// The module's constants and a function's, under one numbering.
#[derive(Clone, Copy)]
pub struct Pool<'a> {
    pub module: &'a [Const],
    pub local: &'a [Const],
}

impl<'a> Pool<'a> {
    #[inline]
    pub fn get(self, id: ConstId) -> Result<&'a Const> {
        let found = self.module.get(id.index()).or_else(|| self.local.get(id.index() - self.module.len()));
        found.ok_or_else(|| error!("constant {} does not exist", id.0))
    }

    /// The value of a scalar integer, sign-extended and then cut to 64 bits.
    #[inline]
    pub fn signed(self, id: ConstId, types: &Types) -> Option<i64> {
        let constant = self.get(id).ok()?;
        let TypeKind::Scalar(ty) = types[constant.ty].kind else { return None };
        match constant.kind {
            _ if !ty.is_int() => None,
            ConstKind::Zero => Some(0),
            ConstKind::Bits([low, _]) => {
                let unused = 64u32.saturating_sub(ty.lane_bits());
                Some((low as i64) << unused >> unused)
            }
            _ => None,
        }
    }

    /// Member `index` of an aggregate or vector of type `ty`, after a check of the count and of its type.
    pub fn member(self, ty: TypeId, members: &[ConstId], index: usize, types: &Types) -> Result<&'a Const> {
        let count = members.len();
        ensure!(types.member_count(ty) == Some(count as u64), "{} cannot hold {count} members", types.show(ty));
        let wanted = if types[ty].is_leaf() { types.lane(ty) } else { types.member(ty, index as u64)?.ty };
        let member = self.get(members[index])?;
        types.expect(member.ty, wanted)?;
        Ok(member)
    }

    /// The number that every lane of a vector holds.
    pub fn splat(self, vector: &Const, types: &Types) -> Option<u128> {
        let lanes = self.lanes(vector, types).ok()?;
        let first = *lanes.first()?;
        first.filter(|_| lanes.iter().all(|&lane| lane == first))
    }

    /// The lanes of a vector of plain integers or floats. `None` is an undefined lane.
    pub fn lanes(self, vector: &Const, types: &Types) -> Result<SmallVec<[Option<u128>; 16]>> {
        let plain = |constant: &Const| match constant.kind {
            ConstKind::Zero => Ok(Some(0)),
            ConstKind::Undef => Ok(None),
            ConstKind::Bits(bits) => Ok(Some(join(bits))),
            _ => bail!("unsupported: a vector constant whose lanes are not plain numbers, in this place"),
        };
        let ty = types[vector.ty].mir;
        ensure!(types[vector.ty].is_leaf(), "expected a vector, found {}", types.show(vector.ty));
        match &vector.kind {
            ConstKind::Aggregate(members) if !members.is_empty() => {
                (0..members.len()).map(|index| plain(self.member(vector.ty, members, index, types)?)).collect()
            }
            ConstKind::Bytes(bytes) => {
                Ok(bytes.chunks(ty.lane_bits() as usize / 8).map(|lane| Some(little_endian(lane))).collect())
            }
            _ => Ok(smallvec::smallvec![plain(vector)?; ty.lanes() as usize]),
        }
    }
}
