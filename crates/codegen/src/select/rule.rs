//! What generated code calls to build the result of a pattern that has matched.

use gisel_mir::{Inst, MemAccess, MemFlags, Opcode, Operand, Position, Reg};

use super::Selector;

pub struct Rule {
    /// Its source, and where that is.
    pub origin: &'static str,
    /// The number of the record that it comes from.
    pub record: u32,
}

/// The place of a rule's use in the trace. Without a trace it means nothing.
#[derive(Clone, Copy)]
pub struct Entry(usize);

impl Selector<'_> {
    /// `matched` has parents before their children.
    #[inline]
    pub fn begin_rule(&mut self, rule: &'static Rule, matched: &[Inst]) -> Entry {
        Entry(self.scratch.trace.as_mut().map_or(0, |trace| trace.begin(rule, matched)))
    }

    /// Builds before the root.
    #[inline(never)]
    pub fn insert<const N: usize>(&mut self, entry: Entry, opcode: Opcode, defs: usize, operands: &[Operand; N]) {
        let built = self.func.insert_operands(Position::Before(self.root), opcode, defs, operands);
        self.note_built(entry, built);
    }

    #[inline(never)]
    pub fn replace_root<const N: usize>(&mut self, entry: Entry, opcode: Opcode, defs: usize, operands: &[Operand; N]) {
        self.func.rewrite_inline(self.root, opcode, defs, operands);
        self.note_built(entry, self.root);
    }

    #[inline]
    fn note_built(&mut self, entry: Entry, built: Inst) {
        if let Some(trace) = &mut self.scratch.trace {
            trace.applied[entry.0].built.push(built);
        }
    }

    #[inline(never)]
    pub fn erase_if_dead(&mut self, absorbed: Inst) {
        if !self.func.is_erased(absorbed) && self.func.is_dead(absorbed) {
            self.func.erase(absorbed);
        }
    }

    #[inline]
    pub fn access_of(&self, inst: Inst) -> Operand {
        self.func.mem(inst).unwrap_or_default().into()
    }

    /// For a load that the source does not have.
    pub fn invariant_access(&self) -> Operand {
        MemAccess { flags: MemFlags::INVARIANT | MemFlags::DEREFERENCEABLE, ..MemAccess::default() }.into()
    }

    /// Gives how many builders are running already.
    #[inline]
    pub fn enter_builder(&mut self, subject: Reg) -> u8 {
        if self.builders == 0 {
            self.consumed = subject;
        }
        self.builders += 1;
        self.builders - 1
    }

    #[inline]
    pub fn leave_builder(&mut self) {
        self.builders -= 1;
    }

    /// What a builder made anew must go before that is selected, or its operands would seem to have two users.
    pub fn release_consumed(&mut self) {
        let consumed = std::mem::replace(&mut self.consumed, Reg::NONE);
        if let Some(def) = self.func.def(consumed).filter(|&def| self.func.is_dead(def)) {
            self.erase_with_sources(def);
        }
    }
}
