//! Loads that take in an extension, read less, or merge. Memory is little-endian.

use gisel_mir::op::*;
use gisel_mir::{Builder, Function, Inst, MemAccess, MemFlags, Opcode, Position, Reg, Type, operands};
use smallvec::SmallVec;

use super::safety::{Change, Location};
use crate::queries::LONGEST_WALK;
use crate::rewriter::{Rewrite, Rewriter};

fn load_of(func: &Function, reg: Reg) -> Option<(Inst, MemAccess)> {
    let load = func.def(reg).filter(|&def| matches!(func.opcode(def), G_LOAD | G_SEXTLOAD | G_ZEXTLOAD))?;
    Some((load, func.mem(load)?))
}

impl Rewriter<'_> {
    fn can_reload(&self, load: Inst, opcode: Opcode, ty: Type, offset: u32, bits: u32) -> bool {
        let Some(location) = Location::of(self.func, load).map(|whole| whole.part(offset, bits / 8)) else {
            return false;
        };
        self.can_access(opcode, ty, bits) && self.is_safe(Change::Join { accesses: &[load], location, at: load })
    }

    /// Makes `load` read `bits` at `offset` into a new register. Its old result is left without a definition.
    fn reload(&mut self, load: Inst, opcode: Opcode, ty: Type, offset: u32, bits: u32) -> Option<Reg> {
        let old = self.func.mem(load)?;
        let access = if bits == old.bits { old } else { old.part(offset.into(), bits) };
        self.change(load);
        let base = self.func.reg(load, 1);
        let address = Builder::before(self.func, load).offset(base, offset.into());
        let value = self.func.new_reg(ty);
        if bits == old.bits && bits == self.func.ty(self.func.reg(load, 0)).bits() && !ty.is_vector() {
            self.func.replace_term(self.func.reg(load, 0), value);
        }
        self.func.rewrite(load, opcode, 1, operands![value, address, access]);
        Some(value)
    }
}

/// The load takes in the best of the extensions that read it, and its other users read a truncation of that.
pub fn extending_load(cx: &mut Rewriter, root: Inst) -> Option<Rewrite> {
    let narrow = cx.func.reg(root, 1);
    let (load, access) = load_of(cx.func, narrow)?;
    let (old, narrow_ty) = (cx.func.opcode(load), cx.func.ty(narrow));
    if narrow_ty.is_vector() && !cx.func.has_one_use(narrow) {
        return None;
    }
    let as_load = |user: Inst| {
        let opcode = match (old, cx.func.opcode(user)) {
            (G_LOAD | G_SEXTLOAD, G_SEXT) | (G_SEXTLOAD, G_ANYEXT) => G_SEXTLOAD,
            (G_LOAD, G_ZEXT | G_ANYEXT) | (G_ZEXTLOAD, G_ZEXT | G_SEXT | G_ANYEXT) => G_ZEXTLOAD,
            _ => return None,
        };
        let ty = cx.func.ty(cx.func.reg(user, 0));
        cx.can_access(opcode, ty, access.bits).then_some((user, opcode, ty))
    };
    // In a register, a sign extension costs more than a zero extension, which costs more than any.
    let saving = |&(user, _, ty): &(Inst, Opcode, Type)| {
        (cx.func.opcode(user) == G_SEXT, cx.func.opcode(user) == G_ZEXT, ty.bits(), user == root)
    };
    let users = cx.func.users(narrow).take(LONGEST_WALK).map(|(user, _)| user);
    let (best, opcode, ty) = users.filter_map(as_load).max_by_key(saving)?;
    if !cx.can_reload(load, opcode, ty, 0, access.bits) {
        return None;
    }

    let rewrite = cx.commit(root)?;
    let wide = cx.reload(load, opcode, ty, 0, access.bits)?;
    cx.func.insert(cx.func.after(load), G_TRUNC, &[narrow], operands![wide]);
    cx.replace(best, &[wide]);
    Some(rewrite)
}

