//! Loads and stores of any size, as pieces whose sizes are powers of two.

use gisel_mir::op::*;
use gisel_mir::{MemAccess, Type, operands};

use super::atomic;
use crate::layout::{LIMB_BITS, Layout};
use crate::{Cx, Op, Val, Values};

/// The offset and size of each piece of `bytes` bytes, the largest first. Each is at most a limb.
fn pieces(bytes: u32) -> impl Iterator<Item = (u32, u32)> {
    let size = move |offset: u32| 1 << (bytes - offset).ilog2().min(3);
    let offsets =
        std::iter::successors(Some(0), move |&offset| Some(offset + size(offset)).filter(|&next| next < bytes));
    offsets.map(move |offset| (offset, size(offset)))
}

/// The type of an access, which is narrower than `ty` if it extends or truncates.
fn memory_type(ty: Type, access: MemAccess) -> Type {
    if access.bits == 0 || access.bits >= ty.bits() { ty } else { ty.with_int_lanes(access.bits / ty.lanes()) }
}

/// `part` seen as lanes of `bytes` bytes. Floats go straight between memory and vector registers.
fn piece_view(cx: Cx, part: Type, bytes: u32) -> Type {
    let integers = Type::int(bytes * 8).with_lanes(part.bytes() / bytes);
    let floats = integers.with_element(if bytes == 8 { Type::F64 } else { Type::F32 });
    if bytes >= 4 && cx.is_register(floats) { floats } else { integers }
}

pub(super) fn load<'a>(op: &Op<'a>) -> Val<'a> {
    let (cx, ty, address, access) = (op.cx, op.ty(), op.arg(0), op.access());
    let stored = memory_type(ty, access);
    if stored != ty || op.opcode != G_LOAD || access.bits != ty.bits() {
        let extension = if op.opcode == G_SEXTLOAD { G_SEXT } else { G_ZEXT };
        let value = address.load(stored, access, 0);
        return if stored == ty { value } else { value.resize(extension, ty.lane_bits()) };
    }
    if access.is_atomic() {
        return atomic::load(address, ty, access);
    }
    match cx.layout(ty) {
        Layout::Vectors(part, count) => {
            let load_part = |index| {
                let offset = index * part.bytes();
                load_low_bytes(address, access, offset, part, ty.bytes() - offset)
            };
            cx.assemble(ty, &(0..count).map(load_part).collect::<Values>())
        }
        Layout::Scalars if ty.lane_bits() % 8 == 0 => {
            let lane = |lane| address.load(ty.element(), access, lane * ty.element().bytes());
            cx.assemble(ty, &(0..ty.lanes()).map(lane).collect::<Values>())
        }
        _ if ty != Type::int(ty.bits()) => address.load(Type::int(ty.bits()), access, 0).bitcast(ty),
        Layout::Register if ty != Type::I1 => op.refuse()[0],
        _ => load_integer(address, access, ty),
    }
}

fn load_integer<'a>(address: Val<'a>, access: MemAccess, ty: Type) -> Val<'a> {
    let (cx, layout) = (address.cx, address.cx.layout(ty));
    if ty.bytes().is_power_of_two() && ty.bits() < LIMB_BITS {
        return address.load(Type::int(ty.bytes() * 8), access, 0).low(ty.bits());
    }
    let (part, count) = layout.parts(ty);
    let mut parts = Values::from_elem(cx.int(part, 0), count as usize);
    for (offset, bytes) in pieces(ty.bytes()) {
        let opcode = if bytes < part.bytes() { G_ZEXTLOAD } else { G_LOAD };
        let piece = cx.value(opcode, part, operands![address.offset(offset), access.part(offset.into(), bytes * 8)]);
        let limb = &mut parts[offset as usize / 8];
        *limb = *limb | piece << (offset % 8 * 8);
    }
    cx.assemble(ty, &parts)
}

/// Fills at most `bytes` bytes of a vector register.
fn load_low_bytes<'a>(address: Val<'a>, access: MemAccess, start: u32, part: Type, bytes: u32) -> Val<'a> {
    if bytes >= part.bytes() {
        return address.load(part, access, start);
    }
    let insert = |vector: Val<'a>, (offset, size)| {
        let view = piece_view(address.cx, part, size);
        vector.bitcast(view).with_lane(offset / size, address.load(view.element(), access, start + offset))
    };
    pieces(bytes).fold(address.cx.undef(part), insert).bitcast(part)
}

pub(super) fn store(op: &Op) {
    let (cx, [value, address], access) = (op.cx, op.args(), op.access());
    let ty = value.ty();
    if access.bits != ty.bits() {
        let stored = memory_type(ty, access);
        return address.store(if stored == ty { value } else { value.low(stored.lane_bits()) }, access, 0);
    }
    if access.is_atomic() {
        return atomic::store(address, value, access);
    }
    match value.layout() {
        Layout::Vectors(part, _) => {
            for (offset, vector) in (0..).step_by(part.bytes() as usize).zip(value.parts()) {
                if ty.bytes() - offset >= part.bytes() {
                    address.store(vector, access, offset);
                    continue;
                }
                for (within, size) in pieces(ty.bytes() - offset) {
                    let piece = vector.bitcast(piece_view(cx, part, size)).lane(within / size);
                    address.store(piece, access, offset + within);
                }
            }
        }
        Layout::Scalars if ty.lane_bits() % 8 == 0 => {
            for (offset, lane) in (0..).step_by(ty.element().bytes() as usize).zip(value.parts()) {
                address.store(lane, access, offset);
            }
        }
        _ if ty != Type::int(ty.bits()) => address.store(value.bitcast(Type::int(ty.bits())), access, 0),
        Layout::Register if ty != Type::I1 => drop(op.refuse()),
        _ => {
            let padded = value.unsigned(ty.bytes() * 8);
            for (offset, bytes) in pieces(ty.bytes()) {
                address.store((padded.part(offset / 8) >> (offset % 8 * 8)).low(bytes * 8), access, offset);
            }
        }
    }
}
