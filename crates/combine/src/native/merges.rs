//! Values that are put together from pieces, or taken apart.

use gisel_mir::op::*;
use gisel_mir::{Function, Inst, Reg, Type, operands};
use smallvec::SmallVec;

use super::folding::constant_part;
use crate::Preference;
use crate::rewriter::{Rewrite, Rewriter};

pub type Regs = SmallVec<[Reg; 16]>;

fn is_scalar_int(ty: Type) -> bool {
    ty.is_int() && !ty.is_vector()
}

/// The source of an unmerge, and the type of its pieces.
fn unmerged(func: &Function, unmerge: Inst) -> (Reg, Type) {
    (func.reg(unmerge, func.def_count(unmerge)), func.ty(func.reg(unmerge, 0)))
}

/// The instruction that puts the bits of `value` together from pieces.
fn merge_behind(func: &Function, value: Reg) -> Option<Inst> {
    let value = func.def_with(value, G_BITCAST).map_or(value, |cast| func.reg(cast, 1));
    func.def(value).filter(|&def| matches!(func.opcode(def), G_MERGE_VALUES | G_BUILD_VECTOR | G_CONCAT_VECTORS))
}

impl Rewriter<'_> {
    /// Whether a bitcast can get from one type to the other.
    fn can_reinterpret(&self, from: Type, to: Type) -> bool {
        let has_pointer = from.is_pointer() || to.is_pointer();
        from == to || from.bits() == to.bits() && !has_pointer && self.can_build(G_BITCAST, &[to, from])
    }
}

pub fn unmerge_of_merge(cx: &mut Rewriter, unmerge: Inst) -> Option<Rewrite> {
    let (whole, ty) = unmerged(cx.func, unmerge);
    let mut pieces: Regs = cx.func.uses(merge_behind(cx.func, whole)?).collect();
    if !cx.can_reinterpret(cx.func.ty(pieces[0]), ty) {
        return None;
    }
    let rewrite = cx.commit(unmerge)?;
    pieces.iter_mut().for_each(|piece| *piece = cx.builder().cast(G_BITCAST, ty, *piece));
    cx.replace(unmerge, &pieces);
    Some(rewrite)
}

pub fn unmerge_of_constant(cx: &mut Rewriter, unmerge: Inst) -> Option<Rewrite> {
    let (whole, ty) = unmerged(cx.func, unmerge);
    let pieces =
        (0..cx.func.def_count(unmerge) as u32).map(|index| constant_part(cx.func, whole, index * ty.bits(), ty));
    let pieces: Regs = pieces.collect::<Option<_>>()?;
    let rewrite = cx.commit(unmerge)?;
    cx.replace(unmerge, &pieces);
    Some(rewrite)
}

/// If what was extended fits the first piece, the others are zero.
pub fn unmerge_of_zext(cx: &mut Rewriter, unmerge: Inst) -> Option<Rewrite> {
    let (whole, ty) = unmerged(cx.func, unmerge);
    let narrow = cx.func.reg(cx.func.def_with(whole, G_ZEXT)?, 1);
    let from = cx.func.ty(narrow);
    if !is_scalar_int(from) || !is_scalar_int(ty) || !(from.bits()..=128).contains(&ty.bits()) {
        return None;
    }
    if from != ty && !cx.can_build(G_ZEXT, &[ty, from]) {
        return None;
    }
    let rewrite = cx.commit(unmerge)?;
    let mut pieces = Regs::from_elem(cx.func.const_int(ty, 0), cx.func.def_count(unmerge));
    pieces[0] = cx.builder().cast(G_ZEXT, ty, narrow);
    cx.replace(unmerge, &pieces);
    Some(rewrite)
}

/// Only the lowest piece is read.
pub fn unmerge_to_trunc(cx: &mut Rewriter, unmerge: Inst) -> Option<Rewrite> {
    let (whole, ty) = unmerged(cx.func, unmerge);
    if !is_scalar_int(cx.func.ty(whole)) || !is_scalar_int(ty) || !cx.can_build(G_TRUNC, &[ty, cx.func.ty(whole)]) {
        return None;
    }
    if !cx.func.defs(unmerge).skip(1).all(|piece| cx.func.use_count(piece) == 0) {
        return None;
    }
    let rewrite = cx.commit(unmerge)?;
    let low = cx.builder().cast(G_TRUNC, ty, whole);
    cx.replace(unmerge, &[low]);
    Some(rewrite)
}

