//! The System V calling convention, and which registers a function may use.

use gisel_legalize::calls::{Abi, CallingConvention, SaveArea};
use gisel_legalize::calls::{load_field, stack_argument, store_field};
use gisel_mir::op::*;
use gisel_mir::{
    Bank, Builder, Constraint, Convention, Features, Function, IntPredicate, Operand, Reg, RegSet, Type, operands,
};

use crate::lower::x87;
use crate::reg::*;
use crate::{ISA, feature, placement};

pub const ALL_REGISTERS: RegSet = ISA.classes[0].members.union(VECTORS);
pub const VECTORS: RegSet = RegSet::run(XMM0, XMM15);
pub const FAR_VECTORS: RegSet = RegSet::run(XMM16, XMM31);
/// No convention preserves these, and [`ALL_REGISTERS`] is without them.
pub const AVX512_REGISTERS: RegSet = FAR_VECTORS.union(RegSet::run(K1, K7));

const VOLATILE: RegSet = RegSet::of(&[RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11]).union(VECTORS);

const GENERAL_ARGUMENTS: u32 = 6;
const FLOAT_ARGUMENTS: u32 = 8;

pub const C: Abi = Abi {
    general_arguments: placement::GENERAL_ARGUMENTS,
    float_arguments: placement::FLOAT_ARGUMENTS,
    place_arguments: placement::arguments,
    place_results: |carriers| placement::results(carriers, false),
    returned_address: Some(RAX),
    float_count: Some(RAX),
    unnamed_extra: Some(RAX),
    one_lane_piece: placement::one_lane_piece,
    pads_integer_vectors: true,
    scratch: VOLATILE,
    clobbers: VOLATILE,
    tail_callee: R11,
    exception: [RAX, RDX],
    list_bytes: 24,
    is_positional: false,
    extends_arguments: true,
    popped_bytes: None,
};

const FAST: Abi = Abi { place_results: |carriers| placement::results(carriers, true), ..C };

const fn preserving_all_but(scratch: RegSet) -> Abi {
    Abi { scratch, clobbers: scratch, returned_address: None, ..C }
}

const PRESERVE_MOST: Abi = preserving_all_but(RegSet::single(R11).union(VECTORS));
const PRESERVE_ALL: Abi = preserving_all_but(RegSet::single(R11));
/// A caller relies on no more than C promises: a callee keeps only 128 bits of each vector, and lazy binding
/// overwrites r10 and r11.
const COLD: Abi = Abi { scratch: RegSet::single(RAX), tail_callee: RAX, ..C };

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
        // These differ from C only in 32-bit code.
        const STDCALL: u16 = 64;
        const FASTCALL: u16 = 65;
        const THISCALL: u16 = 70;
        match convention {
            Convention::C | Convention::Other(SYSTEM_V | STDCALL | FASTCALL | THISCALL) => Some(&C),
            Convention::Fast => Some(&FAST),
            Convention::Cold => Some(&COLD),
            Convention::PreserveMost => Some(&PRESERVE_MOST),
            Convention::PreserveAll => Some(&PRESERVE_ALL),
            other => crate::other_conventions::abi(other),
        }
    }

    fn passes_masks_as_bytes(&self, features: Features) -> bool {
        features & feature::AVX512BW != 0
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
            _ => (FLOAT_OFFSET, 16, 8 * GENERAL_ARGUMENTS + 16 * FLOAT_ARGUMENTS),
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
        let value = x87::pop(b, b.ty(dst));
        b.inst(COPY, &[dst], operands![value]);
    }
}

/// The registers that `func` has to leave as it found them.
pub fn saved_by(func: &Function) -> RegSet {
    let scratch = crate::X86_64.abi(func.signature.convention).map_or(VOLATILE, |abi| abi.scratch);
    let mut saved = ALL_REGISTERS - scratch;
    if scratch != VOLATILE {
        let returns = func.blocks().filter_map(|block| func.last(block)).filter(|&inst| func.opcode(inst) == RETURN);
        for operand in returns.flat_map(|inst| func.inputs(inst)) {
            if let Operand::Reg(_, Constraint::Fixed(result)) = *operand {
                saved.remove(result);
            }
        }
    }
    saved
}
