//! Moves invariant computations and loads to before their loop, and keeps in a value what a loop only updates.

use gisel_mir::analysis::{ControlFlow, Loop};
use gisel_mir::debug::NodeId;
use gisel_mir::op::*;
use gisel_mir::{Block, Builder, CallHints, Function, Inst, MemAccess, MemFlags, Props, Type, operands};
use smallvec::SmallVec;

use crate::dead_code::is_pure_call;
use crate::edit::{Variable, for_each_in, has_plain_edges, is_free, is_plain, is_speculable};
use crate::memory::{Direction, Memory, Object, Place, Reach};

/// In a loop with more writes, or reads, than this, those are taken to touch everything.
const MOST_ACCESSES: usize = 48;
/// Loops with more levels inside them are left alone, which keeps deep nests linear.
const MOST_LEVELS: u32 = 6;
const MOST_EXITS: usize = 4;

/// What a loop does, inner loops included.
#[derive(Default)]
struct Doings {
    writes: Vec<(Inst, Reach)>,
    reads: Vec<(Inst, Reach)>,
    /// The edges that leave it.
    exits: Vec<(Block, Block)>,
    /// It may stop before its next branch: at a call, or in an inner loop.
    may_stall: bool,
    has_call: bool,
}

#[derive(Default)]
pub struct Hoister {
    doings: Doings,
    /// By loop, how many levels of loops it holds.
    heights: Vec<u32>,
    /// Loads and stores have become those of variables.
    pub has_variables: bool,
}

fn may_stall(func: &Function, inst: Inst) -> bool {
    let is_benign =
        matches!(func.opcode(inst), G_LIFETIME_START | G_LIFETIME_END | G_PREFETCH) || is_pure_call(func, inst);
    func.is(inst, Props::SIDE_EFFECTS) && !is_benign || !is_plain(func, inst)
}

impl Hoister {
    pub fn run(&mut self, func: &mut Function, flow: &ControlFlow, memory: &mut Memory) {
        gisel_mir::analysis::refill(&mut self.heights, flow.loops.all().len(), 0);
        self.has_variables = false;
        for id in flow.loops.all() {
            let height = self.heights[id.index()];
            if let Some(parent) = flow.loops.parent(id) {
                self.heights[parent.index()] = self.heights[parent.index()].max(height + 1);
            }
            let Some(before) = super::preheader(func, flow, id).filter(|_| height < MOST_LEVELS) else { continue };
            self.survey(func, flow, memory, id);
            self.hoist(func, flow, memory, id, before);
        }
        // These add blocks that `flow` does not know, outside every innermost loop.
        for id in flow.loops.all().filter(|_| !func.frame.calls_returns_twice).collect::<SmallVec<[_; 8]>>() {
            let Some(before) = super::preheader(func, flow, id).filter(|_| self.heights[id.index()] == 0) else {
                continue;
            };
            self.survey(func, flow, memory, id);
            if !self.doings.may_stall {
                self.keep_in_variables(func, flow, memory, id, before);
            }
        }
    }

    fn survey(&mut self, func: &Function, flow: &ControlFlow, memory: &Memory, id: Loop) {
        let doings = &mut self.doings;
        doings.writes.clear();
        doings.reads.clear();
        doings.exits.clear();
        (doings.may_stall, doings.has_call) = (false, false);
        for &block in flow.loops.blocks(id) {
            // An inner cycle may never end, be it a natural loop or not.
            doings.may_stall |= block != flow.loops.header(id) && flow.cfg.heads_cycle(block);
            doings.exits.extend(
                flow.cfg.successors(block).iter().filter(|&&to| !flow.loops.contains(id, to)).map(|&to| (block, to)),
            );
            for inst in
                func.insts(block).filter(|&inst| func.is(inst, Props::LOADS | Props::STORES | Props::SIDE_EFFECTS))
            {
                doings.may_stall |= may_stall(func, inst);
                doings.has_call |= func.is(inst, Props::CALL)
                    && flow.frequencies.of(block) * 2.0 >= flow.frequencies.of(flow.loops.header(id));
                for (list, direction) in [(&mut doings.writes, Direction::Write), (&mut doings.reads, Direction::Read)]
                {
                    let reach = memory.reach(func, inst, direction);
                    list.extend((!matches!(reach, Reach::Nothing)).then_some((inst, reach)));
                }
            }
        }
    }

