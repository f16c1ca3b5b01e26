//! The conventions that place arguments in other ways than System V, or release them in the callee.

use gisel_legalize::calls::{Abi, Arguments, Carrier, Place};
use gisel_mir::{Align, Bank, Convention, ParamFlags, PhysReg, RegSet, Type};

use crate::convention::{ALL_REGISTERS, C};
use crate::placement::{FLOAT_ARGUMENTS, GENERAL_ARGUMENTS};
use crate::reg::*;

pub fn abi(convention: Convention) -> Option<&'static Abi> {
    match convention {
        Convention::WIN64 => Some(&WIN64),
        Convention::TAIL => Some(&TAIL),
        Convention::PRESERVE_NONE => Some(&PRESERVE_NONE),
        Convention::GHC => Some(&GHC),
        _ => None,
    }
}

/// A callee keeps only 128 bits of its vectors, so a caller counts them all as overwritten.
const WIN64: Abi = Abi {
    general_arguments: &[RCX, RDX, R8, R9],
    float_arguments: &[XMM0, XMM1, XMM2, XMM3],
    place_arguments: win64_arguments,
    float_count: None,
    scratch: C.scratch.without(RegSet::of(&[RSI, RDI])).without(RegSet::run(XMM6, XMM15)),
    clobbers: C.clobbers.without(RegSet::of(&[RSI, RDI])),
    list_bytes: 8,
    is_positional: true,
    extends_arguments: false,
    ..C
};

/// The arguments and the return address together are a multiple of 16 bytes.
const TAIL: Abi = Abi { popped_bytes: Some(|bytes| (bytes + 8).next_multiple_of(16) - 8), ..C };

const ALL_BUT_RBP: RegSet = ALL_REGISTERS.without(RegSet::single(RBP));
const PRESERVE_NONE: Abi = Abi {
    place_arguments: preserve_none_arguments,
    scratch: ALL_BUT_RBP,
    clobbers: ALL_BUT_RBP,
    tail_callee: R10,
    ..C
};

const GHC: Abi = Abi { place_arguments: ghc_arguments, scratch: ALL_REGISTERS, clobbers: ALL_REGISTERS, ..C };

/// The count of general registers is that of the positions. The stack has a word for those in registers too.
fn win64_arguments(carriers: &[Carrier], _is_variadic: bool) -> Arguments {
    let mut arguments = Arguments { stack_size: 8 * WIN64.general_arguments.len() as u32, ..Arguments::default() };
    for carrier in carriers {
        if carrier.param.flags.contains(ParamFlags::NEST) {
            arguments.places.push(Place::Register(R10));
            continue;
        }
        let is_float = carrier.piece.bank() == Bank::Float;
        let registers = if is_float { WIN64.float_arguments } else { WIN64.general_arguments };
        for _ in 0..carrier.count {
            match registers.get(arguments.used[Bank::General as usize]) {
                Some(&reg) => arguments.places.push(Place::Register(reg)),
                None => arguments.push(8, Align::of(8)),
            }
            arguments.used[Bank::General as usize] += 1;
        }
    }
    arguments
}

/// Integers of under 32 bits keep to the registers of C.
fn preserve_none_arguments(carriers: &[Carrier], is_variadic: bool) -> Arguments {
    const WORDS: &[PhysReg] = &[R12, R13, R14, R15, RDI, RSI, RDX, RCX, R8, R9, R11, RAX];
    Arguments::from_lists(carriers, is_variadic, |carrier| match carrier.piece.bank() {
        Bank::General if carrier.ty.bits() <= 16 => GENERAL_ARGUMENTS,
        Bank::General => WORDS,
        Bank::Float if carrier.piece == Type::F80 => &[],
        _ => FLOAT_ARGUMENTS,
    })
}

fn ghc_arguments(carriers: &[Carrier], is_variadic: bool) -> Arguments {
    Arguments::only_in_registers(carriers, is_variadic, |carrier| match carrier.piece.bank() {
        Bank::General => &[R13, RBP, R12, RBX, R14, RSI, RDI, R8, R9, R15],
        Bank::Float if carrier.piece == Type::F80 => &[],
        _ => &[XMM1, XMM2, XMM3, XMM4, XMM5, XMM6],
    })
}
