//! Registers, tuples of them, and register classes, as the target declares them.

use gisel_tablegen::{Record, Records, Result, Value};

use super::register_sets::{self, Expand};
use super::{ByMode, Type, Types, listed};
use crate::RecordMap;

/// A place in [`Registers::all`].
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Debug)]
pub struct RegisterId(pub u32);

impl RegisterId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Debug)]
pub struct Register<'a> {
    pub name: String,
    /// The `Register`. A tuple has none of its own, and takes its properties from its first part's.
    pub record: Record<'a>,
    /// The `RegisterTuples` that made it, if one did.
    pub tuples: Option<Record<'a>>,
    /// The parts that it declares, each with its `SubRegIndex`.
    pub sub_registers: Vec<(Record<'a>, RegisterId)>,
}

#[derive(Clone, Debug)]
pub struct RegisterClass<'a> {
    pub record: Record<'a>,
    /// In allocation order.
    pub members: Vec<RegisterId>,
    /// The types that it holds. Without hardware modes each has the one entry, for mode 0.
    pub types: Vec<ByMode<Type>>,
}

/// The registers and register classes of a target.
#[derive(Default)]
pub struct Registers<'a> {
    registers: Vec<Register<'a>>,
    classes: RecordMap<RegisterClass<'a>>,
    /// What each `Register`, `RegisterTuples` and `RegisterClass` stands for in a set expression.
    sets: RecordMap<Vec<RegisterId>>,
}

impl<'a> Registers<'a> {
    pub(super) fn new(records: &'a Records, types: &Types<'a>) -> Result<Self> {
        let mut this = Registers::default();
        let plain = records.defs_of("Register");
        this.sets = plain.iter().zip(0..).map(|(&record, id)| (record, vec![RegisterId(id)])).collect();
        for record in plain {
            let parts = listed(record, "SubRegs").filter_map(|part| this.id(part));
            let sub_registers = listed(record, "SubRegIndices").zip(parts).collect();
            this.registers.push(Register { name: record.name().to_owned(), record, tuples: None, sub_registers });
        }
        let mut builder = Builder { registers: &mut this, open: Vec::new() };
        for tuples in records.sorted_defs_of("RegisterTuples") {
            builder.expand(tuples, tuples)?;
        }
        for record in records.defs_of("RegisterClass") {
            let members = builder.expand(record, record)?;
            let types = record.defs("RegTypes")?.into_iter().map(|ty| types.by_mode(ty)).collect::<Result<_>>()?;
            builder.registers.classes.insert(record, RegisterClass { record, members, types });
        }
        Ok(this)
    }

    /// The `Register`s in the order of definition, then the tuples.
    pub fn all(&self) -> &[Register<'a>] {
        &self.registers
    }

    /// The `RegisterClass`es in the order of definition.
    pub fn classes(&self) -> &[RegisterClass<'a>] {
        self.classes.values()
    }

    /// The number of `record`, if it is a `Register`.
    pub fn id(&self, record: Record) -> Option<RegisterId> {
        self.sets.get(record).filter(|_| record.is_a("Register")).map(|set| set[0])
    }

    /// The class that a `RegisterClass` or a `RegisterOperand` names.
    pub fn class(&self, record: Record) -> Option<&RegisterClass<'a>> {
        self.classes.get(record).or_else(|| self.classes.get(record.get("RegClass")?.as_def()?))
    }

    /// The registers in a set expression such as `(sub GPR, SP)`. Errors point at `owner`.
    pub fn evaluate(&self, expression: Value<'a>, owner: Record<'a>) -> Result<Vec<RegisterId>> {
        register_sets::evaluate(&mut &*self, expression, owner)
    }
}

impl<'a> Expand<'a> for &Registers<'a> {
    fn expand(&mut self, record: Record<'a>, owner: Record<'a>) -> Result<Vec<RegisterId>> {
        let set = self.sets.get(record).cloned();
        set.ok_or_else(|| owner.error(format!("'{record}' is not a register or a set of registers")))
    }
}

/// Expands classes and tuples on first use, since they may name each other in any order.
struct Builder<'r, 'a> {
    registers: &'r mut Registers<'a>,
    /// The records being expanded, to catch one that contains itself.
    open: Vec<Record<'a>>,
}

impl<'a> Expand<'a> for Builder<'_, 'a> {
    fn expand(&mut self, record: Record<'a>, owner: Record<'a>) -> Result<Vec<RegisterId>> {
        let is_tuples = record.is_a("RegisterTuples");
        if self.registers.sets.get(record).is_none() && (is_tuples || record.is_a("RegisterClass")) {
            if self.open.contains(&record) {
                return Err(record.error(format!("'{record}' is defined in terms of itself")));
            }
            self.open.push(record);
            let set = if is_tuples {
                self.make_tuples(record)?
            } else {
                register_sets::evaluate(self, record.value("MemberList")?, record)?
            };
            self.open.pop();
            self.registers.sets.insert(record, set);
        }
        (&*self.registers).expand(record, owner)
    }
}

impl<'a> Builder<'_, 'a> {
    /// Zips the lists of a `RegisterTuples` into new registers.
    fn make_tuples(&mut self, tuples: Record<'a>) -> Result<Vec<RegisterId>> {
        let indices = tuples.defs("SubRegIndices")?;
        let columns = tuples.list("SubRegs")?.iter().map(|column| register_sets::evaluate(self, column, tuples));
        let columns = columns.collect::<Result<Vec<_>>>()?;
        if columns.len() != indices.len() || columns.len() < 2 {
            return Err(tuples.error("tuples need two or more lists of registers, and a sub-register index for each"));
        }
        let all = &mut self.registers.registers;
        let made = (0..columns.iter().map(Vec::len).min().unwrap_or(0)).map(|row| {
            let parts = || columns.iter().map(|column| column[row]);
            let name = parts().map(|part| all[part.index()].name.as_str()).collect::<Vec<_>>().join("_");
            let record = all[columns[0][row].index()].record;
            let sub_registers = indices.iter().copied().zip(parts()).collect();
            all.push(Register { name, record, tuples: Some(tuples), sub_registers });
            RegisterId(all.len() as u32 - 1)
        });
        Ok(made.collect())
    }
}
