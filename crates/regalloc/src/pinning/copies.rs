//! Removes the copies between a slot's register, its home, and the registers that the allocator worked in.
//!
//! A working register is dead at the end of its block, so a short look ahead finds everything that reads it.

use gisel_mir::op::*;
use gisel_mir::{Constraint, Function, Inst, Operand, Reg, RegSet};
use smallvec::SmallVec;

/// How many instructions are searched. The allocator reuses a working register at once, so few are needed.
const REACH: usize = 12;

/// Operands, by instruction and index.
type Readers = SmallVec<[(Inst, usize); 4]>;

/// Makes the readers of what `reload` gives read `home`, and erases it. Gives whether that could be done.
#[inline]
pub(super) fn read_in_place(func: &mut Function, reload: Inst, home: Reg) -> bool {
    let mut readers = Readers::new();
    let are_movable = find_movable_readers(func, reload, func.reg(reload, 0), home, &mut readers);
    if are_movable {
        redirect(func, &readers, home);
        func.erase_allocated(reload);
    }
    are_movable
}

/// For a copy to a home: makes the instruction before it write the home. A source that is not among `working_regs`
/// lives on in other blocks, and has to be written too.
pub(super) fn write_in_place(func: &mut Function, copy: Inst, working_regs: RegSet) {
    let [home, working] = func.regs(copy);
    if !working.physical().is_some_and(|reg| working_regs.contains(reg)) {
        return;
    }
    let Some((writer, source)) = movable_writer(func, copy, working, home) else { return };
    let mut readers = Readers::new();
    if !find_movable_readers(func, copy, working, home, &mut readers) {
        return;
    }
    redirect(func, &readers, home);
    let renamed = if source.is_some() { func.operands(writer).len() } else { 1 };
    for index in 0..renamed {
        if func.operand(writer, index).as_reg() == Some(working) {
            redirect(func, &[(writer, index)], home);
        }
    }
    source.into_iter().chain([copy]).for_each(|inst| func.erase_allocated(inst));
}

/// The instruction before `copy`, if it can write `home` instead, with the copy that fills its tied input.
fn movable_writer(func: &Function, copy: Inst, working: Reg, home: Reg) -> Option<(Inst, Option<Inst>)> {
    let writer = func.previous(copy).filter(|&inst| func.def_count(inst) == 1 && !is_special(func, inst))?;
    match func.operand(writer, 0) {
        Operand::Reg(reg, Constraint::Any) if reg == working => Some((writer, None)),
        Operand::Reg(reg, Constraint::Tied(_)) if reg == working => {
            Some((writer, Some(copy_from_home(func, writer, working, home)?)))
        }
        _ => None,
    }
}

/// The copy that fills `working` from `home` for `reader` alone, if the home still has that value there.
fn copy_from_home(func: &Function, reader: Inst, working: Reg, home: Reg) -> Option<Inst> {
    let matters = |&inst: &Inst| {
        writes(func, inst, working) || writes(func, inst, home) || func.uses(inst).any(|reg| reg == working)
    };
    let last = std::iter::successors(func.previous(reader), |&inst| func.previous(inst)).take(REACH).find(matters)?;
    (func.opcode(last) == COPY && func.regs(last) == [working, home]).then_some(last)
}

/// Lists what reads `working` after `copy`. Gives whether it can all read `home` instead.
#[inline(always)]
fn find_movable_readers(func: &Function, copy: Inst, working: Reg, home: Reg, readers: &mut Readers) -> bool {
    let (mut has_home_changed, mut inst) = (false, copy);
    for _ in 0..REACH {
        let Some(next) = func.next(inst) else { return true };
        inst = next;
        let (def_count, mut is_dead, mut changes_home) = (func.def_count(inst), false, false);
        for (index, operand) in func.operands(inst).iter().enumerate() {
            match *operand {
                Operand::Reg(reg, Constraint::Tied(_)) if reg == working => return false,
                Operand::Reg(reg, _) if index < def_count => {
                    is_dead |= reg == working;
                    changes_home |= reg == home;
                }
                Operand::Reg(reg, constraint) if reg == working => {
                    if has_home_changed || constraint != Constraint::Any || func.opcode(inst) == INLINE_ASM {
                        return false;
                    }
                    readers.push((inst, index));
                }
                Operand::Clobbers(regs) => is_dead |= working.physical().is_some_and(|reg| regs.get().contains(reg)),
                _ => {}
            }
        }
        if is_dead {
            return true;
        }
        has_home_changed |= changes_home;
    }
    false
}

fn writes(func: &Function, inst: Inst, reg: Reg) -> bool {
    func.defs(inst).any(|def| def == reg) || is_special(func, inst)
}

/// Whether the instruction may do more to registers than its results say.
fn is_special(func: &Function, inst: Inst) -> bool {
    func.operands(inst).iter().any(|operand| matches!(operand, Operand::Clobbers(_) | Operand::Asm(_)))
}

fn redirect(func: &mut Function, operands: &[(Inst, usize)], home: Reg) {
    for &(inst, index) in operands {
        if let Operand::Reg(reg, _) = &mut func.operands_mut(inst)[index] {
            *reg = home;
        }
    }
}
