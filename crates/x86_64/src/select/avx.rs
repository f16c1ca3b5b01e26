//! Code for processors with AVX. Mixing SSE encodings with 256-bit registers is slow, so a function uses only VEX
//! encodings, and clears the upper halves before it hands control to code that may not. That is a flag of the call or
//! return and no instruction of its own, after which the allocator could put the spill of a 256-bit value.

use gisel_mir::{Constraint, Flags, Function, Inst, Operand, Reg, RegSet};

use crate::convention::{self, AVX512_REGISTERS, VECTORS};
use crate::feature;
use crate::op::*;
use crate::tables::vex_form;

pub fn use_vex_forms(func: &mut Function) {
    let is_wide = |func: &Function, reg: Reg| func.ty(reg).bits() >= 256;
    let defined = (0..func.reg_count()).map(Reg::new).filter(|&reg| func.def(reg).is_some());
    let widest = defined.map(|reg| func.ty(reg).bits()).max().unwrap_or(0);
    let may_clear = (convention::saved_by(func) & VECTORS).is_empty() && widest >= 256;
    // No convention promises all 512 bits of a register.
    let lost = if widest >= 512 { AVX512_REGISTERS | VECTORS } else { AVX512_REGISTERS };
    let has_avx512 = func.features & feature::AVX512F != 0;
    for inst in (0..func.inst_count()).map(Inst::new) {
        let opcode = func.opcode(inst);
        if func.is_erased(inst) {
            continue;
        }
        if has_avx512 && !matches!(opcode, INLINE_ASM | TAIL_CALL) {
            add_clobbers(func, inst, lost);
        }
        if opcode.is_target() && vex_form(opcode) != opcode {
            for operand in func.operands_mut(inst) {
                if let Operand::Reg(_, constraint) = operand {
                    *constraint = Constraint::Any;
                }
            }
            func.set_opcode(inst, vex_form(opcode));
        } else if matches!(opcode, CALL | INVOKE | TAIL_CALL | RETURN) {
            let needs_upper_halves = func.inputs(inst).iter().any(|operand| match *operand {
                Operand::Reg(reg, _) => is_wide(func, reg),
                Operand::Clobbers(clobbers) => !(VECTORS - clobbers.get()).is_empty(),
                _ => false,
            });
            func.set_flags(inst, if may_clear && !needs_upper_halves { Flags::CLEARUPPER } else { Flags::empty() });
        }
    }
}

fn add_clobbers(func: &mut Function, inst: Inst, more: RegSet) {
    for operand in func.operands_mut(inst) {
        if let Operand::Clobbers(clobbers) = *operand {
            *operand = Operand::clobbers(clobbers.get() | more);
        }
    }
}
