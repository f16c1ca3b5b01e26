//! Rewrites the instructions that [`crate::legality`] calls custom, mostly straight into this target's own.

mod atomics;
mod avx512;
mod compares;
mod intrinsics;
mod lanes;
mod mmx;
mod multiply;
mod rounding;
mod runtime;
mod saturation;
mod scratch;
mod shifts;
mod shuffles;
mod system;
mod vector;
mod wide_shuffles;
pub mod x87;

use gisel_legalize::{Custom, Lowering};
use gisel_mir::op::*;
use gisel_mir::{Builder, Function, Inst, MemAccess, Opcode, Reg, Type, Unsupported};

use avx512::masks;
pub use avx512::masks::{bits_in, for_mask_width, in_register, is_blend, mask_moves};
use vector::Vectors;

impl Lowering for crate::X86_64 {
    fn custom(&self, b: &mut Builder, inst: Inst) -> Result<Custom, Unsupported> {
        let opcode = b.func.opcode(inst);
        if matches!(opcode, G_INTRINSIC | G_INTRINSIC_W_SIDE_EFFECTS) {
            let is_own = gisel_mir::intrinsic::name_of(b.func, inst).starts_with("llvm.x86.");
            return if is_own { intrinsics::lower(b, inst) } else { runtime::lower(b, inst) };
        }
        if opcode == G_INLINE_ASM {
            return gisel_codegen::inline_asm::lower(self, b, inst);
        }
        let (first, second) = b.func.legality_types(inst);
        if first == Type::F80 || second == Type::F80 {
            return Ok(x87::lower(b, inst));
        }
        let keep_if = |is_legal| if is_legal { Custom::Legal } else { Custom::Declined };
        let mut v = Vectors::new(b, first);
        let value = match opcode {
            G_UNMERGE_VALUES => return Ok(lanes::unmerge(b, inst)),
            G_ROTL | G_ROTR => return Ok(avx512::rotates::rotate(&mut v, inst)),
            G_FSHL | G_FSHR => return Ok(avx512::rotates::funnel(&mut v, inst)),
            G_SEXT_INREG => {
                let width = b.func.imm(inst, 2);
                return Ok(keep_if(matches!(width, 8 | 16 | 32) && width < first.bits().into()));
            }
            G_ATOMICRMW_AND | G_ATOMICRMW_OR | G_ATOMICRMW_XOR => {
                return Ok(keep_if(b.func.use_count(b.func.reg(inst, 0)) == 0));
            }
            G_ATOMIC_CMPXCHG => Some(atomics::exchange_pair(b, inst)),
            G_FRAME_ADDRESS => Some(system::frame_address(b, b.func.imm(inst, 1))),
            G_RETURN_ADDRESS => Some(system::return_address(b, b.func.imm(inst, 1))),
            G_READCYCLECOUNTER => Some(system::joined_halves(b, crate::op::RDTSC, &[])),
            G_GET_ROUNDING => Some(rounding::get(b)),
            G_SET_ROUNDING => {
                rounding::set(b, b.func.reg(inst, 0));
                return Ok(Custom::Replaced);
            }
            G_ICMP => masks::compare(&mut v, inst).or_else(|| compares::integers(&mut v, inst)),
            G_FCMP => masks::compare(&mut v, inst).or_else(|| compares::floats(&mut v, inst)),
            G_STRICT_FCMPS => compares::signalling(v.b, inst),
            G_SELECT => masks::select(&mut v, inst).or_else(|| compares::select(&mut v, inst)),
            // `minss` raises the invalid exception for a quiet NaN.
            G_FMINNUM | G_FMAXNUM if v.b.func.strict_floats => None,
            G_FMINNUM | G_FMAXNUM => Some(compares::min_max(&mut v, inst)),
            G_SHL | G_LSHR | G_ASHR => shifts::lower(&mut v, inst),
            G_MUL if first.lane_bits() == 64 => return Ok(multiply::quadwords(&mut v, inst)),
            G_MUL if first.lane_bits() == 32 => return Ok(multiply::doublewords(&mut v, inst)),
            G_SMIN | G_SMAX => Some(saturation::min_max(&mut v, inst)),
            G_MUL | G_UMULH | G_SMULH => Some(multiply::lower(&mut v, inst)),
            G_SHUFFLE_VECTOR => Some(wide_shuffles::lower(&mut v, inst)),
            G_EXTRACT_VECTOR_ELT => lanes::extract(&mut v, inst),
            G_INSERT_VECTOR_ELT => lanes::insert(&mut v, inst),
            G_BUILD_VECTOR => lanes::build(&mut v, inst),
            _ => None,
        };
        Ok(value.map_or(Custom::Declined, |value| {
            let ty = b.ty(b.func.reg(inst, 0));
            Custom::Value(vector::retype(b, ty, value))
        }))
    }

    fn is_in_segment(&self, pointer: Type) -> bool {
        crate::address::segment_of(pointer) != 0
    }

    fn long_double(&self) -> Type {
        Type::F80
    }

    fn load_pair_atomically(&self, b: &mut Builder, address: Reg, access: MemAccess) -> Option<Reg> {
        atomics::has_whole_pairs(b.func).then(|| atomics::load_pair(b, address, access))
    }

    fn store_pair_atomically(&self, b: &mut Builder, value: Reg, address: Reg, access: MemAccess) -> Option<Inst> {
        atomics::has_whole_pairs(b.func).then(|| atomics::store_pair(b, value, address, access))
    }

    fn convert_low_lanes(&self, b: &mut Builder, opcode: Opcode, to: Type, src: Reg) -> Option<Reg> {
        if to.bits().max(b.ty(src).bits()) == 512 {
            return None;
        }
        lanes::convert_low(&mut Vectors::new(b, to), opcode, src)
    }

    fn pack_masks(&self, b: &mut Builder, low: Reg, high: Reg) -> Option<Reg> {
        let from = Some(b.ty(low)).filter(|from| from.bits() < 512)?;
        compares::pack_masks(
            &mut Vectors::new(b, Type::int(from.lane_bits() / 2).with_lanes(from.lanes() * 2)),
            low,
            high,
        )
    }

    fn mask_bits(&self, b: &mut Builder, mask: Reg) -> Option<Reg> {
        let mut v = Vectors::new(b, b.ty(mask));
        if v.ty.bits() == 512 { masks::to_bits(&mut v, mask) } else { compares::mask_bits(&mut v, mask) }
    }

    fn takes_mask_bits(&self, func: &Function, ty: Type) -> bool {
        masks::are_taken_by(func, ty)
    }

    fn mask_from_bits(&self, b: &mut Builder, ty: Type, bits: Reg) -> Option<Reg> {
        Some(masks::from_bits(&mut Vectors::new(b, ty), bits))
    }

    fn origin_of_mask(&self, b: &mut Builder, mask: Reg) -> Option<Reg> {
        masks::origin(&mut Vectors::new(b, b.ty(mask)), mask)
    }

    fn masked_access(&self, b: &mut Builder, opcode: Opcode, value: Reg, address: Reg, bits: Reg) -> Option<Reg> {
        masks::access(&mut Vectors::new(b, b.ty(value)), opcode, value, address, bits)
    }
}
