//! What `td/` says of each instruction: its word, its syntax, and the field that each operand goes in.

use gisel_mir::Opcode;
use gisel_mir::intrinsic::Intrinsic;

use crate::op;

include!(concat!(env!("OUT_DIR"), "/tables.rs"));

pub struct Description {
    pub word: u32,
    /// It belongs to an extension that has no feature bit.
    pub is_optional: bool,
    /// Empty for a pseudo instruction. `$a` is the first operand. Text in parentheses is left out when its operand is 0.
    pub syntax: &'static str,
    /// One for each MIR operand.
    pub fields: &'static [Field],
}

#[derive(Debug, Clone, Copy)]
pub struct Field {
    pub kind: Kind,
    /// Moves the field to its place in the word. It is zero for an operand that the others imply.
    pub multiplier: u32,
}

/// How an operand is written, and how its value becomes a field.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    W,
    X,
    WOrStack,
    XOrStack,
    Scalar {
        bits: u32,
    },
    Vector {
        lanes: u32,
        bits: u32,
    },
    /// One of the first `count` vector registers, with no arrangement.
    Bare {
        count: u8,
    },
    Number {
        least: i32,
        most: i32,
        width: u8,
        scale: u8,
        is_negated: bool,
    },
    Named(&'static [(&'static str, i64)]),
    /// A condition, of which the field holds the opposite.
    Opposite,
    /// A distance in bytes, to an instruction.
    Target {
        width: u8,
    },
    /// A distance to any byte, and to a page.
    Near,
    Page,
    TestedBit,
    /// Twelve bits, which may be shifted left by twelve.
    Arithmetic,
    Logical {
        bits: u32,
    },
    /// The width of a bit field, whose start is the operand before.
    Width {
        bits: u32,
    },
    LeftShift {
        bits: u32,
    },
    /// The shift of an index: 0 or `log`.
    Scaled {
        log: u8,
    },
    /// The eight bits that stand for a float.
    Float {
        is_split: bool,
    },
    SplitByte,
    /// 64 bits, in which each byte is all zeros or all ones.
    ByteMask,
    /// A lane of 2^log bytes, to multiply by, or to load or store.
    Factor {
        log: u8,
    },
    StoredLane {
        log: u8,
    },
    /// An operand of a pseudo instruction.
    Other,
}

impl Kind {
    pub fn is_general(self) -> bool {
        matches!(self, Kind::W | Kind::X | Kind::WOrStack | Kind::XOrStack)
    }

    pub fn is_float(self) -> bool {
        matches!(self, Kind::Scalar { .. } | Kind::Vector { .. } | Kind::Bare { .. })
    }
}

impl Description {
    #[inline]
    pub fn of(opcode: Opcode) -> &'static Description {
        &DESCRIPTIONS[usize::from(opcode.0 - Opcode::FIRST_TARGET)]
    }

    /// Every instruction that has an encoding.
    pub fn all() -> impl Iterator<Item = (Opcode, &'static Description)> {
        (Opcode::FIRST_TARGET..).map(Opcode).zip(&DESCRIPTIONS).filter(|entry| !entry.1.syntax.is_empty())
    }
}

/// A load or store whose addressing mode the emitter picks.
#[derive(Clone, Copy)]
pub struct Access {
    /// It moves 2^log bytes.
    pub log: u8,
    forms: &'static [Opcode],
    /// Does two of them, at neighbouring addresses.
    pub pair: Option<Opcode>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Form {
    Scaled,
    Unscaled,
    Indexed,
    IndexedByWord,
    UpdatesBefore,
    UpdatesAfter,
}

impl Access {
    pub fn form(self, form: Form) -> Opcode {
        self.forms[form as usize]
    }
}

/// What an intrinsic becomes.
#[derive(Debug, Clone, Copy)]
pub enum Action {
    /// The instruction has the same arguments and results, in order. A result that it leaves short is zero-extended.
    Plain(Opcode),
    /// The same, but the result is sign-extended.
    Signed(Opcode),
    /// The last argument picks the lane of the second that stands in each lane of the instruction's second input.
    ByLane(Opcode),
    /// The arguments after the address are the fields of the kind of prefetch.
    Prefetch,
    /// A generic reduction, and how its result is extended.
    Reduce(Opcode, Opcode),
}
