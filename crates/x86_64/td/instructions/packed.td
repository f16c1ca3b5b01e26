// SSE and AVX: integer lanes.

defm PADDB : Commuting<0x660FFC, "paddb", 8, "a + b">;
defm PADDW : Commuting<0x660FFD, "paddw", 16, "a + b">;
defm PADDD : Commuting<0x660FFE, "paddd", 32, "a + b">;
defm PADDQ : Commuting<0x660FD4, "paddq", 64, "a + b">;
defm PADDSB : Commuting<0x660FEC, "paddsb", 8, "saddsat(a, b)">;
defm PADDSW : Commuting<0x660FED, "paddsw", 16, "saddsat(a, b)">;
defm PADDUSB : Commuting<0x660FDC, "paddusb", 8, "uaddsat(a, b)">;
defm PADDUSW : Commuting<0x660FDD, "paddusw", 16, "uaddsat(a, b)">;
defm PAVGB : Commuting<0x660FE0, "pavgb">;
defm PAVGW : Commuting<0x660FE3, "pavgw">;
defm PMULLW : Commuting<0x660FD5, "pmullw", 16, "a * b">;
defm PMULHW : Commuting<0x660FE5, "pmulhw", 16, "smulh(a, b)">;
defm PMULHUW : Commuting<0x660FE4, "pmulhuw", 16, "umulh(a, b)">;
defm PMULUDQ : Commuting<0x660FF4, "pmuludq">;
defm PMULDQ : Commuting<0x660F3828, "pmuldq">;
defm PMULLD : Commuting<0x660F3840, "pmulld", 32, "a * b">;
defm PMULHRSW : Commuting<0x660F380B, "pmulhrsw">;
defm PMADDWD : Commuting<0x660FF5, "pmaddwd">;
defm PSADBW : Commuting<0x660FF6, "psadbw">;
let Meaning = "r = a & b" in defm PAND : Commuting<0x660FDB, "pand">;
let Meaning = "r = a | b" in defm POR : Commuting<0x660FEB, "por">;
let Meaning = "r = a ^ b" in defm PXOR : Commuting<0x660FEF, "pxor">;
defm PCMPEQB : Commuting<0x660F74, "pcmpeqb">;
defm PCMPEQW : Commuting<0x660F75, "pcmpeqw">;
defm PCMPEQD : Commuting<0x660F76, "pcmpeqd">;
defm PCMPEQQ : Commuting<0x660F3829, "pcmpeqq">;
defm PMINSB : Commuting<0x660F3838, "pminsb", 8, "smin(a, b)">;
defm PMINSW : Commuting<0x660FEA, "pminsw", 16, "smin(a, b)">;
defm PMINSD : Commuting<0x660F3839, "pminsd", 32, "smin(a, b)">;
defm PMINUB : Commuting<0x660FDA, "pminub", 8, "umin(a, b)">;
defm PMINUW : Commuting<0x660F383A, "pminuw", 16, "umin(a, b)">;
defm PMINUD : Commuting<0x660F383B, "pminud", 32, "umin(a, b)">;
defm PMAXSB : Commuting<0x660F383C, "pmaxsb", 8, "smax(a, b)">;
defm PMAXSW : Commuting<0x660FEE, "pmaxsw", 16, "smax(a, b)">;
defm PMAXSD : Commuting<0x660F383D, "pmaxsd", 32, "smax(a, b)">;
defm PMAXUB : Commuting<0x660FDE, "pmaxub", 8, "umax(a, b)">;
defm PMAXUW : Commuting<0x660F383E, "pmaxuw", 16, "umax(a, b)">;
defm PMAXUD : Commuting<0x660F383F, "pmaxud", 32, "umax(a, b)">;

