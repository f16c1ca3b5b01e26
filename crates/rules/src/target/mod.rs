//! What a target's records say about its types, registers, instructions and intrinsics.
//!
//! The model holds what takes work to derive. Anything else is read from the record that each part keeps.

mod instruction;
mod intrinsic;
mod register_sets;
mod registers;
mod types;

use gisel_tablegen::{Record, Records, Result, Value};

pub use instruction::{Instruction, Operand, OperandRef, SubOperand};
pub use intrinsic::Intrinsic;
pub use registers::{Register, RegisterClass, RegisterId, Registers};
pub use types::{ByMode, Type, TypeInfo, Types};
pub(crate) use types::{MAX_TYPES, select_by_mode};

use crate::{RecordMap, parallel};

/// The model of one target.
pub struct Target<'a> {
    pub records: &'a Records,
    pub types: Types<'a>,
    pub registers: Registers<'a>,
    instructions: RecordMap<Instruction<'a>>,
}

impl<'a> Target<'a> {
    pub fn new(records: &'a Records) -> Result<Self> {
        let types = Types::new(records)?;
        let registers = Registers::new(records, &types)?;
        let defs = records.defs_of("Instruction");
        let instructions = parallel::map(&defs, || (), |(), &def| Ok((def, Instruction::new(def)?)));
        let instructions = instructions.collect::<Result<_>>()?;
        Ok(Target { records, types, registers, instructions })
    }

    /// Every `Instruction`, in the order of definition.
    pub fn instructions(&self) -> &[Instruction<'a>] {
        self.instructions.values()
    }

    /// The model of `record`, if it is an `Instruction`.
    pub fn instruction(&self, record: Record) -> Option<&Instruction<'a>> {
        self.instructions.get(record)
    }
}

/// Whether a `bit` field is 1. Small targets leave out the fields that they have no use for.
pub fn flag(record: Record, field: &str) -> bool {
    record.get(field).and_then(Value::to_int).is_some_and(|bit| bit != 0)
}

/// A string field, or the empty string if it is missing or unset.
pub fn text<'a>(record: Record<'a>, field: &str) -> &'a str {
    record.get(field).and_then(Value::as_str).unwrap_or("")
}

/// The defs in a list field, or none if it is missing or unset.
pub fn listed<'a>(record: Record<'a>, field: &str) -> impl Iterator<Item = Record<'a>> + use<'a> {
    record.get(field).and_then(Value::as_list).into_iter().flat_map(|list| list.iter().filter_map(Value::as_def))
}
