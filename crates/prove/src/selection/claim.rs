//! What a selection rule claims, as a list of ways in which it could be wrong.
//!
//! The source is run on variables, and then the rule's steps, by the meanings of the instructions that they build. A
//! register has only the bits of its value's type: each read beyond them gets new variables, as after a spill.

use gisel_mir::Type;
use gisel_rules::selection::{Root, Rule, Selection};
use gisel_tablegen::{Diagnostic, Record};

use super::wide::Wide;
use crate::term::{Bits, Graph, Term};

pub type WideBits<'g> = Wide<Term<'g>>;

/// Why a rule has no claim.
pub enum Obstacle {
    Uncheckable(String),
    Malformed(Diagnostic),
}

impl From<Diagnostic> for Obstacle {
    fn from(diagnostic: Diagnostic) -> Obstacle {
        Obstacle::Malformed(diagnostic)
    }
}

pub type Encoded<T> = Result<T, Obstacle>;

pub fn uncheckable<T>(reason: String) -> Encoded<T> {
    Err(Obstacle::Uncheckable(reason))
}

#[derive(Clone)]
pub struct Value<'g> {
    pub ty: Type,
    pub bits: WideBits<'g>,
    /// For each lane.
    pub poison: Vec<Bits<'g>>,
    /// What the primitives say of its register.
    pub is_none: Bits<'g>,
    pub is_address: Bits<'g>,
    pub offset: Bits<'g>,
    /// A part of a matcher is only known to have the bits that its promise reads, so `ty` is not its type.
    pub is_part: bool,
    pub is_constant: bool,
    /// It is what the whole source gives.
    pub is_root: bool,
    /// It comes from an access that the result takes over.
    pub is_absorbed: bool,
    pub text: Text<'g>,
}

#[derive(Clone)]
pub enum Operand<'g> {
    Register(Value<'g>),
    /// Of 64 bits.
    Number(Bits<'g>),
    /// A constant address, or a part that may be a register or a number, and whether it is a register.
    Either(Bits<'g>, Bits<'g>),
    Block,
}

/// Text for a counterexample, with terms in the places of their values.
#[derive(Clone, Default)]
pub struct Text<'g>(pub Vec<(String, Option<Bits<'g>>)>);

impl<'g> Text<'g> {
    pub fn of(text: impl Into<String>) -> Self {
        Text(vec![(text.into(), None)])
    }

    pub fn with_number(text: impl Into<String>, number: Bits<'g>) -> Self {
        Text(vec![(text.into(), Some(number))])
    }

    /// `results = name inputs`.
    pub fn instruction(results: &[String], name: &str, inputs: &[Operand<'g>]) -> Self {
        let mut text =
            Text::of(if results.is_empty() { name.into() } else { format!("{} = {name}", results.join(", ")) });
        for (index, input) in inputs.iter().enumerate() {
            text.0.push((if index == 0 { " " } else { ", " }.into(), None));
            match input {
                Operand::Register(value) => text.0.extend(value.text.0.iter().cloned()),
                &Operand::Number(number) | &Operand::Either(number, _) => text.0.push((String::new(), Some(number))),
                Operand::Block => text.0.push(("%bb.1".into(), None)),
            }
        }
        text
    }
}

/// One way to be wrong.
pub struct Obligation<'g> {
    pub what: String,
    /// It is wrong if this holds whatever the source chooses.
    pub fails: Bits<'g>,
    /// What the source gives and what the result does, if they are to be the same.
    pub values: Option<[Bits<'g>; 2]>,
}

/// Bits that the source is free to pick.
pub struct Choice<'g> {
    pub variable: Bits<'g>,
    /// For one bit, how many such its instruction chose before.
    pub ordinal: usize,
}

/// An access of the source.
pub struct Access<'g> {
    pub address: Bits<'g>,
    /// In the order of `ACCESS_FACTS`.
    pub facts: Vec<Bits<'g>>,
    pub is_plain: Bits<'g>,
    pub loaded: Option<WideBits<'g>>,
    pub stored: Option<Value<'g>>,
}

/// What the source or the result does besides giving values.
#[derive(Default)]
pub struct Side<'g> {
    pub branch: Option<Bits<'g>>,
    pub lines: Vec<Text<'g>>,
}

/// Steps through every way to make a series of choices, such as among the opcodes of a node.
#[derive(Default)]
pub struct Variants {
    /// The choice and the number of options, for each in turn.
    digits: Vec<(usize, usize)>,
    next: usize,
}

impl Variants {
    pub fn pick<T: Copy>(&mut self, options: &[T]) -> T {
        if self.next == self.digits.len() {
            self.digits.push((0, options.len()));
        }
        self.next += 1;
        options[self.digits[self.next - 1].0]
    }

