//! Where shuffles start. Most 256-bit instructions work on each half by itself, so a shuffle that crosses halves
//! takes one of the few that do not, or is done half by half.

use gisel_mir::{Inst, Reg, operands};

use super::avx512::{masks, shuffles as evex};
use super::shuffles::{Mask, by_one_instruction, shuffle};
use super::vector::{Vectors, picks};
use crate::feature;
use crate::op::*;

pub fn lower(v: &mut Vectors, inst: Inst) -> Reg {
    let [_, first, second] = v.b.func.regs(inst);
    let (count, width) = (v.ty.lanes() as usize, v.ty.lane_bits() as usize / 8);
    let is_defined = |&lane: &usize| !v.b.func.is_undef(if lane < count { first } else { second });
    let lanes: Vec<Option<usize>> =
        v.b.func.shuffle_mask(inst).iter().map(|&lane| usize::try_from(lane).ok().filter(is_defined)).collect();
    let bytes: Vec<Option<u8>> =
        (0..count * width).map(|index| Some((lanes[index / width]? * width + index % width) as u8)).collect();

    let is_widest = v.ty.bits() == 512;
    let can_broadcast = if is_widest { masks::are_taken_by(v.b.func, v.ty) } else { v.has(feature::AVX2) };
    if can_broadcast && lanes.iter().flatten().all(|&lane| lane == 0) && lanes[1..].contains(&Some(0)) {
        return super::lanes::broadcast(v, first);
    }
    if is_widest {
        let mask = same_in_each_part(&bytes).filter(|_| v.has(feature::AVX512BW) && v.has(feature::AVX512DQ));
        let in_parts = mask.and_then(|mask| by_one_instruction(v, first, second, mask));
        return in_parts.unwrap_or_else(|| evex::widest(v.b, [first, second], lanes));
    }
    if !v.is_wide() {
        return shuffle(v, first, second, Mask::from_fn(|index| bytes[usize::from(index)]));
    }
    if let Some(result) = whole_halves(v, first, second, &bytes) {
        return result;
    }
    if v.has(feature::AVX2) {
        if let Some(mask) = same_in_each_part(&bytes) {
            return shuffle(v, first, second, mask);
        }
        if let Some(result) = evex::across_halves(v, [first, second], &lanes) {
            return result;
        }
        if width >= 4 {
            return across_halves(v, [first, second], &lanes);
        }
    }
    let [low, high] = [&bytes[..16], &bytes[16..]].map(|bytes| one_half(v, [first, second], bytes));
    v.join(low, high)
}

fn whole_halves(v: &mut Vectors, first: Reg, second: Reg, bytes: &[Option<u8>]) -> Option<Reg> {
    let source = |bytes: &[Option<u8>]| {
        let half = bytes.iter().flatten().next().map_or(0, |byte| byte / 16);
        bytes.iter().zip(half * 16..).all(|(byte, wanted)| byte.is_none_or(|byte| byte == wanted)).then_some(half)
    };
    let (low, high) = (source(&bytes[..16])?, source(&bytes[16..])?);
    Some(v.op(VPERM2F128, operands![first, second, i64::from(low | high << 4)]))
}

/// The shuffle of 128 bits that each such part does by itself, if there is one.
fn same_in_each_part(bytes: &[Option<u8>]) -> Option<Mask> {
    let size = bytes.len() as u8;
    let within = |byte: u8| byte / size * 16 + byte % 16;
    let mask = Mask::from_fn(|index| bytes.iter().skip(index.into()).step_by(16).find_map(|&byte| byte).map(within));
    let fits = |index: usize, byte: u8| {
        usize::from(byte % size / 16) == index / 16 && mask.0[index % 16] == Some(within(byte))
    };
    bytes.iter().enumerate().all(|(index, byte)| byte.is_none_or(|byte| fits(index, byte))).then_some(mask)
}

/// Permutes each source's lanes of 32 or 64 bits freely, and blends the two.
fn across_halves(v: &mut Vectors, sources: [Reg; 2], lanes: &[Option<usize>]) -> Reg {
    let count = lanes.len();
    let [first, second] = [0, 1].map(|side| {
        let lane = |index: usize| lanes[index].filter(|lane| lane / count == side).map_or(index, |lane| lane % count);
        if (0..count).all(|index| lane(index) == index) {
            sources[side]
        } else if count == 4 {
            v.with_imm(VPERMQ, sources[side], picks(std::array::from_fn(|index| lane(index) as i64)))
        } else {
            let control = v.constant(32, |index| lane(index) as i64);
            v.binary(VPERMD, control, sources[side])
        }
    });
    let chosen = (0..8).filter(|index| lanes[index * count / 8].is_some_and(|lane| lane >= count));
    match chosen.map(|index| 1 << index).sum::<i64>() {
        0 => first,
        chosen => v.op(VPBLENDD, operands![first, second, chosen]),
    }
}

/// Half of the result, from up to four halves of the sources.
fn one_half(v: &mut Vectors, sources: [Reg; 2], bytes: &[Option<u8>]) -> Reg {
    let used: Vec<u8> = (0..4).filter(|&half| bytes.iter().flatten().any(|byte| byte / 16 == half)).collect();
    let halves: Vec<Reg> = used.iter().map(|&half| v.half(sources[usize::from(half / 2)], half % 2 == 1)).collect();
    let mut v = v.narrow();
    let place = |index: u8| {
        let byte = bytes[usize::from(index)]?;
        Some((used.iter().position(|&half| half == byte / 16)? as u8, byte % 16))
    };
    let pairs = halves.chunks(2).zip(0..).map(|(pair, number)| {
        let mask = Mask::from_fn(|index| place(index).filter(|at| at.0 / 2 == number).map(|at| at.0 % 2 * 16 + at.1));
        shuffle(&mut v, pair[0], pair[pair.len() - 1], mask)
    });
    match pairs.collect::<Vec<_>>()[..] {
        [first, second] => {
            shuffle(&mut v, first, second, Mask::from_fn(|index| Some(place(index)?.0 / 2 * 16 + index)))
        }
        [only] => only,
        _ => v.b.func.undef(v.ty),
    }
}
