// And, or and exclusive or.

// (x op a) op b -> x op (a op b)
def and_constants : Rule<(G_AND (G_AND $x, const:$a), const:$b), (G_AND $x, (and $a, $b))>;
def or_constants : Rule<(G_OR (G_OR $x, const:$a), const:$b), (G_OR $x, (or $a, $b))>;
def xor_constants : Rule<(G_XOR (G_XOR $x, const:$a), const:$b), (G_XOR $x, (xor $a, $b))>;

// y clears, or sets, no bit that x may have otherwise.
def redundant_and : Rule<(G_AND $x, $y), (use $x), (when (eq (or (known_ones $y), (known_zeros $x)), -1))>;
def redundant_or : Rule<(G_OR $x, $y), (use $x), (when (eq (or (known_zeros $y), (known_ones $x)), -1))>;
def and_of_disjoint : Rule<(G_AND $x, const:$mask), (use 0), (when (is_subset $mask, (known_zeros $x)))>;

// (x op a) & mask -> x & mask, if the mask drops all that a changes.
foreach op = [G_OR, G_XOR] in
  def and_hides_ # op.Stem : Rule<(G_AND (op $x, const:$a), const:$mask), (G_AND $x, $mask),
                                  (when (eq (and $a, $mask), 0))>;

// (x & a) | b -> x | b, if b sets all that a clears.
def or_hides_and : Rule<(G_OR (G_AND $x, const:$a), const:$b), (G_OR $x, $b), (when (eq (or $a, $b), -1))>;

def and_absorbs_or : Rule<(G_AND $x, (G_OR $x, $y)), (use $x)>;
def or_absorbs_and : Rule<(G_OR $x, (G_AND $x, $y)), (use $x)>;
def xor_cancels : Rule<(G_XOR $x, (G_XOR $x, $y)), (use $y)>;
def and_own_complement : Rule<(G_AND $x, (G_NOT $x)), (use 0)>;
def or_own_complement : Rule<(G_OR $x, (G_NOT $x)), (use -1)>;

// (x & y) ^ y -> ~x & y
def xor_of_own_mask : Rule<(G_XOR (one_use (G_AND $x, $y)), $y), (G_AND (G_NOT $x), $y), (when (not (is_constant $y)))>;

// hand(x) op hand(y) -> hand(x op y)
foreach op = [G_AND, G_OR, G_XOR] in {
  foreach hand = [G_ZEXT, G_SEXT, G_ANYEXT, G_BSWAP] in
    def op.Stem # _of_two_ # hand.Stem : Rule<(op (one_use (hand $x)), (one_use (hand $y))), (hand (op $x, $y))>;
  foreach hand = [G_SHL, G_LSHR, G_ASHR, G_AND] in
    def op.Stem # _of_two_ # hand.Stem : Rule<(op (one_use (hand $x, $z)), (one_use (hand $y, $z))),
                                              (hand (op $x, $y), $z)>;
  // Machines compute in whole registers, and truncating a vector costs an instruction.
  def op.Stem # _of_two_trunc : Rule<(op (one_use (G_TRUNC $x)), (one_use (G_TRUNC $y))), (G_TRUNC (op $x, $y)),
                                     (when (or is_vector, (ult (width $root), 32)), (ule (width $x), 64))>;
}

// (x op y) & 0xffffffff -> zext of the operation in 32 bits, and likewise in 64: no carry moves downward.
multiclass NarrowUnderMask<Opcode op, Word narrow, int size> {
  def "" : Rule<(G_AND (one_use (op $x, $y)), (low_mask size)), (G_ZEXT (op (G_TRUNC narrow, $x), (G_TRUNC $y))),
                (when (not is_vector))>;
}
foreach op = [G_ADD, G_SUB, G_MUL] in {
  defm op.Stem # _masked_to_32 : NarrowUnderMask<op, i32, 32>;
  defm op.Stem # _masked_to_64 : NarrowUnderMask<op, i64, 64>;
}
