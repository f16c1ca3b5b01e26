// Shifts. An amount of the width or more gives poison, so the rules may assume that it is less.

def total : Macro<(args $a, $b), (add (unsigned $a), (unsigned $b))>;

foreach op = [G_SHL, G_LSHR, G_ASHR] in
  def op.Stem # _too_far : Rule<(op $x, const:$n), (use undef), (when (uge $n, (width $x)))>;

// (x op a) op b -> x op (a + b)
foreach op = [G_SHL, G_LSHR] in {
  def op.Stem # _twice : Rule<(op (op $x, const:$a), const:$b), (op $x, (total $a, $b)),
                              (when (ult (total $a, $b), (width $x)))>;
  def op.Stem # _twice_to_zero : Rule<(op (op $x, const:$a), const:$b), (use 0),
                                      (when (uge (total $a, $b), (width $x)))>;
}
foreach op = [G_ASHR, G_SSHLSAT] in
  def op.Stem # _twice : Rule<(op (op $x, const:$a), const:$b), (op $x, (umin (total $a, $b), (top_bit $x)))>;
def ushlsat_twice : Rule<(G_USHLSAT (G_USHLSAT $x, const:$a), const:$b), (G_USHLSAT $x, (total $a, $b)),
                         (when (ult (total $a, $b), (width $x)))>;

// There and back, when no bit is lost.
def lshr_undoes_shl : Rule<(G_LSHR (G_SHL nuw, $x, $n), $n), (use $x)>;
def ashr_undoes_shl : Rule<(G_ASHR (G_SHL nsw, $x, $n), $n), (use $x)>;
foreach op = [G_LSHR, G_ASHR] in {
  def shl_undoes_ # op.Stem : Rule<(G_SHL (op exact, $x, $n), $n), (use $x)>;
  def shl_of_exact_ # op.Stem : Rule<(G_SHL (one_use (op exact, $x, const:$a)), const:$b), (G_SHL $x, (sub $b, $a)),
                                     (when (ult $a, $b), (ult $b, (width $x)))>;
  def shl_back_after_ # op.Stem : Rule<(G_SHL (one_use (op $x, const:$n)), $n), (G_AND $x, (shl -1, $n))>;
}
def lshr_back_after_shl : Rule<(G_LSHR (one_use (G_SHL $x, const:$n)), $n), (G_AND $x, (lshr -1, $n))>;

// (x << n) >>s n -> the low bits of x, sign-extended
def is_register_width : Macro<(args $bits), (or (eq $bits, 8), (eq $bits, 16), (eq $bits, 32))>;
def ashr_back_after_shl : Rule<
  (G_ASHR (G_SHL $x, const:$n), $n), (G_SEXT_INREG $x, (sub (width $x), $n)),
  (when (ne $n, 0), (ult $n, (width $x)),
        (or (is_register_width (sub (width $x), $n)), (prefers "AnySignExtension", $x)))>;

// ((x op a) logic y) op b -> (x op (a + b)) logic (y op b), which is one step shorter from x.
foreach op = [G_SHL, G_LSHR, G_ASHR] in
  foreach logic = [G_AND, G_OR, G_XOR] in
    def op.Stem # _through_ # logic.Stem : Rule<
      (op (one_use (logic (one_use (op $x, const:$a)), $y)), const:$b), (logic (op $x, (total $a, $b)), (op $y, $b)),
      (when (ult (total $a, $b), (width $x)))>;

// (x + c) << n -> (x << n) + (c << n), where an address can take the constant.
foreach op = [G_ADD, G_OR] in
  def shl_of_constant_ # op.Stem : Rule<(G_SHL (one_use (op:$inner $x, const:$c)), const:$n),
                                        (op (keep disjoint, $inner), (G_SHL $x, $n), (shl $c, $n))>;

// zext(x) << n -> zext(x << n), for a type that takes several registers, if no bit leaves x.
def shl_of_zext : Rule<
  (G_SHL (one_use (G_ZEXT $x)), const:$n), (G_ZEXT (G_SHL nuw, $x, (unsigned $n))),
  (when (ugt (width $root), 64), (ult $n, (width $x)), (is_subset (high_mask $n), (known_zeros $x)))>;

def lshr_of_known_zeros : Rule<(G_LSHR $x, const:$n), (use 0), (when (eq (lshr (possible_ones $x), $n), 0))>;
def ashr_of_sign : Rule<(G_ASHR $x, $n), (use $x), (when (eq (sign_bits $x), (width $x)))>;

// Only the sign bit is left, which an arithmetic shift keeps.
def sign_of_ashr : Rule<(G_LSHR (G_ASHR $x, $n), (top_bit $x):$top), (G_LSHR $x, $top)>;

// -(x & 1) -> bit 0 in every bit
def negate_low_bit : Rule<(G_NEG (one_use (G_AND $x, 1))), (G_SEXT_INREG $x, 1),
                          (when (ugt (width $x), 1), (prefers "AnySignExtension", $x))>;

// ((x >> a) & m) << n -> (x >> (a - n)) & (m << n), for a field that indexes entries too large for an address to scale.
def scaled_field : Rule<
  (G_SHL (one_use (G_ZEXT (one_use (G_AND (one_use (G_LSHR $x, const:$a)), const:$m)))), const:$n),
  (G_ZEXT (G_AND (G_LSHR $x, (sub $a, (unsigned $n))), (shl (and $m, (lshr -1, $a)), $n))),
  (when (ugt $n, 3), (ule $n, $a), (ult $a, (width $x)), (is_register_width (width $x)),
        (not (prefers "BitFieldExtract", $x)))>;
