//! What the input promises about functions, calls and pointers. Only the optimiser asks, and none of it has to be
//! kept: MIR text leaves it out.

bitflags::bitflags! {
    /// What a function's or a call's attributes tell the optimiser.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
    pub struct CallHints: u16 {
        const NO_READS = 1;
        const NO_WRITES = 1 << 1;
        /// It touches only the objects that its arguments point into.
        const ONLY_ARGUMENTS = 1 << 2;
        /// It returns or unwinds.
        const ENDS = 1 << 3;
        /// Its result points into an object that nothing else points into.
        const ALLOCATES = 1 << 4;
        const ALWAYS_INLINE = 1 << 5;
        const NEVER_INLINE = 1 << 6;
        const PREFER_INLINE = 1 << 7;
        /// It may differ from the C library's function of its name.
        const NOT_BUILTIN = 1 << 8;
        const NEVER_TAIL = 1 << 9;
    }
}

/// A set of the first 32 arguments or parameters, with aggregates flattened.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct Positions(pub u32);

impl Positions {
    pub const ALL: Positions = Positions(u32::MAX);

    #[inline]
    pub fn contains(self, position: usize) -> bool {
        position < 32 && self.0 >> position & 1 != 0
    }

    pub fn set(&mut self, position: usize, is_member: bool) {
        if position < 32 {
            self.0 = self.0 & !(1 << position) | u32::from(is_member) << position;
        }
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
pub struct CallPromises {
    pub hints: CallHints,
    /// The pointers of which no copy outlives the call.
    pub unkept: Positions,
    /// Those that nothing is written through.
    pub unwritten: Positions,
}

impl std::ops::BitOr for CallPromises {
    type Output = CallPromises;

    #[inline]
    fn bitor(self, other: CallPromises) -> CallPromises {
        CallPromises {
            hints: self.hints | other.hints,
            unkept: Positions(self.unkept.0 | other.unkept.0),
            unwritten: Positions(self.unwritten.0 | other.unwritten.0),
        }
    }
}

/// What holds of a pointer parameter while its function runs.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct PointerPromises {
    /// Memory that is accessed through it, and changes, is accessed through nothing else.
    pub is_exclusive: bool,
    pub is_unwritten: bool,
    pub is_unkept: bool,
    /// This many bytes can be read without a fault.
    pub readable: u32,
}
