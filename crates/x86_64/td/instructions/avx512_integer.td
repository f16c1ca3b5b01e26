// AVX-512: integer lanes.

defvar ByteLanes = [
  "PADDB", "PADDSB", "PADDUSB", "PSUBB", "PSUBSB", "PSUBUSB", "PAVGB", "PMINSB", "PMINUB", "PMAXSB", "PMAXUB", "PABSB",
  "PACKSSWB", "PACKUSWB", "PUNPCKLBW", "PUNPCKHBW", "PSHUFB", "PALIGNR", "PBROADCASTB", "GF2P8MULB"
];
defvar WordLanes = [
  "PADDW", "PADDSW", "PADDUSW", "PSUBW", "PSUBSW", "PSUBUSW", "PAVGW", "PMULLW", "PMULHW", "PMULHUW", "PMULHRSW",
  "PMADDUBSW", "PMINSW", "PMINUW", "PMAXSW", "PMAXUW", "PABSW", "PACKSSDW", "PACKUSDW", "PUNPCKLWD", "PUNPCKHWD",
  "PSHUFLW", "PSHUFHW", "PSRLW", "PSRAW", "PSLLW", "PBROADCASTW"
];
defvar DoubleLanes = [
  "PADDD", "PSUBD", "PMULLD", "PMINSD", "PMINUD", "PMAXSD", "PMAXUD", "PABSD", "PUNPCKLDQ", "PUNPCKHDQ", "PSHUFD",
  "PSRLD", "PSRAD", "PSLLD", "PBROADCASTD"
];
defvar QuadLanes = ["PADDQ", "PSUBQ", "PMULUDQ", "PMULDQ", "PUNPCKLQDQ", "PUNPCKHQDQ", "PSRLQ", "PSLLQ", "PBROADCASTQ"];

defm V : AllSizes<32, ByteLanes # WordLanes # ["PMADDWD", "PSADBW"]>;
defm V : AllSizes<64, ["GF2P8AFFINEQB", "GF2P8AFFINEINVQB"]>;
let Twin = "Foundation" in {
  defm V : AllSizes<32, DoubleLanes>;
  defm V : AllSizes<64, QuadLanes>;
}
// A processor may have these in 128 bits, and AVX-512, but not both in one instruction.
let Twin = "Never" in defm V : AllSizes<32, ["AESENC", "AESENCLAST", "AESDEC", "AESDECLAST", "PCLMULQDQ"]>;

foreach name = ["PSRLWi", "PSRAWi", "PSLLWi", "PSRLDi", "PSRADi", "PSLLDi", "PSRLQi", "PSLLQi", "PSRLDQ", "PSLLDQ"] in {
  defvar base = !cast<Inst>(name);
  defvar letters = !substr(name, 4);
  let Twin = !if(!or(!eq(letters, "Di"), !eq(letters, "Qi")), "Foundation", "Level4") in
    defm V#name : EvexShift<base.Opcode, base.Digit, "v" # !tolower(!subst("i", "", name)),
                            !if(!eq(letters, "Qi"), 64, 32)>;
}

// What has a form for each width of lane. Those for 8 and 16 bits share an opcode, and so do those for 32 and 64.
foreach lane = [8, 16, 32, 64] in {
  defvar letter = !substr("bwdq", !sub(!logtwo(lane), 3), 1);
  defvar L = !toupper(letter);
  defvar is_long = !ge(lane, 32);
  defvar w = !if(!or(!eq(lane, 16), !eq(lane, 64)), 64, 32);

  defm VPCMP#L : EvexTest<!if(is_long, 0x660F3A1F, 0x660F3A3F), "vpcmp" # letter, w, true>;
  defm VPCMPU#L : EvexTest<!if(is_long, 0x660F3A1E, 0x660F3A3E), "vpcmpu" # letter, w, true>;
  defm VPCMPEQ#L : EvexTest<!cast<Inst>("PCMPEQ" # L).Opcode, "vpcmpeq" # letter, !if(is_long, lane, 32)>;
  defm VPCMPGT#L : EvexTest<!cast<Inst>("PCMPGT" # L).Opcode, "vpcmpgt" # letter, !if(is_long, lane, 32)>;
  defm VPTESTM#L : EvexTest<!add(0x660F3826, is_long), "vptestm" # letter, w>;
  defm VPTESTNM#L : EvexTest<!add(0xF30F3826, is_long), "vptestnm" # letter, w>;
  let Twin = "Foundation" in
    defm VPERM#L#v : EvexBinary<!if(is_long, 0x660F3836, 0x660F388D), "vperm" # letter, w,
                                sizes = !if(is_long, [256, 512], EvexSizes)>;
  defm VPERMI2#L : EvexTernary<!add(0x660F3875, is_long), "vpermi2" # letter, w>;
  defm VPERMT2#L : EvexTernary<!add(0x660F387D, is_long), "vpermt2" # letter, w>;
  let Meaning = EachLane<lane, "count_ones(a)", "a">.M in
    defm VPOPCNT#L : EvexUnary<!add(0x660F3854, is_long), "vpopcnt" # letter, w>;
  // Shifts of two lanes that are joined.
  if !gt(lane, 8) then {
    defm VPSHLD#L : EvexBinary<!add(0x660F3A70, is_long), "vpshld" # letter, w, true>;
    defm VPSHRD#L : EvexBinary<!add(0x660F3A72, is_long), "vpshrd" # letter, w, true>;
    defm VPSHLDV#L : EvexTernary<!add(0x660F3870, is_long), "vpshldv" # letter, w>;
    defm VPSHRDV#L : EvexTernary<!add(0x660F3872, is_long), "vpshrdv" # letter, w>;
  }
}

