//! Runs a function on terms. Loops have to end after a known number of rounds, and memory is only the frame's slots.

use gisel_mir::op::*;
use gisel_mir::semantics::{BitOp, Context, Lane, Operation, Outcome, evaluate};
use gisel_mir::{
    Anchor, Block, Constant, Flags, FloatFormat, Function, Inst, IntPredicate, Operand, Props, Reg, Slot, Type,
};
use rustc_hash::FxHashMap;

use super::carriers::{gather, is_mixed, join, spread, tidied};
use super::library;
use super::wide::{Number, Wide};
use crate::term::{Bits, Graph};

/// Far more than the longest loop of a formula runs.
const MOST_BLOCKS: u32 = 10_000;

/// The lanes of a register.
pub type Value<'g> = Vec<Lane<Wide<'g>>>;

/// What a function has that the machine cannot run.
pub type Ran<T> = Result<T, String>;

pub fn variable(graph: &Graph, width: u32) -> Number<'_> {
    Wide::from_fn(width, |_, len| graph.variable(len))
}

/// Bits that the code is free to pick.
#[derive(Clone, Copy)]
pub struct Choice<'g> {
    pub bits: Number<'g>,
    /// They are one use of `undef`.
    pub is_operand: bool,
}

#[derive(Clone, Default)]
struct State<'g> {
    values: FxHashMap<Reg, Value<'g>>,
    bytes: FxHashMap<(Slot, i32), Lane<Wide<'g>>>,
    /// All that is known of the number from a library's compare: what one test of it against zero gives.
    answers: FxHashMap<Reg, (IntPredicate, Lane<Wide<'g>>)>,
}

pub struct Machine<'a, 'g> {
    graph: &'g Graph,
    func: &'a Function,
    long_double: Type,
    state: State<'g>,
    /// The branches so far were taken as they are being followed.
    path: Bits<'g>,
    blocks_left: u32,
    /// Those of the instruction that is running.
    flags: Flags,
    /// The format of the result of the instruction that is running, if that is a float.
    format: Option<FloatFormat>,
    /// Arithmetic gives no signalling NaN, as on a processor. By its generic meaning it may.
    pub is_quiet: bool,
    pub choices: Vec<Choice<'g>>,
    /// The ways to have undefined behaviour.
    pub undefined: Vec<Bits<'g>>,
}

impl<'g> Context<Wide<'g>> for Machine<'_, 'g> {
    fn choose(&mut self, width: u32) -> Number<'g> {
        let bits = variable(self.graph, width);
        self.choices.push(Choice { bits, is_operand: false });
        let format = self.format.filter(|format| self.is_quiet && format.bits() == width);
        format.map_or(bits, |format| bits | bits.number(format.quiet_bit()))
    }

    fn has_flag(&mut self, flags: Flags) -> Option<Number<'g>> {
        self.flags.intersects(flags).then(|| self.constant(1, 1).bits)
    }
}

impl<'a, 'g> Machine<'a, 'g> {
    pub fn new(graph: &'g Graph, func: &'a Function, long_double: Type) -> Self {
        Machine {
            graph,
            func,
            long_double,
            state: State::default(),
            path: graph.truth(true),
            blocks_left: MOST_BLOCKS,
            flags: Flags::empty(),
            format: None,
            is_quiet: false,
            choices: Vec::new(),
            undefined: Vec::new(),
        }
    }

