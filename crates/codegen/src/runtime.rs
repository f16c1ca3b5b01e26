//! What the targets share in lowering the intrinsics of languages' runtimes.

use gisel_mir::intrinsic::Intrinsic;
use gisel_mir::op::*;
use gisel_mir::{Align, Builder, Function, MemAccess, Reg, RegSet, Type};

/// The pointer that stands for the default environment or mode in the C library.
pub const RESTORE_DEFAULT: i64 = -1;

pub const fn row<A>(name: &'static str, signature: &'static str, action: A) -> Intrinsic<A> {
    Intrinsic { name, signature, action }
}

/// Makes the prologue, at the entry, put each of `saved` in the frame, where a garbage collector finds it.
pub fn save_registers(func: &mut Function, saved: RegSet) {
    func.frame.written |= saved;
    func.frame.needs_frame_pointer = true;
}

pub fn stack_pointer(b: &mut Builder) -> Reg {
    let pointer = b.value(G_STACKSAVE, Type::PTR, &[]);
    b.cast(G_PTRTOINT, Type::I64, pointer)
}

/// Stores `parts` one after the other.
pub fn write_trampoline(b: &mut Builder, memory: Reg, parts: &[Reg]) {
    b.func.frame.makes_trampolines = true;
    let mut offset = 0;
    for &part in parts {
        let address = b.offset(memory, offset);
        b.store(part, address, MemAccess::new(b.ty(part), Align::ONE));
        offset += i64::from(b.ty(part).bytes());
    }
}

/// The eight bytes that a function of the C library writes to its argument.
pub fn get_from_library(b: &mut Builder, function: &'static str) -> Reg {
    let memory = b.func.new_temporary(8, Align::of(8));
    b.call_library(function, &[], &[memory]);
    b.load(Type::I64, memory, MemAccess::new(Type::I64, Align::of(8)))
}

pub fn set_in_library(b: &mut Builder, function: &'static str, value: Reg) {
    let memory = b.func.new_temporary(8, Align::of(8));
    b.store(value, memory, MemAccess::new(Type::I64, Align::of(8)));
    b.call_library(function, &[], &[memory]);
}
