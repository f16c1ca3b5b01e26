//! What must hold for any target.

use std::collections::BTreeMap;

use crate::generated::{Generated, Op, Rule};
use crate::interpreter::Vocabulary;
use crate::subject::{COMBINER, OPTIMIZED, PLAIN, Pair};

fn assert_same_rules(ours: &[Rule], llvms: &[Rule]) {
    ours.iter().zip(llvms).for_each(|(ours, llvms)| assert_eq!(ours, llvms));
    assert_eq!(ours.len(), llvms.len());
}

#[test]
fn plain_table_has_llvms_rules_in_llvms_order() {
    assert!(!PLAIN.llvms.rules().is_empty());
    assert_same_rules(&PLAIN.ours.rules(), &PLAIN.llvms.rules());
}

/// Runs the tables on the instructions that the rules of the first can match.
fn assert_same_choices(tables: &[&Generated]) {
    let mut vocabulary = Vocabulary::default();
    let programs: Vec<_> = tables.iter().map(|table| vocabulary.compile(table)).collect();
    let instructions = vocabulary.instructions(tables[0]);
    assert!(instructions.len() > tables[0].rules().len() / 2);
    for instruction in &instructions {
        let expected = vocabulary.run(&programs[0], instruction);
        assert!(expected.is_some());
        for (index, program) in programs.iter().enumerate().skip(1) {
            assert_eq!(vocabulary.run(program, instruction), expected, "in table {index}");
        }
    }
    println!("{} tables agree on {} instructions", tables.len(), instructions.len());
}

#[test]
fn optimised_table_picks_the_rule_that_the_plain_one_and_llvms_do() {
    assert_same_choices(&[&PLAIN.ours, &OPTIMIZED.ours, &OPTIMIZED.llvms]);
}

#[test]
fn code_around_the_selectors_table_is_llvms() {
    assert_same_code(&OPTIMIZED);
}

#[test]
fn code_around_the_combiners_table_is_llvms() {
    assert_same_code(&COMBINER);
}

fn assert_same_code(Pair { ours, llvms }: &Pair) {
    let (our_bodies, llvms_bodies) = (ours.bodies(), llvms.bodies());
    assert!(our_bodies.keys().eq(llvms_bodies.keys()));
    our_bodies.iter().zip(&llvms_bodies).for_each(|(ours, llvms)| assert_eq!(ours, llvms));
    assert_eq!(ours.features(), llvms.features());
    assert_eq!(ours.feature_sets, llvms.feature_sets);
    for (first, array) in [("GICP_Invalid", "ComplexPredicateFns"), ("GICR_Invalid", "CustomRenderers")] {
        assert_eq!(ours.table(first, array), llvms.table(first, array));
    }
    assert_eq!(ours.renderer_count(), llvms.renderer_count());
}

#[test]
fn combiner_has_llvms_rules_in_llvms_order() {
    // The two share checks differently, so the order within a rule does not count.
    let by_opcode = |table: &Generated| {
        let mut rules = BTreeMap::<Op, Vec<Rule>>::new();
        for mut rule in table.rules() {
            let opcode = rule.checks[0].clone();
            rule.checks.sort();
            rules.entry(opcode).or_default().push(rule);
        }
        rules.into_values().flatten().collect::<Vec<_>>()
    };
    assert_same_rules(&by_opcode(&COMBINER.ours), &by_opcode(&COMBINER.llvms));
    assert_same_choices(&[&COMBINER.llvms, &COMBINER.ours]);
}
