//! Atomic operations that the target lacks, built from compare-and-exchange.

use gisel_mir::IntPredicate::{Eq, Ne, Uge, Ugt};
use gisel_mir::op::*;
use gisel_mir::{MemAccess, Opcode, Ordering, Type, low_mask, operands};

use super::atomic_calls::{self, needs_generic};
use crate::{Op, Val, Values};

/// The strongest ordering of a read that `access` allows.
fn read_ordering(access: MemAccess) -> Ordering {
    match access.ordering {
        Ordering::SeqCst => Ordering::SeqCst,
        ordering if ordering.acquires() => Ordering::Acquire,
        _ => Ordering::Monotonic,
    }
}

/// The old value, and whether it was replaced.
fn try_exchange<'a>(address: Val<'a>, expected: Val<'a>, new: Val<'a>, access: MemAccess) -> (Val<'a>, Val<'a>) {
    let ordering = if access.ordering == Ordering::Unordered { Ordering::Monotonic } else { access.ordering };
    let access = MemAccess { ordering, failure_ordering: read_ordering(access), ..access };
    let (types, inputs) = ([new.ty(), Type::I1], operands![address, expected, new, access]);
    let results = Op::new(address.cx, G_ATOMIC_CMPXCHG_WITH_SUCCESS, &types, inputs).emit();
    (results[0], results[1])
}

pub(super) fn load<'a>(address: Val<'a>, ty: Type, access: MemAccess) -> Val<'a> {
    let int = Type::int(ty.bits());
    if ty != int {
        return address.load(int, access, 0).bitcast(ty);
    }
    if needs_generic(access) || ty == Type::I128 && !has_exchange(address, ty) {
        return atomic_calls::load(address, ty, access);
    }
    let cx = address.cx;
    if ty == Type::I128
        && let Some(value) = cx.with_builder(|b| cx.env.lowering.load_pair_atomically(b, address.reg, access))
    {
        return cx.val(value);
    }
    let zero = cx.int(ty, 0);
    try_exchange(address, zero, zero, access).0
}

pub(super) fn store<'a>(address: Val<'a>, value: Val<'a>, access: MemAccess) {
    let int = Type::int(value.ty().bits());
    if value.ty() != int {
        return address.store(value.bitcast(int), access, 0);
    }
    if needs_generic(access) {
        return atomic_calls::store(address, value, access);
    }
    let cx = address.cx;
    let store_pair = || cx.with_builder(|b| cx.env.lowering.store_pair_atomically(b, value.reg, address.reg, access));
    if int != Type::I128 || store_pair().is_none() {
        cx.value(G_ATOMICRMW_XCHG, int, operands![address, value, access]);
    }
}

fn has_exchange(address: Val, ty: Type) -> bool {
    [G_ATOMIC_CMPXCHG, G_ATOMIC_CMPXCHG_WITH_SUCCESS].into_iter().any(|opcode| address.cx.handles(opcode, ty))
}

pub(super) fn compare_exchange<'a>(op: &Op<'a>) -> Values<'a> {
    let (cx, ty, [address, expected, new], access) = (op.cx, op.ty(), op.args(), op.access());
    let other = if op.opcode == G_ATOMIC_CMPXCHG { G_ATOMIC_CMPXCHG_WITH_SUCCESS } else { G_ATOMIC_CMPXCHG };
    let expected = expected.settled();
    let old = if needs_generic(access) || ty == Type::I128 && !has_exchange(address, ty) {
        atomic_calls::compare_exchange(address, expected, new, access)
    } else if !cx.handles(op.opcode, ty) && cx.handles(other, ty) {
        let types = &[ty, Type::I1][..3 - op.types.len()];
        Op::new(cx, other, types, &op.inputs).value()
    } else if matches!(ty, Type::I8 | Type::I16) {
        exchange_within_word(address, expected, new, access)
    } else {
        return op.refuse();
    };
    [old].into_iter().chain((op.types.len() == 2).then(|| old.cmp(Eq, expected))).collect()
}

