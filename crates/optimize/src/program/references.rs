//! The symbols that a function names.

use gisel_mir::op::*;
use gisel_mir::{Anchor, CallHints, Function, Inst, Operand, Symbol};

use crate::edit::{all_insts, is_call, is_plain};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Use {
    Call,
    /// One that is `alwaysinline` itself.
    DemandedCall,
    Load,
    Other,
}

impl Use {
    pub fn is_call(self) -> bool {
        matches!(self, Use::Call | Use::DemandedCall)
    }
}

#[derive(Default)]
pub struct References {
    /// One entry for each call, and at least one for each other symbol.
    pub(super) list: Vec<(Symbol, Use)>,
    pub(super) size: usize,
}

impl References {
    pub fn of(func: &Function) -> References {
        let mut references = References::default();
        for inst in all_insts(func) {
            references.size += 1;
            for (operand, index) in func.inputs(inst).iter().zip(func.def_count(inst)..) {
                let anchor = match *operand {
                    Operand::Reg(reg, _) => func.address_of(reg).map(|address| address.0),
                    Operand::Address { anchor, .. } => Some(anchor),
                    _ => None,
                };
                let entry = match anchor {
                    Some(Anchor::Symbol(symbol)) => (symbol, use_by(func, inst, index)),
                    Some(Anchor::Label(label)) => (func.labels[label.index()].function, Use::Other),
                    _ => continue,
                };
                if entry.1.is_call() || references.list.last() != Some(&entry) {
                    references.list.push(entry);
                }
            }
        }
        let unwinding = func.personality.into_iter().chain(func.type_infos.iter().copied().flatten());
        references.list.extend(unwinding.map(|symbol| (symbol, Use::Other)));
        references
    }

    pub fn symbols(&self) -> impl Iterator<Item = Symbol> {
        self.list.iter().map(|entry| entry.0)
    }
}

fn use_by(func: &Function, inst: Inst, index: usize) -> Use {
    if is_call(func, inst) && index == func.def_count(inst) && func.callee(inst).is_some() {
        let is_demanded =
            func.call_data(inst).is_some_and(|call| call.promises.hints.contains(CallHints::ALWAYS_INLINE));
        return if is_demanded { Use::DemandedCall } else { Use::Call };
    }
    if func.opcode(inst) == G_LOAD && is_plain(func, inst) { Use::Load } else { Use::Other }
}
