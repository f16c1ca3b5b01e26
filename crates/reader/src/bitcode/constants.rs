//! Blocks of constants. A constant may refer to a later one, so references are checked only when it is used.

use std::sync::Arc;

use gisel_mir::module::BlockLabel;
use gisel_mir::op::G_BITCAST;
use gisel_mir::{InlineAsmData, Symbol, Type};

use super::Bitcode;
use super::codes::constant::*;
use super::codes::{self, too_short};
use super::stream::{Block, Record, signed, text};
use crate::constants::{Const, ConstId, ConstKind, Operator};
use crate::error::Result;
use crate::header::utf8;
use crate::types::{TypeId, TypeKind, Types};

/// What follows the two bounds of a range of `width`-bit integers.
pub fn skip_range(width: u64, operands: &[u64]) -> Result<&[u64]> {
    let len = match operands.first() {
        Some(counts) if width > 64 => 1 + (counts & 0xffff_ffff) + (counts >> 32),
        _ => 2,
    };
    operands.get(len as usize..).ok_or_else(too_short)
}

fn id(number: u64) -> ConstId {
    ConstId(number.try_into().unwrap_or(u32::MAX))
}

impl Bitcode<'_> {
    pub(super) fn read_constants(
        &self,
        block: Block,
        record: &mut Record,
        types: &Types,
        symbol_count: usize,
        into: &mut Vec<Const>,
    ) -> Result<()> {
        let mut ty = TypeId::I32;
        self.open(block).for_each_in(record, &mut |code, record| {
            let mir = types[ty].mir;
            let kind = match (code, &record[..]) {
                (SET_TYPE, &[number, ..]) => return self.types.get(number).map(|found| ty = found),
                (NULL, _) => ConstKind::Zero,
                (UNDEF | POISON, _) => ConstKind::Undef,
                (INTEGER | BYTE, &[value, ..]) if mir.is_int() => {
                    ConstKind::integer(&[signed(value) as u64], mir.lane_bits())
                }
                (BLOCK_ADDRESS, &[_, function, block]) if mir == Type::PTR && function < symbol_count as u64 => {
                    ConstKind::Label(BlockLabel { function: Symbol(function as u32), block: id(block).0 })
                }
                (_, operands) => self.rare_constant(code, operands, ty, types)?,
            };
            into.push(Const { ty, kind });
            Ok(())
        })
    }

    #[inline(never)]
    fn rare_constant(&self, code: u32, operands: &[u64], ty: TypeId, types: &Types) -> Result<ConstKind> {
        let mir = types[ty].mir;
        let expression = |operator, operands: &[u64]| ConstKind::expression(operator, operands.iter().copied().map(id));
        Ok(match (code, operands) {
            (WIDE_INTEGER | WIDE_BYTE, words) if mir.is_int() => {
                ConstKind::integer(&words.iter().map(|&word| signed(word) as u64).collect::<Vec<_>>(), mir.lane_bits())
            }
            (FLOAT, &[high, low]) if mir.element() == Type::F80 => {
                ConstKind::bits(u128::from(high) << 16 | u128::from(low as u16), 80)
            }
            (FLOAT, words) if mir.is_float() => ConstKind::integer(words, mir.lane_bits()),
            (FLOAT, _) => ConstKind::Refused("a constant of this float type"),
            (AGGREGATE, members) if types.member_count(ty) == Some(members.len() as u64) => {
                ConstKind::Aggregate(members.iter().copied().map(id).collect())
            }
            (STRING | C_STRING | DATA, elements) => data(elements, usize::from(code == C_STRING), ty, types)?,
            (BINARY, &[operator, lhs, rhs, ..]) => {
                expression(Operator::Binary(codes::binary_opcode(operator, mir.is_float())?), &[lhs, rhs])
            }
            (CAST, &[operator, _, source]) => expression(Operator::Cast(codes::cast_opcode(operator)?), &[source]),
            (DSO_LOCAL_EQUIVALENT, &[_, symbol]) => expression(Operator::LocalEquivalent, &[symbol]),
            (NO_CFI, &[_, symbol]) => expression(Operator::Cast(G_BITCAST), &[symbol]),
            (UNARY, &[_, source]) => expression(Operator::Negate, &[source]),
            (COMPARE, &[_, lhs, rhs, predicate]) => {
                expression(Operator::Compare(codes::predicate(predicate)?), &[lhs, rhs])
            }
            (SELECT, operands) => expression(Operator::Select, operands),
            (EXTRACT_ELEMENT, &[_, vector, _, index]) => expression(Operator::ExtractElement, &[vector, index]),
            (INSERT_ELEMENT, &[vector, lane, _, index]) => expression(Operator::InsertElement, &[vector, lane, index]),
            (SHUFFLE, operands) | (TYPED_SHUFFLE, [_, operands @ ..]) => expression(Operator::Shuffle, operands),
            (OLD_GEP | INBOUNDS_GEP, [source, pairs @ ..]) | (GEP | OLD_RANGED_GEP, [source, _, pairs @ ..]) => {
                self.element_pointer(*source, pairs)?
            }
            (RANGED_GEP, [source, _, width, rest @ ..]) => self.element_pointer(*source, skip_range(*width, rest)?)?,
            (INLINE_ASM, [_, flags, strings @ ..]) => inline_asm(*flags, strings)?,
            (SIGNED_POINTER | SIGNED_POINTER_2, _) => ConstKind::Refused("a `ptrauth` constant"),
            _ => bail!("a constant of kind {code} and type {} is unknown or damaged", types.show(ty)),
        })
    }

    /// `pairs` are a type and a value each.
    fn element_pointer(&self, source: u64, pairs: &[u64]) -> Result<ConstKind> {
        let operands = pairs.chunks_exact(2).map(|pair| id(pair[1]));
        Ok(ConstKind::expression(Operator::ElementPointer(self.types.get(source)?), operands))
    }
}

/// An array or vector of `elements`, and then `zeros` more.
fn data(elements: &[u64], zeros: usize, ty: TypeId, types: &Types) -> Result<ConstKind> {
    let element = match types[ty].kind {
        TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => &types[element],
        _ => bail!("a list of numbers cannot be of type {}", types.show(ty)),
    };
    let count = elements.len() + zeros;
    let is_number = matches!(element.kind, TypeKind::Scalar(_)) && matches!(element.mir.bits(), 8 | 16 | 32 | 64);
    ensure!(is_number && types.member_count(ty) == Some(count as u64), "a list of numbers does not fit its type");
    Ok(ConstKind::Bytes(match element.size as usize {
        1 => elements.iter().map(|&byte| byte as u8).chain(std::iter::repeat_n(0, zeros)).collect(),
        size => {
            let mut bytes = vec![0; count * size];
            for (place, value) in bytes.chunks_exact_mut(size).zip(elements) {
                place.copy_from_slice(&value.to_le_bytes()[..size]);
            }
            bytes.into()
        }
    }))
}

fn inline_asm(flags: u64, mut strings: &[u64]) -> Result<ConstKind> {
    let mut string = || {
        let (&len, rest) = strings.split_first().ok_or_else(too_short)?;
        let (bytes, rest) = rest.split_at_checked(len as usize).ok_or_else(too_short)?;
        strings = rest;
        utf8(&text(bytes), "assembly").map(str::to_owned)
    };
    Ok(ConstKind::Asm(Arc::new(InlineAsmData {
        template: string()?,
        constraints: string()?,
        aligns_stack: flags & 2 != 0,
        intel_syntax: flags & 4 != 0,
        element_types: Vec::new(),
    })))
}
