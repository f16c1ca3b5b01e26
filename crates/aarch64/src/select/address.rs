//! Finds the addressing mode that takes in most of a sum.

use gisel_codegen::select::Selector;
use gisel_mir::op::*;
use gisel_mir::{Align, Anchor, Operand, Reg};

use super::constants::is_direct;
use super::operands::{left_shift, word_extension};
use crate::memory::{Index, at_offset, is_offset, is_paged_offset};

/// A sum of two registers with more users than this is kept in a register of its own.
const MOST_USERS: u32 = 3;

/// The address for an access of 2^LOG bytes.
pub fn matching<const LOG: u8>(s: &mut Selector, pointer: Reg) -> Option<[Operand; 3]> {
    let sum = s.func.def(pointer).filter(|&def| matches!(s.func.opcode(def), G_PTR_ADD | G_ADD));
    let Some(sum) = sum else { return Some(with_offset(s, pointer, 0, LOG)) };
    let [_, base, added] = s.func.regs(sum);
    if let Some(offset) = s.func.signed_of(added).filter(|&offset| is_offset(offset, LOG))
        && s.is_worth_offsetting(sum)
    {
        return Some(with_offset(s, base, offset, LOG));
    }
    let is_near = s.func.block_of(sum) == s.func.block_of(s.root) && s.func.use_count(pointer) <= MOST_USERS;
    // An addition for each of two accesses costs what the shared sum would, and keeps no register between them.
    if let Some(offset) = s.func.signed_of(added).filter(|&offset| is_paged_offset(offset, LOG))
        && is_near
        && s.func.use_count(pointer) <= 2
        && s.is_worth_offsetting(sum)
    {
        return Some(at_offset(base.into(), offset));
    }
    if !is_near || s.func.is_constant(added) && !s.func.has_one_use(pointer) {
        return Some(at_offset(pointer.into(), 0));
    }
    let scaled = left_shift(s.func, added).filter(|&(_, amount)| amount == i64::from(LOG));
    let reg = scaled.map_or(added, |(shifted, _)| shifted);
    let (reg, extension) = word_extension(s, reg).map_or((reg, None), |(word, extension)| (word, Some(extension)));
    Some(Index { reg, extension, is_scaled: scaled.is_some() }.after(base))
}

/// Makes a constant address the base, where the emitter can name it.
#[inline]
fn with_offset(s: &mut Selector, base: Reg, offset: i64, log: u8) -> [Operand; 3] {
    let Some((anchor, start)) = s.func.address_of(base) else { return at_offset(base.into(), offset) };
    let total = i64::from(start) + offset;
    let is_named = match anchor {
        Anchor::Slot(_) => true,
        Anchor::Symbol(symbol) => {
            let align = s.cx.module[symbol].align.unwrap_or(Align::ONE).at_offset(total);
            align.0 >= log && is_direct(s, anchor, total) && !s.cx.module[symbol].is_function()
        }
        _ => false,
    };
    match anchor {
        _ if is_named => at_offset(Operand::address(anchor, 0), total),
        _ if is_offset(total, log) => at_offset(s.func.const_address(anchor, 0).into(), total),
        _ => at_offset(base.into(), offset),
    }
}
