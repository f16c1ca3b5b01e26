//! Stores that are idle, or that merge. Two neighbours of one size merge at a time, and the result may merge again.

use gisel_mir::op::*;
use gisel_mir::{Function, Inst, MemAccess, Reg, Type, low_mask};

use super::safety::{Change, Location};
use crate::rewriter::{Rewrite, Rewriter};

/// How far back a partner is looked for.
const LONGEST_SEARCH: usize = 24;
const MOST_STORES: usize = 4;

pub fn store_of_undef(cx: &mut Rewriter, store: Inst) -> Option<Rewrite> {
    if !cx.func.is_undef(cx.func.reg(store, 0)) || !cx.is_safe(Change::Dissolve(store)) {
        return None;
    }
    let rewrite = cx.commit(store)?;
    cx.erase(store);
    Some(rewrite)
}

#[derive(Clone, Copy)]
enum Stored {
    Constant(u128),
    /// The bytes of `source` from bit `start` up.
    Field {
        source: Reg,
        start: u32,
        is_swapped: bool,
    },
}

impl Stored {
    fn of(func: &Function, store: Inst) -> Option<Stored> {
        let (mut value, bits) = (func.reg(store, 0), func.mem(store)?.bits);
        if !matches!(bits, 8 | 16 | 32) || func.ty(value).is_vector() {
            return None;
        }
        if let Some(constant) = func.bits_of(value) {
            return Some(Stored::Constant(constant & low_mask(bits)));
        }
        let swap = func.def_with(value, G_BSWAP).filter(|_| func.ty(value).bits() == bits);
        value = swap.map_or(value, |swap| func.reg(swap, 1));
        // Each step keeps the stored bits within the narrower of its types.
        let mut start = 0u32;
        for _ in 0..4 {
            let Some(def) = func.def(value) else { break };
            let amount = match func.opcode(def) {
                G_TRUNC => Some(0),
                G_LSHR | G_ASHR => func.bits_of(func.reg(def, 2)),
                _ => None,
            };
            let room = func.ty(value).bits() - start - bits;
            let Some(amount) = amount.filter(|&amount| amount <= room.into()) else { break };
            (value, start) = (func.reg(def, 1), start + amount as u32);
        }
        (func.ty(value).bits() > bits).then_some(Stored::Field { source: value, start, is_swapped: swap.is_some() })
    }

    /// What is stored by this and then, at the next address, `high`. Each has `bits` bits.
    fn followed_by(self, high: Stored, bits: u32) -> Option<Stored> {
        match (self, high) {
            (Stored::Constant(low), Stored::Constant(high)) => {
                // A larger constant takes as many instructions to make as the merge would save.
                let all = low | high << bits;
                (bits < 32 || i32::try_from(all as i64).is_ok()).then_some(Stored::Constant(all))
            }
            (
                Stored::Field { source, start, is_swapped },
                Stored::Field { source: other, start: next, is_swapped: too },
            ) => {
                if source != other || is_swapped != too {
                    return None;
                }
                if next == start + bits && !is_swapped {
                    return Some(self);
                }
                (start == next + bits && (is_swapped || bits == 8)).then_some(Stored::Field {
                    source,
                    start: next,
                    is_swapped: true,
                })
            }
            _ => None,
        }
    }
}

/// Neighbouring stores of constants, or of neighbouring parts of one value in either byte order.
pub fn merge_stores(cx: &mut Rewriter, store: Inst) -> Option<Rewrite> {
    let func = &*cx.func;
    if !cx.is_before_legalization() {
        return None;
    }
    let (own, place) = (Stored::of(func, store)?, Location::of(func, store)?);
    let ty = Type::int(16 * place.bytes);
    let merge_with = |other: Inst| {
        let other_place = Location::of(func, other).filter(|other| other.bytes == place.bytes)?;
        let distance = place.distance_from(other_place).filter(|distance| distance.abs() == i64::from(place.bytes))?;
        let (low, low_place, merged) = match Stored::of(func, other)? {
            stored if distance > 0 => (other, other_place, stored.followed_by(own, 8 * place.bytes)?),
            stored => (store, place, own.followed_by(stored, 8 * place.bytes)?),
        };
        let access = MemAccess::new(ty, func.mem(low)?.align);
        let change = Change::Join { accesses: &[other, store], location: low_place.part(0, ty.bytes()), at: store };
        (cx.is_fast_access(ty, access.align) && cx.is_safe(change)).then_some((other, func.reg(low, 1), access, merged))
    };
    let earlier = std::iter::successors(func.previous(store), |&inst| func.previous(inst)).take(LONGEST_SEARCH);
    let mut stores = earlier.filter(|&inst| func.opcode(inst) == G_STORE).take(MOST_STORES);
    let (other, address, access, merged) = stores.find_map(merge_with)?;

    let rewrite = cx.commit(store)?;
    let mut builder = cx.builder();
    let value = match merged {
        Stored::Constant(bits) => builder.func.const_bits(ty, bits),
        Stored::Field { source, start, is_swapped } => {
            let shifted = builder.binary_imm(G_LSHR, source, start.into());
            let field = builder.cast(G_TRUNC, ty, shifted);
            if is_swapped { builder.unary(G_BSWAP, field) } else { field }
        }
    };
    builder.store(value, address, access);
    cx.erase(other);
    cx.erase(store);
    Some(rewrite)
}
