//! The interpreter's state, control flow, and dealings with the world outside the function.

use super::memory::{self, Memory, Snapshot};
use super::value::{exact, is_poison, lane};
use super::{Event, Partial, Random, Stop, Value};
use crate::op::*;
use crate::semantics::Lane;
use crate::{Anchor, Block, Constant, Function, Inst, Operand, Props, Reg, Type, low_mask, text};

/// The inputs that both functions of a comparison get.
#[derive(Default)]
pub(super) struct World {
    pub seed: u64,
    pub arguments: Vec<Value>,
    /// The original function's constants, near which its behaviour is likely to change.
    pub constants: Vec<u128>,
    pub has_poison: bool,
}

impl World {
    pub fn value(&self, ty: Type, random: &mut Random) -> Value {
        let width = lane_width(ty);
        // Some of these are the same for all values of a run, so that inputs are often equal or alias.
        let shared = Random::new(self.seed).integer(width);
        let make_lane = |_| {
            let float_format = ty.float_format().filter(|_| ty.is_float() || random.one_in(6));
            let bits = match float_format {
                _ if ty.is_pointer() && !random.one_in(16) => {
                    let offset = if random.one_in(4) { random.below(16) } else { 0 };
                    u128::from(1 + random.below(3)) << 24 | u128::from(offset)
                }
                _ if random.one_in(8) => shared,
                _ if !self.constants.is_empty() && random.one_in(4) => {
                    random.pick(&self.constants).wrapping_add(random.pick(&[0, 0, 1, u128::MAX]))
                }
                Some(format) => random.float(format),
                None => random.integer(width),
            };
            (!(self.has_poison && random.one_in(4))).then_some(bits)
        };
        Value::new(width, (0..ty.lanes().max(1)).map(make_lane))
    }
}

/// A register of a type that gisel lacks holds 64 bits.
fn lane_width(ty: Type) -> u32 {
    if ty == Type::NONE { 64 } else { ty.lane_bits() }
}

/// How a run settles what the function leaves open.
pub(super) struct Chooser {
    pub random: Random,
    /// Poison becomes some value, as it does on a processor.
    pub freezes_poison: bool,
}

pub(super) struct Machine<'a> {
    pub func: &'a Function,
    world: &'a World,
    /// Without one, open bits stay unknown.
    pub chooser: Option<Chooser>,
    values: Vec<Value>,
    pub memory: Memory,
    pub events: Vec<Event>,
    /// An access had less alignment than it claimed. That is undefined, but most random pointers would do it.
    pub is_misaligned: bool,
}

pub(super) fn undefined<T>(why: &str) -> Result<T, Stop> {
    Err(Stop::Undefined(why.into()))
}

enum Next {
    Instruction,
    Block(Block),
    End,
}

impl<'a> Machine<'a> {
    pub fn new(func: &'a Function, world: &'a World, chooser: Option<Chooser>) -> Self {
        let (values, mut memory) = (vec![Value::default(); func.reg_count()], Memory::default());
        memory.seed = world.seed;
        Machine { func, world, chooser, values, memory, events: Vec::new(), is_misaligned: false }
    }

    pub fn run(&mut self, steps: u32) -> Result<(), Stop> {
        let func = self.func;
        let mut cursor = func.first(func.entry());
        for _ in 0..steps {
            let Some(inst) = cursor else { return undefined("control falls off the end of a block") };
            cursor = match self.step(inst).map_err(|stop| self.locate(stop, inst))? {
                Next::Instruction => func.next(inst),
                Next::Block(to) => self.enter(func.block_of(inst), to)?,
                Next::End => return Ok(()),
            };
        }
        Err(Stop::OutOfSteps)
    }

    fn locate(&self, stop: Stop, inst: Inst) -> Stop {
        let place = |why| format!("{why}: {}", text::print_inst(self.func, inst));
        match stop {
            Stop::Undefined(why) => Stop::Undefined(place(why)),
            Stop::Unsupported(why) => Stop::Unsupported(place(why)),
            Stop::OutOfSteps => stop,
        }
    }

