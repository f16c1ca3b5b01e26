//! The prover of the legalizer refutes broken formulas. Each is a target's lowering, which the legalizer runs.

use std::time::Duration;

use gisel_legalize::{Custom, Lowering, minimal_legality};
use gisel_mir::FloatPredicate::{Oge, Ogt, Olt, Uno};
use gisel_mir::IntPredicate::{Ne, Slt, Ule, Ult};
use gisel_mir::op::*;
use gisel_mir::{Builder, Flags, Inst, Isa, Opcode, Reg, SimpleType, Type, Unsupported, operands};
use gisel_prove::legalizer::{Outcome, Plan, Target, formulas, prove_all, stalls};
use gisel_prove::{Error, Options, Verdict};

/// It is given the operands that are registers, and whether to be broken.
type Write = fn(&mut Builder, &[Reg], bool) -> Reg;

struct Formula {
    write: Write,
    is_broken: bool,
}

impl Lowering for Formula {
    fn custom(&self, b: &mut Builder, inst: Inst) -> Result<Custom, Unsupported> {
        let operands: Vec<Reg> = b.func.uses(inst).collect();
        let is_plain = operands.iter().all(|&reg| !b.func.is_constant(reg));
        Ok(if is_plain { Custom::Value((self.write)(b, &operands, self.is_broken)) } else { Custom::Declined })
    }
}

fn prove(name: &str, [first, second]: [Type; 2], formula: &Formula) -> Outcome {
    let mut chosen = formulas(&[first.bits(), second.bits()]);
    chosen.retain(|formula| formula.name == name);
    let mut legality = minimal_legality(true);
    legality.custom_pairs(&[chosen[0].opcode], &[first.simple()], &[second.simple()]);
    assert!(first.simple() != SimpleType::Other && !legality.is_legal(chosen[0].opcode, first, second));
    let targets = [Target::new("a test".into(), legality, formula, Isa::GENERIC, 0)];
    let max_width = first.lane_bits().max(second.lane_bits());
    let options = Options { timeout: Duration::from_secs(120), ..Options::default() };
    let plan = Plan { targets: &targets, stalls: &options.stalls, max_width, is_quick: false };
    let mut outcomes = Vec::new();
    let keep = |outcome| {
        outcomes.push(outcome);
        Ok::<(), Error>(())
    };
    prove_all(&chosen, plan, &options, 1, keep).unwrap();
    outcomes.remove(0)
}

/// The formula is proved, and refuted once it is broken. Gives the counterexample's text.
fn refute(name: &str, types: [Type; 2], write: Write) -> String {
    let [right, broken] = [false, true].map(|is_broken| prove(name, types, &Formula { write, is_broken }));
    let shown = |outcome: &Outcome| outcome.report.counterexample.as_ref().map(ToString::to_string).unwrap_or_default();
    assert_eq!(right.report.verdict(), Verdict::Proved, "{right}\n{}", shown(&right));
    assert_eq!(broken.report.verdict(), Verdict::Refuted, "{broken}");
    shown(&broken)
}

fn widened(b: &mut Builder, opcode: Opcode, extension: Opcode, operands: &[Reg]) -> Reg {
    let wide: Vec<Reg> = operands.iter().map(|&reg| b.cast(extension, Type::I32, reg)).collect();
    let result = b.value_of_regs(opcode, Type::I32, &wide);
    b.cast(G_TRUNC, b.ty(operands[0]), result)
}

fn limbs(b: &mut Builder, value: Reg) -> [Reg; 2] {
    b.values(G_UNMERGE_VALUES, [Type::I64; 2], operands![value])
}

#[test]
fn a_shift_that_brings_in_undefined_bits() {
    refute("G_LSHR", [Type::I8; 2], |b, x, is_broken| {
        let value = b.cast(if is_broken { G_ANYEXT } else { G_ZEXT }, Type::I32, x[0]);
        let amount = b.cast(G_ZEXT, Type::I32, x[1]);
        let shifted = b.binary(G_LSHR, value, amount);
        b.cast(G_TRUNC, Type::I8, shifted)
    });
}

#[test]
fn the_wrong_extension() {
    let text = refute("G_SDIV", [Type::I8; 2], |b, x, is_broken| {
        widened(b, G_SDIV, if is_broken { G_ZEXT } else { G_SEXT }, x)
    });
    assert!(text.contains("the instruction gives i8") && text.contains("G_SDIV") && text.contains("G_ZEXT"), "{text}");
}

#[test]
fn a_flag_kept_on_the_wider_operation() {
    let text = refute("G_ADD", [Type::I8; 2], |b, x, is_broken| {
        let sum = widened(b, G_ADD, G_ANYEXT, x);
        let wide = b.func.def(b.func.reg(b.func.def(sum).unwrap(), 1)).unwrap();
        b.func.set_flags(wide, if is_broken { Flags::NUW } else { Flags::empty() });
        sum
    });
    assert!(text.contains("the legal code i8 poison"), "{text}");
}

#[test]
fn a_division_that_may_trap() {
    let text = refute("G_AND", [Type::I8; 2], |b, x, is_broken| {
        if is_broken {
            widened(b, G_UDIV, G_ZEXT, x);
        }
        widened(b, G_AND, G_ANYEXT, x)
    });
    assert!(text.contains("the legal code undefined behaviour"), "{text}");
}

#[test]
fn a_rotation_that_shifts_by_the_whole_width() {
    refute("G_ROTL", [Type::I32; 2], |b, x, is_broken| {
        let (left, width) = (b.binary_imm(G_AND, x[1], 31), b.int(Type::I32, 32));
        let rest = b.binary(G_SUB, width, left);
        let right = if is_broken { rest } else { b.binary_imm(G_AND, rest, 31) };
        let (high, low) = (b.binary(G_SHL, x[0], left), b.binary(G_LSHR, x[0], right));
        b.binary(G_OR, high, low)
    });
}

