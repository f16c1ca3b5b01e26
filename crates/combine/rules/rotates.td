// Rotates and funnel shifts. Their amounts count modulo the width.

def has_rotate : Macro<(args $x), (or (legal G_ROTL, $x), (legal G_ROTR, $x))>;
def has_funnel_shift : Macro<(args $x), (or (legal G_FSHL, $x), (legal G_FSHR, $x))>;

// (x << a) | (y >> (width - a))
def rotate_by_constant : Rule<(G_OR (G_SHL $x, const:$a), (G_LSHR $x, (sub (width $x), $a))), (G_ROTL $x, $a),
                              (when (legal G_ROTL, $x))>;
def rotate_right_by_constant : Rule<(G_OR (G_SHL $x, const:$a), (G_LSHR $x, (sub (width $x), $a):$b)), (G_ROTR $x, $b),
                                    (when (legal G_ROTR, $x))>;
def funnel_by_constant : Rule<(G_OR (one_use (G_SHL $x, const:$a)), (one_use (G_LSHR $y, (sub (width $x), $a):$b))),
                              (G_FSHR $x, $y, $b), (when (has_funnel_shift $x))>;

def rotate_left : Rule<(G_OR (G_SHL $x, $n), (G_LSHR $x, (G_SUB (width $x), $n))), (G_ROTL $x, $n),
                       (when (has_rotate $x))>;
def rotate_right : Rule<(G_OR (G_LSHR $x, $n), (G_SHL $x, (G_SUB (width $x), $n))), (G_ROTR $x, $n),
                        (when (has_rotate $x))>;
def funnel_left : Rule<(G_OR (G_SHL $x, $n), (G_LSHR $y, (G_SUB (width $x), $n))), (G_FSHL $x, $y, $n),
                       (when (has_funnel_shift $x))>;
def funnel_right : Rule<(G_OR (G_LSHR $y, $n), (G_SHL $x, (G_SUB (width $x), $n))), (G_FSHR $x, $y, $n),
                        (when (has_funnel_shift $x))>;

// The form that C needs to be defined for 0: (x << (n & 31)) | (x >> (-n & 31)).
def amount_bits : Macro<(args $n, $x), (G_AND $n, (top_bit $x))>;
def rotate_left_masked : Rule<(G_OR (G_SHL $x, (amount_bits $n, $x)), (G_LSHR $x, (amount_bits (G_NEG $n), $x))),
                              (G_ROTL $x, $n), (when (is_power_of_two (width $x)), (has_rotate $x))>;
def rotate_right_masked : Rule<(G_OR (G_LSHR $x, (amount_bits $n, $x)), (G_SHL $x, (amount_bits (G_NEG $n), $x))),
                               (G_ROTR $x, $n), (when (is_power_of_two (width $x)), (has_rotate $x))>;

def fshl_self : Rule<(G_FSHL $x, $x, $n), (G_ROTL $x, $n)>;
def fshr_self : Rule<(G_FSHR $x, $x, $n), (G_ROTR $x, $n)>;
def fshl_zero : Rule<(G_FSHL $x, $y, 0), (use $x)>;
def fshr_zero : Rule<(G_FSHR $x, $y, 0), (use $y)>;

foreach op = [G_ROTL, G_ROTR] in {
  def op.Stem # _too_far : Rule<(op $x, const:$n), (op $x, (urem $n, (width $x))), (when (uge $n, (width $x)))>;
  def op.Stem # _of_masked_amount : Rule<(op $x, (G_AND $n, const:$mask)), (op $x, $n),
                                         (when (is_power_of_two (width $x)), (is_subset (top_bit $x), $mask))>;
}
foreach op = [G_FSHL, G_FSHR] in
  def op.Stem # _too_far : Rule<(op $x, $y, const:$n), (op $x, $y, (urem $n, (width $x))), (when (uge $n, (width $x)))>;

// A funnel shift that brings in zeros is a plain one.
def is_proper_amount : Macro<(args $n, $x), (and (ne $n, 0), (ult $n, (width $x)))>;
def fshl_in_zeros : Rule<(G_FSHL $x, 0, const:$n), (G_SHL $x, $n), (when (ult $n, (width $x)))>;
def fshr_in_zeros : Rule<(G_FSHR 0, $x, const:$n), (G_LSHR $x, $n), (when (ult $n, (width $x)))>;
def fshl_of_zero : Rule<(G_FSHL 0, $x, const:$n), (G_LSHR $x, (sub (width $x), $n)), (when (is_proper_amount $n, $x))>;
def fshr_of_zero : Rule<(G_FSHR $x, 0, const:$n), (G_SHL $x, (sub (width $x), $n)), (when (is_proper_amount $n, $x))>;

// The funnel shift has these bits already.
def fshl_absorbs_shl : Rule<(G_OR (G_FSHL:$funnel $x, $y, $n), (G_SHL $x, $n)), (use $funnel)>;
def fshr_absorbs_lshr : Rule<(G_OR (G_FSHR:$funnel $x, $y, $n), (G_LSHR $y, $n)), (use $funnel)>;
