//! Bindings: the points at which a source variable gets a new value.
//!
//! They are not instructions, so no pass sees them. Each hangs after an instruction or at the start of a block, and
//! stays at that point of the program when the instruction is erased or moved.

use rustc_hash::FxHashSet;

use super::{NodeId, StackVariable, Term, TermId};
use crate::op::*;
use crate::{Anchor, Block, Function, Inst, Position, Reg, Slot};

const NIL: u32 = u32::MAX;
/// Ends an expression that gives only some of a variable. Its operands are an offset and a size, in bits.
pub const DW_OP_FRAGMENT: u64 = 0x1000;
pub const DW_OP_DEREF: u64 = 6;

/// A source variable, in one copy of its function.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Variable {
    pub node: NodeId,
    pub inlined_at: NodeId,
}

/// A run of a variable's bits. It may reach past the variable's end.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub struct Fragment {
    pub start: u32,
    pub end: u32,
}

impl Fragment {
    pub const WHOLE: Fragment = Fragment { start: 0, end: u32::MAX };

    pub fn new(start: u64, bits: u64) -> Fragment {
        let [start, end] = [start, start.saturating_add(bits)].map(|bit| bit.min(u32::MAX.into()) as u32);
        Fragment { start, end }
    }

    /// Splits an expression of the IR into its operations and its fragment.
    pub fn split(expression: &[u64]) -> (&[u64], Fragment) {
        match *expression {
            [ref operations @ .., DW_OP_FRAGMENT, start, bits] => (operations, Fragment::new(start, bits)),
            _ => (expression, Fragment::WHOLE),
        }
    }

    /// What it has of `size` bytes at `offset` from its start.
    pub fn bytes(self, offset: u64, size: u64) -> Option<Fragment> {
        let part = Fragment::new(offset.saturating_mul(8).saturating_add(self.start.into()), size.saturating_mul(8));
        (part.start < self.end).then_some(Fragment { end: part.end.min(self.end), ..part })
    }
}

#[derive(Debug, Clone, Copy)]
pub struct Binding {
    pub variable: Variable,
    pub fragment: Fragment,
    pub term: TermId,
}

/// Where a binding hangs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Spot {
    Start(Block),
    After(Inst),
}

#[derive(Debug, Clone, Copy)]
struct Chain {
    first: u32,
    last: u32,
}

impl Chain {
    const EMPTY: Chain = Chain { first: NIL, last: NIL };
}

#[derive(Debug, Clone, Default)]
pub struct Bindings {
    /// Each with the next at its spot.
    list: Vec<(Binding, u32)>,
    by_block: Vec<Chain>,
    by_inst: Vec<Chain>,
}

impl Bindings {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.list.is_empty()
    }

    pub fn clear(&mut self) {
        self.list.clear();
        self.by_block.clear();
        self.by_inst.clear();
    }

    /// Those of removed blocks too.
    pub fn all(&self) -> impl Iterator<Item = &Binding> {
        self.list.iter().map(|entry| &entry.0)
    }

    #[inline]
    fn chain(&self, spot: Spot) -> Chain {
        match spot {
            Spot::Start(block) => self.by_block.get(block.index()),
            Spot::After(inst) => self.by_inst.get(inst.index()),
        }
        .map_or(Chain::EMPTY, |&chain| chain)
    }

    fn set_chain(&mut self, spot: Spot, chain: Chain) {
        let (table, index) = match spot {
            Spot::Start(block) => (&mut self.by_block, block.index()),
            Spot::After(inst) => (&mut self.by_inst, inst.index()),
        };
        if table.len() <= index {
            table.resize((index + 1).next_multiple_of(64), Chain::EMPTY);
        }
        table[index] = chain;
    }

    fn link(&mut self, front: Chain, back: Chain) -> Chain {
        match self.list.get_mut(front.last as usize) {
            None => back,
            Some(_) if back.first == NIL => front,
            Some(last) => {
                last.1 = back.first;
                Chain { first: front.first, last: back.last }
            }
        }
    }

    fn single(&mut self, binding: Binding) -> Chain {
        self.list.push((binding, NIL));
        Chain { first: self.list.len() as u32 - 1, last: self.list.len() as u32 - 1 }
    }

    /// In the order in which they happen.
    #[inline]
    pub fn at(&self, spot: Spot) -> impl Iterator<Item = Binding> + Clone + '_ {
        let first = self.list.get(self.chain(spot).first as usize);
        std::iter::successors(first, |entry| self.list.get(entry.1 as usize)).map(|entry| entry.0)
    }

    /// Adds one after those that are at `spot`.
    pub fn push(&mut self, spot: Spot, binding: Binding) {
        let new = self.single(binding);
        let chain = self.link(self.chain(spot), new);
        self.set_chain(spot, chain);
    }

    /// Adds one before those that are at `spot`.
    pub fn push_front(&mut self, spot: Spot, binding: Binding) {
        let new = self.single(binding);
        let chain = self.link(new, self.chain(spot));
        self.set_chain(spot, chain);
    }

    /// Moves those at `from` to after those at `to`.
    #[inline]
    pub fn transfer(&mut self, from: Spot, to: Spot) {
        let moved = self.chain(from);
        if moved.first != NIL {
            self.set_chain(from, Chain::EMPTY);
            let chain = self.link(self.chain(to), moved);
            self.set_chain(to, chain);
        }
    }
}

