//! The patterns of a `GICombineRule`, with the meaning that a target's instructions and types give them.

use gisel_rules::Target;
use gisel_rules::combine::dialect::{self, Operator};
use gisel_rules::target::{Instruction, Intrinsic, flag};
use gisel_tablegen::{Dag, Record, Result, Value};

use crate::rule::Llt;

pub struct Pattern<'t, 'a> {
    pub name: Option<&'a str>,
    pub kind: Kind<'t, 'a>,
    /// The definitions first.
    pub operands: Vec<Operand<'a>>,
    pub def_count: usize,
}

pub enum Kind<'t, 'a> {
    Code(&'a str),
    /// `wip_match_opcode`
    AnyOpcode(Vec<&'t Instruction<'a>>),
    Instruction(Operation<'t, 'a>),
    Fragment(Fragment<'t, 'a>),
    ReplaceRegister,
    EraseRoot,
}

pub struct Operation<'t, 'a> {
    pub opcode: &'t Instruction<'a>,
    pub intrinsic: Option<Record<'a>>,
    /// The C++ names of flags.
    pub set_flags: Vec<&'a str>,
    pub clear_flags: Vec<&'a str>,
    /// The names of matched instructions.
    pub copy_flags: Vec<&'a str>,
}

/// A `GICombinePatFrag`.
pub struct Fragment<'t, 'a> {
    pub record: Record<'a>,
    pub parameters: Vec<&'a str>,
    /// The output that the instruction at the top of each alternative defines, if it has outputs.
    pub root: Option<usize>,
    pub alternatives: Vec<Patterns<'t, 'a>>,
}

#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub name: Option<&'a str>,
    pub value: Option<i64>,
    pub ty: Option<OperandType<'a>>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum OperandType<'a> {
    Known(Llt),
    /// `GITypeOf`: that of a matched operand.
    Of(&'a str),
    /// `GIVariadic`: all remaining operands.
    Rest {
        least: u32,
        most: Option<u32>,
    },
}

/// The patterns of a `match`, an `apply`, or one alternative of a fragment.
#[derive(Default)]
pub struct Patterns<'t, 'a>(pub Vec<Pattern<'t, 'a>>);

impl<'a> Pattern<'_, 'a> {
    pub fn defs(&self) -> &[Operand<'a>] {
        &self.operands[..self.def_count]
    }

    /// How a message refers to it.
    pub fn describe(&self) -> &'a str {
        match &self.kind {
            Kind::Code(_) => "C++ code",
            Kind::AnyOpcode(_) => "wip_match_opcode",
            Kind::Instruction(operation) => operation.intrinsic.unwrap_or(operation.opcode.record).name(),
            Kind::Fragment(fragment) => fragment.record.name(),
            Kind::ReplaceRegister => "GIReplaceReg",
            Kind::EraseRoot => "GIEraseRoot",
        }
    }
}

impl<'a> Patterns<'_, 'a> {
    pub fn named(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|pattern| pattern.name == Some(name))
    }

    /// The pattern that defines an operand.
    pub fn defining(&self, name: &str) -> Option<usize> {
        self.0.iter().position(|pattern| pattern.defs().iter().any(|def| def.name == Some(name)))
    }

    pub fn operands(&self) -> impl Iterator<Item = &Operand<'a>> {
        self.0.iter().flat_map(|pattern| &pattern.operands)
    }

    pub fn mentions(&self, name: &str) -> bool {
        self.operands().any(|operand| operand.name == Some(name))
    }
}

/// Resolves the patterns of one rule or fragment, which errors point at.
#[derive(Clone, Copy)]
pub struct Resolver<'t, 'a> {
    pub target: &'t Target<'a>,
    pub owner: Record<'a>,
}

impl<'t, 'a> Resolver<'t, 'a> {
    fn fail<T>(self, message: impl Into<String>) -> Result<T> {
        Err(self.owner.error(message))
    }

