// An operation on undef becomes undef only if it can give every value. Otherwise it becomes one that it can give.

foreach op = [G_ADD, G_SUB, G_XOR, G_PTR_ADD] in
  def op.Stem # _undef : Rule<(op $x, undef), (use undef)>;
foreach op = [G_SUB, G_PTR_ADD] in
  def op.Stem # _of_undef : Rule<(op undef, $x), (use undef)>;
foreach op = [G_TRUNC, G_ANYEXT, G_BSWAP, G_BITREVERSE, G_FNEG, G_FPTOSI, G_FPTOUI] in
  def op.Stem # _of_undef : Rule<(op undef), (use undef)>;
def ptrtoint_of_undef : Rule<(G_PTRTOINT i64, undef), (use undef)>;
def inttoptr_of_undef : Rule<(G_INTTOPTR undef:$x), (use undef), (when (uge (width $x), 64))>;

// The divisor may be zero.
foreach op = [G_SDIV, G_UDIV, G_SREM, G_UREM] in
  def op.Stem # _undef : Rule<(op $x, undef), (use undef)>;

// The amount may be too large, if its type can hold the width.
foreach op = [G_SHL, G_LSHR, G_ASHR] in
  def op.Stem # _undef : Rule<(op $x, undef:$amount), (use undef), (when (uge (as $amount, -1), (width $x)))>;

foreach op = [G_MUL, G_AND, G_UMIN] in
  def op.Stem # _undef : Rule<(op $x, undef), (use 0)>;
foreach op = [G_OR, G_UMAX] in
  def op.Stem # _undef : Rule<(op $x, undef), (use -1)>;
foreach op = [G_SHL, G_LSHR, G_ASHR, G_SDIV, G_UDIV, G_SREM, G_UREM] in
  def op.Stem # _of_undef : Rule<(op undef, $x), (use 0)>;
foreach op = [G_ZEXT, G_SEXT, G_ABS, G_FREEZE, G_SITOFP, G_UITOFP] in
  def op.Stem # _of_undef : Rule<(op undef), (use 0)>;
def sext_inreg_of_undef : Rule<(G_SEXT_INREG undef, $bits), (use 0)>;

def select_on_undef : Rule<(G_SELECT undef, $x, $y), (use $x)>;
def select_else_undef : Rule<(G_SELECT $c, $x, undef), (use $x), (when (never_poison $x))>;
def select_then_undef : Rule<(G_SELECT $c, undef, $x), (use $x), (when (never_poison $x))>;

// The undefined side may equal the other.
def icmp_undef : Rule<(G_ICMP $p, $x, undef), (use (choose (holds $p, 0, 0), 1, 0))>;
