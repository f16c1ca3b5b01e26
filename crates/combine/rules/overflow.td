// Arithmetic with a second result that reports overflow.

foreach op = [G_UADDO, G_SADDO, G_USUBO, G_SSUBO] in
  def op.Stem # _zero : Rule<(op $x, 0), (use $x, 0)>;
foreach op = [G_USUBO, G_SSUBO] in
  def op.Stem # _self : Rule<(op $x, $x), (use 0, 0)>;
foreach op = [G_UMULO, G_SMULO] in
  def op.Stem # _zero : Rule<(op $x, 0), (use 0, 0)>;

// As a signed number, 1 needs two bits and 2 needs three.
def umulo_one : Rule<(G_UMULO $x, 1), (use $x, 0)>;
def smulo_one : Rule<(G_SMULO $x, 1), (use $x, 0), (when (ugt (width $x), 1))>;
def umulo_two : Rule<(G_UMULO $x, 2), (G_UADDO $x, $x), (when (ugt (width $x), 1))>;
def smulo_two : Rule<(G_SMULO $x, 2), (G_SADDO $x, $x), (when (ugt (width $x), 2))>;

foreach pair = [[G_UADDE, G_UADDO], [G_SADDE, G_SADDO], [G_USUBE, G_USUBO], [G_SSUBE, G_SSUBO]] in {
  defvar op = pair[0];
  defvar plain = pair[1];
  def op.Stem # _without_carry : Rule<(op $x, $y, 0), (plain $x, $y)>;
}

foreach pair = [[G_UADDO, G_ADD], [G_SADDO, G_ADD], [G_USUBO, G_SUB], [G_SSUBO, G_SUB], [G_UMULO, G_MUL],
                [G_SMULO, G_MUL]] in {
  defvar op = pair[0];
  defvar plain = pair[1];
  def op.Stem # _unchecked : GICombineRule<
    (defs root:$result),
    (match (op $result, $overflow, $x, $y), (when (unused $overflow))),
    (apply (plain $result, $x, $y), (use:$overflow undef))>;
}

// Known bits show that it cannot overflow.
def uaddo_in_range : Rule<(G_UADDO $x, $y), (use (G_ADD nuw, $x, $y), 0),
                          (when (ule (possible_ones $x), (known_zeros $y)))>;
def usubo_in_range : Rule<(G_USUBO $x, $y), (use (G_SUB nuw, $x, $y), 0),
                          (when (uge (known_ones $x), (possible_ones $y)))>;
def saddo_in_range : Rule<(G_SADDO $x, $y), (use (G_ADD nsw, $x, $y), 0),
                          (when (ugt (sign_bits $x), 1), (ugt (sign_bits $y), 1))>;
def ssubo_in_range : Rule<(G_SSUBO $x, $y), (use (G_SUB nsw, $x, $y), 0),
                          (when (ugt (sign_bits $x), 1), (ugt (sign_bits $y), 1))>;

// (x +nuw a) + b overflows exactly when x + (a + b) does, if a + b does not.
def uaddo_constants : Rule<(G_UADDO (one_use (G_ADD nuw, $x, const:$a)), const:$b), (G_UADDO $x, (add $a, $b)),
                           (when (ule $a, (not $b)))>;
def saddo_constants : Rule<(G_SADDO (one_use (G_ADD nsw, $x, const:$a)), const:$b), (G_SADDO $x, (add $a, $b)),
                           (when (sge (and (xor (add $a, $b), $a), (xor (add $a, $b), $b)), 0))>;
