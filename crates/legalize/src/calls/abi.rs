//! What a target says about its calling conventions. The shared code cuts values into pieces and moves them, and the
//! target says where each piece goes.

use gisel_mir::Features;
use gisel_mir::{Builder, Convention, PhysReg, Reg, RegSet, Type};

use super::{Arguments, Carrier, Places};

/// One calling convention.
#[derive(Debug, Clone, Copy)]
pub struct Abi {
    /// Every register that may hold an argument. A variadic function saves those that no named argument takes.
    pub general_arguments: &'static [PhysReg],
    pub float_arguments: &'static [PhysReg],
    /// Gives each piece of a call's arguments its place. It is told whether the callee is variadic.
    pub place_arguments: fn(&[Carrier], bool) -> Arguments,
    /// The same for results. With `None` they are returned through a hidden pointer, which is the first argument.
    pub place_results: fn(&[Carrier]) -> Option<Places>,
    /// Where a function hands back the address of a result in memory, if it does.
    pub returned_address: Option<PhysReg>,
    /// Tells a variadic callee how many float registers hold arguments.
    pub float_count: Option<PhysReg>,
    /// What a function that passes on its unnamed arguments must keep besides: that count, or the register for the
    /// address of a result.
    pub unnamed_extra: Option<PhysReg>,
    /// The register type, if it is not the element's, for a vector of one such element.
    pub one_lane_piece: fn(Type) -> Option<Type>,
    /// Whether a short integer vector goes in the low lanes of a register, and not with wider lanes.
    pub pads_integer_vectors: bool,
    /// The registers that a function may overwrite, beside those of its results.
    pub scratch: RegSet,
    /// The registers that a caller counts as overwritten: `scratch`, and any that it cannot trust to be kept whole.
    pub clobbers: RegSet,
    /// Holds the target of the function's indirect tail calls. It is one of `scratch`.
    pub tail_callee: PhysReg,
    /// The exception pointer and the selector, at a landing pad.
    pub exception: [PhysReg; 2],
    /// The size of a `va_list`.
    pub list_bytes: u32,
    /// Each argument has a position, as on Windows, which gives it a register of either bank and a word of the stack.
    /// What does not fit a word is passed as the address of a copy, and a `va_list` is a pointer to the next word.
    pub is_positional: bool,
    /// Whether callers honour `zeroext` and `signext`. Under Windows' convention the upper bits are open all the same.
    pub extends_arguments: bool,
    /// If the callee takes its arguments off the stack: how many bytes that is, for arguments of this many.
    pub popped_bytes: Option<fn(u32) -> u32>,
}

/// Where a variadic function's prologue has put the arguments that have no name.
#[derive(Debug, Clone, Copy)]
pub struct SaveArea {
    /// Eight bytes for each of the general argument registers and then sixteen for each float one. Only those that
    /// no named argument took are filled.
    pub registers: Reg,
    /// How many registers the named arguments took.
    pub general_used: u32,
    pub float_used: u32,
    /// The first unnamed argument on the stack.
    pub stack: Reg,
}

/// The hooks may build any generic instruction, on any type, and the target's own.
pub trait CallingConvention {
    /// `None` refuses the convention.
    fn abi(&self, convention: Convention) -> Option<&Abi>;

    /// Whether 64 booleans are passed as a vector of bytes, and not one by one.
    fn passes_masks_as_bytes(&self, _features: Features) -> bool {
        false
    }

    /// Whether a jump to a weak symbol that stays undefined does what a call of it does.
    fn may_jump_to_weak_symbols(&self) -> bool {
        true
    }

    /// Fills in the `va_list` at `list`.
    fn start_list(&self, b: &mut Builder, list: Reg, area: SaveArea);

    /// Steps the `va_list` at `list` over a value of `ty`, and gives the value's address. It adds no blocks. `None`
    /// refuses the type. Front ends mostly expand `va_arg` themselves.
    fn next_in_list(&self, b: &mut Builder, list: Reg, ty: Type) -> Option<Reg>;

    /// Hands over a result that lives in no allocated register, just before the return. The last is pushed first.
    fn push_result(&self, _b: &mut Builder, _value: Reg) {}

    /// Defines `dst` as the next such result, just after a call, even if it is unused.
    fn pop_result(&self, _b: &mut Builder, _dst: Reg) {}
}
