//! Folds a load into its only user, for the instructions that have a memory form but no pattern for it.
//!
//! It runs after hoisting, so that a constant which a loop needs stays in a register.

use gisel_mir::{Align, Function, Inst, MemAccess, Opcode, Props};

use crate::address::Address;
use crate::forms::use_memory;
use crate::op::*;
use crate::tables::{self, Encoding, Prefixes};

/// How far a load may move down. The limit keeps the pass linear.
const DISTANCE: usize = 12;

pub fn fold(func: &mut Function) {
    func.track_users();
    for inst in (0..func.inst_count()).map(Inst::new) {
        if !func.is_erased(inst)
            && let Some(found) = find_fold(func, inst)
        {
            apply(func, inst, found);
        }
    }
}

struct Fold {
    user: Inst,
    /// The index of the operand that memory replaces, once any operands have changed places.
    place: usize,
    commutes: bool,
    form: Opcode,
    access: MemAccess,
}

fn find_fold(func: &Function, load: Inst) -> Option<Fold> {
    let opcode = func.opcode(load);
    let access = match opcode {
        MOV32rm | MOV64rm | MOVSS_LOAD | MOVSD_LOAD | MOVUPSm | VMOVSS_LOAD | VMOVSD_LOAD | VMOVUPSm | VMOVUPSYm
        | VMOVUPSZm => func.mem(load).filter(|access| access.is_plain())?,
        MOVSS_CONST | MOVSD_CONST | MOVAPS_CONST | VMOVSS_CONST | VMOVSD_CONST | VMOVAPS_CONST | VMOVAPS_CONSTY
        | VMOVAPS_CONSTZ => {
            let bytes = tables::memory_bytes(opcode)?;
            MemAccess { bits: bytes * 8, align: Align::of(bytes.into()), ..MemAccess::default() }
        }
        _ => return None,
    };
    let loaded = Some(func.reg(load, 0)).filter(|&reg| func.has_one_use(reg))?;
    let (user, index) = func.users(loaded).next().filter(|&(user, _)| func.opcode(user).is_target())?;
    let mut between = std::iter::successors(func.next(load), |&inst| func.next(inst)).take(DISTANCE);
    between.find(|&inst| inst == user || func.has_effect(inst)).filter(|&first| first == user)?;

    let commutes = index == 1 && func.is(user, Props::COMMUTATIVE) && func.operands(user).len() == 3;
    let place = if commutes { 2 } else { index };
    let (form, bytes) = tables::memory_form(func.opcode(user), place)?;
    // Only VEX encodings take a vector at any address, and some instructions have none even with AVX.
    let may_fault = bytes >= 16 && access.align.bytes() < 16 && !Encoding::of(form).prefixes.contains(Prefixes::VEX);
    if bytes > access.bytes() || may_fault {
        return None;
    }
    Some(Fold { user, place, commutes, form, access: MemAccess { bits: bytes * 8, ..access } })
}

fn apply(func: &mut Function, load: Inst, Fold { user, place, commutes, form, access }: Fold) {
    if commutes {
        func.set_reg(user, 1, func.reg(user, 2));
        func.set_reg(user, 2, func.reg(load, 0));
    }
    let address = Address::read(&func.operands(load)[1..]);
    use_memory(func, user, place, form, address, access);
    func.erase(load);
}
