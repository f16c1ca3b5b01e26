//! Edits keep values, uses and phis in step.

use gisel_mir::op::*;
use gisel_mir::verify::{Stage, verify};
use gisel_mir::{Block, Builder, Function, Inst, Reg, Type};

use crate::{SUM, parse};

fn users(func: &Function, reg: Reg) -> Vec<(Inst, usize)> {
    let mut all: Vec<_> = func.users(reg).collect();
    all.sort();
    all
}

fn sources(func: &Function, block: Block) -> Vec<Block> {
    func.incoming(func.first(block).unwrap()).map(|(_, from)| from).collect()
}

#[test]
fn a_constant_is_one_value_for_each_type() {
    let mut func = Function::default();
    let ones = func.const_int(Type::I8, -1);
    assert_eq!(func.const_bits(Type::I8, 0xff), ones);
    assert_ne!(func.const_int(Type::I16, 0xff), ones);
    assert_eq!((func.bits_of(ones), func.signed_of(ones), func.def(ones)), (Some(0xff), Some(-1), None));

    let lanes = [func.const_int(Type::I16, 0x102), func.const_int(Type::I16, 0x304)];
    let vector = func.const_vector(&lanes).unwrap();
    assert_eq!(func.ty(vector), Type::I16.with_lanes(2));
    assert_eq!(func.const_bytes(vector), Some(vec![2, 1, 4, 3]));
}

#[test]
fn lists_of_users_follow_each_edit() {
    let mut func = parse("bb.0:\n%0:_(i32), %1:_(i32) = G_ARGUMENTS\nG_RETURN %0");
    let (arguments, ret) = (func.first(func.entry()).unwrap(), func.last(func.entry()).unwrap());
    let [x, y] = func.regs(arguments);
    func.track_users();

    let square = Builder::before(&mut func, ret).binary(G_MUL, x, x);
    let multiply = func.def(square).unwrap();
    assert_eq!(users(&func, x), [(ret, 0), (multiply, 1), (multiply, 2)]);
    assert!(func.is_dead(multiply));

    func.set_reg(ret, 0, square);
    func.replace_uses(x, y);
    assert_eq!((users(&func, x), users(&func, y)), (vec![], vec![(multiply, 1), (multiply, 2)]));
    assert!(!func.is_dead(multiply));

    func.replace_uses(square, x);
    func.erase(multiply);
    assert_eq!([x, y, square].map(|reg| func.use_count(reg)), [1, 0, 0]);
    assert_eq!(func.insts(func.entry()).collect::<Vec<_>>(), [arguments, ret]);
    verify(&func, Stage::Generic).unwrap();
}

#[test]
fn splitting_a_block_or_an_edge_renames_the_sources_of_phis() {
    let mut func = parse(SUM);
    let (entry, header, exit) = (Block(0), Block(1), Block(2));
    let latch = func.split_block_before(func.first_terminator(header).unwrap());
    assert_eq!(sources(&func, header), [entry, latch]);
    assert_eq!(func.edges(latch).map(|(to, _)| to).collect::<Vec<_>>(), [header, exit]);

    let back = func.split_edge(latch, header);
    assert_eq!(sources(&func, header), [entry, back]);
    assert_eq!(func.edges(latch).map(|(to, _)| to).collect::<Vec<_>>(), [back, exit]);
}
