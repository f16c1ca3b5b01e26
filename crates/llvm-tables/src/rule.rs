//! A rule of a match table: checks on the instruction at hand and those that feed it, then actions.

use gisel_rules::target::{Type, Types};
use gisel_tablegen::Record;

pub struct Rule<'a> {
    pub record: Record<'a>,
    /// The number that comments and coverage know it by.
    pub id: usize,
    pub checks: Vec<Check<'a>>,
    /// The last one ends the match.
    pub actions: Vec<Action<'a>>,
    /// What breaks ties between rules. See [`crate::priority`].
    pub priority: Vec<u32>,
    /// How many operands of the root it describes.
    pub operand_count: usize,
}

/// An operand of a matched instruction. The root is instruction 0, and others are numbered as they are recorded.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Default, Debug)]
pub struct Place {
    pub insn: u32,
    pub operand: u32,
}

/// A low-level type. The order is that of their numbers in a table.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub enum Llt {
    Pointer { address_space: u32, bits: u32 },
    Scalar { bits: u32 },
    Vector { is_scalable: bool, count: u32, bits: u32 },
}

impl Llt {
    /// Integers and floats of one size are one type, and a vector of one element is that element.
    pub fn of(ty: Type, types: &Types) -> Option<Llt> {
        let info = &types[ty];
        match info.vector {
            Some((count, _)) if count > 1 || info.is_scalable => {
                Some(Llt::Vector { is_scalable: info.is_scalable, count, bits: info.scalar_bits() })
            }
            _ => (info.is_integer || info.is_float).then_some(Llt::Scalar { bits: info.bits }),
        }
    }

    pub fn total_bits(self) -> u32 {
        match self {
            Llt::Pointer { bits, .. } | Llt::Scalar { bits } => bits,
            Llt::Vector { count, bits, .. } => count * bits,
        }
    }
}

/// A type that is known now, or one that [`Test::RecordType`] saves during the match.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum TypeRef {
    Known(Llt),
    Recorded(u32),
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Check<'a> {
    /// The operand is 0 for a test of the whole instruction or of the rule.
    pub at: Place,
    pub test: Test<'a>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Test<'a> {
    // Of the rule.
    Features(u32),
    RuleEnabled(u32),
    SafeToFold {
        count: u32,
    },
    // Of an instruction.
    Opcode(Record<'a>),
    IsBuildVector,
    /// It is `implied` if the opcode takes a fixed number.
    OperandCount {
        count: u32,
        implied: bool,
    },
    OperandsAtLeast(u32),
    OperandsAtMost(u32),
    ConstantPredicate(ImmediateKind, Record<'a>),
    Ordering(Strength, AtomicOrdering),
    MemorySize {
        bytes: u32,
    },
    MemoryAsWideAsValue,
    MemoryNarrowerThanValue,
    /// Those in the fragment's `AddressSpaces`.
    AddressSpace(Record<'a>),
    Alignment(u8),
    AllOnes,
    AllZeros,
    NoUse,
    OneUse,
    FragmentCode(Record<'a>),
    CombinerCode(u32),
    /// The flags are a C++ expression.
    Flags {
        all_set: bool,
        flags: Text,
    },
    // Of an operand.
    Type(Llt),
    /// A pointer of that size, or of any if it is 0.
    AnyPointer {
        bits: u32,
    },
    Bank(Text),
    Complex {
        renderer: u32,
        matcher: Record<'a>,
    },
    /// A register that a constant defines.
    Constant(i64),
    /// A number in the operand itself.
    Literal(i64),
    /// The `CondCode`'s float or integer predicate.
    Comparison {
        is_float: bool,
        code: Record<'a>,
    },
    Intrinsic(Record<'a>),
    IsBlock,
    IsImmediate,
    ImmediatePredicate(ImmediateKind, Record<'a>),
    LeafCode(Record<'a>),
    SameAs {
        other: Place,
        through_copies: bool,
    },
    CanReplaceWith(Place),
    /// Records the instruction that defines the operand as number `insn`.
    Defined {
        insn: u32,
        through_copies: bool,
    },
    RecordOperand {
        slot: u32,
    },
    RecordType {
        slot: u32,
    },
}

impl<'a> Test<'a> {
    /// As a check that concerns no one instruction.
    pub fn of_rule(self) -> Check<'a> {
        Check { at: Place::default(), test: self }
    }
}

/// A piece of C++, by its place in the list that goes with a table.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub struct Text(pub u32);

/// How a predicate wants its immediate.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum ImmediateKind {
    I64,
    APInt,
    APFloat,
}

impl ImmediateKind {
    pub fn name(self) -> &'static str {
        match self {
            ImmediateKind::I64 => "I64",
            ImmediateKind::APInt => "APInt",
            ImmediateKind::APFloat => "APFloat",
        }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum Strength {
    Exactly,
    AtLeast,
    Below,
}

/// Named as in C++.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug)]
pub enum AtomicOrdering {
    NotAtomic,
    Unordered,
    Monotonic,
    Acquire,
    Release,
    AcquireRelease,
    SequentiallyConsistent,
}

/// New instructions have numbers of their own, apart from the matched ones'.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Action<'a> {
    Build {
        new: u32,
        opcode: Record<'a>,
    },
    /// Makes the root new instruction 0 by changing its opcode.
    Mutate {
        opcode: Record<'a>,
    },
    Add {
        new: u32,
        operand: Render<'a>,
    },
    MarkImplicitDefDead {
        new: u32,
        index: u32,
    },
    /// From the first `count` matched instructions.
    MergeMemoryOperands {
        new: u32,
        count: u32,
    },
    CopyFlags {
        new: u32,
        from: u32,
    },
    ChangeFlags {
        new: u32,
        set: bool,
        flags: Text,
    },
    MakeTemporary {
        temporary: u32,
        ty: TypeRef,
    },
    BuildConstant {
        temporary: u32,
        value: i64,
    },
    ConstrainToClass {
        new: u32,
        operand: u32,
        class: Text,
    },
    ConstrainToDefinition {
        new: u32,
    },
    Replace {
        old: Place,
        with: Place,
    },
    ReplaceWithTemporary {
        old: Place,
        temporary: u32,
    },
    CountCoverage {
        rule: u32,
    },
    Done,
    EraseRootAndDone,
    RunCodeAndDone(u32),
}

/// An operand of a new instruction.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Render<'a> {
    Copy(Place),
    /// That operand and all after it.
    CopyRemaining(Place),
    CopyOrZero {
        from: Place,
        zero: Record<'a>,
    },
    CopySubRegister {
        from: Place,
        index: u32,
    },
    ConstantOf {
        insn: u32,
    },
    FloatConstantOf {
        insn: u32,
    },
    /// A `Register` or `zero_reg`.
    Register(Record<'a>, Access),
    ImplicitDeadDef(Record<'a>),
    ImplicitUse(Record<'a>),
    Temporary(u32, Access),
    TemporarySubRegister {
        temporary: u32,
        index: Record<'a>,
    },
    Immediate(i64),
    TypedImmediate(TypeRef, i64),
    Intrinsic(Record<'a>),
    Complex {
        renderer: u32,
    },
    ComplexPart {
        renderer: u32,
        part: u32,
        sub_register: Option<u32>,
    },
    /// A `GICustomOperandRenderer` given an instruction, or one operand of it.
    Custom {
        insn: u32,
        renderer: Record<'a>,
    },
    CustomOperand {
        from: Place,
        renderer: Record<'a>,
    },
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub enum Access {
    Use,
    Def,
    DeadDef,
}
