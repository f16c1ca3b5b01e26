// The nodes of patterns: one for each generic opcode that a target may want to select.

def SDTIntUnaryOp : SDTypeProfile<1, 1, [SDTCisSameAs<0, 1>, SDTCisInt<0>]>;
def SDTIntBinOp : SDTypeProfile<1, 2, [SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisInt<0>]>;
def SDTIntBinHiLoOp : SDTypeProfile<2, 2, [SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>, SDTCisInt<0>]>;
def SDTIntOverflowOp : SDTypeProfile<2, 2, [SDTCisVT<1, i1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>, SDTCisInt<0>]>;
def SDTIntShiftOp : SDTypeProfile<1, 2, [SDTCisSameAs<0, 1>, SDTCisInt<0>, SDTCisInt<2>]>;
def SDTIntShiftDOp : SDTypeProfile<1, 3, [SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisInt<0>, SDTCisInt<3>]>;
def SDTIntFieldOp : SDTypeProfile<1, 3, [SDTCisSameAs<0, 1>, SDTCisSameAs<2, 3>, SDTCisInt<0>, SDTCisInt<2>]>;
def SDTFPUnaryOp : SDTypeProfile<1, 1, [SDTCisSameAs<0, 1>, SDTCisFP<0>]>;
def SDTFPBinOp : SDTypeProfile<1, 2, [SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisFP<0>]>;
def SDTFPTernaryOp : SDTypeProfile<1, 3, [SDTCisSameAs<0, 1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>, SDTCisFP<0>]>;
def SDTConvert : SDTypeProfile<1, 1, [SDTCisSameNumEltsAs<0, 1>]>;
def SDTCompare : SDTypeProfile<1, 3, [SDTCisInt<0>, SDTCisSameAs<1, 2>, SDTCisVT<3, OtherVT>]>;
def SDTVecReduce : SDTypeProfile<1, 1, [SDTCisVec<1>, SDTCisEltOfVec<0, 1>]>;
def SDTLoad : SDTypeProfile<1, 1, [SDTCisVT<1, i64>]>;
def SDTAtomic : SDTypeProfile<1, 2, [SDTCisVT<1, i64>, SDTCisSameAs<0, 2>]>;

// Constants. The first three match bits that fit an `i64` when sign-extended: of an integer or pointer, of a float,
// and of every lane of a vector.
def imm : ConstantNode<"bits", [SDTCisInt<0>]>;
def fpimm : ConstantNode<"bits", [SDTCisFP<0>]>;
def splat_imm : ConstantNode<"bits", [SDTCisVec<0>]>;
// The address of a symbol, slot, label, pool entry or jump table.
def address : ConstantNode<"address", [SDTCisVT<0, i64>]>;
def constant : ConstantNode<"any", []>;

// A constant for which `predicate`, an expression over `imm`, holds.
class ImmLeaf<ValueType type, code predicate, SDNodeXForm transform = NOOP_SDNodeXForm,
              SDNode kind = !cond(type.isVector: splat_imm, type.isFP: fpimm, true: imm)>
    : PatLeaf<(type kind), "", transform> {
  let ImmediateCode = predicate;
}

def immAllZerosV : PatLeaf<(splat_imm)> { let ImmediateCode = "imm == 0"; }
def immAllOnesV : PatLeaf<(splat_imm)> { let ImmediateCode = "imm == -1"; }

// Operands that are no values. A literal number matches an immediate operand as well as a constant.
def timm : OperandNode<[SDTCisInt<0>]>;
def bb : OperandNode<[SDTCisVT<0, OtherVT>]>;
def cond : OperandNode<[SDTCisVT<0, OtherVT>]>;
def mask : OperandNode<[SDTCisVT<0, OtherVT>]>;

foreach name = ["Eq", "Ne", "Ugt", "Uge", "Ult", "Ule", "Sgt", "Sge", "Slt", "Sle"] in
  def ICMP_#!toupper(name) : CondCode<"IntPredicate", name>;
foreach name = ["False", "Oeq", "Ogt", "Oge", "Olt", "Ole", "One", "Ord",
                "Uno", "Ueq", "Ugt", "Uge", "Ult", "Ule", "Une", "True"] in
  def FCMP_#!toupper(name) : CondCode<"FloatPredicate", name>;

