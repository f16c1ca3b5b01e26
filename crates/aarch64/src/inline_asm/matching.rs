//! Reads an instruction by matching its text against the syntax of each instruction with that mnemonic.

use std::sync::LazyLock;

use gisel_asm::{Expression, Field, Outcome, Program, text};
use gisel_emit::elf_constants::RelocationType;
use gisel_mir::Opcode;
use rustc_hash::FxHashMap;

use super::spellings;
use crate::condition::Condition;
use crate::machine::{self, immediates::float_value};
use crate::op::{MRS, MSR};
use crate::reg::{SP, XZR};
use crate::tables::{Description, Kind};

/// A condition after a full stop counts as an operand.
fn stem(text: &str) -> &str {
    text.split([' ', '.']).next().unwrap_or(text)
}

static BY_MNEMONIC: LazyLock<FxHashMap<&str, Vec<Opcode>>> = LazyLock::new(|| {
    let mut table = FxHashMap::<_, Vec<_>>::default();
    Description::all()
        .for_each(|(opcode, description)| table.entry(stem(description.syntax)).or_default().push(opcode));
    table
});

pub fn assemble(program: &mut Program, mnemonic: &str, operands: &str) -> Outcome {
    let written = format!("{mnemonic} {operands}");
    let found = read(program, &written).or_else(|| {
        spellings::rewritings(program, mnemonic, operands).iter().find_map(|statement| read(program, statement))
    });
    let (word, reference) = found.ok_or_else(|| match BY_MNEMONIC.contains_key(stem(mnemonic)) {
        true => format!("no form of '{mnemonic}' takes these operands"),
        false => format!("unknown instruction '{mnemonic}'"),
    })?;
    if let Some((kind, target)) = reference {
        program.add_fixup(0, Field::Relocated(kind), &target, 0);
    }
    program.add_bytes(&word.to_le_bytes());
    Ok(())
}

type Reference = Option<(RelocationType, Expression)>;

fn read(program: &mut Program, statement: &str) -> Option<(u32, Reference)> {
    BY_MNEMONIC.get(stem(statement))?.iter().find_map(|&opcode| {
        let values = vec![0; Description::of(opcode).fields.len()];
        let mut attempt = Attempt { program, opcode, rest: statement, values, reference: None, system_register: 0 };
        if !attempt.whole() {
            return None;
        }
        Some((machine::encode(opcode, &attempt.values)? ^ attempt.system_register, attempt.reference))
    })
}

struct Attempt<'a> {
    program: &'a mut Program,
    opcode: Opcode,
    rest: &'a str,
    values: Vec<i64>,
    reference: Reference,
    /// The bits that turn the system register in `values` into one that the tables do not name.
    system_register: u32,
}

impl<'a> Attempt<'a> {
    fn whole(&mut self) -> bool {
        for (nth, part) in Description::of(self.opcode).syntax.split(['(', ')']).enumerate() {
            let (before, is_optional) = (self.rest, nth % 2 == 1);
            if !self.part(part) {
                if !is_optional {
                    return false;
                }
                self.rest = before;
            }
        }
        self.rest.trim().is_empty()
    }

    fn part(&mut self, part: &str) -> bool {
        let mut pieces = part.split('$');
        self.literal(pieces.next().unwrap_or_default())
            && pieces.all(|piece| {
                let index = usize::from(piece.as_bytes()[0] - b'a');
                let Some(value) = self.operand(index) else { return false };
                self.values[index] = value;
                self.literal(&piece[1..])
            })
    }

    fn literal(&mut self, literal: &str) -> bool {
        for expected in literal.chars().filter(|&c| c != ' ') {
            self.rest = self.rest.trim_start();
            match self.rest.strip_prefix(|c: char| c.eq_ignore_ascii_case(&expected)) {
                Some(after) => self.rest = after,
                None if expected == '#' => {}
                None => return false,
            }
        }
        true
    }

    /// Takes the characters for which `belongs` holds, in lower case.
    fn word(&mut self, belongs: impl Fn(char) -> bool) -> String {
        let rest = self.rest.trim_start();
        let word;
        (word, self.rest) = rest.split_at(rest.find(|c| !belongs(c)).unwrap_or(rest.len()));
        word.to_ascii_lowercase()
    }

    fn operand(&mut self, index: usize) -> Option<i64> {
        let field = Description::of(self.opcode).fields[index];
        let is_name_part = |c: char| c.is_ascii_alphanumeric() || c == '_';
        Some(match field.kind {
            kind if kind.is_general() || kind.is_float() => {
                let has_lanes = matches!(kind, Kind::Vector { .. });
                let name = self.word(|c| is_name_part(c) || c == '.' && has_lanes);
                let number = self.register(kind, &name)?;
                // The tables imply the later registers of a list.
                (field.multiplier != 0 || number % 32 == (self.values[index - 1] + 1) % 32).then_some(number)?
            }
            Kind::Named(names) => {
                let name = self.word(is_name_part);
                let known = names.iter().find(|known| known.0 == name).map(|known| known.1);
                if known.is_none() && matches!(self.opcode, MRS | MSR) {
                    self.system_register = (spellings::system_register(&name)? ^ names[0].1) as u32 * field.multiplier;
                }
                known.or((self.system_register != 0).then_some(names[0].1))?
            }
            Kind::Opposite => Condition::from_name(&self.word(is_name_part))? as i64,
            Kind::Float { .. } => {
                let value: f64 = self.word(|c| c.is_ascii_alphanumeric() || "+-.".contains(c)).parse().ok()?;
                (0..=u8::MAX).find(|&field| float_value(field) == value)?.into()
            }
            kind => self.number(kind)?,
        })
    }

    fn register(&self, wanted: Kind, name: &str) -> Option<i64> {
        let (alias, lanes) = name.split_at(name.find('.').unwrap_or(name.len()));
        let name =
            self.program.register_aliases.get(alias).map_or(name.into(), |register| format!("{register}{lanes}"));
        let (kind, reg) = spellings::register(&name)?;
        let fits = match (wanted, kind) {
            (Kind::WOrStack, Kind::W) | (Kind::XOrStack, Kind::X) => reg != XZR,
            (Kind::Bare { .. }, Kind::Bare { .. }) => true,
            _ => wanted == kind && (reg != SP || matches!(wanted, Kind::WOrStack | Kind::XOrStack)),
        };
        fits.then_some(reg.0.into())
    }

    fn number(&mut self, kind: Kind) -> Option<i64> {
        let rest = self.rest.trim_start().trim_start_matches('#');
        let written;
        (written, self.rest) = rest.split_at(rest.find([',', ']']).unwrap_or(rest.len()));
        let (modifier, written) =
            written.strip_prefix(':').and_then(|rest| rest.split_once(':')).unwrap_or(("", written));
        if spellings::register(&text::first_word(written).0.to_ascii_lowercase()).is_some() {
            return None;
        }
        let mut expression = self.program.expression(written).ok()?;
        if let Some(value) = expression.constant.filter(|_| modifier.is_empty()) {
            return Some(value).filter(|_| kind != Kind::Logical { bits: 32 } || matches!(value >> 31, -2..=1));
        }
        let (modifier, mnemonic) = (modifier.to_ascii_lowercase(), stem(Description::of(self.opcode).syntax));
        let relocation = spellings::relocation(kind, &modifier, mnemonic)?;
        expression.modifier = Some(modifier);
        self.reference = Some((relocation, expression));
        Some(0)
    }
}
