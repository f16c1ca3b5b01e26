//! Reads assembly strings, and writes the table that the printer and the inline assembler share.

use std::fmt::Write;

use gisel_rules::target::{Instruction, Operand};
use gisel_tablegen::Result;

/// An instruction with its assembly string taken apart. A pseudo has no mnemonic.
pub struct Described<'t, 'a> {
    pub instruction: &'t Instruction<'a>,
    /// A `?` stands for the condition.
    pub att: String,
    pub intel: String,
    pub is_indirect: bool,
    /// In Intel's order.
    pub printed: Vec<Printed<'t, 'a>>,
}

pub struct Printed<'t, 'a> {
    pub operand: &'t Operand<'a>,
    pub kind: &'a str,
    /// The number of its register, if it has no choice.
    pub fixed: Option<i64>,
}

impl Printed<'_, '_> {
    pub fn is_memory(&self) -> bool {
        self.kind.starts_with("Memory")
    }

    pub fn is_scattered(&self) -> bool {
        self.kind.starts_with("Scattered")
    }

    /// The size that its kind names.
    pub fn bytes(&self) -> u8 {
        self.kind.trim_matches(|c: char| !c.is_ascii_digit()).parse().unwrap_or(0)
    }
}

impl<'t, 'a> Described<'t, 'a> {
    pub fn new(instruction: &'t Instruction<'a>) -> Result<Self> {
        let record = instruction.record;
        let text = record.string("AsmString")?.replace("$cond", "?");
        let (mnemonic, operands) = text.split_at(text.find(['$', '*']).unwrap_or(text.len()));
        let printed = operands.split(',').filter(|name| !name.is_empty()).map(|name| {
            let name = name.trim().trim_start_matches(['*', '$']);
            let operand = instruction.operands.iter().find(|operand| operand.name == name);
            let operand = operand.ok_or_else(|| record.error(format!("'{record}' has no operand ${name}")))?;
            let members = operand.record.dag("MemberList").ok().filter(|members| members.len() == 1);
            let only = members.and_then(|members| members.arg(0)?.value.as_def());
            let fixed = only.map(|register| register.int("HWEncoding")).transpose()?;
            Ok(Printed { operand, kind: operand.record.string("Kind")?, fixed })
        });
        let start = if record.bit("NeedsVexWord").unwrap_or(false) { "{vex} " } else { "" };
        Ok(Described {
            instruction,
            att: start.to_owned() + &variant(mnemonic.trim(), 0),
            intel: start.to_owned() + &variant(mnemonic.trim(), 1),
            is_indirect: operands.starts_with('*'),
            printed: printed.collect::<Result<_>>()?,
        })
    }

    pub fn is_pseudo(&self) -> bool {
        self.att.is_empty()
    }

    /// The printed operand of this name.
    pub fn find(&self, name: &str) -> Option<&Printed<'t, 'a>> {
        self.printed.iter().find(|printed| printed.operand.name == name)
    }

    pub fn flag(&self, field: &str) -> bool {
        self.instruction.record.bit(field).unwrap_or(false)
    }
}

/// Picks one side of each `{att|intel}`.
fn variant(text: &str, side: usize) -> String {
    let parts = text.split(['{', '}']).enumerate();
    parts.map(|(index, part)| if index % 2 == 0 { part } else { part.split('|').nth(side).unwrap_or("") }).collect()
}

pub fn table(described: &[Described]) -> String {
    // Few operand lists differ, so each is written once.
    let mut lists: Vec<String> = Vec::new();
    let mut rows = String::new();
    for entry in described {
        let list: String = entry.printed.iter().map(slot).collect();
        let index = lists.iter().position(|known| *known == list).unwrap_or_else(|| {
            lists.push(list);
            lists.len() - 1
        });
        let (att, intel, indirect, variant) = (&entry.att, &entry.intel, entry.is_indirect, entry.flag("IsVariant"));
        _ = writeln!(rows, "    syntax({att:?}, {intel:?}, {index}, {indirect}, {variant}),");
    }
    let lists: String = lists.iter().map(|list| format!("    &[{list}],\n")).collect();
    let count = described.len();
    format!("static OPERAND_LISTS: &[&[Slot]] = &[\n{lists}];\nstatic SYNTAX: [Syntax; {count}] = [\n{rows}];\n")
}

fn slot(printed: &Printed) -> String {
    let field = match printed.operand.name {
        "reg" => "Reg".into(),
        "rm" | "plus" => "Rm".into(),
        "vvvv" => "Vvvv".into(),
        "imm" | "rel" => "Immediate".into(),
        "is4" => "Is4".into(),
        _ => format!("Fixed({})", printed.fixed.unwrap_or(0) % 32),
    };
    format!("Slot {{ kind: Kind::{}, field: Field::{field} }}, ", printed.kind)
}
