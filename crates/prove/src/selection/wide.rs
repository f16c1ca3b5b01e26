//! Bit-vectors of any width, and circuits computed on them.
//!
//! A domain has at most 128 bits, so a wide value is a list of pieces. They stay apart for as long as they can: a
//! vector that is made of lanes and then cut into the same lanes gives the same terms back, and most proofs about
//! vectors need no more than that.

use gisel_mir::semantics::{BitOp, Bv, Count, Domain, FloatOp, Rounding};
use gisel_mir::{FloatFormat, IntPredicate};
use gisel_rules::formula::{self, Circuit, CompareOp, CountOp, Gate, Wire};

/// The lowest piece comes first.
#[derive(Clone)]
pub struct Wide<D>(pub Vec<Bv<D>>);

impl<D: Domain> From<Bv<D>> for Wide<D> {
    fn from(bits: Bv<D>) -> Self {
        Wide(vec![bits])
    }
}

impl<D: Domain> Wide<D> {
    /// `width` bits, from what `piece` gives for widths of at most 64.
    pub fn from_fn(width: u32, mut piece: impl FnMut(u32) -> Bv<D>) -> Self {
        Wide((0..width).step_by(64).map(|start| piece((width - start).min(64))).collect())
    }

    pub fn width(&self) -> u32 {
        self.0.iter().map(|piece| piece.width()).sum()
    }

    /// The whole, which has at most 128 bits.
    pub fn scalar(&self) -> Bv<D> {
        let (width, mut start) = (self.width(), 0);
        let placed = self.0.iter().map(|piece| {
            start += piece.width();
            piece.zext(width) << piece.constant(width, (start - piece.width()).into())
        });
        placed.reduce(|low, high| low | high).expect("a value has bits")
    }

    pub fn slice(&self, low: u32, width: u32) -> Self {
        let (mut pieces, mut start) = (Vec::new(), 0);
        for &piece in &self.0 {
            let (first, end) = (low.max(start), (low + width).min(start + piece.width()));
            if first < end {
                pieces.push((piece >> piece.number((first - start).into())).zext(end - first));
            }
            start += piece.width();
        }
        Wide(pieces)
    }

    pub fn lanes(&self, width: u32) -> Vec<Bv<D>> {
        (0..self.width() / width).map(|lane| self.slice(lane * width, width).scalar()).collect()
    }

    /// Truncates, or adds what `rest` gives for the missing width.
    pub fn resize(&self, width: u32, rest: impl FnMut(u32) -> Bv<D>) -> Self {
        let mut resized = self.slice(0, width);
        resized.0.extend(Wide::from_fn(width - resized.width(), rest).0);
        resized
    }

    fn extend(&self, width: u32, signed: bool) -> Self {
        if width <= 128 && (signed || self.0.len() == 1) {
            return Bv(self.scalar().0.resize(width, signed)).into();
        }
        let top = self.0[self.0.len() - 1].is_negative() & self.0[0].truth(signed);
        self.resize(width, |width| top.sext(width))
    }

    /// Combines pieces that are cut wherever either value has a cut.
    fn zip(&self, other: &Self, combine: impl Fn(Bv<D>, Bv<D>) -> Bv<D>) -> Self {
        let ends = |wide: &Self| -> Vec<u32> {
            wide.0
                .iter()
                .scan(0, |end, piece| Some(std::mem::replace(end, *end + piece.width()) + piece.width()))
                .collect()
        };
        let mut cuts = [vec![0], ends(self), ends(other)].concat();
        cuts.sort_unstable();
        cuts.dedup();
        let piece = |wide: &Self, cut: &[u32]| wide.slice(cut[0], cut[1] - cut[0]).scalar();
        Wide(cuts.windows(2).map(|cut| combine(piece(self, cut), piece(other, cut))).collect())
    }
}

/// The values of the wires that some roots need.
pub struct Wires<D>(Vec<Option<Wide<D>>>);

