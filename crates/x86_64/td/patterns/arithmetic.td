// Integer arithmetic and logic.

class Loading<ValueType type> {
  Instruction I = !cast<Instruction>(!if(!lt(type.Size, 32), "MOVZX32_" # type.Size # "m", "MOV" # type.Size # "rm"));
}

multiclass Binary<SDPatternOperator node, string name> {
  foreach t = Sized in {
    def : Pat<(t (node t:$a, t:$b)), (Full<name, t, "rr">.I $a, $b)>;
    def : Pat<(t (node t:$a, simm32:$k)), (Full<name, t, "ri">.I $a, imm:$k)>;
    def : Pat<(t (node t:$a, (load addr:$p))), (Exact<name, t, "rm">.I $a, addr:$p)>;
    // Loading first spares the constant its own instruction and register.
    def : Pat<(t (node (plain_load addr:$p), simm32:$k)), (Full<name, t, "ri">.I (t (Loading<t>.I addr:$p)), imm:$k)>;
    def : Pat<(store (t (node (plain_load addr:$p), t:$b)), addr:$p), (Exact<name, t, "mr">.I addr:$p, $b)>;
    def : Pat<(store (t (node (plain_load addr:$p), simm32:$k)), addr:$p), (Exact<name, t, "mi">.I addr:$p, imm:$k)>;
  }
}

defm : Binary<add, "ADD">;
defm : Binary<sub, "SUB">;
defm : Binary<and, "AND">;
defm : Binary<or, "OR">;
defm : Binary<xor, "XOR">;

def : Pat<(i1 (and i1:$a, i1:$b)), (AND32rr $a, $b)>;
def : Pat<(i1 (or i1:$a, i1:$b)), (OR32rr $a, $b)>;
def : Pat<(i1 (xor i1:$a, i1:$b)), (XOR32rr $a, $b)>;
def : Pat<(i1 (not i1:$a)), (XOR32ri $a, (i32 1))>;

// A 32-bit operation clears the upper half.
let AddedComplexity = 1 in def : Pat<(i64 (and i64:$a, uimm32:$k)), (AND32ri $a, imm:$k)>;

// 128 takes a long immediate, and -128 a short one.
foreach t = Long in
  def : Pat<(t (add t:$a, 128)), (Exact<"SUB", t, "ri">.I $a, (t -128))>;

foreach t = Sized in {
  def : Pat<(t (not t:$a)), (Full<"NOT", t, "r">.I $a)>;
  def : Pat<(t (ineg t:$a)), (Full<"NEG", t, "r">.I $a)>;
  def : Pat<(t (mul t:$a, t:$b)), (Full<"IMUL", t, "rr">.I $a, $b)>;
  def : Pat<(t (mul t:$a, simm32:$k)), (Full<"IMUL", t, "ri">.I $a, imm:$k)>;
}

foreach t = Long in {
  def : Pat<(t (mul t:$a, (load addr:$p))), (Exact<"IMUL", t, "rm">.I $a, addr:$p)>;
  def : Pat<(t (mul (load addr:$p), simm32:$k)), (Exact<"IMUL", t, "mi">.I addr:$p, imm:$k)>;
  def : Pat<(t (mulhu t:$a, t:$b)), (SECOND_RESULT (Exact<"MULWIDE", t>.I $a, $b))>;
  def : Pat<(t (mulhs t:$a, t:$b)), (SECOND_RESULT (Exact<"IMULWIDE", t>.I $a, $b))>;
}

// A product by 3, 5 or 9 times a power of two, one cycle sooner than `imul`.
def : Define<"odd_part(k)", "k >> trailing_zeros(k)">;
def sum_and_shift : PatLeaf<(imm)> {
  let Holds = "imm > 0 && imm & 1 == 0 && (odd_part(imm) == 3 || odd_part(imm) == 5 || odd_part(imm) == 9)";
}
def odd_scale : Computed<"trailing_zeros(odd_part(imm) - 1)">;

foreach t = Long in {
  let Hint = "!s.cx.attributes.optimize_size && !s.func.is_constant(a)", AddedComplexity = 20 in
    def : Pat<(t (mul t:$a, sum_and_shift:$k)),
              (Exact<"SHL", t, "ri">.I (t (Exact<"LEA", t>.I $a, $a, (t (odd_scale $k)))), (t (bit_number $k)))>;
  // A second `lea` does the shift and adds, as for an element of an array of small structures.
  let Hint = "!s.func.is_constant(a) && !s.func.is_constant(b)", Where = "k & 15 != 0", AddedComplexity = 20 in
    def : Pat<(t (add t:$b, (mul t:$a, sum_and_shift:$k))),
              (Exact<"LEA", t>.I $b, (t (Exact<"LEA", t>.I $a, $a, (t (odd_scale $k)))), (t (bit_number $k)))>;
  def : Pat<(t (abs t:$a)), (Exact<"CMOV", t>.I (t (Exact<"NEG", t, "r">.I $a)), $a, (i8 CC<"S">.N))>;
}
