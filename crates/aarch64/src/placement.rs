//! Where AAPCS64, and LLVM for the types that C lacks, puts each piece of the arguments and results.

use gisel_legalize::calls::{Arguments, Carrier, Place, Places, STACK_ALIGN};
use gisel_mir::{Align, Bank, ParamFlags, PhysReg, Type};

use crate::reg::*;

/// These hold results too.
pub const GENERAL_ARGUMENTS: &[PhysReg] = &[X0, X1, X2, X3, X4, X5, X6, X7];
pub const FLOAT_ARGUMENTS: &[PhysReg] = &[V0, V1, V2, V3, V4, V5, V6, V7];
const SLOT: Align = Align::of(8);

fn registers(bank: Bank) -> &'static [PhysReg] {
    if bank == Bank::General { GENERAL_ARGUMENTS } else { FLOAT_ARGUMENTS }
}

fn is_word(piece: Type) -> bool {
    piece.bank() == Bank::General && piece.bits() == 64
}

/// Whether it is an element of an array that goes wholly in registers or wholly on the stack.
fn is_in_block(carrier: &Carrier) -> bool {
    carrier.param.flags.contains(ParamFlags::IN_ARRAY)
        && (carrier.piece.bank() == Bank::Float || is_word(carrier.piece))
}

pub fn arguments(carriers: &[Carrier], _is_variadic: bool) -> Arguments {
    let mut arguments = Arguments::default();
    let continues_block = |last: &Carrier, next: &Carrier| {
        is_in_block(next) && last.piece == next.piece && next.param.flags.contains(ParamFlags::CONTINUES)
    };
    for run in carriers.chunk_by(continues_block) {
        let is = |flag| run[0].param.flags.contains(flag);
        // With `inreg`, the address of a result takes one of the first two registers, if that is free.
        let is_ordinary = is(ParamFlags::IN_REGISTER) && arguments.used[Bank::General as usize] < 2;
        if is(ParamFlags::BY_VALUE) {
            arguments.push_copy(run[0].param);
        } else if is(ParamFlags::NEST) {
            arguments.places.push(Place::Register(X15));
        } else if is(ParamFlags::STRUCT_RETURN) && !is_ordinary {
            arguments.places.push(Place::Register(X8));
        } else if is_in_block(&run[0]) {
            add_block(&mut arguments, &run[0], run[0].count as usize * run.len());
        } else {
            add_value(&mut arguments, &run[0]);
        }
    }
    arguments
}

/// Booleans, bytes and halfwords keep to the registers of C.
pub fn preserve_none_arguments(carriers: &[Carrier], is_variadic: bool) -> Arguments {
    const WORDS: &[PhysReg] = &[
        X20, X21, X22, X23, X24, X25, X26, X27, X28, X0, X1, X2, X3, X4, X5, X6, X7, X10, X11, X12, X13, X14, X9, X15,
    ];
    let mut arguments = Arguments::from_lists(carriers, is_variadic, |carrier| match carrier.piece.bank() {
        Bank::General if !matches!(carrier.ty.bits(), 1 | 8 | 16) => WORDS,
        bank => registers(bank),
    });
    let is_small_member = |carrier: &Carrier| {
        carrier.param.flags.contains(ParamFlags::MEMBER) && carrier.ty.is_int() && carrier.ty.bits() <= 16
    };
    if carriers.iter().any(is_small_member) {
        arguments.refused = Some("an aggregate that holds integers of under 32 bits");
    }
    arguments
}

pub fn ghc_arguments(carriers: &[Carrier], is_variadic: bool) -> Arguments {
    Arguments::only_in_registers(carriers, is_variadic, |carrier| match (carrier.piece.bank(), carrier.piece.bits()) {
        (Bank::General, _) => &[X19, X20, X21, X22, X23, X24, X25, X26, X27, X28],
        (_, 32) => &[V8, V9, V10, V11],
        (_, 64) => &[V12, V13, V14, V15],
        (_, 128) => &[V4, V5],
        _ => &[],
    })
}

#[inline]
fn add_value(arguments: &mut Arguments, carrier: &Carrier) {
    let (bank, count) = (carrier.piece.bank(), carrier.count as usize);
    let starts_even = count > 1 && is_word(carrier.piece);
    if starts_even {
        arguments.used[bank as usize] = arguments.used[bank as usize].next_multiple_of(2);
    }
    let free = arguments.free(bank, registers(bank));
    let taken = count.min(free.len());
    arguments.take(bank, &free[..taken]);
    for index in taken..count {
        arguments.push_piece(carrier, if index == 0 && starts_even { STACK_ALIGN } else { Align::ONE });
    }
}

/// Once a block has gone on the stack, no later argument takes a register of its bank.
fn add_block(arguments: &mut Arguments, first: &Carrier, count: usize) {
    let bank = first.piece.bank();
    let free = arguments.free(bank, registers(bank));
    if let Some(taken) = free.get(..count) {
        return arguments.take(bank, taken);
    }
    arguments.used[bank as usize] += free.len();
    let align = first.param.stack_align.unwrap_or(Align::of(first.ty.bytes().into())).clamp(SLOT, STACK_ALIGN);
    for index in 0..count {
        arguments.push(first.stored_size().bytes() as u32, if index == 0 { align } else { Align::ONE });
    }
}

pub fn results(carriers: &[Carrier]) -> Option<Places> {
    let mut free = [GENERAL_ARGUMENTS.iter(), FLOAT_ARGUMENTS.iter()];
    let pieces = carriers.iter().flat_map(|carrier| std::iter::repeat_n(carrier.piece, carrier.count as usize));
    pieces.map(|piece| free[piece.bank() as usize].next().copied().map(Place::Register)).collect()
}

/// A vector of one lane takes a vector register.
pub fn one_lane_piece(element: Type) -> Option<Type> {
    let is_short_float = element.is_float() && element.bits() == 16;
    (matches!(element.bits(), 8 | 16 | 32 | 64) && !is_short_float).then_some(Type::F64)
}
