//! Rewrites the instructions that [`crate::legality`] calls custom, mostly straight into this target's own.

mod atomics;
mod intrinsics;
mod lanes;
mod multiply;
mod runtime;
mod shuffles;
mod system;

use gisel_legalize::{Custom, Lowering};
use gisel_mir::{Builder, FloatPredicate, Inst, MemAccess, Opcode, Operand, Reg, Type, Unsupported, operands};

use crate::condition::Condition;
use crate::op::*;
use crate::tables::family;

impl Lowering for crate::AArch64 {
    fn custom(&self, b: &mut Builder, inst: Inst) -> Result<Custom, Unsupported> {
        let value = match b.func.opcode(inst) {
            G_INTRINSIC | G_INTRINSIC_W_SIDE_EFFECTS => {
                let is_own = gisel_mir::intrinsic::name_of(b.func, inst).starts_with("llvm.aarch64.");
                return if is_own { intrinsics::lower(b, inst) } else { runtime::lower(b, inst) };
            }
            G_INLINE_ASM => return gisel_codegen::inline_asm::lower(self, b, inst),
            G_UNMERGE_VALUES => return Ok(lanes::unmerge(b, inst)),
            // Only the vector unit counts bits.
            G_CTPOP if !b.func.no_implicit_float => return Ok(Custom::Legal),
            G_CTPOP => None,
            G_STRICT_FCMPS => signalling_compare(b, inst),
            G_FSHL | G_FSHR => funnel_shift(b, inst),
            G_MUL => multiply::widening(b, inst),
            G_BUILD_VECTOR => Some(lanes::build(b, inst)),
            G_SHUFFLE_VECTOR => Some(shuffles::lower(b, inst)),
            G_FRAME_ADDRESS => Some(system::frame_address(b, b.func.imm(inst, 1))),
            G_RETURN_ADDRESS => Some(system::return_address(b, b.func.imm(inst, 1))),
            G_READCYCLECOUNTER => Some(system::read_counter(b)),
            G_GET_ROUNDING => Some(system::rounding_mode(b)),
            G_SET_ROUNDING => {
                system::set_rounding_mode(b, b.func.reg(inst, 0));
                return Ok(Custom::Replaced);
            }
            G_ATOMIC_CMPXCHG => Some(atomics::compare_and_swap(b, inst)),
            _ => Some(atomics::update(b, inst)),
        };
        Ok(value.map_or(Custom::Declined, Custom::Value))
    }

    fn load_pair_atomically(&self, b: &mut Builder, address: Reg, access: MemAccess) -> Option<Reg> {
        atomics::has_whole_pairs(b).then(|| atomics::load_pair(b, address, access))
    }

    fn store_pair_atomically(&self, b: &mut Builder, value: Reg, address: Reg, access: MemAccess) -> Option<Inst> {
        atomics::has_whole_pairs(b).then(|| atomics::store_pair(b, value, address, access))
    }

    fn convert_low_lanes(&self, b: &mut Builder, opcode: Opcode, to: Type, src: Reg) -> Option<Reg> {
        lanes::convert_low(b, opcode, to, src)
    }

    fn pack_masks(&self, b: &mut Builder, low: Reg, high: Reg) -> Option<Reg> {
        Some(lanes::pack_masks(b, low, high))
    }

    fn mask_bits(&self, b: &mut Builder, mask: Reg) -> Option<Reg> {
        Some(lanes::mask_bits(b, mask))
    }
}

/// The index of a vector type in a family that has all arrangements.
fn arrangement(ty: Type) -> usize {
    (2 * (ty.lane_bits().ilog2() as usize - 3) + usize::from(ty.bits() == 128)).min(6)
}

fn signalling_compare(b: &mut Builder, inst: Inst) -> Option<Reg> {
    let Operand::FloatPredicate(predicate) = b.func.operand(inst, 1) else { return None };
    let (first, second) = match predicate {
        FloatPredicate::One => (Condition::Mi, Some(Condition::Gt)),
        FloatPredicate::Ueq => (Condition::Eq, Some(Condition::Vs)),
        _ => (Condition::of_floats(predicate)?, None),
    };
    let (lhs, rhs) = (b.func.reg(inst, 2), b.func.reg(inst, 3));
    b.inst(family::FCMPE[b.ty(lhs).bits().ilog2() as usize - 4], &[], operands![lhs, rhs]);
    let mut set = |condition: Condition| b.value(CSETW, Type::I1, operands![condition]);
    let (first, second) = (set(first), second.map(set));
    Some(second.map_or(first, |second| b.or(first, second)))
}

/// `extr` shifts by a constant only.
fn funnel_shift(b: &mut Builder, inst: Inst) -> Option<Reg> {
    let [result, high, low, amount] = b.func.regs(inst);
    let ty = b.ty(result);
    let amount = Some(b.func.bits_of(amount)? as u32 % ty.bits()).filter(|&amount| amount != 0)?;
    let right = if b.func.opcode(inst) == G_FSHL { ty.bits() - amount } else { amount };
    Some(b.value(by_length(ty, EXTRW, EXTRX), ty, operands![high, low, i64::from(right)]))
}

/// Picks the form for up to 32 bits, or that for 64.
fn by_length<T>(ty: Type, short: T, long: T) -> T {
    if ty.bits() == 64 { long } else { short }
}
