//! The instructions that pack lanes saturate, so a clamp to the narrow range just before them is needless.

use gisel_mir::{Function, Inst, Reg};

use super::vector::Vectors;
use crate::op::*;

/// The signed minimum or maximum of 32-bit lanes, for SSE2.
pub fn min_max(v: &mut Vectors, inst: Inst) -> Reg {
    let [_, value, limit] = v.b.func.regs(inst);
    let [greater, less] = if v.b.func.opcode(inst) == G_SMAX { [value, limit] } else { [limit, value] };
    let stays = v.binary(PCMPGTD, greater, less);
    let (kept, limited) = (v.binary(PAND, value, stays), v.binary(PANDN, stays, limit));
    v.binary(POR, kept, limited)
}

/// The operands of a signed minimum or maximum of lanes of `bits` bits, and whether it is a maximum.
fn limited(func: &Function, result: Reg, bits: u32) -> Option<(Reg, Reg, bool)> {
    let def = func.def(result).filter(|_| func.ty(result).lane_bits() == bits)?;
    match func.opcode(def) {
        opcode @ (G_SMIN | G_SMAX) => Some((func.reg(def, 1), func.reg(def, 2), opcode == G_SMAX)),
        POR if bits == 32 => {
            let [_, value, stays] = func.regs(func.def_with(func.reg(def, 1), PAND)?);
            let [_, same, limit] = func.regs(func.def_with(func.reg(def, 2), PANDN)?);
            let [_, greater, less] = func.regs(func.def_with(stays, PCMPGTD).filter(|_| same == stays)?);
            let is_max = [greater, less] == [value, limit];
            (is_max || [less, greater] == [value, limit]).then_some((value, limit, is_max))
        }
        _ => None,
    }
}

/// `value`, whose lanes have `bits` bits, without the minimum and maximum that bring it into this range.
pub fn unclamped(func: &Function, value: Reg, bits: u32, (least, greatest): (i64, i64)) -> Option<Reg> {
    let is_end = |limit: Reg, is_max: bool| {
        let end = if is_max { least } else { greatest };
        func.ty(limit).lane_bits() == bits && func.bits_of(limit) == Some(end as u128 & gisel_mir::low_mask(bits))
    };
    let value = func.def_with(value, G_BITCAST).map_or(value, |cast| func.reg(cast, 1));
    let (inner, outer_limit, outer_is_max) = limited(func, value, bits)?;
    let (source, inner_limit, inner_is_max) = limited(func, inner, bits)?;
    (outer_is_max != inner_is_max && is_end(outer_limit, outer_is_max) && is_end(inner_limit, inner_is_max))
        .then_some(source)
}
