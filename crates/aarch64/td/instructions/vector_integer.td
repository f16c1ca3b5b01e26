// NEON integer arithmetic.

defm ADD : Same<0x0E208400, WithDouble, "a + b">;
defm SUB : Same<0x2E208400, WithDouble, "a - b">;
defm MUL : Same<0x0E209C00, NarrowVectors, "a * b">;
defm MLA : Same<0x0E209400, NarrowVectors, "d + a * b", accumulates = true>;
defm MLS : Same<0x2E209400, NarrowVectors, "d - a * b", accumulates = true>;
defm PMUL : Same<0x2E209C00, ByteVectors>;
// Each lane of the result joins two neighbours, from one input and then from the other.
multiclass Pairwise<int word, list<Arrangement> shapes, string formula> {
  foreach a = shapes in
    let Meaning = Neighbours<a, formula>.M in
      defm NAME : Same<word, [a]>;
}

defm ADDP : Pairwise<0x0E20BC00, Vectors, "a + b">;
defm SQDMULH : Same<0x0E20B400, WithMiddleScalars>;
defm SQRDMULH : Same<0x2E20B400, WithMiddleScalars>;
defm SQRDMLAH : Same<0x2E008400, WithMiddleScalars, accumulates = true>;
defm SQRDMLSH : Same<0x2E008C00, WithMiddleScalars, accumulates = true>;

defm CMEQ : Same<0x2E208C00, WithDouble, "all(a == b, a)">;
defm CMTST : Same<0x0E208C00, WithDouble, "all(a & b != 0, a)">;
defm CMGT : Same<0x0E203400, WithDouble, "all(a > b, a)">;
defm CMGE : Same<0x0E203C00, WithDouble, "all(a >= b, a)">;
defm CMHI : Same<0x2E203400, WithDouble, "all(below(b, a), a)">;
defm CMHS : Same<0x2E203C00, WithDouble, "all(!below(a, b), a)">;
foreach row = [Row<"cmgt", 0x0E208800, "all(a > 0, a)">, Row<"cmeq", 0x0E209800, "all(a == 0, a)">,
               Row<"cmlt", 0x0E20A800, "all(a < 0, a)">, Row<"cmge", 0x2E208800>, Row<"cmle", 0x2E209800>] in
  foreach a = WithDouble in
    def row.Name#z_#a.Name : Neon<row.Name, !or(row.Word, a.Word), "$Rn, #0", a.Reg, (ins a.Reg:$Rn)>,
                             Means<EachLane<a.Bits, row.Formula, ["Rn"]>.M>;

defm AND : Bitwise<0x0E201C00, "a & b">;
defm BIC : Bitwise<0x0E601C00, "a & !b">;
defm ORR : Bitwise<0x0EA01C00, "a | b">;
defm ORN : Bitwise<0x0EE01C00, "a | !b">;
defm EOR : Bitwise<0x2E201C00, "a ^ b">;
defm BSL : Bitwise<0x2E601C00, "a & b | !a & c", true>;
defm BIT : Bitwise<0x2EA01C00, "c & b | !c & a", true>;
defm BIF : Bitwise<0x2EE01C00, "c & a | !c & b", true>;

defm MVN : OneInput<0x2E205800, ByteVectors, "!a">;
defm NOT : OneInput<0x2E205800, ByteVectors>;
defm RBIT : OneInput<0x2E605800, ByteVectors, "reverse(a, 1)">;
defm CNT : OneInput<0x0E205800, ByteVectors, "count_ones(a)">;
defm CLS : OneInput<0x0E204800, NarrowVectors>;
defm CLZ : OneInput<0x2E204800, NarrowVectors, "leading_zeros(a)">;
defm ABS : OneInput<0x0E20B800, WithDouble, "abs(a)">;
defm NEG : OneInput<0x2E20B800, WithDouble, "-a">;
defm SQABS : OneInput<0x0E207800, WithScalars>;
defm SQNEG : OneInput<0x2E207800, WithScalars>;
defm SUQADD : OneInput<0x0E203800, WithScalars, accumulates = true>;
defm USQADD : OneInput<0x2E203800, WithScalars, accumulates = true>;

defvar Narrowing = Join<NarrowVectors, [AB, AH, AS]>.All;
defm XTN : OneInputNarrow<0x0E212800, NarrowVectors, true>;
defm SQXTN : OneInputNarrow<0x0E214800, Narrowing>;
defm UQXTN : OneInputNarrow<0x2E214800, Narrowing>;
defm SQXTUN : OneInputNarrow<0x2E212800, Narrowing>;
defm ADDHN : Narrow<0x0E204000>;
defm SUBHN : Narrow<0x0E206000>;
defm RADDHN : Narrow<0x2E204000>;
defm RSUBHN : Narrow<0x2E206000>;
defm SQDMULL : Long<0x0E20D000, WithMiddleScalars>;
defm SQDMLAL : Long<0x0E209000, WithMiddleScalars, true>;
defm SQDMLSL : Long<0x0E20B000, WithMiddleScalars, true>;
defm PMULL : Long<0x0E20E000, ByteVectors>;

