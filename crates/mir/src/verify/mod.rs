//! Checks what passes assume of a function, so that a fault is reported after the pass that made it.

mod shape;
mod stage;

use std::fmt;

use crate::analysis::{Cfg, Dominators};
use crate::op::*;
use crate::{Anchor, Block, Constraint, Function, Inst, Legality, Operand, Props, Reg, text};

/// How far compilation has come. Each stage has promises of its own.
#[derive(Clone, Copy)]
pub enum Stage<'a> {
    /// Only what holds at every stage.
    Any,
    /// Before legalization.
    Generic,
    Legal(&'a Legality),
    Selected,
    Allocated,
}

/// The first fault found. Registers and blocks have the numbers that the function's `Display` gives them.
#[derive(Clone, PartialEq, Eq)]
pub struct VerifyError {
    pub problem: String,
    pub block: Option<Block>,
    pub inst: Option<Inst>,
    /// The instruction, as text.
    pub context: String,
}

impl fmt::Display for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.problem)?;
        if let Some(block) = self.block {
            write!(f, ", in bb.{}", block.0)?;
        }
        if self.inst.is_some() { write!(f, ": {}", self.context) } else { Ok(()) }
    }
}

impl fmt::Debug for VerifyError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for VerifyError {}

/// The outcome of checking one thing, with the problem in words.
type Check = Result<(), String>;

macro_rules! require {
    ($condition:expr, $($problem:tt)*) => {
        match $condition {
            true => {}
            false => return Err(format!($($problem)*)),
        }
    };
}
use require;

/// Checks `func` against everything that `stage` promises.
pub fn verify(func: &Function, stage: Stage<'_>) -> Result<(), VerifyError> {
    let verifier = Verifier { func, stage };
    if func.blocks().next().is_none() {
        return Err(verifier.error(None, None, "the function has no blocks".into()));
    }
    let mut laid_out = vec![false; func.block_count()];
    func.blocks().for_each(|block| laid_out[block.index()] = true);
    verifier.each_inst(|inst| verifier.references(inst, &laid_out))?;
    verifier.each_inst(|inst| shape::check(func, inst, !matches!(stage, Stage::Generic)))?;
    for block in func.blocks() {
        verifier.ending(block).map_err(|problem| verifier.error(Some(block), func.last(block), problem))?;
    }
    verifier.each_inst(|inst| verifier.placement(inst))?;
    verifier.each_inst(|inst| stage::check(func, inst, stage))?;
    if matches!(stage, Stage::Selected | Stage::Allocated) {
        verifier.condition_flags()?;
    }
    if matches!(stage, Stage::Allocated) {
        return Ok(());
    }
    let mut cfg = Cfg::default();
    cfg.compute(func);
    verifier.phis(&cfg)?;
    verifier.single_assignment(&cfg)?;
    verifier.use_counts()
}

struct Verifier<'a> {
    func: &'a Function,
    stage: Stage<'a>,
}

