// Shapes that front ends, inlining and the splitting of locals leave. Optimised IR has none, so only the optimiser
// looks for them.

class Early<dag from, dag to, dag conditions = (when)> : Rule<from, to, !con((when optimizing), conditions)>;

// A field that was packed into a wider integer comes out again.
def trunc_skips_or : Early<(G_TRUNC (G_OR $x, $y)), (G_TRUNC $x), (when (eq (as $root, (possible_ones $y)), 0))>;
def lshr_skips_or : Early<(G_LSHR (G_OR $x, $y), const:$n), (G_LSHR $x, $n),
                          (when (eq (lshr (possible_ones $y), $n), 0))>;
def and_skips_or : Early<(G_AND (G_OR $x, $y), const:$mask), (G_AND $x, $mask),
                         (when (is_subset $mask, (known_zeros $y)))>;
def lshr_undoes_lossless_shl : Early<(G_LSHR (G_SHL $x, const:$n), $n), (use $x),
                                     (when (is_subset (high_mask $n), (known_zeros $x)))>;
def trunc_to_known_bits : Early<(G_TRUNC $x), (use (as $root, (known_ones $x))),
                                (when (eq (as $root, (or (known_ones $x), (known_zeros $x))), -1))>;
def halves_rejoin : Early<(G_OR (G_ZEXT (G_TRUNC:$low $x)), (G_AND $x, (not (low_mask (width $low))))), (use $x)>;

// C computes in `int`.
def icmp_of_zext : Early<(G_ICMP $p, (one_use (G_ZEXT $x)), const:$c), (G_ICMP $p, $x, (unsigned $c)),
                         (when (is $p, eq, ne, ult, ule, ugt, uge), (eq (lshr $c, (width $x)), 0))>;
def icmp_of_sext : Early<(G_ICMP $p, (one_use (G_SEXT $x)), const:$c), (G_ICMP $p, $x, (unsigned $c)),
                         (when (eq (ashr $c, (top_bit $x)), (ashr $c, (top_bit $c))))>;
def mask_inside_zext : Early<(G_ICMP $p, (one_use (G_AND (one_use (G_ZEXT $x)), const:$mask)), 0),
                             (G_ICMP $p, (G_AND $x, (unsigned $mask)), 0), (when (is_equality $p))>;

// (c ? a : b) p k -> c ? a p k : b p k
def icmp_of_select : Early<(G_ICMP $p, (G_SELECT $c, const:$a, const:$b), const:$k),
                           (G_SELECT $c, (truth (holds $p, $a, $k)), (truth (holds $p, $b, $k)))>;

// x - y p 0 -> x p y
def icmp_zero_of_difference : Early<(G_ICMP $p, (one_use (G_SUB nsw, $x, $y)), 0), (G_ICMP $p, $x, $y),
                                    (when (is $p, slt, sle, sgt, sge))>;

// The distance between two pointers, in elements.
foreach op = [G_ASHR, G_LSHR] in
  def icmp_zero_of_exact_ # op.Stem : Early<(G_ICMP $p, (op exact, $x, $n), 0), (G_ICMP $p, $x, 0),
                                            (when (is_equality $p))>;
def icmp_of_two_ptrtoint : Early<(G_ICMP $p, (G_PTRTOINT i64, $x), (G_PTRTOINT i64, $y)), (G_ICMP $p, $x, $y)>;
def icmp_null_of_ptrtoint : Early<(G_ICMP $p, (G_PTRTOINT i64, $x), 0), (G_ICMP $p, $x, 0)>;
def icmp_null_of_inttoptr : Early<(G_ICMP $p, (G_INTTOPTR i64:$x), 0), (G_ICMP $p, $x, 0)>;
def icmp_with_own_base : Early<(G_ICMP $p, (G_PTR_ADD $x, $i), $x), (G_ICMP $p, $i, 0), (when (is_equality $p))>;
def distance_within_base : Early<(G_SUB (G_PTRTOINT (G_PTR_ADD $p, $i)), (G_PTRTOINT (G_PTR_ADD $p, $j))),
                                 (G_SUB $i, $j)>;

