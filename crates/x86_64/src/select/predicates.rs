//! The predicates and transforms that patterns name.

use gisel_codegen::select::Selector;
use gisel_mir::{Inst, MemAccess, Operand, Ordering, Reg};

use crate::op::*;

#[inline]
pub fn is_whole_access(s: &Selector, inst: Inst) -> bool {
    s.func.mem(inst).is_some_and(|access| access.bits == s.func.ty(s.func.reg(inst, 0)).bits())
}

#[inline]
pub fn is_sequential(s: &Selector, inst: Inst) -> bool {
    s.func.mem(inst).is_some_and(|access| access.ordering == Ordering::SeqCst)
}

pub fn is_plain_access(s: &Selector, inst: Inst) -> bool {
    is_whole_access(s, inst) && s.func.mem(inst).is_some_and(MemAccess::is_plain)
}

/// Whether an access asks to pass the caches by, and is aligned as the instructions for that need.
pub fn is_streaming(s: &Selector, inst: Inst) -> bool {
    let is_vector = s.func.ty(s.func.reg(inst, 0)).bits() >= 128;
    s.is_streaming_access(inst) && (!is_vector || s.func.mem(inst).is_some_and(MemAccess::is_aligned))
}

/// Whether an `i1` comes from `setcc`, which writes its whole byte.
pub fn is_clean_bool(s: &Selector, reg: Reg) -> bool {
    s.func.def(reg).is_some_and(|def| {
        matches!(
            s.func.opcode(def),
            G_ICMP | G_FCMP | G_UADDO | G_SADDO | G_USUBO | G_SSUBO | G_UMULO | G_SMULO | SETCC
        )
    })
}

/// Looks through what leaves the bits of `MASK` as they are. A constant is left to the forms with an immediate.
pub fn shift_count<const MASK: i64>(s: &mut Selector, mut count: Reg) -> Option<[Operand; 1]> {
    if s.func.signed_of(count).is_some() {
        return None;
    }
    while let Some(def) = s.func.def(count) {
        let keeps_bits = match s.func.opcode(def) {
            G_ZEXT | G_SEXT | G_ANYEXT | G_TRUNC => s.func.ty(s.func.reg(def, 1)).bits() >= 8,
            G_AND => s.imm_at(def, 2).is_some_and(|mask| mask & MASK == MASK),
            _ => false,
        };
        if !keeps_bits || !s.func.has_one_use(count) {
            break;
        }
        count = s.func.reg(def, 1);
    }
    Some([count.into()])
}

/// A whole vector with the sign bits of `reg`'s lanes, or with all their other bits.
pub fn sign_mask(s: &mut Selector, reg: Reg, is_magnitude: bool) -> Reg {
    let ty = s.func.ty(reg);
    let sign = 1u128 << (ty.lane_bits() - 1);
    s.func.const_bits(ty.with_lanes(ty.bits().max(128) / ty.lane_bits()), sign - u128::from(is_magnitude))
}
