//! Intrinsics: their signatures, and the properties that selection cares about.

use gisel_tablegen::{Record, Result};

use super::listed;

/// What an `Intrinsic` record says. Inputs declare thousands and use few, so this is read on demand.
#[derive(Clone, Debug)]
pub struct Intrinsic<'a> {
    /// The `LLVMType`s of the results. One that refers to another's type is replaced by that one.
    pub results: Vec<Record<'a>>,
    /// The same for the parameters.
    pub parameters: Vec<Record<'a>>,
    /// The places in `parameters` of those that must be immediates.
    pub immediate_parameters: Vec<usize>,
    pub reads_memory: bool,
    pub writes_memory: bool,
    pub has_side_effects: bool,
    pub is_commutative: bool,
    pub is_convergent: bool,
}

impl<'a> Intrinsic<'a> {
    pub fn new(record: Record<'a>) -> Result<Self> {
        let mut results = record.def("TypeInfo")?.defs("Types")?;
        let parameters = results.split_off(record.list("RetTypes")?.len().min(results.len()));
        let mut this = Intrinsic {
            results,
            parameters,
            immediate_parameters: Vec::new(),
            reads_memory: true,
            writes_memory: true,
            has_side_effects: false,
            is_commutative: false,
            is_convergent: false,
        };
        for property in listed(record, "IntrProperties") {
            match property.name() {
                "IntrNoMem" => (this.reads_memory, this.writes_memory) = (false, false),
                "IntrReadMem" => this.writes_memory = false,
                "IntrWriteMem" => this.reads_memory = false,
                "IntrHasSideEffects" => this.has_side_effects = true,
                "Commutative" => this.is_commutative = true,
                "IntrConvergent" => this.is_convergent = true,
                // Argument 0 is the result.
                _ if property.is_a("ImmArg") => {
                    this.immediate_parameters.extend((property.int("ArgNo")? as usize).checked_sub(1));
                }
                _ => {}
            }
        }
        Ok(this)
    }
}
