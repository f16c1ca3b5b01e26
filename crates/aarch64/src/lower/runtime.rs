//! The target-independent intrinsics that languages' runtimes need, and that no opcode stands for.

use gisel_codegen::runtime::{self, RESTORE_DEFAULT, row};
use gisel_legalize::Custom;
use gisel_mir::intrinsic::{self, Call, Intrinsic};
use gisel_mir::{Align, Anchor, Builder, Inst, Operand, Reg, SlotKind, Type, Unsupported, operands};

use super::system;
use crate::convention;
use crate::op::*;
use crate::tables::{Description, Kind};

#[derive(Clone, Copy)]
enum Action {
    ReturnAddressSlot,
    SaveRegisters,
    GetEnvironment,
    GetMode,
    Trampoline,
    StackPointer,
    EntryStackPointer,
    ResetEnvironment,
    ResetMode,
    SetEnvironment,
    SetMode,
}

/// Sorted by name.
const INTRINSICS: &[Intrinsic<Action>] = &[
    row("addressofreturnaddress", "ptr =", Action::ReturnAddressSlot),
    row("eh.unwind.init", "=", Action::SaveRegisters),
    row("get.fpenv", "i64 =", Action::GetEnvironment),
    row("get.fpmode", "i32 =", Action::GetMode),
    row("get.fpmode", "i64 =", Action::GetMode),
    row("init.trampoline", "= ptr ptr ptr", Action::Trampoline),
    row("read_register.sp", "i64 =", Action::StackPointer),
    row("reset.fpenv", "=", Action::ResetEnvironment),
    row("reset.fpmode", "=", Action::ResetMode),
    row("set.fpenv", "= i64", Action::SetEnvironment),
    row("set.fpmode", "= i32", Action::SetMode),
    row("set.fpmode", "= i64", Action::SetMode),
    row("sponentry", "ptr =", Action::EntryStackPointer),
];

/// The bits of `fpcr` that hold a mode: the traps from invalid to inexact, the trap on denormals, and those from `FZ16`
/// to `AHP`. All start clear.
const MODE_BITS: i64 = 0x1F << 8 | 1 << 15 | 0xFF << 19;

/// The number of `nzcv`.
const FLAGS: i64 = 0x5A10;

pub fn lower(b: &mut Builder, inst: Inst) -> Result<Custom, Unsupported> {
    if let Some(outcome) = system_register(b, inst) {
        return Ok(outcome);
    }
    let Call { action, results, arguments } = intrinsic::find(INTRINSICS, "llvm.", b.func, inst)?;
    let regs: Vec<Reg> = arguments.iter().filter_map(Operand::as_reg).collect();
    match action {
        Action::ReturnAddressSlot => {
            let frame = system::frame_address(b, 0);
            return Ok(Custom::Value(b.offset(frame, 8)));
        }
        Action::StackPointer => return Ok(Custom::Value(runtime::stack_pointer(b))),
        Action::EntryStackPointer => {
            let arguments = b.func.new_slot(0, Align::ONE, SlotKind::Incoming(0));
            return Ok(Custom::Value(b.func.const_address(Anchor::Slot(arguments), 0)));
        }
        Action::GetEnvironment => return Ok(Custom::Value(runtime::get_from_library(b, "fegetenv"))),
        Action::GetMode => {
            let control = b.value(GET_FPCR, Type::I64, &[]);
            return Ok(Custom::Value(b.resize(G_ZEXT, b.ty(results[0]), control)));
        }
        Action::SaveRegisters => {
            let saved = convention::saved_by(b.func);
            runtime::save_registers(b.func, saved);
        }
        Action::Trampoline => trampoline(b, regs[0], regs[1], regs[2]),
        Action::SetEnvironment => runtime::set_in_library(b, "fesetenv", regs[0]),
        Action::ResetEnvironment => {
            let default = b.int(Type::I64, RESTORE_DEFAULT);
            b.call_library("fesetenv", &[], &[default]);
        }
        Action::SetMode => {
            let control = b.resize(G_ZEXT, Type::I64, regs[0]);
            b.inst(SET_FPCR, &[], operands![control]);
        }
        Action::ResetMode => {
            let control = b.value(GET_FPCR, Type::I64, &[]);
            let control = b.binary_imm(G_AND, control, !MODE_BITS);
            b.inst(SET_FPCR, &[], operands![control]);
        }
    }
    Ok(Custom::Replaced)
}

/// Writes `ldr x15, context; ldr x17, function; br x17`, a word of padding, and the two addresses.
fn trampoline(b: &mut Builder, memory: Reg, function: Reg, context: Reg) {
    let [load_x15, load_x17, jump, padding] =
        [0x5800_008F, 0x5800_00B1, 0xD61F_0220, 0].map(|word| b.int(Type::I32, word));
    runtime::write_trampoline(b, memory, &[load_x15, load_x17, jump, padding, context, function]);
    let end = b.offset(memory, 12);
    b.call_library("__clear_cache", &[], &[memory, end]);
}

/// Reads or writes a system register that the assembler knows, as `__arm_rsr64` and `__arm_wsr64` do.
fn system_register(b: &mut Builder, inst: Inst) -> Option<Custom> {
    let number = |opcode, field: usize, prefix| {
        let name = intrinsic::name_of(b.func, inst).strip_prefix(prefix)?;
        let Kind::Named(registers) = Description::of(opcode).fields[field].kind else { return None };
        registers.iter().find(|register| register.0 == name).map(|register| register.1)
    };
    match *b.func.operands(inst) {
        [Operand::Reg(result, _), Operand::Name(_)] if b.ty(result) == Type::I64 => {
            let register = number(MRS, 1, "llvm.read_register.")?;
            Some(Custom::Value(b.value(MRS, Type::I64, operands![register])))
        }
        [Operand::Name(_), Operand::Reg(value, _)] if b.ty(value) == Type::I64 => {
            // The flags belong to the compiler.
            let register = number(MSR, 0, "llvm.write_register.").filter(|&register| register != FLAGS)?;
            b.inst(MSR, &[], operands![register, value]);
            Some(Custom::Replaced)
        }
        _ => None,
    }
}
