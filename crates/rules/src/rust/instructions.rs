//! The tables of opcodes, registers and subtarget features.

use gisel_opcodes::Props;
use gisel_tablegen::{Record, Result};

use super::put;
use crate::Target;
use crate::target::{Instruction, OperandRef, flag, listed};

/// Register numbers are below this.
const REGISTER_COUNT: usize = 127;

const PROPS: &[(&str, Props)] = &[
    ("isCommutable", Props::COMMUTATIVE),
    ("mayLoad", Props::LOADS),
    ("mayStore", Props::STORES),
    ("hasSideEffects", Props::SIDE_EFFECTS),
    ("mayTrap", Props::MAY_TRAP),
    ("mayRaiseFPException", Props::FLOAT_ENVIRONMENT),
    ("isTerminator", Props::TERMINATOR),
    ("isBarrier", Props::BARRIER),
    ("isCall", Props::CALL.union(Props::NEEDS_FRAME)),
    ("isReMaterializable", Props::REMATERIALIZABLE),
    ("isPreISelOpcode", Props::GENERIC),
];

struct ValueClass<'a> {
    record: Record<'a>,
    numbers: Vec<usize>,
}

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
    let classes = value_classes(target)?;
    put!(
        out,
        "}}\n#[allow(clippy::wildcard_imports)]\npub static ISA: gisel_mir::Isa = {{\n    use gisel_mir::{{Constraint::*, *}};\n    Isa::new(&["
    );
    for instruction in instructions {
        let (name, shape) = (instruction.name(), shape(target, instruction, &classes)?);
        let (props, constraints) = (props(instruction).bits(), constraints(target, instruction)?);
        let uses = implicit(instruction, &instruction.implicit_uses, &classes)?;
        let defs = implicit(instruction, &instruction.implicit_defs, &classes)?;
        put!(
            out,
            "        InstrDesc {{ name: {name:?}, shape: Shape({shape:?}), props: Props::from_bits_retain({props:#x}),"
        );
        put!(out, "            constraints: &[{constraints}], implicit_uses: &[{uses}], implicit_defs: &[{defs}] }},");
    }
    put!(out, "    ], &{:?}, &[", register_names(target)?);
    for ValueClass { record, numbers } in &classes {
        let types: Vec<_> = listed(*record, "RegTypes").map(|ty| ty.name().to_uppercase()).collect();
        let (name, types, order) = (record.name(), types.join(", SimpleType::"), register_list(numbers));
        put!(out, "        const {{ ClassDesc::new({name:?}, &[SimpleType::{types}], &[{order}]) }},");
    }
    put!(out, "    ])\n}};");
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

/// The numbers of a class's registers. Any other record has none.
fn numbers_in<'a>(target: &Target<'a>, class: Record<'a>) -> Result<Vec<usize>> {
    let members = target.registers.class(class).into_iter().flat_map(|class| &class.members);
    members.map(|member| number_of(target.registers.all()[member.index()].record)).collect()
}

fn value_classes<'a>(target: &Target<'a>) -> Result<Vec<ValueClass<'a>>> {
    let records = target.records.defs_of("ValueClass");
    records.iter().map(|&record| Ok(ValueClass { record, numbers: numbers_in(target, record)? })).collect()
}

fn register_list(numbers: &[usize]) -> String {
    numbers.iter().map(|number| format!("PhysReg({number}), ")).collect()
}

/// The letters of `gisel_opcodes::Shape`. A part of an operand may be a register in one instruction and an address in
/// the next, and an access may follow.
fn shape<'a>(target: &Target<'a>, instruction: &Instruction<'a>, classes: &[ValueClass]) -> Result<String> {
    let mut letters = Vec::new();
    for operand in &instruction.operands {
        let numbers = numbers_in(target, operand.record)?;
        letters.push(match classes.iter().position(|class| class.numbers.iter().any(|it| numbers.contains(it))) {
            Some(class) => class.to_string(),
            None => "?".repeat(operand.width()),
        });
    }
    let (results, inputs) = letters.split_at(instruction.record.dag("OutOperandList")?.len());
    Ok(format!("{}={}?*", results.concat(), inputs.concat()))
}

fn props(instruction: &Instruction) -> Props {
    let stated = PROPS.iter().filter(|(field, _)| flag(instruction.record, field));
    let mut props: Props = stated.map(|entry| entry.1).collect();
    let (uses, defs) = (&instruction.implicit_uses, &instruction.implicit_defs);
    props.set(Props::READS_FLAGS, uses.iter().any(|register| register.is_a("FlagsRegister")));
    props.set(Props::WRITES_FLAGS, defs.iter().any(|register| register.is_a("FlagsRegister")));
    if uses.iter().chain(defs).any(|register| register.is_a("PartOfFrame")) {
        props |= Props::NEEDS_FRAME;
    }
    props
}

fn implicit(instruction: &Instruction, registers: &[Record], classes: &[ValueClass]) -> Result<String> {
    let mut numbers = Vec::new();
    for &register in registers.iter().filter(|register| !register.is_a("FlagsRegister")) {
        let number = number_of(register)?;
        if classes.iter().any(|class| class.numbers.contains(&number)) {
            let problem = format!("'{register}' cannot be implicit; make it an operand, in a class of its own");
            return Err(instruction.record.error(problem));
        }
        numbers.push(number);
    }
    Ok(register_list(&numbers))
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
    if let Some(extra) = features.get(u128::BITS as usize) {
        return Err(extra.error("a target can have at most 128 features"));
    }
    // A record can name only earlier ones, so one sweep closes the implications.
    let mut implied: Vec<u128> = Vec::new();
    let union = |implied: &[u128], owner, field| {
        let numbers = listed(owner, field).filter_map(|feature| features.iter().position(|&known| known == feature));
        numbers.filter_map(|number| implied.get(number)).fold(0, |bits, more| bits | more)
    };
    put!(out, "#[allow(non_upper_case_globals, dead_code)]\npub mod feature {{");
    for (number, &feature) in features.iter().enumerate() {
        implied.push(1 << number | union(&implied, feature, "Implies"));
        put!(out, "    pub const {feature}: gisel_mir::Features = {:#x};", 1u128 << number);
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
