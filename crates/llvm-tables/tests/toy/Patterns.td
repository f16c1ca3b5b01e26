// Constants.
def : Pat<(i32 0), (CONST 0)>;
def : Pat<(i32 imm:$k), (CONST imm:$k)>;
def : Pat<(i64 -1), (LCONST -4096)>;
def : Pat<(not Word:$a), (NOT Word:$a)>;
def : Pat<(and Word:$a, 65535), (MIX $a, (CONST 65535))>;
def : Pat<(or Word:$a, Word:$a), (i32 Word:$a)>;
def : Pat<(v4i32 (sub immAllZerosV, Vector:$a)), (VNEG Vector:$a)>;
def : Pat<(v4i32 (vnot Vector:$a)), (VMIX Vector:$a, Vector:$a)>;

// Types: one pattern for several, and those that constraints decide.
foreach ty = [v4i32, v2i64, nxv4i32] in
  def : Pat<(add ty:$a, ty:$b), (VMIX $a, $b)>, Requires<[HasVectors, IsSmall]>;
def : Pat<(v4i32 (toy_splat Word:$a)), (SPLAT Word:$a)>;
def : Pat<(v4f32 (bitconvert (v4i32 Vector:$a))), (v4f32 Vector:$a)>;
def : Pat<(v4i32 (xor (bitconvert v4i32:$a), v4i32:$b)), (VMIX $a, $b)>;
def : Pat<(v4i32 (concat_vectors v2i32:$a, v2i32:$b)), (VMIX $a, $b)>;
def : Pat<(sext_inreg Word:$a, i8), (MIX $a, $a)>;
def far : PtrValueType<i64, 3>;
def : Pat<(far (xor far:$a, far:$b)), (LMIX $a, $b)>;
def : Pat<(f32 (any_fadd Float:$a, Float:$b)), (FADD $a, $b)>;
def : Pat<(f32 (fmul Float:$a, Float:$b)), (FMUL $a, $b)>;
def : Pat<(f64 (fmul Float:$a, Float:$b)), (FMUL $a, $b, 1)>;
def : Pat<(NativeInt (smax NativeInt:$a, NativeInt:$b)), (NADD $a, $b)>;
def : Pat<(umax AnyWidth:$a, AnyWidth:$b), (ANYMIX AnyWidth:$a, AnyWidth:$b)>;
def : Pat<(i32 (setlt Word:$a, Word:$b)), (MIX $a, $b)>;
def : Pat<(i32 (setolt f32:$a, f32:$b)), (FCMP $a, $b)>;

// Results with more outputs than the source, and results of several instructions.
def : Pat<(sdiv Word:$a, Word:$b), (DIVIDE $a, $b)>;
def : Pat<(sdivrem Word:$a, Word:$b), (DIVIDE $a, $b)>;
def twice : OutPatFrag<(ops node:$a), (MIX $a, $a)>;
def : Pat<(udiv Word:$a, Word:$b), (MIX (DIVIDE (twice $a), $b), (NOT (CONST 1)))>;

// Intrinsics.
def : Pat<(int_toy_average Word:$a, (mul Word:$b, Word:$b)), (MIX $a, $b)>;
def : Pat<(int_toy_lane Vector:$a, 0), (LANE $a, 0)>;
def : Pat<(int_toy_lane Vector:$a, lane:$n), (LANE $a, (doubled timm:$n))>;
def : Pat<(int_toy_lane Vector:$a, timm:$n), (LANE $a, timm:$n)>;
def : Pat<(int_toy_touch Long:$at), (TOUCH $at)>;
def : Pat<(int_toy_vote Word:$a), (MIX $a, $a)>;

// Memory.
class LoadFrom<SDPatternOperator plain> : PatFrag<(ops node:$at), (plain node:$at)> { let IsLoad = true; }
def far_load : LoadFrom<load> { let AddressSpaces = [3, 100]; }
def aligned_load : LoadFrom<load> { let MinAlignment = 16; }
class Ordered<bit acquire> : PatFrag<(ops node:$at), (atomic_load_nonext_32 node:$at)> {
  let IsAtomic = true;
  let IsAtomicOrderingAcquireOrStronger = acquire;
}
def strong_load : Ordered<true>;
def weak_load : Ordered<false>;
defvar loads = [far_load, aligned_load, strong_load, weak_load, sextloadi8, zextloadi16, extloadi8];
foreach n = !range(loads) in
  def : Pat<(i32 !dag(loads[n], [Long], ["at"])), (FETCH $at, n)>;
