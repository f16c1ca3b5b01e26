//! The formulas in patterns, each with the names that it can see.

use gisel_tablegen::{Record, Result};

use super::Selection;
use super::matched::{Binding, Match};
use crate::formula::{Circuit, Gate, Input, Lowering, Value, Wire, fault};
use crate::meaning::Slot;
use crate::target::text;

/// What is known of an access, and the width of each fact. Sizes are in bits, and the alignment in bytes.
pub const ACCESS_FACTS: [(&str, u32); 7] = [
    ("size", 64),
    ("value_size", 64),
    ("align", 64),
    ("ordering", 64),
    ("is_volatile", 1),
    ("is_streaming", 1),
    ("is_update", 1),
];

pub struct Formula {
    pub circuit: Circuit,
    pub roots: Vec<Wire>,
}

impl Formula {
    pub fn inputs(&self) -> impl Iterator<Item = &Input> {
        let gates = self.circuit.cone(&self.roots).into_iter().map(|wire| self.circuit.gate(wire));
        gates.filter_map(|gate| if let Gate::Input(input) = gate { Some(input) } else { None })
    }

    pub fn reads_number(&self, name: &str) -> bool {
        self.inputs().any(|input| matches!(input, Input::Number(own) if own == name))
    }
}

/// One of the things that a `Matcher` or a `Builder` finds.
#[derive(Clone, Copy)]
pub struct Part<'a> {
    pub name: &'a str,
    pub slot: Slot,
}

pub fn parts_of(owner: Record) -> Result<Vec<Part>> {
    let parts =
        owner.dag("Parts")?.args().map(|arg| Some(Part { name: arg.name?, slot: Slot::of(arg.value.as_def()?) }));
    parts.collect::<Option<_>>().ok_or_else(|| owner.error("each part is an operand with a name"))
}

fn finish(lowering: Lowering, roots: Result<Vec<Wire>, String>, record: Record, field: &str) -> Result<Formula> {
    Ok(Formula { circuit: lowering.circuit, roots: roots.map_err(|problem| fault(record, field, problem))? })
}

fn condition(mut lowering: Lowering, record: Record, field: &str) -> Result<Formula> {
    let root = lowering.condition(text(record, field));
    finish(lowering, root.map(|root| vec![root]), record, field)
}

/// A register if the value is one, and else a number.
fn operand(lowering: &mut Lowering, value: Value) -> Result<Wire, String> {
    if let Value::Register(register) = value { Ok(register) } else { lowering.bits(value, 64) }
}

impl Selection<'_, '_> {
    /// A fragment's `Holds`, or an instruction's `Permits`.
    pub fn fact_formula(&self, record: Record, field: &str) -> Result<Formula> {
        let mut lowering = Lowering::new(&self.library);
        lowering.bind_input("imm", true, false);
        for (name, width) in ACCESS_FACTS {
            let wire = lowering.input(Input::Number(name.into()), width);
            lowering.bind(name, if width == 1 { Value::Bits(wire) } else { Value::Number(wire) });
        }
        condition(lowering, record, field)
    }

    /// The `Formula` of a transform.
    pub fn transform_formula(&self, record: Record) -> Result<Formula> {
        let mut lowering = Lowering::new(&self.library);
        lowering.bind_input("imm", true, false);
        lowering.bind_input("reg", false, true);
        let root = lowering.value(text(record, "Formula")).and_then(|value| operand(&mut lowering, value));
        finish(lowering, root.map(|root| vec![root]), record, "Formula")
    }

    fn with_names(&self, found: &Match) -> Result<Lowering<'_>> {
        let mut lowering = Lowering::new(&self.library);
        for &(name, binding) in &found.bindings {
            match binding {
                Binding::Value(_) => lowering.bind_input(name, false, true),
                Binding::Immediate(_) => lowering.bind_input(name, true, true),
                Binding::Literal(_) => lowering.bind_input(name, true, false),
                Binding::Complex(number) if found.complex[number].1.is_a("Matcher") => {
                    for part in parts_of(found.complex[number].1)? {
                        let (name, is_register) =
                            (format!("{name}.{}", part.name), matches!(part.slot, Slot::Register { .. }));
                        lowering.bind_input(&name, part.slot == Slot::Number, is_register);
                    }
                }
                Binding::Complex(_) | Binding::ComplexPart(..) => {}
            }
        }
        Ok(lowering)
    }

    pub fn where_formula(&self, record: Record, found: &Match) -> Result<Formula> {
        condition(self.with_names(found)?, record, "Where")
    }

    /// A root for each part that a case gives.
    pub fn parts_formula(&self, case: Record, found: &Match) -> Result<Formula> {
        let (parts, texts) = (parts_of(case.def("Owner")?)?, case.strings("PartFormulas")?);
        if parts.len() != texts.len() {
            return Err(case.error(format!("expected {} parts, but found {}", parts.len(), texts.len())));
        }
        let mut lowering = self.with_names(found)?;
        let roots = parts.iter().zip(texts).map(|(part, text)| {
            let value = lowering.value(text)?;
            match part.slot {
                Slot::Register { .. } => lowering.register(value),
                Slot::Number => lowering.bits(value, 64),
                Slot::Either | Slot::Block => operand(&mut lowering, value),
            }
        });
        let roots = roots.collect();
        finish(lowering, roots, case, "the parts")
    }

    /// The `Promise` or the `Bounds` of a matcher. Its inputs are the parts, by number, and then the value.
    pub fn promise_formula(&self, owner: Record, field: &str) -> Result<Formula> {
        let (mut lowering, parts) = (Lowering::new(&self.library), parts_of(owner)?);
        for (index, part) in parts.iter().enumerate() {
            for (ending, value) in part.slot.values(&mut lowering, index) {
                lowering.bind(&format!("{}{ending}", part.name), value);
            }
        }
        if field == "Promise" {
            let value = lowering.input(Input::Operand(parts.len()), owner.def("Subject")?.int("Size")? as u32);
            lowering.bind("value", Value::Bits(value));
        }
        condition(lowering, owner, field)
    }
}
