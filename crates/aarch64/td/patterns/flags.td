// Branches and truth values. Each sets the flags anew just before it reads them, and the peephole pass removes the
// tests that turn out to be needless.

def : Define<"of_integers(p)", "pick(p, EQ, NE, HI, HS, LO, LS, GT, GE, LT, LE)">;
// For `one` and `ueq`, once equal operands have been made to look unordered.
def : Define<"of_floats(p)", "pick(p, 0, EQ, GT, GE, MI, LS, VC, VC, VS, VS, HI, PL, LT, LE, NE)">;
def : Define<"takes_two_comparisons(p)", "p == FCMP_ONE || p == FCMP_UEQ">;
def : Define<"takes_one_comparison(p)", "p != FCMP_FALSE && p != FCMP_TRUE && !takes_two_comparisons(p)">;
// Flags under which a condition holds.
def : Define<"witness(condition)", "pick(condition, 4, 0, 2, 0, 8, 0, 1, 0, 2, 0, 0, 8, 0, 4)">;

// Sets the flags for an `i1`, and gives the condition under which it is true.
def when : Builder<i1, (ops condition:$condition), "value == holds(condition)"> {
  let Bounds = "below(condition, 14)";
  let Depth = 7;
}
def unless : Computed<"when(reg) ^ 1">;

// What a branch can test without the flags: a bit, or with `place` at 64 and 65, whether a word or all is not zero.
def direct : Matcher<i1, (ops GPR64:$Rt, any_imm:$place, any_imm:$on_zero), [{
  value == (place == 64 ? low(Rt, 32) != 0 : place == 65 ? Rt != 0 : bit(Rt >> place, 0)) ^ bit(on_zero, 0)
}]> {
  let Bounds = "below(place, 66) && below(on_zero, 2)";
  let Depth = 7;
}

defvar is_zero = "number(p == ICMP_EQ)";
class TestsZero<Cases owner, dag value, list<string> parts, dag builds = (BUILDS)>
    : Case<owner, (i1 (icmp value, 0, cond:$p)), parts, builds> {
  let Where = "p <= ICMP_NE";
  let FoldsShared = true;
}

// What only copies or negates another `i1`, as C's `__builtin_expect(!!(a < b), 0)` does.
multiclass Transparent<Cases owner, dag inner, list<string> same, string last> {
  def : Case<owner, (i1 (not inner)), same # [last # " ^ 1"]>;
  def : Case<owner, (i1 (freeze inner)), same # [last]>;
  defvar parts = same # [!strconcat(last, " ^ ", is_zero)];
  foreach w = Widths in def : TestsZero<owner, (w.Type (extending inner)), parts>;
  def : TestsZero<owner, (i32 (extending (i8 (extending inner)))), parts>;
  def : TestsZero<owner, (i64 (extending (i32 (extending inner)))), parts>;
}

defm : Transparent<when, (i1 i1:$c), [], "when(c)">;
defm : Transparent<direct, (i1 direct:$c), ["c.Rt", "c.place"], "c.on_zero">;

def both : PatFrags<(ops node:$a, node:$b),
                    [(and node:$a, node:$b), (select node:$a, node:$b, 0), (select node:$b, node:$a, 0)]>;
def either : PatFrags<(ops node:$a, node:$b),
                      [(or node:$a, node:$b), (select node:$a, -1, node:$b), (select node:$b, -1, node:$a)]>;

def : Define<"fits_comparison(k)", "is_arithmetic(k) || is_arithmetic(-k)">;
def predecessor : Computed<"constant(reg, imm - 1)">;
def successor : Computed<"constant(reg, imm + 1)">;

foreach w = Widths in {
  defvar t = w.Type;
  let Hint = "s.func.has_one_use(masked)" in
    def : TestsZero<when, (t (and t:$x, t:$y):$masked), ["of_integers(p)"], (BUILDS (G_TEST $x, $y))>;
}

