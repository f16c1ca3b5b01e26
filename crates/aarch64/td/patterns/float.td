// Floating point, scalar and vector.

defvar FloatBinary = [["fadd", "FADD"], ["fsub", "FSUB"], ["fmul", "FMUL"], ["fdiv", "FDIV"], ["fminnum", "FMINNM"],
                      ["fmaxnum", "FMAXNM"], ["fminimum", "FMIN"], ["fmaximum", "FMAX"]];
defvar FloatUnary = [["fneg", "FNEG"], ["fabs", "FABS"], ["fsqrt", "FSQRT"], ["fceil", "FRINTP"], ["ffloor", "FRINTM"],
                     ["frint", "FRINTX"], ["fnearbyint", "FRINTI"], ["ftrunc", "FRINTZ"], ["fround", "FRINTA"],
                     ["froundeven", "FRINTN"]];
defvar ToInteger = [["fp_to_sint", "FCVTZS"], ["fp_to_uint", "FCVTZU"], ["fp_to_sint_sat", "FCVTZS"],
                    ["fp_to_uint_sat", "FCVTZU"]];
defvar FromInteger = [["sint_to_fp", "SCVTF"], ["uint_to_fp", "UCVTF"]];

def fused : PatFrags<(ops node:$a, node:$b, node:$c), [(fma node:$a, node:$b, node:$c),
                                                       (fmuladd node:$a, node:$b, node:$c)]>;
def sign_bit : Computed<"constant(reg, 1 << (lane_bits(reg) - 1))">;

multiclass FloatArithmetic<ValueType t, string shape> {
  foreach pair = FloatBinary in def : Pat<(t (!cast<SDNode>(pair[0]) t:$a, t:$b)), (For<pair[1], shape>.I $a, $b)>;
  foreach pair = FloatUnary in def : Pat<(t (!cast<SDNode>(pair[0]) t:$a)), (For<pair[1], shape>.I $a)>;
  def : Pat<(t (fabs (fsub t:$a, t:$b))), (For<"FABD", shape>.I $a, $b)>, Requires<[HasNEON]>;
  def : Pat<(t (fcopysign t:$a, t:$b)), (BLEND (t (sign_bit $a)), $b, $a)>;
}

