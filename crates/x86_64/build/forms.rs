//! Relates instructions to their other forms: with memory, under another prefix, in other sizes, and with a mask.

use std::collections::HashMap;
use std::fmt::Write;

use crate::syntax::Described;

pub fn tables(described: &[Described]) -> String {
    let by_name: HashMap<&str, usize> =
        described.iter().enumerate().map(|(index, entry)| (entry.instruction.name(), index)).collect();
    let mut by_mnemonic: HashMap<&str, Vec<usize>> = HashMap::new();
    for (index, entry) in described.iter().enumerate().filter(|(_, entry)| !entry.flag("IsVariant")) {
        by_mnemonic.entry(&entry.intel).or_default().push(index);
    }
    let spelled = |mnemonic: &str| by_mnemonic.get(mnemonic).into_iter().flatten().copied();

    let mut text = format!("static FORMS: [Forms; {}] = [\n", described.len());
    for (index, entry) in described.iter().enumerate() {
        let name = entry.instruction.name();
        let (stem, memory) = name.strip_suffix('m').map_or((name, ""), |stem| (stem, "m"));
        let find = |names: &[String]| names.iter().find_map(|name| by_name.get(&**name).copied()).unwrap_or(index);
        let vex = find(&[format!("V{name}")]);
        let wide = find(&[format!("V{stem}Y{memory}"), format!("{stem}Y{memory}"), name.replace("Z128", "Z256")]);
        let zmm = ["V?Z", "?Z", "V?QZ"].map(|pattern| pattern.replace('?', stem) + memory);
        let widest = find(&[&zmm[..], &[name.replace("Z128", "Z")]].concat());
        let masked = find(&[format!("{name}k")]);
        // Under EVEX, logic and moves have a size of lane.
        let mut twins = ["", "q", "64"].into_iter().flat_map(|end| spelled(&(entry.intel.clone() + end)));
        let evex = twins.find(|&other| is_twin(entry, &described[other])).unwrap_or(index);
        let relatives = spelled(&entry.intel).filter(|&other| described[other].att == entry.att);
        let relatives = relatives.filter(|&other| is_foldable(entry) && is_foldable(&described[other]));
        let mut folds: Vec<_> =
            relatives.filter_map(|other| Some((folded(entry, &described[other])?, other))).collect();
        folds.resize(2, (u8::MAX.into(), index));
        _ = write!(text, "    Forms {{ vex: {vex}, evex: {evex}, wide: {wide}, widest: {widest}, ");
        _ = writeln!(text, "masked: {masked}, folds: {folds:?} }},");
    }
    text + "];\n"
}

/// Whether `other` is the VEX instruction `entry` under an EVEX prefix.
fn is_twin(entry: &Described, other: &Described) -> bool {
    let same = |field| entry.instruction.record.int(field).ok() == other.instruction.record.int(field).ok();
    let [own, theirs] = [entry, other].map(|it| it.instruction.operands.iter().map(|it| (it.name, it.record)));
    !entry.flag("IsEvex") && other.flag("IsEvex") && ["Opcode", "VexBits"].into_iter().all(same) && own.eq(theirs)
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
