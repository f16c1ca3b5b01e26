//! What every target's `va_list` code needs.

use gisel_mir::op::G_PTRMASK;
use gisel_mir::{Align, Builder, MemAccess, Reg, Type};

pub fn store_field(b: &mut Builder, list: Reg, field: i64, value: Reg) {
    let address = b.offset(list, field);
    b.store(value, address, MemAccess::new(b.ty(value), Align::of(4)));
}

pub fn load_field(b: &mut Builder, list: Reg, field: i64, ty: Type) -> Reg {
    let address = b.offset(list, field);
    b.load(ty, address, MemAccess::new(ty, Align::of(4)))
}

/// Where the next argument on the stack starts and ends, if it takes 8 or 16 bytes.
pub fn stack_argument(b: &mut Builder, stack: Reg, size: i64) -> Option<(Reg, Reg)> {
    let start = match size {
        ..16 => stack,
        16 => {
            let (raised, mask) = (b.offset(stack, 15), b.int(Type::I64, -16));
            b.binary(G_PTRMASK, raised, mask)
        }
        _ => return None,
    };
    Some((start, b.offset(start, size)))
}
