//! Branches, and what they become when their target is out of reach: the opposite branch over a jump.

use std::fmt::Write;

use gisel_emit::Branches;
use gisel_emit::names::LabelName;
use gisel_mir::Opcode;

use super::words::word;
use crate::machine;
use crate::op::*;

/// Opposites are neighbours. The conditions of the first are too.
const OPCODES: [Opcode; 10] = [Bcc, B, CBZW, CBNZW, CBZX, CBNZX, TBZW, TBNZW, TBZX, TBNZX];

/// Packs a branch without its target: the opcode, then a register or a condition, then the number of a bit.
pub fn kind(opcode: Opcode, values: &[i64]) -> u32 {
    let index = OPCODES.iter().position(|&known| known == opcode).unwrap_or_default();
    let byte = |index: usize| values.get(index).map_or(0, |&value| value as u8);
    u32::from_le_bytes([index as u8, byte(0), byte(1), 0])
}

/// The opcode and operands of a branch over `distance`.
fn unpack(kind: u32, distance: i64) -> (Opcode, [i64; 3]) {
    let [index, first, bit, _] = kind.to_le_bytes();
    match OPCODES[usize::from(index)] {
        B => (B, [distance, 0, 0]),
        opcode @ (TBZW | TBNZW | TBZX | TBNZX) => (opcode, [first.into(), bit.into(), distance]),
        opcode => (opcode, [first.into(), distance, 0]),
    }
}

fn opposite(kind: u32) -> u32 {
    if OPCODES[kind as usize & 0xFF] == Bcc { kind ^ 1 << 8 } else { kind ^ 1 }
}

pub struct Jumps;

impl Branches for Jumps {
    #[inline]
    fn size(&self, kind: u32, distance: i64) -> u32 {
        let reach = match OPCODES[kind as usize & 0xFF] {
            B => return 4,
            TBZW | TBNZW | TBZX | TBNZX => 1 << 15,
            _ => 1 << 20,
        };
        if (-reach..reach).contains(&distance) { 4 } else { 8 }
    }

    fn encode(&self, kind: u32, distance: i64, size: u32, out: &mut Vec<u8>) {
        let (opcode, values) = if size == 4 { unpack(kind, distance) } else { unpack(opposite(kind), 8) };
        out.extend(word(opcode, &values).to_le_bytes());
        if size == 8 {
            out.extend(word(B, &[distance - 4]).to_le_bytes());
        }
    }

    fn print(&self, kind: u32, size: u32, target: LabelName, out: &mut String) {
        let (opcode, values) = unpack(if size == 4 { kind } else { opposite(kind) }, 0);
        out.push('\t');
        _ = machine::print(out, opcode, &values, &if size == 4 { target.to_string() } else { ".+8".into() });
        _ = if size == 4 { writeln!(out) } else { writeln!(out, "\n\tb\t{target}") };
    }

    fn pad(&self, size: u32, out: &mut Vec<u8>) {
        out.extend(std::iter::repeat_n(0, size as usize % 4));
        (0..size / 4).for_each(|_| out.extend(word(NOP, &[]).to_le_bytes()));
    }
}
