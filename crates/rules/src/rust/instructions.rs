//! The tables of opcodes, registers and subtarget features.

use gisel_tablegen::{Record, Result};

use super::put;
use crate::Target;
use crate::target::{Instruction, OperandRef, flag, listed};

/// Register numbers are below this.
const REGISTER_COUNT: usize = 71;

const PROPS: &[(&str, &str)] = &[
    ("isCommutable", "COMMUTATIVE"),
    ("mayLoad", "LOADS"),
    ("mayStore", "STORES"),
    ("hasSideEffects", "SIDE_EFFECTS"),
    ("mayTrap", "MAY_TRAP"),
    ("mayRaiseFPException", "FLOAT_ENVIRONMENT"),
    ("isTerminator", "TERMINATOR"),
    ("isBarrier", "BARRIER"),
    ("isCall", "CALL"),
    ("needsFrame", "NEEDS_FRAME"),
    ("isReMaterializable", "REMATERIALIZABLE"),
    ("isPreISelOpcode", "GENERIC"),
];

/// The target's own instructions, in the order of their opcodes.
pub fn opcodes<'t, 'a>(target: &'t Target<'a>) -> Vec<&'t Instruction<'a>> {
    target.instructions().iter().filter(|instruction| !instruction.record.is_a("StandardPseudoInstruction")).collect()
}

/// The modules `op`, `reg` and `feature`, and the statics `ISA` and `SUBTARGETS`.
pub fn instructions(target: &Target) -> Result<String> {
    let mut out = String::new();
    let instructions = opcodes(target);
    put!(out, "#[allow(non_upper_case_globals, dead_code)]\npub mod op {{\n    pub use gisel_mir::op::*;");
    put!(out, "    use gisel_mir::Opcode;");
    for (number, instruction) in instructions.iter().enumerate() {
        put!(out, "    pub const {}: Opcode = Opcode::of_target({number});", instruction.name());
    }
    put!(out, "}}\n#[allow(non_upper_case_globals, dead_code)]\npub mod reg {{");
    for register in target.registers.all() {
        let number = number_of(register.record)?;
        put!(out, "    pub const {}: gisel_mir::PhysReg = gisel_mir::PhysReg({number});", register.name);
    }
    put!(out, "}}\npub static ISA: gisel_mir::Isa = {{\n    use gisel_mir::{{Constraint::*, *}};");
    put!(out, "    Isa {{ register_names: &{:?}, instructions: &[", register_names(target)?);
    for instruction in instructions {
        let (name, props, constraints) = (instruction.name(), props(instruction)?, constraints(target, instruction)?);
        put!(
            out,
            "        InstrDesc {{ name: {name:?}, props: Props::empty(){props}, constraints: &[{constraints}] }},"
        );
    }
    put!(out, "    ] }}\n}};");
    subtargets(target, &mut out)?;
    Ok(out)
}

pub(super) fn number_of(register: Record) -> Result<usize> {
    let number = usize::try_from(register.int("HWEncoding")?).ok().filter(|&number| number < REGISTER_COUNT);
    number.ok_or_else(|| register.error(format!("a register's number must be below {REGISTER_COUNT}")))
}

/// Each number is named after the register that holds the widest type.
fn register_names<'a>(target: &Target<'a>) -> Result<Vec<&'a str>> {
    let mut widest = vec![(0, ""); REGISTER_COUNT];
    let mut offer = |register: Record<'a>, bits| {
        let entry = &mut widest[number_of(register)?];
        if bits > entry.0 {
            *entry = (bits, register.string("AsmName")?);
        }
        Result::Ok(())
    };
    target.registers.all().iter().try_for_each(|register| offer(register.record, 1))?;
    for class in target.registers.classes() {
        let bits = class.types.iter().flatten().map(|&(_, ty)| target.types[ty].bits).max().unwrap_or(0);
        class.members.iter().try_for_each(|member| offer(target.registers.all()[member.index()].record, bits))?;
    }
    Ok(widest.into_iter().map(|entry| entry.1).collect())
}

fn props(instruction: &Instruction) -> Result<String> {
    let record = instruction.record;
    let mut props: Vec<_> = PROPS.iter().filter(|(field, _)| flag(record, field)).map(|entry| entry.1).collect();
    for (registers, prop) in [(&instruction.implicit_uses, "READS_FLAGS"), (&instruction.implicit_defs, "WRITES_FLAGS")]
    {
        if let Some(other) = registers.iter().find(|register| !register.is_a("FlagsRegister")) {
            return Err(
                record.error(format!("'{other}' cannot be implicit; make it an operand, in a class of its own"))
            );
        }
        props.extend(registers.first().map(|_| prop));
    }
    Ok(props.iter().map(|prop| format!(".union(Props::{prop})")).collect())
}

/// The constraint of each operand, up to the last that has one.
fn constraints(target: &Target, instruction: &Instruction) -> Result<String> {
    let mut all = Vec::new();
    for (index, operand) in instruction.operands.iter().enumerate() {
        for part in 0..operand.width() {
            let place = OperandRef { operand: index, part };
            let class = target.registers.class(operand.parts.get(part).map_or(operand.record, |part| part.record));
            let fixed = match class.map(|class| &class.members[..]) {
                Some([only]) => Some(number_of(target.registers.all()[only.index()].record)?),
                _ => None,
            };
            let tie = instruction.ties.iter().find(|tie| tie.0 == place).map(|tie| tie.1);
            all.push(match (fixed, tie, instruction.early_clobbers.contains(&place)) {
                (Some(number), _, false) => format!("Fixed(PhysReg({number}))"),
                (Some(number), _, true) => format!("FixedEarly(PhysReg({number}))"),
                (None, Some(input), _) => format!("Tied({})", instruction.operands[input.operand].first + input.part),
                (None, None, true) => "Early".to_owned(),
                (None, None, false) => "Any".to_owned(),
            });
        }
    }
    all.truncate(all.iter().rposition(|constraint| constraint != "Any").map_or(0, |last| last + 1));
    Ok(all.join(", "))
}

fn subtargets(target: &Target, out: &mut String) -> Result<()> {
    let features = target.records.defs_of("SubtargetFeature");
    if let Some(extra) = features.get(u64::BITS as usize) {
        return Err(extra.error("a target can have at most 64 features"));
    }
    // A record can name only earlier ones, so one sweep closes the implications.
    let mut implied: Vec<u64> = Vec::new();
    let union = |implied: &[u64], owner, field| {
        let numbers = listed(owner, field).filter_map(|feature| features.iter().position(|&known| known == feature));
        numbers.filter_map(|number| implied.get(number)).fold(0, |bits, more| bits | more)
    };
    put!(out, "#[allow(non_upper_case_globals, dead_code)]\npub mod feature {{");
    for (number, &feature) in features.iter().enumerate() {
        implied.push(1 << number | union(&implied, feature, "Implies"));
        put!(out, "    pub const {feature}: u64 = {:#x};", 1u64 << number);
    }
    put!(out, "}}\npub static SUBTARGETS: gisel_codegen::Subtargets = gisel_codegen::Subtargets {{ features: &[");
    for (feature, implied) in features.iter().zip(&implied) {
        let name = feature.string("Name")?;
        put!(out, "    gisel_codegen::Feature {{ name: {name:?}, bit: feature::{feature}, implied: {implied:#x} }},");
    }
    put!(out, "], processors: &[");
    for processor in target.records.defs_of("Processor") {
        put!(out, "    ({:?}, {:#x}),", processor.string("Name")?, union(&implied, processor, "Features"));
    }
    put!(out, "] }};");
    Ok(())
}
