// Generic instructions of this target, and pseudos that the emitter expands. The emitter has x16 to itself.

class FlagsNode<string opcode> : SDNode<opcode, SDTypeProfile<0, 2, [SDTCisSameAs<0, 1>]>>;

let Defs = [NZCV], InOperandList = (ins unknown:$lhs, unknown:$rhs) in {
  // The flags of `lhs - rhs`, or of a comparison of floats.
  def G_COMPARE : GenericInstruction, Means<"a.is_float ? setting(float_flags(a, b)) : subtracting(a, b)">;
  // The zero flag of `lhs & rhs`.
  def G_TEST : GenericInstruction, Means<"Z = a & b == 0">;
}
def compare : FlagsNode<"G_COMPARE">;
def test : FlagsNode<"G_TEST">;

let OutOperandList = (outs unknown:$dst), InOperandList = (ins unknown:$src) in {
  // The halves of a 128-bit vector, and a scalar in every lane.
  def G_LOW_HALF : GenericInstruction, Means<"r = low(a, 64)">;
  def G_HIGH_HALF : GenericInstruction, Means<"r = high(a, 64)">;
  def G_SPLAT : GenericInstruction, Means<"r = fill(a, r.bits)">;
}
def SDTHalf : SDTypeProfile<1, 1, [SDTCisVec<0>, SDTCisVec<1>]>;
def low_half : SDNode<"G_LOW_HALF", SDTHalf>;
def high_half : SDNode<"G_HIGH_HALF", SDTHalf>;
def splat : SDNode<"G_SPLAT", SDTypeProfile<1, 1, [SDTCisEltOfVec<1, 0>]>>;

def any_imm : Operand<i64>;

let isReMaterializable = true in {
  // Any constant, in up to four instructions.
  def MOVi32 : Pseudo<(outs GPR32:$dst), (ins any_imm:$value)>, Means<"r = a">;
  def MOVi64 : Pseudo<(outs GPR64:$dst), (ins any_imm:$value)>, Means<"r = a">;
  // A constant in the first or in each lane of 2^log bytes, by way of a general register.
  def SPLATi : Pseudo<(outs FPR128:$dst), (ins any_imm:$value, any_imm:$log, any_imm:$isVector)>;
  // The 2^log bytes of an entry of the pool.
  def LOAD_POOL : Pseudo<(outs FPR128:$dst), (ins unknown:$entry, any_imm:$log)>;
  // The address of a slot or of something near the code.
  def ADDRESS : Pseudo<(outs GPR64:$dst), (ins AddressOperand<>:$anchor)>, Means<"r = a">;
  // The entry of the global offset table that an operand's modifier names.
  def LOAD_TABLE : Pseudo<(outs GPR64:$dst), (ins unknown:$symbol)>;
}

// Clears the upper half. The peephole pass removes it where that is clear already.
def ZERO_EXTEND : Inst<0x2A0003E0, "mov $Rd, $Rm", (outs GPR32:$Rd), (ins GPR32:$Rm)>, Means<"r = a">;

// Sets the carry flag to the lowest bit of a register, or to its opposite.
let Defs = [NZCV] in {
  def SET_CARRY : Pseudo<(outs), (ins GPR32:$carry)>, Means<"C = bit(a, 0)">;
  def SET_BORROW : Pseudo<(outs), (ins GPR32:$borrow)>, Means<"C = !bit(a, 0)">;
}

// Whichever of `bsl`, `bit` and `bif` suits the registers.
def BLEND : Pseudo<(outs V16B:$dst), (ins V16B:$mask, V16B:$set, V16B:$clear)>, Means<"r = a & b | !a & c">;

// The distance from the thread pointer to a variable, in the exact form that linkers rewrite. It ends in a call.
def OnlyX0 : RegisterClass<[i64], (add X0)> { string Kind = "X"; }
let Defs = [NZCV, X30], hasSideEffects = true in
  def TLS_DESCRIPTOR : Pseudo<(outs OnlyX0:$dst), (ins unknown:$symbol, unknown:$clobbers)>;

// A return address without its signature. It overwrites the link register.
let Defs = [X30] in def STRIP_SIGNATURE : Pseudo<(outs GPR64:$dst), (ins GPR64:$src)>;

// Keeps the compiler from moving accesses across it, which is all that a fence for one thread needs.
let hasSideEffects = true in def BARRIER : Pseudo<(outs), (ins)>;

// Loops of exclusive loads and stores. They stay whole until allocation is done, since a spill would break them.
let mayLoad = true, mayStore = true, hasSideEffects = true, Defs = [NZCV] in {
  let Constraints = "@earlyclobber $old" in
    def EXCLUSIVE_COMPARE : Pseudo<(outs GPR64:$old), (ins GPR64:$expected, GPR64:$new, GPR64sp:$address)>;
  let Constraints = "@earlyclobber $low, @earlyclobber $high" in
    def EXCLUSIVE_COMPARE_PAIR : Pseudo<(outs GPR64:$low, GPR64:$high),
                                        (ins GPR64:$expectedLow, GPR64:$expectedHigh, GPR64:$newLow, GPR64:$newHigh,
                                             GPR64sp:$address)>;
  // `$operation` names the instruction that makes the new value from the old one and `$value`.
  let Constraints = "@earlyclobber $old, @earlyclobber $new" in
    def EXCLUSIVE_UPDATE : Pseudo<(outs GPR64:$old, GPR64:$new),
                                  (ins GPR64:$value, GPR64sp:$address, any_imm:$operation)>;
}
