//! Types for the registers and constants that a combine rule creates.
//!
//! Generic opcodes say which of their operands share a type. A new value takes the type of a matched one that it is
//! tied to through such operands.

use gisel_rules::target::text;
use gisel_tablegen::{Record, Result, Value};
use rustc_hash::FxHashMap;

use super::syntax::{Kind, OperandType, Pattern, Patterns};

/// Gives every use of a name the type that one of them states.
pub fn propagate<'a>(owner: Record, lists: &mut [&mut Patterns<'_, 'a>]) -> Result<()> {
    let mut stated = FxHashMap::default();
    for operand in lists.iter().flat_map(|list| list.operands()) {
        if let Some((name, ty)) = operand.name.zip(operand.ty)
            && *stated.entry(name).or_insert(ty) != ty
        {
            return Err(owner.error(format!("${name} is given two different types")));
        }
    }
    for operand in lists.iter_mut().flat_map(|list| &mut list.0).flat_map(|pattern| &mut pattern.operands) {
        operand.ty = operand.name.and_then(|name| stated.get(name).copied()).or(operand.ty);
    }
    Ok(())
}

pub fn infer<'t, 'a>(owner: Record, matched: &mut Patterns<'t, 'a>, applied: &mut Patterns<'t, 'a>) -> Result<()> {
    propagate(owner, &mut [matched, applied])?;
    let groups = groups(matched.0.iter().chain(&applied.0));
    // A matched definition is sure to be a register, so one of those is preferred.
    let matched_peer = |name: &str| {
        let peers = groups.iter().find(|group| group.contains(&name))?;
        let defined = peers.iter().find(|peer| matched.defining(peer).is_some());
        defined.or_else(|| peers.iter().find(|peer| matched.mentions(peer))).map(|peer| OperandType::Of(peer))
    };
    for pattern in &mut applied.0 {
        let variables = type_variables(pattern);
        for index in 0..pattern.operands.len() {
            let operand = pattern.operands[index];
            let inferred = match operand.name {
                Some(name) if index < pattern.def_count && !matched.mentions(name) => matched_peer(name),
                Some(_) => None,
                None => {
                    let alike =
                        pattern.operands.iter().zip(&variables).filter(|(_, other)| **other == variables[index]);
                    alike.filter_map(|(other, _)| other.name).find_map(matched_peer)
                }
            };
            pattern.operands[index].ty = operand.ty.or(inferred);
        }
    }
    propagate(owner, &mut [applied])
}

/// For each operand of an instruction, the `OperandType` that its opcode declares. Empty for other patterns.
fn type_variables<'a>(pattern: &Pattern<'_, 'a>) -> Vec<Option<&'a str>> {
    let Kind::Instruction(operation) = &pattern.kind else { return Vec::new() };
    if operation.intrinsic.is_some() {
        return Vec::new();
    }
    let opcode = operation.opcode;
    let extra = opcode.record.get("variadicOpsType").and_then(Value::as_def);
    let declared = |index: usize| match index.checked_sub(pattern.def_count) {
        None => opcode.defs().get(index),
        Some(input) => opcode.uses().get(input),
    };
    let records = (0..pattern.operands.len()).map(|index| declared(index).map(|operand| operand.record).or(extra));
    records.map(|record| Some(text(record?, "OperandType"))).collect()
}

/// The names that must have one type, each group in the order in which its members were joined.
fn groups<'p, 't: 'p, 'a: 't>(patterns: impl Iterator<Item = &'p Pattern<'t, 'a>>) -> Vec<Vec<&'a str>> {
    let mut groups: Vec<Vec<&str>> = Vec::new();
    for pattern in patterns {
        let mut first_of = FxHashMap::default();
        for (operand, variable) in pattern.operands.iter().zip(type_variables(pattern)) {
            let variable = variable.filter(|name| name.starts_with("OPERAND_GENERIC_") && !name.contains("IMM"));
            let Some((name, variable)) = operand.name.zip(variable) else { continue };
            let own = groups.iter().position(|group| group.contains(&name)).unwrap_or_else(|| {
                groups.push(vec![name]);
                groups.len() - 1
            });
            let first = *first_of.entry(variable).or_insert(name);
            if let Some(joined) = groups.iter().position(|group| group.contains(&first)).filter(|&joined| joined != own)
            {
                let members = std::mem::take(&mut groups[own]);
                groups[joined].extend(members);
            }
        }
    }
    groups
}