    /// Gives false after the last.
    pub fn advance(&mut self) -> bool {
        self.next = 0;
        while let Some((digit, count)) = self.digits.pop() {
            if digit + 1 < count {
                self.digits.push((digit + 1, count));
                return true;
            }
        }
        false
    }
}

pub struct Claim<'g, 'r> {
    pub graph: &'g Graph,
    pub selection: &'r Selection<'r, 'r>,
    pub rule: &'r Rule<'r>,
    pub variants: &'r mut Variants,
    /// The rule matches, the source has no undefined behaviour, and other rules keep their promises.
    pub assumptions: Vec<Bits<'g>>,
    pub obligations: Vec<Obligation<'g>>,
    pub choices: Vec<Choice<'g>>,
    /// What the names of the source stand for, and the parts of its matchers, such as `p.base`.
    pub names: Vec<(String, Operand<'g>)>,
    /// The values that a counterexample lists.
    pub shown: Vec<(String, WideBits<'g>)>,
    pub accesses: Vec<Access<'g>>,
    /// The flags as the steps so far leave them.
    pub flags: Vec<Bits<'g>>,
    /// Those that the source sets.
    pub wanted_flags: Vec<Option<Bits<'g>>>,
    pub source: Side<'g>,
    pub result: Side<'g>,
}

impl<'g, 'r> Claim<'g, 'r> {
    pub fn new(
        graph: &'g Graph,
        selection: &'r Selection<'r, 'r>,
        rule: &'r Rule<'r>,
        variants: &'r mut Variants,
    ) -> Encoded<Self> {
        let mut claim = Claim {
            graph,
            selection,
            rule,
            variants,
            assumptions: Vec::new(),
            obligations: Vec::new(),
            choices: Vec::new(),
            names: Vec::new(),
            shown: Vec::new(),
            accesses: Vec::new(),
            flags: selection.library.flags.iter().map(|_| graph.variable(1)).collect(),
            wanted_flags: Vec::new(),
            source: Side::default(),
            result: Side::default(),
        };
        let (record, flags) = (rule.pattern.record, claim.flags.clone());
        let wanted = claim.run_source()?;
        let condition = claim.run_formula(&selection.where_formula(record, &rule.found)?, &[])?;
        claim.assumptions.push(claim.number(&condition[0])?);
        if claim.applies().0.as_constant() == Some(0) {
            return Ok(claim);
        }
        claim.run_steps(&wanted)?;
        match rule.root {
            Root::Case(owner) => claim.keep_promise(owner, &wanted[0])?,
            // A constant may be placed between any instruction and the reader of its flags.
            Root::Constant => claim.require("it changes the flags", graph.truth(claim.flags == flags)),
            Root::Instruction(_) => {}
        }
        claim.fix_shared_choices();
        Ok(claim)
    }

    pub fn applies(&self) -> Bits<'g> {
        self.graph.all(self.assumptions.iter().copied())
    }

    pub fn require(&mut self, otherwise: impl Into<String>, holds: Bits<'g>) {
        self.obligations.push(Obligation { what: otherwise.into(), fails: !holds, values: None });
    }

    /// The result must give what the source does, unless that is poison.
    pub fn require_same(&mut self, what: String, wanted: Bits<'g>, found: Bits<'g>, poison: Bits<'g>) {
        self.obligations.push(Obligation {
            what,
            fails: !poison & wanted.differs(found),
            values: Some([wanted, found]),
        });
    }

    /// Compares as many bits as `found` has.
    pub fn require_value(&mut self, what: &str, wanted: &Value<'g>, found: &WideBits<'g>) {
        let width = wanted.ty.lane_bits().min(found.width());
        for (index, (wanted_lane, found_lane)) in
            wanted.bits.lanes(width).into_iter().zip(found.lanes(width)).enumerate()
        {
            let what = if wanted.ty.is_vector() {
                format!("lane {index} of {what} differs")
            } else {
                format!("{what} differs")
            };
            self.require_same(what, wanted_lane, found_lane, wanted.poison[index]);
        }
    }

    /// A value in an ordinary register.
    pub fn value(&self, ty: Type, bits: WideBits<'g>, text: Text<'g>) -> Value<'g> {
        let (never, offset) = (self.graph.truth(false), self.graph.constant(64, 0));
        let poison = vec![never; ty.lanes() as usize];
        let [is_part, is_constant, is_root, is_absorbed] = [false; 4];
        let (is_none, is_address) = (never, never);
        Value { ty, bits, poison, is_none, is_address, offset, is_part, is_constant, is_root, is_absorbed, text }
    }

