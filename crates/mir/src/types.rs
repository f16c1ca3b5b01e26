//! Value types. Integers, pointers and each float format are told apart, so a value's bank follows from its type.

use std::fmt;

use crate::Bank;

/// The widest integer, and the most lanes in a vector.
pub const MAX_INTEGER_BITS: u32 = 1 << 16;
pub const MAX_LANES: u32 = 1 << 14;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum FloatFormat {
    Half,
    BFloat,
    Single,
    Double,
    X87,
    Quad,
}

impl FloatFormat {
    const ALL: [Self; 6] = [Self::Half, Self::BFloat, Self::Single, Self::Double, Self::X87, Self::Quad];

    pub const fn bits(self) -> u32 {
        [16, 16, 32, 64, 80, 128][self as usize]
    }
}

/// A scalar or vector type, packed so that comparing two is one instruction.
///
/// LLVM's `s32`, a scalar of unknown kind, is the integer type here: float opcodes accept it and take the format
/// from its width. A vector has at least two lanes. Pointers are 64 bits wide in every address space.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Type(u64);

const KIND_NONE: u8 = 0;
const KIND_INTEGER: u8 = 1;
const KIND_POINTER: u8 = 2;
const KIND_MASK: u8 = 3;
const KIND_FIRST_FLOAT: u8 = 4;

impl Type {
    /// The type of physical registers.
    pub const NONE: Type = Type(0);
    pub const I1: Type = Type::int(1);
    pub const I8: Type = Type::int(8);
    pub const I16: Type = Type::int(16);
    pub const I32: Type = Type::int(32);
    pub const I64: Type = Type::int(64);
    pub const I128: Type = Type::int(128);
    pub const PTR: Type = Type::pointer(0);
    pub const F16: Type = Type::float(FloatFormat::Half);
    pub const BF16: Type = Type::float(FloatFormat::BFloat);
    pub const F32: Type = Type::float(FloatFormat::Single);
    pub const F64: Type = Type::float(FloatFormat::Double);
    pub const F80: Type = Type::float(FloatFormat::X87);
    pub const F128: Type = Type::float(FloatFormat::Quad);
    /// A bit for each lane, in a register of its own kind. Only target instructions make and use one.
    pub const MASK: Type = Type::pack(KIND_MASK, 1, 64);

    /// `payload` is the lane width, or a pointer's address space.
    #[inline]
    const fn pack(kind: u8, lanes: u32, payload: u32) -> Type {
        let simple = match kind {
            KIND_POINTER => SimpleType::classify(KIND_INTEGER, lanes, 64),
            _ => SimpleType::classify(kind, lanes, payload),
        };
        Type(simple as u64 | (kind as u64) << 8 | (lanes as u64) << 16 | (payload as u64) << 32)
    }

    #[inline]
    const fn kind(self) -> u8 {
        (self.0 >> 8) as u8
    }

    #[inline]
    const fn payload(self) -> u32 {
        (self.0 >> 32) as u32
    }

    #[inline]
    pub const fn int(bits: u32) -> Type {
        Type::pack(KIND_INTEGER, 1, bits)
    }

    pub const fn pointer(address_space: u32) -> Type {
        Type::pack(KIND_POINTER, 1, address_space)
    }

    pub const fn float(format: FloatFormat) -> Type {
        Type::pack(KIND_FIRST_FLOAT + format as u8, 1, format.bits())
    }

    /// This type's element, `lanes` times. One lane gives the scalar.
    #[inline]
    pub const fn with_lanes(self, lanes: u32) -> Type {
        Type::pack(self.kind(), lanes, self.payload())
    }

    /// The same number of lanes, of `element`.
    #[inline]
    pub const fn with_element(self, element: Type) -> Type {
        element.with_lanes(self.lanes())
    }

    /// The same number of lanes, of `bits`-bit integers.
    #[inline]
    pub const fn with_int_lanes(self, bits: u32) -> Type {
        Type::pack(KIND_INTEGER, self.lanes(), bits)
    }

    /// The integer type of the same shape.
    #[inline]
    pub const fn as_int(self) -> Type {
        self.with_int_lanes(self.lane_bits())
    }

    #[inline]
    pub const fn element(self) -> Type {
        if self.is_vector() { self.with_lanes(1) } else { self }
    }

    /// One for a scalar.
    #[inline]
    pub const fn lanes(self) -> u32 {
        (self.0 >> 16) as u16 as u32
    }

    #[inline]
    pub const fn lane_bits(self) -> u32 {
        if self.is_pointer() { 64 } else { self.payload() }
    }

    #[inline]
    pub const fn bits(self) -> u32 {
        self.lane_bits() * self.lanes()
    }

    /// The bytes that a store writes.
    #[inline]
    pub const fn bytes(self) -> u32 {
        self.bits().div_ceil(8)
    }

    #[inline]
    pub const fn is_vector(self) -> bool {
        self.lanes() > 1
    }

    /// Whether the scalar, or each lane, is an integer.
    #[inline]
    pub const fn is_int(self) -> bool {
        self.kind() == KIND_INTEGER
    }

    /// Whether the scalar, or each lane, is a pointer.
    #[inline]
    pub const fn is_pointer(self) -> bool {
        self.kind() == KIND_POINTER
    }

