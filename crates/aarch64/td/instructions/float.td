// Scalar floating point.

class Precision<string name, ValueType type, int number> {
  string Name = name;
  ValueType Type = type;
  RegisterClass Reg = !cast<RegisterClass>("FPR" # type.Size);
  int Number = number;
  int Word = !shl(number, 22);
  // What arithmetic in it needs.
  list<Predicate> Needs = !if(!eq(type, f16), [HasFP16], []<Predicate>);
}

def Half : Precision<"H", f16, 3>;
def Single : Precision<"S", f32, 0>;
def DoubleFloat : Precision<"D", f64, 1>;
defvar Precisions = [Half, Single, DoubleFloat];

foreach p = Precisions in {
  defvar result = (outs p.Reg:$Rd);
  foreach row = [Row<"fmov", 0x1E204000, "a">, Row<"fabs", 0x1E20C000, "fabs(a)">,
                 Row<"fneg", 0x1E214000, "fneg(a)">] in
    def row.Name#_#p.Name : Inst<!or(row.Word, p.Word), row.Mnemonic # " $Rd, $Rn", result, (ins p.Reg:$Rn)>,
                            Means<row.Meaning>;
  foreach row = [Row<"fsqrt", 0x1E21C000, "fsqrt(a)">, Row<"frintn", 0x1E244000, "fround(a, NEAREST)">,
                 Row<"frintp", 0x1E24C000, "fround(a, UP)">, Row<"frintm", 0x1E254000, "fround(a, DOWN)">,
                 Row<"frintz", 0x1E25C000, "fround(a, TO_ZERO)">, Row<"frinta", 0x1E264000, "fround(a, AWAY)">,
                 Row<"frintx", 0x1E274000, "fround(a, NEAREST)">, Row<"frinti", 0x1E27C000, "fround(a, NEAREST)">] in
    def row.Name#_#p.Name : Inst<!or(row.Word, p.Word), row.Mnemonic # " $Rd, $Rn", result, (ins p.Reg:$Rn)>, MayRaise,
                            Means<row.Meaning>;
  foreach row = [Row<"fmul", 0x1E200800, "fmul(a, b)">, Row<"fdiv", 0x1E201800, "fdiv(a, b)">,
                 Row<"fadd", 0x1E202800, "fadd(a, b)">, Row<"fsub", 0x1E203800, "fsub(a, b)">,
                 Row<"fmax", 0x1E204800, "maximum(a, b)">, Row<"fmin", 0x1E205800, "minimum(a, b)">,
                 Row<"fmaxnm", 0x1E206800, "maximum_number(a, b)">, Row<"fminnm", 0x1E207800, "minimum_number(a, b)">,
                 Row<"fnmul", 0x1E208800, "fneg(fmul(a, b))">] in
    def row.Name#_#p.Name : Inst<!or(row.Word, p.Word), row.Mnemonic # " $Rd, $Rn, $Rm", result,
                                 (ins p.Reg:$Rn, p.Reg:$Rm)>, MayRaise, Means<row.Meaning>;
  foreach row = [Row<"fmadd", 0x1F000000, "fma(a, b, c)">, Row<"fmsub", 0x1F008000, "fma(fneg(a), b, c)">,
                 Row<"fnmadd", 0x1F200000, "fma(fneg(a), b, fneg(c))">,
                 Row<"fnmsub", 0x1F208000, "fma(a, b, fneg(c))">] in
    def row.Name#_#p.Name : Inst<!or(row.Word, p.Word), row.Mnemonic # " $Rd, $Rn, $Rm, $Ra", result,
                                 (ins p.Reg:$Rn, p.Reg:$Rm, p.Reg:$Ra)>, MayRaise, Means<row.Meaning>;

  let isReMaterializable = true in
    def FMOVi_#p.Name : Inst<!or(0x1E201000, p.Word), "fmov $Rd, #$imm", result,
                             (ins Field<"Float { is_split: false }", 13>:$imm)>, Member<"FMOV_IMMEDIATE">;
  foreach row = [Row<"fcmp", 0x1E202000>, Row<"fcmpe", 0x1E202010>] in {
    def row.Name#_#p.Name : Inst<!or(row.Word, p.Word), row.Mnemonic # " $Rn, $Rm", (outs), (ins p.Reg:$Rn, p.Reg:$Rm)>,
                            SetsFlags, MayRaise, Member<row.Name>, Means<"setting(float_flags(a, b))">;
    def row.Name#z_#p.Name : Inst<!or(row.Word, p.Word, 8), row.Mnemonic # " $Rn, #0.0", (outs), (ins p.Reg:$Rn)>,
                             SetsFlags, MayRaise, Means<"setting(float_flags(a, zext(0, width(a))))">;
  }
  def FCCMP_#p.Name : Inst<!or(0x1E200400, p.Word), "fccmp $Rn, $Rm, #$flags, $condition", (outs),
                           (ins p.Reg:$Rn, p.Reg:$Rm, Unsigned<0, 4>:$flags, condition:$condition)>,
                      ReadsFlags, SetsFlags, MayRaise, Member<"FCCMP">,
                      Means<"setting(holds(d) ? float_flags(a, b) : c)">;
  def FCSEL_#p.Name : Inst<!or(0x1E200C00, p.Word), "fcsel $Rd, $Rn, $Rm, $condition", result,
                           (ins p.Reg:$Rn, p.Reg:$Rm, condition:$condition)>, ReadsFlags, Means<"r = holds(c) ? a : b">;

  foreach from = Precisions in
    if !ne(from, p) then
      def FCVT_#p.Name#from.Name : Inst<!or(0x1E224000, from.Word, !shl(p.Number, 15)), "fcvt $Rd, $Rn", result,
                                        (ins from.Reg:$Rn)>, MayRaise, Means<"r = fconvert(a, r.bits)">;

  foreach w = Widths in {
    defvar word = !or(0x1E200000, w.Sf, p.Word);
    foreach row = [Row<"fcvtns", 0>, Row<"fcvtnu", 0x10000>, Row<"fcvtas", 0x40000, "signed_integer(a, AWAY, r.bits)">,
                   Row<"fcvtau", 0x50000>, Row<"fcvtps", 0x80000, "signed_integer(a, UP, r.bits)">,
                   Row<"fcvtpu", 0x90000>, Row<"fcvtms", 0x100000, "signed_integer(a, DOWN, r.bits)">,
                   Row<"fcvtmu", 0x110000>, Row<"fcvtzs", 0x180000, "signed_integer(a, TO_ZERO, r.bits)">,
                   Row<"fcvtzu", 0x190000, "unsigned_integer(a, TO_ZERO, r.bits)">] in
      def row.Name#_#w.Name#p.Name : Inst<!or(word, row.Word), row.Mnemonic # " $Rd, $Rn", (outs w.Reg:$Rd),
                                          (ins p.Reg:$Rn)>, MayRaise, Means<row.Meaning>;
    foreach row = [Row<"scvtf", 0x20000, "from_signed(a, r.bits)">,
                   Row<"ucvtf", 0x30000, "from_unsigned(a, r.bits)">] in
      def row.Name#_#p.Name#w.Name : Inst<!or(word, row.Word), row.Mnemonic # " $Rd, $Rn", result, (ins w.Reg:$Rn)>,
                                     MayRaise, Means<row.Meaning>;
    if !or(!eq(p, Half), !eq(p.Type.Size, w.Bits)) then {
      def FMOV_#w.Name#p.Name : Inst<!or(word, 0x60000), "fmov $Rd, $Rn", (outs w.Reg:$Rd), (ins p.Reg:$Rn)>,
                                Means<"r = a">;
      def FMOV_#p.Name#w.Name : Inst<!or(word, 0x70000), "fmov $Rd, $Rn", result, (ins w.Reg:$Rn)>,
                                Means<"r = low(a, r.bits)">;
    }
  }
}
