//! What an instruction does: its `Meaning` and those of its operands, as one circuit.

use gisel_tablegen::{Record, Result};

use crate::formula::{BitOp, Circuit, Effects, Gate, Input, Library, Lowering, Value, Wire, fault};
use crate::target::{Instruction, Operand, flag, text};

/// The names of the inputs in order, and of the results.
const INPUTS: [&str; 6] = ["a", "b", "c", "d", "e", "f"];
const RESULTS: [&str; 3] = ["r", "r2", "r3"];
const EFFECTS: [&str; 3] = ["memory", "fault", "branch"];

/// What one operand in MIR is.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Slot {
    /// The low `bits` of a register. Writing it makes the bits above zero if it `clears_rest`, and else undefined.
    Register {
        bits: u32,
        clears_rest: bool,
    },
    Number,
    Block,
    /// A register of 64 bits, a number or a constant address. A 65th bit says whether it is a register.
    Either,
}

/// The type of an operand of a generic instruction, whose record cannot know it.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum Typed {
    Value { bits: u32, lane_bits: u32, is_float: bool },
    Number,
}

#[derive(Debug, Clone)]
pub struct Meaning {
    pub circuit: Circuit,
    pub inputs: Vec<Slot>,
    /// A value is at least as wide as its slot says. It is wider if it speaks of the rest of the register.
    pub results: Vec<(Slot, Wire)>,
    /// The instruction can be encoded with these immediates.
    pub accepts: Wire,
    pub effects: Effects,
    /// The flags that the effects do not give are then undefined.
    pub writes_flags: bool,
    pub fault: Option<Wire>,
    pub branch: Option<Wire>,
}

impl Slot {
    pub fn of(record: Record) -> Slot {
        let class = record.get("RegClass").and_then(|class| class.as_def()).unwrap_or(record);
        match class.get("ValueBits").and_then(|bits| bits.to_int()) {
            Some(bits) => Slot::Register { bits: bits as u32, clears_rest: flag(class, "ClearsRest") },
            None if record.name() == "unknown" || record.is_a("AddressOperand") => Slot::Either,
            None if record.def("Type").is_ok_and(|ty| ty.name() == "OtherVT") => Slot::Block,
            None => Slot::Number,
        }
    }

    /// What a formula sees of the input with this number, by the endings of its names.
    pub fn values(self, lowering: &mut Lowering, index: usize) -> Vec<(&'static str, Value)> {
        match self {
            Slot::Register { bits, .. } => vec![("", Value::Bits(lowering.input(Input::Operand(index), bits)))],
            Slot::Number | Slot::Block => vec![("", Value::Number(lowering.input(Input::Operand(index), 64)))],
            Slot::Either => {
                let whole = lowering.input(Input::Operand(index), 65);
                let (value, is_register) = (lowering.circuit.slice(whole, 0, 64), lowering.circuit.slice(whole, 64, 1));
                vec![("", Value::Number(value)), (".is_register", Value::Bits(is_register))]
            }
        }
    }
}

