//! Both allocators on random functions for a made-up machine, and the checker on allocations that are broken.

mod faults;
mod generate;
mod machine;

use gisel_mir::op::*;
use gisel_mir::verify::{Stage, verify};
use gisel_mir::*;
use gisel_regalloc::{Checker, FastAllocator, FormChange, OptimizingAllocator, RegisterFile};

use machine::Machine;

/// The seeds to try. `GISEL_SEEDS` asks for more.
fn seeds() -> std::ops::Range<u32> {
    0..std::env::var("GISEL_SEEDS").map_or(600, |count| count.parse().expect("a number of seeds"))
}

/// Allocates every random function with `allocate`, and checks the outcome.
fn for_each_allocation(mut allocate: impl FnMut(&mut Function, &RegisterFile) -> Vec<(Inst, FormChange)>) {
    let mut checker = Checker::default();
    for seed in seeds() {
        let (before, file) = (generate::function(seed), machine::register_file(seed % 2 == 0));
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
        allocator.run(func, file, &Machine, &Default::default()).expect("enough registers");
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
    let file = machine::register_file(true);
    let refusal = Err(unsupported!("WORK with too few registers left to allocate"));
    assert_eq!(FastAllocator::default().run(&mut func.clone(), &file), refusal);
    assert_eq!(OptimizingAllocator::default().run(&mut func, &file, &Machine, &Default::default()), refusal);
}
