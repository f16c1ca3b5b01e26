//! What each pure opcode means, poison and undefined behaviour included.
//!
//! A constant folder, an interpreter and a prover that each had their own idea of an opcode would let a wrong rule
//! through. So the meaning is written once, for one lane, over any [`Domain`] of bit-vectors: [`Word`] for folding,
//! partly known words for interpreting, and a solver's terms for proving.

mod domain;
mod float;
mod integer;
mod word;

pub use domain::{BitOp, Bv, Context, Count, Domain, FloatOp, Rounding};
pub use word::{Word, convert_float};

use crate::op::*;
use crate::{Flags, Function, Inst, Opcode, Operand, Props, Traits, Type};

/// An opcode at particular types. Unused places hold `Type::NONE`.
///
/// Every operand after the results is an input. An immediate has the type [`Operation::IMMEDIATE`], and a predicate
/// is its index in `ALL`, of type [`Operation::PREDICATE`].
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Operation {
    pub opcode: Opcode,
    pub results: [Type; 2],
    pub inputs: [Type; 3],
}

impl Operation {
    pub const IMMEDIATE: Type = Type::I64;
    pub const PREDICATE: Type = Type::int(4);

    /// `None` if the instruction has more or other operands than any lane-wise operation, or lanes over 128 bits.
    pub fn of(func: &Function, inst: Inst) -> Option<Operation> {
        let mut operation = Operation { opcode: func.opcode(inst), results: [Type::NONE; 2], inputs: [Type::NONE; 3] };
        let fits = |ty: &Type| (1..=128).contains(&ty.lane_bits());
        for (index, reg) in func.defs(inst).enumerate() {
            *operation.results.get_mut(index)? = Some(func.ty(reg)).filter(fits)?;
        }
        for (index, operand) in func.inputs(inst).iter().enumerate() {
            *operation.inputs.get_mut(index)? = match *operand {
                Operand::Reg(reg, _) => Some(func.ty(reg)).filter(fits)?,
                Operand::Imm(_) => Self::IMMEDIATE,
                Operand::IntPredicate(_) | Operand::FloatPredicate(_) => Self::PREDICATE,
                _ => return None,
            };
        }
        Some(operation)
    }

    /// The bits of an input that is an immediate or a predicate.
    pub fn literal(operand: Operand) -> Option<u128> {
        match operand {
            Operand::Imm(value) => Some((value as u64).into()),
            Operand::IntPredicate(predicate) => Some(predicate as u128),
            Operand::FloatPredicate(predicate) => Some(predicate as u128),
            _ => None,
        }
    }
}

/// One lane of a value. Truth values, such as `poison`, have one bit.
#[derive(Clone, Copy)]
pub struct Lane<D> {
    pub bits: Bv<D>,
    pub poison: Bv<D>,
}

#[derive(Clone, Copy)]
pub struct Outcome<D> {
    /// An opcode with one result has it twice.
    pub results: [Lane<D>; 2],
    /// The instruction has undefined behaviour.
    pub undefined: Bv<D>,
}

/// What an opcode makes of inputs that are not poison.
struct Computed<D> {
    results: [Bv<D>; 2],
    poison: Bv<D>,
}

impl<D: Domain> Computed<D> {
    fn pair(first: Bv<D>, second: Bv<D>) -> Self {
        Computed { results: [first, second], poison: first.truth(false) }
    }

    fn value(bits: Bv<D>) -> Self {
        Self::pair(bits, bits)
    }

    fn poison_if(self, condition: Bv<D>) -> Self {
        Computed { poison: self.poison | condition, ..self }
    }

    /// Poison if the instruction has one of `flags` and the promise is `broken`.
    fn promising(self, context: &mut impl Context<D>, flags: Flags, broken: impl FnOnce() -> Bv<D>) -> Self {
        match context.has_flag(flags) {
            Some(is_set) => self.poison_if(is_set & broken()),
            None => self,
        }
    }
}

/// One lane of `operation`. `None` if the opcode is not lane-wise and pure, or the domain cannot compute it.
pub fn evaluate<D: Domain>(
    operation: &Operation,
    inputs: &[Lane<D>],
    context: &mut impl Context<D>,
) -> Option<Outcome<D>> {
    let (&first, &last) = (inputs.first()?, inputs.last()?);
    let second = *inputs.get(1).unwrap_or(&first);
    let never = first.bits.truth(false);
    let single = |bits, poison| Some(Outcome { results: [Lane { bits, poison }; 2], undefined: never });
    let bits = [first.bits, second.bits, last.bits];
    let computed = match operation.opcode {
        G_FREEZE => return single(first.poison.select(context.choose(first.bits.width()), first.bits), never),
        G_CONSTANT_FOLD_BARRIER => return single(first.bits, first.poison),
        G_SELECT => {
            let condition = first.bits.bit(0);
            let chosen = float::selected(operation.results[0], condition.select(second.bits, last.bits), context);
            return single(
                chosen.results[0],
                first.poison | condition.select(second.poison, last.poison) | chosen.poison,
            );
        }
        opcode if opcode.is_target() || opcode.is(Traits::REDUCES) => return None,
        opcode if opcode.desc().props.intersects(Props::FLOAT_USES | Props::FLOAT_RESULT) => {
            float::evaluate(operation, bits, context)?
        }
        _ => integer::evaluate(operation, bits, context)?,
    };
    let poison = inputs.iter().fold(computed.poison, |poison, input| poison | input.poison);
    let undefined = match operation.opcode {
        G_UDIV | G_UREM | G_UDIVREM => second.poison | second.bits.is_zero(),
        G_SDIV | G_SREM | G_SDIVREM => {
            let may_be_least = first.poison | first.bits.equals(first.bits.sign_bit());
            second.poison | second.bits.is_zero() | may_be_least & (!second.bits).is_zero()
        }
        _ => never,
    };
    Some(Outcome { results: computed.results.map(|bits| Lane { bits, poison }), undefined })
}

/// One lane of an instruction whose inputs are constants.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Folded {
    /// Where the opcode leaves a choice, as `G_ANYEXT` does, this is one of the results that it allows.
    Values([u128; 2]),
    Poison,
    Undefined,
}

/// Folds one lane. Each input is zero-extended. `None` if the opcode is not one to fold.
pub fn fold(operation: &Operation, flags: Flags, inputs: &[u128]) -> Option<Folded> {
    let lane = |index: usize| {
        let bits = Bv(Word::new(operation.inputs[index].lane_bits(), inputs.get(index).copied().unwrap_or(0)));
        Lane { bits, poison: bits.truth(false) }
    };
    let lanes: [Lane<Word>; 3] = std::array::from_fn(lane);
    let outcome = evaluate(operation, lanes.get(..inputs.len())?, &mut Folding(flags))?;
    Some(match () {
        _ if outcome.undefined.0.bits() != 0 => Folded::Undefined,
        _ if outcome.results[0].poison.0.bits() != 0 => Folded::Poison,
        _ => Folded::Values(outcome.results.map(|lane| lane.bits.0.bits())),
    })
}

struct Folding(Flags);

impl Context<Word> for Folding {
    fn choose(&mut self, width: u32) -> Bv<Word> {
        Bv(Word::new(width, 0))
    }

    fn has_flag(&mut self, flags: Flags) -> Option<Bv<Word>> {
        self.0.intersects(flags).then(|| Bv(Word::new(1, 1)))
    }
}
