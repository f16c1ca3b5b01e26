// Arithmetic, logic and bit fields on general registers. Aliases are instructions of their own.

def arithmetic_imm : Encoded<"Arithmetic", 10, "is_arithmetic(imm)">;
def arithmetic_shift : Named<22, ["lsl", "lsr", "asr"]>;
def logical_shift : Named<22, ["lsl", "lsr", "asr", "ror"]>;
def extension : Named<13, ["uxtb", "uxth", "uxtw", "sxtb", "sxth", "sxtw"], [0, 1, 2, 4, 5, 6]>;
def extension_shift : Number<10, 3, 0, 4>;

class LogicalImm<Width w> : Encoded<"Logical { bits: " # w.Bits # " }", 10, "is_logical(imm, " # w.Bits # ")">;
class Shifted<Width w, Named shifts>
    : Parts<w.Type, (ops w.Reg:$Rm, shifts:$shift, Unsigned<10, w.Log>:$amount), "shifted(Rm, shift, amount)">;
class Extended<Width w> : Parts<w.Type, (ops GPR32:$Rm, extension:$extension, extension_shift:$amount),
                               "extended(Rm, extension, " # w.Bits # ") << amount">;
def high_twelve : Unsigned<10, 12> { let Meaning = "imm << 12"; }

// `result` is the class of `$Rd` in the forms that can read the stack pointer.
multiclass Arithmetic<Width w, string start, int word, dag result, dag stackResult> {
  defvar sized = !or(word, w.Sf);
  def rr : Inst<!or(sized, 0x0B000000), start # "$Rn, $Rm", result, (ins w.Reg:$Rn, w.Reg:$Rm)>;
  def rs : Inst<!or(sized, 0x0B000000), start # "$Rn, $Rm, $shift #$amount", result,
                (ins w.Reg:$Rn, Shifted<w, arithmetic_shift>:$operand)>;
  def rx : Inst<!or(sized, 0x0B200000), start # "$Rn, $Rm, $extension( #$amount)", stackResult,
                (ins w.OrStack:$Rn, Extended<w>:$operand)>;
  def ri : Inst<!or(sized, 0x11000000), start # "$Rn, #$imm", stackResult, (ins w.OrStack:$Rn, arithmetic_imm:$imm)>;
  def rh : Inst<!or(sized, 0x11400000), start # "$Rn, #$imm, lsl #12", stackResult,
                (ins w.OrStack:$Rn, high_twelve:$imm)>;
}

multiclass Logical<Width w, string start, int word, dag result> {
  defvar sized = !or(word, w.Sf, 0x0A000000);
  def rr : Inst<sized, start # "$Rn, $Rm", result, (ins w.Reg:$Rn, w.Reg:$Rm)>;
  def rs : Inst<sized, start # "$Rn, $Rm, $shift #$amount", result,
                (ins w.Reg:$Rn, Shifted<w, logical_shift>:$operand)>;
}

multiclass LogicalWithImm<Width w, string start, int word, dag result, dag immResult> : Logical<w, start, word,
                                                                                                result> {
  def ri : Inst<!or(word, w.Sf, 0x12000000), start # "$Rn, #$imm", immResult, (ins w.Reg:$Rn, LogicalImm<w>:$imm)>;
}

multiclass Negation<Width w, string mnemonic, int word, Named shifts> {
  def r : Inst<!or(word, w.Sf), mnemonic # " $Rd, $Rm", (outs w.Reg:$Rd), (ins w.Reg:$Rm)>;
  def s : Inst<!or(word, w.Sf), mnemonic # " $Rd, $Rm, $shift #$amount", (outs w.Reg:$Rd),
               (ins Shifted<w, shifts>:$operand)>;
}

class Binary<Width w, Row row>
    : Inst<!or(row.Word, w.Sf), row.Mnemonic # " $Rd, $Rn, $Rm", (outs w.Reg:$Rd), (ins w.Reg:$Rn, w.Reg:$Rm)>,
      Means<row.Meaning>;
