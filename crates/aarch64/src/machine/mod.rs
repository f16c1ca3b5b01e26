//! One instruction, as an opcode and a number for each operand. A register's number is that of its `PhysReg`.

pub mod immediates;
mod print;

use gisel_mir::Opcode;

use crate::reg::{SP, V0, XZR};
use crate::tables::{Description, Kind};
pub use print::{print, register_name};

/// The word of an instruction, if every operand fits its field.
#[inline]
pub fn encode(opcode: Opcode, values: &[i64]) -> Option<u32> {
    let description = Description::of(opcode);
    let (mut word, mut previous) = (description.word, 0);
    for (field, &value) in description.fields.iter().zip(values) {
        if field.multiplier != 0 {
            word = word.wrapping_add(bits_of(field.kind, value, previous)?.wrapping_mul(field.multiplier));
        }
        previous = value;
    }
    Some(word)
}

/// What `value` puts in a field of this kind.
#[inline]
pub fn bits_of(kind: Kind, value: i64, previous: i64) -> Option<u32> {
    let general =
        |last: u8| if value == i64::from(last) { Some(31) } else { (0..31).contains(&value).then_some(value as u32) };
    let vector = |count: u8| u32::try_from(value - i64::from(V0.0)).ok().filter(|&number| number < count.into());
    match kind {
        Kind::W | Kind::X => general(XZR.0),
        Kind::WOrStack | Kind::XOrStack => general(SP.0),
        Kind::Scalar { .. } | Kind::Vector { .. } => vector(32),
        Kind::Bare { count } => vector(count),
        Kind::Number { least, most, width, scale, is_negated } => {
            let fits = (least.into()..=most.into()).contains(&value) && value.trailing_zeros() >= scale.into();
            fits.then(|| (if is_negated { -value } else { value } >> scale) as u32 & ((1 << width) - 1))
        }
        _ => unusual_bits(kind, value, previous),
    }
}

fn unusual_bits(kind: Kind, value: i64, previous: i64) -> Option<u32> {
    let below = |limit: u32| u32::try_from(value).ok().filter(|&value| value < limit);
    let signed = |width: u8| (value >> (width - 1) == value >> 63).then_some(value as u32 & ((1 << width) - 1));
    let split = |byte: u32| (byte >> 5) << 16 | (byte & 31) << 5;
    let split_distance = |distance: u32| (distance & 3) << 29 | (distance >> 2) << 5;
    match kind {
        Kind::Named(names) => names.iter().any(|name| name.1 == value).then_some(value as u32),
        Kind::Opposite => below(14).map(|condition| condition ^ 1),
        Kind::Target { width } => signed(width + 2).filter(|distance| distance % 4 == 0).map(|distance| distance / 4),
        Kind::Near => signed(21).map(split_distance),
        Kind::Page => unusual_bits(Kind::Near, value >> 12, 0).filter(|_| value % 4096 == 0),
        Kind::TestedBit => below(64).map(|bit| (bit >> 5) << 31 | (bit & 31) << 19),
        Kind::Arithmetic => immediates::arithmetic_field(value),
        Kind::Logical { bits } => immediates::logical_field(value, bits),
        Kind::Width { bits } => below(bits.checked_sub(previous as u32)? + 1)?.checked_sub(1),
        Kind::LeftShift { bits } => below(bits).map(|amount| ((bits - amount) % bits) << 6 | (bits - 1 - amount)),
        Kind::Scaled { log } => (value == 0 || value == i64::from(log)).then_some(u32::from(value != 0)),
        Kind::Float { is_split: false } => below(256),
        Kind::Float { is_split: true } | Kind::SplitByte => below(256).map(split),
        Kind::ByteMask => immediates::byte_mask(value as u64).map(split),
        Kind::Factor { log } => {
            below(16 >> log).map(|lane| lane << (log - 1)).map(|hlm| (hlm >> 2) << 11 | (hlm & 3) << 20)
        }
        Kind::StoredLane { log } => below(16 >> log).map(|lane| lane << log).map(|at| (at >> 3) << 30 | (at & 7) << 10),
        _ => None,
    }
}
