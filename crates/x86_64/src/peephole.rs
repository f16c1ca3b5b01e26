//! What the shared peephole pass needs to know about these instructions, and what only they call for.

use gisel_codegen::peephole::Peepholes;
use gisel_mir::{Function, Inst, Opcode, Position, Props, Reg};

use crate::flags;
use crate::machine::Condition;
use crate::op::*;
use crate::tables::Encoding;

include!(concat!(env!("OUT_DIR"), "/facts.rs"));

/// How far back a partner is looked for.
const DISTANCE: usize = 8;

impl Peepholes for crate::X86_64 {
    type Facts = Facts;

    const ZERO_AND_SIGN: [i64; 2] = [Condition::Equal as i64, Condition::Sign as i64];

    fn condition_operand(opcode: Opcode) -> Option<usize> {
        opcode.is_target().then(|| Encoding::of(opcode).places.condition.into())
    }

    fn restored_condition(func: &Function, inst: Inst) -> Option<i64> {
        match (func.opcode(inst), func.operand(inst, 1).as_imm()?) {
            (TEST8ri, 1) => Some(Condition::NotEqual as i64),
            (BT32i, 0) => Some(Condition::Below as i64),
            _ => None,
        }
    }

    #[inline]
    fn improve(func: &mut Function, inst: Inst) {
        match func.opcode(inst) {
            MULWIDE64 | IMULWIDE64 => share_product(func, inst),
            CMOV32 | CMOV64 => make_constants_before_test(func, inst),
            _ => {}
        }
    }
}

fn preceding(func: &Function, inst: Inst) -> impl Iterator<Item = Inst> {
    std::iter::successors(func.previous(inst), |&inst| func.previous(inst)).take(DISTANCE)
}

/// A wide product gives its low half too, so a plain one of the same factors just before it is needless.
fn share_product(func: &mut Function, wide: Inst) {
    let [low, _, first, second] = func.regs(wide);
    let is_same = |left: Reg, right: Reg| {
        let makers = func.def(left).zip(func.def(right));
        left == right
            || makers.is_some_and(|(one, other)| {
                [one, other].map(|maker| func.opcode(maker)) == [MOVABS; 2] && func.inputs(one) == func.inputs(other)
            })
    };
    let is_twin = |&inst: &Inst| {
        func.opcode(inst) == IMUL64rr
            && [(1, 2), (2, 1)]
                .into_iter()
                .any(|(one, other)| is_same(func.reg(inst, one), first) && is_same(func.reg(inst, other), second))
    };
    let Some(twin) = preceding(func, wide).find(is_twin) else { return };
    let [product, lhs, rhs] = func.regs(twin);
    let mut between = preceding(func, wide).take_while(|&inst| inst != twin);
    if between.any(|inst| func.uses(inst).any(|reg| reg == product)) || !flags::are_dead_after(func, twin) {
        return;
    }
    drop(between);
    func.set_ty(low, func.ty(product));
    func.replace_uses(product, low);
    func.erase(twin);
    for factor in [lhs, rhs] {
        if let Some(maker) = func.def_with(factor, MOVABS).filter(|&maker| func.is_dead(maker)) {
            func.erase(maker);
        }
    }
}

/// Above the test, a zero can be made by `xor`. A constant that the test reads too need not be made twice.
fn make_constants_before_test(func: &mut Function, select: Inst) {
    let Some(test) = preceding(func, select).find(|&inst| func.is(inst, Props::WRITES_FLAGS)) else { return };
    for index in [1, 2] {
        let value = func.reg(select, index);
        let Some(maker) =
            preceding(func, select).take_while(|&inst| inst != test).find(|&inst| func.def(value) == Some(inst))
        else {
            continue;
        };
        let is_twin = |&reg: &Reg| {
            func.ty(reg) == func.ty(value)
                && func.def_with(reg, MOVABS).is_some_and(|twin| func.inputs(twin) == func.inputs(maker))
        };
        let twin = func.uses(test).find(is_twin);
        match (func.opcode(maker), twin) {
            (MOVABS, Some(twin)) => {
                func.replace_uses(value, twin);
                func.erase(maker);
            }
            (MOV32ri, _) if func.imm(maker, 1) == 0 => func.move_to(maker, Position::Before(test)),
            _ => {}
        }
    }
}
