//! The target-independent intrinsics that languages' runtimes need, and that no opcode stands for.

use gisel_codegen::runtime::{self, RESTORE_DEFAULT, row};
use gisel_legalize::Custom;
use gisel_mir::intrinsic::{self, Call, Intrinsic};
use gisel_mir::{
    Align, Builder, InlineAsm, InlineAsmData, Inst, MemAccess, MemFlags, Opcode, Operand, Reg, Type, Unsupported,
    operands, unsupported,
};

use super::system;
use crate::address::Address;
use crate::convention::{self, ALL_REGISTERS, AVX512_REGISTERS};
use crate::op::*;
use crate::reg::{RAX, RBP};

#[derive(Clone, Copy)]
enum Action {
    ReturnAddressSlot,
    ReturnToHandler,
    LongJump,
    SetJump,
    SaveRegisters,
    GetEnvironment,
    GetMode,
    Trampoline,
    StackPointer,
    FramePointer,
    ResetEnvironment,
    ResetMode,
    SetEnvironment,
    SetMode,
}

/// Sorted by name.
const INTRINSICS: &[Intrinsic<Action>] = &[
    row("addressofreturnaddress", "ptr =", Action::ReturnAddressSlot),
    row("eh.return", "= i64 ptr", Action::ReturnToHandler),
    row("eh.sjlj.longjmp", "= ptr", Action::LongJump),
    row("eh.sjlj.setjmp", "i32 = ptr", Action::SetJump),
    row("eh.unwind.init", "=", Action::SaveRegisters),
    row("get.fpenv", "i256 =", Action::GetEnvironment),
    row("get.fpmode", "i64 =", Action::GetMode),
    row("init.trampoline", "= ptr ptr ptr", Action::Trampoline),
    row("read_register.rbp", "i64 =", Action::FramePointer),
    row("read_register.rsp", "i64 =", Action::StackPointer),
    row("reset.fpenv", "=", Action::ResetEnvironment),
    row("reset.fpmode", "=", Action::ResetMode),
    row("set.fpenv", "= i256", Action::SetEnvironment),
    row("set.fpmode", "= i64", Action::SetMode),
];

/// An `fenv_t` is the x87 unit's environment, and then `mxcsr`.
const ENVIRONMENT_BYTES: u64 = 32;
const MXCSR_OFFSET: i64 = 28;
/// The x87 control word, its tag word when its stack is empty, and `mxcsr`, at the start of a program.
const DEFAULT_ENVIRONMENT: [i64; 4] = [0x37F, 0xFFFF, 0, 0x1F80 << 32];

/// The second word of the buffer is where to go on. The front end puts the frame and stack pointers around it.
const SET_JUMP: &str =
    "leaq 1f(%rip), %rcx\nmovq %rcx, 8(%rax)\nxorl %eax, %eax\njmp 2f\n1: endbr64\nmovl $$1, %eax\n2:";
const LONG_JUMP: &str = "movq 8(%rax), %rcx\nmovq (%rax), %rbp\nmovq 16(%rax), %rsp\njmpq *%rcx";

pub fn lower(b: &mut Builder, inst: Inst) -> Result<Custom, Unsupported> {
    let Call { action, results, arguments } = intrinsic::find(INTRINSICS, "llvm.", b.func, inst)?;
    let regs: Vec<Reg> = arguments.iter().filter_map(Operand::as_reg).collect();
    if regs.iter().any(|&reg| b.ty(reg).is_pointer() && b.ty(reg) != Type::PTR) {
        return Err(unsupported!("the intrinsic {} in another address space", intrinsic::name_of(b.func, inst)));
    }
    match action {
        Action::ReturnAddressSlot => return Ok(Custom::Value(system::return_address_slot(b))),
        Action::StackPointer => return Ok(Custom::Value(runtime::stack_pointer(b))),
        Action::FramePointer => {
            let frame = system::frame_address(b, 0);
            return Ok(Custom::Value(b.cast(G_PTRTOINT, Type::I64, frame)));
        }
        Action::GetEnvironment => return Ok(Custom::Value(environment(b, b.ty(results[0])))),
        Action::GetMode => return Ok(Custom::Value(runtime::get_from_library(b, "fegetmode"))),
        Action::SetJump => return Ok(Custom::Value(set_jump(b, regs[0]))),
        Action::LongJump => assembly(b, LONG_JUMP, "{rax},~{rcx},~{memory}".into(), &[], regs[0]),
        Action::SaveRegisters => {
            let saved = convention::saved_by(b.func);
            runtime::save_registers(b.func, saved);
        }
        Action::ReturnToHandler => return_to_handler(b, regs[0], regs[1]),
        Action::Trampoline => trampoline(b, regs[0], regs[1], regs[2]),
        Action::SetEnvironment => set_environment(b, &regs),
        Action::ResetEnvironment => {
            let words = DEFAULT_ENVIRONMENT.map(|word| b.int(Type::I64, word));
            set_environment(b, &words);
        }
        Action::SetMode => runtime::set_in_library(b, "fesetmode", regs[0]),
        Action::ResetMode => {
            let default = b.int(Type::I64, RESTORE_DEFAULT);
            b.call_library("fesetmode", &[], &[default]);
        }
    }
    Ok(Custom::Replaced)
}

