//! The condition flags: which of them answer a predicate, and whether anything reads them.

use gisel_mir::{FloatPredicate, Function, Inst, Props};

use crate::machine::Condition;
use crate::tables::Encoding;

/// How far to look for a reader of the flags before assuming that there is one.
const SEARCH_DISTANCE: usize = 32;

/// One condition, or the two that equality of floats takes.
#[derive(Debug, Clone, Copy)]
pub struct FlagTest {
    pub first: Condition,
    pub second: Option<Condition>,
    /// Both must hold, and not just either.
    pub needs_both: bool,
}

impl From<Condition> for FlagTest {
    fn from(first: Condition) -> FlagTest {
        FlagTest { first, second: None, needs_both: false }
    }
}

impl FlagTest {
    /// The test after an unordered comparison, and whether its operands have to change places.
    pub fn of_floats(predicate: FloatPredicate) -> Option<(FlagTest, bool)> {
        use {Condition::*, FloatPredicate::*};
        let swaps = matches!(predicate, Olt | Ole | Ugt | Uge);
        let equal = FlagTest { first: Equal, second: Some(NoParity), needs_both: true };
        let test = match predicate {
            False | True => return None,
            Oeq => equal,
            Une => equal.inverse(),
            Ogt | Olt => Above.into(),
            Oge | Ole => AboveOrEqual.into(),
            Ult | Ugt => Below.into(),
            Ule | Uge => BelowOrEqual.into(),
            One => NotEqual.into(),
            Ueq => Equal.into(),
            Ord => NoParity.into(),
            Uno => Parity.into(),
        };
        Some((test, swaps))
    }

    pub fn inverse(self) -> FlagTest {
        let second = self.second.map(Condition::inverse);
        FlagTest { first: self.first.inverse(), second, needs_both: second.is_some() && !self.needs_both }
    }
}

/// The index of the operand that holds the instruction's condition, and that condition.
pub fn condition_of(func: &Function, inst: Inst) -> Option<(usize, Condition)> {
    let opcode = Some(func.opcode(inst)).filter(|opcode| opcode.is_target())?;
    let index = usize::from(Encoding::of(opcode).places.condition);
    Some((index, Condition::from_number(func.operands(inst).get(index)?.as_imm()?)))
}

/// Gives whether the instruction has a condition.
pub fn invert_condition(func: &mut Function, inst: Inst) -> bool {
    let Some((index, condition)) = condition_of(func, inst) else { return false };
    func.operands_mut(inst)[index] = condition.inverse().into();
    true
}

/// Whether the flags that `inst` leaves are certain not to be read.
pub fn are_dead_after(func: &Function, mut inst: Inst) -> bool {
    for _ in 0..SEARCH_DISTANCE {
        let Some(next) = func.next(inst) else { return true };
        if func.is(next, Props::READS_FLAGS | Props::WRITES_FLAGS) {
            return !func.is(next, Props::READS_FLAGS);
        }
        inst = next;
    }
    false
}
