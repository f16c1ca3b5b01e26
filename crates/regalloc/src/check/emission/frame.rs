//! Follows the stack pointer, and whatever else addresses the frame, forward through the emitted code. That turns each
//! spill, reload, save and restore into a move between places.

use gisel_mir::analysis::Cfg;
use gisel_mir::machine::{Step, Sum};
use gisel_mir::{Block, Function, Inst, Props};

use super::addresses::{Address, Addresses, Origin};
use super::demands::{Effect, Place};
use super::expansions::Expansions;
use super::{Contract, is_move, named_slot};
use crate::RegisterFile;
use crate::check::{LOWER_HALF_BYTES, fault};

/// What the emitted code does to places.
pub(super) struct Emitted {
    /// By block, before its first instruction.
    pub entries: Vec<Vec<Effect>>,
    pub insts: Vec<EmittedInst>,
}

#[derive(Clone, Default)]
pub(super) struct EmittedInst {
    /// What happens before it reads its inputs. For a move, that is everything.
    pub before: Vec<Effect>,
    /// What happens after that, and before it gives its results.
    pub after: Vec<Effect>,
    /// Where it reads or writes the frame, and how many bytes.
    pub access: Option<(Address, u32)>,
}

#[derive(Clone, PartialEq, Eq)]
struct State {
    addresses: Addresses,
    has_frame: bool,
}

struct Walk<'a> {
    func: &'a Function,
    expansions: &'a Expansions,
    file: &'a RegisterFile,
    contract: &'a Contract,
    emitted: Emitted,
}

impl Emitted {
    pub fn new(
        func: &Function,
        expansions: &Expansions,
        file: &RegisterFile,
        contract: &Contract,
    ) -> Result<Emitted, String> {
        let entries = vec![Vec::new(); func.block_count()];
        let emitted = Emitted { entries, insts: vec![EmittedInst::default(); func.inst_count()] };
        let mut walk = Walk { func, expansions, file, contract, emitted };
        let mut cfg = Cfg::default();
        cfg.compute(func);

        // By block: what holds on every way in, and whether the block has been walked with that.
        let mut states = vec![(None, true); func.block_count()];
        let start = State { addresses: Addresses::starting_at(contract.stack_pointer), has_frame: false };
        states[func.entry().index()] = (Some(start), false);
        while states.iter().any(|(_, is_walked)| !is_walked) {
            for &block in cfg.reverse_postorder() {
                let (Some(state), is_walked @ false) = &mut states[block.index()] else { continue };
                *is_walked = true;
                let leaving = walk.block(block, state.clone())?;
                for next in cfg.successors(block) {
                    let known = &mut states[next.index()];
                    let met = known.0.clone().map_or_else(|| leaving.clone(), |known| known.meet(&leaving));
                    if known.0.as_ref() != Some(&met) {
                        *known = (Some(met), false);
                    }
                }
            }
        }
        Ok(walk.emitted)
    }
}

impl State {
    fn meet(mut self, other: &State) -> State {
        self.addresses.retain(|reg, value| other.addresses.of(reg) == Some(value));
        State { has_frame: self.has_frame && other.has_frame, ..self }
    }

    fn in_frame(&self, at: Option<Sum>) -> Option<Address> {
        self.addresses.sum(at?).filter(|address| address.origin != Origin::Zero)
    }
}

