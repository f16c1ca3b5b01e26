//! Operations on constants. What each opcode gives is `gisel_mir::semantics`'s to say.

use gisel_mir::op::*;
use gisel_mir::semantics::{self, Folded, Operation};
use gisel_mir::{Anchor, Constant, Flags, Function, Inst, Operand, Props, Reg, Type, operands};
use smallvec::SmallVec;

use crate::matcher::Num;
use crate::rewriter::{Rewrite, Rewriter};

/// Any code model's relocations reach this far from a symbol.
const FARTHEST_OFFSET: i64 = 1 << 20;

fn lane_bits(func: &Function, reg: Reg, lane: usize) -> Option<u128> {
    match func.constant(reg)? {
        Constant::Bits(bits) => Some(bits),
        Constant::Lanes(list) => func.bits_of(*func.lanes(list).get(lane)?),
        _ => None,
    }
}

pub fn fold_constants(cx: &mut Rewriter, inst: Inst) -> Option<Rewrite> {
    let func = &*cx.func;
    if !func.uses(inst).all(|reg| func.is_constant(reg)) || func.opcode(inst) == G_CONSTANT_FOLD_BARRIER {
        return None;
    }
    let operation = Operation::of(func, inst)?;
    let lanes = operation.results[0].lanes();
    // A compare that gives a mask, and a select that takes one, do not fit the meaning for one bit.
    let has_masks = lanes > 1 && !cx.is_before_legalization() && matches!(operation.opcode, G_ICMP | G_FCMP | G_SELECT);
    if has_masks || !func.uses(inst).all(|reg| func.ty(reg).lanes() == lanes) {
        return None;
    }
    let are_splats = func.uses(inst).all(|reg| func.bits_of(reg).is_some());
    let mut folded: SmallVec<[Option<[u128; 2]>; 1]> = SmallVec::new();
    for lane in 0..if are_splats { 1 } else { lanes as usize } {
        let input =
            |&operand: &Operand| Operation::literal(operand).or_else(|| lane_bits(func, operand.as_reg()?, lane));
        let inputs: SmallVec<[u128; 3]> = func.inputs(inst).iter().map(input).collect::<Option<_>>()?;
        if inputs.iter().zip(operation.inputs).any(|(&bits, ty)| is_odd_encoding(ty, bits)) {
            return None;
        }
        // Without its flags, an operation gives the value that the machine would.
        folded.push(match semantics::fold(&operation, Flags::empty(), &inputs)? {
            Folded::Values(values) => Some(values),
            Folded::Poison => None,
            Folded::Undefined => return None,
        });
    }

    let rewrite = cx.commit(inst)?;
    let mut results: SmallVec<[Reg; 2]> = SmallVec::new();
    for (index, &ty) in operation.results[..cx.func.def_count(inst)].iter().enumerate() {
        let ty = if are_splats { ty } else { ty.element() };
        let constant = |values: &Option<[u128; 2]>| match values {
            Some(values) => cx.func.const_bits(ty, values[index]),
            None => cx.func.undef(ty),
        };
        let lanes: SmallVec<[Reg; 4]> = folded.iter().map(constant).collect();
        results.push(cx.builder().build_vector(&lanes));
    }
    cx.replace(inst, &results);
    Some(rewrite)
}

/// An x87 number whose stored one disagrees with its exponent. The meanings of the opcodes do not cover those.
fn is_odd_encoding(ty: Type, bits: u128) -> bool {
    ty.element() == Type::F80 && (bits >> 63 & 1 == 0) != (bits >> 64 & 0x7fff == 0)
}

/// The operand that is more of a constant goes on the right.
pub fn constant_to_the_right(cx: &mut Rewriter, inst: Inst) -> Option<Rewrite> {
    let is_compare = matches!(cx.func.opcode(inst), G_ICMP | G_FCMP);
    if !is_compare && !cx.func.is(inst, Props::COMMUTATIVE) {
        return None;
    }
    let at = cx.func.def_count(inst) + usize::from(is_compare);
    let (lhs, rhs) = (cx.func.reg(inst, at), cx.func.reg(inst, at + 1));
    let rank = |reg| match cx.func.constant(reg) {
        None => 0,
        Some(Constant::Address(..) | Constant::Lanes(_)) => 1,
        Some(Constant::Bits(_)) => 2,
        Some(Constant::Undef) => 3,
    };
    if rank(lhs) <= rank(rhs) {
        return None;
    }
    let rewrite = cx.commit(inst)?;
    cx.change(inst);
    if is_compare {
        cx.func.set_operand(inst, 1, cx.predicate(inst, true).into());
    }
    cx.func.set_reg(inst, at, rhs);
    cx.func.set_reg(inst, at + 1, lhs);
    Some(rewrite)
}

