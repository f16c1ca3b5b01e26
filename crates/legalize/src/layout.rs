//! How a value of each type is carried in the target's registers.

use gisel_mir::Type;

use super::rewriter::Rewriter;

/// The width of a general register.
pub(super) const LIMB_BITS: u32 = 64;

/// Bits and lanes that the parts have beyond the value's own are undefined.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Layout {
    Register,
    /// A narrow integer, or a 16-bit float, in the low bits of this integer type.
    Promoted(Type),
    /// A wide integer as this many `i64`s, lowest first.
    Limbs(u32),
    /// A vector in this many registers of a vector type with the same element.
    Vectors(Type, u32),
    /// A vector as its elements, which have a layout of their own.
    Scalars,
    /// `<N x i1>` as a vector of `N` wider integers, each all ones or zero. Their width varies from value to value.
    Mask,
}

impl Layout {
    /// The type and number of the parts of a `ty`. Masks have no fixed part type.
    pub fn parts(self, ty: Type) -> (Type, u32) {
        match self {
            Layout::Register | Layout::Mask => (ty, 1),
            Layout::Promoted(carrier) => (carrier, 1),
            Layout::Limbs(count) => (Type::I64, count),
            Layout::Vectors(part, count) => (part, count),
            Layout::Scalars => (ty.element(), ty.lanes()),
        }
    }
}

impl Rewriter<'_> {
    #[inline]
    pub fn is_register(&self, ty: Type) -> bool {
        self.env.legality.is_register_type(ty)
    }

    pub(super) fn layout(&self, ty: Type) -> Layout {
        if self.is_register(ty) {
            Layout::Register
        } else if ty.is_vector() {
            self.vector_layout(ty)
        } else if ty.bits() <= LIMB_BITS {
            Layout::Promoted(Type::int(ty.bits().next_power_of_two().max(8)))
        } else {
            Layout::Limbs(ty.bits().div_ceil(LIMB_BITS))
        }
    }

    fn vector_layout(&self, ty: Type) -> Layout {
        if ty.lane_bits() == 1 {
            return Layout::Mask;
        }
        let mut sizes = self.vector_types(ty.element());
        let fitting = sizes.clone().find(|part| part.lanes() >= ty.lanes());
        match fitting.or_else(|| sizes.next_back()) {
            Some(part) => Layout::Vectors(part, ty.lanes().div_ceil(part.lanes())),
            None => Layout::Scalars,
        }
    }

    /// The register types that are vectors of `element`, from the smallest.
    pub fn vector_types(&self, element: Type) -> impl DoubleEndedIterator<Item = Type> + Clone {
        let lanes = [64, 128, 256, 512].into_iter().map(move |bits| bits / element.bits()).filter(|&lanes| lanes > 1);
        lanes.map(move |lanes| element.with_lanes(lanes)).filter(|&ty| self.is_register(ty))
    }

    /// The type of the registers that hold `ty`, if it is a vector that lives in vector registers.
    pub(super) fn vector_part(&self, ty: Type) -> Option<Type> {
        match self.layout(ty) {
            Layout::Register if ty.is_vector() => Some(ty),
            Layout::Vectors(part, _) => Some(part),
            _ => None,
        }
    }
}
