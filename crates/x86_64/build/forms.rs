//! Relates instructions to their other forms: with memory, under a VEX prefix, and in 256 bits.

use std::collections::HashMap;
use std::fmt::Write;

use crate::syntax::Described;

pub fn tables(described: &[Described]) -> String {
    let by_name: HashMap<&str, usize> =
        described.iter().enumerate().map(|(index, entry)| (entry.instruction.name(), index)).collect();
    let mut by_mnemonic: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, entry) in described.iter().enumerate().filter(|(_, entry)| is_foldable(entry)) {
        by_mnemonic.entry(&entry.att).or_default().push(index);
    }

    let mut text = format!("static FORMS: [Forms; {}] = [\n", described.len());
    for (index, entry) in described.iter().enumerate() {
        let name = entry.instruction.name();
        let (stem, memory) = name.strip_suffix('m').map_or((name, ""), |stem| (stem, "m"));
        let find = |names: &[String]| names.iter().find_map(|name| by_name.get(&**name).copied()).unwrap_or(index);
        let vex = find(&[format!("V{name}")]);
        let wide = find(&[format!("V{stem}Y{memory}"), format!("{stem}Y{memory}")]);
        let relatives = by_mnemonic.get(&*entry.att).filter(|_| is_foldable(entry)).into_iter().flatten();
        let mut folds: Vec<_> =
            relatives.filter_map(|&other| Some((folded(entry, &described[other])?, other))).collect();
        folds.resize(2, (u8::MAX.into(), index));
        _ = writeln!(text, "    Forms {{ vex: {vex}, wide: {wide}, folds: {folds:?} }},");
    }
    text + "];\n"
}

fn is_foldable(entry: &Described) -> bool {
    entry.flag("Foldable") && !entry.flag("IsVariant") && !entry.flag("hasSideEffects")
}

/// If `other` is `entry` with memory in place of one register, the index of that register among the MIR operands.
fn folded(entry: &Described, other: &Described) -> Option<usize> {
    if entry.printed.len() != other.printed.len() || entry.printed.iter().any(|printed| printed.is_memory()) {
        return None;
    }
    let pairs = entry.printed.iter().zip(&other.printed);
    let mut differing = pairs.filter(|(own, theirs)| own.operand.record != theirs.operand.record);
    let (register, memory) = differing.next()?;
    let is_register = register.fixed.is_none() && register.operand.record.is_a("RegisterClass");
    let prefix = |entry: &Described| (entry.instruction.record.int("VexBits").ok(), entry.flag("IsEvex"));
    if differing.next().is_some() || !memory.is_memory() || !is_register || prefix(entry) != prefix(other) {
        return None;
    }
    // Memory takes the register's place in the operand list, and a tied input goes with its result.
    let index = register.operand.first;
    let kept = entry.instruction.operands.iter().filter(|operand| index != 0 || operand.name != "tied");
    let expected = kept.map(|operand| if operand.first == index { memory.operand.record } else { operand.record });
    expected.eq(other.instruction.operands.iter().map(|operand| operand.record)).then_some(index)
}
