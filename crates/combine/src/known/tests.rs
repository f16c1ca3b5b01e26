//! Each transfer function against the opcode's meaning, for all that can be known of inputs of a few bits.

use gisel_mir::semantics::{Folded, Operation, fold};

use gisel_mir::{Builder, Flags, Opcode, Position, Type};

use super::*;

/// What is known of an input: the bits that are zero and one, or else how many sign bits it has.
#[derive(Debug, Clone, Copy)]
enum Fact {
    Bits { zeros: u128, ones: u128 },
    Signs(u32),
}

impl Fact {
    /// Only the lowest and the highest bits of a wide type take every state.
    fn all(width: u32) -> Vec<Fact> {
        let free = if width <= 8 { low_mask(width) } else { 0b11 | 0b11 << (width - 2) };
        let masks = || (0..=free).filter(move |mask| mask & !free == 0);
        let pairs =
            masks().flat_map(|zeros| masks().map(move |ones| (zeros, ones))).filter(|pair| pair.0 & pair.1 == 0);
        let bits = pairs.map(|(zeros, ones)| Fact::Bits { zeros: zeros | low_mask(width) & !free, ones });
        bits.chain((2..=width).filter(|&count| width - count < 8).map(Fact::Signs)).collect()
    }

    fn values(self, width: u32) -> Vec<u128> {
        let allows = |&value: &u128| match self {
            Fact::Bits { zeros, ones } => value & zeros == 0 && value & ones == ones,
            Fact::Signs(count) => KnownBits::constant(value, width).sign_bits() >= count,
        };
        (0..1 << width).filter(allows).collect()
    }

    /// A value of which the analysis finds just this.
    fn build(self, builder: &mut Builder, ty: Type) -> Reg {
        let unknown = builder.func.new_reg(ty);
        match self {
            Fact::Bits { zeros, ones } if zeros | ones == low_mask(ty.bits()) => builder.func.const_bits(ty, ones),
            Fact::Bits { zeros, ones } => {
                let masked = builder.binary_imm(G_AND, unknown, !zeros as i64);
                builder.binary_imm(G_OR, masked, ones as i64)
            }
            Fact::Signs(count) => builder.binary_imm(G_ASHR, unknown, (count - 1).into()),
        }
    }
}

/// Calls `visit` with one item of each list, in every way.
fn combinations<T: Copy>(lists: &[&[T]], chosen: &mut Vec<T>, visit: &mut impl FnMut(&[T])) {
    let Some(list) = lists.get(chosen.len()) else { return visit(chosen) };
    for &item in *list {
        chosen.push(item);
        combinations(lists, chosen, visit);
        chosen.pop();
    }
}

/// Checks every combination of facts against every value that fits them.
fn check(opcode: Opcode, result_widths: &[u32], widths: &[u32], immediate: Option<i64>) {
    let mut func = Function::default();
    let end = Position::End(func.new_block());
    let mut inputs_of = |width: u32| -> Vec<(Reg, Vec<u128>)> {
        let facts = Fact::all(width).into_iter();
        facts
            .map(|fact| (fact.build(&mut Builder::new(&mut func, end), Type::int(width)), fact.values(width)))
            .collect()
    };
    let inputs: Vec<_> = widths.iter().map(|&width| inputs_of(width)).collect();
    let results: Vec<Reg> = result_widths.iter().map(|&width| func.new_reg(Type::int(width))).collect();
    let operands: Vec<Operand> = inputs.iter().map(|all| all[0].0.into()).chain(immediate.map(Operand::Imm)).collect();
    let inst = func.insert(end, opcode, &results, &operands);
    let operation = Operation::of(&func, inst).unwrap();

    // The result for each combination of values, unless it is poison.
    let mut outcomes = vec![None; 1 << widths.iter().sum::<u32>()];
    let (mut known, mut is_informative) = (Known::default(), false);
    let choices: Vec<Vec<_>> = inputs.iter().map(|all| all.iter().collect()).collect();
    combinations(&choices.iter().map(Vec::as_slice).collect::<Vec<_>>(), &mut Vec::new(), &mut |chosen| {
        chosen.iter().enumerate().for_each(|(index, input)| func.set_reg(inst, results.len() + index, input.0));
        known.forget();
        let (bits, signs) = (known.bits(&func, results[0]), known.sign_bits(&func, results[0]));
        is_informative |= !bits.is_unknown() || signs > 1;
        let lists: Vec<&[u128]> = chosen.iter().map(|input| &input.1[..]).collect();
        combinations(&lists, &mut Vec::new(), &mut |values| {
            let index = values.iter().zip(widths).fold(0, |index, (&value, width)| index << width | value as usize);
            let outcome = outcomes[index].get_or_insert_with(|| {
                let all: Vec<u128> = values.iter().copied().chain(immediate.map(|it| it as u128)).collect();
                let Folded::Values([value, _]) = fold(&operation, Flags::empty(), &all).unwrap() else { return None };
                Some((value, KnownBits::constant(value, bits.width).sign_bits()))
            });
            if let Some((value, own_signs)) = *outcome {
                let holds = value & bits.zeros == 0 && value & bits.ones == bits.ones && own_signs >= signs;
                assert!(holds, "{opcode:?} of {values:?} is {value}, against {bits:?} and {signs} sign bits");
            }
        });
    });
    assert!(is_informative || result_widths[0] == 1, "nothing is known of {opcode:?}");
}

#[test]
fn binary_operations() {
    for opcode in Opcode::all() {
        let least_width = match opcode.desc().shape.0 {
            "I=II" | "I=IA" => 1,
            "I=TT" => 3,
            _ => continue,
        };
        for width in [1, 4] {
            check(opcode, &[width.max(least_width)], &[width; 2], None);
        }
    }
}

#[test]
fn operations_with_two_results() {
    for opcode in [G_UADDO, G_SADDO, G_USUBO, G_SSUBO, G_UMULO, G_SMULO] {
        check(opcode, &[3, 1], &[3, 3], None);
    }
    for opcode in [G_UADDE, G_SADDE, G_USUBE, G_SSUBE] {
        check(opcode, &[3, 1], &[3, 3, 1], None);
    }
    for opcode in [G_UDIVREM, G_SDIVREM] {
        check(opcode, &[3, 3], &[3, 3], None);
    }
}

#[test]
fn operations_with_three_inputs() {
    for opcode in [G_FSHL, G_FSHR] {
        check(opcode, &[3], &[3, 3, 2], None);
    }
    for opcode in [G_UBFX, G_SBFX] {
        check(opcode, &[4], &[4, 2, 3], None);
    }
    check(G_SELECT, &[3], &[1, 3, 3], None);
}

#[test]
fn unary_operations() {
    for opcode in [G_ABS, G_BITREVERSE, G_CTPOP, G_CTLZ, G_CTTZ, G_CTLZ_ZERO_UNDEF, G_CTTZ_ZERO_UNDEF] {
        [4, 5].into_iter().for_each(|width| check(opcode, &[width], &[width], None));
    }
    for opcode in [G_ZEXT, G_SEXT, G_ANYEXT] {
        [(5, 1), (6, 4), (128, 3)].into_iter().for_each(|(wide, narrow)| check(opcode, &[wide], &[narrow], None));
    }
    for opcode in [G_SEXT_INREG, G_ASSERT_SEXT, G_ASSERT_ZEXT] {
        (1..5).for_each(|bits| check(opcode, &[5], &[5], Some(bits)));
    }
    check(G_TRUNC, &[3], &[5], None);
    check(G_BSWAP, &[16], &[16], None);
}
