//! Scalar float operations: done in `f32` if they are narrower, by a formula, or by a library.

mod convert;
mod format;
mod formulas;
mod library;

use gisel_mir::op::*;
use gisel_mir::{Props, Type};

use super::{Op, Val, Values};
pub(super) use convert::lower_with_signed;
pub(super) use formulas::lower;

pub(super) fn rewrite<'a>(op: &Op<'a>) -> Values<'a> {
    if let Some(results) = with_float_types(op) {
        return results;
    }
    let is_narrow = |ty: Type| ty.is_float() && ty.bits() == 16;
    let reads_bits = matches!(op.opcode, G_FNEG | G_FABS | G_FCOPYSIGN | G_IS_FPCLASS | G_FMAD | G_FMULADD);
    match op.opcode {
        G_FPEXT => convert::extend(op.arg(0), op.ty()).into(),
        G_FPTRUNC => convert::truncate(op.arg(0), op.ty()).into(),
        G_SITOFP | G_UITOFP => convert::from_integer(op).into(),
        // Every half fits 32 bits, and the library's functions for wider integers raise exceptions of their own.
        G_FPTOSI | G_FPTOUI if op.arg(0).ty() == Type::F16 && op.ty().bits() > 64 => {
            let narrow = op.arg(0).cast(op.opcode, Type::I32);
            narrow.resize(if op.opcode == G_FPTOSI { G_SEXT } else { G_ZEXT }, op.ty().bits()).into()
        }
        G_FMA if op.ty() == Type::BF16 => formulas::fused_bfloat(op).into(),
        _ if is_narrow(op.arg(0).ty()) && !reads_bits => {
            // A product and a sum need more room than one operation does to be rounded only once.
            let wide = if op.opcode == G_FMA { Type::F64 } else { Type::F32 };
            let widen = |value: Val<'a>| if is_narrow(value.ty()) { value.cast(G_FPEXT, wide) } else { value };
            let results = op.map(|ty| if is_narrow(ty) { wide } else { ty }, widen).emit();
            results.into_iter().zip(&op.types).map(|(value, &ty)| value.cast(G_FPTRUNC, ty)).collect()
        }
        G_FPTOSI | G_FPTOUI => convert::to_integer(op).into(),
        _ => lower(op).map_or_else(|| library::call(op), Values::from),
    }
}

/// MIR text may give floats integer types.
fn with_float_types<'a>(op: &Op<'a>) -> Option<Values<'a>> {
    let props = op.opcode.desc().props;
    let as_float = |ty: Type| ty.float_format().map_or(ty, Type::float);
    let mut typed = op.clone();
    let results = if op.opcode == G_FFREXP { 1 } else { op.types.len() };
    for ty in typed.types.iter_mut().take(results).filter(|_| props.contains(Props::FLOAT_RESULT)) {
        *ty = as_float(*ty);
    }
    let floats = match op.opcode {
        G_FPOWI | G_FLDEXP => 1,
        G_SITOFP | G_UITOFP => 0,
        _ => op.inputs.len(),
    };
    for input in &mut typed.inputs[..floats] {
        if let Some(value) = input.as_reg().map(|reg| op.cx.val(reg)) {
            *input = value.bitcast(as_float(value.ty())).into();
        }
    }
    let retyped = || typed.emit().into_iter().zip(&op.types).map(|(value, &ty)| value.bitcast(ty)).collect();
    (typed.types != op.types || typed.inputs != op.inputs).then(retyped)
}
