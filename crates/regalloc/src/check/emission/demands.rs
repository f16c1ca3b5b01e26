//! Moves demands backward through the graph of both programs, until each is met or broken.

use std::collections::BTreeSet;

use gisel_mir::sort::sort_by_key;
use gisel_mir::{Function, Inst, PhysReg, RegSet, Slot, op};
use rustc_hash::{FxHashMap, FxHashSet};
use smallvec::SmallVec;

use super::addresses::Address;
use super::product::Node;
use super::register_name;
use crate::check::fault;

/// No demand on the stack is for more bytes than this.
const LARGEST_VALUE: i64 = 128;

/// A place of the emitted code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Place {
    Reg(PhysReg),
    Stack(Address),
    /// None: this instruction has overwritten it. That is a fault unless the value turns out to be undefined.
    Lost(Inst),
}

/// A place of the allocated code.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Source {
    Reg(PhysReg),
    Slot(Slot),
    /// What the caller had in the register.
    AtEntry(PhysReg),
}

#[derive(Debug, Clone, Copy)]
pub(super) enum Effect {
    // Of both programs.
    Read(Place, Source, u32),
    Define(Place, Source),
    // Of the emitted code.
    Move {
        to: Place,
        from: Place,
        bytes: u32,
    },
    Overwrite(PhysReg),
    OverwriteStack(Address, Address),
    /// The registers keep only this many bytes.
    Truncate(RegSet, u32),
    // Of the allocated code.
    Rename {
        to: Source,
        from: Source,
        bytes: u32,
    },
    Undefine(Source),
    /// As `Truncate`.
    Narrow(RegSet, u32),
}

/// The low `bytes` of `place` must be those of `source`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
struct Demand {
    place: Place,
    source: Source,
    bytes: u32,
}

type DemandList = SmallVec<[Demand; 2]>;

#[derive(Default)]
struct Demands {
    by_place: BTreeSet<Demand>,
    by_source: FxHashMap<Source, DemandList>,
}

impl Demands {
    fn insert(&mut self, demand: Demand) {
        if self.by_place.insert(demand) {
            self.by_source.entry(demand.source).or_default().push(demand);
        }
    }

    fn replace(&mut self, old: Demand, new: Demand) {
        self.by_place.remove(&old);
        self.by_source.entry(old.source).or_default().retain(|other| *other != old);
        self.insert(new);
    }

    fn take(&mut self, source: Source) -> DemandList {
        let taken = self.by_source.remove(&source).unwrap_or_default();
        taken.iter().for_each(|demand| _ = self.by_place.remove(demand));
        taken
    }

    fn between(&self, first: Place, last: Place) -> DemandList {
        let least = Demand { place: first, source: Source::Reg(PhysReg(0)), bytes: 0 };
        self.by_place.range(least..).take_while(|demand| demand.place <= last).copied().collect()
    }

    /// Steps backward over one effect, or gives the demand that it breaks.
    fn undo(&mut self, inst: Inst, effect: Effect) -> Result<(), Demand> {
        let lost = |demand| Demand { place: Place::Lost(inst), ..demand };
        match effect {
            Effect::Read(place, source, bytes) => self.insert(Demand { place, source, bytes }),
            Effect::Define(place, source) => {
                return self.take(source).into_iter().find(|demand| demand.place != place).map_or(Ok(()), Err);
            }
            Effect::Move { to, from, bytes } => {
                for old in self.between(to, to) {
                    self.replace(old, if old.bytes > bytes { lost(old) } else { Demand { place: from, ..old } });
                }
            }
            Effect::Overwrite(reg) => {
                self.between(Place::Reg(reg), Place::Reg(reg)).into_iter().for_each(|old| self.replace(old, lost(old)));
            }
            Effect::OverwriteStack(start, end) => {
                for old in self.between(Place::Stack(start.plus(-LARGEST_VALUE)), Place::Stack(end.plus(-1))) {
                    if matches!(old.place, Place::Stack(address) if address.plus(old.bytes.into()) > start) {
                        self.replace(old, lost(old));
                    }
                }
            }
            Effect::Truncate(regs, bytes) => {
                for old in self.between(Place::Reg(PhysReg(0)), Place::Reg(PhysReg::FLAGS)) {
                    if old.bytes > bytes && matches!(old.place, Place::Reg(reg) if regs.contains(reg)) {
                        self.replace(old, lost(old));
                    }
                }
            }
            Effect::Rename { to, from, bytes } => self.rename(to, from, bytes),
            Effect::Undefine(source) => _ = self.take(source),
            Effect::Narrow(regs, bytes) => {
                regs.iter().for_each(|reg| self.rename(Source::Reg(reg), Source::Reg(reg), bytes))
            }
        }
        Ok(())
    }

