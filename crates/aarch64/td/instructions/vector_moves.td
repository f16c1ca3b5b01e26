// NEON constants, permutations, and moves between lanes, general registers and memory.

def split_byte : Field<"SplitByte">;

let isReMaterializable = true in {
  foreach a = ByteVectors in
    def MOVI_#a.Name : Inst<!or(0x0F00E400, a.Q), "movi $Rd, #$imm", (outs a.Reg:$Rd), (ins split_byte:$imm)>;
  def MOVI_D : Inst<0x2F00E400, "movi $Rd, #$imm", (outs FPR64:$Rd), (ins Field<"ByteMask">:$imm)>;
  def MOVI_2D : Inst<0x6F00E400, "movi $Rd, #$imm", (outs V2D:$Rd), (ins Field<"ByteMask">:$imm)>;

  foreach row = [Row<"movi", 0x0F000400>, Row<"mvni", 0x2F000400>] in {
    foreach a = MiddleVectors in
      def row.Name#_#a.Name : Inst<!or(row.Word, a.Q, !if(!eq(a.Log, 1), 0x8000, 0)),
                                   row.Mnemonic # " $Rd, #$imm(, lsl #$shift)", (outs a.Reg:$Rd),
                                   (ins split_byte:$imm, Unsigned<13, a.Log, 3>:$shift)>;
    // Shifts in ones.
    foreach a = [A2S, A4S] in
      def row.Name#m_#a.Name : Inst<!or(row.Word, a.Q, 0xC000), row.Mnemonic # " $Rd, #$imm, msl #$shift",
                                    (outs a.Reg:$Rd), (ins split_byte:$imm, Named<12, ["8", "16"]>:$shift)>;
  }

  foreach a = FloatVectors in
    def FMOVi_#a.Name : Inst<!or(Nth<[0, 0x0F00FC00, 0x0F00F400, 0x2F00F400], a.Log>.N, a.Q), "fmov $Rd, #$imm",
                             (outs a.Reg:$Rd), (ins Field<"Float { is_split: true }">:$imm)>;
}

foreach a = MiddleVectors in
  foreach row = [Row<"orr", 0x0F001400>, Row<"bic", 0x2F001400>] in
    def row.Name#i_#a.Name : Inst<!or(row.Word, a.Q, !if(!eq(a.Log, 1), 0x8000, 0)),
                                  row.Mnemonic # " $Rd, #$imm(, lsl #$shift)", (outs a.Reg:$Rd),
                                  (ins a.Reg:$tied, split_byte:$imm, Unsigned<13, a.Log, 3>:$shift)>, Tied;

// A row's formula gives the place of lane `i` among those of both inputs, which have `n` each.
foreach row = [Row<"uzp1", 0x0E001800, "2 * i">, Row<"trn1", 0x0E002800, "i % 2 * (n - 1) + i">,
               Row<"zip1", 0x0E003800, "i % 2 * n + i / 2">, Row<"uzp2", 0x0E005800, "2 * i + 1">,
               Row<"trn2", 0x0E006800, "i % 2 * (n - 1) + i + 1">,
               Row<"zip2", 0x0E007800, "i % 2 * n + (i + n) / 2">] in
  foreach a = Vectors in let Family = row.Name in
    let Meaning = "n = " # a.Count # "; r = lanes(n, lane(concat(a, b), " # a.Bits # ", " # row.Formula # "))" in
      defm row.Name : Same<row.Word, [a]>;

multiclass Reversing<int word, int size, list<Arrangement> shapes> {
  foreach a = shapes in let Family = NAME in
    let Meaning = EachLane<size, "reverse(a, " # a.Bits # ")", ["Rn"]>.M in
      defm NAME : OneInput<word, [a]>;
}

defm REV16 : Reversing<0x0E201800, 16, ByteVectors>;
defm REV32 : Reversing<0x2E200800, 32, [A8B, A16B, A4H, A8H]>;
defm REV64 : Reversing<0x0E200800, 64, NarrowVectors>;

foreach a = ByteVectors in {
  def MOV_#a.Name : Inst<!or(0x0EA01C00, a.Q), "mov $Rd, $Rnm", (outs a.Reg:$Rd), (ins a.Reg:$Rnm)>;
  def EXT_#a.Name : Neon<"EXT", !or(0x2E000000, a.Q), "$Rn, $Rm, #$start", a.Reg,
                         (ins a.Reg:$Rn, a.Reg:$Rm, Unsigned<11, !logtwo(a.Count)>:$start)>;
}

// The number of a lane, above a bit that gives its size.
class LaneAt<int log> : Unsigned<!add(17, log), !sub(4, log)>;

foreach a = Vectors in {
  defvar word = !or(a.Q, !shl(0x10000, a.Log));
  def DUPr_#a.Name : Inst<!or(0x0E000C00, word), "dup $Rd, $Rn", (outs a.Reg:$Rd), (ins a.General:$Rn)>, Member<"DUP">,
                     Means<"r = fill(low(a, " # a.Bits # "), r.bits)">;
  def DUPl_#a.Name : Inst<!or(0x0E000400, word), "dup $Rd, $Rn." # a.Letter # "[$lane]", (outs a.Reg:$Rd),
                          (ins VBare:$Rn, LaneAt<a.Log>:$lane)>, Member<"DUP_LANE">,
                     Means<"r = fill(lane(a, " # a.Bits # ", b), r.bits)">;
}

