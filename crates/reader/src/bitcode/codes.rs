//! The numbers of the bitcode format.

use std::sync::LazyLock;

use gisel_mir::op::*;
use gisel_mir::{Align, Flags, FloatPredicate, IntPredicate, Opcode, Ordering};

use crate::constants::Predicate;
use crate::error::{Error, Result};
use crate::translate::Attachment;

macro_rules! codes {
    ($($group:ident { $($name:ident = $value:literal),* $(,)? })*) => {
        $(pub mod $group { $(pub const $name: u32 = $value;)* })*
    };
}

codes! {
    block {
        INFO = 0, MODULE = 8, ATTRIBUTE_LISTS = 9, ATTRIBUTE_GROUPS = 10, CONSTANTS = 11, FUNCTION = 12,
        IDENTIFICATION = 13, METADATA = 15, ATTACHMENTS = 16, TYPES = 17, BUNDLE_TAGS = 21, STRING_TABLE = 23,
    }
    identification { PRODUCER = 1, EPOCH = 2 }
    module {
        VERSION = 1, TRIPLE = 2, DATA_LAYOUT = 3, ASSEMBLY = 4, SECTION = 5, VARIABLE = 7, FUNCTION = 8,
        COLLECTOR = 11, COMDAT = 12, ALIAS = 14, SOURCE_FILE = 16, IFUNC = 18,
    }
    types {
        COUNT = 1, VOID = 2, FLOAT = 3, DOUBLE = 4, LABEL = 5, OPAQUE = 6, INTEGER = 7, TYPED_POINTER = 8, HALF = 10,
        ARRAY = 11, VECTOR = 12, X87 = 13, QUAD = 14, PPC_QUAD = 15, METADATA = 16, MMX = 17, STRUCT = 18, NAME = 19,
        NAMED_STRUCT = 20, FUNCTION = 21, TOKEN = 22, BFLOAT = 23, AMX = 24, POINTER = 25, TARGET = 26,
        BYTE = 27,
    }
    constant {
        SET_TYPE = 1, NULL = 2, UNDEF = 3, INTEGER = 4, WIDE_INTEGER = 5, FLOAT = 6, AGGREGATE = 7, STRING = 8,
        C_STRING = 9, BINARY = 10, CAST = 11, OLD_GEP = 12, SELECT = 13, EXTRACT_ELEMENT = 14, INSERT_ELEMENT = 15,
        SHUFFLE = 16, COMPARE = 17, TYPED_SHUFFLE = 19, INBOUNDS_GEP = 20, BLOCK_ADDRESS = 21, DATA = 22,
        OLD_RANGED_GEP = 24, UNARY = 25, POISON = 26, DSO_LOCAL_EQUIVALENT = 27, NO_CFI = 29, INLINE_ASM = 30,
        RANGED_GEP = 31, GEP = 32, SIGNED_POINTER = 33, SIGNED_POINTER_2 = 34, BYTE = 35, WIDE_BYTE = 36,
    }
    metadata {
        OLD_STRING = 1, VALUE = 2, TUPLE = 3, NAME = 4, DISTINCT_TUPLE = 5, KIND = 6, LOCATION = 7, NAMED = 10,
        SUBRANGE = 13, ENUMERATOR = 14, BASIC_TYPE = 15, FILE = 16, DERIVED_TYPE = 17, COMPOSITE_TYPE = 18,
        SUBROUTINE_TYPE = 19, COMPILE_UNIT = 20, SUBPROGRAM = 21, LEXICAL_BLOCK = 22, LEXICAL_BLOCK_FILE = 23,
        NAMESPACE = 24, TEMPLATE_TYPE = 25, TEMPLATE_VALUE = 26, GLOBAL_VARIABLE = 27, LOCAL_VARIABLE = 28,
        EXPRESSION = 29, IMPORTED_ENTITY = 31, STRINGS = 35, GLOBAL_ATTACHMENT = 36, GLOBAL_VARIABLE_EXPRESSION = 37,
        INDEX_OFFSET = 38, INDEX = 39, LABEL = 40, MACRO = 33, MACRO_FILE = 34, ARGUMENT_LIST = 46,
    }
    function {
        BLOCK_COUNT = 1, BINARY = 2, CAST = 3, EXTRACT_ELEMENT = 6, INSERT_ELEMENT = 7, SHUFFLE = 8, RETURN = 10,
        BRANCH = 11, SWITCH = 12, INVOKE = 13, UNREACHABLE = 15, PHI = 16, ALLOCA = 19, LOAD = 20, VA_ARG = 23,
        EXTRACT_VALUE = 26, INSERT_VALUE = 27, COMPARE = 28, SELECT = 29, INDIRECT_BRANCH = 31, LOCATION_AGAIN = 33,
        CALL = 34, LOCATION = 35, FENCE = 36, RESUME = 39, ATOMIC_LOAD = 41, GEP = 43, STORE = 44, ATOMIC_STORE = 45,
        COMPARE_EXCHANGE = 46, LANDING_PAD = 47, FIRST_FUNCLET = 48, LAST_FUNCLET = 52, BUNDLE = 55, UNARY = 56,
        CALL_BRANCH = 57, FREEZE = 58, ATOMIC_UPDATE = 59, BLOCK_ADDRESS_USERS = 60, DEBUG_VALUE = 61,
        DEBUG_DECLARE = 62, DEBUG_ASSIGN = 63, SIMPLE_DEBUG_VALUE = 64, LAST_DEBUG_RECORD = 66,
    }
}

