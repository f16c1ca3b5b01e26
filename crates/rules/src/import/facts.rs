//! What each def means in a pattern. Inference asks millions of times, so each def's fields are read only once.

use std::sync::OnceLock;

use gisel_tablegen::{Dag, Record, Result, Value};

use super::lattice::{Lattice, Relation};
use super::type_set::{Candidates, TypeSet};
use crate::target::{Instruction, Intrinsic, Target, flag, listed, select_by_mode, text};

/// How deeply fragments may nest. Only one that contains itself gets this far.
pub const MAX_FRAGMENT_DEPTH: usize = 64;

#[derive(Default)]
pub struct Facts {
    pub role: Role,
    /// How many values it gives as an operator.
    pub result_count: usize,
    /// What a leaf of this def can be, with a name and without. `None` if it cannot be a leaf.
    pub leaf: Option<[Candidates; 2]>,
    /// What an instruction's operand of this def accepts.
    pub operand: Candidates,
    /// How many machine operands a leaf of this def fills.
    pub width: usize,
    /// What it adds to a pattern's complexity, if it is a `ComplexPattern`.
    pub complexity: Option<i64>,
    /// `imm`, `immAllOnesV` or `immAllZerosV`.
    pub is_constant: bool,
}

#[derive(Default)]
pub enum Role {
    #[default]
    Leaf,
    Register,
    /// A `RegisterClass` or `RegisterOperand`.
    RegisterClass,
    ValueType,
    Node(Profile),
    Intrinsic(Profile),
    Fragment,
    /// With the type of its first implicit def, if that counts as a result.
    Instruction(Option<Candidates>),
    Transform,
    Complex,
    Set,
}

/// The type rules and algebra of an `SDNode` or an intrinsic.
#[derive(Default)]
pub struct Profile {
    /// `None` if it takes any number.
    pub operand_count: Option<usize>,
    /// Each on a value, where the results are numbered first and then the operands.
    pub constraints: Vec<(usize, Constraint)>,
    pub is_commutative: bool,
    pub is_associative: bool,
    pub is_bitcast: bool,
}

pub enum Constraint {
    Is(Candidates),
    OfKind(TypeSet),
    SameAs(usize),
    Related(Relation, usize),
    /// The operand names a type, which must be narrower than that of the other value.
    NamesSmallerType(usize),
    HasElement(Candidates),
}

/// The facts of every def, each worked out on first use.
pub struct FactTable<'t, 'a> {
    pub target: &'t Target<'a>,
    pub lattice: Lattice<'t, 'a>,
    known: Vec<OnceLock<Result<Box<Facts>>>>,
}

impl<'t, 'a> FactTable<'t, 'a> {
    pub fn new(target: &'t Target<'a>) -> Self {
        let known = (0..target.records.id_count()).map(|_| OnceLock::new()).collect();
        FactTable { target, lattice: Lattice::new(target), known }
    }

    pub fn of(&self, record: Record<'a>) -> Result<&Facts> {
        self.known[record.id().index()].get_or_init(|| self.read(record).map(Box::new)).as_deref().map_err(Clone::clone)
    }

    fn read(&self, record: Record<'a>) -> Result<Facts> {
        if let Some(instruction) = self.target.instruction(record) {
            let implicit = self.implicit_result(instruction);
            let result_count = explicit_result_count(instruction) + usize::from(implicit.is_some());
            return Ok(Facts { role: Role::Instruction(implicit), result_count, ..Facts::default() });
        }
        let mut facts = Facts { result_count: 1, width: 1, ..Facts::default() };
        facts.is_constant = matches!(record.name(), "imm" | "immAllOnesV" | "immAllZerosV");
        if record.is_a("SDNode") {
            let profile = record.def("TypeProfile")?;
            facts.result_count = profile.int("NumResults")?.max(0) as usize;
            facts.role = Role::Node(self.node_profile(record, profile)?);
            return Ok(facts);
        }
        if record.is_a("Intrinsic") {
            let intrinsic = Intrinsic::new(record)?;
            facts.result_count = intrinsic.results.len();
            facts.role = Role::Intrinsic(self.intrinsic_profile(&intrinsic)?);
            return Ok(facts);
        }
        facts.operand = self.operand_type(record)?;
        facts.leaf = self.leaf_types(record, &facts.operand)?;
        facts.width = record.get("MIOperandInfo").and_then(Value::as_dag).map_or(1, |parts| parts.len().max(1));
        facts.role = if record.is_a("PatFrags") {
            facts.result_count = self.fragment_result_count(record, 0)?;
            Role::Fragment
        } else if record.is_a("ComplexPattern") {
            let (width, given) = (record.int("NumOperands")?, record.get("Complexity").and_then(Value::to_int));
            facts.width = width.max(0) as usize;
            facts.complexity = Some(given.filter(|&given| given != -1).unwrap_or(width.saturating_mul(3)));
            Role::Complex
        } else if record.name() == "set" {
            facts.result_count = 0;
            Role::Set
        } else {
            let roles = [
                ("RegisterClass", Role::RegisterClass),
                ("RegisterOperand", Role::RegisterClass),
                ("Register", Role::Register),
                ("ValueType", Role::ValueType),
                ("SDNodeXForm", Role::Transform),
            ];
            roles.into_iter().find(|(class, _)| record.is_a(*class)).map_or(Role::Leaf, |(_, role)| role)
        };
        Ok(facts)
    }

