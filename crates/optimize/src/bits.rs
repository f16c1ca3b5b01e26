//! Does in registers what a store and an overlapping load of another type would do in memory.

use gisel_mir::op::*;
use gisel_mir::{Builder, Function, Reg, Type};
use smallvec::SmallVec;

/// Whether values of `ty` fill whole bytes, and can be taken apart and put together here.
pub fn is_regular(ty: Type) -> bool {
    let has_plain_lanes = if ty.is_vector() { matches!(ty.lane_bits(), 8 | 16 | 32 | 64) } else { ty.bits() <= 128 };
    has_plain_lanes && ty.bits().is_multiple_of(8) && ty.bits() <= 512 && (ty == Type::PTR || !ty.is_pointer())
}

/// The constant that has `byte` in every place.
pub fn repeated(func: &mut Function, byte: u128, ty: Type) -> Reg {
    func.const_bits(ty, (byte & 0xff) * (u128::MAX / 0xff))
}

/// The same bits in another type.
pub fn reinterpret(b: &mut Builder, value: Reg, ty: Type) -> Reg {
    match b.ty(value) {
        from if from == ty => value,
        _ if b.func.is_undef(value) => b.func.undef(ty),
        Type::PTR => {
            let number = b.cast(G_PTRTOINT, Type::I64, value);
            b.cast(G_BITCAST, ty, number)
        }
        _ if ty == Type::PTR => {
            let number = b.cast(G_BITCAST, Type::I64, value);
            b.cast(G_INTTOPTR, ty, number)
        }
        _ => b.cast(G_BITCAST, ty, value),
    }
}

/// The widest lane that divides all of `sizes`. It is that of `vector` if possible.
fn common_lane(vector: Type, sizes: impl Iterator<Item = u32>) -> Type {
    let bytes = 1 << sizes.fold(vector.bytes() | 8, |all, size| all | size).trailing_zeros();
    if bytes == vector.element().bytes() { vector.element() } else { Type::int(8 * bytes) }
}

/// The value of type `ty` that starts `offset` bytes into `whole`.
pub fn extract(b: &mut Builder, whole: Reg, offset: u32, ty: Type) -> Reg {
    let from = b.ty(whole);
    if b.func.is_undef(whole) {
        return b.func.undef(ty);
    }
    let part = if from.bits() == ty.bits() {
        whole
    } else if from.is_vector() {
        let lane = common_lane(from, [offset, ty.bytes()].into_iter());
        let lanes = reinterpret(b, whole, lane.with_lanes(from.bytes() / lane.bytes()));
        let (first, count) = (offset / lane.bytes(), ty.bytes() / lane.bytes());
        if count == 1 {
            b.extract_lane(lanes, first)
        } else {
            let mask: SmallVec<[i32; 16]> = (first as i32..).take(count as usize).collect();
            let unused = b.func.undef(b.ty(lanes));
            b.shuffle(lanes, unused, &mask)
        }
    } else {
        let number = reinterpret(b, whole, Type::int(from.bits()));
        let shifted = if offset == 0 { number } else { b.binary_imm(G_LSHR, number, (8 * offset).into()) };
        b.resize(G_ZEXT, Type::int(ty.bits()), shifted)
    };
    reinterpret(b, part, ty)
}

/// The value of type `ty` that `parts` make, lowest first.
pub fn assemble(b: &mut Builder, parts: &[Reg], ty: Type) -> Reg {
    let whole = match *parts {
        [only] => only,
        _ if ty.is_vector() => {
            let lane = common_lane(ty, parts.iter().map(|&part| b.ty(part).bytes()));
            let mut lanes = SmallVec::<[Reg; 16]>::new();
            for &part in parts {
                let offsets = (0..b.ty(part).bytes()).step_by(lane.bytes() as usize);
                lanes.extend(offsets.map(|offset| extract(b, part, offset, lane)));
            }
            b.build_vector(&lanes)
        }
        [low, high] if b.ty(low).bits() == 64 && b.ty(high).bits() == 64 => {
            let halves = [low, high].map(|half| reinterpret(b, half, Type::I64));
            b.value_of_regs(G_MERGE_VALUES, Type::I128, &halves)
        }
        _ => {
            let number_type = Type::int(ty.bits());
            let (mut number, mut position) = (b.int(number_type, 0), 0);
            for &part in parts {
                let bits = b.ty(part).bits();
                let narrow = reinterpret(b, part, Type::int(bits));
                let wide = b.resize(G_ZEXT, number_type, narrow);
                let placed = b.binary_imm(G_SHL, wide, position);
                (number, position) = (b.or(number, placed), position + i64::from(bits));
            }
            number
        }
    };
    reinterpret(b, whole, ty)
}