// An ordering that is only tested.
class OrderingTest<Opcode op, Predicate to, int if_less, int if_equal, int if_greater>
    : Early<(G_ICMP $p, (op $x, $y), const:$k), (G_ICMP to, $x, $y),
            (when (ugt (width $k), 1), (eq (truth (holds $p, (as $k, -1), $k)), if_less),
                  (eq (truth (holds $p, (as $k, 0), $k)), if_equal), (eq (truth (holds $p, (as $k, 1), $k)), if_greater))>;
multiclass OrderingTests<Opcode op, Predicate less, Predicate at_most, Predicate greater, Predicate at_least> {
  def _equal : OrderingTest<op, eq, 0, 1, 0>;
  def _unequal : OrderingTest<op, ne, 1, 0, 1>;
  def _less : OrderingTest<op, less, 1, 0, 0>;
  def _at_most : OrderingTest<op, at_most, 1, 1, 0>;
  def _greater : OrderingTest<op, greater, 0, 0, 1>;
  def _at_least : OrderingTest<op, at_least, 0, 1, 1>;
}
defm test_ucmp : OrderingTests<G_UCMP, ult, ule, ugt, uge>;
defm test_scmp : OrderingTests<G_SCMP, slt, sle, sgt, sge>;

// An index that cannot overflow is computed in the width of the address.
foreach op = [G_ADD, G_SUB] in {
  def sext_of_counter_ # op.Stem : Early<(G_SEXT (op nsw, (G_TRUNC:$low nsw, $x), $y)), (op nsw, $x, (G_SEXT $y))>;
  def zext_of_counter_ # op.Stem : Early<(G_ZEXT (op nuw, (G_TRUNC:$low nuw, $x), $y)), (op nuw, $x, (G_ZEXT $y))>;
}
def sext_of_constant_add : Early<(G_SEXT (one_use (G_ADD nsw, $x, const:$c))), (G_ADD nsw, (G_SEXT $x), (signed $c)),
                                 (when feeds_address)>;

// Each test of a constant has one spelling, which value numbering and the guesses about branches rely on.
class Respelling<Predicate from, int constant, Predicate to, int other>
    : Early<(G_ICMP from, $x, constant), (G_ICMP to, $x, other), (when (ugt (width $x), 1))>;
def above_zero : Respelling<ugt, 0, ne, 0>;
def below_one : Respelling<ult, 1, eq, 0>;
def at_most_unsigned : Early<(G_ICMP ule, $x, const:$c), (G_ICMP ult, $x, (add $c, 1)), (when (ne $c, -1))>;
def at_least_unsigned : Early<(G_ICMP uge, $x, const:$c), (G_ICMP ugt, $x, (sub $c, 1)), (when (ne $c, 0))>;
def at_most_signed : Early<(G_ICMP sle, $x, const:$c), (G_ICMP slt, $x, (add $c, 1)), (when (ne $c, signed_max))>;
def at_least_signed : Early<(G_ICMP sge, $x, const:$c), (G_ICMP sgt, $x, (sub $c, 1)), (when (ne $c, signed_min))>;
def below_all_ones : Respelling<ult, -1, ne, -1>;

// Outcomes that a compare of floats cannot have.
def above_infinity : Early<(G_FCMP ogt, $x, (float "inf")), (use 0)>;
def below_negative_infinity : Early<(G_FCMP olt, $x, (float "-inf")), (use 0)>;
def negative_magnitude : Early<(G_FCMP olt, (G_FABS $x), (float "0")), (use 0)>;
def fcmp_with_nan : Early<(G_FCMP $p, $x, const:$c), (use (truth (is $p, uno, ueq, ugt, uge, ult, ule, une))),
                          (when (not (is $p, always)), (ugt (and $c, signed_max), (as $c, (float "inf"))))>;
