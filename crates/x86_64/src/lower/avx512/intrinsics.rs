//! The intrinsics that take or give masks, or choose their rounding.

use gisel_mir::{Builder, Constraint, Opcode, Operand, Reg, Type, low_mask, operands};

use super::masks;
use crate::ISA;
use crate::lower::intrinsics::instruction;
use crate::machine::Control;
use crate::op::*;
use crate::tables::{Kind, Syntax};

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
            ('p', _) => others = argument.as_reg(),
            ('k' | 'K', Operand::Reg(reg, _)) if b.func.bits_of(reg) == Some(low_mask(b.ty(reg).lane_bits())) => {}
            ('k' | 'K', Operand::Reg(reg, _)) => {
                (mask, control) = (Some(masks::in_register(b, reg)), control.with_mask(Control::MASKED.mask()));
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
    let gives_mask = Syntax::of(plain).operands().first().is_some_and(|slot| slot.kind == Kind::Mask);
    let types: Vec<Type> = result.into_iter().map(|ty| if gives_mask { Type::MASK } else { ty }).collect();

    let opcode = if control == Control::default() { plain } else { controlled };
    if opcode != plain {
        let is_tied = |opcode| matches!(ISA.desc(opcode).constraints.first(), Some(Constraint::Tied(_)));
        if is_tied(controlled) && !is_tied(plain) {
            let merged = others.filter(|_| mask.is_some()).map(|others| masks::merging(b, others));
            if merged.is_some_and(|(_, merging)| merging.zeroes()) {
                control = control.zeroing();
            }
            inputs.insert(0, merged.map_or_else(|| b.func.undef(types[0]), |merged| merged.0).into());
        }
        let mask = mask.unwrap_or_else(|| b.func.undef(Type::MASK));
        inputs.extend_from_slice(operands![mask, control]);
    }
    let values = instruction(b, opcode, &types, &inputs);
    let Some(ty) = result.filter(|_| gives_mask) else { return values };
    let bits = masks::bits_in(b, values[0]);
    vec![mask_of_bits(b, ty, bits)]
}
