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


// Their bits follow each other.
foreach number = 1...28 in def RESERVE_X#number : SubtargetFeature<"reserve-x" # number>;

def HasFP16 : Predicate<"s.has(feature::FP16)">;
def HasNEON : Predicate<"s.has(feature::NEON)">;
def HasRCPC : Predicate<"s.has(feature::RCPC)">;

multiclass Processors<list<SubtargetFeature> features, list<string> names> {
  foreach name = names in def : Processor<name, features>;
}

def Generic : Processor<"generic", [NEON]>;
defm ProcessorsA : Processors<[CRC, CRYPTO], ["cortex-a35", "cortex-a53", "cortex-a57", "cortex-a72", "cortex-a73"]>;
defm ProcessorsB : Processors<[V8_2, CRYPTO, FP16, DOTPROD, RCPC],
                              ["cortex-a55", "cortex-a75", "cortex-a76", "cortex-a77", "cortex-a78", "cortex-x1",
                               "neoverse-n1", "neoverse-e1"]>;
defm ProcessorsC : Processors<[V8_4, CRYPTO, FP16, SHA3], ["neoverse-v1", "apple-m1", "apple-m2", "apple-m3"]>;
defm ProcessorsD : Processors<[V9_0, FP16, I8MM],
                              ["cortex-a510", "cortex-a520", "cortex-a710", "cortex-a715", "cortex-a720", "cortex-x2",
                               "cortex-x3", "cortex-x4", "neoverse-n2", "neoverse-n3", "neoverse-v2", "neoverse-v3"]>;
