//! Which constants the instructions can hold.

use gisel_mir::{FloatFormat, Opcode};
use smallvec::SmallVec;

use crate::op::*;

#[inline]
pub fn arithmetic_field(value: i64) -> Option<u32> {
    match value {
        0..4096 => Some(value as u32),
        _ => (value & !0xFF_F000 == 0).then_some(1 << 12 | (value >> 12) as u32),
    }
}

/// The fields N, immr and imms for the low `bits` of `value`, if those are a rotated run of ones, repeated.
pub fn logical_field(value: i64, bits: u32) -> Option<u32> {
    let value = if bits == 32 { u64::from(value as u32) * 0x1_0000_0001 } else { value as u64 };
    if value == 0 || value == u64::MAX {
        return None;
    }
    let start = (value & !value.rotate_left(1)).trailing_zeros();
    let aligned = value.rotate_right(start);
    let (ones, size) = (aligned.trailing_ones(), aligned.trailing_ones() + aligned.leading_zeros());
    let size_bits = (size.wrapping_neg() << 1) & 63;
    (size.is_power_of_two() && value.rotate_right(size) == value)
        .then(|| (size >> 6) << 12 | (start.wrapping_neg() % size) << 6 | size_bits | (ones - 1))
}

/// One bit for each byte, if each is all zeros or all ones.
pub fn byte_mask(value: u64) -> Option<u32> {
    let bit = |mask, &byte: &u8| matches!(byte, 0 | 0xFF).then_some(mask << 1 | u32::from(byte & 1));
    value.to_be_bytes().iter().try_fold(0, bit)
}

/// The float that eight bits stand for.
pub fn float_value(field: u8) -> f64 {
    let exponent = i32::from((field >> 4 & 7) ^ 4) - 3;
    let magnitude = f64::from(16 + (field & 15)) / 16.0 * 2f64.powi(exponent);
    if field >> 7 == 0 { magnitude } else { -magnitude }
}

/// The eight bits that stand for a float, if any do.
pub fn float_field(bits: u64, format: FloatFormat) -> Option<u8> {
    let exponent_bits = match format {
        FloatFormat::Half => 5,
        FloatFormat::Single => 8,
        FloatFormat::Double => 11,
        _ => return None,
    };
    let fraction_bits = format.bits() - 1 - exponent_bits;
    let exponent = (bits >> fraction_bits & ((1 << exponent_bits) - 1)) as i64 - ((1 << (exponent_bits - 1)) - 1);
    let (sign, fraction) = ((bits >> (format.bits() - 1)) as u8, (bits >> (fraction_bits - 4)) as u8 & 15);
    ((-3..=4).contains(&exponent) && bits.trailing_zeros() >= fraction_bits - 4)
        .then(|| sign << 7 | ((exponent + 3) as u8 ^ 4) << 4 | fraction)
}

/// An instruction that makes a constant or a part of one, with its immediate and shift.
pub type Move = (Opcode, i64, i64);

/// The instructions that put `value` in a register. A logical one takes the zero register.
pub fn moves(value: u64) -> SmallVec<[Move; 4]> {
    let is_word = value >> 32 == 0;
    let (bits, [zeroing, inverting, keeping, logical]) =
        if is_word { (32, [MOVZW, MOVNW, MOVKW, ORRWri]) } else { (64, [MOVZX, MOVNX, MOVKX, ORRXri]) };
    let halves = (0..bits).step_by(16).map(|shift| ((value >> shift & 0xFFFF) as i64, shift));
    let count = |fill| halves.clone().filter(|half| half.0 != fill).count();
    let (first, fill) = if count(0xFFFF) < count(0) { (inverting, 0xFFFF) } else { (zeroing, 0) };
    if count(fill) > 1 && logical_field(value as i64, bits as u32).is_some() {
        return [(logical, value as i64, 0)].into_iter().collect();
    }
    let mut needed = halves.clone().filter(|half| half.0 != fill);
    let (half, shift) = needed.next().unwrap_or((fill, 0));
    [(first, half ^ fill, shift)].into_iter().chain(needed.map(|(half, shift)| (keeping, half, shift))).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_short_float_gives_back_its_field() {
        for field in 0..=u8::MAX {
            let value = float_value(field);
            assert_eq!(float_field(value.to_bits(), FloatFormat::Double), Some(field));
            assert_eq!(float_field((value as f32).to_bits().into(), FloatFormat::Single), Some(field));
        }
        assert_eq!(float_value(0x70), 1.0);
        assert_eq!(float_field(0.1f64.to_bits(), FloatFormat::Double), None);
    }

    #[test]
    fn only_repeated_runs_are_logical() {
        assert_eq!(logical_field(0x5555_5555_5555_5555, 64), Some(0b111100));
        assert_eq!(logical_field(0xFF, 64), Some(1 << 12 | 7));
        assert_eq!([0, -1, 5, 0x1_0000_00FF].map(|value| logical_field(value, 64)), [None; 4]);
    }
}