// Bit 4a + 2b + c of the immediate is the result for those bits of the three inputs.
def : Define<"row(table, n, bits)", "bit(table, n) ? bits : 0">;
defvar by_table = EachLane<64, [{
  row(d, 0, !a & !b & !c) | row(d, 1, !a & !b & c) | row(d, 2, !a & b & !c) | row(d, 3, !a & b & c) |
  row(d, 4, a & !b & !c) | row(d, 5, a & !b & c) | row(d, 6, a & b & !c) | row(d, 7, a & b & c)
}], "a, b, c">.M;

foreach lane = [32, 64] in let Twin = "Foundation" in {
  defvar letter = !if(!eq(lane, 32), "d", "q");
  defvar L = !toupper(letter);
  let Commutes = true in {
    let Meaning = "r = a & b" in defm VPAND#L : EvexBinary<0x660FDB, "vpand" # letter, lane>;
    let Meaning = "r = a | b" in defm VPOR#L : EvexBinary<0x660FEB, "vpor" # letter, lane>;
    let Meaning = "r = a ^ b" in defm VPXOR#L : EvexBinary<0x660FEF, "vpxor" # letter, lane>;
  }
  let Meaning = "r = !a & b" in defm VPANDN#L : EvexBinary<0x660FDF, "vpandn" # letter, lane>;
  let Meaning = EachLane<lane, "leading_zeros(a)", "a">.M in
    defm VPLZCNT#L : EvexUnary<0x660F3844, "vplzcnt" # letter, lane>;
  let Meaning = EachLane<lane, "rotate_right(a, b & (width(a) - 1))">.M in
    defm VPRORV#L : EvexBinary<0x660F3814, "vprorv" # letter, lane>;
  let Meaning = EachLane<lane, "rotate_left(a, b & (width(a) - 1))">.M in
    defm VPROLV#L : EvexBinary<0x660F3815, "vprolv" # letter, lane>;
  defm VPROR#L : EvexShift<0x660F72, 0, "vpror" # letter, lane>;
  defm VPROL#L : EvexShift<0x660F72, 1, "vprol" # letter, lane>;
  defm VPCONFLICT#L : EvexUnary<0x660F38C4, "vpconflict" # letter, lane>;
  let Meaning = by_table in defm VPTERNLOG#L : EvexTernary<0x660F3A25, "vpternlog" # letter, lane, true>;
  defm VALIGN#L : EvexBinary<0x660F3A03, "valign" # letter, lane, true>;
}

// Shifts by a count for each lane: right, right with the sign, and left.
foreach row = !range(3) in {
  defvar stem = ["vpsrlv", "vpsrav", "vpsllv"][row];
  defvar formula = ["a >> b", "ashr(a, b)", "a << b"][row];
  let Meaning = EachLane<16, formula>.M in defm !toupper(stem)#W : EvexBinary<!add(0x660F3810, row), stem # "w", 64>;
  foreach lane = [32, 64] in let Meaning = EachLane<lane, formula>.M, Twin = "Foundation" in {
    defvar name = !strconcat(stem, !if(!eq(lane, 32), "d", "q"));
    defm !toupper(name) : EvexBinary<!add(0x660F3845, row), name, lane>;
  }
}
defm VPSRAQi : EvexShift<0x660F72, 4, "vpsraq", 64>;
foreach size = EvexSizes in
  defm VPSRAQ#Evex<size>.Suffix : EvexForm<0x660FE2, "vpsraq $reg, $vvvv, $rm", 64, size, (outs Held<size>.Regs:$reg),
                                           (ins Held<size>.Regs:$vvvv), 128, false>;

let Commutes = true in {
  let Meaning = EachLane<64, "a * b">.M in defm VPMULLQ : EvexBinary<0x660F3840, "vpmullq", 64>;
  foreach row = !range(4) in {
    defvar stem = ["mins", "minu", "maxs", "maxu"][row];
    defvar function = ["smin", "umin", "smax", "umax"][row];
    let Meaning = EachLane<64, function # "(a, b)">.M in
      defm VP#!toupper(stem)#Q : EvexBinary<!add(0x660F3839, !mul(row, 2)), "vp" # stem # "q", 64>;
  }
}
let Meaning = EachLane<64, "abs(a)", "a">.M in defm VPABSQ : EvexUnary<0x660F381F, "vpabsq", 64>;

