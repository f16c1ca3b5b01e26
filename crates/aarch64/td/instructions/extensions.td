// The extensions that only their intrinsics and inline assembly use.

// Complex numbers.
foreach a = FloatVectors in {
  foreach turn = 0...1 in {
    defvar degrees = !add(90, !mul(turn, 180));
    def FCADD#degrees#_#a.Name : Neon<"FCADD", !or(0x2E00E400, a.Word, !shl(turn, 12)), "$Rn, $Rm, #" # degrees, a.Reg,
                                      (ins a.Reg:$Rn, a.Reg:$Rm)>, MayRaise, Optional;
  }
  foreach turn = 0...3 in {
    defvar degrees = !mul(turn, 90);
    def FCMLA#degrees#_#a.Name : Neon<"FCMLA", !or(0x2E00C400, a.Word, !shl(turn, 11)), "$Rn, $Rm, #" # degrees, a.Reg,
                                      (ins a.Reg:$Rn, a.Reg:$Rm), true>, MayRaise, Optional;
  }
}

// Rounding to what fits an integer of 32 or 64 bits, and JavaScript's conversion.
foreach row = [Row<"frint32z", 0x0E21E800>, Row<"frint32x", 0x2E21E800>, Row<"frint64z", 0x0E21F800>,
               Row<"frint64x", 0x2E21F800>] in
  foreach a = [A2S, A4S, A2D] in def row.Name#_#a.Name : FloatOneInput<row, a>, Optional;
foreach row = [Row<"frint32z", 0x1E284000>, Row<"frint32x", 0x1E28C000>, Row<"frint64z", 0x1E294000>,
               Row<"frint64x", 0x1E29C000>] in
  foreach a = [AS, AD] in
    def row.Name#_#a.Name : Neon<row.Name, !or(row.Word, !shl(!sub(a.Log, 2), 22)), "$Rn", a.Reg, (ins a.Reg:$Rn)>,
                            MayRaise, Optional;
def FJCVTZS : Neon<"FJCVTZS", 0x1E7E0000, "$Rn", GPR32, (ins FPR64:$Rn)>, SetsFlags, MayRaise, Optional;

// Products of 16-bit floats, added to single precision.
foreach row = [Row<"fmlal", 0x0E20EC00>, Row<"fmlsl", 0x0EA0EC00>, Row<"fmlal2", 0x2E20CC00>,
               Row<"fmlsl2", 0x2EA0CC00>] in {
  def row.Name#_4H : Crypto<row.Name, row.Word, V2S, [V2H, V2H], true>, MayRaise, Optional;
  def row.Name#_8H : Crypto<row.Name, !or(row.Word, A8H.Q), V4S, [V4H, V4H], true>, MayRaise, Optional;
}
def BFDOT_4H : Crypto<"BFDOT", 0x2E40FC00, V2S, [V4H, V4H], true>, Optional;
def BFDOT_8H : Crypto<"BFDOT", 0x6E40FC00, V4S, [V8H, V8H], true>, Optional;
foreach row = [Row<"bfmlalb", 0x2EC0FC00>, Row<"bfmlalt", 0x6EC0FC00>, Row<"bfmmla", 0x6E40EC00>] in
  def row.Name : Crypto<row.Name, row.Word, V4S, [V8H, V8H], true>, MayRaise, Optional;

// The SM3 hash and the SM4 cipher.
def SM3SS1 : Crypto<"SM3SS1", 0xCE400000, V4S, [V4S, V4S, V4S], false>, Optional;
def SM3PARTW1 : Crypto<"SM3PARTW1", 0xCE60C000, V4S, [V4S, V4S], true>, Optional;
def SM3PARTW2 : Crypto<"SM3PARTW2", 0xCE60C400, V4S, [V4S, V4S], true>, Optional;
foreach row = [Row<"sm3tt1a", 0xCE408000>, Row<"sm3tt1b", 0xCE408400>, Row<"sm3tt2a", 0xCE408800>,
               Row<"sm3tt2b", 0xCE408C00>] in
  def row.Name : Neon<row.Name, row.Word, "$Rn, $Rm.s[$lane]", V4S, (ins V4S:$Rn, VBare:$Rm, Unsigned<12, 2>:$lane),
                      true>, Optional;
def SM4E : Crypto<"SM4E", 0xCEC08400, V4S, [V4S], true>, Optional;
def SM4EKEY : Crypto<"SM4EKEY", 0xCE60C800, V4S, [V4S, V4S], false>, Optional;
