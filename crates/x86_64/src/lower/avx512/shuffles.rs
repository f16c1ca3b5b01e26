//! Shuffles across the whole register. One instruction can do any of them, unless the lanes are narrower than the processor's.

use gisel_legalize::in_pairs;
use gisel_mir::{Builder, Reg, Type, operands};

use crate::feature;
use crate::lower::vector::{Vectors, picks, retype};
use crate::op::*;

/// For each lane, which of the two sources' lanes it takes.
type Lanes = Vec<Option<usize>>;

pub fn widest(b: &mut Builder, sources: [Reg; 2], mut lanes: Lanes) -> Reg {
    let has_words = b.func.features & feature::AVX512BW != 0;
    while lanes.len() > 8
        && let Some(wider) = in_pairs(&lanes)
    {
        lanes = wider;
    }
    if let Some(result) = whole_quarters(b, sources, &lanes).or_else(|| window(b, sources, &lanes)) {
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

/// A shuffle of 256 bits that would take AVX2 several instructions.
pub fn across_halves(v: &mut Vectors, sources: [Reg; 2], lanes: &[Option<usize>]) -> Option<Reg> {
    let is_better = match v.ty.lane_bits() {
        8 => v.has(feature::AVX512VBMI),
        16 => true,
        _ => {
            reads(lanes, 0)
                && reads(lanes, 1)
                && lanes.iter().zip(0..).any(|(lane, at)| lane.is_some_and(|lane| lane % lanes.len() != at))
        }
    };
    let has_instruction = super::masks::are_taken_by(v.b.func, v.ty);
    (is_better && has_instruction).then(|| window(v.b, sources, lanes).unwrap_or_else(|| permute(v.b, sources, lanes)))
}

/// Consecutive lanes of the two sources, or of one that wraps round.
fn window(b: &mut Builder, [first, second]: [Reg; 2], lanes: &[Option<usize>]) -> Option<Reg> {
    let (count, ty) = (lanes.len(), b.ty(first));
    let forms = [(32, VALIGNDZ128), (64, VALIGNQZ128)];
    let (_, opcode) = forms.into_iter().find(|form| form.0 * count as u32 == ty.bits())?;
    let orders = [(first, second, 0, 2 * count), (second, first, count, 2 * count), (first, first, 0, count)];
    orders.into_iter().find_map(|(low, high, start, end)| {
        let fits = |distance: &usize| {
            (start + distance..).zip(lanes).all(|(at, lane)| lane.is_none_or(|lane| lane == at % end))
        };
        let distance = (1..count).find(fits)?;
        Some(Vectors::new(b, ty).op(opcode, operands![high, low, distance as i64]))
    })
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

fn reads(lanes: &[Option<usize>], side: usize) -> bool {
    lanes.iter().flatten().any(|lane| lane / lanes.len() == side)
}

fn permute(b: &mut Builder, [first, second]: [Reg; 2], lanes: &[Option<usize>]) -> Reg {
    let bits = b.ty(first).bits() / lanes.len() as u32;
    let mut v = Vectors::new(b, Type::int(bits).with_lanes(lanes.len() as u32));
    let indices = v.constant(bits, |at| lanes[at].unwrap_or(0) as i64);
    if reads(lanes, 0) && reads(lanes, 1) {
        let opcode = v.by_lane([VPERMT2BZ128, VPERMT2WZ128, VPERMT2DZ128, VPERMT2QZ128]);
        return v.op(opcode, operands![first, indices, second]);
    }
    let source = if reads(lanes, 1) { second } else { first };
    v.binary(v.by_lane([VPERMBvZ128, VPERMWvZ128, VPERMDvZ, VPERMQvZ]), indices, source)
}

/// No byte leaves its 128 bits.
fn within_quarters(b: &mut Builder, sources: [Reg; 2], bytes: &[Option<usize>]) -> Reg {
    const ZERO: usize = 0x80;
    let ty = b.ty(sources[0]);
    let from = |b: &mut Builder, side: usize| {
        let index = |byte: &Option<usize>| byte.filter(|byte| byte / 64 == side).map_or(ZERO, |byte| byte % 16);
        let indices = Vectors::new(b, ty).constant(8, |at| index(&bytes[at]) as i64);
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
