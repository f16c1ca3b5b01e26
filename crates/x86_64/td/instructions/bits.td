// Shifts, bit tests and counts, and the BMI extensions. In a name, c stands for a count in `cl`.

multiclass Shift<int digit, string mnemonic> {
  foreach w = Widths in let OperandBits = w.Bits, Digit = digit, Defs = [EFLAGS] in {
    defvar name = mnemonic # w.Suffix;
    let ByOneOpcode = !add(0xD0, w.Wide) in {
      def w.Bits#ri : Inst<!add(0xC0, w.Wide), name # " $rm, $imm", (outs w.Regs:$rm), (ins w.Regs:$tied, imm8:$imm)>;
      def w.Bits#mi : Update<!add(0xC0, w.Wide), name # " $rm, $imm", w.Mem, (ins imm8:$imm)>;
    }
    def w.Bits#rc : Inst<!add(0xD2, w.Wide), name # " $rm, $count", (outs w.Regs:$rm), (ins w.Regs:$tied, C8:$count)>;
    def w.Bits#mc : Update<!add(0xD2, w.Wide), name # " $rm, $count", w.Mem, (ins C8:$count)>;
  }
}

defm ROL : Shift<0, "rol">;
defm ROR : Shift<1, "ror">;
defm SHL : Shift<4, "shl">;
defm SHR : Shift<5, "shr">;
defm SAR : Shift<7, "sar">;
let Uses = [EFLAGS] in {
  defm RCL : Shift<2, "rcl">;
  defm RCR : Shift<3, "rcr">;
}

multiclass DoubleShift<int opcode, string mnemonic> {
  foreach w = WordWidths in let OperandBits = w.Bits, Defs = [EFLAGS] in {
    defvar name = mnemonic # w.Suffix # " $rm, $reg";
    def w.Bits#ri : Inst<opcode, name # ", $imm", (outs w.Regs:$rm), (ins w.Regs:$tied, w.Regs:$reg, imm8:$imm)>;
    def w.Bits#mi : Update<opcode, name # ", $imm", w.Mem, (ins w.Regs:$reg, imm8:$imm)>;
    def w.Bits#rc : Inst<!add(opcode, 1), name # ", $count", (outs w.Regs:$rm),
                         (ins w.Regs:$tied, w.Regs:$reg, C8:$count)>;
    def w.Bits#mc : Update<!add(opcode, 1), name # ", $count", w.Mem, (ins w.Regs:$reg, C8:$count)>;
  }
}

defm SHLD : DoubleShift<0x0FA4, "shld">;
defm SHRD : DoubleShift<0x0FAC, "shrd">;

// In memory, a bit number in a register may reach beyond the operand.
foreach w = WordWidths in let OperandBits = w.Bits, Digit = 4, Defs = [EFLAGS], Foldable = false in {
  defvar bt = "bt" # w.Suffix;
  defm BT#w.Bits : RegOrMem<0x0FA3, bt # " $rm, $reg", (outs), (ins), w.Regs, w.Mem, (ins w.Regs:$reg)>;
  defm BT#w.Bits#i : RegOrMem<0x0FBA, bt # " $rm, $imm", (outs), (ins), w.Regs, w.Mem, (ins imm8:$imm)>;
}

multiclass BitChange<int digit, string mnemonic> {
  foreach w = WordWidths in let OperandBits = w.Bits, Digit = digit, Defs = [EFLAGS], Foldable = false in {
    defvar opcode = !add(0x0F83, !mul(digit, 8));
    defvar name = mnemonic # w.Suffix;
    def w.Bits#rr : Inst<opcode, name # " $rm, $reg", (outs w.Regs:$rm), (ins w.Regs:$tied, w.Regs:$reg)>;
    def w.Bits#mr : Update<opcode, name # " $rm, $reg", w.Mem, (ins w.Regs:$reg)>;
    def w.Bits#ri : Inst<0x0FBA, name # " $rm, $imm", (outs w.Regs:$rm), (ins w.Regs:$tied, imm8:$imm)>;
    def w.Bits#mi : Update<0x0FBA, name # " $rm, $imm", w.Mem, (ins imm8:$imm)>;
  }
}

defm BTS : BitChange<5, "bts">;
defm BTR : BitChange<6, "btr">;
defm BTC : BitChange<7, "btc">;

multiclass Count<int opcode, string mnemonic> {
  foreach w = WordWidths in let OperandBits = w.Bits, Defs = [EFLAGS] in
    defm NAME#w.Bits : RegOrMem<opcode, mnemonic # w.Suffix # " $reg, $rm", (outs w.Regs:$reg), (ins), w.Regs, w.Mem>;
}

defm BSF : Count<0x0FBC, "bsf">;
defm BSR : Count<0x0FBD, "bsr">;
defm TZCNT : Count<0xF30FBC, "tzcnt">;
defm LZCNT : Count<0xF30FBD, "lzcnt">;
defm POPCNT : Count<0xF30FB8, "popcnt">;

