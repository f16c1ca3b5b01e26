// Comparisons, which flags.td builds, and selects.

// An `i1` that is best had from the flags.
def tested : PatLeaf<(i1 GPR32:$c), "hints::comes_from_flags(s, reg)">;

foreach w = Widths in {
  defvar t = w.Type;
  defvar o = Operands<w>;
  def : Pat<(compare t:$a, t:$b), (Of<"CMP", w, "rr">.I $a, $b)>;
  def : Pat<(compare t:$a, o.Shifted:$b), (Of<"CMP", w, "rs">.I $a, o.Shifted:$b)>;
  def : Pat<(compare t:$a, o.Extended:$b), (Of<"CMP", w, "rx">.I $a, o.Extended:$b)>;
  def : Pat<(test t:$a, t:$b), (Of<"TST", w, "rr">.I $a, $b)>;
  def : Pat<(test t:$a, o.Rotated:$b), (Of<"TST", w, "rs">.I $a, o.Rotated:$b)>;
  def : Pat<(test o.Rotated:$b, t:$a), (Of<"TST", w, "rs">.I $a, o.Rotated:$b)>;
  let AddedComplexity = 8 in {
    def : Pat<(compare t:$a, o.Arithmetic:$k), (Of<"CMP", w, "ri">.I $a, (as_imm $k))>;
    def : Pat<(compare t:$a, o.NegatedArithmetic:$k), (Of<"CMN", w, "ri">.I $a, (negated $k))>;
    def : Pat<(test t:$a, o.Logical:$k), (Of<"TST", w, "ri">.I $a, (as_imm $k))>;
  }

  // The second operand can be stepped, inverted or negated on the way.
  foreach index = 0...2 in {
    defvar changed = [(add t:$b, 1), (not t:$b), (ineg t:$b)][index];
    defvar choose = Of<NthText<["CSINC", "CSINV", "CSNEG"], index>.S, w>.I;
    def : Pat<(t (select i1:$c, t:$a, changed)), (choose $a, $b, (when $c))>;
    def : Pat<(t (select i1:$c, changed, t:$a)), (choose $a, $b, (unless $c))>;
  }

  let AddedComplexity = 4 in {
    def : Pat<(t (add t:$a, (zext tested:$c))), (Of<"CINC", w>.I $a, (when $c))>;
    def : Pat<(t (sub t:$a, (sext tested:$c))), (Of<"CINC", w>.I $a, (when $c))>;
  }
}

def zero : Computed<"constant(reg, 0)">;

foreach t = [i1] # Sized in {
  defvar w = Holding<t>.W;
  def : Pat<(t (select i1:$c, t:$a, t:$b)), (Of<"CSEL", w>.I $a, $b, (when $c))>;
  foreach pair = !if(!eq(t, i1), [["1", "CSINC"]], [["1", "CSINC"], ["-1", "CSINV"]]) in {
    defvar known = ImmWhere<t, !if(!eq(t, i1), "imm != 0", "imm == " # pair[0])>;
    def : Pat<(t (select i1:$c, t:$a, known:$k)), (Of<pair[1], w>.I $a, (t (zero $k)), (when $c))>;
    def : Pat<(t (select i1:$c, known:$k, t:$a)), (Of<pair[1], w>.I $a, (t (zero $k)), (unless $c))>;
  }
  if !ne(t, i1) then {
    // Two constants that differ by one need one register.
    let AddedComplexity = 5 in {
      let Where = "b == a + 1" in def : Pat<(t (select i1:$c, imm:$a, imm:$b)), (Of<"CINC", w>.I $a, (unless $c))>;
      let Where = "a == b + 1" in def : Pat<(t (select i1:$c, imm:$a, imm:$b)), (Of<"CINC", w>.I $b, (when $c))>;
    }
    def : Pat<(t (zext tested:$c)), (CSETW (when $c))>;
    def : Pat<(t (sext tested:$c)), (Of<"CSETM", w>.I (when $c))>;
  }
}

foreach t = [f16, f32] in def : Pat<(t (select i1:$c, t:$a, t:$b)), (FCSEL_S $a, $b, (when $c))>;
foreach t = [f64] # ShortVectors in def : Pat<(t (select i1:$c, t:$a, t:$b)), (FCSEL_D $a, $b, (when $c))>;

foreach p = Precisions in {
  defvar t = p.Type;
  def : Pat<(compare t:$a, t:$b), (For<"FCMP", p.Name>.I $a, $b)>;
  def : Pat<(compare t:$a, ImmWhere<t, "imm == 0">:$zero), (For<"FCMPz", p.Name>.I $a)>;
}