    /// Whether `block` runs in the first trip.
    fn always_runs(&self, flow: &ControlFlow, id: Loop, block: Block) -> bool {
        let latches =
            flow.cfg.predecessors(flow.loops.header(id)).iter().filter(|&&from| flow.loops.contains(id, from));
        let mut ends = self.doings.exits.iter().map(|exit| exit.0).chain(latches.copied());
        !self.doings.may_stall
            && self.doings.exits.len() <= MOST_ACCESSES
            && ends.all(|end| flow.dominators.dominates(block, end))
    }

    fn is_unwritten(&self, func: &Function, memory: &mut Memory, place: &Place) -> bool {
        let writes = &self.doings.writes;
        place.is_constant
            || writes.len() <= MOST_ACCESSES
                && !writes.iter().any(|write| memory.may_touch(func, &write.1, Direction::Write, place))
    }

    fn hoist(&mut self, func: &mut Function, flow: &ControlFlow, memory: &mut Memory, id: Loop, before: Block) {
        let is_busy =
            |block| flow.loops.innermost(block) == Some(id) && flow.frequencies.of(block) > flow.frequencies.of(before);
        for &block in flow.loops.blocks(id).iter().filter(|&&block| is_busy(block)) {
            let mut is_sure = block == flow.loops.header(id) || self.always_runs(flow, id, block);
            for_each_in(func, block, |func, inst| {
                is_sure &= !may_stall(func, inst);
                let is_invariant =
                    func.opcode(inst) != G_PHI && func.uses(inst).all(|reg| is_invariant(func, flow, id, reg, 2));
                if is_invariant && self.is_worth_moving(func, inst) && self.can_move(func, memory, inst, is_sure) {
                    move_before_loop(func, flow, id, inst, before);
                }
            });
        }
    }

    fn is_worth_moving(&self, func: &Function, inst: Inst) -> bool {
        let Some(result) = func.defs(inst).next() else { return false };
        // A value that lives across calls is reloaded anyway, and a truth value is cheaper to test again.
        let is_dear = func.is(inst, Props::MAY_TRAP | Props::CALL | Props::FLOAT_ENVIRONMENT)
            || matches!(func.opcode(inst), G_LOAD | G_MUL | G_TLS_ADDRESS);
        !is_free(func, inst) && func.ty(result) != Type::I1 && (is_dear || !self.doings.has_call)
    }

    fn can_move(&self, func: &mut Function, memory: &mut Memory, inst: Inst, is_sure: bool) -> bool {
        match func.opcode(inst) {
            G_LOAD if is_plain(func, inst) => {
                let place = memory.accessed(func, inst);
                // An invariant load is only so where it stands.
                let place = Place {
                    is_constant: place.is_constant
                        && (is_sure || memory.place(func, func.reg(inst, 1), None).is_constant),
                    ..place
                };
                let can_move = (is_sure || memory.is_readable(func, &place)) && self.is_unwritten(func, memory, &place);
                if can_move && !is_sure {
                    forget_promises(func, inst);
                }
                can_move
            }
            G_CALL => {
                let hints = func.call_data(inst).map(|call| call.promises.hints).unwrap_or_default();
                let is_stable = hints.contains(CallHints::NO_READS) || self.doings.writes.is_empty();
                is_sure
                    && is_pure_call(func, inst)
                    && is_stable
                    && !hints.contains(CallHints::ALLOCATES)
                    && !func.frame.has_unique_calls
            }
            G_TLS_ADDRESS => true,
            _ => is_speculable(func, inst) || is_sure && func.is(inst, Props::MAY_TRAP),
        }
    }

