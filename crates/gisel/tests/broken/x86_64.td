// Wrong patterns, each after what the prover must say of it.

include "X86.td"

// Operands the wrong way round.
// => refuted: the result differs
def : Pat<(i32 (sub i32:$a, i32:$b)), (SUB32rr $b, $a)>;
// => refuted: lane 0 of the result differs
def : Pat<(v4i32 (and (vnot v4i32:$a), v4i32:$b)), (PANDN $b, $a)>;
// => refuted: the result differs
def : Pat<(f32 (select (i1 (fcmp f32:$a, f32:$b, FCMP_OLE)), f32:$a, f32:$b)), (MINSS $a, $b)>;
// => refuted: the flag
def : Pat<(compare i64:$a, i64:$b), (CMP64rr $b, $a)>;
// => refuted: the result differs
def : Pat<(i64 (select i1:$c, i64:$a, i64:$b)), (CMOV64 $a, $b, (i8 (when $c)))>;

// Wrong conditions.
// => refuted: the parts break the Promise of when
def : Case<when, (i1 (icmp i32:$x, i32:$y, ICMP_ULT)), ["CC_L"], (BUILDS (G_COMPARE $x, $y))>;
// => refuted: the parts break the Promise of when
def : Case<when, (i1 (fcmp f64:$x, f64:$y, FCMP_OLT)), ["CC_B"], (BUILDS (G_COMPARE $x, $y))>;
// => refuted: result 1 differs
def : Pat<(saddo i32:$a, i32:$b), (BOTH_RESULTS (i32 (ADD32rr $a, $b)), Saved<"B">.D)>;
// => refuted: whether it branches differs
def : Pat<(brcond (fcmp f32:$x, f32:$y, FCMP_UNE), bb:$to), (SEQUENCE (G_COMPARE $x, $y), (JCC $to, (i8 CC<"NE">.N)))>;

// Missing extensions.
// => refuted: the result differs
def : Pat<(i8 (srl i8:$a, (i8 imm:$k))), (SHR32ri $a, (i8 (low_six_bits $k)))>;
// => refuted: the result differs
def : Pat<(i64 (zext i32:$x)), (RETYPE $x)>;
// => refuted: the result differs
def : Pat<(i32 (zext i1:$x)), (MOVZX32_8 $x)>;
// => refuted: the result differs
def : Pat<(i16 (ctpop i16:$a)), (POPCNT32 $a)>;
// => refuted: IDIV32 faults
def : Pat<(i32 (sdiv i32:$a, i32:$b)), (IDIV32 $a, (i32 (MOV32ri (i32 0))), $b)>;
// => refuted: the result differs
def : Pat<(i32 (and i32:$a, (add (shl 1, low5_of_i32:$n), -1))), (BZHI32 $a, low5_of_i32:$n)>;

// Wrong accesses.
// => refuted: ADD32rm loads 32 bits, and the source 8
def : Pat<(i8 (add i8:$a, (load addr:$p))), (ADD32rm $a, addr:$p)>;
// => refuted: MOV32mr stores 32 bits, and the source 16
def : Pat<(any_store i16:$x, addr:$p), (MOV32mr addr:$p, $x)>;
// => refuted: TEST8mi loads 8 bits, and the source 32
def : Pat<(test (i32 (load addr:$p)), uimm8:$k), (TEST8mi addr:$p, imm:$k)>;
// => refuted: PADDDm does not permit
def : Pat<(v4i32 (add v4i32:$a, (load addr:$p))), (PADDDm $a, addr:$p)>;
// => refuted: MOV64mr does not permit
def : Pat<(sequential_store i64:$x, addr:$p), (MOV64mr addr:$p, $x)>;
// => refuted: ADD32mr does not permit
def : Pat<(i32 (atomic_add addr:$p, i32:$x)), (SEQUENCE_VALUE (ADD32mr addr:$p, $x), (i32 (UNUSED)))>;
// => refuted: MOV32rm makes a load that the source does not
def : Pat<(i32 (add (load addr:$p), (i32 7))),
          (ADD32ri (i32 (SEQUENCE_VALUE (i32 (MOV32rm addr:$p)), (i32 (MOV32rm addr:$p)))), (i32 7))>;
// => refuted: the address differs
def : Pat<(store (i32 (add (load addr:$p), i32:$b)), addr:$q), (ADD32mr addr:$q, $b)>;
// => refuted: the parts break the Promise of access_sum
def : Case<access_sum, (i64 (or i64:$x, i64:$y)), ["x", "y", "0", "0", "1"]>;

