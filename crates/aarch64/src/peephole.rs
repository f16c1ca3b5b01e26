//! What the shared peephole pass needs to know about these instructions.

use gisel_codegen::peephole::Peepholes;
use gisel_mir::{Function, Inst, Opcode};

use crate::condition::{Condition, condition_operand};
use crate::op::*;

include!(concat!(env!("OUT_DIR"), "/facts.rs"));

impl Peepholes for crate::AArch64 {
    type Facts = Facts;

    const ZERO_AND_SIGN: [i64; 2] = [Condition::Eq as i64, Condition::Mi as i64];

    fn condition_operand(opcode: Opcode) -> Option<usize> {
        condition_operand(opcode)
    }

    fn restored_condition(func: &Function, inst: Inst) -> Option<i64> {
        let condition = match func.opcode(inst) {
            TSTWri if func.imm(inst, 1) == 1 => Condition::Ne,
            SET_CARRY => Condition::Hs,
            SET_BORROW => Condition::Lo,
            _ => return None,
        };
        Some(condition as i64)
    }
}