foreach a = [AB, AH, AS, AD] in {
  defvar size = !shl(0x10000, a.Log);
  defvar source = " $Rd, $Rn." # a.Letter # "[$lane]";
  defvar lane = (ins VBare:$Rn, LaneAt<a.Log>:$lane);
  defvar toGeneral = !or(0x0E003C00, size, !if(!eq(a, AD), 0x40000000, 0));
  defvar chosen = "lane(Rn, " # a.Bits # ", lane)";
  def UMOV_#a.Name : Inst<toGeneral, "umov" # source, (outs a.General:$Rd), lane>, Means<"r = " # chosen>;
  if !ge(a.Log, 2) then def MOVg_#a.Name : Inst<toGeneral, "mov" # source, (outs a.General:$Rd), lane>;
  foreach w = Widths in
    if !lt(a.Bits, w.Bits) then
      def SMOV#w.Name#_#a.Name : Inst<!or(0x0E002C00, size, !srl(w.Sf, 1)), "smov" # source, (outs w.Reg:$Rd), lane>,
                                 Means<"r = sext(" # chosen # ", r.bits)">;

  // Each of these has two names.
  foreach name = ["dup", "mov"] in
    def !toupper(name)#l_#a.Name : Inst<!or(0x5E000400, size), name # source, (outs a.Reg:$Rd), lane>,
                                   Means<"r = " # chosen>;
  foreach name = ["ins", "mov"] in {
    defvar target = name # " $Rd." # a.Letter # "[$place], $Rn";
    defvar place = (ins VBare:$tied, LaneAt<a.Log>:$place);
    def !toupper(name)#r_#a.Name : Inst<!or(0x4E001C00, size), target, (outs VBare:$Rd),
                                        !con(place, (ins a.General:$Rn))>, Tied,
                                   Means<"r = insert(a, low(c, " # a.Bits # "), b)">;
    def !toupper(name)#e_#a.Name : Inst<!or(0x6E000400, size), target # "." # a.Letter # "[$lane]", (outs VBare:$Rd),
                                        !con(place, (ins VBare:$Rn, Unsigned<!add(11, a.Log), !sub(4, a.Log)>:$lane))>,
                                   Tied, Member<!if(!eq(name, "ins"), "INS_LANE", "")>,
                                   Means<"r = insert(a, " # chosen # ", b)">;
  }
}

// `count` consecutive registers, of which the first is named `first`.
class List<RegisterClass reg, string first, int count, string arrangement = ""> {
  list<string> Names = !foreach(index, !range(count), !if(index, "next" # index, first));
  dag Results = !dag(outs, !listsplat(reg, count), Names);
  dag Inputs = !dag(ins, !listsplat(reg, count), Names);
  dag Earlier = !dag(ins, !listsplat(reg, count), !foreach(index, !range(count), "kept" # index));
  string Ties = !interleave(!foreach(index, !range(count), "$" # Names[index] # " = $kept" # index), ", ");
  string Text = "{" # !interleave(!foreach(name, Names, "$" # name # arrangement), ", ") # "}";
}

foreach count = 1...4 in {
  foreach a = ByteVectors in {
    defvar table = List<V16B, "Rn", count>;
    foreach row = [Row<"tbl", 0x0E000000>, Row<"tbx", 0x0E001000>] in
      def row.Name#count#_#a.Name : Neon<row.Name, !or(row.Word, a.Q, !shl(!sub(count, 1), 13)), table.Text # ", $Rm",
                                         a.Reg, !con(table.Inputs, (ins a.Reg:$Rm)), !eq(row.Name, "TBX")>;
  }

  // The bits that give the number of elements in the instructions that move one of each.
  defvar elements = [0, 0, 0x200000, 0x2000, 0x202000][count];
  foreach a = Join<Vectors, [A1D]>.All in {
    defvar regs = List<a.Reg, "Rt", count>;
    defvar size = !or(0x0C000000, a.Q, !shl(a.Log, 10));
    defvar whole = Row<"1x" # count, Nth<[0, 0x7000, 0xA000, 0x6000, 0x2000], count>.N>;
    defvar interleaved = Row<!cast<string>(count), Nth<[0, 0, 0x8000, 0x4000, 0], count>.N>;
    foreach row = !if(!or(!eq(count, 1), !eq(a, A1D)), [whole], [whole, interleaved]) in {
      defvar operands = !substr(row.Mnemonic, 0, 1) # " " # regs.Text # ", [$Rn]";
      let mayLoad = true in
        def LD#row.Name#_#a.Name : Inst<!or(size, row.Word, 0x400000), "ld" # operands, regs.Results,
                                        (ins GPR64sp:$Rn)>;
      let mayStore = true in
        def ST#row.Name#_#a.Name : Inst<!or(size, row.Word), "st" # operands, (outs),
                                        !con(regs.Inputs, (ins GPR64sp:$Rn))>;
    }
    let mayLoad = true in
      def LD#count#R_#a.Name : Inst<!or(size, elements, 0x0140C000), "ld" # count # "r " # regs.Text # ", [$Rn]",
                                    regs.Results, (ins GPR64sp:$Rn)>,
                               Means<!if(!eq(count, 1), "r = fill(load(a, " # a.Bits # "), r.bits)", "")>;
  }

  foreach a = [AB, AH, AS, AD] in {
    defvar regs = List<VBare, "Rt", count, "." # a.Letter>;
    defvar word = !or(0x0D000000, elements, Nth<[0, 0x4000, 0x8000, 0x8400], a.Log>.N);
    defvar operands = count # " " # regs.Text # "[$lane], [$Rn]";
    defvar place = (ins Field<"StoredLane { log: " # a.Log # " }">:$lane, GPR64sp:$Rn);
    let mayLoad = true, Constraints = regs.Ties in
      def LD#count#l_#a.Name : Inst<!or(word, 0x400000), "ld" # operands, regs.Results, !con(regs.Earlier, place)>;
    let mayStore = true in
      def ST#count#l_#a.Name : Inst<word, "st" # operands, (outs), !con(regs.Inputs, place)>;
  }
}
