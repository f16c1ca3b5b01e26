// Branches, selects and truth values. Each sets the flags anew just before it reads them, so flags never have to last.
// The peephole pass removes the tests that turn out to be needless.

// Sets the flags for an `i1`, and gives the condition under which it is true.
def when : Builder<i1, (ops condition:$cond), "value == holds(cond)"> {
  let Bounds = "below(cond, 16)";
  // C's `__builtin_expect(!!(a < b), 0)` takes four.
  let Depth = 7;
}
def unless : Computed<"when(reg) ^ 1">;

def : Define<"of_integers(p)", "pick(p, CC_E, CC_NE, CC_A, CC_AE, CC_B, CC_BE, CC_G, CC_GE, CC_L, CC_LE)">;
// After `ucomiss`. Equality takes two conditions, and the predicates that swap need the operands the other way round.
def : Define<"of_floats(p)",
             "pick(p, 0, 0, CC_A, CC_AE, CC_A, CC_AE, CC_NE, CC_NP, CC_P, CC_E, CC_B, CC_BE, CC_B, CC_BE)">;
def : Define<"is_among(p, set)", "bit(set >> p, 0)">;
def : Define<"compares_in_order(p)", [{
  is_among(p, 1 << FCMP_OGT | 1 << FCMP_OGE | 1 << FCMP_ONE | 1 << FCMP_ORD |
              1 << FCMP_UNO | 1 << FCMP_UEQ | 1 << FCMP_ULT | 1 << FCMP_ULE)
}]>;
def : Define<"compares_swapped(p)", "is_among(p, 1 << FCMP_OLT | 1 << FCMP_OLE | 1 << FCMP_UGT | 1 << FCMP_UGE)">;
def float_condition : Computed<"of_floats(imm)">;
def zero : Computed<"constant(reg, 0)">;

def : Case<when, (i1 (not i1:$c)), ["when(c) ^ 1"]>;
def : Case<when, (i1 (freeze i1:$c)), ["when(c)"]>;

def extension : Node<[G_ZEXT, G_SEXT]>;

// `value == 0` or `value != 0`, where `condition` then says that it is not zero.
class TestsZero<dag value, string condition, dag builds = (BUILDS)>
    : Case<when, (i1 (icmp value, 0, cond:$p)), [condition # " ^ number(p == ICMP_EQ)"], builds> {
  let Where = "p <= ICMP_NE";
}

let FoldsShared = true in {
  foreach t = Sized in def : TestsZero<(t (extension i1:$c)), "when(c)">;
  def : TestsZero<(i32 (extension (i8 (extension i1:$c)))), "when(c)">;
  def : TestsZero<(i64 (extension (i32 (extension i1:$c)))), "when(c)">;
}

foreach t = Long in {
  defvar count = CountOf<t>.C;
  defvar by_immediate = (BUILDS (Exact<"BT", t, "i">.I $x, (t (low_six_bits imm:$k))));
  defvar by_register = (BUILDS (Exact<"BT", t>.I $x, count:$n));
  def : TestsZero<(t (and (srl t:$x, (t imm:$k)), 1)), "CC_B", by_immediate>;
  def : TestsZero<(t (and (srl t:$x, count:$n), 1)), "CC_B", by_register>;
  def : TestsZero<(t (and t:$x, (shl 1, count:$n))), "CC_B", by_register>;
}
def : TestsZero<(i64 (and i64:$x, ImmWhere<i64, "is_power_of_two(imm) && imm >> 32 != 0">:$k)), "CC_B",
                (BUILDS (BT64i $x, (i64 (bit_number $k))))>;
foreach t = Sized in def : TestsZero<(t (and t:$x, t:$y)), "CC_NE", (BUILDS (G_TEST $x, $y))>;

// No instruction holds a number near either end of the range, but subtracting its distance from there overflows.
def near_end : ImmWhere<i64, "between(imm ^ (1 << 63), -128, 127)">;
def : Define<"is_end(k)", "between(k ^ (1 << 63), -1, 0)">;
def past_end : Computed<"is_end(imm) ? (imm < 0 ? 1 : -1) : (imm < 0 ? imm : imm + 1) ^ (1 << 63)">;
let Where = "is_end(k) ? p <= ICMP_NE : p == (k < 0 ? ICMP_SLT : ICMP_SGT)" in
  def : Case<when, (i1 (icmp i64:$x, near_end:$k, cond:$p)), ["p == ICMP_NE ? CC_NO : CC_O"],
             (BUILDS (CMP64ri $x, (i64 (past_end $k))))>;

