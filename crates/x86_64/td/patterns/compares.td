// What sets the flags for a branch, `setcc` or `cmov`. conditions.td builds these nodes.

foreach t = Sized in {
  def : Pat<(compare t:$a, t:$b), (Exact<"CMP", t, "rr">.I $a, $b)>;
  def : Pat<(compare t:$a, simm32:$k), (Exact<"CMP", t, "ri">.I $a, imm:$k)>;
  def : Pat<(compare t:$a, 0), (Exact<"TEST", t, "rr">.I $a, $a)>;
  def : Pat<(compare (load addr:$p), t:$b), (Exact<"CMP", t, "mr">.I addr:$p, $b)>;
  def : Pat<(compare t:$a, (load addr:$p)), (Exact<"CMP", t, "rm">.I $a, addr:$p)>;
  def : Pat<(compare (t (load addr:$p)), simm32:$k), (Exact<"CMP", t, "mi">.I addr:$p, imm:$k)>;

  def : Pat<(test t:$a, t:$b), (Exact<"TEST", t, "rr">.I $a, $b)>;
  def : Pat<(test t:$a, simm32:$k), (Exact<"TEST", t, "ri">.I $a, imm:$k)>;
  def : Pat<(test (load addr:$p), t:$b), (Exact<"TEST", t, "mr">.I addr:$p, $b)>;
  def : Pat<(test t:$b, (load addr:$p)), (Exact<"TEST", t, "mr">.I addr:$p, $b)>;
  def : Pat<(test (t (load addr:$p)), simm32:$k), (Exact<"TEST", t, "mi">.I addr:$p, imm:$k)>;
}

// A mask needs only the bytes in which it has bits.
let AddedComplexity = 2 in
  foreach t = [i16, i32, i64] in {
    def : Pat<(test t:$a, uimm8:$k), (TEST8ri $a, imm:$k)>;
    def : Pat<(test (t (plain_load addr:$p)), uimm8:$k), (TEST8mi addr:$p, imm:$k)>;
  }
let AddedComplexity = 1 in def : Pat<(test i64:$a, uimm32:$k), (TEST32ri $a, imm:$k)>;

def : Pat<(compare f32:$a, f32:$b), (UCOMISS $a, $b)>;
def : Pat<(compare f64:$a, f64:$b), (UCOMISD $a, $b)>;
