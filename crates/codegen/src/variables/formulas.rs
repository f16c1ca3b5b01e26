//! A formula is a term that has been written out: a *template* of DWARF operations with holes, and the allocator's
//! values that fill them. Equal formulas have one number, and that of a bare value is the value's own.

use gisel_emit::Op;
use gisel_mir::analysis::refill;
use gisel_mir::debug::{Operator, Term, TermId};
use gisel_mir::{Anchor, Function, Slot, clear_map};
use gisel_regalloc::Births;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use super::NONE;

pub const MOST_HOLES: usize = 2;
/// How many terms one formula may take in.
const MOST_TERMS: u32 = 24;
/// A second way to a value that has a register is worth its bytes only if it is this short, or needs no other.
const LONGEST_FALLBACK: usize = 3;
/// The template that is one hole.
pub const BARE: u32 = 0;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Token {
    Op(Op),
    Hole(u8),
    Slot(Slot, i32),
}

type Tokens = SmallVec<[Token; 6]>;

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Formula {
    pub template: u32,
    pub values: [u32; MOST_HOLES],
}

/// Which bits of a term are wanted.
#[derive(Clone, Copy)]
pub struct Part {
    pub offset: u32,
    /// Zero if it is not known.
    pub bits: u32,
}

impl Part {
    pub const ANY: Part = Part { offset: 0, bits: 0 };
}

#[derive(Default)]
pub struct Formulas {
    /// Each ends in [`Op::Value`], unless it gives the variable's address.
    templates: Vec<Tokens>,
    template_numbers: FxHashMap<Tokens, u32>,
    /// Those after the bare values.
    list: Vec<Formula>,
    numbers: FxHashMap<Formula, u32>,
    /// By value, the formula that computes it from others.
    fallbacks: Vec<u32>,
    overwrites_arguments: bool,
}

struct Writer<'a> {
    func: &'a Function,
    births: &'a Births,
    tokens: Tokens,
    values: [u32; MOST_HOLES],
    budget: u32,
    overwrites_arguments: bool,
}

impl Formulas {
    pub fn reset(&mut self, births: &Births, overwrites_arguments: bool) {
        self.templates.clear();
        self.templates.push([Token::Hole(0), Token::Op(Op::Value)].into_iter().collect());
        clear_map(&mut self.template_numbers);
        self.list.clear();
        clear_map(&mut self.numbers);
        refill(&mut self.fallbacks, births.bytes.len(), NONE);
        self.overwrites_arguments = overwrites_arguments;
    }

    #[inline]
    pub fn get(&self, number: u32) -> Formula {
        match number.checked_sub(self.fallbacks.len() as u32) {
            Some(index) => self.list[index as usize],
            None => Formula { template: BARE, values: [number, NONE] },
        }
    }

    #[inline]
    pub fn fallback(&self, number: u32) -> Option<Formula> {
        self.fallbacks.get(number as usize).filter(|&&other| other != NONE).map(|&other| self.get(other))
    }

    pub fn template(&self, number: u32) -> &[Token] {
        &self.templates[number as usize]
    }

    /// Gives [`NONE`] if the term cannot be written.
    pub fn of(&mut self, func: &Function, births: &Births, id: TermId, part: Part) -> u32 {
        if let (Term::Value(reg, otherwise), 0) = (func.debug.terms.get(id), part.offset)
            && let Some(&value) = births.values.get(reg.index()).filter(|&&value| value != NONE)
        {
            if self.fallbacks[value as usize] == NONE && otherwise != TermId::UNKNOWN {
                self.note_fallback(func, births, value, reg, otherwise);
            }
            return if part.bits <= 8 * u32::from(births.bytes[value as usize]) { value } else { NONE };
        }
        self.write(func, births, id, part, usize::MAX)
    }

    fn note_fallback(&mut self, func: &Function, births: &Births, value: u32, reg: gisel_mir::Reg, term: TermId) {
        // A truncation shares the number of its source, and its recipe would give only some of that.
        let bits = func.ty(reg).bits();
        if bits == 8 * u32::from(births.bytes[value as usize]) {
            self.fallbacks[value as usize] = self.write(func, births, term, Part { offset: 0, bits }, LONGEST_FALLBACK);
        }
    }

