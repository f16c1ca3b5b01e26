//! Shuffles between vectors of any length, as shuffles of two registers of one type.
//!
//! Taking part of a vector and joining vectors are shuffles too. They cost nothing where they follow the registers.

use gisel_mir::op::*;
use gisel_mir::{Operand, Type, operands};
use smallvec::SmallVec;

use super::mask;
use crate::layout::Layout;
use crate::rewriter::Rewriter;
use crate::{Op, Val, Values};

type Mask = SmallVec<[i32; 32]>;

/// A lane of a register, or `None` if it is undefined.
type Source<'a> = Option<(Val<'a>, u32)>;

impl<'a> Val<'a> {
    /// Each entry picks a lane of the two vectors laid end to end, or if negative leaves it undefined.
    pub fn shuffle(self, second: Val<'a>, mask: &[i32]) -> Val<'a> {
        permute(&[self, second], mask)
    }

    /// `lanes` lanes from `start` on. Those past the end are undefined.
    pub fn subvector(self, start: u32, lanes: u32) -> Val<'a> {
        let own = self.lanes();
        permute(
            &[self],
            &(start..start + lanes).map(|lane| if lane < own { lane as i32 } else { -1 }).collect::<Mask>(),
        )
    }
}

impl<'a> Rewriter<'a> {
    /// The first `lanes` lanes of these vectors of one type, laid end to end.
    pub fn concat(&'a self, vectors: &[Val<'a>], lanes: u32) -> Val<'a> {
        permute(vectors, &(0..lanes as i32).collect::<Mask>())
    }
}

pub(super) fn rewrite<'a>(op: &Op<'a>) -> Val<'a> {
    let Some(&Operand::Mask(mask)) = op.inputs.last() else { return op.refuse()[0] };
    let (mask, sources) = (Mask::from_slice(op.cx.func().mask(mask)), op.args::<2>());
    if op.cx.is_register(op.ty()) && op.ty().is_vector() && op.ty() == sources[0].ty() {
        return without_instruction(sources, &mask);
    }
    permute(&sources, &mask)
}

fn permute<'a>(sources: &[Val<'a>], mask: &[i32]) -> Val<'a> {
    let (cx, from) = (sources[0].cx, sources[0].ty());
    let ty = from.with_lanes(mask.len() as u32);
    let pick =
        |&entry: &i32| u32::try_from(entry).ok().map(|at| (sources[(at / from.lanes()) as usize], at % from.lanes()));
    if ty == from && mask.iter().zip(0..).all(|(&entry, lane)| entry == lane) {
        return sources[0];
    }
    if cx.layout(from) == Layout::Mask && ty.is_vector() {
        let width = mask::common_width(sources.iter().copied());
        return permute(&sources.iter().map(|source| source.mask(width)).collect::<Values>(), mask).as_conditions();
    }
    let (Some(old), Some(part)) = (cx.vector_part(from), cx.vector_part(ty)) else {
        let lane = |entry| pick(entry).map_or_else(|| cx.undef(ty.element()), |(source, lane)| source.lane(lane));
        return cx.vector(&mask.iter().map(lane).collect::<Values>());
    };
    let of_part = |entries: &[i32]| {
        let in_register = |(source, lane): (Val<'a>, u32)| (source.part(lane / old.lanes()), lane % old.lanes());
        let picks = entries.iter().map(|entry| pick(entry).map(in_register).filter(|(part, _)| !part.is_undef()));
        let mut picks: Vec<Source> = picks.collect();
        picks.resize(part.lanes() as usize, None);
        fill_register(cx.undef(part), picks)
    };
    cx.assemble(ty, &mask.chunks(part.lanes() as usize).map(of_part).collect::<Values>())
}

/// The distinct registers that `picks` read.
fn registers<'a>(picks: &[Source<'a>]) -> Values<'a> {
    let mut registers = Values::new();
    for &(register, _) in picks.iter().flatten() {
        if !registers.iter().any(|known| known.reg == register.reg) {
            registers.push(register);
        }
    }
    registers
}

/// Builds one register, of the type of `undef`, from lanes of any number of others.
fn fill_register<'a>(undef: Val<'a>, mut picks: Vec<Source<'a>>) -> Val<'a> {
    let (cx, lanes) = (undef.cx, undef.lanes());
    if picks.iter().flatten().all(|(register, _)| register.is_constant()) {
        let lane =
            |pick: &Source<'a>| pick.map_or_else(|| cx.undef(undef.ty().element()), |(from, lane)| from.lane(lane));
        return cx.vector(&picks.iter().map(lane).collect::<Values>());
    }
    while picks.iter().flatten().any(|(register, _)| register.lanes() != lanes) {
        resize_sources(&mut picks, lanes);
    }
    // The first shuffle reads two of the registers, and each later one adds another.
    let sources = registers(&picks);
    let index_in =
        |pick: &Source, source: Val| pick.filter(|(from, _)| from.reg == source.reg).map(|(_, lane)| lane as i32);
    let (mut result, mut mask) =
        (sources[0], picks.iter().map(|pick| index_in(pick, sources[0]).unwrap_or(-1)).collect::<Mask>());
    if sources.len() == 1 && mask.iter().zip(0..).any(|(&entry, lane)| entry >= 0 && entry != lane) {
        return shuffle_registers(result, undef, &mask);
    }
    for &source in &sources[1..] {
        for (entry, pick) in mask.iter_mut().zip(&picks) {
            *entry = index_in(pick, source).map_or(*entry, |lane| lane + lanes as i32);
        }
        result = shuffle_registers(result, source, &mask);
        mask.iter_mut().zip(0..).filter(|(entry, _)| **entry >= 0).for_each(|(entry, lane)| *entry = lane);
    }
    result
}

