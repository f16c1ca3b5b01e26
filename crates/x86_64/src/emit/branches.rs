//! Jumps, in their short and long forms, and padding.

use std::fmt::Write;

use gisel_emit::Branches;
use gisel_emit::names::LabelName;

use crate::machine::Condition;

/// The kind of an unconditional jump. The others are numbered by their conditions.
pub const ALWAYS: u32 = 16;
const SHORT: u32 = 2;

/// Instructions of one to ten bytes that do nothing.
const NOPS: [&[u8]; 10] = [
    &[0x90],
    &[0x66, 0x90],
    &[0x0F, 0x1F, 0],
    &[0x0F, 0x1F, 0x40, 0],
    &[0x0F, 0x1F, 0x44, 0, 0],
    &[0x66, 0x0F, 0x1F, 0x44, 0, 0],
    &[0x0F, 0x1F, 0x80, 0, 0, 0, 0],
    &[0x0F, 0x1F, 0x84, 0, 0, 0, 0, 0],
    &[0x66, 0x0F, 0x1F, 0x84, 0, 0, 0, 0, 0],
    &[0x66, 0x2E, 0x0F, 0x1F, 0x84, 0, 0, 0, 0, 0],
];

pub struct Jumps;

impl Branches for Jumps {
    #[inline]
    fn size(&self, kind: u32, distance: i64) -> u32 {
        if i8::try_from(distance - i64::from(SHORT)).is_ok() { SHORT } else { 6 - u32::from(kind == ALWAYS) }
    }

    #[inline]
    fn encode(&self, kind: u32, distance: i64, size: u32, out: &mut Vec<u8>) {
        let [a, b, c, d] = ((distance - i64::from(size)) as i32).to_le_bytes();
        match (kind, size) {
            (ALWAYS, SHORT) => out.extend([0xEB, a]),
            (ALWAYS, _) => out.extend([0xE9, a, b, c, d]),
            (_, SHORT) => out.extend([0x70 + kind as u8, a]),
            _ => out.extend([0x0F, 0x80 + kind as u8, a, b, c, d]),
        }
    }

    fn print(&self, kind: u32, _size: u32, target: LabelName, out: &mut String) {
        let suffix = if kind == ALWAYS { "mp" } else { Condition::from_number(kind.into()).name() };
        _ = writeln!(out, "\tj{suffix}\t{target}");
    }

    fn pad(&self, size: u32, out: &mut Vec<u8>) {
        let (whole, rest) = (size as usize / NOPS.len(), size as usize % NOPS.len());
        for bytes in std::iter::repeat_n(NOPS.len(), whole).chain((rest > 0).then_some(rest)) {
            out.extend_from_slice(NOPS[bytes - 1]);
        }
    }
}
