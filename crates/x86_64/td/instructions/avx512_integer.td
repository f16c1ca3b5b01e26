// AVX-512: moves, integer lanes and masks.

defm V : Zmms<32, [
  "MOVUPS", "MOVUPS_STORE", "MOVAPS", "MOVAPS_STORE", "MOVNTDQ", "MOVNTPS", "MOVNTDQA", "PADDB", "PADDW", "PADDD",
  "PADDSB", "PADDSW", "PADDUSB", "PADDUSW", "PSUBB", "PSUBW", "PSUBD", "PSUBSB", "PSUBSW", "PSUBUSB", "PSUBUSW",
                   "PAVGB",
  "PAVGW", "PMULLW", "PMULLD", "PMULHW", "PMULHUW", "PMULHRSW", "PMADDWD", "PMADDUBSW", "PSADBW", "PMINSB", "PMINSW",
  "PMINSD", "PMINUB", "PMINUW", "PMINUD", "PMAXSB", "PMAXSW", "PMAXSD", "PMAXUB", "PMAXUW", "PMAXUD", "PABSB", "PABSW",
  "PABSD", "PACKSSWB", "PACKSSDW", "PACKUSWB", "PACKUSDW", "PUNPCKLBW", "PUNPCKLWD", "PUNPCKLDQ", "PUNPCKHBW",
  "PUNPCKHWD", "PUNPCKHDQ", "PSHUFB", "PSHUFD", "PSHUFLW", "PSHUFHW", "PALIGNR", "PSRLW", "PSRLD", "PSRAW", "PSRAD",
  "PSLLW", "PSLLD", "PSRLWi", "PSRLDi", "PSRAWi", "PSRADi", "PSLLWi", "PSLLDi", "PSRLDQ", "PSLLDQ", "PBROADCASTB",
  "PBROADCASTW", "PBROADCASTD", "AESENC", "AESENCLAST", "AESDEC", "AESDECLAST", "PCLMULQDQ", "GF2P8MULB"
]>;
defm V : Zmms<64, [
  "MOVUPD", "MOVUPD_STORE", "MOVAPD", "MOVAPD_STORE", "MOVNTPD", "PADDQ", "PSUBQ", "PMULUDQ", "PMULDQ", "PUNPCKLQDQ",
  "PUNPCKHQDQ", "PSRLQ", "PSLLQ", "PSRLQi", "PSLLQi", "PBROADCASTQ", "GF2P8AFFINEQB", "GF2P8AFFINEINVQB"
]>;
let IsVariant = true, isReMaterializable = true in def VMOVAPS_CONSTZ : Zmm<VMOVAPS_CONSTY, 32>;