    /// Gives what the function returns.
    pub fn run(&mut self, arguments: impl IntoIterator<Item = (Reg, Value<'g>)>) -> Ran<Vec<Value<'g>>> {
        self.state.values.extend(arguments);
        self.follow(self.func.entry(), self.func.entry())
    }

    fn follow(&mut self, mut from: Block, mut block: Block) -> Ran<Vec<Value<'g>>> {
        let func = self.func;
        'blocks: loop {
            self.blocks_left = self.blocks_left.checked_sub(1).ok_or("a loop without a bound")?;
            let incoming = func.phis(block).filter_map(|phi| Some((func.reg(phi, 0), func.incoming_from(phi, from)?)));
            let joined: Vec<_> = incoming.map(|(dst, src)| Ok((dst, self.read(src)?))).collect::<Ran<_>>()?;
            self.state.values.extend(joined);
            for inst in func.insts(block) {
                match (func.opcode(inst), func.inputs(inst)) {
                    (G_PHI | ARGUMENTS, _) => {}
                    (RETURN, _) => return self.operands(inst),
                    (G_BR, &[Operand::Block(next, _)]) => {
                        (from, block) = (block, next);
                        continue 'blocks;
                    }
                    (G_BRCOND, &[Operand::Reg(condition, _), Operand::Block(next, _)]) => {
                        // No pass after the legalizer takes a branch on poison to be unreachable.
                        let Lane { bits, poison } = self.read(condition)?[0];
                        let condition = poison.select(self.choose(1), bits);
                        match condition.0.term().0.as_constant() {
                            Some(0) => {}
                            Some(_) => {
                                (from, block) = (block, next);
                                continue 'blocks;
                            }
                            None => return self.follow_both(block, condition),
                        }
                    }
                    _ => {
                        let results = self.compute(inst)?;
                        self.state.values.extend(func.defs(inst).zip(results));
                    }
                }
            }
            return Err("a block without an end".into());
        }
    }

    fn follow_both(&mut self, block: Block, condition: Number<'g>) -> Ran<Vec<Value<'g>>> {
        let (state, path, mut sides) = (self.state.clone(), self.path, Vec::new());
        for ((next, _), holds) in self.func.edges(block).zip([condition, !condition]) {
            (self.state, self.path) = (state.clone(), path & holds.0.term());
            sides.push(self.follow(block, next)?);
        }
        let lane = |(a, b): (&Lane<_>, &Lane<_>)| Lane {
            bits: condition.select(a.bits, b.bits),
            poison: condition.select(a.poison, b.poison),
        };
        Ok(sides[0].iter().zip(&sides[1]).map(|(a, b)| a.iter().zip(b).map(lane).collect()).collect())
    }

    fn forbid(&mut self, condition: Number<'g>) {
        let happens = self.path & condition.0.term();
        if happens.0.as_constant() != Some(0) {
            self.undefined.push(happens);
        }
    }

    fn constant(&self, width: u32, bits: u128) -> Lane<Wide<'g>> {
        let never = Wide::zero(self.graph, 1);
        Lane { bits: never.constant(width, bits), poison: never }
    }

