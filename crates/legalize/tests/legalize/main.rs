//! Legal code does what the original did, for each opcode on types of every layout.

mod subject;
mod target;

use gisel_mir::interpret::Random;
use gisel_mir::op::*;
use gisel_mir::{Align, Block, IntPredicate, MemAccess, Opcode, Operand, Position, Props, Reg, Traits, Type, operands};

use subject::{Subject, check};
use target::Toy;

const SCALARS: [Type; 8] =
    [Type::I1, Type::int(7), Type::I16, Type::I32, Type::int(33), Type::I64, Type::int(65), Type::I128];

/// Masks, odd lanes, and vectors that fill part of a register, one, and more.
const VECTORS: [Type; 6] = [
    Type::I1.with_lanes(4),
    Type::int(5).with_lanes(2),
    Type::I8.with_lanes(4),
    Type::I16.with_lanes(8),
    Type::I32.with_lanes(5),
    Type::I64.with_lanes(2),
];

const FLOATS: [Type; 4] = [Type::F32, Type::F64, Type::F32.with_lanes(3), Type::F64.with_lanes(4)];

/// Vector registers make no difference to scalars, and without them one small vector shows enough.
fn for_types(types: &[Type], test: impl Fn(&Toy, Type)) {
    let [without_vectors, with_vectors] = Toy::both();
    types.iter().for_each(|&ty| test(&with_vectors, ty));
    types.iter().filter(|ty| ty.is_vector()).take(1).for_each(|&ty| test(&without_vectors, ty));
}

fn for_integers(test: impl Fn(&Toy, Type)) {
    for_types(&[&SCALARS[..], &VECTORS].concat(), test);
}

/// The opcodes with one of these shapes, for which `holds` does.
fn shaped(shapes: &[&str], holds: impl Fn(Opcode) -> bool) -> impl Iterator<Item = Opcode> {
    Opcode::all().filter(move |&opcode| shapes.contains(&opcode.desc().shape.0) && holds(opcode))
}

fn any(_: Opcode) -> bool {
    true
}

fn may_trap(opcode: Opcode) -> bool {
    opcode.desc().props.contains(Props::MAY_TRAP)
}

fn check_operation(toy: &Toy, opcode: Opcode, results: &[Type], inputs: &[Type]) {
    check(toy, |s| {
        let inputs: Vec<Operand> = inputs.iter().map(|&ty| s.input(ty).into()).collect();
        let results: Vec<Reg> = results.iter().map(|&ty| s.b.func.new_reg(ty)).collect();
        s.b.inst(opcode, &results, &inputs);
        results
    });
}

#[test]
fn arithmetic() {
    for_integers(|toy, ty| {
        shaped(&["I=II"], |opcode| !may_trap(opcode)).for_each(|opcode| check_operation(toy, opcode, &[ty], &[ty, ty]));
        let flag = ty.with_int_lanes(1);
        shaped(&["IB=II"], any).for_each(|opcode| check_operation(toy, opcode, &[ty, flag], &[ty, ty]));
        shaped(&["IB=IIB"], any).for_each(|opcode| check_operation(toy, opcode, &[ty, flag], &[ty, ty, flag]));
    });
}

#[test]
fn division() {
    for_types(&[Type::int(7), Type::I32, Type::int(33), Type::I16.with_lanes(3)], |toy, ty| {
        shaped(&["I=II"], may_trap).for_each(|opcode| check_operation(toy, opcode, &[ty], &[ty, ty]));
        shaped(&["II=II"], any).for_each(|opcode| check_operation(toy, opcode, &[ty, ty], &[ty, ty]));
    });
}

#[test]
fn shifts() {
    for_integers(|toy, ty| {
        for opcode in shaped(&["I=IA"], any) {
            check(toy, |s| {
                let (value, amount) = (s.input(ty), s.input_below(ty, ty.lane_bits()));
                vec![s.b.binary(opcode, value, amount)]
            });
            check(toy, |s| {
                let value = s.input(ty);
                vec![s.b.binary_imm(opcode, value, (ty.lane_bits() * 2 / 3).into())]
            });
        }
        [G_FSHL, G_FSHR].into_iter().for_each(|opcode| check_operation(toy, opcode, &[ty], &[ty; 3]));
    });
}

