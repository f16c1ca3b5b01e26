//! Copying and filling blocks of memory: a few wide accesses if the size is small and known, and otherwise a call.

use gisel_mir::IntPredicate::{Ne, Ult};
use gisel_mir::op::*;
use gisel_mir::{Align, MemAccess, Type};

use crate::{Cx, Op, Val, Values};

/// More stores than this take more room than a call, and hardly less time.
const MOST_STORES: u32 = 8;
/// A move holds all that it loads in registers.
const MOST_MOVED_PIECES: u32 = 4;
/// The same limit where no call is allowed.
const MOST_FORCED_STORES: u32 = 64;

struct Block<'a> {
    to: Val<'a>,
    /// An address, or the byte to fill with.
    from: Val<'a>,
    reading: MemAccess,
    writing: MemAccess,
}

pub(super) fn rewrite(op: &Op) {
    let (cx, [to, from, size]) = (op.cx, op.args());
    let access = |access: Option<MemAccess>| access.unwrap_or_default();
    let block = Block { to, from, reading: access(op.accesses().next()), writing: access(op.accesses().last()) };
    let most_stores = if cx.env.attributes.optimize_size { MOST_STORES / 2 } else { MOST_STORES };
    let (name, limit) = match op.opcode {
        G_MEMCPY => ("memcpy", most_stores),
        G_MEMMOVE => ("memmove", MOST_MOVED_PIECES),
        G_MEMSET => ("memset", most_stores),
        _ => ("", MOST_FORCED_STORES),
    };
    let (widest, in_segment) = (widest_type(cx), to.is_in_segment() || from.is_in_segment());
    match size.constant() {
        Some(bytes) if bytes <= (limit * widest.bytes()).into() => {
            block.unroll(bytes as u32, widest, op.opcode == G_MEMMOVE)
        }
        _ if in_segment && op.opcode == G_MEMMOVE => {
            cx.fail(format_args!("a memmove of a large or unknown size in a segment's address space"));
        }
        _ if in_segment || name.is_empty() => block.run_loop(size.unsigned(64)),
        _ => {
            let from = if block.is_fill() { from.unsigned(32) } else { from };
            cx.call(name.into(), None, &[to, from, size.unsigned(64)]);
        }
    }
}

/// Wider vectors than 16 bytes would slow down the callees of a function that has no other use for them.
fn widest_type(cx: Cx) -> Type {
    let vector = Type::I8.with_lanes(16);
    if cx.env.implicit_vectors && cx.handles(G_LOAD, vector) { vector } else { Type::I64 }
}

impl<'a> Block<'a> {
    fn is_fill(&self) -> bool {
        !self.from.ty().is_pointer()
    }

    fn unroll(&self, bytes: u32, widest: Type, may_overlap: bool) {
        let mut pieces = Vec::new();
        let (mut offset, may_repeat) = (0, self.reading.is_plain() && self.writing.is_plain());
        while offset < bytes {
            // An odd tail is one access that goes over some bytes again.
            let rest = bytes - offset;
            let size = if may_repeat && offset > 0 { rest.next_power_of_two() } else { 1 << rest.ilog2() };
            let ty = if size >= widest.bytes() { widest } else { Type::int(size * 8) };
            pieces.push((offset.min(bytes - ty.bytes()), ty));
            offset += ty.bytes();
        }
        let (mut vector, mut word) = (None, None);
        let mut read = |&(offset, ty): &(u32, Type)| match ty.is_vector() {
            _ if !self.is_fill() => self.from.load(ty, self.reading, offset),
            true => *vector.get_or_insert_with(|| self.from.splat(ty.lanes())),
            false => word.get_or_insert_with(|| self.from.unsigned(64) * 0x0101_0101_0101_0101_i64).low(ty.bits()),
        };
        for batch in pieces.chunks(if may_overlap { usize::MAX } else { 1 }) {
            for (value, &(offset, _)) in batch.iter().map(&mut read).collect::<Values>().into_iter().zip(batch) {
                self.to.store(value, self.writing, offset);
            }
        }
    }

    /// One byte at a time.
    fn run_loop(&self, size: Val<'a>) {
        let cx = size.cx;
        let unaligned = |access| MemAccess { align: Align::ONE, ..access };
        let step = |[index]: [Val<'a>; 1]| {
            let byte = if self.is_fill() {
                self.from
            } else {
                self.from.binary(G_PTR_ADD, index).load(Type::I8, unaligned(self.reading), 0)
            };
            self.to.binary(G_PTR_ADD, index).store(byte, unaligned(self.writing), 0);
            let next = index + 1;
            ([next], next.cmp(Ult, size))
        };
        cx.when(size.cmp(Ne, 0), [], || {
            cx.repeat([size.like(0)], step);
            []
        });
    }
}
