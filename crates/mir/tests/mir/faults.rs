//! The verifier, on a sound function with one fault put in.

use gisel_mir::op::*;
use gisel_mir::verify::{Stage, verify};
use gisel_mir::{Block, Function, Inst, Operand, Position, Type};

use crate::{SUM, parse, try_parse};

#[test]
fn faults_in_text_are_refused() {
    for (old, new, problem) in [
        ("G_ADD %3, %1", "G_ADD %3", "the opcode takes 2 inputs, not 1"),
        ("G_RETURN %5", "%8:_(i32) = G_ADD %5, %7\nG_RETURN %8", "operand 2 must be of type i32, not i1"),
        ("G_ADD %3, %1", "G_ZEXT %3", "the result must be wider"),
        ("G_ADD %3, %1", "G_SEXT_INREG %3, 33", "the width is out of range"),
        ("G_ADD %3, %1", "G_ADD %6, %1", "does not dominate this use"),
        ("G_PHI %0, %bb.0, %6", "G_PHI %5, %bb.0, %6", "does not dominate this use"),
        ("G_PHI %0, %bb.0, %6", "G_PHI %6", "no value comes from bb.0"),
        ("%6, %bb.1", "%6, %bb.2", "bb.2 is not a predecessor"),
        ("%6, %bb.1", "%6, %bb.0", "bb.0 is named twice"),
        ("G_RETURN %5", "G_BR %bb.0", "an edge leads to the entry block"),
        ("G_RETURN %5", "G_ARGUMENTS\nG_RETURN %5", "arguments must come first in the function"),
    ] {
        let message = try_parse(&SUM.replace(old, new)).err().map(|error| error.message);
        assert!(message.as_ref().is_some_and(|message| message.contains(problem)), "{new}: {message:?}");
    }
}

/// The fault after `edit`, which gets the instructions of the loop.
fn fault_after(edit: impl FnOnce(&mut Function, &[Inst])) -> (String, Option<Block>) {
    let mut func = parse(SUM);
    let insts: Vec<_> = func.insts(Block(1)).collect();
    edit(&mut func, &insts);
    let error = verify(&func, Stage::Generic).unwrap_err();
    (error.problem, error.block)
}

#[test]
fn faulty_edits_are_found_in_their_block() {
    let in_loop = |problem: &str| (problem.to_owned(), Some(Block(1)));
    assert_eq!(fault_after(|func, insts| func.erase(insts[6])), in_loop("control falls off the end of the block"));
    assert_eq!(
        fault_after(|func, insts| func.move_to(insts[1], Position::Before(insts[3]))),
        in_loop("a phi follows another kind of instruction")
    );
    assert_eq!(
        fault_after(|func, insts| func.move_to(insts[2], Position::Before(insts[6]))),
        in_loop("it follows a terminator")
    );
    assert_eq!(
        fault_after(|func, insts| func.set_operand(insts[6], 0, Operand::Block(Block(9), 0))),
        in_loop("bb.9 is not in the function")
    );
    assert_eq!(
        fault_after(|func, insts| func.set_opcode(insts[3], G_PTR_ADD)),
        in_loop("operand 0 must be of a pointer type")
    );
}

#[test]
fn an_edit_behind_the_use_counts_is_found() {
    let mut func = parse(SUM);
    let (ret, seven) = (func.last(Block(2)).unwrap(), func.const_int(Type::I32, 7));
    let sum = func.reg(ret, 0);
    func.operands_mut(ret)[0] = seven.into();
    assert_eq!(
        verify(&func, Stage::Generic).unwrap_err().problem,
        format!("%{} has 1 uses, but 2 are recorded", sum.0)
    );
}

#[test]
fn later_stages_promise_more() {
    let func = parse("bb.0:\n%0:_(i32) = IMPLICIT_DEF\nRETURN %0");
    let problem = |func, stage| verify(func, stage).err().map(|error| error.problem);
    assert_eq!(problem(&func, Stage::Generic), None);
    assert_eq!(problem(&func, Stage::Selected).unwrap(), "no class of registers holds i32");
    assert_eq!(problem(&func, Stage::Allocated).unwrap(), "a virtual register is left");
    assert_eq!(problem(&parse(SUM), Stage::Selected).unwrap(), "the instruction was not selected");
}
