// Shifts, rotations, bit counts and the BMI extensions.

// A count of which only the low `size` bits matter, without the masks and casts that leave those as they are.
class LowBits<ValueType type, int size> { Matcher C = !cast<Matcher>("low" # size # "_of_" # type); }
class CountOf<ValueType type> : LowBits<type, !if(!eq(type, i64), 6, 5)>;

def widening : Node<[G_ZEXT, G_SEXT, G_ANYEXT]>;

foreach size = [5, 6] in {
  foreach t = Sized in
    def "low"#size#"_of_"#t : Matcher<t, (ops GR8:$n), "low(value, " # size # ") == low(n, " # size # ")", [], 0>;
  foreach t = Sized in {
    defvar own = LowBits<t, size>.C;
    let Hint = "s.func.has_one_use(reg)" in {
      def : Case<own, (t (and own:$x, ImmWhere<t, "!imm & low_ones(" # size # ") == 0">:$k)), ["x.n"]>;
      foreach from = !filter(from, Sized, !ne(from, t)) in {
        defvar cast = !if(!lt(from.Size, t.Size), widening, trunc);
        def : Case<own, (t (cast LowBits<from, size>.C:$x)), ["x.n"]>;
      }
    }
    // A constant is left to the forms with an immediate.
    let Hint = "s.func.signed_of(reg).is_none()" in def : Case<own, (t t:$x), ["x"]>;
  }
}

def low_six_bits : Computed<"imm & 63">;

multiclass Shifts<SDNode node, string name, list<ValueType> types> {
  foreach t = types in {
    defvar count = CountOf<t>.C;
    // Only bits that move down come from beyond a narrow value.
    defvar width = !if(!and(!eq(name, "SHL"), !lt(t.Size, 32)), i32, t);
    def : Pat<(t (node t:$a, count:$n)), (Exact<name, width, "rc">.I $a, count:$n)>;
    def : Pat<(t (node t:$a, (t imm:$k))), (Exact<name, width, "ri">.I $a, (t (low_six_bits imm:$k)))>;
  }
}

defm : Shifts<shl, "SHL", Sized>;
defm : Shifts<srl, "SHR", Sized>;
defm : Shifts<sra, "SAR", Sized>;
defm : Shifts<rotl, "ROL", Sized>;
defm : Shifts<rotr, "ROR", Sized>;

def high_bit : ImmWhere<i64, "is_power_of_two(imm) && imm >> 31 != 0", bit_number>;
def all_but_high_bit : ImmWhere<i64, "is_power_of_two(!imm) && !imm >> 31 != 0", Computed<"trailing_zeros(!imm)">>;

def : Pat<(i64 (or i64:$a, high_bit:$k)), (BTS64ri $a, high_bit:$k)>;
def : Pat<(i64 (xor i64:$a, high_bit:$k)), (BTC64ri $a, high_bit:$k)>;
def : Pat<(i64 (and i64:$a, all_but_high_bit:$k)), (BTR64ri $a, all_but_high_bit:$k)>;

def : Pat<(i16 (bswap i16:$a)), (ROL16ri $a, (i16 8))>;

foreach t = Long in {
  defvar count = CountOf<t>.C;
  defvar top = !sub(t.Size, 1);
  def : Pat<(t (shl t:$a, (t 1))), (Exact<"ADD", t, "rr">.I $a, $a)>;
  def : Pat<(t (fshl t:$high, t:$low, (t imm:$k))), (Exact<"SHLD", t, "ri">.I $high, $low, (t (low_six_bits imm:$k)))>;
  def : Pat<(t (fshr t:$high, t:$low, (t imm:$k))), (Exact<"SHRD", t, "ri">.I $low, $high, (t (low_six_bits imm:$k)))>;
  def : Pat<(t (fshl t:$high, t:$low, count:$n)), (Exact<"SHLD", t, "rc">.I $high, $low, count:$n)>;
  def : Pat<(t (fshr t:$high, t:$low, count:$n)), (Exact<"SHRD", t, "rc">.I $low, $high, count:$n)>;
  def : Pat<(t (or t:$a, (shl 1, count:$n))), (Exact<"BTS", t, "rr">.I $a, count:$n)>;
  def : Pat<(t (xor t:$a, (shl 1, count:$n))), (Exact<"BTC", t, "rr">.I $a, count:$n)>;
  def : Pat<(t (and t:$a, (not (shl 1, count:$n)))), (Exact<"BTR", t, "rr">.I $a, count:$n)>;
  def : Pat<(t (bswap t:$a)), (Exact<"BSWAP", t>.I $a)>;

  // `bsr` gives the place of the highest bit, which is the count of leading zeros with every bit flipped.
  def : Pat<(t (cttz_zero_undef t:$a)), (Exact<"TZCNT", t>.I $a)>;
  def : Pat<(t (cttz t:$a)), (Exact<"TZCNT", t, "_OR">.I (t (MOV32ri (i32 t.Size))), $a)>;
  def : Pat<(t (ctlz_zero_undef t:$a)), (XOR32ri (t (Exact<"BSR", t>.I $a)), (i32 top))>;
  def : Pat<(t (xor (ctlz_zero_undef t:$a), top)), (Exact<"BSR", t>.I $a)>;
  def : Pat<(t (ctlz t:$a)),
            (XOR32ri (t (Exact<"BSR", t, "_OR">.I (t (MOV32ri (i32 !add(t.Size, top)))), $a)), (i32 top))>;

  let AddedComplexity = 1 in {
    let Predicates = [HasPOPCNT] in def : Pat<(t (ctpop t:$a)), (Exact<"POPCNT", t>.I $a)>;
    let Predicates = [HasLZCNT] in {
      def : Pat<(t (ctlz t:$a)), (Exact<"LZCNT", t>.I $a)>;
      def : Pat<(t (ctlz_zero_undef t:$a)), (Exact<"LZCNT", t>.I $a)>;
    }
    let Predicates = [HasBMI] in {
      def : Pat<(t (cttz t:$a)), (Exact<"TZCNT", t, "_BMI">.I $a)>;
      def : Pat<(t (and (not t:$a), t:$b)), (Exact<"ANDN", t>.I $a, $b)>;
      def : Pat<(t (and (add t:$a, -1), t:$a)), (Exact<"BLSR", t>.I $a)>;
      def : Pat<(t (xor (add t:$a, -1), t:$a)), (Exact<"BLSMSK", t>.I $a)>;
      def : Pat<(t (and (ineg t:$a), t:$a)), (Exact<"BLSI", t>.I $a)>;
    }
    let Predicates = [HasBMI2] in {
      def : Pat<(t (shl t:$a, count:$n)), (Exact<"SHLX", t>.I $a, count:$n)>;
      def : Pat<(t (srl t:$a, count:$n)), (Exact<"SHRX", t>.I $a, count:$n)>;
      def : Pat<(t (sra t:$a, count:$n)), (Exact<"SARX", t>.I $a, count:$n)>;
      // `bzhi` reads eight bits of its count, so a mask on the count has to stay.
      let AddedComplexity = 8, FoldsShared = true in {
        def : Pat<(t (and t:$a, (not (shl -1, t:$n)))), (Exact<"BZHI", t>.I $a, $n)>;
        def : Pat<(t (and t:$a, (add (shl 1, t:$n), -1))), (Exact<"BZHI", t>.I $a, $n)>;
      }
    }
  }
}
