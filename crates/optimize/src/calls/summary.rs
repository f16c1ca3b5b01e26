//! What a function's body shows about every call of it.

use gisel_mir::analysis::Cfg;
use gisel_mir::op::*;
use gisel_mir::{CallHints, CallPromises, Clause, Function, Inst, Positions, Reg, Type};
use smallvec::SmallVec;

use crate::edit::{all_insts, arguments};
use crate::memory::{Direction, Memory, Object, Reach};

pub struct Summary {
    /// It holds for calls that pass these types.
    pub parameters: SmallVec<[Type; 6]>,
    pub promises: CallPromises,
    pub no_unwind: bool,
    pub no_return: bool,
}

impl Summary {
    pub fn of(func: &Function, cfg: &Cfg, memory: &Memory) -> Summary {
        let parameters: SmallVec<[Reg; 6]> =
            func.first(func.entry()).into_iter().flat_map(|inst| func.defs(inst)).collect();
        let mut effects =
            Effects { func, memory, parameters: &parameters, hints: super::EFFECTS, written: Positions::default() };
        effects.hints.set(CallHints::ENDS, !cfg.reverse_postorder().iter().any(|&block| cfg.heads_cycle(block)));
        all_insts(func).for_each(|inst| effects.add(inst));
        let mut promises = CallPromises { hints: effects.hints, ..CallPromises::default() };
        for (position, &reg) in parameters.iter().enumerate().filter(|&(_, &reg)| func.ty(reg) == Type::PTR) {
            let is_unkept = !memory.objects.has_escaped(Object::Parameter(reg));
            promises.unkept.set(position, is_unkept);
            promises.unwritten.set(position, is_unkept && !effects.written.contains(position));
        }
        Summary {
            parameters: parameters.iter().map(|&reg| func.ty(reg)).collect(),
            promises,
            no_unwind: !all_insts(func).any(|inst| may_unwind(func, inst)),
            // Assembly can return by itself.
            no_return: !all_insts(func).any(|inst| matches!(func.opcode(inst), G_RETURN | G_INLINE_ASM)),
        }
    }
}

fn may_unwind(func: &Function, inst: Inst) -> bool {
    let catches_all =
        |clause: &Clause| matches!(clause, Clause::Catch(id) if func.type_infos[*id as usize - 1].is_none());
    match func.call_data(inst) {
        Some(call) => {
            !call.no_unwind
                && !call.landing_pad.is_some_and(|pad| func.landing_pads[pad.index()].clauses.iter().any(catches_all))
        }
        None => func.opcode(inst) == G_RESUME,
    }
}

struct Effects<'a> {
    func: &'a Function,
    memory: &'a Memory<'a>,
    parameters: &'a [Reg],
    hints: CallHints,
    written: Positions,
}

impl Effects<'_> {
    fn add(&mut self, inst: Inst) {
        let func = self.func;
        if matches!(func.opcode(inst), G_RETURN | G_RESUME) {
            return;
        }
        let promises = func.call_data(inst).map(|call| call.promises);
        // A prefetch changes nothing, but the call that makes it has to stay.
        if func.opcode(inst) == G_PREFETCH || promises.is_some_and(|promises| !promises.hints.contains(CallHints::ENDS))
        {
            self.hints.remove(CallHints::ENDS);
        }
        for direction in [Direction::Read, Direction::Write] {
            match (self.memory.reach(func, inst, direction), promises) {
                _ if func.is_strict(inst) => self.hints = CallHints::empty(),
                (Reach::Nothing, _) => {}
                (Reach::Place(place), _) => self.touch(place.object, direction),
                (Reach::Call(_), Some(promises)) => {
                    if !promises.hints.contains(CallHints::ONLY_ARGUMENTS) {
                        self.touch(Object::Unknown, direction);
                    }
                    for (position, reg) in
                        arguments(func, inst).enumerate().filter(|&(_, reg)| func.ty(reg).is_pointer())
                    {
                        if direction == Direction::Read || !promises.unwritten.contains(position) {
                            self.touch(self.memory.objects.of(func, self.memory.view.module(), reg), direction);
                        }
                    }
                }
                _ => self.hints = CallHints::empty(),
            }
        }
    }

    fn touch(&mut self, object: Object, direction: Direction) {
        let position = match object {
            Object::Slot(_) => return,
            Object::Symbol(symbol) if direction == Direction::Read && self.memory.view.constant(symbol).is_some() => {
                return;
            }
            Object::Parameter(reg) | Object::Exclusive(reg) => {
                self.parameters.iter().take(32).position(|&parameter| parameter == reg)
            }
            _ => None,
        };
        self.hints.remove(if direction == Direction::Read { CallHints::NO_READS } else { CallHints::NO_WRITES });
        match position {
            Some(position) if direction == Direction::Write => self.written.set(position, true),
            Some(_) => {}
            None => self.hints.remove(CallHints::ONLY_ARGUMENTS),
        }
    }
}
