//! When a pattern is worth using, and what the linker can reach.

use gisel_codegen::select::Selector;
use gisel_mir::{Align, Anchor, Function, Inst, Reg, Traits};

use crate::op::*;

/// A symbol may lie anywhere within the reach of `adrp`, so larger offsets are added afterwards.
const SYMBOL_REACH: u64 = 1 << 20;
/// A sum of two registers with more users than this is kept in a register of its own.
const MOST_USERS: u32 = 3;
/// How many instructions a condition is followed through.
const DEPTH: usize = 6;

/// Whether an instruction can name `offset` bytes past a constant address by itself.
pub fn can_name(s: &Selector, address: Reg, offset: i64) -> bool {
    s.func.address_of(address).is_some_and(|(anchor, start)| match anchor {
        Anchor::Slot(_) => true,
        Anchor::Symbol(symbol) if !s.cx.is_near(symbol) => false,
        Anchor::External(_) => false,
        _ => (i64::from(start) + offset).unsigned_abs() < SYMBOL_REACH,
    })
}

/// The same for an access of 2^log bytes, whose offset in the page must be a multiple of that.
#[inline]
pub fn can_access(s: &Selector, address: Reg, offset: i64, log: u8) -> bool {
    match s.func.address_of(address) {
        Some((Anchor::Slot(_), _)) => true,
        Some((Anchor::Symbol(symbol), start)) => {
            let align = s.cx.module[symbol].align.unwrap_or(Align::ONE).at_offset(i64::from(start) + offset);
            align.0 >= log && can_name(s, address, offset) && !s.cx.module[symbol].is_function()
        }
        _ => false,
    }
}

pub fn has_few_users(s: &Selector, sum: Inst, most: u32) -> bool {
    s.func.block_of(sum) == s.func.block_of(s.root) && s.func.use_count(s.func.reg(sum, 0)) <= most
}

pub fn is_worth_indexing(s: &Selector, sum: Inst) -> bool {
    has_few_users(s, sum, if s.func.is_constant(s.func.reg(sum, 2)) { 1 } else { MOST_USERS })
}

/// Whether making `reg` again at the root keeps no value live across blocks that was not.
pub fn is_near(s: &Selector, reg: Reg) -> bool {
    s.func.def(reg).is_some_and(|def| s.func.has_one_use(reg) || s.func.block_of(def) == s.func.block_of(s.root))
}

pub fn is_lone_load(s: &Selector, reg: Reg) -> bool {
    s.func.def_with(reg, G_LOAD).is_some() && s.func.has_one_use(reg)
}

/// Whether `reg` is a mask that `tst` can apply, or a truth value that is in the flags already.
pub fn is_better_tested(s: &Selector, reg: Reg) -> bool {
    let func = &*s.func;
    let narrower = |&reg: &Reg| {
        func.def(reg).filter(|&def| matches!(func.opcode(def), G_ZEXT | G_SEXT)).map(|def| func.reg(def, 1))
    };
    let is_truth = std::iter::successors(narrower(&reg), narrower).take(2).any(|source| func.ty(source).bits() == 1);
    is_truth || func.def_with(reg, G_AND).is_some() && func.has_one_use(reg)
}

/// Only the second operand of a comparison can be shifted or extended.
pub fn is_better_second(s: &Selector, first: Reg, second: Reg) -> bool {
    let is_foldable = |reg| {
        let is_operand = |&def: &Inst| matches!(s.func.opcode(def), G_SHL | G_LSHR | G_ASHR | G_ZEXT | G_SEXT);
        s.func.def(reg).filter(is_operand).is_some_and(|def| s.can_absorb(def))
    };
    is_foldable(first) && !s.func.is_constant(second) && !is_foldable(second)
}

/// Whether an `i1` is a comparison, or a chain of them, which sets the flags directly.
pub fn comes_from_flags(s: &Selector, condition: Reg) -> bool {
    let func = &*s.func;
    let is_link = |reg| func.def_with(reg, G_ICMP).is_some_and(|def| s.can_absorb(def));
    let condition = std::iter::successors(Some(condition), |&reg| copied_truth(func, reg)).take(DEPTH).last();
    condition.and_then(|reg| func.def(reg)).is_some_and(|def| match func.opcode(def) {
        G_ICMP | G_FCMP => !func.is_strict(def),
        G_AND | G_OR | G_SELECT if func.has_one_use(func.reg(def, 0)) => {
            gisel_optimize::logical_parts(func, def).is_some_and(|(first, second, _)| is_link(first) || is_link(second))
        }
        _ => false,
    })
}

/// The peephole pass also takes an overflow or a strict comparison straight from the flags.
pub fn is_in_flags(s: &Selector, condition: Reg) -> bool {
    let is_saved =
        |def| s.func.opcode(def).is(Traits::REPORTS_OVERFLOW) || s.func.is_strict(def) || s.func.opcode(def) == CSETW;
    s.func.def(condition).is_some_and(is_saved) || comes_from_flags(s, condition)
}

/// The `i1` that `reg` copies or negates.
fn copied_truth(func: &Function, reg: Reg) -> Option<Reg> {
    let def = func.def(reg)?;
    let is_copy = match func.opcode(def) {
        G_XOR => func.bits_of(func.reg(def, 2)) == Some(1),
        G_FREEZE => func.has_one_use(reg),
        _ => false,
    };
    is_copy.then(|| func.reg(def, 1))
}