// Integers. Truncations, any-extensions and bit casts within a bank are free, and never reach a pattern's root.
def add : SDNode<"G_ADD G_PTR_ADD", SDTIntBinOp, [SDNPCommutative]>;
def mul : SDNode<"G_MUL", SDTIntBinOp, [SDNPCommutative]>;
def and : SDNode<"G_AND G_PTRMASK", SDTIntBinOp, [SDNPCommutative]>;
def or : SDNode<"G_OR", SDTIntBinOp, [SDNPCommutative]>;
def xor : SDNode<"G_XOR", SDTIntBinOp, [SDNPCommutative]>;
def mulhu : SDNode<"G_UMULH", SDTIntBinOp, [SDNPCommutative]>;
def mulhs : SDNode<"G_SMULH", SDTIntBinOp, [SDNPCommutative]>;
def smin : SDNode<"G_SMIN", SDTIntBinOp, [SDNPCommutative]>;
def smax : SDNode<"G_SMAX", SDTIntBinOp, [SDNPCommutative]>;
def umin : SDNode<"G_UMIN", SDTIntBinOp, [SDNPCommutative]>;
def umax : SDNode<"G_UMAX", SDTIntBinOp, [SDNPCommutative]>;
def uaddsat : SDNode<"G_UADDSAT", SDTIntBinOp, [SDNPCommutative]>;
def saddsat : SDNode<"G_SADDSAT", SDTIntBinOp, [SDNPCommutative]>;
def abds : SDNode<"G_ABDS", SDTIntBinOp, [SDNPCommutative]>;
def abdu : SDNode<"G_ABDU", SDTIntBinOp, [SDNPCommutative]>;
def sub : SDNode<"G_SUB", SDTIntBinOp>;
def usubsat : SDNode<"G_USUBSAT", SDTIntBinOp>;
def ssubsat : SDNode<"G_SSUBSAT", SDTIntBinOp>;
def sdiv : SDNode<"G_SDIV", SDTIntBinOp>;
def udiv : SDNode<"G_UDIV", SDTIntBinOp>;
def srem : SDNode<"G_SREM", SDTIntBinOp>;
def urem : SDNode<"G_UREM", SDTIntBinOp>;
def sdivrem : SDNode<"G_SDIVREM", SDTIntBinHiLoOp>;
def udivrem : SDNode<"G_UDIVREM", SDTIntBinHiLoOp>;
def uaddo : SDNode<"G_UADDO", SDTIntOverflowOp, [SDNPCommutative]>;
def saddo : SDNode<"G_SADDO", SDTIntOverflowOp, [SDNPCommutative]>;
def umulo : SDNode<"G_UMULO", SDTIntOverflowOp, [SDNPCommutative]>;
def smulo : SDNode<"G_SMULO", SDTIntOverflowOp, [SDNPCommutative]>;
def usubo : SDNode<"G_USUBO", SDTIntOverflowOp>;
def ssubo : SDNode<"G_SSUBO", SDTIntOverflowOp>;
def shl : SDNode<"G_SHL", SDTIntShiftOp>;
def srl : SDNode<"G_LSHR", SDTIntShiftOp>;
def sra : SDNode<"G_ASHR", SDTIntShiftOp>;
def rotl : SDNode<"G_ROTL", SDTIntShiftOp>;
def rotr : SDNode<"G_ROTR", SDTIntShiftOp>;
def fshl : SDNode<"G_FSHL", SDTIntShiftDOp>;
def fshr : SDNode<"G_FSHR", SDTIntShiftDOp>;
def ubfx : SDNode<"G_UBFX", SDTIntFieldOp>;
def sbfx : SDNode<"G_SBFX", SDTIntFieldOp>;
def abs : SDNode<"G_ABS", SDTIntUnaryOp>;
def bswap : SDNode<"G_BSWAP", SDTIntUnaryOp>;
def bitreverse : SDNode<"G_BITREVERSE", SDTIntUnaryOp>;
def ctpop : SDNode<"G_CTPOP", SDTIntUnaryOp>;
def ctlz : SDNode<"G_CTLZ", SDTIntUnaryOp>;
def cttz : SDNode<"G_CTTZ", SDTIntUnaryOp>;
def ctlz_zero_undef : SDNode<"G_CTLZ_ZERO_UNDEF", SDTIntUnaryOp>;
def cttz_zero_undef : SDNode<"G_CTTZ_ZERO_UNDEF", SDTIntUnaryOp>;
// The second operand is the number of bits, as a literal or a `timm`.
def sext_inreg : SDNode<"G_SEXT_INREG", SDTypeProfile<1, 2, [SDTCisSameAs<0, 1>, SDTCisVT<2, i64>]>>;

