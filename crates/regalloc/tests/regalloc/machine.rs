//! A machine with few registers and every kind of constraint.

use gisel_mir::*;
use gisel_regalloc::{InstructionForms, RegisterFile};

macro_rules! instructions {
    ($($(#[$doc:meta])* $name:ident [$($prop:ident)*],)*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms, reason = "named after the constants")]
        enum Number { $($name,)* }
        $($(#[$doc])* pub const $name: Opcode = Opcode(Opcode::FIRST_TARGET + Number::$name as u16);)*
        const INSTRUCTIONS: &[InstrDesc] = &[$(
            InstrDesc { name: stringify!($name), props: Props::empty()$(.union(Props::$prop))*, constraints: &[] },
        )*];
    };
}

instructions! {
    CONSTANT [REMATERIALIZABLE],
    /// Takes any operands.
    WORK [SIDE_EFFECTS],
    /// These three are two-address instructions.
    ADD [COMMUTATIVE],
    SUBTRACT [],
    CHOOSE [],
    ADD_APART [],
    /// Any instruction once it has an operand in memory.
    IN_MEMORY [LOADS STORES],
    BRANCH [TERMINATOR],
}

pub const GENERAL: [PhysReg; 9] =
    [PhysReg(0), PhysReg(1), PhysReg(2), PhysReg(3), PhysReg(4), PhysReg(5), PhysReg(6), PhysReg(7), PhysReg(8)];
pub const FLOAT: [PhysReg; 5] = [PhysReg(32), PhysReg(33), PhysReg(34), PhysReg(35), PhysReg(36)];
pub const STACK_POINTER: PhysReg = PhysReg(15);
pub const CALL_CLOBBERS: RegSet =
    RegSet::of(&[GENERAL[0], GENERAL[1], GENERAL[2], GENERAL[6], FLOAT[0], FLOAT[1], FLOAT[2], FLOAT[3]]);

pub fn register_file(is_cramped: bool) -> RegisterFile {
    let allocatable = RegSet::of(if is_cramped { &GENERAL[..6] } else { &GENERAL }) | RegSet::of(&FLOAT);
    RegisterFile {
        allocatable,
        order: [&GENERAL, &FLOAT],
        callee_saved: allocatable - CALL_CLOBBERS,
        half_preserved: RegSet::single(FLOAT[4]),
    }
}

pub fn empty_function() -> Function {
    let mut func = Function::default();
    func.isa = &Isa { instructions: INSTRUCTIONS, register_names: &[] };
    func
}

pub struct Machine;

impl InstructionForms for Machine {
    fn folded_bytes(&self, func: &Function, inst: Inst, index: usize) -> Option<u32> {
        let folds = match func.opcode(inst) {
            ADD | SUBTRACT => index != 1,
            CHOOSE => index == 2,
            BRANCH => false,
            _ => func.opcode(inst) == WORK && func.operands(inst).len() == 2,
        };
        folds.then_some(4)
    }

    fn fold(&self, func: &mut Function, inst: Inst, index: usize, slot: Slot) {
        let mut operands = func.operands(inst).to_vec();
        let def_count = func.def_count(inst) - usize::from(index < func.def_count(inst));
        if let Operand::Reg(_, Constraint::Tied(input)) = operands.remove(index) {
            operands.remove(usize::from(input) - 1);
        }
        operands.push(Operand::address(Anchor::Slot(slot), 0));
        func.rewrite(inst, IN_MEMORY, def_count, &operands);
    }

    fn can_commute(&self, func: &Function, inst: Inst) -> bool {
        func.opcode(inst) == CHOOSE
    }

    fn can_untie(&self, func: &Function, inst: Inst) -> bool {
        func.opcode(inst) == ADD && inst.0.is_multiple_of(2)
    }

    fn untie(&self, func: &mut Function, inst: Inst) {
        func.rewrite(inst, ADD_APART, 1, &func.regs::<3>(inst).map(Operand::reg));
    }
}
