//! Finds bit-field instructions among shifts, masks and extensions.

use gisel_codegen::select::Selector;
use gisel_mir::op::*;
use gisel_mir::{Function, Opcode, Operand, Reg, low_mask};

use super::operands::{extension, left_shift};

/// `width` bits, which are taken from `start` in the source or put at `start` in the result.
#[derive(Clone, Copy)]
struct Field {
    source: Reg,
    start: u32,
    width: u32,
}

impl Field {
    fn operands(self) -> [Operand; 3] {
        [self.source.into(), i64::from(self.start).into(), i64::from(self.width).into()]
    }
}

/// The other operand of an `and` with a constant, and that constant.
fn masked(func: &Function, reg: Reg) -> Option<(Reg, u64)> {
    let def = func.def_with(reg, G_AND)?;
    Some((func.reg(def, 1), func.bits_of(func.reg(def, 2))? as u64))
}

/// The start and the width of a mask that is one run of ones.
fn run_of(mask: u64) -> Option<(u32, u32)> {
    let (start, width) = (mask.trailing_zeros(), mask.count_ones());
    (mask != 0 && start + width + mask.leading_zeros() == 64).then_some((start, width))
}

fn right_shift(func: &Function, reg: Reg, opcode: Opcode) -> Option<(Reg, u32)> {
    let def = func.def_with(reg, opcode)?;
    let amount = func.bits_of(func.reg(def, 2)).filter(|&amount| amount < func.ty(reg).bits().into())?;
    Some((func.reg(def, 1), amount as u32))
}

fn placed_field(func: &Function, reg: Reg, is_signed: bool) -> Option<Field> {
    if let Some((shifted, start)) = left_shift(func, reg) {
        let (source, width, _) = extension(func, shifted).filter(|found| found.2 == is_signed)?;
        return Some(Field { source, start: start as u32, width: width.min(func.ty(reg).bits() - start as u32) });
    }
    let (shifted, mask) = masked(func, reg).filter(|&(shifted, _)| !is_signed && func.has_one_use(shifted))?;
    let (source, amount) = left_shift(func, shifted)?;
    let (start, width) = run_of(mask >> amount << amount).filter(|run| run.0 == amount as u32)?;
    Some(Field { source, start, width })
}

fn taken_field(func: &Function, reg: Reg, is_signed: bool) -> Option<Field> {
    let (bits, def) = (func.ty(reg).bits(), func.def(reg)?);
    let (whole, shift) = if is_signed { (G_SBFX, G_ASHR) } else { (G_UBFX, G_LSHR) };
    let field = if func.opcode(def) == whole {
        let number = |index| u8::try_from(func.bits_of(func.reg(def, index))?).ok().map(u32::from);
        Field { source: func.reg(def, 1), start: number(2)?, width: number(3)? }
    } else if let Some((shifted, start)) = right_shift(func, reg, shift) {
        match left_shift(func, shifted) {
            Some((source, up)) => Field { source, start: start.checked_sub(up as u32)?, width: bits - start },
            None => {
                let (source, end, _) = extension(func, shifted).filter(|found| found.2 == is_signed)?;
                Field { source, start, width: end.checked_sub(start)? }
            }
        }
    } else {
        let (shifted, width, _) = extension(func, reg).filter(|found| found.2 == is_signed)?;
        let (source, start) = right_shift(func, shifted, G_LSHR)?;
        Field { source, start, width }
    };
    (field.width > 0 && field.start + field.width <= bits).then_some(field)
}

pub fn placed<const IS_SIGNED: bool>(s: &mut Selector, reg: Reg) -> Option<[Operand; 3]> {
    placed_field(s.func, reg, IS_SIGNED).map(Field::operands)
}

pub fn taken<const IS_SIGNED: bool>(s: &mut Selector, reg: Reg) -> Option<[Operand; 3]> {
    taken_field(s.func, reg, IS_SIGNED).map(Field::operands)
}

/// An `or` of a field, which `find` gives with its place in the result, and a value that is cleared just there.
fn insertion(func: &Function, reg: Reg, find: impl Fn(Reg) -> Option<(Field, u32)>) -> Option<[Operand; 4]> {
    let [_, first, second] = func.regs(func.def(reg)?);
    [(first, second), (second, first)].into_iter().find_map(|(cleared, inserted)| {
        let (kept, mask) = masked(func, cleared).filter(|_| func.has_one_use(cleared))?;
        let (field, place) = find(inserted)?;
        let [source, start, width] = field.operands();
        (run_of(!mask & low_mask(func.ty(reg).bits()) as u64)? == (place, field.width)).then_some([
            kept.into(),
            source,
            start,
            width,
        ])
    })
}

pub fn inserted(s: &mut Selector, reg: Reg) -> Option<[Operand; 4]> {
    insertion(s.func, reg, |inserted| placed_field(s.func, inserted, false).map(|field| (field, field.start)))
}

pub fn inserted_low(s: &mut Selector, reg: Reg) -> Option<[Operand; 4]> {
    let low = |reg| {
        extension(s.func, reg).filter(|found| !found.2).map(|(source, width, _)| Field { source, start: 0, width })
    };
    insertion(s.func, reg, |inserted| Some((taken_field(s.func, inserted, false).or_else(|| low(inserted))?, 0)))
}
