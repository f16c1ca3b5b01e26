//! What each target-independent intrinsic becomes. A name is looked up once, when its declaration is read.

use crate::translate::RecordKind;
use gisel_mir::Opcode;
use gisel_mir::intrinsic::without_type_suffixes;
use gisel_mir::op::*;

use super::formulas::Formula;
use crate::types::TypeId;

/// Intrinsics of one variant have one signature.
#[derive(Clone, Copy)]
pub enum Intrinsic {
    /// Left to the target, under its name.
    Named,
    /// A hint. Its result, if it has one, is undefined.
    Ignored,
    /// Gives its first argument.
    Identity,
    Expect,
    True,
    /// This many integers, or floats, of the result's type.
    Integer(Opcode, u8),
    Float(Opcode, u8),
    Absolute,
    /// The opcodes for when zero is a valid operand and for when it is not.
    CountZeros(Opcode, Opcode),
    WithOverflow(Opcode),
    ThreeWayCompare(Opcode),
    Convert(Opcode),
    /// A float and an integer.
    Scale(Opcode),
    /// One float to two results.
    Split(Opcode),
    IsClass,
    ConstrainedCompare(Opcode),
    FromHalf,
    ToHalf,
    PointerMask,
    LoadRelative,
    Reduce(Opcode),
    /// The opcodes for any order, for lane order, and to join two scalars.
    ReduceFrom(Opcode, Opcode, Opcode),
    Lanes(LaneIntrinsic),
    Formula(Formula),
    Copy(Opcode),
    Fill(Opcode),
    MaskedLoad(Opcode),
    MaskedStore(Opcode),
    /// No result, and this many pointers followed by immediates.
    Effect(Opcode, u8),
    /// A result of this type, from immediates.
    Query(Opcode, TypeId),
    SetRounding,
    /// A call with two pointers and no result.
    Library(&'static str),
    TypeInfoId,
    IsConstant,
    ObjectSize,
    Record(RecordKind),
    KeepAlive,
    Lifetime {
        starts: bool,
    },
}

#[derive(Clone, Copy)]
pub enum LaneIntrinsic {
    Reverse,
    Extract,
    Insert,
    Interleave,
    Deinterleave(i32),
    Splice { from_end: bool },
    Step,
}

/// The intrinsics that had `experimental.` before their names in a release that gisel reads.
const ONCE_EXPERIMENTAL: [&str; 8] = [
    "stepvector",
    "vector.deinterleave2",
    "vector.extract",
    "vector.insert",
    "vector.interleave2",
    "vector.partial.reduce.add",
    "vector.reverse",
    "vector.splice",
];

impl Intrinsic {
    pub fn named(name: &[u8]) -> Intrinsic {
        let name = str::from_utf8(name).ok().and_then(|name| name.strip_prefix("llvm.")).unwrap_or("");
        let name = without_type_suffixes(name);
        let name = name.strip_prefix("experimental.").filter(|name| ONCE_EXPERIMENTAL.contains(name)).unwrap_or(name);
        match name.strip_prefix("experimental.constrained.") {
            Some(operation) => constrained(operation),
            None => arithmetic(name).or(vector(name)).or(other(name)).or(misspelled(name)).unwrap_or(Intrinsic::Named),
        }
    }
}

/// LLVM takes the types of an overloaded intrinsic from its declaration, however its name spells them.
fn misspelled(name: &str) -> Option<Intrinsic> {
    let (stem, suffix) = name.rsplit_once('.')?;
    let is_type =
        suffix.contains(|letter: char| letter.is_ascii_digit()) || ["half", "float", "double"].contains(&suffix);
    arithmetic(without_type_suffixes(stem)).filter(|_| is_type)
}

/// These round as the processor is set to, which is all that a dynamic rounding mode asks.
fn constrained(name: &str) -> Intrinsic {
    use Intrinsic::*;
    match name {
        "fadd" => Float(G_FADD, 2),
        "fsub" => Float(G_FSUB, 2),
        "fmul" => Float(G_FMUL, 2),
        "fdiv" => Float(G_FDIV, 2),
        "frem" => Float(G_FREM, 2),
        "fptrunc" => Convert(G_FPTRUNC),
        "fpext" => Convert(G_FPEXT),
        "fptosi" => Convert(G_FPTOSI),
        "fptoui" => Convert(G_FPTOUI),
        "sitofp" => Convert(G_SITOFP),
        "uitofp" => Convert(G_UITOFP),
        "fcmp" => ConstrainedCompare(G_FCMP),
        "fcmps" => ConstrainedCompare(G_STRICT_FCMPS),
        "acos" | "asin" | "atan" | "atan2" | "ceil" | "cos" | "cosh" | "exp" | "exp2" | "floor" | "fma" | "fmuladd"
        | "ldexp" | "llrint" | "llround" | "log" | "log10" | "log2" | "lrint" | "lround" | "maximum" | "maxnum"
        | "minimum" | "minnum" | "nearbyint" | "pow" | "powi" | "rint" | "round" | "roundeven" | "sin" | "sinh"
        | "sqrt" | "tan" | "tanh" | "trunc" => arithmetic(name).unwrap_or(Named),
        _ => Named,
    }
}

fn arithmetic(name: &str) -> Option<Intrinsic> {
    use Intrinsic::*;
    Some(match name {
        "abs" => Absolute,
        "bswap" => Integer(G_BSWAP, 1),
        "bitreverse" => Integer(G_BITREVERSE, 1),
        "ctpop" => Integer(G_CTPOP, 1),
        "ctlz" => CountZeros(G_CTLZ, G_CTLZ_ZERO_UNDEF),
        "cttz" => CountZeros(G_CTTZ, G_CTTZ_ZERO_UNDEF),
        "smin" => Integer(G_SMIN, 2),
        "smax" => Integer(G_SMAX, 2),
        "umin" => Integer(G_UMIN, 2),
        "umax" => Integer(G_UMAX, 2),
        "sadd.sat" => Integer(G_SADDSAT, 2),
        "uadd.sat" => Integer(G_UADDSAT, 2),
        "ssub.sat" => Integer(G_SSUBSAT, 2),
        "usub.sat" => Integer(G_USUBSAT, 2),
        "sshl.sat" => Integer(G_SSHLSAT, 2),
        "ushl.sat" => Integer(G_USHLSAT, 2),
        "fshl" => Integer(G_FSHL, 3),
        "fshr" => Integer(G_FSHR, 3),
        "sadd.with.overflow" => WithOverflow(G_SADDO),
        "uadd.with.overflow" => WithOverflow(G_UADDO),
        "ssub.with.overflow" => WithOverflow(G_SSUBO),
        "usub.with.overflow" => WithOverflow(G_USUBO),
        "smul.with.overflow" => WithOverflow(G_SMULO),
        "umul.with.overflow" => WithOverflow(G_UMULO),
        "scmp" => ThreeWayCompare(G_SCMP),
        "ucmp" => ThreeWayCompare(G_UCMP),
        "fabs" => Float(G_FABS, 1),
        "sqrt" => Float(G_FSQRT, 1),
        "canonicalize" => Float(G_FCANONICALIZE, 1),
        "arithmetic.fence" => Float(G_CONSTANT_FOLD_BARRIER, 1),
        "ceil" => Float(G_FCEIL, 1),
        "floor" => Float(G_FFLOOR, 1),
        "rint" => Float(G_FRINT, 1),
        "nearbyint" => Float(G_FNEARBYINT, 1),
        "trunc" => Float(G_INTRINSIC_TRUNC, 1),
        "round" => Float(G_INTRINSIC_ROUND, 1),
        "roundeven" => Float(G_INTRINSIC_ROUNDEVEN, 1),
        "sin" => Float(G_FSIN, 1),
        "cos" => Float(G_FCOS, 1),
        "tan" => Float(G_FTAN, 1),
        "asin" => Float(G_FASIN, 1),
        "acos" => Float(G_FACOS, 1),
        "atan" => Float(G_FATAN, 1),
        "sinh" => Float(G_FSINH, 1),
        "cosh" => Float(G_FCOSH, 1),
        "tanh" => Float(G_FTANH, 1),
        "exp" => Float(G_FEXP, 1),
        "exp2" => Float(G_FEXP2, 1),
        "exp10" => Float(G_FEXP10, 1),
        "log" => Float(G_FLOG, 1),
        "log2" => Float(G_FLOG2, 1),
        "log10" => Float(G_FLOG10, 1),
        "pow" => Float(G_FPOW, 2),
        "atan2" => Float(G_FATAN2, 2),
        "copysign" => Float(G_FCOPYSIGN, 2),
        "minnum" => Float(G_FMINNUM, 2),
        "maxnum" => Float(G_FMAXNUM, 2),
        "minimum" => Float(G_FMINIMUM, 2),
        "maximum" => Float(G_FMAXIMUM, 2),
        "minimumnum" => Float(G_FMINIMUMNUM, 2),
        "maximumnum" => Float(G_FMAXIMUMNUM, 2),
        "fma" => Float(G_FMA, 3),
        "fmuladd" => Float(G_FMULADD, 3),
        "powi" => Scale(G_FPOWI),
        "ldexp" => Scale(G_FLDEXP),
        "frexp" => Split(G_FFREXP),
        "modf" => Split(G_FMODF),
        "sincos" => Split(G_FSINCOS),
        "fptosi.sat" => Convert(G_FPTOSI_SAT),
        "fptoui.sat" => Convert(G_FPTOUI_SAT),
        "lround" => Convert(G_LROUND),
        "llround" => Convert(G_LLROUND),
        "lrint" => Convert(G_INTRINSIC_LRINT),
        "llrint" => Convert(G_INTRINSIC_LLRINT),
        "is.fpclass" => IsClass,
        "convert.from.fp16" => FromHalf,
        "convert.to.fp16" => ToHalf,
        _ => return None,
    })
}

fn vector(name: &str) -> Option<Intrinsic> {
    use Intrinsic::*;
    Some(match name {
        "vector.reduce.add" => Reduce(G_VECREDUCE_ADD),
        "vector.reduce.mul" => Reduce(G_VECREDUCE_MUL),
        "vector.reduce.and" => Reduce(G_VECREDUCE_AND),
        "vector.reduce.or" => Reduce(G_VECREDUCE_OR),
        "vector.reduce.xor" => Reduce(G_VECREDUCE_XOR),
        "vector.reduce.smin" => Reduce(G_VECREDUCE_SMIN),
        "vector.reduce.smax" => Reduce(G_VECREDUCE_SMAX),
        "vector.reduce.umin" => Reduce(G_VECREDUCE_UMIN),
        "vector.reduce.umax" => Reduce(G_VECREDUCE_UMAX),
        "vector.reduce.fmin" => Reduce(G_VECREDUCE_FMIN),
        "vector.reduce.fmax" => Reduce(G_VECREDUCE_FMAX),
        "vector.reduce.fminimum" => Reduce(G_VECREDUCE_FMINIMUM),
        "vector.reduce.fmaximum" => Reduce(G_VECREDUCE_FMAXIMUM),
        "vector.reduce.fadd" => ReduceFrom(G_VECREDUCE_FADD, G_VECREDUCE_SEQ_FADD, G_FADD),
        "vector.reduce.fmul" => ReduceFrom(G_VECREDUCE_FMUL, G_VECREDUCE_SEQ_FMUL, G_FMUL),
        "vector.reverse" => Lanes(LaneIntrinsic::Reverse),
        "vector.extract" => Lanes(LaneIntrinsic::Extract),
        "vector.insert" => Lanes(LaneIntrinsic::Insert),
        "vector.splice" | "vector.splice.left" => Lanes(LaneIntrinsic::Splice { from_end: false }),
        "vector.splice.right" => Lanes(LaneIntrinsic::Splice { from_end: true }),
        "stepvector" => Lanes(LaneIntrinsic::Step),
        "masked.load" => MaskedLoad(G_MASKED_LOAD),
        "masked.gather" => MaskedLoad(G_MASKED_GATHER),
        "masked.expandload" => MaskedLoad(G_MASKED_EXPAND_LOAD),
        "masked.store" => MaskedStore(G_MASKED_STORE),
        "masked.scatter" => MaskedStore(G_MASKED_SCATTER),
        "masked.compressstore" => MaskedStore(G_MASKED_COMPRESS_STORE),
        _ => match name.split_at_checked(name.len().checked_sub(1)?).map(|(stem, factor)| (stem, factor.parse()))? {
            ("vector.interleave", Ok(2..=8)) => Lanes(LaneIntrinsic::Interleave),
            ("vector.deinterleave", Ok(factor @ 2..=8)) => Lanes(LaneIntrinsic::Deinterleave(factor)),
            _ => return None,
        },
    })
}

fn other(name: &str) -> Option<Intrinsic> {
    use Intrinsic::*;
    Some(match name {
        "lifetime.start" => Lifetime { starts: true },
        "lifetime.end" => Lifetime { starts: false },
        "invariant.start"
        | "invariant.end"
        | "assume"
        | "experimental.noalias.scope.decl"
        | "sideeffect"
        | "donothing"
        | "va_end"
        | "var.annotation"
        | "pseudoprobe"
        | "dbg.label"
        | "dbg.addr" => Ignored,
        "expect" | "expect.with.probability" => Expect,
        "adjust.trampoline"
        | "annotation"
        | "ptr.annotation"
        | "callbr.landingpad"
        | "ssa.copy"
        | "launder.invariant.group"
        | "strip.invariant.group"
        | "threadlocal.address" => Identity,
        "allow.runtime.check" | "allow.ubsan.check" | "experimental.widenable.condition" => True,
        "fake.use" => KeepAlive,
        "dbg.declare" => Record(RecordKind::Declare),
        "dbg.value" => Record(RecordKind::Value),
        "dbg.assign" => Record(RecordKind::Assign),
        "memcpy" => Copy(G_MEMCPY),
        "memcpy.inline" => Copy(G_MEMCPY_INLINE),
        "memmove" => Copy(G_MEMMOVE),
        "memset" => Fill(G_MEMSET),
        "memset.inline" => Fill(G_MEMSET_INLINE),
        "ptrmask" => PointerMask,
        "load.relative" => LoadRelative,
        "trap" => Effect(G_TRAP, 0),
        "debugtrap" => Effect(G_DEBUGTRAP, 0),
        "ubsantrap" => Effect(G_UBSANTRAP, 0),
        "prefetch" => Effect(G_PREFETCH, 1),
        "stackrestore" => Effect(G_STACKRESTORE, 1),
        "va_start" => Effect(G_VASTART, 1),
        "va_copy" => Effect(G_VACOPY, 2),
        "stacksave" | "stackaddress" => Query(G_STACKSAVE, TypeId::PTR),
        "readcyclecounter" => Query(G_READCYCLECOUNTER, TypeId::I64),
        "get.rounding" | "flt.rounds" => Query(G_GET_ROUNDING, TypeId::I32),
        "set.rounding" => SetRounding,
        "thread.pointer" => Query(G_THREAD_POINTER, TypeId::PTR),
        "frameaddress" => Query(G_FRAME_ADDRESS, TypeId::PTR),
        "returnaddress" => Query(G_RETURN_ADDRESS, TypeId::PTR),
        "clear_cache" => Library("__clear_cache"),
        "eh.typeid.for" => TypeInfoId,
        "is.constant" => IsConstant,
        "objectsize" => ObjectSize,
        _ => Formula(self::Formula::named(name)?),
    })
}
