// Logic, shifts, extensions, and the bit fields that fields.td does not find.

multiclass Logic<SDNode operation, string name, string inverted> {
  foreach w = Widths in {
    defvar t = w.Type;
    defvar o = Operands<w>;
    def : Pat<(t (operation t:$a, t:$b)), (Of<name, w, "rr">.I $a, $b)>;
    def : Pat<(t (operation t:$a, o.Rotated:$b)), (Of<name, w, "rs">.I $a, o.Rotated:$b)>;
    def : Pat<(t (operation t:$a, (not t:$b))), (Of<inverted, w, "rr">.I $a, $b)>;
    def : Pat<(t (operation t:$a, (not o.Rotated:$b))), (Of<inverted, w, "rs">.I $a, o.Rotated:$b)>;
    let AddedComplexity = 12 in def : Pat<(t (operation t:$a, o.Logical:$k)), (Of<name, w, "ri">.I $a, (as_imm $k))>;
  }
  def : Pat<(i1 (operation i1:$a, i1:$b)), (Of<name, Word, "rr">.I $a, $b)>;
}

defm : Logic<and, "AND", "BIC">;
defm : Logic<or, "ORR", "ORN">;
defm : Logic<xor, "EOR", "EON">;
def : Pat<(i1 (not i1:$a)), (EORWri $a, 1)>;

// A 32-bit operation clears the upper half.
def : Pat<(i64 (and i64:$a, ImmWhere<i64, "fits_unsigned(imm, 32) && is_logical(imm, 32)">:$k)),
          (ANDWri $a, (as_imm $k))>;
let AddedComplexity = 12 in def : Pat<(i64 (and i64:$a, 0xFFFFFFFF)), (ZERO_EXTEND $a)>;

foreach w = Widths in {
  defvar t = w.Type;
  defvar o = Operands<w>;
  def : Pat<(t (not t:$a)), (Of<"MVN", w, "r">.I $a)>;
  def : Pat<(t (not o.Rotated:$a)), (Of<"MVN", w, "s">.I o.Rotated:$a)>;
  def : Pat<(t (not (xor t:$a, t:$b))), (Of<"EON", w, "rr">.I $a, $b)>;

  foreach pair = [["shl", "LSL"], ["srl", "LSR"], ["sra", "ASR"], ["rotr", "ROR"]] in {
    defvar operation = !cast<SDNode>(pair[0]);
    def : Pat<(t (operation t:$a, (t imm:$k))), (Of<pair[1], w, "ri">.I $a, (o.Wrapped $k))>;
    def : Pat<(t (operation t:$a, o.Amount:$b)), (Of<pair[1], w, "rr">.I $a, o.Amount:$b)>;
    // The width, less an amount, is its negation.
    def : Pat<(t (operation t:$a, (t (sub w.Bits, o.Amount:$b)))),
              (Of<pair[1], w, "rr">.I $a, (t (Of<"NEG", w, "r">.I o.Amount:$b)))>;
  }
  def : Pat<(t (rotl t:$a, (t imm:$k))), (Of<"ROR", w, "ri">.I $a, (o.WrappedNegation $k))>;
  def : Pat<(t (rotl t:$a, t:$b)), (Of<"ROR", w, "rr">.I $a, (t (Of<"NEG", w, "r">.I $b)))>;

  // A field that is not constant moves to the top, and from there to the bottom.
  defvar at_top = (t (Of<"LSL", w, "rr">.I $a, (t (Of<"NEG", w, "r">.I (t (Of<"ADD", w, "rr">.I $start, $width))))));
  defvar down = (t (Of<"NEG", w, "r">.I $width));
  def : Pat<(t (sbfx t:$a, t:$start, t:$width)), (Of<"ASR", w, "rr">.I at_top, down)>;
  // An unsigned field may be empty, and no shift moves all bits out.
  def : Pat<(t (ubfx t:$a, t:$start, t:$width)),
            (SEQUENCE_VALUE (Of<"CMP", w, "ri">.I $width, 0),
                            (t (Of<"CSEL", w>.I $width, (t (Of<"LSR", w, "rr">.I at_top, down)), CC<"EQ">.N)))>;

  def : Pat<(t (sext_inreg t:$a, 8)), (Of<"SXTB", w>.I $a)>;
  def : Pat<(t (sext_inreg t:$a, 16)), (Of<"SXTH", w>.I $a)>;
  def : Pat<(t (sext_inreg t:$a, timm:$width)), (Of<"SBFX", w>.I $a, 0, $width)>;

  def : Pat<(t (bswap t:$a)), (Of<"REV", w>.I $a)>;
  def : Pat<(t (bitreverse t:$a)), (Of<"RBIT", w>.I $a)>;
  foreach operation = [ctlz, ctlz_zero_undef] in def : Pat<(t (operation t:$a)), (Of<"CLZ", w>.I $a)>;
  foreach operation = [cttz, cttz_zero_undef] in
    def : Pat<(t (operation t:$a)), (Of<"CLZ", w>.I (t (Of<"RBIT", w>.I $a)))>;
  defvar toVector = !if(!eq(w, Word), FMOV_SW, FMOV_DX);
  def : Pat<(t (ctpop t:$a)), (FMOV_WS (f32 (ADDV_8B (v8i8 (CNT_8B (v8i8 (toVector $a)))))))>;
}

def : Pat<(i16 (bswap i16:$a)), (REV16W $a)>;
def : Pat<(i64 (sext_inreg i64:$a, 32)), (SXTW $a)>;
def : Pat<(i64 (sext i32:$a)), (SXTW $a)>;
def : Pat<(i64 (zext i32:$a)), (ZERO_EXTEND $a)>;

foreach t = Sized in {
  defvar w = Holding<t>.W;
  def : Pat<(t (zext i1:$a)), (ANDWri $a, 1)>;
  def : Pat<(t (sext i1:$a)), (Of<"SBFX", w>.I $a, 0, 1)>;
  if !gt(t.Size, 8) then {
    def : Pat<(t (zext i8:$a)), (ANDWri $a, 0xFF)>;
    def : Pat<(t (sext i8:$a)), (Of<"SXTB", w>.I $a)>;
  }
  if !gt(t.Size, 16) then {
    def : Pat<(t (zext i16:$a)), (ANDWri $a, 0xFFFF)>;
    def : Pat<(t (sext i16:$a)), (Of<"SXTH", w>.I $a)>;
  }
}