    pub fn splat(&self, ty: Type, lane: Bits<'g>) -> Value<'g> {
        let (bits, text) = (Wide(vec![lane; ty.lanes() as usize]), Text::with_number(format!("{ty} "), lane));
        Value { is_constant: true, ..self.value(ty, bits, text) }
    }

    pub fn unknown_lanes(&self, ty: Type) -> WideBits<'g> {
        Wide((0..ty.lanes()).map(|_| self.graph.variable(ty.lane_bits())).collect())
    }

    /// Any value, which may be a constant address.
    pub fn unknown(&mut self, ty: Type, name: &str) -> Value<'g> {
        let mut value = self.value(ty, self.unknown_lanes(ty), Text::of(format!("%{name}")));
        if ty == Type::I64 {
            value.is_address = self.graph.variable(1);
            value.offset = value.is_address.select(self.graph.variable(32).sext(64), value.offset);
        }
        self.shown.push((format!("%{name}"), value.bits.clone()));
        value
    }

    /// The low `width` bits of the register that holds `value`.
    pub fn read(&self, value: &Value<'g>, width: u32) -> WideBits<'g> {
        let lanes = value.bits.lanes(value.ty.lane_bits());
        let settle = |(lane, poison): (Bits<'g>, &Bits<'g>)| poison.select(self.graph.variable(lane.width()), lane);
        let is_defined = value.poison.iter().all(|poison| poison.0.as_constant() == Some(0));
        let bits = if is_defined {
            value.bits.clone()
        } else {
            Wide(lanes.into_iter().zip(&value.poison).map(settle).collect())
        };
        bits.resize(width, |width| self.graph.variable(width))
    }

    /// What a formula takes an operand for.
    pub fn number(&self, operand: &Operand<'g>) -> Encoded<Bits<'g>> {
        match operand {
            &Operand::Number(number) => Ok(number),
            Operand::Register(value) if value.is_constant => {
                Ok(value.bits.slice(0, value.ty.lane_bits()).scalar().sext(64))
            }
            _ => uncheckable("it takes the number of what need not be a constant".into()),
        }
    }

    pub fn named(&self, name: &str) -> Encoded<Operand<'g>> {
        match self.names.iter().find(|known| known.0 == name) {
            Some(known) => Ok(known.1.clone()),
            None => uncheckable(format!("${name} has no value")),
        }
    }

    /// What the result finds under a name. That register is computed elsewhere, so what the source could have chosen
    /// for it is already settled, in a way that the rule cannot know.
    pub fn take_named(&mut self, name: &str) -> Encoded<Operand<'g>> {
        let operand = self.named(name)?;
        if let Operand::Register(value) = &operand {
            let settled: Vec<_> = value.bits.0.iter().flat_map(|piece| piece.0.variables()).collect();
            self.choices.retain(|choice| !settled.contains(&choice.variable));
        }
        Ok(operand)
    }

    /// Each obligation guesses the source's choices by itself, so one that several share gets one value for all.
    fn fix_shared_choices(&mut self) {
        let variables: Vec<_> = self.obligations.iter().map(|it| it.fails.0.variables()).collect();
        let is_shared = |it: &mut Choice<'g>| variables.iter().filter(|own| own.contains(&it.variable)).count() > 1;
        let zeros: Vec<_> =
            self.choices.extract_if(.., is_shared).map(|it| (it.variable, it.variable.number(0))).collect();
        for obligation in self.obligations.iter_mut().filter(|_| !zeros.is_empty()) {
            obligation.fails = obligation.fails.0.substitute(&zeros);
            obligation.values = obligation.values.map(|values| values.map(|bits| bits.0.substitute(&zeros)));
        }
    }

    pub fn type_of(&self, ty: gisel_rules::target::Type) -> Encoded<Type> {
        Ok(type_named(self.selection.target.types[ty].record)?)
    }
}

/// The type that a `ValueType` stands for.
pub fn type_named(record: Record) -> Result<Type, Diagnostic> {
    if record.bit("isVector")? {
        return Ok(type_named(record.def("ElementType")?)?.with_lanes(record.int("nElem")? as u32));
    }
    Ok(match (record.name(), record.int("Size")?) {
        ("f16", _) => Type::F16,
        ("bf16", _) => Type::BF16,
        ("f32", _) => Type::F32,
        ("f64", _) => Type::F64,
        ("f80", _) => Type::F80,
        ("f128", _) => Type::F128,
        (_, 0) => Type::I64,
        (_, bits) => Type::int(bits as u32),
    })
}
