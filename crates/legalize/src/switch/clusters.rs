//! Groups the sorted cases of a switch into runs that one test or one table decides.

use std::ops::Range;

use gisel_mir::Block;
use gisel_mir::sort::sort_by_key;

/// A table replaces at least this many ranges, and has at most this many entries for each value that it decides.
const FEWEST_TABLE_CASES: usize = 4;
const MOST_ENTRIES_PER_VALUE: u64 = 10;
const MOST_TABLE_ENTRIES: u64 = 1 << 16;
/// For one, two and three targets, how many comparisons bit tests must replace to be worth it.
const FEWEST_COMPARISONS: [usize; 3] = [3, 5, 6];

#[derive(Clone, Copy)]
pub(super) struct Options {
    pub bit_tests: bool,
    pub jump_tables: bool,
}

/// Consecutive values, read as signed, with one target.
#[derive(Clone, Copy)]
pub(super) struct Case {
    pub low: i64,
    pub high: i64,
    pub target: Block,
    pub weight: u64,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Range,
    Bits,
    Table,
}

#[derive(Clone)]
pub(super) struct Cluster {
    pub kind: Kind,
    pub cases: Range<usize>,
    pub low: i64,
    pub high: i64,
    pub weight: u64,
    /// The weight of the clusters before this one, each counted as at least one.
    pub weight_before: u64,
}

/// Sorts `cases` and joins neighbours.
pub(super) fn merge(cases: &mut Vec<Case>) {
    sort_by_key(cases, |case| case.low);
    cases.dedup_by(|next, case| {
        let joins = next.target == case.target && case.high.checked_add(1) == Some(next.low);
        if joins {
            (case.high, case.weight) = (next.high, case.weight + next.weight);
        }
        joins
    });
}

pub(super) fn find(cases: &[Case], options: Options, clusters: &mut Vec<Cluster>) {
    clusters.clear();
    let (mut start, mut weight_before) = (0, 0);
    while start < cases.len() {
        let rest = &cases[start..];
        let bits = if options.bit_tests { bit_test_length(rest) } else { 0 };
        let table = if options.jump_tables { table_length(rest, start == 0) } else { 0 };
        let (kind, length) = match bits.max(table) {
            0 => (Kind::Range, 1),
            length if length == bits => (Kind::Bits, length),
            length => (Kind::Table, length),
        };
        let weight = rest[..length].iter().map(|case| case.weight).sum();
        let (low, high) = (rest[0].low, rest[length - 1].high);
        clusters.push(Cluster { kind, cases: start..start + length, low, high, weight, weight_before });
        start += length;
        weight_before += weight + 1;
    }
}

/// How many of the first cases make a table. The whole switch may be dense although its start is not.
fn table_length(cases: &[Case], may_take_all: bool) -> usize {
    let size = |case: &Case| case.high.abs_diff(case.low) + 1;
    let is_dense = |last: &Case, values: u64| {
        last.high.abs_diff(cases[0].low) < (values * MOST_ENTRIES_PER_VALUE).min(MOST_TABLE_ENTRIES)
    };
    let mut values = 0;
    let length = if may_take_all && is_dense(&cases[cases.len() - 1], cases.iter().map(size).sum()) {
        cases.len()
    } else {
        let keeps_density = |case: &&Case| {
            values += size(case);
            is_dense(case, values)
        };
        cases.iter().take_while(keeps_density).count()
    };
    if length >= FEWEST_TABLE_CASES { length } else { 0 }
}

fn bit_test_length(cases: &[Case]) -> usize {
    let (mut targets, mut comparisons, mut best) = (smallvec::SmallVec::<[Block; 4]>::new(), 0, 0);
    for (index, case) in cases.iter().enumerate().take_while(|(_, case)| case.high.abs_diff(cases[0].low) < 64) {
        if !targets.contains(&case.target) {
            targets.push(case.target);
        }
        comparisons += if case.low == case.high { 1 } else { 2 };
        match FEWEST_COMPARISONS.get(targets.len() - 1) {
            Some(&fewest) if comparisons >= fewest => best = index + 1,
            Some(_) => {}
            None => break,
        }
    }
    best
}
