//! From TableGen records to combine rules.

mod llvm;
mod numbers;
mod read;
mod shadow;
mod syntax;
mod typing;

use gisel_tablegen::{Diagnostic, Loader, Records, Result};

use super::{Rule, Rules, Unchecked};

/// A loader that knows `include "gisel/Combine.td"`.
pub fn loader() -> Loader {
    Loader::new().embed("gisel/Combine.td", include_str!("../../../td/Combine.td"))
}

/// Reads every `GICombineRule`, in gisel's dialect or in that of LLVM's `Combine.td`.
pub fn read(records: &Records) -> Result<Rules> {
    let is_llvm = records.class("GICombinePatFrag").is_some();
    let mut all = Rules::default();
    for record in records.defs_of("GICombineRule") {
        if is_llvm {
            match llvm::read(record) {
                Ok(rules) => all.rules.extend(rules),
                Err(reason) => all.unchecked.push(Unchecked { name: record.name().to_owned(), reason }),
            }
        } else {
            let rule = syntax::RuleText::new(record).and_then(|text| read::read(record, &text));
            all.rules.push(rule.map_err(|reason| record.error(format!("in rule '{}': {reason}", record.name())))?);
        }
    }
    Ok(all)
}

/// Reads rules that are to run. They are in gisel's dialect, and an earlier one may not hide a later one.
pub fn read_runnable(records: &Records) -> Result<Vec<Rule>> {
    if records.class("GICombinePatFrag").is_some() {
        return Err(Diagnostic::error(
            "rules in LLVM's dialect can be proved but not run: include \"gisel/Combine.td\"",
        ));
    }
    let rules = read(records)?.rules;
    let hidden = shadow::first_unreachable(&rules);
    match hidden.and_then(|(index, earlier)| Some((records.defs_of("GICombineRule").into_iter().nth(index)?, earlier)))
    {
        Some((record, Rule { name, file, line, .. })) => Err(record.error(format!(
            "rule '{}' is unreachable: '{name}' at {file}:{line} comes first and matches all that it does",
            record.name()
        ))),
        None => Ok(rules),
    }
}
