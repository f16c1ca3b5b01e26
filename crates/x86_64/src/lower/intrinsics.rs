//! The `llvm.x86` intrinsics: those that `td/intrinsics.td` lists, and those that generic instructions can do.

use gisel_codegen::legalize::Custom;
use gisel_mir::*;

use super::vector::retype;
use crate::address::Address;
use crate::op::*;
use crate::tables::{self, Shape};

pub fn lower(b: &mut Builder, inst: Inst) -> Result<Custom, Unsupported> {
    let Some(&Operand::Name(name)) = b.func.inputs(inst).first() else { return Ok(Custom::Declined) };
    let (name, results) = (b.func.name(name).to_owned(), b.func.defs(inst).collect::<Vec<_>>());
    let arguments = b.func.inputs(inst)[1..].to_vec();
    let stem = name.strip_prefix("llvm.x86.").unwrap_or("");
    let values = one_instruction(b, stem, &results, &arguments).or_else(|| generic(b, stem, &results, &arguments));
    let values = values.filter(|values| values.len() == results.len());
    for (result, value) in results.into_iter().zip(values.ok_or_else(|| unsupported!("the intrinsic {name}"))?) {
        b.inst(COPY, &[result], operands![value]);
    }
    Ok(Custom::Replaced)
}

fn number(func: &Function, operand: Operand) -> Option<i64> {
    operand.as_imm().or_else(|| Some(func.bits_of(operand.as_reg()?)? as i64))
}

fn one_instruction(b: &mut Builder, name: &str, results: &[Reg], arguments: &[Operand]) -> Option<Vec<Reg>> {
    let (opcode, shape, kinds) = tables::intrinsic(name)?;
    let mut types: Vec<Type> = results.iter().map(|&result| b.ty(result)).collect();
    let arguments = match (shape, arguments) {
        (Shape::Swapped, &[first, second]) => vec![second, first],
        (Shape::Repeated, &[only]) => vec![only, only],
        (Shape::Shift, &[vector, count]) => match number(b.func, count) {
            Some(count) => vec![vector, count.min(255).into()],
            None => {
                let count = b.value(MOVD, Type::I32.with_lanes(4), &[count]);
                return one_instruction(b, &name.replace("i.", "."), results, operands![vector, count]);
            }
        },
        _ => arguments.to_vec(),
    };
    let (def_count, kinds) = kinds.split_once('=').map(|(defs, inputs)| (defs.len(), inputs))?;
    let mut inputs = Vec::new();
    for (kind, &argument) in kinds.chars().zip(&arguments).filter(|_| kinds.len() == arguments.len()) {
        match kind {
            'i' => inputs.push(number(b.func, argument)?.into()),
            'm' => inputs.extend(Address::at(argument.as_reg()?).operands()),
            _ => inputs.push(argument.as_reg().filter(|&reg| fits_register(b.func, reg))?.into()),
        }
    }
    Some(()).filter(|()| kinds.len() == arguments.len() && results.iter().all(|&reg| fits_register(b.func, reg)))?;
    match shape {
        Shape::Halves => types = vec![Type::I64; def_count],
        Shape::Flag(_) => types.resize(def_count, Type::I32),
        _ => Some(()).filter(|()| types.len() == def_count)?,
    }
    let mut values: Vec<Reg> = types.into_iter().map(|ty| b.func.new_reg(ty)).collect();
    b.inst(opcode, &values, &inputs);
    match shape {
        Shape::Halves => {
            let high = b.binary_imm(G_SHL, values.remove(1), 32);
            values[0] = b.or(values[0], high);
        }
        Shape::Flag(condition) => {
            let holds = b.value(SETCC, Type::I1, operands![condition]);
            values.truncate(results.len().checked_sub(1)?);
            values.push(b.cast(G_ZEXT, Type::I32, holds));
        }
        _ => {}
    }
    Some(values)
}

fn fits_register(func: &Function, reg: Reg) -> bool {
    let ty = func.ty(reg);
    !ty.is_vector() || ty.bits() == 128 || ty.bits() == 256 && func.features & crate::feature::AVX != 0
}

fn generic(b: &mut Builder, name: &str, results: &[Reg], arguments: &[Operand]) -> Option<Vec<Reg>> {
    let regs: Vec<Reg> = arguments.iter().filter_map(Operand::as_reg).collect();
    match (name.split('.').collect::<Vec<_>>().as_slice(), &regs[..]) {
        ([kind @ ("addcarry" | "subborrow"), _], &[carry, lhs, rhs]) => {
            let (carry, opcode) =
                (b.icmp_imm(IntPredicate::Ne, carry, 0), if *kind == "addcarry" { G_UADDE } else { G_USUBE });
            let [value, carry] = b.values(opcode, [b.ty(lhs), Type::I1], operands![lhs, rhs, carry]);
            Some(vec![b.cast(G_ZEXT, Type::I8, carry), value])
        }
        (["sse" | "sse2", test, "ss" | "sd"], &[lhs, rhs]) => {
            use FloatPredicate::*;
            let predicates = [("eq", Oeq), ("neq", Une), ("lt", Olt), ("le", Ole), ("gt", Ogt), ("ge", Oge)];
            let test = test.trim_start_matches('u').strip_prefix("comi")?;
            let (lhs, rhs) = (b.extract_lane(lhs, 0), b.extract_lane(rhs, 0));
            let holds = b.fcmp(predicates.iter().find(|entry| entry.0 == test)?.1, lhs, rhs);
            Some(vec![b.cast(G_ZEXT, Type::I32, holds)])
        }
        (["avx2", "gather", ..], &[others, base, indices, mask, ..]) => {
            let scale = number(b.func, *arguments.last()?)?;
            Some(vec![gather(b, b.ty(*results.first()?), [others, base, indices, mask], scale)])
        }
        _ => None,
    }
}

/// Lanes that are masked off load from a local, so that no branch is needed.
fn gather(b: &mut Builder, ty: Type, [others, base, indices, mask]: [Reg; 4], scale: i64) -> Reg {
    let (harmless, signs) = (b.func.new_temporary(8, Align::of(8)), retype(b, ty.as_int(), mask));
    let lane = |index: u32| {
        if index >= b.ty(indices).lanes() {
            return b.int(ty.element(), 0);
        }
        let [other, sign, offset] = [others, signs, indices].map(|vector| b.extract_lane(vector, index));
        let (is_wanted, offset) = (b.icmp_imm(IntPredicate::Slt, sign, 0), b.resize(G_SEXT, Type::I64, offset));
        let offset = b.binary_imm(G_MUL, offset, scale);
        let address = b.ptr_add(base, offset);
        let address = b.select(is_wanted, address, harmless);
        let loaded = b.load(ty.element(), address, MemAccess::new(ty.element(), Align::ONE));
        b.select(is_wanted, loaded, other)
    };
    let lanes: Vec<Reg> = (0..ty.lanes()).map(lane).collect();
    b.build_vector(&lanes)
}