foreach w = WordWidths in let OperandBits = w.Bits in {
  def MOVBE#w.Bits#rm : Inst<0x0F38F0, "movbe" # w.Suffix # " $reg, $rm", (outs w.Regs:$reg), (ins w.Mem:$rm)>;
  def MOVBE#w.Bits#mr : Store<0x0F38F1, "movbe" # w.Suffix # " $rm, $reg", w.Mem, (ins w.Regs:$reg)>;
}

foreach w = Widths in let OperandBits = w.Bits in {
  defvar sum = !if(!eq(w.Bits, 64), GR64, GR32);
  defm CRC32_#w.Bits : RegOrMem<!add(0xF20F38F0, w.Wide), "crc32" # w.Suffix # " $reg, $rm", (outs sum:$reg),
                                (ins sum:$tied), w.Regs, w.Mem>;
}

foreach w = LongWidths in let OperandBits = w.Bits in {
  defvar result = (outs w.Regs:$reg);
  defvar other = (ins w.Regs:$vvvv);
  defvar second = w.Suffix # " $reg, $vvvv, $rm";
  defvar third = w.Suffix # " $reg, $rm, $vvvv";
  defvar lowest = w.Suffix # " $vvvv, $rm";

  def BSWAP#w.Bits : Inst<0x0FC8, "bswap" # w.Suffix # " $plus", (outs w.Regs:$plus), (ins w.Regs:$tied)>;

  // Without a set bit, `bsr` leaves the result's register as it was. So does `tzcnt` where it runs as `bsf`.
  let IsVariant = true, Foldable = false, Defs = [EFLAGS] in {
    def TZCNT#w.Bits#_OR : Inst<0xF30FBC, "tzcnt" # w.Suffix # " $reg, $rm", result, (ins w.Regs:$tied, w.Regs:$rm)>;
    def BSR#w.Bits#_OR : Inst<0x0FBD, "bsr" # w.Suffix # " $reg, $rm", result, (ins w.Regs:$tied, w.Regs:$rm)>;
  }

  let Defs = [EFLAGS], Uses = [EFLAGS] in {
    defm ADCX#w.Bits : RegOrMem<0x660F38F6, "adcx" # w.Suffix # " $reg, $rm", result, (ins w.Regs:$tied), w.Regs, w.Mem>;
    defm ADOX#w.Bits : RegOrMem<0xF30F38F6, "adox" # w.Suffix # " $reg, $rm", result, (ins w.Regs:$tied), w.Regs, w.Mem>;
  }

  let VexBits = 128 in {
    let Defs = [EFLAGS] in {
      defm ANDN#w.Bits : RegOrMem<0x0F38F2, "andn" # second, result, other, w.Regs, w.Mem>;
      defm BEXTR#w.Bits : RegOrMem<0x0F38F7, "bextr" # third, result, (ins), w.Regs, w.Mem, other>;
      defm BZHI#w.Bits : RegOrMem<0x0F38F5, "bzhi" # third, result, (ins), w.Regs, w.Mem, other>;
      let Digit = 1 in defm BLSR#w.Bits : RegOrMem<0x0F38F3, "blsr" # lowest, (outs w.Regs:$vvvv), (ins), w.Regs, w.Mem>;
      let Digit = 2 in
        defm BLSMSK#w.Bits : RegOrMem<0x0F38F3, "blsmsk" # lowest, (outs w.Regs:$vvvv), (ins), w.Regs, w.Mem>;
      let Digit = 3 in defm BLSI#w.Bits : RegOrMem<0x0F38F3, "blsi" # lowest, (outs w.Regs:$vvvv), (ins), w.Regs, w.Mem>;
    }
    defm PDEP#w.Bits : RegOrMem<0xF20F38F5, "pdep" # second, result, other, w.Regs, w.Mem>;
    defm PEXT#w.Bits : RegOrMem<0xF30F38F5, "pext" # second, result, other, w.Regs, w.Mem>;
    defm MULX#w.Bits : RegOrMem<0xF20F38F6, "mulx" # second, (outs w.Regs:$reg, w.Regs:$vvvv), (ins w.Data:$factor),
                                w.Regs, w.Mem>;
    defm SHLX#w.Bits : RegOrMem<0x660F38F7, "shlx" # third, result, (ins), w.Regs, w.Mem, other>;
    defm SHRX#w.Bits : RegOrMem<0xF20F38F7, "shrx" # third, result, (ins), w.Regs, w.Mem, other>;
    defm SARX#w.Bits : RegOrMem<0xF30F38F7, "sarx" # third, result, (ins), w.Regs, w.Mem, other>;
    defm RORX#w.Bits : RegOrMem<0xF20F3AF0, "rorx" # w.Suffix # " $reg, $rm, $imm", result, (ins), w.Regs, w.Mem,
                                (ins imm8:$imm)>;
  }
}
