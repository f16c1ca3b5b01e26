//! Numbers the instructions and turns their operands into uses.
//!
//! Copies vanish here: in SSA form a copy is another name for its source. A fixed operand becomes a move between the
//! value, wherever that is, and a register that is reserved for the one point.

use gisel_mir::analysis::{ControlFlow, refill};
use gisel_mir::op::*;
use gisel_mir::{
    Anchor, Block, Constraint, Function, Inst, Isa, Operand, PhysReg, Props, Reg, RegClass, RegSet, SlotKind,
    Unsupported, unsupported,
};

use super::program::{
    BlockData, GAP, NONE, PhiInput, Point, Program, READ, STEP, Span, Step, Tie, Use, UseKind, Value, WRITE,
};
use crate::InstructionForms;
use crate::moves::{Place, Shape};

#[derive(Default)]
pub(super) struct Collector {
    /// By register.
    pub values: Vec<u32>,
    pub reservations: Vec<(Point, RegSet)>,
    pub phis: Vec<Inst>,
    /// Copies from one class to another, or of reserved registers, with the bytes that they move.
    pub copies: Vec<(Inst, u8)>,
    /// The other copies.
    aliases: Vec<Inst>,
    written: RegSet,
}

/// The instruction being collected.
struct Site<'a> {
    func: &'a Function,
    program: &'a mut Program,
    inst: Inst,
    gap: Point,
    /// Of its block.
    start: Point,
    frequency: f32,
}

impl Collector {
    pub fn run(
        &mut self,
        func: &mut Function,
        flow: &ControlFlow,
        forms: &dyn InstructionForms,
        program: &mut Program,
    ) -> Result<(), Unsupported> {
        self.reset(func, program);
        for (rank, &block) in flow.loops.order().iter().enumerate() {
            program.ranks[block.index()] = rank as u32;
            self.collect_block(func, forms, program, block, flow.frequencies.of(block))?;
        }
        self.aliases.iter().for_each(|&copy| func.erase(copy));
        func.frame.written |= self.written;
        let calls_before = program.call_frequencies.len() as u32 - 1;
        program.steps.push(Step { inst: Inst(NONE), rank: NONE, calls_before, tie: NONE, is_folded: false });
        (0..self.phis.len()).try_for_each(|index| self.collect_phi(func, program, self.phis[index]))
    }

    fn reset(&mut self, func: &Function, program: &mut Program) {
        refill(&mut self.values, func.reg_count(), NONE);
        self.reservations.clear();
        self.phis.clear();
        self.copies.clear();
        self.aliases.clear();
        self.written = RegSet::EMPTY;
        refill(&mut program.ranks, func.block_count(), NONE);
        refill(&mut program.call_frequencies, 1, 0.0);
        program.blocks.clear();
        program.steps.clear();
        program.values.clear();
        program.uses.clear();
        program.far_uses.clear();
        program.ties.clear();
        program.phi_inputs.clear();
        program.widest = [0; RegClass::LIMIT];
    }

    fn collect_block(
        &mut self,
        func: &Function,
        forms: &dyn InstructionForms,
        program: &mut Program,
        block: Block,
        frequency: f32,
    ) -> Result<(), Unsupported> {
        let (rank, start) = (program.blocks.len() as u32, program.steps.len() as Point * STEP);
        let mut cursor = func.first(block);
        let mut site = Site { func, program, inst: Inst(NONE), gap: start, start, frequency };
        let mut in_terminators = false;
        while let Some(inst) = cursor {
            (cursor, site.inst) = (site.func.next(inst), inst);
            let opcode = site.func.opcode(inst);
            if opcode == G_PHI {
                let value = self.new_value(&mut site, func.reg(inst, 0), start);
                site.program.values[value as usize].has_phi = true;
                self.phis.push(inst);
                continue;
            }
            if opcode == COPY && self.absorb_copy(site.func, inst) {
                continue;
            }
            if !in_terminators {
                in_terminators = site.func.is(inst, Props::TERMINATOR);
                site.gap = site.program.steps.len() as Point * STEP;
                let calls_before = site.program.call_frequencies.len() as u32 - 1;
                site.program.steps.push(Step { inst, rank, calls_before, tie: NONE, is_folded: false });
            }
            if site.func.is(inst, Props::CALL) {
                let so_far = site.program.call_frequencies.last().copied().unwrap_or_default();
                site.program.call_frequencies.push(so_far + f64::from(frequency));
            }
            self.collect_inst(&mut site, forms)?;
        }
        if !in_terminators {
            return Err(unsupported!("a block with no terminator"));
        }
        let points = Span::new(start, site.gap + STEP);
        program.blocks.push(BlockData { block, points, frequency, is_frameless: false });
        Ok(())
    }

