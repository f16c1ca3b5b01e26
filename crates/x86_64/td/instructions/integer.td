// Integer moves and arithmetic. A name ends in its operands: r for a register, m for memory, i for an immediate.

foreach w = Widths in let OperandBits = w.Bits in {
  defvar mov = "mov" # w.Suffix;
  let Meaning = "r = a" in {
    def MOV#w.Bits#rr : Inst<!add(0x88, w.Wide), mov # " $rm, $reg", (outs w.Regs:$rm), (ins w.Regs:$reg)>;
    def MOV#w.Bits#rm : Inst<!add(0x8A, w.Wide), mov # " $reg, $rm", (outs w.Regs:$reg), (ins w.Mem:$rm)>;
  }
  let Meaning = "r = b" in {
    def MOV#w.Bits#mr : Store<!add(0x88, w.Wide), mov # " $rm, $reg", w.Mem, (ins w.Regs:$reg)>;
    def MOV#w.Bits#mi : Store<!add(0xC6, w.Wide), mov # " $rm, $imm", w.Mem, (ins w.Imm:$imm)>;
  }
}

let isReMaterializable = true, Meaning = "r = low(a, r.bits)" in {
  foreach w = [W8, W16, W32] in let OperandBits = w.Bits in
    def MOV#w.Bits#ri : Inst<!if(w.Wide, 0xB8, 0xB0), "mov" # w.Suffix # " $plus, $imm", (outs w.Regs:$plus),
                             (ins w.Imm:$imm)>;
  let OperandBits = 64 in {
    def MOV64ri : Inst<0xC7, "mov{q} $rm, $imm", (outs GR64:$rm), (ins imm32:$imm)>;
    def MOVABS : Inst<0xB8, "movabs{q} $plus, $imm", (outs GR64:$plus), (ins imm64:$imm)>;
    // Memory that never changes, such as an entry of the global offset table.
    let IsVariant = true, mayLoad = false in
      def MOV64const : Inst<0x8B, "mov{q} $reg, $rm", (outs GR64:$reg), (ins mem64:$rm)>;
  }
  foreach w = WordWidths in let OperandBits = w.Bits, mayLoad = false in
    def LEA#w.Bits : Inst<0x8D, "lea" # w.Suffix # " $reg, $rm", (outs w.Regs:$reg), (ins anymem:$rm)>;
}

multiclass Extend<int opcode, string assembly, Width to, Width from> {
  let OperandBits = to.Bits, Meaning = "r = " # !substr(assembly, 3, 1) # "ext(a, r.bits)" in
    defm "" : RegOrMem<opcode, assembly # " $reg, $rm", (outs to.Regs:$reg), (ins), from.Regs, from.Mem>;
}

defm MOVZX16_8 : Extend<0x0FB6, "movz{bw|x}", W16, W8>;
defm MOVZX32_8 : Extend<0x0FB6, "movz{bl|x}", W32, W8>;
defm MOVZX64_8 : Extend<0x0FB6, "movz{bq|x}", W64, W8>;
defm MOVZX32_16 : Extend<0x0FB7, "movz{wl|x}", W32, W16>;
defm MOVZX64_16 : Extend<0x0FB7, "movz{wq|x}", W64, W16>;
defm MOVSX16_8 : Extend<0x0FBE, "movs{bw|x}", W16, W8>;
defm MOVSX32_8 : Extend<0x0FBE, "movs{bl|x}", W32, W8>;
defm MOVSX64_8 : Extend<0x0FBE, "movs{bq|x}", W64, W8>;
defm MOVSX32_16 : Extend<0x0FBF, "movs{wl|x}", W32, W16>;
defm MOVSX64_16 : Extend<0x0FBF, "movs{wq|x}", W64, W16>;
defm MOVSX64_32 : Extend<0x63, "movs{lq|xd}", W64, W32>;

let OperandBits = 16 in def CBW : Inst<0x98, "{cbtw|cbw}", (outs A16:$dst), (ins A8:$src)>;
let OperandBits = 32 in def CWDE : Inst<0x98, "{cwtl|cwde}", (outs A32:$dst), (ins A16:$src)>;
let OperandBits = 64 in def CDQE : Inst<0x98, "{cltq|cdqe}", (outs A64:$dst), (ins A32:$src)>;
let Meaning = "r = ashr(a, r.bits - 1)" in {
  let OperandBits = 16 in def CWD : Inst<0x99, "{cwtd|cwd}", (outs D16:$dst), (ins A16:$src)>;
  let OperandBits = 32 in def CDQ : Inst<0x99, "{cltd|cdq}", (outs D32:$dst), (ins A32:$src)>;
  let OperandBits = 64 in def CQO : Inst<0x99, "{cqto|cqo}", (outs D64:$dst), (ins A64:$src)>;
}

