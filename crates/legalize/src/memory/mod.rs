//! Operations on memory. None touches a byte that the original would not.

mod access;
mod atomic;
mod atomic_calls;
mod blocks;
mod masked;
pub(super) mod stack;

use gisel_mir::Traits;
use gisel_mir::op::*;

use super::{Op, Values};

pub(super) fn rewrite<'a>(op: &Op<'a>) -> Values<'a> {
    match op.opcode {
        G_LOAD | G_SEXTLOAD | G_ZEXTLOAD => return access::load(op).into(),
        G_STORE => access::store(op),
        G_MASKED_LOAD | G_MASKED_GATHER | G_MASKED_EXPAND_LOAD => return masked::load(op).into(),
        G_MASKED_STORE | G_MASKED_SCATTER | G_MASKED_COMPRESS_STORE => masked::store(op),
        G_MEMCPY | G_MEMCPY_INLINE | G_MEMMOVE | G_MEMSET | G_MEMSET_INLINE => blocks::rewrite(op),
        G_ATOMIC_CMPXCHG | G_ATOMIC_CMPXCHG_WITH_SUCCESS => return atomic::compare_exchange(op),
        opcode if opcode.is(Traits::UPDATES_ATOMICALLY) => return atomic::update(op).into(),
        _ => return op.refuse(),
    }
    Values::new()
}
