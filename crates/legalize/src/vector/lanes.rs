//! Reading and writing single lanes, and building vectors from them.

use gisel_mir::op::*;
use gisel_mir::{MemAccess, Type, low_mask, operands};

use super::mask;
use crate::layout::Layout;
use crate::rewriter::Rewriter;
use crate::{Op, Val, Values};

impl<'a> Rewriter<'a> {
    /// The vector of these scalars. One lane gives the scalar.
    pub fn vector(&'a self, lanes: &[Val<'a>]) -> Val<'a> {
        if let [only] = *lanes {
            return only;
        }
        let ty = lanes[0].ty().with_lanes(lanes.len() as u32);
        let regs: Vec<_> = lanes.iter().map(|lane| lane.reg).collect();
        let constant = self.func_mut().const_vector(&regs);
        constant.map_or_else(
            || {
                Op { inputs: regs.iter().map(|&reg| reg.into()).collect(), ..Op::new(self, G_BUILD_VECTOR, &[ty], &[]) }
                    .value()
            },
            |reg| self.val(reg),
        )
    }
}

impl<'a> Val<'a> {
    /// A scalar stands for every lane.
    pub fn lane(self, lane: u32) -> Val<'a> {
        let (cx, ty) = (self.cx, self.ty());
        if !ty.is_vector() {
            return self;
        }
        let constant = cx.func_mut().const_lane(self.reg, lane);
        let extract = || cx.value(G_EXTRACT_VECTOR_ELT, ty.element(), operands![self, cx.int(Type::I64, lane.into())]);
        constant.map(|reg| cx.val(reg)).or_else(|| self.inserted_lane(lane)).unwrap_or_else(extract)
    }

    /// The scalar that a recent instruction put in a lane. It keeps chains of scalarized operations out of vectors.
    fn inserted_lane(self, lane: u32) -> Option<Val<'a>> {
        let (func, mut vector) = (self.cx.func(), self.reg);
        if !self.cx.is_register(self.ty()) {
            return None;
        }
        if let Some(build) = func.def_with(vector, G_BUILD_VECTOR) {
            return Some(self.cx.val(func.reg(build, 1 + lane as usize)));
        }
        for _ in 0..self.lanes() {
            let [_, before, element, index] = func.regs(func.def_with(vector, G_INSERT_VECTOR_ELT)?);
            if func.bits_of(index)? == lane.into() {
                return Some(self.cx.val(element));
            }
            vector = before;
        }
        None
    }

    pub fn each_lane(self) -> impl Iterator<Item = Val<'a>> {
        (0..self.lanes()).map(move |lane| self.lane(lane))
    }

    pub fn with_lane(self, lane: u32, element: Val<'a>) -> Val<'a> {
        self.cx.value(G_INSERT_VECTOR_ELT, self.ty(), operands![self, element, self.cx.int(Type::I64, lane.into())])
    }

    pub fn splat(self, lanes: u32) -> Val<'a> {
        self.cx.vector(&Values::from_elem(self, lanes as usize))
    }
}

pub(super) fn build<'a>(lanes: &[Val<'a>]) -> Val<'a> {
    let cx = lanes[0].cx;
    let (ty, undef) = (lanes[0].ty().with_lanes(lanes.len() as u32), cx.undef(lanes[0].ty()));
    let mut defined = lanes.iter().filter(|lane| !lane.is_undef());
    let repeated =
        defined.next().filter(|first| defined.clone().count() > 0 && defined.all(|lane| lane.reg == first.reg));
    match cx.layout(ty) {
        Layout::Mask => {
            let width = mask::natural_width(ty.lanes());
            let widened = |lane: &Val<'a>| lane.signed(width);
            let mask = repeated.map(|lane| widened(lane).splat(ty.lanes()));
            mask.unwrap_or_else(|| cx.vector(&lanes.iter().map(widened).collect::<Values>())).as_conditions()
        }
        Layout::Vectors(part, count) => {
            let padded: Values =
                lanes.iter().copied().chain(std::iter::repeat(undef)).take((count * part.lanes()) as usize).collect();
            let parts = match repeated {
                Some(lane) => Values::from_elem(lane.splat(part.lanes()), count as usize),
                None => padded.chunks(part.lanes() as usize).map(|lanes| cx.vector(lanes)).collect(),
            };
            cx.assemble(ty, &parts)
        }
        Layout::Register => match repeated.filter(|_| cx.handles(G_SHUFFLE_VECTOR, ty)) {
            Some(&lane) if !lane.is_constant() => {
                cx.undef(ty).with_lane(0, lane).shuffle(cx.undef(ty), &vec![0; lanes.len()])
            }
            _ => build_register(ty, lanes),
        },
        _ => cx.assemble(ty, lanes),
    }
}

