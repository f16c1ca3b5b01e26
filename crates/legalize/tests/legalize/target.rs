//! Targets with little more than the least that the legalizer asks for, so that most of its rewrites are used.

use gisel_legalize::calls::{Abi, Arguments, CallingConvention, Carrier, SaveArea};
use gisel_legalize::switch::SwitchLowering;
use gisel_legalize::{Custom, Environment, Legalizer, Lowering};
use gisel_mir::SimpleType::*;
use gisel_mir::op::*;
use gisel_mir::{
    Bank, Builder, Convention, Function, Inst, Legality, Module, PhysReg, Reg, RegSet, SimpleType, Type, Unsupported,
};

const fn registers(bank: Bank) -> [PhysReg; 32] {
    let (mut all, mut number) = ([PhysReg(0); 32], 0);
    while number < all.len() {
        all[number] = PhysReg::new(bank, number as u8);
        number += 1;
    }
    all
}

fn in_registers(carriers: &[Carrier]) -> Arguments {
    let mut arguments = Arguments::default();
    for carrier in carriers {
        let (bank, all) = (carrier.piece.bank(), registers(carrier.piece.bank()));
        arguments.take(bank, &arguments.free(bank, &all)[..carrier.count as usize]);
    }
    arguments
}

const ABI: Abi = Abi {
    general_arguments: &registers(Bank::General),
    float_arguments: &registers(Bank::Float),
    place_arguments: |carriers, _| in_registers(carriers),
    place_results: |carriers| Some(in_registers(carriers).places),
    returned_address: None,
    float_count: None,
    one_lane_piece: |_| None,
    pads_integer_vectors: true,
    scratch: RegSet::run(PhysReg(0), PhysReg(63)),
    clobbers: RegSet::run(PhysReg(0), PhysReg(63)),
    tail_callee: PhysReg(30),
    exception: [PhysReg(0), PhysReg(1)],
    list_bytes: 8,
};

pub struct Toy(pub Legality);

impl Toy {
    /// With no vector registers, and with 128-bit ones.
    pub fn both() -> [Toy; 2] {
        [Toy(legality(&[])), Toy(legality(&[V16I8, V8I16, V4I32, V2I64, V4F32, V2F64]))]
    }

    pub fn legalize(&self, func: &mut Function) -> Result<(), Unsupported> {
        let environment = Environment {
            module: &Module::default(),
            attributes: &Default::default(),
            legality: &self.0,
            lowering: self,
            convention: self,
            optimize: true,
            sibling_calls: false,
            implicit_vectors: true,
            probe_interval: None,
        };
        SwitchLowering::default().run(func, true, true);
        Legalizer::default().run(func, environment)
    }
}

fn legality(vectors: &[SimpleType]) -> Legality {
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

impl Lowering for Toy {
    fn custom(&self, _: &mut Builder, _: Inst) -> Result<Custom, Unsupported> {
        Ok(Custom::Declined)
    }
}

impl CallingConvention for Toy {
    fn abi(&self, convention: Convention) -> Option<&Abi> {
        (convention == Convention::C).then_some(&ABI)
    }

    fn start_list(&self, _: &mut Builder, _: Reg, _: SaveArea) {}

    fn next_in_list(&self, _: &mut Builder, _: Reg, _: Type) -> Option<Reg> {
        None
    }
}
