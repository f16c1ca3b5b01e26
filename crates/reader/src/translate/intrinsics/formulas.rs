//! Rare intrinsics that have no opcode, written out as the instructions that define them.

use gisel_mir::IntPredicate::*;
use gisel_mir::op::*;
use gisel_mir::{Align, Anchor, Builder, MemAccess, Reg, SlotKind, Type, low_mask, operands};

use super::wrong_arguments;
use crate::error::Result;
use crate::translate::{Call, Translator, Value};

#[derive(Clone, Copy)]
pub enum Formula {
    FixedPoint { divides: bool, is_signed: bool, saturates: bool },
    CarrylessProduct,
    ActiveLanes,
    FirstActiveLane,
    LastActiveLane,
    PartialSum,
    Compress,
    CallFrameAddress,
}

impl Formula {
    pub fn named(name: &str) -> Option<Formula> {
        Some(match name {
            "clmul" => Formula::CarrylessProduct,
            "get.active.lane.mask" => Formula::ActiveLanes,
            "experimental.cttz.elts" => Formula::FirstActiveLane,
            "experimental.vector.extract.last.active" => Formula::LastActiveLane,
            "vector.partial.reduce.add" | "vector.partial.reduce.fadd" => Formula::PartialSum,
            "experimental.vector.compress" => Formula::Compress,
            "eh.dwarf.cfa" => Formula::CallFrameAddress,
            _ => match name.split_once(".fix")? {
                (operation @ ("smul" | "umul" | "sdiv" | "udiv"), rest @ ("" | ".sat")) => Formula::FixedPoint {
                    divides: operation.ends_with("div"),
                    is_signed: operation.starts_with('s'),
                    saturates: !rest.is_empty(),
                },
                _ => return None,
            },
        })
    }
}

impl Translator<'_> {
    pub(super) fn formula(&mut self, formula: Formula, call: &Call) -> Result<Value> {
        let ty = self.mir(call.result_type);
        let regs = call.arguments.iter().map(|&argument| self.reg(argument)).collect::<Result<Vec<_>>>()?;
        let types: Vec<Type> = regs.iter().map(|&reg| self.func.ty(reg)).collect();
        self.expand(types.iter().chain([&ty]).map(|ty| ty.bits() as usize).sum())?;
        let is_scalar = |ty: Type| ty.is_int() && !ty.is_vector();
        let is_narrow = ty.is_int() && ty.lane_bits() <= 64;
        let result = match (formula, &types[..]) {
            (Formula::FixedPoint { divides, is_signed, saturates }, &[lhs, rhs, _]) if [lhs, rhs] == [ty; 2] => {
                ensure!(is_narrow, "unsupported: fixed-point arithmetic on {ty}");
                let scale = self.immediate(call.arguments[2])?;
                ensure!(scale <= ty.lane_bits().into(), "the scale is too large");
                let b = &mut self.build();
                let exact = fixed_point(b, [regs[0], regs[1]], scale as i64, divides, is_signed);
                let clamped = if saturates { clamp(b, exact, ty.lane_bits(), is_signed) } else { exact };
                b.cast(G_TRUNC, ty, clamped)
            }
            (Formula::CarrylessProduct, &[lhs, rhs]) if [lhs, rhs] == [ty; 2] && ty.is_int() => {
                ensure!(ty.lane_bits() <= 128, "unsupported: a carry-less product of {ty}");
                carryless_product(&mut self.build(), regs[0], regs[1])
            }
            (Formula::ActiveLanes, &[base, end])
                if base == end && is_scalar(base) && base.bits() <= 128 && ty.is_int() =>
            {
                let [bases, ends] = [regs[0], regs[1]].map(|reg| self.splat(reg, ty.lanes()));
                let b = &mut self.build();
                let steps = lane_numbers(b, base, ty.lanes(), 0);
                let indices = b.binary(G_UADDSAT, bases, steps);
                b.icmp(Ult, indices, ends)
            }
            (Formula::FirstActiveLane, &[vector, _])
                if is_scalar(ty) && vector.is_int() && vector.lane_bits() <= 128 =>
            {
                let b = &mut self.build();
                let is_active = b.icmp_imm(Ne, regs[0], 0);
                let bits = b.cast(G_BITCAST, Type::int(vector.lanes()), is_active);
                let count = b.unary(G_CTTZ, bits);
                b.resize(G_ZEXT, ty, count)
            }
            (Formula::LastActiveLane, &[vector, mask, other])
                if mask == vector.with_int_lanes(1) && other == vector.element() =>
            {
                last_active_lane(&mut self.build(), regs[0], regs[1], regs[2])
            }
            (Formula::PartialSum, &[sum, terms]) if sum.element() == terms.element() && !sum.is_pointer() => {
                ensure!(terms.lanes().is_multiple_of(sum.lanes()), "wrong number of lanes");
                partial_sum(&mut self.build(), regs[0], regs[1])
            }
            (Formula::Compress, &[vector, mask, others]) if vector == others && mask == vector.with_int_lanes(1) => {
                compress(&mut self.build(), regs[0], regs[1], regs[2])
            }
            // On both targets the first stack argument lies at the canonical frame address.
            (Formula::CallFrameAddress, &[offset]) if is_scalar(offset) => {
                let slot = self.func.new_slot(0, Align::ONE, SlotKind::Incoming(0));
                let b = &mut self.build();
                let (base, offset) =
                    (b.func.const_address(Anchor::Slot(slot), 0), b.resize(G_SEXT, Type::I64, regs[0]));
                b.ptr_add(base, offset)
            }
            _ => return wrong_arguments(),
        };
        ensure!(self.func.ty(result) == ty, "wrong result type");
        Ok(Value::reg(call.result_type, result))
    }
}

