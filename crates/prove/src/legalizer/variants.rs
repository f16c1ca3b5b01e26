//! The operands for which formulas have ways of their own: constants, `undef`, extended values and repeated ones.

use gisel_mir::op::*;
use gisel_mir::{Flags, Opcode, Props, Type};

use super::case::{Case, Input};

/// The widths at which operands are varied.
const VARIED: [u32; 8] = [1, 8, 24, 32, 64, 65, 128, 192];

/// `case`, and others like it. Each comes with the ending of its formula's name.
pub fn variants(case: &Case, main: Type) -> Vec<(&'static str, Case)> {
    let (opcode, free, bits) = (case.opcode, case.free_inputs(), main.lane_bits());
    let mut all = vec![case.clone()];
    if opcode.desc().props.contains(Props::FLOAT_ENVIRONMENT) {
        all.push(Case { is_strict: true, ..case.clone() });
    }
    let is_varied =
        if main.is_vector() { main.bits() == 256 || bits == 1 } else { main.is_float() || VARIED.contains(&bits) };
    if is_varied {
        // With floats, flags are tried on the plain case alone.
        all.extend(special_operands(&Case { lacks: Flags::FAST_MATH, ..case.clone() }, main));
    }
    if main == Type::F32 || opcode.desc().shape.0 == "F=I" && main == Type::I32 {
        all.push(with_untyped_floats(case));
    }
    // With `nsz`, a proof has to know what two operations in a row make of zeros, so it is reported apart.
    let lacks = if matches!(opcode, G_FMAD | G_FMULADD) { Flags::NSZ } else { Flags::empty() };
    // So are products with constants, whose digits are harder to follow than unknown ones.
    let multiplies = matches!(opcode, G_MUL | G_UMULH | G_SMULH | G_UMULO | G_SMULO | G_UDIVREM | G_SDIVREM);
    let has_constant = |case: &Case| case.inputs.iter().any(|input| matches!(input, Input::Constant(..)));
    let kind = |case: &Case| if multiplies && has_constant(case) { ".constant" } else { "" };
    let mut all: Vec<_> =
        all.into_iter().map(|case| (kind(&case), Case { lacks: lacks | case.lacks, ..case })).collect();
    all.extend((!lacks.is_empty()).then(|| (".nsz", case.clone())));
    // No solver follows these loops with whole operands.
    if opcode == G_MUL && bits > 256 || matches!(opcode, G_SDIV | G_SREM | G_UDIV | G_UREM) && bits == 192 {
        let extension = if matches!(opcode, G_SDIV | G_SREM) { G_SEXT } else { G_ZEXT };
        let short = |case: Case, &(index, ty): &(usize, Type)| case.with(index, Input::Extended(ty, extension, 4));
        all.push((".short", free.iter().fold(case.clone(), short)));
    }
    all
}

fn special_operands(case: &Case, main: Type) -> Vec<Case> {
    let (opcode, free) = (case.opcode, case.free_inputs());
    let mut all = Vec::new();
    if opcode == G_IS_FPCLASS || divides(opcode) && main.lane_bits() > 128 {
        return all;
    }
    for (position, &(index, ty)) in free.iter().enumerate() {
        all.push(case.with(index, Input::Undef(ty)));
        if position > 0 && free[position - 1].1 == ty && matches!((opcode, index), (G_FSHL | G_FSHR, 1) | (G_SELECT, 2))
        {
            all.push(case.with(index, Input::Same));
        }
        if !ty.is_int() {
            continue;
        }
        let is_amount = opcode.desc().shape.inputs().as_bytes()[index] == b'A';
        let constants =
            if is_amount { amounts(main.lane_bits()) } else { edges(ty.lane_bits() > 64 && !divides(opcode)) };
        all.extend(constants.into_iter().map(|value| case.with(index, Input::Constant(ty, value))));
        if ty.is_vector() && is_amount {
            all.push(case.with(index, Input::Counting(ty)));
        }
    }
    if matches!(opcode, G_FSHL | G_FSHR) {
        let (amount, rotation) = (free[2], case.with(1, Input::Same));
        all.push(rotation.with(amount.0, Input::Constant(amount.1, 3)));
    }
    if let [(first, ty), (second, other)] = free[..]
        && ty == other
        && ty.is_int()
    {
        let constants = [(3, 2), (-2, 5), (i128::from(i64::MIN), 63)];
        all.extend(
            constants.map(|(a, b)| case.with(first, Input::Constant(ty, a)).with(second, Input::Constant(ty, b))),
        );
        let has_no_amount = !opcode.desc().shape.inputs().contains('A');
        for extension in
            [G_ZEXT, G_SEXT].into_iter().filter(|_| ty.lane_bits() > 64 && has_no_amount && !divides(opcode))
        {
            let extended = case.with(first, Input::Extended(ty, extension, 64));
            all.push(extended.with(second, Input::Extended(ty, extension, 64)));
            all.push(extended.with(second, Input::Constant(ty, -3)));
        }
    }
    all
}

fn divides(opcode: Opcode) -> bool {
    opcode.desc().props.contains(Props::MAY_TRAP)
}

fn amounts(width: u32) -> Vec<i128> {
    let mut amounts = vec![0, 1, 3, 63, 64, 65, 128, width - 1, width];
    amounts.retain(|&amount| amount <= width);
    amounts.into_iter().map(i128::from).collect()
}

fn edges(has_limbs: bool) -> Vec<i128> {
    if has_limbs { vec![0, 1, -1, 1 << 64, u64::MAX.into()] } else { vec![0, 1, -1] }
}

/// MIR text may give floats the types of integers.
fn with_untyped_floats(case: &Case) -> Case {
    let mut untyped = case.clone();
    untyped.results.iter_mut().filter(|ty| **ty == Type::F32).for_each(|ty| *ty = Type::I32);
    untyped
        .inputs
        .iter_mut()
        .filter(|input| **input == Input::Any(Type::F32))
        .for_each(|it| *it = Input::Any(Type::I32));
    untyped
}
