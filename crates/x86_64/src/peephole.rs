//! What the shared peephole pass needs to know about these instructions.

use gisel_codegen::peephole::Peepholes;
use gisel_mir::{Function, Inst, Opcode};

use crate::machine::Condition;
use crate::op::*;
use crate::tables::Encoding;

include!(concat!(env!("OUT_DIR"), "/facts.rs"));

impl Peepholes for crate::X86_64 {
    type Facts = Facts;

    const ZERO_AND_SIGN: [i64; 2] = [Condition::Equal as i64, Condition::Sign as i64];

    fn condition_operand(opcode: Opcode) -> Option<usize> {
        opcode.is_target().then(|| Encoding::of(opcode).places.condition.into())
    }

    fn restored_condition(func: &Function, inst: Inst) -> Option<i64> {
        match (func.opcode(inst), func.operand(inst, 1).as_imm()?) {
            (TEST8ri, 1) => Some(Condition::NotEqual as i64),
            (BT32i, 0) => Some(Condition::Below as i64),
            _ => None,
        }
    }
}
