//! Interned values. They belong to no block: selection places each one where it is used.

use crate::{JumpTable, Label, Name, PoolEntry, Slot, Symbol};

crate::index_types! {
    /// The lanes of a constant vector; see [`crate::Function::lanes`].
    pub struct LaneList;
}

/// Something whose address is fixed by the frame layout or the linker.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Anchor {
    Symbol(Symbol),
    /// A symbol that the module need not declare, such as a library function.
    External(Name),
    Slot(Slot),
    Label(Label),
    Pool(PoolEntry),
    JumpTable(JumpTable),
}

/// Integers wider than 128 bits are not constants: the reader merges them from pieces.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Constant {
    /// The bits of an integer, float or pointer, zero-extended. In a vector type, every lane has them.
    Bits(u128),
    /// Any value, chosen anew at each use. Poison is read as this, which refines it.
    Undef,
    /// A vector whose lanes differ. Each is `Bits` or `Undef`.
    Lanes(LaneList),
    /// An anchor and an offset from it. Never a thread-local symbol: that takes `G_TLS_ADDRESS`.
    Address(Anchor, i32),
}

/// The low `bits` bits set.
#[inline]
pub const fn low_mask(bits: u32) -> u128 {
    !u128::MAX.unbounded_shl(bits)
}

/// Reads the low `bits` bits of `value`, at least one, as a signed number.
#[inline]
pub const fn sign_extend(value: u128, bits: u32) -> i128 {
    let unused = 128u32.saturating_sub(bits);
    ((value << unused) as i128) >> unused
}
