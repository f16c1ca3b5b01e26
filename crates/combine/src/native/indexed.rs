//! Loads and stores that also advance their base register. The access stays where it is, and the sum moves to it.

use gisel_mir::op::*;
use gisel_mir::{Inst, Opcode, operands};

use super::safety::{Change, Location};
use crate::queries::LONGEST_WALK;
use crate::rewriter::{Rewrite, Rewriter};

/// The indexed form of `access`, if the target has it.
#[inline]
fn indexed_opcode(cx: &Rewriter, access: Inst) -> Option<Opcode> {
    let opcode = match cx.func.opcode(access) {
        G_LOAD => G_INDEXED_LOAD,
        G_SEXTLOAD => G_INDEXED_SEXTLOAD,
        G_ZEXTLOAD => G_INDEXED_ZEXTLOAD,
        _ => G_INDEXED_STORE,
    };
    let (value, memory) = cx.func.legality_types(access);
    cx.legality.is_legal(opcode, value, memory).then_some(opcode)
}

/// `p[0]` and `p + c`, where nothing else reads `p`.
pub fn post_index(cx: &mut Rewriter, access: Inst) -> Option<Rewrite> {
    let (opcode, base) = (indexed_opcode(cx, access)?, cx.func.reg(access, 1));
    if cx.func.use_count(base) != 2 {
        return None;
    }
    let (sum, _) = cx.func.users(base).find(|&(user, index)| cx.func.opcode(user) == G_PTR_ADD && index == 1)?;
    absorb_sum(cx, access, opcode, sum, false)
}

/// `(p + c)[0]`, where nothing else reads `p`.
pub fn pre_index(cx: &mut Rewriter, access: Inst) -> Option<Rewrite> {
    let opcode = indexed_opcode(cx, access)?;
    let sum = cx.func.def_with(cx.func.reg(access, 1), G_PTR_ADD)?;
    if !cx.func.has_one_use(cx.func.reg(sum, 1)) {
        return None;
    }
    absorb_sum(cx, access, opcode, sum, true)
}

#[track_caller]
fn absorb_sum(cx: &mut Rewriter, access: Inst, opcode: Opcode, sum: Inst, applies_first: bool) -> Option<Rewrite> {
    let func = &*cx.func;
    let ([advanced, base, offset], value) = (func.regs(sum), func.reg(access, 0));
    let (memory, block) = (func.mem(access)?, func.block_of(access));
    if func.block_of(sum) != block || func.is_constant(base) || value == advanced {
        return None;
    }
    if !cx.target.is_legal_index(memory, func.signed_of(offset)?, applies_first) {
        return None;
    }
    if func.use_count(advanced) as usize > LONGEST_WALK {
        return None;
    }
    let others = || func.users(advanced).filter(|&(user, _)| user != access);
    // Other accesses add the offset for free, so the sum is worth having only if something else wants it.
    if !others().any(|(user, index)| cx.access_through(user, index).is_none()) {
        return None;
    }
    let comes_later = |user| func.block_of(user) != block || func.opcode(user) == G_PHI || cx.precedes(access, user);
    if !others().all(|(user, _)| comes_later(user)) {
        return None;
    }
    if !cx.is_safe(Change::Join { accesses: &[access], location: Location::of(func, access)?, at: access }) {
        return None;
    }

    let rewrite = cx.commit(access)?;
    cx.change(access);
    let (new_base, order) = (cx.func.new_reg(cx.func.ty(advanced)), i64::from(applies_first));
    if opcode == G_INDEXED_STORE {
        cx.func.rewrite(access, opcode, 1, operands![new_base, value, base, offset, order, memory]);
    } else {
        cx.func.rewrite(access, opcode, 2, operands![value, new_base, base, offset, order, memory]);
    }
    cx.replace(sum, &[new_base]);
    Some(rewrite)
}
