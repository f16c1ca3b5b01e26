//! The operands of the opcodes that rules can name: those that the table of opcodes calls provable.

use std::cmp::Ordering;
use std::sync::LazyLock;

use gisel_opcodes::{GenericDesc, Opcode, Props, Traits};
use rustc_hash::FxHashMap;

use super::TypeKind;

/// What an operand is. Within one instruction, equal slots have the same type.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Slot {
    Value(TypeKind),
    /// A value of the instruction's second type.
    Other(TypeKind),
    Amount,
    Bool,
    /// An integer as wide as a pointer.
    Offset,
    Immediate,
    IntPredicate,
    FloatPredicate,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct Signature {
    pub results: &'static [Slot],
    pub inputs: &'static [Slot],
    /// This input and the next may be exchanged. A compare's predicate is then swapped.
    pub commutes_at: Option<usize>,
    /// How the result's width compares with the input's, for a cast that changes it.
    pub resizes: Option<Ordering>,
}

impl Slot {
    fn of(letter: char) -> Slot {
        match letter {
            'I' => Slot::Value(TypeKind::Int),
            'J' => Slot::Other(TypeKind::Int),
            'F' => Slot::Value(TypeKind::Float),
            'G' => Slot::Other(TypeKind::Float),
            'P' => Slot::Value(TypeKind::Pointer),
            'T' => Slot::Value(TypeKind::Any),
            'A' => Slot::Amount,
            'B' => Slot::Bool,
            'O' => Slot::Offset,
            '#' => Slot::Immediate,
            'c' => Slot::IntPredicate,
            'd' => Slot::FloatPredicate,
            _ => unreachable!("no provable opcode has an operand '{letter}'"),
        }
    }
}

static SIGNATURES: LazyLock<FxHashMap<&str, Signature>> = LazyLock::new(|| {
    let provable = Opcode::all().filter(|opcode| opcode.is(Traits::PROVABLE)).map(Opcode::desc);
    provable.map(|desc| (desc.name, Signature::new(desc))).collect()
});

impl Signature {
    pub fn of(opcode: &str) -> Option<Signature> {
        SIGNATURES.get(opcode).copied()
    }

    fn new(desc: &GenericDesc) -> Signature {
        let slots = |letters: &str| &*letters.chars().map(Slot::of).collect::<Vec<_>>().leak();
        let (results, inputs) = (slots(desc.shape.results()), slots(desc.shape.inputs()));
        let commutes_at = match inputs[0] {
            Slot::IntPredicate | Slot::FloatPredicate => Some(1),
            _ => desc.props.contains(Props::COMMUTATIVE).then_some(0),
        };
        let resizes = match desc.traits {
            traits if traits.contains(Traits::NARROWS) => Some(Ordering::Less),
            traits if traits.contains(Traits::WIDENS) => Some(Ordering::Greater),
            _ => None,
        };
        Signature { results, inputs, commutes_at, resizes }
    }
}