// What has a form for each width of lane. Those for 8 and 16 bits share an opcode, and so do those for 32 and 64.
foreach lane = [8, 16, 32, 64] in {
  defvar letter = !substr("bwdq", !sub(!logtwo(lane), 3), 1);
  defvar L = !toupper(letter);
  defvar is_long = !ge(lane, 32);
  defvar w = !if(!or(!eq(lane, 16), !eq(lane, 64)), 64, 32);

  defvar prefix = !if(is_long, 0xF30F00, 0xF20F00);
  let Foldable = false in defm VMOVDQU#lane : EvexUnary<!add(prefix, 0x6F), "vmovdqu" # lane, w>;
  foreach size = EvexSizes in {
    let VexBits = size, IsEvex = true, OperandBits = w in {
      def VMOVDQU#lane#_STORE#Evex<size>.Suffix
          : Store<!add(prefix, 0x7F), "vmovdqu" # lane # " $rm, $reg", Held<size>.Mem, (ins Held<size>.Regs:$reg)>;
      def VPMOVM2#L#Evex<size>.Suffix : Inst<!if(is_long, 0xF30F3838, 0xF30F3828), "vpmovm2" # letter # " $reg, $rm",
                                             (outs Held<size>.Regs:$reg), (ins mask_register:$rm)>;
      def VPMOV#L#"2M"#Evex<size>.Suffix : Inst<!if(is_long, 0xF30F3839, 0xF30F3829), "vpmov" # letter # "2m $reg, $rm",
                                                (outs MaskBits:$reg), (ins Held<size>.Regs:$rm)>;
    }
    // Only the lanes that the mask names are in memory, one after another.
    let DisplacementUnit = !div(lane, 8), Foldable = false in {
      defm VPCOMPRESS#L : EvexOut<!if(is_long, 0x660F388B, 0x660F3863), "vpcompress" # letter, w, size, size>;
      defm VPEXPAND#L : EvexUnary<!if(is_long, 0x660F3889, 0x660F3862), "vpexpand" # letter, w, sizes = [size]>;
    }
    defvar suffix = Evex<size>.Suffix;
    defm "" : WithControl<["VMOVDQU" # lane # suffix, "VMOVDQU" # lane # suffix # "m", "VPEXPAND" # L # suffix # "m",
                           "VMOVDQU" # lane # "_STORE" # suffix, "VPCOMPRESS" # L # "_STORE" # suffix]>;
  }

  defm VPCMP#L : EvexTest<!if(is_long, 0x660F3A1F, 0x660F3A3F), "vpcmp" # letter, w, true>;
  defm VPCMPU#L : EvexTest<!if(is_long, 0x660F3A1E, 0x660F3A3E), "vpcmpu" # letter, w, true>;
  defm VPTESTM#L : EvexTest<!add(0x660F3826, is_long), "vptestm" # letter, w>;
  defm VPTESTNM#L : EvexTest<!add(0xF30F3826, is_long), "vptestnm" # letter, w>;
  defm VPERM#L#v : EvexBinary<!if(is_long, 0x660F3836, 0x660F388D), "vperm" # letter, w,
                              sizes = !if(is_long, [256, 512], EvexSizes)>;
  defm VPERMI2#L : EvexTernary<!add(0x660F3875, is_long), "vpermi2" # letter, w>;
  defm VPERMT2#L : EvexTernary<!add(0x660F387D, is_long), "vpermt2" # letter, w>;
  let Meaning = EachLane<lane, "count_ones(a)", "a">.M in
    defm VPOPCNT#L : EvexUnary<!add(0x660F3854, is_long), "vpopcnt" # letter, w>;
}

foreach lane = [32, 64] in {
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
  defm VPTERNLOG#L : EvexTernary<0x660F3A25, "vpternlog" # letter, lane, true>;
  defm VALIGN#L : EvexBinary<0x660F3A03, "valign" # letter, lane, true>;
  let Foldable = false in defm VMOVDQA#lane : EvexUnary<0x660F6F, "vmovdqa" # lane, lane>;
  foreach size = EvexSizes in let VexBits = size, IsEvex = true, OperandBits = lane in
    def VMOVDQA#lane#_STORE#Evex<size>.Suffix
        : Store<0x660F7F, "vmovdqa" # lane # " $rm, $reg", Held<size>.Mem, (ins Held<size>.Regs:$reg)>;
}

// Shifts by a count for each lane: right, right with the sign, and left.
foreach row = !range(3) in {
  defvar stem = ["vpsrlv", "vpsrav", "vpsllv"][row];
  defvar formula = ["a >> b", "ashr(a, b)", "a << b"][row];
  let Meaning = EachLane<16, formula>.M in defm !toupper(stem)#W : EvexBinary<!add(0x660F3810, row), stem # "w", 64>;
  let Meaning = EachLane<32, formula>.M in
    defm !toupper(stem)#D : EvexBinary<!add(0x660F3845, row), stem # "d", 32, sizes = [512]>;
  let Meaning = EachLane<64, formula>.M in defm !toupper(stem)#Q : EvexBinary<!add(0x660F3845, row), stem # "q", 64>;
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
    let Meaning = base.Meaning in
      defm name : EvexConvert<base.Opcode, "vpmov" # kind # growing, 32, narrow, wide, [512]>;
  }
  foreach size = EvexSizes in {
    defvar part = !div(!mul(size, narrow), wide);
    defm VPMOVUS#!toupper(shrinking) : EvexOut<!add(0xF30F3810, row), "vpmovus" # shrinking, 32, size, part>;
    defm VPMOVS#!toupper(shrinking) : EvexOut<!add(0xF30F3820, row), "vpmovs" # shrinking, 32, size, part>;
    defm VPMOV#!toupper(shrinking) : EvexOut<!add(0xF30F3830, row), "vpmov" # shrinking, 32, size, part,
                                             EachLane<wide, "low(a, " # narrow # ")", "a">.M>;
  }
}

