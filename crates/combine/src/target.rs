//! What the combiner asks of a target. Every answer is about cost: none can make a rewrite wrong.

use gisel_mir::{Function, MemAccess, Type};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Stage {
    /// Also before legalization. Rules make code simple, and leave the forms that a target prefers for later.
    Optimizing,
    BeforeLegalization,
    /// Rules create only legal instructions.
    AfterLegalization,
}

/// A form that is better on some targets and worse on others. Rules ask with `(prefers "FusedMultiplyAdd", $x)`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Preference {
    /// `G_FMA` over a multiplication and an addition that may be contracted.
    FusedMultiplyAdd,
    /// The same, even where the product is needed anyway.
    AggressiveFusion,
    /// The same, where the product would have to be extended to this type first.
    FusionThroughExtension,
    /// `G_UBFX` and `G_SBFX` with constant positions over shifts and masks.
    BitFieldExtract,
    /// Branches that fall through when their condition fails. It suits a pipeline that keeps the order of blocks.
    FallThrough,
    /// `G_SEXT_INREG` of any width over two shifts. Widths 8, 16 and 32 are always preferred.
    AnySignExtension,
    /// `G_FMINNUM`, `G_FMINIMUM` and their maximums over a compare and a select.
    FloatMinMax,
    /// Shifts of this type's halves over a shift of the whole by half its width or more.
    SplitShifts,
    /// One unaligned access of this type over several narrower ones.
    UnalignedAccess,
}

impl Preference {
    /// In the order of `gisel_rules::combine::PREFERENCES`.
    pub(crate) const ALL: [Preference; 9] = [
        Self::FusedMultiplyAdd,
        Self::AggressiveFusion,
        Self::FusionThroughExtension,
        Self::BitFieldExtract,
        Self::FallThrough,
        Self::AnySignExtension,
        Self::FloatMinMax,
        Self::SplitShifts,
        Self::UnalignedAccess,
    ];
}

/// The defaults suit a plain load-store machine.
pub trait CombineTarget {
    fn prefers(&self, _func: &Function, _preference: Preference, _ty: Type) -> bool {
        false
    }

    /// Whether an access can add `offset` to its base register at no cost.
    fn is_legal_offset(&self, _access: MemAccess, offset: i64) -> bool {
        i16::try_from(offset).is_ok()
    }

    /// Whether an access can also advance its base register by `offset`, before or after it is made.
    /// Asked after legalization, of indexed loads and stores that are legal.
    fn is_legal_index(&self, _access: MemAccess, _offset: i64, _applies_first: bool) -> bool {
        false
    }

    /// The widest type with which to copy or fill memory.
    fn widest_copy(&self, _func: &Function) -> Type {
        Type::I64
    }

    /// The most stores that may replace a call of `memcpy`, `memmove` or `memset`.
    fn most_inline_stores(&self, _func: &Function) -> usize {
        8
    }
}
