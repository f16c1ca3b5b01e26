//! Splits a question about a product by a constant into one for each constant that the pattern takes.

use gisel_mir::low_mask;
use gisel_mir::semantics::BitOp;

use crate::term::{Bits, Model, Op, Program};

/// A factor of `formula` that its own conditions confine, and which of the sums of two powers of two they allow.
pub fn few_factors(formula: Bits) -> Option<(Bits, Vec<u128>)> {
    let products = formula.0.parts().into_iter().filter(|part| part.op() == Op::Binary(BitOp::Mul));
    let conjuncts = formula.0.conjuncts();
    products.flat_map(|product| product.args()).filter(|factor| factor.0.is_variable()).find_map(|factor| {
        let own = formula.0.graph.all(conjuncts.iter().copied().filter(|it| it.0.variables() == [factor]));
        let (own, mut model, mask) = (Program::new(own), Model::default(), low_mask(factor.width()));
        let mut allows = |&bits: &u128| {
            model.set(factor, bits);
            own.run(&mut model) == Some(1)
        };
        if [45, !45 & mask].iter().any(&mut allows) {
            return None;
        }
        let powers: Vec<u128> = (0..factor.width()).flat_map(|log| [1 << log, u128::MAX << log]).chain([0]).collect();
        let mut sums: Vec<u128> =
            powers.iter().flat_map(|a| powers.iter().map(move |b| a.wrapping_add(*b) & mask)).collect();
        sums.sort_unstable();
        sums.dedup();
        sums.retain(allows);
        Some((factor, sums))
    })
}
