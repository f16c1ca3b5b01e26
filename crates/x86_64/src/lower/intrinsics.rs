//! The `llvm.x86` intrinsics, which `td/intrinsics/` lists.

use gisel_legalize::Custom;
use gisel_mir::intrinsic::{self, Call};
use gisel_mir::{Builder, Inst, IntPredicate, Opcode, Operand, Reg, Type, Unsupported, operands, unsupported};

use super::avx512::{gathers, intrinsics as avx512, masks};
use crate::address::{Address, segment_of};
use crate::convention::VECTORS;
use crate::machine::Condition;
use crate::op::*;
use crate::tables::{Action, Encoding, INTRINSICS, memory_bytes};
use crate::{ISA, feature};

pub fn lower(b: &mut Builder, inst: Inst) -> Result<Custom, Unsupported> {
    let Call { action, results, mut arguments } = intrinsic::find(INTRINSICS, "llvm.x86.", b.func, inst)?;
    for argument in &mut arguments {
        if let Some(reg) = argument.as_reg() {
            *argument = b.cast(G_BITCAST, carrier(b.ty(reg)), reg).into();
        }
    }
    let regs: Vec<Reg> = arguments.iter().filter_map(Operand::as_reg).collect();
    let types: Vec<Type> = results.iter().map(|&result| carrier(b.ty(result))).collect();
    let bits = results.iter().chain(&regs).map(|&reg| b.ty(reg).bits()).max().unwrap_or(0);
    let needs_avx512 = match action {
        Action::Evex(opcode, ..)
        | Action::TwoMasks(opcode)
        | Action::Shift(opcode, _)
        | Action::Gather(opcode)
        | Action::Scatter(opcode) => Encoding::of(opcode).is_evex(),
        _ => false,
    };
    for (is_needed, feature, name) in [
        (bits >= 256 || matches!(action, Action::Gather(_)), feature::AVX, "AVX"),
        (bits == 512 || needs_avx512, feature::AVX512F, "AVX-512"),
        (bits == 512, feature::ZMM, "a \"min-legal-vector-width\" of 512"),
    ] {
        if is_needed && b.func.features & feature == 0 {
            return Err(unsupported!("the intrinsic {} without {name}", intrinsic::name_of(b.func, inst)));
        }
    }
    if let Action::Plain(opcode) | Action::Flag(opcode, _) = action
        && regs.iter().any(|&reg| segment_of(b.ty(reg)) != 0)
        && regs.iter().filter(|&&reg| b.ty(reg).is_pointer()).count() > memory_bytes(opcode).is_some().into()
    {
        return Err(unsupported!("the intrinsic {} in a segment", intrinsic::name_of(b.func, inst)));
    }
    let values = match action {
        Action::Plain(opcode) => instruction(b, opcode, &types, &arguments),
        Action::Swapped(opcode) => instruction(b, opcode, &types, operands![regs[1], regs[0]]),
        Action::Repeated(opcode) => instruction(b, opcode, &types, operands![regs[0], regs[0]]),
        Action::Bare(opcode) => instruction(b, opcode, &[], &[]),
        Action::Mmx(opcode, way) => vec![super::mmx::lower(b, opcode, way, types[0], &arguments)],
        Action::Extended(opcode) => {
            let extended = b.cast(G_ZEXT, Type::I64, regs[0]);
            instruction(b, opcode, &types, operands![extended, regs[1]])
        }
        Action::Field(opcode) => {
            let [length, position] = [2, 1].map(|back| constant(arguments[arguments.len() - back]));
            let field = b.int(Type::I64, position << 8 | length);
            let fields = b.build_vector(&[field; 2]);
            let second = regs.get(1).map_or(fields, |&inserted| b.shuffle(inserted, fields, &[0, 3]));
            instruction(b, opcode, &types, operands![regs[0], second])
        }
        Action::FirstLane(opcode) => {
            let first = b.value(opcode, types[0], &arguments);
            let merge = if types[0].lane_bits() == 32 { MOVSS } else { MOVSD };
            instruction(b, merge, &types, operands![regs[0], first])
        }
        Action::FusedFirstLane => {
            let [first, second, addend] = [0, 1, 2].map(|index| b.extract_lane(regs[index], 0));
            let mut lanes = vec![b.int(types[0].element(), 0); types[0].lanes() as usize];
            lanes[0] = b.value(G_FMA, types[0].element(), operands![first, second, addend]);
            vec![b.build_vector(&lanes)]
        }
        Action::TwoMasks(opcode) => {
            let both = instruction(b, opcode, &[Type::MASK; 2], &arguments);
            let both: Vec<Reg> = both.into_iter().map(|mask| masks::bits_in(b, mask)).collect();
            both.into_iter().map(|bits| avx512::mask_of_bits(b, types[0], bits)).collect()
        }
        Action::Shift(by_vector, by_constant) => match b.func.bits_of(regs[1]) {
            Some(count) => instruction(b, by_constant, &types, operands![regs[0], count.min(255) as i64]),
            None => {
                let count = b.value(MOVD, Type::I32.with_lanes(4), operands![regs[1]]);
                instruction(b, by_vector, &types, operands![regs[0], count])
            }
        },
        Action::Halves(opcode) => {
            let mut values = instruction(b, opcode, &[&[Type::I64], &types[..]].concat(), &arguments);
            let high = b.binary_imm(G_SHL, values.remove(1), 32);
            values[0] = b.or(values[0], high);
            values
        }
        Action::Flag(opcode, condition) => {
            let mut values = instruction(b, opcode, &types[..types.len() - 1], &arguments);
            values.push(flag(b, condition, types[types.len() - 1]));
            values
        }
        Action::FlagForIndex(opcode, condition) => {
            instruction(b, opcode, &[Type::I32], &arguments);
            vec![flag(b, condition, Type::I32)]
        }
        Action::ClearsVectors(opcode) => instruction(b, opcode, &[], &[Operand::clobbers(VECTORS)]),
        Action::Carry(opcode) => {
            let carry = b.icmp_imm(IntPredicate::Ne, regs[0], 0);
            let [value, carry] = b.values(opcode, [types[1], Type::I1], operands![regs[1], regs[2], carry]);
            vec![b.cast(G_ZEXT, Type::I8, carry), value]
        }
        Action::Compare(opcode, predicate) => {
            let (lhs, rhs) = (b.extract_lane(regs[0], 0), b.extract_lane(regs[1], 0));
            let holds = b.value(opcode, Type::I1, operands![predicate, lhs, rhs]);
            vec![b.cast(G_ZEXT, Type::I32, holds)]
        }
        Action::Evex(plain, controlled, roles) => {
            avx512::lower(b, [plain, controlled], roles, types.first().copied(), &arguments)
        }
        Action::VexOrEvex(vex, evex) => {
            instruction(b, if b.func.features & feature::AVX512VL != 0 { evex } else { vex }, &types, &arguments)
        }
        Action::AddMasks => {
            let [lhs, rhs] = [regs[0], regs[1]].map(|mask| avx512::bits_of_mask(b, mask));
            let sum = b.value(G_ADD, Type::I64, operands![lhs, rhs]);
            vec![avx512::mask_of_bits(b, types[0], sum)]
        }
        Action::TestMasks { inverts_first } => {
            let [lhs, rhs] = [regs[0], regs[1]].map(|mask| b.cast(G_BITCAST, Type::int(b.ty(mask).bits()), mask));
            let lhs = if inverts_first { b.binary_imm(G_XOR, lhs, -1) } else { lhs };
            let common = b.value(G_AND, b.ty(lhs), operands![lhs, rhs]);
            let is_empty = b.icmp_imm(IntPredicate::Eq, common, 0);
            vec![b.cast(G_ZEXT, Type::I32, is_empty)]
        }
        Action::RepeatMask => {
            let lane = b.cast(G_ZEXT, types[0].element(), regs[0]);
            vec![b.build_vector(&vec![lane; types[0].lanes() as usize])]
        }
        Action::Keys(opcode) => {
            let zero = b.int(Type::I32, 0);
            match regs[..] {
                [rights] => instruction(b, opcode, &[], operands![rights, zero, zero]),
                _ => instruction(b, opcode, &[Type::I32; 2], operands![zero]),
            }
        }
        Action::OnStack(opcode) => {
            // Nothing may be kept below the stack pointer, and the unwinder cannot count from it.
            (b.func.frame.has_calls, b.func.frame.needs_frame_pointer) = (true, true);
            instruction(b, opcode, &types, &arguments)
        }
        Action::Gather(opcode) => {
            let at = gathers::addresses(b, regs[1], regs[2], constant(arguments[4]));
            vec![gathers::gather(b, opcode, at, regs[0], regs[3])]
        }
        Action::Scatter(opcode) => {
            let at = gathers::addresses(b, regs[0], regs[2], constant(arguments[4]));
            gathers::scatter(b, opcode, at, regs[3], regs[1]);
            Vec::new()
        }
    };
    for (result, value) in results.into_iter().zip(values) {
        let is_short_float = b.ty(value) != b.ty(result) && b.ty(result).is_float();
        b.inst(if is_short_float { G_BITCAST } else { COPY }, &[result], operands![value]);
    }
    Ok(Custom::Replaced)
}