fn build_register<'a>(ty: Type, lanes: &[Val<'a>]) -> Val<'a> {
    let cx = lanes[0].cx;
    if !cx.handles(G_INSERT_VECTOR_ELT, ty) {
        let half = lanes.len() / 2;
        if half > 1 && cx.handles_pair(G_CONCAT_VECTORS, ty, ty.with_lanes(half as u32)) {
            return cx.concat(&[cx.vector(&lanes[..half]), cx.vector(&lanes[half..])], ty.lanes());
        }
        if ty.lane_bits() == 8 {
            let pair = |pair: &[Val<'a>]| match pair[1].is_undef() {
                true => pair[0].low(16),
                false => (pair[0].unsigned(32) | pair[1].low(32) << 8).low(16),
            };
            return cx.vector(&lanes.chunks(2).map(pair).collect::<Values>()).bitcast(ty);
        }
    }
    let is_known = |lane: Val| lane.is_undef() || lane.constant().is_some();
    let known: Values = lanes.iter().map(|&lane| if is_known(lane) { lane } else { cx.undef(lane.ty()) }).collect();
    let others = (0..).zip(lanes).filter(|&(_, &lane)| !is_known(lane));
    others.fold(cx.vector(&known), |vector, (index, &lane)| vector.with_lane(index, lane))
}

/// An index that is no `i64` is unsigned. `Err` holds one that is not constant, and `None` is out of range.
fn constant_lane<'a>(vector: Val<'a>, index: Val<'a>) -> Result<Option<u32>, Val<'a>> {
    let index = index.settled().unsigned(64);
    index.constant().map(|lane| (lane < vector.lanes().into()).then_some(lane as u32)).ok_or(index)
}

pub(super) fn extract<'a>(vector: Val<'a>, index: Val<'a>) -> Val<'a> {
    let (cx, ty) = (vector.cx, vector.ty());
    let lane = match constant_lane(vector, index) {
        Ok(Some(lane)) if index.ty() == Type::I64 => lane,
        Ok(Some(lane)) => return vector.lane(lane),
        Ok(None) => return cx.undef(ty.element()),
        Err(index) => return extract_from_memory(vector, index),
    };
    match vector.layout() {
        Layout::Mask => vector.mask(mask::likely_width(vector)).lane(lane).low(1),
        Layout::Vectors(part, _) => vector.part(lane / part.lanes()).lane(lane % part.lanes()),
        Layout::Register => match detour(vector, G_EXTRACT_VECTOR_ELT) {
            Some(Detour::Half(lanes)) => vector.subvector(lane - lane % lanes, lanes).lane(lane % lanes),
            Some(Detour::View(view)) => {
                let ratio = view.lane_bits() / ty.lane_bits();
                let wide = vector.bitcast(view).lane(lane / ratio).to_int();
                (wide >> (lane % ratio * ty.lane_bits())).low(ty.lane_bits()).bitcast(ty.element())
            }
            None => extract_from_memory(vector, index),
        },
        _ => vector.part(lane),
    }
}