foreach t = Sized in {
  def : Case<when, (i1 (icmp (t constant:$k), t:$x, cond:$p)), ["of_integers(icmp_swapped(p))"],
             (BUILDS (G_COMPARE $x, $k))>;
  // A comparison with zero is shorter, and the flags of the instruction before may answer it.
  let Where = "p == ICMP_SLT && below(k, 2) || p == ICMP_SGT && k == -1 || p == ICMP_SGE && k == 0" in
    def : Case<when, (i1 (icmp t:$x, imm:$k, cond:$p)), ["p != ICMP_SLT ? CC_NS : k == 0 ? CC_S : CC_LE"],
               (BUILDS (G_COMPARE $x, (t (zero $k))))>;
  def : Case<when, (i1 (icmp t:$x, t:$y, cond:$p)), ["of_integers(p)"], (BUILDS (G_COMPARE $x, $y))>;
}

foreach t = [f32, f64] in {
  let Where = "p == FCMP_OEQ || p == FCMP_UNE" in
    def : Case<when, (i1 (fcmp t:$x, t:$x, cond:$p)), ["p == FCMP_OEQ ? CC_NP : CC_P"], (BUILDS (G_COMPARE $x, $x))>;
  // Zero is a number, so only the other operand can make the pair unordered.
  let Where = "p == FCMP_ORD || p == FCMP_UNO" in
    def : Case<when, (i1 (fcmp t:$x, ImmWhere<t, "imm == 0">:$k, cond:$p)), ["of_floats(p)"],
               (BUILDS (G_COMPARE $x, $x))>;
  let Where = "compares_in_order(p)" in
    def : Case<when, (i1 (fcmp t:$x, t:$y, cond:$p)), ["of_floats(p)"], (BUILDS (G_COMPARE $x, $y))>;
  let Where = "compares_swapped(p)" in
    def : Case<when, (i1 (fcmp t:$x, t:$y, cond:$p)), ["of_floats(p)"], (BUILDS (G_COMPARE $y, $x))>;
}

foreach t = Long in {
  defvar count = CountOf<t>.C;
  def : Case<when, (i1 (trunc (t (srl t:$x, (t imm:$k))))), ["CC_B"],
             (BUILDS (Exact<"BT", t, "i">.I $x, (t (low_six_bits imm:$k))))>;
  def : Case<when, (i1 (trunc (t (srl t:$x, count:$n)))), ["CC_B"], (BUILDS (Exact<"BT", t>.I $x, count:$n))>;
}
foreach t = Sized in
  def : Case<when, (i1 (trunc t:$x)), ["CC_NE"], (BUILDS (G_TEST $x, (t (Computed<"constant(reg, 1)"> $x))))>;
def : Case<when, (i1 i1:$c), ["CC_NE"], (BUILDS (TEST8ri $c, (i8 1)))>;

// Branches. src/select/branches.rs turns one on `oeq` into one on `une`.
def : Pat<(brcond i1:$c, bb:$target), (JCC $target, (i8 (when $c)))>;
foreach t = [f32, f64] in
  let FoldsShared = true, Hint = "x != y" in
    def : Pat<(brcond (fcmp t:$x, t:$y, FCMP_UNE), bb:$target),
              (SEQUENCE (G_COMPARE $x, $y), (JCC $target, (i8 CC<"NE">.N)), (JCC $target, (i8 CC<"P">.N)))>;

// Truth values.
class Saved<string name> { dag D = (i1 (SETCC (i8 CC<name>.N))); }

foreach t = Sized in def : Pat<(i1 (icmp t:$x, t:$y, cond:$p):$c), (SETCC (i8 (when $c)))>;
foreach t = [f32, f64] in {
  defvar saved = (i1 (SETCC (i8 (float_condition $p))));
  let Where = "compares_in_order(p)" in
    def : Pat<(i1 (fcmp t:$x, t:$y, cond:$p)), (SEQUENCE_VALUE (G_COMPARE $x, $y), saved)>;
  let Where = "compares_swapped(p)" in
    def : Pat<(i1 (fcmp t:$x, t:$y, cond:$p)), (SEQUENCE_VALUE (G_COMPARE $y, $x), saved)>;
  def : Pat<(i1 (fcmp t:$x, t:$x, FCMP_OEQ)), (SEQUENCE_VALUE (G_COMPARE $x, $x), Saved<"NP">.D)>;
  def : Pat<(i1 (fcmp t:$x, t:$x, FCMP_UNE)), (SEQUENCE_VALUE (G_COMPARE $x, $x), Saved<"P">.D)>;
  def : Pat<(i1 (fcmp t:$x, t:$y, FCMP_OEQ)),
            (SEQUENCE_VALUE (G_COMPARE $x, $y), (i1 (AND32rr Saved<"E">.D, Saved<"NP">.D)))>;
  def : Pat<(i1 (fcmp t:$x, t:$y, FCMP_UNE)),
            (SEQUENCE_VALUE (G_COMPARE $x, $y), (i1 (OR32rr Saved<"NE">.D, Saved<"P">.D)))>;
}