/// Halves the registers that `picks` read, or joins them in pairs, to bring them closer to `lanes` lanes.
fn resize_sources<'a>(picks: &mut [Source<'a>], lanes: u32) {
    let sources = registers(picks);
    let (cx, ty) = (sources[0].cx, sources[0].ty());
    let position = |register: Val| sources.iter().position(|source| source.reg == register.reg).unwrap_or_default();
    let halves = ty.lanes() > lanes;
    let resized: Values = if halves {
        let half = ty.with_lanes(ty.lanes() / 2);
        let split = |&source: &Val<'a>| match source.is_constant() {
            true => [0, half.lanes()].into_iter().map(|start| source.subvector(start, half.lanes())).collect(),
            false => Op::new(cx, G_UNMERGE_VALUES, &[half, half], operands![source]).emit(),
        };
        sources.iter().flat_map(split).collect()
    } else {
        let high = |pair: &[Val<'a>]| pair.get(1).copied().unwrap_or_else(|| cx.undef(ty));
        let join = |pair: &[Val<'a>]| {
            cx.value(G_CONCAT_VECTORS, ty.with_lanes(ty.lanes() * 2), operands![pair[0], high(pair)])
        };
        sources.chunks(2).map(join).collect()
    };
    for (register, lane) in picks.iter_mut().flatten() {
        let (at, size) = (position(*register) as u32 * ty.lanes() + *lane, resized[0].lanes());
        (*register, *lane) = (resized[(at / size) as usize], at % size);
    }
}

fn shuffle_registers<'a>(first: Val<'a>, second: Val<'a>, mask: &[i32]) -> Val<'a> {
    let mask = Operand::Mask(first.cx.func_mut().new_mask(mask));
    first.cx.value(G_SHUFFLE_VECTOR, first.ty(), operands![first, second, mask])
}

/// A shuffle of registers that the target lacks: in wider lanes, in halves, or by moving each lane.
fn without_instruction<'a>(sources: [Val<'a>; 2], mask: &[i32]) -> Val<'a> {
    let (cx, ty) = (sources[0].cx, sources[0].ty());
    let in_view =
        |view: Type, mask: &[i32]| sources[0].bitcast(view).shuffle(sources[1].bitcast(view), mask).bitcast(ty);
    let (half, pairs) = (ty.lanes() / 2, Type::int(ty.lane_bits() * 2).with_lanes(ty.lanes() / 2));
    if half > 1
        && cx.handles(G_SHUFFLE_VECTOR, pairs)
        && let Some(wider) = in_pairs(&mask.iter().map(|&lane| usize::try_from(lane).ok()).collect::<Vec<_>>())
    {
        return in_view(pairs, &wider.iter().map(|lane| lane.map_or(-1, |lane| lane as i32)).collect::<Mask>());
    }
    if ty.is_float() && cx.handles(G_SHUFFLE_VECTOR, ty.as_int()) {
        return in_view(ty.as_int(), mask);
    }
    if half > 1 && cx.handles_pair(G_UNMERGE_VALUES, ty.with_lanes(half), ty) && ty.bits() > 128 {
        let halves: Values = mask.chunks(half as usize).map(|mask| permute(&sources, mask)).collect();
        return cx.concat(&halves, ty.lanes());
    }
    let lanes = ty.lanes() as i32;
    let in_place = |side: i32| mask.iter().zip(side * lanes..).filter(|&(&entry, lane)| entry == lane).count();
    let side = i32::from(in_place(1) > in_place(0));
    let mut read = vec![None; 2 * mask.len()];
    let mut lane_at = |entry: i32| {
        *read[entry as usize].get_or_insert_with(|| sources[(entry / lanes) as usize].lane((entry % lanes) as u32))
    };
    let moved = mask.iter().zip(0..).filter(|&(&entry, lane)| entry >= 0 && entry != side * lanes + lane);
    moved.fold(sources[side as usize], |vector, (&entry, lane)| vector.with_lane(lane as u32, lane_at(entry)))
}

/// The same shuffle on lanes twice as wide, if neighbours stay together.
pub fn in_pairs(lanes: &[Option<usize>]) -> Option<Vec<Option<usize>>> {
    let joined = |pair: &[Option<usize>]| {
        let wide = pair[0].or(pair[1]).map(|lane| lane / 2);
        let fits = |side: usize| pair[side].is_none_or(|lane| Some(lane) == wide.map(|wide| 2 * wide + side));
        (fits(0) && fits(1)).then_some(wide)
    };
    lanes.chunks_exact(2).map(joined).collect()
}