/// The product or quotient, rounded down, in a type that it cannot overflow.
fn fixed_point(b: &mut Builder, operands: [Reg; 2], scale: i64, divides: bool, is_signed: bool) -> Reg {
    let ty = b.ty(operands[0]);
    let wide = ty.with_int_lanes(2 * ty.lane_bits());
    let [lhs, rhs] = operands.map(|reg| b.resize(if is_signed { G_SEXT } else { G_ZEXT }, wide, reg));
    if !divides {
        let product = b.mul(lhs, rhs);
        return b.binary_imm(if is_signed { G_ASHR } else { G_LSHR }, product, scale);
    }
    let dividend = b.binary_imm(G_SHL, lhs, scale);
    if !is_signed {
        return b.binary(G_UDIV, dividend, rhs);
    }
    let (quotient, remainder, signs) =
        (b.binary(G_SDIV, dividend, rhs), b.binary(G_SREM, dividend, rhs), b.xor(lhs, rhs));
    let (is_inexact, is_negative) = (b.icmp_imm(Ne, remainder, 0), b.icmp_imm(Slt, signs, 0));
    let went_up = b.and(is_inexact, is_negative);
    let correction = b.cast(G_SEXT, wide, went_up);
    b.add(quotient, correction)
}

fn clamp(b: &mut Builder, value: Reg, bits: u32, is_signed: bool) -> Reg {
    let (ty, most) = (b.ty(value), low_mask(bits - u32::from(is_signed)));
    let [most, least] = [most, !most].map(|bound| b.func.const_bits(ty, bound));
    let capped = b.binary(if is_signed { G_SMIN } else { G_UMIN }, value, most);
    if is_signed { b.binary(G_SMAX, capped, least) } else { capped }
}

fn carryless_product(b: &mut Builder, lhs: Reg, rhs: Reg) -> Reg {
    let ty = b.ty(lhs);
    (0..ty.lane_bits()).fold(b.int(ty, 0), |sum, position| {
        let bit = b.func.const_bits(ty, 1 << position);
        let factor = b.and(rhs, bit);
        let term = b.mul(lhs, factor);
        b.xor(sum, term)
    })
}

/// The vector that counts up from `first`.
fn lane_numbers(b: &mut Builder, element: Type, lanes: u32, first: i64) -> Reg {
    let numbers: Vec<Reg> = (first..first + i64::from(lanes)).map(|number| b.int(element, number)).collect();
    b.build_vector(&numbers)
}

fn last_active_lane(b: &mut Builder, vector: Reg, mask: Reg, other: Reg) -> Reg {
    let ty = b.ty(vector);
    if !ty.is_vector() {
        return b.select(mask, vector, other);
    }
    let (numbers, zero) = (lane_numbers(b, Type::I16, ty.lanes(), 1), b.int(ty.with_int_lanes(16), 0));
    let active = b.select(mask, numbers, zero);
    let last = b.value(G_VECREDUCE_UMAX, Type::I16, operands![active]);
    let (is_any, last) = (b.icmp_imm(Ne, last, 0), b.cast(G_ZEXT, Type::I64, last));
    let index = b.binary_imm(G_ADD, last, -1);
    let lane = b.value(G_EXTRACT_VECTOR_ELT, ty.element(), operands![vector, index]);
    b.select(is_any, lane, other)
}

fn partial_sum(b: &mut Builder, start: Reg, terms: Reg) -> Reg {
    let (ty, total) = (b.ty(start), b.ty(terms).lanes());
    (0..total).step_by(ty.lanes() as usize).fold(start, |sum, first| {
        let run: Vec<i32> = (first..first + ty.lanes()).map(|lane| lane as i32).collect();
        let run = if ty.is_vector() { b.shuffle(terms, terms, &run) } else { b.extract_lane(terms, first) };
        b.binary(if ty.is_float() { G_FADD } else { G_ADD }, sum, run)
    })
}

/// Through memory, where each lane takes whole bytes.
fn compress(b: &mut Builder, vector: Reg, mask: Reg, others: Reg) -> Reg {
    let ty = b.ty(vector);
    let stored = if ty.is_int() { ty.with_int_lanes(ty.lane_bits().next_power_of_two().max(8)) } else { ty };
    let [vector, others] = [vector, others].map(|reg| b.cast(G_ANYEXT, stored, reg));
    let (slot, access) = (b.func.new_temporary(stored.bytes().into(), Align::ONE), MemAccess::new(stored, Align::ONE));
    b.store(others, slot, access);
    b.inst(G_MASKED_COMPRESS_STORE, &[], operands![vector, slot, mask, MemAccess::default()]);
    let compressed = b.load(stored, slot, access);
    b.cast(G_TRUNC, ty, compressed)
}
