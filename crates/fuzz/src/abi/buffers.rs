//! The two buffers of a case. Every value that is passed is loaded from the input, and stored in the output by the side
//! that receives it, so the generator knows what the output must hold.

use fastrand::Rng;

use crate::generate::types::{Lane, Type, X87};

const SLOT_ALIGN: usize = 16;

#[derive(Default)]
pub struct Buffers {
    pub input: Vec<u8>,
    pub expected: Vec<u8>,
}

impl Buffers {
    /// Gives the offset of `bytes` in the input.
    pub fn supply(&mut self, bytes: &[u8]) -> usize {
        append(&mut self.input, bytes)
    }

    /// Gives the offset at which the output must have `bytes`.
    pub fn expect(&mut self, bytes: &[u8]) -> usize {
        append(&mut self.expected, bytes)
    }

    /// Aligns what comes next in the input.
    pub fn align_input(&mut self, align: usize) {
        self.input.resize(self.input.len().next_multiple_of(align), 0);
    }
}

fn append(buffer: &mut Vec<u8>, bytes: &[u8]) -> usize {
    let start = buffer.len().next_multiple_of(SLOT_ALIGN);
    buffer.resize(start, 0);
    buffer.extend(bytes);
    start
}

pub fn random_bytes(rng: &mut Rng, count: usize) -> Vec<u8> {
    (0..count).map(|_| rng.u8(..)).collect()
}

/// A value of a type whose lanes fill whole bytes. Floats are normal, so that no way of moving them changes a bit.
pub fn random_value(rng: &mut Rng, ty: Type) -> Vec<u8> {
    let mut bytes = random_bytes(rng, ty.bytes() as usize);
    if let Lane::Float(format) = ty.lane {
        for lane in bytes.chunks_mut(format.bits as usize / 8) {
            let top = lane.len() - 1;
            lane[top] = lane[top] & !0x40 | 0x20;
            if format == X87 {
                lane[7] |= 0x80;
            }
        }
    }
    bytes
}

/// The low `bits` of `value`, extended to `size` bytes.
pub fn extended(value: &[u8], bits: u32, is_signed: bool, size: usize) -> Vec<u8> {
    let bit = |at: u32| value[at as usize / 8] >> (at % 8) & 1;
    let fill = if is_signed { bit(bits - 1) } else { 0 };
    let byte = |start: u32| (0..8).map(|at| if start + at < bits { bit(start + at) } else { fill } << at).sum();
    (0..size as u32).map(|index| byte(8 * index)).collect()
}
