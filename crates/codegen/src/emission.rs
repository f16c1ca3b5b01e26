//! The walk over allocated code that every target's emitter makes: labels, alignment, source positions, the ranges
//! of invokes, and branches to the next block.

use gisel_emit::{Assembler, CodeLabel};
use gisel_mir::op::*;
use gisel_mir::{Block, Function, Inst, Operand, Unsupported};

/// A target's part of the walk. It writes the prologue when it meets `ARGUMENTS`, or before it starts the walk.
pub trait Emitter {
    fn assembler(&mut self) -> &mut Assembler;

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