foreach p = Precisions in {
  defvar t = p.Type;
  defm : FloatArithmetic<t, p.Name>;
  def : Pat<(t (fneg (fmul t:$a, t:$b))), (For<"FNMUL", p.Name>.I $a, $b)>;
  def : Pat<(t (fused t:$a, t:$b, t:$c)), (For<"FMADD", p.Name>.I $a, $b, $c)>;
  let FoldsShared = true in {
    def : Pat<(t (fused (fneg t:$a), t:$b, t:$c)), (For<"FMSUB", p.Name>.I $a, $b, $c)>;
    def : Pat<(t (fused t:$a, t:$b, (fneg t:$c))), (For<"FNMSUB", p.Name>.I $a, $b, $c)>;
    def : Pat<(t (fused (fneg t:$a), t:$b, (fneg t:$c))), (For<"FNMADD", p.Name>.I $a, $b, $c)>;
  }

  foreach other = !filter(other, Precisions, !ne(p, other)) in {
    defvar convert = !if(!gt(t.Size, other.Type.Size), fpextend, fpround);
    def : Pat<(t (convert other.Type:$a)), (For<"FCVT", p.Name # other.Name>.I $a)>;
  }

  foreach w = Widths in {
    defvar shape = w.Name # p.Name;
    foreach pair = ToInteger # [["lround", "FCVTAS"]] in
      def : Pat<(w.Type (!cast<SDNode>(pair[0]) t:$a)), (For<pair[1], shape>.I $a)>;
    def : Pat<(w.Type (lrint t:$a)), (For<"FCVTZS", shape>.I (t (For<"FRINTX", p.Name>.I $a)))>;
    foreach pair = [["ffloor", "FCVTMS"], ["fceil", "FCVTPS"], ["fround", "FCVTAS"]] in
      def : Pat<(w.Type (fp_to_sint (t (!cast<SDNode>(pair[0]) t:$a)))), (For<pair[1], shape>.I $a)>;
    foreach pair = FromInteger in
      def : Pat<(t (!cast<SDNode>(pair[0]) w.Type:$a)), (For<pair[1], p.Name # w.Name>.I $a)>;
  }
}

foreach pair = [[f16, i16], [f32, i32]] in {
  def : Pat<(pair[0] (bitconvert pair[1]:$a)), (FMOV_SW $a)>;
  def : Pat<(pair[1] (bitconvert pair[0]:$a)), (FMOV_WS $a)>;
}
foreach t = [f64] # ShortVectors in {
  def : Pat<(t (bitconvert i64:$a)), (FMOV_DX $a)>;
  def : Pat<(i64 (bitconvert t:$a)), (FMOV_XD $a)>;
}

foreach a = FloatVectors in {
  defvar t = a.Float;
  defvar n = a.Name;
  defm : FloatArithmetic<t, n>;
  def : Pat<(t (fused t:$a, t:$b, t:$c)), (For<"FMLA", n>.I $c, $a, $b)>;
  let FoldsShared = true in def : Pat<(t (fused (fneg t:$a), t:$b, t:$c)), (For<"FMLS", n>.I $c, $a, $b)>;
  if !gt(a.Log, 1) then
    let FoldsShared = true in {
      def : Pat<(t (fmul t:$a, (splat t.ElementType:$b))), (For<"FMULl", n>.I $a, $b, 0)>;
      def : Pat<(t (fused t:$a, (splat t.ElementType:$b), t:$c)), (For<"FMLAl", n>.I $c, $a, $b, 0)>;
    }
  foreach pair = ToInteger in def : Pat<(a.Type (!cast<SDNode>(pair[0]) t:$a)), (For<pair[1], n>.I $a)>;
  foreach pair = FromInteger in def : Pat<(t (!cast<SDNode>(pair[0]) a.Type:$a)), (For<pair[1], n>.I $a)>;

  // Each unordered predicate is the opposite of an ordered one.
  defvar greater = For<"FCMGT", n>.I;
  defvar atLeast = For<"FCMGE", n>.I;
  defvar either = For<"ORR", a.Bytes>.I;
  defvar ordered = [(For<"FCMEQ", n>.I $a, $b), (greater $a, $b), (atLeast $a, $b), (greater $b, $a), (atLeast $b, $a),
                    (either (t (greater $a, $b)), (t (greater $b, $a))),
                    (either (t (atLeast $a, $b)), (t (greater $b, $a)))];
  foreach index = !range(ordered) in {
    def : Pat<(a.Type (fcmp t:$a, t:$b, [FCMP_OEQ, FCMP_OGT, FCMP_OGE, FCMP_OLT, FCMP_OLE, FCMP_ONE, FCMP_ORD][index])),
              ordered[index]>;
    def : Pat<(a.Type (fcmp t:$a, t:$b, [FCMP_UNE, FCMP_ULE, FCMP_ULT, FCMP_UGE, FCMP_UGT, FCMP_UEQ, FCMP_UNO][index])),
              (For<"MVN", a.Bytes>.I (t ordered[index]))>;
  }
}

foreach a = [A4H, A2S] in {
  defvar wide = !cast<Vector>(Wider<a>.A).Float;
  defvar whole = !if(!eq(a, A4H), A8H, A4S);
  def : Pat<(wide (fpextend a.Float:$a)), (For<"FCVTL", a.Name>.I $a)>;
  def : Pat<(wide (fpextend (a.Float (high_half whole.Float:$a)))), (For<"FCVTL", whole.Name>.I $a)>;
  def : Pat<(a.Float (fpround wide:$a)), (For<"FCVTN", a.Name>.I $a)>;
  def : Pat<(whole.Float (concat_vectors a.Float:$a, (fpround wide:$b))), (For<"FCVTN", whole.Name>.I $a, $b)>;
}

foreach a = [A2S, A4S, A2D] in
  foreach pair = [["fmin", "FMINNMV"], ["fmax", "FMAXNMV"], ["fminimum", "FMINV"], ["fmaximum", "FMAXV"]] in
    def : Pat<(!cast<SDNode>("vecreduce_" # pair[0]) a.Float:$a), (For<pair[1], a.Name>.I $a)>;
def : Pat<(vecreduce_fadd v2f32:$a), (FADDV_2S $a)>;
def : Pat<(vecreduce_fadd v2f64:$a), (FADDV_2D $a)>;
def : Pat<(vecreduce_fadd v4f32:$a), (FADDV_2S (v4f32 (FADDP_4S $a, $a)))>;
