//! Rewrites generic instructions until the target can select each one.
//!
//! IR has integers of any width and vectors of any length, and a target has a few register types and operations. The
//! target only lists what it has. An instruction that is not on the list is replaced by simpler ones, each of which
//! is legalized as it is written, so nothing is visited twice. A value that fits no register is never built: a map
//! gives the legal parts that carry it, which leaves no merges or extensions to clean up.
//!
//! [`verdict`] says whether an instruction is legal, [`action`] chooses what to do if not, and [`layout`] says how
//! each type is carried. The folders hold the rewrites, written as expressions on [`Val`].

mod action;
mod bitcast;
pub mod calls;
mod control;
mod float;
mod integer;
mod layout;
mod memory;
mod minimal;
mod operation;
mod parts;
mod rewriter;
mod simplify;
pub mod switch;
mod target;
mod value;
mod vector;
mod verdict;

use gisel_mir::analysis::Cfg;
use gisel_mir::module::FunctionAttributes;
use gisel_mir::{Block, Function, Inst, Legality, Module, Reg, Unsupported};

use crate::calls::{CallingConvention, duplicate_returns, lower_in_place};
pub use minimal::minimal_legality;
pub(crate) use operation::{Op, Values};
pub(crate) use rewriter::Cx;
use rewriter::Rewriter;
pub use target::{Custom, Lowering};
pub(crate) use value::Val;
pub use vector::shuffle::in_pairs;
use verdict::Verdict;

/// Everything that legalizing one function depends on.
#[derive(Clone, Copy)]
pub struct Environment<'a> {
    pub module: &'a Module,
    pub attributes: &'a FunctionAttributes,
    pub legality: &'a Legality,
    pub lowering: &'a dyn Lowering,
    pub convention: &'a dyn CallingConvention,
    pub optimize: bool,
    /// Calls marked `tail` may become jumps.
    pub sibling_calls: bool,
    /// Vector registers may be used where the input has no floats or vectors.
    pub implicit_vectors: bool,
    /// Without them, a variadic function saves only the general registers.
    pub has_float_registers: bool,
    /// A dynamic allocation touches the stack at least once in this many bytes.
    pub probe_interval: Option<u32>,
}

#[derive(Default)]
pub struct Legalizer {
    parts: parts::PartMap,
    cfg: Cfg,
}

impl Legalizer {
    /// Switches must have been lowered. Instructions whose results are unused may be left behind.
    pub fn run(&mut self, func: &mut Function, environment: Environment) -> Result<(), Unsupported> {
        if environment.sibling_calls && environment.optimize {
            duplicate_returns(func, &mut self.cfg);
        }
        self.parts.clear();
        let mut place = (func.entry(), func.first(func.entry()));
        let rewriter = Rewriter::new(func, &mut self.parts, environment);
        loop {
            let Some((inst, verdict)) = next_illegal(&rewriter.func(), environment.legality, place) else { break };
            let is_done = verdict == Verdict::Illegal && lower_in_place(&rewriter, inst);
            let block = if is_done { rewriter.func().block_of(inst) } else { rewriter.replace(inst, verdict) };
            place = (block, rewriter.func().next(inst));
        }
        rewriter.finish()?;
        rewriter.split_terms();
        Ok(())
    }

    /// The registers that carry `value` in the function that was last run, lowest first.
    pub fn registers_of(&mut self, func: &mut Function, environment: Environment, value: Reg) -> Vec<Reg> {
        let rewriter = Rewriter::new(func, &mut self.parts, environment);
        let value = rewriter.val(value);
        value.registers_like(value).iter().map(|part| part.reg).collect()
    }
}

/// Searches the rest of a block, and then the blocks after it.
#[inline(never)]
fn next_illegal(
    func: &Function,
    legality: &Legality,
    (mut block, mut cursor): (Block, Option<Inst>),
) -> Option<(Inst, Verdict)> {
    loop {
        while let Some(inst) = cursor {
            match Verdict::of_inst(func, legality, inst) {
                Verdict::Legal => cursor = func.next(inst),
                verdict => return Some((inst, verdict)),
            }
        }
        block = func.next_block(block)?;
        cursor = func.first(block);
    }
}
