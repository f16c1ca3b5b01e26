//! Holds what a module and the options ask for against the table of requests.
//!
//! The reader judges what it meets inside a body. Here is the rest, which matters only if code is to be emitted. A name
//! that has no row is none that LLVM 22 reads, so it gets a warning: it may be a later release's, or a slip.

use gisel_codegen::{Change, Target};
use gisel_mir::module::{FunctionAttributes, SymbolKind};
use gisel_mir::request::{Row, Table, Verdict};
use gisel_mir::{Module, Unsupported, unsupported};
use gisel_reader::requests::{ATTRIBUTES, CALL_ATTRIBUTES, MODULE_FLAGS, NAMED_METADATA, STRING_ATTRIBUTES};

use crate::Warning;

/// Gathers each warning once.
#[derive(Default)]
pub struct Judge {
    pub warnings: Vec<Warning>,
}

impl Judge {
    pub fn warn(&mut self, message: impl std::fmt::Display) {
        /// Beyond this many, more would only hide the first.
        const MOST: usize = 100;
        let warning = Warning::new(message);
        if self.warnings.len() < MOST && !self.warnings.contains(&warning) {
            self.warnings.push(warning);
        }
    }

    /// `describe` names the request in the user's words.
    pub fn act_on(&mut self, row: Option<&Row>, describe: impl FnOnce() -> String) -> Result<(), Unsupported> {
        match row.map(|row| row.verdict) {
            Some(Verdict::Honoured | Verdict::Hint) => {}
            Some(Verdict::Warned) => self.warn(format_args!("{} is not supported, and is ignored", describe())),
            Some(Verdict::Refused) => return Err(unsupported!("{}", describe())),
            None => self.warn(format_args!("{} is unknown, and is ignored", describe())),
        }
        Ok(())
    }

    fn look_up(&mut self, tables: &[&Table], name: &str, value: &str) -> Result<(), Unsupported> {
        self.act_on(tables.iter().find_map(|table| table.find(name, value)), || {
            let value = if value.is_empty() { String::new() } else { format!("={value:?}") };
            format!("the {} {name:?}{value}", tables[0].subject)
        })
    }

    pub fn module(&mut self, module: &Module) -> Result<(), Unsupported> {
        for (name, value) in &module.flags {
            self.look_up(&[&MODULE_FLAGS], name, value)?;
        }
        for name in &module.named_metadata {
            self.look_up(&[&NAMED_METADATA], name, "")?;
        }
        for number in &module.unknown_attributes {
            self.act_on(None, || format!("attribute number {number}"))?;
        }
        let variables = module.symbols.iter().filter(|data| matches!(data.kind, SymbolKind::Variable(_)));
        variables.filter_map(|data| data.attributes.as_deref()).try_for_each(|attributes| self.attributes(attributes))
    }

    pub fn attributes(&mut self, attributes: &FunctionAttributes) -> Result<(), Unsupported> {
        for name in ["patchable-function-entry", "patchable-function-prefix"] {
            if let Some(count) = attributes.hook(name).filter(|count| count.parse::<u16>().is_err()) {
                return Err(unsupported!("the attribute {name:?}={count:?}, which is no number up to 65535"));
            }
        }
        let tables = [&STRING_ATTRIBUTES, &ATTRIBUTES, &CALL_ATTRIBUTES];
        attributes.strings.iter().try_for_each(|(name, value)| self.look_up(&tables, name, value))
    }

    pub fn features(&mut self, target: &dyn Target, processor: &str, changes: &[Change]) -> Result<(), Unsupported> {
        if !processor.is_empty() && target.subtargets().processor(processor).is_none() {
            self.act_on(None, || format!("the processor {processor:?}"))?;
        }
        for (index, &change) in changes.iter().enumerate() {
            let row = target.other_features().row(change);
            let is_idle = row.is_some_and(|row| row.is_none_or(|row| row.verdict <= Verdict::Hint));
            if !is_idle && changes[index + 1..].iter().all(|later| later.name != change.name) {
                self.act_on(row.flatten(), || format!("the target feature {}", change.to_string().escape_debug()))?;
            }
        }
        Ok(())
    }
}
