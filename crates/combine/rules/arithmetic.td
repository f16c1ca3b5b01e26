// Sums and products. Regrouping may overflow where the original did not, so few new instructions have flags.

// x - c -> x + -c, so that the rules below need only know additions.
def sub_constant : Rule<(G_SUB $x, const:$c), (G_ADD (keep nsw, $root, (when (ne $c, signed_min))), $x, (neg $c))>;

def adds_in_range : Macro<(args $a, $b), (sge (and (xor (add $a, $b), $a), (xor (add $a, $b), $b)), 0)>;

// (x op a) op b -> x op (a op b)
def add_constants : Rule<(G_ADD (G_ADD:$inner $x, const:$a), const:$b),
                         (G_ADD (keep nsw, $root, $inner, (when (adds_in_range $a, $b))), $x, (add $a, $b))>;
def mul_constants : Rule<(G_MUL (G_MUL $x, const:$a), const:$b), (G_MUL $x, (mul $a, $b))>;
def add_to_constant_minus : Rule<(G_ADD (G_SUB const:$a, $x), const:$b), (G_SUB (add $a, $b), $x)>;
def constant_minus_sum : Rule<(G_SUB const:$a, (G_ADD $x, const:$b)), (G_SUB (sub $a, $b), $x)>;
def constant_minus_difference : Rule<(G_SUB const:$a, (G_SUB const:$b, $x)), (G_ADD $x, (sub $a, $b))>;

// ~x is -1 - x.
def add_to_not : Rule<(G_ADD (one_use (G_NOT $x)), const:$c), (G_SUB (sub $c, 1), $x)>;
def all_ones_minus : Rule<(G_SUB -1, $x), (G_NOT $x)>;

// x + -y -> x - y, and x - -y -> x + y
def add_negation : Rule<(G_ADD $x, (G_NEG $y)), (G_SUB $x, $y)>;
def sub_negation : Rule<(G_SUB $x, (G_NEG $y)), (G_ADD $x, $y)>;
def negate_difference : Rule<(G_NEG (one_use (G_SUB $x, $y))), (G_SUB $y, $x)>;

// Terms that cancel.
def add_cancels_sub : Rule<(G_ADD (G_SUB $x, $y), $y), (use $x)>;
def sub_cancels_add : Rule<(G_SUB (G_ADD $x, $y), $y), (use $x)>;
def sub_cancels_sub : Rule<(G_SUB $x, (G_SUB $x, $y)), (use $y)>;
def sub_own_sum : Rule<(G_SUB $x, (G_ADD $x, $y)), (G_NEG $y)>;
def sub_own_minuend : Rule<(G_SUB (G_SUB $x, $y), $x), (G_NEG $y)>;
def add_chained_differences : Rule<(G_ADD (G_SUB $x, $y), (G_SUB $y, $z)), (G_SUB $x, $z)>;
def sub_sums_with_common_term : Rule<(G_SUB (G_ADD $x, $y), (G_ADD $x, $z)), (G_SUB $y, $z)>;
def add_cancels_in_subtrahend : Rule<(G_ADD $x, (G_SUB $y, (G_ADD $x, $z))), (G_SUB $y, $z)>;

// (x - (y - z)) - z -> x - y
def sub_cancels_in_subtrahend : Rule<(G_SUB (G_SUB $x, (G_SUB $y, $z)), $z), (G_SUB $x, $y)>;

// (x + c) + y -> (x + y) + c: constants move outward, where they meet others or an addressing mode.
def add_constant_outward : Rule<(G_ADD (one_use (G_ADD $x, const:$c)), $y), (G_ADD (G_ADD $x, $y), $c),
                                (when (not optimizing), (not (is_constant $x)), (not (is_constant $y)))>;

// x + -(y << n) in the shape that a multiplication by a negative power of two leaves.
def add_shifted_negation : Rule<(G_ADD $x, (one_use (G_SHL (one_use (G_NEG $y)), $n))), (G_SUB $x, (G_SHL $y, $n))>;

def mul_all_ones : Rule<(G_MUL $x, -1), (G_NEG $x)>;

// x * 2^k -> x << k
def mul_power_of_two : Rule<(G_MUL $x, const:$c), (G_SHL (keep nuw), (keep nsw, $root, (when (sgt $c, 0))), $x, (log2 $c)),
                            (when (is_power_of_two $c))>;

// x * -2^k -> -(x << k)
def mul_negative_power_of_two : Rule<(G_MUL $x, const:$c), (G_NEG (G_SHL $x, (log2 $c))),
                                     (when (is_power_of_two (neg $c)))>;

// x * 24 -> (x * 3) << 3: the product is one addition, and an address takes the shift.
def scales_index : Macro<(args), (and (not optimizing), feeds_address)>;
foreach odd = [3, 5, 9] in
  foreach shift = 1...3 in
    def index_times_ # !shl(odd, shift) : Rule<(G_MUL i64:$x, !shl(odd, shift)), (G_SHL (G_MUL $x, odd), shift),
                                               (when (scales_index))>;

// (x << a) * b -> x * (b << a), and (x * b) << a
def mul_of_shl : Rule<(G_MUL (one_use (G_SHL $x, const:$a)), const:$b), (G_MUL $x, (shl $b, $a))>;
def shl_of_mul : Rule<(G_SHL (one_use (G_MUL $x, const:$b)), const:$a), (G_MUL $x, (shl $b, $a)),
                      (when (not (and (ule $a, 3), (or (eq $b, 3), (eq $b, 5), (eq $b, 9)), (scales_index))))>;

// The high half of x * 2^k is the top k bits of x.
def umulh_power_of_two : Rule<(G_UMULH $x, const:$c), (G_LSHR $x, (sub (width $x), (log2 $c))),
                              (when (is_power_of_two $c), (ne $c, 1))>;

// max(x, -x) -> |x|
def smax_of_negation : Rule<(G_SMAX $x, (one_use (G_NEG $x))), (G_ABS $x)>;

// -min(x, -x) -> max(x, -x), and so on.
foreach pair = [[G_SMIN, G_SMAX], [G_SMAX, G_SMIN], [G_UMIN, G_UMAX], [G_UMAX, G_UMIN]] in {
  defvar op = pair[0];
  defvar opposite = pair[1];
  def negate_ # op.Stem : Rule<(G_NEG (one_use (op $x, (G_NEG:$negated $x)))), (opposite $x, $negated)>;
}
