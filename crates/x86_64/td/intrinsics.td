// The intrinsics that stand for one instruction. src/lower/intrinsics.rs builds them.
//
// A name lacks its `llvm.x86.`. The shape says how the arguments and results map to the instruction's:
//
//   Plain      one for one, in order
//   Swapped    the two arguments change places
//   Repeated   the one argument is both inputs
//   Shift      the count need not be a constant, or small
//   Halves     the result is `edx` and `eax` joined
//   Flag(c)    the last result is 1 if the condition holds afterwards

class X86Intrinsic<string name, string instruction, string shape = "Plain"> {
  string Name = name;
  Instruction Instruction = !cast<Instruction>(instruction);
  string Shape = shape;
}

class Flag<string condition> { string Shape = "Flag(crate::machine::Condition::" # condition # ")"; }

// Each row is a name, and the instruction's if that is not the same in capitals without the full stops.
class InstructionOf<list<string> row> {
  string Name = !if(!eq(!size(row), 1), !toupper(!subst(".", "", row[0])), row[!sub(!size(row), 1)]);
}

multiclass Intrinsics<string group, list<list<string>> rows, string shape = "Plain"> {
  foreach row = rows in def : X86Intrinsic<group # row[0], InstructionOf<row>.Name, shape>;
}

// The same in 128 and in 256 bits, where the names differ in how they start and end.
multiclass BothLengths<string short, string long, list<list<string>> rows, string short_end = "",
                       string long_end = "", string shape = "Plain"> {
  foreach row = rows in {
    defvar name = InstructionOf<row>.Name;
    def : X86Intrinsic<short # row[0] # short_end, name, shape>;
    def : X86Intrinsic<long # row[0] # long_end, !if(!eq(!substr(name, 0, 1), "V"), "", "V") # name # "Y", shape>;
  }
}

// Integer lanes.
defm : BothLengths<"sse2.", "avx2.", [["pavg.b"], ["pavg.w"], ["pmadd.wd"], ["pmulh.w"], ["pmulhu.w"], ["psad.bw"]]>;
defm : BothLengths<"sse2.", "avx2.", [["packsswb"], ["packssdw"], ["packuswb"], ["pmovmskb"]], ".128">;
defm : BothLengths<"ssse3.", "avx2.", [["pshuf.b"], ["phadd.w"], ["phadd.d"], ["phadd.sw"], ["phsub.w"], ["phsub.d"],
                                       ["phsub.sw"], ["pmadd.ub.sw"], ["pmul.hr.sw"], ["psign.b"], ["psign.w"],
                                       ["psign.d"]], ".128">;
defm : BothLengths<"sse41.", "avx2.", [["packusdw"], ["mpsadbw"], ["pblendvb"]]>;
foreach shift = [["sll", "w"], ["sll", "d"], ["sll", "q"], ["srl", "w"], ["srl", "d"], ["srl", "q"], ["sra", "w"],
                 ["sra", "d"]] in {
  defvar name = !toupper("p" # shift[0] # shift[1]);
  defm : BothLengths<"sse2.", "avx2.", [["p" # shift[0] # "." # shift[1]]]>;
  defm : BothLengths<"sse2.", "avx2.", [["p" # shift[0] # "i." # shift[1], name # "i"]], shape = "Shift">;
}
defm : BothLengths<"avx2.", "avx2.", [["psllv.d", "VPSLLVD"], ["psllv.q", "VPSLLVQ"], ["psrlv.d", "VPSRLVD"],
                                      ["psrlv.q", "VPSRLVQ"], ["psrav.d", "VPSRAVD"]], long_end = ".256">;
defm : Intrinsics<"avx2.", [["permd", "VPERMD"], ["permps", "VPERMPS"]], "Swapped">;
defm : Intrinsics<"sse41.", [["phminposuw"], ["insertps"], ["dppd"], ["round.ss"], ["round.sd"]]>;

// Floats.
defm : BothLengths<"sse.", "avx.", [["min.ps"], ["max.ps"], ["rcp.ps"], ["rsqrt.ps"], ["cmp.ps"], ["movmsk.ps"]],
                   long_end = ".256">;
defm : BothLengths<"sse2.", "avx.", [["min.pd"], ["max.pd"], ["cmp.pd"], ["movmsk.pd"]], long_end = ".256">;
defm : BothLengths<"sse3.", "avx.", [["addsub.ps"], ["addsub.pd"], ["hadd.ps"], ["hadd.pd"], ["hsub.ps"], ["hsub.pd"],
                                     ["ldu.dq", "LDDQU"]], long_end = ".256">;
defm : BothLengths<"sse41.", "avx.", [["round.ps"], ["round.pd"]], long_end = ".256">;
defm : BothLengths<"avx.", "avx.", [["vpermilvar.ps", "VPERMILPS"], ["vpermilvar.pd", "VPERMILPD"]], long_end = ".256">;
defm : Intrinsics<"sse41.", [["blendvps"], ["blendvpd"], ["dpps"]]>;
defm : Intrinsics<"avx.", [["blendv.ps.256", "VBLENDVPSY"], ["blendv.pd.256", "VBLENDVPDY"], ["dp.ps.256", "VDPPSY"]]>;
defm : Intrinsics<"sse.", [["min.ss"], ["max.ss"], ["cmp.ss"]]>;
defm : Intrinsics<"sse.", [["rcp.ss"], ["rsqrt.ss"]], "Repeated">;
defm : Intrinsics<"sse2.", [["min.sd"], ["max.sd"], ["cmp.sd"], ["cvtsd2ss"]]>;
defm : BothLengths<"fma.", "fma.", [["vfmaddsub.ps", "VFMADDSUB213PS"], ["vfmaddsub.pd", "VFMADDSUB213PD"]],
                   long_end = ".256">;

foreach rounding = ["", "t"] in {
  foreach pair = [["sse.", "ss"], ["sse2.", "sd"]] in {
    defvar name = "cvt" # rounding # pair[1] # "2si";
    defm : Intrinsics<pair[0], [[name, !toupper(name) # "32"], [name # "64"]]>;
  }
  foreach from = ["ps", "pd"] in {
    defvar name = "cvt" # rounding # from # "2dq";
    def : X86Intrinsic<"sse2." # name, !toupper(name)>;
    def : X86Intrinsic<"avx.cvt" # rounding # "." # from # "2dq.256", "V" # !toupper(name) # "Y">;
  }
}
def : X86Intrinsic<"sse2.cvtpd2ps", "CVTPD2PS">;
def : X86Intrinsic<"avx.cvt.pd2.ps.256", "VCVTPD2PSY">;
defm : BothLengths<"", "", [["vcvtps2ph"]], ".128", ".256">;

// Memory.
foreach move = [["avx.", "ps", "VMASKMOVPS"], ["avx.", "pd", "VMASKMOVPD"], ["avx2.", "d", "VPMASKMOVD"],
               ["avx2.", "q", "VPMASKMOVQ"]] in
  defm : BothLengths<move[0], move[0], [["maskload." # move[1], move[2]], ["maskstore." # move[1], move[2] # "_STORE"]],
                     long_end = ".256">;
defm : Intrinsics<"sse.", [["sfence"], ["ldmxcsr"], ["stmxcsr"]]>;
defm : Intrinsics<"sse2.", [["lfence"], ["mfence"], ["pause"], ["clflush"]]>;
defm : Intrinsics<"avx.", [["vzeroupper", "BARRIER"], ["vzeroall", "BARRIER"]]>;

// Tests.
foreach test = [["z", "Equal"], ["c", "Below"], ["nzc", "Above"]] in {
  defvar shape = Flag<test[1]>.Shape;
  defm : BothLengths<"sse41.", "avx.", [["ptest" # test[0], "PTEST"]], long_end = ".256", shape = shape>;
  defm : BothLengths<"avx.", "avx.", [["vtest" # test[0] # ".ps", "VTESTPS"], ["vtest" # test[0] # ".pd", "VTESTPD"]],
                     long_end = ".256", shape = shape>;
}
foreach name = ["pcmpistr", "pcmpestr"] in {
  defm : Intrinsics<"sse42.", [[name # "i128", !toupper(name) # "I"], [name # "m128", !toupper(name) # "M"]]>;
  foreach test = [["a", "Above"], ["c", "Below"], ["o", "Overflow"], ["s", "Sign"], ["z", "Equal"]] in
    def : X86Intrinsic<"sse42." # name # "i" # test[0] # "128", !toupper(name) # "I", Flag<test[1]>.Shape>;
}

// Ciphers, hashes and checksums.
defm : BothLengths<"aesni.", "aesni.", [["aesenc"], ["aesenclast"], ["aesdec"], ["aesdeclast"]], long_end = ".256">;
defm : BothLengths<"", "", [["pclmulqdq"]], long_end = ".256">;
defm : Intrinsics<"aesni.", [["aesimc"], ["aeskeygenassist"]]>;
defm : Intrinsics<"", [["sha1nexte"], ["sha1msg1"], ["sha1msg2"], ["sha1rnds4"], ["sha256msg1"], ["sha256msg2"],
                       ["sha256rnds2"]]>;
defm : Intrinsics<"sse42.crc32.", [["32.8", "CRC32_8"], ["32.16", "CRC32_16"], ["32.32", "CRC32_32"],
                                   ["64.64", "CRC32_64"]]>;

// General registers.
foreach size = ["32", "64"] in
  defm : Intrinsics<"bmi.", [["bextr." # size], ["bzhi." # size], ["pdep." # size], ["pext." # size]]>;
foreach size = ["16", "32", "64"] in
  defm : Intrinsics<"", [["rdrand." # size], ["rdseed." # size]], Flag<"Below">.Shape>;
defm : Intrinsics<"", [["rdtsc"], ["xgetbv"], ["rdtscp"]], "Halves">;
