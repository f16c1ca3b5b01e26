//! Lowering for AVX-512. What it lacks for 512 bits, the legalizer does in halves.

pub mod intrinsics;
pub mod masks;
mod shuffles;

use gisel_mir::op::*;
use gisel_mir::{Builder, Inst, Opcode, Reg, Type};

/// Lowers an instruction on 512 bits that [`crate::legality`] calls custom.
pub fn lower(b: &mut Builder, inst: Inst) -> Option<Reg> {
    match b.func.opcode(inst) {
        G_ICMP | G_FCMP => masks::compare(b, inst),
        G_SELECT => masks::select(b, inst),
        G_SHUFFLE_VECTOR => Some(shuffles::lower(b, inst)),
        _ => None,
    }
}

/// Picks one of four things by the lane width: 8, 16, 32 or 64.
fn by_lane<T: Copy>(ty: Type, choices: [T; 4]) -> T {
    choices[ty.lane_bits().ilog2() as usize - 3]
}

/// The opcodes for each lane width, in 128, 256 and 512 bits.
type Family = [[Opcode; 3]; 4];

fn member(family: &Family, ty: Type) -> Opcode {
    family[ty.lane_bits().ilog2() as usize - 3][ty.bits().ilog2() as usize - 7]
}
