//! The EVEX prefix of AVX-512.

use super::Code;
use crate::tables::{Encoding, Layout, Prefixes};

/// An instruction's mask and rounding. It has the bits where the prefix's last byte does.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Control(pub u8);

impl Control {
    const MASK: u8 = 7;
    /// Not in the prefix: the instruction rounds, where others only suppress exceptions.
    const ROUNDS: u8 = 1 << 3;
    const QUIET: u8 = 1 << 4;
    const ZEROES: u8 = 1 << 7;

    /// Only the lanes that the mask register names are written.
    pub fn with_mask(self, number: u8) -> Control {
        Control(self.0 | number)
    }

    /// The other lanes become zero.
    pub fn zeroing(self) -> Control {
        Control(self.0 | Control::ZEROES)
    }

    /// No float exception is raised.
    pub fn quiet(self) -> Control {
        Control(self.0 | Control::QUIET)
    }

    /// `mode` is numbered as in MXCSR.
    pub fn rounding(self, mode: u8) -> Control {
        Control(self.quiet().0 | Control::ROUNDS | mode << 5)
    }

    /// The number of the mask register, or 0.
    pub fn mask(self) -> u8 {
        self.0 & Control::MASK
    }

    pub fn zeroes(self) -> bool {
        self.0 & Control::ZEROES != 0
    }

    /// The operand that says how it rounds.
    pub fn rounding_text(self) -> Option<&'static str> {
        let modes = ["{rn-sae}", "{rd-sae}", "{ru-sae}", "{rz-sae}"];
        let text = if self.0 & Control::ROUNDS != 0 { modes[usize::from(self.0 >> 5 & 3)] } else { "{sae}" };
        (self.0 & Control::QUIET != 0).then_some(text)
    }
}

#[cold]
pub(super) fn prefix(code: &Code, encoding: &Encoding) -> [u8; 4] {
    let bit = |number: u8, place: u8| number >> place & 1;
    let (x, b) = match encoding.layout {
        Layout::Memory => (bit(code.memory.index, 3), bit(code.memory.base, 3)),
        _ => (bit(code.rm, 4), bit(code.rm, 3)),
    };
    let extensions = bit(code.reg, 3) << 3 | x << 2 | b << 1 | bit(code.reg, 4);
    let w = u8::from(encoding.prefixes.contains(Prefixes::W));
    // The rounding takes the place of the length.
    let length = if code.control.rounding_text().is_some() { 0 } else { encoding.evex.length };
    [
        0x62,
        !extensions << 4 | encoding.map,
        w << 7 | (!code.vvvv & 15) << 3 | 4 | encoding.implied_prefix(),
        code.control.0 & !Control::ROUNDS | length << 5 | bit(!code.vvvv, 4) << 3,
    ]
}