impl Meaning {
    /// `None` if the record has no meaning. `types` are those of a generic instruction's results and inputs.
    pub fn of(library: &Library, instruction: &Instruction, types: &[Typed]) -> Result<Option<Meaning>> {
        let record = instruction.record;
        if text(record, "Meaning").is_empty() {
            return Ok(None);
        }
        let wrong = |problem| fault(record, "Meaning", problem);
        let mut reader = Reader { lowering: Lowering::new(library), inputs: Vec::new(), accepts: Vec::new() };
        let mut values = Vec::new();
        for (index, operand) in instruction.uses().iter().enumerate() {
            let ty = types.get(instruction.def_count + index).copied();
            for (name, value) in reader.operand(operand, ty)? {
                let position = INPUTS.get(values.len()).copied().unwrap_or(name);
                for name in [position, name] {
                    reader.lowering.bind(name, value);
                    reader.describe(name, ty);
                    if let Value::Memory { bits, .. } = value {
                        reader.lowering.bind(&format!("{name}.bits"), Value::Known(bits.into()));
                    }
                }
                values.push(value);
            }
        }
        let slots: Vec<Slot> = (instruction.defs().iter().enumerate())
            .map(|(index, def)| types.get(index).map_or(Slot::of(def.record), |&ty| slot_of(ty)))
            .collect();
        for (index, (&slot, name)) in slots.iter().zip(RESULTS).enumerate() {
            if let Slot::Register { bits, .. } = slot {
                reader.lowering.bind(&format!("{name}.bits"), Value::Known(bits.into()));
            }
            reader.describe(name, types.get(index).copied());
        }
        let Reader { mut lowering, inputs, mut accepts } = reader;
        accepts.push(lowering.condition(text(record, "Accepts")).map_err(|it| fault(record, "Accepts", it))?);
        let accepts = accepts.into_iter().reduce(|all, more| lowering.circuit.binary(BitOp::And, all, more));
        lowering.statements(text(record, "Meaning")).map_err(wrong)?;

        let mut results = Vec::new();
        for (slot, name) in slots.into_iter().zip(RESULTS) {
            results.push((slot, result(&mut lowering, slot, name).map_err(wrong)?));
        }
        // So that one meaning serves a whole family, `r` goes to the memory operand if there is no result.
        if let Some(value) = lowering.lookup("memory").or(lowering.lookup("r").filter(|_| results.is_empty())) {
            for operand in values {
                if let Value::Memory { address, bits } = operand {
                    let stored = lowering.bits(value, bits).map_err(wrong)?;
                    lowering.effects.stores.push((address, stored));
                }
            }
        }
        let mut condition = |name| lowering.lookup(name).map(|value| lowering.truth(value)).transpose().map_err(wrong);
        let (fault, branch) = (condition("fault")?, condition("branch")?);
        if let Some(name) = lowering.unread().find(|name| !RESULTS.contains(name) && !EFFECTS.contains(name)) {
            return Err(wrong(format!("it sets '{name}', which nothing reads")));
        }
        let writes_flags = has_flags(&instruction.implicit_defs);
        let (accepts, Lowering { circuit, effects, .. }) = (accepts.expect("one was pushed"), lowering);
        let meaning = Meaning { circuit, inputs, results, accepts, effects, writes_flags, fault, branch };
        meaning.check_effects(instruction).map_err(wrong)?;
        Ok(Some(meaning))
    }

    /// Every wire that has an effect.
    pub fn outputs(&self) -> Vec<Wire> {
        let stores = self.effects.stores.iter().flat_map(|&(address, value)| [address, value]);
        let conditions = self.effects.flags.iter().chain([&self.fault, &self.branch]).flatten().copied();
        self.results.iter().map(|result| result.1).chain(stores).chain(conditions).collect()
    }

    pub fn loads(&self) -> Vec<Wire> {
        self.circuit.wires().filter(|&wire| *self.circuit.gate(wire) == Gate::Load).collect()
    }

    /// The passes go by the record's other fields, so those must own up to all that the meaning does.
    fn check_effects(&self, instruction: &Instruction) -> Result<(), String> {
        let (record, circuit) = (instruction.record, &self.circuit);
        let reads_flags = circuit.wires().any(|wire| matches!(circuit.gate(wire), Gate::Input(Input::Flag(_))));
        // What can be made again anywhere reads only memory that never changes.
        let may_load = flag(record, "mayLoad") || flag(record, "isReMaterializable");
        let claims = [
            (reads_flags, has_flags(&instruction.implicit_uses), "reads the flags, which are not in Uses"),
            (self.effects.flags.iter().any(Option::is_some), self.writes_flags, "sets flags that are not in Defs"),
            (!self.loads().is_empty(), may_load, "loads without mayLoad"),
            (!self.effects.stores.is_empty(), flag(record, "mayStore"), "stores without mayStore"),
            (self.fault.is_some(), flag(record, "mayTrap"), "can fault without mayTrap"),
            (self.branch.is_some(), flag(record, "isTerminator"), "branches without isTerminator"),
        ];
        match claims.iter().find(|(does, declares, _)| *does && !declares) {
            Some((.., what)) => Err(format!("it {what}")),
            None => Ok(()),
        }
    }
}

