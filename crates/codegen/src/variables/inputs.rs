//! What phis and calls take. Selection hides constants and sums in machine instructions, so this is noted before it.

use std::ops::Range;

use gisel_mir::debug::TermId;
use gisel_mir::op::*;
use gisel_mir::sort::sort_by_key;
use gisel_mir::{Anchor, Block, Constraint, Function, Inst, Operand, PhysReg, SlotKind};
use gisel_regalloc::Births;

use super::NONE;
use super::formulas::{Formulas, Part};

/// A formula that has not been asked for yet.
const UNWRITTEN: u32 = NONE - 1;

pub struct Phi {
    block: Block,
    pub result: TermId,
    /// Sorted by block.
    inputs: Range<usize>,
}

struct PhiInput {
    from: Block,
    term: TermId,
    formula: u32,
}

struct Argument {
    call: Inst,
    /// One without is the address that is called.
    reg: Option<PhysReg>,
    term: TermId,
    formula: u32,
}

#[derive(Default)]
pub struct Inputs {
    /// Sorted by block.
    phis: Vec<Phi>,
    phi_inputs: Vec<PhiInput>,
    /// Sorted by call.
    arguments: Vec<Argument>,
    /// Blocks from this number on lie on an edge, or are copies.
    pub block_count: usize,
    /// A tail call puts its arguments where the function's own were.
    pub overwrites_arguments: bool,
}

impl Inputs {
    pub fn note(&mut self, func: &mut Function) {
        self.phis.clear();
        self.phi_inputs.clear();
        self.arguments.clear();
        (self.block_count, self.overwrites_arguments) = (func.block_count(), false);
        for inst in (0..func.inst_count()).map(Inst::new) {
            match func.opcode(inst) {
                _ if func.is_erased(inst) => {}
                G_PHI if !func.debug.bindings.is_empty() => self.note_phi(func, inst),
                CALL | INVOKE | TAIL_CALL => self.note_call(func, inst),
                G_STORE => {
                    self.overwrites_arguments |= matches!(func.address_of(func.reg(inst, 1)),
                        Some((Anchor::Slot(slot), _)) if matches!(func.slots[slot.index()].kind, SlotKind::Incoming(_)));
                }
                _ => {}
            }
        }
        sort_by_key(&mut self.phis, |phi| phi.block);
        func.salvage_all();
    }

    fn note_phi(&mut self, func: &mut Function, phi: Inst) {
        let (block, result, first) = (func.block_of(phi), func.term_of(func.reg(phi, 0)), self.phi_inputs.len());
        for index in (1..func.operands(phi).len()).step_by(2) {
            let term = func.term_of(func.reg(phi, index));
            let from = func.operand(phi, index + 1).as_block();
            self.phi_inputs.extend(from.map(|from| PhiInput { from, term, formula: UNWRITTEN }));
        }
        self.phi_inputs[first..].sort_unstable_by_key(|input| input.from);
        self.phis.push(Phi { block, result, inputs: first..self.phi_inputs.len() });
    }

    fn note_call(&mut self, func: &mut Function, call: Inst) {
        for index in 0..func.inputs(call).len() {
            let (value, reg) = match func.inputs(call)[index] {
                Operand::Reg(target, _) if index == 0 => (target, None),
                Operand::Reg(value, Constraint::Fixed(reg))
                    if !func.ty(value).is_float() && !func.ty(value).is_vector() =>
                {
                    (value, Some(reg))
                }
                _ => continue,
            };
            self.arguments.push(Argument { call, reg, term: func.term_of(value), formula: NONE });
        }
    }

    pub fn write_arguments(&mut self, func: &Function, births: &Births, formulas: &mut Formulas) {
        for argument in &mut self.arguments {
            argument.formula = formulas.of(func, births, argument.term, Part::ANY);
        }
    }

    /// The numbers of a block's phis.
    pub fn phis_of(&self, block: Block) -> Range<usize> {
        let first = self.phis.partition_point(|phi| phi.block < block);
        first..first + self.phis[first..].iter().take_while(|phi| phi.block == block).count()
    }

    pub fn phi(&self, number: usize) -> &Phi {
        &self.phis[number]
    }

    /// What a phi takes from one predecessor.
    pub fn formula_on_edge(
        &mut self,
        phi: usize,
        from: Block,
        func: &Function,
        births: &Births,
        formulas: &mut Formulas,
    ) -> u32 {
        let inputs = &mut self.phi_inputs[self.phis[phi].inputs.clone()];
        let Ok(index) = inputs.binary_search_by_key(&from, |input| input.from) else { return NONE };
        if inputs[index].formula == UNWRITTEN {
            inputs[index].formula = formulas.of(func, births, inputs[index].term, Part::ANY);
        }
        inputs[index].formula
    }

    /// The arguments that have a formula.
    pub fn of_call(&self, call: Inst) -> impl Iterator<Item = (Option<PhysReg>, u32)> {
        let rest = &self.arguments[self.arguments.partition_point(|argument| argument.call < call)..];
        let own = rest.iter().take_while(move |argument| argument.call == call);
        own.filter(|argument| argument.formula != NONE).map(|argument| (argument.reg, argument.formula))
    }
}
