//! A machine with four classes of registers, one within another, and every kind of constraint. A function gets a few
//! of its registers, or all 77.

use gisel_mir::analysis::Cfg;
use gisel_mir::{
    Anchor, ClassDesc, Constraint, Function, Inst, InstrDesc, Isa, Opcode, Operand, PhysReg, Props, RegSet, Shape,
    SimpleType, Slot,
};
use gisel_regalloc::{FramePlanner, Frameless, InstructionForms, RegisterFile};

macro_rules! instructions {
    ($($(#[$doc:meta])* $name:ident [$($prop:ident)*],)*) => {
        #[expect(non_camel_case_types, clippy::upper_case_acronyms, reason = "named after the constants")]
        enum Number { $($name,)* }
        $($(#[$doc])* pub const $name: Opcode = Opcode(Opcode::FIRST_TARGET + Number::$name as u16);)*
        const INSTRUCTIONS: &[InstrDesc] = &[$(
            InstrDesc::new(stringify!($name), Shape("v*=?*"), Props::empty()$(.union(Props::$prop))*),
        )*];
    };
}

instructions! {
    CONSTANT [REMATERIALIZABLE],
    /// A constant that is wrongly made in a way that writes the flags.
    ZERO [REMATERIALIZABLE WRITES_FLAGS],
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
    COMPARE [WRITES_FLAGS SIDE_EFFECTS],
    TEST [READS_FLAGS SIDE_EFFECTS],
}

const fn run<const N: usize>(first: u8) -> [PhysReg; N] {
    let (mut regs, mut index) = ([PhysReg(first); N], 0);
    while index < N {
        regs[index] = PhysReg(first + index as u8);
        index += 1;
    }
    regs
}

pub const GENERAL: [PhysReg; 40] = run(0);
/// Only these general registers can hold a byte.
pub const BYTE: [PhysReg; 7] = run(0);
pub const FLOAT: [PhysReg; 32] = run(62);
pub const MASK: [PhysReg; 5] = run(115);
pub const STACK_POINTER: PhysReg = PhysReg(50);
pub const CALL_CLOBBERS: RegSet = RegSet::of(&[GENERAL[0], GENERAL[1], GENERAL[2], GENERAL[6]])
    .union(RegSet::run(GENERAL[20], GENERAL[39]))
    .union(RegSet::run(FLOAT[0], FLOAT[3]))
    .union(RegSet::run(FLOAT[16], FLOAT[31]))
    .union(RegSet::run(MASK[0], MASK[3]));

static ISA: Isa = Isa::new(
    INSTRUCTIONS,
    &[],
    &[
        ClassDesc::new("general", &[SimpleType::I32, SimpleType::I64], &GENERAL),
        ClassDesc::new("float", &[SimpleType::F64, SimpleType::V4I32], &FLOAT),
        ClassDesc::new("mask", &[SimpleType::I1], &MASK),
        ClassDesc::new("byte", &[SimpleType::I8], &BYTE),
    ],
);

/// With this many general registers. Fewer than all come with five float registers.
pub fn register_file(general: usize) -> RegisterFile {
    let float = if general < GENERAL.len() { &FLOAT[..5] } else { &FLOAT };
    let allocatable = RegSet::of(&GENERAL[..general]) | RegSet::of(float) | RegSet::of(&MASK);
    let (callee_saved, half_preserved) = (allocatable - CALL_CLOBBERS, RegSet::single(FLOAT[4]));
    RegisterFile { allocatable, callee_saved, half_preserved, far: RegSet::EMPTY }
}

pub fn empty_function() -> Function {
    let mut func = Function::default();
    func.isa = &ISA;
    func
}

pub struct Machine;

impl FramePlanner for Machine {
    fn plan(&mut self, _: &Function, _: &Cfg) -> Option<&Frameless> {
        None
    }
}

impl InstructionForms for Machine {
    fn reaches_far(&self, func: &Function, inst: Inst) -> bool {
        !matches!(func.opcode(inst), SUBTRACT | CONSTANT)
    }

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
