//! A row has a [`Shape`], the operands whose types decide legality, [`Props`] after `does`, [`Traits`] after `is`,
//! [`Flags`] after `takes`, and then its opcodes, each with its base opcode if it has one.
//!
//! An opcode that LLVM's GlobalISel has keeps its name, operand order and meaning.

use crate::{Flags, GenericDesc, Opcode, Props, Shape, Traits};

struct Row {
    /// All but the name and the base.
    common: GenericDesc,
    members: &'static [(&'static str, Option<Opcode>)],
}

macro_rules! opcodes {
    ($($stage:ident { $(
        $shape:literal $(($first:literal, $second:literal))?
        $(does[$($prop:ident)*])? $(is[$($trait:ident)*])? $(takes[$($flag:ident)*])?:
        $($name:ident $(($base:ident))?)*;
    )* })*) => {
        /// The opcodes, as constants that `match` accepts.
        pub mod op {
            #[expect(non_camel_case_types, clippy::upper_case_acronyms, reason = "named after the constants")]
            enum Number { $($($($name,)*)*)* }
            $($($(pub const $name: crate::Opcode = crate::Opcode(Number::$name as u16);)*)*)*
        }

        pub const COUNT: usize = [$($($(op::$name,)*)*)*].len();

        const ROWS: &[Row] = &[$($(Row {
            common: GenericDesc {
                name: "",
                shape: Shape($shape),
                props: $stage.union(Shape($shape).float_props())$($(.union(Props::$prop))*)?,
                traits: Traits::empty()$($(.union(Traits::$trait))*)?,
                flags: Flags::empty()$($(.union(Flags::$flag))*)?,
                type_operands: [$(($first, $second),)? (0, 0)][0],
                base: None,
            },
            members: &[$((stringify!($name), [$(Some(op::$base),)? None][0]),)*],
        },)*)*];
    };
}

pub static DESCS: [GenericDesc; COUNT] = {
    let (mut descs, mut count, mut rows) = ([ROWS[0].common; COUNT], 0, ROWS);
    while let [row, later_rows @ ..] = rows {
        let mut members = row.members;
        while let [(name, base), later_members @ ..] = members {
            descs[count] = GenericDesc { name, base: *base, ..row.common };
            (count, members) = (count + 1, later_members);
        }
        rows = later_rows;
    }
    descs
};

/// These outlive selection and need no legalization. The target expands those that are left after allocation.
const LASTING: Props = Props::empty();
const GENERIC: Props = Props::GENERIC;