impl StackVariable {
    pub fn source(&self) -> Variable {
        Variable { node: self.variable, inlined_at: self.inlined_at }
    }

    /// The part of the variable that starts at the slot's first byte, if the slot holds the variable itself.
    pub fn contents(&self) -> Option<Fragment> {
        let (operations, fragment) = Fragment::split(&self.expression);
        operations.is_empty().then_some(fragment)
    }
}

impl Function {
    /// The spot just before `at`.
    pub fn spot_before(&self, at: Position) -> Spot {
        match at {
            Position::Before(inst) => self.previous(inst).map_or(Spot::Start(self.block_of(inst)), Spot::After),
            Position::End(block) => self.last(block).map_or(Spot::Start(block), Spot::After),
        }
    }

    /// The spots of a block, in order.
    pub fn spots(&self, block: Block) -> impl Iterator<Item = Spot> + Clone + '_ {
        [Spot::Start(block)].into_iter().chain(self.insts(block).map(Spot::After))
    }

    /// Keeps what hangs on `inst` where it is, before `inst` leaves.
    pub(crate) fn leave_bindings(&mut self, inst: Inst) {
        self.debug.bindings.transfer(Spot::After(inst), self.spot_before(Position::Before(inst)));
    }

    /// Says that `to` may now be entered without the bindings of `skipped`. Their variables have no known value there.
    pub fn skip_bindings(&mut self, skipped: Block, to: Block) {
        if self.debug.bindings.is_empty() {
            return;
        }
        let lost: Vec<_> = self.spots(skipped).flat_map(|spot| self.debug.bindings.at(spot)).collect();
        for binding in lost {
            self.debug.bindings.push_front(Spot::Start(to), Binding { term: TermId::UNKNOWN, ..binding });
        }
    }

    /// Repeats the bindings of `from` at `to`, on the `image` of each register.
    pub fn copy_bindings(&mut self, from: Spot, to: Spot, image: &dyn Fn(Reg) -> Reg) {
        if self.debug.bindings.is_empty() {
            return;
        }
        for binding in self.debug.bindings.at(from).collect::<Vec<_>>() {
            let term = self.copy_term(binding.term, image, &mut Self::MOST_COPIED_TERMS.clone());
            self.debug.bindings.push(to, Binding { term, ..binding });
        }
    }

    /// What a copy of one term may visit. Terms share their parts, so a small graph can be a huge tree.
    pub const MOST_COPIED_TERMS: u32 = 64;

    fn copy_term(&mut self, id: TermId, image: &dyn Fn(Reg) -> Reg, budget: &mut u32) -> TermId {
        let Some(left) = budget.checked_sub(1) else { return TermId::UNKNOWN };
        *budget = left;
        let term = match self.debug.terms.get(id) {
            Term::Value(reg, otherwise) if self.def(reg).is_none() => return self.copy_term(otherwise, image, budget),
            Term::Value(reg, _) => return self.term_of(image(reg)),
            term => term.map(|part| self.copy_term(part, image, budget)),
        };
        self.debug.terms.add(term)
    }

    /// Says that `blocks` are about to be copied. A binding elsewhere cannot tell which copy computed its value, so it
    /// loses that value.
    pub fn confine_terms(&mut self, blocks: &[Block]) {
        if self.debug.bindings.is_empty() {
            return;
        }
        let spots: Vec<_> = blocks.iter().flat_map(|&block| self.spots(block)).collect();
        let insts = blocks.iter().flat_map(|&block| self.insts(block));
        let regs: Vec<_> = insts.flat_map(|inst| self.defs(inst)).collect();
        // The blocks' own bindings are copied onto new terms, before the old ones are emptied.
        let old: Vec<_> = regs.into_iter().filter_map(|reg| self.debug.terms.take_name(reg)).collect();
        if old.is_empty() {
            return;
        }
        for spot in spots {
            let mut cursor = self.debug.bindings.chain(spot).first as usize;
            while let Some(&(binding, next)) = self.debug.bindings.list.get(cursor) {
                let term = self.copy_term(binding.term, &|reg| reg, &mut Self::MOST_COPIED_TERMS.clone());
                self.debug.bindings.list[cursor].0.term = term;
                cursor = next as usize;
            }
        }
        old.into_iter().for_each(|name| self.debug.terms.forget(name));
    }

    /// Says that `write`, which writes somewhere in `slot`, is about to be removed or sent elsewhere. The memory then
    /// no longer has the variables that live there.
    pub fn note_lost_write(&mut self, write: Inst, slot: Slot) {
        for index in 0..self.debug.variables.len() {
            let home = &self.debug.variables[index];
            if home.slot != slot {
                continue;
            }
            let mut binding = Binding {
                variable: home.source(),
                fragment: Fragment::split(&home.expression).1,
                term: TermId::UNKNOWN,
            };
            if let (Some(contents), G_STORE) = (home.contents(), self.opcode(write))
                && let Some((_, offset, size)) = self.written_bytes(write)
            {
                let Some(fragment) = contents.bytes(offset, size) else { continue };
                (binding.fragment, binding.term) = (fragment, self.variable_term_of(self.reg(write, 0)));
            }
            self.debug.bindings.push_front(Spot::After(write), binding);
        }
    }

    /// The slot, offset and size that a generic instruction writes, if all are constant.
    #[inline]
    fn written_bytes(&self, inst: Inst) -> Option<(Slot, u64, u64)> {
        let (address, size) = match self.opcode(inst) {
            G_STORE => (self.reg(inst, 1), self.mem(inst)?.bits.div_ceil(8).into()),
            G_MEMCPY | G_MEMMOVE | G_MEMSET => (self.reg(inst, 0), self.bits_of(self.reg(inst, 2))? as u64),
            _ => return None,
        };
        let (Anchor::Slot(slot), offset) = self.address_of(address)? else { return None };
        Some((slot, offset.try_into().ok()?, size))
    }

    /// A variable that has both a slot and bindings is in its slot again after each write there, and from each call
    /// that gets its address.
    pub fn bind_writes_to_slots(&mut self) {
        if self.debug.bindings.is_empty() || self.debug.variables.is_empty() {
            return;
        }
        let homed: FxHashSet<_> = self.debug.variables.iter().map(StackVariable::source).collect();
        let bound = self.debug.bindings.all().map(|binding| binding.variable);
        let bound: FxHashSet<_> = bound.filter(|variable| homed.contains(variable)).collect();
        if bound.is_empty() {
            return;
        }
        let mut homes = vec![Vec::new(); self.slots.len()];
        for home in self.debug.variables.iter().filter(|home| bound.contains(&home.source())) {
            homes[home.slot.index()].extend(home.contents().map(|contents| (home.source(), contents)));
        }
        for inst in (0..self.inst_count()).map(Inst::new) {
            match self.opcode(inst) {
                _ if self.is_erased(inst) => {}
                G_CALL | G_INVOKE => {
                    for index in 0..self.inputs(inst).len() {
                        let address = self.inputs(inst)[index].as_reg().and_then(|reg| self.address_of(reg));
                        if let Some((Anchor::Slot(slot), _)) = address {
                            self.bind_to_slot(inst, (slot, 0, self.slots[slot.index()].size), &homes[slot.index()]);
                        }
                    }
                }
                _ => {
                    if let Some(written) = self.written_bytes(inst) {
                        self.bind_to_slot(inst, written, &homes[written.0.index()]);
                    }
                }
            }
        }
    }

    fn bind_to_slot(&mut self, inst: Inst, (slot, offset, size): (Slot, u64, u64), homes: &[(Variable, Fragment)]) {
        for &(variable, contents) in homes {
            let Some(fragment) = contents.bytes(offset, size) else { continue };
            let address = self.debug.terms.add(Term::Address(Anchor::Slot(slot), offset as i32));
            let binding = Binding { variable, fragment, term: self.debug.terms.add(Term::Memory(address)) };
            match self.opcode(inst) {
                G_CALL | G_INVOKE => self.debug.bindings.push(self.spot_before(Position::Before(inst)), binding),
                _ => self.debug.bindings.push_front(Spot::After(inst), binding),
            }
        }
    }
}
