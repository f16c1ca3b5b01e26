// Compares. A compare also matches with its operands exchanged and its predicate swapped.

def truth : Macro<(args $condition), (choose $condition, 1, 0)>;
def is_equality : Macro<(args $p), (is $p, eq, ne)>;

def icmp_self : Rule<(G_ICMP $p, $x, $x), (use (truth (holds $p, 0, 0)))>;
def fcmp_never : Rule<(G_FCMP never, $x, $y), (use 0)>;
def fcmp_always : Rule<(G_FCMP always, $x, $y), (use 1)>;

// Known bits decide the compare.
def icmp_known_unequal : Rule<
  (G_ICMP $p, $x, const:$c), (use (truth (is $p, ne))),
  (when (is_equality $p), (ne (or (and (known_zeros $x), $c), (and (known_ones $x), (not $c))), 0))>;

multiclass KnownOrder<Predicate less, Predicate at_most, dag greatest_x, dag least_y> {
  def _true : Rule<(G_ICMP $p, $x, $y), (use 1), (when (is $p, less, at_most), (holds $p, greatest_x, least_y))>;
  def _false : Rule<(G_ICMP $p, $y, $x), (use 0),
                    (when (is $p, less, at_most), (not (holds $p, least_y, greatest_x)))>;
}
defm icmp_known_unsigned : KnownOrder<ult, ule, (possible_ones $x), (known_ones $y)>;
defm icmp_known_signed : KnownOrder<slt, sle, (greatest_signed $x), (least_signed $y)>;

// A value that is 0 or 1 is its own test.
def is_boolean : Macro<(args $x), (ule (possible_ones $x), 1)>;
def icmp_ne_zero_of_bit : Rule<(G_ICMP ne, $x, 0), (use $x)>;
def icmp_eq_zero_of_bit : Rule<(G_ICMP eq, $x, 0), (G_NOT $x)>;
def icmp_ne_zero_of_boolean : Rule<(G_ICMP ne, $x, 0), (G_TRUNC nuw, $x), (when (not is_vector), (is_boolean $x))>;
def icmp_eq_one_of_boolean : Rule<(G_ICMP eq, $x, 1), (G_TRUNC nuw, $x), (when (not is_vector), (is_boolean $x))>;
def icmp_eq_zero_of_zext : Rule<(G_ICMP eq, (G_ZEXT $x), 0), (G_NOT $x)>;

// (x op y) == x -> y == 0
foreach op = [G_ADD, G_SUB, G_XOR] in
  def icmp_with_own_ # op.Stem : Rule<(G_ICMP $p, (op $x, $y), $x), (G_ICMP $p, $y, 0), (when (is_equality $p))>;

// (x op y) == 0 -> x == y
foreach op = [G_SUB, G_XOR] in
  def icmp_zero_of_ # op.Stem : Rule<(G_ICMP $p, (one_use (op $x, $y)), 0), (G_ICMP $p, $x, $y),
                                     (when (is_equality $p))>;

def icmp_of_constant_add : Rule<(G_ICMP $p, (one_use (G_ADD $x, const:$a)), const:$b), (G_ICMP $p, $x, (sub $b, $a)),
                                (when (is_equality $p))>;

// x & (1 << n) == 0 -> (x >> n) & 1 == 0, which needs no constant in a register.
def test_of_shifted_one : Rule<(G_ICMP $p, (one_use (G_AND $x, (one_use (G_SHL 1, $n)))), 0),
                               (G_ICMP $p, (G_AND (G_LSHR $x, $n), 1), 0),
                               (when (is_equality $p), (not optimizing), (not is_vector), (ule (width $x), 64))>;

// ctpop(x) < 2 -> x & (x - 1) == 0
class FewBits<Predicate p, int count, Predicate test>
    : Rule<(G_ICMP p, (one_use (G_CTPOP:$ones $x)), count), (G_ICMP test, (G_AND $x, (G_ADD $x, -1)), 0),
           (when (eq (width $ones), (width $x)), (ugt (width $x), 2))>;
def at_most_one_bit : FewBits<ult, 2, eq>;
def several_bits : FewBits<ugt, 1, ne>;

// ctpop(x) == 1 -> x ^ (x - 1) > x - 1
class OneBit<Predicate p, Predicate test>
    : Rule<(G_ICMP p, (one_use (G_CTPOP:$ones $x)), 1), (G_ICMP test, (G_XOR $x, (G_ADD $x, -1)), (G_ADD $x, -1)),
           (when (eq (width $ones), (width $x)), (not (legal G_CTPOP, $x)))>;
def one_bit : OneBit<eq, ugt>;
def not_one_bit : OneBit<ne, ule>;

// Sign extension keeps both orders.
def icmp_of_two_sext : Rule<(G_ICMP $p, (one_use (G_SEXT $x)), (one_use (G_SEXT $y))), (G_ICMP $p, $x, $y)>;
def icmp_of_two_zext : Rule<(G_ICMP $p, (one_use (G_ZEXT $x)), (one_use (G_ZEXT $y))), (G_ICMP $p, $x, $y),
                            (when (is $p, eq, ne, ult, ule, ugt, uge))>;

// trunc x == 0 -> x == 0, if the truncation drops only copies of the sign.
def icmp_zero_of_trunc : Rule<(G_ICMP $p, (one_use (G_TRUNC:$low $x)), 0), (G_ICMP $p, $x, 0),
                              (when (is_equality $p), (not is_vector), (ule (width $x), 64),
                                    (ugt (add (sign_bits $x), (width $low)), (width $x)))>;

// Negation moves into compares, through and and or.
foreach compare = [G_ICMP, G_FCMP] in {
  def not_of_ # compare.Stem : Rule<(G_NOT (one_use (compare:$test $p, $x, $y))),
                                    (compare (keep fast, $test), (inverse $p), $x, $y)>;
  foreach pair = [[G_AND, G_OR], [G_OR, G_AND]] in {
    defvar op = pair[0];
    defvar dual = pair[1];
    def not_of_ # op.Stem # _with_ # compare.Stem : Rule<
      (G_NOT (one_use (op (one_use (compare $p, $x, $y)), $other))), (dual (compare (inverse $p), $x, $y), (G_NOT $other))>;
  }
}

// Two tests against the same constant become one test of a combination.
class JoinedTests<Opcode logic, Predicate p, int constant, Opcode join>
    : Rule<(logic (one_use (G_ICMP p, $x, constant)), (one_use (G_ICMP p, $y, constant))),
           (G_ICMP p, (join $x, $y), constant)>;
def both_zero : JoinedTests<G_AND, eq, 0, G_OR>;
def either_non_zero : JoinedTests<G_OR, ne, 0, G_OR>;
def both_all_ones : JoinedTests<G_AND, eq, -1, G_AND>;
def either_not_all_ones : JoinedTests<G_OR, ne, -1, G_AND>;
def both_negative : JoinedTests<G_AND, slt, 0, G_AND>;
def either_negative : JoinedTests<G_OR, slt, 0, G_OR>;
def both_non_negative : JoinedTests<G_AND, sgt, -1, G_OR>;
def either_non_negative : JoinedTests<G_OR, sgt, -1, G_AND>;

// Two compares of the same floats.
def and_of_fcmps : Rule<(G_AND (one_use (G_FCMP $p, $x, $y)), (one_use (G_FCMP $q, $x, $y))),
                        (G_FCMP (and $p, $q), $x, $y)>;
def or_of_fcmps : Rule<(G_OR (one_use (G_FCMP $p, $x, $y)), (one_use (G_FCMP $q, $x, $y))),
                       (G_FCMP (or $p, $q), $x, $y)>;
