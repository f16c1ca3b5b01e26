//! Writes the tables that `src/tables.rs` includes.

use std::collections::BTreeMap;

use gisel_rules::rust::{intrinsics, opcodes};
use gisel_rules::target::{Instruction, Target, flag, text};
use gisel_tablegen::{Record, Result};

pub fn all(target: &Target) -> Result<String> {
    let mut instructions = opcodes(target);
    let descriptions = descriptions(&instructions)?;
    instructions.sort_by_key(|instruction| instruction.record.id());
    Ok(descriptions
        + &families(&instructions)
        + &accesses(&instructions)?
        + &transfers(&instructions)?
        + &intrinsics(target)?)
}

/// The name and the class of each MIR operand.
fn machine_operands<'a>(instruction: &Instruction<'a>) -> Vec<(&'a str, Record<'a>)> {
    let mut all = Vec::new();
    for operand in &instruction.operands {
        all.extend(operand.parts.is_empty().then_some((operand.name, operand.record)));
        all.extend(operand.parts.iter().map(|part| (part.name.unwrap_or(""), part.record)));
    }
    all
}

fn descriptions(instructions: &[&Instruction]) -> Result<String> {
    // Few operand lists differ, so each is written once.
    let mut lists: Vec<String> = Vec::new();
    let mut rows = String::new();
    for instruction in instructions {
        let (record, operands) = (instruction.record, machine_operands(instruction));
        let list: String = operands.iter().map(|&(name, class)| field(name, class)).collect::<Result<_>>()?;
        let index = lists.iter().position(|known| *known == list).unwrap_or_else(|| {
            lists.push(list);
            lists.len() - 1
        });
        let (word, syntax) = (record.int("Word").unwrap_or(0), syntax(record, &operands)?);
        let is_optional = record.is_a("Optional");
        rows += &format!(
            "    Description {{ word: {word:#x}, is_optional: {is_optional}, syntax: {syntax:?}, fields: &FIELDS_{index} }},\n"
        );
    }
    let list = |(index, list): (usize, &String)| {
        format!("static FIELDS_{index}: [Field; {}] = [{list}];\n", list.matches("Field {").count())
    };
    let lists: String = lists.iter().enumerate().map(list).collect();
    Ok(format!("{lists}static DESCRIPTIONS: [Description; {}] = [\n{rows}];\n", instructions.len()))
}

fn field(name: &str, class: Record) -> Result<String> {
    let kind = match text(class, "Kind") {
        "" => "Other".to_owned(),
        "Named" => {
            let names: Vec<_> = class.strings("Names")?.into_iter().zip(class.ints("Values")?).collect();
            format!("Named(&{names:?})")
        }
        kind => kind.to_owned(),
    };
    let multiplier = match name {
        _ if class.is_a("Field") => class.int("Multiplier")?,
        "Rd" | "Rt" => 1,
        "Rn" => 1 << 5,
        "Ra" | "Rt2" => 1 << 10,
        "Rm" | "Rs" => 1 << 16,
        "Rnm" => 1 << 16 | 1 << 5,
        _ => 0,
    };
    Ok(format!("Field {{ kind: Kind::{kind}, multiplier: {multiplier} }}, "))
}

/// The assembly string, with `$a` for the first MIR operand, `$b` for the second, and so on.
fn syntax(record: Record, operands: &[(&str, Record)]) -> Result<String> {
    let mut pieces = record.string("AsmString")?.split('$');
    let mut syntax = pieces.next().unwrap_or("").to_owned();
    for piece in pieces {
        let (name, rest) = piece.split_at(piece.find(|c: char| !c.is_ascii_alphanumeric()).unwrap_or(piece.len()));
        let index = operands.iter().position(|operand| operand.0 == name);
        let index = index.ok_or_else(|| record.error(format!("'{record}' has no operand ${name}")))?;
        syntax += &format!("${}{rest}", char::from(b'a' + index as u8));
    }
    Ok(syntax)
}

fn families(instructions: &[&Instruction]) -> String {
    let mut families: BTreeMap<&str, Vec<&str>> = BTreeMap::new();
    for instruction in instructions {
        families.entry(text(instruction.record, "Family")).or_default().push(instruction.name());
    }
    families.remove("");
    let array = |(name, members): (&str, Vec<&str>)| {
        format!("    pub static {name}: [gisel_mir::Opcode; {}] = [op::{}];\n", members.len(), members.join(", op::"))
    };
    format!("pub mod family {{\n    use crate::op;\n{}}}\n", families.into_iter().map(array).collect::<String>())
}

fn accesses(instructions: &[&Instruction]) -> Result<String> {
    let mut arms = String::new();
    for record in instructions.iter().map(|instruction| instruction.record).filter(|record| record.is_a("Access")) {
        let (log, forms) = (record.int("Log")?, record.string("Forms")?);
        let pair = match record.string("Pair")? {
            "" => "None".to_owned(),
            pair => format!("Some(op::{pair})"),
        };
        arms += &format!("    op::{record} => Access {{ log: {log}, forms: &family::{forms}, pair: {pair} }},\n");
    }
    Ok(format!(
        "pub fn access(opcode: Opcode) -> Option<Access> {{ Some(match opcode {{\n{arms}    _ => return None }}) }}\n"
    ))
}

fn transfers(instructions: &[&Instruction]) -> Result<String> {
    let mut arms = String::new();
    for record in instructions.iter().map(|instruction| instruction.record) {
        if record.is_a("Moves") && (flag(record, "mayLoad") || flag(record, "mayStore")) {
            arms += &format!("    op::{record} => ({}, Form::{}),\n", record.int("MovedLog")?, record.string("Form")?);
        }
    }
    Ok(format!(
        "pub fn transfer(opcode: Opcode) -> Option<(u8, Form)> {{ Some(match opcode {{\n{arms}    _ => return None }}) }}\n"
    ))
}
