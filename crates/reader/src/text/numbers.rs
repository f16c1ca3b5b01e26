//! Integer and float literals.

use gisel_mir::FloatFormat;
use rustc_apfloat::ieee::{BFloat, Double, Half, Quad, Single, X87DoubleExtended};
use rustc_apfloat::{Float, Round, Status};
use smallvec::{SmallVec, smallvec};

type Words = SmallVec<[u64; 2]>;

/// A decimal or `u0x`/`s0x` literal, cut to as many words as `bits` need, lowest first.
pub fn integer(text: &[u8], bits: u32) -> Option<Words> {
    let (digits, radix, mut is_negative) = match text {
        [b'u' | b's', b'0', b'x', digits @ ..] => (digits, 16, false),
        [b'-', digits @ ..] => (digits, 10, true),
        digits => (digits, 10, false),
    };
    let mut words: Words = smallvec![0; bits.div_ceil(64) as usize];
    for &digit in digits {
        let mut carry = u128::from(char::from(digit).to_digit(radix)?);
        for word in &mut words {
            carry += u128::from(*word) * u128::from(radix);
            (*word, carry) = (carry as u64, carry >> 64);
        }
    }
    // The highest bit that is set in a signed hexadecimal literal is its sign.
    if let (Some(b's'), Some(top)) = (text.first(), words.iter().rposition(|&word| word != 0)) {
        words[top] |= u64::MAX << words[top].ilog2();
        words[top + 1..].fill(u64::MAX);
    }
    if is_negative {
        // The flag doubles as the carry of the negation.
        words.iter_mut().for_each(|word| (*word, is_negative) = (!*word).overflowing_add(is_negative.into()));
    }
    (!digits.is_empty()).then_some(words)
}

/// The bits of a float literal.
pub fn float(text: &[u8], format: FloatFormat) -> Option<u128> {
    let text = str::from_utf8(text).ok()?;
    if let Some(digits) = text.strip_prefix("f0x") {
        return u128::from_str_radix(digits, 16).ok().filter(|bits| bits.unbounded_shr(format.bits()) == 0);
    }
    exact_float(text, format).or_else(|| match format {
        FloatFormat::Half => rounded_float::<Half>(text),
        FloatFormat::BFloat => rounded_float::<BFloat>(text),
        FloatFormat::Single => rounded_float::<Single>(text),
        FloatFormat::Double => rounded_float::<Double>(text),
        FloatFormat::X87 => rounded_float::<X87DoubleExtended>(text),
        FloatFormat::Quad => rounded_float::<Quad>(text),
    })
}

/// The forms of LLVM 23: a number that is rounded to the format, or a special value such as `-inf` or `+snan(0x1)`.
fn rounded_float<F: Float>(text: &str) -> Option<u128> {
    /// Far beyond what any format needs, and short enough to convert at once.
    const MOST_DIGITS: usize = 12_000;
    let magnitude = text.strip_prefix(['+', '-']).unwrap_or(text);
    let payload = |name: &str| {
        let digits = magnitude.strip_prefix(name)?.strip_prefix("(0x")?.strip_suffix(')')?;
        u128::from_str_radix(digits, 16).ok().filter(|payload| payload >> (F::PRECISION - 2) == 0)
    };
    let value = match (magnitude, payload("nan"), payload("snan")) {
        ("inf", ..) => F::INFINITY,
        ("qnan", ..) => F::qnan(None),
        (_, Some(payload), _) => F::qnan(Some(payload)),
        (_, _, Some(payload @ 1..)) => F::snan(Some(payload)),
        _ if !magnitude.contains('.') || magnitude.len() > MOST_DIGITS => return None,
        _ => {
            let parsed = F::from_str_r(magnitude, Round::NearestTiesToEven).ok()?;
            let vanishes = parsed.status.contains(Status::UNDERFLOW) && parsed.value.is_zero();
            if vanishes || parsed.status.contains(Status::OVERFLOW) {
                return None;
            }
            parsed.value
        }
    };
    Some(if text.starts_with('-') { -value } else { value }.to_bits())
}

