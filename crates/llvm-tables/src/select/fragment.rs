//! What a fragment's fields ask of the instruction that it matches.

use gisel_rules::target::{flag, text};
use gisel_rules::{Op, Target};
use gisel_tablegen::{Record, Value};

use super::skip::{Attempt, Reason, Skip};
use crate::rule::{AtomicOrdering, ImmediateKind, Llt, Strength, Test};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Extension {
    Sign,
    Zero,
}

pub struct FragmentTests<'a> {
    /// Set if it has `ImmediateCode`, which is then all that counts.
    pub immediate: Option<ImmediateKind>,
    pub extension: Option<Extension>,
    /// The one test of the memory access that LLVM takes from a fragment. `Some(Ok(None))` if the opcode says it all.
    pub memory: Option<Attempt<'a, Option<Test<'a>>>>,
    /// Whether `memory` holds whatever the opcode, or only if that does not already stand for the extension.
    pub memory_comes_first: bool,
    pub has_no_use: bool,
    pub has_one_use: bool,
    pub has_code: bool,
    pub has_leaf_code: bool,
    pub operand_count: usize,
}

impl<'a> FragmentTests<'a> {
    pub fn new(record: Record<'a>, target: &Target<'a>) -> Self {
        let [is_load, is_store, is_atomic] = ["IsLoad", "IsStore", "IsAtomic"].map(|field| flag(record, field));
        let (mut extension, mut early, mut late) = (None, None, None);
        if is_load || is_store || is_atomic {
            let extensions = [("IsSignExtLoad", Extension::Sign), ("IsZeroExtLoad", Extension::Zero)];
            extension = extensions.into_iter().find(|(field, _)| flag(record, field)).map(|(_, extension)| extension);
            let size = memory_size(record, target);
            early = placement(record).or_else(|| width(record, is_store, size));
            late = size.or_else(|| ordering(record).map(Ok)).map(|test| test.map(Some));
            late = late.or(flag(record, "IsUnindexed").then_some(Ok(None)));
        }
        FragmentTests {
            immediate: immediate_kind(record),
            extension,
            memory: early.map(|test| test.map(Some)).or(late),
            memory_comes_first: early.is_some(),
            has_no_use: flag(record, "HasNoUse"),
            has_one_use: flag(record, "HasOneUse"),
            has_code: !text(record, "GISelPredicateCode").is_empty(),
            has_leaf_code: record.is_set("GISelLeafPredicateCode"),
            operand_count: record.get("Operands").and_then(Value::as_dag).map_or(0, |operands| operands.len()),
        }
    }

    /// Whether it says anything that a table can test.
    pub fn is_supported(&self) -> bool {
        let is_builtin = self.memory.is_some() || self.extension.is_some() || self.has_no_use || self.has_one_use;
        is_builtin || self.immediate.is_some() || self.has_code
    }
}

pub fn immediate_kind(fragment: Record) -> Option<ImmediateKind> {
    (!text(fragment, "ImmediateCode").is_empty()).then(|| {
        match (flag(fragment, "IsAPInt"), flag(fragment, "IsAPFloat")) {
            (true, _) => ImmediateKind::APInt,
            (_, true) => ImmediateKind::APFloat,
            _ => ImmediateKind::I64,
        }
    })
}

fn bit(record: Record, field: &str) -> Option<bool> {
    record.get(field).and_then(Value::as_bit)
}

fn placement(record: Record<'_>) -> Option<Attempt<'_, Test<'_>>> {
    let out_of_range = Skip(Reason::MemoryTestOutOfRange, Op::Leaf(record));
    if let Some(spaces) = record.get("AddressSpaces").and_then(Value::as_list).filter(|spaces| !spaces.is_empty()) {
        // The executor steps over the list as if each number took one byte, and would run the rest of a longer one.
        let fit = spaces.iter().filter_map(Value::to_int).all(|space| (0..0x80).contains(&space));
        return Some(if fit { Ok(Test::AddressSpace(record)) } else { Err(out_of_range) });
    }
    let alignment = record.get("MinAlignment").and_then(Value::to_int).filter(|&bytes| bytes > 0)?;
    // Alignments are powers of two, so "at least 255" says 256.
    Some(if alignment <= 256 { Ok(Test::Alignment(alignment.min(255) as u8)) } else { Err(out_of_range) })
}

/// How the size of the access compares with that of the value.
fn width<'a>(record: Record, is_store: bool, size: Option<Attempt<'a, Test<'a>>>) -> Option<Attempt<'a, Test<'a>>> {
    match (is_store, bit(record, "IsTruncStore")) {
        (true, Some(true)) => size.or(Some(Ok(Test::MemoryNarrowerThanValue))),
        (true, Some(false)) => Some(Ok(Test::MemoryAsWideAsValue)),
        (false, _) if flag(record, "IsNonExtLoad") => Some(Ok(Test::MemoryAsWideAsValue)),
        (false, _) if flag(record, "IsAnyExtLoad") => Some(Ok(Test::MemoryNarrowerThanValue)),
        _ => None,
    }
}

fn memory_size<'a>(record: Record<'a>, target: &Target) -> Option<Attempt<'a, Test<'a>>> {
    let ty = record.get("MemoryVT")?.as_def()?;
    let llt = target.types.get(ty).and_then(|ty| Llt::of(ty, &target.types));
    let test = llt.map(|llt| Test::MemorySize { bytes: llt.total_bits().div_ceil(8) });
    Some(test.ok_or(Skip(Reason::UnsupportedType, Op::Leaf(ty))))
}

fn ordering(record: Record) -> Option<Test<'static>> {
    use AtomicOrdering::*;
    let exact = [Monotonic, Acquire, Release, AcquireRelease, SequentiallyConsistent];
    let exact = exact.into_iter().find(|ordering| flag(record, &format!("IsAtomicOrdering{ordering:?}")));
    exact.map(|ordering| Test::Ordering(Strength::Exactly, ordering)).or_else(|| {
        [Acquire, Release].into_iter().find_map(|ordering| {
            let is_stronger = bit(record, &format!("IsAtomicOrdering{ordering:?}OrStronger"))?;
            Some(Test::Ordering(if is_stronger { Strength::AtLeast } else { Strength::Below }, ordering))
        })
    })
}
