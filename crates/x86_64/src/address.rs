//! Memory operands in MIR. Each is three operands: the origin, the index register, and the rest packed in a number.

use gisel_mir::{Anchor, Function, Operand, Reg, Type};

use crate::machine::Memory;

/// The prefix of the segment that a pointer's address space stands for, or zero. Space 258 is `ss`, which starts at 0.
#[inline]
pub fn segment_of(pointer: Type) -> u8 {
    match pointer.address_space() {
        Some(256) => Memory::GS,
        Some(257) => Memory::FS,
        _ => 0,
    }
}

/// How a symbol is relocated: the `modifier` of an [`Operand::Address`].
pub mod modifier {
    /// Its entry in the global offset table.
    pub const GOT: u8 = 1;
    /// Its distance from the thread pointer.
    pub const THREAD_OFFSET: u8 = 2;
    /// The table entry that holds that distance.
    pub const GOT_THREAD_OFFSET: u8 = 3;
    /// The pair of table entries that `__tls_get_addr` takes.
    pub const THREAD_DESCRIPTION: u8 = 4;
}

/// `segment:[origin + (index << shift) + displacement]`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Address {
    /// A register, which may be [`Reg::NONE`], or the address of a slot or symbol.
    pub origin: Operand,
    pub index: Reg,
    pub shift: u8,
    /// The segment's prefix byte, or zero.
    pub segment: u8,
    pub displacement: i32,
}

impl Address {
    #[inline]
    pub const fn from_origin(origin: Operand) -> Address {
        Address { origin, index: Reg::NONE, shift: 0, segment: 0, displacement: 0 }
    }

    #[inline]
    pub const fn at(base: Reg) -> Address {
        Address::from_origin(Operand::reg(base))
    }

    /// What a pointer of the input points at.
    pub fn of_pointer(func: &Function, pointer: Reg) -> Address {
        Address { segment: segment_of(func.ty(pointer)), ..Address::at(pointer) }
    }

    #[inline]
    pub const fn of(anchor: Anchor, offset: i32) -> Address {
        Address::from_origin(Operand::address(anchor, offset))
    }

    pub const fn modified(modifier: u8, anchor: Anchor) -> Address {
        Address::from_origin(Operand::Address { modifier, anchor, offset: 0 })
    }

    #[inline]
    pub fn operands(self) -> [Operand; 3] {
        let layout = i64::from(self.displacement) << 16 | i64::from(self.segment) << 8 | i64::from(self.shift);
        [self.origin, self.index.into(), layout.into()]
    }

    /// The address that `operands` start with.
    #[inline]
    pub fn read(operands: &[Operand]) -> Address {
        let &[origin, Operand::Reg(index, _), Operand::Imm(layout), ..] = operands else {
            unreachable!("a memory operand has three parts")
        };
        Address {
            origin,
            index,
            shift: layout as u8,
            segment: (layout >> 8) as u8,
            displacement: (layout >> 16) as i32,
        }
    }
}
