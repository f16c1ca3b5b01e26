// Operations on 512 bits that are one instruction. src/legality.rs says which of them a processor has.

class Widened<string name> { Instruction I = !cast<Instruction>("V" # name # "Z"); }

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

multiclass Lanewise512<SDNode node, string name, list<ValueType> types> {
  foreach t = types in def : Pat<(t (node t:$a, t:$b)), (Widened<name # LaneLetter<t>.Letter>.I $a, $b)>;
}

defvar Short512 = [v64i8, v32i16];
defvar Long512 = [v16i32, v8i64];

defm : Lanewise512<add, "PADD", Integers512>;
defm : Lanewise512<sub, "PSUB", Integers512>;
defm : Lanewise512<mul, "PMULL", !tail(Integers512)>;
defm : Lanewise512<mulhs, "PMULH", [v32i16]>;
defm : Lanewise512<mulhu, "PMULHU", [v32i16]>;
defm : Lanewise512<saddsat, "PADDS", Short512>;
defm : Lanewise512<uaddsat, "PADDUS", Short512>;
defm : Lanewise512<ssubsat, "PSUBS", Short512>;
defm : Lanewise512<usubsat, "PSUBUS", Short512>;
defm : Lanewise512<smin, "PMINS", Integers512>;
defm : Lanewise512<smax, "PMAXS", Integers512>;
defm : Lanewise512<umin, "PMINU", Integers512>;
defm : Lanewise512<umax, "PMAXU", Integers512>;
defm : Lanewise512<shl, "PSLLV", !tail(Integers512)>;
defm : Lanewise512<srl, "PSRLV", !tail(Integers512)>;
defm : Lanewise512<sra, "PSRAV", !tail(Integers512)>;
defm : Lanewise512<rotl, "PROLV", Long512>;
defm : Lanewise512<rotr, "PRORV", Long512>;

foreach t = Integers512 in {
  defvar letter = LaneLetter<t>.Letter;
  def : Pat<(t (and t:$a, t:$b)), (VPANDQZ $a, $b)>;
  def : Pat<(t (or t:$a, t:$b)), (VPORQZ $a, $b)>;
  def : Pat<(t (xor t:$a, t:$b)), (VPXORQZ $a, $b)>;
  def : Pat<(t (and (vnot t:$a), t:$b)), (VPANDNQZ $a, $b)>;
  def : Pat<(t (abs t:$a)), (Widened<"PABS" # letter>.I $a)>;
  def : Pat<(t (ctpop t:$a)), (Widened<"POPCNT" # letter>.I $a)>;
  if !ge(t.ElementType.Size, 32) then def : Pat<(t (ctlz t:$a)), (Widened<"PLZCNT" # letter>.I $a)>;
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

def : Pat<(v16f32 (sint_to_fp v16i32:$a)), (VCVTDQ2PSZ $a)>;
def : Pat<(v8f64 (sint_to_fp v8i32:$a)), (VCVTDQ2PDZ $a)>;
def : Pat<(v16i32 (fp_to_sint v16f32:$a)), (VCVTTPS2DQZ $a)>;
def : Pat<(v8i32 (fp_to_sint v8f64:$a)), (VCVTTPD2DQZ $a)>;
def : Pat<(v8f64 (fpextend v8f32:$a)), (VCVTPS2PDZ $a)>;
def : Pat<(v8f32 (fpround v8f64:$a)), (VCVTPD2PSZ $a)>;
