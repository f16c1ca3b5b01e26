//! Which generic instructions are selected as they are, and which [`crate::lower`] rewrites, for each set of features.

use gisel_mir::Features;
use gisel_mir::SimpleType::{self, *};
use gisel_mir::op::*;
use gisel_mir::{Legality, Opcode};

use crate::feature;

const SIZED: &[SimpleType] = &[I8, I16, I32, I64];
const LONG: &[SimpleType] = &[I32, I64];
const FLOATS: &[SimpleType] = &[F32, F64];
const INTEGERS_128: &[SimpleType] = &[V16I8, V8I16, V4I32, V2I64];
const INTEGERS_256: &[SimpleType] = &[V32I8, V16I16, V8I32, V4I64];
const VECTORS_128: &[SimpleType] = &[V16I8, V8I16, V4I32, V2I64, V4F32, V2F64];
const VECTORS_256: &[SimpleType] = &[V32I8, V16I16, V8I32, V4I64, V8F32, V4F64];
const VECTORS_512: &[SimpleType] = &[V64I8, V32I16, V16I32, V8I64, V16F32, V8F64];
const MIN_MAX: &[Opcode] = &[G_SMIN, G_SMAX, G_UMIN, G_UMAX];

pub fn legality(features: Features) -> Legality {
    let has = |feature: Features| features & feature != 0;
    let wide = if has(feature::AVX) { VECTORS_256 } else { &[] };
    let registers = [&[I1, F32, F64, F80, F128], SIZED, VECTORS_128, wide].concat();
    let widest = if has(feature::ZMM) { VECTORS_512 } else { &[] };
    let masks: &[SimpleType] = if has(feature::AVX512F) { &[M64] } else { &[] };
    let mut table = Legality::new(&[&registers, widest, masks].concat());
    table.legal_pairs(&[G_SELECT], &registers, &[I1]);
    integers(&mut table, has);
    system(&mut table, has);
    floats(&mut table, FLOATS, has);
    scalar_floats(&mut table);
    vectors(&mut table, VECTORS_128, has);
    integer_vectors(&mut table, INTEGERS_128, has);
    table.legal_pairs(&[G_SITOFP], &[V4F32], &[V4I32]).legal_pairs(&[G_FPTOSI], &[V4I32], &[V4F32]);
    if has(feature::AVX) {
        wide_vectors(&mut table, has);
    }
    if has(feature::AVX512F) {
        table.legal_pairs(&[G_UITOFP], FLOATS, LONG).legal_pairs(&[G_FPTOUI], LONG, FLOATS);
    }
    if has(feature::AVX512VL) {
        evex_vectors(&mut table, VECTORS_128, &[], has);
        evex_vectors(&mut table, VECTORS_256, VECTORS_128, has);
    }
    if has(feature::ZMM) {
        evex_vectors(&mut table, VECTORS_512, VECTORS_256, has);
        widest_vectors(&mut table, has);
        widest_integers(&mut table, has);
    }
    table
}

fn integers(table: &mut Legality, has: impl Fn(Features) -> bool) {
    table
        .legal(&[G_ADD, G_SUB, G_MUL, G_AND, G_OR, G_XOR, G_SHL, G_LSHR, G_ASHR, G_ROTL, G_ROTR], SIZED)
        .legal(&[G_UADDO, G_SADDO, G_USUBO, G_SSUBO, G_LOAD, G_STORE], SIZED)
        .legal(&[G_UADDE, G_SADDE, G_USUBE, G_SSUBE, G_UMULO, G_SMULO, G_UMULH, G_SMULH], LONG)
        .legal(&[G_SDIV, G_UDIV, G_SREM, G_UREM, G_SDIVREM, G_UDIVREM, G_FSHL, G_FSHR, G_ABS], LONG)
        .legal(&[G_CTLZ, G_CTTZ, G_CTLZ_ZERO_UNDEF, G_CTTZ_ZERO_UNDEF], LONG)
        .legal(&[G_AND, G_OR, G_XOR, G_BRCOND], &[I1])
        .legal(&[G_PTR_ADD, G_PTRMASK], &[I64])
        .legal(&[G_BSWAP], &[I16, I32, I64])
        .custom(&[G_SEXT_INREG], &[I16, I32, I64])
        .legal_pairs(&[G_ICMP], SIZED, &[I1])
        .legal_pairs(&[G_ZEXT, G_SEXT], SIZED, &[I1]);
    for (index, narrow) in SIZED.iter().enumerate() {
        let opcodes = [G_ZEXT, G_SEXT, G_LOAD, G_ZEXTLOAD, G_SEXTLOAD, G_STORE];
        table.legal_pairs(&opcodes, &SIZED[index + 1..], &[*narrow]);
    }
    if has(feature::POPCNT) {
        table.legal(&[G_CTPOP], LONG);
    }
}

