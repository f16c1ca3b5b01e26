//! The values of the function before allocation, with copies looked through.

use gisel_mir::analysis::{Cfg, refill};
use gisel_mir::op::*;
use gisel_mir::{Block, Function, Inst, Reg};
use rustc_hash::FxHashMap;

/// The low bytes of a value.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Need {
    pub value: Reg,
    pub bytes: u32,
}

impl Need {
    /// Whatever the caller or the unwinder left in a register.
    pub const INCOMING: Need = Need { value: Reg::NONE, bytes: 0 };
    /// What the last instruction to write the flags left in them.
    pub const FLAGS: Need = Need { value: Reg::NONE, bytes: 1 };
}

impl std::fmt::Display for Need {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match *self {
            Need::INCOMING => f.write_str("incoming value"),
            Need::FLAGS => f.write_str("condition"),
            Need { value, bytes } => write!(f, "{bytes} bytes of %{}", value.0),
        }
    }
}

#[derive(Default)]
pub(super) struct Values {
    pub func: Function,
    cfg: Cfg,
    /// By register, what a reader needs. It is nothing if the value is undefined.
    needs: Vec<Option<Need>>,
    /// By a phi's result and a predecessor.
    incoming: FxHashMap<(Reg, Block), Reg>,
}

impl Values {
    pub fn remember(&mut self, func: &Function) {
        self.func.clone_from(func);
        self.cfg.compute(func);
        self.incoming.clear();
        refill(&mut self.needs, func.reg_count(), None);
        for value in (0..Reg::NONE.0).map(Reg) {
            self.needs[value.index()] = Some(Need { value, bytes: 0 });
        }
        for inst in self.cfg.reverse_postorder().iter().flat_map(|&block| func.insts(block)) {
            if func.opcode(inst) == G_PHI {
                self.incoming.extend(func.incoming(inst).map(|(value, from)| ((func.reg(inst, 0), from), value)));
            }
            for value in func.defs(inst).filter(|reg| !reg.is_physical()) {
                let bytes = func.ty(value).bytes();
                self.needs[value.index()] = match (func.opcode(inst), self.cfg.predecessors(func.block_of(inst))) {
                    (IMPLICIT_DEF, _) => None,
                    (COPY, _) if !func.reg(inst, 1).is_physical() => self.part_of(func.reg(inst, 1), bytes),
                    (G_PHI, &[only]) => self.incoming.get(&(value, only)).and_then(|&from| self.part_of(from, bytes)),
                    _ => Some(Need { value, bytes }),
                };
            }
        }
    }

    pub fn need(&self, value: Reg) -> Option<Need> {
        self.needs[value.index()]
    }

    fn part_of(&self, value: Reg, bytes: u32) -> Option<Need> {
        self.need(value).map(|need| Need { bytes: need.bytes.min(bytes), ..need })
    }

    pub fn is_original_block(&self, block: Block) -> bool {
        block.index() < self.func.block_count()
    }

    /// What the end of `from` must hold for the start of `to` to hold `need`.
    pub fn across_edge(&self, from: Block, to: Block, need: Need) -> Option<Need> {
        match self.incoming.get(&(need.value, from)) {
            Some(&value) if self.func.def(need.value).is_some_and(|phi| self.func.block_of(phi) == to) => {
                self.part_of(value, need.bytes)
            }
            _ => Some(need),
        }
    }

    /// Whether `inst`, in the allocated function, is a copy of the rematerializable definition of a value.
    pub fn recomputes(&self, allocated: &Function, inst: Inst, need: Need) -> bool {
        self.func.def(need.value).filter(|_| !need.value.is_physical()).is_some_and(|def| {
            super::is_optional(&self.func, def)
                && self.func.opcode(def) == allocated.opcode(inst)
                && self.func.inputs(def) == allocated.inputs(inst)
        })
    }
}