/// Exchanges the aligned word around a narrower value, again if only its neighbours had changed.
fn exchange_within_word<'a>(address: Val<'a>, expected: Val<'a>, new: Val<'a>, access: MemAccess) -> Val<'a> {
    let (cx, bits, place) = (address.cx, new.lane_bits(), address.to_int());
    let (word, shift) = ((place & -4).bitcast(address.ty()), (place.low(32) & 3) << 3);
    let others = !(cx.bits(Type::I32, low_mask(bits)) << shift);
    let (expected, new) = (expected.unsigned(32) << shift, new.unsigned(32) << shift);
    let access = MemAccess { bits: 32, align: gisel_mir::Align(2), ..access };
    let [old] = cx.repeat([shift.like(0)], |[guess]| {
        let rest = guess & others;
        let old = cx.value(G_ATOMIC_CMPXCHG, Type::I32, operands![word, rest | expected, rest | new, access]);
        ([old], (old & others).cmp(Ne, rest))
    });
    (old >> shift).low(bits)
}

pub(super) fn update<'a>(op: &Op<'a>) -> Val<'a> {
    let (cx, ty, address, operand, access) = (op.cx, op.ty(), op.arg(0), op.arg(1).settled(), op.access());
    let int = Type::int(ty.bits());
    let in_place = |opcode, operand: Val| cx.value(opcode, int, operands![address, operand, access]);
    match op.opcode {
        G_ATOMICRMW_XCHG if ty != int => return in_place(op.opcode, operand.bitcast(int)).bitcast(ty),
        G_ATOMICRMW_XCHG if needs_generic(access) => return atomic_calls::exchange(address, operand, access),
        G_ATOMICRMW_SUB if cx.handles(G_ATOMICRMW_ADD, ty) => return in_place(G_ATOMICRMW_ADD, -operand),
        _ => {}
    }
    // A wrong first guess only costs a round, so it need not be read in one piece.
    let ordering = if cx.is_register(int) && access.is_aligned() { Ordering::Monotonic } else { Ordering::NotAtomic };
    let guess = address.load(int, MemAccess { ordering, ..access }, 0);
    let [old] = cx.repeat([guess], |[old]| {
        let (seen, succeeded) =
            try_exchange(address, old, apply(op.opcode, old.bitcast(ty), operand).bitcast(int), access);
        ([seen], !succeeded)
    });
    old.bitcast(ty)
}

fn apply<'a>(opcode: Opcode, old: Val<'a>, operand: Val<'a>) -> Val<'a> {
    let plain = match opcode {
        G_ATOMICRMW_ADD => G_ADD,
        G_ATOMICRMW_SUB => G_SUB,
        G_ATOMICRMW_AND => G_AND,
        G_ATOMICRMW_OR => G_OR,
        G_ATOMICRMW_XOR => G_XOR,
        G_ATOMICRMW_MAX => G_SMAX,
        G_ATOMICRMW_MIN => G_SMIN,
        G_ATOMICRMW_UMAX => G_UMAX,
        G_ATOMICRMW_UMIN => G_UMIN,
        G_ATOMICRMW_FADD => G_FADD,
        G_ATOMICRMW_FSUB => G_FSUB,
        G_ATOMICRMW_FMAX => G_FMAXNUM,
        G_ATOMICRMW_FMIN => G_FMINNUM,
        G_ATOMICRMW_FMAXIMUM => G_FMAXIMUM,
        G_ATOMICRMW_FMINIMUM => G_FMINIMUM,
        G_ATOMICRMW_USUB_SAT => G_USUBSAT,
        G_ATOMICRMW_NAND => return !(old & operand),
        G_ATOMICRMW_UINC_WRAP => return old.cmp(Uge, operand).select(old.like(0), old + 1),
        G_ATOMICRMW_UDEC_WRAP => return (old.cmp(Eq, 0) | old.cmp(Ugt, operand)).select(operand, old - 1),
        G_ATOMICRMW_USUB_COND => return old.cmp(Uge, operand).select(old - operand, old),
        _ => return operand,
    };
    old.binary(plain, operand)
}
