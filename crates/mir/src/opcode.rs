//! The one table of target-independent opcodes.
//!
//! An opcode that LLVM's GlobalISel has keeps its name, operand order and meaning. Each comment shows the operands
//! of the opcodes from there to the next comment.

use crate::{InstrDesc, Props};

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Opcode(pub u16);

impl Opcode {
    /// A target numbers its own opcodes from here.
    pub const FIRST_TARGET: u16 = 256;

    /// A target's instruction, by its number there.
    pub const fn of_target(number: u16) -> Opcode {
        Opcode(Self::FIRST_TARGET + number)
    }
    pub const GENERIC_COUNT: usize = DESCS.len();

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub const fn is_target(self) -> bool {
        self.0 >= Self::FIRST_TARGET
    }

    /// Describes a target-independent opcode. [`crate::Function::desc`] knows the target's too.
    #[inline]
    pub fn desc(self) -> &'static InstrDesc {
        &DESCS[self.index()]
    }

    /// Every target-independent opcode.
    pub fn all() -> impl Iterator<Item = Opcode> {
        (0..Self::GENERIC_COUNT as u16).map(Opcode)
    }

    pub fn from_name(name: &str) -> Option<Opcode> {
        Self::all().find(|opcode| opcode.desc().name == name)
    }

    /// The operands whose types decide legality. They are the same operand if one type says it all.
    #[inline]
    pub fn type_operands(self) -> (usize, usize) {
        let (first, second) = TYPE_OPERANDS[self.index()];
        (first.into(), second.into())
    }
}

impl std::fmt::Debug for Opcode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match DESCS.get(self.index()) {
            Some(desc) => f.write_str(desc.name),
            None => write!(f, "target opcode {}", self.0),
        }
    }
}

macro_rules! opcodes {
    ($($props:tt $types:tt: $($name:ident)*;)*) => {
        /// The opcodes, as constants that `match` accepts.
        pub mod op {
            #[expect(non_camel_case_types, clippy::upper_case_acronyms, reason = "named after the constants")]
            enum Number { $($($name,)*)* }
            $($(pub const $name: super::Opcode = super::Opcode(Number::$name as u16);)*)*
        }

        const DESCS: &[InstrDesc] =
            &[$($(InstrDesc { name: stringify!($name), props: opcodes!(@props $props), constraints: &[] },)*)*];
        const TYPE_OPERANDS: &[(u8, u8)] = &[$($(opcodes!(@types $name $types),)*)*];
    };
    (@props [$($prop:ident)*]) => { Props::empty()$(.union(Props::$prop))* };
    (@types $name:ident $types:tt) => { $types };
}