    fn absorb_copy(&mut self, func: &Function, inst: Inst) -> bool {
        let [to, from] = func.regs(inst);
        let is_alias = !to.is_physical() && !from.is_physical() && func.class(to) == func.class(from);
        if is_alias {
            self.values[to.index()] = self.values[from.index()];
            self.aliases.push(inst);
        } else {
            self.copies.push((inst, crate::moves::copied_bytes(func, inst)));
        }
        is_alias
    }

    #[inline(always)]
    fn new_value(&mut self, site: &mut Site, reg: Reg, point: Point) -> u32 {
        let value = push_value(site.program, Shape::of(site.func, reg), point);
        site.program.values[value as usize].stays_alone = site.func.frame.calls_returns_twice;
        self.values[reg.index()] = value;
        value
    }

    /// The value that an input names.
    #[inline(always)]
    fn value_of(&self, isa: &Isa, program: &mut Program, reg: Reg) -> Result<u32, Unsupported> {
        match self.values[reg.index()] {
            NONE => reserved_value(isa, program, reg),
            value => Ok(value),
        }
    }

    #[inline(always)]
    fn collect_inst(&mut self, site: &mut Site, forms: &dyn InstructionForms) -> Result<(), Unsupported> {
        let (func, inst, gap) = (site.func, site.inst, site.gap);
        let (results, inputs) = func.operands(inst).split_at(func.def_count(inst));
        let (first_use, mut is_plain) = (site.program.uses.len(), results.len() == 1);
        for (index, operand) in (results.len()..).zip(inputs) {
            match *operand {
                Operand::Reg(reg, Constraint::Fixed(fixed)) => {
                    let value = self.value_of(func.isa, site.program, reg)?;
                    site.add_fixed_use(UseKind::MoveFrom, value, index, gap, fixed);
                    mark_live(site.program, value, gap, site.start);
                    self.reservations.push((gap + READ, RegSet::single(fixed)));
                    is_plain = false;
                }
                Operand::Reg(reg, _) if !reg.is_physical() => {
                    let value = self.value_of(func.isa, site.program, reg)?;
                    site.add_use(UseKind::Read, value, index, gap + READ);
                    mark_live(site.program, value, gap + READ, site.start);
                }
                Operand::Clobbers(regs) => {
                    // Inline assembly may overwrite its clobbers at any time.
                    let first = if func.opcode(inst) == INLINE_ASM { READ } else { WRITE };
                    self.reserve_for_result(site, first, regs.get());
                    is_plain = false;
                }
                _ => {}
            }
        }
        let inputs = Span::since(first_use, &site.program.uses);
        for index in 0..results.len() {
            self.collect_result(site, forms, index, inputs, is_plain)?;
        }
        Ok(())
    }

    fn reserve_for_result(&mut self, site: &mut Site, first: Point, regs: RegSet) {
        self.reservations.extend((first..STEP).map(|point| (site.gap + point, regs)));
        self.written |= regs;
    }

