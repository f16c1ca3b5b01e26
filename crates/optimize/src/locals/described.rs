//! The source variables of the locals that are cut or become values. Each store to such a local leaves a binding.

use gisel_mir::debug::{Binding, DW_OP_DEREF, DW_OP_FRAGMENT, Fragment, Spot, StackVariable, Term, TermId};
use gisel_mir::op::*;
use gisel_mir::{Block, Function, Inst, Reg, Slot};
use smallvec::SmallVec;

use super::accesses::{Access, Kind};

/// An offset in a slot, and a size.
type Bytes = (u64, u64);

#[derive(Default)]
pub struct Described {
    /// By slot, indices among the function's variables.
    by_slot: Vec<SmallVec<[usize; 1]>>,
}

impl Described {
    pub fn find(&mut self, func: &Function) {
        self.by_slot.clear();
        func.debug.variables.iter().enumerate().for_each(|(index, variable)| self.add(variable.slot, index));
    }

    fn add(&mut self, slot: Slot, index: usize) {
        self.by_slot.resize(self.by_slot.len().max(slot.index() + 1), SmallVec::new());
        self.by_slot[slot.index()].push(index);
    }

    fn in_slot(&self, slot: Slot) -> &[usize] {
        self.by_slot.get(slot.index()).map_or(&[], |indices| indices)
    }

    pub fn has_variable_in(&self, slot: Slot) -> bool {
        !self.in_slot(slot).is_empty()
    }

    /// Says that some bytes of `slot` now have the slot `home`.
    pub fn move_piece(&mut self, func: &mut Function, slot: Slot, (offset, size): Bytes, home: Slot) {
        for index in self.in_slot(slot).to_vec() {
            let whole = &func.debug.variables[index];
            let Some(part) = whole.contents().and_then(|contents| contents.bytes(offset, size)) else { continue };
            let expression = vec![DW_OP_FRAGMENT, part.start.into(), (part.end - part.start).into()];
            func.debug.variables.push(StackVariable { slot: home, expression, ..*whole });
            self.add(home, func.debug.variables.len() - 1);
        }
    }

    /// Says that the writes to some bytes of `slot` go away, since nothing reads those.
    pub fn drop_piece(&self, func: &mut Function, slot: Slot, (offset, size): Bytes, accesses: &[Access]) {
        let covers = |access: &&Access| (u64::from(access.start)..access.end.into()).contains(&offset);
        for access in accesses.iter().filter(covers).filter(|access| access.kind != Kind::Marker) {
            let is_exact = matches!(access.kind, Kind::Store(_)) && u64::from(access.start) == offset;
            for &index in self.in_slot(slot) {
                let variable = &func.debug.variables[index];
                match variable.contents() {
                    Some(contents) => {
                        let (variable, Some(fragment)) = (variable.source(), contents.bytes(offset, size)) else {
                            continue;
                        };
                        let term =
                            if is_exact { func.variable_term_of(func.reg(access.inst, 0)) } else { TermId::UNKNOWN };
                        func.debug.bindings.push_front(Spot::After(access.inst), Binding { variable, fragment, term });
                    }
                    None if is_exact && offset == 0 => {
                        bind(func, index, Spot::After(access.inst), func.reg(access.inst, 0));
                    }
                    None => {}
                }
            }
        }
    }

    /// Says that `slot`, with these accesses, has become values with these phis.
    pub fn promote(
        &self,
        func: &mut Function,
        slot: Slot,
        accesses: &[Inst],
        phis: impl Iterator<Item = (Block, Reg)> + Clone,
    ) {
        for &index in self.in_slot(slot) {
            phis.clone().for_each(|(block, phi)| bind(func, index, Spot::Start(block), phi));
            for &inst in accesses {
                if func.opcode(inst) == G_STORE {
                    bind(func, index, Spot::After(inst), func.reg(inst, 0));
                }
            }
        }
    }
}

/// Says that the slot of the variable with this index would start with `value`.
fn bind(func: &mut Function, index: usize, spot: Spot, value: Reg) {
    let (mut term, bytes) = (func.variable_term_of(value), func.ty(value).bytes());
    let described = &func.debug.variables[index];
    let fragment = match Fragment::split(&described.expression) {
        ([], whole) => whole.bytes(0, bytes.into()),
        ([DW_OP_DEREF], whole) => {
            term = func.debug.terms.add(Term::Memory(term));
            Some(whole)
        }
        _ => None,
    };
    if let Some(fragment) = fragment {
        func.debug.bindings.push_front(spot, Binding { variable: described.source(), fragment, term });
    }
}
