//! The `llvm.aarch64` intrinsics. An instruction in `td/` names those that it implements, and the one whose operands
//! have the call's types is chosen.

use gisel_codegen::legalize::Custom;
use gisel_mir::*;

use crate::machine::bits_of;
use crate::op::*;
use crate::reg::V28;
use crate::tables::{Description, Kind, implementations};

/// Those that a generic instruction does.
const REDUCTIONS: [(&str, Opcode); 11] = [
    ("neon.saddv", G_VECREDUCE_ADD),
    ("neon.uaddv", G_VECREDUCE_ADD),
    ("neon.smaxv", G_VECREDUCE_SMAX),
    ("neon.sminv", G_VECREDUCE_SMIN),
    ("neon.umaxv", G_VECREDUCE_UMAX),
    ("neon.uminv", G_VECREDUCE_UMIN),
    ("neon.faddv", G_VECREDUCE_FADD),
    ("neon.fmaxv", G_VECREDUCE_FMAXIMUM),
    ("neon.fminv", G_VECREDUCE_FMINIMUM),
    ("neon.fmaxnmv", G_VECREDUCE_FMAX),
    ("neon.fminnmv", G_VECREDUCE_FMIN),
];

pub fn lower(b: &mut Builder, inst: Inst) -> Result<Custom, Unsupported> {
    let Some(&Operand::Name(name)) = b.func.inputs(inst).first() else { return Ok(Custom::Declined) };
    let name = b.func.name(name).to_owned();
    let operands: Vec<Operand> =
        b.func.operands(inst).iter().copied().filter(|operand| !matches!(operand, Operand::Name(_))).collect();
    // The names of the types follow the intrinsic's own.
    let stems = std::iter::successors(name.strip_prefix("llvm.aarch64."), |stem| Some(stem.rsplit_once('.')?.0));
    for stem in stems {
        let is_signed = stem.starts_with("neon.s");
        if let Some(&(_, opcode)) = REDUCTIONS.iter().find(|entry| entry.0 == stem)
            && let [Operand::Reg(result, _), Operand::Reg(vector, _)] = operands[..]
        {
            let value = b.value(opcode, b.ty(vector).element(), operands![vector]);
            return Ok(Custom::Value(b.resize(if is_signed { G_SEXT } else { G_ZEXT }, b.ty(result), value)));
        }
        let fitting = |is_exact| implementations(stem).find(|&opcode| fits(b.func, opcode, &operands, is_exact));
        if let Some(opcode) = fitting(true).or_else(|| fitting(false)) {
            build(b, opcode, b.func.def_count(inst), &operands, is_signed);
            return Ok(Custom::Replaced);
        }
    }
    Err(unsupported!("the intrinsic {name}"))
}

fn number(func: &Function, operand: Operand) -> Option<i64> {
    operand.as_imm().or_else(|| func.signed_of(operand.as_reg()?))
}

/// If it need not be exact, a register may hold other lanes, and a scalar may be widened.
fn fits(func: &Function, opcode: Opcode, operands: &[Operand], is_exact: bool) -> bool {
    let fields = Description::of(opcode).fields;
    let type_of = |operand: Operand| operand.as_reg().map_or(Type::NONE, |reg| func.ty(reg));
    let lane_bits = operands.first().map_or(0, |&first| type_of(first).lane_bits());
    let fits = |(index, (kind, operand)): (usize, (Kind, Operand))| {
        let ty = type_of(operand);
        match kind {
            Kind::W | Kind::WOrStack => ty.bank() == Bank::General && ty.bits() == 32 || !is_exact && ty.bits() < 32,
            Kind::X | Kind::XOrStack => ty.bank() == Bank::General && ty.bits() == 64,
            Kind::Scalar { bits } if bits == 128 => ty.bits() == bits,
            Kind::Scalar { bits } => {
                !ty.is_vector() && (ty.bits() == bits || !is_exact && index == 0 && ty.is_int() && ty.bits() > bits)
            }
            Kind::Vector { lanes, bits } => {
                ty.bits() == lanes * bits && (ty.lanes() == lanes || !is_exact || bits == 128)
            }
            Kind::Bare { .. } => matches!(ty.bits(), 64 | 128),
            Kind::StoredLane { log } if 8 << log != lane_bits => false,
            _ => number(func, operand).and_then(|value| bits_of(kind, value, 0)).is_some(),
        }
    };
    fields.len() == operands.len()
        && fields.iter().map(|field| field.kind).zip(operands.iter().copied()).enumerate().all(fits)
}

fn build(b: &mut Builder, opcode: Opcode, def_count: usize, operands: &[Operand], is_signed: bool) {
    let fields = Description::of(opcode).fields;
    let mut built = Vec::new();
    for (index, (field, &operand)) in fields.iter().zip(operands).enumerate() {
        built.push(match operand.as_reg() {
            Some(reg) if field.kind.is_float() && b.ty(reg).bank() == Bank::General => match index < def_count {
                true => b.func.new_reg(Type::F64).into(),
                false => b.value(COPY, Type::F64, operands![reg]).into(),
            },
            _ if field.kind.is_float() || field.kind.is_general() => operand,
            _ => number(b.func, operand).map_or(operand, Operand::Imm),
        });
    }
    let inst = b.func.insert_operands(b.at, opcode, def_count, &built);
    make_list_consecutive(b.func, inst);
    for (index, (&wanted, &made)) in operands.iter().zip(&built).take(def_count).enumerate() {
        if let (Operand::Reg(result, _), true) = (wanted, wanted != made) {
            let bits = if let Kind::Scalar { bits } = fields[index].kind { bits } else { 64 };
            let narrow = b.value(COPY, Type::int(bits), &[made]);
            let value = b.resize(if is_signed { G_SEXT } else { G_ZEXT }, b.ty(result), narrow);
            b.inst(COPY, &[result], operands![value]);
        }
    }
}

/// The allocator knows no runs of registers, so a list of several is fixed in the last four.
fn make_list_consecutive(func: &mut Function, inst: Inst) {
    let Description { syntax, fields, .. } = *Description::of(func.opcode(inst));
    let list = syntax.split(['{', '}']).nth(1).unwrap_or("");
    let members: Vec<usize> = list.split('$').skip(1).map(|rest| usize::from(rest.as_bytes()[0] - b'a')).collect();
    for (nth, &index) in members.iter().enumerate().filter(|_| members.len() > 1) {
        let tied = match func.operand(inst, index) {
            Operand::Reg(_, Constraint::Tied(input)) => input.into(),
            _ => index,
        };
        debug_assert!(fields[index].kind.is_float());
        for index in [index, tied] {
            func.operands_mut(inst)[index] = Operand::fixed(func.reg(inst, index), PhysReg(V28.0 + nth as u8));
        }
    }
}
