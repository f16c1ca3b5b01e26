//! Shuffles: the one instruction that does it if there is one, and else a table look-up.

use gisel_mir::{Builder, Inst, Reg, Type, operands};

use super::arrangement;
use crate::op::*;
use crate::tables::family;

struct Shuffle<'a> {
    ty: Type,
    sources: [Reg; 2],
    mask: &'a [i32],
}

pub fn lower(b: &mut Builder, inst: Inst) -> Reg {
    let ([result, first, second], mask) = (b.func.regs(inst), b.func.shuffle_mask(inst).to_vec());
    let (ty, lanes) = (b.ty(result), mask.len() as i32);
    let swapped: Vec<i32> = mask.iter().map(|&lane| if lane < 0 { lane } else { lane ^ lanes }).collect();
    let [straight, crossed] = [(&mask, [first, second]), (&swapped, [second, first])].map(|(mask, sources)| {
        let reads_one = mask.iter().all(|&lane| lane < lanes);
        Shuffle { ty, sources: [sources[0], sources[usize::from(!reads_one)]], mask }
    });
    let best = if crossed.is_unary() { &crossed } else { &straight };
    straight.in_one_step(b).or_else(|| crossed.in_one_step(b)).unwrap_or_else(|| best.by_table(b))
}

impl Shuffle<'_> {
    fn is_unary(&self) -> bool {
        self.sources[0] == self.sources[1]
    }

    /// The lanes of the result that differ from those of the shuffle that puts `source(lane)` in each lane.
    fn differences(&self, source: impl Fn(usize) -> usize) -> impl Iterator<Item = usize> {
        let distinct = if self.is_unary() { self.mask.len() } else { 2 * self.mask.len() };
        let differs = move |&lane: &usize| {
            usize::try_from(self.mask[lane]).is_ok_and(|from| from % distinct != source(lane) % distinct)
        };
        (0..self.mask.len()).filter(differs)
    }

    fn is(&self, source: impl Fn(usize) -> usize) -> bool {
        self.differences(source).next().is_none()
    }

    fn in_one_step(&self, b: &mut Builder) -> Option<Reg> {
        let Shuffle { ty, sources: [first, second], mask } = *self;
        let (lanes, shape, lane_bytes) = (mask.len(), arrangement(ty), ty.lane_bits() as usize / 8);
        if self.is(|lane| lane) {
            return Some(first);
        }
        if let Some(from) = (0..lanes).find(|&from| self.is(|_| from)) {
            return Some(splat(b, first, from));
        }
        for (bytes, family) in [(2, &family::REV16[..]), (4, &family::REV32), (8, &family::REV64)] {
            if bytes > lane_bytes && self.is(|lane| lane ^ (bytes / lane_bytes - 1)) {
                return Some(b.value(family[shape], ty, operands![first]));
            }
        }
        for (half, [unzip, transpose, zip]) in
            [[&family::UZP1, &family::TRN1, &family::ZIP1], [&family::UZP2, &family::TRN2, &family::ZIP2]]
                .into_iter()
                .enumerate()
        {
            let family = match () {
                () if self.is(|lane| 2 * lane + half) => unzip,
                () if self.is(|lane| (lane & !1) + half + lane % 2 * lanes) => transpose,
                () if self.is(|lane| (lane + half * lanes) / 2 + lane % 2 * lanes) => zip,
                () => continue,
            };
            return Some(b.value(family[shape], ty, operands![first, second]));
        }
        if let Some(start) = (1..lanes).find(|&start| self.is(|lane| start + lane)) {
            let opcode = if ty.bits() == 128 { EXT_16B } else { EXT_8B };
            return Some(b.value(opcode, ty, operands![first, second, (start * lane_bytes) as i64]));
        }
        let [place] = self.differences(|lane| lane).collect::<Vec<_>>()[..] else { return None };
        let (from, opcode) = (mask[place] as usize, family::INS_LANE[lane_bytes.ilog2() as usize]);
        Some(b.value(opcode, ty, operands![first, place as i64, self.sources[from / lanes], (from % lanes) as i64]))
    }

    /// An index past the table gives zero, or keeps what is there.
    fn by_table(&self, b: &mut Builder) -> Reg {
        let Shuffle { ty, sources: [first, second], mask } = *self;
        let (bytes, lane_bytes) = (ty.bytes() as i32, ty.lane_bits() as i32 / 8);
        let distinct = if self.is_unary() { bytes } else { 2 * bytes };
        let indices = |b: &mut Builder, start: i32| {
            let bytes = mask
                .iter()
                .flat_map(|&lane| (0..lane_bytes).map(move |byte| (lane.max(0) * lane_bytes + byte) % distinct));
            let indices: Vec<Reg> = bytes.map(|byte| b.int(Type::I8, (byte - start).into())).collect();
            b.build_vector(&indices)
        };
        let from_first = indices(b, 0);
        if bytes == 8 {
            let table = if self.is_unary() {
                first
            } else {
                b.value(ZIP1_2D, Type::I64.with_lanes(2), operands![first, second])
            };
            return b.value(TBL1_8B, ty, operands![table, from_first]);
        }
        let partial = b.value(TBL1_16B, ty, operands![first, from_first]);
        if self.is_unary() {
            return partial;
        }
        let from_second = indices(b, bytes);
        b.value(TBX1_16B, ty, operands![partial, second, from_second])
    }
}

fn splat(b: &mut Builder, vector: Reg, lane: usize) -> Reg {
    let ty = b.ty(vector);
    let insertion = b.func.def_with(vector, G_INSERT_VECTOR_ELT);
    match insertion.filter(|&inst| b.func.bits_of(b.func.reg(inst, 3)) == Some(lane as u128)) {
        Some(inst) => b.value(G_SPLAT, ty, operands![b.func.reg(inst, 2)]),
        None => b.value(family::DUP_LANE[arrangement(ty)], ty, operands![vector, lane as i64]),
    }
}
