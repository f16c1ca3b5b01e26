//! One instruction with its registers and immediates chosen, and the values that it is run on.

use gisel_mir::interpret::Random;
use gisel_mir::{FloatFormat, low_mask};
use gisel_prove::selection::{Inputs, execute};
use gisel_rules::Target;
use gisel_rules::formula::{Gate, Wire};
use gisel_rules::meaning::{Meaning, Slot};
use gisel_rules::target::{Instruction, OperandRef, text};

use crate::machine::{ARENA, Machine, State};

#[derive(Clone, Copy)]
enum Operand {
    Register(u8),
    Number(i64),
    /// So many bytes into the arena.
    Address(i64),
    Block,
}

pub struct Subject<'s> {
    machine: &'s Machine,
    instruction: &'s Instruction<'s>,
    meaning: &'s Meaning,
    results: Vec<u8>,
    inputs: Vec<Operand>,
    flags: Vec<bool>,
}

fn immediate(random: &mut Random) -> i64 {
    let run = |random: &mut Random, size: u32| {
        let ones = low_mask(1 + random.below(size)) as u64;
        (0..64).step_by(size as usize).fold(0, |all, start| all | ones << start).rotate_left(random.below(size))
    };
    match random.below(8) {
        0 | 1 => random.below(4).into(),
        2 => random.below(16).into(),
        3 => i64::from(random.below(130)) - 65,
        4 => random.integer(12) as i64 * random.pick(&[1, -1, 16, 4096]),
        5 => (random.integer(32) as i32 as i64) << 16 | i64::from(random.below(4)),
        6 => {
            let size = random.pick(&[2, 4, 8, 16, 32, 64]);
            run(random, size) as i64
        }
        _ => random.integer(64) as i64 >> random.pick(&[0, 32, 48, 56]),
    }
}

fn number(bytes: &[u8]) -> u64 {
    bytes.iter().take(8).rev().fold(0, |number, &byte| number << 8 | u64::from(byte))
}

impl<'s> Subject<'s> {
    pub fn new(
        machine: &'s Machine,
        target: &Target<'s>,
        instruction: &'s Instruction<'s>,
        meaning: &'s Meaning,
        random: &mut Random,
    ) -> Self {
        let flags = machine.flag_bits.iter().map(|_| random.one_in(2)).collect();
        let mut subject = Subject { machine, instruction, meaning, results: Vec::new(), inputs: Vec::new(), flags };
        for _ in 0..100_000 {
            subject.choose_operands(target, random);
            if subject.compute(&[meaning.accepts], &State::new(0), false)[0] == [1] {
                return subject;
            }
        }
        panic!("{} accepts no operands", instruction.name());
    }

    fn choose_operands(&mut self, target: &Target<'s>, random: &mut Random) {
        let (mut chosen, mut free): (Vec<(OperandRef, Operand)>, _) = (Vec::new(), self.machine.registers.to_vec());
        for (index, operand) in self.instruction.operands.iter().enumerate() {
            for part in 0..operand.width() {
                let (place, record) = (
                    OperandRef { operand: index, part },
                    operand.parts.get(part).map_or(operand.record, |it| it.record),
                );
                let members = target.registers.class(record).into_iter().flat_map(|class| &class.members);
                let numbers: Vec<u8> = members
                    .map(|it| target.registers.all()[it.index()].record.int("HWEncoding").unwrap() as u8)
                    .collect();
                let tie = self.instruction.ties.iter().find(|tie| tie.1 == place);
                let mut take = |is_allowed: &dyn Fn(&u8) -> bool| {
                    Operand::Register(free.remove(free.iter().position(is_allowed).unwrap()))
                };
                let operand = match (Slot::of(record), tie, &numbers[..]) {
                    (_, Some(tie), _) => chosen.iter().find(|earlier| earlier.0 == tie.0).unwrap().1,
                    (_, _, &[only]) => Operand::Register(only),
                    (Slot::Register { .. }, ..) => take(&|number| numbers.contains(number)),
                    (Slot::Either, ..) if record.is_a("AddressOperand") => Operand::Address(random.below(5000).into()),
                    (Slot::Either, ..) if random.one_in(2) => take(&|&number| number < 32),
                    (Slot::Either, ..) => Operand::Number(immediate(random) as i32 as i64),
                    (Slot::Number, ..) => Operand::Number(immediate(random)),
                    (Slot::Block, ..) => Operand::Block,
                };
                chosen.push((place, operand));
            }
        }
        let (results, inputs) = chosen.split_at(self.instruction.def_count);
        self.results = results
            .iter()
            .map(|it| if let Operand::Register(number) = it.1 { number } else { unreachable!() })
            .collect();
        self.inputs = inputs.iter().map(|input| input.1).collect();
    }

