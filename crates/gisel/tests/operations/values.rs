//! The inputs. A row has several operands of every type of lane, and each case reads those of its own types.

use fastrand::Rng;
use gisel_mir::{FloatFormat, Type, low_mask};

const OPERANDS: usize = 8;
const OPERAND_BYTES: usize = 64;
const LANES: [Type; 11] = [
    Type::I8,
    Type::I16,
    Type::I32,
    Type::I64,
    Type::I128,
    Type::F16,
    Type::BF16,
    Type::F32,
    Type::F64,
    Type::F80,
    Type::F128,
];
pub const ROW_BYTES: usize = LANES.len() * OPERANDS * OPERAND_BYTES;

/// The seed that the user asked for.
pub fn chosen_seed() -> Option<u64> {
    std::env::var("GISEL_SEED").ok().map(|seed| seed.parse().expect("GISEL_SEED is a number"))
}

/// Where in a row the operand number `index` of this type is.
pub fn offset(ty: Type, index: usize) -> usize {
    let pool = LANES.iter().position(|&lane| lane == ty.element()).unwrap_or(0);
    (pool * OPERANDS + index) * OPERAND_BYTES
}

pub fn rows(count: usize) -> Vec<u8> {
    let mut rng = Rng::with_seed(chosen_seed().unwrap_or(0));
    let mut bytes = Vec::new();
    for lane in LANES.into_iter().cycle().take(count * LANES.len()) {
        let size = lane.bytes().next_power_of_two() as usize;
        for index in 0..OPERANDS * OPERAND_BYTES / size {
            // Equal operands are rare by chance.
            if index * size >= OPERAND_BYTES && rng.u8(..12) == 0 {
                bytes.extend_from_within(bytes.len() - OPERAND_BYTES..bytes.len() - OPERAND_BYTES + size);
                continue;
            }
            let bits = if lane.is_float() { float(&mut rng, lane) } else { integer(&mut rng, lane.bits()) };
            bytes.extend(&bits.to_le_bytes()[..size]);
        }
    }
    bytes
}

fn integer(rng: &mut Rng, width: u32) -> u128 {
    let magnitude = match rng.u8(..8) {
        0 => rng.u128(..3),
        1 => rng.u128(..=u128::from(width) + 2),
        2 => (1u128 << (width - 1)) - rng.u128(..2),
        3 => (1u128 << rng.u32(..width)).wrapping_add(rng.u128(..3)) - 1,
        4 => rng.u128(..) >> rng.u32(128 - width..128),
        _ => rng.u128(..),
    };
    if rng.bool() { magnitude } else { magnitude.wrapping_neg() }
}

/// The widths of the fraction and of the exponent.
fn fields(ty: Type) -> (u32, u32) {
    match ty.float_format().expect("it is a float") {
        FloatFormat::Half => (10, 5),
        FloatFormat::BFloat => (7, 8),
        FloatFormat::Single => (23, 8),
        FloatFormat::Double => (52, 11),
        FloatFormat::X87 => (63, 15),
        FloatFormat::Quad => (112, 15),
    }
}

fn float(rng: &mut Rng, ty: Type) -> u128 {
    let (fraction_bits, exponent_bits) = fields(ty);
    let (top, bias) = (low_mask(exponent_bits), low_mask(exponent_bits - 1));
    let exponent = match rng.u8(..12) {
        0 => 0,
        1 | 2 => top,
        3 => [1, top - 1][rng.usize(..2)],
        4 => (bias + [7, 8, 15, 16, 31, 32, 63, 64][rng.usize(..8)] - rng.u128(..2)).min(top - 1),
        5 => rng.u128(..top),
        _ => bias - 2 + rng.u128(..9),
    };
    let fraction = match rng.u8(..6) {
        0 | 1 => 0,
        2 => [1, u128::MAX][rng.usize(..2)],
        3 => rng.u128(..8) << (fraction_bits - 3),
        _ => rng.u128(..),
    };
    let stored_one = u128::from(ty == Type::F80 && exponent != 0) << fraction_bits;
    let sign_and_exponent = u128::from(rng.bool()) << exponent_bits | exponent;
    sign_and_exponent << (ty.bits() - 1 - exponent_bits) | stored_one | fraction & low_mask(fraction_bits)
}

pub fn is_nan(ty: Type, bits: u128) -> bool {
    let (fraction_bits, exponent_bits) = fields(ty);
    let exponent = bits >> (ty.bits() - 1 - exponent_bits) & low_mask(exponent_bits);
    exponent == low_mask(exponent_bits) && bits & low_mask(fraction_bits) != 0
}

/// A type in IR's syntax.
pub fn spell(ty: Type, is_vector: bool) -> String {
    let lane = match ty.element() {
        Type::F16 => "half".into(),
        Type::BF16 => "bfloat".into(),
        Type::F32 => "float".into(),
        Type::F64 => "double".into(),
        Type::F80 => "x86_fp80".into(),
        Type::F128 => "fp128".into(),
        Type::PTR => "ptr".into(),
        integer => format!("i{}", integer.bits()),
    };
    if is_vector { format!("<{} x {lane}>", ty.lanes()) } else { lane }
}