/// The forms of every release: the bits after a letter for the format, or a double that converts exactly.
fn exact_float(text: &str, format: FloatFormat) -> Option<u128> {
    let hexadecimal = |digits: &str| {
        u128::from_str_radix(digits, 16).ok().filter(|value| value.unbounded_shr(format.bits().max(64)) == 0)
    };
    // The wide formats are written as two numbers, and digits beyond those are dropped.
    let pair = |digits: &str, first_len: usize| {
        let (first, rest) = digits.split_at_checked(first_len.min(digits.len()))?;
        let number = |digits: &str| if digits.is_empty() { Some(0) } else { hexadecimal(digits) };
        Some((number(first)?, number(rest.get(..rest.len().min(16))?)?))
    };
    let double = match (text.strip_prefix("0x").map(|digits| (digits, digits.split_at_checked(1))), format) {
        (Some((_, Some(("H", digits)))), FloatFormat::Half) | (Some((_, Some(("R", digits)))), FloatFormat::BFloat) => {
            return hexadecimal(digits);
        }
        (Some((_, Some(("K", digits)))), FloatFormat::X87) => {
            return pair(digits, 4).map(|(high, low)| high << 64 | low);
        }
        (Some((_, Some(("L", digits)))), FloatFormat::Quad) => {
            return pair(digits, if digits.len() < 16 { 0 } else { 16 }).map(|(low, high)| high << 64 | low);
        }
        (Some((digits, _)), _) => u64::try_from(hexadecimal(digits)?).ok()?,
        (None, _) if text.contains('.') => text.parse::<f64>().ok()?.to_bits(),
        (None, _) => return None,
    };
    match format {
        FloatFormat::Double => Some(double),
        FloatFormat::Single => narrow(double, 8, 23),
        FloatFormat::Half => narrow(double, 5, 10),
        FloatFormat::BFloat => narrow(double, 8, 7),
        FloatFormat::X87 | FloatFormat::Quad => None,
    }
    .map(u128::from)
}

/// A double in a narrower format, if no bit is lost. A cast would quieten signalling NaNs.
fn narrow(double: u64, exponent_bits: u32, fraction_bits: u32) -> Option<u64> {
    let (sign, exponent, fraction) = (double >> 63, (double >> 52 & 0x7ff) as i64, double & (u64::MAX >> 12));
    let (all_ones, dropped) = ((1 << exponent_bits) - 1, 52 - fraction_bits);
    let (exponent, fraction, dropped) = match exponent - 1023 + all_ones / 2 {
        _ if exponent == 0x7ff => (all_ones, fraction, dropped),
        _ if exponent == 0 && fraction == 0 => (0, 0, 0),
        biased @ ..=0 => (0, fraction | 1 << 52, dropped + (1 - biased) as u32),
        biased if biased < all_ones => (biased, fraction, dropped),
        _ => return None,
    };
    let is_exact = fraction.trailing_zeros() >= dropped;
    is_exact.then(|| (sign << exponent_bits | exponent as u64) << fraction_bits | fraction >> dropped)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn integers_wrap_to_their_words() {
        assert_eq!(integer(b"-1", 128).unwrap()[..], [u64::MAX; 2]);
        assert_eq!(integer(b"-18446744073709551616", 192).unwrap()[..], [0, u64::MAX, u64::MAX]);
        assert_eq!(integer(b"u0xF0", 32).unwrap()[..], [0xf0]);
        assert_eq!(integer(b"s0xF0", 32).unwrap()[..], [-16i64 as u64]);
        assert_eq!(integer(b"-", 32), None);
    }

    #[test]
    fn floats_have_the_bits_that_they_spell() {
        assert_eq!(float(b"-1.500000e+00", FloatFormat::Single), Some((-1.5f32).to_bits().into()));
        assert_eq!(float(b"0x36A0000000000000", FloatFormat::Single), Some(1));
        assert_eq!(float(b"0x7FF0000020000000", FloatFormat::Single), Some(0x7f80_0001));
        assert_eq!(float(b"65504.0", FloatFormat::Half), Some(0x7bff));
        assert_eq!(float(b"0xL00000000000000003FFF000000000000", FloatFormat::Quad), Some(0x3fff << 112));
        assert_eq!(float(b"0.1", FloatFormat::Single), Some(0.1f32.to_bits().into()));
        assert_eq!(float(b"f0x3F8CCCCD", FloatFormat::Single), Some(0x3f8c_cccd));
        assert_eq!(float(b"-0x1.8p1", FloatFormat::Single), Some((-3f32).to_bits().into()));
        assert_eq!(float(b"1.000000e-01", FloatFormat::X87), Some(0x3ffb_cccc_cccc_cccc_cccd));
        assert_eq!(float(b"-inf", FloatFormat::X87), Some(0xffff_8000_0000_0000_0000));
        assert_eq!(float(b"+qnan", FloatFormat::Half), Some(0x7e00));
        assert_eq!(float(b"-nan(0x5)", FloatFormat::Single), Some(0xffc0_0005));
        assert_eq!(float(b"+snan(0x1)", FloatFormat::Single), Some(0x7f80_0001));
        assert_eq!(float(b"1.0e40", FloatFormat::Single), None);
        assert_eq!(float(b"f0x10000", FloatFormat::Half), None);
        assert_eq!(float(b"0x1", FloatFormat::Single), None);
    }
}