def : Pat<(store WordOrZero:$a, Long:$at), (PUT WordOrZero:$a, $at, 0)>;
def : Pat<(truncstorei8 Word:$a, Long:$at), (PUT $a, $at, 1)>;
def : Pat<(truncstorei16 Word:$a, Pair:$at), (PUT $a, (i64 (EXTRACT_SUBREG Pair:$at, even)), 2)>;
def unused_add : PatFrag<(ops node:$at, node:$a), (atomic_load_add_i32_monotonic node:$at, node:$a)> {
  let HasNoUse = true;
}
def : Pat<(unused_add Long:$at, (i32 1)), (TOUCH $at)>;

// Fragments with tests of their own.
def lone_mul : PatFrag<(ops node:$a, node:$b), (mul node:$a, node:$b)> { let HasOneUse = true; }
def : Pat<(sub Word:$c, (lone_mul Word:$a, Word:$b)), (MADD $a, $b, $c)>;
def ordered_or : PatFrag<(ops node:$a, node:$b), (or node:$a, node:$b), [{ return true; }]> {
  let PredicateCodeUsesOperands = true;
  let GISelPredicateCode = [{ return Operands[0]->getReg() < Operands[1]->getReg() && MRI.isSSA(); }];
}
def : Pat<(ordered_or (srl Long:$a, Long:$b), Long:$c), (LMIX (LMIX $a, $b), $c)>;
def virtual_word : PatLeaf<(i32 Word:$a), [{ return true; }]> {
  let GISelLeafPredicateCode = [{ return Reg.isVirtual(); }];
}
def : Pat<(ctpop virtual_word:$a), (MIX $a, $a)>;
def either_shift : PatFrags<(ops node:$a, node:$b), [(srl node:$a, node:$b), (sra node:$a, node:$b)]>;
def : Pat<(either_shift Word:$a, Shifter:$b), (MIX $a, $b)>;
let GIIgnoreCopies = true in
def : Pat<(smin Word:$a, (abs Word:$a)), (MIX $a, $a)>, GISelFlags;

// Complex patterns, by their parts.
def : Pat<(mul (scaled Long:$a, i32imm:$k), Long:$b), (LMIX (LSCALE $a, $k), $b)>;
def : Pat<(i32 (ctlz (i32 (trunc (scaled Long:$a, i32imm:$k))))), (ADDI (EXTRACT_SUBREG Long:$a, low), $k)>;

// Sub-registers.
def : Pat<(i32 (trunc Long:$a)), (EXTRACT_SUBREG Long:$a, low)>;
def : Pat<(i8 (trunc Word:$a)), (EXTRACT_SUBREG (i32 (COPY_TO_REGCLASS $a, Word)), byte)>;
def : Pat<(i8 (trunc Long:$a)), (EXTRACT_SUBREG (i64 (COPY_TO_REGCLASS $a, LateLong)), byte)>;
def : Pat<(i32 (trunc Pair:$a)), (EXTRACT_SUBREG (i64 (EXTRACT_SUBREG Pair:$a, odd)), low)>;
def : Pat<(i64 (anyext Word:$a)), (INSERT_SUBREG (i64 (IMPLICIT_DEF)), Word:$a, low)>;
def : Pat<(i32 (anyext Byte:$a)), (INSERT_SUBREG (i32 (IMPLICIT_DEF)), Byte:$a, byte)>;
def : Pat<(i64 (zext Word:$a)), (SUBREG_TO_REG (i64 0), (MIX $a, ZERO), low)>;
def : Pat<(i128 (zext Long:$a)), (REG_SEQUENCE Pair, Long:$a, even, (LCONST 0), odd)>;
def : Pat<(f32 (bitconvert Word:$a)), (COPY_TO_REGCLASS Word:$a, Float)>;
