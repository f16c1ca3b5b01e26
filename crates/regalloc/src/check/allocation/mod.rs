//! Checks that allocated code computes what the code before allocation did.
//!
//! Each input of an instruction makes a demand: this place must hold that value. Demands flow backward. A move passes
//! one on to its source, a phi renames it, and the value's definition meets it. Any other write to the place, or the
//! start of the function, shows a fault.

mod effects;
mod values;

use gisel_mir::analysis::Cfg;
use gisel_mir::op::*;
use gisel_mir::{Block, Function, Inst, PhysReg, Props, Reg, RegSet, Slot};
use rustc_hash::{FxHashMap, FxHashSet};

use super::{HALF_PRESERVED_BYTES, LOWER_HALF_BYTES, fault};
use crate::{FormChange, RegisterFile};
use effects::{Effect, Matcher};
use values::{Need, Values};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
enum Place {
    Reg(PhysReg),
    Slot(Slot),
}

const FLAGS: Place = Place::Reg(PhysReg::FLAGS);

#[derive(Default)]
pub struct Checker {
    values: Values,
    cfg: Cfg,
}

impl Checker {
    /// Remembers the function as it is before allocation.
    pub fn snapshot(&mut self, func: &Function) {
        self.values.remember(func);
    }

    /// `changes` are the optimising allocator's; the fast one makes none.
    pub fn check(
        &mut self,
        func: &Function,
        file: &RegisterFile,
        changes: &[(Inst, FormChange)],
    ) -> Result<(), String> {
        self.cfg.compute(func);
        let matcher = Matcher::new(&self.values, func, file, changes);
        let mut effects = vec![Vec::new(); func.block_count()];
        for &block in self.cfg.reverse_postorder() {
            effects[block.index()] = matcher.block_effects(block)?;
        }
        let mut flow = Flow {
            values: &self.values,
            cfg: &self.cfg,
            func,
            half_preserved: file.half_preserved,
            demands: FxHashMap::default(),
            pending: vec![Vec::new(); func.block_count()],
            seen: FxHashSet::default(),
        };
        let mut is_first_round = true;
        while is_first_round || flow.pending.iter().any(|demands| !demands.is_empty()) {
            for &block in self.cfg.reverse_postorder().iter().rev() {
                if is_first_round || !flow.pending[block.index()].is_empty() {
                    flow.walk(block, &effects[block.index()], is_first_round)?;
                }
            }
            is_first_round = false;
        }
        Ok(())
    }
}

struct Flow<'a> {
    values: &'a Values,
    cfg: &'a Cfg,
    func: &'a Function,
    half_preserved: RegSet,
    /// What the code below the current instruction needs.
    demands: FxHashMap<Place, Vec<Need>>,
    /// By block, the demands at its end that have not been followed yet.
    pending: Vec<Vec<(Place, Need)>>,
    seen: FxHashSet<(Block, Place, Need)>,
}

impl Flow<'_> {
    fn demand(&mut self, place: Place, need: Need) {
        // A reserved register stands for itself.
        if need.value.physical().map(Place::Reg) != Some(place) {
            let needs = self.demands.entry(place).or_default();
            if !needs.contains(&need) {
                needs.push(need);
            }
        }
    }

    fn take(&mut self, place: Place) -> Vec<Need> {
        self.demands.remove(&place).unwrap_or_default()
    }

    fn walk(&mut self, block: Block, effects: &[(Inst, Effect)], with_reads: bool) -> Result<(), String> {
        for (place, need) in std::mem::take(&mut self.pending[block.index()]) {
            self.demand(place, need);
        }
        for &(inst, effect) in effects.iter().rev() {
            if with_reads || !matches!(effect, Effect::Read(..)) {
                self.undo(inst, effect).map_err(|(place, need)| {
                    fault(self.func, inst, format_args!("leaves {place:?} without the {need} that is read later"))
                })?;
            }
        }
        for (place, needs) in std::mem::take(&mut self.demands) {
            for need in needs {
                if block == self.func.entry() && need != Need::INCOMING {
                    return Err(format!("nothing puts the {need} in {place:?}"));
                }
                self.pass_to_predecessors(block, place, need);
            }
        }
        Ok(())
    }

    /// Steps backward over one effect, or gives the demand that it breaks.
    fn undo(&mut self, inst: Inst, effect: Effect) -> Result<(), (Place, Need)> {
        let refuse = |place, broken: Option<Need>| broken.map_or(Ok(()), |need| Err((place, need)));
        match effect {
            Effect::Read(place, need) => self.demand(place, need),
            Effect::Move { to, from, bytes } => {
                for need in self.take(to) {
                    if need.bytes > bytes || need == Need::INCOMING {
                        return Err((to, need));
                    }
                    self.demand(from, need);
                }
            }
            Effect::Define(place, value) => {
                let is_met = |need: &Need| Some(need.value) == value || self.values.recomputes(self.func, inst, *need);
                let broken = self.demands.remove(&place).into_iter().flatten().find(|need| !is_met(need));
                refuse(place, broken)?;
            }
            Effect::Clobber(regs) => {
                for place in regs.iter().map(Place::Reg) {
                    refuse(place, self.take(place).pop())?;
                }
            }
            Effect::Call => {
                for place in self.half_preserved.iter().map(Place::Reg) {
                    refuse(
                        place,
                        self.demands
                            .get(&place)
                            .into_iter()
                            .flatten()
                            .copied()
                            .find(|need| need.bytes > HALF_PRESERVED_BYTES),
                    )?;
                }
            }
            Effect::ClearUpperHalves => {
                for (&place, needs) in self.demands.iter().filter(|(place, _)| matches!(place, Place::Reg(_))) {
                    refuse(place, needs.iter().copied().find(|need| need.bytes > LOWER_HALF_BYTES))?;
                }
            }
            Effect::SetFlags => _ = self.take(FLAGS),
            Effect::LoseFlags => refuse(FLAGS, self.take(FLAGS).pop())?,
            Effect::Unwind => self.demands.values_mut().for_each(|needs| needs.retain(|&need| need != Need::INCOMING)),
        }
        Ok(())
    }

    fn pass_to_predecessors(&mut self, block: Block, place: Place, need: Need) {
        for &predecessor in self.cfg.predecessors(block) {
            let mut origin = predecessor;
            while !self.values.is_original_block(origin) {
                origin = self.cfg.predecessors(origin)[0];
            }
            if let Some(need) = self.values.across_edge(origin, block, need)
                && self.seen.insert((predecessor, place, need))
            {
                self.pending[predecessor.index()].push((place, need));
            }
        }
    }
}

/// Whether allocation may drop the instruction.
fn is_optional(func: &Function, inst: Inst) -> bool {
    match func.opcode(inst) {
        G_PHI | IMPLICIT_DEF => true,
        COPY => func.regs::<2>(inst).iter().all(|reg| !reg.is_physical()),
        _ => func.is(inst, Props::REMATERIALIZABLE) && func.uses(inst).all(Reg::is_physical),
    }
}
