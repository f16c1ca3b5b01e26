//! The same bits in another type, and values cut into fields or packed from them. Lane zero has the lowest bits.

use gisel_mir::op::*;
use gisel_mir::{Align, MemAccess, Type};

use super::layout::{LIMB_BITS, Layout};
use super::{Cx, Op, Val, Values, vector};

pub(super) fn rewrite<'a>(src: Val<'a>, ty: Type) -> Val<'a> {
    let (cx, from) = (src.cx, src.ty());
    let is_integer = |ty: Type| ty.is_int() && !ty.is_vector();
    match (src.layout(), cx.layout(ty)) {
        _ if from == ty => src,
        _ if from.is_pointer() || ty.is_pointer() => src.to_int().bitcast(ty.as_int()).bitcast(ty),
        (Layout::Register, Layout::Register) => between_banks(src, ty),
        (Layout::Vectors(old, _), Layout::Vectors(new, _)) if old.bits() == new.bits() => {
            cx.assemble(ty, &src.parts().into_iter().map(|part| part.bitcast(new)).collect::<Values>())
        }
        (Layout::Scalars, _) | (_, Layout::Scalars) if from.lanes() == ty.lanes() => {
            cx.vector(&src.each_lane().map(|lane| lane.bitcast(ty.element())).collect::<Values>())
        }
        _ if is_integer(from) => from_integer(src, ty),
        _ if is_integer(ty) => to_integer(src),
        _ => src.bitcast(Type::int(ty.bits())).bitcast(ty),
    }
}

/// Moves between a general and a float register by way of a vector lane, a wider float or memory.
fn between_banks<'a>(src: Val<'a>, ty: Type) -> Val<'a> {
    let (cx, from) = (src.cx, src.ty());
    let moves_doubles = cx.handles_pair(G_BITCAST, Type::F64, Type::I64);
    if (from.is_vector() || ty.is_vector()) && moves_doubles {
        return src.bitcast(Type::F64).bitcast(ty);
    }
    through_memory(src, ty)
}

fn through_memory<'a>(src: Val<'a>, ty: Type) -> Val<'a> {
    let (slot, access) = (src.cx.temporary(ty.bytes().next_power_of_two()), MemAccess::new(ty, Align::ONE));
    slot.store(src, access, 0);
    slot.load(ty, access, 0)
}

/// The vector type through which the bits of `ty`, a vector or a wide float, move to and from general registers.
fn word_view(cx: Cx, ty: Type) -> Option<Type> {
    let register = if ty.is_vector() { cx.vector_part(ty)? } else { ty };
    let word = Type::int(if ty.bits() <= 32 { 32 } else { LIMB_BITS });
    let view = word.with_lanes(register.bits() / word.bits());
    (view.bits() == register.bits() && cx.is_register(view)).then_some(view)
}

fn to_integer(src: Val) -> Val {
    let (cx, from) = (src.cx, src.ty());
    match (src.layout(), word_view(cx, from)) {
        (Layout::Promoted(_) | Layout::Limbs(_), _) => cx.assemble(from.as_int(), &src.parts()),
        (Layout::Mask, _) => vector::mask::to_bits(src),
        (_, Some(view)) => {
            let parts = src.parts().into_iter().map(|part| part.bitcast(view));
            let words = parts.flat_map(Val::each_lane).take(from.bits().div_ceil(view.lane_bits()) as usize);
            pack(&words.collect::<Values>()).low(from.bits())
        }
        _ if from.is_vector() => pack(&src.each_lane().map(Val::to_int).collect::<Values>()),
        _ => through_memory(src, from.as_int()),
    }
}

fn from_integer<'a>(src: Val<'a>, ty: Type) -> Val<'a> {
    let (cx, layout) = (src.cx, src.cx.layout(ty));
    match (layout, word_view(cx, ty)) {
        (Layout::Promoted(_) | Layout::Limbs(_), _) => cx.assemble(ty, &src.parts()),
        (Layout::Mask, _) => vector::mask::from_bits(src, ty),
        (_, Some(view)) => {
            let ((part, count), word) = (layout.parts(ty), view.lane_bits());
            let words = unpack(src.low(ty.bits().next_multiple_of(word)), word);
            let word_at = |index: u32| words.get(index as usize).copied().unwrap_or_else(|| cx.undef(view.element()));
            let words: Values = (0..count * view.lanes()).map(word_at).collect();
            let parts = words.chunks(view.lanes() as usize).map(|words| cx.vector(words).bitcast(part));
            cx.assemble(ty, &parts.collect::<Values>())
        }
        _ if ty.is_vector() => {
            let lanes = unpack(src, ty.lane_bits()).into_iter().map(|lane| lane.bitcast(ty.element()));
            cx.vector(&lanes.collect::<Values>())
        }
        _ => through_memory(src, ty),
    }
}

/// The integer made of these integer fields, lowest first.
pub(super) fn pack<'a>(fields: &[Val<'a>]) -> Val<'a> {
    let (cx, total) = (fields[0].cx, fields.iter().map(|field| field.lane_bits()).sum::<u32>());
    if let [only] = *fields {
        return only;
    }
    let word = if total <= 32 { 32 } else { LIMB_BITS };
    let mut words = vec![cx.int(Type::int(word), 0); total.div_ceil(word) as usize];
    let mut offset = 0;
    for &field in fields {
        let (shift, end) = (offset % word, offset + field.lane_bits());
        let extension = if end == total { G_ANYEXT } else { G_ZEXT };
        let placed = field.resize(extension, (shift + field.lane_bits()).next_multiple_of(word)) << shift;
        for (word, part) in words[(offset / word) as usize..].iter_mut().zip(placed.parts()) {
            *word = *word | part;
        }
        offset = end;
    }
    cx.assemble(Type::int(word * words.len() as u32), &words).low(total)
}

/// The `bits` bits of an integer that start at `offset`.
pub(super) fn field(value: Val, offset: u32, bits: u32) -> Val {
    let words = offset / LIMB_BITS..(offset + bits).div_ceil(LIMB_BITS);
    let window = match words.map(|index| value.part(index)).collect::<Values>()[..] {
        [only] => only,
        ref limbs => value.cx.assemble(Type::int(limbs.len() as u32 * LIMB_BITS), limbs),
    };
    (window >> (offset % LIMB_BITS)).low(bits)
}

pub(super) fn unpack(value: Val, bits: u32) -> Values {
    (0..value.lane_bits() / bits).map(|index| field(value, index * bits, bits)).collect()
}

/// `G_MERGE_VALUES` and `G_UNMERGE_VALUES`.
pub(super) fn regroup<'a>(op: &Op<'a>) -> Values<'a> {
    let (ty, src) = (op.ty(), op.arg(0));
    let as_integer = |value: Val<'a>| value.bitcast(Type::int(value.ty().bits()));
    if op.opcode == G_MERGE_VALUES {
        return pack(&op.values().map(as_integer).collect::<Values>()).bitcast(ty).into();
    }
    if !src.ty().is_vector() || src.ty().element() != ty.element() {
        return unpack(as_integer(src), ty.bits()).into_iter().map(|piece| piece.bitcast(ty)).collect();
    }
    let piece = |index| match src.layout() {
        Layout::Register if op.cx.is_register(ty) => {
            let lanes = (index * ty.lanes()..(index + 1) * ty.lanes()).map(|lane| src.lane(lane));
            op.cx.vector(&lanes.collect::<Values>())
        }
        _ => src.subvector(index * ty.lanes(), ty.lanes()),
    };
    (0..op.types.len() as u32).map(piece).collect()
}