pub fn merge_of_unmerge(cx: &mut Rewriter, merge: Inst) -> Option<Rewrite> {
    let unmerge = cx.func.def_with(cx.func.reg(merge, 1), G_UNMERGE_VALUES)?;
    let (whole, ty) = (unmerged(cx.func, unmerge).0, cx.func.ty(cx.func.reg(merge, 0)));
    if !cx.func.defs(unmerge).eq(cx.func.uses(merge)) || !cx.can_reinterpret(cx.func.ty(whole), ty) {
        return None;
    }
    let rewrite = cx.commit(merge)?;
    let value = cx.builder().cast(G_BITCAST, ty, whole);
    cx.replace(merge, &[value]);
    Some(rewrite)
}

/// All pieces but the lowest are zero, or all are undefined.
pub fn merge_to_extension(cx: &mut Rewriter, merge: Inst) -> Option<Rewrite> {
    let [dst, low, high] = cx.func.regs(merge);
    let opcode = if cx.func.is_undef(high) {
        G_ANYEXT
    } else {
        cx.func.bits_of(high).filter(|&bits| bits == 0).map(|_| G_ZEXT)?
    };
    let (ty, from) = (cx.func.ty(dst), cx.func.ty(low));
    if !cx.func.uses(merge).skip(1).all(|piece| piece == high) || !is_scalar_int(from) || !is_scalar_int(ty) {
        return None;
    }
    if !cx.can_build(opcode, &[ty, from]) {
        return None;
    }
    let rewrite = cx.commit(merge)?;
    let value = cx.builder().cast(opcode, ty, low);
    cx.replace(merge, &[value]);
    Some(rewrite)
}

pub fn bitcast_twice(cx: &mut Rewriter, outer: Inst) -> Option<Rewrite> {
    let [dst, middle] = cx.func.regs(outer);
    let (src, ty) = (cx.func.reg(cx.func.def_with(middle, G_BITCAST)?, 1), cx.func.ty(dst));
    if !cx.can_reinterpret(cx.func.ty(src), ty) {
        return None;
    }
    let rewrite = cx.commit(outer)?;
    let value = cx.builder().cast(G_BITCAST, ty, src);
    cx.replace(outer, &[value]);
    Some(rewrite)
}

/// A truncation, perhaps after a shift, that reads within one piece of a merge or one lane of a built vector.
pub fn trunc_of_pieces(cx: &mut Rewriter, trunc: Inst) -> Option<Rewrite> {
    let [dst, src] = cx.func.regs(trunc);
    let (whole, start) = match cx.func.def_with(src, G_LSHR) {
        Some(shift) => (cx.func.reg(shift, 1), cx.func.bits_of(cx.func.reg(shift, 2))?),
        None => (src, 0),
    };
    let (merge, ty) = (merge_behind(cx.func, whole)?, cx.func.ty(dst));
    let from = cx.func.ty(cx.func.reg(merge, 1));
    if ty.is_vector() || !is_scalar_int(from) || from.bits() < ty.bits() || start % u128::from(from.bits()) != 0 {
        return None;
    }
    let piece = cx.func.uses(merge).nth(usize::try_from(start / u128::from(from.bits())).ok()?)?;
    let rewrite = cx.commit(trunc)?;
    let value = cx.builder().cast(G_TRUNC, ty, piece);
    cx.replace(trunc, &[value]);
    Some(rewrite)
}

/// A shift by half the width or more reads only one half.
pub fn split_shift(cx: &mut Rewriter, shift: Inst) -> Option<Rewrite> {
    let ([dst, src, amount], opcode) = (cx.func.regs(shift), cx.func.opcode(shift));
    let (ty, amount) = (cx.func.ty(dst), cx.func.signed_of(amount)?);
    let half = i64::from(ty.bits() / 2);
    if !(half..2 * half).contains(&amount) || !cx.is_before_legalization() || ty.is_vector() {
        return None;
    }
    if !ty.bits().is_multiple_of(2) || half > 128 || !cx.prefers(Preference::SplitShifts, ty) {
        return None;
    }
    let rewrite = cx.commit(shift)?;
    let mut builder = cx.builder();
    let [low, high] = builder.values(G_UNMERGE_VALUES, [Type::int(half as u32); 2], operands![src]);
    let moved = builder.binary_imm(opcode, if opcode == G_SHL { low } else { high }, amount - half);
    let filling =
        if opcode == G_ASHR { builder.binary_imm(G_ASHR, high, half - 1) } else { builder.int(builder.ty(low), 0) };
    let halves = if opcode == G_SHL { [filling, moved] } else { [moved, filling] };
    let value = builder.value_of_regs(G_MERGE_VALUES, ty, &halves);
    cx.replace(shift, &[value]);
    Some(rewrite)
}
