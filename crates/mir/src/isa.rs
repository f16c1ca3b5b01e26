//! What target-independent passes may know about instructions and registers.

use crate::Constraint;

bitflags::bitflags! {
    #[derive(Debug, Clone, Copy, Default, PartialEq, Eq, Hash)]
    pub struct Props: u16 {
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
        /// May read the rounding mode or raise a float exception. See [`crate::Function::is_strict`].
        const FLOAT_ENVIRONMENT = 1 << 15;
        /// Is right only between the prologue and the epilogue, although no operand says so: it uses the stack pointer
        /// or overwrites the return address.
        const NEEDS_FRAME = 1 << 15;
    }
}

#[derive(Debug, Clone, Copy)]
pub struct InstrDesc {
    pub name: &'static str,
    pub props: Props,
    /// The constraints of the leading operands, which [`crate::Function::insert`] applies.
    pub constraints: &'static [Constraint],
}

/// A target's instructions and register names.
#[derive(Debug)]
pub struct Isa {
    /// Indexed by opcode, from [`crate::Opcode::FIRST_TARGET`].
    pub instructions: &'static [InstrDesc],
    /// The name of each whole register, indexed by [`crate::PhysReg`]. Unused numbers have an empty name.
    pub register_names: &'static [&'static str],
}

impl Isa {
    /// For functions that hold only target-independent instructions.
    pub const GENERIC: &'static Isa = &Isa { instructions: &[], register_names: &[] };
}
