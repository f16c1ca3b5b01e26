//! What each stage of compilation promises the next about a single instruction.

use super::{Check, Stage, require};
use crate::op::*;
use crate::{Constraint, Function, Inst, Legality, Operand, Props, Reg, Type};

pub(super) fn check(func: &Function, inst: Inst, stage: Stage<'_>) -> Check {
    match stage {
        Stage::Any => Ok(()),
        Stage::Generic => generic(func, inst),
        Stage::Legal(legality) => legal(func, inst, legality),
        Stage::Selected => selected(func, inst),
        Stage::Allocated => allocated(func, inst),
    }
}

fn registers(func: &Function, inst: Inst) -> impl Iterator<Item = Reg> + Clone {
    func.defs(inst).chain(func.uses(inst))
}

fn generic(func: &Function, inst: Inst) -> Check {
    match func.opcode(inst) {
        G_PHI => {
            let ty = func.ty(func.reg(inst, 0));
            require!(func.uses(inst).all(|reg| func.ty(reg) == ty), "the values must be of type {ty}");
        }
        G_SWITCH => {
            let mut seen = rustc_hash::FxHashSet::default();
            require!(func.uses(inst).skip(1).all(|case| seen.insert(case)), "a case comes twice");
        }
        _ => {}
    }
    Ok(())
}

fn legal(func: &Function, inst: Inst, legality: &Legality) -> Check {
    let opcode = func.opcode(inst);
    for ty in registers(func, inst).filter(|reg| !reg.is_physical()).map(|reg| func.ty(reg)) {
        require!(legality.is_register_type(ty), "no register holds {ty}");
    }
    if opcode.is_target() || !func.is(inst, Props::GENERIC) {
        return Ok(());
    }
    let (first, second) = func.legality_types(inst);
    let is_free = match opcode {
        G_TRUNC | G_ANYEXT => !first.is_vector(),
        G_PTRTOINT | G_INTTOPTR => first.bits() == second.bits(),
        G_BITCAST => first.bank() == second.bank(),
        G_ADDRSPACE_CAST | G_FREEZE | G_CONSTANT_FOLD_BARRIER | G_ASSERT_ZEXT | G_ASSERT_SEXT | G_ASSERT_ALIGN => true,
        _ => false,
    };
    // A target may keep some of the instructions that it lowers itself.
    let is_listed = legality.is_legal(opcode, first, second) || legality.is_custom(opcode, first, second);
    require!(is_free || is_listed, "it is not legal for {first} and {second}");
    // A condition on vectors is a mask as wide as their lanes.
    let condition_for = |ty: Type| if ty.is_vector() { ty.as_int() } else { Type::I1 };
    let (condition, wanted) = match opcode {
        G_ICMP | G_FCMP => (second, condition_for(first)),
        G_SELECT if second.is_vector() => (second, condition_for(first)),
        G_SELECT => (second, Type::I1),
        G_BRCOND => (first, Type::I1),
        _ => return Ok(()),
    };
    require!(condition == wanted, "the condition must be of type {wanted}");
    Ok(())
}

fn selected(func: &Function, inst: Inst) -> Check {
    require!(!func.is(inst, Props::GENERIC), "the instruction was not selected");
    let may_stay = |reg| func.opcode(inst) == G_PHI && func.is_undef(reg);
    for reg in func.uses(inst) {
        require!(!func.is_constant(reg) || may_stay(reg), "the constant %{} was not materialized", reg.0);
    }
    for reg in func.defs(inst).filter(|reg| !reg.is_physical()) {
        let (ty, class) = (func.ty(reg), func.isa.classes.get(func.class(reg).index()));
        require!(class.is_some_and(|class| class.types.contains(&ty.simple())), "no class of registers holds {ty}");
    }
    Ok(())
}

fn allocated(func: &Function, inst: Inst) -> Check {
    require!(!func.is(inst, Props::GENERIC), "the instruction was not selected");
    require!(func.opcode(inst) != G_PHI, "a phi is left");
    require!(registers(func, inst).all(Reg::is_physical), "a virtual register is left");
    require!(func.opcode(inst) != COPY || func.operands(inst).len() == 3, "the copy does not say how many bytes move");
    for (index, &operand) in func.operands(inst).iter().enumerate() {
        let Operand::Reg(reg, constraint) = operand else { continue };
        let is_met = match constraint {
            Constraint::Any => true,
            Constraint::Fixed(place) | Constraint::FixedEarly(place) => reg == place.reg(),
            Constraint::Tied(other) => reg == func.reg(inst, other.into()),
            Constraint::Early => reg == Reg::NONE || func.uses(inst).all(|used| used != reg),
        };
        require!(is_met, "operand {index} breaks its constraint");
    }
    Ok(())
}