fn system(table: &mut Legality, has: impl Fn(Features) -> bool) {
    table
        .legal(&[G_ATOMICRMW_XCHG, G_ATOMICRMW_ADD, G_ATOMICRMW_SUB, G_ATOMIC_CMPXCHG], SIZED)
        .custom(&[G_ATOMICRMW_AND, G_ATOMICRMW_OR, G_ATOMICRMW_XOR], SIZED)
        .legal(&[G_FENCE], &[Other])
        .legal(&[G_STACKSAVE, G_STACKRESTORE, G_PREFETCH, G_TLS_ADDRESS, G_THREAD_POINTER], &[I64])
        .custom(&[G_FRAME_ADDRESS, G_RETURN_ADDRESS, G_READCYCLECOUNTER], &[I64])
        .custom(&[G_GET_ROUNDING, G_SET_ROUNDING], &[I32]);
    if has(feature::CX16) {
        table.custom(&[G_ATOMIC_CMPXCHG], &[I128]);
    }
}

/// What scalars and vectors of floats have alike.
fn floats(table: &mut Legality, types: &[SimpleType], has: impl Fn(Features) -> bool) {
    table.legal(&[G_FADD, G_FSUB, G_FMUL, G_FDIV, G_FSQRT, G_FNEG, G_FABS, G_FCOPYSIGN], types);
    table.custom(&[G_FMINNUM, G_FMAXNUM], types);
    if has(feature::SSE41) {
        table.legal(&[G_FCEIL, G_FFLOOR, G_FRINT, G_FNEARBYINT, G_INTRINSIC_TRUNC, G_INTRINSIC_ROUNDEVEN], types);
    }
    if has(feature::FMA) {
        table.legal(&[G_FMA, G_FMULADD], types);
    }
}

fn scalar_floats(table: &mut Legality) {
    table
        .legal(&[G_LOAD, G_STORE], &[F32, F64, F128])
        .legal_pairs(&[G_FCMP], FLOATS, &[I1])
        .legal_pairs(&[G_FPEXT], &[F64], &[F32])
        .legal_pairs(&[G_FPTRUNC], &[F32], &[F64])
        .legal_pairs(&[G_SITOFP], FLOATS, LONG)
        .legal_pairs(&[G_FPTOSI, G_INTRINSIC_LRINT, G_INTRINSIC_LLRINT], LONG, FLOATS);
    for (float, integer) in [(F32, I32), (F64, I64)] {
        table.legal_pairs(&[G_BITCAST], &[float], &[integer]).legal_pairs(&[G_BITCAST], &[integer], &[float]);
    }
    table
        .custom(&[G_LOAD, G_STORE, G_FADD, G_FSUB, G_FMUL, G_FDIV, G_FSQRT, G_FNEG, G_FABS], &[F80])
        .custom_pairs(&[G_FCMP], &[F80], &[I1])
        .custom_pairs(&[G_STRICT_FCMPS], &[F32, F64, F80], &[I1])
        .custom_pairs(&[G_FPEXT], &[F80], FLOATS)
        .custom_pairs(&[G_FPTRUNC], FLOATS, &[F80])
        .custom_pairs(&[G_SITOFP, G_UITOFP], &[F80], &[I64])
        .custom_pairs(&[G_FPTOSI], &[I16, I32, I64], &[F80]);
}

