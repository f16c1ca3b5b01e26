// Selects. One shields its result from poison in the value that it does not choose, and arithmetic does not.

def select_on_not : Rule<(G_SELECT (G_NOT $c), $x, $y), (G_SELECT (keep unpredictable), $c, $y, $x)>;
def select_then_select : Rule<(G_SELECT $c, (G_SELECT $c, $x, $y), $z), (G_SELECT $c, $x, $z)>;
def select_else_select : Rule<(G_SELECT $c, $x, (G_SELECT $c, $y, $z)), (G_SELECT $c, $x, $z)>;

// Selects of truth values are logic.
def select_true_false : Rule<(G_SELECT $c, 1, 0), (use $c)>;
def select_false_true : Rule<(G_SELECT $c, 0, 1), (G_NOT $c)>;

// One that decides a branch is better split into two branches, which need no freeze.
class AsLogic<dag from, dag to> : Rule<from, to, (when (not decides_branch))>;
def select_then_true : AsLogic<(G_SELECT $c, 1, $x), (G_OR $c, (G_FREEZE $x))>;
def select_else_false : AsLogic<(G_SELECT $c, $x, 0), (G_AND $c, (G_FREEZE $x))>;
def select_then_condition : Rule<(G_SELECT $c, $c, $x), (G_SELECT $c, 1, $x), (when (not (is_constant $c)))>;
def select_else_condition : Rule<(G_SELECT $c, $x, $c), (G_SELECT $c, $x, 0), (when (not (is_constant $c)))>;
def select_else_true : Rule<(G_SELECT $c, $x, 1), (G_OR (G_NOT $c), (G_FREEZE $x))>;
def select_then_false : Rule<(G_SELECT $c, 0, $x), (G_AND (G_NOT $c), (G_FREEZE $x))>;

// Selects of constants are extensions and arithmetic.
def select_one_zero : Rule<(G_SELECT $c, 1, 0), (G_ZEXT $c)>;
def select_all_ones_zero : Rule<(G_SELECT $c, -1, 0), (G_SEXT $c)>;
def select_zero_one : Rule<(G_SELECT $c, 0, 1), (G_ZEXT (G_NOT $c))>;
def select_zero_all_ones : Rule<(G_SELECT $c, 0, -1), (G_SEXT (G_NOT $c))>;
def select_successor : Rule<(G_SELECT $c, (add $k, 1), const:$k), (G_ADD (G_ZEXT $c), $k)>;
def select_predecessor : Rule<(G_SELECT $c, (sub $k, 1), const:$k), (G_SUB $k, (G_ZEXT $c))>;
def select_power_of_two : Rule<(G_SELECT $c, const:$k, 0), (G_SHL (G_ZEXT $c), (log2 $k)), (when (is_power_of_two $k))>;

// x == y ? x : y -> y. Equal pointers may lead into different objects, which would mislead alias analysis.
def select_if_equal : Rule<(G_SELECT (G_ICMP eq, $x, $y), $x, $y), (use $y), (when (not optimizing))>;
def select_if_unequal : Rule<(G_SELECT (G_ICMP ne, $x, $y), $x, $y), (use $x), (when (not optimizing))>;

class MinMax<Opcode op, Predicate strict, Predicate weak>
    : Rule<(G_SELECT (one_use (G_ICMP $p, $x, $y)), $x, $y), (op $x, $y), (when (is $p, strict, weak))>;
def select_smin : MinMax<G_SMIN, slt, sle>;
def select_smax : MinMax<G_SMAX, sgt, sge>;
def select_umin : MinMax<G_UMIN, ult, ule>;
def select_umax : MinMax<G_UMAX, ugt, uge>;

def select_abs : Rule<(G_SELECT (one_use (G_ICMP slt, $x, 0)), (G_NEG $x), $x), (G_ABS $x)>;
def select_abs_inverted : Rule<(G_SELECT (one_use (G_ICMP sgt, $x, -1)), $x, (G_NEG $x)), (G_ABS $x)>;

// A compare and a select differ from a minimum on NaN, and on zeros of opposite sign.
class FloatMinMax<Opcode op, dag predicates>
    : Rule<(G_SELECT (one_use (G_FCMP:$test $p, $x, $y)), $x, $y), (op $x, $y),
           (when predicates, (has nsz, $root), (or (has nnan, $test), (and (never_nan $x), (never_nan $y))),
                 (prefers "FloatMinMax", $x))>;
def select_fminnum : FloatMinMax<G_FMINNUM, (is $p, olt, ole, ult, ule)>;
def select_fmaxnum : FloatMinMax<G_FMAXNUM, (is $p, ogt, oge, ugt, uge)>;

// An operation on a select of constants is done to both.
foreach op = [G_ZEXT, G_SEXT, G_TRUNC] in
  def op.Stem # _of_select : Rule<(op (one_use (G_SELECT $c, const:$a, const:$b))), (G_SELECT $c, (op $a), (op $b))>;
foreach op = [G_ADD, G_MUL, G_AND, G_OR, G_XOR, G_SHL] in
  def op.Stem # _of_select : Rule<(op (one_use (G_SELECT $c, const:$a, const:$b)), const:$k),
                                  (G_SELECT $c, (op $a, $k), (op $b, $k))>;