// `setcc` writes a whole byte.
let Hint = "branches::is_lone_comparison(s, c)", AddedComplexity = 1 in {
  def : Pat<(i8 (zext i1:$c)), (SETCC (i8 (when $c)))>;
  foreach t = [i16, i32, i64] in def : Pat<(t (zext i1:$c)), (MOVZX32_8 (i8 (SETCC (i8 (when $c)))))>;
}

// Selects. The overwritten operand needs a copy unless this is its last use, and a constant is made anew anyway.
defvar prefers_first = "s.func.is_constant(a) && !s.func.is_constant(b)";
foreach t = Integers in {
  defvar move = Full<"CMOV", t>.I;
  let Hint = prefers_first in def : Pat<(t (select i1:$c, t:$a, t:$b)), (move $a, $b, (i8 (unless $c)))>;
  def : Pat<(t (select i1:$c, t:$a, t:$b)), (move $b, $a, (i8 (when $c)))>;
}
foreach t = [f32, f64, f80, f128] # Vectors128 # Vectors256 in {
  defvar bytes = (i8 !div(t.Size, 8));
  let Hint = prefers_first in def : Pat<(t (select i1:$c, t:$a, t:$b)), (CMOV_VECTOR $a, $b, (i8 (unless $c)), bytes)>;
  def : Pat<(t (select i1:$c, t:$a, t:$b)), (CMOV_VECTOR $b, $a, (i8 (when $c)), bytes)>;
}

// The immediate of `cmpss`, for the operands in order or for the predicates that swap them.
def : Define<"masks_swapped(p)", "is_among(p, 1 << FCMP_OGT | 1 << FCMP_OGE | 1 << FCMP_ULT | 1 << FCMP_ULE)">;
def : Define<"masks_in_order(p)",
             "!masks_swapped(p) && !is_among(p, 1 << FCMP_FALSE | 1 << FCMP_ONE | 1 << FCMP_UEQ | 1 << FCMP_TRUE)">;
def mask_test : Computed<"pick(imm, 0, 0, 1, 2, 1, 2, 0, 7, 3, 0, 6, 5, 6, 5, 4)">;

let FoldsShared = true in foreach t = [f32, f64] in {
  // Either of two conditions picks `$u`.
  foreach u = [i8, i16, i32, i64] in {
    defvar move = Full<"CMOV", u>.I;
    defvar chosen = (SEQUENCE_VALUE (G_COMPARE $x, $y),
                     (u (move (u (move $v, $u, (i8 CC<"P">.N))), $u, (i8 CC<"NE">.N))));
    let Hint = "x != y" in {
      def : Pat<(u (select (i1 (fcmp t:$x, t:$y, FCMP_UNE)), u:$u, u:$v)), chosen>;
      def : Pat<(u (select (i1 (fcmp t:$x, t:$y, FCMP_OEQ)), u:$v, u:$u)), chosen>;
    }
  }
  // Floats of the same type decide without a branch.
  foreach swaps = [false, true] in let Where = !if(swaps, "masks_swapped(p)", "masks_in_order(p)") in {
    defvar test = (i1 (fcmp t:$x, t:$y, cond:$p));
    defvar mask = (t !if(swaps, (Floats<"CMP", t>.I $y, $x, (i8 (mask_test $p))),
                                (Floats<"CMP", t>.I $x, $y, (i8 (mask_test $p)))));
    let AddedComplexity = -5 in {
      def : Pat<(t (select test, t:$a, ImmWhere<t, "imm == 0">:$k)), (ANDPS mask, $a)>;
      def : Pat<(t (select test, ImmWhere<t, "imm == 0">:$k, t:$b)), (ANDNPS mask, $b)>;
    }
    let AddedComplexity = -2 in
      def : Pat<(t (select test, t:$a, t:$b)), (XORPS (t (ANDPS (t (XORPS $a, $b)), mask)), $b)>;
  }
}
