// Floats: signs, and operations that change nothing. Nothing here changes how a result is rounded.

def fneg_twice : Rule<(G_FNEG (G_FNEG $x)), (use $x)>;
foreach op = [G_FCANONICALIZE, G_FCEIL, G_FFLOOR, G_FRINT, G_FNEARBYINT, G_INTRINSIC_TRUNC] in
  def op.Stem # _twice : Rule<(op (op:$inner $x)), (use $inner)>;
def fabs_twice : Rule<(G_FABS (G_FABS $x)), (G_FABS $x)>;
def fabs_of_fneg : Rule<(G_FABS (G_FNEG $x)), (G_FABS $x)>;
def fabs_of_fcopysign : Rule<(G_FABS (G_FCOPYSIGN $x, $sign)), (G_FABS $x)>;

// 0 - 0 is +0, where a negation gives -0.
def fsub_from_negative_zero : Rule<(G_FSUB (float "-0"), $x), (G_FNEG (keep fast), $x)>;
def fsub_from_zero : Rule<(G_FSUB nsz, (float "0"), $x), (G_FNEG (keep fast), $x)>;

def fadd_negation : Rule<(G_FADD $x, (G_FNEG $y)), (G_FSUB (keep fast), $x, $y)>;
def fsub_negation : Rule<(G_FSUB $x, (G_FNEG $y)), (G_FADD (keep fast), $x, $y)>;
foreach op = [G_FMUL, G_FDIV] in {
  def op.Stem # _negations : Rule<(op (G_FNEG $x), (G_FNEG $y)), (op (keep fast), $x, $y)>;
  def op.Stem # _one : Rule<(op $x, (float "1")), (use $x)>;
}
foreach op = [G_FMA, G_FMAD] in
  def op.Stem # _negations : Rule<(op (G_FNEG $x), (G_FNEG $y), $z), (op (keep fast), $x, $y, $z)>;

def fadd_negative_zero : Rule<(G_FADD $x, (float "-0")), (use $x)>;
def fadd_zero : Rule<(G_FADD nsz, $x, (float "0")), (use $x)>;
def fsub_zero : Rule<(G_FSUB $x, (float "0")), (use $x)>;
def fmul_minus_one : Rule<(G_FMUL $x, (float "-1")), (G_FNEG (keep fast), $x)>;
def fmul_two : Rule<(G_FMUL $x, (float "2")), (G_FADD (keep fast), $x, $x)>;

def is_nan : Macro<(args $c), (ugt (and $c, signed_max), (float "inf"))>;
// A quiet NaN has all of the exponent set, and the bit below it.
def quieted : Macro<(args $c), (or $c, (lshr (as $c, (float "inf")), 1))>;
foreach op = [G_FMINNUM, G_FMAXNUM] in
  def op.Stem # _nan : Rule<(op $x, const:$c), (use $x), (when (is_nan $c), (ne (width $c), 80))>;
foreach op = [G_FMINIMUM, G_FMAXIMUM] in
  def op.Stem # _nan : Rule<(op $x, const:$c), (use (quieted $c)), (when (is_nan $c), (ne (width $c), 80))>;

def fptrunc_of_fpext : Rule<(G_FPTRUNC (G_FPEXT $x)), (use $x)>;
def fpext_twice : Rule<(G_FPEXT (G_FPEXT $x)), (G_FPEXT $x)>;

// Signed conversion is the one that machines have.
def uitofp_of_non_negative : Rule<(G_UITOFP $x), (G_SITOFP $x), (when (or (has nneg, $root), (is_non_negative $x)))>;
