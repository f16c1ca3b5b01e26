//! What differs in a convention that gives each argument one word, as that of Windows does.

use gisel_mir::{Align, Bank, Constraint, MemAccess, Operand, Param, ParamFlags, Type};

use super::callee::{Operands, incoming};
use super::caller::copy;
use super::pieces::Carrier;
use super::place::{Arguments, Carriers};
use super::{Abi, SaveArea};
use crate::{Cx, Op, Val, Values};

const WORD_BYTES: u32 = 8;
/// The least alignment of a copy.
const COPY_ALIGN: Align = Align::of(16);

/// Whether the caller makes a copy, and passes its address.
pub(super) fn is_copied(carrier: &Carrier) -> bool {
    carrier.exceeds_word() || carrier.param.flags.contains(ParamFlags::BY_VALUE)
}

/// Makes each piece that is copied a pointer. Gives the carriers as they were.
pub(super) fn pass_addresses(carriers: &mut Carriers) -> Carriers {
    let declared = carriers.clone();
    for carrier in carriers.iter_mut().filter(|carrier| is_copied(carrier)) {
        (carrier.ty, carrier.piece, carrier.param) = (Type::I64, Type::I64, Param::default());
    }
    declared
}

pub(super) fn split<'a>(abi: &Abi, declared: &Carrier, value: Val<'a>) -> Values<'a> {
    let temporary = |bytes: u32, align: Align| {
        let address = value.cx.func_mut().new_temporary(bytes.into(), align.max(COPY_ALIGN));
        value.cx.val(address)
    };
    let pass = |piece: Val<'a>| {
        if declared.exceeds_word() {
            let address = temporary(declared.stored_size().bytes() as u32, declared.stored_size());
            address.store(piece, MemAccess::default(), 0);
            address
        } else if is_copied(declared) {
            let address = temporary(declared.param.size, declared.param.stack_align.unwrap_or_default());
            copy(address, piece, declared.param.size, MemAccess::default());
            address
        } else {
            piece
        }
    };
    declared.split(abi, value).into_iter().map(pass).collect()
}

pub(super) fn join<'a>(abi: &Abi, declared: &Carrier, words: Values<'a>) -> Val<'a> {
    let receive = |word: Val<'a>| match declared.exceeds_word() {
        true => word.bitcast(Type::PTR).load(declared.piece, MemAccess::default(), 0),
        false => word.bitcast(declared.piece),
    };
    declared.join(abi, &words.into_iter().map(receive).collect::<Values>())
}

/// A variadic callee looks for floats in the general registers. The arguments start at `first` among the operands.
pub(super) fn repeat_floats(cx: Cx, abi: &Abi, first: usize, operands: &mut Operands) {
    for index in first..operands.len() {
        if let Operand::Reg(value, Constraint::Fixed(reg)) = operands[index]
            && let Some(position) = abi.float_arguments.iter().position(|&float| float == reg)
        {
            let bits = cx.val(value).to_int();
            operands.push(Operand::fixed(bits.reg, abi.general_arguments[position]));
        }
    }
}

/// Stores the unnamed registers in their own words of the stack, so that all unnamed arguments lie in a row.
pub(super) fn save_unnamed(cx: Cx, arguments: &Arguments, unnamed: &[(Operand, u32)]) {
    let start = WORD_BYTES * arguments.used[Bank::General as usize] as u32;
    let words = incoming(cx, start, WORD_BYTES * unnamed.len() as u32);
    for (reg, offset) in unnamed.iter().filter_map(|&(operand, offset)| Some((operand.as_reg()?, offset))) {
        words.store(cx.val(reg), MemAccess::default(), offset - start);
    }
    cx.caller.save_area.set(Some(SaveArea { registers: words.reg, general_used: 0, float_used: 0, stack: words.reg }));
}

pub(super) fn next_in_list<'a>(op: &Op<'a>) -> Values<'a> {
    if op.ty().bytes() > WORD_BYTES || op.ty().is_vector() {
        return op.refuse();
    }
    let word = op.arg(0).load(Type::PTR, MemAccess::default(), 0);
    op.arg(0).store(word.offset(WORD_BYTES), MemAccess::default(), 0);
    word.load(op.ty(), MemAccess::default(), 0).into()
}