    fn fragment_result_count(&self, fragment: Record<'a>, depth: usize) -> Result<usize> {
        if depth > MAX_FRAGMENT_DEPTH {
            return Err(fragment.error(format!("fragment '{fragment}' contains itself")));
        }
        let mut most = 0;
        for operator in fragment.list("Fragments")?.iter().filter_map(Value::as_dag).map(Dag::operator) {
            most = most.max(match operator.as_def() {
                Some(inner) if inner.is_a("PatFrags") => self.fragment_result_count(inner, depth + 1)?,
                Some(operator) => self.of(operator)?.result_count,
                None => operator.as_list().map_or(1, |casts| casts.len()),
            });
        }
        Ok(most)
    }

    fn operand_type(&self, record: Record<'a>) -> Result<Candidates> {
        if record.is_a("Operand") {
            self.lattice.named(record.def("Type")?)
        } else if record.is_a("PointerLikeRegClass") {
            Ok(TypeSet::of(self.target.types.pointer).into())
        } else if record.is_a("RegisterOperand") {
            self.operand_type(record.def("RegClass")?)
        } else if record.is_a("RegClassByHwMode") {
            self.class_by_mode_type(record)
        } else {
            Ok(self.target.registers.class(record).map(|class| self.lattice.any_of(&class.types)).unwrap_or_default())
        }
    }

    fn class_by_mode_type(&self, record: Record<'a>) -> Result<Candidates> {
        let classes = self.target.types.choices(record)?;
        let mut all = Candidates::default();
        for mode in 0..=self.target.types.modes.len() {
            let types = select_by_mode(&classes, mode).map(|&class| self.operand_type(class)).transpose()?;
            let types = types.filter(|types| !types.is_unknown());
            all.sets.push(types.map(|types| *types.in_mode(mode)).unwrap_or_default());
        }
        all.modes = classes.iter().fold(0, |modes, &(mode, _)| modes | 1 << mode) & !1;
        Ok(all)
    }

    fn leaf_types(&self, record: Record<'a>, as_operand: &Candidates) -> Result<Option<[Candidates; 2]>> {
        let types = &self.target.types;
        let just = |ty| Candidates::from(TypeSet::of(ty));
        let always = if record.is_a("RegisterClass") || record.is_a("RegClassByHwMode") {
            return Ok(Some([as_operand.clone(), just(types.int32)]));
        } else if record.is_a("ValueType") {
            return Ok(Some([self.lattice.named(record)?, just(types.other)]));
        } else if record.is_a("Register") {
            self.register_type(record)
        } else if record.is_a("SubRegIndex") {
            just(types.int32)
        } else if record.is_a("CondCode") {
            just(types.other)
        } else if record.is_a("ComplexPattern") && !record.is_a("RegisterOperand") {
            self.lattice.named(record.def("Ty")?)?
        } else if !as_operand.is_unknown()
            || ["node", "srcvalue", "zero_reg", "immAllOnesV", "immAllZerosV", "undef_tied_input"]
                .contains(&record.name())
        {
            as_operand.clone()
        } else {
            return Ok(None);
        };
        Ok(Some([always.clone(), always]))
    }

    /// A register can have the types of every class that it is in.
    fn register_type(&self, register: Record<'a>) -> Candidates {
        let registers = &self.target.registers;
        let id = registers.id(register);
        let classes = registers.classes().iter().filter(|class| id.is_some_and(|id| class.members.contains(&id)));
        self.lattice.any_of(&classes.flat_map(|class| class.types.iter().cloned()).collect::<Vec<_>>())
    }

