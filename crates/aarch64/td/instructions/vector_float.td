// NEON floating point. Each word is the one for single precision, from which half precision differs in a way of its own.

class FloatWord<int word, Arrangement a, int halfChange> {
  int Word = !xor(!or(word, a.Q), Nth<[0, halfChange, 0, 0x400000], a.Log>.N);
}

multiclass FloatSame<int word, list<Arrangement> shapes = FloatVectors, string formula = "", bit accumulates = false> {
  foreach a = shapes in
    def _#a.Name : Neon<NAME, FloatWord<word, a, 0x60C000>.Word, "$Rn, $Rm", a.Reg, (ins a.Reg:$Rn, a.Reg:$Rm),
                        accumulates>, MayRaise, Means<EachLane<a.Bits, formula, ["Rn", "Rm"], accumulates>.M>;
}

class FloatOneInput<Row row, Arrangement a, string more = "">
    : Neon<row.Name, FloatWord<row.Word, a, 0x580000>.Word, "$Rn" # more, a.Reg, (ins a.Reg:$Rn)> {
  let Meaning = EachLane<a.Bits, row.Formula, ["Rn"]>.M;
  let mayRaiseFPException = !and(!ne(row.Name, "FABS"), !ne(row.Name, "FNEG"));
}

foreach row = [Row<"fadd", 0x0E20D400, "fadd(a, b)">, Row<"fsub", 0x0EA0D400, "fsub(a, b)">,
               Row<"fmul", 0x2E20DC00, "fmul(a, b)">, Row<"fdiv", 0x2E20FC00, "fdiv(a, b)">,
               Row<"fmax", 0x0E20F400, "maximum(a, b)">, Row<"fmin", 0x0EA0F400, "minimum(a, b)">,
               Row<"fmaxnm", 0x0E20C400, "maximum_number(a, b)">, Row<"fminnm", 0x0EA0C400, "minimum_number(a, b)">,
               Row<"fmaxp", 0x2E20F400>, Row<"fminp", 0x2EA0F400>, Row<"fmaxnmp", 0x2E20C400>,
               Row<"fminnmp", 0x2EA0C400>] in
  defm row.Name : FloatSame<row.Word, FloatVectors, row.Formula>;
foreach a = FloatVectors in let Meaning = Neighbours<a, "fadd(a, b)">.M in
  defm FADDP : FloatSame<0x2E20D400, [a]>;
foreach row = [Row<"fmulx", 0x0E20DC00>, Row<"frecps", 0x0E20FC00>, Row<"frsqrts", 0x0EA0FC00>,
               Row<"fcmeq", 0x0E20E400, "all(fequal(a, b), a)">,
               Row<"fcmge", 0x2E20E400, "all(fless(b, a) || fequal(a, b), a)">,
               Row<"fcmgt", 0x2EA0E400, "all(fless(b, a), a)">, Row<"facge", 0x2E20EC00>, Row<"facgt", 0x2EA0EC00>] in
  defm row.Name : FloatSame<row.Word, WithFloatScalars, row.Formula>;
defm FABD : FloatSame<0x2EA0D400, WithFloatScalars, "fabs(fsub(a, b))">;
defm FMLA : FloatSame<0x0E20CC00, FloatVectors, "fma(a, b, d)", true>;
defm FMLS : FloatSame<0x0EA0CC00, FloatVectors, "fma(fneg(a), b, d)", true>;

foreach a = FloatVectors in
  foreach row = [Row<"fabs", 0x0EA0F800, "fabs(a)">, Row<"fneg", 0x2EA0F800, "fneg(a)">,
                 Row<"fsqrt", 0x2EA1F800, "fsqrt(a)">, Row<"frintn", 0x0E218800, "fround(a, NEAREST)">,
                 Row<"frintm", 0x0E219800, "fround(a, DOWN)">, Row<"frintp", 0x0EA18800, "fround(a, UP)">,
                 Row<"frintz", 0x0EA19800, "fround(a, TO_ZERO)">, Row<"frinta", 0x2E218800, "fround(a, AWAY)">,
                 Row<"frintx", 0x2E219800, "fround(a, NEAREST)">, Row<"frinti", 0x2EA19800, "fround(a, NEAREST)">] in
    def row.Name#_#a.Name : FloatOneInput<row, a>;