/// The address of a slot or symbol takes a constant offset in.
pub fn fold_address(cx: &mut Rewriter, inst: Inst) -> Option<Rewrite> {
    let [dst, base, offset] = cx.func.regs(inst);
    let (anchor, start) = cx.func.address_of(base)?;
    let total = cx.func.signed_of(offset)?.checked_add(start.into())?;
    if !matches!(anchor, Anchor::Slot(_) | Anchor::Symbol(_)) || !(0..FARTHEST_OFFSET).contains(&total) {
        return None;
    }
    // The legalizer has chosen how to reach each symbol.
    if !cx.is_before_legalization() && !matches!(anchor, Anchor::Slot(_)) {
        return None;
    }
    let rewrite = cx.commit(inst)?;
    let address = cx.func.intern(cx.func.ty(dst), Constant::Address(anchor, total as i32));
    cx.replace(inst, &[address]);
    Some(rewrite)
}

pub fn fold_constant_vector(cx: &mut Rewriter, inst: Inst) -> Option<Rewrite> {
    if !cx.func.uses(inst).all(|lane| cx.func.is_constant(lane)) {
        return None;
    }
    let lanes: SmallVec<[Reg; 16]> = cx.func.uses(inst).collect();
    let vector = cx.func.const_vector(&lanes)?;
    let rewrite = cx.commit(inst)?;
    cx.replace(inst, &[vector]);
    Some(rewrite)
}

/// The constant of type `ty` that starts `offset` bits into the constant `whole`. Undefined lanes are read as zero.
pub fn constant_part(func: &mut Function, whole: Reg, offset: u32, ty: Type) -> Option<Reg> {
    if func.is_undef(whole) {
        return Some(func.undef(ty));
    }
    if !func.is_constant(whole) || ty.lane_bits() > 128 {
        return None;
    }
    let bytes = func.const_bytes(whole)?;
    let bit = |index: u32| u128::from(bytes[index as usize / 8] >> (index % 8) & 1);
    let lane = |lane: u32| {
        let start = offset + lane * ty.lane_bits();
        func.const_bits(ty.element(), (0..ty.lane_bits()).map(|index| bit(start + index) << index).sum())
    };
    let lanes: SmallVec<[Reg; 16]> = (0..ty.lanes()).map(lane).collect();
    func.const_vector(&lanes)
}

pub fn fold_bitcast(cx: &mut Rewriter, inst: Inst) -> Option<Rewrite> {
    let [dst, src] = cx.func.regs(inst);
    let ty = cx.func.ty(dst);
    let constant = constant_part(cx.func, src, 0, ty)?;
    let rewrite = cx.commit(inst)?;
    cx.replace(inst, &[constant]);
    Some(rewrite)
}

/// `powi` promises no order of multiplications, so a constant power is found by squaring.
pub fn expand_powi(cx: &mut Rewriter, inst: Inst) -> Option<Rewrite> {
    let [dst, base, exponent] = cx.func.regs(inst);
    let (ty, exponent, flags) = (cx.func.ty(dst), cx.func.signed_of(exponent)?, cx.func.flags(inst).bits());
    if !cx.is_before_legalization() || exponent.unsigned_abs() > u32::MAX.into() || cx.has_undef(base) {
        return None;
    }
    let rewrite = cx.commit(inst)?;
    let one = cx.constant(ty, Num::float(1.0, ty));
    let mut apply = |opcode, lhs: Reg, rhs: Reg| cx.build(opcode, [ty], operands![lhs, rhs], flags)[0];
    let (mut power, mut square, mut rest) = (None, base, exponent.unsigned_abs());
    while rest != 0 {
        if rest & 1 != 0 {
            power = Some(power.map_or(square, |power| apply(G_FMUL, power, square)));
        }
        rest >>= 1;
        if rest != 0 {
            square = apply(G_FMUL, square, square);
        }
    }
    let result = power.map_or(one, |power| if exponent < 0 { apply(G_FDIV, one, power) } else { power });
    cx.replace(inst, &[result]);
    Some(rewrite)
}
