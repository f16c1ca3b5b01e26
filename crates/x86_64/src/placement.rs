//! Where the System V ABI, and LLVM for the types that C lacks, puts each piece of the arguments and results.

use gisel_legalize::calls::{Arguments, Carrier, Place, Places, STACK_ALIGN};
use gisel_mir::{Align, Bank, ParamFlags, PhysReg, Type};

use crate::reg::*;

pub const GENERAL_ARGUMENTS: &[PhysReg] = &[RDI, RSI, RDX, RCX, R8, R9];
pub const FLOAT_ARGUMENTS: &[PhysReg] = &[XMM0, XMM1, XMM2, XMM3, XMM4, XMM5, XMM6, XMM7];
const GENERAL_RESULTS: &[PhysReg] = &[RAX, RDX, RCX];
const FLOAT_RESULTS: &[PhysReg] = &[XMM0, XMM1, XMM2, XMM3];
/// How many results may be on the x87 stack.
const PUSHED_RESULTS: usize = 2;

pub fn arguments(carriers: &[Carrier], is_variadic: bool) -> Arguments {
    let mut arguments = Arguments::default();
    for carrier in carriers {
        match carrier.param.flags {
            flags if flags.contains(ParamFlags::BY_VALUE) => arguments.push_copy(carrier.param),
            flags if flags.contains(ParamFlags::NEST) => arguments.places.push(Place::Register(R10)),
            _ => add_value(&mut arguments, carrier, is_variadic),
        }
    }
    arguments
}

#[inline]
fn add_value(arguments: &mut Arguments, carrier: &Carrier, is_variadic: bool) {
    let (bank, count) = (carrier.piece.bank(), carrier.count as usize);
    let free = match bank {
        Bank::General => arguments.free(bank, GENERAL_ARGUMENTS),
        Bank::Float if carrier.piece == Type::F80 || is_variadic && carrier.stored_size() > STACK_ALIGN => &[],
        _ => arguments.free(bank, FLOAT_ARGUMENTS),
    };
    // The halves of an `i128` stay together, and later arguments may take the register that they leave.
    let is_pair =
        carrier.ty == Type::I128 && !carrier.param.flags.intersects(ParamFlags::MEMBER | ParamFlags::ONE_LANE);
    let taken = if is_pair && free.len() < count { 0 } else { count.min(free.len()) };
    arguments.take(bank, &free[..taken]);
    for index in taken..count {
        let least = match index {
            0 if is_pair => STACK_ALIGN,
            _ => Align::ONE,
        };
        arguments.push_piece(carrier, least);
    }
}

/// With `prefers_registers`, as under `fastcc`, each result is placed as if it were `inreg`.
pub fn results(carriers: &[Carrier], prefers_registers: bool) -> Option<Places> {
    let (mut general, mut float, mut pushed) = (GENERAL_RESULTS.iter(), 0, 0);
    let mut places = Places::new();
    for carrier in carriers.iter().flat_map(|carrier| std::iter::repeat_n(carrier, carrier.count as usize)) {
        if carrier.piece.bank() == Bank::General {
            places.push(Place::Register(*general.next()?));
        } else if float < float_results(carrier, prefers_registers) {
            places.push(Place::Register(FLOAT_RESULTS[float]));
            float += 1;
        } else if pushed < PUSHED_RESULTS && matches!(carrier.stored_type(), Type::F32 | Type::F64 | Type::F80) {
            places.push(Place::Pushed);
            pushed += 1;
        } else {
            return None;
        }
    }
    Some(places)
}

/// How many of the vector registers may hold such a result. C needs two at most, and the others are LLVM's choice.
fn float_results(carrier: &Carrier, prefers_registers: bool) -> usize {
    match carrier.stored_type().bits() {
        _ if carrier.piece.is_vector() => FLOAT_RESULTS.len(),
        16 => 3,
        32 | 64 if prefers_registers || carrier.param.flags.contains(ParamFlags::IN_REGISTER) => 3,
        80 => 0,
        _ => 2,
    }
}

/// A vector of one 16-bit float takes a vector register, and any other of one lane is passed as its element.
pub fn one_lane_piece(element: Type) -> Option<Type> {
    (element.is_float() && element.bits() == 16).then_some(Type::I16.with_lanes(8))
}
