//! Random selected code: any control flow, irreducible loops included, and values that live far.

use gisel_mir::analysis::ControlFlow;
use gisel_mir::interpret::Random;
use gisel_mir::op::*;
use gisel_mir::{
    Block, CallData, Constraint, Function, InlineAsm, InlineAsmData, Opcode, Operand, PhysReg, Position, Reg, RegSet,
    Type, operands,
};

use crate::machine::*;

const VECTOR: Type = Type::I32.with_lanes(4);
const TYPES: [Type; 8] = [Type::I32, Type::I32, Type::I64, Type::I64, Type::F64, VECTOR, Type::I1, Type::I8];

struct Generator {
    func: Function,
    random: Random,
    /// The values that dominate the current place, the newest last.
    values: Vec<Reg>,
    at: Position,
    /// One use in this many takes an old value.
    reach: u32,
}

pub fn function(seed: u32) -> Function {
    let mut random = Random::new(seed);
    let reach = random.pick(&[1, 2, 6]);
    let mut func = empty_function();
    func.frame.calls_returns_twice = random.one_in(16);
    let at = Position::End(func.new_block());
    let mut generator = Generator { func, random, values: Vec::new(), at, reach };
    generator.draw_edges(1 + seed % 24);
    generator.fill_blocks();
    generator.func
}

fn argument_registers(ty: Type) -> &'static [PhysReg] {
    match ty {
        Type::I1 => &MASK[..2],
        Type::F64 | VECTOR => &FLOAT[..2],
        _ => &GENERAL[..3],
    }
}

impl Generator {
    /// Gives each block terminators with no register operands yet.
    fn draw_edges(&mut self, count: u32) {
        (1..count).for_each(|_| _ = self.func.new_block());
        let mut has_indirect_branch = false;
        let mut pads = Vec::new();
        for number in 0..count - 1 {
            let (end, next) = (Position::End(Block(number)), Block(number + 1));
            let mut any = || {
                let is_forward = !self.random.one_in(3);
                Block(if is_forward {
                    next.0 + self.random.below(count - next.0)
                } else {
                    1 + self.random.below(next.0)
                })
            };
            let mut several = vec![next, any(), any(), any()];
            let other = several[1];
            several.sort_unstable();
            several.dedup();
            match self.random.below(10) {
                0 | 1 => _ = self.func.insert(end, G_BR, &[], operands![next]),
                2 => {
                    let opcode = if std::mem::replace(&mut has_indirect_branch, true) { BRANCH } else { G_BRINDIRECT };
                    self.func.insert(end, opcode, &[], &several.into_iter().map(Operand::from).collect::<Vec<_>>());
                    if opcode == BRANCH {
                        self.func.insert(end, G_BR, &[], operands![next]);
                    }
                }
                3 | 4 => {
                    if pads.is_empty() || self.random.one_in(3) {
                        pads.push(self.block_that_jumps_to(other));
                    }
                    let (pad, returned) = (self.random.pick(&pads), self.block_that_jumps_to(next));
                    self.func.info_mut(pad).is_landing_pad = true;
                    self.func.insert(end, INVOKE, &[], operands![pad]);
                    self.func.insert(end, G_BR, &[], operands![returned]);
                }
                _ => {
                    let weight = self.random.pick(&[0, 0, 1, 2000]);
                    self.func.insert(end, BRANCH, &[], &[Operand::Block(other, weight)]);
                    self.func.insert(end, G_BR, &[], &[Operand::Block(next, if weight == 0 { 0 } else { 50 })]);
                }
            }
        }
        self.func.insert(Position::End(Block(count - 1)), RETURN, &[], &[]);
    }

    fn block_that_jumps_to(&mut self, target: Block) -> Block {
        let block = self.func.new_block();
        self.func.insert(Position::End(block), G_BR, &[], operands![target]);
        block
    }

    fn fill_blocks(&mut self) {
        let mut flow = ControlFlow::default();
        flow.compute(&self.func);
        flow.cfg.remove_unreachable(&mut self.func);
        // By block: the values at its end, and the result of its invoke.
        let mut at_end = vec![(Vec::new(), None); self.func.block_count()];
        for &block in flow.cfg.reverse_postorder() {
            let inherited = flow.dominators.parent(block).map(|parent| (parent, at_end[parent.index()].clone()));
            self.values = inherited.map_or_else(Vec::new, |(parent, (mut values, result))| {
                let returned = self.func.last(parent).and_then(|jump| self.func.operand(jump, 0).as_block());
                values.extend(result.filter(|_| returned == Some(block)));
                values
            });
            self.at = self.func.before_terminators(block);
            self.open_block(block, flow.cfg.predecessors(block).len());
            (0..self.random.below(9)).for_each(|_| self.instruction());
            let result = self.close_block(block);
            at_end[block.index()] = (self.values.clone(), result);
        }
        for &block in flow.cfg.reverse_postorder() {
            for phi in self.func.phis(block).collect::<Vec<_>>() {
                let ty = self.func.ty(self.func.reg(phi, 0));
                let mut inputs = Vec::new();
                for &from in flow.cfg.predecessors(block) {
                    self.values.clone_from(&at_end[from.index()].0);
                    self.at = self.func.before_terminators(from);
                    let value = if self.random.one_in(20) { self.func.undef(ty) } else { self.value(ty) };
                    inputs.extend([Operand::from(value), from.into()]);
                }
                self.func.set_inputs(phi, &inputs);
            }
        }
    }

