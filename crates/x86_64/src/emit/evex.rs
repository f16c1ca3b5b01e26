//! Writes the instructions that have a mask, and those that gather and scatter.

use gisel_mir::Operand;

use super::Writer;
use super::operands::{number, physical};
use crate::ISA;
use crate::address::Address;
use crate::machine::{Code, Control};
use crate::tables::{Encoding, Layout};

impl Writer<'_> {
    /// `code` has every field but $rm and the control.
    #[cold]
    pub fn put_evex(&mut self, mut code: Code, operands: &[Operand]) {
        let Encoding { layout, places, evex, .. } = *Encoding::of(code.opcode);
        if let Some(&[mask, Operand::Imm(control)]) =
            operands.get(evex.mask_place.into()..).and_then(<[_]>::first_chunk)
        {
            let control = Control(control as u8);
            code.control = if control.mask() == 0 { control } else { control.with_mask(number(mask)) };
        }
        let rm = &operands[places.rm.into()..];
        match layout {
            Layout::Memory => self.put_with_address(code, Address::read(rm)),
            _ => self.put(&Code { rm: number(rm[0]), ..code }),
        }
    }

    /// The instruction works in its results, which first get the last inputs.
    #[cold]
    pub fn put_scattered(&mut self, mut code: Code, operands: &[Operand]) {
        let Encoding { places, evex, .. } = *Encoding::of(code.opcode);
        let (results, inputs) = operands.split_at(ISA.desc(code.opcode).shape.results().len());
        let inputs = inputs.iter().rev().filter(|input| input.as_reg().is_some());
        for (&result, &input) in results.iter().rev().zip(inputs) {
            self.copy(physical(result), physical(input), 16 << evex.length);
        }
        if let Some(&mask) = operands.get(usize::from(evex.mask_place)) {
            code.control = code.control.with_mask(number(mask));
        }
        self.put_with_address(code, Address::read(&operands[places.rm.into()..]));
    }
}