    /// Runs the phis of `to` all at once, and gives the instruction after them.
    fn enter(&mut self, from: Block, to: Block) -> Result<Option<Inst>, Stop> {
        let func = self.func;
        let mut moves = Vec::new();
        for phi in func.phis(to) {
            let Some((source, _)) = func.incoming(phi).find(|pair| pair.1 == from) else {
                return undefined("a phi lacks a predecessor");
            };
            moves.push((func.reg(phi, 0), self.get(source)?));
        }
        let first = func.insts(to).nth(moves.len());
        moves.into_iter().for_each(|(reg, value)| self.set(reg, value));
        Ok(first)
    }

    pub fn choose(&mut self, width: u32) -> Partial {
        self.chooser
            .as_mut()
            .map_or(Partial::any(width), |chooser| Partial::new(width, chooser.random.integer(width), 0))
    }

    pub fn undef(&mut self, width: u32) -> Lane<Partial> {
        lane(self.choose(width), false)
    }

    pub fn get(&mut self, reg: Reg) -> Result<Value, Stop> {
        let (func, ty) = (self.func, self.func.ty(reg));
        if reg.is_physical() || ty.lane_bits() > 128 {
            return Err(Stop::Unsupported("a physical register or a lane over 128 bits".into()));
        }
        Ok(match func.constant(reg) {
            None if self.values[reg.index()].0.is_empty() => return undefined("a register is read before it is set"),
            None => self.values[reg.index()].clone(),
            Some(Constant::Bits(bits)) => Value::splat(ty, bits),
            Some(Constant::Undef) => Value((0..ty.lanes()).map(|_| self.undef(ty.lane_bits())).collect()),
            Some(Constant::Lanes(list)) => {
                Value(self.all(func.lanes(list).iter().copied())?.into_iter().flat_map(|lane| lane.0).collect())
            }
            Some(Constant::Address(anchor, offset)) => {
                Value::splat(ty, memory::address_of(func, anchor).wrapping_add_signed(offset.into()).into())
            }
        })
    }

    pub fn all(&mut self, regs: impl Iterator<Item = Reg>) -> Result<Vec<Value>, Stop> {
        regs.map(|reg| self.get(reg)).collect()
    }

    /// The bits of a scalar on which control or an address depends.
    pub fn get_exact(&mut self, reg: Reg) -> Result<u128, Stop> {
        exact(self.get(reg)?.0[0]).map_or_else(|| undefined("an operand is poison or undefined"), Ok)
    }

    pub fn set(&mut self, reg: Reg, mut value: Value) {
        if self.chooser.as_ref().is_some_and(|chooser| chooser.freezes_poison) {
            for lane in value.0.iter_mut().filter(|lane| is_poison(**lane)) {
                *lane = self.undef(lane.bits.width());
            }
        }
        self.values[reg.index()] = value;
    }

    pub fn log(&mut self, kind: String, values: Vec<Value>) {
        self.events.push(Event { kind, values, memory: Snapshot::default() });
    }

    fn step(&mut self, inst: Inst) -> Result<Next, Stop> {
        let func = self.func;
        if func.opcode(inst).is_target() || func.defs(inst).any(|reg| func.ty(reg).lane_bits() > 128) {
            return Err(Stop::Unsupported("a target's instruction or a lane over 128 bits".into()));
        }
        let mut blocks = func.inputs(inst).iter().filter_map(Operand::as_block);
        let jump =
            |to: Option<Block>| to.map_or_else(|| undefined("the branch has no such target"), |to| Ok(Next::Block(to)));
        match func.opcode(inst) {
            G_BR => return jump(blocks.next()),
            G_BRCOND if self.get_exact(func.reg(inst, 0))? & 1 == 1 => return jump(blocks.next()),
            G_BRCOND | G_PREFETCH => {}
            G_SWITCH => {
                let value = self.get_exact(func.reg(inst, 0))?;
                let case = func.uses(inst).skip(1).position(|case| func.bits_of(case) == Some(value));
                return jump(blocks.nth(case.map_or(0, |case| case + 1)));
            }
            G_BRJT => return jump(blocks.nth(self.get_exact(func.reg(inst, 0))? as u32 as usize)),
            G_BRINDIRECT => {
                let label = u32::from((self.get_exact(func.reg(inst, 0))? >> 32) as u16);
                return jump(blocks.find(|&block| func.info(block).label == Some(label)));
            }
            G_UNREACHABLE => return undefined("it was to be unreachable"),
            G_RETURN | RETURN | G_TRAP | G_UBSANTRAP => {
                let kind = if func.is(inst, Props::TERMINATOR) { "return" } else { "trap" };
                let values = self.all(func.uses(inst))?;
                return Ok(self.end(kind, values));
            }
            G_ARGUMENTS | ARGUMENTS => self.take_arguments(inst)?,
            OPAQUE_TERMINATOR => {
                let mut random = self.outside(inst)?;
                let blocks: Vec<Block> = blocks.collect();
                match func.next(inst) {
                    None if blocks.is_empty() => return Ok(self.end("return", Vec::new())),
                    Some(_) if blocks.is_empty() || random.one_in(2) => {}
                    _ => return jump(Some(random.pick(&blocks))),
                }
            }
            OPAQUE_VALUE | OPAQUE | G_INTRINSIC | G_INTRINSIC_W_SIDE_EFFECTS | G_CALL | G_INVOKE | G_DEBUGTRAP => {
                self.outside(inst)?;
            }
            opcode if !opcode.is_target() && opcode.desc().shape.inputs().ends_with('m') => self.access(inst)?,
            _ => self.pure(inst)?,
        }
        Ok(Next::Instruction)
    }

