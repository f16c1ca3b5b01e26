//! The System V calling convention, and which registers a function may use.

use gisel_codegen::calls::{Abi, CallingConvention, Groups, SaveArea, ShortVectors, StructReturn};
use gisel_codegen::calls::{load_field, stack_argument, store_field};
use gisel_mir::op::*;
use gisel_mir::*;

use crate::lower::x87;
use crate::reg::*;

pub const VECTOR_REGISTERS: [PhysReg; 16] =
    [XMM0, XMM1, XMM2, XMM3, XMM4, XMM5, XMM6, XMM7, XMM8, XMM9, XMM10, XMM11, XMM12, XMM13, XMM14, XMM15];
/// Those that need no prefix come first among the caller-saved and among the callee-saved.
pub const GENERAL_REGISTERS: [PhysReg; 15] = [RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11, RBX, RBP, R14, R15, R12, R13];

pub const ALL_REGISTERS: RegSet = RegSet(RegSet::of(&GENERAL_REGISTERS).0 | VECTORS.0);
pub const VECTORS: RegSet = RegSet::of(&VECTOR_REGISTERS);

const GENERAL_ARGUMENTS: u32 = 6;
const FLOAT_ARGUMENTS: u32 = 8;

pub const C: Abi = Abi {
    general_arguments: &[RDI, RSI, RDX, RCX, R8, R9],
    float_arguments: &[XMM0, XMM1, XMM2, XMM3, XMM4, XMM5, XMM6, XMM7],
    general_results: &[RAX, RDX, RCX],
    float_results: &[XMM0, XMM1, XMM2, XMM3],
    scalar_float_results: 2,
    pushed_results: 2,
    struct_return: StructReturn::FirstArgument,
    nest: R10,
    float_count: Some(RAX),
    groups: Groups::Pairs,
    short_vectors: ShortVectors::MoreLanes,
    clobbers: RegSet(RegSet::of(&[RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11]).0 | VECTORS.0),
    tail_callee: R11,
    exception: [RAX, RDX],
    list_bytes: 24,
};

// Registers that hold results are not preserved either.
const PRESERVE_MOST: Abi = Abi { clobbers: RegSet(RegSet::single(R11).0 | VECTORS.0), ..C };
const PRESERVE_ALL: Abi = Abi { clobbers: RegSet::single(R11), ..C };

/// The fields of a `va_list`: how far the general and the float registers are used up, as offsets into the save area;
/// the next argument on the stack; and the save area.
const GENERAL_OFFSET: i64 = 0;
const FLOAT_OFFSET: i64 = 4;
const STACK: i64 = 8;
const SAVE_AREA: i64 = 16;

impl CallingConvention for crate::X86_64 {
    fn abi(&self, convention: Convention) -> Option<&Abi> {
        /// `x86_64_sysvcc`.
        const SYSTEM_V: u16 = 78;
        match convention {
            Convention::C | Convention::Fast | Convention::Cold | Convention::Other(SYSTEM_V) => Some(&C),
            Convention::PreserveMost => Some(&PRESERVE_MOST),
            Convention::PreserveAll => Some(&PRESERVE_ALL),
            Convention::Other(_) => None,
        }
    }

    fn start_list(&self, b: &mut Builder, list: Reg, area: SaveArea) {
        let general = b.int(Type::I32, (8 * area.general_used).into());
        let float = b.int(Type::I32, (8 * GENERAL_ARGUMENTS + 16 * area.float_used).into());
        let fields =
            [(GENERAL_OFFSET, general), (FLOAT_OFFSET, float), (STACK, area.stack), (SAVE_AREA, area.registers)];
        for (field, value) in fields {
            store_field(b, list, field, value);
        }
    }

    fn next_in_list(&self, b: &mut Builder, list: Reg, ty: Type) -> Option<Reg> {
        let size = i64::from(ty.bytes().next_multiple_of(8));
        let stack = load_field(b, list, STACK, Type::PTR);
        let (on_stack, after) = stack_argument(b, stack, size)?;
        if ty == Type::F80 {
            store_field(b, list, STACK, after);
            return Some(on_stack);
        }
        let (field, step, end) = match ty.bank() {
            Bank::General => (GENERAL_OFFSET, size, 8 * GENERAL_ARGUMENTS),
            Bank::Float => (FLOAT_OFFSET, 16, 8 * GENERAL_ARGUMENTS + 16 * FLOAT_ARGUMENTS),
        };
        let used = load_field(b, list, field, Type::I32);
        let next = b.binary_imm(G_ADD, used, step);
        let fits = b.icmp_imm(IntPredicate::Ule, next, end.into());
        let (area, offset) = (load_field(b, list, SAVE_AREA, Type::PTR), b.cast(G_ZEXT, Type::I64, used));
        let saved = b.ptr_add(area, offset);
        let (used, stack) = (b.select(fits, next, used), b.select(fits, stack, after));
        store_field(b, list, field, used);
        store_field(b, list, STACK, stack);
        Some(b.select(fits, saved, on_stack))
    }

    fn push_result(&self, b: &mut Builder, value: Reg) {
        x87::push(b, value);
    }

    fn pop_result(&self, b: &mut Builder, dst: Reg) {
        let value = x87::pop(b, Type::F80);
        b.inst(COPY, &[dst], operands![value]);
    }
}

/// The registers that `func` has to leave as it found them.
pub fn saved_by(func: &Function) -> RegSet {
    let clobbers = crate::X86_64.abi(func.signature.convention).map_or(C.clobbers, |abi| abi.clobbers);
    let mut saved = ALL_REGISTERS - clobbers;
    if clobbers != C.clobbers {
        let returns = func.blocks().filter_map(|block| func.last(block)).filter(|&inst| func.opcode(inst) == RETURN);
        for operand in returns.flat_map(|inst| func.inputs(inst)) {
            if let Operand::Reg(_, Constraint::Fixed(result)) = *operand {
                saved.remove(result);
            }
        }
    }
    saved
}
