//! The places that constraints give to operands.

use gisel_codegen::inline_asm::{Constraints, IntegerConstant, Meaning, lower};
use gisel_mir::op::*;
use gisel_mir::{Builder, Constraint, Features, InlineAsm, InlineAsmData, Operand, PhysReg, Reg, RegSet, Type};

use crate::parse;

/// It has three registers. `I` is a constant below 32, and `q` is one of the first two registers.
struct Toy;

impl Constraints for Toy {
    fn meaning(&self, code: &str, constant: Option<IntegerConstant>) -> Option<Meaning> {
        match code {
            "{r0}" => Some(Meaning::OneOf(RegSet::single(PhysReg(0)))),
            "q" => Some(Meaning::OneOf(RegSet::run(PhysReg(0), PhysReg(1)))),
            "I" => constant.filter(|constant| constant.unsigned < 32).map(|small| Meaning::Immediate(small.signed)),
            _ => None,
        }
    }

    fn widest_vector_bits(&self, _features: Features) -> u32 {
        0
    }

    fn general_register_count(&self) -> u32 {
        3
    }

    fn has_memory_offsets(&self) -> bool {
        true
    }

    fn read_flag(&self, _b: &mut Builder, _condition: u8) -> Reg {
        unreachable!("no code names a flag")
    }
}

/// The operands of a statement with one result and these inputs, in words.
fn places(constraints: &str, inputs: &[i64]) -> Result<Vec<String>, String> {
    let mut func = parse("bb.0:; RETURN");
    func.inline_asms.push(InlineAsmData { constraints: constraints.into(), ..InlineAsmData::default() });
    let mut operands: Vec<Operand> = inputs.iter().map(|&value| func.const_int(Type::I32, value).into()).collect();
    operands.push(Operand::Asm(InlineAsm(0)));
    let (entry, result) = (func.entry(), func.new_reg(Type::I32));
    let statement = func.insert(func.start_of(entry), G_INLINE_ASM, &[result], &operands);
    lower(&Toy, &mut Builder::before(&mut func, statement), statement).map_err(|refusal| refusal.construct)?;

    let lowered = func.insts(entry).find(|&inst| func.opcode(inst) == INLINE_ASM).unwrap();
    let describe = |operand: &Operand| match *operand {
        Operand::Reg(_, Constraint::Any) => Some("any".to_owned()),
        Operand::Reg(_, Constraint::Early) => Some("early".to_owned()),
        Operand::Reg(_, Constraint::Tied(other)) => Some(format!("tied to {other}")),
        Operand::Reg(_, Constraint::Fixed(reg)) => Some(format!("r{}", reg.0)),
        Operand::Reg(_, Constraint::FixedEarly(reg)) => Some(format!("early r{}", reg.0)),
        Operand::Address { .. } => Some("memory".to_owned()),
        Operand::Imm(value) => Some(value.to_string()),
        _ => None,
    };
    Ok(func.operands(lowered).iter().filter_map(describe).collect())
}

#[test]
fn a_constant_is_best_then_a_register_and_then_memory() {
    assert_eq!(places("=r,rI,rI", &[31, 32]).unwrap(), ["any", "31", "any"]);
    assert_eq!(places("=r,rm,rm,rm", &[1, 2, 3]).unwrap(), ["any", "any", "any", "memory", "0"]);
}

#[test]
fn ties_names_and_clobbers_become_constraints_for_the_allocator() {
    assert_eq!(places("=r,r,0", &[1, 2]).unwrap(), ["tied to 1", "any", "any"]);
    assert_eq!(places("=&r,{R0}", &[1]).unwrap(), ["early", "r0"]);
    assert_eq!(places("=q,{r0}", &[1]).unwrap(), ["r1", "r0"]);
    assert_eq!(places("=q,~{r0},~{memory}", &[]).unwrap(), ["r1"]);
    assert_eq!(places("=r,{r0},~{r0}", &[1]).unwrap(), ["any", "early r0", "r0"]);
}

#[test]
fn constraints_that_cannot_be_met_are_refused() {
    for (constraints, fault) in [
        ("=r,r,{r0", "the constraint '{r0' is malformed"),
        ("=r,r", "its operands do not fit the constraints \"=r,r\""),
        ("=r,0,0", "its operands do not fit the constraints \"=r,0,0\""),
        ("=r,I,I", "the constraint 'I' is unknown, or this i32 operand does not fit it"),
        ("=r,{r0},{r0}", "two inputs name one register"),
        ("=r,q,q,~{r0}", "too few registers are left for the constraint 'q'"),
    ] {
        assert_eq!(places(constraints, &[1, 99]), Err(format!("inline assembly: {fault}")));
    }
}
