//! Which generic instructions are selected as they are, and which [`crate::lower`] rewrites, for each set of features.

use gisel_mir::Features;
use gisel_mir::Legality;
use gisel_mir::SimpleType::{self, *};
use gisel_mir::op::*;

use crate::feature;

const SIZED: &[SimpleType] = &[I8, I16, I32, I64];
const LONG: &[SimpleType] = &[I32, I64];
const SHORT_VECTORS: &[SimpleType] = &[V8I8, V4I16, V2I32, V2F32, V4F16];
const LONG_VECTORS: &[SimpleType] = &[V16I8, V8I16, V4I32, V4F32, V8F16, V2I64, V2F64];
/// All vectors of integers. The last has the lanes that some instructions lack.
const INTEGER_VECTORS: &[SimpleType] = &[V8I8, V16I8, V4I16, V8I16, V2I32, V4I32, V2I64];

pub fn legality(features: Features) -> Legality {
    let has = |feature: Features| features & feature != 0;
    let vectors = if has(feature::NEON) { [SHORT_VECTORS, LONG_VECTORS].concat() } else { Vec::new() };
    let in_memory = [SIZED, &[F16, F32, F64, F128], &vectors].concat();
    let mut table = Legality::new(&[&[I1], &in_memory[..]].concat());
    table.legal(&[G_LOAD, G_STORE], &in_memory);
    // Only plain accesses are split into aligned ones.
    if !has(feature::STRICT_ALIGN) {
        indexed_accesses(&mut table, &in_memory);
    }
    integers(&mut table);
    system(&mut table, has);
    let scalars: &[SimpleType] = if has(feature::FP16) { &[F16, F32, F64] } else { &[F32, F64] };
    scalar_floats(&mut table, scalars);
    if has(feature::NEON) {
        table.legal(&[G_FCOPYSIGN], scalars);
        table.custom(&[G_CTPOP], LONG);
        lanes(&mut table, &vectors);
        integer_vectors(&mut table);
        float_vectors(&mut table, &[V2F32, V4F32, V2F64, V4F16, V8F16][..if has(feature::FP16) { 5 } else { 3 }]);
    }
    table
}

fn integers(table: &mut Legality) {
    table
        .legal(&[G_ADD, G_SUB, G_MUL, G_SDIV, G_UDIV, G_AND, G_OR, G_XOR, G_ABS], LONG)
        .legal(&[G_SHL, G_LSHR, G_ASHR, G_ROTL, G_ROTR, G_UBFX, G_SBFX, G_SEXT_INREG, G_BITREVERSE], LONG)
        .legal(&[G_UADDO, G_SADDO, G_USUBO, G_SSUBO, G_UADDE, G_SADDE, G_USUBE, G_SSUBE], LONG)
        .legal(&[G_CTLZ, G_CTTZ, G_CTLZ_ZERO_UNDEF, G_CTTZ_ZERO_UNDEF], LONG)
        .custom(&[G_FSHL, G_FSHR], LONG)
        .legal(&[G_AND, G_OR, G_XOR, G_BRCOND, G_SELECT], &[I1])
        .legal(&[G_PTR_ADD, G_PTRMASK, G_UMULH, G_SMULH], &[I64])
        .legal(&[G_BSWAP], &[I16, I32, I64])
        .legal_pairs(&[G_ICMP], LONG, &[I1])
        .legal_pairs(&[G_ZEXT, G_SEXT, G_SELECT], SIZED, &[I1]);
    for (index, narrow) in SIZED.iter().enumerate() {
        let wider = &SIZED[index + 1..];
        table.legal_pairs(&[G_ZEXT, G_SEXT, G_LOAD, G_ZEXTLOAD, G_SEXTLOAD, G_STORE], wider, &[*narrow]);
    }
}

fn indexed_accesses(table: &mut Legality, types: &[SimpleType]) {
    table.legal(&[G_INDEXED_LOAD, G_INDEXED_STORE], types);
    for (index, narrow) in SIZED.iter().enumerate() {
        let opcodes = [G_INDEXED_LOAD, G_INDEXED_ZEXTLOAD, G_INDEXED_SEXTLOAD, G_INDEXED_STORE];
        table.legal_pairs(&opcodes, &SIZED[index + 1..], &[*narrow]);
    }
}

fn system(table: &mut Legality, has: impl Fn(Features) -> bool) {
    table
        .custom(&[G_ATOMICRMW_XCHG, G_ATOMICRMW_ADD, G_ATOMICRMW_SUB], SIZED)
        .custom(&[G_ATOMICRMW_AND, G_ATOMICRMW_OR, G_ATOMICRMW_XOR], SIZED)
        .custom(&[G_ATOMIC_CMPXCHG], &[I8, I16, I32, I64, I128])
        .legal(&[G_FENCE], &[Other])
        .legal(&[G_STACKSAVE, G_STACKRESTORE, G_PREFETCH, G_TLS_ADDRESS, G_THREAD_POINTER], &[I64])
        .custom(&[G_FRAME_ADDRESS, G_RETURN_ADDRESS, G_READCYCLECOUNTER], &[I64])
        .custom(&[G_GET_ROUNDING, G_SET_ROUNDING], &[I32]);
    if has(feature::LSE) {
        table.custom(&[G_ATOMICRMW_MAX, G_ATOMICRMW_MIN, G_ATOMICRMW_UMAX, G_ATOMICRMW_UMIN], SIZED);
    }
}

