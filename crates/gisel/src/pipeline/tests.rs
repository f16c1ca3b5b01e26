//! Faults that late passes have had, put back by hand. The checker must stop each before any code is given out.

use gisel_mir::op::*;
use gisel_mir::{Flags, FrameState, Function, Inst, InstrDesc, Isa, Operand, Position, Props, RegSet, operands};
use gisel_reader::Input;

use super::{Job, KnownSubtargets, Pass, Plan, Worker};
use crate::compiler::Output;
use crate::requests::Judge;
use crate::targets::Triple;
use crate::{Options, RelocationModel};

/// Compiles the last function of `ir` for a library, with `damage` done to it after the pass `after`.
fn compile(triple: &str, ir: &str, after: Pass, damage: impl FnOnce(&mut Function)) -> Result<(), String> {
    let options = Options::new().relocation_model(RelocationModel::Pic).verify(true);
    let (input, triple) = (Input::read(ir.as_bytes()).unwrap(), Triple::choose([triple, ""]).unwrap());
    let (mut first, mut second) = (Plan::new(&options), Plan::new(&options));
    first.retain(|pass| pass <= after);
    second.retain(|pass| pass > after);
    let job = |plan| {
        let (mut known, mut judge) = (KnownSubtargets::default(), Judge::default());
        Job::new(&input.module, triple, &options, plan, Output::Object, &mut known, &mut judge).unwrap()
    };
    let mut worker = Worker::default();
    worker.read(&job(&first), &input, input.bodies.last().unwrap()).unwrap();
    worker.compile(&job(&first)).unwrap();
    damage(&mut worker.func);
    worker.compile(&job(&second)).map(drop).map_err(|error| error.to_string())
}

#[track_caller]
fn assert_caught(triple: &str, ir: &str, after: Pass, problem: &str, damage: impl FnOnce(&mut Function)) {
    assert_eq!(compile(triple, ir, after, |_| {}), Ok(()));
    let error = compile(triple, ir, after, damage).expect_err("a fault");
    assert!(error.contains(problem), "{error}");
}

fn all_named(func: &Function, name: &str) -> Vec<Inst> {
    let insts = func.blocks().flat_map(|block| func.insts(block));
    insts.filter(|&inst| func.desc(func.opcode(inst)).name == name).collect()
}

fn named(func: &Function, name: &str) -> Inst {
    all_named(func, name)[0]
}

/// Changes what the target says of one instruction.
fn redescribe(func: &mut Function, name: &str, change: impl FnOnce(&mut InstrDesc)) {
    let mut instructions = func.isa.instructions.to_vec();
    change(instructions.iter_mut().find(|desc| desc.name == name).unwrap());
    func.isa = Box::leak(Box::new(Isa::new(instructions.leak(), func.isa.register_names, func.isa.classes)));
    all_named(func, name).into_iter().for_each(|inst| func.set_opcode(inst, func.opcode(inst)));
}

const THREAD_LOCAL: &str = "@counter = external thread_local global i32
    declare void @slow()
    define void @f() {
      %count = load i32, ptr @counter
      %is_zero = icmp eq i32 %count, 0
      br i1 %is_zero, label %call, label %exit
    call:
      call void @slow()
      br label %exit
    exit:
      ret void
    }";

#[test]
fn a_thread_local_access_whose_description_hides_its_call() {
    assert_caught("aarch64", THREAD_LOCAL, Pass::Select, "calls, which its description does not say", |func| {
        redescribe(func, "TLS_DESCRIPTOR", |desc| {
            (desc.props, desc.implicit_defs) = (desc.props - Props::NEEDS_FRAME, &[])
        });
    });
}

#[test]
fn a_thread_local_access_above_the_prologue() {
    assert_caught("aarch64", THREAD_LOCAL, Pass::TurnBranches, "can run before the prologue", |func| {
        let call = func.block_of(named(func, "CALL"));
        func.info_mut(func.entry()).frame = FrameState::Absent;
        func.info_mut(call).frame = FrameState::Opens;
    });
}

#[test]
fn a_call_that_loses_the_return_address() {
    assert_caught("aarch64", THREAD_LOCAL, Pass::TurnBranches, "destroys the caller's $x30", |func| {
        func.frame.has_calls = false;
    });
}

const TWO_WIDTHS: &str = r#"define void @f(i1 %is_wide, ptr %from, ptr %callee) "target-features"="+avx2" {
      br i1 %is_wide, label %wide, label %narrow
    wide:
      %eight = load <8 x float>, ptr %from
      call void %callee(<8 x float> %eight)
      br label %exit
    narrow:
      %four = load <4 x float>, ptr %from
      call void %callee(<4 x float> %four)
      br label %exit
    exit:
      store i8 0, ptr null
      ret void
    }"#;