    fn open_block(&mut self, block: Block, predecessors: usize) {
        if predecessors > 1 {
            for _ in 0..self.random.below(6) {
                let ty = self.random.pick(&TYPES);
                self.add(G_PHI, &[(ty, Constraint::Any)], &[]);
            }
        }
        let fixed = |ty: Type, index: usize| (ty, Constraint::Fixed(argument_registers(ty)[index]));
        if block == self.func.entry() {
            self.add(
                ARGUMENTS,
                &[fixed(Type::I64, 0), fixed(Type::I32, 1), fixed(VECTOR, 0), fixed(Type::I64, 2)],
                &[],
            );
        } else if self.func.info(block).is_landing_pad {
            self.add(LANDING_PAD, &[fixed(Type::I64, 0), fixed(Type::I32, 2)], &[]);
        }
    }

    /// Gives the first terminator its registers.
    fn close_block(&mut self, block: Block) -> Option<Reg> {
        let inst = self.func.first_terminator(block)?;
        let (opcode, targets) = (self.func.opcode(inst), self.func.operands(inst).to_vec());
        let mut result = None;
        let operands = match opcode {
            G_BR => return None,
            RETURN => self.arguments(),
            INVOKE => {
                let ty = self.random.pick(&TYPES);
                let def = Operand::fixed(*result.insert(self.func.new_reg(ty)), argument_registers(ty)[0]);
                [vec![def], self.call_inputs(&targets)].concat()
            }
            _ => [vec![self.value(Type::I64).into()], targets].concat(),
        };
        self.func.rewrite(inst, opcode, result.iter().len(), &operands);
        result
    }

    fn add(&mut self, opcode: Opcode, results: &[(Type, Constraint)], inputs: &[Operand]) {
        let mut operands = Vec::new();
        for &(ty, constraint) in results {
            let reg = self.func.new_reg(ty);
            self.values.push(reg);
            operands.push(Operand::Reg(reg, constraint));
        }
        self.func.insert_operands(self.at, opcode, results.len(), &[&operands, inputs].concat());
    }

    fn value(&mut self, ty: Type) -> Reg {
        let fitting: Vec<Reg> = self.values.iter().copied().filter(|&reg| self.func.ty(reg) == ty).collect();
        if fitting.is_empty() || self.random.one_in(10) {
            let number = self.values.len() as i64;
            self.add(CONSTANT, &[(ty, Constraint::Any)], operands![number]);
            return self.values[number as usize];
        }
        let oldest = if self.random.one_in(self.reach) { 0 } else { fitting.len().saturating_sub(3) };
        self.random.pick(&fitting[oldest..])
    }

    fn arguments(&mut self) -> Vec<Operand> {
        let mut arguments = Vec::new();
        for ty in [Type::I64, self.random.pick(&[Type::F64, VECTOR])] {
            for &reg in argument_registers(ty) {
                if self.random.one_in(2) {
                    let is_reserved = ty == Type::I64 && self.random.one_in(20);
                    arguments.push(Operand::fixed(if is_reserved { STACK_POINTER.reg() } else { self.value(ty) }, reg));
                }
            }
        }
        arguments
    }

    fn call_inputs(&mut self, pad: &[Operand]) -> Vec<Operand> {
        let (callee, site) = (self.value(Type::I64).into(), self.func.new_call(CallData::default()));
        [&[callee], &self.arguments()[..], &[Operand::clobbers(CALL_CLOBBERS)], pad, &[Operand::Call(site)]].concat()
    }

    fn instruction(&mut self) {
        use Constraint::*;
        let ty = self.random.pick(&TYPES);
        let [first, second, third] = [(); 3].map(|()| self.value(ty));
        let fixed = argument_registers(ty);
        match self.random.below(20) {
            0..=4 => {
                let opcode = self.random.pick(&[ADD, ADD, SUBTRACT, CHOOSE]);
                self.add(opcode, &[(ty, Tied(1))], operands![first, second]);
            }
            5 => self.add(SUBTRACT, &[(ty, Tied(1))], operands![first, 1]),
            6 => self.add(WORK, &[(ty, Tied(2))], operands![first, second, third]),
            7 => self.add(WORK, &[(ty, Any)], operands![first]),
            8 => self.add(WORK, &[], operands![first, second]),
            9 => self.add(WORK, &[(ty, Any)], operands![first, second, STACK_POINTER]),
            10 => self.add(WORK, &[(ty, Early), (ty, Any)], operands![first, second]),
            11 => self.add(WORK, &[(ty, Tied(3)), (ty, Tied(2))], operands![first, second, third]),
            // A division and a shift, with fixed registers.
            12 => {
                let inputs = [Operand::fixed(first, fixed[0]), second.into()];
                self.add(WORK, &[(ty, Fixed(fixed[0])), (ty, FixedEarly(fixed[1]))], &inputs);
            }
            13 => self.add(WORK, &[(ty, Tied(1))], &[first.into(), Operand::fixed(second, fixed[1])]),
            14 => {
                let to = self.random.pick(&TYPES);
                self.add(COPY, &[(if to.bytes() <= ty.bytes() { to } else { ty }, Any)], operands![first]);
            }
            15 => self.add(IMPLICIT_DEF, &[(ty, Any)], &[]),
            16 => {
                self.func.inline_asms.push(InlineAsmData::default());
                let (clobbers, asm) = (RegSet::single(fixed[0]), InlineAsm::new(self.func.inline_asms.len() - 1));
                let inputs = [first.into(), second.into(), Operand::clobbers(clobbers), Operand::Asm(asm)];
                self.add(INLINE_ASM, &[(ty, Early)], &inputs);
            }
            _ => {
                let inputs = self.call_inputs(&[]);
                self.add(CALL, &[(ty, Fixed(fixed[0]))], &inputs);
            }
        }
    }
}
