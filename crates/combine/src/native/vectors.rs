//! Lanes that are put into vectors and read out again.

use gisel_mir::op::*;
use gisel_mir::{Function, Inst, Reg, low_mask};

use super::merges::Regs;
use crate::queries::LONGEST_WALK;
use crate::rewriter::{Rewrite, Rewriter};

/// Where a lane comes from.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Lane {
    Scalar(Reg),
    /// It stays in this vector, at this index.
    In(Reg, u32),
}

/// Whether `index` is, or may be chosen to be, out of range. That gives poison.
fn is_outside(func: &Function, vector: Reg, index: Reg) -> bool {
    let greatest = func.bits_of(index).or(func.is_undef(index).then(|| low_mask(func.ty(index).bits())));
    greatest.is_some_and(|lane| lane >= func.ty(vector).lanes().into())
}

/// A constant index into `vector` that is in range.
fn lane_index(func: &Function, vector: Reg, index: Reg) -> Option<u32> {
    func.bits_of(index).filter(|&lane| lane < func.ty(vector).lanes().into()).map(|lane| lane as u32)
}

/// Follows a lane back through inserts, shuffles and concatenations.
pub fn trace_lane(func: &mut Function, mut vector: Reg, mut lane: u32) -> Lane {
    // The first of 64 bytes is behind 64 inserts, and the step after those finds the scalar.
    for _ in 0..=LONGEST_WALK {
        let ty = func.ty(vector);
        if let Some(scalar) = if ty.is_vector() { func.const_lane(vector, lane) } else { Some(vector) } {
            return Lane::Scalar(scalar);
        }
        let Some(def) = func.def(vector) else { break };
        let among_inputs = |lane: u32| {
            let size = func.ty(func.reg(def, 1)).lanes();
            (func.reg(def, 1 + (lane / size) as usize), lane % size)
        };
        (vector, lane) = match func.opcode(def) {
            G_BUILD_VECTOR | G_CONCAT_VECTORS => among_inputs(lane),
            G_SHUFFLE_VECTOR => match u32::try_from(func.shuffle_mask(def)[lane as usize]) {
                Ok(picked) => among_inputs(picked),
                Err(_) => return Lane::Scalar(func.undef(ty.element())),
            },
            G_INSERT_VECTOR_ELT if func.ty(func.reg(def, 2)) == ty.element() => {
                let Some(index) = lane_index(func, vector, func.reg(def, 3)) else { break };
                if index == lane { (func.reg(def, 2), 0) } else { (func.reg(def, 1), lane) }
            }
            _ => break,
        };
    }
    Lane::In(vector, lane)
}

impl Rewriter<'_> {
    /// Replaces `inst` by a vector of its own lanes, if all are at hand as scalars.
    #[track_caller]
    pub(super) fn rebuild_from_scalars(&mut self, inst: Inst) -> Option<Rewrite> {
        let vector = self.func.reg(inst, 0);
        let ty = self.func.ty(vector);
        let scalar =
            |lane| if let Lane::Scalar(scalar) = trace_lane(self.func, vector, lane) { Some(scalar) } else { None };
        let lanes: Regs = (0..ty.lanes()).map(scalar).collect::<Option<_>>()?;
        if !self.is_before_legalization() && self.func.const_vector(&lanes).is_none() {
            return None;
        }
        let rewrite = self.commit(inst)?;
        let built = self.builder().build_vector(&lanes);
        self.replace(inst, &[built]);
        Some(rewrite)
    }

    /// Whether `vector` is a constant, or is built for this one use.
    pub(super) fn is_disposable_build(&self, vector: Reg) -> bool {
        self.func.is_constant(vector)
            || self.func.has_one_use(vector) && self.func.def_with(vector, G_BUILD_VECTOR).is_some()
    }
}

pub fn extract_known_lane(cx: &mut Rewriter, extract: Inst) -> Option<Rewrite> {
    let [dst, vector, index] = cx.func.regs(extract);
    let (ty, whole) = (cx.func.ty(dst), cx.func.ty(vector));
    if ty != whole.element() {
        return None;
    }
    let source = match (lane_index(cx.func, vector, index), cx.func.def_with(vector, G_INSERT_VECTOR_ELT)) {
        (Some(lane), _) => {
            Some(trace_lane(cx.func, vector, lane)).filter(|&source| source != Lane::In(vector, lane))?
        }
        _ if is_outside(cx.func, vector, index) || cx.func.is_undef(vector) => Lane::Scalar(cx.func.undef(ty)),
        (_, Some(insert)) if cx.func.reg(insert, 3) == index => Lane::Scalar(cx.func.reg(insert, 2)),
        _ => return None,
    };
    let can_take = match source {
        Lane::Scalar(scalar) => {
            cx.func.ty(scalar) == ty && (cx.is_before_legalization() || cx.legality.is_register_type(ty))
        }
        // The target may have made a shuffle just to bring the lane within reach.
        Lane::In(..) => cx.is_before_legalization(),
    };
    if !can_take {
        return None;
    }
    let rewrite = cx.commit(extract)?;
    let value = match source {
        Lane::Scalar(scalar) => scalar,
        Lane::In(vector, lane) => cx.builder().extract_lane(vector, lane),
    };
    cx.replace(extract, &[value]);
    Some(rewrite)
}