fn assembly(b: &mut Builder, template: &str, constraints: String, results: &[Reg], argument: Reg) {
    let index = InlineAsm::new(b.func.inline_asms.len());
    let data =
        InlineAsmData { template: template.into(), constraints, element_types: vec![None], ..Default::default() };
    b.func.inline_asms.push(data);
    b.inst(G_INLINE_ASM, results, &[argument.into(), Operand::Asm(index)]);
}

/// The handler takes the place of a return address, `offset` bytes from the function's own.
fn return_to_handler(b: &mut Builder, offset: Reg, handler: Reg) {
    let saved = convention::saved_by(b.func);
    runtime::save_registers(b.func, saved);
    b.func.frame.returns_to_handler = true;
    let own = system::return_address_slot(b);
    let stack = b.ptr_add(own, offset);
    b.store(handler, stack, access(Type::PTR));
    b.inst(RETURN_TO_HANDLER, &[], operands![stack]);
}

/// The jump restores no register but the frame and stack pointers.
fn set_jump(b: &mut Builder, buffer: Reg) -> Reg {
    let mut constraints = String::from("={rax},{rax},~{memory},~{flags}");
    for reg in (ALL_REGISTERS | AVX512_REGISTERS).iter().filter(|reg| ![RAX, RBP].contains(reg)) {
        constraints += &format!(",~{{{}}}", b.func.isa.register_names[reg.index()]);
    }
    let result = b.func.new_reg(Type::I32);
    b.func.frame.needs_frame_pointer = true;
    // The code that the jump leaves may have used the red zone.
    b.func.frame.has_calls = true;
    assembly(b, SET_JUMP, constraints, &[result], buffer);
    result
}

/// Writes `movabs $function, %r11; movabs $context, %r10; jmp *%r11`.
fn trampoline(b: &mut Builder, memory: Reg, function: Reg, context: Reg) {
    let [load_r11, load_r10, jump] = [0xBB49, 0xBA49, 0xFF49].map(|bits| b.int(Type::I16, bits));
    let through_r11 = b.int(Type::I8, 0xE3);
    runtime::write_trampoline(b, memory, &[load_r11, function, load_r10, context, jump, through_r11]);
}

/// Volatile, since no pass can tell that the instructions below use the same bytes.
fn access(ty: Type) -> MemAccess {
    MemAccess { flags: MemFlags::VOLATILE, ..MemAccess::new(ty, Align::of(8)) }
}

fn run(b: &mut Builder, opcode: Opcode, memory: Reg, offset: i64) {
    let place = b.offset(memory, offset);
    let address = Address::of_pointer(b.func, place).operands();
    b.inst(opcode, &[], &address);
}

fn environment(b: &mut Builder, ty: Type) -> Reg {
    let memory = b.func.new_temporary(ENVIRONMENT_BYTES, Align::of(8));
    run(b, FNSTENV, memory, 0);
    // Storing the environment masks every exception.
    run(b, FLDENV, memory, 0);
    run(b, STMXCSR, memory, MXCSR_OFFSET);
    b.value(G_LOAD, ty, operands![memory, access(ty)])
}

fn set_environment(b: &mut Builder, parts: &[Reg]) {
    let (memory, mut offset) = (b.func.new_temporary(ENVIRONMENT_BYTES, Align::of(8)), 0);
    for &part in parts {
        let address = b.offset(memory, offset);
        b.store(part, address, access(b.ty(part)));
        offset += i64::from(b.ty(part).bytes());
    }
    run(b, FLDENV, memory, 0);
    run(b, LDMXCSR, memory, MXCSR_OFFSET);
}
