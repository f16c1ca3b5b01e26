//! Addresses in MIR. An access has three operands for one: a base, an offset and a mode.
//!
//! The base is a register, a slot or a symbol near the code. The offset is a number, or after a register an index
//! register, which the mode may extend and scale.

use gisel_mir::{Bank, Opcode, Reg};

use crate::op::*;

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

#[derive(Clone, Copy)]
pub struct Index {
    pub reg: Reg,
    /// Present if only its low word counts.
    pub extension: Option<i64>,
    /// It is multiplied by the size of the access.
    pub is_scaled: bool,
}

impl Index {
    pub fn read(reg: Reg, mode: i64) -> Index {
        Index { reg, extension: (mode > 1).then_some(mode >> 1), is_scaled: mode & 1 != 0 }
    }
}

/// The load and the store of 2^log bytes in a bank.
pub fn transfers(bank: Bank, log: u32) -> [Opcode; 2] {
    match bank {
        Bank::General => [[LDRB, STRB], [LDRH, STRH], [LDRW, STRW], [LDRX, STRX]][log as usize],
        _ => [[LDRFB, STRFB], [LDRFH, STRFH], [LDRS, STRS], [LDRD, STRD], [LDRQ, STRQ]][log as usize],
    }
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