foreach w = Widths in {
  defvar t = w.Type;
  defvar swapped = (BUILDS (G_COMPARE $y, $x));
  def : Case<when, (i1 (icmp (t constant:$x), t:$y, cond:$p)), ["of_integers(icmp_swapped(p))"], swapped>;
  // The constant next to one that an instruction cannot hold may do.
  let Where = "(p == ICMP_ULT || p == ICMP_SLT) && !fits_comparison(k) && fits_comparison(k - 1)" in
    def : Case<when, (i1 (icmp t:$x, imm:$k, cond:$p)), ["of_integers(p + 1)"],
               (BUILDS (G_COMPARE $x, (t (predecessor $k))))>;
  let Where = "(p == ICMP_UGT || p == ICMP_SGT) && !fits_comparison(k) && fits_comparison(k + 1)" in
    def : Case<when, (i1 (icmp t:$x, imm:$k, cond:$p)), ["of_integers(p + 1)"],
               (BUILDS (G_COMPARE $x, (t (successor $k))))>;
  let Hint = "hints::is_better_second(s, x, y)" in
    def : Case<when, (i1 (icmp t:$x, t:$y, cond:$p)), ["of_integers(icmp_swapped(p))"], swapped>;
  def : Case<when, (i1 (icmp t:$x, t:$y, cond:$p)), ["of_integers(p)"], (BUILDS (G_COMPARE $x, $y))>;
}