/// What scalars and vectors of floats have alike.
fn floats(table: &mut Legality, types: &[SimpleType]) {
    table
        .legal(&[G_FADD, G_FSUB, G_FMUL, G_FDIV, G_FMA, G_FMULADD, G_FSQRT, G_FNEG, G_FABS], types)
        .legal(&[G_FMINNUM, G_FMAXNUM, G_FMINIMUM, G_FMAXIMUM, G_FCEIL, G_FFLOOR, G_FRINT], types)
        .legal(&[G_FNEARBYINT, G_INTRINSIC_TRUNC, G_INTRINSIC_ROUND, G_INTRINSIC_ROUNDEVEN], types);
}

fn scalar_floats(table: &mut Legality, types: &[SimpleType]) {
    floats(table, types);
    table
        .legal_pairs(&[G_SELECT], &[F16, F32, F64], &[I1])
        .legal_pairs(&[G_FCMP], types, &[I1])
        .custom_pairs(&[G_STRICT_FCMPS], types, &[I1])
        .legal_pairs(&[G_SITOFP, G_UITOFP], types, LONG)
        .legal_pairs(&[G_FPTOSI, G_FPTOUI, G_FPTOSI_SAT, G_FPTOUI_SAT], LONG, types)
        .legal_pairs(&[G_LROUND, G_LLROUND, G_INTRINSIC_LRINT, G_INTRINSIC_LLRINT], LONG, types);
    for (narrow, wide) in [(F16, F32), (F16, F64), (F32, F64)] {
        table.legal_pairs(&[G_FPEXT], &[wide], &[narrow]).legal_pairs(&[G_FPTRUNC], &[narrow], &[wide]);
    }
    for (float, integer) in [(F16, I16), (F32, I32), (F64, I64)] {
        table.legal_pairs(&[G_BITCAST], &[float], &[integer]).legal_pairs(&[G_BITCAST], &[integer], &[float]);
    }
}

fn lanes(table: &mut Legality, vectors: &[SimpleType]) {
    table
        .legal(&[G_EXTRACT_VECTOR_ELT, G_INSERT_VECTOR_ELT], vectors)
        .custom(&[G_SHUFFLE_VECTOR], vectors)
        .legal_pairs(&[G_SELECT], SHORT_VECTORS, &[I1])
        .legal_pairs(&[G_BITCAST], SHORT_VECTORS, &[I64])
        .legal_pairs(&[G_BITCAST], &[I64], SHORT_VECTORS);
    for &ty in vectors {
        table.custom_pairs(&[G_BUILD_VECTOR], &[ty], &[ty.ty().element().simple()]);
        table.legal_pairs(&[G_SELECT], &[ty], &[ty.ty().as_int().simple()]);
    }
    for (&half, &whole) in SHORT_VECTORS.iter().zip(LONG_VECTORS) {
        table.legal_pairs(&[G_CONCAT_VECTORS], &[whole], &[half]).custom_pairs(&[G_UNMERGE_VALUES], &[half], &[whole]);
    }
}

fn integer_vectors(table: &mut Legality) {
    let narrow = &INTEGER_VECTORS[..6];
    table
        .legal(&[G_ADD, G_SUB, G_AND, G_OR, G_XOR, G_SHL, G_LSHR, G_ASHR, G_ABS, G_ICMP], INTEGER_VECTORS)
        .legal(&[G_SADDSAT, G_UADDSAT, G_SSUBSAT, G_USUBSAT, G_CTPOP, G_BITREVERSE, G_VECREDUCE_ADD], INTEGER_VECTORS)
        .legal(&[G_BSWAP], &INTEGER_VECTORS[2..])
        .legal(&[G_MUL, G_SMULH, G_UMULH, G_SMIN, G_SMAX, G_UMIN, G_UMAX, G_ABDS, G_ABDU], narrow)
        .custom(&[G_MUL], &[V2I64])
        .legal(&[G_CTLZ, G_CTLZ_ZERO_UNDEF], narrow)
        .legal(&[G_VECREDUCE_SMIN, G_VECREDUCE_SMAX, G_VECREDUCE_UMIN, G_VECREDUCE_UMAX], narrow);
    for (narrow, wide) in [(V8I8, V8I16), (V4I16, V4I32), (V2I32, V2I64)] {
        table.legal_pairs(&[G_ZEXT, G_SEXT, G_ANYEXT], &[wide], &[narrow]).legal_pairs(&[G_TRUNC], &[narrow], &[wide]);
    }
}

fn float_vectors(table: &mut Legality, types: &[SimpleType]) {
    floats(table, types);
    table.legal(&[G_FCOPYSIGN], types);
    for &ty in types {
        let integers = &[ty.ty().as_int().simple()];
        table.legal_pairs(&[G_FCMP], &[ty], integers).legal_pairs(&[G_SITOFP, G_UITOFP], &[ty], integers).legal_pairs(
            &[G_FPTOSI, G_FPTOUI, G_FPTOSI_SAT, G_FPTOUI_SAT],
            integers,
            &[ty],
        );
    }
    for (narrow, wide) in [(V4F16, V4F32), (V2F32, V2F64)] {
        table.legal_pairs(&[G_FPEXT], &[wide], &[narrow]).legal_pairs(&[G_FPTRUNC], &[narrow], &[wide]);
    }
    let reductions = [G_VECREDUCE_FADD, G_VECREDUCE_FMIN, G_VECREDUCE_FMAX, G_VECREDUCE_FMINIMUM, G_VECREDUCE_FMAXIMUM];
    table.legal(&reductions, &types[..3]);
}
