//! The names of registers and relocations, and other ways to write the instructions in the tables.

use gisel_asm::{Program, text};
use gisel_emit::elf_constants::*;
use gisel_mir::{Bank, PhysReg};

use crate::condition::Condition;
use crate::machine::immediates::logical_field;
use crate::reg::*;
use crate::relocate::LOW_BITS;
use crate::tables::Kind;

/// A register, with the kind of operand that it is written as.
pub fn register(name: &str) -> Option<(Kind, PhysReg)> {
    let size_of = |letter| "bhsdq".find(letter).map(|log| 8 << log);
    let (letter, rest) = match name {
        "sp" => return Some((Kind::XOrStack, SP)),
        "wsp" => return Some((Kind::WOrStack, SP)),
        "xzr" => return Some((Kind::X, XZR)),
        "wzr" => return Some((Kind::W, XZR)),
        "fp" => return Some((Kind::X, X29)),
        "lr" => return Some((Kind::X, X30)),
        _ => name.split_at_checked(1)?,
    };
    let (number, arrangement) = rest.split_once('.').unwrap_or((rest, ""));
    let number: u8 = number.parse().ok().filter(|&number| number < 32)?;
    let kind = match (letter, arrangement) {
        ("w", "") if number < 31 => Kind::W,
        ("x", "") if number < 31 => Kind::X,
        ("v", "") => Kind::Bare { count: 32 },
        ("v", _) => {
            let (lanes, letter) = arrangement.split_at_checked(arrangement.len() - 1)?;
            Kind::Vector { lanes: lanes.parse().ok()?, bits: size_of(letter)? }
        }
        (_, "") => Kind::Scalar { bits: size_of(letter)? },
        _ => return None,
    };
    Some((kind, PhysReg::new(if kind.is_float() { Bank::Float } else { Bank::General }, number)))
}

/// The relocation for a symbol after `:modifier:`, in a field of this kind.
pub fn relocation(kind: Kind, modifier: &str, mnemonic: &str) -> Option<RelocationType> {
    let is_sum = mnemonic == "add";
    Some(match (kind, modifier) {
        (Kind::Target { width: 26 }, "") if mnemonic == "bl" => R_AARCH64_CALL26,
        (Kind::Target { width: 26 }, "") => R_AARCH64_JUMP26,
        (Kind::Target { width: 19 }, "") if mnemonic.starts_with("ldr") => R_AARCH64_LD_PREL_LO19,
        (Kind::Target { width: 19 }, "") => R_AARCH64_CONDBR19,
        (Kind::Target { .. }, "") => R_AARCH64_TSTBR14,
        (Kind::Near, "") => R_AARCH64_ADR_PREL_LO21,
        (Kind::Page, "" | "pg_hi21") => R_AARCH64_ADR_PREL_PG_HI21,
        (Kind::Page, "got") => R_AARCH64_ADR_GOT_PAGE,
        (Kind::Page, "gottprel") => R_AARCH64_TLSIE_ADR_GOTTPREL_PAGE21,
        (Kind::Arithmetic, "lo12") if is_sum => R_AARCH64_ADD_ABS_LO12_NC,
        (Kind::Arithmetic, "tprel_lo12_nc") if is_sum => R_AARCH64_TLSLE_ADD_TPREL_LO12_NC,
        (Kind::Number { width: 12, .. }, "tprel_hi12") if is_sum => R_AARCH64_TLSLE_ADD_TPREL_HI12,
        (Kind::Number { width: 12, scale, .. }, "lo12") if !is_sum => LOW_BITS[usize::from(scale)],
        (Kind::Number { width: 12, scale: 3, .. }, "got_lo12") => R_AARCH64_LD64_GOT_LO12_NC,
        (Kind::Number { width: 12, scale: 3, .. }, "gottprel_lo12") => R_AARCH64_TLSIE_LD64_GOTTPREL_LO12_NC,
        _ => return None,
    })
}

/// A system register that is written by its fields, as in `s3_3_c14_c0_2`.
pub fn system_register(name: &str) -> Option<i64> {
    let mut fields = name.strip_prefix('s')?.split('_').map(|field| field.trim_start_matches('c').parse::<i64>().ok());
    let number = [2, 3, 4, 4, 3].into_iter().try_fold(0, |number, width| {
        fields.next()?.filter(|field| (0..1 << width).contains(field)).map(|field| number << width | field)
    });
    number.filter(|number| number >> 15 == 1 && fields.next().is_none()).map(|number| number & 0x7FFF)
}

const HINTS: [(&str, u8); 10] = [
    ("xpaclri", 7),
    ("paciasp", 25),
    ("pacibsp", 27),
    ("autiasp", 29),
    ("autibsp", 31),
    ("bti", 32),
    ("bti c", 34),
    ("bti j", 36),
    ("bti jc", 38),
    ("esb", 16),
];

/// The statements that an instruction may stand for, if the tables do not have it as it is written.
pub fn rewritings(program: &mut Program, mnemonic: &str, operands: &str) -> Vec<String> {
    let (list, whole) = (text::operands(operands), format!("{mnemonic} {operands}").to_ascii_lowercase());
    if let Some((_, number)) = HINTS.iter().find(|hint| hint.0 == whole.trim()) {
        return vec![format!("hint #{number}")];
    }
    let constant = list.last().and_then(|last| program.constant(last.trim_start_matches('#')).ok());
    let leading = list[..list.len().saturating_sub(1)].join(", ");
    match (mnemonic, constant) {
        ("ret", _) if matches!(operands, "x30" | "lr") => vec!["ret".into()],
        ("mov", Some(value)) => {
            let (bits, zero) = if leading.starts_with(['w', 'W']) { (32, "wzr") } else { (64, "xzr") };
            let mask = u64::MAX >> (64 - bits);
            let mut forms = Vec::new();
            for (name, half) in [("movz", value as u64 & mask), ("movn", !value as u64 & mask)] {
                let shift = half.trailing_zeros() / 16 * 16 % 64;
                forms.push(format!("{name} {leading}, #{}, lsl #{shift}", half >> shift));
            }
            forms.extend(logical_field(value, bits).map(|_| format!("orr {leading}, {zero}, #{value}")));
            forms.into_iter().filter(|_| matches!(value >> (bits - 1), -1..=1)).collect()
        }
        ("mov", None) => vec![format!("add {operands}, #0")],
        ("add" | "adds" | "sub" | "subs" | "cmp" | "cmn", Some(value @ ..0)) => {
            let pairs =
                [("add", "sub"), ("adds", "subs"), ("cmp", "cmn")].into_iter().flat_map(|(a, b)| [(a, b), (b, a)]);
            pairs
                .filter(|pair| pair.0 == mnemonic)
                .map(|pair| format!("{} {leading}, #{}", pair.1, value.wrapping_neg()))
                .collect()
        }
        ("add" | "sub" | "cmp", None) => vec![format!("{mnemonic} {operands}, uxtx")],
        ("bic", Some(value)) => vec![format!("and {leading}, #{}", !value)],
        ("prfm", _) => vec![format!("prfum {operands}")],
        _ => match mnemonic.split_at_checked(2) {
            Some((start @ ("ld" | "st"), rest)) => vec![format!("{start}u{rest} {operands}")],
            _ if mnemonic.starts_with('b') && Condition::from_name(&mnemonic[1..]).is_some() => {
                vec![format!("b.{} {operands}", &mnemonic[1..])]
            }
            _ => Vec::new(),
        },
    }
}
