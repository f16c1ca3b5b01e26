//! Shuffles that move nothing, move whole vectors, or read only one source.

use gisel_mir::op::*;
use gisel_mir::{Inst, Reg};
use smallvec::SmallVec;

use super::merges::Regs;
use crate::rewriter::{Rewrite, Rewriter};

type Mask = SmallVec<[i32; 16]>;

/// The two sources, the number of lanes in each, and the mask with -1 for every lane that any lane of either source
/// may replace. A lane of `undef` is one only if that cannot make it poison.
fn parts(cx: &Rewriter, shuffle: Inst) -> ([Reg; 2], i32, Mask) {
    let func = &*cx.func;
    let [_, first, second] = func.regs(shuffle);
    let size = func.ty(first).lanes() as i32;
    let is_harmless = |source| func.is_undef(source) || cx.never_poison(source);
    let is_free =
        |lane| func.is_undef(if lane < size { first } else { second }) && is_harmless(first) && is_harmless(second);
    let defined = |&lane: &i32| if lane < 0 || is_free(lane) { -1 } else { lane };
    ([first, second], size, func.shuffle_mask(shuffle).iter().map(defined).collect())
}

/// A shuffle that gives whole sources or undefined vectors: a copy of one, or a concatenation of several.
pub fn shuffle_to_pieces(cx: &mut Rewriter, shuffle: Inst) -> Option<Rewrite> {
    let (sources, size, mask) = parts(cx, shuffle);
    let ty = cx.func.ty(cx.func.reg(shuffle, 0));
    if mask.iter().all(|&lane| lane < 0) {
        let rewrite = cx.commit(shuffle)?;
        let undef = cx.func.undef(ty);
        cx.replace(shuffle, &[undef]);
        return Some(rewrite);
    }
    if !mask.len().is_multiple_of(size as usize) || mask.len() != size as usize && !cx.is_before_legalization() {
        return None;
    }
    let undef = cx.func.undef(cx.func.ty(sources[0]));
    let piece = |lanes: &[i32]| {
        let starts_at = |start: i32| lanes.iter().zip(start..).all(|(&lane, wanted)| lane < 0 || lane == wanted);
        let choices =
            [(lanes.iter().all(|&lane| lane < 0), undef), (starts_at(0), sources[0]), (starts_at(size), sources[1])];
        choices.into_iter().find(|choice| choice.0).map(|choice| choice.1)
    };
    let pieces: Regs = mask.chunks(size as usize).map(piece).collect::<Option<_>>()?;
    let rewrite = cx.commit(shuffle)?;
    let opcode = if size == 1 { G_BUILD_VECTOR } else { G_CONCAT_VECTORS };
    let value = if let [only] = *pieces { only } else { cx.builder().value_of_regs(opcode, ty, &pieces) };
    cx.replace(shuffle, &[value]);
    Some(rewrite)
}

/// A shuffle that picks whole parts of concatenations is one of the parts, or a concatenation of several.
pub fn shuffle_of_concats(cx: &mut Rewriter, shuffle: Inst) -> Option<Rewrite> {
    let (sources, size, mask) = parts(cx, shuffle);
    let concats = sources.map(|source| cx.func.def_with(source, G_CONCAT_VECTORS));
    let part_ty = cx.func.ty(cx.func.reg(concats[0].or(concats[1])?, 1));
    let step = part_ty.lanes() as i32;
    if !cx.is_before_legalization() || !mask.len().is_multiple_of(step as usize) {
        return None;
    }
    let undef = cx.func.undef(part_ty);
    let piece = |lanes: &[i32]| {
        let Some(&first) = lanes.iter().find(|&&lane| lane >= 0) else { return Some(undef) };
        let start = first / step * step;
        if !lanes.iter().zip(start..).all(|(&lane, wanted)| lane < 0 || lane == wanted) {
            return None;
        }
        let concat = concats[(start / size) as usize].filter(|&it| cx.func.ty(cx.func.reg(it, 1)) == part_ty)?;
        Some(cx.func.reg(concat, 1 + (start % size / step) as usize))
    };
    let pieces: Regs = mask.chunks(step as usize).map(piece).collect::<Option<_>>()?;
    let rewrite = cx.commit(shuffle)?;
    let ty = cx.func.ty(cx.func.reg(shuffle, 0));
    let value = if let [only] = *pieces { only } else { cx.builder().value_of_regs(G_CONCAT_VECTORS, ty, &pieces) };
    cx.replace(shuffle, &[value]);
    Some(rewrite)
}

