//! What a target says about its calling conventions. It is mostly data: the shared code splits, extends and places
//! the values.

use gisel_mir::module::FunctionAttributes;
use gisel_mir::{Builder, Convention, PhysReg, Reg, RegSet, Type};

/// One calling convention.
///
/// A value that finds no register goes on the stack, in at least eight bytes and aligned to its size. So does every
/// `byval` copy and `x86_fp80` argument. Results that do not all fit registers are returned through a hidden pointer.
#[derive(Debug, Clone, Copy)]
pub struct Abi {
    pub general_arguments: &'static [PhysReg],
    pub float_arguments: &'static [PhysReg],
    pub general_results: &'static [PhysReg],
    pub float_results: &'static [PhysReg],
    /// How many of `float_results` may hold a scalar of some width, with or without `inreg`. Vectors take them all.
    pub scalar_float_results: fn(u32, bool) -> usize,
    /// How many further `float`, `double` or `x86_fp80` results go through [`CallingConvention::push_result`].
    pub pushed_results: usize,
    pub struct_return: StructReturn,
    pub nest: PhysReg,
    /// Tells a variadic callee how many float registers hold arguments.
    pub float_count: Option<PhysReg>,
    pub groups: Groups,
    pub short_vectors: ShortVectors,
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
}

impl Abi {
    /// Whether a function hands back the address of a result in memory.
    pub(super) fn returns_address(&self) -> bool {
        self.struct_return == StructReturn::FirstArgument && self.scratch.contains(self.general_results[0])
    }
}

/// Where the address of a result in memory goes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum StructReturn {
    /// It is an ordinary first argument, and the callee returns it.
    FirstArgument,
    Register(PhysReg),
}

/// Which values go either wholly in registers or wholly on the stack.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Groups {
    /// The halves of an `i128` that is no member of an aggregate. Later arguments may take the registers that it left.
    Pairs,
    /// The elements of an array. Once they have gone on the stack, no later argument takes a register of their bank.
    /// Any other value of several 64-bit integers starts at an even register.
    EvenPairsAndArrays,
}

/// How an integer vector that is smaller than every vector register is passed.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum ShortVectors {
    /// In the low lanes of a register. A vector of one lane is passed as its element.
    MoreLanes,
    /// With wider lanes. A vector of one lane is passed in a vector register.
    WiderLanes,
}

/// What a processor with 512-bit registers changes. No code uses those, so passing a value in one is refused.
#[derive(Debug, Clone, Copy, Default)]
pub struct WideVectors {
    /// A 512-bit vector is one piece, and not two.
    pub are_whole: bool,
    /// 64 booleans are passed as a vector of bytes, and not one by one.
    pub hold_masks: bool,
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

    fn wide_vectors(&self, _features: u64, _attributes: &FunctionAttributes) -> WideVectors {
        WideVectors::default()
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
