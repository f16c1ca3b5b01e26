//! Function attributes that ask for hardening or for another kind of code. Each is honoured or refused.

use gisel_codegen::Context;
use gisel_mir::*;

const REFUSED_FEATURES: [&str; 5] = ["+strict-align", "+harden-sls", "+tagged-globals", "+execute-only", "-fp-armv8"];

pub fn check(cx: Context) -> Result<(), Unsupported> {
    cx.check_attributes(&REFUSED_FEATURES, |name, value| match name {
        "sign-return-address-key" => value != "a_key",
        "branch-protection-pauth-lr" | "aarch64-jump-table-hardening" | "sanitize_memtag" => true,
        _ => name.starts_with("ptrauth-") || name.starts_with("aarch64_pstate"),
    })
}

/// Whether indirect branches may land only on `bti`.
pub fn marks_branch_targets(cx: Context) -> bool {
    match cx.attributes.string("branch-target-enforcement") {
        Some(value) => value != "false",
        None => cx.module.flag("branch-target-enforcement").is_some_and(|level| level == 1),
    }
}

/// Whether the return address carries a signature while the function runs.
pub fn signs_return_address(cx: Context, is_saved: bool) -> bool {
    let is_set = |flag| cx.module.flag(flag).is_some_and(|level| level == 1);
    match cx.attributes.string("sign-return-address") {
        Some(scope) => scope == "all" || scope == "non-leaf" && is_saved,
        None => is_set("sign-return-address") && (is_saved || is_set("sign-return-address-all")),
    }
}

pub fn load_stack_guard(b: &mut Builder) -> Reg {
    let guard = b.func.external("__stack_chk_guard");
    b.load(Type::I64, guard, MemAccess { flags: MemFlags::VOLATILE, ..MemAccess::new(Type::I64, Align::of(8)) })
}
