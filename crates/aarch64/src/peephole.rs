//! What the shared peephole pass needs to know about these instructions.

use gisel_codegen::peephole::Peepholes;
use gisel_mir::{Function, Inst, Opcode, Operand};

use crate::condition::{Condition, condition_operand};
use crate::op::*;
use crate::tables::{Description, Kind};

/// Instructions, and their forms that set the flags.
const SETTING_FORMS: [[Opcode; 2]; 14] = [
    [ADDWrr, ADDSWrr],
    [ADDXrr, ADDSXrr],
    [ADDWri, ADDSWri],
    [ADDXri, ADDSXri],
    [SUBWrr, SUBSWrr],
    [SUBXrr, SUBSXrr],
    [SUBWri, SUBSWri],
    [SUBXri, SUBSXri],
    [ANDWrr, ANDSWrr],
    [ANDXrr, ANDSXrr],
    [ANDWri, ANDSWri],
    [ANDXri, ANDSXri],
    [BICWrr, BICSWrr],
    [BICXrr, BICSXrr],
];

fn setting_form(opcode: Opcode) -> Option<Opcode> {
    SETTING_FORMS.iter().find(|forms| forms.contains(&opcode)).map(|forms| forms[1])
}

impl Peepholes for crate::AArch64 {
    const ZERO_AND_SIGN: [i64; 2] = [Condition::Eq as i64, Condition::Mi as i64];

    #[inline]
    fn zero_extension(func: &Function, inst: Inst) -> Option<u32> {
        match func.opcode(inst) {
            ZERO_EXTEND => Some(32),
            ANDWri => {
                Some(func.imm(inst, 2) as u32).filter(|mask| mask & mask.wrapping_add(1) == 0).map(u32::count_ones)
            }
            _ => None,
        }
    }

    fn significant_bits(func: &Function, inst: Inst) -> u32 {
        let length = |value: i64| 32 - (value as u32).leading_zeros();
        match func.opcode(inst) {
            CSETW => 1,
            LDRB | LDRBpre | LDRBpost | LDARB | UMOV_B => 8,
            LDRH | LDRHpre | LDRHpost | LDARH | UMOV_H => 16,
            MOVi32 => length(func.imm(inst, 1)),
            ANDWri => length(func.imm(inst, 2)),
            LSRWri => 32 - func.imm(inst, 2) as u32,
            UBFXW | UBFXX => func.imm(inst, 3) as u32,
            opcode if matches!(Description::of(opcode).fields[0].kind, Kind::W | Kind::WOrStack) => 32,
            _ => 64,
        }
    }

    fn condition_operand(opcode: Opcode) -> Option<usize> {
        condition_operand(opcode)
    }

    fn saved_condition(func: &Function, inst: Inst) -> Option<i64> {
        (func.opcode(inst) == CSETW).then(|| func.imm(inst, 1))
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

    fn form_that_tests_result(func: &Function, def: Inst, test: Inst) -> Option<Opcode> {
        let is_word = |inst| matches!(Description::of(func.opcode(inst)).fields[0].kind, Kind::W | Kind::WOrStack);
        let is_against_zero = matches!(func.opcode(test), CMPWri | CMPXri) && func.imm(test, 1) == 0;
        setting_form(func.opcode(def))
            .filter(|_| is_against_zero && is_word(def) == is_word(test) && is_plain(func, def))
    }

    fn form_that_compares(opcode: Opcode, test: Opcode) -> Option<Opcode> {
        let is_same = matches!(
            (opcode, test),
            (SUBWrr, CMPWrr)
                | (SUBXrr, CMPXrr)
                | (SUBWri, CMPWri)
                | (SUBXri, CMPXri)
                | (ANDWri, TSTWri)
                | (ANDXri, TSTXri)
                | (ANDWrr, TSTWrr)
                | (ANDXrr, TSTXrr)
        );
        setting_form(opcode).filter(|_| is_same)
    }
}

/// Whether the linker fills in none of its operands.
fn is_plain(func: &Function, inst: Inst) -> bool {
    !func.inputs(inst).iter().any(|operand| matches!(operand, Operand::Address { .. }))
}
