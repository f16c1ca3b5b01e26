//! Reads an instruction's operands, in either syntax.

use gisel_asm::{Expression, Outcome, Program, text};

use crate::machine::{Code, Memory, SIZES};
use crate::reg::RSP;
use crate::tables::Kind;

const BAD_INDEX: &str = "the address cannot have that index";

#[derive(Debug, Clone)]
pub enum Operand {
    Register(Kind, u8),
    Immediate(Expression),
    Memory(Place),
    /// An expression and nothing else: where a branch goes, or in AT&T syntax also the memory at that address.
    Bare(Expression),
}

#[derive(Debug, Clone)]
pub struct Place {
    /// Without its displacement.
    pub memory: Memory,
    pub displacement: Expression,
    /// The size that Intel syntax gives, or 0.
    pub bytes: u8,
    /// Its registers have 32 bits.
    pub is_short: bool,
    /// The size of the index if that is a vector, or 0.
    pub index_bytes: u8,
}

impl Place {
    pub fn at(displacement: Expression) -> Place {
        Place { memory: Memory::at(Memory::NONE, 0), displacement, bytes: 0, is_short: false, index_bytes: 0 }
    }

    /// Takes a register as the base if there is none yet and it has no scale, and else as the index.
    fn add(&mut self, name: &str, scale: Option<i64>) -> Outcome {
        let (number, is_short) = match register(name) {
            Some((Kind::General(bytes @ (4 | 8)), number)) => (number, bytes == 4),
            Some((Kind::Vector(bytes), number)) if self.memory.index == Memory::NONE => {
                let scale = scale.filter(|scale| matches!(scale, 1 | 2 | 4 | 8)).or(scale.is_none().then_some(1));
                self.memory.shift = scale.ok_or("an index is scaled by 1, 2, 4 or 8")?.ilog2() as u8;
                (self.memory.index, self.index_bytes) = (Memory::VECTOR + number, bytes);
                return if self.memory.base == Memory::RIP { Err(BAD_INDEX.into()) } else { Ok(()) };
            }
            _ if is_instruction_pointer(name) => (Memory::RIP, false),
            _ => return Err(format!("'{name}' cannot be part of an address")),
        };
        let memory = &mut self.memory;
        let is_first = memory.base == Memory::NONE && (memory.index == Memory::NONE || self.index_bytes != 0);
        if !is_first && self.is_short != is_short {
            return Err("the registers of the address differ in size".into());
        }
        self.is_short = is_short;
        match (scale, memory.base, memory.index) {
            (None, Memory::NONE, _) => memory.base = number,
            (None, base, Memory::NONE) if number == RSP.number() => (memory.base, memory.index) = (number, base),
            (None | Some(1 | 2 | 4 | 8), _, Memory::NONE) => {
                (memory.index, memory.shift) = (number, scale.unwrap_or(1).ilog2() as u8);
            }
            _ => return Err("an address has one base, and one index scaled by 1, 2, 4 or 8".into()),
        }
        let is_relative = memory.base == Memory::RIP && memory.index != Memory::NONE;
        match is_relative || self.index_bytes == 0 && [Memory::RIP, RSP.number()].contains(&memory.index) {
            true => Err(BAD_INDEX.into()),
            false => Ok(()),
        }
    }
}

fn is_instruction_pointer(name: &str) -> bool {
    name.trim().trim_start_matches('%').eq_ignore_ascii_case("rip")
}

/// The kind and number of a register, with or without its `%`.
pub fn register(name: &str) -> Option<(Kind, u8)> {
    const STEMS: [&str; 8] = ["ax", "cx", "dx", "bx", "sp", "bp", "si", "di"];
    let name = name.trim().trim_start_matches('%').to_ascii_lowercase();
    let among = |names: &[&str], name: &str| names.iter().position(|&known| known == name).map(|at| at as u8);
    let numbered = |digits: &str, range: std::ops::Range<u8>| digits.parse().ok().filter(|n| range.contains(n));
    if let Some(depth) = name.strip_prefix("st") {
        let depth = depth.trim_matches(['(', ')', ' ']);
        return Some((Kind::Stack, if depth.is_empty() { 0 } else { numbered(depth, 0..8)? }));
    }
    if let Some((letter, digits)) = name.split_once("mm") {
        return Some((Kind::Vector(16 << among(&["x", "y", "z"], letter)?), numbered(digits, 0..32)?));
    }
    if let Some(digits) = name.strip_prefix('k') {
        return Some((Kind::Mask, numbered(digits, 0..8)?));
    }
    let extended = || {
        let rest = name.strip_prefix('r')?;
        let (digits, suffix) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        Some((1 << among(&["b", "w", "d", ""], suffix)?, numbered(digits, 8..16)?))
    };
    let (bytes, number) = (among(&STEMS, &name).map(|number| (2, number)))
        .or_else(|| Some((4, among(&STEMS, name.strip_prefix('e')?)?)))
        .or_else(|| Some((8, among(&STEMS, name.strip_prefix('r')?)?)))
        .or_else(|| Some((1, among(&["al", "cl", "dl", "bl", "spl", "bpl", "sil", "dil"], &name)?)))
        .or_else(|| Some((1, Code::HIGH_BYTE + among(&["ah", "ch", "dh", "bh"], &name)?)))
        .or_else(extended)?;
    Some((Kind::General(bytes), number))
}

