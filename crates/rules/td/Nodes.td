// Short names for the nodes of generic opcodes. Opcodes.td, which is written from the table of opcodes, has a node for
// each under the opcode's own name, and says what its operands are.

include "gisel/Opcodes.td"

// Matches any of `opcodes`, which have the operands of the first, at the types that `narrowing` leaves.
class Node<list<SDNode> opcodes, list<SDTypeConstraint> narrowing = [], SDNode first = !head(opcodes)>
    : SDNode<!interleave(!foreach(opcode, opcodes, opcode.Opcode), " "),
             SDTypeProfile<first.TypeProfile.NumResults, first.TypeProfile.NumOperands,
                           !listconcat(first.TypeProfile.Constraints, narrowing)>,
             first.Properties> {
  let InputOrder = first.InputOrder;
  // Valid MIR need not keep to these, so the selector checks the types that they speak of.
  list<SDTypeConstraint> Narrowing = narrowing;
}

class Count<SDNode opcode> : Node<[opcode], [SDTCisSameAs<0, 1>]>;
class Overflow<SDNode opcode> : Node<[opcode], [SDTCisVT<1, i1>]>;
class Reduction<SDNode opcode> : Node<[opcode], [SDTCisVec<1>, SDTCisEltOfVec<0, 1>]>;

// Constants. The first three match bits that fit an `i64` when sign-extended: of an integer or pointer, of a float,
// and of every lane of a vector.
def imm : ConstantNode<"bits", [SDTCisInt<0>]>;
def fpimm : ConstantNode<"bits", [SDTCisFP<0>]>;
def splat_imm : ConstantNode<"bits", [SDTCisVec<0>]>;
// The address of a symbol, slot, label, pool entry or jump table.
def address : ConstantNode<"address", [SDTCisVT<0, i64>]>;
def constant : ConstantNode<"any", []>;
def undefined : ConstantNode<"undef", []>;

// A constant for which `predicate`, an expression over `imm`, holds.
class ImmLeaf<ValueType type, code predicate, SDNodeXForm transform = NOOP_SDNodeXForm,
              SDNode kind = !cond(type.isVector: splat_imm, type.isFP: fpimm, true: imm)>
    : PatLeaf<(type kind), "", transform> {
  let ImmediateCode = predicate;
}

// The same by a formula, so that a proof can rely on it.
class ImmWhere<ValueType type, code formula, SDNodeXForm transform = NOOP_SDNodeXForm> : ImmLeaf<type, "", transform> {
  let Holds = formula;
}

def immAllZerosV : PatLeaf<(splat_imm)> { let Holds = "imm == 0"; }
def immAllOnesV : PatLeaf<(splat_imm)> { let Holds = "imm == -1"; }

// Operands that are no values. A literal number matches an immediate operand as well as a constant.
def timm : OperandNode<[SDTCisInt<0>]>;
def bb : OperandNode<[SDTCisVT<0, OtherVT>]>;
def cond : OperandNode<[SDTCisVT<0, OtherVT>]>;
def mask : OperandNode<[SDTCisVT<0, OtherVT>]>;

foreach name = IntPredicates in
  def ICMP_#!toupper(name) : CondCode<"IntPredicate", name>;
foreach name = FloatPredicates in
  def FCMP_#!toupper(name) : CondCode<"FloatPredicate", name>;

