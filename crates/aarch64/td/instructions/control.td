// Branches, calls, barriers and system registers.

// A distance in instructions, in `width` bits.
class Target<int width> : Field<"Target { width: " # width # " }", !if(!eq(width, 26), 0, 5), OtherVT>;

let isTerminator = true in {
  def Bcc : Inst<0x54000000, "b.$condition $target", (outs), (ins Condition<0>:$condition, Target<19>:$target)>,
            ReadsFlags, Means<"branch = holds(a)">;
  foreach w = Widths in {
    foreach row = [Row<"cbz", 0x34000000, "a == 0">, Row<"cbnz", 0x35000000, "a != 0">] in
      def row.Name#w.Name : Inst<!or(row.Word, w.Sf), row.Mnemonic # " $Rt, $target", (outs),
                                 (ins w.Reg:$Rt, Target<19>:$target)>, Means<"branch = " # row.Formula>;
    defvar tested = !if(!eq(w, Word), !cast<Field>(Unsigned<19, 5>), Encoded<"TestedBit", 0, "below(imm, 64)">);
    foreach row = [Row<"tbz", 0x36000000, "!bit(a >> b, 0)">, Row<"tbnz", 0x37000000, "bit(a >> b, 0)">] in
      def row.Name#w.Name : Inst<row.Word, row.Mnemonic # " $Rt, #$bit, $target", (outs),
                                 (ins w.Reg:$Rt, tested:$bit, Target<14>:$target)>, Means<"branch = " # row.Formula>;
  }
}

def barrier_domain : Named<8, ["oshld", "oshst", "osh", "nshld", "nshst", "nsh", "ishld", "ishst", "ish", "ld", "st",
                               "sy"], [1, 2, 3, 5, 6, 7, 9, 10, 11, 13, 14, 15]>;
// A register's number is its fields op0 (without the top bit), op1, CRn, CRm and op2.
def writable_register
    : Named<5, ["nzcv", "fpcr", "fpsr", "sp_el0", "tpidr_el0", "tpidr_el1", "tpidr_el2", "tpidr_el3"],
            [0x5A10, 0x5A20, 0x5A21, 0x4208, 0x5E82, 0x4684, 0x6682, 0x7682]>;
def readable_register
    : Named<5, writable_register.Names # ["tpidrro_el0", "cntfrq_el0", "cntpct_el0", "cntvct_el0", "ctr_el0",
                                          "dczid_el0", "midr_el1", "mpidr_el1", "id_aa64pfr0_el1", "id_aa64pfr1_el1",
                                          "id_aa64isar0_el1", "id_aa64isar1_el1", "id_aa64mmfr2_el1"],
            writable_register.Values # [0x5E83, 0x5F00, 0x5F01, 0x5F02, 0x5801, 0x5807, 0x4000, 0x4005, 0x4020, 0x4021,
                                        0x4030, 0x4031, 0x403A]>;

let hasSideEffects = true in {
  // The emitter writes these for the target-independent branches, calls and returns.
  def B : Inst<0x14000000, "b $target", (outs), (ins Target<26>:$target)>;
  def BR : Inst<0xD61F0000, "br $Rn", (outs), (ins GPR64:$Rn)>;
  let isCall = true, Defs = [X30] in {
    def BL : Inst<0x94000000, "bl $target", (outs), (ins Target<26>:$target)>;
    def BLR : Inst<0xD63F0000, "blr $Rn", (outs), (ins GPR64:$Rn)>;
  }

  foreach row = [Row<"ret", 0xD65F03C0>, Row<"nop", 0xD503201F>, Row<"yield", 0xD503203F>, Row<"wfe", 0xD503205F>,
                 Row<"wfi", 0xD503207F>, Row<"sev", 0xD503209F>, Row<"sevl", 0xD50320BF>, Row<"csdb", 0xD503229F>,
                 Row<"isb", 0xD5033FDF>] in
    def row.Name : Inst<row.Word, row.Mnemonic, (outs), (ins)>;
  def CLREX : Inst<0xD5033F5F, "clrex", (outs), (ins)>;
  def HINT : Inst<0xD503201F, "hint #$imm", (outs), (ins Unsigned<5, 7>:$imm)>;
  def ISBi : Inst<0xD50330DF, "isb $domain", (outs), (ins Named<8, ["sy"], [15]>:$domain)>;
  foreach row = [Row<"dmb", 0xD50330BF>, Row<"dsb", 0xD503309F>] in
    def row.Name : Inst<row.Word, row.Mnemonic # " $domain", (outs), (ins barrier_domain:$domain)>;

  def BRK : Inst<0xD4200000, "brk #$imm", (outs), (ins Unsigned<5, 16>:$imm)>;
  def HLT : Inst<0xD4400000, "hlt #$imm", (outs), (ins Unsigned<5, 16>:$imm)>;
  def SVC : Inst<0xD4000001, "svc #$imm", (outs), (ins Unsigned<5, 16>:$imm)>;
  def UDF : Inst<0, "udf #$imm", (outs), (ins Unsigned<0, 16>:$imm)>;

  def MRS : Inst<0xD5300000, "mrs $Rt, $register", (outs GPR64:$Rt), (ins readable_register:$register)>;
  def MSR : Inst<0xD5100000, "msr $register, $Rt", (outs), (ins writable_register:$register, GPR64:$Rt)>;
  foreach row = [Row<"fpcr", 0x1B4400>, Row<"fpsr", 0x1B4420>] in {
    def GET_#row.Name : Inst<!or(0xD5200000, row.Word), "mrs $Rt, " # row.Mnemonic, (outs GPR64:$Rt), (ins)>;
    def SET_#row.Name : Inst<!or(0xD5000000, row.Word), "msr " # row.Mnemonic # ", $Rt", (outs), (ins GPR64:$Rt)>;
  }

  foreach row = [Row<"zva", 0xD50B7420>, Row<"cvac", 0xD50B7A20>, Row<"cvau", 0xD50B7B20>, Row<"civac", 0xD50B7E20>] in
    def DC_#row.Name : Inst<row.Word, "dc " # row.Mnemonic # ", $Rt", (outs), (ins GPR64:$Rt)>;
  def IC_IVAU : Inst<0xD50B7520, "ic ivau, $Rt", (outs), (ins GPR64:$Rt)>;
}

let isReMaterializable = true in
  def THREAD_POINTER : Inst<0xD53BD040, "mrs $Rt, tpidr_el0", (outs GPR64:$Rt), (ins)>;