/// A shuffle of vectors that were built for it, or one that gives a single lane.
pub fn shuffle_to_build(cx: &mut Rewriter, shuffle: Inst) -> Option<Rewrite> {
    let (sources, size, mask) = parts(cx, shuffle);
    if let [lane @ (0..)] = *mask {
        if !cx.is_before_legalization() {
            return None;
        }
        let rewrite = cx.commit(shuffle)?;
        let value = cx.builder().extract_lane(sources[(lane / size) as usize], (lane % size) as u32);
        cx.replace(shuffle, &[value]);
        return Some(rewrite);
    }
    if !sources.iter().all(|&source| cx.is_disposable_build(source)) {
        return None;
    }
    cx.rebuild_from_scalars(shuffle)
}

/// A shuffle that reads one vector has it first, and `undef` second.
pub fn shuffle_one_source(cx: &mut Rewriter, shuffle: Inst) -> Option<Rewrite> {
    // After legalization, the target has accepted exactly this mask.
    if !cx.is_before_legalization() {
        return None;
    }
    let (sources, size, mask) = parts(cx, shuffle);
    let mut read = mask.iter().filter(|&&lane| lane >= 0).map(|&lane| sources[(lane / size) as usize]);
    let source = read.next()?;
    if !read.all(|other| other == source) {
        return None;
    }
    let mask: Mask = mask.iter().map(|&lane| if lane < 0 { lane } else { lane % size }).collect();
    if cx.func.is_undef(sources[1]) && *mask == *cx.func.shuffle_mask(shuffle) {
        return None;
    }
    let rewrite = cx.commit(shuffle)?;
    let undef = cx.func.undef(cx.func.ty(source));
    let value = cx.builder().shuffle(source, undef, &mask);
    cx.replace(shuffle, &[value]);
    Some(rewrite)
}

/// Extending the even or the odd lanes of a vector to twice their width moves none of them to another place.
pub fn extend_alternate_lanes(cx: &mut Rewriter, extension: Inst) -> Option<Rewrite> {
    let [wide, narrow] = cx.func.regs(extension);
    let shuffle = cx.func.def_with(narrow, G_SHUFFLE_VECTOR).filter(|_| cx.is_before_legalization())?;
    let (source, ty, bits) = (cx.func.reg(shuffle, 1), cx.func.ty(wide), cx.func.ty(narrow).lane_bits());
    let mask = cx.func.shuffle_mask(shuffle);
    let start = *mask.first().filter(|&&first| matches!(first, 0 | 1))?;
    let alternates = mask.iter().zip((start..).step_by(2)).all(|(&lane, wanted)| lane == wanted);
    if !alternates
        || !matches!(bits, 8 | 16 | 32)
        || ty.lane_bits() != 2 * bits
        || cx.func.ty(source).bits() != ty.bits()
    {
        return None;
    }
    let is_signed = cx.func.opcode(extension) == G_SEXT;
    let rewrite = cx.commit(extension)?;
    let mut builder = cx.builder();
    // The lanes that are dropped may be poison.
    let frozen = builder.unary(G_FREEZE, source);
    let pairs = builder.cast(G_BITCAST, ty, frozen);
    let raised = if start == 0 { builder.binary_imm(G_SHL, pairs, bits.into()) } else { pairs };
    let value = builder.binary_imm(if is_signed { G_ASHR } else { G_LSHR }, raised, bits.into());
    cx.replace(extension, &[value]);
    Some(rewrite)
}