// Integers. Truncations, any-extensions and bit casts within a bank are free, and never reach a pattern's root.
def add : Node<[G_ADD, G_PTR_ADD]>;
def mul : Node<[G_MUL]>;
def and : Node<[G_AND, G_PTRMASK]>;
def or : Node<[G_OR]>;
def xor : Node<[G_XOR]>;
def mulhu : Node<[G_UMULH]>;
def mulhs : Node<[G_SMULH]>;
def smin : Node<[G_SMIN]>;
def smax : Node<[G_SMAX]>;
def umin : Node<[G_UMIN]>;
def umax : Node<[G_UMAX]>;
def uaddsat : Node<[G_UADDSAT]>;
def saddsat : Node<[G_SADDSAT]>;
def abds : Node<[G_ABDS]>;
def abdu : Node<[G_ABDU]>;
def sub : Node<[G_SUB]>;
def usubsat : Node<[G_USUBSAT]>;
def ssubsat : Node<[G_SSUBSAT]>;
def sdiv : Node<[G_SDIV]>;
def udiv : Node<[G_UDIV]>;
def srem : Node<[G_SREM]>;
def urem : Node<[G_UREM]>;
def sdivrem : Node<[G_SDIVREM]>;
def udivrem : Node<[G_UDIVREM]>;
def uaddo : Overflow<G_UADDO>;
def saddo : Overflow<G_SADDO>;
def umulo : Overflow<G_UMULO>;
def smulo : Overflow<G_SMULO>;
def usubo : Overflow<G_USUBO>;
def ssubo : Overflow<G_SSUBO>;
def uadde : Overflow<G_UADDE>;
def sadde : Overflow<G_SADDE>;
def usube : Overflow<G_USUBE>;
def ssube : Overflow<G_SSUBE>;
def shl : Node<[G_SHL]>;
def srl : Node<[G_LSHR]>;
def sra : Node<[G_ASHR]>;
def rotl : Node<[G_ROTL]>;
def rotr : Node<[G_ROTR]>;
def fshl : Node<[G_FSHL]>;
def fshr : Node<[G_FSHR]>;
def ubfx : Node<[G_UBFX]>;
def sbfx : Node<[G_SBFX]>;
def abs : Node<[G_ABS]>;
def bswap : Node<[G_BSWAP]>;
def bitreverse : Node<[G_BITREVERSE]>;
def ctpop : Count<G_CTPOP>;
def ctlz : Count<G_CTLZ>;
def cttz : Count<G_CTTZ>;
def ctlz_zero_undef : Count<G_CTLZ_ZERO_UNDEF>;
def cttz_zero_undef : Count<G_CTTZ_ZERO_UNDEF>;
// The second operand is the number of bits, as a literal or a `timm`.
def sext_inreg : Node<[G_SEXT_INREG]>;

def not : PatFrag<(ops node:$x), (xor node:$x, -1)>;
def vnot : PatFrag<(ops node:$x), (xor node:$x, immAllOnesV)>;
def ineg : PatFrag<(ops node:$x), (sub 0, node:$x)>;
def or_disjoint : PatFrag<(ops node:$a, node:$b), (or node:$a, node:$b)> { let NeededFlags = ["DISJOINT"]; }

// Conversions.
def zext : Node<[G_ZEXT]>;
def sext : Node<[G_SEXT]>;
def anyext : Node<[G_ANYEXT]>;
def trunc : Node<[G_TRUNC]>;
def freeze : Node<[G_FREEZE]>;
def pointer_cast : Node<[G_PTRTOINT, G_INTTOPTR], [SDTCisVT<0, i64>, SDTCisVT<1, i64>]>;
def fpextend : Node<[G_FPEXT]>;
def fpround : Node<[G_FPTRUNC]>;
def sint_to_fp : Node<[G_SITOFP]>;
def uint_to_fp : Node<[G_UITOFP]>;
def fp_to_sint : Node<[G_FPTOSI]>;
def fp_to_uint : Node<[G_FPTOUI]>;
def fp_to_sint_sat : Node<[G_FPTOSI_SAT]>;
def fp_to_uint_sat : Node<[G_FPTOUI_SAT]>;
def lround : Node<[G_LROUND, G_LLROUND]>;
def lrint : Node<[G_INTRINSIC_LRINT, G_INTRINSIC_LLRINT]>;
def bitconvert : Node<[G_BITCAST], [SDTCisSameSizeAs<0, 1>]>;

// Floats.
def fadd : Node<[G_FADD]>;
def fmul : Node<[G_FMUL]>;
def fminnum : Node<[G_FMINNUM]>;
def fmaxnum : Node<[G_FMAXNUM]>;
def fminimum : Node<[G_FMINIMUM]>;
def fmaximum : Node<[G_FMAXIMUM]>;
def fsub : Node<[G_FSUB]>;
def fdiv : Node<[G_FDIV]>;
def fcopysign : Node<[G_FCOPYSIGN], [SDTCisSameAs<0, 2>]>;
def fma : Node<[G_FMA]>;
def fmuladd : Node<[G_FMULADD]>;
def fneg : Node<[G_FNEG]>;
def fabs : Node<[G_FABS]>;
def fsqrt : Node<[G_FSQRT]>;
def fcanonicalize : Node<[G_FCANONICALIZE]>;
def fceil : Node<[G_FCEIL]>;
def ffloor : Node<[G_FFLOOR]>;
def frint : Node<[G_FRINT]>;
def fnearbyint : Node<[G_FNEARBYINT]>;
def ftrunc : Node<[G_INTRINSIC_TRUNC]>;
def fround : Node<[G_INTRINSIC_ROUND]>;
def froundeven : Node<[G_INTRINSIC_ROUNDEVEN]>;

