//! What variables hold that nothing writes.

use gisel_mir::module::{DataTarget, Variable};
use gisel_mir::{Anchor, Function, Reg, Type};
use smallvec::SmallVec;

use super::{Base, Place};
use crate::bits::is_regular;
use crate::program::View;

/// The variable that `place` lies in, and where.
fn locate<'a>(view: View<'a>, place: &Place) -> Option<(&'a Variable, u64)> {
    let Base::Anchor(Anchor::Symbol(symbol)) = place.base else { return None };
    let variable = view.constant(symbol)?;
    Some((variable, u64::try_from(place.offset).ok().filter(|&start| start < variable.size)?))
}

/// The value that a load of `place` gives.
pub fn read(func: &mut Function, view: View, place: &Place, ty: Type) -> Option<Reg> {
    let (variable, start) = locate(view, place).filter(|_| is_regular(ty))?;
    let end = Some(start + place.size).filter(|&end| end <= variable.size)?;
    let first = variable.references.partition_point(|it| it.offset + u64::from(it.size) <= start);
    if let Some(reference) = variable.references.get(first).filter(|reference| reference.offset < end) {
        let DataTarget::Symbol(symbol) = reference.target else { return None };
        let is_pointer =
            ty == Type::PTR && (reference.offset, reference.size) == (start, 8) && reference.base.is_none();
        let is_plain = !reference.allows_stub && view.module()[symbol].thread_local.is_none();
        // Any code model's relocations reach this far from a symbol.
        let offset = i32::try_from(reference.addend).ok().filter(|offset| (0..1 << 20).contains(offset))?;
        return (is_pointer && is_plain).then(|| func.const_address(Anchor::Symbol(symbol), offset));
    }
    let width = u64::from(ty.element().bytes());
    let byte = |at: u64| u128::from(variable.bytes.get(at as usize).copied().unwrap_or(0));
    let lane = |at: u64| func.const_bits(ty.element(), (0..width).map(|index| byte(at + index) << (8 * index)).sum());
    let lanes: SmallVec<[Reg; 16]> = (start..end).step_by(width as usize).map(lane).collect();
    if ty.is_vector() { func.const_vector(&lanes) } else { Some(lanes[0]) }
}

/// The bytes from `address` to the end of its constant variable.
pub fn bytes_at(func: &Function, view: View, address: Reg) -> Option<impl Iterator<Item = u8> + Clone> {
    let (Anchor::Symbol(symbol), offset) = func.address_of(address)? else { return None };
    let variable = view.constant(symbol).filter(|variable| variable.references.is_empty())?;
    let places = u64::try_from(offset).ok()?..variable.size;
    Some(places.map(|at| variable.bytes.get(at as usize).copied().unwrap_or(0)))
}
