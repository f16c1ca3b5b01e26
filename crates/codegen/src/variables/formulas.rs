//! A formula is a term that has been written out: a *template* of DWARF operations with holes, and the allocator's
//! values that fill them. Equal formulas have one number, and that of a bare value is the value's own.

use std::hash::BuildHasher;
use std::ops::Range;

use gisel_emit::Op;
use gisel_mir::analysis::refill;
use gisel_mir::debug::{Operator, Term, TermId};
use gisel_mir::{Anchor, Function, Reg, Slot, SlotKind, clear_map};
use gisel_regalloc::Births;
use rustc_hash::{FxBuildHasher, FxHashMap};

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

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Formula {
    pub template: u32,
    pub values: [u32; MOST_HOLES],
}

/// Says that a piece is what a formula gives. Equal facts have one number.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fact {
    pub piece: u32,
    pub formula: u32,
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
    /// Parts of `tokens`. Each ends in [`Op::Value`], unless it gives the variable's address.
    templates: Vec<Range<usize>>,
    tokens: Vec<Token>,
    /// By a hash of its tokens. One that is taken passes a template on to the next number.
    template_numbers: FxHashMap<u64, u32>,
    /// The template that is being written.
    draft: Vec<Token>,
    /// Those after the bare values.
    list: Vec<Formula>,
    numbers: FxHashMap<Formula, u32>,
    /// By value, the formula that computes it from others.
    fallbacks: Vec<u32>,
    /// The formulas that are just a number, to save writing them again.
    constants: FxHashMap<i64, u32>,
    pub facts: Vec<Fact>,
    fact_numbers: FxHashMap<Fact, u32>,
    overwrites_arguments: bool,
}

struct Writer<'a> {
    func: &'a Function,
    births: &'a Births,
    tokens: &'a mut Vec<Token>,
    values: [u32; MOST_HOLES],
    budget: u32,
    overwrites_arguments: bool,
}

impl Formulas {
    pub fn reset(&mut self, births: &Births, overwrites_arguments: bool) {
        self.templates.clear();
        self.tokens.clear();
        self.tokens.extend([Token::Hole(0), Token::Op(Op::Value)]);
        self.templates.push(0..self.tokens.len());
        clear_map(&mut self.template_numbers);
        self.list.clear();
        clear_map(&mut self.numbers);
        refill(&mut self.fallbacks, births.bytes.len(), NONE);
        clear_map(&mut self.constants);
        self.facts.clear();
        clear_map(&mut self.fact_numbers);
        self.overwrites_arguments = overwrites_arguments;
    }

    /// Gives [`NONE`] for no formula.
    #[inline]
    pub fn fact(&mut self, piece: u32, formula: u32) -> u32 {
        if formula == NONE {
            return NONE;
        }
        *self.fact_numbers.entry(Fact { piece, formula }).or_insert_with_key(|&fact| {
            self.facts.push(fact);
            self.facts.len() as u32 - 1
        })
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
        &self.tokens[self.templates[number as usize].clone()]
    }

    /// Whether it names a value, or reads an argument on the stack. Any other would hold even before it is bound.
    pub fn may_be_argument(&self, number: u32, func: &Function) -> bool {
        let Some(Formula { template, values }) = (number != NONE).then(|| self.get(number)) else { return false };
        let is_incoming = |slot: &Slot| matches!(func.slots[slot.index()].kind, SlotKind::Incoming(_));
        values[0] != NONE
            || matches!(self.template(template), [Token::Slot(slot, _), Token::Op(Op::Load(_)), ..] if is_incoming(slot))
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
        match (func.debug.terms.get(id), part) {
            (Term::Unknown, _) => NONE,
            (Term::Number(number), Part { offset: 0, bits: ..=64 }) => {
                self.constants.get(&number).copied().unwrap_or_else(|| {
                    let formula = self.write(func, births, id, part, usize::MAX);
                    self.constants.insert(number, formula);
                    formula
                })
            }
            _ => self.write(func, births, id, part, usize::MAX),
        }
    }

    fn note_fallback(&mut self, func: &Function, births: &Births, value: u32, mut reg: Reg, mut term: TermId) {
        let bits = 8 * u32::from(births.bytes[value as usize]);
        // A truncation shares the number of its source, and only the source's recipe gives all of that.
        if func.ty(reg).bits() != bits
            && let Term::Value(source, recipe) = func.debug.terms.get(term)
            && births.values.get(source.index()) == Some(&value)
        {
            (reg, term) = (source, recipe);
        }
        if func.ty(reg).bits() == bits {
            self.fallbacks[value as usize] = self.write(func, births, term, Part { offset: 0, bits }, LONGEST_FALLBACK);
        }
    }

    fn write(&mut self, func: &Function, births: &Births, id: TermId, part: Part, longest: usize) -> u32 {
        self.draft.clear();
        let (tokens, values, overwrites_arguments) = (&mut self.draft, [NONE; MOST_HOLES], self.overwrites_arguments);
        let mut writer = Writer { func, births, tokens, values, budget: MOST_TERMS, overwrites_arguments };
        if !writer.variable(id, part) || writer.tokens.len() - 1 > longest && writer.values[0] != NONE {
            return NONE;
        }
        let Writer { tokens, values, .. } = writer;
        if let [Token::Hole(_), Token::Op(Op::Value)] = tokens[..] {
            return if part.bits <= 8 * u32::from(births.bytes[values[0] as usize]) { values[0] } else { NONE };
        }
        // A debugger calculates in words.
        if tokens.last() == Some(&Token::Op(Op::Value)) && part.offset + part.bits > 64 {
            return NONE;
        }
        let template = self.intern_draft();
        *self.numbers.entry(Formula { template, values }).or_insert_with_key(|&formula| {
            self.list.push(formula);
            (self.fallbacks.len() + self.list.len() - 1) as u32
        })
    }

    fn intern_draft(&mut self) -> u32 {
        let (mut key, new) = (FxBuildHasher.hash_one(&self.draft), self.templates.len() as u32);
        loop {
            let number = *self.template_numbers.entry(key).or_insert(new);
            if number == new {
                self.templates.push(self.tokens.len()..self.tokens.len() + self.draft.len());
                self.tokens.extend_from_slice(&self.draft);
            }
            if number == new || self.template(number) == self.draft {
                return number;
            }
            key = key.wrapping_add(1);
        }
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
