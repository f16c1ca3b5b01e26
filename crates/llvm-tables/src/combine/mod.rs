//! `-gen-global-isel-combiner`: the rules of one of LLVM's combiners as a match table.
//!
//! These are LLVM's rules, most of which call C++. The combiner of gisel itself has a rule language of its own.

mod applying;
mod code;
mod definition;
mod matching;
mod syntax;
mod types;

use gisel_rules::Target;
use gisel_rules::target::listed;
use gisel_tablegen::{Diagnostic, Record, Records, Result};

use crate::cpp::{self, Case, Executor, Predicates};
use crate::features::Features;
use crate::rule::{Rule, Test};
use crate::table::Table;
use crate::{FixedOpcodes, priority};
use code::Pools;
use definition::Definition;
use matching::Matching;
use syntax::Kind;

pub struct Combiner {
    /// The C++ include file.
    pub code: Vec<u8>,
    pub warnings: Vec<Diagnostic>,
}

/// Generates the `GICombiner` of that name.
pub fn combiner(records: &Records, name: &str, opcodes: Option<&FixedOpcodes>) -> Result<Combiner> {
    let record = records.def(name).filter(|record| record.is_a("GICombiner"));
    let record = record.ok_or_else(|| Diagnostic::error(format!("there is no GICombiner named '{name}'")))?;
    let target = Target::new(records)?;
    let mut members = Members::default();
    members.gather(record)?;

    let (mut features, mut pools, mut rules) = (Features::default(), Pools::default(), Vec::new());
    for (&member, number) in members.rules.iter().zip(0..) {
        let required = features.set(&listed(member, "Predicates").collect::<Vec<_>>(), None, &target.types);
        let guards = required.map(Test::Features).into_iter().chain([Test::RuleEnabled(number)]).map(Test::of_rule);
        for mut rule in expand(&Definition::new(&target, member)?, &mut pools)? {
            rule.checks.splice(..0, guards.clone());
            rules.push(Rule { id: rules.len(), ..rule });
        }
    }
    let mut rules: Vec<&Rule> = rules.iter().collect();
    priority::sort(&mut rules, |a, b| priority::compare(&a.priority, &b.priority).is_lt());

    let numbers = opcodes.map(|opcodes| opcodes.number(&target)).unwrap_or_default();
    let case = |(number, code): (usize, String)| Case { name: format!("GICombiner{number}").into(), code: code.into() };
    let instruction = pools.predicates.0.into_iter().enumerate().map(case).collect();
    let executor = Executor {
        class: record.string("Classname")?,
        target: cpp::target_name(records)?,
        predicates: Predicates { instruction, ..Predicates::default() },
        complex_matchers: Vec::new(),
        renderers: Default::default(),
        table: Table::new(&rules, &features, pools.texts.0, "", &numbers)?,
        optimize: true,
    };
    let rules = members.rules.iter().map(|rule| rule.name()).collect();
    let parts =
        cpp::CombinerParts { name, method: record.string("CombineAllMethodName")?, rules, actions: pools.actions.0 };
    Ok(Combiner { code: cpp::combiner_file(&executor, &parts), warnings: members.warnings })
}

/// A rule of the table for each permutation of fragments and each opcode of `wip_match_opcode`.
fn expand<'a>(definition: &Definition<'_, 'a>, pools: &mut Pools) -> Result<Vec<Rule<'a>>> {
    let opcodes = match &definition.matched.0[definition.root].kind {
        Kind::AnyOpcode(opcodes) => opcodes.iter().copied().map(Some).collect(),
        _ => vec![None],
    };
    let mut rules = Vec::new();
    for choices in definition.permutations()? {
        for &opcode in &opcodes {
            let mut matching = Matching::new(definition, &choices, opcode, pools)?;
            let actions = applying::actions(&mut matching)?;
            rules.push(matching.matcher.finish(definition.record, actions));
        }
    }
    Ok(rules)
}

/// The rules of a group and of the groups within it.
#[derive(Default)]
struct Members<'a> {
    rules: Vec<Record<'a>>,
    warnings: Vec<Diagnostic>,
    open_groups: Vec<Record<'a>>,
}

impl<'a> Members<'a> {
    fn gather(&mut self, record: Record<'a>) -> Result<()> {
        if self.open_groups.contains(&record) {
            return Err(record.error(format!("the group '{record}' contains itself")));
        } else if record.is_set("Rules") {
            self.open_groups.push(record);
            listed(record, "Rules").try_for_each(|member| self.gather(member))?;
            self.open_groups.pop();
        } else if self.rules.contains(&record) {
            self.warnings.push(record.warning(format!("the rule '{record}' is listed again, which changes nothing")));
        } else {
            self.rules.push(record);
        }
        Ok(())
    }
}
