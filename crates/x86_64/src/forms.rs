//! The other forms of instructions that the register allocator may choose.

use gisel_mir::{Anchor, Constraint, Function, Inst, MemAccess, Opcode, Operand, Reg, Slot, operands};
use gisel_regalloc::InstructionForms;
use smallvec::SmallVec;

use crate::address::Address;
use crate::op::*;
use crate::{flags, tables};

/// Rewrites `inst` to `form`, which has `address` in place of the register operand `index`.
pub fn use_memory(func: &mut Function, inst: Inst, index: usize, form: Opcode, address: Address, access: MemAccess) {
    let tied = match func.operand(inst, index) {
        Operand::Reg(_, Constraint::Tied(input)) => usize::from(input),
        _ => usize::MAX,
    };
    let mut operands: SmallVec<[Operand; 12]> = SmallVec::new();
    for (position, &operand) in func.operands(inst).iter().enumerate() {
        match operand {
            _ if position == index => operands.extend(address.operands()),
            _ if position == tied => {}
            Operand::Reg(reg, _) => operands.push(reg.into()),
            other => operands.push(other),
        }
    }
    operands.push(access.into());
    let def_count = func.def_count(inst) - usize::from(index < func.def_count(inst));
    func.rewrite(inst, form, def_count, &operands);
}

/// The `lea` that computes what a two-address instruction does.
fn as_address(func: &Function, inst: Inst) -> Option<(Opcode, Address)> {
    let opcode = func.opcode(inst);
    let lea = match opcode {
        ADD32rr | ADD32ri | SUB32ri | SHL32ri => LEA32,
        ADD64rr | ADD64ri | SUB64ri | SHL64ri => LEA64,
        _ => return None,
    };
    let (first, none) = (func.reg(inst, 1), Address::at(Reg::NONE));
    let address = match (opcode, func.operand(inst, 2)) {
        (_, Operand::Reg(index, _)) => Address { index, ..Address::at(first) },
        (SHL32ri | SHL64ri, Operand::Imm(shift @ 1..=3)) => Address { index: first, shift: shift as u8, ..none },
        (ADD32ri | ADD64ri, Operand::Imm(value)) => Address { displacement: value as i32, ..Address::at(first) },
        (SUB32ri | SUB64ri, Operand::Imm(value)) => {
            Address { displacement: (value as i32).checked_neg()?, ..Address::at(first) }
        }
        _ => return None,
    };
    Some((lea, address))
}

impl InstructionForms for crate::X86_64 {
    fn reaches_far(&self, func: &Function, inst: Inst) -> bool {
        match func.opcode(inst) {
            COPY | IMPLICIT_DEF | SPILL | RELOAD | ZEROS | ONES | CMOV_VECTOR => true,
            opcode => opcode.is_target() && tables::evex_form_with(opcode, func.features).is_some(),
        }
    }

    fn folded_bytes(&self, func: &Function, inst: Inst, index: usize) -> Option<u32> {
        let opcode = Some(func.opcode(inst)).filter(|opcode| opcode.is_target())?;
        tables::memory_form(opcode, index).map(|(_, bytes)| bytes)
    }

    fn fold(&self, func: &mut Function, inst: Inst, index: usize, slot: Slot) {
        if let Some((form, bytes)) = tables::memory_form(func.opcode(inst), index) {
            let access = MemAccess { bits: bytes * 8, ..MemAccess::default() };
            use_memory(func, inst, index, form, Address::of(Anchor::Slot(slot), 0), access);
        }
    }

    fn can_commute(&self, func: &Function, inst: Inst) -> bool {
        matches!(func.opcode(inst), CMOV32 | CMOV64 | CMOV_VECTOR)
    }

    fn commute(&self, func: &mut Function, inst: Inst) {
        flags::invert_condition(func, inst);
    }

    fn can_untie(&self, func: &Function, inst: Inst) -> bool {
        as_address(func, inst).is_some() && flags::are_dead_after(func, inst)
    }

    fn untie(&self, func: &mut Function, inst: Inst) {
        if let Some((lea, address)) = as_address(func, inst) {
            let [origin, index, layout] = address.operands();
            func.rewrite(inst, lea, 1, operands![func.reg(inst, 0), origin, index, layout]);
        }
    }
}
