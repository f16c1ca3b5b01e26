//! Frames and counters.

use gisel_mir::*;

use crate::op::*;
use crate::reg::X29;

/// The number of `cntvct_el0`.
const VIRTUAL_COUNTER: i64 = 0x5F02;

fn load_pointer(b: &mut Builder, address: Reg) -> Reg {
    b.load(Type::PTR, address, MemAccess::new(Type::PTR, Align::of(8)))
}

pub fn frame_address(b: &mut Builder, depth: i64) -> Reg {
    b.func.frame.needs_frame_pointer = true;
    let own = b.value(MOVX, Type::PTR, operands![X29]);
    (0..depth).fold(own, |frame, _| load_pointer(b, frame))
}

pub fn return_address(b: &mut Builder, depth: i64) -> Reg {
    let frame = frame_address(b, depth);
    let address = b.offset(frame, 8);
    let signed = load_pointer(b, address);
    b.value(STRIP_SIGNATURE, Type::PTR, operands![signed])
}

pub fn read_counter(b: &mut Builder) -> Reg {
    b.value(MRS, Type::I64, operands![VIRTUAL_COUNTER])
}
