//! One machine instruction with all its operands known, which the emitter and the inline assembler both build and
//! which is then encoded or printed.

mod encode;
mod evex;
mod intel;
mod print;

use gisel_mir::{Opcode, Operand};

pub use encode::{Encoded, encode, encode_into};
pub use evex::{Control, memory_unit};
pub use intel::{SIZES, print_intel};
pub use print::{general_name, print};

/// The conditions, in the order of their encodings.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Condition {
    Overflow,
    NoOverflow,
    Below,
    AboveOrEqual,
    Equal,
    NotEqual,
    BelowOrEqual,
    Above,
    Sign,
    NoSign,
    Parity,
    NoParity,
    Less,
    GreaterOrEqual,
    LessOrEqual,
    Greater,
}

impl Condition {
    pub const ALL: [Condition; 16] = {
        use Condition::*;
        [
            Overflow,
            NoOverflow,
            Below,
            AboveOrEqual,
            Equal,
            NotEqual,
            BelowOrEqual,
            Above,
            Sign,
            NoSign,
            Parity,
            NoParity,
            Less,
            GreaterOrEqual,
            LessOrEqual,
            Greater,
        ]
    };

    /// The condition that an immediate operand holds.
    #[inline]
    pub fn from_number(number: i64) -> Condition {
        Self::ALL[number as usize % 16]
    }

    #[inline]
    pub fn inverse(self) -> Condition {
        Self::from_number(self as i64 ^ 1)
    }

    pub fn name(self) -> &'static str {
        ["o", "no", "b", "ae", "e", "ne", "be", "a", "s", "ns", "p", "np", "l", "ge", "le", "g"][self as usize]
    }
}

impl From<Condition> for Operand {
    fn from(condition: Condition) -> Operand {
        Operand::Imm(condition as i64)
    }
}

/// `segment:[base + index << shift + displacement]`. Registers go by their numbers.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Memory {
    pub base: u8,
    pub index: u8,
    pub shift: u8,
    /// The segment's prefix byte, or zero.
    pub segment: u8,
    pub displacement: i32,
}

impl Memory {
    /// No base or no index. It has none of the bits that prefixes take from a register's number.
    pub const NONE: u8 = 0x10;
    /// The base that stands for the address of the next instruction.
    pub const RIP: u8 = 0x20;
    /// Added to the number of a vector that is the index.
    pub const VECTOR: u8 = 0x20;
    pub const FS: u8 = 0x64;
    pub const GS: u8 = 0x65;

    #[inline]
    pub const fn at(base: u8, displacement: i32) -> Memory {
        Memory { base, index: Memory::NONE, shift: 0, segment: 0, displacement }
    }

    /// The shorter form of an address that has no base.
    pub fn with_index_as_base(self) -> Memory {
        match self.shift {
            0 => Memory { base: self.index, index: Memory::NONE, ..self },
            1 => Memory { base: self.index, shift: 0, ..self },
            _ => self,
        }
    }
}

/// Which field the linker fills in. That field has its long form, and holds zero.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Symbolic {
    Neither,
    Displacement,
    Immediate,
}

/// The fields that the opcode does not have are zero.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Code {
    pub opcode: Opcode,
    pub reg: u8,
    pub rm: u8,
    pub vvvv: u8,
    pub condition: u8,
    pub control: Control,
    pub symbolic: Symbolic,
    pub memory: Memory,
    pub immediate: i64,
}

impl Code {
    /// Added to the number of `rax` to `rbx`, it gives `ah` to `bh`.
    pub const HIGH_BYTE: u8 = 0x14;

    #[inline]
    pub const fn new(opcode: Opcode) -> Code {
        let memory = Memory::at(Memory::NONE, 0);
        let (control, symbolic) = (Control(0), Symbolic::Neither);
        Code { opcode, reg: 0, rm: 0, vvvv: 0, condition: 0, control, symbolic, memory, immediate: 0 }
    }

    /// For an instruction with a VEX prefix, whether it has a register that only EVEX can name.
    #[inline]
    pub const fn has_far_register(&self) -> bool {
        (self.reg | self.rm | self.vvvv) & 16 != 0
    }

    #[inline]
    pub const fn registers(opcode: Opcode, reg: u8, rm: u8) -> Code {
        Code { reg, rm, ..Code::new(opcode) }
    }

    #[inline]
    pub const fn with_memory(opcode: Opcode, reg: u8, memory: Memory) -> Code {
        Code { reg, memory, ..Code::new(opcode) }
    }

    #[inline]
    pub const fn with_immediate(opcode: Opcode, rm: u8, immediate: i64) -> Code {
        Code { rm, immediate, ..Code::new(opcode) }
    }
}
