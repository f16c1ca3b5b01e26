//! Chooses the rewrite for an operation that is not legal.

use gisel_mir::Traits;
use gisel_mir::op::*;
use gisel_mir::{Operand, Props};

use super::layout::Layout;
use super::{Op, Val, Values, bitcast, float, integer, memory, vector};
use crate::calls;

pub(super) fn rewrite<'a>(op: &Op<'a>) -> Values<'a> {
    match op.opcode {
        G_CALL | G_INVOKE | G_ARGUMENTS | G_RETURN | G_LANDING_PAD | G_VASTART | G_VACOPY | G_VAARG => calls::lower(op),
        G_CONSTANT_FOLD_BARRIER if op.ty().is_float() => by_parts(op.arg(0), op.opcode).into(),
        COPY | G_CONSTANT_FOLD_BARRIER | G_ASSERT_ZEXT | G_ASSERT_SEXT | G_ASSERT_ALIGN => op.arg(0).into(),
        IMPLICIT_DEF => op.undefined(),
        G_FREEZE => freeze(op.arg(0)).into(),
        G_BITCAST => bitcast::rewrite(op.arg(0), op.ty()).into(),
        G_MERGE_VALUES | G_UNMERGE_VALUES => bitcast::regroup(op),
        G_PREFETCH => Values::new(),
        G_INTRINSIC | G_INTRINSIC_W_SIDE_EFFECTS => keep_intrinsic(op),
        G_DYN_STACKALLOC => memory::stack::allocate(op).into(),
        G_BUILD_VECTOR | G_BUILD_VECTOR_TRUNC | G_CONCAT_VECTORS | G_EXTRACT_VECTOR_ELT | G_INSERT_VECTOR_ELT
        | G_SHUFFLE_VECTOR => vector::rearrange(op).into(),
        G_SELECT | G_FPOWI => compute(op),
        opcode if opcode.is(Traits::LANEWISE) => compute(op),
        opcode if opcode.is(Traits::REDUCES) => vector::reduce::rewrite(op).into(),
        opcode if !opcode.is_target() && opcode.desc().props.intersects(Props::LOADS | Props::STORES) => {
            memory::rewrite(op)
        }
        _ => op.refuse(),
    }
}

/// Rewrites an operation that treats each lane alike and touches no memory.
fn compute<'a>(op: &Op<'a>) -> Values<'a> {
    // A select reads each part of its arms once, but its condition for every part.
    let reads_once = op.opcode == G_SELECT && !op.arg(0).is_constant();
    let op = &if reads_once { op.clone() } else { op.map(|ty| ty, Val::settled) };
    if op.opcode == G_SELECT && !op.arg(0).ty().is_vector() && op.ty().bank() == gisel_mir::Bank::Float {
        select_whole(op).into()
    } else if let Some(value) = without_pointers(op) {
        value.into()
    } else if op.ty().is_vector() {
        vector::compute(op)
    } else if op.opcode.desc().props.intersects(Props::FLOAT_USES | Props::FLOAT_RESULT) {
        float::rewrite(op)
    } else {
        integer::rewrite(op)
    }
}

/// Pointer arithmetic that the target lacks is done on integers.
fn without_pointers<'a>(op: &Op<'a>) -> Option<Val<'a>> {
    let (ty, src) = (op.ty(), op.arg(0));
    Some(match op.opcode {
        G_PTRTOINT | G_INTTOPTR | G_ADDRSPACE_CAST if src.lane_bits() == 64 && ty.lane_bits() == 64 => return None,
        G_PTRTOINT => src.to_int().unsigned(ty.lane_bits()),
        G_INTTOPTR => src.unsigned(64).bitcast(ty),
        G_PTR_ADD if op.arg(1).lane_bits() != 64 => src.binary(G_PTR_ADD, op.arg(1).signed(64)),
        G_PTR_ADD => (src.to_int() + op.arg(1)).bitcast(ty),
        G_PTRMASK => (src.to_int() & !(!op.arg(1)).unsigned(64)).bitcast(ty),
        _ => return None,
    })
}

/// A select of floats or vectors by one condition.
fn select_whole<'a>(op: &Op<'a>) -> Val<'a> {
    let (cx, ty, [condition, if_true, if_false]) = (op.cx, op.ty(), op.args());
    let by_parts = || {
        let parts = if_true.parts().into_iter().zip(if_false.parts());
        cx.assemble(ty, &parts.map(|(if_true, if_false)| condition.select(if_true, if_false)).collect::<Values>())
    };
    match cx.layout(ty) {
        Layout::Promoted(_) | Layout::Scalars => by_parts(),
        Layout::Vectors(part, _) if cx.handles_pair(G_SELECT, part, condition.ty()) => by_parts(),
        Layout::Register if !ty.is_vector() && matches!(ty.bits(), 32 | 64) => {
            condition.select(if_true.to_int(), if_false.to_int()).bitcast(ty)
        }
        _ => cx.choose(condition, if_true, if_false),
    }
}

fn freeze(value: Val) -> Val {
    match value.layout() {
        _ if value.is_constant() => value.settled(),
        // A poison lane may hold a mix of bits.
        Layout::Mask => value.part(0).unary(G_FREEZE).is_negative(),
        _ => by_parts(value, G_FREEZE),
    }
}

fn by_parts(value: Val, opcode: gisel_mir::Opcode) -> Val {
    value.cx.assemble(value.ty(), &value.parts().into_iter().map(|part| part.unary(opcode)).collect::<Values>())
}

/// An intrinsic that the target did not lower is left to its patterns, which know only register types.
fn keep_intrinsic<'a>(op: &Op<'a>) -> Values<'a> {
    let cx = op.cx;
    let Some(ty) = op.all_types().find(|&ty| !cx.is_register(ty)) else { return cx.insert(op).1 };
    let name = if let Operand::Name(name) = op.inputs[0] { cx.func().name(name).to_owned() } else { String::new() };
    cx.fail(format_args!("the intrinsic {name}, whose type {ty} fits no register of this processor"));
    op.undefined()
}
