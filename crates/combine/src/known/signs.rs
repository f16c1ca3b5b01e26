//! How many top bits of a value equal its sign, even where the sign itself is unknown.

use gisel_mir::op::*;
use gisel_mir::{Function, Inst, Operand, Reg};

use super::{DEPTH, Known, alternatives, depth_below, loaded_bits, producer};

impl Known {
    /// From 1 to the width.
    pub fn sign_bits(&mut self, func: &Function, reg: Reg) -> u32 {
        self.signs_within(func, reg, DEPTH)
    }

    fn signs_within(&mut self, func: &Function, reg: Reg, depth: u8) -> u32 {
        let Some(inst) = producer(func, reg).filter(|_| depth > 0) else {
            return self.bits_within(func, reg, 0).sign_bits();
        };
        if let Some(count) = self.signs.get(reg, self.epoch, depth) {
            return count;
        }
        let width = func.ty(reg).lane_bits();
        let counted = self.count_signs(func, inst, width, depth_below(func, inst, depth)).unwrap_or(1);
        let count = counted.clamp(1, width).max(self.bits_within(func, reg, depth).sign_bits());
        self.signs.set(reg, self.epoch, depth, count);
        count
    }

    fn count_signs(&mut self, func: &Function, inst: Inst, width: u32, depth: u8) -> Option<u32> {
        let first = func.def_count(inst);
        let constant = |index: usize| u32::try_from(func.bits_of(func.reg(inst, first + index))?).ok();
        let input_width = || func.ty(func.reg(inst, first)).lane_bits();
        let extended_from = |bits: u32| (width + 1).checked_sub(bits).filter(|_| bits > 0);
        let mut input = |index: usize| self.signs_within(func, func.reg(inst, first + index), depth);
        match func.opcode(inst) {
            G_SEXT => Some(input(0) + width - input_width()),
            G_TRUNC => (input(0) + width).checked_sub(input_width()),
            G_SEXT_INREG | G_ASSERT_SEXT => Some(extended_from(func.imm(inst, 2).try_into().ok()?)?.max(input(0))),
            G_SEXTLOAD | G_INDEXED_SEXTLOAD => extended_from(loaded_bits(func, inst)?),
            G_SBFX => extended_from(constant(2)?),
            G_SCMP | G_UCMP => extended_from(2),
            G_ASHR => Some(input(0).saturating_add(constant(1).unwrap_or(0))),
            G_SHL => input(0).checked_sub(constant(1)?),
            G_AND | G_OR | G_XOR | G_SMIN | G_SMAX | G_UMIN | G_UMAX => {
                Some(input(0)).filter(|&n| n > 1).map(|n| n.min(input(1)))
            }
            G_ADD | G_SUB | G_SADDSAT | G_SSUBSAT => Some(input(0)).filter(|&n| n > 2).map(|n| n.min(input(1)) - 1),
            G_MUL => (input(0) + input(1)).checked_sub(width + 1),
            G_SREM => Some(input(0).max(input(1))),
            G_SDIV | G_ABS => Some(input(0) - 1),
            G_ICMP | G_FCMP if func.ty(func.reg(inst, 0)).is_vector() => Some(width),
            _ => {
                let mut choices = alternatives(func, inst)?.iter().filter_map(Operand::as_reg);
                choices.try_fold(width, |count, reg| {
                    Some(count.min(self.signs_within(func, reg, depth))).filter(|&n| n > 1)
                })
            }
        }
    }
}
