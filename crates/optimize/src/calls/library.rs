//! Functions of the C library, which a module only declares and the standard defines.

use std::cmp::Ordering;

use gisel_mir::op::*;
use gisel_mir::{
    Align, Builder, CallHints, CallPromises, Function, Inst, IntPredicate, MemAccess, Opcode, Positions, Reg, Symbol,
    Type, operands,
};
use smallvec::SmallVec;

use crate::edit::{arguments, replace};
use crate::flow::conditions::{Fact, Side};
use crate::memory::constants::bytes_at;
use crate::program::View;

/// The callee's name, if a call of it means what the standard says.
pub fn name_of<'a>(func: &Function, view: View<'a>, symbol: Symbol, hints: CallHints) -> Option<&'a str> {
    let data = &view.module()[symbol];
    let name =
        str::from_utf8(&data.name).ok().filter(|_| !data.is_defined() && !hints.contains(CallHints::NOT_BUILTIN))?;
    let forbids = |key: &str| key == "no-builtins" || key.strip_prefix("no-builtin-") == Some(name);
    let is_known = matches!(name.trim_start_matches("__").get(..3), Some("mem" | "str" | "bcm"));
    (is_known && !view.attributes(func).strings.iter().any(|(key, _)| forbids(key))).then_some(name)
}

pub fn promises(name: &str) -> CallPromises {
    let hints = CallHints::NO_WRITES | CallHints::ONLY_ARGUMENTS | CallHints::ENDS;
    match name {
        "strlen" | "strnlen" | "strcmp" | "strncmp" | "memcmp" | "bcmp" | "strspn" | "strcspn" => {
            CallPromises { hints, unkept: Positions::ALL, unwritten: Positions::ALL }
        }
        "strchr" | "strrchr" | "memchr" | "strstr" | "strpbrk" => CallPromises { hints, ..CallPromises::default() },
        _ => CallPromises::default(),
    }
}

pub fn simplify(func: &mut Function, view: View, call: Inst, name: &str) {
    const PTR: Type = Type::PTR;
    const SIZE: Type = Type::I64;
    const INT: Type = Type::I32;
    let values: SmallVec<[Reg; 4]> = arguments(func, call).collect();
    let types: SmallVec<[Type; 5]> = func.defs(call).chain(values.iter().copied()).map(|reg| func.ty(reg)).collect();
    // A checking form has one more argument: the size of the destination.
    let is_unchecked = || {
        let (size, room) = (func.bits_of(values[2]), func.bits_of(values[3]));
        room == Some(u64::MAX.into())
            || values[2] == values[3]
            || size.zip(room).is_some_and(|(size, room)| size <= room)
    };
    let opcode = match (name, func.def_count(call), &types[..]) {
        ("strlen", 1, [SIZE, PTR]) => {
            let length = bytes_at(func, view, values[0]).and_then(|mut bytes| bytes.position(|byte| byte == 0));
            if let Some(length) = length {
                let length = func.const_int(SIZE, length as i64);
                replace(func, call, length);
            }
            return;
        }
        ("strcmp", 1, [INT, PTR, PTR]) | ("strncmp" | "memcmp" | "bcmp", 1, [INT, PTR, PTR, SIZE]) => {
            let is_text = name.starts_with("str");
            if let Some(order) = compare_constants(func, view, &values, is_text) {
                let order = func.const_int(INT, order as i64);
                replace(func, call, order);
            } else if !is_text {
                compare_words(func, call, &values);
            }
            return;
        }
        ("memcpy", 1, [PTR, PTR, PTR, SIZE]) => G_MEMCPY,
        ("memmove", 1, [PTR, PTR, PTR, SIZE]) => G_MEMMOVE,
        ("memset", 1, [PTR, PTR, INT, SIZE]) => G_MEMSET,
        ("__memcpy_chk", 1, [PTR, PTR, PTR, SIZE, SIZE]) if is_unchecked() => G_MEMCPY,
        ("__memmove_chk", 1, [PTR, PTR, PTR, SIZE, SIZE]) if is_unchecked() => G_MEMMOVE,
        ("__memset_chk", 1, [PTR, PTR, INT, SIZE, SIZE]) if is_unchecked() => G_MEMSET,
        _ => return,
    };
    write_block(func, call, opcode, &values);
}

fn write_block(func: &mut Function, call: Inst, opcode: Opcode, values: &[Reg]) {
    let (mut b, access) = (Builder::before(func, call), MemAccess::default());
    if opcode == G_MEMSET {
        let byte = b.resize(G_ZEXT, Type::I8, values[1]);
        b.inst(opcode, &[], operands![values[0], byte, values[2], access]);
    } else {
        b.inst(opcode, &[], operands![values[0], values[1], values[2], access, access]);
    }
    replace(func, call, values[0]);
}

fn compare_constants(func: &Function, view: View, values: &[Reg], stops_at_zero: bool) -> Option<Ordering> {
    const LONGEST: usize = 4096;
    let size = values.get(2).map_or(Some(u128::MAX), |&size| func.bits_of(size))?;
    let mut pairs = bytes_at(func, view, values[0])?.zip(bytes_at(func, view, values[1])?).take(LONGEST);
    for _ in 0..size {
        let (first, second) = pairs.next()?;
        if first != second || stops_at_zero && first == 0 {
            return Some(first.cmp(&second));
        }
    }
    Some(Ordering::Equal)
}

/// A few bytes that are only tested for equality are compared as one or two integers.
fn compare_words(func: &mut Function, call: Inst, values: &[Reg]) {
    let Some(size @ 1..=16) = func.bits_of(values[2]).map(|size| size as i64) else { return };
    func.track_users();
    let tests_zero = |test: Fact| test.predicate.is_equality() && matches!(test.rhs, Side::Bits(0));
    if !func.users(func.reg(call, 0)).all(|(user, _)| Fact::tested_by(func, user).is_some_and(tests_zero)) {
        return;
    }
    let (mut b, ty) = (Builder::before(func, call), Type::int(8 << size.ilog2().min(3)));
    let difference_at = |b: &mut Builder, offset| {
        let [first, second] = [values[0], values[1]].map(|base| {
            let address = b.offset(base, offset);
            b.load(ty, address, MemAccess::new(ty, Align::ONE))
        });
        b.xor(first, second)
    };
    let mut difference = difference_at(&mut b, 0);
    if size > ty.bytes().into() {
        let rest = difference_at(&mut b, size - i64::from(ty.bytes()));
        difference = b.or(difference, rest);
    }
    let differs = b.icmp_imm(IntPredicate::Ne, difference, 0);
    let result = b.cast(G_ZEXT, Type::I32, differs);
    replace(func, call, result);
}