impl Walk<'_> {
    fn block(&mut self, block: Block, mut state: State) -> Result<State, String> {
        let func = self.func;
        let entry = self.moves(&self.expansions.entries[block.index()], &mut state);
        self.emitted.entries[block.index()] = entry.map_err(|problem| format!("the prologue {problem}"))?;
        for inst in func.insts(block) {
            self.emitted.insts[inst.index()] =
                self.inst(inst, &mut state).map_err(|problem| fault(func, inst, problem))?;
        }
        state.addresses.retain(|reg, _| !(self.file.allocatable | self.contract.scratch).contains(reg));
        Ok(state)
    }

    fn inst(&self, inst: Inst, state: &mut State) -> Result<EmittedInst, &'static str> {
        let (func, steps) = (self.func, &self.expansions.insts[inst.index()]);
        let stack_pointer = self.contract.stack_pointer;
        let needs_frame = func.is(inst, Props::NEEDS_FRAME)
            || named_slot(func, inst).is_some()
            || func.defs(inst).chain(func.uses(inst)).any(|reg| reg == stack_pointer.reg());
        if needs_frame && !state.has_frame {
            return Err("needs the frame, but can run before the prologue");
        }
        if !is_move(func.opcode(inst)) && !func.is(inst, Props::RETURNS) {
            return self.computation(steps, state);
        }
        let before = self.moves(steps, state)?;
        if func.is(inst, Props::RETURNS) && state.addresses.of(stack_pointer) != Some(Address::START) {
            return Err("does not put the stack pointer back");
        }
        Ok(EmittedInst { before, ..EmittedInst::default() })
    }

    fn moves(&self, steps: &[Step], state: &mut State) -> Result<Vec<Effect>, &'static str> {
        let mut effects = Vec::new();
        for &step in steps {
            match step {
                Step::Prologue if state.has_frame => return Err("runs twice"),
                Step::Prologue => state.has_frame = true,
                Step::Copy { to, from, bytes } => {
                    effects.push(Effect::Move { to: Place::Reg(to), from: Place::Reg(from), bytes });
                }
                Step::Load { to: Some(to), at, bytes } => effects.push(match state.in_frame(at) {
                    Some(address) => Effect::Move { to: Place::Reg(to), from: Place::Stack(address), bytes },
                    None => Effect::Overwrite(to),
                }),
                Step::Store { from, at, bytes } => {
                    let address = state.in_frame(at).ok_or("stores to an unknown place")?;
                    let floor =
                        state.addresses.of(self.contract.stack_pointer).filter(|top| top.origin == address.origin);
                    if floor.is_some_and(|floor| address.plus(self.contract.red_zone.into()) < floor) {
                        return Err("stores below the stack pointer");
                    }
                    effects.push(Effect::OverwriteStack(address, address.plus(bytes.into())));
                    effects.extend(from.map(|from| Effect::Move {
                        to: Place::Stack(address),
                        from: Place::Reg(from),
                        bytes,
                    }));
                }
                Step::ClearUpperHalves => effects.push(Effect::Truncate(self.file.allocatable, LOWER_HALF_BYTES)),
                _ => effects.extend(step.written().map(Effect::Overwrite)),
            }
            state.addresses.apply(step);
        }
        Ok(effects)
    }

    fn computation(&self, steps: &[Step], state: &mut State) -> Result<EmittedInst, &'static str> {
        let mut emitted = EmittedInst::default();
        for &step in steps {
            match step {
                Step::Load { at, bytes, .. } | Step::Store { at, bytes, .. } => {
                    emitted.access = state.in_frame(at).map(|address| (address, bytes));
                }
                Step::ClearUpperHalves => {
                    emitted.before.push(Effect::Truncate(self.file.allocatable, LOWER_HALF_BYTES))
                }
                Step::Call => {
                    if let Some(top) = state.addresses.of(self.contract.stack_pointer) {
                        let pushed = if top.origin == Origin::Start { self.contract.return_address_bytes } else { 0 };
                        if (top.offset - i64::from(pushed)) % self.contract.stack_align.bytes() as i64 != 0 {
                            return Err("calls with a stack that is not aligned");
                        }
                        emitted.after.push(Effect::OverwriteStack(top.plus(i32::MIN.into()), top));
                    }
                }
                _ => {}
            }
            if let Some(reg) = step.written() {
                emitted.after.push(Effect::Overwrite(reg));
                // Without dynamic allocations, the program can only restore the stack pointer to what it is.
                if reg != self.contract.stack_pointer || self.func.frame.has_dynamic_stack {
                    state.addresses.apply(Step::Write(reg));
                }
            }
        }
        Ok(emitted)
    }
}
