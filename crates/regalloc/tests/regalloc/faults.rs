//! The checker has to notice each way in which an allocation can go wrong.

use gisel_mir::op::*;
use gisel_mir::{
    Block, CallData, Constraint, Function, Inst, Opcode, Operand, PhysReg, Position, RegSet, Type, operands,
};
use gisel_regalloc::{Checker, FastAllocator};

use crate::machine::*;

/// What the checker says once `damage` is done to the allocation of this function:
///
///     entry: a, b, v = ARGUMENTS; c = SUBTRACT a, b; d = early WORK c; CALL
///     next:  COMPARE; TEST; WORK c, d, v; RETURN
fn verdict(damage: impl FnOnce(&mut Function)) -> String {
    let (mut func, file) = (empty_function(), register_file(9));
    let [entry, next] = [func.new_block(), func.new_block()].map(Position::End);
    let [a, b, c, d] = [(); 4].map(|()| func.new_reg(Type::I64));
    let (vector, site) = (func.new_reg(Type::I32.with_lanes(4)), func.new_call(CallData::default()));
    let arguments = [Operand::fixed(a, GENERAL[0]), Operand::fixed(b, GENERAL[1]), Operand::fixed(vector, FLOAT[0])];
    func.insert_operands(entry, ARGUMENTS, 3, &arguments);
    func.insert_operands(entry, SUBTRACT, 1, &[Operand::Reg(c, Constraint::Tied(1)), a.into(), b.into()]);
    func.insert_operands(entry, WORK, 1, &[Operand::Reg(d, Constraint::Early), c.into()]);
    func.insert(entry, CALL, &[], &[a.into(), Operand::clobbers(CALL_CLOBBERS), Operand::Call(site)]);
    func.insert(entry, G_BR, &[], operands![Block(1)]);
    func.insert(next, COMPARE, &[], &[]);
    func.insert(next, TEST, &[], &[]);
    func.insert(next, WORK, &[], operands![c, d, vector]);
    func.insert(next, RETURN, &[], &[]);

    let mut checker = Checker::default();
    checker.snapshot(&func);
    FastAllocator::default().run(&mut func, &file).expect("enough registers");
    func.frame.written = file.allocatable;
    assert_eq!(checker.check(&func, &file, &[]), Ok(()));
    damage(&mut func);
    checker.check(&func, &file, &[]).expect_err("a fault")
}

fn find(func: &Function, opcode: Opcode) -> Inst {
    let mut insts = func.blocks().flat_map(|block| func.insts(block));
    insts.find(|&inst| func.opcode(inst) == opcode).expect("such an instruction")
}

#[track_caller]
fn assert_caught(problem: &str, damage: impl FnOnce(&mut Function)) {
    let verdict = verdict(damage);
    assert!(verdict.contains(problem), "{verdict}");
}

/// Keeps the last input of the final `WORK`, or its first, in `reg` across the call, in place of its slot.
fn carry_across_call(func: &mut Function, input: usize, reg: PhysReg, bytes: i64) {
    let user = func.previous(find(func, RETURN)).expect("the last WORK");
    let reload = func.insts(Block(1)).find(|&inst| func.defs(inst).eq([func.reg(user, input)])).expect("a reload");
    func.insert(Position::Before(find(func, CALL)), RELOAD, &[reg.reg()], &[func.operand(reload, 1)]);
    func.insert(Position::Before(user), COPY, &[func.reg(user, input)], operands![reg, bytes]);
}

#[test]
fn lost_values() {
    assert_caught("nothing puts the", |func| func.erase(find(func, SPILL)));
    assert_caught("without the", |func| func.erase(find(func, RELOAD)));
    assert_caught("CALL, instruction", |func| carry_across_call(func, 0, GENERAL[6], 8));
    assert_caught("CALL, instruction", |func| carry_across_call(func, 2, FLOAT[4], 16));
    assert_caught("COPY, instruction", |func| carry_across_call(func, 0, GENERAL[5], 4));
}

#[test]
fn lost_flags() {
    assert_caught("without the condition", |func| {
        func.insert(Position::Before(find(func, TEST)), ZERO, &[GENERAL[8].reg()], &[]);
    });
}

#[test]
fn one_slot_for_two_values() {
    assert_caught("without the", |func| {
        let (at, slot) = (Position::Before(find(func, CALL)), func.operand(find(func, SPILL), 1));
        func.insert(at, SPILL, &[], &[func.operand(find(func, CALL), 0), slot]);
    });
}

#[test]
fn broken_constraints() {
    let set =
        |opcode, index, reg: PhysReg| move |func: &mut Function| func.set_reg(find(func, opcode), index, reg.reg());
    assert_caught("breaks a tie", set(SUBTRACT, 0, GENERAL[8]));
    assert_caught("misses a fixed register", set(ARGUMENTS, 0, GENERAL[8]));
    assert_caught("may not use", set(SUBTRACT, 2, STACK_POINTER));
    assert_caught("may not use", set(SUBTRACT, 2, FLOAT[1]));
    assert_caught("may not use", set(SUBTRACT, 2, MASK[1]));
    assert_caught("overwrites an input early", |func| {
        let inst = find(func, WORK);
        func.set_reg(inst, 0, func.reg(inst, 1));
    });
    assert_caught("the frame does not know of", |func| func.frame.written = RegSet::EMPTY);
}

#[test]
fn changed_code() {
    assert_caught("have changed", |func| func.erase(find(func, WORK)));
    assert_caught("is new", |func| _ = func.duplicate(find(func, WORK), Position::Before(find(func, CALL))));
}
