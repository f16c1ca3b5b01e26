//! Small copies and fills of memory, as loads and stores.

use gisel_mir::op::*;
use gisel_mir::{Align, Inst, Operand, Reg, Type};
use smallvec::SmallVec;

use super::safety::Change;
use crate::rewriter::{Rewrite, Rewriter};

/// For the forms that may not become calls. The legalizer expands larger ones.
const MOST_FORCED_STORES: usize = 64;
/// More take more room than a call.
const MOST_STORES_FOR_SIZE: usize = 4;

/// The offset and type of each access.
type Pieces = SmallVec<[(i64, Type); 8]>;

/// Covers the bytes of `inst` with the fewest accesses no wider than `widest`. The last may overlap the one before.
fn pieces(cx: &Rewriter, inst: Inst, widest: Type, align: Align) -> Option<Pieces> {
    if !cx.is_before_legalization() || !cx.is_safe(Change::Dissolve(inst)) {
        return None;
    }
    let size = u32::try_from(cx.func.bits_of(cx.func.reg(inst, 2))?).ok()?;
    let is_forced = matches!(cx.func.opcode(inst), G_MEMCPY_INLINE | G_MEMSET_INLINE);
    let usual = if cx.func.optimize_size { MOST_STORES_FOR_SIZE } else { cx.target.most_inline_stores(cx.func) };
    let limit = if is_forced { MOST_FORCED_STORES } else { usual };
    let half = widest.with_lanes(widest.lanes().div_ceil(2));
    let types = [widest, if half.bytes() > 8 { half } else { widest }, Type::I64, Type::I32, Type::I16, Type::I8];
    let types = types.into_iter().filter(|ty| ty.bytes() <= widest.bytes());
    let fits = |ty: Type, offset: u32| cx.is_fast_access(ty, align.at_offset(offset.into()));
    let (mut pieces, mut offset) = (Pieces::new(), 0);
    while offset < size {
        if pieces.len() >= limit {
            return None;
        }
        let left = size - offset;
        let last = types.clone().rfind(|&ty| (left..=size).contains(&ty.bytes()) && fits(ty, size - ty.bytes()));
        let ty = last.or_else(|| types.clone().find(|&ty| ty.bytes() <= left && fits(ty, offset)))?;
        offset = offset.min(size - ty.bytes());
        pieces.push((offset.into(), ty));
        offset += ty.bytes();
    }
    Some(pieces)
}

pub fn expand_copy(cx: &mut Rewriter, inst: Inst) -> Option<Rewrite> {
    let [to, from] = cx.func.regs(inst);
    let (Some(&Operand::Mem(read)), write) = (cx.func.operands(inst).get(3), cx.func.mem(inst)?) else { return None };
    let pieces = pieces(cx, inst, cx.target.widest_copy(cx.func), read.align.min(write.align))?;
    // If the two areas may overlap, all is read before anything is written. Otherwise accesses come in pairs.
    let batch = if cx.func.opcode(inst) == G_MEMMOVE { pieces.len().max(1) } else { 2 };
    let rewrite = cx.commit(inst)?;
    let mut builder = cx.builder();
    for batch in pieces.chunks(batch) {
        let load = |&(offset, ty): &(i64, Type)| {
            let address = builder.offset(from, offset);
            builder.load(ty, address, read.part(offset, ty.bits()))
        };
        let values: SmallVec<[Reg; 8]> = batch.iter().map(load).collect();
        for (&(offset, ty), value) in batch.iter().zip(values) {
            let address = builder.offset(to, offset);
            builder.store(value, address, write.part(offset, ty.bits()));
        }
    }
    cx.erase(inst);
    Some(rewrite)
}

pub fn expand_fill(cx: &mut Rewriter, inst: Inst) -> Option<Rewrite> {
    const EVERY_BYTE: u128 = u128::MAX / 0xff;
    let ([to, byte], write) = (cx.func.regs(inst), cx.func.mem(inst)?);
    let constant = cx.func.bits_of(byte);
    let widest = if constant.is_some() { cx.target.widest_copy(cx.func) } else { Type::I64 };
    let pieces = pieces(cx, inst, widest, write.align).filter(|_| cx.func.ty(byte) == Type::I8)?;
    let rewrite = cx.commit(inst)?;
    let (mut builder, mut spread) = (cx.builder(), None);
    for (offset, ty) in pieces {
        let value = match constant {
            Some(bits) => builder.func.const_bits(ty, bits * EVERY_BYTE),
            None => {
                let word = *spread.get_or_insert_with(|| {
                    let wide = builder.cast(G_ZEXT, Type::I64, byte);
                    builder.binary_imm(G_MUL, wide, EVERY_BYTE as i64)
                });
                if ty == Type::I8 { byte } else { builder.cast(G_TRUNC, ty, word) }
            }
        };
        let address = builder.offset(to, offset);
        builder.store(value, address, write.part(offset, ty.bits()));
    }
    cx.erase(inst);
    Some(rewrite)
}
