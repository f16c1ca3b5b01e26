//! Finds the described instruction that a line of assembly means, and adds its bytes.

use std::sync::LazyLock;

use gisel_asm::{Expression, Outcome, Program, fits, text};
use gisel_emit::elf_constants::*;
use gisel_mir::Opcode;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::decorations::Decorations;
use super::operands::{self, Operand, Place};
use super::{special_registers, spellings};
use crate::emit::branches::ALWAYS;
use crate::machine::{self, Code, Encoded, Memory, Symbolic};
use crate::op::{JCC, JMP, PUSH64i};
use crate::tables::{self, Encoding, Field, Kind, Prefixes, Slot, Syntax};

const ADDRESS_SIZE: u8 = 0x67;

/// The instructions with each mnemonic, in AT&T's syntax and in Intel's.
static BY_MNEMONIC: LazyLock<FxHashMap<&str, [SmallVec<[Opcode; 8]>; 2]>> = LazyLock::new(|| {
    let mut index = FxHashMap::<_, [SmallVec<_>; 2]>::default();
    for opcode in tables::opcodes() {
        let syntax = Syntax::of(opcode);
        if !syntax.att.is_empty() && !syntax.is_variant {
            index.entry(syntax.att).or_default()[0].push(opcode);
            index.entry(syntax.intel).or_default()[1].push(opcode);
        }
    }
    index
});

/// An instruction with its operands filled in.
struct Match {
    code: Code,
    place: Option<Place>,
    /// An immediate that is not known yet, or where a branch goes.
    late: Option<Expression>,
    is_branch: bool,
}

pub fn assemble(program: &mut Program, mnemonic: &str, operands: &str, needs_evex: bool) -> Outcome {
    if let Some((wait, name)) = spellings::waiting(mnemonic) {
        program.add_bytes(&[wait]);
        return assemble(program, &name, operands, needs_evex);
    }
    if let Some(bytes) = short_branch(mnemonic) {
        let target = program.expression(operands)?;
        program.add_fixup(bytes.len() - 1, gisel_asm::Field::Relocated(R_X86_64_PC8), &target, -1);
        program.add_bytes(bytes);
        return Ok(());
    }
    if let Some(outcome) = special_registers::assemble(program, mnemonic, operands) {
        return outcome;
    }
    let is_intel = program.other_syntax;
    let read = if is_intel { operands::intel } else { operands::att };
    let mut texts = text::operands(operands);
    let destination = if is_intel { 0 } else { texts.len().saturating_sub(1) };
    let decorations = Decorations::take(&mut texts, destination, needs_evex)?;
    let operands: Outcome<Vec<_>> = texts.into_iter().map(|text| read(program, text)).collect();
    let mut operands = operands?;
    if !is_intel {
        operands.reverse();
    }
    let mut is_known = false;
    let mut found = find(mnemonic, &operands, decorations, is_intel, &mut is_known)?;
    if found.is_none() {
        for (name, operands) in spellings::others(mnemonic, &operands) {
            found = found.or(find(&name, &operands, decorations, is_intel, &mut is_known)?);
        }
    }
    match found {
        Some(found) => found.add_to(program),
        None if is_known => Err(format!("the instruction '{mnemonic}' does not take these operands")),
        None => Err(format!("unknown instruction '{mnemonic}'")),
    }
}

/// The branches that reach only 128 bytes, each with a last byte for the distance.
fn short_branch(mnemonic: &str) -> Option<&'static [u8]> {
    Some(match mnemonic {
        "loopne" | "loopnz" => &[0xE0, 0],
        "loope" | "loopz" => &[0xE1, 0],
        "loop" => &[0xE2, 0],
        "jrcxz" => &[0xE3, 0],
        "jecxz" => &[ADDRESS_SIZE, 0xE3, 0],
        _ => return None,
    })
}

