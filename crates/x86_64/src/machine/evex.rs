//! The EVEX prefix of AVX-512.

use gisel_mir::Operand;

use super::Code;
use crate::tables::{Encoding, Layout, Prefixes};

/// An instruction's mask, rounding and broadcast. It has the bits where the prefix's last byte does.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Control(pub u8);

impl Control {
    const MASK: u8 = 7;
    /// Not in the prefix: the instruction rounds, where others only suppress exceptions.
    const ROUNDS: u8 = 1 << 3;
    /// With memory, it means a broadcast.
    const QUIET: u8 = 1 << 4;
    const ZEROES: u8 = 1 << 7;
    /// In MIR, where the mask register is an operand.
    pub const MASKED: Control = Control(1);

    /// Only the lanes that the mask register names are written.
    pub fn with_mask(self, number: u8) -> Control {
        Control(self.0 & !Control::MASK | number)
    }

    /// The other lanes become zero.
    pub fn zeroing(self) -> Control {
        Control(self.0 | Control::ZEROES)
    }

    /// No float exception is raised.
    pub fn quiet(self) -> Control {
        Control(self.0 | Control::QUIET)
    }

    /// One lane in memory stands for all.
    pub fn broadcasting(self) -> Control {
        self.quiet()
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

impl From<Control> for Operand {
    fn from(control: Control) -> Operand {
        Operand::Imm(control.0.into())
    }
}

/// The bytes that a short displacement counts in.
pub fn memory_unit(code: &Code, encoding: &Encoding) -> u8 {
    match code.control.0 & Control::QUIET {
        0 => encoding.evex.displacement_unit,
        _ if encoding.prefixes.contains(Prefixes::W) => 8,
        _ => 4,
    }
}

#[cold]
pub(super) fn prefix(code: &Code, encoding: &Encoding) -> [u8; 4] {
    let bit = |number: u8, place: u8| number >> place & 1;
    let (x, b) = match encoding.layout {
        Layout::Register => (bit(code.rm, 4), bit(code.rm, 3)),
        _ => (bit(code.memory.index, 3), bit(code.memory.base, 3)),
    };
    let v = bit(if encoding.layout == Layout::Scattered { code.memory.index } else { code.vvvv }, 4);
    let extensions = bit(code.reg, 3) << 3 | x << 2 | b << 1 | bit(code.reg, 4);
    let w = u8::from(encoding.prefixes.contains(Prefixes::W));
    // The rounding takes the place of the length.
    let rounds = encoding.layout == Layout::Register && code.control.rounding_text().is_some();
    let length = if rounds { 0 } else { encoding.evex.length };
    [
        0x62,
        !extensions << 4 | encoding.map,
        w << 7 | (!code.vvvv & 15) << 3 | 4 | encoding.implied_prefix(),
        code.control.0 & !Control::ROUNDS | length << 5 | (v ^ 1) << 3,
    ]
}
