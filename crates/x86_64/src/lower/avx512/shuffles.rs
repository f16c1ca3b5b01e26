//! Shuffles of 512 bits. One instruction can do any of them, unless the lanes are narrower than the processor's.

use gisel_mir::{Builder, Inst, Reg, Type, operands};

use super::by_lane;
use crate::feature;
use crate::lower::vector::{picks, retype};
use crate::op::*;

/// For each lane, which of the two sources' lanes it takes.
type Lanes = Vec<Option<usize>>;

pub fn lower(b: &mut Builder, inst: Inst) -> Reg {
    let [_, first, second] = b.func.regs(inst);
    let (ty, sources) = (b.ty(first), [first, second]);
    let count = ty.lanes() as usize;
    let is_defined = |&lane: &usize| !b.func.is_undef(sources[lane / count]);
    let mut lanes: Lanes =
        b.func.shuffle_mask(inst).iter().map(|&lane| usize::try_from(lane).ok().filter(is_defined)).collect();
    let has_words = b.func.features & feature::AVX512BW != 0;
    if lanes.iter().flatten().all(|&lane| lane == 0) && (ty.lane_bits() >= 32 || has_words) {
        let opcode = by_lane(ty, [VPBROADCASTBZ, VPBROADCASTWZ, VPBROADCASTDZ, VPBROADCASTQZ]);
        return b.value(opcode, ty, operands![first]);
    }
    while lanes.len() > 8
        && let Some(wider) = in_pairs(&lanes)
    {
        lanes = wider;
    }
    if let Some(result) = whole_quarters(b, sources, &lanes) {
        return result;
    }
    let bytes_stay = lanes.iter().enumerate().all(|(at, lane)| lane.is_none_or(|lane| lane % 64 / 16 == at / 16));
    match lanes.len() {
        ..=16 => permute(b, sources, &lanes),
        32 if has_words => permute(b, sources, &lanes),
        64 if b.func.features & feature::AVX512VBMI != 0 => permute(b, sources, &lanes),
        64 if has_words && bytes_stay => within_quarters(b, sources, &lanes),
        _ => by_halves(b, sources, &lanes),
    }
}

/// The same shuffle on lanes twice as wide, if neighbours stay together.
fn in_pairs(lanes: &[Option<usize>]) -> Option<Lanes> {
    let joined = |pair: &[Option<usize>]| {
        let wide = pair[0].or(pair[1]).map(|lane| lane / 2);
        let fits = |side: usize| pair[side].is_none_or(|lane| Some(lane) == wide.map(|wide| 2 * wide + side));
        (fits(0) && fits(1)).then_some(wide)
    };
    lanes.chunks(2).map(joined).collect()
}

/// Each half of the result is two quarters of one source.
fn whole_quarters(b: &mut Builder, sources: [Reg; 2], lanes: &[Option<usize>]) -> Option<Reg> {
    let quarters = in_pairs(lanes).filter(|quarters| quarters.len() == 4)?;
    let source_of = |half: &[Option<usize>]| {
        let side = half[0].or(half[1]).map_or(0, |quarter| quarter / 4);
        half.iter().flatten().all(|quarter| quarter / 4 == side).then_some(sources[side])
    };
    let (low, high) = (source_of(&quarters[..2])?, source_of(&quarters[2..])?);
    let choice = picks(std::array::from_fn(|at| quarters[at].unwrap_or(0) as i64 % 4));
    Some(b.value(VSHUFI64X2Z, b.ty(low), operands![low, high, choice]))
}

fn constant(b: &mut Builder, lanes: impl ExactSizeIterator<Item = usize>) -> Reg {
    let element = Type::int(512 / lanes.len() as u32);
    let lanes: Vec<Reg> = lanes.map(|lane| b.int(element, lane as i64)).collect();
    b.build_vector(&lanes)
}

fn reads(lanes: &[Option<usize>], side: usize) -> bool {
    lanes.iter().flatten().any(|lane| lane / lanes.len() == side)
}

fn permute(b: &mut Builder, [first, second]: [Reg; 2], lanes: &[Option<usize>]) -> Reg {
    let indices = constant(b, lanes.iter().map(|lane| lane.unwrap_or(0)));
    let (view, ty) = (b.ty(indices), b.ty(first));
    if reads(lanes, 0) && reads(lanes, 1) {
        let opcode = by_lane(view, [VPERMT2BZ, VPERMT2WZ, VPERMT2DZ, VPERMT2QZ]);
        return b.value(opcode, ty, operands![first, indices, second]);
    }
    let opcode = by_lane(view, [VPERMBvZ, VPERMWvZ, VPERMDvZ, VPERMQvZ]);
    b.value(opcode, ty, operands![indices, if reads(lanes, 1) { second } else { first }])
}

/// No byte leaves its 128 bits.
fn within_quarters(b: &mut Builder, sources: [Reg; 2], bytes: &[Option<usize>]) -> Reg {
    const ZERO: usize = 0x80;
    let ty = b.ty(sources[0]);
    let from = |b: &mut Builder, side: usize| {
        let index = |byte: &Option<usize>| byte.filter(|byte| byte / 64 == side).map_or(ZERO, |byte| byte % 16);
        let indices = constant(b, bytes.iter().map(index));
        b.value(VPSHUFBZ, ty, operands![sources[side], indices])
    };
    let first = from(b, usize::from(!reads(bytes, 0)));
    if !(reads(bytes, 0) && reads(bytes, 1)) {
        return first;
    }
    let second = from(b, 1);
    b.value(VPORQZ, ty, operands![first, second])
}

/// Each half of the result is a shuffle of 256 bits, which the legalizer takes on from there.
fn by_halves(b: &mut Builder, sources: [Reg; 2], lanes: &[Option<usize>]) -> Reg {
    let view = Type::int(512 / lanes.len() as u32).with_lanes(lanes.len() as u32);
    let [first, second] = sources.map(|source| retype(b, view, source));
    let mask: Vec<i32> = lanes.iter().map(|lane| lane.map_or(-1, |lane| lane as i32)).collect();
    let [low, high] = <[_; 2]>::from(mask.split_at(mask.len() / 2)).map(|half| b.shuffle(first, second, half));
    b.value(VINSERTF64X4Z, view, operands![low, high, 1])
}
