//! `-gen-global-isel`: a target's selection patterns as the match table of its instruction selector.

mod constraints;
mod context;
mod fragment;
mod hidden;
mod result;
mod skip;
mod source;

use gisel_rules::target::{flag, text};
use gisel_rules::{Op, Pattern, Patterns, Target, parallel};
use gisel_tablegen::{Record, Records, Result};

pub use skip::Reason;

use crate::cpp::{self, Case, Executor, Predicates};
use crate::features::Features;
use crate::registers::Classes;
use crate::report::{Hidden, Report, Skipped};
use crate::rule::{Action, ImmediateKind, Rule, Test};
use crate::table::Table;
use crate::{Coverage, FixedOpcodes, priority};
use context::Context;
use skip::{Attempt, Skip};
use source::Source;

#[derive(Clone, Copy, Default)]
pub struct SelectorOptions<'o> {
    /// Share checks between rules and jump on opcodes and types, in place of trying every rule in turn.
    pub optimize: bool,
    /// Have each rule tell the executor that it fired.
    pub coverage: bool,
    /// The rules that fired in such a selector.
    pub fired: Option<&'o Coverage>,
    /// Say which patterns were skipped and which rules are hidden.
    pub report: bool,
    /// Without these the optimised table tests opcodes one by one.
    pub opcodes: Option<&'o FixedOpcodes>,
}

pub struct Selector<'a> {
    /// The C++ include file.
    pub code: Vec<u8>,
    pub report: Option<Report<'a>>,
    /// The pattern of each rule that [`SelectorOptions::fired`] lacks, with the rule's number.
    pub uncovered: Vec<(Record<'a>, usize)>,
}

/// Generates the instruction selector of the target that the records describe.
pub fn selector<'a>(records: &'a Records, options: SelectorOptions) -> Result<Selector<'a>> {
    let name = cpp::target_name(records)?;
    let target = Target::new(records)?;
    let classes = Classes::new(&target)?;
    let imported = gisel_rules::import(&target)?;
    let mut patterns: Vec<&Pattern> = imported.patterns.iter().collect();
    patterns.sort_by_cached_key(|pattern| pattern.serial);
    let context = Context::new(&target, &classes, &imported, &patterns)?;

    patterns.retain(|pattern| !flag(pattern.record, "GISelShouldIgnore"));
    let attempts = parallel::map(&patterns, || (), |(), pattern| rule(&context, pattern));
    let (mut features, mut rules, mut skips) = (Features::default(), Vec::new(), Vec::new());
    let mut id = 0;
    for (&pattern, attempt) in patterns.iter().zip(attempts) {
        if let Err(skip @ Skip(Reason::BrainFloat, _)) = attempt {
            skips.push((pattern, skip));
            continue;
        }
        // LLVM gives numbers and feature bits to the patterns that it skips, too.
        let required = features.set(&pattern.predicates, pattern.mode, &target.types);
        match attempt {
            Ok(rule) => rules.push((pattern.complexity, complete(rule, id, required, options.coverage))),
            Err(skip) => skips.push((pattern, skip)),
        }
        id += 1;
    }
    let unfired = rules.iter().filter(|(_, rule)| options.fired.is_some_and(|fired| !fired.has_fired(name, rule.id)));
    let uncovered = unfired.map(|(_, rule)| (rule.record, rule.id)).collect();

    let mut ranked: Vec<_> = rules.iter().map(|(complexity, rule)| (*complexity, &rule.priority[..], rule)).collect();
    priority::sort(&mut ranked, |a, b| b.0.cmp(&a.0).then_with(|| priority::compare(a.1, b.1)).is_lt());
    let rules: Vec<&Rule> = ranked.into_iter().map(|(.., rule)| rule).collect();

    let numbers = options.opcodes.map(|opcodes| opcodes.number(&target)).unwrap_or_default();
    let table = Table::new(&rules, &features, classes.qualified_ids(), classes.namespace(), &numbers)?;
    let executor = Executor {
        class: &format!("{name}InstructionSelector"),
        target: name,
        predicates: fragment_predicates(records),
        complex_matchers: records.sorted_defs_of("GIComplexOperandMatcher"),
        renderers: records.defs_of("GICustomOperandRenderer").into_iter().map(|def| text(def, "RendererFn")).collect(),
        table,
        optimize: options.optimize,
    };
    let report = options.report.then(|| report(&target, &imported, &skips, &rules, &features));
    Ok(Selector { code: cpp::selector_file(&executor), report, uncovered })
}