impl Verifier<'_> {
    fn error(&self, block: Option<Block>, inst: Option<Inst>, problem: String) -> VerifyError {
        let context = inst.map(|inst| text::print_inst(self.func, inst)).unwrap_or_default();
        VerifyError { problem, block, inst, context }
    }

    fn each_inst(&self, mut check: impl FnMut(Inst) -> Check) -> Result<(), VerifyError> {
        for block in self.func.blocks() {
            for inst in self.func.insts(block) {
                check(inst).map_err(|problem| self.error(Some(block), Some(inst), problem))?;
            }
        }
        Ok(())
    }

    /// Operands name things that exist.
    fn references(&self, inst: Inst, laid_out: &[bool]) -> Check {
        let (func, operands) = (self.func, self.func.operands(inst));
        let def_count = func.def_count(inst);
        for (index, &operand) in operands.iter().enumerate() {
            require!(index >= def_count || operand.as_reg().is_some(), "result {index} is not a register");
            match operand {
                Operand::Reg(reg, constraint) => {
                    require!(index >= def_count || !func.is_constant(reg), "a constant is redefined");
                    if let Constraint::Tied(other) = constraint {
                        let other = usize::from(other);
                        let is_use = other >= def_count && operands.get(other).and_then(Operand::as_reg).is_some();
                        require!(index < def_count && is_use, "only a result can be tied, and only to a register use");
                    }
                    if let Some((anchor, _)) = func.address_of(reg) {
                        self.anchor(anchor)?;
                    }
                }
                Operand::Block(block, _) => {
                    require!(laid_out.get(block.index()) == Some(&true), "bb.{} is not in the function", block.0);
                    let is_edge = func.is(inst, Props::TERMINATOR);
                    require!(is_edge || func.opcode(inst) == G_PHI, "only terminators and phis may name blocks");
                    require!(!is_edge || block != func.entry(), "an edge leads to the entry block");
                }
                Operand::Address { anchor, .. } => self.anchor(anchor)?,
                Operand::Call(site) => require!(site.index() < func.calls.len(), "the call site does not exist"),
                Operand::Asm(asm) => require!(asm.index() < func.inline_asms.len(), "the assembly does not exist"),
                _ => {}
            }
        }
        Ok(())
    }

    fn anchor(&self, anchor: Anchor) -> Check {
        let func = self.func;
        let exists = match anchor {
            Anchor::Slot(slot) => slot.index() < func.slots.len(),
            Anchor::Label(label) => label.index() < func.labels.len(),
            Anchor::Pool(entry) => entry.index() < func.pool().len(),
            Anchor::JumpTable(table) => table.index() < func.jump_tables.len(),
            Anchor::Symbol(_) | Anchor::External(_) => true,
        };
        require!(exists, "{anchor:?} does not exist");
        Ok(())
    }

    fn ending(&self, block: Block) -> Check {
        let ends = |inst| self.func.is(inst, Props::BARRIER) || self.func.opcode(inst) == OPAQUE_TERMINATOR;
        require!(self.func.last(block).is_some_and(ends), "control falls off the end of the block");
        Ok(())
    }

    /// Phis and entry values lead a block, and terminators end it.
    fn placement(&self, inst: Inst) -> Check {
        let func = self.func;
        let (block, previous) = (func.block_of(inst), func.previous(inst));
        let follows = |props| previous.is_some_and(|previous| func.is(previous, props));
        require!(!follows(Props::BARRIER), "the instruction follows the end of its block");
        require!(!follows(Props::TERMINATOR) || func.is(inst, Props::TERMINATOR), "it follows a terminator");
        let follows_only_phis = previous.is_none_or(|previous| func.opcode(previous) == G_PHI);
        match func.opcode(inst) {
            G_PHI => require!(follows_only_phis, "a phi follows another kind of instruction"),
            G_ARGUMENTS | ARGUMENTS => {
                require!(block == func.entry() && previous.is_none(), "arguments must come first in the function");
            }
            G_LANDING_PAD | LANDING_PAD => {
                require!(func.info(block).is_landing_pad, "the block is not marked as a landing pad");
                let may_follow_moves = matches!(self.stage, Stage::Any | Stage::Allocated);
                require!(follows_only_phis || may_follow_moves, "a landing pad's values must follow its phis");
            }
            G_INVOKE | INVOKE => {
                let mut pads = func.inputs(inst).iter().filter_map(Operand::as_block);
                require!(pads.all(|pad| func.info(pad).is_landing_pad), "it unwinds to a block that is no landing pad");
            }
            _ => {}
        }
        Ok(())
    }

    fn condition_flags(&self) -> Result<(), VerifyError> {
        let func = self.func;
        let mut written = false;
        self.each_inst(|inst| {
            written &= func.previous(inst).is_some();
            require!(written || !func.is(inst, Props::READS_FLAGS), "nothing in the block set the flags that it reads");
            written = (written || func.is(inst, Props::WRITES_FLAGS)) && !func.is(inst, Props::CALL);
            Ok(())
        })
    }

    /// A phi has one value for each predecessor. Those that cannot be reached may be left out.
    fn phis(&self, cfg: &Cfg) -> Result<(), VerifyError> {
        let func = self.func;
        let edges: rustc_hash::FxHashSet<(Block, Block)> =
            func.blocks().flat_map(|from| func.edges(from).map(move |(to, _)| (from, to))).collect();
        let mut named_by = vec![None; func.block_count()];
        self.each_inst(|phi| {
            if func.opcode(phi) != G_PHI {
                return Ok(());
            }
            let block = func.block_of(phi);
            for (_, from) in func.incoming(phi) {
                require!(edges.contains(&(from, block)), "bb.{} is not a predecessor", from.0);
                require!(named_by[from.index()].replace(phi) != Some(phi), "bb.{} is named twice", from.0);
            }
            for from in cfg.predecessors(block) {
                require!(named_by[from.index()] == Some(phi), "no value comes from bb.{}", from.0);
            }
            Ok(())
        })
    }

    /// Each virtual register has one definition, which dominates its uses.
    fn single_assignment(&self, cfg: &Cfg) -> Result<(), VerifyError> {
        let func = self.func;
        let is_variable = |reg: &Reg| !reg.is_physical() && !func.is_constant(*reg);
        let mut is_defined = vec![false; func.reg_count()];
        let (mut positions, mut position) = (vec![0; func.inst_count()], 0u32);
        self.each_inst(|inst| {
            position += 1;
            positions[inst.index()] = position;
            for reg in func.defs(inst).filter(is_variable) {
                let again = std::mem::replace(&mut is_defined[reg.index()], true);
                require!(!again && func.def(reg) == Some(inst), "%{} has or had another definition", reg.0);
            }
            Ok(())
        })?;

        let mut dominators = Dominators::default();
        dominators.compute(cfg);
        // A phi reads its value at the end of a predecessor, which `user` being `None` stands for.
        let reaches = |reg: Reg, block: Block, user: Option<Inst>| {
            let def = func.def(reg).filter(|_| is_defined[reg.index()]);
            let def = def.ok_or_else(|| format!("%{} is never defined", reg.0))?;
            let home = func.block_of(def);
            let dominates = if home == block {
                user.is_none_or(|user| positions[def.index()] < positions[user.index()])
            } else {
                !cfg.is_reachable(block) || cfg.is_reachable(home) && dominators.dominates(home, block)
            };
            require!(dominates, "the definition of %{} does not dominate this use", reg.0);
            Ok(())
        };
        self.each_inst(|inst| match func.opcode(inst) {
            G_PHI => func
                .incoming(inst)
                .filter(|(reg, _)| is_variable(reg))
                .try_for_each(|(reg, from)| reaches(reg, from, None)),
            _ => func.uses(inst).filter(is_variable).try_for_each(|reg| reaches(reg, func.block_of(inst), Some(inst))),
        })
    }

    fn use_counts(&self) -> Result<(), VerifyError> {
        let func = self.func;
        let mut counts = vec![0; func.reg_count()];
        for inst in func.blocks().flat_map(|block| func.insts(block)) {
            func.uses(inst).for_each(|reg| counts[reg.index()] += 1);
        }
        let mut regs = (Reg::FIRST_VIRTUAL as usize..func.reg_count()).map(Reg::new);
        let Some(reg) = regs.find(|&reg| func.use_count(reg) != counts[reg.index()]) else { return Ok(()) };
        let problem = format!("%{} has {} uses, but {} are recorded", reg.0, counts[reg.index()], func.use_count(reg));
        Err(self.error(func.def(reg).map(|def| func.block_of(def)), func.def(reg), problem))
    }
}
