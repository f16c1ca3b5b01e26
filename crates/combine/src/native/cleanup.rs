//! Copies, phis, selects and freezes whose operands need not have the shape of their result.

use gisel_mir::op::*;
use gisel_mir::{Builder, Flags, Inst, Operand, Position, Reg};
use smallvec::SmallVec;

use crate::known::can_make_poison;
use crate::rewriter::{Rewrite, Rewriter};

pub fn propagate_copy(cx: &mut Rewriter, inst: Inst) -> Option<Rewrite> {
    let [dst, src] = cx.func.regs(inst);
    if dst.is_physical() || src.is_physical() || cx.func.ty(dst) != cx.func.ty(src) {
        return None;
    }
    let rewrite = cx.commit(inst)?;
    cx.replace(inst, &[src]);
    Some(rewrite)
}

/// A value that arrives on every edge, apart from the phi's own, dominates the phi.
pub fn phi_of_one_value(cx: &mut Rewriter, phi: Inst) -> Option<Rewrite> {
    let dst = cx.func.reg(phi, 0);
    let mut others = cx.func.uses(phi).filter(|&reg| reg != dst);
    let value = others.next()?;
    // That reasoning fails in a block that has just become unreachable.
    if !others.all(|reg| reg == value) || cx.has_lost_edges || cx.func.ty(value) != cx.func.ty(dst) {
        return None;
    }
    drop(others);
    let rewrite = cx.commit(phi)?;
    cx.replace(phi, &[value]);
    Some(rewrite)
}

/// A select with a constant condition, or with the same value twice.
pub fn decided_select(cx: &mut Rewriter, inst: Inst) -> Option<Rewrite> {
    let [_, condition, then, otherwise] = cx.func.regs(inst);
    let chosen = if then == otherwise || cx.func.bits_of(condition)? & 1 != 0 { then } else { otherwise };
    let rewrite = cx.commit(inst)?;
    cx.replace(inst, &[chosen]);
    Some(rewrite)
}

/// `freeze (op x, c)` becomes `op (freeze x), c`, so that the users see the operation.
pub fn freeze_operand(cx: &mut Rewriter, freeze: Inst) -> Option<Rewrite> {
    let value = cx.func.reg(freeze, 1);
    let inst = cx.func.def(value).filter(|&inst| cx.func.has_one_use(value) && !can_make_poison(cx.func, inst))?;
    let mut doubtful = cx.func.uses(inst).filter(|&reg| !cx.never_poison(reg));
    let operand = doubtful.next();
    if !doubtful.all(|reg| Some(reg) == operand) || cx.func.def_count(inst) != 1 {
        return None;
    }
    drop(doubtful);
    let rewrite = cx.commit(freeze)?;
    cx.change(inst);
    cx.func.set_flags(inst, Flags::empty());
    if let Some(operand) = operand {
        let frozen = Builder::before(cx.func, inst).unary(G_FREEZE, operand);
        for index in 1..cx.func.operands(inst).len() {
            if cx.func.operand(inst, index).as_reg() == Some(operand) {
                cx.func.set_reg(inst, index, frozen);
            }
        }
    }
    cx.replace(freeze, &[value]);
    Some(rewrite)
}

/// Extends a phi's values in place of its result, if each is a constant, or a load or extension that takes it in.
pub fn extend_through_phi(cx: &mut Rewriter, extension: Inst) -> Option<Rewrite> {
    const MOST_EDGES: usize = 8;
    let ([dst, narrow], opcode) = (cx.func.regs(extension), cx.func.opcode(extension));
    let (phi, ty) = (cx.func.def_with(narrow, G_PHI)?, cx.func.ty(dst));
    if !cx.is_before_legalization() || !cx.func.has_one_use(narrow) || ty.is_vector() || ty.bits() > 64 {
        return None;
    }
    let absorbs = |value: Reg| match cx.func.def(value) {
        None => cx.func.bits_of(value).is_some(),
        Some(def) => match cx.func.opcode(def) {
            G_LOAD => cx.func.has_one_use(value) && cx.func.ty(value).bits() >= 8,
            G_TRUNC => opcode == G_ANYEXT,
            G_ZEXT | G_ZEXTLOAD => cx.func.has_one_use(value),
            G_SEXT | G_SEXTLOAD => cx.func.has_one_use(value) && opcode != G_ZEXT,
            _ => false,
        },
    };
    if cx.func.inputs(phi).len() > 2 * MOST_EDGES || !cx.func.uses(phi).all(absorbs) {
        return None;
    }
    let rewrite = cx.commit(extension)?;
    let mut inputs: SmallVec<[Operand; 2 * MOST_EDGES]> = cx.func.inputs(phi).into();
    for operand in &mut inputs {
        let Some(value) = operand.as_reg() else { continue };
        let at = cx.func.def(value).map_or(Position::Before(extension), |def| cx.func.after(def));
        *operand = Builder::new(cx.func, at).resize(opcode, ty, value).into();
    }
    let wide = Builder::before(cx.func, phi).value(G_PHI, ty, &inputs);
    cx.replace(extension, &[wide]);
    Some(rewrite)
}
