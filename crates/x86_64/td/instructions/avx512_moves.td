// AVX-512: loads, stores, broadcasts, blends, and moves of parts of a vector.

let Twin = "Foundation" in {
  defm V : AllSizes<32, ["MOVUPS", "MOVUPS_STORE", "MOVAPS", "MOVAPS_STORE", "MOVNTDQ", "MOVNTPS", "MOVNTDQA",
                         "MOVSLDUP", "MOVSHDUP", "BROADCASTSS"]>;
  defm V : AllSizes<64, ["MOVUPD", "MOVUPD_STORE", "MOVAPD", "MOVAPD_STORE", "MOVNTPD", "MOVDDUP", "BROADCASTSD"]>;
  defm V : OneSize<32, ["MOVSS", "MOVSS_LOAD", "MOVSS_STORE", "MOVHLPS", "MOVLHPS", "MOVLPS", "MOVHPS", "MOVLPS_STORE",
                        "MOVHPS_STORE", "MOVD", "MOVD_OUT", "MOVD_STORE", "INSERTPS", "EXTRACTPS", "EXTRACTPS_STORE"]>;
  defm V : OneSize<64, ["MOVSD", "MOVSD_LOAD", "MOVSD_STORE", "MOVLPD", "MOVHPD", "MOVLPD_STORE", "MOVHPD_STORE",
                        "MOVQ", "MOVQ_IN", "MOVQ_OUT", "MOVQ_STORE"]>;
}
defm V : OneSize<32, ["PINSRB", "PINSRW", "PINSRD", "PEXTRB", "PEXTRW", "PEXTRD", "PEXTRB_STORE", "PEXTRW_STORE",
                      "PEXTRD_STORE"]>;
defm V : OneSize<64, ["PINSRQ", "PEXTRQ", "PEXTRQ_STORE"]>;
let IsVariant = true, isReMaterializable = true in def VMOVAPS_CONSTZ : Zmm<VMOVAPS_CONSTY, 32>;

multiclass EvexMove<int load, string mnemonic, int lane> {
  let Foldable = false in defm NAME : EvexUnary<load, mnemonic, lane>;
  foreach size = EvexSizes in let VexBits = size, IsEvex = true, OperandBits = lane in
    def NAME#_STORE#Evex<size>.Suffix
        : Store<!add(load, 0x10), mnemonic # " $rm, $reg", Held<size>.Mem, (ins Held<size>.Regs:$reg)>;
}

// In memory there are only the lanes that the mask names, one after another.
multiclass Packing<int compress, string stem, string letters, int w, int lane> {
  foreach size = EvexSizes in let DisplacementUnit = !div(lane, 8), Foldable = false in {
    defm NAME#COMPRESS#!toupper(letters) : EvexOut<compress, stem # "compress" # letters, w, size, size>;
    defm NAME#EXPAND#!toupper(letters)
        : EvexUnary<!sub(compress, !if(!ge(lane, 32), 2, 1)), stem # "expand" # letters, w, sizes = [size]>;
  }
}