    pub fn code(&self) -> String {
        format!("{}\n    {}", self.machine.write_flags(&self.flags), self.text())
    }

    /// The instruction as MIR.
    fn text(&self) -> String {
        let results: Vec<_> = self.results.iter().map(|&number| self.machine.register_name(number)).collect();
        let inputs = self.inputs.iter().map(|input| match *input {
            Operand::Register(number) => self.machine.register_name(number),
            Operand::Number(number) => number.to_string(),
            Operand::Address(offset) => format!("@arena + {offset}"),
            Operand::Block => "%bb.1".into(),
        });
        let equals = if results.is_empty() { "" } else { " = " };
        format!("{}{equals}{} {}", results.join(", "), self.instruction.name(), inputs.collect::<Vec<_>>().join(", "))
    }

    fn compute(&self, roots: &[Wire], state: &State, undefined: bool) -> Vec<Vec<u8>> {
        let operands = self.inputs.iter().zip(&self.meaning.inputs).map(|(input, &slot)| match *input {
            Operand::Register(number) if slot == Slot::Either => [state.register(number), &[1]].concat(),
            Operand::Register(number) => state.register(number).to_vec(),
            Operand::Number(number) => number.to_le_bytes().into(),
            Operand::Address(offset) => (ARENA as i64 + offset).to_le_bytes().into(),
            Operand::Block => Vec::new(),
        });
        let memory =
            |address: u64| state.memory().get(address.wrapping_sub(ARENA) as usize..).unwrap_or_default().to_vec();
        execute(
            self.meaning,
            roots,
            &Inputs { operands: &operands.collect::<Vec<_>>(), flags: &self.flags, memory: &memory, undefined },
        )
    }

    fn registers(&self) -> impl Iterator<Item = u8> {
        self.inputs.iter().filter_map(|input| if let Operand::Register(number) = *input { Some(number) } else { None })
    }

    /// Random and edge values on which the meaning does not fault, if some are found.
    pub fn state(&self, function: usize, random: &mut Random) -> Option<State> {
        let mut states = std::iter::repeat_with(|| self.any_state(function, random)).take(200);
        states.find(|state| self.meaning.fault.is_none_or(|fault| self.compute(&[fault], state, false)[0] == [0]))
    }

    fn any_state(&self, function: usize, random: &mut Random) -> State {
        let (circuit, mut state) = (&self.meaning.circuit, State::new(function));
        let is_leaf = |wire: Wire| matches!(circuit.gate(wire), Gate::Input(_) | Gate::Load);
        let pieces =
            circuit.wires().filter(|&wire| is_leaf(wire) || matches!(circuit.args(wire), &[whole] if is_leaf(whole)));
        let mut widths: Vec<u32> =
            pieces.map(|wire| circuit.width(wire)).filter(|width| [8, 16, 32, 64].contains(width)).collect();
        widths.push(64);
        let (width, has_floats) =
            (random.pick(&widths), circuit.wires().any(|wire| matches!(circuit.gate(wire), Gate::Float(_))));
        let format =
            [FloatFormat::Half, FloatFormat::Single, FloatFormat::Double].into_iter().find(|it| it.bits() == width);
        let format = format.filter(|_| random.one_in(2) || has_floats && !random.one_in(4));
        let mut earlier = Vec::new();
        let mut fill = |bytes: &mut [u8], random: &mut Random| {
            if earlier.len() < bytes.len() || !random.one_in(6) {
                let mut lane = || format.map_or(random.integer(width), |format| random.float(format));
                earlier =
                    (0..512 / width).flat_map(|_| lane().to_le_bytes().into_iter().take(width as usize / 8)).collect();
            }
            bytes.copy_from_slice(&earlier[..bytes.len()]);
        };
        self.results
            .iter()
            .copied()
            .chain(self.registers())
            .for_each(|number| fill(state.register_mut(number), random));
        self.machine.flag_bits.iter().zip(&self.flags).filter(|flag| *flag.1).for_each(|(&bit, _)| state.set_flag(bit));

        let loaded = self.meaning.loads().into_iter().map(|load| circuit.args(load)[0]);
        if let Some(address) = loaded.chain(self.meaning.effects.stores.iter().map(|store| store.0)).next() {
            let needs_alignment = text(self.instruction.record, "Permits").contains("align");
            let start = if needs_alignment { 64 } else { 64 + random.below(16) as usize };
            state.memory_mut().fill(0xA5);
            fill(&mut state.memory_mut()[start..start + 64], random);
            state = self.aimed(&state, address, ARENA + start as u64);
        }
        state
    }

