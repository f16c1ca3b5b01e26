//! Which object each pointer leads into, and which objects other code can get at.

use gisel_mir::analysis::{Cfg, refill};
use gisel_mir::module::SymbolKind;
use gisel_mir::op::*;
use gisel_mir::sort::sort_by_key;
use gisel_mir::{
    Anchor, CallHints, Function, Inst, Module, Operand, ParamFlags, PointerPromises, Reg, Slot, Symbol, Type,
};

use crate::edit::is_plain;

/// Phis that have not settled after this many sweeps are taken to point anywhere.
const MOST_SWEEPS: usize = 4;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Object {
    /// Any that has escaped, or that the function did not make.
    Unknown,
    Slot(Slot),
    Symbol(Symbol),
    /// Whatever this parameter points into.
    Parameter(Reg),
    /// That of a `noalias` parameter, or a new allocation.
    Exclusive(Reg),
}

#[derive(Default)]
pub struct Objects {
    /// By register. It is absent while only undefined values are known to arrive.
    known: Vec<Option<Object>>,
    /// The instructions that make a pointer from others.
    derivations: Vec<Inst>,
    escaped_slots: Vec<bool>,
    /// By the register of a parameter or an allocation.
    escaped_values: Vec<bool>,
    parameters: Vec<(Reg, PointerPromises)>,
}

fn derives(func: &Function, inst: Inst) -> bool {
    matches!(func.opcode(inst), G_PTR_ADD | G_PTRMASK | G_PHI | G_SELECT | G_FREEZE)
        && func.ty(func.reg(inst, 0)) == Type::PTR
}

fn object_at(func: &Function, module: &Module, anchor: Anchor) -> Object {
    match anchor {
        Anchor::Slot(slot) if func.slots[slot.index()].is_local() => Object::Slot(slot),
        Anchor::Symbol(symbol) => match module.symbols.get(symbol.index()).map(|data| &data.kind) {
            Some(SymbolKind::Variable(_) | SymbolKind::ExternalVariable) => Object::Symbol(symbol),
            _ => Object::Unknown,
        },
        _ => Object::Unknown,
    }
}

impl Objects {
    pub fn compute(&mut self, func: &Function, cfg: &Cfg, module: &Module) {
        refill(&mut self.known, func.reg_count(), Some(Object::Unknown));
        // A second return brings back what was stored on paths that the edges do not show.
        refill(&mut self.escaped_slots, func.slots.len(), func.frame.calls_returns_twice);
        refill(&mut self.escaped_values, func.reg_count(), func.frame.calls_returns_twice);
        self.derivations.clear();
        self.parameters.clear();
        let insts = cfg.reverse_postorder().iter().flat_map(|&block| func.insts(block));
        insts.clone().for_each(|inst| self.note_source(func, module, inst));
        if !(0..MOST_SWEEPS).any(|round| !self.sweep(func, module, round == 0)) {
            for &inst in self.derivations.iter().filter(|&&inst| func.opcode(inst) == G_PHI) {
                self.known[func.reg(inst, 0).index()] = Some(Object::Unknown);
            }
            self.sweep(func, module, false);
        }
        insts.for_each(|inst| self.note_escapes(func, module, inst));
    }

    fn note_source(&mut self, func: &Function, module: &Module, inst: Inst) {
        let object = match func.opcode(inst) {
            G_ARGUMENTS => return self.note_parameters(func, inst),
            G_TLS_ADDRESS => match func.operand(inst, 1) {
                Operand::Address { anchor, .. } => Some(object_at(func, module, anchor)),
                _ => return,
            },
            G_CALL | G_INVOKE
                if func.call_data(inst).is_some_and(|call| call.promises.hints.contains(CallHints::ALLOCATES)) =>
            {
                Some(Object::Exclusive(func.reg(inst, 0)))
            }
            _ if derives(func, inst) => {
                self.derivations.push(inst);
                None
            }
            _ => return,
        };
        self.known[func.reg(inst, 0).index()] = object;
    }

    fn note_parameters(&mut self, func: &Function, inst: Inst) {
        for (position, reg) in func.defs(inst).enumerate().filter(|&(_, reg)| func.ty(reg) == Type::PTR) {
            let (mut promises, passing) =
                (func.pointers.get(position).copied().unwrap_or_default(), func.param(func.signature.params, position));
            if passing.flags.contains(ParamFlags::BY_VALUE) {
                (promises.is_exclusive, promises.readable) = (true, passing.size);
            }
            self.known[reg.index()] =
                Some(if promises.is_exclusive { Object::Exclusive(reg) } else { Object::Parameter(reg) });
            self.parameters.push((reg, promises));
        }
        sort_by_key(&mut self.parameters, |parameter| parameter.0);
    }

