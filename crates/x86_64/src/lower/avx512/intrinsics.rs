//! The intrinsics that take or give masks, or choose their rounding.

use gisel_mir::{Builder, Constraint, Opcode, Operand, Reg, Type, low_mask, operands};

use crate::ISA;
use crate::lower::intrinsics::instruction;
use crate::machine::{Control, PASSING_MASK};
use crate::op::*;

/// In a rounding argument, the bit that suppresses exceptions.
const NO_EXCEPTIONS: i64 = 8;

/// An integer or a vector of `i1` as an `i64`, whose other bits are undefined.
pub fn bits_of_mask(b: &mut Builder, mask: Reg) -> Reg {
    let integer = b.cast(G_BITCAST, Type::int(b.ty(mask).bits()), mask);
    b.resize(G_ANYEXT, Type::I64, integer)
}

pub fn mask_of_bits(b: &mut Builder, ty: Type, bits: Reg) -> Reg {
    let integer = b.resize(G_ANYEXT, Type::int(ty.bits()), bits);
    b.cast(G_BITCAST, ty, integer)
}

/// Builds a [`crate::tables::Action::Evex`].
pub fn lower(
    b: &mut Builder,
    [plain, controlled]: [Opcode; 2],
    roles: &str,
    result: Option<Type>,
    arguments: &[Operand],
) -> Vec<Reg> {
    let (mut inputs, mut others, mut mask, mut control) = (Vec::new(), None, None, Control::default());
    for (role, &argument) in roles.chars().zip(arguments) {
        match (role, argument) {
            ('p', _) => others = Some(argument),
            ('k' | 'K', Operand::Reg(reg, _)) if b.func.bits_of(reg) == Some(low_mask(b.ty(reg).lane_bits())) => {}
            ('k' | 'K', Operand::Reg(reg, _)) => {
                (mask, control) = (Some(bits_of_mask(b, reg)), control.with_mask(PASSING_MASK));
                control = if role == 'K' { control.zeroing() } else { control };
            }
            ('r' | 's', Operand::Imm(mode)) if mode & NO_EXCEPTIONS == 0 => {}
            ('r', Operand::Imm(mode)) => control = control.rounding(mode as u8 & 3),
            ('s', _) => control = control.quiet(),
            ('S', _) => {
                control = control.quiet();
                inputs.push(('z', argument));
            }
            _ => inputs.push((role, argument)),
        }
    }
    inputs.sort_by_key(|input| input.0);
    let mut inputs: Vec<Operand> = inputs.into_iter().map(|input| input.1).collect();
    let is_mask = |ty: Type| ty.lane_bits() == 1;
    let types: Vec<Type> = result.into_iter().map(|ty| if is_mask(ty) { Type::I64 } else { ty }).collect();

    let opcode = if control == Control::default() { plain } else { controlled };
    if opcode != plain {
        let is_tied = |opcode| matches!(ISA.desc(opcode).constraints.first(), Some(Constraint::Tied(_)));
        if is_tied(controlled) && !is_tied(plain) {
            inputs.insert(0, others.filter(|_| mask.is_some()).unwrap_or_else(|| b.func.undef(types[0]).into()));
        }
        let mask = mask.unwrap_or_else(|| b.func.undef(Type::I64));
        inputs.extend_from_slice(operands![mask, i64::from(control.0)]);
    }
    let values = instruction(b, opcode, &types, &inputs);
    match result.filter(|&ty| is_mask(ty)) {
        Some(ty) => vec![mask_of_bits(b, ty, values[0])],
        None => values,
    }
}