/// The shortest encoding. The other syntax's mnemonic serves too, which is how AT&T's suffixes can be left out.
fn find(
    mnemonic: &str,
    operands: &[Operand],
    decorations: Decorations,
    is_intel: bool,
    is_known: &mut bool,
) -> Outcome<Option<Match>> {
    let (name, condition) = spellings::without_condition(mnemonic).unwrap_or((mnemonic.into(), 0));
    let Some(lists) = BY_MNEMONIC.get(&*name).filter(|_| !mnemonic.contains('?')) else { return Ok(None) };
    *is_known = true;
    for side in [is_intel, !is_intel] {
        let codes = lists[usize::from(side)].iter();
        let codes = codes.map(|&opcode| Code { condition, control: decorations.control, ..Code::new(opcode) });
        let fill = |code| Match::new(code, operands, is_intel, decorations.copies != 0);
        let mut matches: Vec<_> = codes.filter(|code| decorations.suit(code)).filter_map(fill).collect();
        if matches.iter().any(|found| found.is_branch) {
            matches.retain(|found| found.is_branch);
        }
        let size = |found: &Match| tables::memory_bytes(found.code.opcode);
        if matches.iter().any(|found| size(found) != size(&matches[0])) && !mnemonic.contains("cvtsi2") {
            return Err(format!("'{mnemonic}' does not say how large its memory operand is"));
        }
        if let Some(found) = matches.into_iter().min_by_key(|found| (size(found), machine::encode(&found.code).len)) {
            return Ok(Some(found));
        }
    }
    Ok(None)
}

/// Whether the processor extends the instruction's 32-bit immediate to 64 bits.
fn extends(opcode: Opcode) -> bool {
    opcode == PUSH64i || Encoding::of(opcode).prefixes.contains(Prefixes::W)
}

impl Match {
    fn new(code: Code, operands: &[Operand], is_intel: bool, broadcasts: bool) -> Option<Match> {
        let slots = Some(Syntax::of(code.opcode).operands()).filter(|slots| slots.len() == operands.len())?;
        let encoding = Encoding::of(code.opcode);
        let mut found = Match { code, place: None, late: None, is_branch: false };
        let fits = slots.iter().zip(operands).all(|(&slot, operand)| match slot.kind {
            Kind::Memory(_) if broadcasts => found.fill(
                Slot { kind: Kind::Memory(machine::memory_unit(&code, encoding)), ..slot },
                operand,
                is_intel,
            ),
            _ => found.fill(slot, operand, is_intel),
        });
        let is_far = |operand: &Operand| matches!(operand, Operand::Register(Kind::Vector(_), 16..));
        let has_far_index = found.code.memory.index >= Memory::VECTOR + 16;
        let has_prefix = encoding.is_evex() || !(has_far_index || operands.iter().any(is_far));
        (fits && has_prefix && !found.mixes_high_byte_with_rex(operands)).then_some(found)
    }

    fn fill(&mut self, Slot { kind, field }: Slot, operand: &Operand, is_intel: bool) -> bool {
        match (kind, operand) {
            (Kind::StackTop, Operand::Register(Kind::Stack, 0)) => {}
            (_, &Operand::Register(given, number)) if given == kind => match field {
                Field::Reg => self.code.reg = number,
                Field::Rm => self.code.rm = number,
                Field::Vvvv => self.code.vvvv = number,
                Field::Is4 | Field::Immediate => self.code.immediate = i64::from(number << 4),
                Field::Fixed(only) => return only == number,
            },
            (Kind::Immediate(bytes), Operand::Immediate(Expression { constant: Some(value), .. })) => {
                let spare = 64 - 8 * u32::from(bytes);
                self.code.immediate = value << spare >> spare;
                let is_exact = bytes != 4 || !extends(self.code.opcode) || self.code.immediate == *value;
                return fits(*value, bytes) && is_exact;
            }
            (Kind::Immediate(_), Operand::Immediate(value)) | (Kind::Target, Operand::Bare(value)) => {
                (self.code.symbolic, self.late) = (Symbolic::Immediate, Some(value.clone()));
                self.is_branch = kind == Kind::Target;
            }
            (Kind::Scattered(bytes), Operand::Memory(place)) if bytes == place.index_bytes => {
                return self.set_place(place.clone());
            }
            (_, Operand::Memory(place)) if place.index_bytes != 0 => return false,
            (Kind::Memory(bytes), Operand::Memory(place)) if bytes == 0 || [0, bytes].contains(&place.bytes) => {
                return self.set_place(place.clone());
            }
            (Kind::Memory(_), Operand::Bare(address)) if !is_intel => {
                return self.set_place(Place::at(address.clone()));
            }
            _ => return false,
        }
        true
    }

