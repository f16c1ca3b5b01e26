//! What the combiner may know about costs.

use gisel_combine::{CombineTarget, Preference};
use gisel_mir::{Function, MemAccess, MemFlags, Type};

use crate::{feature, memory};

impl CombineTarget for crate::AArch64 {
    fn prefers(&self, func: &Function, preference: Preference, ty: Type) -> bool {
        let is_native_float = || match ty.element() {
            Type::F16 => func.features & feature::FP16 != 0,
            element => matches!(element, Type::F32 | Type::F64),
        };
        match preference {
            Preference::FusedMultiplyAdd | Preference::FloatMinMax => is_native_float(),
            // A multiply-add issues as fast as an addition, and need not wait for the product.
            Preference::AggressiveFusion => true,
            Preference::SplitShifts => ty == Type::I128,
            // Generic MIR that goes back to LLVM keeps the order of its blocks there.
            Preference::FallThrough => func.isa.instructions.is_empty(),
            Preference::BitFieldExtract => matches!(ty, Type::I32 | Type::I64),
            Preference::AnySignExtension | Preference::UnalignedAccess => true,
            _ => false,
        }
    }

    fn is_legal_offset(&self, access: MemAccess, offset: i64) -> bool {
        memory::is_offset(offset, access.bytes().clamp(1, 16).ilog2() as u8)
    }

    fn is_legal_index(&self, access: MemAccess, offset: i64, _applies_first: bool) -> bool {
        memory::is_unscaled_offset(offset) && !access.is_atomic() && !access.flags.contains(MemFlags::NON_TEMPORAL)
    }

    fn widest_copy(&self, func: &Function) -> Type {
        if func.features & feature::NEON != 0 && !func.no_implicit_float { Type::I64.with_lanes(2) } else { Type::I64 }
    }

    fn most_inline_stores(&self, _func: &Function) -> usize {
        16
    }
}
