// Integer constants, sums and products.

def as_bits : Computed<"imm & low_ones(lane_bits(reg))">;
foreach t = [i1, i8, i16, i32] in def : Pat<(t imm:$k), (MOVi32 (as_bits $k))>;
def : Pat<(i64 imm:$k), (MOVi64 (as_imm $k))>;

// A constant that takes two instructions to add, and at least as many to make.
def upper_twelve : Computed<"abs(imm) & !0xFFF">;
def lower_twelve : Computed<"abs(imm) & 0xFFF">;

// Factors that have the form (2^n + 1) * 2^m, 2^n - 1 and 1 - 2^n.
def odd_log : Computed<"trailing_zeros((imm >> trailing_zeros(imm)) - 1)">;
def even_log : Computed<"trailing_zeros(imm)">;
def log_above : Computed<"trailing_zeros(imm + 1)">;
def log_of_complement : Computed<"trailing_zeros(1 - imm)">;

foreach w = Widths in {
  defvar t = w.Type;
  defvar o = Operands<w>;

  foreach pair = [["ADD", "SUB"], ["SUB", "ADD"]] in {
    defvar operation = !cast<SDNode>(!tolower(pair[0]));
    def : Pat<(t (operation t:$a, t:$b)), (Of<pair[0], w, "rr">.I $a, $b)>;
    def : Pat<(t (operation t:$a, o.Shifted:$b)), (Of<pair[0], w, "rs">.I $a, o.Shifted:$b)>;
    def : Pat<(t (operation t:$a, o.Extended:$b)), (Of<pair[0], w, "rx">.I $a, o.Extended:$b)>;
    let AddedComplexity = 8 in {
      def : Pat<(t (operation t:$a, o.Arithmetic:$k)), (Of<pair[0], w, "ri">.I $a, (as_imm $k))>;
      def : Pat<(t (operation t:$a, o.NegatedArithmetic:$k)), (Of<pair[1], w, "ri">.I $a, (negated $k))>;
    }
    foreach sign = [0, 1] in {
      defvar step = Of<pair[sign], w, "ri">.I;
      defvar split = ImmWhere<t, "between(" # !if(sign, "-imm", "imm") # ", 1 << 16, low_ones(24))">;
      def : Pat<(t (operation t:$a, split:$k)), (step (t (step $a, (upper_twelve $k))), (lower_twelve $k))>;
    }
  }

  def : Pat<(t (ineg t:$a)), (Of<"NEG", w, "r">.I $a)>;
  def : Pat<(t (ineg o.Shifted:$a)), (Of<"NEG", w, "s">.I o.Shifted:$a)>;
  def : Pat<(t (abs t:$a)), (SEQUENCE_VALUE (Of<"CMP", w, "ri">.I $a, 0), (t (Of<"CNEG", w>.I $a, 4)))>;

  def : Pat<(t (mul t:$a, t:$b)), (Of<"MUL", w, "rr">.I $a, $b)>;
  def : Pat<(t (ineg (mul t:$a, t:$b))), (Of<"MNEG", w, "rr">.I $a, $b)>;
  let AddedComplexity = 3 in {
    def : Pat<(t (add (mul t:$a, t:$b), t:$c)), (Of<"MADD", w>.I $a, $b, $c)>;
    def : Pat<(t (sub t:$c, (mul t:$a, t:$b))), (Of<"MSUB", w>.I $a, $b, $c)>;
  }
  def : Pat<(t (sdiv t:$a, t:$b)), (Of<"SDIV", w, "rr">.I $a, $b)>;
  def : Pat<(t (udiv t:$a, t:$b)), (Of<"UDIV", w, "rr">.I $a, $b)>;

  defvar addShifted = Of<"ADD", w, "rs">.I;
  defvar shift = Of<"LSL", w, "ri">.I;
  let AddedComplexity = 8 in {
    def : Pat<(t (mul t:$a, ImmWhere<t, "imm > 0 && is_power_of_two(imm)">:$k)), (shift $a, (even_log $k))>;
    def : Pat<(t (mul t:$a, ImmWhere<t, "imm > 2 && is_power_of_two(imm - 1)">:$k)),
              (addShifted $a, $a, 0, (odd_log $k))>;
    def : Pat<(t (mul t:$a, ImmWhere<t, "between(imm, -0x3FFFFFFF, -1) && is_power_of_two(1 - imm)">:$k)),
              (Of<"SUB", w, "rs">.I $a, $a, 0, (log_of_complement $k))>;
  }
  def : Pat<(t (mul t:$a, ImmWhere<t, "imm > 0 && count_ones(imm) == 2">:$k)),
            (shift (t (addShifted $a, $a, 0, (odd_log $k))), (even_log $k))>;
  def : Pat<(t (mul t:$a, ImmWhere<t, "between(imm, 1, 0x7FFFFFFE) && is_power_of_two(imm + 1)">:$k)),
            (Of<"SUB", w, "rr">.I (t (shift $a, (log_above $k))), $a)>;
}

def : Pat<(i64 (mulhs i64:$a, i64:$b)), (SMULH $a, $b)>;
def : Pat<(i64 (mulhu i64:$a, i64:$b)), (UMULH $a, $b)>;

// Products of 32-bit values.
foreach sign = ["S", "U"] in {
  defvar factor = !if(!eq(sign, "S"), sword, zword);
  def : Pat<(i64 (mul factor:$a, factor:$b)), (!cast<Instruction>(sign # "MULL") factor:$a, factor:$b)>;
  let AddedComplexity = 2 in {
    def : Pat<(i64 (add (mul factor:$a, factor:$b), i64:$c)),
              (!cast<Instruction>(sign # "MADDL") factor:$a, factor:$b, $c)>;
    def : Pat<(i64 (sub i64:$c, (mul factor:$a, factor:$b))),
              (!cast<Instruction>(sign # "MSUBL") factor:$a, factor:$b, $c)>;
  }
}
