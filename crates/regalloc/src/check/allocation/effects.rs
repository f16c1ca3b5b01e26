//! Pairs each allocated instruction with its original, checks its constraints, and lists what it reads and writes.

use gisel_mir::op::*;
use gisel_mir::{Anchor, Block, Constraint, Flags, Function, Inst, Operand, PhysReg, Props, Reg, RegSet};
use rustc_hash::FxHashMap;

use super::values::{Need, Values};
use super::{FLAGS, Place, fault, is_optional};
use crate::{FormChange, RegisterFile};

#[derive(Debug, Clone, Copy)]
pub(super) enum Effect {
    Read(Place, Need),
    Move {
        to: Place,
        from: Place,
        bytes: u32,
    },
    /// With no value, it is a rematerialization.
    Define(Place, Option<Reg>),
    Clobber(RegSet),
    /// Half-preserved registers lose their upper bytes.
    Call,
    ClearUpperHalves,
    SetFlags,
    /// The flags change although they did not before allocation, or the other way round.
    LoseFlags,
    /// The unwinder sets the registers of a landing pad.
    Unwind,
}

type Outcome = Result<(), &'static str>;

fn require(condition: bool, problem: &'static str) -> Outcome {
    if condition { Ok(()) } else { Err(problem) }
}

pub(super) struct Matcher<'a> {
    values: &'a Values,
    before: &'a Function,
    after: &'a Function,
    file: &'a RegisterFile,
    changes: FxHashMap<Inst, Vec<FormChange>>,
}

impl<'a> Matcher<'a> {
    pub fn new(values: &'a Values, after: &'a Function, file: &'a RegisterFile, list: &[(Inst, FormChange)]) -> Self {
        let mut changes: FxHashMap<Inst, Vec<FormChange>> = FxHashMap::default();
        list.iter().for_each(|&(inst, change)| changes.entry(inst).or_default().push(change));
        Matcher { values, before: &values.func, after, file, changes }
    }

    fn is_original(&self, inst: Inst) -> bool {
        inst.index() < self.before.inst_count()
    }

    pub fn block_effects(&self, block: Block) -> Result<Vec<(Inst, Effect)>, String> {
        if self.values.is_original_block(block) {
            let is_required = |&inst: &Inst| self.is_original(inst) && !is_optional(self.before, inst);
            if !self.after.insts(block).filter(is_required).eq(self.before.insts(block).filter(is_required)) {
                return Err(format!("the instructions of bb.{} have changed", block.0));
            }
        }
        let (mut all, mut effects) = (Vec::new(), Vec::new());
        for inst in self.after.insts(block) {
            self.inst_effects(inst, &mut effects).map_err(|problem| fault(self.after, inst, problem))?;
            all.extend(effects.drain(..).map(|effect| (inst, effect)));
        }
        Ok(all)
    }

    fn inst_effects(&self, inst: Inst, effects: &mut Vec<Effect>) -> Outcome {
        let func = self.after;
        require(func.defs(inst).chain(func.uses(inst)).all(Reg::is_physical), "still has a virtual register")?;
        let follows_terminator = func.previous(inst).is_some_and(|previous| func.is(previous, Props::TERMINATOR));
        require(!follows_terminator || func.is(inst, Props::TERMINATOR), "follows a terminator")?;
        let reg = |index| Place::Reg(PhysReg(func.reg(inst, index).0 as u8));
        let is_added = !self.is_original(inst);
        match (func.opcode(inst), func.operands(inst)) {
            (G_PHI, _) => return Err("is still there"),
            (COPY, &[_, _, Operand::Imm(bytes)]) if is_added || is_optional(self.before, inst) => {
                effects.push(Effect::Move { to: reg(0), from: reg(1), bytes: bytes as u32 });
            }
            (opcode @ (SPILL | RELOAD), &[_, Operand::Address { anchor: Anchor::Slot(slot), .. }]) if is_added => {
                let (to, from) =
                    if opcode == SPILL { (Place::Slot(slot), reg(0)) } else { (reg(0), Place::Slot(slot)) };
                effects.push(Effect::Move { to, from, bytes: func.slots[slot.index()].size as u32 });
            }
            (G_BR, _) if is_added => require(!self.values.is_original_block(func.block_of(inst)), "is new")?,
            (_, _) if is_added => {
                require(is_optional(func, inst) && func.def_count(inst) == 1, "is new")?;
                effects.push(Effect::Define(reg(0), None));
            }
            (_, _) => self.original_effects(inst, effects)?,
        }
        match (func.is(inst, Props::WRITES_FLAGS), !is_added && self.before.is(inst, Props::WRITES_FLAGS)) {
            (true, true) => effects.push(Effect::SetFlags),
            (false, false) => {}
            _ => effects.push(Effect::LoseFlags),
        }
        let mut written = RegSet::EMPTY;
        for &effect in &*effects {
            match effect {
                Effect::Move { to: Place::Reg(reg), .. } | Effect::Define(Place::Reg(reg), _) => written.insert(reg),
                Effect::Clobber(regs) => written |= regs & self.file.allocatable,
                _ => {}
            }
        }
        require((written - func.frame.written).is_empty(), "writes a register that the frame does not know of")
    }

    /// The original operands, in the order in which the allocated instruction has them.
    fn expected_operands(&self, inst: Inst, changes: &[FormChange]) -> Vec<Operand> {
        let mut operands = self.before.operands(inst).to_vec();
        if changes.contains(&FormChange::Commuted) {
            let first = self.before.def_count(inst);
            operands.swap(first, first + 1);
        }
        operands
    }