#[test]
fn tails_merged_behind_one_vzeroupper() {
    assert_caught("x86_64", TWO_WIDTHS, Pass::Allocate, "destroys the value in $xmm0, of which 64 bytes", |func| {
        let mut calls = all_named(func, "CALL");
        calls.sort_by_key(|&call| func.flags(call).contains(Flags::CLEARUPPER));
        let [wide, narrow] = calls[..] else { panic!("two calls") };
        let home = func.block_of(narrow);
        let tail = func.split_block_before(narrow);
        func.insert(Position::End(home), G_BR, &[], operands![tail]);
        func.rewrite(func.next(wide).unwrap(), G_BR, 0, operands![tail]);
        func.erase(wide);
    });
}

#[test]
fn upper_halves_cleared_before_a_wide_argument() {
    assert_caught("x86_64", TWO_WIDTHS, Pass::Select, "without the 32 bytes", |func| {
        all_named(func, "CALL").into_iter().for_each(|call| func.set_flags(call, Flags::CLEARUPPER));
    });
}

const PRESERVING: &str = "declare preserve_mostcc i64 @inner(i64)
    define preserve_mostcc i64 @outer(i64 %a) {
      %b = mul i64 %a, %a
      %result = tail call preserve_mostcc i64 @inner(i64 %b)
      ret i64 %result
    }";

#[test]
fn a_sibling_call_that_pops_over_its_argument() {
    assert_caught(
        "x86_64",
        PRESERVING,
        Pass::Legalize,
        "gives the value in $rdi, but something else is read",
        |func| {
            let call = named(func, "CALL");
            let kept = func.inputs(call).iter().filter(|operand| !matches!(operand, Operand::Clobbers(_)));
            let operands: Vec<Operand> = kept.copied().collect();
            func.rewrite(named(func, "RETURN"), TAIL_CALL, 0, &operands);
            func.erase(call);
        },
    );
}

#[test]
fn a_sibling_call_may_pass_on_a_float_that_the_epilogue_restores() {
    let ir = "declare void @other()
        declare preserve_allcc void @inner(double)
        define preserve_allcc void @outer(double %a) {
          call void @other()
          tail call preserve_allcc void @inner(double %a)
          ret void
        }";
    assert_eq!(compile("x86_64", ir, Pass::Legalize, |func| _ = named(func, "TAIL_CALL")), Ok(()));
}

const MINIMUM: &str = "declare void @g()
    define i64 @f(i64 %a, i64 %b) {
      call void @g()
      %is_less = icmp slt i64 %a, %b
      br i1 %is_less, label %less, label %other
    less:
      call void @g()
      ret i64 %a
    other:
      ret i64 %b
    }";

#[test]
fn a_register_that_is_not_saved() {
    assert_caught("x86_64", MINIMUM, Pass::TurnBranches, "the caller's $", |func| func.frame.written = RegSet::EMPTY);
}

#[test]
fn a_branch_turned_without_its_condition() {
    assert_caught("x86_64", MINIMUM, Pass::TurnBranches, "runs in place of", |func| {
        let branch = named(func, "JCC");
        let jump = func.next(branch).unwrap();
        let (taken, otherwise) = (func.operand(branch, 0), func.operand(jump, 0));
        (func.operands_mut(branch)[0], func.operands_mut(jump)[0]) = (otherwise, taken);
    });
}

#[test]
fn a_return_without_its_epilogue() {
    assert_caught("x86_64", MINIMUM, Pass::TurnBranches, "does not put the stack pointer back", |func| {
        func.info_mut(func.block_of(named(func, "RETURN"))).frame = FrameState::Absent;
    });
}

const CHOICE: &str = "define i32 @f(i32 %a, i32 %b) {
      %is_less = icmp slt i32 %a, %b
      %chosen = select i1 %is_less, i32 %a, i32 0
      ret i32 %chosen
    }";

#[test]
fn an_instruction_whose_description_hides_that_it_reads_the_flags() {
    assert_caught("x86_64", CHOICE, Pass::TurnBranches, "reads $eflags, which its description does not say", |func| {
        redescribe(func, "CMOV32", |desc| desc.props -= Props::READS_FLAGS);
    });
}

const NEIGHBOURS: &str = "define i64 @f(ptr %p, ptr %q, i64 %value) {
      %first = load i64, ptr %p
      store i64 %value, ptr %q
      %next = getelementptr i8, ptr %p, i64 8
      %second = load i64, ptr %next
      %both = add i64 %first, %second
      %sum = add i64 %both, %value
      store volatile ptr %q, ptr %p
      ret i64 %sum
    }";

#[test]
fn a_store_that_pairing_cannot_see() {
    assert_caught("aarch64", NEIGHBOURS, Pass::Select, "is paired across an instruction that it depends on", |func| {
        redescribe(func, "STRX", |desc| desc.props -= Props::STORES);
    });
}
