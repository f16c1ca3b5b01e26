//! Prologues and epilogues. The unwind table follows every step, so a signal can arrive anywhere.

use gisel_emit::Cfi;
use gisel_mir::{FrameState, Inst, Opcode, PhysReg};

use super::Writer;
use super::branches::ALWAYS;
use super::frame::{BASE_POINTER, SCRATCH};
use crate::convention;
use crate::machine::{Code, Condition, Memory};
use crate::op::*;
use crate::reg::*;

pub fn dwarf_number(reg: PhysReg) -> u8 {
    [0, 2, 1, 3, 7, 6, 4, 5].get(reg.index()).copied().unwrap_or(reg.0)
}

impl Writer<'_> {
    #[inline(always)]
    fn put_on(&mut self, opcode: Opcode, reg: PhysReg) {
        self.put_inline(Code::registers(opcode, 0, reg.number()));
    }

    fn put_immediate(&mut self, opcode: Opcode, reg: PhysReg, value: i64) {
        self.put(&Code::with_immediate(opcode, reg.number(), value));
    }

    /// Says that the stack pointer is now `depth` bytes below where it was before the call.
    fn note_depth(&mut self, depth: u32) {
        if !self.frame.has_frame_pointer {
            self.out.cfi(Cfi::BaseOffset(depth.into()));
        }
    }

    pub fn make_frame(&mut self) {
        let mut depth = 8;
        if self.frame.has_frame_pointer {
            depth += 8;
            self.put_on(PUSH64r, RBP);
            self.out.cfi(Cfi::BaseOffset(depth.into()));
            self.out.cfi(Cfi::Saved(dwarf_number(RBP), depth.into()));
            self.copy(RBP, RSP, 8);
            self.out.cfi(Cfi::BaseRegister(dwarf_number(RBP)));
        }
        for reg in self.frame.pushed.iter() {
            depth += 8;
            self.put_on(PUSH64r, reg);
            self.note_depth(depth);
            self.out.cfi(Cfi::Saved(dwarf_number(reg), depth.into()));
        }
        match (self.frame.probe_interval, self.frame.growth) {
            (Some(interval), _) => self.grow_with_probes(interval, depth),
            (None, 0) => self.realign(RSP),
            (None, growth) => {
                if growth == 8 {
                    self.put_on(PUSH64r, RAX)
                } else {
                    self.put_immediate(SUB64ri, RSP, growth.into())
                }
                self.note_depth(depth + growth);
                self.realign(RSP);
            }
        }
        if self.frame.has_base_pointer {
            self.copy(BASE_POINTER, RSP, 8);
        }
        self.transfer_vectors(true);
    }

    fn realign(&mut self, reg: PhysReg) {
        if let Some(align) = self.frame.realignment {
            self.put_immediate(AND64ri, reg, -(align.bytes() as i64));
        }
    }

    /// Touches each page on the way down, so that the stack cannot jump over its guard.
    fn grow_with_probes(&mut self, interval: u32, depth: u32) {
        let (growth, has_frame_pointer) = (self.frame.growth, self.frame.has_frame_pointer);
        self.put(&Code::with_memory(LEA64, SCRATCH.number(), Memory::at(RSP.number(), -(growth as i32))));
        self.realign(SCRATCH);
        if !has_frame_pointer {
            self.out.cfi(Cfi::Base(dwarf_number(SCRATCH), (depth + growth).into()));
        }
        let (again, done) = (self.out.here(), self.out.new_label());
        self.put_immediate(SUB64ri, RSP, interval.into());
        self.put(&Code::registers(CMP64rr, SCRATCH.number(), RSP.number()));
        self.branch(Condition::Below, done);
        self.put(&Code::with_memory(MOV32mi, 0, Memory::at(RSP.number(), 0)));
        self.out.branch(ALWAYS, again);
        self.out.bind(done);
        self.copy(RSP, SCRATCH, 8);
        if !has_frame_pointer {
            self.out.cfi(Cfi::BaseRegister(dwarf_number(RSP)));
        }
    }

    fn transfer_vectors(&mut self, stores: bool) {
        for index in 0..self.frame.saved_vectors.len() {
            let (reg, slot) = self.frame.saved_vectors[index];
            self.transfer(reg, slot, stores);
        }
    }

    /// Ends in the return or the tail call `exit`.
    pub fn epilogue(&mut self, exit: Inst) {
        let (func, frame) = (self.func, &self.frame);
        if func.info(func.block_of(exit)).frame == FrameState::Absent {
            return self.leave(exit);
        }
        let (pushed, growth, has_frame_pointer) = (frame.pushed, frame.growth, frame.has_frame_pointer);
        let has_moved = frame.realignment.is_some() || func.frame.has_dynamic_stack;
        let code_follows = func.next_block(func.block_of(exit)).is_some();
        let restores_state = code_follows && (has_frame_pointer || growth > 0 || !pushed.is_empty());
        self.transfer_vectors(false);
        if restores_state {
            self.out.cfi(Cfi::RememberState);
        }
        let mut depth = 8 + 8 * pushed.len();
        if has_moved {
            self.put(&Code::with_memory(LEA64, RSP.number(), Memory::at(RBP.number(), -8 * pushed.len() as i32)));
        } else if growth > 0 {
            let is_spare = || !convention::saved_by(func).contains(RCX) && func.uses(exit).all(|reg| reg != RCX.reg());
            if growth == 8 && is_spare() {
                self.put_on(POP64r, RCX)
            } else {
                self.put_immediate(ADD64ri, RSP, growth.into())
            }
            self.note_depth(depth);
        }
        for reg in (0..16).rev().map(PhysReg).filter(|&reg| pushed.contains(reg)) {
            depth -= 8;
            if self.frame.for_handler.contains(reg) {
                self.put_immediate(ADD64ri, RSP, 8);
            } else {
                self.put_on(POP64r, reg);
            }
            self.note_depth(depth);
        }
        if has_frame_pointer {
            self.put_on(POP64r, RBP);
            self.out.cfi(Cfi::Base(dwarf_number(RSP), 8));
        }
        self.leave(exit);
        if restores_state {
            self.out.cfi(Cfi::RestoreState);
        }
    }

    fn leave(&mut self, exit: Inst) {
        self.clear_upper_halves(exit);
        match self.func.opcode(exit) {
            TAIL_CALL => {
                let left_to_callee = self.func.call_data(exit).map_or(0, |call| call.popped_bytes);
                self.release_arguments(self.func.frame.popped_bytes - left_to_callee);
                self.call(exit, super::calls::JUMPS);
            }
            _ => {
                self.zero_registers(exit);
                match self.func.frame.popped_bytes {
                    0 => self.put(&Code::new(RET)),
                    bytes => self.put(&Code::with_immediate(RETi, 0, bytes.into())),
                }
            }
        }
    }

    /// Makes room for more arguments, by moving the return address down. The checker sees no step of this, nor of
    /// moving it up.
    pub fn claim_arguments(&mut self) {
        let (steps, bytes) = (self.out.steps.take(), self.func.frame.claimed_bytes);
        self.put_immediate(SUB64ri, RSP, i64::from(bytes) - 8);
        self.out.cfi(Cfi::BaseOffset(bytes.into()));
        self.put(&Code::with_memory(PUSH64m, 0, Memory::at(RSP.number(), i32::from(bytes) - 8)));
        (self.out.steps, self.out.claimed_bytes) = (steps, bytes.into());
        self.out.cfi(Cfi::BaseOffset(8));
        self.out.cfi(Cfi::Saved(super::FORMAT.return_address, 8));
    }

    fn release_arguments(&mut self, bytes: u16) {
        if bytes != 0 {
            let steps = self.out.steps.take();
            self.put(&Code::with_memory(POP64m, 0, Memory::at(RSP.number(), i32::from(bytes) - 8)));
            self.put_immediate(ADD64ri, RSP, i64::from(bytes) - 8);
            self.out.steps = steps;
        }
    }

    /// Loads every saved register, and returns with the stack pointer in `rcx`. The checker sees none of it.
    pub fn return_to_handler(&mut self) {
        let steps = self.out.steps.take();
        self.transfer_vectors(false);
        for (reg, depth) in self.frame.pushed.iter().zip(1..).chain([(RBP, 0)]) {
            self.put(&Code::with_memory(MOV64rm, reg.number(), Memory::at(RBP.number(), -8 * depth)));
        }
        self.copy(RSP, RCX, 8);
        self.put(&Code::new(RET));
        self.out.steps = steps;
    }

    /// Takes back what a callee has released. The checker sees neither step.
    pub fn regain_stack(&mut self, bytes: u16) {
        let (steps, depth) = (self.out.steps.take(), 8 + 8 * self.frame.pushed.len() + self.frame.growth);
        self.note_depth(depth - u32::from(bytes));
        self.put_immediate(SUB64ri, RSP, bytes.into());
        self.note_depth(depth);
        self.out.steps = steps;
    }
}