    /// Whether the scalar, or each lane, is a float.
    #[inline]
    pub const fn is_float(self) -> bool {
        self.kind() >= KIND_FIRST_FLOAT
    }

    pub const fn address_space(self) -> Option<u32> {
        if self.is_pointer() { Some(self.payload()) } else { None }
    }

    /// The format in which a float opcode reads a lane of this type.
    pub const fn float_format(self) -> Option<FloatFormat> {
        Some(match (self.kind(), self.payload()) {
            (KIND_FIRST_FLOAT.., _) => FloatFormat::ALL[(self.kind() - KIND_FIRST_FLOAT) as usize],
            (KIND_INTEGER, 16) => FloatFormat::Half,
            (KIND_INTEGER, 32) => FloatFormat::Single,
            (KIND_INTEGER, 64) => FloatFormat::Double,
            (KIND_INTEGER, 80) => FloatFormat::X87,
            (KIND_INTEGER, 128) => FloatFormat::Quad,
            _ => return None,
        })
    }

    #[inline]
    pub const fn simple(self) -> SimpleType {
        // SAFETY: only `pack` and `NONE` make a type, and both put a `SimpleType` in its low byte. A checked
        // conversion took four instructions in every look-up of a table.
        unsafe { std::mem::transmute::<u8, SimpleType>(self.0 as u8) }
    }

    #[inline]
    pub const fn bank(self) -> Bank {
        match self.kind() {
            _ if self.is_float() || self.is_vector() => Bank::Float,
            KIND_MASK => Bank::Mask,
            _ => Bank::General,
        }
    }
}

impl fmt::Display for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.kind() {
            _ if self.is_vector() => write!(f, "<{} x {}>", self.lanes(), self.element()),
            KIND_NONE => f.write_str("none"),
            KIND_INTEGER => write!(f, "i{}", self.payload()),
            KIND_POINTER => write!(f, "p{}", self.payload()),
            KIND_MASK => write!(f, "m{}", self.payload()),
            _ if *self == Type::BF16 => f.write_str("bf16"),
            _ => write!(f, "f{}", self.payload()),
        }
    }
}

impl fmt::Debug for Type {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

macro_rules! simple_types {
    ($($name:ident = ($kind:literal, $lanes:literal, $bits:literal),)*) => {
        /// The types that a register can hold, numbered for table look-ups. A pointer counts as `I64`.
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[repr(u8)]
        pub enum SimpleType {
            Other,
            $($name,)*
        }

        impl SimpleType {
            /// A set of them is one word.
            pub const LIMIT: usize = u64::BITS as usize;
            pub const COUNT: usize = [Self::Other, $(Self::$name,)*].len();
            pub const ALL: [SimpleType; Self::COUNT] = [Self::Other, $(Self::$name,)*];

            const fn classify(kind: u8, lanes: u32, bits: u32) -> SimpleType {
                match (kind, lanes, bits) {
                    $(($kind, $lanes, $bits) => Self::$name,)*
                    _ => Self::Other,
                }
            }

            #[inline]
            pub const fn ty(self) -> Type {
                const TYPES: [Type; SimpleType::COUNT] = [Type::NONE, $(Type::pack($kind, $lanes, $bits),)*];
                TYPES[self as usize]
            }
        }
    };
}

simple_types! {
    I1 = (1, 1, 1), I8 = (1, 1, 8), I16 = (1, 1, 16), I32 = (1, 1, 32), I64 = (1, 1, 64), I128 = (1, 1, 128),
    F16 = (4, 1, 16), BF16 = (5, 1, 16), F32 = (6, 1, 32), F64 = (7, 1, 64), F80 = (8, 1, 80), F128 = (9, 1, 128),
    V8I8 = (1, 8, 8), V4I16 = (1, 4, 16), V2I32 = (1, 2, 32), V4F16 = (4, 4, 16), V2F32 = (6, 2, 32),
    V16I8 = (1, 16, 8), V8I16 = (1, 8, 16), V4I32 = (1, 4, 32), V2I64 = (1, 2, 64),
    V8F16 = (4, 8, 16), V4F32 = (6, 4, 32), V2F64 = (7, 2, 64),
    V32I8 = (1, 32, 8), V16I16 = (1, 16, 16), V8I32 = (1, 8, 32), V4I64 = (1, 4, 64),
    V8F32 = (6, 8, 32), V4F64 = (7, 4, 64), V16F16 = (4, 16, 16),
    V64I8 = (1, 64, 8), V32I16 = (1, 32, 16), V16I32 = (1, 16, 32), V8I64 = (1, 8, 64),
    V16F32 = (6, 16, 32), V8F64 = (7, 8, 64),
    M64 = (3, 1, 64),
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn simple_types_round_trip() {
        for simple in SimpleType::ALL {
            assert_eq!(simple.ty().simple(), simple);
        }
        assert_eq!(Type::F32.with_lanes(4).simple(), SimpleType::V4F32);
        assert_eq!(Type::PTR.with_lanes(2).simple(), SimpleType::V2I64);
        assert_eq!(Type::int(33).simple(), SimpleType::Other);
    }

    #[test]
    fn types_print_their_kind() {
        assert_eq!(Type::BF16.with_lanes(3).to_string(), "<3 x bf16>");
        assert_eq!(Type::pointer(1).as_int().to_string(), "i64");
    }
}
