//! Reads rules from their text at run time.

use std::path::Path;

use gisel_rules::combine::{self, Rule, Rules};

/// The declarative rules that are built in, read again from their text.
pub fn builtin_rules() -> Rules {
    try_builtin_rules().expect("the build has read the same text")
}

/// It fails only if the system cannot start the thread that reads them.
pub fn try_builtin_rules() -> Result<Rules, String> {
    const SOURCES: &[(&str, &str)] = include!(concat!(env!("OUT_DIR"), "/sources.rs"));
    let loader = SOURCES.iter().fold(combine::loader(), |loader, &(name, text)| loader.embed(name, text));
    let records = loader.load_text("rules", "include \"rules/all.td\"");
    records.and_then(|records| combine::read(&records)).map_err(|fault| fault.to_string())
}

/// Reads a user's file of rules, for [`crate::LoadedRules::new`]. It may include files that lie beside it.
pub fn read_rules(path: &Path) -> Result<Vec<Rule>, String> {
    let loader = combine::loader().include_dir(path.parent().unwrap_or(path));
    loader.load_file(path).and_then(|records| combine::read_runnable(&records)).map_err(|fault| fault.to_string())
}
