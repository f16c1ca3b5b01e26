// Operations that do nothing, or whose result is a constant.

// x op 0 -> x
foreach op = [G_ADD, G_SUB, G_OR, G_XOR, G_SHL, G_LSHR, G_ASHR, G_ROTL, G_ROTR, G_PTR_ADD, G_UMAX, G_UADDSAT,
              G_SADDSAT, G_USUBSAT, G_SSUBSAT, G_USHLSAT, G_SSHLSAT] in
  def op.Stem # _zero : Rule<(op $x, 0), (use $x)>;

// x op 0 -> 0
foreach op = [G_MUL, G_AND, G_UMULH, G_SMULH, G_UMIN] in
  def op.Stem # _zero : Rule<(op $x, 0), (use 0)>;

// 0 op x -> 0
foreach op = [G_SHL, G_LSHR, G_ASHR, G_ROTL, G_ROTR, G_SDIV, G_UDIV, G_SREM, G_UREM] in
  def op.Stem # _of_zero : Rule<(op 0, $x), (use 0)>;

// x op 1 -> x
foreach op = [G_MUL, G_SDIV, G_UDIV] in
  def op.Stem # _one : Rule<(op $x, 1), (use $x)>;

// x op 1 -> 0
foreach op = [G_SREM, G_UREM, G_UMULH] in
  def op.Stem # _one : Rule<(op $x, 1), (use 0)>;

// x op -1 -> x
foreach op = [G_AND, G_UMIN, G_PTRMASK] in
  def op.Stem # _all_ones : Rule<(op $x, -1), (use $x)>;

// x op -1 -> -1
foreach op = [G_OR, G_UMAX] in
  def op.Stem # _all_ones : Rule<(op $x, -1), (use -1)>;

// x op x -> x
foreach op = [G_AND, G_OR, G_SMIN, G_SMAX, G_UMIN, G_UMAX] in
  def op.Stem # _self : Rule<(op $x, $x), (use $x)>;

// x op x -> 0
foreach op = [G_SUB, G_XOR, G_SREM, G_UREM, G_USUBSAT, G_SSUBSAT] in
  def op.Stem # _self : Rule<(op $x, $x), (use 0)>;

// op (op x) -> x
foreach op = [G_BSWAP, G_BITREVERSE] in
  def op.Stem # _twice : Rule<(op (op $x)), (use $x)>;

def abs_twice : Rule<(G_ABS (G_ABS:$inner $x)), (use $inner)>;
def abs_of_negation : Rule<(G_ABS (G_NEG $x)), (G_ABS $x)>;
def abs_of_non_negative : Rule<(G_ABS $x), (use $x), (when (is_non_negative $x))>;

def freeze_of_defined : Rule<(G_FREEZE $x), (use $x), (when (never_poison $x))>;

// Counting the zeros of a value that has a one needs no test for zero.
def ctlz_of_non_zero : Rule<(G_CTLZ $x), (G_CTLZ_ZERO_UNDEF $x),
                            (when (legal G_CTLZ_ZERO_UNDEF, $x), (is_non_zero $x))>;
def cttz_of_non_zero : Rule<(G_CTTZ $x), (G_CTTZ_ZERO_UNDEF $x),
                            (when (legal G_CTTZ_ZERO_UNDEF, $x), (is_non_zero $x))>;
