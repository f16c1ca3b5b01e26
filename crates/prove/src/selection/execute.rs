//! Runs meanings and formulas on known bits.

use std::convert::Infallible;

use gisel_mir::semantics::{Bv, Word};
use gisel_rules::formula::{Gate, Input, Wire};
use gisel_rules::meaning::Meaning;
use gisel_rules::selection::Formula;

use super::wide::{Wide, Wires};

/// What an instruction starts from. Values are bytes, the lowest first, and go on with zeros.
pub struct Inputs<'i> {
    pub operands: &'i [Vec<u8>],
    pub flags: &'i [bool],
    /// The bytes at an address.
    pub memory: &'i dyn Fn(u64) -> Vec<u8>,
    /// What every undefined bit is.
    pub undefined: bool,
}

/// The bytes of each of `roots`.
pub fn execute(meaning: &Meaning, roots: &[Wire], inputs: &Inputs) -> Vec<Vec<u8>> {
    let circuit = &meaning.circuit;
    let Ok(wires) = Wires::run(circuit, roots, Bv(Word::new(1, 0)), |wire, wires| {
        let bytes = match circuit.gate(wire) {
            &Gate::Input(Input::Operand(index)) => inputs.operands[index].clone(),
            &Gate::Input(Input::Flag(flag)) => vec![inputs.flags[flag].into()],
            Gate::Load => (inputs.memory)(wires.scalar(circuit.args(wire)[0]).0.bits() as u64),
            _ => vec![0u8.wrapping_sub(inputs.undefined.into()); circuit.width(wire).div_ceil(8) as usize],
        };
        let mut words =
            bytes.chunks(8).map(|chunk| chunk.iter().rev().fold(0, |word, &byte| word << 8 | u128::from(byte)));
        Ok::<_, Infallible>(Wide::from_fn(circuit.width(wire), |width| Bv(Word::new(width, words.next().unwrap_or(0)))))
    });
    let bytes_of = |wide: &Wide<Word>| {
        let byte = |start: u32| wide.slice(start, (wide.width() - start).min(8)).scalar().0.bits() as u8;
        (0..wide.width()).step_by(8).map(byte).collect()
    };
    roots.iter().map(|&root| bytes_of(wires.get(root))).collect()
}

/// Whether a condition on numbers holds. One that `facts` does not name is zero.
pub fn holds(formula: &Formula, facts: &[(&str, u64)]) -> bool {
    let Ok(wires) = Wires::run(&formula.circuit, &formula.roots, Bv(Word::new(1, 0)), |wire, _| {
        let fact = facts.iter().find(|fact| *formula.circuit.gate(wire) == Gate::Input(Input::Number(fact.0.into())));
        Ok::<_, Infallible>(Bv(Word::new(formula.circuit.width(wire), fact.map_or(0, |fact| fact.1.into()))).into())
    });
    wires.scalar(formula.roots[0]).0.bits() != 0
}
