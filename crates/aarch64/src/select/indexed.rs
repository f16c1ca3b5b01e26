//! Loads and stores that update their base.

use gisel_codegen::select::Selector;
use gisel_mir::{Bank, Inst, Opcode, operands};

use crate::op::*;
use crate::tables::{Form, access};

/// The load and the store of 2^log bytes in a bank.
pub fn transfers(bank: Bank, log: u32) -> [Opcode; 2] {
    match bank {
        Bank::General => [[LDRB, STRB], [LDRH, STRH], [LDRW, STRW], [LDRX, STRX]][log as usize],
        Bank::Float => [[LDRFB, STRFB], [LDRFH, STRFH], [LDRS, STRS], [LDRD, STRD], [LDRQ, STRQ]][log as usize],
    }
}

pub fn select(s: &mut Selector, root: Inst) {
    let (opcode, [first, second, base]) = (s.func.opcode(root), s.func.regs(root));
    let (offset, memory) = (s.imm_at(root, 3).unwrap_or_default(), s.func.mem(root).unwrap_or_default());
    let stores = opcode == G_INDEXED_STORE;
    let (ty, log) = (s.func.ty(if stores { second } else { first }), memory.bytes().ilog2());
    let plain = match opcode {
        G_INDEXED_SEXTLOAD => super::by_length(ty, [LDRSBW, LDRSHW, LDRW], [LDRSBX, LDRSHX, LDRSW])[log as usize],
        _ => transfers(ty.bank(), log)[usize::from(stores)],
    };
    let form = if s.func.imm(root, 4) != 0 { Form::UpdatesBefore } else { Form::UpdatesAfter };
    let form = access(plain).map_or(plain, |access| access.form(form));
    s.func.rewrite(root, form, if stores { 1 } else { 2 }, operands![first, second, base, offset, memory]);
}
