// Intrinsics for the instructions of instructions/extensions.td, and for AMD's older extensions.

def : X86Intrinsic<"sse4a.extrq", "v2i64 = v2i64 v16i8", "EXTRQ">;
def : X86Intrinsic<"sse4a.insertq", "v2i64 = v2i64 v2i64", "INSERTQ">;
def : X86Intrinsic<"sse4a.extrqi", "v2i64 = v2i64 Byte Byte", "EXTRQ", "Field(@)">;
def : X86Intrinsic<"sse4a.insertqi", "v2i64 = v2i64 v2i64 Byte Byte", "INSERTQ", "Field(@)">;
// A processor with TBM has BMI.
def : X86Intrinsic<"tbm.bextri.u32", "i32 = i32 i32", "BEXTR32">;
def : X86Intrinsic<"tbm.bextri.u64", "i64 = i64 i64", "BEXTR64">;
def : X86Intrinsic<"fma4.vfmadd.ss", "v4f32 = v4f32 v4f32 v4f32", "", "FusedFirstLane">;
def : X86Intrinsic<"fma4.vfmadd.sd", "v2f64 = v2f64 v2f64 v2f64", "", "FusedFirstLane">;

foreach signs = OtherDots in
  foreach end = ["d", "ds"] in
    foreach factors = [!if(!eq(!substr(signs, 0, 1), "b"), "*i8", "*i16"), "*i32"] in
      defm : BothLengths<"avx2.%.128", "avx2.%.256", !interleave(["*i32 = *i32", factors, factors], " "),
                         [["vpdp" # signs # end]]>;

def : X86Intrinsic<"vsha512msg1", "v4i64 = v4i64 v2i64", "VSHA512MSG1">;
def : X86Intrinsic<"vsha512msg2", "v4i64 = v4i64 v4i64", "VSHA512MSG2">;
def : X86Intrinsic<"vsha512rnds2", "v4i64 = v4i64 v4i64 v2i64", "VSHA512RNDS2">;
defm : Intrinsics<"", "v4i32 = v4i32 v4i32 v4i32", [["vsm3msg1"], ["vsm3msg2"]]>;
def : X86Intrinsic<"vsm3rnds2", "v4i32 = v4i32 v4i32 v4i32 i32:0-255", "VSM3RNDS2">;
defm : BothLengths<"%128", "%256", "*i32 = *i32 *i32", [["vsm4key4"], ["vsm4rnds4"]]>;

defm : BothLengths<"%128", "%256", "*f32 = ptr", !foreach(name, ShortFloatLoads, [name])>;
defm : BothLengths<"%128", "%256", "v8bf16 = *f32", [["vcvtneps2bf16"]]>;

// Before LLVM 16, the lanes were integers.
foreach lanes = [["bf16", "*bf16"], ["i16", "*i32"]] in {
  foreach size = EvexSizes in {
    defvar suffix = Evex<size>.Suffix;
    defvar pairs = !subst("*bf16", "v" # !div(size, 16) # "bf16", lanes[1]);
    defm : EvexIntrinsic<"avx512bf16.cvtne2ps2bf16." # size, "v" # !div(size, 16) # lanes[0] # " = *f32 *f32",
                         "VCVTNE2PS2BF16" # suffix, "ab", size>;
    defm : EvexIntrinsic<"avx512bf16.dpbf16ps." # size, !interleave(["*f32 = *f32", pairs, pairs], " "),
                         "VDPBF16PS" # suffix, "abc", size>;
    if !gt(size, 128) then
      defm : EvexIntrinsic<"avx512bf16.cvtneps2bf16." # size, "v" # !div(size, 32) # lanes[0] # " = *f32",
                           "VCVTNEPS2BF16" # suffix, "a", size>;
  }
  defm : EvexIntrinsic<"avx512bf16.mask.cvtneps2bf16.128", !subst("%", lanes[0], "v8% = v4f32 v8% v4i1"),
                       "VCVTNEPS2BF16Z128", "apk", 128>;
}

foreach size = EvexSizes in
  foreach lane = [32, 64] in {
    defvar letter = !if(!eq(lane, 32), "d", "q");
    defvar mask = "v" # !div(size, lane) # "i1";
    def : X86Intrinsic<"avx512.vp2intersect." # letter # "." # size,
                       !interleave([mask, mask, "=", "*i" # lane, "*i" # lane], " "),
                       "VP2INTERSECT" # !toupper(letter) # Evex<size>.Suffix, "TwoMasks(@)", size>;
  }
