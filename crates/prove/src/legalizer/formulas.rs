//! Which cases are proved. They come from the table of opcodes, so a new opcode has them at once.

use gisel_mir::op::*;
use gisel_mir::{Flags, FloatPredicate, IntPredicate, Opcode, Operand, Traits, Type};

use super::case::{Case, Input};
use super::variants::variants;

/// The widths above 64 bits that are proved: parts of two to four limbs, and whole ones.
const LIMBED: [u32; 7] = [65, 96, 127, 128, 129, 192, 256];
/// Widths that take the formulas each of their ways.
pub const QUICK_WIDTHS: [u32; 9] = [1, 8, 16, 24, 32, 33, 64, 128, 192];
/// From nine limbs on, a product is a loop.
const LOOPED_PRODUCT: u32 = 576;
/// The other side of a conversion has one of these widths.
const PARTNERS: [u32; 12] = [1, 7, 8, 16, 24, 32, 33, 64, 65, 128, 129, 192];

/// Conversions of floats also take these, which are near the lengths of significands.
const NEAR_PRECISIONS: [u32; 5] = [12, 25, 54, 63, 127];

const FLOATS: [Type; 6] = [Type::F16, Type::BF16, Type::F32, Type::F64, Type::F80, Type::F128];
/// Each with its lane counts: part of a register, and whole ones.
const VECTORS: [(u32, &[u32]); 6] =
    [(1, &[3, 16]), (5, &[2]), (8, &[3, 32]), (16, &[3, 16]), (32, &[2, 4, 8]), (64, &[2, 3, 4])];

/// What the legalizer makes of one opcode, at every type of a kind.
pub struct Formula {
    /// Such as `G_ADD`, `G_ADD.vector` or, with the float of a conversion, `G_FPTOSI.f32`.
    pub name: String,
    pub opcode: Opcode,
    /// Each with the type under which it is reported.
    pub(super) cases: Vec<(Type, Case)>,
}

impl Formula {
    /// The names under which it is reported: for real targets, and for the code that only a minimal one gets.
    pub fn names(&self) -> [String; 2] {
        [self.name.clone(), format!("{}.minimal", self.name)]
    }
}

/// The opcodes that treat each lane alike, and whose meaning is not just that of a library function.
pub fn opcodes() -> impl Iterator<Item = Opcode> {
    let is_call = |opcode: Opcode| opcode.is(Traits::IN_LIBRARY) || matches!(opcode, G_FFREXP | G_FMODF | G_FSINCOS);
    Opcode::all().filter(move |&opcode| opcode == G_SELECT || opcode.is(Traits::LANEWISE) && !is_call(opcode))
}

/// The widths of integers that are proved unless fewer are asked for.
pub fn all_widths() -> Vec<u32> {
    (1..=64).chain(LIMBED).collect()
}

/// `widths` are those of scalar integers, up to 256.
pub fn formulas(widths: &[u32]) -> Vec<Formula> {
    let mut all: Vec<Formula> = Vec::new();
    for opcode in opcodes() {
        let first = all.len();
        let vectors = VECTORS.iter().flat_map(|&(bits, counts)| counts.iter().map(move |&lanes| (bits, lanes)));
        let looped = (opcode == G_MUL).then_some(&LOOPED_PRODUCT);
        let scalars = widths.iter().chain(looped).map(|&bits| (bits, 1));
        let floats = FLOATS;
        let mut main_types: Vec<Type> = floats.to_vec();
        for (bits, lanes) in scalars.chain(vectors) {
            main_types.push(Type::int(bits).with_lanes(lanes));
            let is_alike = |float: &&Type| lanes > 1 && float.bits() == bits;
            main_types.extend(floats.iter().filter(is_alike).map(|float| float.with_lanes(lanes)));
        }
        for (main, typed) in
            main_types.into_iter().flat_map(|main| typings(opcode, main).into_iter().map(move |it| (main, it)))
        {
            for (kind, case) in variants(&typed.case, main) {
                let vector = if main.is_vector() { ".vector" } else { "" };
                let name = format!(
                    "{opcode:?}{}{vector}{kind}",
                    typed.other_float.map_or(String::new(), |ty| format!(".{ty}"))
                );
                if !all[first..].iter().any(|formula| formula.name == name) {
                    all.push(Formula { name: name.clone(), opcode, cases: Vec::new() });
                }
                all[first..]
                    .iter_mut()
                    .filter(|it| it.name == name)
                    .for_each(|it| it.cases.push((main.element(), case.clone())));
            }
        }
    }
    all
}

struct Typed {
    case: Case,
    /// The float that a conversion has beside its main type.
    other_float: Option<Type>,
}

