//! The patterns of a `GICombineRule`, as LLVM's MIR pattern language writes them.

use gisel_rules::Target;
use gisel_rules::target::{Instruction, Intrinsic, flag, text};
use gisel_tablegen::{Dag, DagArg, Record, Result, Value, ValueKind};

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

pub fn operator_name(dag: Dag<'_>) -> &str {
    dag.operator().as_def().map_or("", Record::name)
}

/// Reads the patterns of one rule or fragment, which errors point at.
#[derive(Clone, Copy)]
pub struct Parser<'t, 'a> {
    pub target: &'t Target<'a>,
    pub owner: Record<'a>,
}

impl<'t, 'a> Parser<'t, 'a> {
    fn fail<T>(self, message: impl Into<String>) -> Result<T> {
        Err(self.owner.error(message))
    }

    pub fn patterns(self, list: Dag<'a>) -> Result<Patterns<'t, 'a>> {
        if list.is_empty() {
            return self.fail(format!("the '{}' list is empty", operator_name(list)));
        }
        let mut all = Patterns::default();
        for arg in list.args() {
            let pattern = self.pattern(arg)?;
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

    fn pattern(self, DagArg { value, name }: DagArg<'a>) -> Result<Pattern<'t, 'a>> {
        let bare = |kind| Ok(Pattern { name, kind, operands: Vec::new(), def_count: 0 });
        if let Some(code) = value.as_str() {
            return bare(Kind::Code(code.trim()));
        }
        let Some((dag, operator)) = value.as_dag().and_then(|dag| Some((dag, dag.operator().as_def()?))) else {
            return self.fail(format!("{value} is not a pattern"));
        };
        if operator.name() == "wip_match_opcode" {
            let opcodes =
                dag.args().map(|arg| self.target.instruction(arg.value.as_def()?)).collect::<Option<Vec<_>>>();
            let opcodes = opcodes.filter(|opcodes| !opcodes.is_empty());
            return opcodes
                .map_or_else(|| self.fail(format!("{dag} must list instructions")), |all| bare(Kind::AnyOpcode(all)));
        }
        let flags_of = |arg: &DagArg<'a>| arg.value.as_dag().filter(|&dag| operator_name(dag) == "MIFlags");
        let operands = dag.args().filter(|arg| flags_of(arg).is_none()).map(|arg| self.operand(arg));
        let operands = operands.collect::<Result<Vec<_>>>()?;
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
        for flags in dag.args().filter_map(|arg| flags_of(&arg)) {
            let Kind::Instruction(operation) = &mut kind else {
                return self.fail(format!("'{operator}' has no flags"));
            };
            self.flags(flags, operation)?;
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
                let fragment = Parser { owner: operator, ..self }.fragment()?;
                let count = fragment.parameters.len();
                Ok((Kind::Fragment(fragment), operator.dag("OutOperands")?.len(), count))
            }
        }
    }

    fn fragment(self) -> Result<Fragment<'t, 'a>> {
        let (record, outputs) = (self.owner, self.owner.dag("OutOperands")?);
        let parameters =
            outputs.args().chain(record.dag("InOperands")?.args()).map(|arg| arg.name).collect::<Option<Vec<_>>>();
        let parameters = parameters.ok_or_else(|| record.error("every parameter of a fragment needs a name"))?;
        let is_root = |arg: &DagArg| arg.value.as_def().is_some_and(|kind| kind.name() == "root");
        if outputs.args().filter(is_root).count() != usize::from(!outputs.is_empty()) {
            return self.fail("exactly one output of a fragment must be its root");
        }
        let mut alternatives = Vec::new();
        for value in record.list("Alternatives")?.iter() {
            let list = value.as_dag().filter(|&dag| operator_name(dag) == "pattern");
            let mut patterns =
                self.patterns(list.ok_or_else(|| record.error(format!("{value} is not '(pattern ...)'")))?)?;
            if let Some(other) =
                patterns.0.iter().find(|pattern| !matches!(pattern.kind, Kind::Code(_) | Kind::Instruction(_)))
            {
                return self.fail(format!("a fragment cannot use {}", other.describe()));
            }
            for (index, name) in parameters.iter().enumerate() {
                if patterns.defining(name).is_some() != (index < outputs.len()) {
                    return self.fail(format!("${name}: each alternative must define every output, and no input"));
                }
            }
            super::types::propagate(record, &mut [&mut patterns])?;
            alternatives.push(patterns);
        }
        Ok(Fragment { record, parameters, root: outputs.args().position(|arg| is_root(&arg)), alternatives })
    }

    fn operand(self, DagArg { value, name }: DagArg<'a>) -> Result<Operand<'a>> {
        let typed_number =
            |dag: Dag<'a>| dag.operator().as_def().zip(dag.arg(0).filter(|_| dag.len() == 1)?.value.as_int());
        let (value, ty) = match value.kind() {
            ValueKind::Int(number) => (Some(number), None),
            ValueKind::Unset if name.is_some() => (None, None),
            ValueKind::Def(ty) if name.is_some() => (None, Some(ty)),
            _ => match value.as_dag().and_then(typed_number) {
                Some((ty, number)) => (Some(number), Some(ty)),
                None => return self.fail(format!("{value} is not an operand: write $name, type:$name, 1 or (type 1)")),
            },
        };
        Ok(Operand { name, value, ty: ty.map(|ty| self.operand_type(ty)).transpose()? })
    }

    fn operand_type(self, record: Record<'a>) -> Result<OperandType<'a>> {
        let types = &self.target.types;
        if record.is_a("GITypeOf") {
            let name = text(record, "OpName").strip_prefix('$');
            name.map_or_else(|| self.fail("the name in GITypeOf must start with '$'"), |name| Ok(OperandType::Of(name)))
        } else if record.is_a("GIVariadic") {
            match (u16::try_from(record.int("MinArgs")?), u16::try_from(record.int("MaxArgs")?)) {
                (Ok(least @ 1..), Ok(most)) if most == 0 || most > least => {
                    Ok(OperandType::Rest { least: least.into(), most: (most > 0).then_some(most.into()) })
                }
                _ => self.fail("GIVariadic needs a minimum above 0, and a maximum that is 0 or above the minimum"),
            }
        } else {
            let known = types.get(record).and_then(|ty| Llt::of(ty, types));
            known.map_or_else(
                || self.fail(format!("'{record}' is not a type of operand")),
                |ty| Ok(OperandType::Known(ty)),
            )
        }
    }

    /// `(MIFlags flag, (not flag), $instruction)`
    fn flags(self, list: Dag<'a>, operation: &mut Operation<'t, 'a>) -> Result<()> {
        let name_of = |value: Value<'a>| match value.as_def().filter(|flag| flag.is_a("MIFlagEnum")) {
            Some(flag) => flag.string("EnumName"),
            None => self.fail(format!("{value} is not a MIFlagEnum")),
        };
        for arg in list.args() {
            match (arg.value.kind(), arg.name) {
                (ValueKind::Unset, Some(instruction)) => operation.copy_flags.push(instruction),
                (ValueKind::Dag(not), _) if operator_name(not) == "not" => {
                    operation.clear_flags.extend(not.args().map(|arg| name_of(arg.value)).collect::<Result<Vec<_>>>()?);
                }
                _ => operation.set_flags.push(name_of(arg.value)?),
            }
        }
        Ok(())
    }
}

fn has_variadic_defs(opcode: &Instruction) -> bool {
    let listed = opcode.record.get("OutOperandList").and_then(Value::as_dag).map_or(0, Dag::len);
    flag(opcode.record, "variadicOpsAreDefs") || listed > opcode.def_count
}
