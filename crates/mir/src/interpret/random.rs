//! Seeded values that favour the places where compilers go wrong.

use std::hash::{BuildHasher, Hash};

use crate::{FloatFormat, low_mask};

/// SplitMix64.
#[derive(Debug, Clone)]
pub struct Random(u64);

impl Random {
    /// Equal keys give equal sequences.
    pub fn new(key: impl Hash) -> Random {
        Random(rustc_hash::FxBuildHasher.hash_one(key))
    }

    pub fn word(&mut self) -> u64 {
        self.0 = self.0.wrapping_add(0x9e37_79b9_7f4a_7c15);
        let mixed = (self.0 ^ self.0 >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        let mixed = (mixed ^ mixed >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        mixed ^ mixed >> 31
    }

    pub fn below(&mut self, bound: u32) -> u32 {
        (self.word() % u64::from(bound)) as u32
    }

    pub fn one_in(&mut self, chances: u32) -> bool {
        self.below(chances) == 0
    }

    pub fn pick<T: Copy>(&mut self, items: &[T]) -> T {
        items[self.below(items.len() as u32) as usize]
    }

    pub fn uniform(&mut self, width: u32) -> u128 {
        (u128::from(self.word()) << 64 | u128::from(self.word())) & low_mask(width)
    }

    /// Often small, extreme, or near a power of two.
    pub fn integer(&mut self, width: u32) -> u128 {
        let (sign, position) = (1 << (width - 1), self.below(width));
        let bits = match self.below(10) {
            0 => self.pick(&[0, 1, u128::MAX]),
            1 => self.pick(&[sign, sign - 1, sign + 1]),
            2 => self.below(width + 2).into(),
            3 => u128::from(self.below(9)).wrapping_sub(4),
            4 => (1u128 << position).wrapping_add(self.pick(&[0, 0, 1, u128::MAX])),
            5 => u128::MAX << position,
            6 => self.uniform(position + 1) ^ self.pick(&[0, u128::MAX]),
            7 => self.uniform(width) << position,
            _ => self.uniform(width),
        };
        bits & low_mask(width)
    }

    /// Often a zero, infinity, NaN, subnormal, small whole number or half, or near the limit of an integer type.
    pub fn float(&mut self, format: FloatFormat) -> u128 {
        let fraction = format.quiet_bit() * 2 - 1;
        let magnitude = match self.below(8) {
            0 => self.pick(&[0, 0, format.infinity(), format.power_of_two(0)]),
            1 => self.pick(&[1, fraction, format.infinity() | 1, format.infinity() | format.quiet_bit()]),
            2 => format.power_of_two(self.pick(&[6, 7, 8, 14, 15, 30, 31, 32, 62, 63, 64])) | self.pick(&[0, fraction]),
            3 | 4 => {
                let leading = u128::from(self.below(16)) * (format.quiet_bit() >> 3);
                format.power_of_two(self.below(6) as i32 - 2) | leading
            }
            5 | 6 => format.power_of_two(self.below(24) as i32 - 12) | self.uniform(128) & fraction,
            _ => {
                let range = 1 << format.exponent_bits();
                format.power_of_two(self.below(range - 2) as i32 + 2 - range as i32 / 2) | self.uniform(128) & fraction
            }
        };
        magnitude | u128::from(self.one_in(3)) << (format.bits() - 1)
    }
}
