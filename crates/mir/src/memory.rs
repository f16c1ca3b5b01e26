//! What is known about a memory access.

use crate::Type;

/// A power of two, held as its logarithm.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Align(pub u8);

impl Align {
    pub const ONE: Align = Align(0);

    /// The least alignment of at least `bytes`.
    #[inline]
    pub const fn of(bytes: u64) -> Align {
        Align(bytes.next_power_of_two().trailing_zeros() as u8)
    }

    #[inline]
    pub const fn bytes(self) -> u64 {
        1 << self.0
    }

    /// The alignment of an address `offset` bytes past one with this alignment.
    #[inline]
    pub const fn at_offset(self, offset: i64) -> Align {
        Align((offset as u64 | self.bytes()).trailing_zeros() as u8)
    }

    #[inline]
    pub const fn round_up(self, value: u64) -> u64 {
        value.next_multiple_of(self.bytes())
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub enum Ordering {
    #[default]
    NotAtomic,
    Unordered,
    Monotonic,
    Acquire,
    Release,
    AcqRel,
    SeqCst,
}

impl Ordering {
    /// In bitcode's order.
    pub const ALL: [Self; 7] =
        [Self::NotAtomic, Self::Unordered, Self::Monotonic, Self::Acquire, Self::Release, Self::AcqRel, Self::SeqCst];

    pub const fn name(self) -> &'static str {
        ["notatomic", "unordered", "monotonic", "acquire", "release", "acq_rel", "seq_cst"][self as usize]
    }

    pub const fn acquires(self) -> bool {
        matches!(self, Self::Acquire | Self::AcqRel | Self::SeqCst)
    }

    pub const fn releases(self) -> bool {
        matches!(self, Self::Release | Self::AcqRel | Self::SeqCst)
    }
}

bitflags::bitflags! {
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
    pub struct MemFlags: u8 {
        const VOLATILE = 1;
        /// The memory never changes while the function runs.
        const INVARIANT = 1 << 1;
        /// Reading it cannot fault.
        const DEREFERENCEABLE = 1 << 2;
        const NON_TEMPORAL = 1 << 3;
        /// Atomic only against signal handlers of the same thread.
        const SINGLE_THREAD = 1 << 4;
    }
}

/// The last operand of an instruction that accesses memory.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct MemAccess {
    /// Bits accessed: fewer than the value's for an extending load or a truncating store, 0 for an unknown size.
    pub bits: u32,
    /// Zero, or one more than the index of the [`crate::Name`] that holds what else MIR text said of the access.
    pub note: u32,
    pub align: Align,
    pub flags: MemFlags,
    pub ordering: Ordering,
    /// The ordering of a compare-and-exchange that fails.
    pub failure_ordering: Ordering,
}

impl MemAccess {
    /// A plain access of a whole value.
    #[inline]
    pub fn new(ty: Type, align: Align) -> MemAccess {
        MemAccess { bits: ty.bits(), align, ..MemAccess::default() }
    }

    /// The access of `bits` bits that lie `offset` bytes into this one.
    pub fn part(self, offset: i64, bits: u32) -> MemAccess {
        MemAccess { bits, note: 0, align: self.align.at_offset(offset), ..self }
    }

    #[inline]
    pub fn bytes(self) -> u32 {
        self.bits.div_ceil(8)
    }

    #[inline]
    pub fn is_volatile(self) -> bool {
        self.flags.contains(MemFlags::VOLATILE)
    }

    #[inline]
    pub fn is_atomic(self) -> bool {
        self.ordering != Ordering::NotAtomic
    }

    /// Whether its address is a multiple of its size.
    #[inline]
    pub fn is_aligned(self) -> bool {
        self.align.bytes() >= self.bytes().into()
    }

    /// Not volatile, atomic or non-temporal, so it may be removed, merged or resized.
    #[inline]
    pub fn is_plain(self) -> bool {
        !self.flags.intersects(MemFlags::VOLATILE.union(MemFlags::NON_TEMPORAL)) && !self.is_atomic()
    }
}
