//! A declarative rule, as the matchers and the prover read it.
//!
//! A rule works lane by lane: all its values have the same number of lanes and its constants are splats, so a proof
//! for scalars covers vectors. It claims that for all widths that fit `types` and `narrower` and that `coverage`
//! admits, and all inputs for which the `conditions` hold, the `results` refine the results of the root.

use super::{Condition, Number, Predicate, Signature, Slot};

/// An index into [`Rule::types`].
pub type TypeId = usize;
/// An index into [`Rule::values`].
pub type ValueId = usize;
/// An index into [`Rule::pattern`].
pub type InstId = usize;

#[derive(Debug, Clone, Default, PartialEq)]
pub struct Rule {
    pub name: String,
    pub file: String,
    pub line: u32,
    /// Targets choose rules by group.
    pub group: String,
    pub types: Vec<TypeVariable>,
    /// The first type of each pair is strictly narrower than the second, as a cast requires.
    pub narrower: Vec<(TypeId, TypeId)>,
    pub values: Vec<Value>,
    /// The root first. Every other instruction comes after one that uses it, but not always after all of them.
    pub pattern: Vec<MatchedInst>,
    /// All must hold.
    pub conditions: Vec<Condition>,
    /// Each condition as it was written.
    pub condition_texts: Vec<String>,
    /// What the matcher checks beyond the pattern, for the values to have the `types` and be `narrower`.
    pub type_checks: Vec<TypeCheck>,
    /// New instructions, each after those that it uses.
    pub built: Vec<BuiltInst>,
    /// What replaces each result of the root.
    pub results: Vec<ValueId>,
}

/// The type of a lane. Two variables may stand for the same type.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct TypeVariable {
    pub kind: TypeKind,
    /// At most 128. A compare's result and a select's condition have one bit, and a pointer or its offset has 64.
    pub width: Option<u32>,
    /// Only shift amounts and bit positions have this type.
    pub is_amount: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TypeKind {
    /// The rule only moves or compares the bits.
    Any,
    Int,
    Float,
    Pointer,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum TypeCheck {
    Same(ValueId, ValueId),
    Narrower(TypeId, TypeId),
    Kind(ValueId, TypeKind),
    Width(ValueId, u32),
}

#[derive(Debug, Clone, PartialEq)]
pub struct Value {
    /// Without the `$`. A value that the rule does not name has its number here.
    pub name: String,
    /// `None` for immediates and predicates.
    pub ty: Option<TypeId>,
    pub source: Source,
}

/// Where a value comes from.
#[derive(Debug, Clone, PartialEq)]
pub enum Source {
    /// Any one value, or poison. A rule that uses an input more often than its pattern did never gets `undef` here.
    Input,
    /// Any constant but `undef`. A number in a pattern is one of these, with a condition.
    Constant,
    /// `undef`, in the pattern or the result: any value, chosen anew at each use.
    Undef,
    /// Any valid immediate operand: for `G_SEXT_INREG`, from 1 to one less than the width.
    Immediate,
    /// Any predicate of `G_ICMP`. A predicate named in a pattern is one of these, with a condition.
    IntPredicate,
    FloatPredicate,
    /// A result of an instruction of the pattern.
    Matched(InstId),
    /// A result of `built[index]`.
    Built(usize),
    /// A new constant, whose number has the value's type; or without a type, a new immediate.
    Computed(Number),
    ComputedPredicate(Predicate),
}

/// It may have any flags that its opcode allows. Those that the rule needs are among the conditions.
#[derive(Debug, Clone, PartialEq)]
pub struct MatchedInst {
    pub opcode: String,
    pub results: Vec<ValueId>,
    pub inputs: Vec<ValueId>,
}

#[derive(Debug, Clone, PartialEq)]
pub struct BuiltInst {
    pub opcode: String,
    pub results: Vec<ValueId>,
    pub inputs: Vec<ValueId>,
    /// It has the union of these, and no other flag.
    pub flags: Vec<FlagGrant>,
}

/// Those of `flags` that every instruction of `from` has, provided that `when` holds.
#[derive(Debug, Clone, PartialEq)]
pub struct FlagGrant {
    pub flags: FlagSet,
    pub from: Vec<InstId>,
    pub when: Option<Condition>,
}

/// The bits of `gisel_mir::Flags`.
pub type FlagSet = u32;

impl Source {
    /// Whether such an operand of the pattern is a constant, which the combiner keeps on the right.
    pub fn is_constant(&self) -> bool {
        matches!(self, Source::Constant | Source::Undef)
    }
}

impl Rule {
    /// A value of the pattern with this type. A type without one is an integer of a fixed width.
    pub fn witness(&self, ty: TypeId) -> Option<ValueId> {
        let mut matched = self.pattern.iter().flat_map(|inst| inst.results.iter().chain(&inst.inputs));
        matched.find(|&&value| self.values[value].ty == Some(ty)).copied()
    }

    /// The inputs that the result reads more often than the pattern does.
    pub fn duplicated_inputs(&self) -> impl Iterator<Item = ValueId> + '_ {
        (0..self.values.len()).filter(|&value| {
            let before = self.pattern.iter().flat_map(|inst| &inst.inputs).filter(|&&input| input == value).count();
            let after = self.built.iter().flat_map(|inst| &inst.inputs).chain(&self.results);
            self.values[value].source == Source::Input && after.filter(|&&input| input == value).count() > before
        })
    }

    /// The types that decide whether a new instruction is legal, results first. A constant shift amount has none,
    /// since the combiner gives it one that is legal.
    pub fn register_types(&self, inst: &BuiltInst) -> impl Iterator<Item = Option<TypeId>> {
        let inputs = inst.inputs.iter().zip(signature(&inst.opcode).inputs).map(|(&input, &slot)| {
            let is_constant = matches!(self.values[input].source, Source::Constant | Source::Computed(_));
            self.values[input].ty.filter(|_| slot != Slot::Amount || !is_constant)
        });
        inst.results.iter().map(|&result| self.values[result].ty).chain(inputs)
    }
}

/// The signature of an opcode that occurs in a [`Rule`].
pub fn signature(opcode: &str) -> Signature {
    Signature::of(opcode).expect("the reader accepts only opcodes with a signature")
}
