//! Other ways to write an instruction than the one in its description.

use std::borrow::Cow;

use gisel_asm::Expression;

use super::operands::{self, Operand};
use crate::machine::Condition;
use crate::tables::Kind;

/// A mnemonic, and operands in Intel's order.
pub type Spelling = (String, Vec<Operand>);

const WAIT: u8 = 0x9B;

const SYNONYMS: [(&str, &str); 15] = [
    ("pushf", "pushfq"),
    ("popf", "popfq"),
    ("leaveq", "leave"),
    ("iret", "iretl"),
    ("lret", "lretl"),
    ("wait", "fwait"),
    ("ud2a", "ud2"),
    ("xlat", "xlatb"),
    ("fildq", "fildll"),
    ("fistpq", "fistpll"),
    ("fisttpq", "fisttpll"),
    ("fcompi", "fcomip"),
    ("fucompi", "fucomip"),
    ("fxsaveq", "fxsave64"),
    ("fxrstorq", "fxrstor64"),
];

/// In the order of their numbers. Those from the ninth on need a VEX prefix.
const FLOAT_TESTS: &str = "eq lt le unord neq nlt nle ord eq_uq nge ngt false neq_oq ge gt true eq_os lt_oq le_oq \
    unord_s neq_us nlt_uq nle_uq ord_s eq_us nge_uq ngt_uq false_os neq_os ge_oq gt_oq true_us";

pub fn prefix(mnemonic: &str) -> Option<u8> {
    Some(match mnemonic {
        "lock" => 0xF0,
        "rep" | "repe" | "repz" | "xrelease" => 0xF3,
        "repne" | "repnz" | "xacquire" => 0xF2,
        "notrack" => 0x3E,
        "data16" => 0x66,
        "addr32" => 0x67,
        "rex64" => 0x48,
        _ => return operands::segment(mnemonic),
    })
}

/// For an x87 instruction that waits first, that byte and the instruction that does not.
pub fn waiting(mnemonic: &str) -> Option<(u8, String)> {
    let waits = matches!(mnemonic, "fstcw" | "fstsw" | "fstenv" | "fsave" | "finit" | "fclex");
    waits.then(|| (WAIT, format!("fn{}", &mnemonic[1..])))
}

/// The port of `in` and `out` may be written like an address.
pub fn with_bare_port<'t>(mnemonic: &str, operands: &'t str) -> Cow<'t, str> {
    let stem = mnemonic.strip_suffix(['b', 'w', 'l']).unwrap_or(mnemonic);
    if matches!(stem, "in" | "out") { operands.replace("(%dx)", "%dx").into() } else { operands.into() }
}

/// The number of a condition, by any of its names.
pub fn condition(name: &str) -> Option<u8> {
    let plain = |name| {
        let name = match name {
            "c" => "b",
            "z" => "e",
            "pe" => "p",
            "po" => "np",
            other => other,
        };
        Condition::ALL.iter().position(|condition| condition.name() == name).map(|number| number as u8)
    };
    plain(name).or_else(|| Some(plain(name.strip_prefix('n').filter(|rest| !rest.starts_with('n'))?)? ^ 1))
}

/// The mnemonic as the tables have it, with `?` in place of the condition, and that condition.
pub fn without_condition(mnemonic: &str) -> Option<(String, u8)> {
    let stem = ["j", "set", "cmov"].into_iter().find(|stem| mnemonic.starts_with(stem))?;
    let rest = &mnemonic[stem.len()..];
    let whole = condition(rest).map(|number| (format!("{stem}?"), number));
    whole.or_else(|| {
        let (name, suffix) = rest.split_at_checked(rest.len().checked_sub(1)?)?;
        Some((format!("{stem}?{}", if (stem, suffix) == ("set", "b") { "" } else { suffix }), condition(name)?))
    })
}

/// The immediate that the middle of a mnemonic such as `cmpltps` or `pclmulhqlqdq` stands for.
fn spelled_immediate(mnemonic: &str) -> Option<(String, usize)> {
    let (vex, rest) = mnemonic.split_at(mnemonic.starts_with('v').into());
    if let Some(halves) = rest.strip_prefix("pclmul") {
        let choice = ["lqlqdq", "hqlqdq", "lqhqdq", "hqhqdq"].iter().position(|&name| name == halves)?;
        return Some((format!("{vex}pclmulqdq"), [0, 1, 0x10, 0x11][choice]));
    }
    if let Some(rest) = mnemonic.strip_prefix("vpcmp") {
        let tests = ["eq", "lt", "le", "false", "neq", "nlt", "nle", "true"].into_iter().enumerate();
        let mut found = tests.filter_map(|(number, test)| Some((rest.strip_prefix(test)?, number)));
        return found.next().map(|(shape, number)| (format!("vpcmp{shape}"), number));
    }
    let rest = rest.strip_prefix("cmp")?;
    let (test, shape) = rest.split_at_checked(rest.len().checked_sub(2)?)?;
    let number = FLOAT_TESTS.split(' ').take(if vex.is_empty() { 8 } else { 32 }).position(|name| name == test)?;
    Some((format!("{vex}cmp{shape}"), number))
}

