//! A narrow counter that cannot overflow, and is extended to index memory, counts in 64 bits.
//!
//! The narrow one becomes a truncation that loses nothing, and the combiner then removes the extensions.

use gisel_mir::analysis::ControlFlow;
use gisel_mir::op::*;
use gisel_mir::{Block, Builder, Flags, Function, Inst, Opcode, Reg, Type, operands};

use crate::edit::{Insts, replace};

/// How many instructions may lie between a counter and its extension, and how many users of each are looked at.
const DEPTH: u32 = 3;
const MOST_USERS: usize = 16;

/// Gives whether anything changed.
pub fn widen_counters(func: &mut Function, flow: &ControlFlow) -> bool {
    func.track_users();
    let mut has_changed = false;
    for id in flow.loops.all() {
        let (header, Some(before)) = (flow.loops.header(id), super::preheader(func, flow, id)) else { continue };
        let &[_, latch] = flow.cfg.predecessors(header) else { continue };
        for phi in func.phis(header).collect::<Insts>() {
            let counter = func.reg(phi, 0);
            let step = func.incoming_from(phi, latch).and_then(|next| func.def_with(next, G_ADD));
            let is_step = |&step: &Inst| func.reg(step, 1) == counter && flow.is_invariant(func, id, func.reg(step, 2));
            let Some(step) = step.filter(is_step).filter(|_| func.ty(counter) == Type::I32) else { continue };
            for (extension, flag) in [(G_SEXT, Flags::NSW), (G_ZEXT, Flags::NUW)] {
                if func.flags(step).contains(flag) && is_extended(func, counter, extension, flag, DEPTH) {
                    widen(func, phi, step, [before, latch], extension, flag);
                    has_changed = true;
                    break;
                }
            }
        }
    }
    has_changed
}

fn is_extended(func: &Function, value: Reg, extension: Opcode, flag: Flags, depth: u32) -> bool {
    func.users(value).take(MOST_USERS).any(|(user, _)| match func.opcode(user) {
        G_ADD | G_SUB | G_MUL => {
            depth > 0
                && func.flags(user).contains(flag)
                && is_extended(func, func.reg(user, 0), extension, flag, depth - 1)
        }
        opcode => opcode == extension && func.ty(func.reg(user, 0)) == Type::I64,
    })
}

fn widen(func: &mut Function, phi: Inst, step: Inst, [before, latch]: [Block; 2], extension: Opcode, flag: Flags) {
    let Some(start) = func.incoming_from(phi, before) else { return };
    let (amount, [wide, next]) = (func.reg(step, 2), [Type::I64; 2].map(|ty| func.new_reg(ty)));
    let at = func.before_terminators(before);
    let mut b = Builder::new(func, at);
    let [start, amount] = [start, amount].map(|narrow| b.resize(extension, Type::I64, narrow));
    Builder::before(func, phi).inst(G_PHI, &[wide], operands![start, before, next, latch]);
    let sum = Builder::before(func, step).inst(G_ADD, &[next], operands![wide, amount]);
    func.set_flags(sum, flag);
    for (old, new, at) in [(phi, wide, func.start_of(func.block_of(phi))), (step, next, func.after(sum))] {
        let narrow = func.new_reg(Type::I32);
        let truncation = func.insert(at, G_TRUNC, &[narrow], operands![new]);
        func.set_flags(truncation, flag);
        replace(func, old, narrow);
    }
}
