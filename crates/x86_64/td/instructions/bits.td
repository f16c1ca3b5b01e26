// Shifts, bit tests and counts, and the BMI extensions. In a name, c stands for a count in `cl`.

multiclass Shift<int digit, string mnemonic, string meaning = ""> {
  foreach w = Widths in let OperandBits = w.Bits, Digit = digit, Defs = [EFLAGS], Meaning = meaning in {
    defvar name = mnemonic # w.Suffix;
    let ByOneOpcode = !add(0xD0, w.Wide) in {
      def w.Bits#ri : Inst<!add(0xC0, w.Wide), name # " $rm, $imm", (outs w.Regs:$rm), (ins w.Regs:$tied, imm8:$imm)>;
      def w.Bits#mi : Update<!add(0xC0, w.Wide), name # " $rm, $imm", w.Mem, (ins imm8:$imm)>;
    }
    def w.Bits#rc : Inst<!add(0xD2, w.Wide), name # " $rm, $count", (outs w.Regs:$rm), (ins w.Regs:$tied, C8:$count)>;
    def w.Bits#mc : Update<!add(0xD2, w.Wide), name # " $rm, $count", w.Mem, (ins C8:$count)>;
  }
}

defm ROL : Shift<0, "rol", "r = rotate_left(a, place(a, b))">;
defm ROR : Shift<1, "ror", "r = rotate_right(a, place(a, b))">;
defm SHL : Shift<4, "shl", "r = a << count(a, b)">;
defm SHR : Shift<5, "shr", "r = a >> count(a, b)">;
defm SAR : Shift<7, "sar", "r = ashr(a, count(a, b))">;
let Uses = [EFLAGS] in {
  defm RCL : Shift<2, "rcl">;
  defm RCR : Shift<3, "rcr">;
}

multiclass DoubleShift<int opcode, string mnemonic, string result> {
  // A word can be shifted by more than its width, and the result is then undefined.
  foreach w = WordWidths in let OperandBits = w.Bits, Defs = [EFLAGS],
                                Meaning = !if(!eq(w, W16), "", "n = count(a, c); r = " # result) in {
    defvar name = mnemonic # w.Suffix # " $rm, $reg";
    def w.Bits#ri : Inst<opcode, name # ", $imm", (outs w.Regs:$rm), (ins w.Regs:$tied, w.Regs:$reg, imm8:$imm)>;
    def w.Bits#mi : Update<opcode, name # ", $imm", w.Mem, (ins w.Regs:$reg, imm8:$imm)>;
    def w.Bits#rc : Inst<!add(opcode, 1), name # ", $count", (outs w.Regs:$rm),
                         (ins w.Regs:$tied, w.Regs:$reg, C8:$count)>;
    def w.Bits#mc : Update<!add(opcode, 1), name # ", $count", w.Mem, (ins w.Regs:$reg, C8:$count)>;
  }
}

defm SHLD : DoubleShift<0x0FA4, "shld", "a << n | b >> (width(a) - n)">;
defm SHRD : DoubleShift<0x0FAC, "shrd", "a >> n | b << (width(a) - n)">;

defvar TestsBit = "CF = bit(a >> place(a, b), 0)";

// In memory, a bit number in a register may reach beyond the operand.
foreach w = WordWidths in let OperandBits = w.Bits, Digit = 4, Defs = [EFLAGS], Foldable = false in {
  defvar bt = "bt" # w.Suffix;
  def BT#w.Bits : Inst<0x0FA3, bt # " $rm, $reg", (outs), (ins w.Regs:$rm, w.Regs:$reg)> { let Meaning = TestsBit; }
  def BT#w.Bits#m : Inst<0x0FA3, bt # " $rm, $reg", (outs), (ins w.Mem:$rm, w.Regs:$reg)>;
  let Meaning = TestsBit in
    defm BT#w.Bits#i : RegOrMem<0x0FBA, bt # " $rm, $imm", (outs), (ins), w.Regs, w.Mem, (ins imm8:$imm)>;
}

multiclass BitChange<int digit, string mnemonic, string operator> {
  foreach w = WordWidths in let OperandBits = w.Bits, Digit = digit, Defs = [EFLAGS], Foldable = false in {
    defvar opcode = !add(0x0F83, !mul(digit, 8));
    defvar name = mnemonic # w.Suffix;
    defvar meaning = TestsBit # "; r = a " # operator # "(zext(1, width(a)) << place(a, b))";
    let Meaning = meaning in
      def w.Bits#rr : Inst<opcode, name # " $rm, $reg", (outs w.Regs:$rm), (ins w.Regs:$tied, w.Regs:$reg)>;
    def w.Bits#mr : Update<opcode, name # " $rm, $reg", w.Mem, (ins w.Regs:$reg)>;
    let Meaning = meaning in {
      def w.Bits#ri : Inst<0x0FBA, name # " $rm, $imm", (outs w.Regs:$rm), (ins w.Regs:$tied, imm8:$imm)>;
      def w.Bits#mi : Update<0x0FBA, name # " $rm, $imm", w.Mem, (ins imm8:$imm)>;
    }
  }
}

defm BTS : BitChange<5, "bts", "|">;
defm BTR : BitChange<6, "btr", "& !">;
defm BTC : BitChange<7, "btc", "^">;

multiclass Count<int opcode, string mnemonic, string result> {
  foreach w = WordWidths in let OperandBits = w.Bits, Defs = [EFLAGS], Meaning = "r = " # result in
    defm NAME#w.Bits : RegOrMem<opcode, mnemonic # w.Suffix # " $reg, $rm", (outs w.Regs:$reg), (ins), w.Regs, w.Mem>;
}

