//! Function attributes that ask for hardening or for another kind of code. Each is honoured or refused.

use gisel_codegen::Context;
use gisel_mir::*;

use crate::address::Address;
use crate::machine::Memory;
use crate::op::*;

/// Where the C library keeps the stack protector's guard in a thread's control block.
const GUARD_OFFSET: i32 = 0x28;

/// Changes to `target-features` that this target cannot follow, by how they start.
const REFUSED_FEATURES: [&str; 6] = ["+retpoline", "+lvi-", "+seses", "+harden-sls", "+soft-float", "+tagged-globals"];

pub fn check(cx: Context) -> Result<(), Unsupported> {
    for (name, value) in &cx.attributes.strings {
        let is_refused = match name.as_str() {
            "target-features" => {
                let is_refused = |change: &&str| {
                    matches!(*change, "-sse" | "-sse2")
                        || REFUSED_FEATURES.iter().any(|start| change.starts_with(start))
                };
                if let Some(change) = value.split(',').find(is_refused) {
                    return Err(unsupported!("the target feature {change}"));
                }
                false
            }
            "safestack"
            | "shadowcallstack"
            | "speculative_load_hardening"
            | "fn_ret_thunk_extern"
            | "split-stack"
            | "no_caller_saved_registers"
            | "no_callee_saved_registers"
            | "patchable-function"
            | "instrument-function-entry-inlined"
            | "instrument-function-exit-inlined"
            | "xray-instruction-threshold" => true,
            "function-instrument" => value != "xray-never",
            "zero-call-used-regs" => value != "skip",
            "patchable-function-entry" | "patchable-function-prefix" => value != "0",
            "use-soft-float" | "fentry-call" => value == "true",
            _ => false,
        };
        if is_refused {
            return Err(unsupported!("the function attribute \"{name}\""));
        }
    }
    Ok(())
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