#[cold]
pub fn unknown(what: &str, number: u64) -> Error {
    error!("unknown {what} {number}")
}

#[cold]
pub fn too_short() -> Error {
    error!("a record has too few operands")
}

#[inline]
fn pick<T: Copy>(table: &[T], number: u64, what: &str) -> Result<T> {
    table.get(number as usize).copied().ok_or_else(|| unknown(what, number))
}

#[inline]
pub fn binary_opcode(number: u64, is_float: bool) -> Result<Opcode> {
    const INTEGER: &[Opcode] =
        &[G_ADD, G_SUB, G_MUL, G_UDIV, G_SDIV, G_UREM, G_SREM, G_SHL, G_LSHR, G_ASHR, G_AND, G_OR, G_XOR];
    match number {
        _ if !is_float => pick(INTEGER, number, "operator"),
        4 => Ok(G_FDIV),
        6 => Ok(G_FREM),
        _ => pick(&[G_FADD, G_FSUB, G_FMUL], number, "float operator"),
    }
}

#[inline]
pub fn cast_opcode(number: u64) -> Result<Opcode> {
    #[rustfmt::skip]
    const CASTS: &[Opcode] = &[
        G_TRUNC, G_ZEXT, G_SEXT, G_FPTOUI, G_FPTOSI, G_UITOFP, G_SITOFP, G_FPTRUNC, G_FPEXT, G_PTRTOINT, G_INTTOPTR,
        G_BITCAST, G_ADDRSPACE_CAST, G_PTRTOINT,
    ];
    pick(CASTS, number, "conversion")
}

pub fn update_opcode(number: u64) -> Result<Opcode> {
    pick(&crate::translate::ATOMIC_UPDATES, number, "atomic operation").map(|(_, opcode)| opcode)
}

#[inline]
pub fn predicate(number: u64) -> Result<Predicate> {
    match number.checked_sub(32) {
        Some(index) => pick(&IntPredicate::ALL, index, "integer predicate").map(Predicate::Int),
        None => pick(&FloatPredicate::ALL, number, "float predicate").map(Predicate::Float),
    }
}

pub fn ordering(number: u64) -> Result<Ordering> {
    pick(&Ordering::ALL, number, "ordering")
}

/// Zero is no alignment, and the rest are one more than a logarithm.
#[inline]
pub fn alignment(number: u64) -> Result<Option<Align>> {
    ensure!(number <= 33, "an alignment is out of range");
    Ok(number.checked_sub(1).map(|shift| Align(shift as u8)))
}

#[inline]
pub fn fast_math_flags(bits: u64) -> Flags {
    // Bit 0 means all of them. The others are in MIR's order.
    Flags::from_bits_retain(if bits & 1 != 0 { 0x7f } else { (bits >> 1) as u32 & 0x7f })
}

