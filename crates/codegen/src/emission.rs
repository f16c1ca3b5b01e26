//! The walk over allocated code that every target's emitter makes: labels, alignment, source positions, the ranges
//! of invokes, and branches to the next block.

use std::ops::Range;

use gisel_emit::{Assembler, Cfi, CodeLabel, FramePlace, Milestone};
use gisel_mir::debug::Loc;
use gisel_mir::machine::Step;
use gisel_mir::op::*;
use gisel_mir::{Block, BlockInfo, FrameState, Function, Inst, Operand, Slot, Unsupported};

/// A target's part of the walk. It writes no epilogue in a block whose frame is absent.
pub trait Emitter {
    fn assembler(&mut self) -> &mut Assembler;

    /// Where a debugger finds a slot.
    fn frame_place(&self, slot: Slot) -> FramePlace;

    /// Makes the frame, at the entry or further down. It overwrites no allocatable register.
    fn prologue(&mut self);

    /// Called once the block's label is bound.
    fn enter_block(&mut self, _block: Block) {}

    /// Writes one instruction, or what a pseudo instruction stands for.
    fn instruction(&mut self, inst: Inst) -> Result<(), Unsupported>;
}

/// Keeps the unwind table, which follows the layout, right for a function that makes its frame late.
#[derive(Default)]
struct Frames {
    /// The table describes a frame at this point.
    is_open: bool,
    /// The entries that the last prologue made.
    prologue: Range<usize>,
}

impl Frames {
    fn enter(&mut self, frame: FrameState, emitter: &mut impl Emitter) {
        let out = emitter.assembler();
        if std::mem::replace(&mut self.is_open, frame != FrameState::Absent) && !self.prologue.is_empty() {
            out.cfi(Cfi::RestoreState);
        }
        match frame {
            FrameState::Absent => {}
            FrameState::Present => out.repeat_cfi(self.prologue.clone()),
            FrameState::Opens => {
                let start = out.cfi_count();
                out.cfi(Cfi::RememberState);
                out.record(Step::Prologue);
                emitter.prologue();
                self.prologue = start..emitter.assembler().cfi_count();
            }
        }
    }
}

#[inline]
pub fn walk(func: &Function, emitter: &mut impl Emitter) -> Result<(), Unsupported> {
    let (mut frames, is_described) = (Frames::default(), !func.debug.locations.is_empty() || func.debug.is_followed);
    if func.info(func.entry()).frame == FrameState::Present {
        emitter.assembler().record(Step::Prologue);
        emitter.prologue();
        frames.is_open = true;
    }
    for block in func.blocks() {
        let (&BlockInfo { align, frame, .. }, out) = (func.info(block), emitter.assembler());
        if align.0 > 0 {
            out.end_call();
            out.align(align, align.bytes() as u32 - 1, None);
        }
        out.bind(CodeLabel::of(block));
        out.record(Step::Block(block));
        if is_described {
            describe_block(func, block, out);
        }
        emitter.enter_block(block);
        if frame != FrameState::Present || !frames.is_open {
            frames.enter(frame, emitter);
        }
        for inst in func.insts(block) {
            let opcode = func.opcode(inst);
            if !opcode.is_target() && is_idle(func, inst) {
                if is_described && func.debug.is_followed && opcode == G_BR {
                    emitter.assembler().pass(Milestone::Inst(inst));
                }
                continue;
            }
            emitter.assembler().record(Step::Inst(inst));
            if is_described {
                describe(func, inst, emitter.assembler());
            }
            let start = (opcode == INVOKE).then(|| emitter.assembler().here());
            emitter.instruction(inst).map_err(|construct| construct.at(func.loc(inst)))?;
            if let Some(start) = start
                && let [.., Operand::Block(pad, _), Operand::Call(site)] = *func.operands(inst)
                && let Some(clauses) = func.calls[site.index()].landing_pad
            {
                emitter.assembler().invoke(start, pad, clauses);
            }
        }
    }
    for variable in &func.debug.variables {
        let place = emitter.frame_place(variable.slot);
        emitter.assembler().place_variable(variable, place);
    }
    if func.debug.is_followed {
        emitter.assembler().end_call();
        emitter.assembler().slot_places =
            (0..func.slots.len()).map(|slot| emitter.frame_place(Slot::new(slot))).collect();
    }
    Ok(())
}

fn describe_block(func: &Function, block: Block, out: &mut Assembler) {
    if let Some(first) = func.first(block).filter(|_| func.debug.is_followed) {
        out.pass_at(
            if block == func.entry() { CodeLabel::START } else { CodeLabel::of(block) },
            Milestone::Lead(first),
        );
    }
    // What has no position at the start of a block does not belong to the block that happens to lie before it.
    if block != func.entry() {
        out.source_position(
            func.insts(block).map(|inst| func.loc(inst)).find(|&loc| loc != Loc::NONE).unwrap_or(Loc::NONE),
        );
    }
}

#[inline]
fn describe(func: &Function, inst: Inst, out: &mut Assembler) {
    out.source_position(func.loc(inst));
    if func.debug.is_followed {
        out.pass(Milestone::Inst(inst));
        if matches!(func.opcode(inst), CALL | INVOKE | TAIL_CALL) {
            out.begin_call(inst);
        }
    }
}

#[inline]
fn is_idle(func: &Function, inst: Inst) -> bool {
    match func.opcode(inst) {
        G_BR => func.operand(inst, 0).as_block() == func.next_block(func.block_of(inst)),
        COPY => func.reg(inst, 0) == func.reg(inst, 1),
        IMPLICIT_DEF | LANDING_PAD | KEEP_ALIVE => true,
        _ => false,
    }
}
