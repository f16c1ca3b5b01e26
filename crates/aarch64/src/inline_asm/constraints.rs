//! What the letters of AArch64's constraints allow.

use gisel_codegen::inline_asm::{Constraints, IntegerConstant, Meaning};
use gisel_mir::{Bank, Builder, Features, Reg, RegSet, Type, operands};

use super::spellings;
use crate::condition::Condition;
use crate::machine::immediates::{arithmetic_field, logical_field, moves};
use crate::op::CSETW;
use crate::reg::*;

fn named(name: &str) -> Option<Meaning> {
    if let Some(condition) = name.strip_prefix("@cc") {
        return Condition::from_name(condition).map(|condition| Meaning::Flag(condition as u8));
    }
    let name = name.strip_prefix('r').map_or(name.into(), |number| format!("x{number}"));
    Some(match spellings::register(&name)?.1 {
        SP => Meaning::StackPointer(SP),
        XZR => return None,
        reg => Meaning::OneOf(RegSet::single(reg)),
    })
}

fn immediate(code: &str, IntegerConstant { signed, unsigned }: IntegerConstant) -> Option<Meaning> {
    let is_word = unsigned >> 32 == 0;
    let fits = match code {
        "I" => arithmetic_field(signed).is_some(),
        "J" => arithmetic_field(signed.wrapping_neg()).is_some(),
        "K" => is_word && logical_field(signed, 32).is_some(),
        "L" => logical_field(unsigned as i64, 64).is_some(),
        "M" => is_word && moves(unsigned).len() == 1,
        "N" => moves(unsigned).len() == 1,
        "Y" | "Z" | "z" => signed == 0,
        _ => return None,
    };
    fits.then_some(Meaning::Immediate(if code == "J" { signed } else { unsigned as i64 }))
}

impl Constraints for crate::AArch64 {
    fn meaning(&self, code: &str, constant: Option<IntegerConstant>) -> Option<Meaning> {
        if let Some(name) = code.strip_prefix('{') {
            return named(name.strip_suffix('}')?);
        }
        Some(match code {
            "w" => Meaning::Bank(Bank::Float),
            "x" => Meaning::OneOf(RegSet::run(V0, V15)),
            "y" => Meaning::OneOf(RegSet::run(V0, V7)),
            "Q" => Meaning::Memory,
            "S" => Meaning::Symbol,
            _ => return immediate(code, constant?),
        })
    }

    fn widest_vector_bits(&self, _features: Features) -> u32 {
        128
    }

    fn general_register_count(&self) -> u32 {
        27
    }

    fn has_memory_offsets(&self) -> bool {
        false
    }

    fn read_flag(&self, b: &mut Builder, condition: u8) -> Reg {
        b.value(CSETW, Type::I1, operands![i64::from(condition)])
    }
}
