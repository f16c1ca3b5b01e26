//! The conditions on the flags, and their opposites.

use gisel_mir::{FloatPredicate, Function, Inst, Opcode, Operand};

use crate::op::*;
use crate::tables::{Description, Kind};

/// In the order of their encoding, where opposites are neighbours.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Condition {
    Eq,
    Ne,
    Hs,
    Lo,
    Mi,
    Pl,
    Vs,
    Vc,
    Hi,
    Ls,
    Ge,
    Lt,
    Gt,
    Le,
}

use Condition::*;

impl Condition {
    pub const ALL: [Condition; 14] = [Eq, Ne, Hs, Lo, Mi, Pl, Vs, Vc, Hi, Ls, Ge, Lt, Gt, Le];

    pub fn from_number(number: i64) -> Condition {
        Self::ALL[number as usize]
    }

    pub fn from_name(name: &str) -> Option<Condition> {
        match name {
            "cs" => Some(Hs),
            "cc" => Some(Lo),
            _ => Self::ALL.into_iter().find(|condition| condition.name() == name),
        }
    }

    pub fn name(self) -> &'static str {
        ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le"][self as usize]
    }

    pub fn inverse(self) -> Condition {
        Self::ALL[self as usize ^ 1]
    }

    /// Values of N, Z, C and V under which it holds.
    pub fn witness(self) -> i64 {
        match self {
            Eq | Le => 0b0100,
            Hs | Hi => 0b0010,
            Mi | Lt => 0b1000,
            Vs => 0b0001,
            Ne | Lo | Pl | Vc | Ls | Ge | Gt => 0,
        }
    }

    /// `None` for the predicates that no one condition answers.
    pub fn of_floats(predicate: FloatPredicate) -> Option<Condition> {
        use FloatPredicate::*;
        Some(match predicate {
            Oeq => Eq,
            Ogt => Gt,
            Oge => Ge,
            Olt => Mi,
            Ole => Ls,
            Ord => Vc,
            Une | Ule | Ult | Uge | Ugt | Uno => Self::of_floats(predicate.inverse())?.inverse(),
            One | Ueq | False | True => return None,
        })
    }
}

impl From<Condition> for Operand {
    fn from(condition: Condition) -> Operand {
        Operand::Imm(condition as i64)
    }
}

/// The index of the operand that holds the instruction's condition.
pub fn condition_operand(opcode: Opcode) -> Option<usize> {
    let is_condition = |kind| matches!(kind, Kind::Opposite | Kind::Named([("eq", _), ..]));
    opcode.is_target().then(|| Description::of(opcode).fields.iter().position(|field| is_condition(field.kind)))?
}

pub fn invert_branch(func: &mut Function, branch: Inst) -> bool {
    const OPPOSITES: [[Opcode; 2]; 4] = [[CBZW, CBNZW], [CBZX, CBNZX], [TBZW, TBNZW], [TBZX, TBNZX]];
    let opcode = func.opcode(branch);
    if opcode == Bcc {
        func.operands_mut(branch)[0] = Operand::Imm(func.imm(branch, 0) ^ 1);
        return true;
    }
    let Some(pair) = OPPOSITES.iter().find(|pair| pair.contains(&opcode)) else { return false };
    func.set_opcode(branch, pair[usize::from(pair[0] == opcode)]);
    true
}
