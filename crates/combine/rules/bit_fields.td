// Bit-field extracts. They would hide shifts and masks from other rules, so they wait for legalization.

def extracts : Macro<(args $x), (and (not before_legalization), (prefers "BitFieldExtract", $x))>;

foreach op = [G_LSHR, G_ASHR] in {
  // (x >> n) & 0b0111
  def ubfx_of_masked_ # op.Stem : Rule<
    (G_AND (one_use (op $x, const:$n)), const:$mask), (G_UBFX $x, (unsigned $n), (count_ones $mask)),
    (when (is_low_mask $mask), (ult $n, (width $x)), (ule (add $n, (count_ones $mask)), (width $x)), (extracts $x))>;

  def sbfx_of_extended_ # op.Stem : Rule<
    (G_SEXT_INREG (one_use (op $x, const:$n)), $bits), (G_SBFX $x, (unsigned $n), (unsigned $bits)),
    (when (ult $n, (width $x)), (ule (add $n, $bits), (width $x)), (extracts $x))>;
}

// (x << a) >> b
foreach pair = [[G_LSHR, G_UBFX], [G_ASHR, G_SBFX]] in {
  defvar op = pair[0];
  defvar extract = pair[1];
  def extract.Stem # _of_two_shifts : Rule<
    (op (one_use (G_SHL $x, const:$a)), const:$b), (extract $x, (sub $b, $a), (sub (width $x), $b)),
    (when (ule $a, $b), (ult $b, (width $x)), (extracts $x))>;
}

// (x & 0b0110) >> 1
def ubfx_of_shifted_mask : Rule<
  (G_LSHR (one_use (G_AND $x, const:$mask)), const:$n), (G_UBFX $x, (unsigned $n), (count_ones (lshr $mask, $n))),
  (when (is_low_mask (lshr $mask, $n)), (extracts $x))>;