/// A mask, extension, truncation or shift that keeps whole bytes of a load becomes a load of just those.
pub fn narrow_load(cx: &mut Rewriter, root: Inst) -> Option<Rewrite> {
    let func = &*cx.func;
    let ([dst, src], opcode) = (func.regs(root), func.opcode(root));
    if !func.has_one_use(src) {
        return None;
    }
    let amount = |shift: Inst| u32::try_from(func.bits_of(func.reg(shift, 2))?).ok();
    let (loaded, start) = match func.def_with(src, G_LSHR) {
        _ if matches!(opcode, G_LSHR | G_ASHR) => (src, amount(root)?),
        Some(shift) => (func.reg(shift, 1), amount(shift)?),
        None => (src, 0),
    };
    let ((load, access), ty) = (load_of(func, loaded)?, func.ty(dst));
    if !func.has_one_use(loaded) || ty.is_vector() || !start.is_multiple_of(8) || start >= access.bits {
        return None;
    }
    let (new, bits) = match opcode {
        G_AND => {
            (G_ZEXTLOAD, func.bits_of(func.reg(root, 2)).filter(|mask| mask & mask.wrapping_add(1) == 0)?.count_ones())
        }
        G_SEXT_INREG => (G_SEXTLOAD, u32::try_from(func.imm(root, 2)).ok()?),
        G_LSHR => (G_ZEXTLOAD, ty.bits().checked_sub(start)?),
        G_ASHR => (G_SEXTLOAD, ty.bits().checked_sub(start)?),
        // A narrow load may only write part of a register, which some machines have to merge.
        _ if ty.bits() < 32 => return None,
        _ if access.bits < ty.bits() && start == 0 => (func.opcode(load), access.bits),
        _ => (G_LOAD, ty.bits()),
    };
    if bits < 8 || !bits.is_power_of_two() || bits >= ty.bits() && new != G_LOAD {
        return None;
    }
    if !cx.is_fast_access(Type::int(bits), access.align.at_offset((start / 8).into())) {
        return None;
    }
    if !cx.can_reload(load, new, ty, start / 8, bits) {
        return None;
    }

    let rewrite = cx.commit(root)?;
    let value = cx.reload(load, new, ty, start / 8, bits)?;
    cx.replace(root, &[value]);
    Some(rewrite)
}

/// A vector that is loaded for one lane's sake. A variable lane could lie outside it, so only constants count.
pub fn load_one_lane(cx: &mut Rewriter, extract: Inst) -> Option<Rewrite> {
    let [dst, vector, index] = cx.func.regs(extract);
    let (load, ty, whole) = (cx.func.def_with(vector, G_LOAD)?, cx.func.ty(dst), cx.func.ty(vector));
    let lane = cx.func.bits_of(index).filter(|&lane| lane < whole.lanes().into())? as u32;
    if !cx.func.has_one_use(vector) || ty != whole.element() || !ty.bits().is_multiple_of(8) {
        return None;
    }
    if cx.func.mem(load)?.bits != whole.bits() {
        return None;
    }
    if !cx.can_reload(load, G_LOAD, ty, lane * ty.bytes(), ty.bits()) {
        return None;
    }
    let rewrite = cx.commit(extract)?;
    let value = cx.reload(load, G_LOAD, ty, lane * ty.bytes(), ty.bits())?;
    cx.replace(extract, &[value]);
    Some(rewrite)
}

/// For each byte of a value, lowest first: the load and the byte of it that it is, or `None` for zero.
type Bytes = [Option<(Inst, u8)>; 8];

