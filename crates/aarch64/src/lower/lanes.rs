//! Vectors from lanes, halves from vectors, and conversions between vectors of different lengths.

use gisel_legalize::Custom;
use gisel_mir::{Builder, Inst, Opcode, Reg, Type, operands};

use super::arrangement;
use crate::op::*;
use crate::tables::family;

pub fn build(b: &mut Builder, inst: Inst) -> Reg {
    let (ty, lanes): (_, Vec<Reg>) = (b.ty(b.func.reg(inst, 0)), b.func.uses(inst).collect());
    let count = |lane: Reg| lanes.iter().filter(|&&other| other == lane).count();
    let variable = lanes.iter().copied().filter(|&lane| !b.func.is_constant(lane));
    let commonest = variable.max_by_key(|&lane| count(lane)).filter(|&lane| count(lane) > 1);
    let undefined = b.func.undef(ty.element());
    let constants: Vec<Reg> =
        lanes.iter().map(|&lane| if b.func.bits_of(lane).is_some() { lane } else { undefined }).collect();
    // It starts with the commonest lane everywhere, or else with the constant lanes.
    let (mut vector, present) = match commonest {
        Some(lane) => (b.value(G_SPLAT, ty, operands![lane]), vec![lane; lanes.len()]),
        None => (b.build_vector(&constants), constants),
    };
    for (place, (&lane, present)) in lanes.iter().zip(present).enumerate() {
        if lane != present && lane != undefined {
            let place = b.int(Type::I64, place as i64);
            vector = b.value(G_INSERT_VECTOR_ELT, ty, operands![vector, lane, place]);
        }
    }
    vector
}

pub fn unmerge(b: &mut Builder, inst: Inst) -> Custom {
    let [low, high, whole] = b.func.regs(inst);
    b.inst(G_LOW_HALF, &[low], operands![whole]);
    b.inst(G_HIGH_HALF, &[high], operands![whole]);
    Custom::Replaced
}

/// Each step reads or writes the low half of a register, whatever its type says.
pub fn convert_low(b: &mut Builder, opcode: Opcode, to: Type, mut src: Reg) -> Option<Reg> {
    let (from, until) = (b.ty(src).lane_bits().ilog2() as usize - 3, to.lane_bits().ilog2() as usize - 3);
    let steps: Vec<Opcode> = match opcode {
        G_ZEXT | G_ANYEXT => (from..until).map(|log| family::UXTL[2 * log]).collect(),
        G_SEXT => (from..until).map(|log| family::SXTL[2 * log]).collect(),
        G_TRUNC => (until..from).rev().map(|log| [XTN_8B, XTN_4H, XTN_2S][log]).collect(),
        _ => return None,
    };
    for (index, &step) in steps.iter().enumerate() {
        src = b.value(step, if index + 1 == steps.len() { to } else { Type::I64.with_lanes(2) }, operands![src]);
    }
    Some(src).filter(|_| !steps.is_empty())
}

pub fn pack_masks(b: &mut Builder, low: Reg, high: Reg) -> Reg {
    let from = b.ty(low);
    let to = Type::int(from.lane_bits() / 2).with_lanes(from.lanes() * 2);
    b.value(family::UZP1[arrangement(to)], to, operands![low, high])
}

/// Each lane keeps one bit of its own, and they are added up. Sixteen bytes are paired first.
pub fn mask_bits(b: &mut Builder, mask: Reg) -> Reg {
    let ty = b.ty(mask);
    let weights: Vec<Reg> = (0..ty.lanes()).map(|lane| b.int(ty.element(), 1 << (lane % 8))).collect();
    let weights = b.build_vector(&weights);
    let mut bits = b.and(mask, weights);
    if ty.lanes() == 16 {
        let upper = b.value(EXT_16B, ty, operands![bits, bits, 8]);
        bits = b.value(ZIP1_16B, Type::I16.with_lanes(8), operands![bits, upper]);
    }
    let sum = b.value(G_VECREDUCE_ADD, b.ty(bits).element(), operands![bits]);
    b.resize(G_ZEXT, Type::I32, sum)
}