/// The flags that an instruction's optional last operand gives it.
#[inline]
pub fn flags(opcode: Opcode, bits: u64) -> Flags {
    let bit = |index: u32, flag| if bits >> index & 1 != 0 { flag } else { Flags::empty() };
    match opcode {
        _ if bits == 0 => Flags::empty(),
        G_ADD | G_SUB | G_MUL | G_SHL | G_TRUNC => bit(0, Flags::NUW) | bit(1, Flags::NSW),
        G_UDIV | G_SDIV | G_LSHR | G_ASHR => bit(0, Flags::EXACT),
        G_OR => bit(0, Flags::DISJOINT),
        G_ZEXT | G_UITOFP => bit(0, Flags::NNEG),
        G_ICMP => bit(0, Flags::SAMESIGN),
        G_PTR_ADD => bit(0, Flags::INBOUNDS | Flags::NUSW) | bit(1, Flags::NUSW) | bit(2, Flags::NUW),
        G_FADD | G_FSUB | G_FMUL | G_FDIV | G_FREM | G_FCMP | G_FPEXT | G_FPTRUNC => fast_math_flags(bits),
        _ => Flags::empty(),
    }
}

/// From number 1 on.
#[rustfmt::skip]
pub const ATTRIBUTE_NAMES: [&str; 109] = [
    "align", "alwaysinline", "byval", "inlinehint", "inreg", "minsize", "naked", "nest", "noalias", "nobuiltin",
    "nocapture", "noduplicate", "noimplicitfloat", "noinline", "nonlazybind", "noredzone", "noreturn", "nounwind",
    "optsize", "readnone", "readonly", "returned", "returns_twice", "signext", "alignstack", "ssp", "sspreq",
    "sspstrong", "sret", "sanitize_address", "sanitize_thread", "sanitize_memory", "uwtable", "zeroext", "builtin",
    "cold", "optnone", "inalloca", "nonnull", "jumptable", "dereferenceable", "dereferenceable_or_null", "convergent",
    "safestack", "argmemonly", "swiftself", "swifterror", "norecurse", "inaccessiblememonly",
    "inaccessiblemem_or_argmemonly", "allocsize", "writeonly", "speculatable", "strictfp", "sanitize_hwaddress",
    "nocf_check", "optforfuzzing", "shadowcallstack", "speculative_load_hardening", "immarg", "willreturn", "nofree",
    "nosync", "sanitize_memtag", "preallocated", "nomerge", "null_pointer_is_valid", "noundef", "byref", "mustprogress",
    "nocallback", "hot", "noprofile", "vscale_range", "swiftasync", "nosanitize_coverage", "elementtype",
    "disable_sanitizer_instrumentation", "nosanitize_bounds", "allocalign", "allocptr", "allockind",
    "presplitcoroutine", "fn_ret_thunk_extern", "skipprofile", "memory", "nofpclass", "optdebug", "writable",
    "coro_only_destroy_when_complete", "dead_on_unwind", "range", "sanitize_numerical_stability", "initializes",
    "hybrid_patchable", "sanitize_realtime", "sanitize_realtime_blocking", "coro_elide_safe", "noext",
    "nodivergencesource", "sanitize_type", "captures", "dead_on_return", "sanitize_alloc_token",
    "nocreateundeforpoison", "denormal_fpenv", "nooutline", "flatten", "noipa",
];

/// The kinds of metadata whose numbers are fixed. A module numbers any others itself.
#[rustfmt::skip]
pub const ATTACHMENT_NAMES: [&str; 47] = [
    "dbg", "tbaa", "prof", "fpmath", "range", "tbaa.struct", "invariant.load", "alias.scope", "noalias", "nontemporal",
    "llvm.mem.parallel_loop_access", "nonnull", "dereferenceable", "dereferenceable_or_null", "make.implicit",
    "unpredictable", "invariant.group", "align", "llvm.loop", "type", "section_prefix", "absolute_symbol", "associated",
    "callees", "irr_loop", "llvm.access.group", "callback", "llvm.preserve.access.index", "vcall_visibility", "noundef",
    "annotation", "nosanitize", "func_sanitize", "exclude", "memprof", "callsite", "kcfi_type", "pcsections",
    "DIAssignID", "coro.outside.frame", "mmra", "noalias.addrspace", "callee_type", "nofree", "captures", "alloc_token",
    "implicit.ref",
];

/// What a kind of metadata means to the back end.
pub fn attachment(kind: u64) -> Result<Option<Attachment>> {
    // Most instructions have hints, so each kind is looked up once.
    static KINDS: LazyLock<[Result<Option<Attachment>>; ATTACHMENT_NAMES.len()]> =
        LazyLock::new(|| ATTACHMENT_NAMES.map(Attachment::named));
    KINDS.get(kind as usize).cloned().unwrap_or(Ok(None))
}