/// The prefix that selects a segment register.
pub fn segment(name: &str) -> Option<u8> {
    let known = [("es", 0x26), ("cs", 0x2E), ("ss", 0x36), ("ds", 0x3E), ("fs", Memory::FS), ("gs", Memory::GS)];
    known.iter().find(|entry| entry.0.eq_ignore_ascii_case(name)).map(|entry| entry.1)
}

/// The prefix of a leading `fs:`, or 0, and the rest.
fn split_segment(text: &str) -> (u8, &str) {
    let split =
        text.split_once(':').and_then(|(name, rest)| Some((segment(name.trim_matches(['%', ' ', '+']))?, rest)));
    split.map_or((0, text), |(prefix, rest)| (prefix, rest.trim()))
}

pub fn att(program: &mut Program, text: &str) -> Outcome<Operand> {
    if let Some(value) = text.strip_prefix('$') {
        return program.expression(value).map(Operand::Immediate);
    }
    let is_indirect = text.starts_with('*');
    let (segment, text) = split_segment(text.trim_start_matches(['*', ' ']));
    if text.starts_with('%') {
        let found = register(text).filter(|_| segment == 0).map(|(kind, number)| Operand::Register(kind, number));
        return found.ok_or_else(|| format!("unknown register '{text}'"));
    }
    let parts = text.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    let (displacement, registers) = match parts.filter(|(_, inner)| inner.trim_start().starts_with(['%', ','])) {
        Some((displacement, inner)) => (if displacement.trim().is_empty() { "0" } else { displacement }, inner),
        None if segment == 0 && !is_indirect => return program.expression(text).map(Operand::Bare),
        None => (text, ""),
    };
    let mut place = Place::at(program.expression(displacement)?);
    place.memory.segment = segment;
    let (base, index, scale) = match text::operands(registers)[..] {
        [] => ("", "", "1"),
        [base] => (base, "", "1"),
        [base, index] | [base, index, ""] => (base, index, "1"),
        [base, index, scale] => (base, index, scale),
        _ => return Err(format!("'{text}' is not an address")),
    };
    if !base.is_empty() {
        place.add(base, None)?;
    }
    if !index.is_empty() {
        place.add(index, Some(program.constant(scale)?))?;
    }
    Ok(Operand::Memory(place))
}

/// What follows `keyword`, if that is the first word.
fn after<'t>(keyword: &str, text: &'t str) -> Option<&'t str> {
    let (word, rest) = text::first_word(text);
    word.eq_ignore_ascii_case(keyword).then_some(rest)
}

pub fn intel(program: &mut Program, text: &str) -> Outcome<Operand> {
    if let Some((kind, number)) = register(text) {
        return Ok(Operand::Register(kind, number));
    }
    if let Some(value) = after("offset", text) {
        let value = after("flat", value).and_then(|rest| rest.strip_prefix(':')).unwrap_or(value);
        return program.expression(value).map(Operand::Immediate);
    }
    let text = after("short", text).unwrap_or(text);
    let sized = SIZES.iter().find_map(|&(name, bytes)| Some((bytes, after("ptr", after(name, text)?)?)));
    let (bytes, text) = sized.unwrap_or((0, text));
    let sum = text.replace('[', "+").replace(']', " ");
    let (segment, sum) = split_segment(&sum);
    if bytes == 0 && segment == 0 && !text.contains('[') {
        let value = program.expression(text)?;
        return Ok(if value.constant.is_some() { Operand::Immediate(value) } else { Operand::Bare(value) });
    }

    let mut place = Place { bytes, ..Place::at(Expression::of(0)) };
    place.memory.segment = segment;
    let mut displacement = String::new();
    for term in text::split_before(sum, &['+', '-']) {
        let (sign, unsigned) = term.split_at(term.starts_with(['+', '-']).into());
        let is_register = |name: &str| register(name).is_some() || is_instruction_pointer(name);
        let factors: Vec<_> = unsigned.split('*').collect();
        match factors[..] {
            _ if sign == "-" && factors.iter().any(|name| is_register(name)) => {
                return Err("a register cannot be subtracted".into());
            }
            [name] if is_register(name) => place.add(name, None)?,
            [name, scale] | [scale, name] if is_register(name) => place.add(name, Some(program.constant(scale)?))?,
            _ if sign == "+" && unsigned.trim().is_empty() => {}
            _ if factors.iter().any(|name| is_register(name)) => return Err(format!("'{text}' is not an address")),
            _ => displacement += term,
        }
    }
    if !displacement.trim().is_empty() {
        place.displacement = program.expression(&displacement)?;
    }
    Ok(Operand::Memory(place))
}