    #[inline(always)]
    fn collect_result(
        &mut self,
        site: &mut Site,
        forms: &dyn InstructionForms,
        index: usize,
        inputs: Span,
        is_plain: bool,
    ) -> Result<(), Unsupported> {
        let (inst, gap) = (site.inst, site.gap);
        let Operand::Reg(reg, constraint) = site.func.operand(inst, index) else { return Ok(()) };
        if !reg.is_physical() && site.func.is(inst, Props::TERMINATOR) {
            return Err(unsupported!("a terminator with a result"));
        }
        if let Constraint::Fixed(fixed) | Constraint::FixedEarly(fixed) = constraint {
            let first = match constraint {
                _ if matches!(site.func.opcode(inst), ARGUMENTS | LANDING_PAD) => GAP,
                Constraint::Fixed(_) => WRITE,
                _ => READ,
            };
            self.reserve_for_result(site, first, RegSet::single(fixed));
            if !reg.is_physical() {
                let value = self.new_value(site, reg, gap + STEP);
                site.program.values[value as usize].definition = site.program.uses.len() as u32;
                site.add_fixed_use(UseKind::MoveTo, value, index, gap + STEP, fixed);
            }
        } else if !reg.is_physical() {
            let point = gap + if constraint == Constraint::Early { READ } else { WRITE };
            let value = self.new_value(site, reg, point);
            let result = site.add_use(UseKind::Write, value, index, point);
            let data = &mut site.program.values[value as usize];
            (data.definition, data.local.end) = (result, gap + STEP);
            if let Constraint::Tied(input) = constraint {
                return self.collect_tie(site, forms, result, input.into(), inputs, is_plain);
            }
            if is_plain && inputs.is_empty() && gives_one_value(site.func, inst) {
                data.source = Some(Place::Remat(inst));
                data.stays_alone |= !site.func.has_one_use(reg);
            }
        }
        Ok(())
    }

    fn collect_tie(
        &mut self,
        site: &mut Site,
        forms: &dyn InstructionForms,
        result: u32,
        input: usize,
        inputs: Span,
        is_plain: bool,
    ) -> Result<(), Unsupported> {
        let (inst, uses) = (site.inst, &site.program.uses);
        let found = (inputs.start..inputs.end).find(|&index| uses[index as usize].operand as usize == input);
        let commutes = is_plain
            && inputs.len() == 2
            && input == 1
            && uses[inputs.start as usize + 1].operand == 2
            && (site.func.is(inst, Props::COMMUTATIVE) || forms.can_commute(site.func, inst));
        let source = match found {
            Some(source) => source,
            None => {
                let value = self.value_of(site.func.isa, site.program, site.func.reg(inst, input))?;
                site.add_use(UseKind::MoveFrom, value, input, site.gap)
            }
        };
        let is_loose = commutes || is_plain && found.is_some() && inputs.len() == 1;
        let other = if commutes { source + 1 } else { NONE };
        let (tie, program) = (Tie { result, source, other, is_loose, is_commuted: false }, &mut *site.program);
        program.uses[result as usize].partner = source;
        program.uses[source as usize].partner = result;
        if commutes {
            program.uses[other as usize].partner = result;
        }
        if !is_loose && program.values[program.uses[source as usize].value as usize].stays_alone {
            program.separate(tie);
        }
        if is_plain {
            program.steps[(site.gap / STEP) as usize].tie = program.ties.len() as u32;
        }
        program.ties.push(tie);
        Ok(())
    }

    fn collect_phi(&mut self, func: &Function, program: &mut Program, phi: Inst) -> Result<(), Unsupported> {
        let (result, to) = (self.values[func.reg(phi, 0).index()], program.ranks[func.block_of(phi).index()]);
        for (reg, predecessor) in func.incoming(phi) {
            if func.is_undef(reg) || func.def_with(reg, IMPLICIT_DEF).is_some() {
                continue;
            }
            let (value, from) = (self.value_of(func.isa, program, reg)?, program.ranks[predecessor.index()]);
            let Some(&block) = program.blocks.get(from as usize) else { continue };
            let frequency = block.frequency.min(program.blocks[to as usize].frequency);
            let source = program.uses.len();
            program.uses.push(new_use(UseKind::MoveFrom, value, phi, 0, block.points.end - 1, frequency));
            mark_live(program, value, block.points.end - 1, block.points.start);
            program.phi_inputs.push(PhiInput { from, to, source: source as u32, target: NONE, result });
        }
        Ok(())
    }
}

