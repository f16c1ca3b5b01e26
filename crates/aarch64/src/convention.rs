//! AAPCS64, the procedure call standard.

use gisel_legalize::calls::{Abi, CallingConvention, SaveArea};
use gisel_legalize::calls::{load_field, stack_argument, store_field};
use gisel_mir::op::*;
use gisel_mir::{Bank, Builder, Convention, Function, IntPredicate, Reg, RegSet, Type};

use crate::reg::*;
use crate::{ISA, placement};

pub const ALLOCATABLE: RegSet = ISA.classes[0].members.union(ISA.classes[1].members);
/// Calls keep only the low eight bytes of these.
pub const HALF_PRESERVED: RegSet = RegSet::run(V8, V15);
const VOLATILE: RegSet = RegSet::run(X0, X18).union(RegSet::run(V0, V31)).without(HALF_PRESERVED);
const NEVER_PRESERVED: RegSet = VOLATILE.without(RegSet::run(X9, X15));

pub const C: Abi = Abi {
    general_arguments: placement::GENERAL_ARGUMENTS,
    float_arguments: placement::FLOAT_ARGUMENTS,
    place_arguments: placement::arguments,
    place_results: placement::results,
    returned_address: None,
    float_count: None,
    unnamed_extra: Some(X8),
    one_lane_piece: placement::one_lane_piece,
    pads_integer_vectors: false,
    scratch: VOLATILE,
    clobbers: VOLATILE,
    tail_callee: X17,
    exception: [X0, X1],
    list_bytes: 32,
    is_positional: false,
    extends_arguments: true,
    popped_bytes: None,
};

/// LLVM's prologue overwrites x9 when it realigns the stack, so a caller does not rely on that.
const PRESERVE_MOST: Abi = Abi { scratch: NEVER_PRESERVED, clobbers: NEVER_PRESERVED.union(RegSet::single(X9)), ..C };

const TAIL: Abi = Abi { popped_bytes: Some(|bytes| bytes.next_multiple_of(16)), ..C };

const PRESERVE_NONE: Abi =
    Abi { place_arguments: placement::preserve_none_arguments, scratch: ALLOCATABLE, clobbers: ALLOCATABLE, ..C };

const GHC: Abi = Abi { place_arguments: placement::ghc_arguments, ..PRESERVE_NONE };

/// The fields of a `va_list`: the next argument on the stack, and for each bank the end of its saved registers and
/// how far before that the next one is.
const STACK: i64 = 0;
const TOPS: [i64; 2] = [8, 16];
const OFFSETS: [i64; 2] = [24, 28];

impl CallingConvention for crate::AArch64 {
    fn abi(&self, convention: Convention) -> Option<&Abi> {
        match convention {
            Convention::C | Convention::Fast | Convention::Cold => Some(&C),
            Convention::PreserveMost => Some(&PRESERVE_MOST),
            Convention::TAIL => Some(&TAIL),
            Convention::PRESERVE_NONE => Some(&PRESERVE_NONE),
            Convention::GHC => Some(&GHC),
            Convention::PreserveAll | Convention::Other(_) => None,
        }
    }

    /// Linkers turn the branch into a no-op, after which a jump would run on into the next function.
    fn may_jump_to_weak_symbols(&self) -> bool {
        false
    }

    fn start_list(&self, b: &mut Builder, list: Reg, area: SaveArea) {
        store_field(b, list, STACK, area.stack);
        let mut end = 0;
        for (bank, (used, bytes)) in [(area.general_used, 8), (area.float_used, 16)].into_iter().enumerate() {
            end += 8 * bytes;
            let (top, offset) = (b.offset(area.registers, end), b.int(Type::I32, (i64::from(used.min(8)) - 8) * bytes));
            store_field(b, list, TOPS[bank], top);
            store_field(b, list, OFFSETS[bank], offset);
        }
    }

    fn next_in_list(&self, b: &mut Builder, list: Reg, ty: Type) -> Option<Reg> {
        let (size, bank) = (i64::from(ty.bytes().next_multiple_of(8)), ty.bank() as usize);
        let stack = load_field(b, list, STACK, Type::PTR);
        let (on_stack, after) = stack_argument(b, stack, size)?;
        let mut offset = load_field(b, list, OFFSETS[bank], Type::I32);
        if size == 16 {
            let raised = b.binary_imm(G_ADD, offset, 15);
            offset = b.binary_imm(G_AND, raised, -16);
        }
        let fits = b.icmp_imm(IntPredicate::Slt, offset, 0);
        let next = b.binary_imm(G_ADD, offset, if ty.bank() == Bank::Float { 16 } else { size });
        let (top, distance) = (load_field(b, list, TOPS[bank], Type::PTR), b.cast(G_SEXT, Type::I64, offset));
        let saved = b.ptr_add(top, distance);
        let (offset, stack) = (b.select(fits, next, offset), b.select(fits, stack, after));
        store_field(b, list, OFFSETS[bank], offset);
        store_field(b, list, STACK, stack);
        Some(b.select(fits, saved, on_stack))
    }
}

/// The registers that `func` has to leave as it found them.
pub fn saved_by(func: &Function) -> RegSet {
    ALLOCATABLE - crate::AArch64.abi(func.signature.convention).map_or(VOLATILE, |abi| abi.scratch)
}
