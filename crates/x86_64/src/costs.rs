//! What the combiner may know about costs.

use gisel_combine::{CombineTarget, Preference};
use gisel_mir::{Function, MemAccess, Type};

use crate::feature;

impl CombineTarget for crate::X86_64 {
    fn prefers(&self, func: &Function, preference: Preference, ty: Type) -> bool {
        match preference {
            Preference::FusedMultiplyAdd => {
                func.features & feature::FMA != 0 && matches!(ty.element(), Type::F32 | Type::F64)
            }
            // Nothing computes on 16-bit floats, so their product would be rounded and extended again.
            Preference::FusionThroughExtension => ty.element() == Type::F32,
            Preference::SplitShifts => ty == Type::I128,
            Preference::UnalignedAccess => true,
            _ => false,
        }
    }

    fn is_legal_offset(&self, _access: MemAccess, offset: i64) -> bool {
        i32::try_from(offset).is_ok()
    }

    fn widest_copy(&self, func: &Function) -> Type {
        if func.no_implicit_float {
            return Type::I64;
        }
        Type::I64.with_lanes(if func.features & feature::AVX2 != 0 { 4 } else { 2 })
    }
}
