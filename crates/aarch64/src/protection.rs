//! Branch protection and the stack protector's guard, as a function and its module ask for them.

use gisel_codegen::Context;
use gisel_codegen::protector::{guard_access, load_global_guard};
use gisel_mir::{Builder, Module, Reg, Type, Unsupported, operands, unsupported};

use crate::op::MRS;
use crate::select::THREAD_REGISTERS;

/// `GNU_PROPERTY_AARCH64_FEATURE_1_AND`, and the module flags for its bits from the lowest up.
const PROPERTY: u32 = 0xc000_0000;
const PROPERTY_FLAGS: [&str; 3] = ["branch-target-enforcement", "sign-return-address", "guarded-control-stack"];
const SP_EL0: i64 = 0x4208;

pub fn property(module: &Module) -> (u32, u32) {
    (PROPERTY, PROPERTY_FLAGS.iter().enumerate().map(|(bit, flag)| u32::from(module.is_set(flag)) << bit).sum())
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

pub fn has_key_b(cx: Context) -> bool {
    match cx.attributes.string("sign-return-address-key") {
        Some(key) => key == "b_key",
        None => cx.module.flag("sign-return-address-with-bkey").is_some_and(|level| level == 1),
    }
}

pub fn load_stack_guard(cx: Context, b: &mut Builder) -> Result<Reg, Unsupported> {
    match cx.module.flag_text("stack-protector-guard").unwrap_or("") {
        "" | "global" => return Ok(load_global_guard(b)),
        "sysreg" => {}
        other => return Err(unsupported!("the stack protector's guard in \"{other}\"")),
    }
    let name = cx.module.flag_text("stack-protector-guard-reg").unwrap_or("");
    let mut registers = THREAD_REGISTERS.iter().map(|&(_, name, number)| (name, number)).chain([("sp_el0", SP_EL0)]);
    let Some((_, register)) = registers.find(|register| register.0.eq_ignore_ascii_case(name)) else {
        return Err(unsupported!("the stack protector's guard in the register \"{name}\""));
    };
    let base = b.value(MRS, Type::PTR, operands![register]);
    let address = b.offset(base, cx.module.flag("stack-protector-guard-offset").unwrap_or(0));
    Ok(b.load(Type::I64, address, guard_access()))
}
