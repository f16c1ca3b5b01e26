//! Removes writes that nothing can read: on every path the bytes are written again, or their local ends, first.

use gisel_mir::analysis::{Cfg, refill};
use gisel_mir::op::*;
use gisel_mir::{Block, Function, Inst, Props};
use smallvec::SmallVec;

use super::{Direction, Memory, Object, Place, Reach};
use crate::dead_code::is_pure_call;
use crate::edit::{arguments, for_each_inst, insts_with, is_call, is_lifetime_marker};

/// How many instructions after a write are looked at.
const MOST_STEPS: usize = 96;

#[derive(Default)]
pub struct DeadStores {
    /// By slot.
    is_read: Vec<bool>,
}

impl DeadStores {
    /// Gives whether it removed any.
    pub fn run(&mut self, func: &mut Function, cfg: &Cfg, memory: &mut Memory) -> bool {
        if func.frame.calls_returns_twice {
            return false;
        }
        self.find_read_slots(func, memory);
        let mut has_changed = false;
        for_each_inst(func, |func, inst| {
            if matches!(func.opcode(inst), G_STORE | G_MEMCPY | G_MEMMOVE | G_MEMSET)
                && let Reach::Place(place) = memory.reach(func, inst, Direction::Write)
                && (self.is_never_read(memory, place.object) || is_overwritten(func, cfg, memory, inst, &place))
            {
                if let Object::Slot(slot) = place.object {
                    func.note_lost_write(inst, slot);
                }
                func.erase(inst);
                has_changed = true;
            }
        });
        has_changed
    }

    fn find_read_slots(&mut self, func: &Function, memory: &Memory) {
        refill(&mut self.is_read, func.slots.len(), false);
        if func.slots.iter().all(|slot| slot.size == 0) {
            return self.is_read.fill(true);
        }
        let mut note = |reg| {
            if let Object::Slot(slot) = memory.objects.of(func, memory.view.module(), reg) {
                self.is_read[slot.index()] = true;
            }
        };
        for inst in insts_with(func, |opcode| matches!(opcode, G_LOAD | G_MEMCPY | G_MEMMOVE | G_CALL | G_INVOKE)) {
            match func.opcode(inst) {
                G_CALL | G_INVOKE => arguments(func, inst).for_each(&mut note),
                _ => note(func.reg(inst, 1)),
            }
        }
    }

    fn is_never_read(&self, memory: &Memory, object: Object) -> bool {
        matches!(object, Object::Slot(slot) if !self.is_read[slot.index()]) && memory.objects.is_hidden(object)
    }
}

enum Outcome {
    Dead,
    Needed,
    Open,
}

fn is_overwritten(func: &Function, cfg: &Cfg, memory: &mut Memory, write: Inst, place: &Place) -> bool {
    let (mut starts, mut seen) = (SmallVec::<[Inst; 8]>::from_iter(func.next(write)), SmallVec::<[Block; 8]>::new());
    let mut steps = 0;
    'paths: while let Some(start) = starts.pop() {
        for inst in std::iter::successors(Some(start), |&inst| func.next(inst)) {
            steps += 1;
            match effect_on(func, memory, inst, place) {
                Outcome::Dead => continue 'paths,
                Outcome::Open if steps < MOST_STEPS => {}
                _ => return false,
            }
        }
        let block = func.block_of(start);
        // Round a loop, the same register may hold another address.
        let successors = cfg.successors(block);
        if successors.len() > MOST_STEPS || successors.iter().any(|&to| cfg.rank(to) <= cfg.rank(block)) {
            return false;
        }
        for &to in successors {
            if !seen.contains(&to) {
                seen.push(to);
                starts.extend(func.first(to));
            }
        }
    }
    true
}

fn effect_on(func: &Function, memory: &mut Memory, inst: Inst, place: &Place) -> Outcome {
    let is_local = matches!(place.object, Object::Slot(_));
    match func.opcode(inst) {
        G_RETURN | G_RESUME | G_UNREACHABLE => return if is_local { Outcome::Dead } else { Outcome::Needed },
        _ if !func.is(inst, Props::LOADS | Props::STORES | Props::SIDE_EFFECTS) => return Outcome::Open,
        // It may not come back, and the caller can see all but locals.
        _ if is_call(func, inst) && !is_local && !is_pure_call(func, inst) => return Outcome::Needed,
        _ => {}
    }
    let read = memory.reach(func, inst, Direction::Read);
    if memory.may_touch(func, &read, Direction::Read, &place.untyped()) || matches!(read, Reach::Anything) && !is_local
    {
        return Outcome::Needed;
    }
    match memory.reach(func, inst, Direction::Write) {
        Reach::Place(written) if written.offset_of(place).is_some() => Outcome::Dead,
        Reach::Place(written) if is_lifetime_marker(func, inst) && is_local && written.object == place.object => {
            Outcome::Dead
        }
        _ => Outcome::Open,
    }
}
