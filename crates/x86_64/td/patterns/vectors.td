// Vector loads and stores, and the operations on integer lanes that are one instruction. src/legality.rs says which
// of them a processor has, and src/lower/ builds the rest.

foreach t = [f128] # Vectors128 # Vectors256 in {
  def : Pat<(t (any_load addr:$p)), (!cast<Instruction>(!if(!eq(t.Size, 256), "VMOVUPSYm", "MOVUPSm")) addr:$p)>;
  def : Pat<(any_store t:$x, addr:$p), (Lanes<"MOVUPS_STORE", t>.I addr:$p, $x)>;
}

class LaneLetter<ValueType type> {
  string Letter = !substr("BWDQ", !sub(!logtwo(type.ElementType.Size), 3), 1);
}

// The instruction for lanes of `type`, such as PADDW for "PADD".
class Integer<string name, ValueType type> : Lanes<name # LaneLetter<type>.Letter, type>;

multiclass LaneWise<SDNode node, string name, list<int> widths> {
  foreach t = Integers128 # Integers256 in
    if !not(!empty(!filter(width, widths, !eq(width, t.ElementType.Size)))) then
      def : Pat<(t (node t:$a, t:$b)), (Integer<name, t>.I $a, $b)>;
}

defm : LaneWise<add, "PADD", [8, 16, 32, 64]>;
defm : LaneWise<sub, "PSUB", [8, 16, 32, 64]>;
defm : LaneWise<mul, "PMULL", [16, 32]>;
defm : LaneWise<mulhs, "PMULH", [16]>;
defm : LaneWise<mulhu, "PMULHU", [16]>;
defm : LaneWise<saddsat, "PADDS", [8, 16]>;
defm : LaneWise<uaddsat, "PADDUS", [8, 16]>;
defm : LaneWise<ssubsat, "PSUBS", [8, 16]>;
defm : LaneWise<usubsat, "PSUBUS", [8, 16]>;
defm : LaneWise<smin, "PMINS", [8, 16, 32]>;
defm : LaneWise<smax, "PMAXS", [8, 16, 32]>;
defm : LaneWise<umin, "PMINU", [8, 16, 32]>;
defm : LaneWise<umax, "PMAXU", [8, 16, 32]>;

foreach t = Integers128 # Integers256 in {
  // AVX has the 256-bit logic only for floats.
  defvar names = !if(!eq(t.Size, 256), ["ANDPS", "ORPS", "XORPS", "ANDNPS"], ["PAND", "POR", "PXOR", "PANDN"]);
  def : Pat<(t (and t:$a, t:$b)), (Lanes<names[0], t>.I $a, $b)>;
  def : Pat<(t (or t:$a, t:$b)), (Lanes<names[1], t>.I $a, $b)>;
  def : Pat<(t (xor t:$a, t:$b)), (Lanes<names[2], t>.I $a, $b)>;
  def : Pat<(t (and (vnot t:$a), t:$b)), (Lanes<names[3], t>.I $a, $b)>;
  if !lt(t.ElementType.Size, 64) then
    def : Pat<(t (abs t:$a)), (Integer<"PABS", t>.I $a)>;
}

foreach to = [v16i16, v8i32, v4i64] in {
  defvar from = !cast<ValueType>("v" # to.nElem # "i" # !div(to.ElementType.Size, 2));
  def : Pat<(to (zext from:$a)), (Integer<"PMOVZX" # LaneLetter<from>.Letter, to>.I $a)>;
  def : Pat<(to (anyext from:$a)), (Integer<"PMOVZX" # LaneLetter<from>.Letter, to>.I $a)>;
  def : Pat<(to (sext from:$a)), (Integer<"PMOVSX" # LaneLetter<from>.Letter, to>.I $a)>;
}

foreach i = !range(Vectors128) in {
  defvar half = Vectors128[i];
  def : Pat<(Vectors256[i] (concat_vectors half:$low, half:$high)), (VINSERTF128 $low, $high, (i32 1))>;
}

// Accesses that pass the caches by.
defvar streams = "is_streaming && size == value_size && ordering == NOT_ATOMIC && (size < 128 || align >= size >> 3)";
def streaming_load : LoadWhere<streams>;
def streaming_store : StoreWhere<streams>;

let AddedComplexity = 100 in {
  foreach t = Long in def : Pat<(streaming_store t:$x, addr:$p), (Exact<"MOVNTI", t>.I addr:$p, $x)>;
  foreach t = Integers128 # Integers256 in
    def : Pat<(streaming_store t:$x, addr:$p), (Lanes<"MOVNTDQ", t>.I addr:$p, $x)>;
  foreach t = FloatVectors in def : Pat<(streaming_store t:$x, addr:$p), (Floats<"MOVNT", t>.I addr:$p, $x)>;
  foreach t = Vectors128 # Vectors256 in
    def : Pat<(t (streaming_load addr:$p)), (Lanes<"MOVNTDQA", t>.I addr:$p)>,
          Requires<[!if(!eq(t.Size, 256), HasAVX2, HasSSE41)]>;
}
