// Extensions and truncations. A rule applies only where its result is well typed, so of `$x`, `(G_TRUNC $x)` and
// `(G_ZEXT $x)` the widths choose one.

// `from` is x in the root's type, whichever of the two is wider.
multiclass Resize<dag from, Opcode extend, dag conditions = (when)> {
  def "" : Rule<from, (use $x), conditions>;
  def _narrower : Rule<from, (G_TRUNC $x), conditions>;
  def _wider : Rule<from, (extend $x), conditions>;
}

def trunc_of_trunc : Rule<(G_TRUNC (G_TRUNC $x)), (G_TRUNC $x)>;
def sext_of_zext : Rule<(G_SEXT (G_ZEXT $x)), (G_ZEXT $x)>;
foreach op = [G_ZEXT, G_SEXT, G_ANYEXT] in {
  def anyext_of_ # op.Stem : Rule<(G_ANYEXT (op $x)), (op $x)>;
  defm trunc_of_ # op.Stem : Resize<(G_TRUNC (op $x)), op>;
}
foreach op = [G_ZEXT, G_SEXT] in {
  def op.Stem # _twice : Rule<(op (op $x)), (op $x)>;
  def op.Stem # _of_anyext : Rule<(op (G_ANYEXT $x)), (op $x)>;
}

// Extending what was truncated, if the truncation lost nothing.
defm anyext_of_trunc : Resize<(G_ANYEXT (G_TRUNC $x)), G_ANYEXT>;
defm zext_of_trunc : Resize<(G_ZEXT (G_TRUNC:$low $x)), G_ZEXT,
                            (when (or (has nuw, $low), (eq (lshr (possible_ones $x), (width $low)), 0)))>;
defm sext_of_trunc : Resize<(G_SEXT (G_TRUNC:$low $x)), G_SEXT,
                            (when (or (has nsw, $low), (ugt (add (sign_bits $x), (width $low)), (width $x))))>;

def sext_of_low_bits : Rule<(G_SEXT (one_use (G_TRUNC:$low $x))), (G_SEXT_INREG $x, (width $low)),
                            (when (prefers "AnySignExtension", $x))>;

// Clearing the upper half of a register is free.
def sext_of_non_negative : Rule<(G_SEXT i32:$x), (G_ZEXT $x), (when (not is_vector), (is_non_negative $x))>;

def redundant_sext_inreg : Rule<(G_SEXT_INREG $x, $bits), (use $x),
                                (when (ugt (add (sign_bits $x), $bits), (width $x)))>;
def sext_inreg_twice : Rule<(G_SEXT_INREG (G_SEXT_INREG $x, $a), $b), (G_SEXT_INREG $x, (umin $a, $b))>;
def sext_inreg_of_masked : Rule<(G_SEXT_INREG (G_AND $x, const:$mask), $bits), (G_SEXT_INREG $x, $bits),
                                (when (is_subset (low_mask $bits), $mask))>;
def mask_of_sext_inreg : Rule<(G_AND (G_SEXT_INREG $x, $bits), const:$mask), (G_AND $x, $mask),
                              (when (is_subset $mask, (low_mask $bits)))>;

// Extensions in the shapes that widening leaves.
foreach op = [G_ANYEXT, G_ZEXT] in
  def sext_inreg_of_ # op.Stem : Rule<(G_SEXT_INREG (op $x), (width $x)), (G_SEXT $x)>;
foreach op = [G_ANYEXT, G_SEXT] in
  def mask_of_ # op.Stem : Rule<(G_AND (op $x), (low_mask (width $x))), (G_ZEXT $x)>;

// A mask that only clears what the truncation drops.
def trunc_of_mask : Rule<(G_TRUNC (G_AND $x, const:$mask)), (G_TRUNC $x), (when (eq (as $root, $mask), -1))>;

// trunc (x op y) -> trunc x op trunc y, where the second truncation disappears.
foreach op = [G_ADD, G_MUL, G_AND, G_OR, G_XOR] in {
  def trunc_of_constant_ # op.Stem : Rule<(G_TRUNC (one_use (op $x, const:$c))), (op (G_TRUNC $x), (unsigned $c)),
                                          (when (uge (width $root), 32))>;
  foreach extend = [G_ZEXT, G_SEXT] in
    def trunc_of_ # op.Stem # _with_ # extend.Stem : Rule<(G_TRUNC (one_use (op $x, (extend $y)))),
                                                          (op (G_TRUNC $x), $y)>;
}
def trunc_of_shl : Rule<(G_TRUNC (one_use (G_SHL $x, const:$n))), (G_SHL (G_TRUNC $x), (unsigned $n)),
                        (when (ult $n, (width $root)), (not is_vector))>;

// A right shift of several registers, of which only the first matters.
foreach op = [G_LSHR, G_ASHR] in
  def trunc_of_wide_ # op.Stem : Rule<
    (G_TRUNC (one_use (op $x, const:$n))), (G_TRUNC (G_LSHR (G_TRUNC i64, $x), (unsigned $n))),
    (when (ult $n, 64), (ule (add $n, (width $root)), 64))>;

// Vectors are computed in the narrowest lanes that hold what is kept, where that spares extending a factor or a term.
def trunc_of_shifted_sum : Rule<
  (G_TRUNC (one_use (G_LSHR (one_use (G_ADD:$sum $x, $y)), const:$n))),
  (G_TRUNC (G_LSHR (G_TRUNC i16, $sum), (unsigned $n))),
  (when is_vector, (ult $n, 16), (ule (add $n, (width $root)), 16))>;
foreach extend = [G_ZEXT, G_SEXT] in {
  foreach op = [G_ADD, G_MUL] in
    def trunc_of_ # op.Stem # _with_narrower_ # extend.Stem : Rule<
      (G_TRUNC (one_use (op $x, (one_use (extend $y))))), (op (G_TRUNC $x), (extend $y)), (when is_vector)>;
  def trunc_of_sum_with_product_of_ # extend.Stem : Rule<
    (G_TRUNC (one_use (G_ADD $x, (one_use (G_MUL $y, (one_use (extend $z))))))),
    (G_ADD (G_TRUNC $x), (G_MUL (G_TRUNC $y), (extend $z))), (when is_vector)>;
}
