//! Expands the pseudo instructions that are left after allocation.

use gisel_codegen::inline_asm::Surroundings;
use gisel_mir::{Anchor, Flags, Inst, Operand, PhysReg, Unsupported, unsupported};

use super::Writer;
use super::calls::{CALLS, JUMPS, NO_TRACKING};
use super::operands::{number, physical};
use crate::machine::{Code, Condition, Memory};
use crate::op::*;
use crate::reg::{RAX, RDX};

const ADDRESS_SIZE: u8 = 0x67;
/// `xbegin`, with the next instruction as the place to go on after an abort.
const XBEGIN_NEXT: [u8; 6] = [0xC7, 0xF8, 0, 0, 0, 0];

impl Writer<'_> {
    pub fn pseudo(&mut self, inst: Inst) -> Result<(), Unsupported> {
        let (func, opcode) = (self.func, self.func.opcode(inst));
        match (opcode, func.operands(inst)) {
            (COPY, &[to, from, Operand::Imm(bytes)]) => self.copy(physical(to), physical(from), bytes),
            (SPILL | RELOAD, &[reg, Operand::Address { anchor: Anchor::Slot(slot), .. }]) => {
                self.transfer(physical(reg), slot, opcode == SPILL);
            }
            (CALL | INVOKE, _) => {
                self.clear_upper_halves(inst);
                self.call(inst, CALLS);
                if func.frame.calls_returns_twice {
                    self.mark_indirect_target();
                }
                if let Some(call) = func.call_data(inst).filter(|call| call.popped_bytes != 0) {
                    self.regain_stack(call.popped_bytes);
                }
            }
            (RETURN | TAIL_CALL, _) => self.epilogue(inst),
            (RETURN_TO_HANDLER, _) => self.return_to_handler(),
            (ARGUMENTS | BARRIER, _) => {}
            (INLINE_ASM, _) => self.in_att(|writer| writer.inline_assembly(inst))?,
            (G_BRINDIRECT | G_BRJT, &[target, ..]) => {
                if self.tracks_branches && opcode == G_BRJT {
                    self.put_bytes(&[NO_TRACKING]);
                }
                self.leave_for(target, JUMPS);
            }
            (G_UNREACHABLE, _)
                if func.previous(inst).is_some_and(|last| matches!(func.opcode(last), CALL | G_TRAP)) => {}
            (G_UNREACHABLE | G_TRAP, _) => self.put(&Code::new(UD2)),
            (G_DEBUGTRAP, _) => self.put(&Code::new(INT3)),
            (G_UBSANTRAP, &[Operand::Imm(kind)]) => {
                self.put_bytes(&[ADDRESS_SIZE]);
                self.put(&Code::with_memory(UD1, 0, Memory::at(RAX.number(), kind as i32)));
            }
            (ZEROS, &[result]) => self.clear(physical(result)),
            (ONES, &[result, Operand::Imm(bytes)]) => self.fill(physical(result), bytes),
            (CMOV_VECTOR, &[result, _, src, Operand::Imm(condition), Operand::Imm(bytes)]) => {
                let after = self.out.new_label();
                self.branch(Condition::from_number(condition).inverse(), after);
                self.copy(physical(result), physical(src), bytes);
                self.out.bind(after);
            }
            (START_TRANSACTION, _) => {
                self.put(&Code::with_immediate(MOV32ri, RAX.number(), -1));
                self.put_bytes(&XBEGIN_NEXT);
            }
            (READ_FLAGS, &[result]) => {
                self.put(&Code::new(PUSHF));
                self.put(&Code::registers(POP64r, 0, number(result)));
            }
            (WRITE_FLAGS, &[src]) => {
                self.put(&Code::registers(PUSH64r, 0, number(src)));
                self.put(&Code::new(POPF));
            }
            (DIV_SHORTCUT | IDIV_SHORTCUT, &[.., divisor]) => self.divide(number(divisor), opcode == IDIV_SHORTCUT),
            (TLS_CALL, &[_, Operand::Address { anchor, .. }, ..]) if self.cx.options.tls_descriptors => {
                self.call_descriptor(anchor)
            }
            (TLS_CALL, &[_, Operand::Address { anchor, .. }, resolver, _]) => self.call_resolver(anchor, resolver),
            _ => return Err(unsupported!("{} in allocated code", func.desc(opcode).name)),
        }
        Ok(())
    }

    fn divide(&mut self, divisor: u8, is_signed: bool) {
        let (short, done, upper) = (self.out.new_label(), self.out.new_label(), RDX.number());
        self.put(&Code::registers(TEST32rr, upper, upper));
        self.branch(Condition::Equal, short);
        self.put(&if is_signed { Code::new(CQO) } else { Code::registers(XOR32rr, upper, upper) });
        self.put(&Code::registers(if is_signed { IDIV64 } else { DIV64 }, 0, divisor));
        self.out.branch(super::branches::ALWAYS, done);
        self.out.bind(short);
        self.put(&Code::registers(DIV32, 0, divisor));
        self.out.bind(done);
    }

    fn inline_assembly(&mut self, inst: Inst) -> Result<(), Unsupported> {
        let frame = &self.frame;
        let locate = |place| {
            let (base, offset) = frame.locate(place);
            (PhysReg(base), offset)
        };
        let pointers = frame.pointers();
        self.inline.emit(
            self.cx,
            self.func,
            inst,
            &Surroundings { layout: self.layout, locate: &locate, pointers },
            self.out,
        )
    }

    pub fn clear_upper_halves(&mut self, inst: Inst) {
        if self.has_avx && self.func.flags(inst).contains(Flags::CLEARUPPER) {
            self.put(&Code::new(VZEROUPPER));
        }
    }
}
