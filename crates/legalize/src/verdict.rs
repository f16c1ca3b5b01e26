//! Whether an instruction can stay. For most opcodes that is one look-up in the target's table.

use gisel_mir::op::*;
use gisel_mir::{Bank, FloatPredicate, Function, Inst, Legality, Opcode, Operand, Props, Type, legality_types};

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Verdict {
    Legal,
    Custom,
    Illegal,
}

impl Verdict {
    #[inline(always)]
    pub fn of_inst(func: &Function, legality: &Legality, inst: Inst) -> Verdict {
        let opcode = func.opcode(inst);
        if !func.is(inst, Props::GENERIC) && !matches!(opcode, COPY | G_PHI | IMPLICIT_DEF) || opcode.is_target() {
            return Verdict::Legal;
        }
        let operands = func.operands(inst);
        let is_legal = |first, second| legality.is_legal(opcode, func.ty(first), func.ty(second));
        // Nine in ten instructions have one of these forms.
        let is_plainly_legal = match (opcode, operands) {
            (G_LOAD | G_STORE, &[Operand::Reg(value, _), _, Operand::Mem(access)]) => {
                access.bits == func.ty(value).bits() && !access.is_atomic() && is_legal(value, value)
            }
            (G_CALL | G_INVOKE | G_ARGUMENTS | G_RETURN, _) => return Verdict::Illegal,
            (G_PTR_ADD | G_ADD | G_SUB | G_AND | G_ICMP | G_ZEXT | G_SEXT | G_BRCOND, _) => {
                let (first, second) = opcode.type_operands();
                let reg = |index: usize| operands.get(index).and_then(Operand::as_reg);
                reg(first).zip(reg(second)).is_some_and(|(first, second)| is_legal(first, second))
            }
            _ => false,
        };
        if is_plainly_legal { Verdict::Legal } else { Verdict::of_other(func, legality, opcode, operands) }
    }

    fn of_other(func: &Function, legality: &Legality, opcode: Opcode, operands: &[Operand]) -> Verdict {
        let ty = |index: usize| operands.get(index).and_then(Operand::as_reg).map_or(Type::NONE, |reg| func.ty(reg));
        Verdict::of(func, legality, opcode, ty, operands.len(), operands)
    }

    /// `ty` gives the type of each of the `count` operands. `operands` ends with the inputs.
    #[inline(always)]
    pub fn of(
        func: &Function,
        legality: &Legality,
        opcode: Opcode,
        ty: impl Fn(usize) -> Type,
        count: usize,
        operands: &[Operand],
    ) -> Verdict {
        let last = operands.last();
        let (first, second) = legality_types(opcode, ty, count, last);
        if let Some(Operand::Mem(access)) = last
            && access.is_atomic()
            && (!access.is_aligned() || first.bank() == Bank::Float && matches!(opcode, G_LOAD | G_STORE))
        {
            return Verdict::Illegal;
        }
        let fits = |ty| legality.is_register_type(ty);
        let is_free = match opcode {
            COPY
            | G_PHI
            | IMPLICIT_DEF
            | G_FREEZE
            | G_CONSTANT_FOLD_BARRIER
            | G_ASSERT_ZEXT
            | G_ASSERT_SEXT
            | G_ASSERT_ALIGN => fits(first) || first == Type::NONE,
            G_TRUNC | G_ANYEXT => fits(first) && fits(second) && !first.is_vector(),
            G_PTRTOINT | G_INTTOPTR | G_ADDRSPACE_CAST => fits(first) && first.simple() == second.simple(),
            G_BITCAST => fits(first) && fits(second) && first.bank() == second.bank(),
            G_INLINE_ASM | G_INTRINSIC | G_INTRINSIC_W_SIDE_EFFECTS => return Verdict::Custom,
            G_FCMP if has_constant_predicate(operands) => return Verdict::Illegal,
            G_EXTRACT_VECTOR_ELT | G_INSERT_VECTOR_ELT if !names_lane(func, first, last) => return Verdict::Illegal,
            _ => false,
        };
        if is_free || legality.is_legal(opcode, first, second) {
            Verdict::Legal
        } else if legality.is_custom(opcode, first, second) {
            Verdict::Custom
        } else {
            Verdict::Illegal
        }
    }
}

fn has_constant_predicate(operands: &[Operand]) -> bool {
    matches!(operands, [.., Operand::FloatPredicate(FloatPredicate::False | FloatPredicate::True), _, _])
}

fn names_lane(func: &Function, vector: Type, index: Option<&Operand>) -> bool {
    let index = index.and_then(Operand::as_reg).filter(|&index| func.ty(index) == Type::I64);
    index.and_then(|index| func.bits_of(index)).is_some_and(|lane| lane < vector.lanes().into())
}