    /// Gives whether a phi has yet to see its later inputs, or changed after its earlier users saw it.
    fn sweep(&mut self, func: &Function, module: &Module, is_first: bool) -> bool {
        let mut has_changed = false;
        for &inst in &self.derivations {
            let (result, is_phi) = (func.reg(inst, 0), func.opcode(inst) == G_PHI);
            let sources = func.uses(inst).filter(|&reg| func.ty(reg) == Type::PTR);
            let objects = sources.filter_map(|reg| self.lookup(func, module, reg));
            let old = self.known[result.index()];
            let new =
                old.into_iter().chain(objects).reduce(|all, object| if all == object { all } else { Object::Unknown });
            has_changed |= is_phi && (is_first || new != old);
            self.known[result.index()] = new;
        }
        has_changed
    }

    fn lookup(&self, func: &Function, module: &Module, mut reg: Reg) -> Option<Object> {
        // Passes add only offsets to the pointers that were analysed.
        while reg.index() >= self.known.len()
            && let Some(sum) = func.def_with(reg, G_PTR_ADD)
        {
            reg = func.reg(sum, 1);
        }
        match func.address_of(reg) {
            Some((anchor, _)) if func.ty(reg) == Type::PTR => Some(object_at(func, module, anchor)),
            _ if func.is_undef(reg) => None,
            _ => self.known.get(reg.index()).copied().unwrap_or(Some(Object::Unknown)),
        }
    }

    pub fn of(&self, func: &Function, module: &Module, reg: Reg) -> Object {
        self.lookup(func, module, reg).unwrap_or(Object::Unknown)
    }

    fn note_escapes(&mut self, func: &Function, module: &Module, inst: Inst) {
        for (operand, index) in func.inputs(inst).iter().zip(func.def_count(inst)..) {
            let Some(reg) = operand.as_reg() else { continue };
            if func.ty(reg) != Type::PTR {
                if let Some((Anchor::Slot(slot), _)) = func.address_of(reg) {
                    self.escaped_slots[slot.index()] = true;
                }
                continue;
            }
            let object = self.of(func, module, reg);
            match object {
                Object::Unknown | Object::Symbol(_) => {}
                _ if derives(func, inst) && self.known[func.reg(inst, 0).index()] == Some(object) => {}
                _ if only_accesses(func, inst, index) => {}
                Object::Slot(slot) => self.escaped_slots[slot.index()] = true,
                Object::Parameter(reg) | Object::Exclusive(reg) => self.escaped_values[reg.index()] = true,
            }
        }
    }

    pub fn has_escaped(&self, object: Object) -> bool {
        match object {
            Object::Slot(slot) => self.escaped_slots.get(slot.index()).is_some_and(|&has_escaped| has_escaped),
            Object::Parameter(reg) | Object::Exclusive(reg) => self.escaped_values[reg.index()],
            Object::Unknown | Object::Symbol(_) => true,
        }
    }

    /// Whether only pointers that are known to lead into it can.
    pub fn is_hidden(&self, object: Object) -> bool {
        matches!(object, Object::Slot(_) | Object::Exclusive(_)) && !self.has_escaped(object)
    }

    pub fn are_apart(&self, first: Object, second: Object) -> bool {
        match (first, second) {
            _ if first == second => false,
            (Object::Unknown, other) | (other, Object::Unknown) => self.is_hidden(other),
            (Object::Parameter(_), other) | (other, Object::Parameter(_)) => {
                matches!(other, Object::Slot(_) | Object::Exclusive(_))
            }
            _ => true,
        }
    }

    /// What holds of `reg`, if it is a parameter.
    pub fn promises(&self, func: &Function, reg: Reg) -> PointerPromises {
        let found =
            func.def_with(reg, G_ARGUMENTS).and_then(|_| self.parameters.binary_search_by_key(&reg, |it| it.0).ok());
        found.map(|index| self.parameters[index].1).unwrap_or_default()
    }
}

/// Whether `inst` makes no copy of the pointer at `index`, and what it does through it is known to the analysis.
fn only_accesses(func: &Function, inst: Inst, index: usize) -> bool {
    match func.opcode(inst) {
        G_LOAD | G_STORE => index == 1 && is_plain(func, inst),
        G_MEMCPY | G_MEMMOVE | G_MEMSET => is_plain(func, inst),
        G_ICMP | G_LIFETIME_START | G_LIFETIME_END | G_OBJECT_SIZE | G_IS_CONSTANT | G_PREFETCH => true,
        G_CALL | G_INVOKE => {
            let position = index.checked_sub(func.def_count(inst) + 1);
            func.call_data(inst).zip(position).is_some_and(|(call, position)| call.promises.unkept.contains(position))
        }
        _ => false,
    }
}
