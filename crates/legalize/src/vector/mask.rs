//! Vectors of `i1`, carried as masks: integer vectors whose lanes are all ones or zero.
//!
//! A mask is as wide as the operands of the comparison that made it, and changes width only where a user needs that.

use gisel_mir::op::*;
use gisel_mir::{IntPredicate, Type};

use super::convert::repeat_lanes;
use crate::bitcast::{pack, unpack};
use crate::layout::{LIMB_BITS, Layout};
use crate::{Op, Val, Values};
use crate::{float, integer};

/// How many definitions are searched for a comparison.
const SEARCH_DEPTH: u32 = 4;

/// The width that fills a 128-bit register.
pub(super) fn natural_width(lanes: u32) -> u32 {
    (128 / lanes.next_power_of_two()).clamp(8, 64)
}

/// The width that the mask of `value` has, or will likely have once its definition is reached.
pub(crate) fn likely_width(value: Val) -> u32 {
    known_width(value, SEARCH_DEPTH).unwrap_or_else(|| natural_width(value.lanes()))
}

fn known_width(value: Val, depth: u32) -> Option<u32> {
    if value.has_parts() && !value.is_constant() {
        return Some(value.part(0).lane_bits());
    }
    let (cx, func) = (value.cx, value.cx.func());
    let def = func.def(value.reg).filter(|_| depth > 0)?;
    func.uses(def).take(3).map(|reg| cx.val(reg)).find_map(|input| match input.layout() {
        Layout::Mask => known_width(input, depth - 1),
        _ => cx.vector_part(input.ty()).filter(|_| input.lanes() == value.lanes()).map(Type::lane_bits),
    })
}

/// The narrowest width among these `<N x i1>` values. Constants can have any.
pub(super) fn common_width<'a>(values: impl Iterator<Item = Val<'a>> + Clone) -> u32 {
    let lanes = values.clone().map(Val::lanes).max().unwrap_or(1);
    values.filter(|value| !value.is_constant()).map(likely_width).min().unwrap_or_else(|| natural_width(lanes))
}

impl<'a> Val<'a> {
    /// This `<N x i1>` as a mask with lanes of `bits` bits.
    pub(crate) fn mask(self, bits: u32) -> Val<'a> {
        if self.is_constant() {
            return self.cx.vector(&self.each_lane().map(|lane| lane.signed(bits)).collect::<Values>());
        }
        let mut mask = self.part(0);
        if mask.lane_bits() != bits
            && let Some(remade) = origin(mask).and_then(|origin| native_mask(origin, mask.ty().with_int_lanes(bits)))
        {
            return remade;
        }
        while mask.lane_bits() > bits {
            mask = narrow(mask);
        }
        match mask.cx.handles(G_SEXT, mask.ty().with_int_lanes(bits)) || mask.layout() == Layout::Scalars {
            true => mask.signed(bits),
            false => repeat_lanes(mask, bits),
        }
    }

    /// The `<N x i1>` that this mask carries.
    pub(super) fn as_conditions(self) -> Val<'a> {
        self.cx.assemble(self.ty().with_int_lanes(1), &[self])
    }
}

/// The bits that the target made a mask from.
fn origin(mask: Val) -> Option<Val> {
    let cx = mask.cx;
    if !cx.env.lowering.takes_mask_bits(&cx.func(), mask.ty()) {
        return None;
    }
    cx.with_builder(|b| cx.env.lowering.origin_of_mask(b, mask.reg)).map(|bits| cx.val(bits))
}

/// Logic on the bits that the masks were made from.
fn on_origins<'a>(op: &Op<'a>, lane_bits: u32) -> Option<Val<'a>> {
    let ty = op.ty().with_int_lanes(lane_bits);
    if !op.cx.env.lowering.takes_mask_bits(&op.cx.func(), ty) {
        return None;
    }
    let bits_of = |value: Val<'a>| match value.is_constant() {
        true => Some(to_bits(value).signed(LIMB_BITS)),
        false => origin(value.part(0)),
    };
    let (first, second) = (bits_of(op.arg(0))?, bits_of(op.arg(1))?);
    native_mask(first.binary(op.opcode, second), ty).map(Val::as_conditions)
}

/// The target's own way to give each lane of `ty` a bit.
fn native_mask(bits: Val, ty: Type) -> Option<Val> {
    let (cx, lowering) = (bits.cx, bits.cx.env.lowering);
    if !lowering.takes_mask_bits(&cx.func(), ty) {
        return None;
    }
    let bits = bits.low(LIMB_BITS);
    cx.with_builder(|b| lowering.mask_from_bits(b, ty, bits.reg)).map(|mask| cx.val(mask))
}

/// Halves lanes whose values fit in the half as signed numbers, as those of a mask do.
pub(super) fn narrow(mask: Val) -> Val {
    let cx = mask.cx;
    let packed = cx.vector_part(mask.ty()).and_then(|_| {
        let pack =
            |pair: &[Val]| cx.with_builder(|b| cx.env.lowering.pack_masks(b, pair[0].reg, pair[pair.len() - 1].reg));
        mask.parts().chunks(2).map(|pair| pack(pair).map(|reg| cx.val(reg))).collect::<Option<Values>>()
    });
    packed.map_or_else(|| mask.low(mask.lane_bits() / 2), |parts| cx.concat(&parts, mask.lanes()))
}