// Without a set bit in `x`, the whole register is `otherwise`. Without BMI, `tzcnt` runs as `bsf`.
def : Define<"scanned(x, place, otherwise)",
             "width(x) == 16 ? (x == 0 ? low(otherwise, 16) : place) : x == 0 ? otherwise : zext(place, 64)">;
def : Define<"highest_bit(x)", "leading_zeros(x) ^ (width(x) - 1)">;
defm BSF : Count<0x0FBC, "bsf", "scanned(a, trailing_zeros(a), undefined(64))">;
defm BSR : Count<0x0FBD, "bsr", "scanned(a, highest_bit(a), undefined(64))">;
defm TZCNT : Count<0xF30FBC, "tzcnt", "scanned(a, trailing_zeros(a), undefined(64))">;
defm LZCNT : Count<0xF30FBD, "lzcnt", "leading_zeros(a)">;
defm POPCNT : Count<0xF30FB8, "popcnt", "count_ones(a)">;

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

  let Meaning = "r = reverse(a, 8)" in
    def BSWAP#w.Bits : Inst<0x0FC8, "bswap" # w.Suffix # " $plus", (outs w.Regs:$plus), (ins w.Regs:$tied)>;

  // Without a set bit, `bsr` leaves the result's register as it was. So does `tzcnt` where it runs as `bsf`.
  let IsVariant = true, Foldable = false, Defs = [EFLAGS] in {
    let Meaning = "r = scanned(b, trailing_zeros(b), unextended(undefined(1) ? a : width(a)))" in
      def TZCNT#w.Bits#_OR : Inst<0xF30FBC, "tzcnt" # w.Suffix # " $reg, $rm", result, (ins w.Regs:$tied, w.Regs:$rm)>;
    let Meaning = "r = scanned(b, highest_bit(b), unextended(a))" in
      def BSR#w.Bits#_OR : Inst<0x0FBD, "bsr" # w.Suffix # " $reg, $rm", result, (ins w.Regs:$tied, w.Regs:$rm)>;
    let Meaning = "r = trailing_zeros(a)" in
      def TZCNT#w.Bits#_BMI : Inst<0xF30FBC, "tzcnt" # w.Suffix # " $reg, $rm", result, (ins w.Regs:$rm)>;
  }

  let Defs = [EFLAGS], Uses = [EFLAGS] in {
    defm ADCX#w.Bits : RegOrMem<0x660F38F6, "adcx" # w.Suffix # " $reg, $rm", result, (ins w.Regs:$tied), w.Regs,
                                w.Mem>;
    defm ADOX#w.Bits : RegOrMem<0xF30F38F6, "adox" # w.Suffix # " $reg, $rm", result, (ins w.Regs:$tied), w.Regs,
                                w.Mem>;
  }

  let VexBits = 128 in {
    let Defs = [EFLAGS] in {
      let Meaning = "r = logic(!a & b)" in
        defm ANDN#w.Bits : RegOrMem<0x0F38F2, "andn" # second, result, other, w.Regs, w.Mem>;
      defm BEXTR#w.Bits : RegOrMem<0x0F38F7, "bextr" # third, result, (ins), w.Regs, w.Mem, other>;
      let Meaning = "r = a & low_ones(number(low(b, 8)))" in
        defm BZHI#w.Bits : RegOrMem<0x0F38F5, "bzhi" # third, result, (ins), w.Regs, w.Mem, other>;
      let Digit = 1, Meaning = "r = tested((a - 1) & a)" in
        defm BLSR#w.Bits : RegOrMem<0x0F38F3, "blsr" # lowest, (outs w.Regs:$vvvv), (ins), w.Regs, w.Mem>;
      let Digit = 2, Meaning = "r = (a - 1) ^ a" in
        defm BLSMSK#w.Bits : RegOrMem<0x0F38F3, "blsmsk" # lowest, (outs w.Regs:$vvvv), (ins), w.Regs, w.Mem>;
      let Digit = 3, Meaning = "r = tested(-a & a)" in
        defm BLSI#w.Bits : RegOrMem<0x0F38F3, "blsi" # lowest, (outs w.Regs:$vvvv), (ins), w.Regs, w.Mem>;
    }
    defm PDEP#w.Bits : RegOrMem<0xF20F38F5, "pdep" # second, result, other, w.Regs, w.Mem>;
    defm PEXT#w.Bits : RegOrMem<0xF30F38F5, "pext" # second, result, other, w.Regs, w.Mem>;
    defm MULX#w.Bits : RegOrMem<0xF20F38F6, "mulx" # second, (outs w.Regs:$reg, w.Regs:$vvvv), (ins w.Data:$factor),
                                w.Regs, w.Mem>;
    let Meaning = "r = a << count(a, b)" in
      defm SHLX#w.Bits : RegOrMem<0x660F38F7, "shlx" # third, result, (ins), w.Regs, w.Mem, other>;
    let Meaning = "r = a >> count(a, b)" in
      defm SHRX#w.Bits : RegOrMem<0xF20F38F7, "shrx" # third, result, (ins), w.Regs, w.Mem, other>;
    let Meaning = "r = ashr(a, count(a, b))" in
      defm SARX#w.Bits : RegOrMem<0xF30F38F7, "sarx" # third, result, (ins), w.Regs, w.Mem, other>;
    defm RORX#w.Bits : RegOrMem<0xF20F3AF0, "rorx" # w.Suffix # " $reg, $rm, $imm", result, (ins), w.Regs, w.Mem,
                                (ins imm8:$imm)>;
  }
}
