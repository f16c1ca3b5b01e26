//! Rotates and funnel shifts, which have a form for a constant count.

use gisel_legalize::Custom;
use gisel_mir::{Inst, operands};

use crate::lower::vector::Vectors;
use crate::op::*;

pub fn rotate(v: &mut Vectors, inst: Inst) -> Custom {
    let [_, src, counts] = v.b.func.regs(inst);
    let Some(count) = v.b.func.bits_of(counts) else { return Custom::Legal };
    let forms = if v.b.func.opcode(inst) == G_ROTL { [VPROLDZ128, VPROLQZ128] } else { [VPRORDZ128, VPRORQZ128] };
    let bits = v.ty.lane_bits();
    Custom::Value(v.with_imm(forms[usize::from(bits == 64)], src, (count % u128::from(bits)) as i64))
}

/// The instructions take the part that stays first.
pub fn funnel(v: &mut Vectors, inst: Inst) -> Custom {
    let [_, high, low, counts] = v.b.func.regs(inst);
    let (kept, other, by_constant, by_lanes) = match v.b.func.opcode(inst) {
        G_FSHL => (high, low, [VPSHLDWZ128, VPSHLDDZ128, VPSHLDQZ128], [VPSHLDVWZ128, VPSHLDVDZ128, VPSHLDVQZ128]),
        _ => (low, high, [VPSHRDWZ128, VPSHRDDZ128, VPSHRDQZ128], [VPSHRDVWZ128, VPSHRDVDZ128, VPSHRDVQZ128]),
    };
    let bits = v.ty.lane_bits();
    let form = bits.ilog2() as usize - 4;
    Custom::Value(match v.b.func.bits_of(counts) {
        Some(count) => v.op(by_constant[form], operands![kept, other, (count % u128::from(bits)) as i64]),
        None => v.op(by_lanes[form], operands![kept, other, counts]),
    })
}
