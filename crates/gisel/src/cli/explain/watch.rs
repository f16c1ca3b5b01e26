//! Finds the rule that `--rule` names, and has its checks made one by one.

use gisel_codegen::select::Watched;
use gisel_rules::rust::numbered_checks;
use gisel_rules::selection::{Root, Selection, opcodes_of};

use crate::Options;
use crate::cli::patterns::{BUILT_IN, BuiltIn, with_selection};
use crate::pipeline::WatchedPatterns;

/// Gives whether there is such a combine rule. One in Rust has no checks that could be named, so only its firings show.
pub fn combine_rule(options: &mut Options, name: &str) -> Result<bool, String> {
    let declarative = options.combines.loaded.rules().iter().cloned().chain(gisel_combine::try_builtin_rules()?.rules);
    options.combines.watched = { declarative }.find(|rule| rule.name == name);
    Ok(options.combines.watched.is_some() || gisel_combine::rule_list().any(|rule| rule.name == name))
}

/// The selection patterns of that name or place, for each target that has some.
pub fn patterns(name: &str) -> Result<WatchedPatterns, String> {
    let mut all = Vec::new();
    for target in BUILT_IN {
        let watched = with_selection(&target.records()?, |selection| Ok(patterns_of(target, selection, name)))?;
        all.extend((!watched.is_empty()).then(|| (target.isa, watched.into())));
    }
    Ok(WatchedPatterns(all))
}

fn patterns_of(target: &BuiltIn, selection: &Selection, name: &str) -> Vec<Watched> {
    let (records, (_, numbers)) = (selection.named(name), numbered_checks(selection));
    let rules = selection.rules.iter().zip(numbers).filter(|(rule, _)| records.contains(&rule.pattern.record));
    let watched = rules.map(|(rule, numbers)| {
        let opcodes = match &rule.root {
            Root::Instruction(opcodes) => opcodes.iter().map(|&opcode| opcode.to_owned()).collect(),
            _ => rule.pattern.source.op.record().into_iter().flat_map(opcodes_of).map(str::to_owned).collect(),
        };
        Watched {
            record: rule.pattern.record.id().index() as u32,
            opcodes,
            is_case: matches!(rule.root, Root::Case(_)),
            checks: numbers.into_iter().zip(rule.found.checks.iter().map(|check| check.reason.clone())).collect(),
            passes_check: target.description.passes_check,
        }
    });
    watched.collect()
}