fn rule<'a>(context: &Context<'_, 'a>, pattern: &Pattern<'a>) -> Attempt<'a, Rule<'a>> {
    let types = &context.target.types;
    let mut brain_float = None;
    pattern.source.any(&mut |node| {
        let is_brain_float = |&&ty: &&_| types[types[ty].vector.map_or(ty, |(_, element)| element)].name() == "bf16";
        brain_float = node.types.iter().find(is_brain_float).map(|&ty| types[ty].record);
        brain_float.is_some()
    });
    if let Some(ty) = brain_float {
        return Err(Skip(Reason::BrainFloat, Op::Leaf(ty)));
    }
    for predicate in pattern.source.predicates.iter().chain(&pattern.result.predicates) {
        if context.fragments.get(predicate.fragment).is_some_and(|tests| !tests.is_supported()) {
            return Err(Skip(Reason::NodePredicate, Op::Leaf(predicate.fragment)));
        }
    }
    let mut source = Source::new(context, pattern.record, &pattern.source)?;
    let actions = result::actions(context, pattern, &mut source)?;
    Ok(source.matcher.finish(pattern.record, actions))
}

/// Adds what depends on the patterns before it, and so cannot be done in parallel.
fn complete(mut rule: Rule, id: usize, features: Option<u32>, coverage: bool) -> Rule {
    rule.id = id;
    if let Some(set) = features {
        rule.checks.insert(0, Test::Features(set).of_rule());
    }
    if coverage {
        rule.actions.insert(rule.actions.len() - 1, Action::CountCoverage { rule: id as u32 });
    }
    rule
}

/// The C++ of every fragment, whether or not a rule uses it: hand-written code may call it too.
fn fragment_predicates(records: &Records) -> Predicates<'_> {
    let mut all = Predicates::default();
    for fragment in records.sorted_defs_of("PatFrags") {
        let case = |field| {
            let code = Some(text(fragment, field)).filter(|code| !code.is_empty());
            code.map(|code| Case { name: fragment.name().into(), code: code.into() })
        };
        all.instruction.extend(case("GISelPredicateCode"));
        all.operand.extend(case("GISelLeafPredicateCode"));
        match fragment::immediate_kind(fragment) {
            Some(ImmediateKind::I64) => all.int64.extend(case("ImmediateCode")),
            Some(ImmediateKind::APInt) => all.integer.extend(case("ImmediateCode")),
            Some(ImmediateKind::APFloat) => all.float.extend(case("ImmediateCode")),
            None => {}
        }
    }
    all
}

fn report<'a>(
    target: &Target<'a>,
    imported: &Patterns<'a>,
    skips: &[(&Pattern<'a>, Skip<'a>)],
    rules: &[&Rule<'a>],
    features: &Features,
) -> Report<'a> {
    let skipped = skips.iter().map(|&(pattern, Skip(reason, subject))| Skipped {
        record: pattern.record,
        source: Some(pattern.source.display(&target.types).to_string()),
        reason,
        subject: subject.to_string(),
    });
    let dropped = imported.dropped.iter().map(|dropped| Skipped {
        record: dropped.record,
        source: None,
        reason: Reason::NeverMatches,
        subject: dropped.reason.to_string(),
    });
    let hidden = hidden::find(rules, features).into_iter().map(|(rule, winner)| Hidden {
        record: rule.record,
        rule: rule.id,
        by_record: winner.record,
        by_rule: winner.id,
    });
    Report { rule_count: rules.len(), skipped: skipped.chain(dropped).collect(), hidden: hidden.collect() }
}
