//! Expands the pseudo instructions that are left after allocation.

use gisel_codegen::inline_asm::Surroundings;
use gisel_emit::CodeLabel;
use gisel_emit::elf_constants::*;
use gisel_mir::{Anchor, Bank, Inst, Operand, PhysReg, RegSet, Unsupported, unsupported};

use super::frame::BASE_POINTER;
use super::words::{Reference, number};
use super::{JUMP_TARGET, SCRATCH, Writer};
use crate::memory::modifier;
use crate::memory::transfers;
use crate::op::*;
use crate::reg::*;
use crate::tables::{self, family};

/// The numbers by which debuggers and kernels tell breakpoints apart.
const TRAP: i64 = 1;
const DEBUG_TRAP: i64 = 0xF000;
const SANITIZER_TRAP: i64 = 0x5500;
/// The hint that strips the link register's signature.
const STRIP_LINK: i64 = 7;

fn physical(operand: Operand) -> PhysReg {
    PhysReg(number(operand) as u8)
}

impl Writer<'_> {
    pub fn pseudo(&mut self, inst: Inst) -> Result<(), Unsupported> {
        let (func, opcode) = (self.func, self.func.opcode(inst));
        match (opcode, func.operands(inst)) {
            (COPY, &[_, _, Operand::Imm(9..)]) if func.features & crate::feature::NEON == 0 => {
                return Err(unsupported!("copying a 128-bit float between registers without NEON"));
            }
            (COPY, &[to, from, Operand::Imm(bytes)]) => self.copy(physical(to), physical(from), bytes),
            (G_BR, &[Operand::Block(target, _)]) => self.branch(B, &[], CodeLabel::of(target)),
            (MOVi32, &[result, value]) => self.put_constant(number(result), (number(value) as u32).into()),
            (MOVi64, &[result, value]) => self.put_constant(number(result), number(value) as u64),
            (CALL | INVOKE, _) => {
                self.leave_for(func.inputs(inst)[0], true);
                let is_exempt = func.features & crate::feature::NO_BTI_AFTER_SETJMP != 0;
                if func.frame.calls_returns_twice && !self.jump_targets.is_empty() && !is_exempt {
                    self.put(HINT, &[JUMP_TARGET]);
                }
                if let Some(call) = func.call_data(inst).filter(|call| call.popped_bytes != 0) {
                    self.regain_stack(call.popped_bytes);
                }
            }
            (RETURN | TAIL_CALL, _) => self.epilogue(inst),
            (ARGUMENTS | BARRIER, _) => {}
            (ADDRESS, &[result, Operand::Address { anchor, offset, .. }]) => {
                self.address(number(result), anchor, offset)
            }
            (LOAD_TABLE, &[result, Operand::Address { modifier, anchor, .. }]) => {
                self.load_table(number(result), modifier, anchor)
            }
            (LOAD_POOL, &[result, Operand::Address { anchor, .. }, Operand::Imm(log)]) => {
                let access = tables::access(transfers(Bank::Float, log as u32)[0]);
                access.into_iter().for_each(|access| self.put_at_symbol(access, number(result), anchor, 0));
            }
            (SPLATi, &[result, value, Operand::Imm(log), Operand::Imm(is_vector)]) => {
                self.put_constant(SCRATCH, number(value) as u64);
                match is_vector {
                    0 => self.copy(physical(result), X16, 1 << log),
                    _ => self.put(family::DUP[(2 * log as usize + 1).min(6)], &[number(result), SCRATCH]),
                }
            }
            (BLEND, &[result, mask, set, clear]) => self.blend([result, mask, set, clear].map(number)),
            (SET_CARRY | SET_BORROW, &[carry]) => {
                self.put(ANDWri, &[SCRATCH, number(carry), 1]);
                match opcode {
                    SET_CARRY => self.put(CMPWri, &[SCRATCH, 1]),
                    _ => self.put(CMPWrr, &[XZR.0.into(), SCRATCH]),
                }
            }
            (STRIP_SIGNATURE, &[result, signed]) => {
                self.copy(X30, physical(signed), 8);
                self.put(HINT, &[STRIP_LINK]);
                self.copy(physical(result), X30, 8);
            }
            (TLS_DESCRIPTOR, &[_, Operand::Address { anchor, .. }, _]) => self.call_descriptor(anchor),
            (EXCLUSIVE_UPDATE | EXCLUSIVE_COMPARE | EXCLUSIVE_COMPARE_PAIR, _) => self.exclusive_loop(inst),
            (INLINE_ASM, _) => self.inline_assembly(inst)?,
            (G_BRINDIRECT | G_BRJT, &[target, ..]) => self.leave_for(target, false),
            (G_UNREACHABLE, _)
                if func.previous(inst).is_some_and(|last| matches!(func.opcode(last), CALL | G_TRAP)) => {}
            (G_UNREACHABLE | G_TRAP, _) => self.put(BRK, &[TRAP]),
            (G_DEBUGTRAP, _) => self.put(BRK, &[DEBUG_TRAP]),
            (G_UBSANTRAP, &[Operand::Imm(kind)]) => self.put(BRK, &[SANITIZER_TRAP | kind & 0xFF]),
            _ => return Err(unsupported!("{} in allocated code", func.desc(opcode).name)),
        }
        Ok(())
    }

    fn inline_assembly(&mut self, inst: Inst) -> Result<(), Unsupported> {
        let frame = &self.frame;
        let locate = |place| {
            let (base, offset) = frame.locate(place);
            (base, offset as i32)
        };
        let held = |is_held, reg| if is_held { RegSet::single(reg) } else { RegSet::EMPTY };
        let pointers = held(frame.has_frame_pointer, X29) | held(frame.has_base_pointer, BASE_POINTER);
        self.inline.emit(
            self.cx,
            self.func,
            inst,
            &Surroundings { layout: self.layout, locate: &locate, pointers },
            self.out,
        )
    }

    /// Calls or jumps to a symbol or to what a register holds.
    pub fn leave_for(&mut self, target: Operand, returns: bool) {
        let Operand::Address { anchor, offset, .. } = target else {
            return self.put(if returns { BLR } else { BR }, &[number(target)]);
        };
        if offset == 0 && self.cx.calls_through_table(anchor) {
            self.load_table(SCRATCH, modifier::TABLE, anchor);
            return self.leave_for(X16.reg().into(), returns);
        }
        let (opcode, kind) = if returns { (BL, R_AARCH64_CALL26) } else { (B, R_AARCH64_JUMP26) };
        self.put_relocated(opcode, &[0], Reference { kind, prefix: "", anchor, offset });
    }

    fn copy(&mut self, to: PhysReg, from: PhysReg, bytes: i64) {
        let pick = |short, long| if bytes > 4 { long } else { short };
        let opcode = match (to.bank(), from.bank()) {
            (Bank::General, Bank::General) => pick(MOVW, MOVX),
            (Bank::General, Bank::Float) => pick(FMOV_WS, FMOV_XD),
            (Bank::Float, Bank::General) => pick(FMOV_SW, FMOV_DX),
            (Bank::Float, Bank::Float) if bytes > 8 => MOV_16B,
            _ => FMOV_D,
        };
        self.put(opcode, &[to.0.into(), from.0.into()]);
    }

    fn address(&mut self, result: i64, anchor: Anchor, offset: i32) {
        if let Anchor::Slot(slot) = anchor {
            let (base, start) = self.frame.locate(self.layout.place(slot));
            return self.put_sum(result, base.0.into(), start + i64::from(offset));
        }
        let rest = self.put_page(result, anchor, offset, R_AARCH64_ADD_ABS_LO12_NC);
        self.put_relocated(ADDXri, &[result, result, 0], rest);
    }

    fn load_table(&mut self, result: i64, modifier: u8, anchor: Anchor) {
        let [page, rest] = match modifier {
            modifier::TABLE => [(R_AARCH64_ADR_GOT_PAGE, ":got:"), (R_AARCH64_LD64_GOT_LO12_NC, ":got_lo12:")],
            _ => [
                (R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21, ":gottprel:"),
                (R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC, ":gottprel_lo12:"),
            ],
        }
        .map(|(kind, prefix)| Reference { kind, prefix, anchor, offset: 0 });
        self.put_relocated(ADRP, &[result, 0], page);
        self.put_relocated(LDRXui, &[result, result, 0], rest);
    }

    fn call_descriptor(&mut self, anchor: Anchor) {
        let reference = |kind, prefix| Reference { kind, prefix, anchor, offset: 0 };
        self.put_relocated(ADRP, &[0, 0], reference(R_AARCH64_TLSDESC_ADR_PAGE21, ":tlsdesc:"));
        self.put_relocated(LDRXui, &[1, 0, 0], reference(R_AARCH64_TLSDESC_LD64_LO12, ":tlsdesc_lo12:"));
        self.put_relocated(ADDXri, &[0, 0, 0], reference(R_AARCH64_TLSDESC_ADD_LO12, ":tlsdesc_lo12:"));
        self.out.relocate(R_AARCH64_TLSDESC_CALL, anchor, 0);
        let symbol = self.spelling(reference(R_AARCH64_TLSDESC_CALL, ""));
        self.out.print(format_args!("\t.tlsdesccall {symbol}"));
        self.put(BLR, &[1]);
    }

    /// Each of the three instructions overwrites another operand.
    fn blend(&mut self, [result, mask, set, clear]: [i64; 4]) {
        if result == set {
            return self.put(BIF_16B, &[result, result, clear, mask]);
        }
        if result == clear {
            return self.put(BIT_16B, &[result, result, set, mask]);
        }
        if result != mask {
            self.put(MOV_16B, &[result, mask]);
        }
        self.put(BSL_16B, &[result, result, set, clear]);
    }
}
