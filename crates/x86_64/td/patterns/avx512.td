// Operations that are one instruction of AVX-512. src/legality.rs says which of them a processor has.

class Widened<string name, int size = 512> { Instruction I = !cast<Instruction>("V" # name # Evex<size>.Suffix); }

foreach t = Vectors512 in {
  def : Pat<(t (any_load addr:$p)), (VMOVUPSZm addr:$p)>;
  def : Pat<(any_store t:$x, addr:$p), (VMOVUPS_STOREZ addr:$p, $x)>;
  let AddedComplexity = 100 in {
    def : Pat<(t (streaming_load addr:$p)), (VMOVNTDQAZ addr:$p)>;
    def : Pat<(streaming_store t:$x, addr:$p), (VMOVNTDQZ addr:$p, $x)>;
  }
  defvar half = !cast<ValueType>("v" # !div(t.nElem, 2) # t.ElementType);
  def : Pat<(t (concat_vectors half:$low, half:$high)), (VINSERTF64X4Z $low, $high, (i32 1))>;
}

multiclass EvexLanes<SDNode node, string name, list<ValueType> types> {
  foreach t = types in def : Pat<(t (node t:$a, t:$b)), (Widened<name # LaneLetter<t>.Letter, t.Size>.I $a, $b)>;
}

defvar Short512 = [v64i8, v32i16];
defvar ShorterQuads = [v2i64, v4i64];
defvar LongLanes = [v4i32, v2i64, v8i32, v4i64, v16i32, v8i64];

defm : EvexLanes<add, "PADD", Integers512>;
defm : EvexLanes<sub, "PSUB", Integers512>;
defm : EvexLanes<mul, "PMULL", !tail(Integers512) # ShorterQuads>;
defm : EvexLanes<mulhs, "PMULH", [v32i16]>;
defm : EvexLanes<mulhu, "PMULHU", [v32i16]>;
defm : EvexLanes<saddsat, "PADDS", Short512>;
defm : EvexLanes<uaddsat, "PADDUS", Short512>;
defm : EvexLanes<ssubsat, "PSUBS", Short512>;
defm : EvexLanes<usubsat, "PSUBUS", Short512>;
defm : EvexLanes<smin, "PMINS", Integers512 # ShorterQuads>;
defm : EvexLanes<smax, "PMAXS", Integers512 # ShorterQuads>;
defm : EvexLanes<umin, "PMINU", Integers512 # ShorterQuads>;
defm : EvexLanes<umax, "PMAXU", Integers512 # ShorterQuads>;
defm : EvexLanes<rotl, "PROLV", LongLanes>;
defm : EvexLanes<rotr, "PRORV", LongLanes>;

foreach t = Integers512 in {
  // The letter matters only to a mask.
  defvar letter = !if(!eq(t, v16i32), "D", "Q");
  def : Pat<(t (and t:$a, t:$b)), (Widened<"PAND" # letter>.I $a, $b)>;
  def : Pat<(t (or t:$a, t:$b)), (Widened<"POR" # letter>.I $a, $b)>;
  def : Pat<(t (xor t:$a, t:$b)), (Widened<"PXOR" # letter>.I $a, $b)>;
  def : Pat<(t (and (vnot t:$a), t:$b)), (Widened<"PANDN" # letter>.I $a, $b)>;
}

foreach t = Integers512 # ShorterQuads in
  def : Pat<(t (abs t:$a)), (Widened<"PABS" # LaneLetter<t>.Letter, t.Size>.I $a)>;
foreach t = Integers128 # Integers256 # Integers512 in
  def : Pat<(t (ctpop t:$a)), (Widened<"POPCNT" # LaneLetter<t>.Letter, t.Size>.I $a)>;
foreach t = LongLanes in def : Pat<(t (ctlz t:$a)), (Widened<"PLZCNT" # LaneLetter<t>.Letter, t.Size>.I $a)>;

// Two or three logical operations at once. Their table is what they give for these three inputs.
defvar Inputs = [0xF0, 0xCC, 0xAA];
defvar Logic = [and, or, xor];
class Table<int operation, int x, int y> {
  int Value = !cond(!eq(operation, 0): !and(x, y), !eq(operation, 1): !or(x, y), true: !xor(x, y));
}

foreach t = Integers128 # Integers256 # Integers512 in
  let Predicates = !if(!eq(t.Size, 512), []<Predicate>, [HasAVX512VL]) in {
  defvar ternary = Widened<"PTERNLOG" # !if(!eq(t.ElementType, i32), "D", "Q"), t.Size>.I;
  def : Pat<(t (vnot t:$a)), (ternary $a, $a, $a, (i32 0x0F))>;
  foreach outer = !range(Logic) in {
    defvar last = Logic[outer];
    def : Pat<(t (vnot (last t:$a, t:$b))),
              (ternary $a, $b, $b, (i32 !xor(Table<outer, Inputs[0], Inputs[1]>.Value, 0xFF)))>;
    def : Pat<(t (last (and (vnot t:$b), t:$a), t:$c)),
              (ternary $a, $b, $c, (i32 Table<outer, !and(Inputs[0], !xor(Inputs[1], 0xFF)), Inputs[2]>.Value))>;
    foreach inner = !range(Logic) in {
      defvar first = Logic[inner];
      def : Pat<(t (last (first t:$a, t:$b), t:$c)),
                (ternary $a, $b, $c, (i32 Table<outer, Table<inner, Inputs[0], Inputs[1]>.Value, Inputs[2]>.Value))>;
    }
  }
  // The bits of `b` where `a` has ones, and of `c` elsewhere.
  def : Pat<(t (xor (and (xor t:$b, t:$c), t:$a), t:$c)), (ternary $a, $b, $c, (i32 0xCA))>;
}

foreach pair = [[v16i8, v16i16], [v8i16, v8i32], [v4i32, v4i64]] in {
  defvar narrow = pair[0];
  defvar wide = pair[1];
  def : Pat<(narrow (trunc wide:$a)),
            (Widened<"PMOV" # LaneLetter<wide>.Letter # LaneLetter<narrow>.Letter, 256>.I $a)>;
}

foreach pair = [[v32i8, v32i16], [v16i8, v16i32], [v16i16, v16i32], [v8i16, v8i64], [v8i32, v8i64]] in {
  defvar narrow = pair[0];
  defvar wide = pair[1];
  defvar growing = LaneLetter<narrow>.Letter # LaneLetter<wide>.Letter;
  def : Pat<(wide (zext narrow:$a)), (Widened<"PMOVZX" # growing>.I $a)>;
  def : Pat<(wide (anyext narrow:$a)), (Widened<"PMOVZX" # growing>.I $a)>;
  def : Pat<(wide (sext narrow:$a)), (Widened<"PMOVSX" # growing>.I $a)>;
  def : Pat<(narrow (trunc wide:$a)), (Widened<"PMOV" # LaneLetter<wide>.Letter # LaneLetter<narrow>.Letter>.I $a)>;
}

foreach t = [v16f32, v8f64] in {
  defvar p = !if(!eq(t, v16f32), "PS", "PD");
  def : Pat<(t (fadd t:$a, t:$b)), (Widened<"ADD" # p>.I $a, $b)>;
  def : Pat<(t (fsub t:$a, t:$b)), (Widened<"SUB" # p>.I $a, $b)>;
  def : Pat<(t (fmul t:$a, t:$b)), (Widened<"MUL" # p>.I $a, $b)>;
  def : Pat<(t (fdiv t:$a, t:$b)), (Widened<"DIV" # p>.I $a, $b)>;
  def : Pat<(t (fsqrt t:$a)), (Widened<"SQRT" # p>.I $a)>;
  def : Pat<(t (fneg t:$a)), (VPXORQZ $a, (t (sign_bits $a)))>;
  def : Pat<(t (fabs t:$a)), (VPANDQZ $a, (t (magnitude_bits $a)))>;
  def : Pat<(t (fcopysign t:$a, t:$b)),
            (VPORQZ (t (VPANDQZ $a, (t (magnitude_bits $a)))), (t (VPANDQZ $b, (t (sign_bits $b)))))>;
  def : Pat<(t (fma t:$a, t:$b, t:$c)), (Widened<"FMADD231" # p>.I $c, $a, $b)>;
  def : Pat<(t (fmuladd t:$a, t:$b, t:$c)), (Widened<"FMADD231" # p>.I $c, $a, $b)>;
  foreach r = Roundings in def : Pat<(t (r.Node t:$a)), (Widened<"RNDSCALE" # p>.I $a, (i32 r.Mode))>;
}

// AVX has the shorter conversions between floats and signed 32-bit lanes.
foreach pair = [[v4f32, v4i32], [v8f32, v8i32], [v16f32, v16i32], [v4f64, v4i32], [v8f64, v8i32], [v2f64, v2i64],
                [v4f64, v4i64], [v8f64, v8i64], [v4f32, v4i64], [v8f32, v8i64]] in {
  defvar floats = pair[0];
  defvar integers = pair[1];
  defvar size = !if(!gt(floats.Size, integers.Size), floats.Size, integers.Size);
  defvar p = !if(!eq(floats.ElementType, f32), "PS", "PD");
  defvar q = !if(!eq(integers.ElementType, i32), "DQ", "QQ");
  def : Pat<(floats (uint_to_fp integers:$a)), (Widened<"CVTU" # q # "2" # p, size>.I $a)>;
  def : Pat<(integers (fp_to_uint floats:$a)), (Widened<"CVTT" # p # "2U" # q, size>.I $a)>;
  if !or(!eq(size, 512), !eq(q, "QQ")) then {
    def : Pat<(floats (sint_to_fp integers:$a)), (Widened<"CVT" # q # "2" # p, size>.I $a)>;
    def : Pat<(integers (fp_to_sint floats:$a)), (Widened<"CVTT" # p # "2" # q, size>.I $a)>;
  }
}

foreach t = [f32, f64] in
  foreach i = Long in {
    defvar letters = !if(!eq(t, f32), "SS", "SD");
    def : Pat<(t (uint_to_fp i:$a)), (Widened<"CVTUSI2" # letters # i.Size>.I (t (ZEROS)), $a)>;
    def : Pat<(i (fp_to_uint t:$a)), (Widened<"CVTT" # letters # "2USI" # i.Size>.I $a)>;
  }

def : Pat<(v8f64 (fpextend v8f32:$a)), (VCVTPS2PDZ $a)>;
def : Pat<(v8f32 (fpround v8f64:$a)), (VCVTPD2PSZ $a)>;
