//! Values of terms, computed as the constant folder computes them. So no answer of the solver is taken on trust.

use gisel_mir::semantics::{Bv, Domain, FloatOp, Word};

use super::{Bits, Id, Node, Op, quiet_nan};

/// `None` for a leaf, and for a float operation that only a library can compute.
pub(super) fn compute(op: Op, width: u32, args: &[Word]) -> Option<u128> {
    let word = match op {
        Op::Constant(_) | Op::Variable(_) => return None,
        Op::Binary(op) => args[0].binary(op, args[1]),
        Op::Compare(predicate) => args[0].compare(predicate, args[1]),
        Op::Select => args[0].select(args[1], args[2]),
        Op::Resize { signed } => args[0].resize(width, signed),
        Op::Count(count) => args[0].count(count),
        Op::Reverse(group) => args[0].reverse(group),
        Op::Float(op, format) => {
            let result = args[0].float(op, format, &args[1..])?;
            let is_nan = !matches!(op, FloatOp::ToInt { .. }) && Bv(result).is_nan(format).0.bits() != 0;
            return Some(if is_nan { quiet_nan(format) } else { result.bits() });
        }
    };
    Some(word.bits())
}

/// A value for each variable. One that was never set is zero.
#[derive(Clone, Default)]
pub struct Model(Vec<u128>);

impl Model {
    pub fn get(&self, variable: Bits) -> u128 {
        self.0.get(variable.0.id).copied().unwrap_or(0)
    }

    pub fn set(&mut self, variable: Bits, bits: u128) {
        self.reach(variable.0.id);
        self.0[variable.0.id] = bits;
    }

    pub fn value(&mut self, term: Bits) -> Option<u128> {
        Program::new(term).run(self)
    }

    pub fn holds(&mut self, truth: Bits) -> bool {
        self.value(truth) == Some(1)
    }

    fn reach(&mut self, id: Id) {
        self.0.resize(self.0.len().max(id + 1), 0);
    }
}

/// A term that is ready to be computed many times.
pub struct Program {
    /// Each node, with the widths of its arguments.
    steps: Vec<(Id, Node, [u32; 3])>,
    result: Id,
}

impl Program {
    pub fn new(term: Bits) -> Program {
        let steps = term.0.parts().into_iter().filter(|part| !part.is_variable());
        let steps = steps.map(|part| (part.id, part.node(), [0, 1, 2].map(|index| part.arg(index).width())));
        Program { steps: steps.collect(), result: term.0.id }
    }

    pub fn run(&self, model: &mut Model) -> Option<u128> {
        model.reach(self.result);
        let values = &mut model.0;
        for &(id, ref node, widths) in &self.steps {
            let arg = |index: usize| Word::new(widths[index], values[node.args[index]]);
            values[id] = match node.op {
                Op::Constant(bits) => bits,
                op => compute(op, node.width, &[arg(0), arg(1), arg(2)][..node.arity])?,
            };
        }
        Some(values[self.result])
    }
}