impl Site<'_> {
    #[inline(always)]
    fn add_use(&mut self, kind: UseKind, value: u32, operand: usize, point: Point) -> u32 {
        self.program.uses.push(new_use(kind, value, self.inst, operand, point, self.frequency));
        self.program.uses.len() as u32 - 1
    }

    #[inline(always)]
    fn add_fixed_use(&mut self, kind: UseKind, value: u32, operand: usize, point: Point, fixed: PhysReg) {
        let index = self.add_use(kind, value, operand, point);
        self.program.uses[index as usize].fixed = Some(fixed);
        self.program.values[value as usize].hint.get_or_insert(fixed);
    }
}

#[inline]
pub(super) fn new_use(kind: UseKind, value: u32, inst: Inst, operand: usize, point: Point, frequency: f32) -> Use {
    let operand = operand as u32;
    Use { point, value, kind, reg: None, fixed: None, stays_near: false, inst, operand, partner: NONE, frequency }
}

/// Marks the uses whose instructions cannot name a far register.
pub(super) fn keep_near(func: &Function, forms: &dyn InstructionForms, program: &mut Program) {
    for used in program.uses.iter_mut().filter(|used| used.needs_register()) {
        used.stays_near = !forms.reaches_far(func, used.inst);
        // A copy of the instruction might have to write a far register.
        if used.stays_near && used.kind == UseKind::Write {
            program.values[used.value as usize].source = None;
        }
    }
}

/// A reserved register is a value that is always to be had.
#[cold]
fn reserved_value(isa: &Isa, program: &mut Program, reg: Reg) -> Result<u32, Unsupported> {
    let Some(reserved) = reg.physical() else {
        return Err(unsupported!("a use of %{} that no definition dominates", reg.0));
    };
    let value = push_value(program, Shape { class: isa.class_with(reserved), bytes: 8 }, 0);
    let data = &mut program.values[value as usize];
    (data.source, data.stays_alone) = (Some(Place::Reg(reserved)), true);
    Ok(value)
}

#[inline(always)]
fn push_value(program: &mut Program, shape: Shape, point: Point) -> u32 {
    let value = program.values.len() as u32;
    let widest = &mut program.widest[shape.class.index()];
    *widest = shape.bytes.max(*widest);
    program.values.push(Value {
        shape,
        local: Span::new(point, point + 1),
        far_uses: NONE,
        segments: Span::default(),
        definition: NONE,
        source: None,
        stays_alone: false,
        is_read: false,
        parent: value,
        next: value,
        has_phi: false,
        web_bytes: shape.bytes,
        hint: None,
        merged: NONE,
    });
    value
}

/// Notes that a value has to live until `point`, in the block that begins at `block_start`.
#[inline(always)]
fn mark_live(program: &mut Program, value: u32, point: Point, block_start: Point) {
    let value = &mut program.values[value as usize];
    value.is_read = true;
    if value.local.start >= block_start {
        value.local.end = value.local.end.max(point + 1);
    } else if !matches!(value.source, Some(Place::Reg(_))) {
        let next = std::mem::replace(&mut value.far_uses, program.far_uses.len() as u32);
        program.far_uses.push((point, next));
    }
}

/// Whether an instruction with no virtual inputs gives the same value wherever it runs.
#[inline]
fn gives_one_value(func: &Function, inst: Inst) -> bool {
    let moves_with_stack = |operand: &Operand| match *operand {
        Operand::Address { anchor: Anchor::Slot(slot), .. } => {
            matches!(func.slots[slot.index()].kind, SlotKind::Outgoing | SlotKind::AboveOutgoing)
        }
        _ => false,
    };
    (func.is(inst, Props::REMATERIALIZABLE) || func.opcode(inst) == IMPLICIT_DEF)
        && !(func.frame.has_dynamic_stack && func.inputs(inst).iter().any(moves_with_stack))
}