// The field of a shift also gives the size of the lanes.
class Shift<string name, int word, Arrangement a, RegisterClass from, RegisterClass to, Field amount, bit accumulates,
            string suffix = "">
    : Neon<name, !or(word, a.Q, !shl(a.Bits, 16)), "$Rn, #$amount", to, (ins from:$Rn, amount:$amount), accumulates,
           suffix>;

multiclass ShiftLeft<string name, int word, list<Arrangement> shapes, bit accumulates = false, string formula = ""> {
  foreach a = shapes in
    def _#a.Name : Shift<name, word, a, a.Reg, a.Reg, Unsigned<16, !add(a.Log, 3)>, accumulates>,
                   Means<EachLane<a.Bits, formula, ["Rn"]>.M>;
}

multiclass ShiftRight<int word, bit accumulates = false, string formula = ""> {
  foreach a = WithDouble in
    def _#a.Name : Shift<NAME, word, a, a.Reg, a.Reg, RightShift<16, !add(a.Log, 3)>, accumulates>,
                   Means<EachLane<a.Bits, formula, ["Rn"], accumulates>.M>;
}

multiclass ShiftNarrow<int word, list<Arrangement> shapes = Narrowing, bit truncates = false> {
  foreach a = shapes in {
    defvar lanes = "each(" # !mul(a.Bits, 2) # ", Rn, low(Rn >> amount, " # a.Bits # "))";
    def _#a.Name : Shift<NAME, word, a, Wider<a>.A.Reg, a.Reg, RightShift<16, !add(a.Log, 3)>, a.IsLong, a.Upper>,
                   Means<!if(truncates, Narrowed<a, lanes>.M, "")>;
  }
}

defm SHL : ShiftLeft<"SHL", 0x0F005400, WithDouble, formula = "a << amount">;
defm SQSHLU : ShiftLeft<"SQSHLU", 0x2F006400, WithScalars>;
defm SLI : ShiftLeft<"SLI", 0x2F005400, WithDouble, true>;
defm SRI : ShiftRight<0x2F004400, true>;
defm SHRN : ShiftNarrow<0x0F008400, NarrowVectors, true>;
defm RSHRN : ShiftNarrow<0x0F008C00, NarrowVectors>;
defm SQSHRUN : ShiftNarrow<0x2F008400>;
defm SQRSHRUN : ShiftNarrow<0x2F008C00>;