/// `types` are all the vectors of one size, the four of integers first.
fn vectors(table: &mut Legality, types: &[SimpleType], has: impl Fn(Features) -> bool + Copy) {
    floats(table, &types[4..], has);
    table
        .legal(&[G_LOAD, G_STORE], types)
        .legal(&[G_AND, G_OR, G_XOR], &types[..4])
        .custom(&[G_SHUFFLE_VECTOR, G_EXTRACT_VECTOR_ELT, G_INSERT_VECTOR_ELT], types);
    for &ty in types {
        let mask = ty.ty().as_int().simple();
        table.custom_pairs(&[G_BUILD_VECTOR], &[ty], &[ty.ty().element().simple()]);
        if ty.ty().is_float() {
            table.custom_pairs(&[G_FCMP], &[ty], &[mask]);
        }
        if has(feature::SSE41) {
            table.custom_pairs(&[G_SELECT], &[ty], &[mask]);
        }
    }
}

/// `types` have lanes of 8, 16, 32 and 64 bits.
fn integer_vectors(table: &mut Legality, types: &[SimpleType], has: impl Fn(Features) -> bool) {
    let (bytes, words, doubles) = (&types[..1], &types[1..2], &types[2..3]);
    table
        .legal(&[G_ADD, G_SUB], types)
        .legal(&[G_SADDSAT, G_UADDSAT, G_SSUBSAT, G_USUBSAT], &types[..2])
        .legal(&[G_MUL, G_SMULH, G_UMULH, G_SMIN, G_SMAX], words)
        .legal(&[G_UMIN, G_UMAX], bytes)
        .custom(&[G_ICMP, G_SHL, G_LSHR, G_ASHR], types)
        .custom(&[G_MUL, G_SMULH, G_UMULH], doubles)
        .custom(&[G_MUL], &[types[0], types[3]]);
    if has(feature::SSSE3) {
        table.legal(&[G_ABS], &types[..3]);
    }
    if has(feature::SSE41) {
        table.legal(MIN_MAX, &types[..3]);
    } else {
        table.custom(&[G_SMIN, G_SMAX], doubles);
    }
}

fn wide_vectors(table: &mut Legality, has: impl Fn(Features) -> bool + Copy) {
    vectors(table, VECTORS_256, has);
    for (&half, &whole) in VECTORS_128.iter().zip(VECTORS_256) {
        table.legal_pairs(&[G_CONCAT_VECTORS], &[whole], &[half]).custom_pairs(&[G_UNMERGE_VALUES], &[half], &[whole]);
    }
    for (floats, integers) in [(V8F32, V8I32), (V4F64, V4I32)] {
        table.legal_pairs(&[G_SITOFP], &[floats], &[integers]).legal_pairs(&[G_FPTOSI], &[integers], &[floats]);
    }
    table.legal_pairs(&[G_FPEXT], &[V4F64], &[V4F32]).legal_pairs(&[G_FPTRUNC], &[V4F32], &[V4F64]);
    if has(feature::AVX2) {
        integer_vectors(table, INTEGERS_256, has);
        for (&from, &to) in INTEGERS_128.iter().zip(&INTEGERS_256[1..]) {
            table.legal_pairs(&[G_ZEXT, G_SEXT, G_ANYEXT], &[to], &[from]);
        }
    }
}