foreach a = WithFloatScalars in {
  foreach row = [Row<"fcvtns", 0x0E21A800>, Row<"fcvtms", 0x0E21B800>, Row<"fcvtas", 0x0E21C800>,
                 Row<"fcvtps", 0x0EA1A800>, Row<"fcvtzs", 0x0EA1B800, "signed_integer(a, TO_ZERO, width(a))">,
                 Row<"fcvtnu", 0x2E21A800>, Row<"fcvtmu", 0x2E21B800>, Row<"fcvtau", 0x2E21C800>,
                 Row<"fcvtpu", 0x2EA1A800>, Row<"fcvtzu", 0x2EA1B800, "unsigned_integer(a, TO_ZERO, width(a))">,
                 Row<"scvtf", 0x0E21D800, "from_signed(a, width(a))">,
                 Row<"ucvtf", 0x2E21D800, "from_unsigned(a, width(a))">, Row<"frecpe", 0x0EA1D800>,
                 Row<"frsqrte", 0x2EA1D800>] in
    def row.Name#_#a.Name : FloatOneInput<row, a>;
  foreach row = [Row<"fcmgt", 0x0EA0C800>, Row<"fcmeq", 0x0EA0D800>, Row<"fcmlt", 0x0EA0E800>,
                 Row<"fcmge", 0x2EA0C800>, Row<"fcmle", 0x2EA0D800>] in
    def row.Name#z_#a.Name : FloatOneInput<row, a, ", #0.0">;

  defvar size = [0, 0, 0x800000, 0xC00000][a.Log];
  defvar factor = "factor = lane(Rm, " # a.Bits # ", lane); ";
  def FMULl_#a.Name : ByLane<"FMUL", !or(0x0F009000, a.Q, size), a, a.Reg, false>, MayRaise,
                      Means<factor # EachLane<a.Bits, "fmul(a, factor)", ["Rn"]>.M>;
  foreach row = [Row<"fmla", 0x0F001000, "fma(a, factor, d)">, Row<"fmls", 0x0F005000, "fma(fneg(a), factor, d)">] in
    def row.Name#l_#a.Name : ByLane<row.Name, !or(row.Word, a.Q, size), a, a.Reg, true>, MayRaise,
                             Means<factor # EachLane<a.Bits, row.Formula, ["Rn"], true>.M>;

  // To and from fixed point.
  foreach row = [Row<"scvtf", 0x0F00E400>, Row<"ucvtf", 0x2F00E400>, Row<"fcvtzs", 0x0F00FC00>,
                 Row<"fcvtzu", 0x2F00FC00>] in
    def row.Name#i_#a.Name
        : Shift<row.Name, row.Word, a, a.Reg, a.Reg, RightShift<16, !add(a.Log, 3)>, false>, MayRaise;
}

foreach a = [AH, AS, AD] in def FRECPX_#a.Name : FloatOneInput<Row<"frecpx", 0x0EA1F800>, a>;
def FCVTXN_S : Neon<"FCVTXN", 0x7E616800, "$Rn", FPR32, (ins FPR64:$Rn)>, MayRaise;
foreach a = [A2S, A4S] in {
  foreach row = [Row<"urecpe", 0x0EA1C800>, Row<"ursqrte", 0x2EA1C800>] in
    def row.Name#_#a.Name : FloatOneInput<row, a>;
  def FCVTXN_#a.Name : Neon<"FCVTXN", !or(0x2E616800, a.Q), "$Rn", a.Reg, (ins V2D:$Rn), a.IsLong, a.Upper>,
                       MayRaise;
}

foreach a = MiddleVectors in {
  defvar word = !or(a.Q, !shl(!sub(a.Log, 1), 22));
  def FCVTN_#a.Name : Neon<"FCVTN", !or(0x0E216800, word), "$Rn", a.Reg, (ins Wider<a>.A.Reg:$Rn), a.IsLong, a.Upper>,
                      MayRaise, Means<Narrowed<a, "each(" # !mul(a.Bits, 2) # ", Rn, fconvert(Rn, " # a.Bits # "))">.M>;
  def FCVTL_#a.Name : Neon<"FCVTL", !or(0x0E217800, word), "$Rn", Wider<a>.A.Reg, (ins a.Reg:$Rn), false, a.Upper>,
                      MayRaise, Means<EachLane<a.Bits, "fconvert(a, 2 * width(a))", ["high(Rn, 64)"]>.M>;
}

// Across all lanes. With two, that is the pairwise instruction.
foreach row = [Row<"fadd", 0x30D800, "fadd(x, y)">, Row<"fmax", 0x30F800, "maximum(x, y)">,
               Row<"fmin", 0xB0F800, "minimum(x, y)">, Row<"fmaxnm", 0x30C800, "maximum_number(x, y)">,
               Row<"fminnm", 0xB0C800, "minimum_number(x, y)">] in
  let mayRaiseFPException = true, Meaning = "r = reduce(r.bits, a, " # row.Formula # ")" in {
    def row.Name#V_2S : Neon<row.Name # "P", !or(0x7E000000, row.Word), "$Rn", FPR32, (ins V2S:$Rn)>;
    def row.Name#V_2D : Neon<row.Name # "P", !or(0x7E400000, row.Word), "$Rn", FPR64, (ins V2D:$Rn)>;
    if !ne(row.Name, "FADD") then {
      def row.Name#V_4S : Neon<row.Name # "V", !or(0x6E000000, row.Word), "$Rn", FPR32, (ins V4S:$Rn)>;
      foreach a = [A4H, A8H] in
        def row.Name#V_#a.Name : Neon<row.Name # "V", !or(0x0E000000, a.Q, row.Word), "$Rn", FPR16, (ins a.Reg:$Rn)>;
    }
  }
