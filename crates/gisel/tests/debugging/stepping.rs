//! Steps through generated programs in gdb, and holds each value in each frame to the program's own record.
//!
//! Inside `tick` a variable must have exactly its last value. Elsewhere optimised statements overlap, so it may have
//! any that it had between the last `tick` and the next. `GISEL_TEST_EFFORT=100` tries a hundred times as many programs.

use std::collections::HashMap;

use crate::folder::Folder;
use crate::generate::{self, Program, RUNTIME};

const PROGRAMS: u64 = 3;
const STEPS: &str = r#"set print frame-arguments all
set print entry-values no
set width 0
break tick
set $steps = 0
while $_isvoid($_exitcode) && $steps++ < 120
  printf "@%ld\n", (long)now
  backtrace -full
  echo @\n
  step
end
kill
"#;

/// By name, each value with the time at which it was assigned.
type Record = HashMap<String, Vec<(u64, i128)>>;

#[derive(Debug, Default)]
struct Tally {
    shown: usize,
    wrong: Vec<String>,
}

fn read_record(text: &str) -> Record {
    let mut record = Record::new();
    for line in text.lines() {
        let [time, name, value] = line.split(' ').collect::<Vec<_>>()[..] else { panic!("{line}") };
        record.entry(name.into()).or_default().push((time.parse().unwrap(), value.parse().unwrap()));
    }
    record
}

/// The variables of one frame that gdb gives a value.
fn values_in(frame: &str) -> Vec<(&str, Option<i128>)> {
    let words: Vec<_> = frame.split(|letter| " \n=,(){}".contains(letter)).filter(|word| !word.is_empty()).collect();
    let is_name = |word: &str| word.strip_prefix('v').is_some_and(|number| number.parse::<u32>().is_ok());
    let value = |word: &str| word.parse().ok().or_else(|| word.parse::<bool>().ok().map(i128::from));
    let pairs = words.windows(2).filter(|pair| is_name(pair[0]) && pair[1] != "<optimized");
    pairs.map(|pair| (pair[0], value(pair[1]))).collect()
}

fn judge(session: &str, program: &Program, record: &Record, label: &str, tally: &mut Tally) {
    for stop in session.split("\n@").skip(1).filter(|stop| stop.starts_with(|first: char| first.is_ascii_digit())) {
        let (time, frames) = stop.split_once('\n').unwrap();
        let (time, is_in_tick) =
            (time.parse::<u64>().unwrap(), frames.lines().next().unwrap_or("").contains(" tick ("));
        for frame in frames.split("\n#") {
            let Some((_, rest)) = frame.split_once("program.c:") else { continue };
            let line: usize = rest.split(|letter: char| !letter.is_ascii_digit()).next().unwrap().parse().unwrap();
            for (name, shown) in values_in(frame).into_iter().filter(|(name, _)| line > program.declared_on[*name]) {
                let history = record.get(name).map_or(&[][..], |history| history);
                let end = history.partition_point(|entry| entry.0 <= time);
                let start = if is_in_tick { end } else { history.partition_point(|entry| entry.0 < time) };
                let allowed = &history[start.saturating_sub(1)..end];
                tally.shown += 1;
                if !allowed.is_empty() && !allowed.iter().any(|entry| Some(entry.1) == shown) {
                    tally
                        .wrong
                        .push(format!("{label}, time {time}, line {line}: {name} is {shown:?}, not {allowed:?}"));
                }
            }
        }
    }
}

fn session(folder: &Folder, target: &str, compiler: &str, level: &str) -> String {
    let compile = format!("{compiler} --target={target}-linux-gnu {level} -g -w -fPIE -c program.c");
    folder.succeeds(&format!("{compile}; {target}-linux-gnu-gcc -static program.o runtime.o -o program"));
    let debug = match target == std::env::consts::ARCH {
        true => "gdb -ex 'tbreak main' -ex run".into(),
        false => format!(
            "timeout 120 qemu-{target} -g socket program & until [ -S socket ]; do sleep 0.1; done
             gdb-multiarch -ex 'target remote socket' -ex 'tbreak main' -ex continue"
        ),
    };
    folder.succeeds(&format!("{debug} -nx -batch -x steps program 2>&1 || true; wait; rm -f socket"))
}

fn compare(target: &str, levels: &[&str], count: u64) {
    let number = |name, otherwise| std::env::var(name).map_or(otherwise, |number| number.parse().unwrap());
    let (first, count) = (number("GISEL_SEED", 0), count * number("GISEL_TEST_EFFORT", 1));
    let mut tallies: Vec<[Tally; 2]> = levels.iter().map(|_| Default::default()).collect();
    for seed in first..first + count {
        let program = generate::program(seed);
        let folder = Folder::with(&[("program.c", &program.source), ("runtime.c", RUNTIME), ("steps", STEPS)]);
        let record = read_record(&folder.succeeds(&format!(
            "clang-22 -w -DRECORD program.c runtime.c -o recorder; {target}-linux-gnu-gcc -O1 -c runtime.c; ./recorder"
        )));
        for (level, [ours, theirs]) in levels.iter().zip(&mut tallies) {
            let label = format!("seed {seed} at {level}");
            judge(&session(&folder, target, "gisel cc", level), &program, &record, &label, ours);
            let level = level.trim_end_matches(" --optimize-ir");
            judge(&session(&folder, target, "clang-22", level), &program, &record, &label, theirs);
        }
        if let Some(kept) = std::env::var_os("GISEL_KEEP") {
            std::fs::write(std::path::Path::new(&kept).join(format!("{seed}.c")), &program.source).unwrap();
        }
    }
    for (level, [ours, theirs]) in levels.iter().zip(&tallies) {
        let [wrong, peer] = [ours, theirs].map(|tally| format!("{} wrong of {}", tally.wrong.len(), tally.shown));
        println!("{target} {level}, {count} programs: {wrong}, and with clang {peer}\n{}", ours.wrong.join("\n"));
    }
    for [ours, theirs] in &tallies {
        assert!(ours.wrong.len() <= theirs.wrong.len());
        assert!(
            theirs.shown > 100 && ours.shown * 10 >= (theirs.shown - theirs.wrong.len()) * 8,
            "too few values are shown"
        );
    }
}

#[test]
fn values_are_right_on_this_processor() {
    compare(std::env::consts::ARCH, &["-O0", "-Og", "-O1", "-O2"], PROGRAMS);
}

#[test]
fn values_are_right_on_the_other_processor() {
    let other = crate::support::TARGETS.into_iter().find(|&target| target != std::env::consts::ARCH).unwrap();
    compare(other, &["-O1", "-O2"], 1);
}
