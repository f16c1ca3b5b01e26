//! Frames, counters and the 128-bit exchange.

use gisel_mir::*;

use crate::address::Address;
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

pub fn exchange_pair(b: &mut Builder, inst: Inst) -> Reg {
    let ([_, address, expected, new], access) = (b.func.regs(inst), b.func.operand(inst, 4));
    let [[expected_low, expected_high], [new_low, new_high]] =
        [expected, new].map(|value| b.values(G_UNMERGE_VALUES, [Type::I64; 2], operands![value]));
    let [origin, index, layout] = Address::at(address).operands();
    let inputs = operands![origin, index, layout, expected_low, expected_high, new_low, new_high, access];
    let halves = b.values(LOCK_CMPXCHG16B, [Type::I64; 2], inputs);
    b.value_of_regs(G_MERGE_VALUES, Type::I128, &halves)
}