/// A lane of a cast is the cast of a lane, if that is at hand as a scalar.
pub fn extract_through_cast(cx: &mut Rewriter, extract: Inst) -> Option<Rewrite> {
    let [dst, vector, index] = cx.func.regs(extract);
    let (cast, lane, ty) = (cx.func.def(vector)?, lane_index(cx.func, vector, index)?, cx.func.ty(dst));
    if !cx.is_before_legalization() || ty != cx.func.ty(vector).element() {
        return None;
    }
    let (opcode, source) = match cx.func.opcode(cast) {
        G_BUILD_VECTOR_TRUNC => (G_TRUNC, Lane::Scalar(cx.func.reg(cast, 1 + lane as usize))),
        opcode @ (G_TRUNC | G_ZEXT | G_SEXT | G_ANYEXT) => (opcode, trace_lane(cx.func, cx.func.reg(cast, 1), lane)),
        _ => return None,
    };
    let Lane::Scalar(scalar) = source else { return None };
    let rewrite = cx.commit(extract)?;
    let value = cx.builder().cast(opcode, ty, scalar);
    cx.replace(extract, &[value]);
    Some(rewrite)
}

/// An insert out of range, or of what the lane may hold already.
pub fn idle_insert(cx: &mut Rewriter, insert: Inst) -> Option<Rewrite> {
    let [_, vector, element, index] = cx.func.regs(insert);
    let is_outside = is_outside(cx.func, vector, index);
    let extract = cx.func.def_with(element, G_EXTRACT_VECTOR_ELT);
    let is_same = extract.is_some_and(|extract| cx.func.uses(extract).eq([vector, index]) && !cx.func.is_undef(index));
    let is_any = cx.func.is_undef(element) && (cx.func.is_undef(vector) || cx.never_poison(vector));
    if !is_outside && !is_same && !is_any {
        return None;
    }
    let rewrite = cx.commit(insert)?;
    let value = if is_outside { cx.func.undef(cx.func.ty(vector)) } else { vector };
    cx.replace(insert, &[value]);
    Some(rewrite)
}

/// The last of a chain of inserts that leaves no lane unknown.
pub fn inserts_to_build(cx: &mut Rewriter, insert: Inst) -> Option<Rewrite> {
    let [dst, vector, element] = cx.func.regs(insert);
    if !cx.only_user(dst).is_none_or(|user| cx.func.opcode(user) != G_INSERT_VECTOR_ELT) {
        return None;
    }
    // One value put into an undefined vector is a move already, and usually the start of a splat.
    let is_move = cx.func.is_undef(vector) && !cx.func.is_constant(element);
    if is_move || !cx.func.is_constant(vector) && !cx.func.has_one_use(vector) {
        return None;
    }
    cx.rebuild_from_scalars(insert)
}

/// A vector that is built from the lanes of another, in their order.
pub fn build_of_extracts(cx: &mut Rewriter, build: Inst) -> Option<Rewrite> {
    let func = &*cx.func;
    let source = func.reg(func.def_with(func.reg(build, 1), G_EXTRACT_VECTOR_ELT)?, 1);
    let is_in_place = |(lane, index): (Reg, u32)| {
        let extract = func.def_with(lane, G_EXTRACT_VECTOR_ELT);
        extract.is_some_and(|it| func.reg(it, 1) == source && lane_index(func, source, func.reg(it, 2)) == Some(index))
    };
    if func.ty(source) != func.ty(func.reg(build, 0)) || !func.uses(build).zip(0..).all(is_in_place) {
        return None;
    }
    let rewrite = cx.commit(build)?;
    cx.replace(build, &[source]);
    Some(rewrite)
}

/// Parts that fill a register stay where they are, or all their lanes would be live at once.
pub fn concat_of_builds(cx: &mut Rewriter, concat: Inst) -> Option<Rewrite> {
    if cx.func.ty(cx.func.reg(concat, 1)).bits() >= 128
        || !cx.func.uses(concat).all(|part| cx.is_disposable_build(part))
    {
        return None;
    }
    cx.rebuild_from_scalars(concat)
}
