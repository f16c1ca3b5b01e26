//! Code for a processor that traps on unaligned accesses.
//!
//! This runs just before selection, when no pass can merge accesses any more. An access that is not known to be aligned
//! goes to an aligned temporary instead, whose bytes are copied in pieces as large as the address allows.

use gisel_legalize::calls::STACK_ALIGN;
use gisel_mir::op::*;
use gisel_mir::{Align, Anchor, Builder, Function, Inst, MemAccess, Operand, Position, Reg, SlotKind, Type, operands};

/// The bytes of the widest access.
const WIDEST: u64 = 16;

pub fn split_unaligned_accesses(func: &mut Function) {
    let is_access = |&inst: &Inst| matches!(func.opcode(inst), G_LOAD | G_ZEXTLOAD | G_SEXTLOAD | G_STORE);
    let accesses: Vec<Inst> = func.blocks().flat_map(|block| func.insts(block)).filter(is_access).collect();
    let mut temporary = None;
    for inst in accesses {
        let ([value, address], Some(mut access)) = (func.regs(inst), func.mem(inst)) else { continue };
        access.align = access.align.max(known_alignment(func, address));
        if access.bits == 0 {
            access.bits = func.ty(value).bits();
        }
        if access.is_aligned() || access.is_atomic() {
            continue;
        }
        let temporary = *temporary.get_or_insert_with(|| func.new_temporary(WIDEST, Align::of(WIDEST)));
        let aligned = MemAccess { bits: access.bits, align: Align::of(WIDEST), ..MemAccess::default() };
        func.set_reg(inst, 1, temporary);
        func.set_operand(inst, 2, Operand::Mem(aligned));
        let (outside, inside) = ((address, access), (temporary, aligned));
        let (at, to, from) = match func.opcode(inst) {
            G_STORE => (func.after(inst), outside, inside),
            _ => (Position::Before(inst), inside, outside),
        };
        copy(&mut Builder::new(func, at), to, from, access.align.bytes() as u32);
    }
}

/// Call lowering does not say how its slots are aligned.
fn known_alignment(func: &Function, address: Reg) -> Align {
    let Some((Anchor::Slot(slot), offset)) = func.address_of(address) else { return Align::ONE };
    let slot = func.slots[slot.index()];
    (if slot.kind == SlotKind::Outgoing { STACK_ALIGN } else { slot.align }).at_offset(offset.into())
}

fn copy(b: &mut Builder, (to, written): (Reg, MemAccess), (from, read): (Reg, MemAccess), piece_bytes: u32) {
    let (bits, load) = (8 * piece_bytes, if piece_bytes == 8 { G_LOAD } else { G_ZEXTLOAD });
    for offset in (0..i64::from(read.bytes())).step_by(piece_bytes as usize) {
        let (source, destination) = (b.offset(from, offset), b.offset(to, offset));
        let piece = b.value(load, Type::I64, operands![source, read.part(offset, bits)]);
        b.store(piece, destination, written.part(offset, bits));
    }
}