// The eight operations of the first opcode rows share one layout, in which `digit` picks the row.
multiclass Arithmetic<int digit, string mnemonic, string result, bit commutes = false> {
  foreach w = Widths in let OperandBits = w.Bits, Digit = digit, Defs = [EFLAGS], Meaning = "r = " # result in {
    defvar row = !add(!mul(digit, 8), w.Wide);
    defvar name = mnemonic # w.Suffix;
    let Commutes = commutes in
      def w.Bits#rr : Inst<row, name # " $rm, $reg", (outs w.Regs:$rm), (ins w.Regs:$tied, w.Regs:$reg)>;
    def w.Bits#rm : Inst<!add(row, 2), name # " $reg, $rm", (outs w.Regs:$reg), (ins w.Regs:$tied, w.Mem:$rm)>;
    def w.Bits#mr : Update<row, name # " $rm, $reg", w.Mem, (ins w.Regs:$reg)>;
    let ByteImmediateOpcode = !if(w.Wide, 0x83, 0) in {
      let AccumulatorOpcode = !add(row, 4) in
        def w.Bits#ri : Inst<!add(0x80, w.Wide), name # " $rm, $imm", (outs w.Regs:$rm),
                             (ins w.Regs:$tied, w.Imm:$imm)>;
      def w.Bits#mi : Update<!add(0x80, w.Wide), name # " $rm, $imm", w.Mem, (ins w.Imm:$imm)>;
    }
  }
}

defm ADD : Arithmetic<0, "add", "adding(a, b)", true>;
defm OR : Arithmetic<1, "or", "logic(a | b)", true>;
defm AND : Arithmetic<4, "and", "logic(a & b)", true>;
defm SUB : Arithmetic<5, "sub", "subtracting(a, b)">;
defm XOR : Arithmetic<6, "xor", "logic(a ^ b)", true>;
let Uses = [EFLAGS] in {
  defm ADC : Arithmetic<2, "adc", "adding_carry(a, b)", true>;
  defm SBB : Arithmetic<3, "sbb", "subtracting_carry(a, b)">;
}

foreach w = Widths in let OperandBits = w.Bits, Defs = [EFLAGS], Meaning = "subtracting(a, b)" in {
  defvar cmp = "cmp" # w.Suffix;
  def CMP#w.Bits#rr : Inst<!add(0x38, w.Wide), cmp # " $rm, $reg", (outs), (ins w.Regs:$rm, w.Regs:$reg)>;
  def CMP#w.Bits#mr : Inst<!add(0x38, w.Wide), cmp # " $rm, $reg", (outs), (ins w.Mem:$rm, w.Regs:$reg)>;
  def CMP#w.Bits#rm : Inst<!add(0x3A, w.Wide), cmp # " $reg, $rm", (outs), (ins w.Regs:$reg, w.Mem:$rm)>;
  let Digit = 7, ByteImmediateOpcode = !if(w.Wide, 0x83, 0) in {
    let AccumulatorOpcode = !add(0x3C, w.Wide) in
      def CMP#w.Bits#ri : Inst<!add(0x80, w.Wide), cmp # " $rm, $imm", (outs), (ins w.Regs:$rm, w.Imm:$imm)>;
    def CMP#w.Bits#mi : Inst<!add(0x80, w.Wide), cmp # " $rm, $imm", (outs), (ins w.Mem:$rm, w.Imm:$imm)>;
  }
}

foreach w = Widths in let OperandBits = w.Bits, Defs = [EFLAGS], Meaning = "logic(a & b)" in {
  defvar test = "test" # w.Suffix;
  def TEST#w.Bits#rr : Inst<!add(0x84, w.Wide), test # " $rm, $reg", (outs), (ins w.Regs:$rm, w.Regs:$reg)>;
  def TEST#w.Bits#mr : Inst<!add(0x84, w.Wide), test # " $rm, $reg", (outs), (ins w.Mem:$rm, w.Regs:$reg)>;
  let AccumulatorOpcode = !add(0xA8, w.Wide) in
    def TEST#w.Bits#ri : Inst<!add(0xF6, w.Wide), test # " $rm, $imm", (outs), (ins w.Regs:$rm, w.Imm:$imm)>;
  def TEST#w.Bits#mi : Inst<!add(0xF6, w.Wide), test # " $rm, $imm", (outs), (ins w.Mem:$rm, w.Imm:$imm)>;
}

