//! What the shared peephole pass needs to know about these instructions.

use gisel_codegen::peephole::Peepholes;
use gisel_mir::{Function, Inst, Opcode};

use crate::machine::Condition;
use crate::op::*;
use crate::tables::{Encoding, Kind, Syntax, tests_result};

fn first_kind(opcode: Opcode) -> Option<Kind> {
    Some(Syntax::of(opcode).operands().first()?.kind)
}

impl Peepholes for crate::X86_64 {
    const ZERO_AND_SIGN: [i64; 2] = [Condition::Equal as i64, Condition::Sign as i64];

    #[inline]
    fn zero_extension(func: &Function, inst: Inst) -> Option<u32> {
        match func.opcode(inst) {
            MOV32rr => Some(32),
            MOVZX32_16 => Some(16),
            MOVZX32_8 => Some(8),
            _ => None,
        }
    }

    fn significant_bits(func: &Function, inst: Inst) -> u32 {
        let length = |value: i64| 32 - (value as u32).leading_zeros();
        match func.opcode(inst) {
            MOVZX32_8 | MOVZX32_8m => 8,
            MOVZX32_16 | MOVZX32_16m => 16,
            MOV32ri => length(func.imm(inst, 1)),
            AND32ri => length(func.imm(inst, 2)),
            SHR32ri => 32 - func.imm(inst, 2) as u32 % 32,
            // These may leave their whole register as it was.
            BSF32 | BSR32 | TZCNT32 | BSR32_OR | TZCNT32_OR => 64,
            opcode if first_kind(opcode) == Some(Kind::General(4)) => 32,
            _ => 64,
        }
    }

    fn condition_operand(opcode: Opcode) -> Option<usize> {
        opcode.is_target().then(|| Encoding::of(opcode).places.condition.into())
    }

    fn saved_condition(func: &Function, inst: Inst) -> Option<i64> {
        (func.opcode(inst) == SETCC).then(|| func.imm(inst, 1))
    }

    fn restored_condition(func: &Function, inst: Inst) -> Option<i64> {
        match (func.opcode(inst), func.operand(inst, 1).as_imm()?) {
            (TEST8ri, 1) => Some(Condition::NotEqual as i64),
            (BT32i, 0) => Some(Condition::Below as i64),
            _ => None,
        }
    }

    fn form_that_tests_result(func: &Function, def: Inst, test: Inst) -> Option<Opcode> {
        let opcode = func.opcode(def);
        let is_of_itself = matches!(func.opcode(test), TEST32rr | TEST64rr) && func.reg(test, 0) == func.reg(test, 1);
        (is_of_itself && tests_result(opcode) && first_kind(opcode) == first_kind(func.opcode(test))).then_some(opcode)
    }

    fn form_that_compares(opcode: Opcode, test: Opcode) -> Option<Opcode> {
        let pairs = [(SUB32rr, CMP32rr), (SUB64rr, CMP64rr), (SUB32ri, CMP32ri), (SUB64ri, CMP64ri)];
        pairs.contains(&(opcode, test)).then_some(opcode)
    }
}
