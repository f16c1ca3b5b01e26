//! All that the pipeline asks of a target. Each method is called a few times a function at most, or for rare
//! instructions; the loops over every instruction are compiled into the target.

use gisel_emit::{Assembler, Code, Format};
use gisel_mir::Features;
use gisel_mir::{Function, Inst, Isa, Legality, Unsupported};
use gisel_optimize::AddressingModes;

use crate::frame::FrameLayout;
use crate::select::Selector;
use crate::{Context, OtherFeatures, Subtargets};
use gisel_asm::Dialect;
use gisel_legalize::Lowering;
use gisel_legalize::calls::CallingConvention;
use gisel_regalloc::{Contract, InstructionForms, RegisterFile};

pub trait Target: AddressingModes + Lowering + CallingConvention + InstructionForms + Sync {
    fn isa(&self) -> &'static Isa;

    fn format(&self) -> &'static Format;

    fn dialect(&self) -> &'static dyn Dialect;

    fn subtargets(&self) -> &'static Subtargets;

    fn other_features(&self) -> &'static OtherFeatures;

    /// The processor's features, with those that a function's other attributes decide.
    fn features_for(&self, features: Features, _attributes: &gisel_mir::module::FunctionAttributes) -> Features {
        features
    }

    /// Built once for each set of features.
    fn legality(&self, features: Features) -> Legality;

    /// Builds the load of the stack protector's guard value, as generic or target instructions.
    fn load_stack_guard(&self, cx: Context, b: &mut gisel_mir::Builder) -> Result<gisel_mir::Reg, Unsupported>;

    /// Calls [`Selector::run`] with the target's patterns.
    fn select(&self, selector: &mut Selector) -> Result<(), Unsupported>;

    /// Improves selected code that is still in SSA form. It runs only when optimising.
    fn peephole(&self, func: &mut Function);

    /// Moves loads into the instructions that use them, where those can read memory.
    fn fold_loads(&self, _func: &mut Function) {}

    /// Where a hot loop should start.
    fn loop_align(&self) -> gisel_mir::Align {
        gisel_mir::Align::ONE
    }

    /// The registers left once the frame has taken its own.
    fn register_file(&self, cx: Context, func: &Function) -> RegisterFile;

    /// What the checker holds the emitted code to.
    fn contract(&self, cx: Context, func: &Function) -> Contract;

    /// Makes a conditional branch be taken exactly when it was not, if that can be done. Its block stays.
    fn invert_branch(&self, func: &mut Function, branch: Inst) -> bool;

    /// Lays out the frame, and encodes the function with [`crate::emission::walk`]. `out` has begun already.
    fn emit(
        &self,
        cx: Context,
        func: &mut Function,
        frame: &mut FrameLayout,
        out: &mut Assembler,
    ) -> Result<Code, Unsupported>;
}