    fn end(&mut self, kind: &str, values: Vec<Value>) -> Next {
        self.events.push(Event { kind: kind.into(), values, memory: self.memory.hand_over(false) });
        Next::End
    }

    /// An argument that a calling convention widened has undefined upper bits.
    fn take_arguments(&mut self, inst: Inst) -> Result<(), Stop> {
        let (func, arguments) = (self.func, &self.world.arguments);
        let mismatch = || Stop::Unsupported("the arguments are of other types".into());
        if func.def_count(inst) != arguments.len() {
            return Err(mismatch());
        }
        for (reg, argument) in func.defs(inst).zip(arguments) {
            let (width, mut value) = (func.ty(reg).lane_bits(), argument.clone());
            if value.0.len() != func.ty(reg).lanes() as usize {
                return Err(mismatch());
            }
            for lane in &mut value.0 {
                let upper = self.undef(width).bits;
                lane.bits = lane.bits.zext(width) | upper & upper.number(!low_mask(lane.bits.width()));
            }
            self.set(reg, value);
        }
        Ok(())
    }

    /// An instruction whose meaning is unknown: its results are some function of its text, its inputs, and the events
    /// before it. Gives more random numbers that depend on the same.
    fn outside(&mut self, inst: Inst) -> Result<Random, Stop> {
        let func = self.func;
        if func.uses(inst).take(1).any(|callee| matches!(func.address_of(callee), Some((Anchor::External(_), _)))) {
            return Err(Stop::Unsupported("a library call".into()));
        }
        let describe = |operand: &Operand| match *operand {
            Operand::Name(name) => Some(func.name(name).replace('\0', "")),
            Operand::Imm(value) => Some(value.to_string()),
            Operand::Call(_) => Some("call".into()),
            _ => None,
        };
        let kind = func.inputs(inst).iter().filter_map(describe).collect::<Vec<_>>().join(" ");
        let values = self.all(func.uses(inst))?;
        let lanes = || values.iter().flat_map(|value| value.0.iter().copied());
        let has_effect = func.is(inst, Props::SIDE_EFFECTS);
        // The inputs of an event are compared anyway, and may differ where one is undefined.
        let key: Vec<_> = lanes().filter(|_| !has_effect).map(exact).collect();
        let moment = if has_effect { self.events.len() as u64 } else { self.memory.seed };
        let is_copy = kind.contains("COPY");
        let mut random = Random::new((self.world.seed, &kind, &key, (has_effect || is_copy).then_some(moment)));
        for reg in func.defs(inst) {
            let mut value = self.world.value(func.ty(reg), &mut random);
            if key.contains(&None) {
                value.0.iter_mut().for_each(|result| *result = lane(result.bits.0, true));
            }
            self.set(reg, value);
        }
        if has_effect {
            lanes().filter_map(exact).for_each(|bits| self.memory.escape(bits as u64));
            let memory = if is_copy { Snapshot::default() } else { self.memory.hand_over(true) };
            self.events.push(Event { kind, values, memory });
        }
        Ok(random)
    }
}
