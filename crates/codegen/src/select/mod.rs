//! Instruction selection.
//!
//! Blocks are walked bottom-up, so that a pattern can take in the instructions that feed its root, and those are dead
//! by the time that the walk reaches them. What selection builds is walked in turn: a generic instruction is
//! selected, and a target instruction has its constants placed and its free casts looked through.

mod queries;
mod rule;
mod trace;

use gisel_mir::op::*;
use gisel_mir::{
    Bank, Block, Builder, Function, Inst, Opcode, Operand, PhysReg, Props, Reg, Unsupported, operands, unsupported,
};

use crate::Context;
pub use rule::Rule;
pub use trace::{Applied, Description, Missed, Trace, Watched};

/// A target's ways of selecting. Its generated matchers and its own Rust code do the work.
pub trait Patterns {
    /// Replaces the root. Rust code builds before it, defines its results anew, and leaves it to be erased.
    fn select(s: &mut Selector, root: Inst) -> Result<bool, Unsupported>;

    /// Builds [`Selector::destination`] with the value of `constant`, which is not undefined.
    fn materialize(s: &mut Selector, constant: Reg) -> Result<bool, Unsupported>;

    /// A register that always reads as zero, if this operand of a target instruction can name it.
    #[inline]
    fn zero_register(_opcode: Opcode, _index: usize) -> Option<PhysReg> {
        None
    }
}

/// What the selector keeps between functions.
#[derive(Default)]
pub struct Scratch {
    suspects: Vec<Inst>,
    /// If set, it collects what each rule did.
    pub trace: Option<Box<Trace>>,
}

pub struct Selector<'a> {
    pub func: &'a mut Function,
    pub cx: Context<'a>,
    /// New instructions go before this one.
    pub root: Inst,
    /// The register to define, while a constant is placed.
    pub destination: Reg,
    /// The subject of the outermost builder of this rule, and how many builders are running.
    consumed: Reg,
    builders: u8,
    scratch: &'a mut Scratch,
}

impl<'a> Selector<'a> {
    pub fn new(func: &'a mut Function, cx: Context<'a>, scratch: &'a mut Scratch) -> Self {
        Selector { func, cx, root: Inst(0), destination: Reg::NONE, consumed: Reg::NONE, builders: 0, scratch }
    }

