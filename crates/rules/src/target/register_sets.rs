//! Set expressions such as `(add (sequence "R%u", 0, 7), SP)`. Sets are ordered, for the order is allocation's.

use std::collections::HashSet;

use gisel_tablegen::{Dag, Record, Result, Value, ValueKind};

use super::RegisterId;

/// Gives the registers that a def stands for.
pub(super) trait Expand<'a> {
    fn expand(&mut self, record: Record<'a>, owner: Record<'a>) -> Result<Vec<RegisterId>>;
}

pub(super) fn evaluate<'a>(defs: &mut dyn Expand<'a>, value: Value<'a>, owner: Record<'a>) -> Result<Vec<RegisterId>> {
    let mut set = match value.kind() {
        ValueKind::Def(record) => return defs.expand(record, owner),
        ValueKind::List(list) => each(defs, list.iter(), owner)?.concat(),
        ValueKind::Dag(dag) => apply(defs, dag, owner)?,
        _ => return Err(owner.error(format!("{value} is not a set of registers"))),
    };
    let mut seen = HashSet::with_capacity(set.len());
    set.retain(|&register| seen.insert(register));
    Ok(set)
}

fn each<'a>(
    defs: &mut dyn Expand<'a>,
    values: impl Iterator<Item = Value<'a>>,
    owner: Record<'a>,
) -> Result<Vec<Vec<RegisterId>>> {
    values.map(|value| evaluate(defs, value, owner)).collect()
}

fn apply<'a>(defs: &mut dyn Expand<'a>, dag: Dag<'a>, owner: Record<'a>) -> Result<Vec<RegisterId>> {
    let operator = dag.operator().as_def().map_or("", Record::name);
    let args: Vec<Value> = dag.args().map(|arg| arg.value).collect();
    let malformed = || owner.error(format!("malformed set expression {dag}"));
    match (operator, args.as_slice()) {
        ("add", _) => Ok(each(defs, args.iter().copied(), owner)?.concat()),
        ("sub", [first, _, ..]) | ("and", [first, _]) => {
            let mut set = evaluate(defs, *first, owner)?;
            let others: HashSet<_> = each(defs, args[1..].iter().copied(), owner)?.into_iter().flatten().collect();
            set.retain(|register| others.contains(register) == (operator == "and"));
            Ok(set)
        }
        ("interleave", _) => {
            let sets = each(defs, args.iter().copied(), owner)?;
            let rows = 0..sets.iter().map(Vec::len).max().unwrap_or(0);
            Ok(rows.flat_map(|row| sets.iter().filter_map(move |set| set.get(row).copied())).collect())
        }
        ("shl" | "trunc" | "rotl" | "rotr" | "decimate", &[set, count]) => {
            let set = evaluate(defs, set, owner)?;
            count.as_int().and_then(|count| rearrange(operator, set, count)).ok_or_else(malformed)
        }
        ("sequence", [format, numbers @ ..]) => {
            let mut set = Vec::new();
            for name in sequence(*format, numbers).ok_or_else(malformed)? {
                let record = owner.records().def(name.as_str());
                let record =
                    record.ok_or_else(|| owner.error(format!("{dag} names '{name}', which is not defined")))?;
                set.extend(defs.expand(record, owner)?);
            }
            Ok(set)
        }
        _ => Err(malformed()),
    }
}

fn rearrange(operator: &str, mut set: Vec<RegisterId>, count: i64) -> Option<Vec<RegisterId>> {
    let turn = count.rem_euclid(set.len().max(1) as i64) as usize;
    match operator {
        "rotl" => set.rotate_left(turn),
        "rotr" => set.rotate_right(turn),
        "trunc" => set.truncate(usize::try_from(count).ok()?),
        "shl" => set = set.split_off(usize::try_from(count).ok()?.min(set.len())),
        _ => set = set.into_iter().step_by(usize::try_from(count).ok().filter(|&step| step > 0)?).collect(),
    }
    Some(set)
}

/// The names of `(sequence format, first, last[, stride])`.
fn sequence<'a>(format: Value<'a>, numbers: &[Value]) -> Option<impl Iterator<Item = String> + use<'a>> {
    let format = format.as_str()?;
    let (prefix, suffix) = format.split_once("%u").or_else(|| format.split_once("%d"))?;
    let numbers: Vec<u32> = numbers.iter().map(|number| number.as_int()?.try_into().ok()).collect::<Option<_>>()?;
    let (first, last, stride) = match numbers[..] {
        [first, last] => (first, last, 1),
        [first, last, stride] if stride > 0 => (first, last, stride),
        _ => return None,
    };
    let offsets = (0..=first.abs_diff(last)).step_by(stride as usize);
    let numbers = offsets.map(move |offset| if first <= last { first + offset } else { first - offset });
    Some(numbers.map(move |number| format!("{prefix}{number}{suffix}")))
}
