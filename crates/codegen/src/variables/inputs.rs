//! What phis and calls take. Selection hides constants and sums in machine instructions, so this is noted before it.

use gisel_mir::debug::TermId;
use gisel_mir::op::*;
use gisel_mir::{Anchor, Block, Constraint, Function, Inst, Operand, PhysReg, Reg, SlotKind};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct PhiInput {
    pub block: Block,
    pub from: Block,
    pub result: TermId,
    pub input: TermId,
}

#[derive(Default)]
pub struct Inputs {
    /// Sorted.
    phis: Vec<PhiInput>,
    /// Sorted by call. One without a register is the address that is called.
    arguments: Vec<(Inst, Option<PhysReg>, TermId)>,
    /// Blocks from this number on lie on an edge, or are copies.
    pub block_count: usize,
    /// A tail call puts its arguments where the function's own were.
    pub overwrites_arguments: bool,
}

impl Inputs {
    pub fn note(&mut self, func: &mut Function) {
        self.phis.clear();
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
        self.phis.sort_unstable();
        // Inputs mostly have lower numbers than their results, so this follows chains.
        for reg in (0..func.debug.terms.name_count()).rev().map(Reg::new) {
            if let Some(def) = func.debug.terms.name_of(reg).and_then(|_| func.def(reg)) {
                func.salvage(def);
            }
        }
    }

    fn note_phi(&mut self, func: &mut Function, phi: Inst) {
        let (block, result) = (func.block_of(phi), func.term_of(func.reg(phi, 0)));
        for index in (1..func.operands(phi).len()).step_by(2) {
            let input = func.term_of(func.reg(phi, index));
            let from = func.operand(phi, index + 1).as_block();
            self.phis.extend(from.map(|from| PhiInput { block, from, result, input }));
        }
    }

    fn note_call(&mut self, func: &mut Function, call: Inst) {
        for index in 0..func.inputs(call).len() {
            match func.inputs(call)[index] {
                Operand::Reg(target, _) if index == 0 => self.arguments.push((call, None, func.term_of(target))),
                Operand::Reg(value, Constraint::Fixed(reg))
                    if !func.ty(value).is_float() && !func.ty(value).is_vector() =>
                {
                    self.arguments.push((call, Some(reg), func.term_of(value)));
                }
                _ => {}
            }
        }
    }

    /// What the phis of `block` take from one predecessor, in the order of their results.
    pub fn on_edge(&self, from: Block, block: Block) -> &[PhiInput] {
        let rest = &self.phis[self.phis.partition_point(|phi| (phi.block, phi.from) < (block, from))..];
        &rest[..rest.partition_point(|phi| (phi.block, phi.from) == (block, from))]
    }

    pub fn of_call(&self, call: Inst) -> impl Iterator<Item = (Option<PhysReg>, TermId)> {
        let rest = &self.arguments[self.arguments.partition_point(|argument| argument.0 < call)..];
        rest.iter().take_while(move |argument| argument.0 == call).map(|argument| (argument.1, argument.2))
    }
}
