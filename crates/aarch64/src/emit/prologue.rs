//! Prologues and epilogues. The unwind table follows every step, so a signal can arrive anywhere.

use gisel_codegen::hooks::Zeroing;
use gisel_emit::Cfi;
use gisel_mir::{Bank, FrameState, Inst, PhysReg, RegSet};
use smallvec::SmallVec;

use super::frame::BASE_POINTER;
use super::{SCRATCH, Writer};
use crate::condition::Condition;
use crate::op::*;
use crate::reg::*;

const STACK: i64 = SP.0 as i64;
const FRAME: i64 = X29.0 as i64;
/// The hints that sign and authenticate the return address, with the stack pointer and key A or B.
const SIGN: [i64; 2] = [25, 27];
const AUTHENTICATE: [i64; 2] = [29, 31];

pub fn dwarf_number(reg: PhysReg) -> u8 {
    if reg.bank() == Bank::Float { 64 + reg.number() } else { reg.0 }
}

/// One or two registers of a bank, and their offset among the saved ones.
struct Save(SmallVec<[PhysReg; 2]>, i64);

impl Writer<'_> {
    fn saves(&self) -> SmallVec<[Save; 8]> {
        let groups = self.frame.saved.chunk_by(|a, b| a.bank() == b.bank()).flat_map(|bank| bank.chunks(2));
        let place = |end: &mut i64, regs: &[PhysReg]| {
            Some(Save(regs.into(), std::mem::replace(end, *end + 8 * regs.len() as i64)))
        };
        groups.scan(0, place).collect()
    }

    /// The lowest save moves the stack pointer too.
    fn transfer_saved(&mut self, Save(regs, offset): &Save, stores: bool) {
        let forms = match (regs[0].bank(), regs.len()) {
            (Bank::General, 1) => [LDRXui, LDRXpost, STRXui, STRXpre],
            (Bank::General, _) => [LDPX, LDPXpost, STPX, STPXpre],
            (_, 1) => [LDRDui, LDRDpost, STRDui, STRDpre],
            (_, _) => [LDPD, LDPDpost, STPD, STPDpre],
        };
        let (moves, bytes) = (*offset == 0, self.frame.saved_bytes);
        let mut values: SmallVec<[i64; 5]> = regs.iter().map(|reg| reg.0.into()).collect();
        if moves {
            values.insert(if stores { 0 } else { regs.len() }, STACK);
        }
        values.extend([
            STACK,
            if !moves {
                *offset
            } else if stores {
                -bytes
            } else {
                bytes
            },
        ]);
        self.put(forms[2 * usize::from(stores) + usize::from(moves)], &values);
    }

    /// Says that the stack pointer is now `depth` bytes below where it was before the call.
    fn note_depth(&mut self, depth: i64) {
        self.out.cfi(Cfi::BaseOffset(depth as u64));
    }

    pub fn make_frame(&mut self) {
        let (saved_bytes, growth) = (self.frame.saved_bytes, self.frame.growth);
        if self.frame.is_signed {
            self.put(HINT, &[SIGN[usize::from(self.out.has_key_b)]]);
            self.out.cfi(Cfi::NegateSigned);
        }
        for save in self.saves() {
            self.transfer_saved(&save, true);
            if save.1 == 0 {
                self.note_depth(saved_bytes);
            }
        }
        if self.frame.has_frame_pointer {
            self.put(READ_STACK, &[FRAME]);
            self.out.cfi(Cfi::BaseRegister(dwarf_number(X29)));
        }
        for (index, &reg) in self.frame.saved.iter().enumerate() {
            self.out.cfi(Cfi::Saved(dwarf_number(reg), saved_bytes as u64 - 8 * index as u64));
        }
        if self.frame.realignment.is_some() || self.frame.probe_interval.is_some() {
            self.grow_to_target();
        } else {
            self.move_stack(saved_bytes, saved_bytes + growth);
        }
        if self.frame.has_base_pointer {
            self.put(READ_STACK, &[BASE_POINTER.0.into()]);
        }
    }

    /// Goes from one depth to another, in steps of one instruction.
    fn move_stack(&mut self, mut depth: i64, to: i64) {
        while depth != to {
            let size = (to - depth).abs();
            let step = (to - depth).signum() * if (4096..1 << 24).contains(&size) { size & !0xFFF } else { size };
            self.put_sum(STACK, STACK, -step);
            depth += step;
            if !self.frame.has_frame_pointer {
                self.note_depth(depth);
            }
        }
    }

    /// With probes, it touches each page on the way down, so that the stack cannot jump over its guard.
    fn grow_to_target(&mut self) {
        self.put_sum(SCRATCH, STACK, -self.frame.growth);
        if let Some(align) = self.frame.realignment {
            self.put(ANDXri, &[SCRATCH, SCRATCH, -(align.bytes() as i64)]);
        }
        let Some(interval) = self.frame.probe_interval else { return self.put(WRITE_STACK, &[SCRATCH]) };
        let (again, done) = (self.out.here(), self.out.new_label());
        self.put(SUBXri, &[STACK, STACK, interval.min(4096).into()]);
        self.put(CMP_STACK, &[STACK, SCRATCH]);
        self.branch(Bcc, &[Condition::Ls as i64], done);
        self.put(STRXui, &[XZR.0.into(), STACK, 0]);
        self.branch(B, &[], again);
        self.out.bind(done);
        self.put(WRITE_STACK, &[SCRATCH]);
        self.put(LDRXui, &[XZR.0.into(), STACK, 0]);
    }

    /// Ends in the return or the tail call `exit`.
    pub fn epilogue(&mut self, exit: Inst) {
        let (func, frame) = (self.func, &self.frame);
        let (saved_bytes, growth) = (frame.saved_bytes, frame.growth);
        let is_empty = saved_bytes + growth == 0 && !frame.is_signed;
        if is_empty || func.info(func.block_of(exit)).frame == FrameState::Absent {
            return self.leave(exit);
        }
        let code_follows = func.next_block(func.block_of(exit)).is_some();
        if code_follows {
            self.out.cfi(Cfi::RememberState);
        }
        if !self.frame.has_frame_pointer {
            self.move_stack(saved_bytes + growth, saved_bytes);
        } else {
            if growth > 0 || self.frame.realignment.is_some() || func.frame.has_dynamic_stack {
                self.put(WRITE_STACK, &[FRAME]);
            }
            self.out.cfi(Cfi::BaseRegister(dwarf_number(SP)));
        }
        self.saves().iter().rev().for_each(|save| self.transfer_saved(save, false));
        self.note_depth(0);
        self.frame.saved.iter().for_each(|&reg| self.out.cfi(Cfi::Restored(dwarf_number(reg))));
        if self.frame.is_signed {
            self.put(HINT, &[AUTHENTICATE[usize::from(self.out.has_key_b)]]);
            self.out.cfi(Cfi::NegateSigned);
        }
        self.leave(exit);
        if code_follows {
            self.out.cfi(Cfi::RestoreState);
        }
    }

    fn leave(&mut self, exit: Inst) {
        let left_to_callee = self.func.call_data(exit).map_or(0, |call| call.popped_bytes);
        self.move_arguments(i64::from(self.func.frame.popped_bytes) - i64::from(left_to_callee));
        match self.func.opcode(exit) {
            TAIL_CALL => self.leave_for(self.func.operand(exit, 0), false),
            _ => {
                self.zero_registers(exit);
                self.put(RET, &[]);
            }
        }
    }

    /// Moves the start of the arguments on the stack. The checker sees neither this nor [`Self::regain_stack`].
    fn move_arguments(&mut self, bytes: i64) {
        if bytes != 0 {
            let steps = self.out.steps.take();
            self.put_sum(STACK, STACK, bytes);
            self.out.steps = steps;
        }
    }

    pub fn claim_arguments(&mut self) {
        let bytes = self.func.frame.claimed_bytes;
        self.move_arguments(-i64::from(bytes));
        self.out.claimed_bytes = bytes.into();
        self.note_depth(0);
    }

    /// Takes back what a callee has released.
    pub fn regain_stack(&mut self, bytes: u16) {
        let (steps, depth) = (self.out.steps.take(), self.frame.saved_bytes + self.frame.growth);
        if !self.frame.has_frame_pointer {
            self.note_depth(depth - i64::from(bytes));
        }
        self.move_stack(depth - i64::from(bytes), depth);
        self.out.steps = steps;
    }

    #[inline]
    fn zero_registers(&mut self, exit: Inst) {
        let Some(zeroing) = Zeroing::of(self.cx) else { return };
        let file = super::register_file(self.func);
        let free = (file.allocatable - file.callee_saved) | RegSet::single(X16);
        for reg in zeroing.registers(self.func, exit, free, RegSet::run(X0, X8) | RegSet::run(V0, V7)).iter() {
            match reg.bank() {
                Bank::General => self.put_constant(reg.0.into(), 0),
                // A write of the low half clears the rest.
                _ => self.put(FMOV_DX, &[reg.0.into(), XZR.0.into()]),
            }
        }
    }
}