    fn write(&mut self, func: &Function, births: &Births, id: TermId, part: Part, longest: usize) -> u32 {
        let (tokens, values, overwrites_arguments) = (Tokens::new(), [NONE; MOST_HOLES], self.overwrites_arguments);
        let mut writer = Writer { func, births, tokens, values, budget: MOST_TERMS, overwrites_arguments };
        if !writer.variable(id, part) || writer.tokens.len() - 1 > longest && writer.values[0] != NONE {
            return NONE;
        }
        let Writer { tokens, values, .. } = writer;
        if tokens == self.templates[BARE as usize] {
            return if part.bits <= 8 * u32::from(births.bytes[values[0] as usize]) { values[0] } else { NONE };
        }
        // A debugger calculates in words.
        if tokens.last() == Some(&Token::Op(Op::Value)) && part.offset + part.bits > 64 {
            return NONE;
        }
        let template = *self.template_numbers.entry(tokens).or_insert_with_key(|tokens| {
            self.templates.push(tokens.clone());
            self.templates.len() as u32 - 1
        });
        *self.numbers.entry(Formula { template, values }).or_insert_with_key(|&formula| {
            self.list.push(formula);
            (self.fallbacks.len() + self.list.len() - 1) as u32
        })
    }
}

impl Writer<'_> {
    fn variable(&mut self, id: TermId, part: Part) -> bool {
        if let Term::Memory(address) = self.func.debug.terms.get(id) {
            let is_written = self.term(address) && part.offset.is_multiple_of(8);
            self.add_offset((part.offset / 8).into());
            return is_written;
        }
        if part.offset >= 64 || !self.term(id) {
            return false;
        }
        match self.tokens[..] {
            [Token::Op(Op::Number(ref mut number))] => *number >>= part.offset,
            _ if part.offset == 0 => {}
            _ => self.tokens.extend([Op::Number(part.offset.into()), Op::Apply(Operator::ShiftRight)].map(Token::Op)),
        }
        self.tokens.push(Token::Op(Op::Value));
        true
    }

    fn add_offset(&mut self, added: i64) {
        match self.tokens[..] {
            _ if added == 0 => {}
            [.., Token::Slot(_, ref mut offset)] if added.unsigned_abs() < 1 << 30 => {
                *offset = offset.wrapping_add(added as i32)
            }
            [.., Token::Op(Op::Number(ref mut sum))]
            | [.., Token::Op(Op::Number(ref mut sum)), Token::Op(Op::Apply(Operator::Add))] => {
                *sum = sum.wrapping_add(added)
            }
            _ => self.tokens.extend([Op::Number(added), Op::Apply(Operator::Add)].map(Token::Op)),
        }
    }

    /// Gives whether the term is known.
    fn term(&mut self, id: TermId) -> bool {
        let Some(left) = self.budget.checked_sub(1) else { return false };
        self.budget = left;
        let terms = &self.func.debug.terms;
        let token = match terms.get(id) {
            Term::Value(reg, otherwise) => match self.births.values.get(reg.index()) {
                None | Some(&NONE) => return self.term(otherwise),
                Some(&value) => {
                    let Some(hole) = self.values.iter().position(|&other| other == value || other == NONE) else {
                        return false;
                    };
                    self.values[hole] = value;
                    Token::Hole(hole as u8)
                }
            },
            Term::Number(number) => Token::Op(Op::Number(number)),
            Term::Address(Anchor::Slot(slot), offset) if self.func.slots[slot.index()].size > 0 => {
                Token::Slot(slot, offset)
            }
            Term::Address(Anchor::Symbol(symbol), offset) => {
                self.tokens.push(Token::Op(Op::Symbol(symbol)));
                self.add_offset(offset.into());
                return true;
            }
            Term::Binary(operator, lhs, rhs) => match (operator, terms.get(rhs)) {
                _ if !self.term(lhs) => return false,
                (Operator::Add | Operator::Subtract, Term::Number(number)) => {
                    self.add_offset(if operator == Operator::Add { number } else { number.wrapping_neg() });
                    return true;
                }
                _ if !self.term(rhs) => return false,
                _ => Token::Op(Op::Apply(operator)),
            },
            Term::Load(address, bytes) if self.term(address) && !self.may_be_overwritten() => {
                Token::Op(Op::Load(bytes))
            }
            Term::Join(low, 64.., _) => return self.term(low),
            _ => return false,
        };
        self.tokens.push(token);
        true
    }

    fn may_be_overwritten(&self) -> bool {
        self.overwrites_arguments && matches!(self.tokens.last(), Some(Token::Slot(..)))
    }
}