/// Takes apart a tree of ors, shifts, extensions and byte swaps that nothing else reads.
fn loaded_bytes(func: &Function, inst: Inst, depth: u32) -> Option<Bytes> {
    let ty = func.ty(func.reg(inst, 0));
    let size = ty.bytes() as usize;
    let input = |index| {
        let reg = func.reg(inst, index);
        loaded_bytes(func, func.def(reg).filter(|_| func.has_one_use(reg))?, depth.checked_sub(1)?)
    };
    if !ty.is_int() || ty.is_vector() || !ty.bits().is_multiple_of(8) || size > 8 {
        return None;
    }
    let mut bytes = [None; 8];
    match func.opcode(inst) {
        G_OR => {
            for ((byte, lhs), rhs) in bytes.iter_mut().zip(input(1)?).zip(input(2)?) {
                if lhs.is_some() && rhs.is_some() {
                    return None;
                }
                *byte = lhs.or(rhs);
            }
        }
        G_SHL => {
            let count = func.bits_of(func.reg(inst, 2)).filter(|&bits| bits % 8 == 0 && bits < ty.bits().into())?;
            bytes[count as usize / 8..size].copy_from_slice(&input(1)?[..size - count as usize / 8]);
        }
        G_ZEXT => bytes = input(1)?,
        G_BSWAP => {
            bytes = input(1)?;
            bytes[..size].reverse();
        }
        opcode @ (G_LOAD | G_ZEXTLOAD) => {
            let count = Location::of(func, inst)?.bytes as usize;
            if count != size && opcode != G_ZEXTLOAD {
                return None;
            }
            bytes.iter_mut().take(count).zip(0..).for_each(|(byte, index)| *byte = Some((inst, index)));
        }
        _ => return None,
    }
    Some(bytes)
}

/// Neighbouring bytes that shifts and ors put together are loaded at once, and swapped if the order is big-endian.
pub fn merge_loads(cx: &mut Rewriter, root: Inst) -> Option<Rewrite> {
    const DEEPEST_TREE: u32 = 12;
    let (func, ty) = (&*cx.func, cx.func.ty(cx.func.reg(root, 0)));
    let bytes = loaded_bytes(func, root, DEEPEST_TREE)?;
    let shift = bytes.iter().position(Option::is_some)?;
    let run: SmallVec<[(Inst, u8); 8]> = bytes[shift..].iter().map_while(|&byte| byte).collect();
    if run.len() != bytes.iter().flatten().count() || !matches!(run.len(), 2 | 4 | 8) {
        return None;
    }
    let place = |(load, byte): (Inst, u8)| Some(Location::of(func, load)?.part(byte.into(), 1));
    let is_swapped = place(run[1])?.distance_from(place(run[0])?)? < 0;
    let lowest = run[if is_swapped { run.len() - 1 } else { 0 }];
    for (index, &byte) in run.iter().enumerate() {
        let wanted = if is_swapped { run.len() - 1 - index } else { index };
        if place(byte)?.distance_from(place(lowest)?)? != wanted as i64 {
            return None;
        }
    }
    let merged = Type::int(8 * run.len() as u32);
    let (base, access) = (func.reg(lowest.0, 1), func.mem(lowest.0)?.part(lowest.1.into(), merged.bits()));
    let accesses: SmallVec<[Inst; 8]> = run.iter().map(|byte| byte.0).collect();
    if !cx.is_before_legalization() || !cx.is_fast_access(merged, access.align) {
        return None;
    }
    let last = accesses.iter().copied().reduce(|last, load| if cx.precedes(last, load) { load } else { last })?;
    let location = place(lowest)?.part(0, merged.bytes());
    if !cx.is_safe(Change::Join { accesses: &accesses, location, at: last }) {
        return None;
    }

    let rewrite = cx.commit(root)?;
    let mut builder = Builder::before(cx.func, last);
    let address = builder.offset(base, lowest.1.into());
    let value = builder.load(merged, address, MemAccess { flags: MemFlags::empty(), ..access });
    builder.at = Position::Before(root);
    let value = if is_swapped { builder.unary(G_BSWAP, value) } else { value };
    let value = builder.cast(G_ZEXT, ty, value);
    let value = builder.binary_imm(G_SHL, value, 8 * shift as i64);
    cx.replace(root, &[value]);
    Some(rewrite)
}
