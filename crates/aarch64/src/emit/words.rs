//! Writes instructions from their rows in the tables, and the short sequences that make constants and addresses.

use gisel_emit::CodeLabel;
use gisel_emit::elf_constants::*;
use gisel_emit::names::AnchorName;
use gisel_mir::{Anchor, Constraint, Opcode, Operand, Props};

use super::{SCRATCH, Writer, branches};
use crate::machine::{self, immediates};
use crate::memory::modifier;
use crate::op::*;
use crate::reg::XZR;
use crate::tables::Description;

const MOST_OPERANDS: usize = 12;

/// What the linker puts in an instruction's last field.
#[derive(Clone, Copy)]
pub struct Reference {
    pub kind: RelocationType,
    /// How assembly text asks for that relocation.
    pub prefix: &'static str,
    pub anchor: Anchor,
    pub offset: i32,
}

#[inline]
pub fn number(operand: Operand) -> i64 {
    match operand {
        Operand::Reg(reg, _) => reg.0.into(),
        Operand::Imm(value) => value,
        _ => 0,
    }
}

impl Writer<'_> {
    #[inline]
    pub fn described(&mut self, opcode: Opcode, operands: &[Operand]) {
        let fields = Description::of(opcode).fields;
        let mut values = [0; MOST_OPERANDS];
        let values = &mut values[..fields.len()];
        values.iter_mut().zip(operands).for_each(|(value, &operand)| *value = number(operand));
        match operands[..fields.len()] {
            [.., Operand::Block(target, _)] => self.branch(opcode, values, CodeLabel::of(target)),
            [.., Operand::Address { modifier, anchor, offset }] => {
                let (kind, prefix) = match modifier {
                    modifier::THREAD_OFFSET_HIGH => (R_AARCH64_TLSLE_ADD_TPREL_HI12, ":tprel_hi12:"),
                    _ => (R_AARCH64_TLSLE_ADD_TPREL_LO12_NC, ":tprel_lo12_nc:"),
                };
                self.put_relocated(opcode, values, Reference { kind, prefix, anchor, offset });
            }
            // A store that updates the register that it stores is unpredictable.
            [Operand::Reg(updated, Constraint::Tied(2)), Operand::Reg(stored, _), _, offset]
                if updated == stored && self.func.desc(opcode).props.contains(Props::STORES) =>
            {
                self.put(MOVX, &[SCRATCH, values[0]]);
                self.put(opcode, &[values[0], SCRATCH, values[0], number(offset)]);
            }
            _ => {
                if self.func.features & crate::feature::FIX_835769 != 0 && self.meets_erratum(word(opcode, values)) {
                    self.put(NOP, &[]);
                }
                self.put(opcode, values)
            }
        }
    }

    /// A Cortex-A53 can get a 64-bit multiply-add wrong if it comes straight after a memory access.
    fn meets_erratum(&self, next: u32) -> bool {
        let accumulates = next >> 24 == 0x9B && matches!(next >> 21 & 7, 0 | 1 | 5) && next >> 10 & 31 != 31;
        let is_access = |word: u32| word & 0x0A00_0000 == 0x0800_0000;
        accumulates && self.out.bytes.last_chunk().is_some_and(|&last| is_access(u32::from_le_bytes(last)))
    }

    #[inline]
    pub fn put(&mut self, opcode: Opcode, values: &[i64]) {
        self.put_with_symbol(opcode, values, "");
    }

    fn put_with_symbol(&mut self, opcode: Opcode, values: &[i64], symbol: &str) {
        self.out.bytes.extend_from_slice(&word(opcode, values).to_le_bytes());
        if let Some(listing) = &mut self.out.listing {
            if Description::of(opcode).is_optional {
                // Assemblers differ in their names for the single extensions.
                listing.push_str("\t.arch armv8.6-a+crypto+sha3+sm4+fp16+fp16fml+rng\n");
            }
            listing.push('\t');
            _ = machine::print(listing, opcode, values, symbol);
            listing.push('\n');
        }
        self.record(opcode, values);
    }

    #[inline]
    fn record(&mut self, opcode: Opcode, values: &[i64]) {
        if let Some(steps) = &mut self.out.steps {
            super::steps::record(opcode, values, steps);
        }
    }

    pub fn put_relocated(&mut self, opcode: Opcode, values: &[i64], reference: Reference) {
        let reference = Reference { anchor: self.cx.referent(reference.anchor), ..reference };
        self.out.relocate(reference.kind, reference.anchor, reference.offset);
        let symbol = if self.out.listing.is_some() { self.spelling(reference) } else { String::new() };
        self.put_with_symbol(opcode, values, &symbol);
    }

    pub fn spelling(&self, Reference { prefix, anchor, offset, .. }: Reference) -> String {
        let name = AnchorName { module: self.cx.module, func: self.func, anchor };
        if offset == 0 { format!("{prefix}{name}") } else { format!("{prefix}{name}{offset:+}") }
    }

    pub fn branch(&mut self, opcode: Opcode, values: &[i64], target: CodeLabel) {
        self.out.branch(branches::kind(opcode, values), target);
        self.record(opcode, values);
    }

    pub fn put_constant(&mut self, reg: i64, value: u64) {
        for (opcode, immediate, shift) in immediates::moves(value) {
            match opcode {
                ORRWri | ORRXri => self.put(opcode, &[reg, XZR.0.into(), immediate]),
                MOVKW | MOVKX => self.put(opcode, &[reg, reg, immediate, shift]),
                _ => self.put(opcode, &[reg, immediate, shift]),
            }
        }
    }

    /// Either register may be the stack pointer. It takes the scratch register if `offset` has more than 24 bits.
    pub fn put_sum(&mut self, result: i64, base: i64, offset: i64) {
        let (size, [near, far]) = (offset.abs(), if offset < 0 { [SUBXri, SUB_STACK] } else { [ADDXri, ADD_STACK] });
        if size >> 24 != 0 {
            self.put_constant(SCRATCH, size as u64);
            self.put(far, &[result, base, SCRATCH]);
        } else if immediates::arithmetic_field(size).is_some() {
            self.put(near, &[result, base, size]);
        } else {
            self.put(near, &[result, base, size & !0xFFF]);
            self.put(near, &[result, result, size & 0xFFF]);
        }
    }

    /// Puts in `reg` the page of an address, and gives the reference to the rest, for `kind`.
    pub fn put_page(&mut self, reg: i64, anchor: Anchor, offset: i32, kind: RelocationType) -> Reference {
        self.put_relocated(ADRP, &[reg, 0], Reference { kind: R_AARCH64_ADR_PREL_PG_HI21, prefix: "", anchor, offset });
        Reference { kind, prefix: ":lo12:", anchor, offset }
    }
}

/// # Panics
/// If an operand does not fit, which selection and the frame rule out.
#[inline]
pub fn word(opcode: Opcode, values: &[i64]) -> u32 {
    machine::encode(opcode, values)
        .unwrap_or_else(|| panic!("`{}` cannot hold {values:?}", Description::of(opcode).syntax))
}