    pub fn patterns(self, written: &[dialect::Pattern<'a>]) -> Result<Patterns<'t, 'a>> {
        let mut all = Patterns::default();
        for pattern in written {
            let pattern = self.pattern(pattern)?;
            if let Some(name) = pattern.name.filter(|name| all.named(name).is_some()) {
                return self.fail(format!("two patterns are named ${name}"));
            }
            if let Some(name) =
                pattern.defs().iter().filter_map(|def| def.name).find(|name| all.defining(name).is_some())
            {
                return self.fail(format!("${name} is defined more than once"));
            }
            all.0.push(pattern);
        }
        Ok(all)
    }

    fn pattern(self, written: &dialect::Pattern<'a>) -> Result<Pattern<'t, 'a>> {
        let name = written.name;
        let bare = |kind| Ok(Pattern { name, kind, operands: Vec::new(), def_count: 0 });
        let operator = match written.operator {
            Operator::Code(code) => return bare(Kind::Code(code)),
            Operator::AnyOpcode(ref opcodes) => {
                let Some(all) = opcodes.iter().map(|&opcode| self.target.instruction(opcode)).collect() else {
                    return self.fail("wip_match_opcode must list instructions");
                };
                return bare(Kind::AnyOpcode(all));
            }
            Operator::Named(operator) => operator,
        };
        let operands = written.operands.iter().map(|&operand| self.operand(operand)).collect::<Result<Vec<_>>>()?;
        let (mut kind, def_count, count) = self.signature(operator, operands.len())?;
        if operands.len() != count {
            return self.fail(format!("'{operator}' takes {count} operands, but has {}", operands.len()));
        }
        if operands[..def_count]
            .iter()
            .any(|def| def.value.is_some() || matches!(def.ty, Some(OperandType::Rest { .. })))
        {
            return self.fail(format!("the outputs of '{operator}' must be single, named registers"));
        }
        if let Some(flags) = &written.flags {
            let Kind::Instruction(operation) = &mut kind else {
                return self.fail(format!("'{operator}' has no flags"));
            };
            let names = |flags: &[Record<'a>]| flags.iter().map(|flag| flag.string("EnumName")).collect::<Result<_>>();
            (operation.set_flags, operation.clear_flags) = (names(&flags.set)?, names(&flags.clear)?);
            operation.copy_flags.clone_from(&flags.copied);
        }
        Ok(Pattern { name, kind, operands, def_count })
    }

    /// What an operator is, with how many outputs and operands it takes when it is `given` that many.
    fn signature(self, operator: Record<'a>, given: usize) -> Result<(Kind<'t, 'a>, usize, usize)> {
        let operation = |opcode, intrinsic| {
            Kind::Instruction(Operation {
                opcode,
                intrinsic,
                set_flags: vec![],
                clear_flags: vec![],
                copy_flags: vec![],
            })
        };
        if let Some(opcode) = self.target.instruction(operator) {
            let count = if opcode.is_variadic { given.max(opcode.operands.len()) } else { opcode.operands.len() };
            let extra_defs = if has_variadic_defs(opcode) { count - opcode.operands.len() } else { 0 };
            return Ok((operation(opcode, None), opcode.def_count + extra_defs, count));
        }
        if operator.is_a("Intrinsic") {
            let Intrinsic { results, parameters, is_convergent, has_side_effects, .. } = Intrinsic::new(operator)?;
            let convergent = if is_convergent { "_CONVERGENT" } else { "" };
            let name = format!("G_INTRINSIC{convergent}{}", if has_side_effects { "_W_SIDE_EFFECTS" } else { "" });
            let opcode = self.target.records.def(name.as_str()).and_then(|record| self.target.instruction(record));
            let opcode = opcode.ok_or_else(|| self.owner.error(format!("there is no instruction '{name}'")))?;
            return Ok((operation(opcode, Some(operator)), results.len(), results.len() + parameters.len()));
        }
        match operator.name() {
            "GIReplaceReg" => Ok((Kind::ReplaceRegister, 1, 2)),
            "GIEraseRoot" => Ok((Kind::EraseRoot, 0, 0)),
            _ if !operator.is_a("GICombinePatFrag") => self.fail(format!("'{operator}' cannot start a pattern")),
            _ if self.owner.is_a("GICombinePatFrag") => self.fail("a fragment cannot use another"),
            _ => {
                let fragment = Resolver { owner: operator, ..self }.fragment()?;
                let count = fragment.parameters.len();
                Ok((Kind::Fragment(fragment), operator.dag("OutOperands")?.len(), count))
            }
        }
    }

    fn fragment(self) -> Result<Fragment<'t, 'a>> {
        let record = self.owner;
        let dialect::Fragment { parameters, output_count, root, alternatives: written } =
            dialect::Fragment::parse(record)?;
        let mut alternatives = Vec::new();
        for patterns in &written {
            let mut patterns = self.patterns(patterns)?;
            if let Some(other) =
                patterns.0.iter().find(|pattern| !matches!(pattern.kind, Kind::Code(_) | Kind::Instruction(_)))
            {
                return self.fail(format!("a fragment cannot use {}", other.describe()));
            }
            for (index, name) in parameters.iter().enumerate() {
                if patterns.defining(name).is_some() != (index < output_count) {
                    return self.fail(format!("${name}: each alternative must define every output, and no input"));
                }
            }
            super::types::propagate(record, &mut [&mut patterns])?;
            alternatives.push(patterns);
        }
        Ok(Fragment { record, parameters, root, alternatives })
    }

    fn operand(self, dialect::Operand { name, value, ty }: dialect::Operand<'a>) -> Result<Operand<'a>> {
        let types = &self.target.types;
        let ty = match ty {
            None => None,
            Some(dialect::OperandType::Of(name)) => Some(OperandType::Of(name)),
            Some(dialect::OperandType::Rest { least, most }) => Some(OperandType::Rest { least, most }),
            Some(dialect::OperandType::Named(record)) => match types.get(record).and_then(|ty| Llt::of(ty, types)) {
                Some(known) => Some(OperandType::Known(known)),
                None => return self.fail(format!("'{record}' is not a type of operand")),
            },
        };
        Ok(Operand { name, value, ty })
    }
}

fn has_variadic_defs(opcode: &Instruction) -> bool {
    let listed = opcode.record.get("OutOperandList").and_then(Value::as_dag).map_or(0, Dag::len);
    flag(opcode.record, "variadicOpsAreDefs") || listed > opcode.def_count
}
