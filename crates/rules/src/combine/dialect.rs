//! LLVM's dialect of combine rules, as it is written. The prover turns this into gisel's rules, and `llvm-tables`
//! gives it the meaning that a target's instructions have.

use gisel_tablegen::{Dag, DagArg, Record, Result, Value, ValueKind};

/// A `GICombineRule`.
pub struct Definition<'a> {
    pub root: &'a str,
    /// The names and C++ types of the variables that the matching code fills for the applying code.
    pub match_data: Vec<(&'a str, &'a str)>,
    pub matched: Vec<Pattern<'a>>,
    pub applied: Vec<Pattern<'a>>,
}

/// A `GICombinePatFrag`.
pub struct Fragment<'a> {
    /// The outputs first.
    pub parameters: Vec<&'a str>,
    pub output_count: usize,
    /// The output that the instruction at the top of each alternative defines, if it has outputs.
    pub root: Option<usize>,
    pub alternatives: Vec<Vec<Pattern<'a>>>,
}

pub struct Pattern<'a> {
    pub name: Option<&'a str>,
    pub operator: Operator<'a>,
    pub operands: Vec<Operand<'a>>,
    pub flags: Option<Flags<'a>>,
}

pub enum Operator<'a> {
    Code(&'a str),
    /// `wip_match_opcode`
    AnyOpcode(Vec<Record<'a>>),
    /// An instruction, an intrinsic, a fragment, `GIReplaceReg` or `GIEraseRoot`.
    Named(Record<'a>),
}

#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub name: Option<&'a str>,
    pub value: Option<i64>,
    pub ty: Option<OperandType<'a>>,
}

#[derive(Clone, Copy)]
pub enum OperandType<'a> {
    Named(Record<'a>),
    /// `GITypeOf`: that of a matched operand.
    Of(&'a str),
    /// `GIVariadic`: all remaining operands.
    Rest {
        least: u32,
        most: Option<u32>,
    },
}

/// `(MIFlags flag, (not flag), $instruction)`. A flag is a `MIFlagEnum`.
#[derive(Default)]
pub struct Flags<'a> {
    pub set: Vec<Record<'a>>,
    pub clear: Vec<Record<'a>>,
    /// The names of matched instructions.
    pub copied: Vec<&'a str>,
}

impl<'a> Definition<'a> {
    pub fn parse(record: Record<'a>) -> Result<Self> {
        let (mut roots, mut match_data) = (Vec::new(), Vec::new());
        for arg in record.dag("Defs")?.args() {
            match arg.value.as_def().zip(arg.name) {
                Some((kind, name)) if kind.name() == "root" => roots.push(name),
                Some((kind, name)) if kind.is_a("GIDefMatchData") => match_data.push((name, kind.string("Type")?)),
                _ => {
                    return Err(record.error(format!("{} in 'defs' must be a named root or GIDefMatchData", arg.value)));
                }
            }
        }
        let [root] = roots[..] else { return Err(record.error("a combine rule needs exactly one root")) };
        let (parser, first, second) = (Parser(record), record.dag("Action0")?, record.dag("Action1")?);
        let (matched, applied) = match (operator_name(first), operator_name(second)) {
            ("match", "apply") => (parser.patterns(first)?, parser.patterns(second)?),
            ("combine", "empty_action") => {
                parser.patterns(first)?.into_iter().partition(|pattern| !matches!(pattern.operator, Operator::Code(_)))
            }
            _ => return parser.fail("a combine rule needs 'match' and 'apply', or else 'combine'"),
        };
        Ok(Definition { root, match_data, matched, applied })
    }
}

impl<'a> Fragment<'a> {
    pub fn parse(record: Record<'a>) -> Result<Self> {
        let (parser, outputs) = (Parser(record), record.dag("OutOperands")?);
        let names = outputs.args().chain(record.dag("InOperands")?.args()).map(|arg| arg.name);
        let Some(parameters) = names.collect() else {
            return parser.fail("every parameter of a fragment needs a name");
        };
        let is_root = |arg: &DagArg| arg.value.as_def().is_some_and(|kind| kind.name() == "root");
        if outputs.args().filter(is_root).count() != usize::from(!outputs.is_empty()) {
            return parser.fail("exactly one output of a fragment must be its root");
        }
        let alternative = |value: Value<'a>| match value.as_dag().filter(|&dag| operator_name(dag) == "pattern") {
            Some(list) => parser.patterns(list),
            None => parser.fail(format!("{value} is not '(pattern ...)'")),
        };
        let alternatives = record.list("Alternatives")?.iter().map(alternative).collect::<Result<_>>()?;
        let root = outputs.args().position(|arg| is_root(&arg));
        Ok(Fragment { parameters, output_count: outputs.len(), root, alternatives })
    }
}