    /// Builds before the root.
    #[inline]
    pub fn builder(&mut self) -> Builder<'_> {
        Builder::before(self.func, self.root)
    }

    pub fn run<P: Patterns>(&mut self) -> Result<(), Unsupported> {
        self.func.forget_users();
        let mut block = Some(self.func.entry());
        while let Some(current) = block {
            self.settle_phis::<P>(current)?;
            block = self.func.next_block(current);
        }
        block = Some(self.func.last_block());
        while let Some(current) = block {
            self.select_block::<P>(current)?;
            block = self.func.previous_block(current);
        }
        if let Some(trace) = &mut self.scratch.trace {
            trace.end_root();
        }
        Ok(())
    }

    fn select_block<P: Patterns>(&mut self, block: Block) -> Result<(), Unsupported> {
        let (mut finished, mut cursor) = (None, self.func.last(block));
        while let Some(inst) = cursor {
            if self.func.is(inst, Props::GENERIC) {
                self.select_generic::<P>(inst)?;
            } else if !self.func.opcode(inst).is_target() && self.func.is_dead(inst) {
                self.func.erase(inst);
            } else {
                if self.func.opcode(inst) != G_PHI
                    && self.func.inputs(inst).iter().any(|input| self.may_be_unsettled(input))
                {
                    self.settle_operands::<P>(inst)?;
                }
                finished = Some(inst);
            }
            cursor = finished.map_or_else(|| self.func.last(block), |next| self.func.previous(next));
        }
        Ok(())
    }

    /// Whether it may be a constant, or the result of a free cast.
    #[inline(always)]
    fn may_be_unsettled(&self, input: &Operand) -> bool {
        let Operand::Reg(reg, _) = *input else { return false };
        !reg.is_physical() && self.func.def(reg).is_none_or(|def| may_be_free(self.func.opcode(def)))
    }

    #[inline]
    fn select_generic<P: Patterns>(&mut self, inst: Inst) -> Result<(), Unsupported> {
        if self.func.is_dead(inst) {
            self.func.erase(inst);
            return Ok(());
        }
        if self.is_free_cast(inst) {
            let dst = self.func.reg(inst, 0);
            let src = self.source_of(dst);
            self.func.rewrite(inst, COPY, 1, operands![dst, src]);
            return Ok(());
        }
        self.root = inst;
        if self.scratch.trace.is_some() {
            self.trace_root(inst);
        }
        let opcode = self.func.opcode(inst);
        if !P::select(self, inst)? {
            return Err(self.refuse(inst));
        }
        if !self.func.is_erased(inst) && self.func.opcode(inst) == opcode {
            self.erase_with_sources(inst);
        }
        Ok(())
    }

    #[cold]
    fn refuse(&self, inst: Inst) -> Unsupported {
        let name = self.intrinsic(inst);
        let name = if name.is_empty() { self.func.desc(self.func.opcode(inst)).name } else { name };
        let regs = self.func.operands(inst).iter().filter_map(Operand::as_reg);
        let types: Vec<_> = regs.map(|reg| self.func.ty(reg).to_string()).collect();
        unsupported!("{name} on ({}), which this processor has no instruction for", types.join(", "))
            .at(self.func.loc(inst))
    }

    /// Erases at once what only `inst` used, so that what remains is seen to have fewer users.
    fn erase_with_sources(&mut self, inst: Inst) {
        let mut next = Some(inst);
        while let Some(inst) = next {
            self.func.erase(inst);
            let func = &*self.func;
            let suspects = &mut self.scratch.suspects;
            suspects.extend(func.uses(inst).filter(|&reg| func.use_count(reg) == 0).filter_map(|reg| func.def(reg)));
            next = std::iter::from_fn(|| suspects.pop())
                .find(|&source| func.is(source, Props::GENERIC) && !func.is_erased(source) && func.is_dead(source));
        }
    }

    #[inline(always)]
    fn is_free_cast(&self, inst: Inst) -> bool {
        may_be_free(self.func.opcode(inst)) && self.stays_in_bank(inst)
    }

    fn stays_in_bank(&self, cast: Inst) -> bool {
        let bank = |index| self.func.ty(self.func.reg(cast, index)).bank();
        match self.func.opcode(cast) {
            G_TRUNC | G_ANYEXT => bank(0) == Bank::General,
            G_BITCAST => bank(0) == bank(1),
            _ => true,
        }
    }

    /// The value that `reg` is a free cast of, or `reg` itself.
    #[inline]
    pub fn source_of(&mut self, mut reg: Reg) -> Reg {
        while let Some(cast) = self.func.def(reg).filter(|&def| self.is_free_cast(def)) {
            reg = self.func.reg(cast, 1);
            // One of the casts may be a freeze, whose users must all see one value.
            if self.func.is_undef(reg) {
                return self.func.const_int(self.func.ty(reg), 0);
            }
        }
        reg
    }

    #[inline(never)]
    fn settle_operands<P: Patterns>(&mut self, inst: Inst) -> Result<(), Unsupported> {
        for index in self.func.def_count(inst)..self.func.operands(inst).len() {
            let Some(reg) = self.func.operand(inst, index).as_reg().filter(|reg| !reg.is_physical()) else { continue };
            let mut value = self.source_of(reg);
            let opcode = self.func.opcode(inst);
            if self.func.bits_of(value) == Some(0)
                && let Some(zero) = opcode.is_target().then(|| P::zero_register(opcode, index)).flatten()
            {
                value = zero.reg();
            } else if self.func.is_constant(value) {
                let follows_branch = self.func.is(inst, Props::TERMINATOR);
                let first = follows_branch.then(|| self.func.first_terminator(self.func.block_of(inst))).flatten();
                value = self.place_constant::<P>(value, first.unwrap_or(inst))?;
            }
            if value != reg {
                self.func.set_reg(inst, index, value);
            }
        }
        Ok(())
    }

    /// This comes first, so that the constants that it puts in predecessors are ahead of their compares.
    fn settle_phis<P: Patterns>(&mut self, block: Block) -> Result<(), Unsupported> {
        let mut cursor = self.func.first(block);
        while let Some(phi) = cursor.filter(|&inst| self.func.opcode(inst) == G_PHI) {
            cursor = self.func.next(phi);
            if self.func.is_dead(phi) {
                self.func.erase(phi);
                continue;
            }
            for index in (1..self.func.operands(phi).len()).step_by(2) {
                let mut value = self.source_of(self.func.reg(phi, index));
                if self.func.is_constant(value) && !self.func.is_undef(value) {
                    let from = self.func.operand(phi, index + 1).as_block();
                    let Some(end) = from.and_then(|from| self.func.first_terminator(from)) else { continue };
                    value = self.place_constant::<P>(value, end)?;
                }
                self.func.set_reg(phi, index, value);
            }
        }
        Ok(())
    }

    fn place_constant<P: Patterns>(&mut self, constant: Reg, before: Inst) -> Result<Reg, Unsupported> {
        let ty = self.func.ty(constant);
        let destination = self.func.new_reg(ty);
        (self.root, self.destination) = (before, destination);
        if self.func.is_undef(constant) {
            self.builder().inst(IMPLICIT_DEF, &[destination], &[]);
        } else if !P::materialize(self, constant)? {
            return Err(unsupported!("a constant of type {ty}, which this processor has no instruction for"));
        }
        Ok(destination)
    }
}

/// Whether it is a cast that needs no instruction, at least within a bank.
#[inline(always)]
fn may_be_free(opcode: Opcode) -> bool {
    matches!(
        opcode,
        G_PTRTOINT
            | G_INTTOPTR
            | G_ADDRSPACE_CAST
            | G_FREEZE
            | G_CONSTANT_FOLD_BARRIER
            | G_ASSERT_ZEXT
            | G_ASSERT_SEXT
            | G_ASSERT_ALIGN
            | G_TRUNC
            | G_ANYEXT
            | G_BITCAST
    )
}