    /// `state`, with a register moved so that `address` comes to `wanted`.
    fn aimed(&self, state: &State, address: Wire, wanted: u64) -> State {
        let address_in = |state: &State| number(&self.compute(&[address], state, false)[0]);
        let moved = |register: u8| {
            let (mut moved, base) = (state.clone(), number(state.register(register)));
            moved
                .register_mut(register)
                .copy_from_slice(&base.wrapping_add(wanted.wrapping_sub(address_in(state))).to_le_bytes());
            moved
        };
        let found =
            self.registers().filter(|&register| register < 32).map(moved).find(|state| address_in(state) == wanted);
        found.unwrap_or_else(|| panic!("{} has no base register", self.text()))
    }

    /// How the processor's `after` differs from what the meaning says, if it does.
    pub fn difference(&self, before: &State, after: &State) -> Option<String> {
        let (meaning, roots) = (self.meaning, self.meaning.outputs());
        let zeros = self.compute(&roots, before, false);
        let is_vague = meaning.circuit.wires().any(|wire| matches!(meaning.circuit.gate(wire), Gate::Undefined(_)));
        let ones = if is_vague { self.compute(&roots, before, true) } else { zeros.clone() };
        let index_of = |wire: Wire| roots.iter().position(|&root| root == wire).unwrap();
        // A bit that changes with the undefined ones may be anything.
        let differs = |wire: Wire, found: &[u8]| {
            let (low, high) = (&zeros[index_of(wire)], &ones[index_of(wire)]);
            low.iter().zip(high).zip(found).any(|((low, high), found)| (low ^ found) & !(low ^ high) != 0)
        };
        let mut faults = Vec::new();
        for (&register, &(slot, wire)) in self.results.iter().zip(&meaning.results) {
            let found = after.register(register);
            let rest = found.iter().take(self.machine.vector_bytes).skip(meaning.circuit.width(wire) as usize / 8);
            if differs(wire, found)
                || matches!(slot, Slot::Register { clears_rest: true, .. }) && rest.copied().any(|byte| byte != 0)
            {
                faults.push(format!("gives {found:02x?}, not {:02x?}", zeros[index_of(wire)]));
            }
        }
        for (flag, &bit) in meaning.effects.flags.iter().zip(self.machine.flag_bits) {
            let is_changed = !meaning.writes_flags && meaning.branch.is_none() && before.flag(bit) != after.flag(bit);
            if flag.map_or(is_changed, |wire| differs(wire, &[after.flag(bit).into()])) {
                faults.push(format!("leaves bit {bit} of the flags {}", after.flag(bit)));
            }
        }
        let mut memory = after.memory().to_vec();
        for &(address, value) in &meaning.effects.stores {
            let start = (number(&zeros[index_of(address)]) - ARENA) as usize;
            let stored = start..start + zeros[index_of(value)].len();
            faults.extend(
                differs(value, &memory[stored.clone()]).then(|| format!("stores {:02x?}", &memory[stored.clone()])),
            );
            memory[stored.clone()].copy_from_slice(&before.memory()[stored]);
        }
        faults.extend((memory != before.memory()).then(|| "writes other memory".into()));
        faults.extend(
            meaning
                .branch
                .filter(|&wire| differs(wire, &[self.machine.has_branched(after).into()]))
                .map(|_| "goes the other way".into()),
        );
        let inputs: Vec<_> = self.registers().map(|register| before.register(register)).collect();
        faults.first().map(|fault| format!("{} on {inputs:02x?} {fault}", self.text()))
    }
}