/// No register holds a vector of 16-bit floats as such.
fn carrier(ty: Type) -> Type {
    if ty.is_float() && ty.lane_bits() == 16 { ty.as_int() } else { ty }
}

/// A pointer among the arguments becomes a memory operand, unless the instruction takes a register there.
pub fn instruction(b: &mut Builder, opcode: Opcode, types: &[Type], arguments: &[Operand]) -> Vec<Reg> {
    let mut inputs = Vec::new();
    for &argument in arguments {
        let takes_register =
            ISA.desc(opcode).shape.inputs().as_bytes().get(inputs.len()).is_some_and(u8::is_ascii_digit);
        match argument.as_reg().filter(|&reg| b.ty(reg).is_pointer() && !takes_register) {
            Some(pointer) => inputs.extend(Address::of_pointer(b.func, pointer).operands()),
            None => inputs.push(argument),
        }
    }
    let values: Vec<Reg> = types.iter().map(|&ty| b.func.new_reg(ty)).collect();
    b.inst(opcode, &values, &inputs);
    values
}

fn flag(b: &mut Builder, condition: Condition, ty: Type) -> Reg {
    let holds = b.value(SETCC, Type::I1, operands![condition]);
    b.cast(G_ZEXT, ty, holds)
}

fn constant(argument: Operand) -> i64 {
    argument.as_imm().expect("the signature asks for a constant")
}
