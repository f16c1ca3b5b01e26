//! When an addressing mode is worth using, what the linker can reach, and segments.

use gisel_codegen::select::Selector;
use gisel_mir::module::TlsModel;
use gisel_mir::{Anchor, Operand, Reg};

use super::generated::Parts_access_sum;
use crate::address::{Address, modifier, segment_of};
use crate::machine::Memory;
use crate::op::*;

/// A sum of two registers with more users than this is kept in a register of its own.
const MOST_USERS: u32 = 4;
/// The ABI keeps the last 16 MiB below 2 GiB free of symbols, and frames stay 1 MiB below that size.
const SYMBOL_REACH: u64 = 1 << 24;
const SLOT_REACH: u64 = 1 << 19;

/// Taking in the instruction for `result` keeps its operands live in its stead, or beside it. An access computes its
/// address for free, so it also takes in what has other users.
pub fn is_worth_taking<const IS_ACCESS: bool>(s: &Selector, result: Reg) -> bool {
    let func = &*s.func;
    let Some(def) = func.def(result).filter(|&def| def != s.root) else { return true };
    let is_near = func.block_of(def) == func.block_of(s.root);
    // Scaling is free in `lea` too, and the accesses that share the shift take it in as well.
    let is_free = IS_ACCESS || is_near && func.opcode(def) == G_SHL;
    if !is_free || !s.cx.options.optimize {
        return is_near && func.has_one_use(result);
    }
    let [_, lhs, rhs] = func.regs(def);
    if func.signed_of(rhs).is_some() {
        return s.is_worth_offsetting(def);
    }
    matches!(func.address_of(lhs), Some((Anchor::Slot(_), _))) || is_near && func.use_count(result) <= MOST_USERS
}

/// Whether an instruction can name `offset` bytes past a constant address by itself, beside `index`.
pub fn can_name(s: &Selector, address: Reg, offset: i64, index: Reg) -> bool {
    let Some((anchor, start)) = s.func.address_of(address) else { return false };
    let distance = (i64::from(start) + offset).unsigned_abs();
    match anchor {
        Anchor::Slot(_) => distance < SLOT_REACH,
        Anchor::Symbol(symbol) if !s.cx.is_near(symbol) => false,
        Anchor::External(_) => false,
        _ => distance < SYMBOL_REACH && (index == Reg::NONE || !s.cx.is_position_independent()),
    }
}

#[inline]
pub fn is_near_slot(s: &Selector, pointer: Reg) -> bool {
    let is_near = |(anchor, offset): (Anchor, i32)| {
        matches!(anchor, Anchor::Slot(_)) && u64::from(offset.unsigned_abs()) < SLOT_REACH
    };
    s.func.address_of(pointer).is_some_and(is_near) && segment_of(s.func.ty(pointer)) == 0
}

#[inline]
pub fn may_need_segment(s: &Selector, pointer: Reg, base: Reg) -> bool {
    segment_of(s.func.ty(pointer)) != 0 || s.func.def(base).is_some_and(|def| s.func.opcode(def) == G_TLS_ADDRESS)
}

/// The operands for a pointer into a segment's address space, or to a thread-local variable.
pub fn in_segment(s: &Selector, pointer: Reg, sum: Parts_access_sum) -> Option<(Operand, Reg, i64)> {
    let (segment, shift, displacement) = (segment_of(s.func.ty(pointer)), sum.shift as u8, sum.offset as i32);
    let address = Address { index: sum.index, shift, displacement, segment, ..Address::at(sum.base) };
    let [origin, _, layout] = if segment == 0 { in_thread_segment(s, address)? } else { address }.operands();
    Some((origin, sum.index, layout.as_imm()?))
}

/// A thread-local variable of the executable lies at a fixed distance from the start of `fs`.
fn in_thread_segment(s: &Selector, address: Address) -> Option<Address> {
    let def = s.func.def_with(address.origin.as_reg()?, G_TLS_ADDRESS)?;
    let Operand::Address { anchor: anchor @ Anchor::Symbol(symbol), offset, .. } = s.func.operand(def, 1) else {
        return None;
    };
    let offset = offset.checked_add(address.displacement).filter(|it| u64::from(it.unsigned_abs()) < SYMBOL_REACH)?;
    let origin = Operand::Address { modifier: modifier::THREAD_OFFSET, anchor, offset };
    let is_allowed = s.cx.attributes.string("indirect-tls-seg-refs").is_none();
    (is_allowed && s.cx.tls_model(symbol) == TlsModel::LocalExec).then_some(Address {
        origin,
        segment: Memory::FS,
        displacement: 0,
        ..address
    })
}
