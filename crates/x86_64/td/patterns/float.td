// Float arithmetic and conversions, on scalars and vectors. Loads are folded later, by src/loads.rs.

// The SSE instruction `name`, or its 256-bit form if `type` needs that.
class Lanes<string name, ValueType type> {
  Instruction I = !cast<Instruction>(!if(!eq(type.Size, 256), "V" # name # "Y", name));
}

// The same, with the suffix that says which floats `type` holds.
class Floats<string name, ValueType type>
    : Lanes<name # !if(type.isVector, "P", "S") # !if(!eq(!div(type.Size, type.nElem), 32), "S", "D"), type>;

defvar FloatVectors = [v4f32, v2f64, v8f32, v4f64];

// Constants of the operand's shape: the sign bit of each lane, and all its other bits.
def sign_bits : Computed<"vector(reg, 1 << (lane_bits(reg) - 1))">;
def magnitude_bits : Computed<"vector(reg, low_ones(lane_bits(reg) - 1))">;

class Rounding<SDNode node, int mode> {
  SDNode Node = node;
  int Mode = mode;
}

defvar Roundings = [Rounding<froundeven, 8>, Rounding<ffloor, 9>, Rounding<fceil, 10>, Rounding<ftrunc, 11>,
                    Rounding<frint, 4>, Rounding<fnearbyint, 12>];

foreach t = [f32, f64] # FloatVectors in {
  def : Pat<(t (fadd t:$a, t:$b)), (Floats<"ADD", t>.I $a, $b)>;
  def : Pat<(t (fsub t:$a, t:$b)), (Floats<"SUB", t>.I $a, $b)>;
  def : Pat<(t (fmul t:$a, t:$b)), (Floats<"MUL", t>.I $a, $b)>;
  def : Pat<(t (fdiv t:$a, t:$b)), (Floats<"DIV", t>.I $a, $b)>;
  def : Pat<(t (fneg t:$a)), (Lanes<"XORPS", t>.I $a, (t (sign_bits $a)))>;
  def : Pat<(t (fabs t:$a)), (Lanes<"ANDPS", t>.I $a, (t (magnitude_bits $a)))>;
  def : Pat<(t (fcopysign t:$a, t:$b)), (Lanes<"ORPS", t>.I (t (Lanes<"ANDPS", t>.I $a, (t (magnitude_bits $a)))),
                                                             (t (Lanes<"ANDPS", t>.I $b, (t (sign_bits $b)))))>;
  defvar fused = !if(t.isVector, "P", "S") # !if(!eq(!div(t.Size, t.nElem), 32), "S", "D") # !if(!eq(t.Size, 256), "Y",
                                                                                                 "");
  def : Pat<(t (fma t:$a, t:$b, t:$c)), (!cast<Instruction>("VFMADD231" # fused) $c, $a, $b)>;
  def : Pat<(t (fmuladd t:$a, t:$b, t:$c)), (!cast<Instruction>("VFMADD231" # fused) $c, $a, $b)>;
}

foreach t = FloatVectors in {
  def : Pat<(t (fsqrt t:$a)), (Floats<"SQRT", t>.I $a)>;
  foreach r = Roundings in def : Pat<(t (r.Node t:$a)), (Floats<"ROUND", t>.I $a, (i32 r.Mode))>;
}

// These instructions keep the upper lanes of their first operand, and so wait for it. Giving them their own input,
// or zeros, keeps them from waiting for anything else.
foreach t = [f32, f64] in {
  defvar letter = !if(!eq(t, f32), "SS", "SD");
  def : Pat<(t (fsqrt t:$a)), (Floats<"SQRT", t>.I $a, $a)>;
  foreach r = Roundings in def : Pat<(t (r.Node t:$a)), (Floats<"ROUND", t>.I $a, $a, (i32 r.Mode))>;
  foreach i = Long in {
    def : Pat<(t (sint_to_fp i:$a)), (Exact<"CVTSI2" # letter, i>.I (t (ZEROS)), $a)>;
    def : Pat<(i (fp_to_sint t:$a)), (Exact<"CVTT" # letter # "2SI", i>.I $a)>;
    def : Pat<(i (lrint t:$a)), (Exact<"CVT" # letter # "2SI", i>.I $a)>;
  }
  def : Pat<(t (any_load addr:$p)), (!cast<Instruction>("MOV" # letter # "_LOAD") addr:$p)>;
  def : Pat<(any_store t:$x, addr:$p), (!cast<Instruction>("MOV" # letter # "_STORE") addr:$p, $x)>;
}
// Cutting off the fraction need not leave the vector registers.
def : Pat<(f32 (sint_to_fp (i32 (fp_to_sint f32:$a)))), (CVTDQ2PS (v4i32 (CVTTPS2DQ $a)))>;
def : Pat<(f64 (sint_to_fp (i32 (fp_to_sint f64:$a)))), (CVTDQ2PD (v4i32 (CVTTPD2DQ $a)))>;

def : Pat<(f64 (fpextend f32:$a)), (CVTSS2SD $a, $a)>;
def : Pat<(f32 (fpround f64:$a)), (CVTSD2SS $a, $a)>;

def : Pat<(any_store (f32 fpimm:$k), addr:$p), (MOV32mi addr:$p, (i32 (as_imm $k)))>;
def : Pat<(any_store (f64 ImmWhere<f64, "imm == 0">:$k), addr:$p), (MOV64mi addr:$p, (i32 0))>;

def : Pat<(f32 (bitconvert i32:$a)), (MOVD $a)>;
def : Pat<(i32 (bitconvert f32:$a)), (MOVD_OUT $a)>;
def : Pat<(f64 (bitconvert i64:$a)), (MOVQ_IN $a)>;
def : Pat<(i64 (bitconvert f64:$a)), (MOVQ_OUT $a)>;

def : Pat<(v4f32 (sint_to_fp v4i32:$a)), (CVTDQ2PS $a)>;
def : Pat<(v8f32 (sint_to_fp v8i32:$a)), (VCVTDQ2PSY $a)>;
def : Pat<(v4f64 (sint_to_fp v4i32:$a)), (VCVTDQ2PDY $a)>;
def : Pat<(v4i32 (fp_to_sint v4f32:$a)), (CVTTPS2DQ $a)>;
def : Pat<(v8i32 (fp_to_sint v8f32:$a)), (VCVTTPS2DQY $a)>;
def : Pat<(v4i32 (fp_to_sint v4f64:$a)), (VCVTTPD2DQY $a)>;
def : Pat<(v4f64 (fpextend v4f32:$a)), (VCVTPS2PDY $a)>;
def : Pat<(v4f32 (fpround v4f64:$a)), (VCVTPD2PSY $a)>;

// `minss` and `maxss` give their second operand unless the comparison holds.
foreach t = [f32, f64] in {
  def : Pat<(t (select (i1 (fcmp t:$a, t:$b, FCMP_OLT)), t:$a, t:$b)), (Floats<"MIN", t>.I $a, $b)>;
  def : Pat<(t (select (i1 (fcmp t:$a, t:$b, FCMP_OGT)), t:$a, t:$b)), (Floats<"MAX", t>.I $a, $b)>;
  def : Pat<(t (select (i1 (fcmp t:$a, t:$b, FCMP_OLT)), t:$b, t:$a)), (Floats<"MAX", t>.I $b, $a)>;
  def : Pat<(t (select (i1 (fcmp t:$a, t:$b, FCMP_OGT)), t:$b, t:$a)), (Floats<"MIN", t>.I $b, $a)>;
}