// These have a signed and an unsigned form.
foreach sign = [Row<"s", 0>, Row<"u", 0x20000000>] in {
  defvar s = sign.Name;
  defvar u = sign.Word;
  defvar is_signed = !if(u, "false", "true");
  defvar max = sign.Mnemonic # "max(a, b)";
  defvar min = sign.Mnemonic # "min(a, b)";
  defvar shift = !if(u, "(a >> amount)", "ashr(a, amount)");
  foreach row = [Row<"hadd", 0x0E200400>, Row<"rhadd", 0x0E201400>, Row<"hsub", 0x0E202400>,
                 Row<"max", 0x0E206400, max>, Row<"min", 0x0E206C00, min>, Row<"abd", 0x0E207400, max # " - " # min>] in
    defm s#row.Name : Same<!or(row.Word, u), NarrowVectors, row.Formula>;
  foreach row = [Row<"maxp", 0x0E20A400, max>, Row<"minp", 0x0E20AC00, min>] in
    defm s#row.Name : Pairwise<!or(row.Word, u), NarrowVectors, row.Formula>;
  foreach row = [Row<"qadd", 0x0E200C00, sign.Mnemonic # "addsat(a, b)">, Row<"qshl", 0x0E204C00>,
                 Row<"qsub", 0x0E202C00, sign.Mnemonic # "subsat(a, b)">, Row<"qrshl", 0x0E205C00>] in
    defm s#row.Name : Same<!or(row.Word, u), WithScalars, row.Formula>;
  defm s#"SHL" : Same<!or(0x0E204400, u), WithDouble, "shifted_by(a, b, " # is_signed # ")">;
  defm s#"RSHL" : Same<!or(0x0E205400, u), WithDouble>;
  defm s#"ABA" : Same<!or(0x0E207C00, u), NarrowVectors, accumulates = true>;

  foreach row = [Row<"addl", 0x0E200000, "a + b">, Row<"subl", 0x0E202000, "a - b">, Row<"abdl", 0x0E207000>,
                 Row<"mull", 0x0E20C000, "a * b">] in
    defm s#row.Name : Long<!or(row.Word, u), NarrowVectors, false, row.Formula, is_signed>;
  foreach row = [Row<"abal", 0x0E205000>, Row<"mlal", 0x0E208000, "d + a * b">, Row<"mlsl", 0x0E20A000>] in
    defm s#row.Name : Long<!or(row.Word, u), NarrowVectors, true, row.Formula, is_signed>;
  defm s#"ADDW" : Wide<!or(0x0E201000, u), "a + b", is_signed>;
  defm s#"SUBW" : Wide<!or(0x0E203000, u), "a - b", is_signed>;

  defm s#"SHR" : ShiftRight<!or(0x0F000400, u), false, shift>;
  defm s#"RSHR" : ShiftRight<!or(0x0F002400, u)>;
  defm s#"SRA" : ShiftRight<!or(0x0F001400, u), true, "d + " # shift>;
  defm s#"RSRA" : ShiftRight<!or(0x0F003400, u), true>;
  defm s#"QSHRN" : ShiftNarrow<!or(0x0F009400, u)>;
  defm s#"QRSHRN" : ShiftNarrow<!or(0x0F009C00, u)>;
  defm s#"QSHLi" : ShiftLeft<s # "QSHL", !or(0x0F007400, u), WithScalars>;

  foreach a = NarrowVectors in {
    defvar wide = Wider<a>.A;
    def s#"SHLL_"#a.Name : Shift<s # "SHLL", !or(0x0F00A400, u), a, a.Reg, wide.Reg, Unsigned<16, !add(a.Log, 3)>,
                                 false, a.Upper>;
    def s#"XTL_"#a.Name : Neon<s # "XTL", !or(0x0F00A400, u, a.Q, !shl(a.Bits, 16)), "$Rn", wide.Reg, (ins a.Reg:$Rn),
                               false, a.Upper>, Member<s # "XTL">, Means<"r = " # Widened<"Rn", a, is_signed>.V>;

    defvar pairs = !cast<RegisterClass>("V" # !div(a.Count, 2) # !toupper(wide.Letter));
    defvar halves = !foreach(half, ["low", "high"], !if(u, "zext(", "sext(") # half # "(a, " # a.Bits # "), width(a))");
    def s#"ADDLP_"#a.Name : Neon<s # "ADDLP", !or(0x0E202800, u, a.Word), "$Rn", pairs, (ins a.Reg:$Rn)>,
                            Means<EachLane<wide.Bits, !interleave(halves, " + "), ["Rn"]>.M>;
    def s#"ADALP_"#a.Name : Neon<s # "ADALP", !or(0x0E206800, u, a.Word), "$Rn", pairs, (ins a.Reg:$Rn), true>;
    if !ne(a, A2S) then {
      def s#"ADDLV_"#a.Name : Neon<s # "ADDLV", !or(0x0E303800, u, a.Word), "$Rn", wide.Element, (ins a.Reg:$Rn)>;
      foreach row = [Row<"maxv", 0x0E30A800, "max">, Row<"minv", 0x0E31A800, "min">] in
        def s#row.Name#_#a.Name : Neon<s # row.Name, !or(row.Word, u, a.Word), "$Rn", a.Element, (ins a.Reg:$Rn)>,
                                  Means<Across<a, sign.Mnemonic # row.Formula # "(x, y)">.M>;
    }
  }

  foreach a = MiddleVectors in
    foreach row = [Row<"mull", 0x0F00A000>, Row<"mlal", 0x0F002000>, Row<"mlsl", 0x0F006000>] in
      def s#row.Name#l_#a.Name : ByLane<s # row.Name, !or(row.Word, u, a.Word), a, Wider<a>.A.Reg,
                                        !ne(row.Name, "MULL"), a.Upper>;
}

foreach a = [A8B, A16B, A4H, A8H, A4S] in
  def ADDV_#a.Name : Neon<"ADDV", !or(0x0E31B800, a.Word), "$Rn", a.Element, (ins a.Reg:$Rn)>,
                     Means<Across<a, "x + y">.M>;
def ADDV_2D : Neon<"ADDP", 0x5EF1B800, "$Rn", FPR64, (ins V2D:$Rn)>, Means<Across<A2D, "x + y">.M>;

foreach a = MiddleVectors in {
  foreach row = [Row<"mul", 0x0F008000>, Row<"sqdmulh", 0x0F00C000>, Row<"sqrdmulh", 0x0F00D000>] in
    def row.Name#l_#a.Name : ByLane<row.Name, !or(row.Word, a.Word), a, a.Reg, false>;
  foreach row = [Row<"mla", 0x2F000000>, Row<"mls", 0x2F004000>] in
    def row.Name#l_#a.Name : ByLane<row.Name, !or(row.Word, a.Word), a, a.Reg, true>;
}

foreach row = [Row<"sdot", 0x0E809400>, Row<"udot", 0x2E809400>, Row<"usdot", 0x0E809C00>] in {
  def row.Name#_8B : Neon<row.Name, row.Word, "$Rn, $Rm", V2S, (ins V8B:$Rn, V8B:$Rm), true>;
  def row.Name#_16B : Neon<row.Name, !or(row.Word, A16B.Q), "$Rn, $Rm", V4S, (ins V16B:$Rn, V16B:$Rm), true>;
}
foreach row = [Row<"smmla", 0x4E80A400>, Row<"ummla", 0x6E80A400>, Row<"usmmla", 0x4E80AC00>] in
  def row.Name : Neon<row.Name, row.Word, "$Rn, $Rm", V4S, (ins V16B:$Rn, V16B:$Rm), true>;