multiclass Unary<int opcode, int digit, string mnemonic> {
  foreach w = Widths in let OperandBits = w.Bits, Digit = digit in {
    def w.Bits#r : Inst<!add(opcode, w.Wide), mnemonic # w.Suffix # " $rm", (outs w.Regs:$rm), (ins w.Regs:$tied)>;
    def w.Bits#m : Update<!add(opcode, w.Wide), mnemonic # w.Suffix # " $rm", w.Mem>;
  }
}

let Meaning = "r = !a" in defm NOT : Unary<0xF6, 2, "not">;
let Defs = [EFLAGS] in {
  let Meaning = "r = subtracting(zext(0, width(a)), a)" in defm NEG : Unary<0xF6, 3, "neg">;
  defm INC : Unary<0xFE, 0, "inc">;
  defm DEC : Unary<0xFE, 1, "dec">;
}

foreach w = Widths in let OperandBits = w.Bits, Defs = [EFLAGS] in {
  defvar opcode = !add(0xF6, w.Wide);
  defvar operand = w.Suffix # " $rm";
  defvar halves = (outs w.Accumulator:$low, w.Data:$high);
  defvar factor = (ins w.Accumulator:$factor);
  defvar dividend = (ins w.Accumulator:$dividend_low, w.Data:$dividend_high);
  // The byte forms have both halves in `ax`. A division is only said to work on a dividend that fits its low half.
  defvar meanings = !if(!not(w.Wide), ["", "", "", ""], [
      "r = a * b; r2 = umulh(a, b); CF = r2 != 0; OF = r2 != 0",
      "r = signed_product(a, b); r2 = smulh(a, b)",
      "r = udiv(a, c); r2 = urem(a, c); fault = c == 0 || b != 0",
      "r = sdiv(a, c); r2 = srem(a, c); fault = cannot_divide(a, c) || b != ashr(a, r.bits - 1)"]);
  let Digit = 4, Meaning = meanings[0] in
    defm MULWIDE#w.Bits : RegOrMem<opcode, "mul" # operand, halves, factor, w.Regs, w.Mem>;
  let Digit = 5, Meaning = meanings[1] in
    defm IMULWIDE#w.Bits : RegOrMem<opcode, "imul" # operand, halves, factor, w.Regs, w.Mem>;
  let Digit = 6, mayTrap = true, Meaning = meanings[2] in
    defm DIV#w.Bits : RegOrMem<opcode, "div" # operand, halves, dividend, w.Regs, w.Mem>;
  let Digit = 7, mayTrap = true, Meaning = meanings[3] in
    defm IDIV#w.Bits : RegOrMem<opcode, "idiv" # operand, halves, dividend, w.Regs, w.Mem>;
}

foreach w = WordWidths in let OperandBits = w.Bits, Defs = [EFLAGS], Meaning = "r = signed_product(a, b)" in {
  defvar imul = "imul" # w.Suffix # " $reg, $rm";
  let Commutes = true in
    def IMUL#w.Bits#rr : Inst<0x0FAF, imul, (outs w.Regs:$reg), (ins w.Regs:$tied, w.Regs:$rm)>;
  def IMUL#w.Bits#rm : Inst<0x0FAF, imul, (outs w.Regs:$reg), (ins w.Regs:$tied, w.Mem:$rm)>;
  let ByteImmediateOpcode = 0x6B in {
    def IMUL#w.Bits#ri : Inst<0x69, imul # ", $imm", (outs w.Regs:$reg), (ins w.Regs:$rm, w.Imm:$imm)>;
    def IMUL#w.Bits#mi : Inst<0x69, imul # ", $imm", (outs w.Regs:$reg), (ins w.Mem:$rm, w.Imm:$imm)>;
  }
}

let Uses = [EFLAGS] in {
  let Meaning = "r = holds(a)" in def SETCC : Inst<0x0F90, "set$cond $rm", (outs GR8:$rm), (ins condition:$cond)>;
  def SETCCm : Store<0x0F90, "set$cond $rm", mem8, (ins condition:$cond)>;
  foreach w = WordWidths in let OperandBits = w.Bits, Meaning = "r = holds(c) ? b : a" in
    defm CMOV#w.Bits : RegOrMem<0x0F40, "cmov$cond" # w.Suffix # " $reg, $rm", (outs w.Regs:$reg), (ins w.Regs:$tied),
                                w.Regs, w.Mem, (ins condition:$cond)>;
}
