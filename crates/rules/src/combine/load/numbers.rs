//! Reads numbers, predicates and conditions, and works out how wide each number is.
//!
//! A constant of the pattern is as wide as its type, and a literal as wide as what it meets. Where two widths meet,
//! both are zero-extended to 128 bits.

use std::collections::HashMap;

use super::syntax::{Head, Node, Outcome};
use crate::combine::{
    BinaryOp, Condition, CountOp, FlagGrant, Hint, InstId, Number, PREFERENCES, Predicate, Rule, Signature, Slot, Sort,
    Source, Term, TypeId, ValueId, signature,
};

pub const INT_PREDICATES: [&str; 10] = ["eq", "ne", "ugt", "uge", "ult", "ule", "sgt", "sge", "slt", "sle"];
pub const FLOAT_PREDICATES: [&str; 16] = [
    "never", "oeq", "ogt", "oge", "olt", "ole", "one", "ord", "uno", "ueq", "ugt", "uge", "ult", "ule", "une", "always",
];

/// A rule whose types are final, and the names of its pattern.
pub struct Scope<'a> {
    pub rule: &'a Rule,
    pub names: &'a HashMap<&'a str, ValueId>,
}

fn binary_op(word: &str) -> Option<BinaryOp> {
    use BinaryOp::*;
    let words = ["add", "sub", "mul", "udiv", "urem", "and", "or", "xor", "shl", "lshr", "ashr"];
    let ops = [Add, Sub, Mul, UDiv, URem, And, Or, Xor, Shl, LShr, AShr];
    words.iter().position(|&known| known == word).map(|index| ops[index])
}

fn is_shift(op: BinaryOp) -> bool {
    matches!(op, BinaryOp::Shl | BinaryOp::LShr | BinaryOp::AShr)
}

fn join(first: Option<Sort>, second: Option<Sort>) -> Option<Sort> {
    if first.zip(second).is_some_and(|(first, second)| first != second) { Some(Sort::Wide) } else { first.or(second) }
}

fn resized(number: Number, sort: Sort) -> Number {
    if number.sort == sort { number } else { Number { sort, term: Term::Unsigned(Box::new(number)) } }
}

fn text(node: &Node) -> Outcome<&str> {
    if let Head::Text(text) = &node.head { Ok(text) } else { Err(format!("{node} is not a string")) }
}

/// Whether every float format holds `value` exactly, as zero, infinity or a normal number.
fn is_exact_everywhere(value: f64) -> bool {
    const BFLOAT_FRACTION_BITS: u32 = 7;
    let fits_half = (2f64.powi(-14)..2f64.powi(16)).contains(&value.abs());
    value == 0.0 || value.is_infinite() || fits_half && value.to_bits().trailing_zeros() >= 52 - BFLOAT_FRACTION_BITS
}