def not : PatFrag<(ops node:$x), (xor node:$x, -1)>;
def vnot : PatFrag<(ops node:$x), (xor node:$x, immAllOnesV)>;
def ineg : PatFrag<(ops node:$x), (sub 0, node:$x)>;
def or_disjoint : PatFrag<(ops node:$a, node:$b), (or node:$a, node:$b),
                          "s.func.flags(inst).contains(Flags::DISJOINT)">;

// Conversions.
def zext : SDNode<"G_ZEXT", SDTConvert>;
def sext : SDNode<"G_SEXT", SDTConvert>;
def anyext : SDNode<"G_ANYEXT", SDTConvert>;
def trunc : SDNode<"G_TRUNC", SDTConvert>;
def fpextend : SDNode<"G_FPEXT", SDTConvert>;
def fpround : SDNode<"G_FPTRUNC", SDTConvert>;
def sint_to_fp : SDNode<"G_SITOFP", SDTConvert>;
def uint_to_fp : SDNode<"G_UITOFP", SDTConvert>;
def fp_to_sint : SDNode<"G_FPTOSI", SDTConvert>;
def fp_to_uint : SDNode<"G_FPTOUI", SDTConvert>;
def fp_to_sint_sat : SDNode<"G_FPTOSI_SAT", SDTConvert>;
def fp_to_uint_sat : SDNode<"G_FPTOUI_SAT", SDTConvert>;
def lround : SDNode<"G_LROUND G_LLROUND", SDTConvert>;
def lrint : SDNode<"G_INTRINSIC_LRINT G_INTRINSIC_LLRINT", SDTConvert>;
def bitconvert : SDNode<"G_BITCAST", SDTypeProfile<1, 1, [SDTCisSameSizeAs<0, 1>]>>;

// Floats.
def fadd : SDNode<"G_FADD", SDTFPBinOp, [SDNPCommutative]>;
def fmul : SDNode<"G_FMUL", SDTFPBinOp, [SDNPCommutative]>;
def fminnum : SDNode<"G_FMINNUM", SDTFPBinOp, [SDNPCommutative]>;
def fmaxnum : SDNode<"G_FMAXNUM", SDTFPBinOp, [SDNPCommutative]>;
def fminimum : SDNode<"G_FMINIMUM", SDTFPBinOp, [SDNPCommutative]>;
def fmaximum : SDNode<"G_FMAXIMUM", SDTFPBinOp, [SDNPCommutative]>;
def fsub : SDNode<"G_FSUB", SDTFPBinOp>;
def fdiv : SDNode<"G_FDIV", SDTFPBinOp>;
def fcopysign : SDNode<"G_FCOPYSIGN", SDTFPBinOp>;
def fma : SDNode<"G_FMA", SDTFPTernaryOp, [SDNPCommutative]>;
def fmuladd : SDNode<"G_FMULADD", SDTFPTernaryOp, [SDNPCommutative]>;
def fneg : SDNode<"G_FNEG", SDTFPUnaryOp>;
def fabs : SDNode<"G_FABS", SDTFPUnaryOp>;
def fsqrt : SDNode<"G_FSQRT", SDTFPUnaryOp>;
def fcanonicalize : SDNode<"G_FCANONICALIZE", SDTFPUnaryOp>;
def fceil : SDNode<"G_FCEIL", SDTFPUnaryOp>;
def ffloor : SDNode<"G_FFLOOR", SDTFPUnaryOp>;
def frint : SDNode<"G_FRINT", SDTFPUnaryOp>;
def fnearbyint : SDNode<"G_FNEARBYINT", SDTFPUnaryOp>;
def ftrunc : SDNode<"G_INTRINSIC_TRUNC", SDTFPUnaryOp>;
def fround : SDNode<"G_INTRINSIC_ROUND", SDTFPUnaryOp>;
def froundeven : SDNode<"G_INTRINSIC_ROUNDEVEN", SDTFPUnaryOp>;