// The second comparison is made only if the first leaves the answer open. Or else the flags are set to give it.
let Hint = "s.func.has_one_use(reg)" in foreach w = Widths in foreach is_and = [true, false] in {
  defvar t = w.Type;
  defvar joined = !if(is_and, both, either);
  defvar flags = (Computed<"witness(of_integers(imm) ^ " # is_and # ")"> $p);
  defvar guard = !if(is_and, (when $c), (unless $c));
  def : Case<when, (i1 (joined i1:$c, (i1 (icmp t:$x, ImmWhere<t, "below(imm, 32)">:$k, cond:$p)))), ["of_integers(p)"],
             (BUILDS (Of<"CCMP", w, "ri">.I $x, (as_imm $k), flags, guard))>;
  def : Case<when, (i1 (joined i1:$c, (i1 (icmp t:$x, ImmWhere<t, "between(imm, -31, -1)">:$k, cond:$p)))),
             ["of_integers(p)"],
             (BUILDS (Of<"CCMN", w, "ri">.I $x, (negated $k), flags, guard))>;
  def : Case<when, (i1 (joined i1:$c, (i1 (icmp t:$x, t:$y, cond:$p)))), ["of_integers(p)"],
             (BUILDS (Of<"CCMP", w, "rr">.I $x, $y, flags, guard))>;
}

def float_condition : Computed<"of_floats(imm)">;

foreach p = Precisions in {
  defvar t = p.Type;
  defvar test = (i1 (fcmp t:$x, t:$y, cond:$p));
  defvar first = (G_COMPARE $x, $y);
  defvar second = (For<"FCCMP", p.Name>.I $x, $y, 1, CC<"NE">.N);
  defvar saved = (i1 (CSETW (float_condition $p)));
  // No case looks into a strict comparison, so a truth value has patterns of its own.
  let Where = "takes_one_comparison(p)" in {
    def : Case<when, test, ["of_floats(p)"], (BUILDS first)>;
    def : Pat<test, (SEQUENCE_VALUE first, saved)>;
  }
  let Where = "takes_two_comparisons(p)" in {
    def : Case<when, test, ["of_floats(p)"], (BUILDS first, second)>;
    def : Pat<test, (SEQUENCE_VALUE first, second, saved)>;
  }
}
def : Case<when, (i1 i1:$c), ["NE"], (BUILDS (TSTWri $c, 1))>;

foreach w = Widths in def : Pat<(i1 (icmp w.Type:$x, w.Type:$y, cond:$p):$c), (CSETW (when $c))>;

defvar tests_sign = "p == ICMP_SLT && k == 0 || p == ICMP_SGE && k == 0 || p == ICMP_SGT && k == -1";
let FoldsShared = true in foreach w = Widths in {
  defvar t = w.Type;
  let Hint = "s.func.has_one_use(whole)" in {
    foreach from = !filter(from, Sized, !lt(from.Size, w.Bits)) in let Where = tests_sign in
      def : Case<direct, (i1 (icmp (t (sext from:$x):$whole), imm:$k, cond:$p)),
                 ["x", !cast<string>(!sub(from.Size, 1)), "number(p != ICMP_SLT)"]>;
    def : TestsZero<direct, (t (and t:$x, Operands<w>.Power:$k):$whole), ["x", "trailing_zeros(k)", is_zero]>;
    if !eq(t, i64) then
      def : TestsZero<direct, (t (zext (i32 (and i32:$x, Operands<Word>.Power:$k))):$whole),
                      ["x", "trailing_zeros(k)", is_zero]>;
  }
}
foreach w = Widths in {
  defvar t = w.Type;
  let Where = tests_sign in
    def : Case<direct, (i1 (icmp t:$x, imm:$k, cond:$p)),
               ["x", !cast<string>(!sub(w.Bits, 1)), "number(p != ICMP_SLT)"]>;
  let Hint = "!hints::is_better_tested(s, x)" in
    def : TestsZero<direct, (t t:$x), ["x", !if(!eq(t, i64), "65", "64"), is_zero]>;
}
let Hint = "!hints::is_in_flags(s, c)" in def : Case<direct, (i1 i1:$c), ["c", "0", "0"]>;

foreach on_zero = [0, 1] in foreach w = Widths in {
  defvar is_word = !eq(w, Word);
  defvar tested = (w.Type (Part<"Rt"> direct:$d));
  defvar polarity = " && d.on_zero == " # on_zero;
  let Where = !if(is_word, "d.place == 64", "d.place == 65") # polarity in
    def : Pat<(brcond direct:$d, bb:$target), (Of<!if(on_zero, "CBZ", "CBNZ"), w>.I tested, $target)>;
  let Where = !if(is_word, "d.place < 32", "between(d.place, 32, 63)") # polarity in
    def : Pat<(brcond direct:$d, bb:$target),
              (Of<!if(on_zero, "TBZ", "TBNZ"), w>.I tested, (Part<"place"> direct:$d), $target)>;
}
def : Pat<(brcond i1:$c, bb:$target), (Bcc (when $c), $target)>;

// Sums that give or take a carry.
multiclass Reporting<SDNode plain, SDNode carrying, bit adds, string condition> {
  defvar saved = (i1 (CSETW CC<condition>.N));
  defvar name = !if(adds, "ADDS", "SUBS");
  defvar carry = !if(adds, (SET_CARRY $c), (SET_BORROW $c));
  foreach w = Widths in {
    defvar t = w.Type;
    def : Pat<(plain t:$a, t:$b), (BOTH_RESULTS (t (Of<name, w, "rr">.I $a, $b)), saved)>;
    def : Pat<(plain t:$a, Operands<w>.Arithmetic:$k), (BOTH_RESULTS (t (Of<name, w, "ri">.I $a, (as_imm $k))), saved)>;
    def : Pat<(carrying t:$a, t:$b, i1:$c),
              (BOTH_RESULTS (t (SEQUENCE_VALUE carry, (t (Of<!if(adds, "ADCS", "SBCS"), w>.I $a, $b)))), saved)>;
  }
}

defm : Reporting<uaddo, uadde, true, "HS">;
defm : Reporting<saddo, sadde, true, "VS">;
defm : Reporting<usubo, usube, false, "LO">;
defm : Reporting<ssubo, ssube, false, "VS">;
