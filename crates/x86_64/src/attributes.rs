//! Function attributes that ask for hardening or for another kind of code. Each is honoured or refused.

use gisel_codegen::Context;
use gisel_mir::*;

use crate::address::Address;
use crate::machine::Memory;
use crate::op::*;

/// Where the C library keeps the stack protector's guard in a thread's control block.
const GUARD_OFFSET: i32 = 0x28;

const REFUSED_FEATURES: [&str; 8] =
    ["-sse", "-sse2", "+retpoline", "+lvi-", "+seses", "+harden-sls", "+soft-float", "+tagged-globals"];

pub fn check(cx: Context) -> Result<(), Unsupported> {
    cx.check_attributes(&REFUSED_FEATURES, |_, _| false)
}

/// Whether indirect branches may land only on `endbr64`.
pub fn tracks_branches(cx: Context) -> bool {
    cx.module.flag("cf-protection-branch").is_some_and(|level| level != 0)
}

pub fn load_stack_guard(cx: Context, b: &mut Builder) -> Reg {
    let displacement = cx.module.flag("stack-protector-guard-offset").map_or(GUARD_OFFSET, |offset| offset as i32);
    let [origin, index, layout] = Address { segment: Memory::FS, displacement, ..Address::at(Reg::NONE) }.operands();
    let access = MemAccess { flags: MemFlags::VOLATILE, ..MemAccess::new(Type::I64, Align::of(8)) };
    b.value(MOV64rm, Type::I64, operands![origin, index, layout, access])
}