/// The size suffix of a string instruction whose operands, which are always the same, are written out.
fn string_suffix(operands: &[Operand]) -> Option<&'static str> {
    let mut size = 0;
    for operand in operands {
        size |= match operand {
            Operand::Register(Kind::General(bytes), 0) => *bytes,
            Operand::Memory(place) => {
                let is_usual = matches!(place.memory.segment, 0 | 0x26 | 0x3E) && !place.is_short;
                (is_usual && matches!(place.memory.base, 6 | 7) && place.displacement.constant == Some(0))
                    .then_some(place.bytes)?
            }
            _ => return None,
        };
    }
    [(0, ""), (1, "b"), (2, "w"), (4, "d"), (8, "q")].iter().find(|entry| entry.0 == size).map(|entry| entry.1)
}

/// What to try, in order, if the tables have no such instruction.
pub fn others(mnemonic: &str, operands: &[Operand]) -> Vec<Spelling> {
    let number = |value: usize| Operand::Immediate(Expression::of(value as i64));
    let stack = |depth| Operand::Register(Kind::Stack, depth);
    let with = |operands: &[Operand]| (mnemonic.to_owned(), operands.to_vec());
    let renamed = |name: &str| (name.to_owned(), operands.to_vec());
    let followed_by = |last| with(&[operands, &[last]].concat());
    let is = |stems: &[&str]| {
        stems.iter().any(|stem| matches!(mnemonic.strip_prefix(stem), Some("" | "b" | "w" | "l" | "q")))
    };

    if let Some((_, name)) = SYNONYMS.iter().find(|entry| entry.0 == mnemonic) {
        return [renamed(name)].into_iter().chain(others(name, operands)).collect();
    }
    if let Some((name, value)) = spelled_immediate(mnemonic) {
        return vec![(name, followed_by(number(value)).1)];
    }
    if is(&["sal"]) {
        let name = mnemonic.replacen("sal", "shl", 1);
        return [renamed(&name)].into_iter().chain(others(&name, operands)).collect();
    }
    let is_all_memory = operands.iter().all(|operand| matches!(operand, Operand::Memory(_)));
    if (is(&["stos", "lods", "scas"]) || is(&["movs", "cmps"]) && is_all_memory)
        && let Some(suffix) = string_suffix(operands)
    {
        let name = if mnemonic.len() > 4 { mnemonic.to_owned() } else { format!("{mnemonic}{suffix}") };
        return vec![(name, Vec::new())];
    }
    match operands {
        [_] if is(&["shl", "shr", "sar", "rol", "ror", "rcl", "rcr"]) => vec![followed_by(number(1))],
        [_, _] if is(&["shld", "shrd"]) => vec![followed_by(Operand::Register(Kind::General(1), 1))],
        [first, second] if is(&["test", "xchg"]) => vec![with(&[second.clone(), first.clone()])],
        [first, factor] if is(&["imul"]) => vec![with(&[first.clone(), first.clone(), factor.clone()])],
        [_, Operand::Immediate(_)] if is(&["mov"]) => vec![renamed(&mnemonic.replacen("mov", "movabs", 1))],
        [_, _] if matches!(mnemonic, "movd" | "vmovd") => {
            let is_wide = operands.iter().any(|operand| matches!(operand, Operand::Register(Kind::General(8), _)));
            is_wide.then(|| renamed(&mnemonic.replace('d', "q"))).into_iter().collect()
        }
        [_, _] if mnemonic == "movsx" => vec![renamed("movsxd")],
        [_, _] if matches!(mnemonic, "movzb" | "movzw" | "movsb" | "movsw" | "movsl") => {
            ["w", "l", "q"].map(|size| renamed(&format!("{mnemonic}{size}"))).into()
        }
        [_, _] if matches!(mnemonic, "pblendvb" | "blendvps" | "blendvpd" | "sha256rnds2") => {
            vec![followed_by(Operand::Register(Kind::Vector(16), 0))]
        }
        [Operand::Register(Kind::General(8), number), rest @ ..]
            if mnemonic.contains("movmsk") || mnemonic.contains("pextr") =>
        {
            vec![with(&[&[Operand::Register(Kind::General(4), *number)], rest].concat())]
        }
        [] if mnemonic == "fnstsw" => vec![with(&[Operand::Register(Kind::General(2), 0)])],
        [] if matches!(mnemonic, "fxch" | "fcom" | "fcomp" | "fucom" | "fucomp") => vec![with(&[stack(1)])],
        [] if mnemonic.starts_with('f') && (mnemonic.ends_with('p') || mnemonic.contains("comi")) => {
            vec![with(&[stack(0), stack(1)]), with(&[stack(1), stack(0)])]
        }
        [other @ Operand::Register(Kind::Stack, _)] => {
            vec![with(&[stack(0), other.clone()]), with(&[other.clone(), stack(0)])]
        }
        _ => Vec::new(),
    }
}
