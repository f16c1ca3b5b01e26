//! The values that the interpreter computes with.

use std::fmt;

use super::Partial;
use crate::semantics::{Bv, Domain, Lane};
use crate::{Type, low_mask};

/// A scalar or vector. A lane that may be poison counts as poison.
#[derive(Clone, Default)]
pub struct Value(pub(super) Vec<Lane<Partial>>);

pub(super) fn lane(bits: Partial, is_poison: bool) -> Lane<Partial> {
    Lane { bits: Bv(bits), poison: Bv(bits).truth(is_poison) }
}

pub(super) fn is_poison(lane: Lane<Partial>) -> bool {
    lane.poison.0.exact() != Some(0)
}

/// The bits of a lane that is fully defined.
pub(super) fn exact(lane: Lane<Partial>) -> Option<u128> {
    lane.bits.0.exact().filter(|_| !is_poison(lane))
}

/// Whether `actual` is one of the values that `allowed` stands for. Bits beyond the narrower do not count.
pub(super) fn lane_allows(allowed: Lane<Partial>, actual: Lane<Partial>) -> bool {
    let (wanted, found) = (allowed.bits.0, actual.bits.0);
    let fixed = !wanted.unknown() & low_mask(wanted.width().min(found.width()));
    is_poison(allowed) || !is_poison(actual) && ((wanted.ones() ^ found.ones()) | found.unknown()) & fixed == 0
}

impl Value {
    /// Each lane is its bits, or `None` for poison.
    pub fn new(width: u32, lanes: impl IntoIterator<Item = Option<u128>>) -> Value {
        Value(lanes.into_iter().map(|bits| lane(Partial::new(width, bits.unwrap_or(0), 0), bits.is_none())).collect())
    }

    /// A scalar, or a vector with equal lanes.
    pub fn splat(ty: Type, bits: u128) -> Value {
        Value::new(ty.lane_bits(), vec![Some(bits); ty.lanes() as usize])
    }

    /// The bits of each lane; `None` where it is poison or left to choice.
    pub fn lanes(&self) -> Vec<Option<u128>> {
        self.0.iter().map(|&lane| exact(lane)).collect()
    }

    pub(super) fn allows(&self, actual: &Value) -> bool {
        self.0.len() <= actual.0.len() && self.0.iter().zip(&actual.0).all(|(&mine, &other)| lane_allows(mine, other))
    }

    /// The same bits, lowest first, as `count` lanes of `width` bits. Bits past the end are zero.
    pub(super) fn regrouped(&self, width: u32, count: u32) -> Value {
        let own_width = self.0.first().map_or(1, |lane| lane.bits.width());
        let gather = |index: u32| {
            let (mut ones, mut unknown, mut poison, mut filled) = (0, 0, false, 0);
            while filled < width {
                let position = index * width + filled;
                let Some(&source) = self.0.get((position / own_width) as usize) else { break };
                ones |= source.bits.0.ones() >> (position % own_width) << filled;
                unknown |= source.bits.0.unknown() >> (position % own_width) << filled;
                poison |= is_poison(source);
                filled += own_width - position % own_width;
            }
            lane(Partial::new(width, ones, unknown), poison)
        };
        Value((0..count).map(gather).collect())
    }
}

impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let show = |&lane: &Lane<Partial>| match (is_poison(lane), lane.bits.0.ones(), lane.bits.0.unknown()) {
            (true, ..) => "poison".into(),
            (_, ones, 0) => format!("{ones:#x}"),
            (_, ones, unknown) => format!("{ones:#x} with any bits in {unknown:#x}"),
        };
        let lanes = self.0.iter().map(show).collect::<Vec<String>>().join(", ");
        if self.0.len() == 1 { f.write_str(&lanes) } else { write!(f, "<{lanes}>") }
    }
}
