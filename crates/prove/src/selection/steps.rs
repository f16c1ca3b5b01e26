//! Carries out the steps of a rule on terms, and holds what they do to what the source does.

use gisel_mir::Type;
use gisel_rules::formula::{Gate, Input};
use gisel_rules::meaning::{Meaning, Slot, Typed};
use gisel_rules::selection::{Binding, Root, Step, parts_of};
use gisel_rules::target::{flag, listed, text};
use gisel_tablegen::Record;

use super::claim::{Claim, Encoded, Obstacle, Operand, Text, Value, WideBits, type_named, uncheckable};
use super::generic::{typed, typed_value};
use super::wide::{Wide, Wires};
use crate::term::Bits;

/// A register that is about to be defined.
#[derive(Clone, Copy)]
enum Destination {
    Result(usize),
    Temporary(usize),
}

/// What the steps so far have pushed and done.
#[derive(Default)]
struct Machine<'g> {
    defs: Vec<(Destination, Type)>,
    inputs: Vec<Operand<'g>>,
    results: Vec<(usize, Value<'g>)>,
    temporaries: Vec<(usize, Value<'g>)>,
    load_count: usize,
    store_count: usize,
}

impl<'g, 'r> Claim<'g, 'r> {
    pub(super) fn run_steps(&mut self, wanted: &[Value<'g>]) -> Encoded<()> {
        let (graph, mut machine) = (self.graph, Machine::default());
        for &step in &self.rule.steps {
            let operand = match step {
                Step::Named(name) => self.take_named(name)?,
                Step::Complex(name) => {
                    let Some(Binding::Complex(number)) = self.rule.found.binding(name) else {
                        unreachable!("it is complex")
                    };
                    for part in parts_of(self.rule.found.complex[number].1)? {
                        machine.inputs.push(self.named(&format!("{name}.{}", part.name))?);
                    }
                    continue;
                }
                Step::ComplexPart(number, part) => {
                    let found = &self.rule.found;
                    let whole = found.bindings.iter().find(|it| matches!(it.1, Binding::Complex(own) if own == number));
                    self.named(&format!(
                        "{}.{}",
                        whole.map_or("_", |it| it.0),
                        parts_of(found.complex[number].1)?[part].name
                    ))?
                }
                Step::Physical(register) => return uncheckable(format!("it reads {register}")),
                Step::InvariantAccess | Step::Access | Step::Pin | Step::StopIfUnused(_) => continue,
                Step::Result(index) => {
                    machine.defs.push((Destination::Result(index), wanted[index].ty));
                    continue;
                }
                Step::NewTemporary(number, ty) => {
                    machine.defs.push((Destination::Temporary(number), self.type_of(ty)?));
                    continue;
                }
                Step::Temporary(number) => {
                    let found = machine.temporaries.iter().find(|it| it.0 == number).expect("it is built first");
                    Operand::Register(found.1.clone())
                }
                Step::Int(number) => Operand::Number(graph.constant(64, number as u128)),
                Step::NoRegister => Operand::Register(self.no_register()),
                Step::ToImmediate => Operand::Number(self.number(&machine.inputs.pop().expect("it was pushed"))?),
                Step::Transform(transform) => {
                    self.transform(transform, machine.inputs.pop().expect("it was pushed"))?
                }
                Step::Build { instruction, .. } => {
                    self.build(instruction, &mut machine)?;
                    continue;
                }
            };
            machine.inputs.push(operand);
        }
        for (index, found) in &machine.results {
            let what = if wanted.len() == 1 { "the result".into() } else { format!("result {index}") };
            self.require_value(&what, &wanted[*index], &found.bits);
        }
        self.require_effects(&machine);
        Ok(())
    }

    fn require_effects(&mut self, machine: &Machine) {
        let (graph, never) = (self.graph, self.graph.truth(false));
        let loads = self.accesses.iter().filter(|access| access.loaded.is_some()).count();
        let stores = self.accesses.iter().filter(|access| access.stored.is_some()).count();
        self.require("it leaves out a load", graph.truth(machine.load_count >= loads));
        self.require("it leaves out a store", graph.truth(machine.store_count >= stores));
        let [wanted, found] = [self.source.branch, self.result.branch].map(|branch| branch.unwrap_or(never));
        self.require_same("whether it branches differs".into(), wanted, found, never);
        for (index, wanted) in self.wanted_flags.clone().into_iter().enumerate() {
            if let Some(wanted) = wanted {
                let what = format!("the flag {} differs", self.selection.library.flags[index]);
                self.require_same(what, wanted, self.flags[index], never);
            }
        }
    }

    fn transform(&mut self, transform: Record, operand: Operand<'g>) -> Encoded<Operand<'g>> {
        if text(transform, "Formula").is_empty() {
            return uncheckable(format!("`{}` is written in Rust", text(transform, "XFormFunction")));
        }
        let formula = self.selection.transform_formula(transform)?;
        Ok(self.run_formula(&formula, &[("imm", operand.clone()), ("reg", operand)])?.remove(0))
    }

    pub(super) fn read_slot(&self, operand: &Operand<'g>, slot: Slot) -> Encoded<WideBits<'g>> {
        Ok(match (operand, slot) {
            (Operand::Register(value), Slot::Register { bits, .. }) => self.read(value, bits),
            (&Operand::Either(bits, _), Slot::Register { bits: width @ ..=64, .. }) => bits.zext(width).into(),
            (&Operand::Number(bits), Slot::Number) => bits.into(),
            (Operand::Register(value), Slot::Either) => {
                Wide(vec![self.read(value, 64).scalar(), self.graph.truth(true)])
            }
            (&Operand::Number(bits), Slot::Either) => Wide(vec![bits, self.graph.truth(false)]),
            (&Operand::Either(bits, is_register), Slot::Either) => Wide(vec![bits, is_register]),
            (Operand::Block, Slot::Block) => self.graph.constant(64, 0).into(),
            _ => return uncheckable("it mixes up a register and an immediate".into()),
        })
    }

    pub(super) fn require_still_there(&mut self, inputs: &[Operand<'g>]) {
        let replaces_root = matches!(self.rule.root, Root::Instruction(_));
        let is_gone =
            |it: &Operand| matches!(it, Operand::Register(it) if it.is_absorbed || it.is_root && replaces_root);
        self.require("it reads a value that it replaces", self.graph.truth(!inputs.iter().any(is_gone)));
    }

    /// Unless `owner` allows otherwise, an operand of a register class must be a register, and of that class's bank.
    fn require_register(&mut self, owner: Record, class: Record, operand: &Operand<'g>) -> Encoded<()> {
        if !matches!(Slot::of(class), Slot::Register { .. }) {
            return Ok(());
        }
        let is_register = match operand {
            Operand::Register(value) => !value.is_none,
            &Operand::Either(_, is_register) => is_register,
            _ => return Ok(()),
        };
        if !flag(owner, "AllowsAbsent") {
            self.require(format!("an operand of {class} may be no register"), is_register);
        }
        if let Operand::Register(value @ Value { is_part: false, .. }) = operand {
            let types = listed(class, "RegTypes").map(type_named).collect::<Result<Vec<_>, _>>()?;
            let has_bank = types.is_empty() || types.iter().any(|ty| ty.bank() == value.ty.bank());
            self.require(format!("{class} cannot hold an {}", value.ty), self.graph.truth(has_bank));
        }
        Ok(())
    }

    fn build(&mut self, record: Record<'r>, machine: &mut Machine<'g>) -> Encoded<()> {
        let (defs, inputs) = (std::mem::take(&mut machine.defs), std::mem::take(&mut machine.inputs));
        self.require_still_there(&inputs);
        let values = match (record.name(), &inputs[..]) {
            ("COPY", [source]) => vec![self.read(&self.register(source)?, defs[0].1.bits())],
            ("IMPLICIT_DEF", _) => vec![self.unknown_lanes(defs[0].1)],
            _ => self.execute(record, &defs, &inputs, machine)?,
        };
        let mut names = Vec::new();
        for (&(destination, ty), bits) in defs.iter().zip(values) {
            let (name, list, number) = match destination {
                Destination::Result(index) => (format!("%result{index}"), &mut machine.results, index),
                Destination::Temporary(number) => (format!("%t{number}"), &mut machine.temporaries, number),
            };
            names.push(format!("{name}:_({ty})"));
            list.push((number, self.value(ty, bits, Text::of(name))));
        }
        self.result.lines.push(Text::instruction(&names, record.name(), &inputs));
        Ok(())
    }

    fn execute(
        &mut self,
        record: Record<'r>,
        defs: &[(Destination, Type)],
        inputs: &[Operand<'g>],
        machine: &mut Machine<'g>,
    ) -> Encoded<Vec<WideBits<'g>>> {
        let (graph, instruction) =
            (self.graph, self.selection.target.instruction(record).expect("it is an instruction"));
        let types = defs.iter().map(|def| typed_value(def.1)).chain(inputs.iter().map(typed));
        let types: Vec<Typed> = types.filter(|_| flag(record, "isPreISelOpcode")).collect();
        let Some(meaning) = Meaning::of(&self.selection.library, instruction, &types)? else {
            return uncheckable(format!("{record} has no meaning"));
        };
        if inputs.len() != meaning.inputs.len() {
            return uncheckable(format!("{record} takes {} inputs, not {}", meaning.inputs.len(), inputs.len()));
        }
        let classes = instruction.uses().iter().flat_map(|operand| {
            let class = move |part: usize| operand.parts.get(part).map_or(operand.record, |it| it.record);
            (0..operand.width()).map(move |part| (operand.record, class(part)))
        });
        for ((owner, class), input) in classes.zip(inputs) {
            self.require_register(owner, class, input)?;
        }
        let stores = !meaning.effects.stores.is_empty();
        let (circuit, roots) = (&meaning.circuit, [meaning.outputs(), meaning.loads(), vec![meaning.accepts]].concat());
        let wires = Wires::run(circuit, &roots, graph.truth(false), |wire, wires| match circuit.gate(wire) {
            &Gate::Input(Input::Operand(index)) => self.read_slot(&inputs[index], meaning.inputs[index]),
            &Gate::Input(Input::Flag(flag)) => Ok(self.flags[flag].into()),
            Gate::Load => self.load(record, stores, wires.scalar(circuit.args(wire)[0]), circuit.width(wire), machine),
            _ => Ok::<_, Obstacle>(Wide::from_fn(circuit.width(wire), |width| graph.variable(width))),
        })?;
        self.require(format!("{record} cannot encode its immediates"), wires.scalar(meaning.accepts));
        for &(address, value) in &meaning.effects.stores {
            self.store(record, wires.scalar(address), wires.get(value), machine)?;
        }
        if let Some(fault) = meaning.fault {
            self.require(format!("{record} faults"), !wires.scalar(fault));
        }
        if let Some(branch) = meaning.branch {
            self.result.branch = Some(self.result.branch.unwrap_or(graph.truth(false)) | wires.scalar(branch));
        }
        if meaning.writes_flags {
            let flags = meaning.effects.flags.iter();
            self.flags = flags.map(|flag| flag.map_or_else(|| graph.variable(1), |wire| wires.scalar(wire))).collect();
        }
        let written = defs.iter().zip(&meaning.results).map(|(def, &(slot, wire))| {
            let clears_rest = matches!(slot, Slot::Register { clears_rest: true, .. });
            wires.get(wire).resize(def.1.bits(), |width| {
                if clears_rest { graph.constant(width, 0) } else { graph.variable(width) }
            })
        });
        Ok(written.collect())
    }

    /// What an instruction must do to stand for the access of the source with this number.
    fn require_access(&mut self, record: Record, number: usize, address: Bits<'g>) -> Encoded<()> {
        let (wanted, facts) = (self.accesses[number].address, self.accesses[number].facts.clone());
        self.require_same("the address differs".into(), wanted, address, self.graph.truth(false));
        let permits = self.ask_about_access(record, "Permits", &facts)?;
        self.require(format!("{record} does not permit this alignment or ordering"), permits);
        Ok(())
    }

    /// `stores` says that the same instruction does.
    fn load(
        &mut self,
        record: Record,
        stores: bool,
        address: Bits<'g>,
        width: u32,
        machine: &mut Machine,
    ) -> Encoded<WideBits<'g>> {
        let (graph, all) = (self.graph, self.accesses.iter().enumerate());
        let found = all.clone().filter_map(|(number, it)| Some((number, it.loaded.clone()?))).nth(machine.load_count);
        machine.load_count += 1;
        let Some((number, loaded)) = found else {
            // An exchange can stand for an atomic store.
            let is_stored = |access: &super::claim::Access<'g>| {
                let has_size = access.stored.as_ref().is_some_and(|stored| stored.bits.width() == width);
                graph.truth(has_size && stores) & access.address.equals(address) & !access.facts[3].is_zero()
            };
            let is_harmless = graph.any(all.map(|(_, access)| is_stored(access)));
            self.require(format!("{record} makes a load that the source does not"), is_harmless);
            return Ok(Wide::from_fn(width, |width| graph.variable(width)));
        };
        self.require_access(record, number, address)?;
        // Nothing can tell if a plain load leaves out its last bytes.
        let is_narrowed = graph.truth(width < loaded.width()) & self.accesses[number].is_plain;
        let what = format!("{record} loads {width} bits, and the source {}", loaded.width());
        self.require(what, graph.truth(width == loaded.width()) | is_narrowed);
        Ok(loaded.resize(width, |width| graph.variable(width)))
    }

    fn store(&mut self, record: Record, address: Bits<'g>, bits: &WideBits<'g>, machine: &mut Machine) -> Encoded<()> {
        let all = self.accesses.iter().enumerate();
        let found = all.filter_map(|(number, it)| Some((number, it.stored.clone()?))).nth(machine.store_count);
        machine.store_count += 1;
        let Some((number, stored)) = found else {
            self.require(format!("{record} makes a store that the source does not"), self.graph.truth(false));
            return Ok(());
        };
        self.require_access(record, number, address)?;
        if bits.width() == stored.bits.width() {
            self.require_value("what is stored", &stored, bits);
        } else {
            let what = format!("{record} stores {} bits, and the source {}", bits.width(), stored.bits.width());
            self.require(what, self.graph.truth(false));
        }
        Ok(())
    }
}
