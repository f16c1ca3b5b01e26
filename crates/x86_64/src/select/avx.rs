//! Code for processors with AVX. Mixing SSE encodings with 256-bit registers is slow, so a function uses only VEX
//! encodings, and clears the upper halves before it hands control to code that may not. That is a flag of the call or
//! return and no instruction of its own, after which the allocator could put the spill of a 256-bit value.

use gisel_mir::{Constraint, Flags, Function, Inst, Operand, Reg};

use crate::convention::{self, VECTORS};
use crate::feature;
use crate::op::*;
use crate::tables::vex_form;

pub fn use_vex_forms(func: &mut Function) {
    let is_wide = |func: &Function, reg: Reg| func.ty(reg).bits() >= 256;
    let may_clear = (convention::saved_by(func) & VECTORS).is_empty()
        && (0..func.reg_count()).map(Reg::new).any(|reg| is_wide(func, reg) && func.def(reg).is_some());
    let has_zmm_values =
        func.features & feature::ZMM != 0 && (0..func.reg_count()).any(|reg| func.ty(Reg::new(reg)).bits() == 512);
    for inst in (0..func.inst_count()).map(Inst::new) {
        let opcode = func.opcode(inst);
        if func.is_erased(inst) {
            continue;
        }
        if opcode.is_target() && vex_form(opcode) != opcode {
            for operand in func.operands_mut(inst) {
                if let Operand::Reg(_, constraint) = operand {
                    *constraint = Constraint::Any;
                }
            }
            func.set_opcode(inst, vex_form(opcode));
        } else if matches!(opcode, CALL | INVOKE | TAIL_CALL | RETURN) {
            if has_zmm_values && matches!(opcode, CALL | INVOKE) {
                clobber_vectors(func, inst);
            }
            let needs_upper_halves = func.inputs(inst).iter().any(|operand| match *operand {
                Operand::Reg(reg, _) => is_wide(func, reg),
                Operand::Clobbers(clobbers) => !(VECTORS - clobbers.get()).is_empty(),
                _ => false,
            });
            func.set_flags(inst, if may_clear && !needs_upper_halves { Flags::CLEARUPPER } else { Flags::empty() });
        }
    }
}

/// No convention promises all 512 bits of a register.
fn clobber_vectors(func: &mut Function, call: Inst) {
    for operand in func.operands_mut(call) {
        if let Operand::Clobbers(clobbers) = *operand {
            *operand = Operand::clobbers(clobbers.get() | VECTORS);
        }
    }
}
