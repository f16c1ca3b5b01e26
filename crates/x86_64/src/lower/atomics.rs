//! Atomic accesses of 128 bits.

use gisel_mir::{Builder, Function, Inst, MemAccess, Ordering, Reg, Type, operands};

use crate::address::Address;
use crate::feature;
use crate::op::*;

const PAIR: Type = Type::I64.with_lanes(2);

/// Intel and AMD promise that a processor with AVX moves an aligned vector of 128 bits in one piece. Without
/// `cmpxchg16b` the updates are the library's, whose lock a plain access would pass by.
pub fn has_whole_pairs(func: &Function) -> bool {
    func.features & feature::AVX != 0 && func.features & feature::CX16 != 0 && !func.no_implicit_float
}

pub fn load_pair(b: &mut Builder, address: Reg, access: MemAccess) -> Reg {
    let [origin, index, layout] = Address::of_pointer(b.func, address).operands();
    let vector = b.value(MOVDQAm, PAIR, operands![origin, index, layout, access]);
    b.cast(G_BITCAST, Type::I128, vector)
}

pub fn store_pair(b: &mut Builder, value: Reg, address: Reg, access: MemAccess) -> Inst {
    let [origin, index, layout] = Address::of_pointer(b.func, address).operands();
    let vector = b.cast(G_BITCAST, PAIR, value);
    let store = b.inst(MOVDQA_STORE, &[], operands![origin, index, layout, vector, access]);
    if access.ordering == Ordering::SeqCst {
        b.inst(MFENCE, &[], &[]);
    }
    store
}

pub fn exchange_pair(b: &mut Builder, inst: Inst) -> Reg {
    let ([_, address, expected, new], access) = (b.func.regs(inst), b.func.operand(inst, 4));
    let [[expected_low, expected_high], [new_low, new_high]] =
        [expected, new].map(|value| b.values(G_UNMERGE_VALUES, [Type::I64; 2], operands![value]));
    let [origin, index, layout] = Address::of_pointer(b.func, address).operands();
    let inputs = operands![origin, index, layout, expected_low, expected_high, new_low, new_high, access];
    let halves = b.values(LOCK_CMPXCHG16B, [Type::I64; 2], inputs);
    b.value_of_regs(G_MERGE_VALUES, Type::I128, &halves)
}