defm PSUBB : Lanewise<0x660FF8, "psubb", 8, "a - b">;
defm PSUBW : Lanewise<0x660FF9, "psubw", 16, "a - b">;
defm PSUBD : Lanewise<0x660FFA, "psubd", 32, "a - b">;
defm PSUBQ : Lanewise<0x660FFB, "psubq", 64, "a - b">;
defm PSUBSB : Lanewise<0x660FE8, "psubsb", 8, "ssubsat(a, b)">;
defm PSUBSW : Lanewise<0x660FE9, "psubsw", 16, "ssubsat(a, b)">;
defm PSUBUSB : Lanewise<0x660FD8, "psubusb", 8, "usubsat(a, b)">;
defm PSUBUSW : Lanewise<0x660FD9, "psubusw", 16, "usubsat(a, b)">;
let Meaning = "r = !a & b" in defm PANDN : Packed<0x660FDF, "pandn">;
defm PCMPGTB : Packed<0x660F64, "pcmpgtb">;
defm PCMPGTW : Packed<0x660F65, "pcmpgtw">;
defm PCMPGTD : Packed<0x660F66, "pcmpgtd">;
defm PCMPGTQ : Packed<0x660F3837, "pcmpgtq">;
defm PACKSSWB : Packed<0x660F63, "packsswb">;
defm PACKSSDW : Packed<0x660F6B, "packssdw">;
defm PACKUSWB : Packed<0x660F67, "packuswb">;
defm PACKUSDW : Packed<0x660F382B, "packusdw">;
defm PUNPCKLBW : Packed<0x660F60, "punpcklbw">;
defm PUNPCKLWD : Packed<0x660F61, "punpcklwd">;
defm PUNPCKLDQ : Packed<0x660F62, "punpckldq">;
defm PUNPCKLQDQ : Packed<0x660F6C, "punpcklqdq">;
defm PUNPCKHBW : Packed<0x660F68, "punpckhbw">;
defm PUNPCKHWD : Packed<0x660F69, "punpckhwd">;
defm PUNPCKHDQ : Packed<0x660F6A, "punpckhdq">;
defm PUNPCKHQDQ : Packed<0x660F6D, "punpckhqdq">;
defm PSHUFB : Packed<0x660F3800, "pshufb">;
defm PHADDW : Packed<0x660F3801, "phaddw">;
defm PHADDD : Packed<0x660F3802, "phaddd">;
defm PHADDSW : Packed<0x660F3803, "phaddsw">;
defm PMADDUBSW : Packed<0x660F3804, "pmaddubsw">;
defm PHSUBW : Packed<0x660F3805, "phsubw">;
defm PHSUBD : Packed<0x660F3806, "phsubd">;
defm PHSUBSW : Packed<0x660F3807, "phsubsw">;
defm PSIGNB : Packed<0x660F3808, "psignb">;
defm PSIGNW : Packed<0x660F3809, "psignw">;
defm PSIGND : Packed<0x660F380A, "psignd">;
defm AESENC : Packed<0x660F38DC, "aesenc">;
defm AESENCLAST : Packed<0x660F38DD, "aesenclast">;
defm AESDEC : Packed<0x660F38DE, "aesdec">;
defm AESDECLAST : Packed<0x660F38DF, "aesdeclast">;

let Meaning = EachLane<8, "abs(a)", "a">.M in defm PABSB : PackedUnary<0x660F381C, "pabsb">;
let Meaning = EachLane<16, "abs(a)", "a">.M in defm PABSW : PackedUnary<0x660F381D, "pabsw">;
let Meaning = EachLane<32, "abs(a)", "a">.M in defm PABSD : PackedUnary<0x660F381E, "pabsd">;

defm PSHUFD : PackedUnary<0x660F70, "pshufd", true>;
defm PSHUFLW : PackedUnary<0xF20F70, "pshuflw", true>;
defm PSHUFHW : PackedUnary<0xF30F70, "pshufhw", true>;
defm PBLENDW : Packed<0x660F3A0E, "pblendw", true>;
defm PALIGNR : Packed<0x660F3A0F, "palignr", true>;
defm MPSADBW : Packed<0x660F3A42, "mpsadbw", true>;
defm PCLMULQDQ : Packed<0x660F3A44, "pclmulqdq", true>;
defm PHMINPOSUW : ScalarUnary<0x660F3841, "phminposuw", mem128>;
defm AESIMC : ScalarUnary<0x660F38DB, "aesimc", mem128>;
defm AESKEYGENASSIST : ScalarUnary<0x660F3ADF, "aeskeygenassist", mem128, imm = true>;

defm GF2P8MULB : Commuting<0x660F38CF, "gf2p8mulb">;
foreach row = [0, 1] in {
  defvar name = ["gf2p8affineqb", "gf2p8affineinvqb"][row];
  defm !toupper(name) : SseBinary<!add(0x660F3ACE, row), name, imm = true>;
  let OperandBits = 64 in defm V#!toupper(name) : AvxPacked<!add(0x660F3ACE, row), "v" # name, true>;
}

defm SHA1NEXTE : SseBinary<0x0F38C8, "sha1nexte">;
defm SHA1MSG1 : SseBinary<0x0F38C9, "sha1msg1">;
defm SHA1MSG2 : SseBinary<0x0F38CA, "sha1msg2">;
defm SHA1RNDS4 : SseBinary<0x0F3ACC, "sha1rnds4", imm = true>;
defm SHA256MSG1 : SseBinary<0x0F38CC, "sha256msg1">;
defm SHA256MSG2 : SseBinary<0x0F38CD, "sha256msg2">;
defm SHA256RNDS2 : RegOrMem<0x0F38CB, "sha256rnds2 $reg, $rm, $keys", (outs VR128:$reg), (ins VR128:$tied), VR128,
                            mem128, (ins X0:$keys)>;