    fn undefined_lane(&mut self, width: u32) -> Lane<Wide<'g>> {
        let bits = variable(self.graph, width);
        self.choices.push(Choice { bits, is_operand: true });
        Lane { bits, poison: bits.truth(false) }
    }

    fn read(&mut self, reg: Reg) -> Ran<Value<'g>> {
        let (func, ty) = (self.func, self.func.ty(reg));
        Ok(match func.constant(reg) {
            None => self.state.values.get(&reg).ok_or("a register without a definition")?.clone(),
            Some(Constant::Bits(bits)) => vec![self.constant(ty.lane_bits(), bits); ty.lanes() as usize],
            Some(Constant::Undef) => (0..ty.lanes()).map(|_| self.undefined_lane(ty.lane_bits())).collect(),
            Some(Constant::Lanes(list)) => {
                func.lanes(list).iter().map(|&lane| Ok(self.read(lane)?[0])).collect::<Ran<_>>()?
            }
            Some(Constant::Address(..)) => return Err("an address".into()),
        })
    }

    fn operands(&mut self, inst: Inst) -> Ran<Vec<Value<'g>>> {
        self.func.uses(inst).map(|reg| self.read(reg)).collect()
    }

    fn compute(&mut self, inst: Inst) -> Ran<Vec<Value<'g>>> {
        let func = self.func;
        let (opcode, ty) = (func.opcode(inst), func.ty(func.reg(inst, 0)));
        self.flags = func.flags(inst);
        let lane_named = |index| func.bits_of(func.reg(inst, index)).map(|lane| lane as usize).ok_or("a variable lane");
        let value = match opcode {
            G_CALL => return self.call(inst),
            G_LOAD | G_ZEXTLOAD | G_STORE => return self.access(inst),
            G_ICMP => match (func.inputs(inst), self.state.answers.get(&func.reg(inst, 2))) {
                (&[Operand::IntPredicate(predicate), _, Operand::Reg(rhs, _)], Some(&(test, answer)))
                    if predicate == test && func.bits_of(rhs) == Some(0) =>
                {
                    vec![answer]
                }
                _ => return self.lane_by_lane(inst),
            },
            G_BUILD_VECTOR | G_CONCAT_VECTORS => self.operands(inst)?.concat(),
            G_EXTRACT_VECTOR_ELT => vec![self.operands(inst)?[0][lane_named(2)?]],
            G_INSERT_VECTOR_ELT => {
                let mut operands = self.operands(inst)?;
                operands[0][lane_named(3)?] = operands[1][0];
                operands.swap_remove(0)
            }
            G_SHUFFLE_VECTOR => {
                let sources = self.operands(inst)?.concat();
                let lane = |&index: &i32| usize::try_from(index).ok().map(|index| sources[index]);
                let lanes = func.shuffle_mask(inst).iter().map(lane);
                lanes.map(|lane| lane.unwrap_or_else(|| self.undefined_lane(ty.lane_bits()))).collect()
            }
            COPY | G_BITCAST | G_UNMERGE_VALUES => {
                let source = self.operands(inst)?.concat();
                let lanes = self.regroup(&source, ty.lane_bits());
                return Ok(lanes.chunks(ty.lanes() as usize).map(<[_]>::to_vec).collect());
            }
            _ => return self.lane_by_lane(inst),
        };
        Ok(vec![value])
    }

    /// The same bits in lanes of `width`. A lane that joins several is poison only if they all are.
    fn regroup(&mut self, lanes: &[Lane<Wide<'g>>], width: u32) -> Value<'g> {
        let old_width = lanes[0].bits.width();
        if width <= old_width {
            let piece =
                |lane: Lane<Wide<'g>>, index| Lane { bits: Wide::of(lane.bits.0.slice(index * width, width)), ..lane };
            return lanes
                .iter()
                .flat_map(|&lane| (0..old_width / width).map(move |index| piece(lane, index)))
                .collect();
        }
        let joined = |group: &[Lane<Wide<'g>>]| {
            let poison = group.iter().fold(group[0].poison, |all, lane| all & lane.poison);
            let piece = |lane: &Lane<Wide<'g>>| match lane.poison.0.term() == poison.0.term() {
                true => lane.bits,
                false => lane.poison.select(self.undefined_lane(old_width).bits, lane.bits),
            };
            Lane { bits: tidied(join(&group.iter().map(piece).collect::<Vec<_>>())), poison }
        };
        lanes.chunks((width / old_width) as usize).map(joined).collect()
    }

    fn access(&mut self, inst: Inst) -> Ran<Vec<Value<'g>>> {
        let ([value, address], func) = (self.func.regs(inst), self.func);
        let Some((Anchor::Slot(slot), offset)) = func.address_of(address) else { return Err("memory".into()) };
        let (ty, size) = (func.ty(value), func.mem(inst).map_or(0, |access| access.bits / 8));
        let places = (offset..offset + size as i32).map(|offset| (slot, offset));
        if func.opcode(inst) == G_STORE {
            let value = self.read(value)?;
            let bytes = self.regroup(&value, 8);
            self.state.bytes.extend(places.zip(bytes));
            return Ok(Vec::new());
        }
        let bytes = places.map(|place| self.state.bytes.get(&place).copied()).collect::<Option<Value>>();
        let lanes = self.regroup(&bytes.ok_or("a load of what was not stored")?, size * 8 / ty.lanes());
        // A plain load of fewer bits than its type has leaves the others undefined.
        let added = ty.lane_bits() - lanes[0].bits.width();
        let extended = |lane: Lane<Wide<'g>>| match added {
            0 => lane,
            _ if func.opcode(inst) == G_ZEXTLOAD => Lane { bits: lane.bits.zext(ty.lane_bits()), ..lane },
            _ => Lane { bits: join(&[lane.bits, self.undefined_lane(added).bits]), ..lane },
        };
        Ok(vec![lanes.into_iter().map(extended).collect()])
    }

    fn lane_by_lane(&mut self, inst: Inst) -> Ran<Vec<Value<'g>>> {
        let func = self.func;
        let mut operation = Operation { opcode: func.opcode(inst), results: [Type::NONE; 2], inputs: [Type::NONE; 3] };
        operation.results.iter_mut().zip(func.defs(inst)).for_each(|(ty, reg)| *ty = func.ty(reg));
        let mut inputs = Vec::new();
        for (ty, &operand) in operation.inputs.iter_mut().zip(func.inputs(inst)) {
            *ty = match operand {
                Operand::Reg(reg, _) => func.ty(reg),
                Operand::Imm(_) => Operation::IMMEDIATE,
                _ => Operation::PREDICATE,
            };
            inputs.push(match Operation::literal(operand) {
                Some(bits) => vec![self.constant(ty.bits(), bits)],
                None => self.read(func.reg(inst, func.def_count(inst) + inputs.len()))?,
            });
        }
        if operation.opcode == G_SELECT && operation.inputs[0].is_vector() {
            // Processors select bit by bit, or by the sign.
            inputs[0].iter_mut().for_each(|lane| lane.poison = lane.poison | is_mixed(lane.bits));
        }
        let mut results = vec![Value::new(); 2];
        for index in 0..operation.results[0].lanes() as usize {
            let lanes: Value = inputs.iter().map(|input| input[index % input.len()]).collect();
            let outcome = self.evaluate(&operation, &lanes)?;
            results.iter_mut().zip(outcome.results).for_each(|(result, lane)| result.push(lane));
        }
        Ok(results)
    }

    fn evaluate(&mut self, operation: &Operation, inputs: &[Lane<Wide<'g>>]) -> Ran<Outcome<Wide<'g>>> {
        let opcode = operation.opcode;
        // The meaning of signed division names the least number, which no constant of over 128 bits can be. Its
        // quotient by -1 then wraps, which asks more of a formula than it has to do.
        if matches!(opcode, G_SDIV | G_SREM | G_SDIVREM) && inputs[0].bits.width() > 128 {
            let mut outcome = self.evaluate(&Operation { opcode: G_UDIVREM, ..*operation }, inputs)?;
            let first = if opcode == G_SREM { BitOp::SRem } else { BitOp::SDiv };
            for (result, op) in outcome.results.iter_mut().zip([first, BitOp::SRem]) {
                result.bits = inputs[0].bits.apply(op, inputs[1].bits);
            }
            return Ok(outcome);
        }
        let gives_float = !opcode.is_target() && opcode.desc().props.contains(Props::FLOAT_RESULT);
        self.format = operation.results[0].float_format().filter(|_| gives_float);
        let outcome = evaluate(operation, inputs, self).ok_or_else(|| format!("{opcode:?}"))?;
        self.forbid(outcome.undefined);
        Ok(outcome)
    }

    fn call(&mut self, inst: Inst) -> Ran<Vec<Value<'g>>> {
        let (func, mut uses) = (self.func, self.func.uses(inst));
        let callee = uses.next().and_then(|callee| func.address_of(callee));
        let Some((Anchor::External(name), 0)) = callee else { return Err("an indirect call".into()) };
        let wrong = || format!("this call of {}", func.name(name));
        let library::Routine { operation, compare } =
            library::routine(func.name(name), self.long_double).ok_or_else(wrong)?;
        let mut registers = uses.map(|reg| self.read(reg)).collect::<Ran<Vec<_>>>()?.into_iter();
        let mut inputs: Value = compare.map(|(predicate, _)| self.constant(4, predicate as u128)).into_iter().collect();
        for &ty in operation.inputs[inputs.len()..].iter().filter(|&&ty| ty != Type::NONE) {
            inputs.extend(gather(ty, &mut registers).ok_or_else(wrong)?);
        }
        let (mut result, mut ty) = (self.evaluate(&operation, &inputs)?.results[0], operation.results[0]);
        if let Some((_, test)) = compare {
            self.state.answers.insert(func.reg(inst, 0), (test, result));
            (result.bits, ty) = (self.undefined_lane(32).bits, Type::I32);
        }
        let mut types = func.defs(inst).map(|reg| func.ty(reg));
        let results = spread(&vec![result], ty, &mut types).ok_or_else(wrong)?;
        if registers.next().is_some() || types.next().is_some() { Err(wrong()) } else { Ok(results) }
    }
}