// Halves and quarters of a vector.
foreach kind = ["f", "i"] in {
  defvar K = !toupper(kind);
  defvar step = !if(!eq(kind, "f"), 0, 0x20);
  foreach part = [128, 256] in
    foreach lane = [32, 64] in {
      defvar shape = lane # "x" # !div(part, lane);
      defvar opcode = !add(0x660F3A18, step, !if(!eq(part, 256), 2, 0));
      let Meaning = "r = insert(a, b, c & " # !sub(!div(512, part), 1) # ")" in
        defm VINSERT#K#!toupper(shape)#Z : EvexForm<opcode, "vinsert" # kind # shape # " $reg, $vvvv, $rm", lane, 512,
                                                    (outs VR512:$reg), (ins VR512:$vvvv), part, true>;
      defm VEXTRACT#K#!toupper(shape) : EvexOut<!add(opcode, 1), "vextract" # kind # shape, lane, 512, part,
                                                imm = true>;
    }
  defm VSHUF#K#"32X4" : EvexBinary<!add(0x660F3A23, step), "vshuf" # kind # "32x4", 32, true, [256, 512]>;
  defm VSHUF#K#"64X2" : EvexBinary<!add(0x660F3A23, step), "vshuf" # kind # "64x2", 64, true, [256, 512]>;
}

// The mask registers' own instructions.
foreach letter = ["b", "w", "d", "q"] in {
  defvar L = !toupper(letter);
  defvar is_long = !or(!eq(letter, "d"), !eq(letter, "q"));
  defvar escape = !if(!or(!eq(letter, "b"), !eq(letter, "d")), 0x660F00, 0x0F00);
  defvar memory = !cast<Memory>("mem" # !shl(8, !find("bwdq", letter)));
  defvar two = (ins mask_register:$reg, mask_register:$rm);
  let OperandBits = !if(is_long, 64, 32), Foldable = false, hasSideEffects = true in {
    foreach row = !range(6) in let VexBits = 256 in {
      defvar name = !strconcat("k", Nth<["and", "andn", "or", "xnor", "xor", "add"], row>.Text, letter);
      defvar opcode = [0x41, 0x42, 0x45, 0x46, 0x47, 0x4A][row];
      def !toupper(name) : Inst<!add(escape, opcode), name # " $reg, $vvvv, $rm",
                                (outs), !con(two, (ins mask_register:$vvvv))>;
    }
    let VexBits = 128 in {
      def KNOT#L : Inst<!add(escape, 0x44), "knot" # letter # " $reg, $rm", (outs), two>;
      def KORTEST#L : Inst<!add(escape, 0x98), "kortest" # letter # " $reg, $rm", (outs), two>;
      def KTEST#L : Inst<!add(escape, 0x99), "ktest" # letter # " $reg, $rm", (outs), two>;
      defm KMOV#L : RegOrMem<!add(escape, 0x90), "kmov" # letter # " $reg, $rm", (outs), (ins mask_register:$reg),
                             mask_register, memory>;
      def KMOV#L#_STORE : Store<!add(escape, 0x91), "kmov" # letter # " $rm, $reg", memory, (ins mask_register:$reg)>;
    }
  }
  defvar general = !if(!eq(letter, "q"), GR64, GR32);
  defvar across = !if(is_long, 0xF20F00, escape);
  let VexBits = 128, OperandBits = !if(!eq(letter, "q"), 64, 32), Foldable = false in {
    def KMOV#L#_IN : Inst<!add(across, 0x92), "kmov" # letter # " $reg, $rm", (outs),
                          (ins mask_register:$reg, general:$rm)>;
    def KMOV#L#_OUT : Inst<!add(across, 0x93), "kmov" # letter # " $reg, $rm", (outs general:$reg),
                           (ins mask_register:$rm)>;
  }
}
