//! Copies, spills and reloads, and the constants that need no memory. Each can name every register.

use gisel_mir::{Bank, Opcode, PhysReg, Slot};

use super::Writer;
use crate::convention::FAR_VECTORS;
use crate::feature;
use crate::lower::for_mask_width;
use crate::machine::{Code, Memory};
use crate::op::*;
use crate::tables::vex_form;

impl Writer<'_> {
    fn vex_if_possible(&self, opcode: Opcode) -> Opcode {
        if self.has_avx { vex_form(opcode) } else { opcode }
    }

    /// Without AVX512VL, no instruction on 128 or 256 bits can name a far register.
    fn is_only_zmm(&self, reg: PhysReg) -> bool {
        FAR_VECTORS.contains(reg) && self.func.features & feature::AVX512VL == 0
    }

    fn put_on_itself(&mut self, opcode: Opcode, reg: PhysReg, immediate: i64) {
        let vvvv = if self.has_avx && reg.bank() != Bank::General { reg.number() } else { 0 };
        self.put(&Code { vvvv, immediate, ..Code::registers(opcode, reg.number(), reg.number()) });
    }

    /// For a general register it changes the flags.
    pub fn clear(&mut self, reg: PhysReg) {
        let opcode = match reg.bank() {
            Bank::General => XOR32rr,
            Bank::Mask => KXORW,
            Bank::Float if self.is_only_zmm(reg) => VPXORQZ,
            Bank::Float if FAR_VECTORS.contains(reg) => VPXORQZ128,
            Bank::Float => self.vex_if_possible(XORPS),
        };
        self.put_on_itself(opcode, reg, 0);
    }

    /// Sets every bit of the first `bytes` bytes of a vector.
    pub fn fill(&mut self, reg: PhysReg, bytes: i64) {
        match bytes {
            _ if bytes > 32 || self.is_only_zmm(reg) => self.put_on_itself(VPTERNLOGDZ, reg, 0xFF),
            _ if FAR_VECTORS.contains(reg) => self.put_on_itself(VPTERNLOGDZ256, reg, 0xFF),
            17.. => self.put_on_itself(VPCMPEQDY, reg, 0),
            _ => self.put_on_itself(self.vex_if_possible(PCMPEQD), reg, 0),
        }
    }

    pub fn copy(&mut self, to: PhysReg, from: PhysReg, bytes: i64) {
        let pick = |short, long| if bytes > 4 { long } else { short };
        let (opcode, reg, rm) = match (to.bank(), from.bank()) {
            (Bank::General, Bank::General) => (pick(MOV32rr, MOV64rr), from, to),
            (Bank::General, Bank::Float) => (pick(MOVD_OUT, MOVQ_OUT), from, to),
            (Bank::Float, Bank::General) => (pick(MOVD, MOVQ_IN), to, from),
            (Bank::Mask, _) | (_, Bank::Mask) => (for_mask_width(self.func, [KMOVW, KMOVQ]), to, from),
            _ if bytes > 32 || self.is_only_zmm(to) || self.is_only_zmm(from) => (VMOVAPSZ, to, from),
            _ => (if bytes > 16 { VMOVAPSY } else { MOVAPS }, to, from),
        };
        self.put(&Code::registers(self.vex_if_possible(opcode), reg.number(), rm.number()));
    }

    /// Stores or loads the whole of a slot.
    pub fn transfer(&mut self, reg: PhysReg, slot: Slot, stores: bool) {
        let forms = match (reg.bank(), self.func.slots[slot.index()].size) {
            (Bank::General, 1) => [MOVZX32_8m, MOV8mr],
            (Bank::General, 2) => [MOVZX32_16m, MOV16mr],
            (Bank::General, ..=4) => [MOV32rm, MOV32mr],
            (Bank::General, _) => [MOV64rm, MOV64mr],
            (Bank::Mask, _) => for_mask_width(self.func, [[KMOVWm, KMOVW_STORE], [KMOVQm, KMOVQ_STORE]]),
            (Bank::Float, ..=4) => [MOVSS_LOAD, MOVSS_STORE],
            (Bank::Float, ..=8) => [MOVSD_LOAD, MOVSD_STORE],
            (Bank::Float, ..=16) if self.is_only_zmm(reg) => [VBROADCASTF32X4Z, VEXTRACTF32X4_STOREZ],
            (Bank::Float, ..=16) => [MOVUPSm, MOVUPS_STORE],
            (Bank::Float, ..=32) if self.is_only_zmm(reg) => [VBROADCASTF64X4Z, VEXTRACTF64X4_STOREZ],
            (Bank::Float, ..=32) => [VMOVUPSYm, VMOVUPS_STOREY],
            (Bank::Float, _) => [VMOVUPSZm, VMOVUPS_STOREZ],
        };
        let (base, displacement) = self.frame.locate(self.layout.place(slot));
        let opcode = self.vex_if_possible(forms[usize::from(stores)]);
        self.put(&Code::with_memory(opcode, reg.number(), Memory::at(base, displacement)));
    }
}
