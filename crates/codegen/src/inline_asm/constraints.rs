//! Constraint strings, in LLVM IR's syntax, and what their codes mean on a target.

use gisel_mir::Features;
use gisel_mir::{Bank, Builder, PhysReg, Reg, RegSet, Type};

/// Where a code lets an operand be.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Meaning {
    Bank(Bank),
    /// One of a few registers, all of one bank.
    OneOf(RegSet),
    /// The low half in the first register, and any high half in the second.
    Pair(PhysReg, PhysReg),
    StackPointer(PhysReg),
    /// A part of this register, which only a clobber can name.
    Clobber(PhysReg),
    Memory,
    /// The value is an address, which is written as the memory there is.
    Address,
    Immediate(i64),
    Symbol,
    /// A result that is true if this condition holds at the end.
    Flag(u8),
    /// On a stack of float registers: at this depth, or at any.
    Stack(Option<u8>),
}

/// An integer operand, read both ways.
#[derive(Debug, Clone, Copy)]
pub struct IntegerConstant {
    pub signed: i64,
    pub unsigned: u64,
}

/// A target's part in lowering inline assembly.
pub trait Constraints {
    /// The meaning of one of the target's own codes, or of what stands between braces. A code for constants has none
    /// unless `constant` fits it.
    fn meaning(&self, code: &str, constant: Option<IntegerConstant>) -> Option<Meaning>;

    fn widest_vector_bits(&self, features: Features) -> u32;

    /// How many general registers operands can count on.
    fn general_register_count(&self) -> u32;

    /// Whether a memory operand can have an offset from its register.
    fn has_memory_offsets(&self) -> bool;

    /// An `i1` from the flags that the instruction just before has left.
    fn read_flag(&self, b: &mut Builder, condition: u8) -> Reg;

    fn has_register(&self, _features: Features, _reg: PhysReg) -> bool {
        true
    }

    /// A target that gives [`Bank::Mask`] implements the moves between an `i64` and a mask.
    fn to_mask(&self, _b: &mut Builder, bits: Reg) -> Reg {
        bits
    }

    fn bits_of_mask(&self, _b: &mut Builder, mask: Reg) -> Reg {
        mask
    }

    /// A target that gives [`Meaning::Stack`] implements the three operations on that stack.
    fn push(&self, _b: &mut Builder, _value: Reg) {}

    fn pop(&self, b: &mut Builder, ty: Type) -> Reg {
        b.func.undef(ty)
    }

    fn discard(&self, _b: &mut Builder) {}
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Role {
    Output,
    Input,
    Clobber,
    /// Where `asm goto` may jump.
    Label,
}

#[derive(Debug)]
pub(super) struct Entry<'a> {
    pub text: &'a str,
    pub role: Role,
    /// The argument is the operand's address.
    pub is_indirect: bool,
    pub is_early: bool,
    /// Those of all alternatives, without their braces.
    pub codes: Vec<Code<'a>>,
    /// The output that an input shares its place with.
    pub tie: Option<usize>,
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Code<'a> {
    Letters(&'a str),
    Braced(&'a str),
}

pub(super) fn parse(constraints: &str) -> Result<Vec<Entry<'_>>, String> {
    let entries = constraints.split(',').filter(|_| !constraints.is_empty());
    entries.map(|text| entry(text).ok_or_else(|| format!("the constraint '{text}' is malformed"))).collect()
}

fn entry(text: &str) -> Option<Entry<'_>> {
    let (role, rest) = match text.split_at_checked(1)? {
        ("=", rest) => (Role::Output, rest),
        ("~", rest) => (Role::Clobber, rest),
        ("!", rest) => (Role::Label, rest),
        _ => (Role::Input, text),
    };
    let mut rest = rest.trim_start_matches(['*', '&', '%']);
    let marks = &text[..text.len() - rest.len()];
    let (is_indirect, is_early) = (marks.contains('*'), marks.contains('&'));
    let mut entry = Entry { text, role, is_indirect, is_early, codes: Vec::new(), tie: None };
    while let Some(first) = rest.chars().next() {
        let (code, after) = match first {
            '{' => {
                let (name, after) = rest[1..].split_once('}')?;
                entry.codes.push(Code::Braced(name));
                ("", after)
            }
            '0'..='9' => {
                let (digits, after) = rest.split_at(rest.find(|c: char| !c.is_ascii_digit()).unwrap_or(rest.len()));
                entry.tie = entry.tie.or(Some(digits.parse().ok()?));
                ("", after)
            }
            '|' | '&' | '%' => {
                entry.is_early |= first == '&';
                ("", &rest[1..])
            }
            '^' => rest[1..].split_at_checked(2)?,
            '@' => rest.get(2..)?.split_at_checked(rest[1..2].parse().ok()?)?,
            _ => rest.split_at_checked(1)?,
        };
        entry.codes.extend((!code.is_empty()).then_some(Code::Letters(code)));
        rest = after;
    }
    (!entry.codes.is_empty() || entry.tie.is_some()).then_some(entry)
}

impl Entry<'_> {
    /// Every place that the operand may be in. `bank` is where a value of its type usually lives.
    pub fn meanings(&self, target: &dyn Constraints, constant: Option<IntegerConstant>, bank: Bank) -> Vec<Meaning> {
        let immediate = constant.map(|constant| Meaning::Immediate(constant.signed));
        let mut all = Vec::new();
        for code in &self.codes {
            match *code {
                Code::Letters("r") => all.push(Meaning::Bank(Bank::General)),
                Code::Letters("m" | "o" | "V" | "<" | ">") => all.push(Meaning::Memory),
                Code::Letters("p") => all.push(Meaning::Address),
                Code::Letters("n" | "E" | "F") => all.extend(immediate),
                Code::Letters("s") => all.push(Meaning::Symbol),
                Code::Letters("i") => all.push(immediate.unwrap_or(Meaning::Symbol)),
                Code::Letters("g") => {
                    all.extend([immediate.unwrap_or(Meaning::Symbol), Meaning::Bank(Bank::General), Meaning::Memory]);
                }
                Code::Letters("X") => {
                    all.extend([immediate.unwrap_or(Meaning::Symbol), Meaning::Bank(bank), Meaning::Memory]);
                }
                Code::Letters(code) => all.extend(target.meaning(code, constant)),
                Code::Braced(name) => all.extend(target.meaning(&format!("{{{}}}", name.to_ascii_lowercase()), None)),
            }
        }
        all
    }

    /// Whether a symbol's address is wanted as it is, even where a register would do.
    pub fn takes_anything(&self) -> bool {
        self.codes.iter().any(|code| matches!(code, Code::Letters("X")))
    }
}
