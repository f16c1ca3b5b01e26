//! Instructions: their operand lists, and the constraints between operands.

use gisel_tablegen::{Dag, DagArg, Record, Result, Value};

use super::{listed, text};

#[derive(Clone, Debug)]
pub struct Instruction<'a> {
    pub record: Record<'a>,
    /// `OutOperandList`, then `InOperandList`, without `variable_ops`.
    pub operands: Vec<Operand<'a>>,
    /// How many of the operands are outputs.
    pub def_count: usize,
    pub is_variadic: bool,
    /// The `Register`s in `Defs`.
    pub implicit_defs: Vec<Record<'a>>,
    /// The `Register`s in `Uses`.
    pub implicit_uses: Vec<Record<'a>>,
    /// Pairs that must get one register: the output, then the input.
    pub ties: Vec<(OperandRef, OperandRef)>,
    /// Outputs that are written before all inputs are read.
    pub early_clobbers: Vec<OperandRef>,
}

#[derive(Clone, Debug)]
pub struct Operand<'a> {
    pub name: &'a str,
    /// A `RegisterClass`, `RegisterOperand`, `Operand` or the like.
    pub record: Record<'a>,
    /// The number of its first machine operand, which counts the parts of those before it.
    pub first: usize,
    /// The parts that its `MIOperandInfo` lists. Without any it is one machine operand.
    pub parts: Box<[SubOperand<'a>]>,
    /// Whether it is an `OperandWithDefaultOps`, which a pattern may leave out.
    pub has_default: bool,
}

#[derive(Clone, Copy, Debug)]
pub struct SubOperand<'a> {
    pub name: Option<&'a str>,
    pub record: Record<'a>,
}

/// An operand, or one part of it.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Debug)]
pub struct OperandRef {
    pub operand: usize,
    pub part: usize,
}

impl<'a> Operand<'a> {
    fn new(instruction: Record<'a>, arg: DagArg<'a>, first: usize) -> Result<Self> {
        // `(addr $base, $offset):$address` gives the parts names of their own.
        let renaming = arg.value.as_dag();
        let Some(record) = renaming.map_or(arg.value, Dag::operator).as_def() else {
            return Err(instruction.error(format!("{} is not an operand", arg.value)));
        };
        let name = arg.name.ok_or_else(|| instruction.error(format!("operand '{record}' has no name")))?;
        let declared = record.get("MIOperandInfo").and_then(Value::as_dag).into_iter().flat_map(Dag::args);
        let parts = declared.enumerate().map(|(index, part)| {
            let name = renaming.and_then(|names| names.arg(index)?.name).or(part.name);
            let part = part.value.as_def().ok_or_else(|| record.error(format!("{} is not an operand", part.value)))?;
            Ok(SubOperand { name, record: part })
        });
        let parts = parts.collect::<Result<_>>()?;
        Ok(Operand { name, record, first, parts, has_default: record.is_a("OperandWithDefaultOps") })
    }

    /// The number of machine operands that it takes up.
    pub fn width(&self) -> usize {
        self.parts.len().max(1)
    }
}

impl<'a> Instruction<'a> {
    pub(super) fn new(record: Record<'a>) -> Result<Self> {
        let (outputs, inputs) = (record.dag("OutOperandList")?, record.dag("InOperandList")?);
        let mut this = Instruction {
            record,
            operands: Vec::with_capacity(outputs.len() + inputs.len()),
            def_count: 0,
            is_variadic: false,
            implicit_defs: listed(record, "Defs").collect(),
            implicit_uses: listed(record, "Uses").collect(),
            ties: Vec::new(),
            early_clobbers: Vec::new(),
        };
        this.add_operands(outputs)?;
        this.def_count = this.operands.len();
        this.add_operands(inputs)?;
        for constraint in text(record, "Constraints").split(',').map(str::trim).filter(|text| !text.is_empty()) {
            this.add_constraint(constraint)?;
        }
        Ok(this)
    }

    pub fn name(&self) -> &'a str {
        self.record.name()
    }

    pub fn defs(&self) -> &[Operand<'a>] {
        &self.operands[..self.def_count]
    }

    pub fn uses(&self) -> &[Operand<'a>] {
        &self.operands[self.def_count..]
    }

    /// Whether the operand at `index` takes its default value, given whether the pattern has operands left.
    /// A pattern can override only the defaults at the end of the list.
    pub fn takes_default(&self, index: usize, has_operands_left: bool) -> bool {
        let rest = &self.operands[index..];
        rest[0].has_default && !(has_operands_left && rest.iter().all(|operand| operand.has_default))
    }

    /// Finds `name`, `name.part`, or a part by its own name.
    pub fn find_operand(&self, name: &str) -> Option<OperandRef> {
        let whole = |name| self.operands.iter().position(|operand| operand.name == name);
        let part_of = |operand: usize, name| {
            let part = self.operands[operand].parts.iter().position(|part| part.name == Some(name))?;
            Some(OperandRef { operand, part })
        };
        match name.split_once('.') {
            Some((operand, part)) => {
                let operand = whole(operand)?;
                // After a dot, a part goes by the name in `MIOperandInfo` even if the instruction gives it another.
                let mut declared = self.operands[operand].record.get("MIOperandInfo")?.as_dag()?.args();
                Some(OperandRef { operand, part: declared.position(|declared| declared.name == Some(part))? })
            }
            None => whole(name)
                .map(|operand| OperandRef { operand, part: 0 })
                .or_else(|| (0..self.operands.len()).find_map(|operand| part_of(operand, name))),
        }
    }

    fn add_operands(&mut self, list: Dag<'a>) -> Result<()> {
        for arg in list.args() {
            if arg.value.as_def().is_some_and(|def| def.name() == "variable_ops") {
                self.is_variadic = true;
                continue;
            }
            let first = self.operands.last().map_or(0, |last| last.first + last.width());
            let operand = Operand::new(self.record, arg, first)?;
            if self.operands.iter().any(|earlier| earlier.name == operand.name) {
                return Err(self.record.error(format!("two operands are named ${}", operand.name)));
            }
            self.operands.push(operand);
        }
        Ok(())
    }

    fn add_constraint(&mut self, constraint: &str) -> Result<()> {
        let find = |name: &str| {
            let found = name.trim().strip_prefix('$').and_then(|name| self.find_operand(name));
            found.ok_or_else(|| self.record.error(format!("'{}' in Constraints names no operand", name.trim())))
        };
        if let Some(name) = constraint.strip_prefix("@earlyclobber") {
            self.early_clobbers.push(find(name)?);
        } else if let Some((left, right)) = constraint.split_once('=') {
            let (left, right) = (find(left)?, find(right)?);
            self.ties.push((left.min(right), left.max(right)));
        } else {
            let message = format!("constraint '{constraint}' is neither '$a = $b' nor '@earlyclobber $a'");
            return Err(self.record.error(message));
        }
        Ok(())
    }
}