opcodes! {
    // These outlive selection and need no legalization. The target expands those that are left after allocation.
    // dst = src. Between registers of different sizes or banks, it moves the low bits.
    [] (0, 0): COPY;
    // dst = (value, block)*, one pair for each distinct predecessor.
    [] (0, 0): G_PHI;
    // dst, with whatever its register holds.
    [] (0, 0): IMPLICIT_DEF;
    // block.
    [TERMINATOR BARRIER] (0, 0): G_BR;
    // address, block*. And address, jump table, block*: the table's entries index these blocks, which are distinct.
    [TERMINATOR BARRIER] (0, 0): G_BRINDIRECT G_BRJT;
    [TERMINATOR BARRIER] (0, 0): G_UNREACHABLE;
    [SIDE_EFFECTS] (0, 0): G_TRAP G_DEBUGTRAP;
    // kind.
    [SIDE_EFFECTS] (0, 0): G_UBSANTRAP;
    // Results in fixed registers: the first instruction of the function, or the first after a landing pad's phis.
    [SIDE_EFFECTS] (0, 0): ARGUMENTS LANDING_PAD;
    // results = callee, arguments, clobbers, call site. The callee is a register or an address.
    [SIDE_EFFECTS CALL WRITES_FLAGS] (0, 0): CALL;
    // The same, with the landing pad's block before the call site. A `G_BR` follows.
    [SIDE_EFFECTS CALL WRITES_FLAGS TERMINATOR] (0, 0): INVOKE;
    // callee, arguments, call site.
    [SIDE_EFFECTS TERMINATOR BARRIER] (0, 0): TAIL_CALL;
    // values.
    [SIDE_EFFECTS TERMINATOR BARRIER] (0, 0): RETURN;
    // results = operands, clobbers, asm.
    [SIDE_EFFECTS WRITES_FLAGS] (0, 0): INLINE_ASM;
    // register, slot address. The slot's size says how much is moved.
    [STORES] (0, 0): SPILL;
    [LOADS] (0, 0): RELOAD;
    // results = uses and blocks, name: an instruction of MIR text that gisel does not know. The name holds its text.
    [] (0, 0): OPAQUE_VALUE;
    [SIDE_EFFECTS] (0, 0): OPAQUE;
    [SIDE_EFFECTS TERMINATOR] (0, 0): OPAQUE_TERMINATOR;

    // dst = lhs, rhs.
    [GENERIC COMMUTATIVE] (0, 0): G_ADD G_MUL G_AND G_OR G_XOR G_UMULH G_SMULH G_SMIN G_SMAX G_UMIN G_UMAX
        G_UADDSAT G_SADDSAT G_ABDS G_ABDU;
    [GENERIC] (0, 0): G_SUB G_USUBSAT G_SSUBSAT;
    [GENERIC MAY_TRAP] (0, 0): G_SDIV G_UDIV G_SREM G_UREM;
    // quotient, remainder = lhs, rhs.
    [GENERIC MAY_TRAP] (0, 0): G_SDIVREM G_UDIVREM;
    // dst = lhs, rhs, where rhs has a type of its own. The reader gives an amount the type of lhs.
    [GENERIC] (0, 2): G_SHL G_LSHR G_ASHR G_ROTL G_ROTR G_USHLSAT G_SSHLSAT G_PTR_ADD G_PTRMASK G_SCMP G_UCMP;
    // dst = high, low, amount.
    [GENERIC] (0, 3): G_FSHL G_FSHR;
    // dst = src, position, width.
    [GENERIC] (0, 2): G_UBFX G_SBFX;
    // dst, overflow = lhs, rhs.
    [GENERIC COMMUTATIVE] (0, 0): G_UADDO G_SADDO G_UMULO G_SMULO;
    [GENERIC] (0, 0): G_USUBO G_SSUBO;
    // dst, overflow = lhs, rhs, carry.
    [GENERIC] (0, 0): G_UADDE G_SADDE G_USUBE G_SSUBE;
    // dst = src.
    [GENERIC] (0, 0): G_ABS G_BSWAP G_BITREVERSE G_FREEZE;
    // dst = src: a copy that keeps a constant from being folded into its users.
    [GENERIC] (0, 0): G_CONSTANT_FOLD_BARRIER;
    // dst = src, of another type.
    [GENERIC] (0, 1): G_CTLZ G_CTTZ G_CTLZ_ZERO_UNDEF G_CTTZ_ZERO_UNDEF G_CTPOP
        G_TRUNC G_ANYEXT G_ZEXT G_SEXT G_BITCAST G_PTRTOINT G_INTTOPTR G_ADDRSPACE_CAST;
    // dst = src, immediate width. An assertion is a copy that promises how src was extended, or its alignment.
    [GENERIC] (0, 0): G_SEXT_INREG G_ASSERT_ZEXT G_ASSERT_SEXT G_ASSERT_ALIGN;
    // dst = predicate, lhs, rhs.
    [GENERIC] (2, 0): G_ICMP;
    // The second raises the invalid exception for a quiet NaN too.
    [GENERIC FLOAT_USES FLOAT_ENVIRONMENT] (2, 0): G_FCMP G_STRICT_FCMPS;
    // dst = condition, if true, if false.
    [GENERIC] (0, 1): G_SELECT;

    // dst = pieces, lowest first.
    [GENERIC] (0, 1): G_MERGE_VALUES G_BUILD_VECTOR G_BUILD_VECTOR_TRUNC G_CONCAT_VECTORS;
    // pieces = src.
    [GENERIC] (0, 0): G_UNMERGE_VALUES;
    // dst = vector, index. And dst = vector, element, index.
    [GENERIC] (1, 1): G_EXTRACT_VECTOR_ELT G_INSERT_VECTOR_ELT;
    // dst = first, second, mask.
    [GENERIC] (0, 1): G_SHUFFLE_VECTOR;
    // dst = vector.
    [GENERIC] (1, 1): G_VECREDUCE_ADD G_VECREDUCE_MUL G_VECREDUCE_AND G_VECREDUCE_OR G_VECREDUCE_XOR
        G_VECREDUCE_SMIN G_VECREDUCE_SMAX G_VECREDUCE_UMIN G_VECREDUCE_UMAX;
    [GENERIC FLOAT_USES FLOAT_RESULT FLOAT_ENVIRONMENT] (1, 1): G_VECREDUCE_FADD G_VECREDUCE_FMUL G_VECREDUCE_FMIN
        G_VECREDUCE_FMAX G_VECREDUCE_FMINIMUM G_VECREDUCE_FMAXIMUM;
    // dst = start, vector.
    [GENERIC FLOAT_USES FLOAT_RESULT FLOAT_ENVIRONMENT] (2, 2): G_VECREDUCE_SEQ_FADD G_VECREDUCE_SEQ_FMUL;

    // dst = lhs, rhs.
    [GENERIC FLOAT_USES FLOAT_RESULT COMMUTATIVE FLOAT_ENVIRONMENT] (0, 0): G_FADD G_FMUL G_FMINNUM G_FMAXNUM
        G_FMINIMUM G_FMAXIMUM G_FMINIMUMNUM G_FMAXIMUMNUM;
    [GENERIC FLOAT_USES FLOAT_RESULT FLOAT_ENVIRONMENT] (0, 0): G_FSUB G_FDIV G_FREM G_FPOW G_FATAN2;
    [GENERIC FLOAT_USES FLOAT_RESULT] (0, 2): G_FCOPYSIGN;
    // dst = a, b, c: a * b + c. `G_FMA` rounds once, `G_FMAD` twice, and `G_FMULADD` does whichever is faster.
    [GENERIC FLOAT_USES FLOAT_RESULT COMMUTATIVE FLOAT_ENVIRONMENT] (0, 0): G_FMA G_FMAD G_FMULADD;
    // dst = src.
    [GENERIC FLOAT_USES FLOAT_RESULT] (0, 0): G_FNEG G_FABS;
    [GENERIC FLOAT_USES FLOAT_RESULT FLOAT_ENVIRONMENT] (0, 0): G_FSQRT G_FCANONICALIZE G_FCEIL G_FFLOOR G_FRINT
        G_FNEARBYINT G_INTRINSIC_TRUNC G_INTRINSIC_ROUND G_INTRINSIC_ROUNDEVEN G_FSIN G_FCOS G_FTAN G_FASIN G_FACOS
        G_FATAN G_FSINH G_FCOSH G_FTANH G_FEXP G_FEXP2 G_FEXP10 G_FLOG G_FLOG2 G_FLOG10;
    // dst = float, integer.
    [GENERIC FLOAT_RESULT FLOAT_ENVIRONMENT] (0, 2): G_FPOWI G_FLDEXP;
    // Two results = src: fraction and exponent; fractional and whole part; sine and cosine.
    [GENERIC FLOAT_USES FLOAT_RESULT FLOAT_ENVIRONMENT] (0, 1): G_FFREXP G_FMODF G_FSINCOS;
    // dst = src, of another type.
    [GENERIC FLOAT_USES FLOAT_RESULT FLOAT_ENVIRONMENT] (0, 1): G_FPEXT G_FPTRUNC;
    [GENERIC FLOAT_USES FLOAT_ENVIRONMENT] (0, 1): G_FPTOSI G_FPTOUI G_FPTOSI_SAT G_FPTOUI_SAT
        G_LROUND G_LLROUND G_INTRINSIC_LRINT G_INTRINSIC_LLRINT;
    [GENERIC FLOAT_RESULT FLOAT_ENVIRONMENT] (0, 1): G_SITOFP G_UITOFP;
    // dst = src, immediate set of classes.
    [GENERIC FLOAT_USES] (1, 0): G_IS_FPCLASS;

    // dst = address, access.
    [GENERIC LOADS] (0, 0): G_LOAD G_SEXTLOAD G_ZEXTLOAD;
    // value, address, access.
    [GENERIC STORES] (0, 0): G_STORE;
    // dst, new base = base, offset, immediate 1 if the offset applies first, access.
    [GENERIC LOADS] (0, 0): G_INDEXED_LOAD G_INDEXED_SEXTLOAD G_INDEXED_ZEXTLOAD;
    // new base = value, base, offset, immediate as above, access.
    [GENERIC STORES] (1, 1): G_INDEXED_STORE;
    // dst = address, mask, other lanes, access. A gather takes a vector of addresses. An expanding load reads
    // consecutive elements.
    [GENERIC LOADS] (0, 2): G_MASKED_LOAD G_MASKED_GATHER G_MASKED_EXPAND_LOAD;
    // value, address, mask, access.
    [GENERIC STORES] (0, 2): G_MASKED_STORE G_MASKED_SCATTER G_MASKED_COMPRESS_STORE;
    // to, from, size, access of `from`, access of `to`.
    [GENERIC LOADS STORES] (2, 2): G_MEMCPY G_MEMCPY_INLINE G_MEMMOVE;
    // to, byte, size, access.
    [GENERIC STORES] (2, 2): G_MEMSET G_MEMSET_INLINE;
    // old = address, value, access.
    [GENERIC LOADS STORES] (0, 0): G_ATOMICRMW_XCHG G_ATOMICRMW_ADD G_ATOMICRMW_SUB G_ATOMICRMW_AND G_ATOMICRMW_NAND
        G_ATOMICRMW_OR G_ATOMICRMW_XOR G_ATOMICRMW_MAX G_ATOMICRMW_MIN G_ATOMICRMW_UMAX G_ATOMICRMW_UMIN
        G_ATOMICRMW_FADD G_ATOMICRMW_FSUB G_ATOMICRMW_FMAX G_ATOMICRMW_FMIN G_ATOMICRMW_FMAXIMUM G_ATOMICRMW_FMINIMUM
        G_ATOMICRMW_UINC_WRAP G_ATOMICRMW_UDEC_WRAP G_ATOMICRMW_USUB_COND G_ATOMICRMW_USUB_SAT;
    // old = address, expected, new, access. The second form has a second result.
    [GENERIC LOADS STORES] (0, 0): G_ATOMIC_CMPXCHG G_ATOMIC_CMPXCHG_WITH_SUCCESS;
    // access, of which the ordering and scope count.
    [GENERIC SIDE_EFFECTS] (0, 0): G_FENCE;
    // address, and the immediates: 1 for a write, locality, 1 for data.
    [GENERIC SIDE_EFFECTS] (0, 0): G_PREFETCH;

    // condition, block. A `G_BR` follows.
    [GENERIC TERMINATOR] (0, 0): G_BRCOND;
    // value, default block, (constant, block)*.
    [GENERIC TERMINATOR BARRIER] (0, 0): G_SWITCH;
    // The parameters, as results: the function's first instruction.
    [GENERIC SIDE_EFFECTS] (0, 0): G_ARGUMENTS;
    // exception, selector: the first instruction after a landing pad's phis.
    [GENERIC SIDE_EFFECTS] (0, 0): G_LANDING_PAD;
    // results = callee, arguments, call site.
    [GENERIC SIDE_EFFECTS CALL] (0, 0): G_CALL;
    // The same, with the landing pad's block before the call site. A `G_BR` follows, to a block with no other
    // predecessor and no phi.
    [GENERIC SIDE_EFFECTS CALL TERMINATOR] (0, 0): G_INVOKE;
    // values.
    [GENERIC SIDE_EFFECTS TERMINATOR BARRIER] (0, 0): G_RETURN;
    // results = operands, asm.
    [GENERIC SIDE_EFFECTS] (0, 0): G_INLINE_ASM;
    // results = name, arguments.
    [GENERIC FLOAT_ENVIRONMENT] (0, 0): G_INTRINSIC;
    [GENERIC SIDE_EFFECTS] (0, 0): G_INTRINSIC_W_SIDE_EFFECTS;

    // dst = address operand of a thread-local symbol.
    [GENERIC] (0, 0): G_TLS_ADDRESS;
    // dst = size, immediate alignment.
    [GENERIC SIDE_EFFECTS] (0, 0): G_DYN_STACKALLOC;
    // dst.
    [GENERIC SIDE_EFFECTS] (0, 0): G_STACKSAVE G_READCYCLECOUNTER G_GET_ROUNDING;
    [GENERIC] (0, 0): G_THREAD_POINTER;
    // A mode, numbered as `FLT_ROUNDS` is.
    [GENERIC SIDE_EFFECTS] (0, 0): G_SET_ROUNDING;
    // One pointer.
    [GENERIC SIDE_EFFECTS] (0, 0): G_STACKRESTORE G_VASTART;
    // to, from.
    [GENERIC SIDE_EFFECTS] (0, 0): G_VACOPY;
    // dst = list, immediate alignment.
    [GENERIC SIDE_EFFECTS] (0, 0): G_VAARG;
    // dst = immediate depth.
    [GENERIC] (0, 0): G_FRAME_ADDRESS G_RETURN_ADDRESS;
}

const _: () = assert!(Opcode::GENERIC_COUNT <= Opcode::FIRST_TARGET as usize);