// Those for 8 and 16 bits share an opcode, and so do those for 32 and 64.
foreach lane = [8, 16, 32, 64] in {
  defvar letter = !substr("bwdq", !sub(!logtwo(lane), 3), 1);
  defvar L = !toupper(letter);
  defvar is_long = !ge(lane, 32);
  defvar w = !if(!or(!eq(lane, 16), !eq(lane, 64)), 64, 32);

  let Twin = "Foundation" in defm VMOVDQU#lane : EvexMove<!if(is_long, 0xF30F6F, 0xF20F6F), "vmovdqu" # lane, w>;
  defm VP : Packing<!if(is_long, 0x660F388B, 0x660F3863), "vp", letter, w, lane>;
  defm VPBLENDM#L : EvexBinary<!if(is_long, 0x660F3864, 0x660F3866), "vpblendm" # letter, w>;
  defm "" : Maskable<lane, ["MOVDQU" # lane]>;
  foreach size = EvexSizes in {
    defvar suffix = Evex<size>.Suffix;
    defvar regs = Held<size>.Regs;
    defm "" : WithControl<["VMOVDQU" # lane # suffix # "m", "VPEXPAND" # L # suffix # "m",
                           "VMOVDQU" # lane # "_STORE" # suffix, "VPCOMPRESS" # L # "_STORE" # suffix]>;
    let VexBits = size, IsEvex = true in {
      // Lanes that are masked off come from $vvvv, so nothing is tied.
      let OperandBits = w, IsVariant = true, MaskLane = lane in
        def VPBLENDM#L#suffix#k : Inst<!if(is_long, 0x660F3864, 0x660F3866), "vpblendm" # letter # " $reg, $vvvv, $rm",
                                       (outs regs:$reg), (ins regs:$vvvv, regs:$rm, KR:$mask, imm8:$control)>;
      let OperandBits = !if(!eq(lane, 64), 64, 32), Foldable = false in
        def VPBROADCAST#L#r#suffix : Inst<!if(is_long, 0x660F387C, !add(0x660F3879, !div(lane, 8))),
                                          "vpbroadcast" # letter # " $reg, $rm", (outs regs:$reg),
                                          (ins !if(!eq(lane, 64), GR64, GR32):$rm)>;
    }
  }
  if is_long then {
    defvar p = !if(!eq(lane, 32), "ps", "pd");
    let Twin = "Foundation" in defm VMOVDQA#lane : EvexMove<0x660F6F, "vmovdqa" # lane, lane>;
    defm V : Packing<0x660F388A, "v", p, lane, lane>;
    defm VBLENDM#!toupper(p) : EvexBinary<0x660F3865, "vblendm" # p, lane>;
  }
}

// Halves and quarters of a vector.
foreach kind = ["f", "i"] in {
  defvar K = !toupper(kind);
  defvar step = !if(!eq(kind, "f"), 0, 0x20);
  foreach part = [128, 256] in
    foreach lane = [32, 64] in
      foreach size = !if(!eq(part, 128), [256, 512], [512]) in let Twin = "Foundation" in {
        defvar shape = lane # "x" # !div(part, lane);
        defvar name = K # !toupper(shape);
        defvar opcode = !add(0x660F3A18, step, !if(!eq(part, 256), 2, 0));
        defvar whole = Held<size>.Regs;
        let Meaning = "r = insert(a, b, c & " # !sub(!div(size, part), 1) # ")" in
          defm VINSERT#name#Evex<size>.Suffix : EvexForm<opcode, "vinsert" # kind # shape # " $reg, $vvvv, $rm", lane,
                                                         size, (outs whole:$reg), (ins whole:$vvvv), part, true>;
        defm VEXTRACT#name : EvexOut<!add(opcode, 1), "vextract" # kind # shape, lane, size, part, imm = true>;
        let VexBits = size, IsEvex = true, OperandBits = lane in
          def VBROADCAST#name#Evex<size>.Suffix
              : Inst<!add(0x660F381A, !mul(step, 2), !eq(part, 256)), "vbroadcast" # kind # shape # " $reg, $rm",
                     (outs whole:$reg), (ins Held<part>.Mem:$rm)>;
      }
  foreach size = !if(!eq(kind, "f"), [256, 512], EvexSizes) in
    defm VBROADCAST#K#"32X2"#Evex<size>.Suffix
        : EvexForm<!add(0x660F3819, !mul(step, 2)), "vbroadcast" # kind # "32x2 $reg, $rm", 32, size,
                   (outs Held<size>.Regs:$reg), (ins), 64, false>;
  defm VSHUF#K#"32X4" : EvexBinary<!add(0x660F3A23, step), "vshuf" # kind # "32x4", 32, true, [256, 512]>;
  defm VSHUF#K#"64X2" : EvexBinary<!add(0x660F3A23, step), "vshuf" # kind # "64x2", 64, true, [256, 512]>;
}