/// Rewrites an operation that treats each lane alike, with `<N x i1>` among its types.
pub(super) fn rewrite<'a>(op: &Op<'a>) -> Option<Values<'a>> {
    let (cx, ty, first) = (op.cx, op.ty(), op.arg(0));
    let is_mask = |ty: Type| cx.layout(ty) == Layout::Mask;
    let in_registers = |ty: Type| cx.vector_part(ty).is_some();
    let on_masks = |op: &Op<'a>, bits| {
        let ty = |ty: Type| if is_mask(ty) { ty.with_int_lanes(bits) } else { ty };
        let value = |value: Val<'a>| if is_mask(value.ty()) { value.mask(bits) } else { value };
        let result = Op { flags: Default::default(), ..op.map(ty, value) }.value();
        if is_mask(op.ty()) { result.as_conditions() } else { result }
    };
    let shared_width = || common_width(op.values().filter(|value| is_mask(value.ty())));
    let value = match op.opcode {
        G_FCMP if in_registers(first.ty()) => float::lower(op).unwrap_or_else(|| on_masks(op, first.lane_bits())),
        G_ICMP if in_registers(first.ty()) => on_masks(op, first.lane_bits()),
        G_SELECT if in_registers(ty) => on_masks(op, ty.lane_bits()),
        G_SELECT if is_mask(ty) => on_masks(op, shared_width()),
        G_ICMP if is_mask(first.ty()) => on_masks(op, shared_width()),
        G_AND | G_OR | G_XOR => on_origins(op, shared_width()).unwrap_or_else(|| on_masks(op, shared_width())),
        G_ADD | G_SUB => first ^ op.arg(1),
        G_MUL => first & op.arg(1),
        G_SEXT | G_ANYEXT if in_registers(ty) => first.mask(ty.lane_bits()),
        G_ZEXT if in_registers(ty) => first.mask(ty.lane_bits()) & 1,
        G_TRUNC if in_registers(first.ty()) => (-(first & 1)).as_conditions(),
        G_SITOFP if in_registers(ty) => first.signed(ty.lane_bits()).cast(G_SITOFP, ty),
        G_UITOFP if in_registers(ty) => first.unsigned(ty.lane_bits()).cast(G_SITOFP, ty),
        G_IS_FPCLASS if in_registers(first.ty()) => float::lower(op)?,
        G_UADDO | G_USUBO | G_SADDO | G_SSUBO if in_registers(ty) => return integer::lower(op),
        _ => return None,
    };
    Some(value.into())
}

/// The constant whose lanes, of `bits` bits, each have the bit of their own number modulo `bits`.
fn lane_weights(model: Val) -> Val {
    let weight = |lane: u32| model.cx.bits(model.ty().element(), 1 << (lane % model.lane_bits()));
    model.cx.vector(&(0..model.lanes()).map(weight).collect::<Values>())
}

/// The target's own way to take a bit from each lane.
pub(super) fn native_bits(conditions: Val) -> Option<Val> {
    let cx = conditions.cx;
    let mut mask = conditions.mask(likely_width(conditions));
    cx.vector_part(mask.ty())?;
    if let Some(bits) = origin(mask) {
        return Some(bits.low(mask.lanes()));
    }
    // Vector units seldom have the instruction for 16-bit lanes.
    while mask.lane_bits() == 16 || mask.lane_bits() > 8 && mask.parts().len() > 1 {
        mask = narrow(mask);
    }
    let bits = |part: Val| Some(cx.val(cx.with_builder(|b| cx.env.lowering.mask_bits(b, part.reg))?).low(part.lanes()));
    Some(pack(&mask.parts().into_iter().map(bits).collect::<Option<Values>>()?).low(mask.lanes()))
}

pub(crate) fn to_bits<'a>(conditions: Val<'a>) -> Val<'a> {
    let by_sums = || {
        let mask = conditions.mask(likely_width(conditions));
        let (weighted, group) = (mask & lane_weights(mask), mask.lane_bits());
        let sum = |start| {
            let lanes = group.min(mask.lanes() - start);
            weighted.subvector(start, lanes).reduce(G_VECREDUCE_ADD).low(lanes)
        };
        pack(&(0..mask.lanes()).step_by(group as usize).map(sum).collect::<Values>())
    };
    if conditions.is_constant() {
        return pack(&conditions.each_lane().collect::<Values>());
    }
    native_bits(conditions).unwrap_or_else(by_sums)
}

/// Gives each lane the word that holds its bit, and tests that.
pub(crate) fn from_bits<'a>(bits: Val<'a>, ty: Type) -> Val<'a> {
    let mut widths = [8, 16, 32, 64].into_iter();
    if let Some(mask) = widths.find_map(|width| native_mask(bits, ty.with_int_lanes(width))) {
        return mask.as_conditions();
    }
    let (cx, width) = (bits.cx, natural_width(ty.lanes()).min(32));
    let words = cx.vector(&unpack(bits.low(ty.lanes().next_multiple_of(width)), width));
    let sources: Vec<i32> = (0..ty.lanes()).map(|lane| (lane / width) as i32).collect();
    let spread = if words.lanes() == 1 { words.splat(ty.lanes()) } else { words.shuffle(words, &sources) };
    let weights = lane_weights(spread);
    (spread & weights).cmp(IntPredicate::Eq, weights)
}