/// The instructions whose main type is `main`: that of the integers, or of what is compared, or else of the result.
fn typings(opcode: Opcode, main: Type) -> Vec<Typed> {
    let (shape, bits) = (opcode.desc().shape, main.lane_bits());
    let main_letter = ['T', 'J', 'I', 'O', 'F', 'P'].into_iter().find(|&letter| shape.0.contains(letter));
    let takes_floats = matches!(opcode, G_SELECT | G_FREEZE | G_CONSTANT_FOLD_BARRIER);
    let fits = match main_letter {
        Some('F') => main.is_float(),
        Some('P') => bits == 64 && main.is_int(),
        _ => main.is_int() || takes_floats,
    };
    let converts = main_letter == Some('I') && shape.0.contains('F');
    if !fits
        || converts && !main.is_vector() && !PARTNERS.contains(&bits) && !NEAR_PRECISIONS.contains(&bits)
        || !has_meaning(opcode, bits)
    {
        return Vec::new();
    }
    let ints = |widths: &[u32]| widths.iter().map(|&bits| main.with_int_lanes(bits)).collect::<Vec<_>>();
    let partners: &[u32] = if main.is_vector() { &[1, 8, 16, 32, 64] } else { &PARTNERS };
    let is_usual = !main.is_vector() && matches!(bits, 8 | 24 | 32 | 64 | 128);
    let floats = FLOATS.map(|float| main.with_element(float));
    let types_of = |letter: char| match letter {
        'P' => vec![main.with_element(Type::PTR)],
        'Q' => vec![main.with_element(Type::pointer(1))],
        _ if Some(letter) == main_letter => vec![main],
        'A' if is_usual => ints(&[bits, 8, 64]),
        'A' => vec![main],
        'B' if opcode == G_SELECT => vec![main.with_int_lanes(1), Type::I1],
        'B' => ints(&[1]),
        'I' if opcode.is(Traits::WIDENS | Traits::NARROWS) => ints(partners),
        'I' if main_letter == Some('T') => ints(if is_usual { &[2, 8, 32, 65] } else { &[8] }),
        'I' if is_usual => ints(&[bits, 32]),
        'I' => vec![main],
        _ => floats.into_iter().filter(|ty| !ty.is_vector() || ty.lane_bits() <= 64).collect(),
    };

    let mut choices: Vec<Vec<(char, Type)>> = vec![Vec::new()];
    for letter in ('A'..='Z').filter(|&letter| shape.0.contains(letter)) {
        let mut types = types_of(letter);
        types.sort_by_key(|ty| ty.bits());
        types.dedup();
        choices =
            choices.iter().flat_map(|known| types.iter().map(|&ty| [known, &[(letter, ty)][..]].concat())).collect();
    }
    let mut all = Vec::new();
    for choice in choices {
        let ty = |letter: char| choice.iter().find(|known| known.0 == letter).map(|known| known.1);
        let results: Vec<Type> = shape.results().chars().filter_map(ty).collect();
        let source = shape.inputs().chars().find_map(ty).unwrap_or(main);
        let (from, to) = (source.lane_bits(), results[0].lane_bits());
        let is_valid = (from < to || !opcode.is(Traits::WIDENS)) && (from > to || !opcode.is(Traits::NARROWS));
        if !is_valid || !has_meaning(opcode, to) && opcode == G_ANYEXT {
            continue;
        }
        let other_float = ty('G').or(ty('F').filter(|_| main_letter != Some('F'))).filter(|_| opcode != G_FCOPYSIGN);
        for literal in literals(opcode, main) {
            let input = |letter| ty(letter).map(Input::Any).or(literal.map(Input::Literal));
            let inputs = shape.inputs().chars().filter_map(input).collect();
            let case = Case { opcode, results: results.clone(), inputs, is_strict: false, lacks: Flags::empty() };
            all.push(Typed { case, other_float: other_float.map(Type::element) });
        }
    }
    all
}

fn has_meaning(opcode: Opcode, bits: u32) -> bool {
    match opcode {
        G_BSWAP => bits.is_multiple_of(16),
        G_PTRMASK => bits == 64,
        // These meanings have a constant as wide as the value, and constants end at 128 bits.
        G_SADDSAT | G_SSUBSAT | G_SSHLSAT | G_ANYEXT | G_FPTOSI_SAT => bits <= 128,
        G_LROUND | G_LLROUND | G_INTRINSIC_LRINT | G_INTRINSIC_LLRINT => bits <= 128,
        _ => true,
    }
}

/// The predicates or immediates with which to try the opcode.
fn literals(opcode: Opcode, main: Type) -> Vec<Option<Operand>> {
    let (inputs, bits) = (opcode.desc().shape.inputs(), i64::from(main.lane_bits()));
    let numbers: Vec<i64> = match opcode {
        _ if inputs.contains('c') => return IntPredicate::ALL.map(|predicate| Some(predicate.into())).to_vec(),
        _ if inputs.contains('d') => return FloatPredicate::ALL.map(|predicate| Some(predicate.into())).to_vec(),
        G_IS_FPCLASS if main.is_vector() => vec![0x3, 0x60, 0x90, 0x108, 0x204, 0x3c, 0x1f8, 0x2c1],
        G_IS_FPCLASS => (0..1024).collect(),
        G_ASSERT_ALIGN => vec![1],
        _ if inputs.contains('#') => {
            let is_edge = |&size: &i64| PARTNERS.contains(&(size as u32)) || size == bits - 1;
            (1..bits).filter(is_edge).collect()
        }
        _ => return vec![None],
    };
    numbers.into_iter().map(|number| Some(Operand::Imm(number))).collect()
}
