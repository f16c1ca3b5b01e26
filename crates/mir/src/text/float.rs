//! Float literals as LLVM IR spells them. A `float` is written as the `double` of the same value.

use crate::semantics::convert_float;
use crate::{FloatFormat, low_mask};

/// Each format's name, and the letter after `0x` in its literals.
const SPELLINGS: [(FloatFormat, &str, &str); 6] = [
    (FloatFormat::Half, "half", "H"),
    (FloatFormat::BFloat, "bfloat", "R"),
    (FloatFormat::Single, "float", ""),
    (FloatFormat::Double, "double", ""),
    (FloatFormat::X87, "x86_fp80", "K"),
    (FloatFormat::Quad, "fp128", "L"),
];

/// The type and the value.
pub(super) fn print(format: FloatFormat, bits: u128) -> String {
    format!("{} {}", SPELLINGS[format as usize].1, literal(format, bits))
}

pub(super) fn literal(format: FloatFormat, bits: u128) -> String {
    let letter = SPELLINGS[format as usize].2;
    let double = match format {
        FloatFormat::Single => widen(bits as u32),
        FloatFormat::Double => bits as u64,
        _ => {
            // The low half of an `fp128` comes first.
            let bits = if format == FloatFormat::Quad { bits.rotate_left(64) } else { bits };
            return format!("0x{letter}{bits:0digits$X}", digits = format.bits() as usize / 4);
        }
    };
    let short = format!("{:.6e}", f64::from_bits(double));
    let is_exact = short.parse().is_ok_and(|read: f64| read.to_bits() == double);
    match short.split_once('e').and_then(|(digits, exponent)| Some((digits, exponent.parse::<i32>().ok()?))) {
        Some((digits, exponent)) if is_exact => format!("{digits}e{exponent:+03}"),
        _ => format!("0x{double:016X}"),
    }
}

/// Unlike a conversion, this keeps a signalling NaN as it is.
fn widen(bits: u32) -> u64 {
    let value = f32::from_bits(bits);
    if !value.is_nan() {
        return f64::from(value).to_bits();
    }
    u64::from(bits >> 31) << 63 | 0x7ff << 52 | u64::from(bits & 0x7f_ffff) << 29
}

pub(super) fn format_named(name: &str) -> Option<FloatFormat> {
    SPELLINGS.iter().find(|spelling| spelling.1 == name).map(|spelling| spelling.0)
}

/// A decimal or plain hexadecimal literal is a `double`, which must be exact in `format`.
pub(super) fn parse(format: FloatFormat, literal: &str) -> Option<u128> {
    let letter = SPELLINGS[format as usize].2;
    let double = match literal.strip_prefix("0x") {
        Some(digits) if !letter.is_empty() && digits.starts_with(letter) => {
            let bits = u128::from_str_radix(&digits[1..], 16).ok().filter(|&bits| bits <= low_mask(format.bits()))?;
            return Some(if format == FloatFormat::Quad { bits.rotate_left(64) } else { bits });
        }
        Some(digits) => u64::from_str_radix(digits, 16).ok()?,
        None => literal.parse::<f64>().ok()?.to_bits(),
    };
    match format {
        FloatFormat::Double => Some(double.into()),
        FloatFormat::Single if f64::from_bits(double).is_nan() => {
            let single = ((double >> 63) << 31 | 0xff << 23 | double >> 29 & 0x7f_ffff) as u32;
            (widen(single) == double).then_some(single.into())
        }
        _ => {
            let bits = convert_float(FloatFormat::Double, format, double.into());
            (convert_float(format, FloatFormat::Double, bits) == double.into()).then_some(bits)
        }
    }
}
