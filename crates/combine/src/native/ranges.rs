//! Two compares of one value with constants, joined by and or or, become one test of a range.

use gisel_mir::IntPredicate::*;
use gisel_mir::op::*;
use gisel_mir::{Inst, Operand, Range, Reg};

use crate::rewriter::{Rewrite, Rewriter};

/// The value that `test` compares, looking through the addition of a constant, and the values that pass.
fn tested_range(cx: &Rewriter, test: Reg, root: Inst) -> Option<(Reg, Range)> {
    let compare = cx.func.def_with(test, G_ICMP).filter(|_| cx.is_only_for(test, root))?;
    let Operand::IntPredicate(predicate) = cx.func.operand(compare, 1) else { return None };
    let (value, limit) = (cx.func.reg(compare, 2), cx.func.bits_of(cx.func.reg(compare, 3))?);
    let ty = cx.func.ty(value);
    if !ty.is_int() || ty.lane_bits() > 64 {
        return None;
    }
    let range = Range::accepted_by(predicate, limit, 1 << ty.lane_bits());
    let sum = cx
        .func
        .def_with(value, G_ADD)
        .and_then(|add| Some((cx.func.reg(add, 1), cx.func.bits_of(cx.func.reg(add, 2))?)));
    let (value, offset) = sum.unwrap_or((value, 0));
    Some((value, Range { start: (range.start + range.modulus - offset) % range.modulus, ..range }))
}

pub fn join_ranges(cx: &mut Rewriter, root: Inst) -> Option<Rewrite> {
    let [dst, lhs, rhs] = cx.func.regs(root);
    if cx.func.ty(dst).lane_bits() != 1 || !cx.is_before_legalization() {
        return None;
    }
    let ((value, first), (other, second)) = (tested_range(cx, lhs, root)?, tested_range(cx, rhs, root)?);
    if value != other {
        return None;
    }
    // An intersection is the complement of the union of the complements.
    let is_and = cx.func.opcode(root) == G_AND;
    let orient = |range: Range| if is_and { range.complement() } else { range };
    let (first, second) = (orient(first), orient(second));
    let join = |a: Range, b: Range| a.extended_by(b).map(|all| (all, 0)).or_else(|| Some((a, a.bit_that_gives(b)?)));
    let (union, ignored_bit) = join(first, second).or_else(|| join(second, first))?;
    let Range { start, size, modulus } = orient(union);

    let rewrite = cx.commit(root)?;
    let (ty, mut builder) = (cx.func.ty(value), cx.builder());
    let value = if ignored_bit == 0 { value } else { builder.binary_imm(G_AND, value, !ignored_bit as i64) };
    let result = match () {
        _ if size % modulus == 0 => builder.int(ty.with_int_lanes(1), (size != 0).into()),
        _ if size == 1 => builder.icmp_imm(Eq, value, start as i64),
        _ if size == modulus - 1 => builder.icmp_imm(Ne, value, (start + size) as i64),
        _ if start + size == modulus => builder.icmp_imm(Uge, value, start as i64),
        _ if start == modulus / 2 => builder.icmp_imm(Slt, value, (start + size) as i64),
        _ if (start + size) % modulus == modulus / 2 => builder.icmp_imm(Sge, value, start as i64),
        _ => {
            let from_start = builder.binary_imm(G_SUB, value, start as i64);
            builder.icmp_imm(Ult, from_start, size as i64)
        }
    };
    cx.replace(root, &[result]);
    Some(rewrite)
}
