//! Formulas: the language of instructions' meanings, and of the conditions and computed operands of patterns.
//!
//! The text of a formula becomes a [`Circuit`], with every definition inlined and every width known. That circuit is
//! all that the selector's generator, the prover and the tests against the processor ever see, so they cannot disagree
//! about the language. `docs/patterns.md` describes it.

mod builtins;
mod circuit;
mod lanes;
mod lower;
mod operators;
mod primitives;
mod syntax;

use gisel_tablegen::{Record, Records, Result};
use rustc_hash::FxHashMap;

pub use circuit::{BitOp, Circuit, CompareOp, CountOp, FloatOp, Gate, Input, Primitive, Wire, low_mask};
pub use lower::{Effects, Lowering, Value};
use syntax::Program;

/// What is wrong with a formula.
type Problem = String;

/// The names that every formula of a target knows.
pub struct Library<'a> {
    definitions: FxHashMap<String, Definition>,
    /// The bits of the flags register.
    pub flags: Vec<&'a str>,
    /// The matchers that build instructions, which formulas call.
    builders: Vec<&'a str>,
}

struct Definition {
    parameters: Vec<String>,
    body: Program,
}

impl<'a> Library<'a> {
    pub fn new(records: &'a Records) -> Result<Library<'a>> {
        let mut definitions = FxHashMap::default();
        for record in records.defs_of("Define") {
            let (name, parameters) = syntax::head(record.string("Head")?).map_err(|it| fault(record, "Head", it))?;
            let body = syntax::program(record.string("Body")?).map_err(|it| fault(record, "Body", it))?;
            if definitions.insert(name.clone(), Definition { parameters, body }).is_some() {
                return Err(record.error(format!("'{name}' is defined twice")));
            }
        }
        let flags = records.defs_of("FlagsRegister").first().map(|register| register.strings("Flags"));
        let builders = records.defs_of("Builder").into_iter().map(Record::name).collect();
        Ok(Library { definitions, flags: flags.transpose()?.unwrap_or_default(), builders })
    }
}

/// An error in the formula that `record` has in `field`.
pub fn fault(record: Record, field: &str, problem: Problem) -> gisel_tablegen::Diagnostic {
    record.error(format!("in {field}: {problem}"))
}
