// Patterns that give no rule, each named after its reason, and rules that can never fire.

def opaque : SDNode<"ToyISD::OPAQUE", SDTIntUnaryOp>;
def no_equivalent_opcode : Pat<(opaque Word:$a), (MIX $a, $a)>;

def unknown_shape : ComplexPattern<i32, 1, "selectShape">;
def unmapped_complex_pattern : Pat<(bswap unknown_shape:$a), (MIX $a, $a)>;

def halved : SDNodeXForm<imm, [{ return half(N); }]>;
def unmapped_transform : Pat<(rotl Word:$a, (i32 imm:$k)), (ADDI $a, (halved imm:$k))>;

def exact_shift : PatFrag<(ops node:$a), (shl node:$a, (i32 1)), [{ return isExact(N); }]>;
def node_predicate : Pat<(exact_shift Word:$a), (ADD $a, $a)>;

def clean_word : PatLeaf<(i32 Word:$a), [{ return isClean(N); }]>;
def leaf_predicate : Pat<(cttz clean_word:$a), (MIX $a, $a)>;

def toy_opaque_input : SDNode<"ToyISD::INPUT", SDTypeProfile<1, 1, []>>;
def : GINodeEquiv<G_FREEZE, toy_opaque_input>;
def unsupported_type : Pat<(i32 (toy_opaque_input untyped:$a)), (i32 (COPY_TO_REGCLASS $a, Word))>;
def bfloat : Pat<(bf16 (fneg Float:$a)), (FADD $a, $a)>;
def unsupported_source_leaf : Pat<(bitreverse i32imm:$k), (CONST $k)>;
def unsupported_result_node : Pat<(cttz_zero_undef Word:$a), (i32 $a)>;
def too_few_outputs : Pat<(udivrem Word:$a, Word:$b), (MIX $a, $b)>;
def operand_in_parts : Pat<(i32 (sextloadi16 Long:$at)), (LOAD Long:$at, 0)>;
def unknown_class : Pat<(i64 (sext i32:$a)), (INSERT_SUBREG (i64 (IMPLICIT_DEF)), $a, low)>;
def sub_register_needs_copy : Pat<(i8 (trunc (bswap Word:$a))), (EXTRACT_SUBREG Word:$a, byte)>;
def never_matches : Pat<(mul 3, Word:$a), (ADD $a, (ADD $a, $a))>;

let Defs = [FLAGS] in
def implicit_result : Op<(outs), (ins Word:$a, Word:$b), [(set FLAGS, (i32 (setgt Word:$a, Word:$b)))]>;

let GISelShouldIgnore = true in
def ignored : Pat<(opaque Long:$a), (LMIX $a, $a)>;

let AddedComplexity = 10 in
def hides : Pat<(umin Long:$a, i64:$b), (LMIX $a, $b)>;
def hidden : Pat<(umin Long:$a, (bswap Long:$b)), (LMIX $b, $a)>, Requires<[HasMultiply]>;
