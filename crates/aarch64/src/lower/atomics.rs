//! Atomic updates, which are one instruction with the large system extension and else a loop of exclusive accesses,
//! and atomic accesses of 128 bits.

use gisel_mir::{Builder, Inst, MemAccess, Opcode, Ordering, Reg, Type, operands};

use crate::emit::operation_number;

use super::by_length;
use crate::feature;
use crate::op::*;
use crate::tables::family;

/// The member of a family that has each size and ordering.
fn sized(family: &[Opcode], access: MemAccess) -> Opcode {
    let acquires = access.ordering.acquires() || access.failure_ordering.acquires();
    family[4 * access.bytes().ilog2() as usize + usize::from(acquires) + 2 * usize::from(access.ordering.releases())]
}

fn has_single_instructions(b: &Builder) -> bool {
    b.func.features & feature::LSE != 0
}

pub fn update(b: &mut Builder, inst: Inst) -> Reg {
    let (opcode, [old, address, value], access) =
        (b.func.opcode(inst), b.func.regs(inst), b.func.mem(inst).unwrap_or_default());
    let ty = b.ty(old);
    if !has_single_instructions(b) {
        let operation = match opcode {
            G_ATOMICRMW_ADD => by_length(ty, ADDWrr, ADDXrr),
            G_ATOMICRMW_SUB => by_length(ty, SUBWrr, SUBXrr),
            G_ATOMICRMW_AND => by_length(ty, ANDWrr, ANDXrr),
            G_ATOMICRMW_OR => by_length(ty, ORRWrr, ORRXrr),
            G_ATOMICRMW_XOR => by_length(ty, EORWrr, EORXrr),
            _ => COPY,
        };
        return b.values(EXCLUSIVE_UPDATE, [ty; 2], operands![value, address, operation_number(operation), access])[0];
    }
    let (family, value) = match opcode {
        G_ATOMICRMW_ADD => (&family::LDADD, value),
        G_ATOMICRMW_SUB => (&family::LDADD, b.neg(value)),
        G_ATOMICRMW_AND => (&family::LDCLR, b.not(value)),
        G_ATOMICRMW_OR => (&family::LDSET, value),
        G_ATOMICRMW_XOR => (&family::LDEOR, value),
        G_ATOMICRMW_MAX => (&family::LDSMAX, value),
        G_ATOMICRMW_MIN => (&family::LDSMIN, value),
        G_ATOMICRMW_UMAX => (&family::LDUMAX, value),
        G_ATOMICRMW_UMIN => (&family::LDUMIN, value),
        _ => (&family::SWP, value),
    };
    b.value(sized(family, access), ty, operands![value, address, access])
}

pub fn compare_and_swap(b: &mut Builder, inst: Inst) -> Reg {
    let ([old, address, expected, new], access) = (b.func.regs(inst), b.func.mem(inst).unwrap_or_default());
    let ty = b.ty(old);
    if ty.bits() == 128 {
        let [[expected_low, expected_high], [new_low, new_high]] =
            [expected, new].map(|value| b.values(G_UNMERGE_VALUES, [Type::I64; 2], operands![value]));
        let inputs = operands![expected_low, expected_high, new_low, new_high, address, access];
        let halves = b.values(EXCLUSIVE_COMPARE_PAIR, [Type::I64; 2], inputs);
        return b.value_of_regs(G_MERGE_VALUES, ty, &halves);
    }
    if has_single_instructions(b) {
        return b.value(sized(&family::CAS, access), ty, operands![expected, new, address, access]);
    }
    let expected = if ty.bits() < 32 { b.resize(G_ZEXT, Type::I32, expected) } else { expected };
    b.value(EXCLUSIVE_COMPARE, ty, operands![expected, new, address, access])
}

/// Whether an aligned `ldp` or `stp` is one access.
pub fn has_whole_pairs(b: &Builder) -> bool {
    b.func.features & feature::LSE2 != 0
}

fn fence(b: &mut Builder, ordering: Ordering) {
    b.inst(G_FENCE, &[], operands![MemAccess { ordering, ..MemAccess::default() }]);
}

/// The barriers here and in [`store_pair`] are those of Arm's atomics ABI.
pub fn load_pair(b: &mut Builder, address: Reg, access: MemAccess) -> Reg {
    if access.ordering == Ordering::SeqCst {
        // It waits for earlier releasing stores, as `ldp` does not.
        b.value(LDARX, Type::I64, operands![address, access.part(0, 64)]);
    }
    let halves = b.values(LDPX, [Type::I64; 2], operands![address, 0, access]);
    if access.ordering.acquires() {
        fence(b, Ordering::Acquire);
    }
    b.value_of_regs(G_MERGE_VALUES, Type::I128, &halves)
}

pub fn store_pair(b: &mut Builder, value: Reg, address: Reg, access: MemAccess) -> Inst {
    let [low, high] = b.values(G_UNMERGE_VALUES, [Type::I64; 2], operands![value]);
    if access.ordering.releases() {
        fence(b, Ordering::Release);
    }
    let store = b.inst(STPX, &[], operands![low, high, address, 0, access]);
    if access.ordering == Ordering::SeqCst {
        fence(b, Ordering::SeqCst);
    }
    store
}
