// The extensions that change which code is generated, or that an assembler must be told of.

def FP : SubtargetFeature<"fp-armv8">;
def NEON : SubtargetFeature<"neon", [FP]>;
def FP16 : SubtargetFeature<"fullfp16", [FP]>;
def LSE : SubtargetFeature<"lse">;
// Aligned pairs of registers are loaded and stored in one piece.
def LSE2 : SubtargetFeature<"lse2">;
def RCPC : SubtargetFeature<"rcpc">;
def CRC : SubtargetFeature<"crc">;
def AES : SubtargetFeature<"aes", [NEON]>;
def SHA2 : SubtargetFeature<"sha2", [NEON]>;
def SHA3 : SubtargetFeature<"sha3", [SHA2]>;
def CRYPTO : SubtargetFeature<"crypto", [AES, SHA2]>;
def RDM : SubtargetFeature<"rdm", [NEON]>;
def DOTPROD : SubtargetFeature<"dotprod", [NEON]>;
def I8MM : SubtargetFeature<"i8mm", [NEON]>;
def V8_1 : SubtargetFeature<"v8.1a", [LSE, CRC, RDM]>;
def V8_2 : SubtargetFeature<"v8.2a", [V8_1]>;
def V8_3 : SubtargetFeature<"v8.3a", [V8_2, RCPC]>;
def V8_4 : SubtargetFeature<"v8.4a", [V8_3, DOTPROD, LSE2]>;
def V8_5 : SubtargetFeature<"v8.5a", [V8_4]>;
def V8_6 : SubtargetFeature<"v8.6a", [V8_5, I8MM]>;
def V9_0 : SubtargetFeature<"v9a", [V8_5]>;

def TPIDR_EL1 : SubtargetFeature<"tpidr-el1">;
def TPIDR_EL2 : SubtargetFeature<"tpidr-el2">;
def TPIDR_EL3 : SubtargetFeature<"tpidr-el3">;
def TPIDRRO_EL0 : SubtargetFeature<"tpidrro-el0">;
def STRICT_ALIGN : SubtargetFeature<"strict-align">;
def FIX_835769 : SubtargetFeature<"fix-cortex-a53-835769">;
def NO_BTI_AFTER_SETJMP : SubtargetFeature<"no-bti-at-return-twice">;

// Their bits follow each other.
foreach number = 1...28 in def RESERVE_X#number : SubtargetFeature<"reserve-x" # number>;

def HasFP16 : Predicate<"s.has(feature::FP16)">;
def HasNEON : Predicate<"s.has(feature::NEON)">;
def HasRCPC : Predicate<"s.has(feature::RCPC)">;

multiclass Processors<list<SubtargetFeature> features, list<string> names> {
  foreach name = names in def : Processor<name, features>;
}

def Generic : Processor<"generic", [NEON]>;
defm ProcessorsA : Processors<[CRYPTO], [
  "apple-a7", "apple-a8", "apple-a9", "cyclone"]>;
defm ProcessorsB : Processors<[CRC, CRYPTO], [
  "cortex-a34", "cortex-a35", "cortex-a53", "cortex-a57", "cortex-a72", "cortex-a73", "exynos-m3", "kryo", "thunderx",
  "thunderxt81", "thunderxt83", "thunderxt88"]>;
defm ProcessorsC : Processors<[CRC, CRYPTO, RDM], [
  "apple-a10", "falkor"]>;
defm ProcessorsD : Processors<[V8_1, CRYPTO], [
  "thunderx2t99"]>;
defm ProcessorsE : Processors<[V8_3, CRYPTO], [
  "thunderx3t110"]>;
defm ProcessorsF : Processors<[V8_4, CRYPTO], [
  "saphira"]>;
defm ProcessorsG : Processors<[V8_2, CRYPTO, FP16], [
  "a64fx", "apple-a11", "carmel"]>;
defm ProcessorsH : Processors<[V8_3, CRYPTO, FP16], [
  "apple-a12", "apple-s4", "apple-s5"]>;
defm ProcessorsI : Processors<[V8_2, CRYPTO, FP16, DOTPROD], [
  "exynos-m4", "exynos-m5", "tsv110"]>;
defm ProcessorsJ : Processors<[V8_2, CRYPTO, FP16, DOTPROD, RCPC], [
  "cortex-a55", "cortex-a65", "cortex-a65ae", "cortex-a75", "cortex-a76", "cortex-a76ae", "cortex-a77", "cortex-a78",
  "cortex-a78ae", "cortex-a78c", "cortex-x1", "neoverse-e1", "neoverse-n1"]>;
defm ProcessorsK : Processors<[V8_2, CRYPTO, FP16, DOTPROD, RCPC, LSE2], [
  "cortex-x1c"]>;
defm ProcessorsL : Processors<[V8_3, FP16, DOTPROD], [
  "cortex-r82", "cortex-r82ae"]>;
defm ProcessorsM : Processors<[V8_4, CRYPTO, FP16, SHA3], [
  "apple-a13", "apple-a14", "apple-m1", "apple-s6", "apple-s7", "apple-s8"]>;
defm ProcessorsN : Processors<[V8_4, CRYPTO, FP16, SHA3, I8MM], [
  "ampere1", "ampere1a", "ampere1b", "ampere1c", "apple-a15", "apple-a16", "apple-a17", "apple-a18", "apple-a19",
  "apple-m2", "apple-m3", "apple-m4", "apple-m5", "apple-s9", "apple-s10", "fujitsu-monaka", "gb10", "grace",
  "neoverse-512tvb", "neoverse-v1", "olympus", "oryon-1"]>;
defm ProcessorsO : Processors<[V9_0, FP16, I8MM], [
  "c1-nano", "c1-premium", "c1-pro", "c1-ultra", "cobalt-100", "cortex-a320", "cortex-a510", "cortex-a520",
  "cortex-a520ae", "cortex-a710", "cortex-a715", "cortex-a720", "cortex-a720ae", "cortex-a725", "cortex-x2",
  "cortex-x3", "cortex-x4", "cortex-x925", "neoverse-n2", "neoverse-n3", "neoverse-v2", "neoverse-v3", "neoverse-v3ae"]>;
