//! Addresses in MIR. An access has three operands for one: a base, an offset and a mode.
//!
//! The base is a register, a slot or a symbol near the code. The offset is a number, or after a register an index
//! register, which the mode may extend and scale.

use gisel_mir::{Operand, Reg};

/// What an address operand asks of the linker, in place of the plain address.
pub mod modifier {
    /// The entry of the global offset table that holds the address.
    pub const TABLE: u8 = 1;
    /// The entry that holds the distance from the thread pointer.
    pub const TABLE_THREAD_OFFSET: u8 = 2;
    /// The upper and the lower twelve bits of that distance.
    pub const THREAD_OFFSET_HIGH: u8 = 3;
    pub const THREAD_OFFSET_LOW: u8 = 4;
}

/// How an operand is extended, by its encoding.
pub mod extension {
    pub const ZERO_WORD: i64 = 2;
    /// Added to that for a zero extension.
    pub const SIGNED: i64 = 4;
}

#[derive(Clone, Copy)]
pub struct Index {
    pub reg: Reg,
    /// Present if only its low word counts.
    pub extension: Option<i64>,
    /// It is multiplied by the size of the access.
    pub is_scaled: bool,
}

impl Index {
    pub fn after(self, base: Reg) -> [Operand; 3] {
        [base.into(), self.reg.into(), Operand::Imm(self.extension.unwrap_or(0) << 1 | i64::from(self.is_scaled))]
    }

    pub fn read(reg: Reg, mode: i64) -> Index {
        Index { reg, extension: (mode > 1).then_some(mode >> 1), is_scaled: mode & 1 != 0 }
    }
}

pub fn at_offset(base: Operand, offset: i64) -> [Operand; 3] {
    [base, Operand::Imm(offset), Operand::Imm(0)]
}

/// Whether the form with a scaled offset holds this one, for an access of 2^log bytes.
#[inline]
pub fn is_scaled_offset(offset: i64, log: u8) -> bool {
    offset.trailing_zeros() >= log.into() && (0..4096).contains(&(offset >> log))
}

#[inline]
pub fn is_unscaled_offset(offset: i64) -> bool {
    (-256..256).contains(&offset)
}

#[inline]
pub fn is_offset(offset: i64, log: u8) -> bool {
    is_scaled_offset(offset, log) || is_unscaled_offset(offset)
}

/// Whether adding a multiple of 4096 to the base, in one instruction, leaves a scaled offset.
#[inline]
pub fn is_paged_offset(offset: i64, log: u8) -> bool {
    (offset & !0xFFF).unsigned_abs() >> 24 == 0 && is_scaled_offset(offset & 0xFFF, log)
}
