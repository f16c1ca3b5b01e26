//! Finds the addressing mode that takes in most of a sum.

use gisel_codegen::select::Selector;
use gisel_mir::module::TlsModel;
use gisel_mir::{Anchor, Flags, Inst, Operand, Reg};

use crate::address::{Address, modifier, segment_of};
use crate::machine::Memory;
use crate::op::*;

/// How many instructions deep a sum is taken apart.
const DEPTH: u32 = 4;
/// A sum of two registers with more users than this is kept in a register of its own.
const MOST_USERS: u32 = 4;
/// The ABI keeps the last 16 MiB below 2 GiB free of symbols, and frames stay 1 MiB below that size.
const SYMBOL_REACH: u32 = 1 << 24;
const SLOT_REACH: u32 = 1 << 19;

/// `base + (index << shift) + displacement`, where the registers may still be constant addresses.
#[derive(Clone, Copy)]
struct Sum {
    base: Reg,
    index: Reg,
    shift: u8,
    displacement: i32,
    /// How many instructions it makes needless.
    saved: u8,
}

impl Sum {
    const EMPTY: Sum = Sum { base: Reg::NONE, index: Reg::NONE, shift: 0, displacement: 0, saved: 0 };

    fn plus_register(self, reg: Reg) -> Option<Sum> {
        match (self.base, self.index) {
            (Reg::NONE, _) => Some(Sum { base: reg, ..self }),
            (_, Reg::NONE) => Some(Sum { index: reg, ..self }),
            _ => None,
        }
    }

    fn plus_number(self, number: i64) -> Option<Sum> {
        Some(Sum { displacement: self.displacement.checked_add(number.try_into().ok()?)?, ..self })
    }
}

struct Matcher<'s, 'a> {
    s: &'s Selector<'a>,
    /// An access computes its address for free, so it also takes in what has other users.
    is_access: bool,
}

impl Matcher<'_, '_> {
    fn add(&self, sum: Sum, reg: Reg, depth: u32) -> Option<Sum> {
        let func = &*self.s.func;
        let taken_in = match func.def(reg) {
            Some(def) if depth > 0 => self.take_in(sum, def, depth - 1),
            Some(_) => None,
            None => func.signed_of(reg).and_then(|number| sum.plus_number(number)),
        };
        taken_in.or_else(|| sum.plus_register(reg))
    }

    fn take_in(&self, mut sum: Sum, def: Inst, depth: u32) -> Option<Sum> {
        let func = &*self.s.func;
        let opcode = func.opcode(def);
        match opcode {
            G_ADD | G_PTR_ADD | G_SHL | G_MUL => {}
            G_OR if func.flags(def).contains(Flags::DISJOINT) => {}
            G_PTRTOINT | G_INTTOPTR if self.is_access => return self.add(sum, func.reg(def, 1), depth),
            _ => return None,
        }
        let [result, lhs, rhs] = func.regs(def);
        let number = func.signed_of(rhs);
        if def != self.s.root && !self.is_worth_taking(def, result, lhs, number.is_some()) {
            return None;
        }
        sum.saved += u8::from(def == self.s.root || func.has_one_use(result) || opcode == G_SHL);
        match (opcode, number) {
            (G_SHL, Some(shift @ 1..=3)) => self.scale(sum, lhs, shift as u8),
            (G_MUL, Some(factor @ (2 | 4 | 8))) => self.scale(sum, lhs, factor.ilog2() as u8),
            (G_MUL, Some(factor @ (3 | 5 | 9))) if sum.base == Reg::NONE && sum.index == Reg::NONE => {
                Some(Sum { base: lhs, index: lhs, shift: factor.ilog2() as u8, saved: sum.saved + 1, ..sum })
            }
            (G_SHL | G_MUL, _) => None,
            _ => {
                let with_rhs = self.add(sum, rhs, depth);
                let both = with_rhs.and_then(|sum| self.add(sum, lhs, depth));
                both.or_else(|| sum.plus_register(lhs)?.plus_register(rhs))
            }
        }
    }

    fn scale(&self, sum: Sum, index: Reg, shift: u8) -> Option<Sum> {
        let func = &*self.s.func;
        if sum.index != Reg::NONE {
            return None;
        }
        let inner = func.def_with(index, G_ADD).and_then(|add| {
            let [_, lhs, rhs] = func.regs(add);
            let number = func.signed_of(rhs)?.checked_mul(1 << shift)?;
            let saved = sum.saved + u8::from(func.has_one_use(index));
            self.is_worth_taking(add, index, lhs, true).then(|| Sum { index: lhs, saved, ..sum }.plus_number(number))?
        });
        Some(Sum { shift, ..inner.unwrap_or(Sum { index, ..sum }) })
    }