opcodes! {
    LASTING {
        // dst = src. Between registers of different sizes or classes, it moves the low bits.
        "v=v#*": COPY;
        // dst = (value, block)*, one pair for each distinct predecessor.
        "v=?*": G_PHI;
        // dst, with whatever its register holds.
        "v=": IMPLICIT_DEF;
        "=b" does[TERMINATOR BARRIER]: G_BR;
        // address, block*.
        "=vb*" does[TERMINATOR BARRIER]: G_BRINDIRECT;
        // address, jump table, block*: the table's entries index these blocks, which are distinct.
        "=v?bb*" does[TERMINATOR BARRIER]: G_BRJT;
        "=" does[TERMINATOR BARRIER] is[NOT_IN_LLVM]: G_UNREACHABLE;
        "=" does[SIDE_EFFECTS]: G_TRAP G_DEBUGTRAP;
        // kind.
        "=#" does[SIDE_EFFECTS]: G_UBSANTRAP;
        // Results in fixed registers: the first instruction of the function, or the first after a landing pad's phis.
        "v*=" does[SIDE_EFFECTS] is[NOT_IN_LLVM]: ARGUMENTS LANDING_PAD;
        // results = callee, arguments, clobbers, call site. The callee is a register or an address.
        "v*=??*k" does[SIDE_EFFECTS CALL WRITES_FLAGS NEEDS_FRAME] is[NOT_IN_LLVM] takes[CLEARUPPER]: CALL;
        // The same, with the landing pad's block before the call site. A `G_BR` follows.
        "v*=??*bk" does[SIDE_EFFECTS CALL WRITES_FLAGS NEEDS_FRAME TERMINATOR] is[NOT_IN_LLVM] takes[CLEARUPPER]:
            INVOKE;
        // callee, arguments, call site.
        "=??*k" does[SIDE_EFFECTS TERMINATOR BARRIER RETURNS] is[NOT_IN_LLVM] takes[CLEARUPPER]: TAIL_CALL;
        "=v*" does[SIDE_EFFECTS TERMINATOR BARRIER RETURNS] is[NOT_IN_LLVM] takes[CLEARUPPER]: RETURN;
        // results = operands, clobbers, asm.
        "v*=?*x" does[SIDE_EFFECTS WRITES_FLAGS NEEDS_FRAME] is[NOT_IN_LLVM]: INLINE_ASM;
        // value: it stays live until here, for a debugger's sake. It makes no code.
        "=v" does[SIDE_EFFECTS] is[NOT_IN_LLVM]: KEEP_ALIVE;
        // register, slot address. The slot's size says how much is moved.
        "=va" does[STORES] is[NOT_IN_LLVM]: SPILL;
        "v=a" does[LOADS] is[NOT_IN_LLVM]: RELOAD;
        // results = uses and blocks, name: an instruction of MIR text that gisel does not know. The name holds its text.
        "v*=?*n": OPAQUE_VALUE;
        "v*=?*n" does[SIDE_EFFECTS]: OPAQUE;
        "v*=?*n" does[SIDE_EFFECTS TERMINATOR]: OPAQUE_TERMINATOR;
    }

    // Integers.
    GENERIC {
        "I=II" does[COMMUTATIVE] is[LANEWISE PROVABLE] takes[NUW NSW]: G_ADD G_MUL;
        "I=II" does[COMMUTATIVE] is[LANEWISE PROVABLE] takes[DISJOINT]: G_OR;
        "I=II" does[COMMUTATIVE] is[LANEWISE PROVABLE]: G_AND G_XOR G_UMULH G_SMULH G_SMIN G_SMAX G_UMIN G_UMAX
            G_UADDSAT G_SADDSAT G_ABDS G_ABDU;
        "I=II" is[LANEWISE PROVABLE] takes[NUW NSW]: G_SUB;
        "I=II" is[LANEWISE PROVABLE]: G_USUBSAT G_SSUBSAT;
        "I=II" does[MAY_TRAP] is[LANEWISE PROVABLE] takes[EXACT]: G_SDIV G_UDIV;
        "I=II" does[MAY_TRAP] is[LANEWISE PROVABLE]: G_SREM G_UREM;
        // quotient, remainder = lhs, rhs.
        "II=II" does[MAY_TRAP] is[LANEWISE PROVABLE]: G_SDIVREM G_UDIVREM;
        // The reader gives an amount the type of what is shifted.
        "I=IA" (0, 2) is[LANEWISE PROVABLE] takes[NUW NSW]: G_SHL;
        "I=IA" (0, 2) is[LANEWISE PROVABLE] takes[EXACT]: G_LSHR G_ASHR;
        "I=IA" (0, 2) is[LANEWISE PROVABLE]: G_ROTL G_ROTR G_USHLSAT G_SSHLSAT;
        "P=PO" (0, 2) is[LANEWISE PROVABLE] takes[NUW NUSW INBOUNDS]: G_PTR_ADD;
        "P=PO" (0, 2) is[LANEWISE PROVABLE]: G_PTRMASK;
        "I=TT" (0, 2) is[LANEWISE PROVABLE]: G_SCMP G_UCMP;
        // dst = high, low, amount.
        "I=IIA" (0, 3) is[LANEWISE PROVABLE]: G_FSHL G_FSHR;
        // dst = src, position, width.
        "I=IAA" (0, 2) is[LANEWISE PROVABLE]: G_UBFX G_SBFX;
        "IB=II" does[COMMUTATIVE] is[LANEWISE PROVABLE REPORTS_OVERFLOW]: G_UADDO G_SADDO G_UMULO G_SMULO;
        "IB=II" is[LANEWISE PROVABLE REPORTS_OVERFLOW]: G_USUBO G_SSUBO;
        // dst, overflow = lhs, rhs, carry.
        "IB=IIB" is[LANEWISE PROVABLE REPORTS_OVERFLOW]: G_UADDE G_SADDE G_USUBE G_SSUBE;
        "I=I" is[LANEWISE PROVABLE]: G_ABS G_BSWAP G_BITREVERSE;
        "T=T" is[LANEWISE PROVABLE]: G_FREEZE;
        // A copy that keeps a constant from being folded into its users.
        "T=T" is[LANEWISE]: G_CONSTANT_FOLD_BARRIER;
        "I=J" (0, 1) is[LANEWISE PROVABLE]: G_CTLZ G_CTTZ G_CTLZ_ZERO_UNDEF G_CTTZ_ZERO_UNDEF G_CTPOP;
        "I=J" (0, 1) is[LANEWISE PROVABLE NARROWS] takes[NUW NSW]: G_TRUNC;
        "I=J" (0, 1) is[LANEWISE PROVABLE WIDENS]: G_ANYEXT G_SEXT;
        "I=J" (0, 1) is[LANEWISE PROVABLE WIDENS] takes[NNEG]: G_ZEXT;
        "v=v" (0, 1): G_BITCAST;
        "I=P" (0, 1) is[LANEWISE PROVABLE]: G_PTRTOINT;
        "P=I" (0, 1) is[LANEWISE PROVABLE]: G_INTTOPTR;
        "P=Q" (0, 1) is[LANEWISE]: G_ADDRSPACE_CAST;
        // dst = src, width.
        "I=I#" is[LANEWISE PROVABLE]: G_SEXT_INREG;
        // Copies that promise how src was extended, or its alignment.
        "I=I#" is[LANEWISE]: G_ASSERT_ZEXT G_ASSERT_SEXT;
        "T=T#" is[LANEWISE]: G_ASSERT_ALIGN;
        "B=cTT" (2, 0) is[LANEWISE PROVABLE] takes[SAMESIGN]: G_ICMP;
        // dst = condition, if true, if false. A scalar condition may pick between vectors.
        "T=BTT" (0, 1) is[PROVABLE] takes[FAST_MATH]: G_SELECT;
    }

    // Pieces and lanes.
    GENERIC {
        // dst = pieces, lowest first.
        "T=UUU*" (0, 1): G_MERGE_VALUES G_BUILD_VECTOR G_BUILD_VECTOR_TRUNC G_CONCAT_VECTORS;
        "TTT*=U": G_UNMERGE_VALUES;
        // dst = vector, index.
        "T=Ui" (1, 1): G_EXTRACT_VECTOR_ELT;
        // dst = vector, element, index.
        "U=UTi" (1, 1): G_INSERT_VECTOR_ELT;
        "T=UUs" (0, 1): G_SHUFFLE_VECTOR;
        "I=J" (1, 1) is[REDUCES]: G_VECREDUCE_ADD(G_ADD) G_VECREDUCE_MUL(G_MUL) G_VECREDUCE_AND(G_AND)
            G_VECREDUCE_OR(G_OR) G_VECREDUCE_XOR(G_XOR) G_VECREDUCE_SMIN(G_SMIN) G_VECREDUCE_SMAX(G_SMAX)
            G_VECREDUCE_UMIN(G_UMIN) G_VECREDUCE_UMAX(G_UMAX);
        "F=G" (1, 1) does[FLOAT_ENVIRONMENT] is[REDUCES] takes[FAST_MATH]: G_VECREDUCE_FADD(G_FADD)
            G_VECREDUCE_FMUL(G_FMUL) G_VECREDUCE_FMIN(G_FMINNUM) G_VECREDUCE_FMAX(G_FMAXNUM)
            G_VECREDUCE_FMINIMUM(G_FMINIMUM) G_VECREDUCE_FMAXIMUM(G_FMAXIMUM);
        // dst = start, vector.
        "F=FG" (2, 2) does[FLOAT_ENVIRONMENT] is[REDUCES] takes[FAST_MATH]: G_VECREDUCE_SEQ_FADD(G_FADD)
            G_VECREDUCE_SEQ_FMUL(G_FMUL);
    }

    // Floats.
    GENERIC {
        "B=dFF" (2, 0) does[FLOAT_ENVIRONMENT] is[LANEWISE PROVABLE] takes[FAST_MATH]: G_FCMP;
        // It raises the invalid exception for a quiet NaN too.
        "B=dFF" (2, 0) does[FLOAT_ENVIRONMENT] is[LANEWISE] takes[FAST_MATH]: G_STRICT_FCMPS;
        "F=FF" does[COMMUTATIVE FLOAT_ENVIRONMENT] is[LANEWISE PROVABLE] takes[FAST_MATH]: G_FADD G_FMUL;
        "F=FF" does[COMMUTATIVE FLOAT_ENVIRONMENT] is[LANEWISE PROVABLE PICKS_FLOAT] takes[FAST_MATH]: G_FMINNUM
            G_FMAXNUM G_FMINIMUM G_FMAXIMUM G_FMINIMUMNUM G_FMAXIMUMNUM;
        "F=FF" does[FLOAT_ENVIRONMENT] is[LANEWISE PROVABLE] takes[FAST_MATH]: G_FSUB G_FDIV;
        "F=FF" does[FLOAT_ENVIRONMENT] is[LANEWISE PROVABLE IN_LIBRARY] takes[FAST_MATH]: G_FREM;
        "F=FF" does[FLOAT_ENVIRONMENT] is[LANEWISE IN_LIBRARY] takes[FAST_MATH]: G_FPOW G_FATAN2;
        "F=FG" (0, 2) is[LANEWISE PROVABLE] takes[FAST_MATH]: G_FCOPYSIGN;
        // a * b + c. `G_FMA` rounds once, `G_FMAD` twice, and `G_FMULADD` does whichever is faster.
        "F=FFF" does[COMMUTATIVE FLOAT_ENVIRONMENT] is[LANEWISE PROVABLE] takes[FAST_MATH]: G_FMA G_FMAD;
        "F=FFF" does[COMMUTATIVE FLOAT_ENVIRONMENT] is[LANEWISE PROVABLE NOT_IN_LLVM] takes[FAST_MATH]: G_FMULADD;
        "F=F" is[LANEWISE PROVABLE] takes[FAST_MATH]: G_FNEG G_FABS;
        "F=F" does[FLOAT_ENVIRONMENT] is[LANEWISE PROVABLE] takes[FAST_MATH]: G_FSQRT G_FCANONICALIZE G_FCEIL G_FFLOOR
            G_FRINT G_FNEARBYINT G_INTRINSIC_TRUNC G_INTRINSIC_ROUND G_INTRINSIC_ROUNDEVEN;
        "F=F" does[FLOAT_ENVIRONMENT] is[LANEWISE IN_LIBRARY] takes[FAST_MATH]: G_FSIN G_FCOS G_FTAN G_FASIN G_FACOS
            G_FATAN G_FSINH G_FCOSH G_FTANH G_FEXP G_FEXP2 G_FEXP10 G_FLOG G_FLOG2 G_FLOG10;
        "F=Fi" (0, 2) does[FLOAT_ENVIRONMENT] is[IN_LIBRARY] takes[FAST_MATH]: G_FPOWI;
        "F=FI" (0, 2) does[FLOAT_ENVIRONMENT] is[LANEWISE IN_LIBRARY] takes[FAST_MATH]: G_FLDEXP;
        // fraction, exponent = src.
        "FI=F" (0, 1) does[FLOAT_ENVIRONMENT] is[LANEWISE] takes[FAST_MATH]: G_FFREXP;
        // The fractional and the whole part; the sine and the cosine.
        "FF=F" (0, 1) does[FLOAT_ENVIRONMENT] is[LANEWISE] takes[FAST_MATH]: G_FMODF G_FSINCOS;
        "F=G" (0, 1) does[FLOAT_ENVIRONMENT] is[LANEWISE PROVABLE WIDENS] takes[FAST_MATH]: G_FPEXT;
        "F=G" (0, 1) does[FLOAT_ENVIRONMENT] is[LANEWISE PROVABLE NARROWS] takes[FAST_MATH]: G_FPTRUNC;
        "I=F" (0, 1) does[FLOAT_ENVIRONMENT] is[LANEWISE PROVABLE]: G_FPTOSI G_FPTOUI G_FPTOSI_SAT G_FPTOUI_SAT;
        "I=F" (0, 1) does[FLOAT_ENVIRONMENT] is[LANEWISE]: G_LROUND G_LLROUND G_INTRINSIC_LRINT G_INTRINSIC_LLRINT;
        "F=I" (0, 1) does[FLOAT_ENVIRONMENT] is[LANEWISE PROVABLE]: G_SITOFP;
        "F=I" (0, 1) does[FLOAT_ENVIRONMENT] is[LANEWISE PROVABLE] takes[NNEG]: G_UITOFP;
        // dst = src, set of classes.
        "B=F#" (1, 0) is[LANEWISE]: G_IS_FPCLASS;
    }

    // Memory.
    GENERIC {
        "T=pm" does[LOADS] is[TRANSFERS_VALUE]: G_LOAD;
        "I=pm" does[LOADS] is[TRANSFERS_VALUE WIDENS]: G_SEXTLOAD G_ZEXTLOAD;
        "=Tpm" does[STORES] is[TRANSFERS_VALUE]: G_STORE;
        // dst, new base = base, offset, 1 if the offset applies first, access.
        "Tp=pi#m" does[LOADS] is[TRANSFERS_VALUE]: G_INDEXED_LOAD(G_LOAD);
        "Tp=pi#m" does[LOADS] is[TRANSFERS_VALUE WIDENS]: G_INDEXED_SEXTLOAD(G_SEXTLOAD) G_INDEXED_ZEXTLOAD(G_ZEXTLOAD);
        // new base = value, base, offset, 1 as above, access.
        "p=Tpi#m" (1, 1) does[STORES] is[TRANSFERS_VALUE]: G_INDEXED_STORE(G_STORE);
        // dst = address, mask, other lanes, access. A gather takes a vector of addresses. An expanding load reads
        // consecutive elements.
        "T=PITm" (0, 2) does[LOADS] is[MASKED NOT_IN_LLVM]: G_MASKED_LOAD G_MASKED_GATHER G_MASKED_EXPAND_LOAD;
        // value, address, mask, access.
        "=TPIm" (0, 2) does[STORES] is[MASKED NOT_IN_LLVM]: G_MASKED_STORE G_MASKED_SCATTER G_MASKED_COMPRESS_STORE;
        // to, from, size, access of `from`, access of `to`.
        "=ppimm" (2, 2) does[LOADS STORES] is[WRITES_BLOCK]: G_MEMCPY G_MEMCPY_INLINE G_MEMMOVE;
        // to, byte, size, access.
        "=piim" (2, 2) does[STORES] is[WRITES_BLOCK]: G_MEMSET;
        "=piim" (2, 2) does[STORES] is[WRITES_BLOCK NOT_IN_LLVM]: G_MEMSET_INLINE;
        // old = address, value, access.
        "T=pTm" does[LOADS STORES] is[UPDATES_ATOMICALLY]: G_ATOMICRMW_XCHG G_ATOMICRMW_ADD(G_ADD)
            G_ATOMICRMW_SUB(G_SUB) G_ATOMICRMW_AND(G_AND) G_ATOMICRMW_NAND G_ATOMICRMW_OR(G_OR) G_ATOMICRMW_XOR(G_XOR)
            G_ATOMICRMW_MAX(G_SMAX) G_ATOMICRMW_MIN(G_SMIN) G_ATOMICRMW_UMAX(G_UMAX) G_ATOMICRMW_UMIN(G_UMIN)
            G_ATOMICRMW_FADD(G_FADD) G_ATOMICRMW_FSUB(G_FSUB) G_ATOMICRMW_FMAX(G_FMAXNUM) G_ATOMICRMW_FMIN(G_FMINNUM)
            G_ATOMICRMW_FMAXIMUM(G_FMAXIMUM) G_ATOMICRMW_FMINIMUM(G_FMINIMUM) G_ATOMICRMW_UINC_WRAP
            G_ATOMICRMW_UDEC_WRAP G_ATOMICRMW_USUB_COND G_ATOMICRMW_USUB_SAT(G_USUBSAT);
        // old = address, expected, new, access.
        "T=pTTm" does[LOADS STORES]: G_ATOMIC_CMPXCHG;
        "Ti=pTTm" does[LOADS STORES]: G_ATOMIC_CMPXCHG_WITH_SUCCESS;
        // Only the ordering and the scope of the access count.
        "=m" does[SIDE_EFFECTS]: G_FENCE;
        // address, 1 for a write, locality, 1 for data.
        "=p###" does[SIDE_EFFECTS]: G_PREFETCH;
    }

    // Control flow and calls.
    GENERIC {
        // condition, block. A `G_BR` follows.
        "=ib" does[TERMINATOR]: G_BRCOND;
        // value, default block, (constant, block)*.
        "=Ib?*" does[TERMINATOR BARRIER] is[NOT_IN_LLVM]: G_SWITCH;
        // The parameters, as results: the function's first instruction.
        "v*=" does[SIDE_EFFECTS] is[NOT_IN_LLVM]: G_ARGUMENTS;
        // exception, selector: the first instruction after a landing pad's phis.
        "v*=" does[SIDE_EFFECTS] is[NOT_IN_LLVM]: G_LANDING_PAD;
        // results = callee, arguments, call site.
        "v*=vv*k" does[SIDE_EFFECTS CALL] is[NOT_IN_LLVM]: G_CALL;
        // The same, with the landing pad's block before the call site. A `G_BR` follows, to a block with no other
        // predecessor and no phi.
        "v*=vv*bk" does[SIDE_EFFECTS CALL TERMINATOR] is[NOT_IN_LLVM]: G_INVOKE;
        "=v*" does[SIDE_EFFECTS TERMINATOR BARRIER RETURNS] is[NOT_IN_LLVM]: G_RETURN;
        // results = operands, asm.
        "v*=?*x" does[SIDE_EFFECTS] is[NOT_IN_LLVM]: G_INLINE_ASM;
        // results = name, arguments.
        "v*=n?*" does[FLOAT_ENVIRONMENT]: G_INTRINSIC;
        "v*=n?*" does[SIDE_EFFECTS]: G_INTRINSIC_W_SIDE_EFFECTS;
    }

    // The stack, the thread and the processor.
    GENERIC {
        // dst = a thread-local symbol.
        "p=a" is[NOT_IN_LLVM]: G_TLS_ADDRESS;
        "p=" is[NOT_IN_LLVM]: G_THREAD_POINTER;
        // dst = size, alignment.
        "p=i#" does[SIDE_EFFECTS]: G_DYN_STACKALLOC;
        "p=" does[SIDE_EFFECTS]: G_STACKSAVE;
        "=p" does[SIDE_EFFECTS]: G_STACKRESTORE G_VASTART;
        // to, from.
        "=pp" does[SIDE_EFFECTS] is[NOT_IN_LLVM]: G_VACOPY;
        // dst = list, alignment.
        "v=p#" does[SIDE_EFFECTS]: G_VAARG;
        // dst = depth.
        "p=#" is[NOT_IN_LLVM]: G_FRAME_ADDRESS G_RETURN_ADDRESS;
        "i=" does[SIDE_EFFECTS]: G_READCYCLECOUNTER G_GET_ROUNDING;
        // A mode, numbered as `FLT_ROUNDS` is.
        "=i" does[SIDE_EFFECTS]: G_SET_ROUNDING;
    }

    // What has to wait until calls are inlined.
    GENERIC {
        // The contents of the local at this address are undefined from here on, and begin or cease to matter.
        "=p" does[SIDE_EFFECTS] is[NOT_IN_LLVM PROVISIONAL]: G_LIFETIME_START G_LIFETIME_END;
        // exception, selector: unwinding goes on in the caller.
        "=pi" does[SIDE_EFFECTS TERMINATOR BARRIER RETURNS] is[NOT_IN_LLVM PROVISIONAL]: G_RESUME;
        // dst = the function's number for a type of exception.
        "i=#" is[NOT_IN_LLVM PROVISIONAL]: G_TYPE_ID;
        "i=v" is[NOT_IN_LLVM PROVISIONAL]: G_IS_CONSTANT;
        // dst = pointer, the bits of a `SizeQuestion`.
        "i=p#" is[NOT_IN_LLVM PROVISIONAL]: G_OBJECT_SIZE;
        // dst = value, what it is likely to be, how many times in 65,536.
        "I=II#" is[NOT_IN_LLVM PROVISIONAL]: G_EXPECT;
    }
}
