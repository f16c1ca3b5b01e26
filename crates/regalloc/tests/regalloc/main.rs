//! Both allocators on random functions for a made-up machine, and the checker on allocations that are broken.

mod faults;
mod generate;
mod machine;

use gisel_mir::analysis::ControlFlow;
use gisel_mir::op::*;
use gisel_mir::verify::{Stage, verify};
use gisel_mir::{Function, Inst, Operand, Position, Reg, RegSet, Type, Unsupported, operands, unsupported};
use gisel_regalloc::{Checker, FastAllocator, FormChange, InstructionForms, OptimizingAllocator, RegisterFile};

use machine::Machine;

/// The seeds to try. `GISEL_SEEDS` asks for more.
fn seeds() -> std::ops::Range<u32> {
    0..std::env::var("GISEL_SEEDS").map_or(600, |count| count.parse().expect("a number of seeds"))
}

fn general_registers(seed: u32) -> usize {
    [6, 9, machine::GENERAL.len()][seed as usize % 3]
}

/// Allocates every random function with `allocate`, and checks the outcome.
fn for_each_allocation(mut allocate: impl FnMut(&mut Function, &RegisterFile) -> Vec<(Inst, FormChange)>) {
    let mut checker = Checker::default();
    for seed in seeds() {
        let (before, file) = (generate::function(seed), machine::register_file(general_registers(seed)));
        verify(&before, Stage::Selected).unwrap_or_else(|fault| panic!("seed {seed}: {fault}\n{before}"));
        checker.snapshot(&before);
        let mut func = before.clone();
        let changes = allocate(&mut func, &file);
        verify(&func, Stage::Allocated)
            .map_err(|fault| fault.to_string())
            .and_then(|()| checker.check(&func, &file, &changes))
            .unwrap_or_else(|fault| panic!("seed {seed}: {fault}\n{before}\n{func}"));
    }
}

fn optimize(allocator: &mut OptimizingAllocator, func: &mut Function, file: &RegisterFile) -> Result<(), Unsupported> {
    let mut flow = ControlFlow::default();
    flow.compute_without_dominators(func);
    allocator.run(func, &mut flow, file, &Machine, &mut Machine)
}

#[test]
fn fast_allocations_are_right() {
    let mut allocator = FastAllocator::default();
    for_each_allocation(|func, file| {
        allocator.run(func, file).expect("enough registers");
        Vec::new()
    });
}

#[test]
fn optimizing_allocations_are_right() {
    let mut allocator = OptimizingAllocator::default();
    let (mut folded, mut untied, mut commuted, mut spilled) = (false, false, false, false);
    for_each_allocation(|func, file| {
        optimize(&mut allocator, func, file).expect("enough registers");
        spilled |= func.blocks().flat_map(|block| func.insts(block)).any(|inst| func.opcode(inst) == SPILL);
        for (_, change) in allocator.changes() {
            *match change {
                FormChange::Folded { .. } => &mut folded,
                FormChange::Untied => &mut untied,
                FormChange::Commuted => &mut commuted,
            } = true;
        }
        allocator.changes().to_vec()
    });
    assert!(folded && untied && commuted && spilled, "the random functions are too easy");
}

#[test]
fn only_instructions_that_reach_far_registers_get_them() {
    let (mut allocator, mut written) = (OptimizingAllocator::default(), RegSet::EMPTY);
    let far =
        RegSet::run(machine::GENERAL[4], machine::GENERAL[39]) | RegSet::run(machine::FLOAT[3], machine::FLOAT[31]);
    for_each_allocation(|func, file| {
        let file = RegisterFile { far: far & file.allocatable, ..*file };
        optimize(&mut allocator, func, &file).expect("enough registers");
        let insts = func.blocks().flat_map(|block| func.insts(block));
        for inst in insts.filter(|&inst| !Machine.reaches_far(func, inst)) {
            let named: RegSet = func.defs(inst).chain(func.uses(inst)).filter_map(Reg::physical).collect();
            assert!((named & file.far).is_empty(), "{func}");
        }
        written |= func.frame.written - machine::CALL_CLOBBERS;
        allocator.changes().to_vec()
    });
    assert!(!(written & far).is_empty());
}

#[test]
fn every_register_of_every_class_is_used_before_anything_spills() {
    let mut func = machine::empty_function();
    let (end, file) = (Position::End(func.new_block()), machine::register_file(machine::GENERAL.len()));
    let counts =
        [(Type::I64, machine::GENERAL.len()), (Type::F64, machine::FLOAT.len()), (Type::I1, machine::MASK.len())];
    let types = counts.into_iter().flat_map(|(ty, count)| std::iter::repeat_n(ty, count));
    let values: Vec<Reg> = types.map(|ty| func.new_reg(ty)).collect();
    values.iter().for_each(|&value| _ = func.insert(end, machine::WORK, &[value], &[]));
    values.iter().for_each(|&value| _ = func.insert(end, machine::WORK, &[], operands![value]));
    func.insert(end, RETURN, &[], &[]);

    let mut checker = Checker::default();
    checker.snapshot(&func);
    let (mut fast, mut optimized) = (func.clone(), func.clone());
    FastAllocator::default().run(&mut fast, &file).unwrap();
    optimize(&mut OptimizingAllocator::default(), &mut optimized, &file).unwrap();
    for allocated in [fast, optimized] {
        assert_eq!(checker.check(&allocated, &file, &[]), Ok(()));
        assert_eq!((allocated.frame.written.len(), allocated.slots.len()), (77, 0));
    }
}

#[test]
fn an_instruction_with_too_many_inputs_is_refused() {
    let mut func = machine::empty_function();
    let end = Position::End(func.new_block());
    let inputs: Vec<Operand> = (0..20)
        .map(|_| {
            let value = func.new_reg(Type::I64);
            func.insert(end, machine::WORK, &[value], &[]);
            value.into()
        })
        .collect();
    func.insert(end, machine::WORK, &[], &inputs);
    func.insert(end, RETURN, &[], &[]);
    let file = machine::register_file(6);
    let refusal = Err(unsupported!("WORK with too few registers left to allocate"));
    assert_eq!(FastAllocator::default().run(&mut func.clone(), &file), refusal);
    assert_eq!(optimize(&mut OptimizingAllocator::default(), &mut func, &file), refusal);
}
