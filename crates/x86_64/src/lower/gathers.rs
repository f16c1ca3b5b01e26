//! The intrinsics that gather and scatter, lane by lane. A lane that is masked off uses a local, so that no branch is
//! needed.

use gisel_mir::op::*;
use gisel_mir::{Align, Builder, IntPredicate, MemAccess, Reg, Type};

use super::avx512::intrinsics::bits_of_mask;
use super::vector::retype;

/// For each lane, whether it is wanted and the address to use.
pub struct Addresses(Vec<(Reg, Reg)>);

impl Addresses {
    /// `mask` has a bit for each lane of `ty`, or else a lane whose sign counts.
    pub fn new(b: &mut Builder, ty: Type, [base, indices, mask]: [Reg; 3], scale: i64) -> Addresses {
        let has_signs = b.ty(mask).bits() >= 128;
        let mask = if has_signs { retype(b, ty.as_int(), mask) } else { bits_of_mask(b, mask) };
        let (harmless, count) = (b.func.new_temporary(8, Align::of(8)), ty.lanes().min(b.ty(indices).lanes()));
        let lane = |index: u32| {
            let (tested, predicate) = match has_signs {
                true => (b.extract_lane(mask, index), IntPredicate::Slt),
                false => (b.binary_imm(G_AND, mask, 1 << index), IntPredicate::Ne),
            };
            let (is_wanted, offset) = (b.icmp_imm(predicate, tested, 0), b.extract_lane(indices, index));
            let offset = b.resize(G_SEXT, Type::I64, offset);
            let offset = b.binary_imm(G_MUL, offset, scale);
            let address = b.ptr_add(base, offset);
            (is_wanted, b.select(is_wanted, address, harmless))
        };
        Addresses((0..count).map(lane).collect())
    }

    pub fn gather(&self, b: &mut Builder, others: Reg) -> Reg {
        let ty = b.ty(others);
        let lane = |index: u32| {
            let Some(&(is_wanted, address)) = self.0.get(index as usize) else { return b.int(ty.element(), 0) };
            let loaded = b.load(ty.element(), address, MemAccess::new(ty.element(), Align::ONE));
            let other = b.extract_lane(others, index);
            b.select(is_wanted, loaded, other)
        };
        let lanes: Vec<Reg> = (0..ty.lanes()).map(lane).collect();
        b.build_vector(&lanes)
    }

    pub fn scatter(&self, b: &mut Builder, values: Reg) {
        for (index, &(_, address)) in (0..).zip(&self.0) {
            let value = b.extract_lane(values, index);
            b.store(value, address, MemAccess::new(b.ty(value), Align::ONE));
        }
    }
}
