//! Instruction selection: the patterns in `td/patterns`, and Rust for what they cannot say.

mod address;
mod conditions;
mod constants;
mod fields;
mod indexed;
mod operands;
mod overflow;
mod system;

pub use system::THREAD_REGISTERS;

use gisel_codegen::select::{Patterns, Selector};
use gisel_mir::{Inst, Opcode, PhysReg, Reg, SimpleType, Type, Unsupported};

use crate::machine::immediates::{arithmetic_field, logical_field};
use crate::op::*;
use crate::tables::{Description, Kind};
pub use indexed::transfers;

include!(concat!(env!("OUT_DIR"), "/selector.rs"));

struct AArch64Patterns;

pub fn run(s: &mut Selector) -> Result<(), Unsupported> {
    s.run::<AArch64Patterns>()
}

impl Patterns for AArch64Patterns {
    #[inline]
    fn select(s: &mut Selector, root: Inst) -> Result<bool, Unsupported> {
        match s.func.opcode(root) {
            G_BRCOND => conditions::branch(s, root),
            G_ICMP | G_FCMP if s.type_at(root, 0) == SimpleType::I1 => conditions::truth_value(s, root),
            G_UADDO | G_SADDO | G_USUBO | G_SSUBO | G_UADDE | G_SADDE | G_USUBE | G_SSUBE => overflow::select(s, root),
            G_INDEXED_LOAD | G_INDEXED_ZEXTLOAD | G_INDEXED_SEXTLOAD | G_INDEXED_STORE => indexed::select(s, root),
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

    #[inline]
    fn zero_register(opcode: Opcode, index: usize) -> Option<PhysReg> {
        let description = Description::of(opcode);
        let field = description.fields.get(index)?;
        (matches!(field.kind, Kind::W | Kind::X) && field.multiplier != 0).then_some(crate::reg::XZR)
    }
}

/// Picks the form for up to 32 bits, or that for 64.
pub fn by_length<T>(ty: Type, short: T, long: T) -> T {
    if ty.bits() == 64 { long } else { short }
}

fn is_arithmetic(value: i64) -> bool {
    arithmetic_field(value).is_some()
}

/// Whether adding `value` in two steps is no worse than making it first.
fn is_two_steps(value: i64) -> bool {
    (1 << 16..1 << 24).contains(&value)
}

fn is_whole_ordered(s: &Selector, inst: Inst) -> bool {
    s.is_ordered_access(inst)
        && s.func.mem(inst).is_some_and(|access| access.bits == s.func.ty(s.func.reg(inst, 0)).bits())
}
