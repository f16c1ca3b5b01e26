// The extensions that change which code is generated. SSE2 is part of x86-64.

def SSE3 : SubtargetFeature<"sse3">;
def SSSE3 : SubtargetFeature<"ssse3", [SSE3]>;
def SSE41 : SubtargetFeature<"sse4.1", [SSSE3]>;
def SSE42 : SubtargetFeature<"sse4.2", [SSE41]>;
def AVX : SubtargetFeature<"avx", [SSE42]>;
def AVX2 : SubtargetFeature<"avx2", [AVX]>;
def FMA : SubtargetFeature<"fma", [AVX]>;
def F16C : SubtargetFeature<"f16c", [AVX]>;
def POPCNT : SubtargetFeature<"popcnt">;
def LZCNT : SubtargetFeature<"lzcnt">;
def BMI : SubtargetFeature<"bmi">;
def BMI2 : SubtargetFeature<"bmi2">;
def CX16 : SubtargetFeature<"cx16">;
def AVX512F : SubtargetFeature<"avx512f", [AVX2, FMA, F16C]>;
def AVX512VL : SubtargetFeature<"avx512vl", [AVX512F]>;
def AVX512BW : SubtargetFeature<"avx512bw", [AVX512F]>;
def PREFER_256 : SubtargetFeature<"prefer-256-bit">;
// Vectors of 512 bits have registers. src/features.rs decides that for each function.
def ZMM : SubtargetFeature<"evex512">;
foreach name = ["cd", "dq", "ifma", "vnni", "vp2intersect", "vpopcntdq"] in
  def AVX512 # !toupper(name) : SubtargetFeature<"avx512" # name, [AVX512F]>;
foreach name = ["bf16", "bitalg", "fp16", "vbmi", "vbmi2"] in
  def AVX512 # !toupper(name) : SubtargetFeature<"avx512" # name, [AVX512BW]>;
foreach version = ["1", "2"] in
  def AVX10_ # version : SubtargetFeature<"avx10." # version, [AVX512VL, AVX512BW, AVX512CD, AVX512DQ]>;

foreach name = ["SSE3", "SSSE3", "SSE41", "SSE42", "AVX", "AVX2", "FMA", "F16C", "POPCNT", "LZCNT", "BMI", "BMI2",
                "AVX512VL"] in
  def Has#name : Predicate<"s.has(feature::" # name # ")">;

class Processors<list<SubtargetFeature> features, list<string> names> {
  list<SubtargetFeature> Features = features;
  list<string> Names = names;
}

defvar Level2 = [SSE42, POPCNT, CX16];
defvar Level3 = [AVX2, FMA, F16C, POPCNT, CX16, LZCNT, BMI, BMI2];
defvar Level4 = Level3 # [AVX512VL, AVX512BW, AVX512CD, AVX512DQ];

foreach group = [
  Processors<[], ["generic", "x86-64", "k8", "opteron", "athlon64", "athlon-fx"]>,
  Processors<[SSE3], ["k8-sse3", "opteron-sse3", "athlon64-sse3"]>,
  Processors<[SSE3, CX16], ["nocona"]>,
  Processors<[SSE3, CX16, POPCNT, LZCNT], ["amdfam10", "barcelona"]>,
  Processors<[SSSE3, CX16], ["core2", "core_2_duo_ssse3", "atom", "bonnell"]>,
  Processors<[SSSE3, CX16, POPCNT, LZCNT], ["btver1"]>,
  Processors<[SSE41, CX16], ["penryn", "core_2_duo_sse4_1"]>,
  Processors<Level2, ["x86-64-v2", "nehalem", "corei7", "westmere", "silvermont", "slm", "goldmont", "goldmont-plus",
                      "tremont", "goldmont_plus", "core_i7_sse4_2", "core_aes_pclmulqdq", "atom_sse4_2",
                      "atom_sse4_2_movbe"]>,
  Processors<[AVX, POPCNT, CX16], ["sandybridge", "corei7-avx", "core_2nd_gen_avx"]>,
  Processors<[AVX, POPCNT, CX16, LZCNT], ["bdver1"]>,
  Processors<[F16C, POPCNT, CX16], ["ivybridge", "core-avx-i", "core_3rd_gen_avx"]>,
  Processors<[F16C, POPCNT, CX16, LZCNT, BMI], ["btver2"]>,
  Processors<[F16C, FMA, POPCNT, CX16, LZCNT, BMI], ["bdver2", "bdver3"]>,
  Processors<Level3, ["x86-64-v3", "haswell", "core-avx2", "broadwell", "skylake", "alderlake", "raptorlake",
                      "meteorlake", "arrowlake", "arrowlake-s", "lunarlake", "pantherlake", "gracemont", "sierraforest",
                      "grandridge", "clearwaterforest", "bdver4", "znver1", "znver2", "znver3", "wildcatlake",
                      "arrowlake_s", "core_4th_gen_avx", "core_4th_gen_avx_tsx", "core_5th_gen_avx",
                      "core_5th_gen_avx_tsx"]>,
  Processors<Level3 # [AVX512CD], ["knl", "knm", "mic_avx512"]>,
  Processors<Level4, ["znver4", "znver5"]>,
  Processors<Level4 # [PREFER_256],
             ["x86-64-v4", "skylake-avx512", "skx", "cascadelake", "cooperlake", "cannonlake", "icelake-client",
              "icelake-server", "tigerlake", "rocketlake", "sapphirerapids", "emeraldrapids", "graniterapids",
              "graniterapids-d", "diamondrapids", "novalake", "skylake_avx512", "icelake_client", "icelake_server",
              "graniterapids_d"]>
] in
  foreach name = group.Names in
    def : Processor<name, group.Features>;