// Comparisons take the predicate last: `(icmp $a, $b, ICMP_EQ)` or `(fcmp $a, $b, cond:$predicate)`.
def icmp : Node<[G_ICMP]>;
def fcmp : Node<[G_FCMP]>;
def select : Node<[G_SELECT]>;
def brcond : Node<[G_BRCOND], [SDTCisVT<0, i1>]>;

// Vectors.
def extractelt : Node<[G_EXTRACT_VECTOR_ELT], [SDTCisEltOfVec<0, 1>, SDTCisVT<2, i64>]>;
def insertelt : Node<[G_INSERT_VECTOR_ELT], [SDTCisEltOfVec<2, 0>, SDTCisVT<3, i64>]>;
def concat_vectors : Node<[G_CONCAT_VECTORS], [SDTCisVec<0>]>;
def vector_shuffle : Node<[G_SHUFFLE_VECTOR]>;
def vecreduce_add : Reduction<G_VECREDUCE_ADD>;
def vecreduce_smin : Reduction<G_VECREDUCE_SMIN>;
def vecreduce_smax : Reduction<G_VECREDUCE_SMAX>;
def vecreduce_umin : Reduction<G_VECREDUCE_UMIN>;
def vecreduce_umax : Reduction<G_VECREDUCE_UMAX>;
def vecreduce_fadd : Reduction<G_VECREDUCE_FADD>;
def vecreduce_fmin : Reduction<G_VECREDUCE_FMIN>;
def vecreduce_fmax : Reduction<G_VECREDUCE_FMAX>;
def vecreduce_fminimum : Reduction<G_VECREDUCE_FMINIMUM>;
def vecreduce_fmaximum : Reduction<G_VECREDUCE_FMAXIMUM>;

// Memory. These nodes match any size and ordering, and the fragments below narrow them.
def ld : Node<[G_LOAD]>;
def sextld : Node<[G_SEXTLOAD]>;
def zextld : Node<[G_ZEXTLOAD]>;
def st : Node<[G_STORE]>;
foreach name = ["xchg", "add", "sub", "and", "nand", "or", "xor", "max", "min", "umax", "umin"] in
  def atomic_#name : Node<[!cast<SDNode>("G_ATOMICRMW_" # !toupper(name))]>;
def atomic_cmp_swap : Node<[G_ATOMIC_CMPXCHG]>;

class LoadFrag<SDPatternOperator kind, code predicate> : PatFrag<(ops node:$from), (kind node:$from), predicate>;
class StoreFrag<SDPatternOperator kind, code predicate>
    : PatFrag<(ops node:$value, node:$to), (kind node:$value, node:$to), predicate>;

// Accesses of which a formula holds.
class LoadWhere<code formula, SDPatternOperator kind = ld> : LoadFrag<kind, ""> { let Holds = formula; }
class StoreWhere<code formula> : StoreFrag<st, ""> { let Holds = formula; }
// The last operand says whether the base is updated before the access.
class IndexedLoadWhere<code formula, SDNode kind>
    : PatFrag<(ops node:$from, node:$step, node:$before), (kind node:$from, node:$step, node:$before)> {
  let Holds = formula;
}
class IndexedStoreWhere<code formula> : PatFrag<(ops node:$value, node:$to, node:$step, node:$before),
                                                (G_INDEXED_STORE node:$value, node:$to, node:$step, node:$before)> {
  let Holds = formula;
}

// Accesses of the whole value. The ordered ones are atomic and stronger than monotonic, and the rest are not.
def load : LoadWhere<"size == value_size && ordering <= MONOTONIC">;
def store : StoreWhere<"size == value_size && ordering <= MONOTONIC">;
def ordered_load : LoadWhere<"size == value_size && ordering > MONOTONIC">;
def ordered_store : StoreWhere<"size == value_size && ordering > MONOTONIC">;
// One that may be narrowed, or split in two.
def plain_load : LoadWhere<"size == value_size && ordering == NOT_ATOMIC && !is_volatile && !is_streaming">;

foreach width = [8, 16, 32, 64] in {
  defvar sized = "size == " # width # " && ordering <= MONOTONIC";
  def extloadi#width : LoadWhere<sized>;
  def sextloadi#width : LoadWhere<sized, sextld>;
  def zextloadi#width : LoadWhere<sized, zextld>;
  def truncstorei#width : StoreWhere<sized>;
}