#[test]
fn bit_counts_and_reversals() {
    for_integers(|toy, ty| {
        let opcodes =
            shaped(&["I=I", "T=T", "I=J"], |opcode| !opcode.is(Traits::NARROWS | Traits::WIDENS | Traits::REDUCES))
                .filter(|&opcode| opcode != G_BSWAP || ty.lane_bits() % 16 == 0);
        opcodes.for_each(|opcode| check_operation(toy, opcode, &[ty], &[ty]));
    });
}

#[test]
fn comparisons_and_selects() {
    for_integers(|toy, ty| {
        for predicate in IntPredicate::ALL {
            check(toy, |s| {
                let [a, b] = [ty; 2].map(|ty| s.input(ty));
                let (condition, with_zero) = (s.b.icmp(predicate, a, b), s.b.icmp_imm(predicate, a, 0));
                vec![s.b.select(condition, a, b), with_zero]
            });
        }
        check_operation(toy, G_SELECT, &[ty], &[Type::I1, ty, ty]);
        shaped(&["I=TT"], any).for_each(|opcode| check_operation(toy, opcode, &[ty.with_int_lanes(8)], &[ty, ty]));
    });
}

#[test]
fn resizing_and_reinterpreting() {
    for_integers(|toy, ty| {
        for wide in [8, 24, 32, 64, 100].into_iter().filter(|&bits| bits > ty.lane_bits()) {
            let wide = ty.with_int_lanes(wide);
            [G_ZEXT, G_SEXT].into_iter().for_each(|opcode| check_operation(toy, opcode, &[wide], &[ty]));
            check_operation(toy, G_TRUNC, &[ty], &[wide]);
        }
        let lanes = [1, 2, 4, 5].into_iter().filter(|&lanes| ty.bits() % lanes == 0 && ty.bits() / lanes <= 128);
        for other in lanes.map(|lanes| Type::int(ty.bits() / lanes).with_lanes(lanes)).filter(|&other| other != ty) {
            check_operation(toy, G_BITCAST, &[other], &[ty]);
            check_operation(toy, G_BITCAST, &[ty], &[other]);
        }
    });
}

#[test]
fn floats() {
    for_types(&FLOATS, |toy, ty| {
        let binary = shaped(&["F=FF"], |opcode| !opcode.is(Traits::IN_LIBRARY)).chain([G_FCOPYSIGN]);
        binary.for_each(|opcode| check_operation(toy, opcode, &[ty], &[ty, ty]));
        [G_FNEG, G_FABS].into_iter().for_each(|opcode| check_operation(toy, opcode, &[ty], &[ty]));
        for integer in [1, 8, 32, 64].map(|bits| ty.with_int_lanes(bits)) {
            shaped(&["I=F"], |opcode| opcode.is(Traits::PROVABLE))
                .for_each(|opcode| check_operation(toy, opcode, &[integer], &[ty]));
            shaped(&["F=I"], any).for_each(|opcode| check_operation(toy, opcode, &[ty], &[integer]));
        }
        for classes in [0x3, 0x60, 0x90, 0x108, 0x204, 0x3c, 0x1f8, 0x2c1] {
            check(toy, |s| {
                let value = s.input(ty);
                vec![s.b.value(G_IS_FPCLASS, ty.with_int_lanes(1), operands![value, classes])]
            });
        }
    });
}

/// The two sides of a conversion can have the same shape and still be carried differently.
#[test]
fn strict_conversions_keep_their_lanes_apart() {
    let types = [Type::BF16, Type::F32, Type::F64].map(|float| [2, 8, 16].map(|lanes| float.with_lanes(lanes)));
    for_types(types.as_flattened(), |toy, ty| {
        for (opcode, from, to) in [(G_FPTOSI, ty, ty.as_int()), (G_SITOFP, ty.as_int(), ty)] {
            check(toy, |s| {
                s.b.func.strict_floats = true;
                let small = s.input_below(ty.as_int(), 128);
                let input = if from == ty { s.b.cast(G_SITOFP, ty, small) } else { small };
                vec![s.b.cast(opcode, to, input)]
            });
        }
    });
}