// Comparisons take the predicate last: `(icmp $a, $b, ICMP_EQ)` or `(fcmp $a, $b, cond:$predicate)`.
let InputOrder = [1, 2, 0] in {
  def icmp : SDNode<"G_ICMP", SDTCompare>;
  def fcmp : SDNode<"G_FCMP", SDTCompare>;
}
def select : SDNode<"G_SELECT", SDTypeProfile<1, 3, [SDTCisInt<1>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>>;
def brcond : SDNode<"G_BRCOND", SDTypeProfile<0, 2, [SDTCisVT<0, i1>, SDTCisVT<1, OtherVT>]>>;

// Vectors.
def extractelt : SDNode<"G_EXTRACT_VECTOR_ELT", SDTypeProfile<1, 2, [SDTCisEltOfVec<0, 1>, SDTCisVT<2, i64>]>>;
def insertelt : SDNode<"G_INSERT_VECTOR_ELT",
                       SDTypeProfile<1, 3, [SDTCisSameAs<0, 1>, SDTCisEltOfVec<2, 0>, SDTCisVT<3, i64>]>>;
def concat_vectors : SDNode<"G_CONCAT_VECTORS", SDTypeProfile<1, 2, [SDTCisVec<0>, SDTCisSameAs<1, 2>]>>;
def vector_shuffle : SDNode<"G_SHUFFLE_VECTOR", SDTypeProfile<1, 3, [SDTCisSameAs<1, 2>, SDTCisVT<3, OtherVT>]>>;
def vecreduce_add : SDNode<"G_VECREDUCE_ADD", SDTVecReduce>;
def vecreduce_smin : SDNode<"G_VECREDUCE_SMIN", SDTVecReduce>;
def vecreduce_smax : SDNode<"G_VECREDUCE_SMAX", SDTVecReduce>;
def vecreduce_umin : SDNode<"G_VECREDUCE_UMIN", SDTVecReduce>;
def vecreduce_umax : SDNode<"G_VECREDUCE_UMAX", SDTVecReduce>;
def vecreduce_fadd : SDNode<"G_VECREDUCE_FADD", SDTVecReduce>;
def vecreduce_fmin : SDNode<"G_VECREDUCE_FMIN", SDTVecReduce>;
def vecreduce_fmax : SDNode<"G_VECREDUCE_FMAX", SDTVecReduce>;
def vecreduce_fminimum : SDNode<"G_VECREDUCE_FMINIMUM", SDTVecReduce>;
def vecreduce_fmaximum : SDNode<"G_VECREDUCE_FMAXIMUM", SDTVecReduce>;

// Memory. These nodes match any size and ordering, and the fragments below narrow them.
def ld : SDNode<"G_LOAD", SDTLoad, [SDNPMemOperand]>;
def sextld : SDNode<"G_SEXTLOAD", SDTLoad, [SDNPMemOperand]>;
def zextld : SDNode<"G_ZEXTLOAD", SDTLoad, [SDNPMemOperand]>;
def st : SDNode<"G_STORE", SDTypeProfile<0, 2, [SDTCisVT<1, i64>]>, [SDNPMemOperand]>;
foreach name = ["xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin"] in
  def atomic_#name : SDNode<"G_ATOMICRMW_" # !toupper(name), SDTAtomic, [SDNPMemOperand]>;
def atomic_cmp_swap : SDNode<"G_ATOMIC_CMPXCHG",
                             SDTypeProfile<1, 3, [SDTCisVT<1, i64>, SDTCisSameAs<0, 2>, SDTCisSameAs<0, 3>]>,
                             [SDNPMemOperand]>;

class LoadFrag<SDPatternOperator kind, code predicate> : PatFrag<(ops node:$from), (kind node:$from), predicate>;
class StoreFrag<SDPatternOperator kind, code predicate>
    : PatFrag<(ops node:$value, node:$to), (kind node:$value, node:$to), predicate>;

// Accesses of the whole value. The ordered ones are atomic and stronger than monotonic, and the rest are not.
def load : LoadFrag<ld, "s.is_relaxed_access(inst, None)">;
def store : StoreFrag<st, "s.is_relaxed_access(inst, None)">;
def ordered_load : LoadFrag<ld, "s.is_ordered_access(inst)">;
def ordered_store : StoreFrag<st, "s.is_ordered_access(inst)">;

foreach width = [8, 16, 32, 64] in {
  defvar sized = "s.is_relaxed_access(inst, Some(" # width # "))";
  def extloadi#width : LoadFrag<ld, sized>;
  def sextloadi#width : LoadFrag<sextld, sized>;
  def zextloadi#width : LoadFrag<zextld, sized>;
  def truncstorei#width : StoreFrag<st, sized>;
}