defm VDBPSADBW : EvexBinary<0x660F3A42, "vdbpsadbw", 32, true>;
defm VPMULTISHIFTQB : EvexBinary<0x660F3883, "vpmultishiftqb", 64>;
defm VPSHUFBITQMB : EvexTest<0x660F388F, "vpshufbitqmb", 32>;

// Each adds products to its first input. The VEX forms came later, so assembly has to ask for them.
multiclass Accumulating<int opcode, string mnemonic, int lane> : EvexTernary<opcode, mnemonic, lane> {
  foreach l = VectorLengths in let VexBits = l.Bits, OperandBits = lane, NeedsVexWord = true in
    defm NAME#l.Suffix : RegOrMem<opcode, mnemonic # " $reg, $vvvv, $rm", (outs l.Regs:$reg),
                                  (ins l.Regs:$tied, l.Regs:$vvvv), l.Regs, l.Mem>;
}
defm VPDPBUSD : Accumulating<0x660F3850, "vpdpbusd", 32>;
defm VPDPBUSDS : Accumulating<0x660F3851, "vpdpbusds", 32>;
defm VPDPWSSD : Accumulating<0x660F3852, "vpdpwssd", 32>;
defm VPDPWSSDS : Accumulating<0x660F3853, "vpdpwssds", 32>;
defm VPMADD52LUQ : Accumulating<0x660F38B4, "vpmadd52luq", 64>;
defm VPMADD52HUQ : Accumulating<0x660F38B5, "vpmadd52huq", 64>;

// Lanes that grow and shrink.
foreach row = !range(6) in {
  defvar narrow = [8, 8, 8, 16, 16, 32][row];
  defvar wide = [16, 32, 64, 32, 64, 64][row];
  defvar growing = ["bw", "bd", "bq", "wd", "wq", "dq"][row];
  defvar shrinking = ["wb", "db", "qb", "dw", "qw", "qd"][row];
  foreach kind = ["sx", "zx"] in {
    defvar name = !toupper("vpmov" # kind # growing);
    defvar base = !cast<Inst>(name # "Y");
    let Meaning = base.Meaning, Twin = !if(!eq(wide, 16), "Level4", "Foundation") in
      defm name : EvexConvert<base.Opcode, "vpmov" # kind # growing, 32, narrow, wide>;
  }
  foreach size = EvexSizes in {
    defvar part = !div(!mul(size, narrow), wide);
    defm VPMOVUS#!toupper(shrinking) : EvexOut<!add(0xF30F3810, row), "vpmovus" # shrinking, 32, size, part>;
    defm VPMOVS#!toupper(shrinking) : EvexOut<!add(0xF30F3820, row), "vpmovs" # shrinking, 32, size, part>;
    defm VPMOV#!toupper(shrinking) : EvexOut<!add(0xF30F3830, row), "vpmov" # shrinking, 32, size, part,
                                             EachLane<wide, "low(a, " # narrow # ")", "a">.M>;
  }
}

let Twin = "Foundation" in defm VPERMQi : EvexUnary<0x660F3A00, "vpermq", 64, true, [256, 512]>;

defvar Tests = ["PCMP", "PCMPU", "PTESTM", "PTESTNM"];
defvar Permutes = ["PERMI2", "PERMT2", "POPCNT"];
defvar Shifts = ["PSRLV", "PSRAV", "PSLLV"];
defvar OnlyLong = ["PLZCNT", "PRORV", "PROLV", "PROR", "PROL", "ALIGN"];
class Lettered<list<string> stems, string letter> { list<string> Names = !foreach(stem, stems, stem # letter); }

defm "" : Maskable<8, ByteLanes # Lettered<Tests # Permutes, "B">.Names # ["PERMBv", "PMULTISHIFTQB", "GF2P8AFFINEQB"]>;
defm "" : Maskable<16, WordLanes # Lettered<Tests # Permutes # Shifts, "W">.Names #
                       ["PERMWv", "PSRLWi", "PSRAWi", "PSLLWi", "PMOVZXBW", "PMOVSXBW"]>;
defm "" : Maskable<32, DoubleLanes # Lettered<Tests # Permutes # Shifts # OnlyLong, "D">.Names #
                       ["PERMDv", "PSRLDi", "PSRADi", "PSLLDi", "PMADDWD", "PDPBUSD", "PDPWSSD"]>;
defm "" : Maskable<64, QuadLanes # Lettered<Tests # Permutes # Shifts # OnlyLong, "Q">.Names #
                       ["PERMQv", "PSRLQi", "PSRAQi", "PSLLQi", "PMULLQ", "PMINSQ", "PMINUQ", "PMAXSQ", "PMAXUQ",
                        "PABSQ", "PMADD52LUQ", "PMADD52HUQ"]>;
foreach stem = ["PAND", "POR", "PXOR", "PANDN", "PTERNLOG"] in {
  defm "" : Maskable<32, [stem # "D"]>;
  defm "" : Maskable<64, [stem # "Q"]>;
}
