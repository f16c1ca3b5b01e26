//! The order of rules of equal complexity.
//!
//! Where two rules can match one instruction, the first wins, and targets have come to depend on which that is in
//! LLVM. So this gives LLVM's order to the letter: more operands first, then more and sharper tests on them. Each
//! rule is boiled down to a string of numbers, and the lesser string goes first.

use std::cmp::Ordering;

use crate::matcher::InsnTests;
use crate::rule::Test;

/// Ends the tests of an instruction. Two such lists are compared only as far as the shorter goes.
const END: u32 = 0;

pub fn key(insns: &[InsnTests]) -> Vec<u32> {
    let mut key = Vec::with_capacity(insns.iter().map(|insn| 10 + 3 * insn.operands.len()).sum());
    describe(insns, 0, &mut key);
    key
}

fn describe(insns: &[InsnTests], number: usize, key: &mut Vec<u32>) {
    let insn = &insns[number];
    key.push(u32::MAX - insn.operands.len() as u32);
    for test in &insn.tests {
        key.push(rank(test, insns));
        // Opcodes go by name. Each word ends in 1 so that none reads as `END`, and so does the word after the last.
        if let Some(name) = opcode_name(test) {
            let byte = |chunk: &[u8], index| chunk.get(index).copied().unwrap_or(0);
            let words = name.as_bytes().chunks(3).chain([&[][..]]);
            key.extend(words.map(|chunk| u32::from_be_bytes([byte(chunk, 0), byte(chunk, 1), byte(chunk, 2), 1])));
        }
    }
    key.push(END);
    for operand in &insn.operands {
        key.push(u32::MAX - operand.tests.len() as u32);
        for test in &operand.tests {
            key.push(rank(test, insns));
            if let Test::Defined { insn, .. } = *test {
                describe(insns, insn as usize, key);
            }
        }
    }
}

fn opcode_name<'a>(test: &Test<'a>) -> Option<&'a str> {
    match test {
        Test::Opcode(opcode) => Some(opcode.name()),
        Test::IsBuildVector => Some("G_BUILD_VECTOR"),
        _ => None,
    }
}

fn rank(test: &Test, insns: &[InsnTests]) -> u32 {
    let is_constant = |insn: u32| insns[insn as usize].tests.first().and_then(opcode_name) == Some("G_CONSTANT");
    match *test {
        Test::Opcode(_) | Test::IsBuildVector => 1,
        Test::OperandCount { .. } | Test::OperandsAtLeast(_) | Test::OperandsAtMost(_) => 2,
        Test::ConstantPredicate(..) | Test::ImmediatePredicate(..) => 3,
        Test::IsImmediate => 4,
        Test::Ordering(..) => 5,
        Test::MemorySize { .. } => 6,
        Test::MemoryAsWideAsValue | Test::MemoryNarrowerThanValue => 7,
        Test::AddressSpace(_) => 8,
        Test::Alignment(_) => 9,
        Test::AllOnes | Test::AllZeros => 10,
        Test::NoUse => 11,
        Test::OneUse => 12,
        Test::FragmentCode(_) | Test::CombinerCode(_) => 13,
        Test::Flags { .. } => 14,
        Test::LeafCode(_) => 15,
        Test::SameAs { .. } => 16,
        Test::Complex { .. } => 17,
        Test::Intrinsic(_) => 18,
        Test::Comparison { .. } => 19,
        Test::Defined { insn, .. } if !is_constant(insn) => 20,
        Test::Constant(_) => 21,
        Test::Literal(_) => 22,
        // Any constant, after the particular ones.
        Test::Defined { .. } => 23,
        Test::Type(_) => 24,
        Test::AnyPointer { .. } => 25,
        Test::Bank(_) => 26,
        Test::IsBlock => 27,
        Test::RecordOperand { .. } => 28,
        Test::RecordType { .. } => 29,
        Test::Features(_) | Test::RuleEnabled(_) | Test::SafeToFold { .. } | Test::CanReplaceWith(_) => 30,
    }
}

pub fn compare(mut a: &[u32], mut b: &[u32]) -> Ordering {
    let to_end = |key: &[u32]| key.iter().position(|&word| word == END).unwrap_or(key.len());
    while let Some(first) = a.iter().zip(b).position(|(a, b)| a != b) {
        (a, b) = (&a[first..], &b[first..]);
        if a[0] != END && b[0] != END {
            return a[0].cmp(&b[0]);
        }
        (a, b) = (&a[to_end(a)..], &b[to_end(b)..]);
    }
    Ordering::Equal
}

/// A stable merge sort that makes the comparisons that GNU's `std::stable_sort` does.
///
/// [`compare`] is not transitive, because it skips the tail of the longer list of tests. The result therefore depends
/// on the algorithm, and Rust's own sort may panic on it.
pub fn sort<T: Copy>(items: &mut [T], less: impl Fn(&T, &T) -> bool) {
    let (left, right) = items.split_at_mut(items.len().div_ceil(2));
    sort_bottom_up(left, &less);
    sort_bottom_up(right, &less);
    let mut merged = Vec::with_capacity(left.len() + right.len());
    if left.len() == right.len() {
        merge(left, right, &less, &mut merged);
    } else {
        // From the back.
        left.reverse();
        right.reverse();
        merge(right, left, &|a, b| less(b, a), &mut merged);
        merged.reverse();
    }
    items.copy_from_slice(&merged);
}

fn sort_bottom_up<T: Copy>(items: &mut [T], less: &impl Fn(&T, &T) -> bool) {
    let mut width = 7;
    for run in items.chunks_mut(width) {
        for next in 1..run.len() {
            let stays_after = |earlier: &T| !less(&run[next], earlier);
            let place = if stays_after(&run[0]) { run[..next].iter().rposition(stays_after) } else { None };
            run[place.map_or(0, |place| place + 1)..=next].rotate_right(1);
        }
    }
    let mut merged = Vec::with_capacity(items.len());
    while width < items.len() {
        merged.clear();
        for pair in items.chunks(2 * width) {
            let (left, right) = pair.split_at(width.min(pair.len()));
            merge(left, right, less, &mut merged);
        }
        items.copy_from_slice(&merged);
        width *= 2;
    }
}

fn merge<'s, T: Copy>(mut left: &'s [T], mut right: &'s [T], less: &impl Fn(&T, &T) -> bool, out: &mut Vec<T>) {
    while let (Some(a), Some(b)) = (left.first(), right.first()) {
        let from = if less(b, a) { &mut right } else { &mut left };
        out.push(from[0]);
        *from = &from[1..];
    }
    out.extend(left.iter().chain(right));
}