    /// A place that the loop stores to in every trip, and that nothing else in it may touch, is loaded before the loop
    /// and stored after it. The stores stay in the loop if only types keep other writes apart from them.
    fn keep_in_variables(
        &mut self,
        func: &mut Function,
        flow: &ControlFlow,
        memory: &mut Memory,
        id: Loop,
        before: Block,
    ) {
        let Doings { writes, reads, exits, .. } = &self.doings;
        let has_plain_exits =
            (1..=MOST_EXITS).contains(&exits.len()) && exits.iter().all(|exit| has_plain_edges(func, exit.0));
        if !has_plain_exits || writes.len().max(reads.len()) > MOST_ACCESSES {
            return;
        }
        let (mut done, mut landings) = (SmallVec::<[Inst; 8]>::new(), SmallVec::<[Block; MOST_EXITS]>::new());
        for &(store, reach) in
            writes.iter().filter(|write| func.opcode(write.0) == G_STORE).collect::<SmallVec<[_; 8]>>()
        {
            let (Reach::Place(place), [value, address]) = (reach, func.regs(store)) else { continue };
            if done.contains(&store)
                || !is_invariant(func, flow, id, address, 2)
                || !self.always_runs(flow, id, func.block_of(store))
            {
                continue;
            }
            let Some(accesses) = self.accesses_of(func, flow, memory, id, &place, func.ty(value)) else { continue };
            let is_rival = |&&(inst, _): &&(Inst, Reach)| !accesses.contains(&inst);
            let stores_stay = (writes.iter().filter(is_rival))
                .any(|(_, reach)| memory.may_touch(func, reach, Direction::Write, &place.untyped()));
            if stores_stay && accesses.iter().all(|&inst| func.opcode(inst) == G_STORE) {
                continue;
            }
            if landings.is_empty() && !stores_stay {
                landings.extend(exits.iter().map(|&(from, to)| func.split_edge(from, to)));
            }
            self.has_variables = true;
            func.def(address).into_iter().for_each(|def| move_before_loop(func, flow, id, def, before));
            let (variable, access, ty) =
                (Variable::new(func, func.ty(value)), func.mem(store).unwrap_or_default(), func.ty(value));
            let at = func.before_terminators(before);
            let first = Builder::new(func, at).load(ty, address, access);
            variable.set(func, at, first);
            for &landing in landings.iter().filter(|_| !stores_stay) {
                let at = func.before_terminators(landing);
                let last = variable.get(func, at);
                Builder::new(func, at).store(last, address, access);
            }
            for &inst in &accesses {
                if stores_stay && func.opcode(inst) == G_STORE {
                    variable.set(func, gisel_mir::Position::Before(inst), func.reg(inst, 0));
                } else {
                    if let (Object::Slot(slot), G_STORE) = (place.object, func.opcode(inst)) {
                        func.note_lost_write(inst, slot);
                    }
                    func.set_reg(inst, 1, variable.address());
                    func.set_operand(inst, 2, variable.access().into());
                }
            }
            done.extend(accesses);
        }
    }

    /// The loads and stores of exactly `place`, if nothing else in the loop may touch it.
    fn accesses_of(
        &self,
        func: &Function,
        flow: &ControlFlow,
        memory: &mut Memory,
        id: Loop,
        place: &Place,
        ty: Type,
    ) -> Option<SmallVec<[Inst; 8]>> {
        let (mut accesses, Doings { writes, reads, .. }) = (SmallVec::new(), &self.doings);
        let all = writes
            .iter()
            .map(|write| (write, Direction::Write))
            .chain(reads.iter().map(|read| (read, Direction::Read)));
        for (&(inst, reach), direction) in all.filter(|((inst, _), _)| flow.loops.contains(id, func.block_of(*inst))) {
            match reach {
                Reach::Place(other)
                    if (other.base, other.offset, other.size) == (place.base, place.offset, place.size) =>
                {
                    let is_alike = matches!(func.opcode(inst), G_LOAD | G_STORE)
                        && func.ty(func.reg(inst, 0)) == ty
                        && other.tag == place.tag;
                    accesses.push(
                        Some(inst)
                            .filter(|_| is_alike && func.mem(inst).is_some_and(|access| access.bits == ty.bits()))?,
                    );
                }
                _ if memory.may_touch(func, &reach, direction, place) => return None,
                _ => {}
            }
        }
        Some(accesses)
    }
}

/// Free instructions stay in the loop until a user of theirs leaves it.
fn is_invariant(func: &Function, flow: &ControlFlow, id: Loop, reg: gisel_mir::Reg, depth: u32) -> bool {
    let follows = |def| {
        (is_free(func, def) || func.ty(reg) == Type::I1)
            && is_speculable(func, def)
            && func.uses(def).all(|reg| is_invariant(func, flow, id, reg, depth - 1))
    };
    flow.is_invariant(func, id, reg) || depth > 0 && func.def(reg).is_some_and(follows)
}

fn move_before_loop(func: &mut Function, flow: &ControlFlow, id: Loop, inst: Inst, before: Block) {
    if flow.loops.contains(id, func.block_of(inst)) {
        let sources: SmallVec<[Inst; 4]> = func.uses(inst).filter_map(|reg| func.def(reg)).collect();
        sources.into_iter().for_each(|source| move_before_loop(func, flow, id, source, before));
        func.move_to(inst, func.before_terminators(before));
    }
}

/// What a load says of its bytes holds only where it ran.
fn forget_promises(func: &mut Function, load: Inst) {
    func.set_tag(load, NodeId::NULL);
    let bits = func.mem(load).unwrap_or_default().bits;
    func.set_inputs(
        load,
        operands![func.reg(load, 1), MemAccess { bits, flags: MemFlags::DEREFERENCEABLE, ..MemAccess::default() }],
    );
}