class Unary<Width w, Row row>
    : Inst<!or(row.Word, w.Sf), row.Mnemonic # " $Rd, $Rn", (outs w.Reg:$Rd), (ins w.Reg:$Rn)>, Means<row.Meaning>;

// A field that is taken from a position, or put at one.
class FieldFrom<Width w> : Unsigned<16, w.Log> { let Multiplier = 0x10400; }
class FieldTo<Width w> : Number<16, w.Log, 0, !sub(w.Bits, 1), 0, "true">;
class FieldWidth<Width w> : Field<"Width { bits: " # w.Bits # " }", 10>;
class BitField<Width w, Field start>
    : Parts<w.Type, (ops w.Reg:$Rn, start:$start, FieldWidth<w>:$width), "",
            "is_field(start, width, " # w.Bits # ")">;
class BitInsert<Width w, Field start>
    : Parts<w.Type, (ops w.Reg:$tied, w.Reg:$Rn, start:$start, FieldWidth<w>:$width), "",
            "is_field(start, width, " # w.Bits # ")">;

foreach w = Widths in {
  defvar result = (outs w.Reg:$Rd);
  defvar stack = (outs w.OrStack:$Rd);

  defm ADD#w.Name : Arithmetic<w, "add $Rd, ", 0, result, stack>, Means<"r = a + b">;
  defm SUB#w.Name : Arithmetic<w, "sub $Rd, ", 0x40000000, result, stack>, Means<"r = a - b">;
  defm AND#w.Name : LogicalWithImm<w, "and $Rd, ", 0, result, stack>, Means<"r = a & b">;
  defm ORR#w.Name : LogicalWithImm<w, "orr $Rd, ", 0x20000000, result, stack>, Means<"r = a | b">;
  defm EOR#w.Name : LogicalWithImm<w, "eor $Rd, ", 0x40000000, result, stack>, Means<"r = a ^ b">;
  defm BIC#w.Name : Logical<w, "bic $Rd, ", 0x00200000, result>, Means<"r = a & !b">;
  defm ORN#w.Name : Logical<w, "orn $Rd, ", 0x20200000, result>, Means<"r = a | !b">;
  defm EON#w.Name : Logical<w, "eon $Rd, ", 0x40200000, result>, Means<"r = a ^ !b">;
  defm NEG#w.Name : Negation<w, "neg", 0x4B0003E0, arithmetic_shift>, Means<"r = -a">;
  defm MVN#w.Name : Negation<w, "mvn", 0x2A2003E0, logical_shift>, Means<"r = !a">;

  let Defs = [NZCV] in {
    defm ADDS#w.Name : Arithmetic<w, "adds $Rd, ", 0x20000000, result, result>, Means<"r = adding(a, b)">;
    defm SUBS#w.Name : Arithmetic<w, "subs $Rd, ", 0x60000000, result, result>, Means<"r = subtracting(a, b)">;
    defm CMN#w.Name : Arithmetic<w, "cmn ", 0x2000001F, (outs), (outs)>, Means<"adding(a, b)">;
    defm CMP#w.Name : Arithmetic<w, "cmp ", 0x6000001F, (outs), (outs)>, Means<"subtracting(a, b)">;
    defm ANDS#w.Name : LogicalWithImm<w, "ands $Rd, ", 0x60000000, result, result>, Means<"r = logic(a & b)">;
    defm TST#w.Name : LogicalWithImm<w, "tst ", 0x6000001F, (outs), (outs)>, Means<"logic(a & b)">;
    defm BICS#w.Name : Logical<w, "bics $Rd, ", 0x60200000, result>, Means<"r = logic(a & !b)">;
    defm NEGS#w.Name : Negation<w, "negs", 0x6B0003E0, arithmetic_shift>;
  }

  foreach row = [Row<"adc", 0x1A000000, "b">, Row<"sbc", 0x5A000000, "!b">] in {
    def row.Name#w.Name : Binary<w, Row<row.Mnemonic, row.Word, "a + " # row.Formula # " + zext(C, r.bits)">>,
                          ReadsFlags;
    def row.Name#S#w.Name : Binary<w, Row<row.Mnemonic # "s", !or(row.Word, 0x20000000),
                                          "adding_carry(a, " # row.Formula # ")">>,
                            ReadsFlags, SetsFlags;
  }

  def MOV#w.Name : Inst<!or(0x2A0003E0, w.Sf), "mov $Rd, $Rm", result, (ins w.Reg:$Rm)>;
  defvar half = Unsigned<21, !sub(w.Log, 4), 4>;
  foreach row = [Row<"movn", 0x12800000>, Row<"movz", 0x52800000>] in
    def row.Name#w.Name : Inst<!or(row.Word, w.Sf), row.Mnemonic # " $Rd, #$imm(, lsl #$shift)", result,
                               (ins Unsigned<5, 16>:$imm, half:$shift)>;
  def MOVK#w.Name : Inst<!or(0x72800000, w.Sf), "movk $Rd, #$imm(, lsl #$shift)", result,
                         (ins w.Reg:$tied, Unsigned<5, 16>:$imm, half:$shift)>, Tied;

  foreach row = [Row<"udiv", 0x1AC00800, "b == 0 ? 0 : udiv(a, b)">, Row<"sdiv", 0x1AC00C00, "b == 0 ? 0 : sdiv(a, b)">,
                 Row<"lsl", 0x1AC02000, "a << (b & (r.bits - 1))">, Row<"lsr", 0x1AC02400, "a >> (b & (r.bits - 1))">,
                 Row<"asr", 0x1AC02800, "ashr(a, b & (r.bits - 1))">,
                 Row<"ror", 0x1AC02C00, "rotate_right(a, b & (r.bits - 1))">, Row<"mul", 0x1B007C00, "a * b">,
                 Row<"mneg", 0x1B00FC00, "-(a * b)">] in
    def row.Name#w.Name#rr : Binary<w, row>;
  foreach row = [Row<"rbit", 0x5AC00000, "reverse(a, 1)">, Row<"rev16", 0x5AC00400, "each(16, a, reverse(a, 8))">,
                 Row<"clz", 0x5AC01000, "leading_zeros(a)">,
                 Row<"rev", !if(!eq(w, Word), 0x5AC00800, 0x5AC00C00), "reverse(a, 8)">] in
    def row.Name#w.Name : Unary<w, row>;
  def CLS#w.Name : Unary<w, Row<"cls", 0x5AC01400>>;
  foreach row = [Row<"madd", 0x1B000000, "a * b + c">, Row<"msub", 0x1B008000, "c - a * b">] in
    def row.Name#w.Name : Inst<!or(row.Word, w.Sf), row.Mnemonic # " $Rd, $Rn, $Rm, $Ra", result,
                               (ins w.Reg:$Rn, w.Reg:$Rm, w.Reg:$Ra)>, Means<row.Meaning>;

  def LSL#w.Name#ri : Inst<!or(0x53000000, w.SfN), "lsl $Rd, $Rn, #$amount", result,
                           (ins w.Reg:$Rn, Encoded<"LeftShift { bits: " # w.Bits # " }", 10,
                                                   "below(imm, " # w.Bits # ")">:$amount)>, Means<"r = a << b">;
  foreach row = [Row<"asr", 0x13000000, "ashr(a, b)">, Row<"lsr", 0x53000000, "a >> b">] in
    def row.Name#w.Name#ri : Inst<!or(row.Word, w.SfN, !shl(!sub(w.Bits, 1), 10)), row.Mnemonic # " $Rd, $Rn, #$amount",
                                  result, (ins w.Reg:$Rn, Unsigned<16, w.Log>:$amount)>, Means<row.Meaning>;
  def ROR#w.Name#ri : Inst<!or(0x13800000, w.SfN), "ror $Rd, $Rnm, #$amount", result,
                           (ins w.Reg:$Rnm, Unsigned<10, w.Log>:$amount)>, Means<"r = rotate_right(a, b)">;
  def EXTR#w.Name : Inst<!or(0x13800000, w.SfN), "extr $Rd, $Rn, $Rm, #$amount", result,
                         (ins w.Reg:$Rn, w.Reg:$Rm, Unsigned<10, w.Log>:$amount)>,
                    Means<"r = b >> c | a << (r.bits - c)">;

  defvar fieldOperands = " $Rd, $Rn, #$start, #$width";
  foreach row = [Row<"sbf", 0x13000000, "true">, Row<"ubf", 0x53000000, "false">] in {
    defvar word = !or(row.Word, w.SfN);
    def row.Name#"X"#w.Name : Inst<word, row.Mnemonic # "x" # fieldOperands, result,
                                   (ins BitField<w, FieldFrom<w>>:$operand)>,
                              Means<"r = field(a >> b, c, " # row.Formula # ")">;
    def row.Name#IZ#w.Name : Inst<word, row.Mnemonic # "iz" # fieldOperands, result,
                                  (ins BitField<w, FieldTo<w>>:$operand)>,
                             Means<"r = field(a, c, " # row.Formula # ") << b">;
  }
  def BFXIL#w.Name : Inst<!or(0x33000000, w.SfN), "bfxil" # fieldOperands, result,
                          (ins BitInsert<w, FieldFrom<w>>:$operand)>, Tied, Means<"r = with_field(a, b >> c, 0, d)">;
  def BFI#w.Name : Inst<!or(0x33000000, w.SfN), "bfi" # fieldOperands, result,
                        (ins BitInsert<w, FieldTo<w>>:$operand)>, Tied, Means<"r = with_field(a, b, c, d)">;
  foreach row = [Row<"sxtb", 0x13001C00, "sext(low(a, 8), r.bits)">,
                 Row<"sxth", 0x13003C00, "sext(low(a, 16), r.bits)">] in
    def row.Name#w.Name : Inst<!or(row.Word, w.SfN), row.Mnemonic # " $Rd, $Rn", result, (ins GPR32:$Rn)>,
                          Means<row.Meaning>;

  let Uses = [NZCV] in {
    foreach row = [Row<"csel", 0x1A800000, "holds(c) ? a : b">, Row<"csinc", 0x1A800400, "holds(c) ? a : b + 1">,
                   Row<"csinv", 0x5A800000, "holds(c) ? a : !b">, Row<"csneg", 0x5A800400, "holds(c) ? a : -b">] in
      def row.Name#w.Name : Inst<!or(row.Word, w.Sf), row.Mnemonic # " $Rd, $Rn, $Rm, $condition", result,
                                 (ins w.Reg:$Rn, w.Reg:$Rm, condition:$condition)>, Means<row.Meaning>;
    foreach row = [Row<"cinc", 0x1A800400, "holds(b) ? a + 1 : a">, Row<"cinv", 0x5A800000, "holds(b) ? !a : a">,
                   Row<"cneg", 0x5A800400, "holds(b) ? -a : a">] in
      def row.Name#w.Name : Inst<!or(row.Word, w.Sf), row.Mnemonic # " $Rd, $Rnm, $condition", result,
                                 (ins w.Reg:$Rnm, opposite:$condition)>, Means<row.Meaning>;
    foreach row = [Row<"cset", 0x1A9F07E0, "holds(a)">, Row<"csetm", 0x5A9F03E0, "mask(holds(a), r.bits)">] in
      def row.Name#w.Name : Inst<!or(row.Word, w.Sf), row.Mnemonic # " $Rd, $condition", result,
                                 (ins opposite:$condition)>, Means<row.Meaning>;
    foreach row = [Row<"ccmn", 0x3A400000, "sum_flags">, Row<"ccmp", 0x7A400000, "difference_flags">] in {
      defvar guarded = "setting(holds(d) ? " # row.Formula # "(a, b) : c)";
      def row.Name#w.Name#rr : Inst<!or(row.Word, w.Sf), row.Mnemonic # " $Rn, $Rm, #$flags, $condition", (outs),
                                    (ins w.Reg:$Rn, w.Reg:$Rm, Unsigned<0, 4>:$flags, condition:$condition)>, SetsFlags,
                               Means<guarded>;
      def row.Name#w.Name#ri : Inst<!or(row.Word, w.Sf, 0x800), row.Mnemonic # " $Rn, #$imm, #$flags, $condition",
                                    (outs),
                                    (ins w.Reg:$Rn, Unsigned<16, 5>:$imm, Unsigned<0, 4>:$flags, condition:$condition)>,
                               SetsFlags, Means<guarded>;
    }
  }
}

def SXTW : Inst<0x93407C00, "sxtw $Rd, $Rn", (outs GPR64:$Rd), (ins GPR32:$Rn)>, Means<"r = sext(a, 64)">;
def UXTB : Inst<0x53001C00, "uxtb $Rd, $Rn", (outs GPR32:$Rd), (ins GPR32:$Rn)>;
def UXTH : Inst<0x53003C00, "uxth $Rd, $Rn", (outs GPR32:$Rd), (ins GPR32:$Rn)>;
def REV32X : Unary<Double, Row<"rev32", 0x5AC00800>>;
def SMULH : Binary<Double, Row<"smulh", 0x1B407C00, "smulh(a, b)">>;
def UMULH : Binary<Double, Row<"umulh", 0x1BC07C00, "umulh(a, b)">>;

foreach row = [Row<"smull", 0x9B207C00, "sext(a, 64) * sext(b, 64)">,
               Row<"umull", 0x9BA07C00, "zext(a, 64) * zext(b, 64)">] in
  def row.Name : Inst<row.Word, row.Mnemonic # " $Rd, $Rn, $Rm", (outs GPR64:$Rd), (ins GPR32:$Rn, GPR32:$Rm)>,
                 Means<row.Meaning>;
foreach row = [Row<"smaddl", 0x9B200000, "sext(a, 64) * sext(b, 64) + c">,
               Row<"smsubl", 0x9B208000, "c - sext(a, 64) * sext(b, 64)">,
               Row<"umaddl", 0x9BA00000, "zext(a, 64) * zext(b, 64) + c">,
               Row<"umsubl", 0x9BA08000, "c - zext(a, 64) * zext(b, 64)">] in
  def row.Name : Inst<row.Word, row.Mnemonic # " $Rd, $Rn, $Rm, $Ra", (outs GPR64:$Rd),
                      (ins GPR32:$Rn, GPR32:$Rm, GPR64:$Ra)>, Means<row.Meaning>;

// The forms that can name the stack pointer beside a whole register.
foreach row = [Row<"add", 0x8B206000>, Row<"sub", 0xCB206000>] in
  def row.Name#_STACK : Inst<row.Word, row.Mnemonic # " $Rd, $Rn, $Rm, uxtx", (outs GPR64sp:$Rd),
                             (ins GPR64sp:$Rn, GPR64:$Rm)>;
def CMP_STACK : Inst<0xEB20601F, "cmp $Rn, $Rm, uxtx", (outs), (ins GPR64sp:$Rn, GPR64:$Rm)>, SetsFlags;
let hasSideEffects = true in {
  let Uses = [SP] in def READ_STACK : Inst<0x910003E0, "mov $Rd, sp", (outs GPR64sp:$Rd), (ins)>;
  let Defs = [SP] in def WRITE_STACK : Inst<0x9100001F, "mov sp, $Rn", (outs), (ins GPR64sp:$Rn)>;
}

def ADR : Inst<0x10000000, "adr $Rd, $symbol", (outs GPR64:$Rd), (ins Field<"Near">:$symbol)>;
let isReMaterializable = true in
  def ADRP : Inst<0x90000000, "adrp $Rd, $symbol", (outs GPR64:$Rd), (ins Field<"Page">:$symbol)>;
