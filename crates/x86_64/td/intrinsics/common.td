// The `llvm.x86.` intrinsics. `Action` in src/tables.rs says what each action does.
//
// In a signature, `*i16` is a vector of `i16` that fills the register, `Byte` is any constant byte, and in an action
// `@` is the instruction.

include "gisel/Intrinsics.td"

class Filled<string signature, int size> {
  string Text = !foldl(!subst("Byte", "i8:0-255", signature), [i8, i16, i32, i64, f32, f64], text, lane,
                       !subst("*" # lane, "v" # !div(size, lane.Size) # lane, text));
}

class X86Intrinsic<string name, string signature, string instruction, string action = "Plain(@)", int size = 128>
    : LoweredIntrinsic<name, Filled<signature, size>.Text, !subst("@", "op::" # instruction, action)>;

// Each row is a name, and the instruction's if that is not the same in capitals without the full stops.
class InstructionOf<list<string> row> {
  string Name = !if(!eq(!size(row), 1), !toupper(!subst(".", "", row[0])), row[!sub(!size(row), 1)]);
  string Wide = !if(!eq(!substr(Name, 0, 1), "V"), "", "V") # Name # "Y";
}

multiclass Intrinsics<string group, string signature, list<list<string>> rows, string action = "Plain(@)"> {
  foreach row = rows in def : X86Intrinsic<group # row[0], signature, InstructionOf<row>.Name, action>;
}

// The same in 128 and in 256 bits. A `%` in `short` and in `long` stands for the row's name.
multiclass BothLengths<string short, string long, string signature, list<list<string>> rows,
                       string action = "Plain(@)"> {
  foreach row = rows in {
    def : X86Intrinsic<!subst("%", row[0], short), signature, InstructionOf<row>.Name, action>;
    def : X86Intrinsic<!subst("%", row[0], long), signature, InstructionOf<row>.Wide, action, 256>;
  }
}

// Integer lanes.
defm : BothLengths<"sse2.%", "avx2.%", "*i8 = *i8 *i8", [["pavg.b"]]>;
defm : BothLengths<"sse2.%", "avx2.%", "*i16 = *i16 *i16", [["pavg.w"], ["pmulh.w"], ["pmulhu.w"]]>;
defm : BothLengths<"sse2.%", "avx2.%", "*i32 = *i16 *i16", [["pmadd.wd"]]>;
defm : BothLengths<"sse2.%", "avx2.%", "*i64 = *i8 *i8", [["psad.bw"]]>;
defm : BothLengths<"sse2.%.128", "avx2.%", "*i8 = *i16 *i16", [["packsswb"], ["packuswb"]]>;
defm : BothLengths<"sse2.%.128", "avx2.%", "*i16 = *i32 *i32", [["packssdw"]]>;
defm : BothLengths<"sse2.%.128", "avx2.%", "i32 = *i8", [["pmovmskb"]]>;
defm : BothLengths<"ssse3.%.128", "avx2.%", "*i8 = *i8 *i8", [["pshuf.b"], ["psign.b"]]>;
defm : BothLengths<"ssse3.%.128", "avx2.%", "*i16 = *i16 *i16",
                   [["phadd.w"], ["phadd.sw"], ["phsub.w"], ["phsub.sw"], ["pmul.hr.sw"], ["psign.w"]]>;
defm : BothLengths<"ssse3.%.128", "avx2.%", "*i32 = *i32 *i32", [["phadd.d"], ["phsub.d"], ["psign.d"]]>;
defm : BothLengths<"ssse3.%.128", "avx2.%", "*i16 = *i8 *i8", [["pmadd.ub.sw"]]>;
defm : BothLengths<"sse41.%", "avx2.%", "*i16 = *i32 *i32", [["packusdw"]]>;
defm : BothLengths<"sse41.%", "avx2.%", "*i16 = *i8 *i8 Byte", [["mpsadbw"]]>;
defm : BothLengths<"sse41.%", "avx2.%", "*i8 = *i8 *i8 *i8", [["pblendvb"]]>;
defm : Intrinsics<"sse41.", "v8i16 = v8i16", [["phminposuw"]]>;
defm : Intrinsics<"avx2.", "v8i32 = v8i32 v8i32", [["permd", "VPERMD"]], "Swapped(@)">;
defm : Intrinsics<"avx2.", "v8f32 = v8f32 v8i32", [["permps", "VPERMPS"]], "Swapped(@)">;

foreach lane = [i16, i32, i64] in {
  defvar letter = !cond(!eq(lane, i16): "w", !eq(lane, i32): "d", true: "q");
  defvar start = "*" # lane # " = *" # lane;
  foreach shift = !if(!eq(lane, i64), ["psll", "psrl"], ["psll", "psrl", "psra"]) in {
    defvar name = !toupper(shift # letter);
    defm : BothLengths<"sse2.%", "avx2.%", start # " v" # !div(128, lane.Size) # lane, [[shift # "." # letter]]>;
    def : X86Intrinsic<"sse2." # shift # "i." # letter, start # " i32", name, "Shift(@, @i)">;
    def : X86Intrinsic<"avx2." # shift # "i." # letter, start # " i32", "V" # name, "Shift(@Y, @iY)", 256>;
    if !ne(lane, i16) then
      defm : BothLengths<"avx2.%", "avx2.%.256", start # " *" # lane,
                         [[shift # "v." # letter, !toupper("v" # shift # "v" # letter)]]>;
  }
}

// Floats. `p` ends the names for vectors, and `s` those for the first lane.
foreach lane = [f32, f64] in {
  defvar p = !if(!eq(lane, f32), "ps", "pd");
  defvar s = !if(!eq(lane, f32), "ss", "sd");
  defvar base = !if(!eq(lane, f32), "sse.", "sse2.");
  defvar floats = "*" # lane;
  defvar integers = "*i" # lane.Size;
  defvar unary = floats # " = " # floats;
  defvar binary = unary # " " # floats;
  defvar ternary = binary # " " # floats;
  defvar P = !toupper(p);

  defm : BothLengths<base # "%", "avx.%.256", binary, [["min." # p], ["max." # p]]>;
  defm : BothLengths<base # "%", "avx.%.256", binary # " i8:0-31", [["cmp." # p]]>;
  defm : BothLengths<base # "%", "avx.%.256", "i32 = " # floats, [["movmsk." # p]]>;
  defm : BothLengths<"sse3.%", "avx.%.256", binary, [["addsub." # p], ["hadd." # p], ["hsub." # p]]>;
  defm : BothLengths<"sse41.%", "avx.%.256", unary # " i32:0-15", [["round." # p]]>;
  defm : BothLengths<"sse41.blendv%", "avx.blendv.%.256", ternary, [[p, "BLENDV" # P]]>;
  defm : BothLengths<"avx.%", "avx.%.256", unary # " " # integers, [["vpermilvar." # p, "VPERMIL" # P]]>;
  defm : BothLengths<"fma.%", "fma.%.256", ternary, [["vfmaddsub." # p, "VFMADDSUB213" # P]]>;
  defm : Intrinsics<base, binary, [["min." # s], ["max." # s]]>;
  defm : Intrinsics<base, binary # " i8:0-31", [["cmp." # s]]>;
  defm : Intrinsics<"sse41.", binary # " i32:0-15", [["round." # s]]>;
  defm : Intrinsics<"sse41.", binary # " Byte", [["dp" # p]]>;

  foreach rounding = ["", "t"] in {
    defvar scalar = "cvt" # rounding # s # "2si";
    defm : Intrinsics<base, "i32 = " # floats, [[scalar, !toupper(scalar) # "32"]]>;
    defm : Intrinsics<base, "i64 = " # floats, [[scalar # "64"]]>;
    defm : BothLengths<"sse2.cvt" # rounding # "%", "avx.cvt" # rounding # ".%.256",
                       !if(!eq(lane, f32), "*i32 = ", "v4i32 = ") # floats,
                       [[p # "2dq", !toupper("cvt" # rounding # p # "2dq")]]>;
  }

  foreach test = [["eq", "Oeq"], ["neq", "Une"], ["lt", "Olt"], ["le", "Ole"], ["gt", "Ogt"], ["ge", "Oge"]] in
    foreach kind = [["comi", "G_STRICT_FCMPS"], ["ucomi", "G_FCMP"]] in
      def : X86Intrinsic<base # kind[0] # test[0] # "." # s, "i32 = " # floats # " " # floats, kind[1],
                         "Compare(@, FloatPredicate::" # test[1] # ")">;
}

defm : BothLengths<"sse.%", "avx.%.256", "*f32 = *f32", [["rcp.ps"], ["rsqrt.ps"]]>;
defm : Intrinsics<"sse.", "v4f32 = v4f32", [["rcp.ss"], ["rsqrt.ss"]], "Repeated(@)">;
defm : Intrinsics<"sse41.", "v4f32 = v4f32 v4f32 Byte", [["insertps"]]>;
defm : Intrinsics<"avx.", "v8f32 = v8f32 v8f32 Byte", [["dp.ps.256", "VDPPSY"]]>;
defm : Intrinsics<"sse2.", "v4f32 = v4f32 v2f64", [["cvtsd2ss"]]>;
defm : BothLengths<"sse2.cvtpd2%", "avx.cvt.pd2.%.256", "v4f32 = *f64", [["ps", "CVTPD2PS"]]>;
defm : BothLengths<"%.128", "%.256", "v8i16 = *f32 i32:0-255", [["vcvtps2ph"]]>;

// Memory.
class GatherName<string index, string lane> {
  string Start = !if(!eq(!substr(lane, 0, 1), "f"), "V", "VP");
  string End = !strconcat(!if(!eq(index, "i32"), "D", "Q"),
                          !cond(!eq(lane, "f32"): "PS", !eq(lane, "f64"): "PD", !eq(lane, "i32"): "D", true: "Q"));
}

foreach move = [["avx.", "ps", "VMASKMOVPS", "f32", "i32"], ["avx.", "pd", "VMASKMOVPD", "f64", "i64"],
                ["avx2.", "d", "VPMASKMOVD", "i32", "i32"], ["avx2.", "q", "VPMASKMOVQ", "i64", "i64"]] in {
  defvar name = move[0] # "%";
  defvar lane = move[3];
  defvar mask = "ptr *" # move[4];
  defm : BothLengths<name, name # ".256", "*" # lane # " = " # mask, [["maskload." # move[1], move[2]]]>;
  defm : BothLengths<name, name # ".256", "= " # mask # " *" # lane, [["maskstore." # move[1], move[2] # "_STORE"]]>;

  // Whichever of the values and the indices is wider fills the register, and the other has at least 128 bits.
  defvar width = !cast<ValueType>(lane).Size;
  foreach index = [i32, i64] in
    foreach size = [128, 256] in {
      defvar count = !div(size, !if(!eq(index, i64), 64, width));
      defvar values = "v" # !if(!lt(!mul(count, width), 128), 4, count) # lane;
      defvar indices = "v" # !if(!lt(!mul(count, index.Size), 128), 4, count) # index;
      defvar parts = GatherName<!cast<string>(index), lane>;
      def : LoweredIntrinsic<"avx2.gather." # !if(!eq(index, i32), "d.", "q.") # move[1] #
                                 !if(!eq(size, 256), ".256", ""),
                             !interleave([values, "=", values, "ptr", indices, values, "i8:1,2,4,8"], " "),
                             "Gather(op::" # parts.Start # "GATHER" # parts.End # !if(!eq(size, 256), "Y)", ")")>;
    }
}
defm : BothLengths<"sse3.%", "avx.%.256", "*i8 = ptr", [["ldu.dq", "LDDQU"]]>;
defm : Intrinsics<"sse.", "= ptr", [["ldmxcsr"], ["stmxcsr"]]>;
defm : Intrinsics<"sse2.", "= ptr", [["clflush"]]>;
defm : Intrinsics<"sse.", "=", [["sfence"]]>;
defm : Intrinsics<"sse2.", "=", [["lfence"], ["mfence"], ["pause"]]>;
defm : Intrinsics<"avx.", "=", [["vzeroupper"], ["vzeroall"]], "ClearsVectors(@)">;

// Tests.
foreach test = [["z", "Equal"], ["c", "Below"], ["nzc", "Above"]] in {
  defvar action = "Flag(@, Condition::" # test[1] # ")";
  defm : BothLengths<"sse41.%", "avx.%.256", "i32 = *i64 *i64", [["ptest" # test[0], "PTEST"]], action>;
  defm : BothLengths<"avx.%", "avx.%.256", "i32 = *f32 *f32", [["vtest" # test[0] # ".ps", "VTESTPS"]], action>;
  defm : BothLengths<"avx.%", "avx.%.256", "i32 = *f64 *f64", [["vtest" # test[0] # ".pd", "VTESTPD"]], action>;
}
foreach kind = [["pcmpistr", "v16i8 v16i8 Byte"], ["pcmpestr", "v16i8 i32 v16i8 i32 Byte"]] in {
  defvar name = kind[0];
  def : X86Intrinsic<"sse42." # name # "i128", "i32 = " # kind[1], !toupper(name) # "I">;
  def : X86Intrinsic<"sse42." # name # "m128", "v16i8 = " # kind[1], !toupper(name) # "M">;
  foreach test = [["a", "Above"], ["c", "Below"], ["o", "Overflow"], ["s", "Sign"], ["z", "Equal"]] in
    def : X86Intrinsic<"sse42." # name # "i" # test[0] # "128", "i32 = " # kind[1], !toupper(name) # "I",
                       "FlagForIndex(@, Condition::" # test[1] # ")">;
}

// Ciphers, hashes and checksums.
defm : BothLengths<"aesni.%", "aesni.%.256", "*i64 = *i64 *i64",
                   [["aesenc"], ["aesenclast"], ["aesdec"], ["aesdeclast"]]>;
defm : BothLengths<"%", "%.256", "*i64 = *i64 *i64 Byte", [["pclmulqdq"]]>;
defm : Intrinsics<"aesni.", "v2i64 = v2i64", [["aesimc"]]>;
defm : Intrinsics<"aesni.", "v2i64 = v2i64 Byte", [["aeskeygenassist"]]>;
defm : Intrinsics<"", "v4i32 = v4i32 v4i32",
                  [["sha1nexte"], ["sha1msg1"], ["sha1msg2"], ["sha256msg1"], ["sha256msg2"]]>;
defm : Intrinsics<"", "v4i32 = v4i32 v4i32 Byte", [["sha1rnds4"]]>;
defm : Intrinsics<"", "v4i32 = v4i32 v4i32 v4i32", [["sha256rnds2"]]>;
foreach size = [8, 16, 32] in def : X86Intrinsic<"sse42.crc32.32." # size, "i32 = i32 i" # size, "CRC32_" # size>;
def : X86Intrinsic<"sse42.crc32.64.64", "i64 = i64 i64", "CRC32_64">;

// General registers.
foreach size = ["32", "64"] in {
  defvar pair = " i" # size # " i" # size;
  defm : Intrinsics<"bmi.", "i" # size # " =" # pair,
                    [["bextr." # size], ["bzhi." # size], ["pdep." # size], ["pext." # size]]>;
  defm : Intrinsics<"", "i8 i" # size # " = i8" # pair,
                    [["addcarry." # size, "G_UADDE"], ["subborrow." # size, "G_USUBE"]],
                    "Carry(@)">;
}
foreach size = ["16", "32", "64"] in
  defm : Intrinsics<"", "i" # size # " i32 =", [["rdrand." # size], ["rdseed." # size]], "Flag(@, Condition::Below)">;
def : X86Intrinsic<"rdtsc", "i64 =", "RDTSC", "Halves(@)">;
def : X86Intrinsic<"rdtscp", "i64 i32 =", "RDTSCP", "Halves(@)">;
def : X86Intrinsic<"xgetbv", "i64 = i32", "XGETBV", "Halves(@)">;
