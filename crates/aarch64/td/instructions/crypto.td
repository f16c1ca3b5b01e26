// Checksums, ciphers and hashes.

foreach row = [Row<"crc32", 0x1AC04000>, Row<"crc32c", 0x1AC05000>] in
  foreach log = 0...3 in {
    defvar name = row.Mnemonic # NthText<["b", "h", "w", "x"], log>.S;
    defvar w = !if(!eq(log, 3), Double, Word);
    def !toupper(name) : Inst<!or(row.Word, w.Sf, !shl(log, 10)), name # " $Rd, $Rn, $Rm", (outs GPR32:$Rd),
                              (ins GPR32:$Rn, w.Reg:$Rm)>;
  }

class Crypto<string name, int word, RegisterClass result, list<RegisterClass> inputs, bit accumulates>
    : Neon<name, word, NthText<["", "$Rn", "$Rn, $Rm", "$Rn, $Rm, $Ra"], !size(inputs)>.S, result,
           !dag(ins, inputs, !foreach(index, !range(inputs), NthText<["Rn", "Rm", "Ra"], index>.S)), accumulates>;

def AESE : Crypto<"AESE", 0x4E284800, V16B, [V16B], true>;
def AESD : Crypto<"AESD", 0x4E285800, V16B, [V16B], true>;
def AESMC : Crypto<"AESMC", 0x4E286800, V16B, [V16B], false>;
def AESIMC : Crypto<"AESIMC", 0x4E287800, V16B, [V16B], false>;
def PMULL_1D : Crypto<"PMULL", 0x0EE0E000, V1Q, [V1D, V1D], false>;
def PMULL_2D : Crypto<"PMULL2", 0x4EE0E000, V1Q, [V2D, V2D], false>;

def SHA1C : Crypto<"SHA1C", 0x5E000000, FPR128, [FPR32, V4S], true>;
def SHA1P : Crypto<"SHA1P", 0x5E001000, FPR128, [FPR32, V4S], true>;
def SHA1M : Crypto<"SHA1M", 0x5E002000, FPR128, [FPR32, V4S], true>;
def SHA1H : Crypto<"SHA1H", 0x5E280800, FPR32, [FPR32], false>;
def SHA1SU0 : Crypto<"SHA1SU0", 0x5E003000, V4S, [V4S, V4S], true>;
def SHA1SU1 : Crypto<"SHA1SU1", 0x5E281800, V4S, [V4S], true>;

def SHA256H : Crypto<"SHA256H", 0x5E004000, FPR128, [FPR128, V4S], true>;
def SHA256H2 : Crypto<"SHA256H2", 0x5E005000, FPR128, [FPR128, V4S], true>;
def SHA256SU0 : Crypto<"SHA256SU0", 0x5E282800, V4S, [V4S], true>;
def SHA256SU1 : Crypto<"SHA256SU1", 0x5E006000, V4S, [V4S, V4S], true>;

def SHA512H : Crypto<"SHA512H", 0xCE608000, FPR128, [FPR128, V2D], true>;
def SHA512H2 : Crypto<"SHA512H2", 0xCE608400, FPR128, [FPR128, V2D], true>;
def SHA512SU0 : Crypto<"SHA512SU0", 0xCEC08000, V2D, [V2D], true>;
def SHA512SU1 : Crypto<"SHA512SU1", 0xCE608800, V2D, [V2D, V2D], true>;

def RAX1 : Crypto<"RAX1", 0xCE608C00, V2D, [V2D, V2D], false>;
def EOR3 : Crypto<"EOR3", 0xCE000000, V16B, [V16B, V16B, V16B], false>;
def BCAX : Crypto<"BCAX", 0xCE200000, V16B, [V16B, V16B, V16B], false>;
def XAR : Neon<"XAR", 0xCE800000, "$Rn, $Rm, #$amount", V2D, (ins V2D:$Rn, V2D:$Rm, Unsigned<10, 6>:$amount)>;