multiclass LaneExtension<int opcode, string sign, int from, int to> {
  defvar letters = !foldl("", [from, to], text, size, text # !substr("bwdq", !sub(!logtwo(size), 3), 1));
  let Meaning = "a = low(a, r.bits / " # !div(to, from) # "); " # EachLane<from, sign # "ext(a, " # to # ")", "a">.M in
    defm NAME#!toupper(letters) : Widening<opcode, "pmov" # sign # "x" # letters, !div(!mul(128, from), to)>;
}

foreach row = !range(6) in {
  defvar from = [8, 8, 8, 16, 16, 32];
  defvar to = [16, 32, 64, 32, 64, 64];
  defm PMOVSX : LaneExtension<!add(0x660F3820, row), "s", from[row], to[row]>;
  defm PMOVZX : LaneExtension<!add(0x660F3830, row), "z", from[row], to[row]>;
}

multiclass ShiftByImmediate<int opcode, int digit, string mnemonic> {
  defvar vex = "v" # mnemonic # " $vvvv, $rm, $imm";
  let Digit = digit in {
    def NAME : Inst<opcode, mnemonic # " $rm, $imm", (outs VR128:$rm), (ins VR128:$tied, imm8:$imm)>;
    let VexBits = 128 in def V#NAME : Inst<opcode, vex, (outs VR128:$vvvv), (ins VR128:$rm, imm8:$imm)>;
    let VexBits = 256 in def V#NAME#Y : Inst<opcode, vex, (outs VR256:$vvvv), (ins VR256:$rm, imm8:$imm)>;
  }
}

// Every lane moves by the low 64 bits of $rm, or in NAMEi by an immediate.
multiclass LaneShift<int opcode, int immediate_opcode, int digit, string mnemonic> {
  defm NAME : Scalar<opcode, mnemonic, mem128>;
  defm V#NAME#Y : AvxBinary<opcode, "v" # mnemonic, 256, VR128, mem128>;
  defm NAME#i : ShiftByImmediate<immediate_opcode, digit, mnemonic>;
}

defm PSRLW : LaneShift<0x660FD1, 0x660F71, 2, "psrlw">;
defm PSRLD : LaneShift<0x660FD2, 0x660F72, 2, "psrld">;
defm PSRLQ : LaneShift<0x660FD3, 0x660F73, 2, "psrlq">;
defm PSRAW : LaneShift<0x660FE1, 0x660F71, 4, "psraw">;
defm PSRAD : LaneShift<0x660FE2, 0x660F72, 4, "psrad">;
defm PSLLW : LaneShift<0x660FF1, 0x660F71, 6, "psllw">;
defm PSLLD : LaneShift<0x660FF2, 0x660F72, 6, "pslld">;
defm PSLLQ : LaneShift<0x660FF3, 0x660F73, 6, "psllq">;
defm PSRLDQ : ShiftByImmediate<0x660F73, 3, "psrldq">;
defm PSLLDQ : ShiftByImmediate<0x660F73, 7, "pslldq">;

multiclass Extract<int opcode, string mnemonic, RegisterClass result, Memory memory> {
  defm NAME : WithVex<opcode, mnemonic # " $rm, $reg, $imm", (outs result:$rm), (ins VR128:$reg, imm8:$imm)>;
  defm NAME#_STORE : VectorStore<opcode, mnemonic, memory, true>;
}

defm PINSRB : Scalar<0x660F3A20, "pinsrb", mem8, true, GR32>;
defm PINSRW : Scalar<0x660FC4, "pinsrw", mem16, true, GR32>;
defm PINSRD : Scalar<0x660F3A22, "pinsrd", mem32, true, GR32>;
defm PEXTRB : Extract<0x660F3A14, "pextrb", GR32, mem8>;
let Foldable = false in
  defm PEXTRW : WithVex<0x660FC5, "pextrw $reg, $rm, $imm", (outs GR32:$reg), (ins VR128:$rm, imm8:$imm)>;
defm PEXTRW_STORE : VectorStore<0x660F3A15, "pextrw", mem16, true>;
defm PEXTRD : Extract<0x660F3A16, "pextrd", GR32, mem32>;
defm EXTRACTPS : Extract<0x660F3A17, "extractps", GR32, mem32>;
let OperandBits = 64 in {
  defm PINSRQ : Scalar<0x660F3A22, "pinsrq", mem64, true, GR64>;
  defm PEXTRQ : Extract<0x660F3A16, "pextrq", GR64, mem64>;
}

// String comparisons give an index or a mask. The explicit ones take the two lengths too.
multiclass StringCompare<int opcode, string mnemonic, RegisterClass result, bit explicit> {
  defvar assembly = mnemonic # " $reg, $rm, $imm";
  defvar before = !if(explicit, (ins VR128:$reg, A32:$first_length), (ins VR128:$reg));
  defvar after = !if(explicit, (ins D32:$second_length, imm8:$imm), (ins imm8:$imm));
  let Defs = [EFLAGS] in {
    defm NAME : RegOrMem<opcode, assembly, (outs result:$dst), before, VR128, mem128, after>;
    let VexBits = 128 in
      defm V#NAME : RegOrMem<opcode, "v" # assembly, (outs result:$dst), before, VR128, mem128, after>;
  }
}

defm PCMPESTRM : StringCompare<0x660F3A60, "pcmpestrm", X0, true>;
defm PCMPESTRI : StringCompare<0x660F3A61, "pcmpestri", C32, true>;
defm PCMPISTRM : StringCompare<0x660F3A62, "pcmpistrm", X0, false>;
defm PCMPISTRI : StringCompare<0x660F3A63, "pcmpistri", C32, false>;