impl Scope<'_> {
    pub fn value(&self, node: &Node) -> Outcome<ValueId> {
        let name = node.name.as_deref().filter(|_| node.head == Head::Unset);
        name.and_then(|name| self.names.get(name))
            .copied()
            .ok_or_else(|| format!("{node} is not a value of the pattern"))
    }

    /// A value that is in a register, with its type.
    fn register(&self, node: &Node) -> Outcome<(ValueId, TypeId)> {
        let value = self.value(node)?;
        Ok((value, self.rule.values[value].ty.ok_or_else(|| format!("{node} has no type"))?))
    }

    fn only_register(&self, node: &Node) -> Outcome<(ValueId, TypeId)> {
        self.register(&node.exactly::<1>()?[0])
    }

    fn sort_of(&self, value: ValueId) -> Sort {
        self.rule.values[value].ty.map_or(Sort::Wide, Sort::Lane)
    }

    /// The sort that a number has by itself, if any.
    fn own_sort(&self, node: &Node) -> Outcome<Option<Sort>> {
        let all = |nodes: &[Node]| nodes.iter().try_fold(None, |sort, node| Ok(join(sort, self.own_sort(node)?)));
        match node.word() {
            _ if node.head == Head::Unset => Ok(Some(self.sort_of(self.value(node)?))),
            "known_zeros" | "known_ones" => Ok(Some(Sort::Lane(self.only_register(node)?.1))),
            "as" => Ok(Some(Sort::Lane(self.register(&node.exactly::<2>()?[0])?.1))),
            "width" | "sign_bits" | "leading_zeros" | "trailing_zeros" | "count_ones" => Ok(Some(Sort::Wide)),
            "choose" => all(&node.exactly::<3>()?[1..]),
            "not" => all(&node.args),
            word => match binary_op(word) {
                Some(op) if is_shift(op) => all(&node.exactly::<2>()?[..1]),
                Some(_) => all(&node.args),
                None => Ok(None),
            },
        }
    }

    /// The number in its own sort, or else in `context`.
    fn natural(&self, node: &Node, context: Sort) -> Outcome<Number> {
        let sort = self.own_sort(node)?.unwrap_or(context);
        let operand = |node, sort| self.number(node, sort).map(Box::new);
        let only = || self.natural(&node.exactly::<1>()?[0], Sort::Wide).map(Box::new);
        let term = match (&node.head, node.word()) {
            (Head::Int(value), _) => Term::Literal(*value),
            (Head::Unset, _) => match self.value(node)? {
                value if matches!(self.rule.values[value].source, Source::Constant | Source::Immediate) => {
                    Term::Value(value)
                }
                _ => return Err(format!("{node} is used as a number, so the pattern must say const:{node}")),
            },
            (_, "float") => {
                let written = text(&node.exactly::<1>()?[0])?;
                let value = written.parse().ok().filter(|&value| is_exact_everywhere(value) && sort != Sort::Wide);
                Term::Float(value.ok_or_else(|| format!("{node} needs a float type, and must be exact in all"))?)
            }
            (_, "width") => Term::Width(self.only_register(node)?.1),
            (_, "known_zeros") => Term::KnownZeros(self.only_register(node)?.0),
            (_, "known_ones") => Term::KnownOnes(self.only_register(node)?.0),
            (_, "sign_bits") => Term::SignBits(self.only_register(node)?.0),
            (_, "leading_zeros") => Term::Count(CountOp::LeadingZeros, only()?),
            (_, "trailing_zeros") => Term::Count(CountOp::TrailingZeros, only()?),
            (_, "count_ones") => Term::Count(CountOp::Ones, only()?),
            (_, "unsigned") => Term::Unsigned(only()?),
            (_, "signed") => Term::Signed(only()?),
            (_, "as") => return self.number(&node.args[1], sort),
            (_, "not") => {
                let ones = Box::new(Number { sort, term: Term::Literal(-1) });
                Term::Binary(BinaryOp::Xor, operand(&node.exactly::<1>()?[0], sort)?, ones)
            }
            (_, "choose") => {
                let [condition, then, otherwise] = node.exactly()?;
                Term::If(Box::new(self.condition(condition)?), operand(then, sort)?, operand(otherwise, sort)?)
            }
            (_, word) => {
                let op = binary_op(word).ok_or_else(|| format!("{node} is not a number"))?;
                let [lhs, rhs] = node.exactly()?;
                Term::Binary(op, operand(lhs, sort)?, operand(rhs, if is_shift(op) { Sort::Wide } else { sort })?)
            }
        };
        Ok(Number { sort, term })
    }

    fn number(&self, node: &Node, sort: Sort) -> Outcome<Number> {
        Ok(resized(self.natural(node, sort)?, sort))
    }

    /// Whether a predicate is one of floats, unless only its context can tell.
    fn is_float(&self, node: &Node) -> Option<bool> {
        let own = self.value(node).ok().map(|value| self.rule.values[value].source == Source::FloatPredicate);
        own.or_else(|| node.args.iter().find_map(|arg| self.is_float(arg)))
    }

    fn predicate(&self, node: &Node, is_float: bool) -> Outcome<Predicate> {
        let part = |node| self.predicate(node, is_float).map(Box::new);
        let (names, source, make): (&[&str], _, fn(u8) -> Predicate) = match is_float {
            true => (&FLOAT_PREDICATES, Source::FloatPredicate, Predicate::Float),
            false => (&INT_PREDICATES, Source::IntPredicate, Predicate::Int),
        };
        let wrong = || format!("{node} is not a predicate of {}", if is_float { "G_FCMP" } else { "G_ICMP" });
        Ok(match node.word() {
            "inverse" => Predicate::Inverse(part(&node.exactly::<1>()?[0])?),
            "swapped" => Predicate::Swapped(part(&node.exactly::<1>()?[0])?),
            word @ ("and" | "or") if is_float => {
                let [first, second] = node.exactly()?;
                (if word == "and" { Predicate::Both } else { Predicate::Either })(part(first)?, part(second)?)
            }
            "" => Predicate::Value(
                self.value(node).ok().filter(|&id| self.rule.values[id].source == source).ok_or_else(wrong)?,
            ),
            word => make(names.iter().position(|&name| name == word).ok_or_else(wrong)? as u8),
        })
    }

    fn compare(&self, predicate: Predicate, lhs: &Node, rhs: &Node) -> Outcome<Condition> {
        let sort = join(self.own_sort(lhs)?, self.own_sort(rhs)?).unwrap_or(Sort::Wide);
        Ok(Condition::Compare(predicate, self.number(lhs, sort)?, self.number(rhs, sort)?))
    }

    fn instruction(&self, node: &Node) -> Outcome<InstId> {
        match self.rule.values[self.value(node)?].source {
            Source::Matched(inst) => Ok(inst),
            _ => Err(format!("no instruction of the pattern defines {node}")),
        }
    }

    pub fn condition(&self, node: &Node) -> Outcome<Condition> {
        let all = || node.args.iter().map(|arg| self.condition(arg)).collect::<Outcome<Vec<_>>>();
        let subject = || self.only_register(node).map(|(value, _)| value);
        Ok(match node.word() {
            "and" | "when" => Condition::All(all()?),
            "or" => Condition::Any(all()?),
            "not" => Condition::Not(Box::new(self.condition(&node.exactly::<1>()?[0])?)),
            "holds" => {
                let [predicate, lhs, rhs] = node.exactly()?;
                self.compare(self.predicate(predicate, false)?, lhs, rhs)?
            }
            "is" => {
                let (first, choices) = node.args.split_first().ok_or("'is' takes a predicate and its choices")?;
                let is_float = self.is_float(node).unwrap_or(false);
                let same = |choice| {
                    Ok(Condition::SamePredicate(self.predicate(first, is_float)?, self.predicate(choice, is_float)?))
                };
                Condition::Any(choices.iter().map(same).collect::<Outcome<_>>()?)
            }
            "has" => {
                let [flag, of] = node.exactly()?;
                Condition::HasFlags(self.instruction(of)?, flag.flags().ok_or_else(|| format!("{flag} is no flag"))?)
            }
            "never_poison" => Condition::NeverPoison(subject()?),
            "never_nan" => Condition::NeverNan(subject()?),
            "unused" if self.rule.pattern[0].results.contains(&subject()?) => Condition::Unused(subject()?),
            "unused" => return Err(format!("{node} must name a result of the root")),
            word if INT_PREDICATES.contains(&word) => {
                let [lhs, rhs] = node.exactly()?;
                self.compare(self.predicate(node, false)?, lhs, rhs)?
            }
            _ => Condition::Hint(self.hint(node)?),
        })
    }

    fn hint(&self, node: &Node) -> Outcome<Hint> {
        Ok(match node.word() {
            "one_use" => Hint::OneUse(self.only_register(node)?.0),
            "is_constant" => Hint::IsConstant(self.only_register(node)?.0),
            "is_vector" => Hint::IsVector,
            "decides_branch" => Hint::DecidesBranch,
            "feeds_address" => Hint::FeedsAddress,
            "optimizing" => Hint::Optimizing,
            "before_legalization" => Hint::BeforeLegalization,
            "legal" => {
                let [opcode, of] = node.exactly()?;
                Signature::of(opcode.word()).ok_or_else(|| format!("{opcode} is not an opcode"))?;
                Hint::Legal(opcode.word().to_owned(), self.register(of)?.0)
            }
            "prefers" => {
                let [preference, of] = node.exactly()?;
                let preference = text(preference)?;
                if !PREFERENCES.contains(&preference) {
                    return Err(format!("{preference:?} is not one of {}", PREFERENCES.join(", ")));
                }
                Hint::Prefers(preference.to_owned(), self.register(of)?.0)
            }
            "keeps_addressing" => {
                let [inner, outer] = node.exactly()?;
                Hint::KeepsAddressing(self.register(inner)?.0, self.register(outer)?.0)
            }
            _ => return Err(format!("{node} is not a condition")),
        })
    }

    /// That an operand of the pattern is the number or predicate written in its place.
    pub fn equals(&self, value: ValueId, node: &Node) -> Outcome<Condition> {
        let source = &self.rule.values[value].source;
        if matches!(source, Source::IntPredicate | Source::FloatPredicate) {
            let wanted = self.predicate(node, *source == Source::FloatPredicate)?;
            return Ok(Condition::SamePredicate(Predicate::Value(value), wanted));
        }
        let own = Number { sort: self.sort_of(value), term: Term::Value(value) };
        let sort = join(Some(own.sort), self.own_sort(node)?).unwrap_or(Sort::Wide);
        Ok(Condition::Compare(Predicate::Int(0), resized(own, sort), self.number(node, sort)?))
    }

    /// The source of a new operand that is written as a number or predicate.
    pub fn computed(&self, value: ValueId, node: &Node) -> Outcome<Source> {
        let slot = self.rule.built.iter().find_map(|inst| {
            inst.inputs.iter().position(|&input| input == value).map(|index| signature(&inst.opcode).inputs[index])
        });
        Ok(match slot {
            Some(Slot::IntPredicate) => Source::ComputedPredicate(self.predicate(node, false)?),
            Some(Slot::FloatPredicate) => Source::ComputedPredicate(self.predicate(node, true)?),
            _ => Source::Computed(self.number(node, self.sort_of(value))?),
        })
    }

    /// A flag, or `(keep flags..., $instructions..., (when ...))`.
    pub fn grant(&self, node: &Node) -> Outcome<FlagGrant> {
        let mut grant = FlagGrant { flags: node.flags().unwrap_or(0), from: Vec::new(), when: None };
        for arg in &node.args {
            match arg.flags() {
                Some(flags) => grant.flags |= flags,
                None if arg.word() == "when" => grant.when = Some(self.condition(arg)?),
                None => grant.from.push(self.instruction(arg)?),
            }
        }
        if node.word() == "keep" && grant.from.is_empty() {
            grant.from.push(0);
        }
        Ok(grant)
    }
}
