// NEON floating point. Each word is the one for single precision, from which half precision differs in a way of its own.

class FloatWord<int word, Arrangement a, int halfChange> {
  int Word = !xor(!or(word, a.Q), Nth<[0, halfChange, 0, 0x400000], a.Log>.N);
}

multiclass FloatSame<int word, list<Arrangement> shapes = FloatVectors, bit accumulates = false> {
  foreach a = shapes in
    def _#a.Name : Neon<NAME, FloatWord<word, a, 0x60C000>.Word, "$Rn, $Rm", a.Reg, (ins a.Reg:$Rn, a.Reg:$Rm),
                        accumulates>, MayRaise;
}

class FloatOneInput<Row row, Arrangement a, string more = "">
    : Neon<row.Name, FloatWord<row.Word, a, 0x580000>.Word, "$Rn" # more, a.Reg, (ins a.Reg:$Rn)> {
  let mayRaiseFPException = !and(!ne(row.Name, "FABS"), !ne(row.Name, "FNEG"));
}

foreach row = [Row<"fadd", 0x0E20D400>, Row<"fsub", 0x0EA0D400>, Row<"fmul", 0x2E20DC00>, Row<"fdiv", 0x2E20FC00>,
               Row<"fmax", 0x0E20F400>, Row<"fmin", 0x0EA0F400>, Row<"fmaxnm", 0x0E20C400>, Row<"fminnm", 0x0EA0C400>,
               Row<"faddp", 0x2E20D400>, Row<"fmaxp", 0x2E20F400>, Row<"fminp", 0x2EA0F400>,
               Row<"fmaxnmp", 0x2E20C400>, Row<"fminnmp", 0x2EA0C400>] in
  defm row.Name : FloatSame<row.Word>;
foreach row = [Row<"fmulx", 0x0E20DC00>, Row<"frecps", 0x0E20FC00>, Row<"frsqrts", 0x0EA0FC00>,
               Row<"fcmeq", 0x0E20E400>, Row<"fcmge", 0x2E20E400>, Row<"fcmgt", 0x2EA0E400>, Row<"facge", 0x2E20EC00>,
               Row<"facgt", 0x2EA0EC00>] in
  defm row.Name : FloatSame<row.Word, WithFloatScalars>;
defm FABD : FloatSame<0x2EA0D400, WithFloatScalars>;
defm FMLA : FloatSame<0x0E20CC00, FloatVectors, true>;
defm FMLS : FloatSame<0x0EA0CC00, FloatVectors, true>;

foreach a = FloatVectors in
  foreach row = [Row<"fabs", 0x0EA0F800>, Row<"fneg", 0x2EA0F800>, Row<"fsqrt", 0x2EA1F800>, Row<"frintn", 0x0E218800>,
                 Row<"frintm", 0x0E219800>, Row<"frintp", 0x0EA18800>, Row<"frintz", 0x0EA19800>,
                 Row<"frinta", 0x2E218800>, Row<"frintx", 0x2E219800>, Row<"frinti", 0x2EA19800>] in
    def row.Name#_#a.Name : FloatOneInput<row, a>;

foreach a = WithFloatScalars in {
  foreach row = [Row<"fcvtns", 0x0E21A800>, Row<"fcvtms", 0x0E21B800>, Row<"fcvtas", 0x0E21C800>,
                 Row<"fcvtps", 0x0EA1A800>, Row<"fcvtzs", 0x0EA1B800>, Row<"fcvtnu", 0x2E21A800>,
                 Row<"fcvtmu", 0x2E21B800>, Row<"fcvtau", 0x2E21C800>, Row<"fcvtpu", 0x2EA1A800>,
                 Row<"fcvtzu", 0x2EA1B800>, Row<"scvtf", 0x0E21D800>, Row<"ucvtf", 0x2E21D800>,
                 Row<"frecpe", 0x0EA1D800>, Row<"frsqrte", 0x2EA1D800>] in
    def row.Name#_#a.Name : FloatOneInput<row, a>;
  foreach row = [Row<"fcmgt", 0x0EA0C800>, Row<"fcmeq", 0x0EA0D800>, Row<"fcmlt", 0x0EA0E800>,
                 Row<"fcmge", 0x2EA0C800>, Row<"fcmle", 0x2EA0D800>] in
    def row.Name#z_#a.Name : FloatOneInput<row, a, ", #0.0">;

  defvar size = [0, 0, 0x800000, 0xC00000][a.Log];
  def FMULl_#a.Name : ByLane<"FMUL", !or(0x0F009000, a.Q, size), a, a.Reg, false>, MayRaise;
  foreach row = [Row<"fmla", 0x0F001000>, Row<"fmls", 0x0F005000>] in
    def row.Name#l_#a.Name : ByLane<row.Name, !or(row.Word, a.Q, size), a, a.Reg, true>, MayRaise;

  // To and from fixed point.
  foreach row = [Row<"scvtf", 0x0F00E400>, Row<"ucvtf", 0x2F00E400>, Row<"fcvtzs", 0x0F00FC00>,
                 Row<"fcvtzu", 0x2F00FC00>] in
    def row.Name#i_#a.Name
        : Shift<row.Name, row.Word, a, a.Reg, a.Reg, RightShift<16, !add(a.Log, 3)>, false>, MayRaise;
}

foreach a = [AH, AS, AD] in def FRECPX_#a.Name : FloatOneInput<Row<"frecpx", 0x0EA1F800>, a>;
foreach a = [A2S, A4S] in {
  foreach row = [Row<"urecpe", 0x0EA1C800>, Row<"ursqrte", 0x2EA1C800>] in def row.Name#_#a.Name : FloatOneInput<row, a>;
  def FCVTXN_#a.Name : Neon<"FCVTXN", !or(0x2E616800, a.Q), "$Rn", a.Reg, (ins V2D:$Rn), a.IsLong, a.Upper>,
                       MayRaise;
}

foreach a = MiddleVectors in {
  defvar word = !or(a.Q, !shl(!sub(a.Log, 1), 22));
  def FCVTN_#a.Name : Neon<"FCVTN", !or(0x0E216800, word), "$Rn", a.Reg, (ins Wider<a>.A.Reg:$Rn), a.IsLong, a.Upper>,
                      MayRaise;
  def FCVTL_#a.Name : Neon<"FCVTL", !or(0x0E217800, word), "$Rn", Wider<a>.A.Reg, (ins a.Reg:$Rn), false, a.Upper>,
                      MayRaise;
}

// Across all lanes. With two, that is the pairwise instruction.
foreach row = [Row<"fadd", 0x30D800>, Row<"fmax", 0x30F800>, Row<"fmin", 0xB0F800>, Row<"fmaxnm", 0x30C800>,
               Row<"fminnm", 0xB0C800>] in let mayRaiseFPException = true in {
  def row.Name#V_2S : Neon<row.Name # "P", !or(0x7E000000, row.Word), "$Rn", FPR32, (ins V2S:$Rn)>;
  def row.Name#V_2D : Neon<row.Name # "P", !or(0x7E400000, row.Word), "$Rn", FPR64, (ins V2D:$Rn)>;
  if !ne(row.Name, "FADD") then {
    def row.Name#V_4S : Neon<row.Name # "V", !or(0x6E000000, row.Word), "$Rn", FPR32, (ins V4S:$Rn)>;
    foreach a = [A4H, A8H] in
      def row.Name#V_#a.Name : Neon<row.Name # "V", !or(0x0E000000, a.Q, row.Word), "$Rn", FPR16, (ins a.Reg:$Rn)>;
  }
}