    /// Taking in `result = lhs op rhs` keeps its operands live in its stead, or beside it.
    fn is_worth_taking(&self, def: Inst, result: Reg, lhs: Reg, has_constant: bool) -> bool {
        let (s, func) = (self.s, &*self.s.func);
        // Scaling is free in `lea` too, and the accesses that share the shift take it in as well.
        let is_scaling = func.opcode(def) == G_SHL && func.block_of(def) == func.block_of(s.root);
        if !self.is_access && !is_scaling || !s.cx.options.optimize {
            return s.can_absorb(def);
        }
        if has_constant {
            return s.is_worth_offsetting(def);
        }
        matches!(func.address_of(lhs), Some((Anchor::Slot(_), _)))
            || func.block_of(def) == func.block_of(s.root) && func.use_count(result) <= MOST_USERS
    }
}

/// Whether an instruction can name `offset` bytes past `anchor` by itself.
pub fn is_direct(s: &Selector, anchor: Anchor, offset: i32) -> bool {
    match anchor {
        Anchor::Slot(_) => offset.unsigned_abs() < SLOT_REACH,
        Anchor::Symbol(symbol) if !s.cx.is_near(symbol) => false,
        Anchor::External(_) => false,
        _ => offset.unsigned_abs() < SYMBOL_REACH,
    }
}

/// Makes a constant address the origin, where an instruction can name it.
fn settle(s: &mut Selector, mut sum: Sum) -> Address {
    if sum.shift == 0 && sum.index != Reg::NONE && s.func.address_of(sum.index).is_some() {
        (sum.base, sum.index) = (sum.index, sum.base);
    }
    let Sum { base, index, shift, displacement, .. } = sum;
    let address = Address { index, shift, displacement, ..Address::at(base) };
    let Some((anchor, offset)) = s.func.address_of(base) else { return address };
    let Some(offset) = offset.checked_add(displacement) else { return address };
    let takes_index = matches!(anchor, Anchor::Slot(_)) || !s.cx.is_position_independent();
    if is_direct(s, anchor, offset) && (index == Reg::NONE || takes_index) {
        return Address { index, shift, ..Address::of(anchor, offset) };
    }
    Address { origin: s.func.const_address(anchor, 0).into(), displacement: offset, ..address }
}

/// A thread-local variable of the executable lies at a fixed distance from the start of `fs`.
fn in_thread_segment(s: &Selector, address: Address) -> Option<Address> {
    let def = s.func.def_with(address.origin.as_reg()?, G_TLS_ADDRESS)?;
    let Operand::Address { anchor: anchor @ Anchor::Symbol(symbol), offset, .. } = s.func.operand(def, 1) else {
        return None;
    };
    let offset = offset.checked_add(address.displacement).filter(|offset| offset.unsigned_abs() < SYMBOL_REACH)?;
    let origin = Operand::Address { modifier: modifier::THREAD_OFFSET, anchor, offset };
    let is_allowed = s.cx.attributes.string("indirect-tls-seg-refs").is_none();
    (is_allowed && s.cx.tls_model(symbol) == TlsModel::LocalExec).then_some(Address {
        origin,
        segment: Memory::FS,
        displacement: 0,
        ..address
    })
}

pub fn memory_address(s: &mut Selector, pointer: Reg) -> Option<[Operand; 3]> {
    let segment = segment_of(s.func.ty(pointer));
    if let Some((anchor @ Anchor::Slot(_), offset)) = s.func.address_of(pointer)
        && is_direct(s, anchor, offset)
    {
        return Some(Address { segment, ..Address::of(anchor, offset) }.operands());
    }
    let sum = Matcher { s, is_access: true }.add(Sum::EMPTY, pointer, DEPTH)?;
    let address = Address { segment, ..settle(s, sum) };
    Some(in_thread_segment(s, address).filter(|_| segment == 0).unwrap_or(address).operands())
}

/// The root as an address, if `lea` then does the work of several instructions.
pub fn sum_address(s: &mut Selector, _result: Reg) -> Option<[Operand; 3]> {
    let sum = Matcher { s, is_access: false }.take_in(Sum::EMPTY, s.root, DEPTH - 1)?;
    let address = settle(s, sum);
    (sum.saved >= 2 || address.origin.as_reg().is_none()).then(|| address.operands())
}