    fn rename(&mut self, to: Source, from: Source, bytes: u32) {
        for old in self.take(to) {
            self.insert(Demand { source: from, bytes: old.bytes.min(bytes), ..old });
        }
    }
}

pub(super) fn follow(nodes: &[Node], allocated: &Function, func: &Function) -> Result<(), String> {
    let mut order: Vec<usize> = (0..nodes.len()).collect();
    sort_by_key(&mut order, |&node| nodes[node].rank);
    let (mut pending, mut seen) = (vec![Vec::new(); nodes.len()], FxHashSet::default());
    let mut is_first_round = true;
    while is_first_round || pending.iter().any(|demands| !demands.is_empty()) {
        for &node in order.iter().rev() {
            let below = std::mem::take(&mut pending[node]);
            if below.is_empty() && !is_first_round {
                continue;
            }
            let above =
                walk(&nodes[node], below, is_first_round).map_err(|(inst, demand)| describe(func, inst, demand))?;
            if node == 0 {
                check_entry(&above, allocated, func)?;
            }
            for &from in &nodes[node].predecessors {
                pending[from].extend(above.iter().filter(|&&demand| seen.insert((from, demand))));
            }
        }
        is_first_round = false;
    }
    Ok(())
}

fn walk(node: &Node, below: Vec<Demand>, with_reads: bool) -> Result<Vec<Demand>, (Inst, Demand)> {
    if node.effects.is_empty() {
        return Ok(below);
    }
    let mut demands = Demands::default();
    below.into_iter().for_each(|demand| demands.insert(demand));
    for &(inst, effect) in node.effects.iter().rev() {
        if with_reads || !matches!(effect, Effect::Read(..)) {
            demands.undo(inst, effect).map_err(|demand| (inst, demand))?;
        }
    }
    Ok(demands.by_place.into_iter().collect())
}

/// The arguments and the preserved registers are all that is defined at the entry.
fn check_entry(demands: &[Demand], allocated: &Function, func: &Function) -> Result<(), String> {
    let arguments = allocated.insts(allocated.entry()).find(|&inst| allocated.opcode(inst) == op::ARGUMENTS);
    let is_argument = |reg: PhysReg| arguments.is_some_and(|inst| allocated.defs(inst).any(|def| def == reg.reg()));
    let is_broken = |demand: &&Demand| match demand.source {
        Source::Reg(reg) => is_argument(reg) && demand.place != Place::Reg(reg),
        Source::AtEntry(reg) => demand.place != Place::Reg(reg),
        Source::Slot(_) => false,
    };
    match demands.iter().find(is_broken).zip(func.first(func.entry())) {
        Some((&demand, first)) => Err(describe(func, first, demand)),
        None => Ok(()),
    }
}

/// `origin` is where the value comes from.
fn describe(func: &Function, origin: Inst, Demand { place, source, bytes }: Demand) -> String {
    let value = match source {
        Source::Reg(reg) => format!("the value in {}", register_name(func, reg)),
        Source::Slot(slot) => format!("the value in %stack.{}", slot.0),
        Source::AtEntry(reg) => format!("the caller's {}", register_name(func, reg)),
    };
    match place {
        Place::Lost(culprit) => {
            fault(func, culprit, format_args!("destroys {value}, of which {bytes} bytes are needed"))
        }
        Place::Reg(reg) => fault(func, origin, format_args!("does not give {value} to {}", register_name(func, reg))),
        Place::Stack(_) => {
            fault(func, origin, format_args!("gives {value}, but something else is read from the stack"))
        }
    }
}
