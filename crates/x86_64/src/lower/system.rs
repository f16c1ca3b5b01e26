//! Frames and counters.

use gisel_mir::{Align, Anchor, Builder, MemAccess, Opcode, Operand, Reg, SlotKind, Type, operands};

use crate::op::*;
use crate::reg::RBP;

fn load_pointer(b: &mut Builder, address: Reg) -> Reg {
    b.load(Type::PTR, address, MemAccess::new(Type::PTR, Align::of(8)))
}

pub fn frame_address(b: &mut Builder, depth: i64) -> Reg {
    b.func.frame.needs_frame_pointer = true;
    let own = b.value(MOV64rr, Type::PTR, operands![RBP]);
    (0..depth).fold(own, |frame, _| load_pointer(b, frame))
}

/// Where the call that entered this function left its return address.
pub fn return_address_slot(b: &mut Builder) -> Reg {
    let arguments = b.func.new_slot(0, Align::of(8), SlotKind::Incoming(0));
    b.func.const_address(Anchor::Slot(arguments), -8)
}

pub fn return_address(b: &mut Builder, depth: i64) -> Reg {
    let address = if depth == 0 {
        return_address_slot(b)
    } else {
        let frame = frame_address(b, depth);
        b.offset(frame, 8)
    };
    load_pointer(b, address)
}

/// The `i64` that an instruction leaves in `eax` and `edx`.
pub fn joined_halves(b: &mut Builder, opcode: Opcode, inputs: &[Operand]) -> Reg {
    let [low, high] = b.values(opcode, [Type::I64; 2], inputs);
    let high = b.binary_imm(G_SHL, high, 32);
    b.or(low, high)
}