    fn implicit_result(&self, instruction: &Instruction<'a>) -> Option<Candidates> {
        let [types, _] = self.of(*instruction.implicit_defs.first()?).ok()?.leaf.as_ref()?;
        let is_value = types.is_settled() && types.modes == 0 && !types.sets[0].contains(self.target.types.other);
        is_value.then(|| types.clone())
    }

    fn node_profile(&self, node: Record<'a>, profile: Record<'a>) -> Result<Profile> {
        let has = |name| listed(node, "Properties").any(|property| property.name() == name);
        let constraints = listed(profile, "Constraints").map(|constraint| self.constraint(constraint));
        Ok(Profile {
            operand_count: profile.int("NumOperands")?.try_into().ok(),
            constraints: constraints.collect::<Result<_>>()?,
            is_commutative: has("SDNPCommutative"),
            is_associative: has("SDNPAssociative"),
            is_bitcast: node.name() == "bitconvert",
        })
    }

    fn intrinsic_profile(&self, intrinsic: &Intrinsic<'a>) -> Result<Profile> {
        let values = intrinsic.results.iter().chain(&intrinsic.parameters).enumerate();
        let constraints = values.map(|(value, ty)| Ok((value, Constraint::Is(self.lattice.named(ty.def("VT")?)?))));
        Ok(Profile {
            operand_count: Some(intrinsic.parameters.len()),
            constraints: constraints.collect::<Result<_>>()?,
            is_commutative: intrinsic.is_commutative,
            ..Profile::default()
        })
    }

    fn constraint(&self, record: Record<'a>) -> Result<(usize, Constraint)> {
        let number = |field| Ok::<_, gisel_tablegen::Diagnostic>(record.int(field)? as usize);
        let lattice = &self.lattice;
        let class = record.superclasses().map(Record::name).find(|name| *name != "SDTypeConstraint");
        let constraint = match class.unwrap_or("") {
            "SDTCisVT" => Constraint::Is(lattice.named(record.def("VT")?)?),
            "SDTCisPtrTy" => Constraint::Is(TypeSet::of(lattice.types.pointer).into()),
            "SDTCisInt" => Constraint::OfKind(lattice.integers),
            "SDTCisFP" => Constraint::OfKind(lattice.floats),
            "SDTCisVec" => Constraint::OfKind(lattice.vectors),
            "SDTCisSameAs" => Constraint::SameAs(number("OtherOperandNum")?),
            "SDTCisVTSmallerThanOp" => Constraint::NamesSmallerType(number("OtherOperandNum")?),
            "SDTCisOpSmallerThanOp" => Constraint::Related(Relation::Smaller, number("BigOperandNum")?),
            "SDTCisEltOfVec" => Constraint::Related(Relation::ElementOf, number("OtherOpNum")?),
            "SDTCisSubVecOfVec" => Constraint::Related(Relation::SubVectorOf, number("OtherOpNum")?),
            "SDTCVecEltisVT" => Constraint::HasElement(lattice.named(record.def("VT")?)?),
            "SDTCisSameNumEltsAs" => Constraint::Related(Relation::SameLength, number("OtherOperandNum")?),
            "SDTCisSameSizeAs" => Constraint::Related(Relation::SameSize, number("OtherOperandNum")?),
            other => return Err(record.error(format!("'{other}' is not a kind of type constraint"))),
        };
        Ok((number("OperandNum")?, constraint))
    }
}

/// An output with a default, such as optional flags, is no result of the node.
fn explicit_result_count(instruction: &Instruction) -> usize {
    instruction.defs().iter().filter(|def| !(def.has_default && has_default_values(def.record))).count()
}

pub fn has_default_values(operand: Record) -> bool {
    operand.get("DefaultOps").and_then(Value::as_dag).is_some_and(|values| !values.is_empty())
}

/// Whether a fragment tests anything beyond the shape of its tree.
pub fn is_predicate(fragment: Record) -> bool {
    ["IsLoad", "IsStore", "IsAtomic", "HasNoUse", "HasOneUse"].iter().any(|field| flag(fragment, field))
        || ["PredicateCode", "ImmediateCode", "Holds"].iter().any(|field| !text(fragment, field).is_empty())
        || fragment.get("NeededFlags").and_then(Value::as_list).is_some_and(|flags| !flags.is_empty())
}
