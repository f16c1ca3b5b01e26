class Op<dag outs, dag ins, list<dag> pattern = []> : Instruction {
  let Namespace = "Toy";
  let OutOperandList = outs;
  let InOperandList = ins;
  let Pattern = pattern;
}

class Unary<DAGOperand to, DAGOperand from = to> : Op<(outs to:$d), (ins from:$a)>;
class Binary<DAGOperand all, DAGOperand second = all> : Op<(outs all:$d), (ins all:$a, second:$b)>;

def HasMultiply : Predicate<"Subtarget->hasMultiply()">;
def HasVectors : Predicate<"Subtarget->hasVectors()">;
def IsSmall : Predicate<"MF->getFunction().hasOptSize()"> { let RecomputePerFunction = true; }
def Always : Predicate<"">;

def negated : SDNodeXForm<imm, [{ return negate(N); }]>;
def : GICustomOperandRenderer<"renderNegated">, GISDNodeXFormEquiv<negated>;
def doubled : SDNodeXForm<timm, [{ return twice(N); }]>;
def : GICustomOperandRenderer<"renderDoubled">, GISDNodeXFormEquiv<doubled>;

def short : Operand<i32>, ImmLeaf<i32, [{ return isInt<12>(Imm); }]>;
def negative : Operand<i32>, ImmLeaf<i32, [{ return Imm < 0; }], negated>;
def mask : Operand<i64>, IntImmLeaf<i64, [{ return Imm.isMask(); }]>;
def unit : Operand<f32>, FPImmLeaf<f32, [{ return Imm.isExactlyValue(1.0); }]>;
def lane : Operand<i32>, TImmLeaf<i32, [{ return Imm < 4; }]>;
def block : Operand<OtherVT>;

def address : Operand<i64>, ComplexPattern<i64, 2, "selectAddress"> { let MIOperandInfo = (ops Long, i32imm); }
def match_address : GIComplexOperandMatcher<s64, "selectAddress">, GIComplexPatternEquiv<address>;
def scaled : ComplexPattern<i64, 2, "selectScaled", [], [], 20>;
def match_scaled : GIComplexOperandMatcher<s64, "selectScaled">, GIComplexPatternEquiv<scaled>;

def always : OperandWithDefaultOps<i32, (ops (i32 14), (i32 zero_reg))> { let MIOperandInfo = (ops i32imm, Word); }
def rounding : OperandWithDefaultOps<i32, (ops (i32 7))>;
def kept : OperandWithDefaultOps<i32, (ops (i32 undef_tied_input))>;
def flags_out : OptionalDefOperand<OtherVT, (ops Status), (ops (i32 FLAGS))>;

let TargetPrefix = "toy" in {
  def int_toy_average : DefaultAttrsIntrinsic<[llvm_anyint_ty], [LLVMMatchType<0>, LLVMMatchType<0>],
                                              [IntrNoMem, Commutative]>;
  def int_toy_lane : Intrinsic<[llvm_i32_ty], [llvm_v4i32_ty, llvm_i32_ty], [IntrNoMem, ImmArg<ArgIndex<1>>]>;
  def int_toy_touch : Intrinsic<[], [llvm_ptr_ty]>;
  def int_toy_vote : Intrinsic<[llvm_i32_ty], [llvm_i32_ty], [IntrNoMem, IntrConvergent]>;
}

def G_SPLAT : GenericInstruction {
  let Namespace = "Toy";
  let OutOperandList = (outs type0:$d);
  let InOperandList = (ins type1:$a);
  let hasSideEffects = false;
}
def toy_splat : SDNode<"ToyISD::SPLAT", SDTypeProfile<1, 1, [SDTCisEltOfVec<1, 0>]>>;
def : GINodeEquiv<G_SPLAT, toy_splat>;

let Defs = [FLAGS], Constraints = "$d = $a" in {
  def ADD : Op<(outs Word:$d), (ins Word:$a, Word:$b), [(set Word:$d, (add Word:$a, Word:$b))]>;
  def ADDI : Op<(outs Word:$d), (ins Word:$a, short:$k), [(set Word:$d, (add Word:$a, short:$k))]>;
  let AddedComplexity = 1 in
  def SUBI : Op<(outs Word:$d), (ins Word:$a, negative:$k), [(set Word:$d, (add Word:$a, negative:$k))]>;
}
let Predicates = [HasMultiply, Always], Constraints = "@earlyclobber $d" in
def MADD : Op<(outs Word:$d), (ins Word:$a, Word:$b, Word:$c, always:$p),
              [(set Word:$d, (add (mul Word:$a, Word:$b), Word:$c))]>;
def XOR3 : Op<(outs Word:$d), (ins Word:$a, Word:$b, short:$k), [(set Word:$d, (xor (xor Word:$a, short:$k), Word:$b))]>;
def AND : Op<(outs Long:$d, flags_out:$f), (ins Long:$a, mask:$k), [(set Long:$d, (and Long:$a, mask:$k))]>;
let Uses = [W1] in def SHL : Op<(outs Word:$d), (ins Word:$a), [(set Word:$d, (shl Word:$a, W1))]>;
let Uses = [ROUNDING] in def FADD : Op<(outs Float:$d), (ins Float:$a, Float:$b)>;
def FMUL : Op<(outs Float:$d), (ins Float:$a, Float:$b, rounding:$r)>;
def FONE : Op<(outs Float:$d), (ins unit:$k), [(set Float:$d, unit:$k)]>;
def JUMP : Op<(outs), (ins block:$to), [(br bb:$to)]>;
def LOAD : Op<(outs Word:$d), (ins address:$at), [(set Word:$d, (load address:$at))]>;
def NADD : Op<(outs Native:$d), (ins Native:$a, Native:$b), [(set Native:$d, (sub Native:$a, Native:$b))]>;
def OFF : Op<(outs Word:$d), (ins Word:$a), [(set Word:$d, (null_frag Word:$a))]>;

def CONST : Unary<Word, i32imm>;
def LCONST : Unary<Long, i64imm>;
def NOT : Op<(outs Word:$d), (ins kept:$old, Word:$a)>;
def MIX : Binary<Word>;
def LMIX : Binary<Long>;
def LSCALE : Binary<Long, i32imm>;
def ANYMIX : Binary<AnyWidth>;
def DIVIDE : Op<(outs Word:$q, Word:$r), (ins Word:$a, Word:$b)>;
def LANE : Op<(outs Word:$d), (ins Vector:$a, i32imm:$n)>;
def SPLAT : Unary<Vector, Word>;
def VNEG : Unary<Vector>;
def VMIX : Binary<Vector>;
def FCMP : Op<(outs Word:$d), (ins Float:$a, Float:$b)>;
let mayLoad = true in def FETCH : Op<(outs Word:$d), (ins Long:$at, i32imm:$how)>;
let mayStore = true in def PUT : Op<(outs), (ins WordOrZero:$a, Long:$at, i32imm:$how)>;
let mayLoad = true, mayStore = true, hasSideEffects = true in def TOUCH : Op<(outs), (ins Long:$at)>;
