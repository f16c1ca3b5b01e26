//! Writes the instructions of AVX-512. Their masks are in general registers, and pass through `k1`, which no
//! convention preserves.

use gisel_mir::Operand;

use super::Writer;
use super::operands::number;
use crate::address::Address;
use crate::feature;
use crate::machine::{Code, Control, PASSING_MASK};
use crate::op::*;
use crate::tables::{Encoding, Layout};

impl Writer<'_> {
    /// `code` has every field but $rm and the control.
    #[cold]
    pub fn put_evex(&mut self, mut code: Code, operands: &[Operand]) {
        let Encoding { layout, places, evex, .. } = *Encoding::of(code.opcode);
        // Only instructions on bytes and words have more than 16 lanes.
        let is_long = self.func.features & feature::AVX512BW != 0;
        let [move_in, move_out] = if is_long { [KMOVQ_IN, KMOVQ_OUT] } else { [KMOVW_IN, KMOVW_OUT] };
        if let Some(&[mask, Operand::Imm(control)]) =
            operands.get(evex.mask_place.into()..).and_then(<[_]>::first_chunk)
        {
            code.control = Control(control as u8);
            if code.control.mask() != 0 {
                self.put(&Code::registers(move_in, PASSING_MASK, number(mask)));
            }
        }
        let result = code.reg;
        if evex.gives_mask {
            code.reg = PASSING_MASK;
        }
        let rm = &operands[places.rm.into()..];
        match layout {
            Layout::Memory => self.put_with_address(code, Address::read(rm)),
            _ => self.put(&Code { rm: number(rm[0]), ..code }),
        }
        if evex.gives_mask {
            self.put(&Code::registers(move_out, result, PASSING_MASK));
        }
    }
}
