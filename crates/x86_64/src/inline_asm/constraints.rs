//! What the letters of x86's constraints allow.

use gisel_codegen::inline_asm::{Constraints, IntegerConstant, Meaning};
use gisel_mir::{Bank, Builder, Features, PhysReg, Reg, RegSet, Type, operands};

use super::{operands, spellings};
use crate::lower::{self, x87};
use crate::machine::{Code, Condition};
use crate::op::{FSTPr, SETCC};
use crate::reg::*;
use crate::tables::Kind;

fn only(reg: PhysReg) -> Meaning {
    Meaning::OneOf(RegSet::single(reg))
}

fn named(name: &str) -> Option<Meaning> {
    if let Some(condition) = name.strip_prefix("@cc") {
        return spellings::condition(condition).map(Meaning::Flag);
    }
    Some(match operands::register(name)? {
        // An operand there would need a shift, and as a clobber the whole register is a safe answer.
        (Kind::General(_), number @ Code::HIGH_BYTE..) => Meaning::Clobber(PhysReg(number - Code::HIGH_BYTE)),
        (Kind::General(_), number) if number == RSP.number() => Meaning::StackPointer(RSP),
        (Kind::General(_), number) => only(PhysReg(number)),
        (Kind::Mask, number) => only(PhysReg::new(Bank::Mask, number)),
        (Kind::Vector(_), number) => only(PhysReg::new(Bank::Float, number)),
        (_, depth) => Meaning::Stack(Some(depth)),
    })
}

fn immediate(code: &str, IntegerConstant { signed, unsigned }: IntegerConstant) -> Option<Meaning> {
    let (fits, value) = match code {
        "I" => (unsigned < 32, unsigned as i64),
        "J" => (unsigned < 64, unsigned as i64),
        "K" => (i8::try_from(signed).is_ok(), signed),
        "L" => (matches!(unsigned, 0xFF | 0xFFFF | 0xFFFF_FFFF), unsigned as i64),
        "M" => (unsigned < 4, unsigned as i64),
        "N" => (unsigned < 256, unsigned as i64),
        "O" => (unsigned < 128, unsigned as i64),
        "e" => (i32::try_from(signed).is_ok(), signed),
        "Z" => (u32::try_from(unsigned).is_ok(), unsigned as i64),
        _ => return None,
    };
    fits.then_some(Meaning::Immediate(value))
}

impl Constraints for crate::X86_64 {
    fn meaning(&self, code: &str, constant: Option<IntegerConstant>) -> Option<Meaning> {
        if let Some(name) = code.strip_prefix('{') {
            return named(name.strip_suffix('}')?);
        }
        Some(match code {
            "a" => only(RAX),
            "b" => only(RBX),
            "c" => only(RCX),
            "d" => only(RDX),
            "S" => only(RSI),
            "D" => only(RDI),
            "A" => Meaning::Pair(RAX, RDX),
            "q" | "l" | "jr" | "jR" => Meaning::Bank(Bank::General),
            "Q" => Meaning::OneOf(RegSet::of(&[RAX, RCX, RDX, RBX])),
            "R" => Meaning::OneOf(RegSet::of(&[RAX, RCX, RDX, RBX, RSI, RDI])),
            "x" | "v" | "Yi" | "Yt" | "Y2" => Meaning::Bank(Bank::Float),
            "k" | "Yk" => Meaning::Bank(Bank::Mask),
            "Yz" => only(XMM0),
            "f" => Meaning::Stack(None),
            "t" => Meaning::Stack(Some(0)),
            "u" => Meaning::Stack(Some(1)),
            "Ws" => Meaning::Symbol,
            _ => return immediate(code, constant?),
        })
    }

    fn widest_vector_bits(&self, features: Features) -> u32 {
        crate::features::widest_vector_bits(features)
    }

    /// All but the stack and frame pointers.
    fn general_register_count(&self) -> u32 {
        14
    }

    fn has_memory_offsets(&self) -> bool {
        true
    }

    fn read_flag(&self, b: &mut Builder, condition: u8) -> Reg {
        b.value(SETCC, Type::I1, operands![Condition::from_number(condition.into())])
    }

    fn has_register(&self, features: Features, reg: PhysReg) -> bool {
        features & crate::feature::AVX512F != 0 || reg <= XMM15
    }

    fn to_mask(&self, b: &mut Builder, bits: Reg) -> Reg {
        lower::in_register(b, bits)
    }

    fn bits_of_mask(&self, b: &mut Builder, mask: Reg) -> Reg {
        lower::bits_in(b, mask)
    }

    fn push(&self, b: &mut Builder, value: Reg) {
        x87::push(b, value);
    }

    fn pop(&self, b: &mut Builder, ty: Type) -> Reg {
        x87::pop(b, ty)
    }

    fn discard(&self, b: &mut Builder) {
        b.inst(FSTPr, &[], operands![0]);
    }
}
