//! The walk over allocated code that every target's emitter makes: labels, alignment, source positions, the ranges
//! of invokes, and branches to the next block.

use gisel_emit::{Assembler, CodeLabel, FramePlace};
use gisel_mir::debug::Loc;
use gisel_mir::op::*;
use gisel_mir::{Block, Function, Inst, Operand, Slot, Unsupported};

/// A target's part of the walk. It writes the prologue when it meets `ARGUMENTS`, or before it starts the walk.
pub trait Emitter {
    fn assembler(&mut self) -> &mut Assembler;

    /// Where a debugger finds a slot.
    fn frame_place(&self, _slot: Slot) -> Option<FramePlace> {
        None
    }

    /// Called once the block's label is bound.
    fn enter_block(&mut self, _block: Block) {}

    /// Writes one instruction, or what a pseudo instruction stands for.
    fn instruction(&mut self, inst: Inst) -> Result<(), Unsupported>;
}

#[inline]
pub fn walk(func: &Function, emitter: &mut impl Emitter) -> Result<(), Unsupported> {
    for block in func.blocks() {
        let (align, out) = (func.info(block).align, emitter.assembler());
        if align.0 > 0 {
            out.align(align, align.bytes() as u32 - 1);
        }
        out.bind(CodeLabel::of(block));
        // What has no position at the start of a block does not belong to the block that happens to lie before it.
        if !func.debug.locations.is_empty() && block != func.entry() {
            let first = func.insts(block).map(|inst| func.loc(inst)).find(|&loc| loc != Loc::NONE);
            out.source_position(first.unwrap_or(Loc::NONE));
        }
        emitter.enter_block(block);
        for inst in func.insts(block) {
            let opcode = func.opcode(inst);
            if !opcode.is_target() && is_idle(func, inst) {
                continue;
            }
            emitter.assembler().source_position(func.loc(inst));
            let start = (opcode == INVOKE).then(|| emitter.assembler().here());
            emitter.instruction(inst)?;
            if let Some(start) = start
                && let [.., Operand::Block(pad, _), Operand::Call(site)] = *func.operands(inst)
                && let Some(clauses) = func.calls[site.index()].landing_pad
            {
                emitter.assembler().invoke(start, pad, clauses);
            }
        }
    }
    for variable in &func.debug.variables {
        if let Some(place) = emitter.frame_place(variable.slot) {
            emitter.assembler().place_variable(variable, place);
        }
    }
    Ok(())
}

#[inline]
fn is_idle(func: &Function, inst: Inst) -> bool {
    match func.opcode(inst) {
        G_BR => func.operand(inst, 0).as_block() == func.next_block(func.block_of(inst)),
        COPY => func.reg(inst, 0) == func.reg(inst, 1),
        IMPLICIT_DEF | LANDING_PAD => true,
        _ => false,
    }
}
