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
  foreach row = [Row<"fmov", 0x1E204000>, Row<"fabs", 0x1E20C000>, Row<"fneg", 0x1E214000>] in
    def row.Name#_#p.Name : Inst<!or(row.Word, p.Word), row.Mnemonic # " $Rd, $Rn", result, (ins p.Reg:$Rn)>;
  foreach row = [Row<"fsqrt", 0x1E21C000>,
                 Row<"frintn", 0x1E244000>, Row<"frintp", 0x1E24C000>, Row<"frintm", 0x1E254000>,
                 Row<"frintz", 0x1E25C000>, Row<"frinta", 0x1E264000>, Row<"frintx", 0x1E274000>,
                 Row<"frinti", 0x1E27C000>] in
    def row.Name#_#p.Name : Inst<!or(row.Word, p.Word), row.Mnemonic # " $Rd, $Rn", result, (ins p.Reg:$Rn)>, MayRaise;
  foreach row = [Row<"fmul", 0x1E200800>, Row<"fdiv", 0x1E201800>, Row<"fadd", 0x1E202800>, Row<"fsub", 0x1E203800>,
                 Row<"fmax", 0x1E204800>, Row<"fmin", 0x1E205800>, Row<"fmaxnm", 0x1E206800>,
                 Row<"fminnm", 0x1E207800>, Row<"fnmul", 0x1E208800>] in
    def row.Name#_#p.Name : Inst<!or(row.Word, p.Word), row.Mnemonic # " $Rd, $Rn, $Rm", result,
                                 (ins p.Reg:$Rn, p.Reg:$Rm)>, MayRaise;
  foreach row = [Row<"fmadd", 0x1F000000>, Row<"fmsub", 0x1F008000>, Row<"fnmadd", 0x1F200000>,
                 Row<"fnmsub", 0x1F208000>] in
    def row.Name#_#p.Name : Inst<!or(row.Word, p.Word), row.Mnemonic # " $Rd, $Rn, $Rm, $Ra", result,
                                 (ins p.Reg:$Rn, p.Reg:$Rm, p.Reg:$Ra)>, MayRaise;

  let isReMaterializable = true in
    def FMOVi_#p.Name : Inst<!or(0x1E201000, p.Word), "fmov $Rd, #$imm", result,
                             (ins Field<"Float { is_split: false }", 13>:$imm)>, Member<"FMOV_IMMEDIATE">;
  foreach row = [Row<"fcmp", 0x1E202000>, Row<"fcmpe", 0x1E202010>] in {
    def row.Name#_#p.Name : Inst<!or(row.Word, p.Word), row.Mnemonic # " $Rn, $Rm", (outs), (ins p.Reg:$Rn, p.Reg:$Rm)>,
                            SetsFlags, MayRaise, Member<row.Name>;
    def row.Name#z_#p.Name : Inst<!or(row.Word, p.Word, 8), row.Mnemonic # " $Rn, #0.0", (outs), (ins p.Reg:$Rn)>,
                             SetsFlags, MayRaise;
  }
  def FCCMP_#p.Name : Inst<!or(0x1E200400, p.Word), "fccmp $Rn, $Rm, #$flags, $condition", (outs),
                           (ins p.Reg:$Rn, p.Reg:$Rm, Unsigned<0, 4>:$flags, condition:$condition)>,
                      ReadsFlags, SetsFlags, MayRaise, Member<"FCCMP">;
  def FCSEL_#p.Name : Inst<!or(0x1E200C00, p.Word), "fcsel $Rd, $Rn, $Rm, $condition", result,
                           (ins p.Reg:$Rn, p.Reg:$Rm, condition:$condition)>, ReadsFlags;

  foreach from = Precisions in
    if !ne(from, p) then
      def FCVT_#p.Name#from.Name : Inst<!or(0x1E224000, from.Word, !shl(p.Number, 15)), "fcvt $Rd, $Rn", result,
                                        (ins from.Reg:$Rn)>, MayRaise;

  foreach w = Widths in {
    defvar word = !or(0x1E200000, w.Sf, p.Word);
    foreach row = [Row<"fcvtns", 0>, Row<"fcvtnu", 0x10000>, Row<"fcvtas", 0x40000>, Row<"fcvtau", 0x50000>,
                   Row<"fcvtps", 0x80000>, Row<"fcvtpu", 0x90000>, Row<"fcvtms", 0x100000>, Row<"fcvtmu", 0x110000>,
                   Row<"fcvtzs", 0x180000>, Row<"fcvtzu", 0x190000>] in
      def row.Name#_#w.Name#p.Name : Inst<!or(word, row.Word), row.Mnemonic # " $Rd, $Rn", (outs w.Reg:$Rd),
                                          (ins p.Reg:$Rn)>, MayRaise;
    foreach row = [Row<"scvtf", 0x20000>, Row<"ucvtf", 0x30000>] in
      def row.Name#_#p.Name#w.Name : Inst<!or(word, row.Word), row.Mnemonic # " $Rd, $Rn", result, (ins w.Reg:$Rn)>,
                                     MayRaise;
    if !or(!eq(p, Half), !eq(p.Type.Size, w.Bits)) then {
      def FMOV_#w.Name#p.Name : Inst<!or(word, 0x60000), "fmov $Rd, $Rn", (outs w.Reg:$Rd), (ins p.Reg:$Rn)>;
      def FMOV_#p.Name#w.Name : Inst<!or(word, 0x70000), "fmov $Rd, $Rn", result, (ins w.Reg:$Rn)>;
    }
  }
}