impl<D: Domain> Wires<D> {
    /// `leaf` gives inputs, undefined bits, loads and primitives, and may look at the wires before them. `any` is any
    /// value of the domain.
    pub fn run<E>(
        circuit: &Circuit,
        roots: &[Wire],
        any: Bv<D>,
        mut leaf: impl FnMut(Wire, &Self) -> Result<Wide<D>, E>,
    ) -> Result<Self, E> {
        let mut wires = Wires(vec![None; circuit.wires().len()]);
        for wire in circuit.cone(roots) {
            let args: Vec<&Wide<D>> = circuit.args(wire).iter().map(|&arg| wires.get(arg)).collect();
            let value = match compute(circuit.gate(wire), &args, circuit.width(wire), any) {
                Some(value) => value,
                None => leaf(wire, &wires)?,
            };
            wires.0[wire.0] = Some(value);
        }
        Ok(wires)
    }

    pub fn get(&self, wire: Wire) -> &Wide<D> {
        self.0[wire.0].as_ref().expect("a root needs it")
    }

    pub fn scalar(&self, wire: Wire) -> Bv<D> {
        self.get(wire).scalar()
    }
}

fn compute<D: Domain>(gate: &Gate, args: &[&Wide<D>], width: u32, any: Bv<D>) -> Option<Wide<D>> {
    let scalar = |index: usize| args[index].scalar();
    let bits = match *gate {
        Gate::Input(_) | Gate::Undefined(_) | Gate::Load | Gate::Primitive(_) => return None,
        Gate::Slice(low) => return Some(args[0].slice(low, width)),
        Gate::Concat => return Some(Wide(args.iter().flat_map(|arg| arg.0.iter().copied()).collect())),
        Gate::Extend { signed } => return Some(args[0].extend(width, signed)),
        Gate::Select => return Some(args[1].zip(args[2], |if_set, if_clear| scalar(0).select(if_set, if_clear))),
        Gate::Binary(op @ (BitOp::And | BitOp::Or | BitOp::Xor)) => {
            return Some(args[0].zip(args[1], |a, b| a.apply(op, b)));
        }
        Gate::Constant(bits) => any.constant(width, bits),
        Gate::Binary(op) => scalar(0).apply(op, scalar(1)),
        Gate::Compare(CompareOp::Equal) => scalar(0).compare(IntPredicate::Eq, scalar(1)),
        Gate::Compare(CompareOp::Below) => scalar(0).below(scalar(1)),
        Gate::Compare(CompareOp::Less) => scalar(0).less(scalar(1)),
        Gate::Count(CountOp::LeadingZeros) => Bv(scalar(0).0.count(Count::LeadingZeros)),
        Gate::Count(CountOp::TrailingZeros) => Bv(scalar(0).0.count(Count::TrailingZeros)),
        Gate::Count(CountOp::Ones) => Bv(scalar(0).0.count(Count::Ones)),
        Gate::Reverse(group) => Bv(scalar(0).0.reverse(group)),
        Gate::Float(op) => {
            let others: Vec<D> = args[1..].iter().map(|arg| arg.scalar().0).collect();
            let (op, format) = float_op(op, args[0].width(), width);
            Bv(scalar(0).0.float(op, format, &others).expect("every domain has IEEE 754's operations"))
        }
    };
    Some(bits.into())
}

fn float_op(op: formula::FloatOp, from: u32, to: u32) -> (FloatOp, FloatFormat) {
    use Rounding::{Down, NearestAway, NearestEven, TowardZero, Up};
    let format = |bits| match bits {
        16 => FloatFormat::Half,
        32 => FloatFormat::Single,
        _ => FloatFormat::Double,
    };
    let op = match op {
        formula::FloatOp::Add => FloatOp::Add,
        formula::FloatOp::Mul => FloatOp::Mul,
        formula::FloatOp::Div => FloatOp::Div,
        formula::FloatOp::MulAdd => FloatOp::MulAdd,
        formula::FloatOp::Sqrt => FloatOp::Sqrt,
        formula::FloatOp::Round(mode) => {
            FloatOp::Round([NearestEven, Down, Up, TowardZero, NearestAway][usize::from(mode)])
        }
        formula::FloatOp::Convert => FloatOp::Convert(format(from)),
        formula::FloatOp::FromInt { signed } => FloatOp::FromInt { signed },
        formula::FloatOp::ToInt { signed } => return (FloatOp::ToInt { signed, width: to }, format(from)),
    };
    (op, format(to))
}
