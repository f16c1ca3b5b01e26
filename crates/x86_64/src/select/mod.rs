//! Instruction selection: the patterns in `td/patterns`, and Rust for what they cannot say.

mod addresses;
mod arithmetic;
mod avx;
mod conditions;
mod constants;
mod predicates;
mod system;

use gisel_codegen::select::{Patterns, Selector};
use gisel_mir::{Inst, Opcode, Reg, SimpleType, Type, Unsupported};

use crate::op::*;
use addresses::{memory_address, sum_address};
use predicates::{
    is_clean_bool, is_plain_access, is_sequential, is_streaming, is_whole_access, shift_count, sign_mask,
};

include!(concat!(env!("OUT_DIR"), "/selector.rs"));

struct X86Patterns;

pub fn run(s: &mut Selector) -> Result<(), Unsupported> {
    gisel_codegen::inline_asm::address_symbols_directly(s.cx, s.func);
    s.run::<X86Patterns>()?;
    if s.has(crate::feature::AVX) {
        avx::use_vex_forms(s.func);
    }
    Ok(())
}

impl Patterns for X86Patterns {
    #[inline]
    fn select(s: &mut Selector, root: Inst) -> Result<bool, Unsupported> {
        match s.func.opcode(root) {
            G_BRCOND => conditions::branch(s, root),
            G_ICMP | G_FCMP if s.type_at(root, 0) == SimpleType::I1 => conditions::truth_value(s, root),
            G_SELECT if !select_inst(s, root) => conditions::select(s, root),
            G_SELECT => {}
            G_SDIV | G_UDIV | G_SREM | G_UREM | G_SDIVREM | G_UDIVREM => arithmetic::divide(s, root),
            G_UADDO | G_SADDO | G_USUBO | G_SSUBO | G_UMULO | G_SMULO | G_UADDE | G_SADDE | G_USUBE | G_SSUBE => {
                arithmetic::with_overflow(s, root);
            }
            G_MUL if arithmetic::multiply_by_sum_and_shift(s, root) => {}
            G_ABS if !s.func.ty(s.func.reg(root, 0)).is_vector() => arithmetic::absolute(s, root),
            G_ATOMICRMW_ADD | G_ATOMICRMW_SUB | G_ATOMICRMW_AND | G_ATOMICRMW_OR | G_ATOMICRMW_XOR
                if s.func.use_count(s.func.reg(root, 0)) == 0 =>
            {
                system::update_atomically(s, root);
            }
            G_FENCE => system::fence(s, root),
            G_PREFETCH => system::prefetch(s, root),
            G_STACKSAVE | G_STACKRESTORE => system::move_stack_pointer(s, root),
            G_THREAD_POINTER | G_TLS_ADDRESS => system::thread_local(s, root),
            _ => return Ok(select_inst(s, root)),
        }
        Ok(true)
    }

    #[inline]
    fn materialize(s: &mut Selector, constant: Reg) -> Result<bool, Unsupported> {
        Ok(constants::materialize(s, constant) || select_constant(s, constant))
    }
}

/// Picks one of the forms for 8, 16, 32 and 64 bits.
fn by_width<T: Copy>(ty: Type, forms: [T; 4]) -> T {
    forms[ty.bytes().ilog2() as usize]
}

/// Picks the form for up to 32 bits, or that for 64.
fn by_length(ty: Type, short: Opcode, long: Opcode) -> Opcode {
    if ty.bits() == 64 { long } else { short }
}
