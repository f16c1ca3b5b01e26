// Names that clang no longer writes, but that LLVM still reads, and that other front ends have in their tables.

foreach lane = [f32, f64] in {
  defvar p = !if(!eq(lane, f32), "ps", "pd");
  defvar s = !if(!eq(lane, f32), "ss", "sd");
  defvar P = !toupper(p);
  defvar S = !toupper(s);
  defvar base = !if(!eq(lane, f32), "sse.", "sse2.");
  defvar v = "*" # lane;
  defvar unary = v # " = " # v;
  defvar binary = unary # " " # v;
  defvar ternary = binary # " " # v;

  defm : BothLengths<base # "%", "avx.%.256", unary, [["sqrt." # p]]>;
  defm : Intrinsics<base, unary, [["sqrt." # s]], "Repeated(@)">;
  defm : Intrinsics<base, binary, !foreach(name, ["add.", "sub.", "mul.", "div."], [name # s]), "FirstLane(@)">;
  def : X86Intrinsic<base # "cvtsi2" # s, unary # " i32", "CVTSI2" # S # "32">;
  def : X86Intrinsic<base # "cvtsi642" # s, unary # " i64", "CVTSI2" # S # "64">;
  defm : BothLengths<base # "%", "avx.%.256", "= ptr " # v, [["storeu." # p, "MOVUPS_STORE"]]>;
  def : X86Intrinsic<"sse4a.movnt." # s, "= ptr " # v, "MOVNT" # S>;
  def : X86Intrinsic<"avx.movnt." # p # ".256", "= ptr " # v, "VMOVNT" # P # "Y", size = 256>;
  foreach count = ["Byte", "i32:0-255,4294967295"] in
    defm : BothLengths<"sse41.blend%", "avx.blend.%.256", binary # " " # count, [[p, "BLEND" # P]]>;

  foreach name = ["vfmadd", "vfmsub", "vfnmadd", "vfnmsub", "vfmsubadd", "vfmaddsub"] in {
    defvar has_scalar = !lt(!size(name), 9);
    defvar N = !toupper(name);
    if !ne(name, "vfmaddsub") then
      defm : BothLengths<"fma.%", "fma.%.256", ternary, [[name # "." # p, N # "213" # P]]>;
    if has_scalar then def : X86Intrinsic<"fma." # name # "." # s, ternary, N # "213" # S>;
    // With `mask3`, the lanes that are masked off are those of the addend.
    foreach kind = [["mask", "213", "abck", "vfmadd vfnmadd vfnmsub vfmaddsub "],
                    ["maskz", "213", "abcK", "vfmadd vfmaddsub "],
                    ["mask3", "231", "bcak", "vfmadd vfmsub vfnmsub vfmaddsub vfmsubadd "]] in
      if !ge(!find(kind[3], name # " "), 0) then {
        defvar start = !strconcat(kind[0], ".", name, ".");
        defm : Sizes<start # p, ternary # " Mask", N # kind[1] # P, kind[2], lane.Size, "Round", [512]>;
        if !and(has_scalar, !or(!eq(name, "vfmadd"), !eq(kind[0], "mask3"))) then
          defm : FirstLaneOnly<start # s, ternary # " i8 Round", N # kind[1] # S, kind[2] # "r">;
      }
  }
}

defm : BothLengths<"sse2.cvtdq2%", "avx.cvtdq2.%.256", "*f32 = *i32", [["ps", "CVTDQ2PS"]]>;
defm : BothLengths<"sse2.cvtdq2%", "avx.cvtdq2.%.256", "*f64 = v4i32", [["pd", "CVTDQ2PD"]]>;
defm : BothLengths<"sse2.cvtps2%", "avx.cvt.ps2.%.256", "*f64 = v4f32", [["pd", "CVTPS2PD"]]>;
defm : BothLengths<"%.128", "%.256", "*f32 = v8i16", [["vcvtph2ps"]]>;
def : X86Intrinsic<"sse2.cvtss2sd", "v2f64 = v2f64 v4f32", "CVTSS2SD">;
def : X86Intrinsic<"sse41.insertps", "v4f32 = v4f32 v4f32 i32:0-255", "INSERTPS">;

defm : BothLengths<"sse2.%", "avx.%.256", "= ptr *i8", [["storeu.dq", "MOVUPS_STORE"]]>;
def : X86Intrinsic<"sse2.storel.dq", "= ptr v4i32", "MOVQ_STORE">;
def : X86Intrinsic<"avx.movnt.dq.256", "= ptr v4i64", "VMOVNTDQY">;
defm : BothLengths<"sse41.%", "avx2.%", "*i64 = ptr", [["movntdqa"]]>;
defm : BothLengths<"avx.%", "avx.%.256", "*f32 = ptr", [["vbroadcast.ss", "VBROADCASTSS"]], "Plain(@m)">;
def : X86Intrinsic<"avx.vbroadcast.sd.256", "v4f64 = ptr", "VBROADCASTSDYm">;
def : X86Intrinsic<"avx2.vbroadcasti128", "v4i64 = ptr", "VBROADCASTI128">;
foreach row = [["ps", "v8f32", "v4f32"], ["pd", "v4f64", "v2f64"], ["si", "v8i32", "v4i32"]] in {
  def : X86Intrinsic<"avx.vextractf128." # row[0] # ".256", !interleave([row[2], "=", row[1], "Byte"], " "),
                     "VEXTRACTF128">;
  def : X86Intrinsic<"avx.vinsertf128." # row[0] # ".256", !interleave([row[1], "=", row[1], row[2], "Byte"], " "),
                     "VINSERTF128">;
}

defm : BothLengths<"sse2.%", "avx2.%", "*i64 = *i32 *i32", [["pmulu.dq"]]>;
defm : BothLengths<"sse41.pmul%", "avx2.pmul.%", "*i64 = *i32 *i32", [["dq", "PMULDQ"]]>;
foreach count = ["Byte", "i32:0-255,4294967295"] in {
  defm : BothLengths<"sse41.%", "avx2.%", "*i16 = *i16 *i16 " # count, [["pblendw"]]>;
  defm : BothLengths<"avx2.%.128", "avx2.%.256", "*i32 = *i32 *i32 " # count, [["pblendd", "VPBLENDD"]]>;
}
defm : Intrinsics<"sse41.", "v4f32 = v4f32 v4f32 i32:0-255", [["dpps"]]>;
defm : Intrinsics<"sse41.", "v2f64 = v2f64 v2f64 i32:0-255", [["dppd"]]>;
defm : BothLengths<"sse41.%", "avx2.%", "*i16 = *i8 *i8 i32:0-255", [["mpsadbw"]]>;
defm : Intrinsics<"sse2.", "v4i32 = v4i32 Byte", [["pshuf.d"]]>;
defm : Intrinsics<"sse2.", "v8i16 = v8i16 Byte", [["pshufl.w"], ["pshufh.w"]]>;
defm : Intrinsics<"sse2.", "v16i8 = v16i8 v16i8", [["pmaxu.b"], ["pminu.b"]]>;
defm : Intrinsics<"sse2.", "v8i16 = v8i16 v8i16", [["pmaxs.w"], ["pmins.w"]]>;
defm : Intrinsics<"sse41.", "v16i8 = v16i8 v16i8", [["pmaxsb"], ["pminsb"]]>;
defm : Intrinsics<"sse41.", "v8i16 = v8i16 v8i16", [["pmaxuw"], ["pminuw"]]>;
defm : Intrinsics<"sse41.", "v4i32 = v4i32 v4i32", [["pmaxsd"], ["pminsd"], ["pmaxud"], ["pminud"]]>;
foreach lane = [8, 16, 32] in {
  defvar letter = !substr("bwd", !sub(!logtwo(lane), 3), 1);
  defvar unary = "*i" # lane # " = *i" # lane;
  defvar saturating = !if(!lt(lane, 32), ["padds.", "paddus.", "psubs.", "psubus."], []<string>);
  defm : BothLengths<"ssse3.%.128", "avx2.%", unary, [["pabs." # letter]]>;
  defm : BothLengths<"sse2.%", "avx2.%", unary # " *i" # lane,
                     !foreach(name, ["pcmpeq.", "pcmpgt."] # saturating, [name # letter])>;
}
foreach growth = [["bw", "*i16 = v16i8"], ["bd", "*i32 = v16i8"], ["bq", "*i64 = v16i8"], ["wd", "*i32 = v8i16"],
               ["wq", "*i64 = v8i16"], ["dq", "*i64 = v4i32"]] in
  defm : BothLengths<"sse41.%", "avx2.%", growth[1], [["pmovsx" # growth[0]], ["pmovzx" # growth[0]]]>;
def : X86Intrinsic<"sse42.crc32.64.8", "i64 = i64 i8", "CRC32_8">;

// AVX-512 once had a mask in most names.
foreach lane = [8, 16, 32, 64] in {
  defvar row = !sub(!logtwo(lane), 3);
  defvar letter = !substr("bwdq", row, 1);
  defvar L = !toupper(letter);
  defvar v = "*i" # lane;
  defvar unary = v # " = " # v;
  defvar binary = unary # " " # v;
  defvar merged = " " # v # " Mask";
  defvar p = !if(!eq(lane, 32), "ps", "pd");
  foreach element = [[v, Nth<["qi", "hi", "d", "q"], row>.Text, Nth<["qi", "hi", "si", "di"], row>.Text]] #
                    !if(!ge(lane, 32), [["*f" # lane, p, !if(!eq(lane, 32), "sf", "df")]], []<list<string>>) in {
    defvar e = element[0];
    defm : Sizes<"mask.permvar." # element[2], !interleave([e, "=", e, v, e, "Mask"], " "), "VPERM" # L # "v", "bapk",
                 lane,
                 sizes = !if(!lt(lane, 32), EvexSizes, [256, 512])>;
    defm : Sizes<"mask.vpermi2var." # element[1], !interleave([e, "=", e, v, e, "Mask"], " "), "VPERMI2" # L, "back",
                 lane>;
    foreach kind = [["mask", "back"], ["maskz", "bacK"]] in
      defm : Sizes<kind[0] # ".vpermt2var." # element[1], !interleave([e, "=", v, e, e, "Mask"], " "), "VPERMT2" # L,
                   kind[1], lane>;
  }
  defm : Sizes<"ptestm." # letter, "Mask = " # v # merged, "VPTESTM" # L, "abk", lane>;
  defm : Sizes<"cvt" # letter # "2mask", "Mask = " # v, "VPMOV" # L # "2M", "a", lane>;
  foreach name = ["compress", "expand"] in
    defm : Sizes<"mask." # name # "." # letter, unary # merged, "VP" # !toupper(name) # L, "apk", lane>;
  if !ge(lane, 32) then {
    foreach name = ["conflict", "lzcnt"] in
      defm : Sizes<"mask." # name # "." # letter, unary # merged, "VP" # !toupper(name) # L, "apk", lane>;
    foreach name = ["prolv", "prorv"] in
      defm : Sizes<"mask." # name # "." # letter, binary # merged, "V" # !toupper(name) # L, "abpk", lane>;
    defm : Sizes<"mask.vpermilvar." # p, !subst("F", "*f" # lane, "F = F " # v # " F Mask"), "VPERMIL" # !toupper(p),
                 "abpk", lane>;
  }
}
defm : Sizes<"mask.pmull.q", "*i64 = *i64 *i64 *i64 Mask", "VPMULLQ", "abpk", 64>;
foreach size = [128, 256] in
  defm : EvexIntrinsic<"avx512.mask.psrlv" # !div(size, 16) # ".hi", "*i16 = *i16 *i16 *i16 Mask",
                       "VPSRLVW" # Evex<size>.Suffix, "abpk", size, !div(size, 16)>;
defm : Sizes<"mask.pshuf.b", "*i8 = *i8 *i8 *i8 Mask", "VPSHUFB", "abpk">;
defm : Sizes<"mask.pmultishift.qb", "*i8 = *i8 *i8 *i8 Mask", "VPMULTISHIFTQB", "abpk">;
defm : Sizes<"mask.vpshufbitqmb", "Mask = *i8 *i8 Mask", "VPSHUFBITQMB", "abk">;
foreach kind = [["mask.", "abck"], ["maskz.", "abcK"]] in {
  foreach name = ["vpdpbusd", "vpdpbusds", "vpdpwssd", "vpdpwssds"] in
    defm : Sizes<kind[0] # name, "*i32 = *i32 *i32 *i32 Mask", !toupper(name), kind[1], 32>;
  foreach name = ["vpmadd52l.uq", "vpmadd52h.uq"] in
    defm : Sizes<kind[0] # name, "*i64 = *i64 *i64 *i64 Mask", InstructionOf<[name]>.Name, kind[1], 64>;
}