fn widest_vectors(table: &mut Legality, has: impl Fn(Features) -> bool) {
    let floats = &VECTORS_512[4..];
    table
        .legal(&[G_LOAD, G_STORE], VECTORS_512)
        .legal(&[G_FADD, G_FSUB, G_FMUL, G_FDIV, G_FSQRT, G_FNEG, G_FABS, G_FCOPYSIGN, G_FMA, G_FMULADD], floats)
        .legal(&[G_FCEIL, G_FFLOOR, G_FRINT, G_FNEARBYINT, G_INTRINSIC_TRUNC, G_INTRINSIC_ROUNDEVEN], floats)
        .legal_pairs(&[G_FPEXT], &[V8F64], &[V8F32])
        .legal_pairs(&[G_FPTRUNC], &[V8F32], &[V8F64])
        .custom(&[G_SHUFFLE_VECTOR, G_INSERT_VECTOR_ELT], VECTORS_512);
    for (&half, &whole) in VECTORS_256.iter().zip(VECTORS_512) {
        table.legal_pairs(&[G_CONCAT_VECTORS], &[whole], &[half]).custom_pairs(&[G_UNMERGE_VALUES], &[half], &[whole]);
        table.custom_pairs(&[G_BUILD_VECTOR], &[whole], &[whole.ty().element().simple()]);
        if whole.ty().lane_bits() >= 32 || has(feature::AVX512BW) {
            let compare = if whole.ty().is_float() { G_FCMP } else { G_ICMP };
            table.custom_pairs(&[compare, G_SELECT], &[whole], &[whole.ty().as_int().simple()]);
        }
    }
}

fn widest_integers(table: &mut Legality, has: impl Fn(Features) -> bool) {
    const SHIFTS: &[Opcode] = &[G_SHL, G_LSHR, G_ASHR];
    let (short, long) = (&VECTORS_512[..2], &VECTORS_512[2..4]);
    let mut resized = vec![(V16I8, V16I32), (V16I16, V16I32), (V8I16, V8I64), (V8I32, V8I64)];
    table
        .legal(&[G_AND, G_OR, G_XOR], &VECTORS_512[..4])
        .legal(&[G_ADD, G_SUB, G_ABS], long)
        .legal(MIN_MAX, long)
        .legal(&[G_MUL], &[V16I32])
        .custom(&[G_MUL], &[V8I64])
        .custom(SHIFTS, long);
    if has(feature::AVX512BW) {
        table
            .legal(&[G_ADD, G_SUB, G_ABS, G_SADDSAT, G_UADDSAT, G_SSUBSAT, G_USUBSAT], short)
            .legal(MIN_MAX, short)
            .legal(&[G_MUL, G_SMULH, G_UMULH], &[V32I16])
            .custom(&[G_MUL], &[V64I8])
            .custom(SHIFTS, short);
        resized.push((V32I8, V32I16));
    }
    for (narrow, wide) in resized {
        table.legal_pairs(&[G_ZEXT, G_SEXT, G_ANYEXT], &[wide], &[narrow]).legal_pairs(&[G_TRUNC], &[narrow], &[wide]);
    }
}

/// What AVX-512 adds at every size. `halves` are the vectors of half that size, if they have registers.
fn evex_vectors(table: &mut Legality, types: &[SimpleType], halves: &[SimpleType], has: impl Fn(Features) -> bool) {
    let (short, long, quads) = (&types[..2], &types[2..4], &types[3..4]);
    table.legal(MIN_MAX, quads).legal(&[G_ABS], quads).custom(&[G_ROTL, G_ROTR], long);
    for (feature, opcode, types) in [
        (feature::AVX512CD, G_CTLZ, long),
        (feature::AVX512VPOPCNTDQ, G_CTPOP, long),
        (feature::AVX512BITALG, G_CTPOP, short),
    ] {
        if has(feature) {
            table.legal(&[opcode], types);
        }
    }
    if has(feature::AVX512VBMI2) {
        table.custom(&[G_FSHL, G_FSHR], &types[1..4]);
    }
    for (&narrow, &wide) in halves.iter().zip(&types[1..4]).skip(usize::from(!has(feature::AVX512BW))) {
        table.legal_pairs(&[G_TRUNC], &[narrow], &[wide]);
    }
    let mut converted = vec![(types[4], types[2])];
    converted.extend(halves.get(2).map(|&integers| (types[5], integers)));
    if has(feature::AVX512DQ) {
        converted.push((types[5], types[3]));
        converted.extend(halves.get(4).map(|&floats| (floats, types[3])));
    }
    for (floats, integers) in converted {
        table.legal_pairs(&[G_SITOFP, G_UITOFP], &[floats], &[integers]);
        table.legal_pairs(&[G_FPTOSI, G_FPTOUI], &[integers], &[floats]);
    }
}
