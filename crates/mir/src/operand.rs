//! Operands.

use crate::{
    Anchor, Block, CallSite, FloatPredicate, InlineAsm, IntPredicate, MemAccess, Name, PackedRegSet, PhysReg, Reg,
    RegSet, ShuffleMask,
};

/// Where the register allocator may put a register operand. Uses are read before results are written.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Constraint {
    Any,
    Fixed(PhysReg),
    /// A result that overwrites the operand with this index.
    Tied(u8),
    /// A result written before the uses are read, so it shares a register with none of them.
    Early,
    FixedEarly(PhysReg),
}

/// An instruction lists its results first, as `Reg` operands, and then everything else.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
#[repr(u8)]
pub enum Operand {
    Reg(Reg, Constraint),
    Imm(i64),
    /// A block, and on a branch how often the edge is taken relative to its siblings. All zeros mean unknown.
    Block(Block, u32),
    /// `modifier` is the target's: it selects a relocation, such as a page or a GOT entry. Zero is the plain address.
    Address {
        modifier: u8,
        anchor: Anchor,
        offset: i32,
    },
    IntPredicate(IntPredicate),
    FloatPredicate(FloatPredicate),
    Mem(MemAccess),
    Mask(ShuffleMask),
    Call(CallSite),
    Asm(InlineAsm),
    /// An intrinsic's full name, or text that MIR input carries through.
    Name(Name),
    /// Registers overwritten after the uses are read.
    Clobbers(PackedRegSet),
}

impl Operand {
    #[inline]
    pub const fn reg(reg: Reg) -> Operand {
        Operand::Reg(reg, Constraint::Any)
    }

    #[inline]
    pub const fn fixed(reg: Reg, place: PhysReg) -> Operand {
        Operand::Reg(reg, Constraint::Fixed(place))
    }

    #[inline]
    pub const fn address(anchor: Anchor, offset: i32) -> Operand {
        Operand::Address { modifier: 0, anchor, offset }
    }

    #[inline]
    pub fn clobbers(regs: RegSet) -> Operand {
        Operand::Clobbers(PackedRegSet::new(regs))
    }

    #[inline]
    pub const fn as_reg(&self) -> Option<Reg> {
        if let Operand::Reg(reg, _) = *self { Some(reg) } else { None }
    }

    #[inline]
    pub const fn as_imm(&self) -> Option<i64> {
        if let Operand::Imm(value) = *self { Some(value) } else { None }
    }

    #[inline]
    pub const fn as_block(&self) -> Option<Block> {
        if let Operand::Block(block, _) = *self { Some(block) } else { None }
    }
}

macro_rules! operand_from {
    ($($source:ty => $make:expr,)*) => {$(
        impl From<$source> for Operand {
            #[inline]
            fn from(value: $source) -> Operand {
                $make(value)
            }
        }
    )*};
}

operand_from! {
    Reg => Operand::reg,
    PhysReg => |reg: PhysReg| Operand::reg(reg.reg()),
    i64 => Operand::Imm,
    Block => |block| Operand::Block(block, 0),
    IntPredicate => Operand::IntPredicate,
    FloatPredicate => Operand::FloatPredicate,
    MemAccess => Operand::Mem,
}

/// A slice of operands from anything that converts to one: `operands![base, 8, access]`.
#[macro_export]
macro_rules! operands {
    ($($operand:expr),* $(,)?) => { &[$($crate::Operand::from($operand)),*] };
}

/// Edge weights that add up to at most this are guesses. Larger ones come from a profile or a hint in the source.
pub const GUESSED_WEIGHT_TOTAL: u32 = 32;