    /// Where each of the `expected` operands that is a register has gone.
    fn places(
        &self,
        inst: Inst,
        expected: &[Operand],
        changes: &[FormChange],
    ) -> Result<Vec<Option<Place>>, &'static str> {
        let actual = self.after.operands(inst);
        let place = |operand: &Operand| operand.as_reg()?.physical().map(Place::Reg);
        if changes.is_empty() {
            require(self.after.opcode(inst) == self.before.opcode(inst), "has another opcode")?;
            require(actual.len() >= expected.len(), "has lost operands")?;
            expected.iter().zip(actual).try_for_each(|(old, new)| self.check_unchanged(old, new))?;
            return Ok(actual.iter().map(place).collect());
        }
        let mut places = vec![None; expected.len()];
        for &change in changes {
            let FormChange::Folded { index, slot, bytes } = change else { continue };
            let (size, is_result) = (self.after.slots[slot.index()].size, index < self.before.def_count(inst));
            require(u64::from(bytes) <= size, "reaches past its slot")?;
            require(!is_result || u64::from(bytes) == size, "writes only part of its slot")?;
            places[index] = Some(Place::Slot(slot));
            if let Operand::Reg(_, Constraint::Tied(input)) = expected[index] {
                places[usize::from(input)] = places[index];
            }
        }
        let mut regs = actual.iter().filter_map(|operand| operand.as_reg()?.physical());
        for (operand, place) in expected.iter().zip(&mut places) {
            if place.is_none() && operand.as_reg().is_some_and(|reg| !reg.is_physical()) {
                let reg = regs.find(|&reg| self.file.allocatable.contains(reg));
                *place = Some(Place::Reg(reg.ok_or("has lost a register")?));
            }
        }
        Ok(places)
    }

    fn check_unchanged(&self, old: &Operand, new: &Operand) -> Outcome {
        match (*old, *new) {
            (Operand::Reg(..), Operand::Reg(..)) => Ok(()),
            (Operand::Block(old, _), Operand::Block(mut new, _)) => {
                while !self.values.is_original_block(new) {
                    new = self.after.edges(new).next().ok_or("branches to a dead end")?.0;
                }
                require(old == new, "branches to another block")
            }
            _ => require(old == new, "has another operand"),
        }
    }

    fn original_effects(&self, inst: Inst, effects: &mut Vec<Effect>) -> Outcome {
        let changes = self.changes.get(&inst).map_or(&[][..], Vec::as_slice);
        let expected = self.expected_operands(inst, changes);
        let places = self.places(inst, &expected, changes)?;
        let (opcode, def_count) = (self.before.opcode(inst), self.before.def_count(inst));
        let clobbers = self.before.clobbers(inst);
        if self.after.flags(inst).contains(Flags::CLEARUPPER) {
            effects.push(Effect::ClearUpperHalves);
        }
        if self.after.is(inst, Props::READS_FLAGS) {
            effects.push(Effect::Read(FLAGS, Need::FLAGS));
        }
        let is_tied_to = |index: usize| {
            expected
                .iter()
                .any(|operand| matches!(*operand, Operand::Reg(_, Constraint::Tied(to)) if index == to.into()))
        };
        let mut results = Vec::new();
        for (index, (&operand, &place)) in expected.iter().zip(&places).enumerate() {
            let (Operand::Reg(value, constraint), Some(place)) = (operand, place) else { continue };
            match (constraint, place) {
                (Constraint::Fixed(reg) | Constraint::FixedEarly(reg), _) => {
                    require(place == Place::Reg(reg), "misses a fixed register")?;
                }
                (_, Place::Slot(_)) => {}
                (_, Place::Reg(reg)) if value.is_physical() => {
                    require(reg.reg() == value || is_tied_to(index), "has lost a reserved register")?;
                }
                (_, Place::Reg(reg)) => {
                    let candidates = self.file.allocatable & self.before.isa.members(self.before.class(value));
                    require(candidates.contains(reg), "has a register that it may not use")?;
                    require(opcode != INLINE_ASM || !clobbers.contains(reg), "has an operand among its clobbers")?;
                }
            }
            if index >= def_count {
                effects.extend(self.values.need(value).map(|need| Effect::Read(place, need)));
                continue;
            }
            require(!places[..index].contains(&Some(place)), "has two results in one place")?;
            let is_shared = |input: usize| places[input] == Some(place);
            match constraint {
                Constraint::Tied(input) if !changes.contains(&FormChange::Untied) => {
                    require(is_shared(input.into()), "breaks a tie")?;
                }
                Constraint::Early | Constraint::FixedEarly(_) => {
                    let is_free = |&input: &usize| matches!(expected[input], Operand::Reg(_, Constraint::Any));
                    require(!(def_count..expected.len()).filter(is_free).any(is_shared), "overwrites an input early")?;
                }
                _ => {}
            }
            if !value.is_physical() {
                if matches!(opcode, ARGUMENTS | LANDING_PAD) {
                    effects.push(Effect::Read(place, Need::INCOMING));
                }
                results.push(Effect::Define(place, Some(value)));
            }
        }
        effects.push(Effect::Clobber(clobbers));
        effects.extend(self.before.is(inst, Props::CALL).then_some(Effect::Call));
        effects.append(&mut results);
        effects.extend((opcode == INVOKE).then_some(Effect::Unwind));
        Ok(())
    }
}
