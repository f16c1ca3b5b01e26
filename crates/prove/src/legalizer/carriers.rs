//! How registers carry a value of a type that is not legal. Each rewrite may assume this, and has to establish it.
//!
//! The lanes of the registers, in order, hold the value's lanes, and a wide one takes several. Bits and lanes that are
//! left over hold anything, and those lanes may be poison. A lane that carries a vector's `i1` is all ones or zero.

use gisel_mir::Type;
use gisel_mir::semantics::Lane;

use super::machine::{Value, variable};
use super::wide::{Number, Wide};
use super::wires::tidy;

fn is_mask(ty: Type) -> bool {
    ty.is_vector() && ty.lane_bits() == 1
}

/// The contents of as many of `registers` as it takes to carry `value`.
pub fn spread<'g>(value: &Value<'g>, ty: Type, registers: &mut impl Iterator<Item = Type>) -> Option<Vec<Value<'g>>> {
    let graph = value[0].poison.0.term().0.graph;
    let (mut contents, mut index, mut done) = (Vec::new(), 0, 0);
    while index < value.len() {
        let register = registers.next()?;
        let width = register.lane_bits();
        let lane = |_| {
            let Some(lane) = value.get(index) else {
                return Lane { bits: variable(graph, width), poison: variable(graph, 1) };
            };
            let len = width.min(ty.lane_bits() - done);
            let own = Wide::of(lane.bits.0.slice(done, len));
            let bits = match () {
                _ if len == width => own,
                _ if is_mask(ty) => own.sext(width),
                _ => join(&[own, variable(graph, width - len)]),
            };
            (index, done) = if done + len == ty.lane_bits() { (index + 1, 0) } else { (index, done + len) };
            Lane { bits, poison: lane.poison }
        };
        contents.push((0..register.lanes()).map(lane).collect());
    }
    Some(contents)
}

/// The value that the next of `registers` carry. A lane of a mask that has mixed bits counts as poison.
pub fn gather<'g>(ty: Type, registers: &mut impl Iterator<Item = Value<'g>>) -> Option<Value<'g>> {
    let mut lanes = registers.flatten();
    let lane = |_| {
        let Lane { bits: first, mut poison } = lanes.next()?;
        let mut pieces = vec![first];
        while pieces.iter().map(|piece| piece.width()).sum::<u32>() < ty.lane_bits() {
            let next = lanes.next()?;
            poison = poison | next.poison;
            pieces.push(next.bits);
        }
        if is_mask(ty) {
            poison = poison | is_mixed(first);
        }
        Some(Lane { bits: tidied(join(&pieces).zext(ty.lane_bits())), poison })
    };
    (0..ty.lanes()).map(lane).collect()
}

/// Neither all ones nor zero.
pub fn is_mixed(bits: Number) -> Number {
    tidied(bits).differs(tidied(bits.bit(0).sext(bits.width())))
}

/// The number that has these pieces, lowest first.
pub fn join<'g>(pieces: &[Number<'g>]) -> Number<'g> {
    let zero = pieces[0].constant(pieces.iter().map(|piece| piece.width()).sum(), 0);
    let (mut whole, mut place) = (zero, 0);
    for piece in pieces {
        whole = whole | piece.zext(zero.width()) << zero.number(place.into());
        place += piece.width();
    }
    whole
}

pub fn tidied(number: Number) -> Number {
    Wide::from_fn(number.width(), |low, len| tidy(number.0.slice(low, len)))
}