#[test]
fn a_carry_that_is_wrong_when_a_limb_is_zero() {
    refute("G_ADD", [Type::I128; 2], |b, x, is_broken| {
        let ([a_low, a_high], [b_low, b_high]) = (limbs(b, x[0]), limbs(b, x[1]));
        let (low, high) = (b.binary(G_ADD, a_low, b_low), b.binary(G_ADD, a_high, b_high));
        let carries = b.icmp(if is_broken { Ule } else { Ult }, low, a_low);
        let carry = b.cast(G_ZEXT, Type::I64, carries);
        let high = b.binary(G_ADD, high, carry);
        b.value_of_regs(G_MERGE_VALUES, Type::I128, &[low, high])
    });
}

#[test]
fn a_product_that_takes_the_signed_high_half() {
    refute("G_MUL", [Type::I128; 2], |b, x, is_broken| {
        let ([a_low, a_high], [b_low, b_high]) = (limbs(b, x[0]), limbs(b, x[1]));
        let mut high = b.binary(if is_broken { G_SMULH } else { G_UMULH }, a_low, b_low);
        for (lhs, rhs) in [(a_low, b_high), (a_high, b_low)] {
            let term = b.binary(G_MUL, lhs, rhs);
            high = b.binary(G_ADD, high, term);
        }
        let low = b.binary(G_MUL, a_low, b_low);
        b.value_of_regs(G_MERGE_VALUES, Type::I128, &[low, high])
    });
}

/// Random values would never find it.
#[test]
fn a_minimum_that_is_wrong_for_one_number() {
    let text = refute("G_SMIN", [Type::I64; 2], |b, x, is_broken| {
        let is_less = b.icmp(Slt, x[0], x[1]);
        let is_ordinary = b.icmp_imm(Ne, x[0], 0x1234_5678_9abc);
        let condition = if is_broken { b.binary(G_AND, is_less, is_ordinary) } else { is_less };
        b.select(condition, x[0], x[1])
    });
    assert!(text.contains(&0x1234_5678_9abc_i64.to_string()), "{text}");
}

#[test]
fn a_count_that_forgets_zero() {
    refute("G_CTTZ", [Type::I16; 2], |b, x, is_broken| {
        let wide = b.cast(G_ZEXT, Type::I32, x[0]);
        let stopped = if is_broken { wide } else { b.binary_imm(G_OR, wide, 1 << 16) };
        let count = b.unary(G_CTTZ, stopped);
        b.cast(G_TRUNC, Type::I16, count)
    });
}

#[test]
fn an_absolute_value_that_keeps_minus_zero() {
    refute("G_FABS", [Type::F32; 2], |b, x, is_broken| {
        let (zero, bits) = (b.func.const_bits(Type::F32, 0), b.cast(G_BITCAST, Type::I32, x[0]));
        let is_negative = if is_broken { b.fcmp(Olt, x[0], zero) } else { b.icmp_imm(Slt, bits, 0) };
        let negated = b.unary(G_FNEG, x[0]);
        b.select(is_negative, negated, x[0])
    });
}

#[test]
fn a_minimum_that_gives_a_nan_for_a_number() {
    refute("G_FMINNUM", [Type::F32; 2], |b, x, is_broken| {
        let is_less = b.fcmp(Olt, x[0], x[1]);
        let least = b.select(is_less, x[0], x[1]);
        let is_nan = b.fcmp(Uno, x[1], x[1]);
        if is_broken { least } else { b.select(is_nan, x[0], least) }
    });
}

#[test]
fn a_conversion_that_is_wrong_at_its_boundary() {
    refute("G_FPTOUI.f32", [Type::I32, Type::F32], |b, x, is_broken| {
        let (zero, one) = (b.func.const_bits(Type::F32, 0), b.func.const_bits(Type::F32, 0x3f80_0000));
        let is_whole = b.fcmp(if is_broken { Ogt } else { Oge }, x[0], one);
        let kept = b.select(is_whole, x[0], zero);
        let wide = b.cast(G_FPTOSI, Type::I64, kept);
        b.cast(G_TRUNC, Type::I32, wide)
    });
}

#[test]
fn a_conversion_that_rounds_twice() {
    refute("G_SITOFP.f32", [Type::F32, Type::I32], |b, x, is_broken| {
        let wide = b.cast(G_SEXT, Type::I64, x[0]);
        if !is_broken {
            return b.cast(G_SITOFP, Type::F32, wide);
        }
        let parts = [!0xf, 0xf].map(|mask| b.binary_imm(G_AND, wide, mask));
        let [high, low] = parts.map(|part| b.cast(G_SITOFP, Type::F32, part));
        b.binary(G_FADD, high, low)
    });
}

#[test]
fn a_vector_formula_that_mixes_lanes() {
    let bytes = Type::I8.with_lanes(16);
    refute("G_ABS.vector", [bytes; 2], |b, x, is_broken| {
        let negated = b.neg(x[0]);
        let lanes: Vec<i32> = (0..16).map(|lane| if is_broken && lane == 11 { 10 } else { lane }).collect();
        let tested = b.shuffle(x[0], x[0], &lanes);
        let is_negative = b.icmp_imm(Slt, tested, 0);
        b.select(is_negative, negated, x[0])
    });
}

#[test]
fn every_listed_stall_is_a_formula() {
    let all = formulas(&[8, 16, 64, 128, 192]);
    for name in stalls().rules() {
        assert!(all.iter().any(|formula| formula.names().iter().any(|known| known == name)), "{name}");
    }
}