// Immediates out of range.
// => refuted: ADD64ri cannot encode its immediates
def : Pat<(i64 (add i64:$a, imm:$k)), (ADD64ri $a, imm:$k)>;
// => refuted: the result differs
def : Pat<(i64 (or i64:$a, uimm32:$k)), (OR64ri $a, imm:$k)>;
// => refuted: the parts break the Bounds of access_sum
def : Case<access_sum, (i64 (add access_sum:$a, simm32:$k)), ["a.base", "a.index", "a.shift", "a.offset + k", "0"]>;

// Flags that are used again after another instruction has set them, or that a constant destroys.
// => refuted: the result differs
def : Pat<(i32 (abs i32:$a)), (CMOV32 (i32 (NEG32r $a)), (i32 (OR32ri $a, (i32 0))), (i8 CC<"S">.N))>;
// => refuted: result 1 differs
def : Pat<(uaddo i64:$a, i64:$b), (BOTH_RESULTS (i64 (OR64ri (i64 (ADD64rr $a, $b)), (i64 0))), Saved<"B">.D)>;
// => refuted: it changes the flags
def : Pat<(i32 0), (AND32ri (i32 (IMPLICIT_DEF)), (i32 0))>;

// What cannot be proved does not pass either.
// => not checkable: PAVGB has no meaning
def : Pat<(v16i8 (add v16i8:$a, v16i8:$b)), (PAVGB $a, $b)>;
// => not checkable: `imm + 1` is written in Rust
def : Pat<(i32 (add i32:$a, imm:$k)), (ADD32ri $a, (i32 (SDNodeXForm<"imm + 1"> $k)))>;
// => refuted: the result differs
def : Pat<(i32 (add i32:$a, ImmLeaf<i32, "imm == 0">:$k)), (RETYPE $a)>;
// => never applies
def : Pat<(i8 (add i8:$a, ImmWhere<i8, "imm > 200">:$k)), (RETYPE $a)>;
// A listed stall is still tested.
let Stalls = "it is listed" in
// => refuted: the result differs
def : Pat<(i64 (mulhs i64:$a, i64:$b)), (SECOND_RESULT (MULWIDE64 $a, $b))>;
let Stalls = "it is listed" in
// => tested: it is listed
def : Pat<(i32 (sub i32:$a, i32:$b)), (ADD32rr $a, (i32 (NEG32r $b)))>;

// What is undefined in a register that the result reads is not the source's to choose.
// => refuted: the result differs
def : Pat<(i32 (and (anyext i8:$x):$w, 0xFF)), (COPY $w)>;
// => refuted: the result differs
def : Pat<(i32 (mul undefined:$u, 2)), (COPY $u)>;
// => refuted: the result differs
def : Pat<(i32 (srl (shl (anyext i8:$x):$w, (i32 24)), (i32 24))), (MOV32rr $w)>;
// => refuted: result
def : Pat<(uaddo (i32 undefined), (i32 -1)), (BOTH_RESULTS (i32 (MOV32ri (i32 -1))), (i1 (MOV32ri (i32 1))))>;

// Values that are gone, and operands that are no registers of their class.
// => refuted: it reads a value that it replaces
def : Pat<(i32 (add i32:$a, i32:$b):$r), (MOV32rr $r)>;
// => refuted: it reads a value that it replaces
def : Pat<(i32 (and (extloadi8 addr:$p):$w, 0xFF)), (SEQUENCE_VALUE (i32 (MOVZX32_8m addr:$p)), (i32 (COPY $w)))>;
// => refuted: an operand of GR32 may be no register
def : Pat<(i32 (ineg i32:$a)), (SUB32rr (i32 zero_reg), $a)>;
// => refuted: an operand of GR64 may be no register
def : Pat<(i64 (add i64:$a, address:$p)), (ADD64rr $a, (i64 (Computed<"named(reg, offset(reg))"> $p)))>;
// => refuted: GR32 cannot hold an f32
def : Pat<(i32 (bitconvert (f32 (fneg f32:$x)))), (XOR32ri (i32 (RETYPE $x)), (i32 -2147483648))>;

// A load beside an atomic store, and a wider access that only a great alignment shows.
// => refuted: MOV32rm makes a load
def : Pat<(StoreWhere<"size == 32 && ordering == MONOTONIC"> i32:$x, addr:$p), (SEQUENCE (i32 (MOV32rm addr:$p)), (i32 (MOV32rm addr:$p)), (MOV32mr addr:$p, $x))>;
// => refuted
def : Pat<(i32 (LoadWhere<"size == 32 && ordering == NOT_ATOMIC || align >= 256"> addr:$p)), (MOV32rm addr:$p)>;

// A case that is proved from itself.
// => refuted: it leaves its own subject to when
def : Case<when, (i1 i1:$c), ["when(c)"]>;
