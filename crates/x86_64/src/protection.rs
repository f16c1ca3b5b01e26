//! Branch tracking and the stack protector's guard, as a module asks for them.

use gisel_codegen::protector::{guard_access, load_global_guard};
use gisel_codegen::{Context, System};
use gisel_mir::{Builder, Module, Reg, Type, Unsupported, operands, unsupported};

use crate::address::Address;
use crate::machine::Memory;
use crate::op::MOV64rm;

/// Where Linux's C libraries keep the guard in a thread's control block.
const GUARD_OFFSET: i64 = 0x28;
/// `GNU_PROPERTY_X86_FEATURE_1_AND`.
const PROPERTY: u32 = 0xc000_0002;

/// Whether indirect branches may land only on `endbr64`.
pub fn tracks_branches(module: &Module) -> bool {
    module.is_set("cf-protection-branch")
}

pub fn property(module: &Module) -> (u32, u32) {
    (PROPERTY, u32::from(tracks_branches(module)) | u32::from(module.is_set("cf-protection-return")) << 1)
}

pub fn load_stack_guard(cx: Context, b: &mut Builder) -> Result<Reg, Unsupported> {
    let flag = |name| cx.module.flag_text(name).filter(|value| !value.is_empty());
    match (flag("stack-protector-guard"), cx.options.system) {
        (Some("tls"), _) | (None, System::Linux) => {}
        (Some("global"), _) | (None, System::Bare) => return Ok(load_global_guard(b)),
        (Some(other), _) => return Err(unsupported!("the stack protector's guard in \"{other}\"")),
    }
    let segment = match flag("stack-protector-guard-reg") {
        None | Some("fs") => Memory::FS,
        Some("gs") => Memory::GS,
        Some(other) => return Err(unsupported!("the stack protector's guard in the register \"{other}\"")),
    };
    let address = match flag("stack-protector-guard-symbol") {
        Some(name) => Address::at(b.func.external(name.to_owned())),
        None => {
            let offset = cx.module.flag("stack-protector-guard-offset").unwrap_or(GUARD_OFFSET);
            Address { displacement: offset as i32, ..Address::at(Reg::NONE) }
        }
    };
    let [origin, index, layout] = Address { segment, ..address }.operands();
    Ok(b.value(MOV64rm, Type::I64, operands![origin, index, layout, guard_access()]))
}
