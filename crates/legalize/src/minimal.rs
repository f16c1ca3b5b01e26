//! A table with little more than the least that a target declares. Tests and proofs reach through it the rewrites
//! that real targets do not need.

use gisel_mir::Legality;
use gisel_mir::SimpleType::{self, *};
use gisel_mir::op::*;

/// Without vector registers, or with 128-bit ones. It has no atomics, and nothing for the stack.
pub fn minimal_legality(has_vectors: bool) -> Legality {
    let vectors: &[SimpleType] = if has_vectors { &[V16I8, V8I16, V4I32, V2I64, V4F32, V2F64] } else { &[] };
    let (words, floats) = ([I32, I64], [F32, F64]);
    let stored = [&[I8, I16, I32, I64, F32, F64, F128], vectors].concat();
    let mut table = Legality::new(&[&[I1], &stored[..]].concat());
    table
        .legal(&[G_ADD, G_SUB, G_MUL, G_AND, G_OR, G_XOR, G_SHL, G_LSHR, G_ASHR, G_SDIV, G_UDIV], &words)
        .legal(&[G_LOAD, G_STORE], &stored)
        .legal(&[G_PTR_ADD], &[I64])
        .legal(&[G_BRCOND], &[I1])
        .legal(&[G_FADD, G_FSUB, G_FMUL, G_FDIV], &floats)
        .legal_pairs(&[G_ICMP, G_SELECT], &words, &[I1])
        .legal_pairs(&[G_ZEXT, G_SEXT], &words, &[I1, I8, I16])
        .legal_pairs(&[G_ZEXT, G_SEXT], &[I64], &[I32])
        .legal_pairs(&[G_FCMP], &floats, &[I1])
        .legal_pairs(&[G_FPEXT], &[F64], &[F32])
        .legal_pairs(&[G_FPTRUNC], &[F32], &[F64])
        .legal_pairs(&[G_SITOFP], &floats, &[I64])
        .legal_pairs(&[G_FPTOSI], &[I64], &floats);
    for (float, word) in floats.into_iter().zip(words) {
        table.legal_pairs(&[G_BITCAST], &[float], &[word]).legal_pairs(&[G_BITCAST], &[word], &[float]);
    }
    table.legal(&[G_SHUFFLE_VECTOR, G_EXTRACT_VECTOR_ELT, G_INSERT_VECTOR_ELT], vectors);
    for &vector in vectors {
        let mask = vector.ty().as_int().simple();
        if vector == mask {
            table.legal(&[G_ADD, G_SUB, G_AND, G_OR, G_XOR, G_ICMP], &[vector]);
        } else {
            table.legal(&[G_FADD, G_FSUB, G_FMUL], &[vector]).legal_pairs(&[G_FCMP], &[vector], &[mask]);
        }
        if matches!(vector, V8I16 | V4I32) {
            table.legal(&[G_MUL, G_SHL, G_LSHR, G_ASHR], &[vector]);
        }
    }
    table
}