fn operator_name(dag: Dag<'_>) -> &str {
    dag.operator().as_def().map_or("", Record::name)
}

/// Holds the rule or fragment that errors point at.
#[derive(Clone, Copy)]
struct Parser<'a>(Record<'a>);

impl<'a> Parser<'a> {
    fn fail<T>(self, message: impl Into<String>) -> Result<T> {
        Err(self.0.error(message))
    }

    fn patterns(self, list: Dag<'a>) -> Result<Vec<Pattern<'a>>> {
        if list.is_empty() {
            return self.fail(format!("the '{}' list is empty", operator_name(list)));
        }
        list.args().map(|arg| self.pattern(arg)).collect()
    }

    fn pattern(self, DagArg { value, name }: DagArg<'a>) -> Result<Pattern<'a>> {
        let bare = |operator| Pattern { name, operator, operands: Vec::new(), flags: None };
        if let Some(code) = value.as_str() {
            return Ok(bare(Operator::Code(code.trim())));
        }
        let Some((dag, operator)) = value.as_dag().and_then(|dag| Some((dag, dag.operator().as_def()?))) else {
            return self.fail(format!("{value} is not a pattern"));
        };
        if operator.name() == "wip_match_opcode" {
            return match dag.args().map(|arg| arg.value.as_def()).collect::<Option<Vec<_>>>() {
                Some(opcodes) if !opcodes.is_empty() => Ok(bare(Operator::AnyOpcode(opcodes))),
                _ => self.fail(format!("{dag} must list instructions")),
            };
        }
        let mut pattern = bare(Operator::Named(operator));
        for arg in dag.args() {
            match arg.value.as_dag().filter(|&dag| operator_name(dag) == "MIFlags") {
                Some(list) => self.flags(list, pattern.flags.get_or_insert_default())?,
                None => pattern.operands.push(self.operand(arg)?),
            }
        }
        Ok(pattern)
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
        if record.is_a("GITypeOf") {
            let name = record.string("OpName")?.strip_prefix('$');
            name.map_or_else(|| self.fail("the name in GITypeOf must start with '$'"), |name| Ok(OperandType::Of(name)))
        } else if record.is_a("GIVariadic") {
            match (u16::try_from(record.int("MinArgs")?), u16::try_from(record.int("MaxArgs")?)) {
                (Ok(least @ 1..), Ok(most)) if most == 0 || most > least => {
                    Ok(OperandType::Rest { least: least.into(), most: (most > 0).then_some(most.into()) })
                }
                _ => self.fail("GIVariadic needs a minimum above 0, and a maximum that is 0 or above the minimum"),
            }
        } else {
            Ok(OperandType::Named(record))
        }
    }

    fn flags(self, list: Dag<'a>, flags: &mut Flags<'a>) -> Result<()> {
        let flag = |value: Value<'a>| match value.as_def().filter(|flag| flag.is_a("MIFlagEnum")) {
            Some(flag) => Ok(flag),
            None => self.fail(format!("{value} is not a MIFlagEnum")),
        };
        for arg in list.args() {
            match (arg.value.kind(), arg.name) {
                (ValueKind::Unset, Some(instruction)) => flags.copied.push(instruction),
                (ValueKind::Dag(not), _) if operator_name(not) == "not" => {
                    flags.clear.extend(not.args().map(|arg| flag(arg.value)).collect::<Result<Vec<_>>>()?);
                }
                _ => flags.set.push(flag(arg.value)?),
            }
        }
        Ok(())
    }
}
