//! Memory that passes a value to or from an instruction that takes no register, such as the x87 unit's.

use gisel_mir::{Align, Anchor, Builder, MemAccess, MemFlags, Opcode, Reg, Slot, SlotKind, Type};

use crate::address::Address;

#[derive(Clone, Copy)]
pub struct Scratch(Slot);

impl Scratch {
    pub fn new(b: &mut Builder, ty: Type) -> Scratch {
        let size = u64::from(ty.bytes().next_power_of_two());
        Scratch(b.func.new_slot(size, Align::of(size), SlotKind::Local))
    }

    pub fn holding(b: &mut Builder, value: Reg) -> Scratch {
        let scratch = Scratch::new(b, b.ty(value));
        let address = b.func.const_address(Anchor::Slot(scratch.0), 0);
        b.store(value, address, access(b.ty(value)));
        scratch
    }

    pub fn read(self, b: &mut Builder, ty: Type) -> Reg {
        let address = b.func.const_address(Anchor::Slot(self.0), 0);
        b.load(ty, address, access(ty))
    }

    pub fn run(self, b: &mut Builder, opcode: Opcode) {
        b.inst(opcode, &[], &Address::of(Anchor::Slot(self.0), 0).operands());
    }
}

/// The value that `opcode` stores.
pub fn stored_by(b: &mut Builder, opcode: Opcode, ty: Type) -> Reg {
    let scratch = Scratch::new(b, ty);
    scratch.run(b, opcode);
    scratch.read(b, ty)
}

/// Volatile, since no pass can tell that such an instruction uses the same bytes.
fn access(ty: Type) -> MemAccess {
    MemAccess { flags: MemFlags::VOLATILE, ..MemAccess::new(ty, Align::of(2)) }
}
