//! Holds the meaning of each target instruction to the processor. `GISEL_TEST_EFFORT=N` tries N times as many values.

#[path = "../support/host.rs"]
mod host;
mod machine;
mod subject;
#[expect(dead_code, reason = "MIR is compiled without the checks")]
#[path = "../support/mod.rs"]
mod support;

use std::collections::BTreeMap;

use gisel_mir::interpret::Random;
use gisel_rules::Target;
use gisel_rules::formula::Library;
use gisel_rules::meaning::{Meaning, Slot};
use gisel_rules::target::flag;

use machine::{AARCH64, Machine, X86_64};
use subject::Subject;

const VALUES: usize = 96;
/// Among how many choices of immediates those are shared. An instruction that reads the flags gets new ones each time.
const ENCODINGS: usize = 16;

/// The first difference for each instruction that has one, and how many instructions were run.
fn differences(machine: &Machine, files: &[(&str, &str)], is_wanted: impl Fn(&str) -> bool) -> (Vec<String>, usize) {
    let effort: usize = std::env::var("GISEL_TEST_EFFORT").map_or(1, |effort| effort.parse().unwrap());
    let records = gisel_rules::rust::load_embedded(files).unwrap();
    let (target, library) = (Target::new(&records).unwrap(), Library::new(&records).unwrap());
    let real = target.instructions().iter().filter(|it| !flag(it.record, "isPreISelOpcode") && is_wanted(it.name()));
    let can_run_evex = host::has_avx512();
    let real = real.filter(|it| can_run_evex || !flag(it.record, "IsEvex"));
    let meanings: Vec<_> = real.filter_map(|it| Some((it, Meaning::of(&library, it, &[]).unwrap()?))).collect();

    let (mut subjects, mut states, mut owners) = (Vec::new(), Vec::new(), Vec::new());
    for (instruction, meaning) in &meanings {
        let (mut random, earlier) = (Random::new((instruction.name(), effort)), states.len());
        let encodings = match meaning.inputs.iter().any(|slot| matches!(slot, Slot::Number | Slot::Either)) {
            _ if !instruction.implicit_uses.is_empty() => VALUES,
            true => ENCODINGS,
            false => 1,
        };
        for _ in 0..encodings {
            let subject = Subject::new(machine, &target, instruction, meaning, &mut random);
            states.extend((0..VALUES * effort / encodings).filter_map(|_| subject.state(subjects.len(), &mut random)));
            owners.resize(states.len(), (instruction.name(), subjects.len()));
            subjects.push(subject);
        }
        assert!(states.len() - earlier >= VALUES / 2, "{} nearly always faults", instruction.name());
    }
    let outcomes = machine.run(&subjects.iter().map(Subject::code).collect::<Vec<_>>(), &states);
    assert_eq!(outcomes.len(), states.len());
    let mut found = BTreeMap::new();
    for ((before, after), (name, subject)) in states.iter().zip(&outcomes).zip(owners) {
        if let Some(difference) = subjects[subject].difference(before, after) {
            found.entry(name).or_insert(difference);
        }
    }
    (found.into_values().collect(), meanings.len())
}

fn all_hold(machine: &Machine) {
    let (found, count) = differences(machine, machine.files, |_| true);
    assert!(found.is_empty(), "{} of {count} differ:\n{}", found.len(), found.join("\n"));
    assert!(count > 900, "{count}");
    println!("{count} instructions");
}

#[test]
fn x86_64() {
    all_hold(&X86_64);
}

#[test]
fn aarch64() {
    all_hold(&AARCH64);
}

#[test]
fn a_wrong_meaning_is_found() {
    let mistakes = [
        (&X86_64, "CF = below(x, y); OF", "CF = below(y, x); OF", "CMP32rr"),
        (&X86_64, "width(x) == 64 ? 63 : 31", "width(x) - 1", "SHR8rc"),
        (&X86_64, "let ClearsRest = !ge(bytes, 4)", "let ClearsRest = true", "ADD16rr"),
        (&X86_64, "fless(a, b) ? a : b", "fless(b, a) ? b : a", "MINPS"),
        (&X86_64, "r = a; memory = a + b", "r = a; memory = b", "LOCK_XADD64"),
        (&AARCH64, "C = !below(x, y); V", "C = below(x, y); V", "SUBSXrr"),
        (&AARCH64, "b == 0 ? 0 : udiv(a, b)", "udiv(a, b)", "UDIVWrr"),
        (&AARCH64, "\"a != 0\"", "\"a > 0\"", "CBNZX"),
    ];
    for (machine, right, wrong, name) in mistakes {
        assert!(machine.files.iter().any(|file| file.1.contains(right)), "{right}");
        let changed: Vec<String> = machine.files.iter().map(|file| file.1.replace(right, wrong)).collect();
        let files: Vec<(&str, &str)> =
            machine.files.iter().zip(&changed).map(|(file, text)| (file.0, text.as_str())).collect();
        assert_eq!(differences(machine, &files, |own| own == name).0.len(), 1, "{name} with {wrong}");
    }
}
