//! The sets of facts that describe opcodes and instructions.

bitflags::bitflags! {
    /// What passes ask of any instruction, generic or not, before they move, merge or delete it.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
    pub struct Props: u32 {
        /// The first two operands after the results may be exchanged.
        const COMMUTATIVE = 1;
        const LOADS = 1 << 1;
        const STORES = 1 << 2;
        /// Never removed, and no memory access moves across it.
        const SIDE_EFFECTS = 1 << 3;
        /// May be removed when unused, but not run on a path where it did not.
        const MAY_TRAP = 1 << 4;
        /// One of the instructions that end a block.
        const TERMINATOR = 1 << 5;
        /// Control never reaches the next instruction.
        const BARRIER = 1 << 6;
        const CALL = 1 << 7;
        /// Condition flags are not allocated: they pass between neighbours in one block.
        const READS_FLAGS = 1 << 8;
        const WRITES_FLAGS = 1 << 9;
        /// With no virtual register among its uses, it gives the same value anywhere and leaves the flags alone.
        const REMATERIALIZABLE = 1 << 10;
        /// Still has to be selected.
        const GENERIC = 1 << 11;
        /// Reads its register operands as floats.
        const FLOAT_USES = 1 << 12;
        /// Its first result is a float.
        const FLOAT_RESULT = 1 << 13;
        /// May read the rounding mode or raise a float exception.
        const FLOAT_ENVIRONMENT = 1 << 14;
        /// Is right only between the prologue and the epilogue, although no operand says so: it uses the stack pointer
        /// or overwrites the return address.
        const NEEDS_FRAME = 1 << 15;
        /// It leaves the function for good, by a return, a tail call or unwinding.
        const RETURNS = 1 << 16;
    }
}

bitflags::bitflags! {
    /// The families of generic opcodes.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
    pub struct Traits: u32 {
        /// Its operands have the same number of lanes, and each lane of a result comes from that lane of the inputs.
        const LANEWISE = 1;
        /// The prover knows its meaning, so combine rules may name it.
        const PROVABLE = 1 << 1;
        /// The lanes of its result are narrower than those of its input, be that in a register or in memory.
        const NARROWS = 1 << 2;
        const WIDENS = 1 << 3;
        /// Its second result tells whether the first overflowed.
        const REPORTS_OVERFLOW = 1 << 4;
        /// It joins the lanes of a vector by its base opcode.
        const REDUCES = 1 << 5;
        /// It gives the lesser or the greater of two floats.
        const PICKS_FLOAT = 1 << 6;
        /// Its result is whatever C's library computes.
        const IN_LIBRARY = 1 << 7;
        /// It loads or stores one value, which may have more bits than the access.
        const TRANSFERS_VALUE = 1 << 8;
        /// It accesses the lanes that a mask picks.
        const MASKED = 1 << 9;
        /// It copies or fills a number of bytes.
        const WRITES_BLOCK = 1 << 10;
        /// It replaces a value in memory by a function of that value, atomically.
        const UPDATES_ATOMICALLY = 1 << 11;
        /// LLVM has no opcode of this name.
        const NOT_IN_LLVM = 1 << 12;
        /// It exists only until the optimiser's last pass.
        const PROVISIONAL = 1 << 13;
    }
}

bitflags::bitflags! {
    /// What one instruction promises, permits or adds to its opcode. Those of LLVM IR keep their meanings.
    /// The names are MIR text's, in capitals.
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
    pub struct Flags: u32 {
        const NNAN = 1;
        const NINF = 1 << 1;
        const NSZ = 1 << 2;
        const ARCP = 1 << 3;
        const CONTRACT = 1 << 4;
        const AFN = 1 << 5;
        const REASSOC = 1 << 6;
        const NUW = 1 << 7;
        const NSW = 1 << 8;
        const EXACT = 1 << 9;
        const UNPREDICTABLE = 1 << 10;
        const NNEG = 1 << 11;
        const DISJOINT = 1 << 12;
        const NUSW = 1 << 13;
        const SAMESIGN = 1 << 14;
        const INBOUNDS = 1 << 15;
        /// A call or return first zeroes all but the low 16 bytes of each vector register.
        const CLEARUPPER = 1 << 16;
    }
}

impl Flags {
    pub const FAST_MATH: Flags = Flags::NNAN
        .union(Flags::NINF)
        .union(Flags::NSZ)
        .union(Flags::ARCP)
        .union(Flags::CONTRACT)
        .union(Flags::AFN)
        .union(Flags::REASSOC);
}
