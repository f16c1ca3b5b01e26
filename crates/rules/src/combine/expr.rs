//! The pure language of conditions and computed constants. Every operation is total and has SMT-LIB's meaning.
//!
//! `Combine.td` defines the rest, such as `is_power_of_two`, in these terms, and the reader expands it.

use super::{FlagSet, InstId, TypeId, ValueId};

/// How many bits a number has. Arithmetic wraps.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Sort {
    /// As many as a lane of this type.
    Lane(TypeId),
    /// 128: the sort of widths, counts and immediates.
    Wide,
}

#[derive(Debug, Clone, PartialEq)]
pub struct Number {
    pub sort: Sort,
    pub term: Term,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Term {
    /// Sign-extended or truncated to the sort.
    Literal(i64),
    /// The bits of this number in the sort's float format. It is zero, infinite, or normal and exact in all formats.
    Float(f64),
    /// The bits of a constant or an immediate of the pattern.
    Value(ValueId),
    /// Wide.
    Width(TypeId),
    /// Any mask of bits that are zero in the value unless it is poison. It is the same mask each time it is asked
    /// for, and no bit is in both masks.
    KnownZeros(ValueId),
    KnownOnes(ValueId),
    /// Wide: any count from 1 to the width such that so many top bits are equal, unless the value is poison.
    SignBits(ValueId),
    /// Both operands have the sort of the result, except that a shift's amount is wide.
    Binary(BinaryOp, Box<Number>, Box<Number>),
    /// Wide, of an operand of any sort. Zero has as many leading and trailing zeros as it has bits.
    Count(CountOp, Box<Number>),
    /// Zero-extends or truncates an operand of any sort.
    Unsigned(Box<Number>),
    /// Sign-extends or truncates.
    Signed(Box<Number>),
    If(Box<Condition>, Box<Number>, Box<Number>),
}

/// A shift by the width or more shifts everything out. `x / 0` is all ones, and `x % 0` is `x`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum BinaryOp {
    Add,
    Sub,
    Mul,
    UDiv,
    URem,
    And,
    Or,
    Xor,
    Shl,
    LShr,
    AShr,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum CountOp {
    LeadingZeros,
    TrailingZeros,
    Ones,
}

#[derive(Debug, Clone, PartialEq)]
pub enum Predicate {
    /// An index into `IntPredicate::ALL`: eq ne ugt uge ult ule sgt sge slt sle.
    Int(u8),
    /// An index into `FloatPredicate::ALL`.
    Float(u8),
    /// A predicate of the pattern.
    Value(ValueId),
    Inverse(Box<Predicate>),
    Swapped(Box<Predicate>),
    /// The float predicate that holds when both do: the bitwise and of their indices.
    Both(Box<Predicate>, Box<Predicate>),
    Either(Box<Predicate>, Box<Predicate>),
}

#[derive(Debug, Clone, PartialEq)]
pub enum Condition {
    /// An integer predicate on two numbers of one sort.
    Compare(Predicate, Number, Number),
    SamePredicate(Predicate, Predicate),
    /// The instruction has all of these flags.
    HasFlags(InstId, FlagSet),
    /// If true, the value is neither poison nor `undef`. If false, nothing follows.
    NeverPoison(ValueId),
    /// If true, the value is poison or no NaN. If false, nothing follows.
    NeverNan(ValueId),
    /// If true, nothing reads this result of the root, so whatever replaces it refines it.
    Unused(ValueId),
    /// A question of cost. A proof allows for either answer.
    Hint(Hint),
    Not(Box<Condition>),
    /// True if empty.
    All(Vec<Condition>),
    Any(Vec<Condition>),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Hint {
    /// The value has one use, and is computed in the root's block.
    OneUse(ValueId),
    IsConstant(ValueId),
    IsVector,
    /// The root is only there to decide a branch, perhaps with other conditions.
    DecidesBranch,
    /// The root is an address, or is added to one, perhaps scaled.
    FeedsAddress,
    BeforeLegalization,
    /// The optimiser is running the rules, and wants code that is easy to analyse.
    Optimizing,
    /// The target selects this opcode with the value's type.
    Legal(String, ValueId),
    /// The target has this `Preference` for the value's type.
    Prefers(String, ValueId),
    /// The root adds the second constant to a pointer. Adding the first as well costs no access its addressing mode.
    KeepsAddressing(ValueId, ValueId),
}

/// The questions that [`Hint::Prefers`] can ask: the variants of `gisel_combine::Preference`.
pub const PREFERENCES: [&str; 9] = [
    "FusedMultiplyAdd",
    "AggressiveFusion",
    "FusionThroughExtension",
    "BitFieldExtract",
    "FallThrough",
    "AnySignExtension",
    "FloatMinMax",
    "SplitShifts",
    "UnalignedAccess",
];
