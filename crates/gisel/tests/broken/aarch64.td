// Wrong patterns, each after what the prover must say of it.

include "AArch64.td"

// The shift of a word brings in zeros, and that of a whole register what lay above the word.
// => refuted: the parts break the Promise of UBFXX_field
def : Case<UBFXX_field, (i64 (zext (i32 (srl i32:$x, Operands<Word>.Place:$k)))), ["x", "k", "32"]>;
// An empty field.
// => refuted: the result differs
def : Pat<(i32 (ubfx i32:$a, (i32 0), i32:$n)), (LSRWrr (i32 (LSLWrr $a, (i32 (NEGWr $n)))), (i32 (NEGWr $n)))>;

// Operands the wrong way round.
// => refuted: the result differs
def : Pat<(i64 (sub (mul i64:$a, i64:$b), i64:$c)), (MSUBX $a, $b, $c)>;
// => refuted: lane 0 of the result differs
def : Pat<(v4i32 (icmp v4i32:$a, v4i32:$b, ICMP_ULT)), (CMHI_4S $a, $b)>;

// Wrong conditions and flags.
// => refuted: the flag C differs
def : Pat<(compare i32:$a, ImmWhere<i32, "is_arithmetic(-imm)">:$k), (CMNWri $a, (negated $k))>;
// => refuted: result 1 differs
def : Pat<(usubo i64:$a, i64:$b), (BOTH_RESULTS (i64 (SUBSXrr $a, $b)), (i1 (CSETW CC<"HS">.N)))>;
// => refuted: result 1 differs
def : Pat<(uaddo i32:$a, i32:$b), (BOTH_RESULTS (i32 (ADDWrr $a, $b)), (i1 (CSETW CC<"HS">.N)))>;
// => refuted: the parts break the Promise of when
def : Case<when, (i1 (and i1:$c, (i1 (icmp i32:$x, i32:$y, ICMP_NE)))), ["NE"],
           (BUILDS (CCMPWrr $x, $y, 0, (when $c)))>;

// Missing extensions.
// => refuted: whether it branches differs
def : Pat<(brcond i1:$c, bb:$target), (CBNZW $c, $target)>;
// => refuted: the result differs
def : Pat<(i64 (mul zword:$a, zword:$b)), (SMULL zword:$a, zword:$b)>;

// Immediates out of range.
// => refuted: ANDXri cannot encode its immediates
def : Pat<(i64 (and i64:$a, imm:$k)), (ANDXri $a, (as_imm $k))>;
// => refuted: UMOV_B cannot encode its immediates
def : Pat<(i8 (extractelt v16i8:$v, imm:$lane)), (UMOV_B $v, $lane)>;

// Wrong accesses.
// => refuted: LDRW loads 32 bits, and the source 16
def : Pat<(i16 (load i64:$p)), (LDRW $p, (i64 0), 0)>;
// => refuted: the address differs
def : Pat<(i64 (load address2:$p)), (LDRX address2:$p)>;
// => refuted: LDAPRW does not permit
def : Pat<(i32 (ordered_load i64:$p)), (LDAPRW $p)>;

// Floats.
// => refuted: the result differs
def : Pat<(f32 (fminimum f32:$a, f32:$b)), (FMINNM_S $a, $b)>;
// => refuted: the result differs
def : Pat<(f64 (fadd (fmul f64:$a, f64:$b), f64:$c)), (FMADD_D $a, $b, $c)>;
// => refuted: the result differs
def : Pat<(f32 (fneg (fma f32:$a, f32:$b, f32:$c))), (FNMADD_S $a, $b, $c)>;
