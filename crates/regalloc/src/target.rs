//! What the allocators need to know about a target.

use gisel_mir::{Align, Function, Inst, PhysReg, RegSet, Slot};

/// The registers that one function may use.
#[derive(Debug, Clone, Copy)]
pub struct RegisterFile {
    /// Without the stack, frame and base pointers and any other reserved register.
    pub allocatable: RegSet,
    /// The registers that this function must save before it writes them.
    pub callee_saved: RegSet,
    /// Registers that a call's `Clobbers` leave out although only their low eight bytes survive it.
    pub half_preserved: RegSet,
    /// Allocatable registers that moves can name, but of the other instructions only those that
    /// [`InstructionForms::reaches_far`]. The fast allocator leaves them alone.
    pub far: RegSet,
}

impl RegisterFile {
    /// The allocatable registers that every instruction can name.
    pub fn near(&self) -> RegSet {
        self.allocatable - self.far
    }
}

/// Other forms of a target's instructions. The optimising allocator asks only where the plain form would need a copy
/// or a reload. It exchanges the operands of `COMMUTATIVE` instructions by itself.
pub trait InstructionForms {
    /// Whether the instruction, and each other form of it, can name the [`RegisterFile::far`] registers.
    fn reaches_far(&self, _func: &Function, _inst: Inst) -> bool {
        false
    }

    /// If the register operand `index` has a form that takes memory instead, the number of bytes that it accesses.
    /// For a tied result, that is the form that reads and writes memory, which stands for the tied operand too.
    /// Operands may be virtual or physical, so the answer must not depend on them or their types.
    fn folded_bytes(&self, _func: &Function, _inst: Inst, _index: usize) -> Option<u32> {
        None
    }

    /// Rewrites `inst` in place to the form that [`Self::folded_bytes`] promised, with the start of `slot` as the
    /// memory. The other registers are physical and keep their order. The slot is aligned to its size, up to 16.
    fn fold(&self, _func: &mut Function, _inst: Inst, _index: usize, _slot: Slot) {}

    /// Whether the first two inputs of a two-address instruction that is not `COMMUTATIVE` can be exchanged by
    /// changing something else too, as in a conditional move.
    fn can_commute(&self, _func: &Function, _inst: Inst) -> bool {
        false
    }

    /// Makes that other change in place. The allocator exchanges the registers.
    fn commute(&self, _func: &mut Function, _inst: Inst) {}

    /// Whether this two-address instruction has a three-address form, as an addition whose flags nobody reads has
    /// in `lea`. Copies, spills and reloads may stand between it and a reader of its flags.
    fn can_untie(&self, _func: &Function, _inst: Inst) -> bool {
        false
    }

    /// Rewrites `inst` in place to that form. Its registers are physical, and keep their order.
    fn untie(&self, _func: &mut Function, _inst: Inst) {}
}

/// A change of form that an allocator made. The checker needs it to tell which operand became which.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum FormChange {
    Commuted,
    Untied,
    /// `index` counts operands after any exchange.
    Folded {
        index: usize,
        slot: Slot,
        bytes: u32,
    },
}

/// What a function owes its caller and its callees, beyond its [`RegisterFile`].
#[derive(Debug, Clone)]
pub struct Contract {
    pub stack_pointer: PhysReg,
    /// What the stack pointer is a multiple of before a call.
    pub stack_align: Align,
    /// The bytes that a call pushes.
    pub return_address_bytes: u32,
    /// The register that a call writes instead.
    pub link_register: Option<PhysReg>,
    /// The bytes below the stack pointer that nothing else overwrites.
    pub red_zone: u32,
    /// The registers that any expansion may overwrite. None is allocatable.
    pub scratch: RegSet,
    /// Each register that the function leaves as it found it, with how many bytes of it.
    pub preserved: Vec<(PhysReg, u32)>,
}