pub(super) fn insert<'a>(vector: Val<'a>, element: Val<'a>, index: Val<'a>) -> Val<'a> {
    let (cx, ty) = (vector.cx, vector.ty());
    let lane = match constant_lane(vector, index) {
        Ok(Some(lane)) if index.ty() == Type::I64 => lane,
        Ok(Some(lane)) => return vector.with_lane(lane, element),
        Ok(None) => return vector,
        Err(index) => return insert_in_memory(vector, element, index),
    };
    match vector.layout() {
        Layout::Mask => {
            let width = mask::likely_width(vector);
            vector.mask(width).with_lane(lane, element.signed(width)).as_conditions()
        }
        Layout::Register => match detour(vector, G_INSERT_VECTOR_ELT) {
            Some(Detour::Half(lanes)) => {
                let mut halves = [0, lanes].map(|start| vector.subvector(start, lanes));
                let half = &mut halves[(lane / lanes) as usize];
                *half = half.with_lane(lane % lanes, element);
                cx.concat(&halves, ty.lanes())
            }
            Some(Detour::View(view)) => {
                let (ratio, wide) = (view.lane_bits() / ty.lane_bits(), vector.bitcast(view));
                let (shift, bits) = (lane % ratio * ty.lane_bits(), element.to_int());
                let merged = if ratio == 1 || vector.is_undef() {
                    bits.low(view.lane_bits()) << shift
                } else {
                    let (old, work) = (wide.lane(lane / ratio).to_int(), view.lane_bits().max(32));
                    let kept = old.low(work) & cx.bits(Type::int(work), !(low_mask(ty.lane_bits()) << shift));
                    (kept | bits.unsigned(work) << shift).low(view.lane_bits())
                };
                wide.with_lane(lane / ratio, merged.bitcast(view.element())).bitcast(ty)
            }
            None => insert_in_memory(vector, element, index),
        },
        layout => {
            let (lanes, mut parts) = (layout.parts(ty).0.lanes(), vector.parts());
            let part = &mut parts[(lane / lanes) as usize];
            *part = if lanes == 1 { element } else { part.with_lane(lane % lanes, element) };
            cx.assemble(ty, &parts)
        }
    }
}

/// A way to reach a lane of a register whose own type lacks the operation.
enum Detour {
    /// The half of the register, which has this many lanes.
    Half(u32),
    /// The register as another type, with lanes at least as wide.
    View(Type),
}

fn detour(vector: Val, opcode: gisel_mir::Opcode) -> Option<Detour> {
    let (cx, ty) = (vector.cx, vector.ty());
    let half = ty.with_lanes(ty.lanes() / 2);
    if half.is_vector() && cx.handles_pair(G_UNMERGE_VALUES, half, ty) {
        return Some(Detour::Half(half.lanes()));
    }
    // Views of equal width could lead back here if the target declines both.
    let is_usable = |view: &Type| {
        view.lane_bits() > ty.lane_bits() || view.lane_bits() == ty.lane_bits() && !cx.handles(opcode, ty)
    };
    let views =
        [Type::I16, Type::I32, Type::F32, Type::I64, Type::F64].map(|lane| lane.with_lanes(ty.bits() / lane.bits()));
    views.into_iter().filter(is_usable).find(|&view| view.is_vector() && cx.handles(opcode, view)).map(Detour::View)
}

/// Stores the vector with whole bytes for each lane. Gives the slot, the type stored, and the lane's address, which
/// is within the slot whatever the index.
fn spill<'a>(vector: Val<'a>, index: Val<'a>) -> (Val<'a>, Type, Val<'a>) {
    let bits = vector.lane_bits();
    let stored = if bits.is_multiple_of(8) { vector } else { vector.low(bits.next_power_of_two().max(8)) };
    let (slot, last) = (vector.cx.temporary(stored.ty().bytes()), vector.lanes() - 1);
    slot.store(stored, MemAccess::default(), 0);
    let lane = if vector.lanes().is_power_of_two() { index & last } else { index.binary(G_UMIN, last) };
    let bytes = stored.ty().element().bytes();
    let offset = if bytes.is_power_of_two() { lane << bytes.ilog2() } else { lane * bytes };
    (slot, stored.ty(), slot.binary(G_PTR_ADD, offset))
}

fn extract_from_memory<'a>(vector: Val<'a>, index: Val<'a>) -> Val<'a> {
    let (_, stored, address) = spill(vector, index);
    address.load(stored.element(), MemAccess::default(), 0).cast(G_TRUNC, vector.ty().element())
}

fn insert_in_memory<'a>(vector: Val<'a>, element: Val<'a>, index: Val<'a>) -> Val<'a> {
    let (slot, stored, address) = spill(vector, index);
    address.store(element.cast(G_ANYEXT, stored.element()), MemAccess::default(), 0);
    slot.load(stored, MemAccess::default(), 0).cast(G_TRUNC, vector.ty())
}
