//! The words of textual IR that stand for a value.

use gisel_mir::module::{Linkage, TlsModel, Visibility};
use gisel_mir::op::*;
use gisel_mir::{Flags, Opcode};

use crate::header::Role;

pub fn binary(word: &str) -> Option<Opcode> {
    Some(match word {
        "add" => G_ADD,
        "sub" => G_SUB,
        "mul" => G_MUL,
        "udiv" => G_UDIV,
        "sdiv" => G_SDIV,
        "urem" => G_UREM,
        "srem" => G_SREM,
        "shl" => G_SHL,
        "lshr" => G_LSHR,
        "ashr" => G_ASHR,
        "and" => G_AND,
        "or" => G_OR,
        "xor" => G_XOR,
        "fadd" => G_FADD,
        "fsub" => G_FSUB,
        "fmul" => G_FMUL,
        "fdiv" => G_FDIV,
        "frem" => G_FREM,
        _ => return None,
    })
}

pub fn cast(word: &str) -> Option<Opcode> {
    Some(match word {
        "trunc" => G_TRUNC,
        "zext" => G_ZEXT,
        "sext" => G_SEXT,
        "fptoui" => G_FPTOUI,
        "fptosi" => G_FPTOSI,
        "uitofp" => G_UITOFP,
        "sitofp" => G_SITOFP,
        "fptrunc" => G_FPTRUNC,
        "fpext" => G_FPEXT,
        "ptrtoint" | "ptrtoaddr" => G_PTRTOINT,
        "inttoptr" => G_INTTOPTR,
        "bitcast" => G_BITCAST,
        "addrspacecast" => G_ADDRSPACE_CAST,
        _ => return None,
    })
}

const FAST: Flags = Flags::from_bits_retain(Flags::REASSOC.bits() * 2 - 1);

pub fn flag(word: &str) -> Option<Flags> {
    Some(match word {
        "nuw" => Flags::NUW,
        "nsw" => Flags::NSW,
        "nusw" => Flags::NUSW,
        "inbounds" => Flags::INBOUNDS | Flags::NUSW,
        "exact" => Flags::EXACT,
        "disjoint" => Flags::DISJOINT,
        "nneg" => Flags::NNEG,
        "samesign" => Flags::SAMESIGN,
        "fast" => FAST,
        "nnan" => Flags::NNAN,
        "ninf" => Flags::NINF,
        "nsz" => Flags::NSZ,
        "arcp" => Flags::ARCP,
        "contract" => Flags::CONTRACT,
        "afn" => Flags::AFN,
        "reassoc" => Flags::REASSOC,
        _ => return None,
    })
}

pub fn allowed_flags(opcode: Opcode) -> Flags {
    match opcode {
        G_FNEG | G_SELECT | G_PHI | G_CALL => FAST,
        _ => crate::bitcode::flags(opcode, u64::MAX),
    }
}

pub fn linkage(word: &str) -> Option<(Linkage, Role)> {
    let linkage = match word {
        "appending" => return Some((Linkage::External, Role::Appending)),
        "available_externally" => return Some((Linkage::External, Role::AvailableExternally)),
        "external" => Linkage::External,
        "extern_weak" => Linkage::ExternalWeak,
        "weak" => Linkage::Weak,
        "weak_odr" => return Some((Linkage::Weak, Role::WeakOdr)),
        "linkonce" => return Some((Linkage::Weak, Role::LinkOnce)),
        "linkonce_odr" => return Some((Linkage::Weak, Role::LinkOnceOdr)),
        "common" => Linkage::Common,
        "internal" => Linkage::Internal,
        "private" => Linkage::Private,
        _ => return None,
    };
    Some((linkage, Role::Ordinary))
}

pub fn visibility(word: &str) -> Option<Visibility> {
    Some(match word {
        "default" => Visibility::Default,
        "hidden" => Visibility::Hidden,
        "protected" => Visibility::Protected,
        _ => return None,
    })
}

pub fn tls_model(word: &str) -> Option<TlsModel> {
    Some(match word {
        "localdynamic" => TlsModel::LocalDynamic,
        "initialexec" => TlsModel::InitialExec,
        "localexec" => TlsModel::LocalExec,
        _ => return None,
    })
}

/// The number that bitcode gives to a calling convention.
pub fn convention(word: &str) -> Option<u64> {
    let numbered = || super::lexer::decimal(word.strip_prefix("cc")?.as_bytes());
    gisel_mir::Convention::KEYWORDS
        .iter()
        .find(|(name, _)| *name == word)
        .map(|&(_, number)| number.into())
        .or_else(numbered)
}

/// Nothing marks the end of a list of attributes, so each must be known, even if it is only a hint.
pub fn is_attribute(word: &str) -> bool {
    crate::requests::ATTRIBUTES.find(word, "").is_some()
}
