//! The encoder: from a [`Code`] and its row of the table to the shortest bytes.

use gisel_emit::Room;

use super::{Code, Memory, Symbolic, evex};
use crate::tables::{Encoding, Layout, Prefixes, evex_form};

/// An instruction's bytes.
pub struct Encoded {
    pub buffer: Room,
    pub len: usize,
    /// How many of the last bytes are the immediate. A displacement comes just before them.
    pub immediate_bytes: usize,
}

impl Encoded {
    pub fn bytes(&self) -> &[u8] {
        &self.buffer[..self.len]
    }
}

struct Cursor<'a> {
    buffer: &'a mut Room,
    len: usize,
}

impl Cursor<'_> {
    #[inline(always)]
    fn push(&mut self, byte: u8) {
        self.push_if(true, byte);
    }

    #[inline(always)]
    fn push_if(&mut self, wanted: bool, byte: u8) {
        self.buffer[self.len % 16] = byte;
        self.len += usize::from(wanted);
    }

    #[inline(always)]
    fn push_number(&mut self, value: i64, bytes: usize) {
        self.buffer[self.len % 16..][..8].copy_from_slice(&value.to_le_bytes());
        self.len += bytes;
    }

    /// A displacement of one byte counts in steps of `unit`.
    #[inline(always)]
    fn push_address(&mut self, reg: u8, memory: Memory, is_symbolic: bool, unit: i32) {
        const NEEDS_SIB: u8 = 4;
        const NO_BASE: u8 = 5;
        let Memory { base, index, shift, mut displacement, .. } = memory;
        let scaled = shift << 6 | if index == Memory::NONE { NEEDS_SIB } else { index & 7 } << 3;
        let bytes = if base == Memory::RIP {
            self.push(reg | NO_BASE);
            4
        } else if base == Memory::NONE {
            self.push(reg | NEEDS_SIB);
            self.push(scaled | NO_BASE);
            4
        } else {
            let (mode, bytes) = if is_symbolic || displacement % unit != 0 || i8::try_from(displacement / unit).is_err()
            {
                (0x80, 4)
            } else if displacement != 0 || base & 7 == NO_BASE {
                displacement /= unit;
                (0x40, 1)
            } else {
                (0, 0)
            };
            let has_sib = index != Memory::NONE || base & 7 == NEEDS_SIB;
            self.push(mode | reg | if has_sib { NEEDS_SIB } else { base & 7 });
            self.push_if(has_sib, scaled | base & 7);
            bytes
        };
        self.push_number(displacement.into(), bytes);
    }

    /// `extension` has the bits W, R, X and B as a REX prefix does.
    #[inline(always)]
    fn push_vex(&mut self, encoding: &Encoding, extension: u8, vvvv: u8) {
        let implied = encoding.implied_prefix();
        let last = (!vvvv & 15) << 3 | u8::from(encoding.prefixes.contains(Prefixes::LONG_VECTOR)) << 2 | implied;
        if encoding.map == 1 && extension & !4 == 0 {
            self.push(0xC5);
            self.push((!extension & 4) << 5 | last);
        } else {
            self.push(0xC4);
            self.push((!extension & 7) << 5 | encoding.map);
            self.push((extension & 8) << 4 | last);
        }
    }
}

pub fn encode(code: &Code) -> Encoded {
    let mut buffer = Room::default();
    let (len, immediate_bytes) = encode_into(code, &mut buffer);
    Encoded { buffer, len, immediate_bytes }
}

/// Gives the length, and that of the immediate.
#[inline(always)]
pub fn encode_into(code: &Code, buffer: &mut Room) -> (usize, usize) {
    let encoding = Encoding::of(code.opcode);
    let (mut opcode, mut layout) = (encoding.opcode + code.condition, encoding.layout);
    let mut immediate_bytes = usize::from(encoding.immediate_bytes);
    if immediate_bytes != 0 && code.symbolic != Symbolic::Immediate {
        if encoding.byte_immediate_opcode != 0 && i8::try_from(code.immediate).is_ok() {
            (opcode, immediate_bytes) = (encoding.byte_immediate_opcode, 1);
        } else if encoding.by_one_opcode != 0 && code.immediate == 1 {
            (opcode, immediate_bytes) = (encoding.by_one_opcode, 0);
        } else if encoding.accumulator_opcode != 0 && code.rm == 0 {
            (opcode, layout) = (encoding.accumulator_opcode, Layout::Bare);
        }
    }

    let mut out = Cursor { buffer, len: 0 };
    let (prefixes, memory) = (encoding.prefixes, code.memory);
    let extension = (prefixes & Prefixes::W).bits()
        | (code.reg & 8) >> 1
        | (memory.index & 8) >> 2
        | ((code.rm | memory.base) & 8) >> 3;
    out.push_if(memory.segment != 0, memory.segment);
    if encoding.is_plain {
        out.push_if(extension != 0, 0x40 | extension);
    } else if prefixes.contains(Prefixes::VEX) {
        if prefixes.contains(Prefixes::EVEX) || code.has_far_register() {
            return (encode_evex(*code, out, immediate_bytes), immediate_bytes);
        }
        out.push_vex(encoding, extension, code.vvvv);
    } else {
        let mut needs_rex = extension != 0;
        if prefixes.intersects(Prefixes::WORD | Prefixes::LOCK | Prefixes::BYTE_REG | Prefixes::BYTE_RM) {
            out.push_if(prefixes.contains(Prefixes::WORD), 0x66);
            out.push_if(prefixes.contains(Prefixes::LOCK), 0xF0);
            needs_rex |= prefixes.contains(Prefixes::BYTE_REG) && (4..8).contains(&code.reg)
                || prefixes.contains(Prefixes::BYTE_RM) && (4..8).contains(&code.rm);
        }
        out.push_if(encoding.mandatory_prefix != 0, encoding.mandatory_prefix);
        out.push_if(needs_rex, 0x40 | extension);
        if encoding.map != 0 {
            out.push(0x0F);
            out.push_if(encoding.map > 1, 0x34 + 2 * encoding.map);
        }
    }

    out.push(if layout == Layout::InOpcode { opcode + (code.rm & 7) } else { opcode });
    let reg = ((code.reg | encoding.digit) & 7) << 3;
    match layout {
        Layout::Memory | Layout::Scattered => out.push_address(reg, memory, code.symbolic == Symbolic::Displacement, 1),
        Layout::Register => out.push(0xC0 | reg | code.rm & 7),
        Layout::FixedByte => out.push(encoding.digit),
        Layout::Pseudo | Layout::Bare | Layout::InOpcode => {}
    }
    out.push_number(code.immediate, immediate_bytes);
    (out.len, immediate_bytes)
}

#[cold]
fn encode_evex(code: Code, mut out: Cursor, immediate_bytes: usize) -> usize {
    let (code, encoding) = (&code, Encoding::of(evex_form(code.opcode)));
    assert!(encoding.is_evex(), "the allocator gives a far register only to what has an EVEX form");
    evex::prefix(code, encoding).into_iter().chain([encoding.opcode]).for_each(|byte| out.push(byte));
    let (reg, is_symbolic) = (((code.reg | encoding.digit) & 7) << 3, code.symbolic == Symbolic::Displacement);
    match encoding.layout {
        Layout::Register => out.push(0xC0 | reg | code.rm & 7),
        _ => out.push_address(reg, code.memory, is_symbolic, evex::memory_unit(code, encoding).into()),
    }
    out.push_number(code.immediate, immediate_bytes);
    out.len
}