fn has_flags(registers: &[Record]) -> bool {
    registers.iter().any(|register| register.is_a("FlagsRegister"))
}

fn slot_of(ty: Typed) -> Slot {
    match ty {
        Typed::Value { bits, .. } => Slot::Register { bits, clears_rest: false },
        Typed::Number => Slot::Number,
    }
}

/// A value that is narrower than its slot is filled with zeros.
fn result(lowering: &mut Lowering, slot: Slot, name: &str) -> Result<Wire, String> {
    let (Slot::Register { bits, .. }, Some(value)) = (slot, lowering.lookup(name)) else {
        return Err(format!("it must set '{name}', which must be a register"));
    };
    let own = lowering.own_width(value).unwrap_or(bits);
    let wire = lowering.bits(value, own)?;
    Ok(lowering.circuit.resize(wire, own.max(bits), false))
}

struct Reader<'l> {
    lowering: Lowering<'l>,
    inputs: Vec<Slot>,
    accepts: Vec<Wire>,
}

impl Reader<'_> {
    fn describe(&mut self, name: &str, ty: Option<Typed>) {
        if let Some(Typed::Value { bits, lane_bits, is_float }) = ty {
            self.lowering.bind(&format!("{name}.bits"), Value::Known(bits.into()));
            self.lowering.bind(&format!("{name}.lane"), Value::Known(lane_bits.into()));
            self.lowering.bind(&format!("{name}.is_float"), Value::Truth(is_float));
        }
    }

    /// The one value of an operand, or those of its parts if it has no meaning as a whole.
    fn operand<'a>(&mut self, operand: &Operand<'a>, ty: Option<Typed>) -> Result<Vec<(&'a str, Value)>> {
        if operand.parts.is_empty() {
            return Ok(vec![(operand.name, self.single(operand.record, ty)?[0].1)]);
        }
        let (mut parts, mut names) = (Vec::new(), Vec::new());
        for part in &operand.parts {
            let (name, values) = (part.name.unwrap_or(operand.name), self.single(part.record, None)?);
            parts.push((name, values[0].1));
            names.extend(values.into_iter().map(|(ending, value)| (format!("{name}{ending}"), value)));
        }
        Ok(self.interpret(operand.record, &names)?.map_or(parts, |whole| vec![(operand.name, whole)]))
    }

    fn single(&mut self, record: Record, ty: Option<Typed>) -> Result<Vec<(&'static str, Value)>> {
        let slot = ty.map_or(Slot::of(record), slot_of);
        if matches!(slot, Slot::Register { bits: 0, .. }) {
            return Err(record.error("a meaning needs the class's ValueBits"));
        }
        let mut values = slot.values(&mut self.lowering, self.inputs.len());
        self.inputs.push(slot);
        let names: Vec<_> = values.iter().map(|&(ending, value)| (format!("imm{ending}"), value)).collect();
        values[0].1 = self.interpret(record, &names)?.unwrap_or(values[0].1);
        Ok(values)
    }

    /// Notes what the operand accepts, and gives its meaning if it has one.
    fn interpret(&mut self, record: Record, names: &[(String, Value)]) -> Result<Option<Value>> {
        let mut read = |field| match text(record, field) {
            "" => Ok(None),
            formula => self.lowering.value_with(names.into(), formula).map(Some).map_err(|it| fault(record, field, it)),
        };
        let (accepts, meaning) = (read("Accepts")?, read("Meaning")?);
        if let Some(accepts) = accepts {
            self.accepts.push(self.lowering.truth(accepts).map_err(|it| fault(record, "Accepts", it))?);
        }
        match (meaning, record.int("AccessBits").unwrap_or(0) as u32) {
            (Some(address), bits @ 1..) => {
                let address = self.lowering.bits(address, 64).map_err(|it| fault(record, "Meaning", it))?;
                Ok(Some(Value::Memory { address, bits }))
            }
            _ => Ok(meaning),
        }
    }
}