    fn set_place(&mut self, place: Place) -> bool {
        // Only 32 bits of the sum count if the address, or the result of `lea`, has no more.
        let wraps = place.is_short || self.code.opcode == crate::op::LEA32;
        let displacement = match place.displacement.constant {
            Some(value) if wraps && fits(value, 4) => value as i32,
            Some(value) if i32::try_from(value).is_ok() => value as i32,
            Some(_) => return false,
            // It gets the long form, and is cleared later.
            None => i32::MAX,
        };
        self.code.memory = Memory { displacement, ..place.memory };
        self.place = Some(place);
        true
    }

    /// Under a REX prefix, the numbers of `ah` to `bh` mean other registers.
    fn mixes_high_byte_with_rex(&self, operands: &[Operand]) -> bool {
        let has = |wanted: fn(Kind, u8) -> bool| {
            operands.iter().any(|operand| matches!(*operand, Operand::Register(kind, number) if wanted(kind, number)))
        };
        let needs_rex = has(|kind, number| (if kind == Kind::General(1) { 4 } else { 8 }..16).contains(&number))
            || [self.code.memory.base, self.code.memory.index].iter().any(|number| (8..16).contains(number))
            || extends(self.code.opcode);
        needs_rex && has(|kind, number| kind == Kind::General(1) && number >= Code::HIGH_BYTE)
    }

    fn add_to(self, program: &mut Program) -> Outcome {
        let mut encoded = machine::encode(&self.code);
        if let Some(place) = &self.place {
            if place.is_short {
                program.add_bytes(&[ADDRESS_SIZE]);
            }
            if place.displacement.constant.is_none() {
                relocate_displacement(program, place, &mut encoded)?;
            }
        }
        if let Some(value) = &self.late {
            let (opcode, bytes) = (self.code.opcode, encoded.immediate_bytes);
            let (field, addend) = match (self.is_branch, value.modifier.as_deref()) {
                (true, None | Some("plt")) if matches!(opcode, JCC | JMP) => {
                    let kind = if opcode == JMP { ALWAYS } else { self.code.condition.into() };
                    program.add_jump(kind, encoded.bytes(), R_X86_64_PLT32, value);
                    return Ok(());
                }
                (true, None | Some("plt")) => (gisel_asm::Field::Relocated(R_X86_64_PLT32), -4),
                (false, _) => (absolute(value, bytes as u8, extends(opcode))?, 0),
                (true, Some(modifier)) => return Err(unsupported_modifier(modifier)),
            };
            program.add_fixup(encoded.len - bytes, field, value, addend);
        }
        program.add_bytes(encoded.bytes());
        Ok(())
    }
}

fn relocate_displacement(program: &mut Program, place: &Place, encoded: &mut Encoded) -> Outcome {
    let (value, tail) = (&place.displacement, 4 + encoded.immediate_bytes);
    let at = encoded.len - tail;
    encoded.buffer[at..][..4].fill(0);
    if place.memory.base != Memory::RIP {
        program.add_fixup(at, absolute(value, 4, !place.is_short)?, value, 0);
        return Ok(());
    }
    let kind = match value.modifier.as_deref() {
        None => R_X86_64_PC32,
        Some("plt") => R_X86_64_PLT32,
        Some("gotpcrel") => R_X86_64_GOTPCREL,
        Some("gottpoff") => R_X86_64_GOTTPOFF,
        Some("tlsgd") => R_X86_64_TLSGD,
        Some("tlsld") => R_X86_64_TLSLD,
        Some(modifier) => return Err(unsupported_modifier(modifier)),
    };
    program.add_fixup(at, gisel_asm::Field::Relocated(kind), value, -(tail as i64));
    Ok(())
}

fn absolute(value: &Expression, bytes: u8, is_extended: bool) -> Outcome<gisel_asm::Field> {
    Ok(match (value.modifier.as_deref(), bytes) {
        (None, _) => gisel_asm::Field::Number(bytes, (bytes == 4 && is_extended).then_some(R_X86_64_32S)),
        (Some("tpoff"), 4) => gisel_asm::Field::Relocated(R_X86_64_TPOFF32),
        (Some("dtpoff"), 4) => gisel_asm::Field::Relocated(R_X86_64_DTPOFF32),
        (Some(modifier), _) => return Err(unsupported_modifier(modifier)),
    })
}

fn unsupported_modifier(modifier: &str) -> String {
    format!("'@{modifier}' is not supported here")
}