#[test]
fn lanes() {
    for_types(&VECTORS, |toy, ty| {
        let reductions = shaped(&["I=J"], |opcode| opcode.is(Traits::REDUCES));
        reductions.for_each(|opcode| check_operation(toy, opcode, &[ty.element()], &[ty]));
        check(toy, |s| {
            let (vector, element) = (s.input(ty), s.input(ty.element()));
            let [to, from] = [ty.lanes(); 2].map(|lanes| s.input_below(Type::I64, lanes));
            let inserted = s.b.value(G_INSERT_VECTOR_ELT, ty, operands![vector, element, to]);
            vec![inserted, s.b.value(G_EXTRACT_VECTOR_ELT, ty.element(), operands![inserted, from])]
        });
        for lanes in [2, 3, ty.lanes(), 17] {
            check(toy, |s| {
                let (mut random, [first, second]) = (Random::new((ty, lanes)), [ty; 2].map(|ty| s.input(ty)));
                let mask: Vec<i32> = (0..lanes).map(|_| random.below(2 * ty.lanes() + 1) as i32 - 1).collect();
                vec![s.b.shuffle(first, second, &mask)]
            });
        }
    });
}

#[test]
fn memory_is_touched_only_where_it_was() {
    for_integers(|toy, ty| {
        check(toy, |s| {
            let ([to, from], value) = ([Type::PTR; 2].map(|ty| s.input(ty)), s.input(ty));
            s.b.store(value, to, MemAccess::new(ty, Align::ONE));
            vec![s.b.load(ty, from, MemAccess::new(ty, Align::ONE))]
        });
    });
    for_types(&VECTORS[2..], |toy, ty| {
        for (load, store) in [(G_MASKED_LOAD, G_MASKED_STORE), (G_MASKED_EXPAND_LOAD, G_MASKED_COMPRESS_STORE)] {
            check(toy, |s| {
                let [address, mask, others] = [Type::PTR, ty.with_int_lanes(1), ty].map(|ty| s.input(ty));
                let loaded = s.b.value(load, ty, operands![address, mask, others, MemAccess::default()]);
                s.b.inst(store, &[], operands![others, address, mask, MemAccess::default()]);
                vec![loaded]
            });
        }
    });
}

#[test]
fn blocks_of_memory() {
    let access = MemAccess::default();
    for (toy, bytes) in Toy::both().iter().flat_map(|toy| [0, 1, 3, 7, 13, 16, 31].map(|bytes| (toy, bytes))) {
        for opcode in [G_MEMCPY, G_MEMMOVE, G_MEMSET] {
            check(toy, |s| {
                let (to, size) = (s.input(Type::PTR), s.b.int(Type::I64, bytes));
                let from = s.input(if opcode == G_MEMSET { Type::I8 } else { Type::PTR });
                s.b.inst(
                    opcode,
                    &[],
                    &operands![to, from, size, access, access][..if opcode == G_MEMSET { 4 } else { 5 }],
                );
                Vec::new()
            });
        }
    }
}

/// Cases `stride` apart, which give bit tests, tables or a search.
fn write_switch(s: &mut Subject, ty: Type, count: i64, stride: i64, targets: usize) -> Vec<Reg> {
    let any = s.input_below(ty, 2 * count as u32);
    let value = s.b.binary_imm(G_MUL, any, stride);
    let blocks: Vec<Block> = (0..=targets).map(|_| s.b.func.new_block()).collect();
    let (end, mut inputs) = (s.b.func.new_block(), vec![value.into(), blocks[0].into()]);
    for case in (-2..count).filter(|case| case % 7 != 3) {
        inputs.extend([Operand::from(s.b.int(ty, case * stride)), blocks[1 + (case + 2) as usize % targets].into()]);
    }
    s.b.inst(G_SWITCH, &[], &inputs);
    let mut incoming = Vec::new();
    for (number, &block) in (0..).zip(&blocks) {
        s.b.at = Position::End(block);
        s.b.br(end);
        incoming.extend([Operand::from(s.b.int(Type::I128, number)), block.into()]);
    }
    s.b.at = Position::End(end);
    vec![s.b.value(G_PHI, Type::I128, &incoming)]
}

#[test]
fn switches() {
    for_types(&[Type::int(13), Type::I32, Type::I64, Type::I128], |toy, ty| {
        for (count, stride, targets) in [(2, 1, 2), (20, 1, 2), (20, 1, 9), (12, 3, 3), (30, 101, 5)] {
            check(toy, |s| write_switch(s, ty, count, stride, targets));
        }
    });
}
