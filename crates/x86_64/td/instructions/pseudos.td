// Generic instructions of this target, and pseudos that the emitter expands.

class FlagsNode<string opcode> : SDNode<opcode, SDTypeProfile<0, 2, [SDTCisSameAs<0, 1>]>>;

let Defs = [EFLAGS], InOperandList = (ins unknown:$lhs, unknown:$rhs) in {
  // The flags of `lhs - rhs`, or of an unordered comparison of floats.
  def G_COMPARE : GenericInstruction;
  // The zero flag of `lhs & rhs`.
  def G_TEST : GenericInstruction;
}
def compare : FlagsNode<"G_COMPARE">;
def test : FlagsNode<"G_TEST">;

let isReMaterializable = true in {
  // A vector register with no bit set, and one whose first `bytes` bytes have every bit set.
  def ZEROS : Pseudo<(outs VR128:$dst), (ins)>;
  def ONES : Pseudo<(outs VR128:$dst), (ins imm8:$bytes)>;
}

// A conditional move between vector registers: a branch around a copy of `bytes` bytes.
let Uses = [EFLAGS] in
  def CMOV_VECTOR : Pseudo<(outs VR128:$dst), (ins VR128:$tied, VR128:$src, condition:$cond, imm8:$bytes)>;

// A 64-bit division that uses the faster 32-bit one if `upper`, the upper bits of both operands, is zero.
let Defs = [EFLAGS], mayTrap = true in
  foreach name = ["DIV", "IDIV"] in
    def name # _SHORTCUT : Pseudo<(outs A64:$quotient, D64:$remainder), (ins A64:$dividend, D64:$upper, GR64:$divisor)>;

// The call of `__tls_get_addr`, in the exact form that linkers rewrite.
let Defs = [EFLAGS], isCall = true, hasSideEffects = true in
  def TLS_CALL : Pseudo<(outs A64:$dst), (ins unknown:$symbol, unknown:$resolver, unknown:$clobbers)>;

let hasSideEffects = true in {
  // Keeps the compiler from moving accesses across it, which is all that a weak fence needs.
  def BARRIER : Pseudo<(outs), (ins)>;
  // Reads or writes the stack pointer.
  let IsVariant = true, OperandBits = 64 in
    def MOV_STACK : Inst<0x89, "mov{q} $rm, $reg", (outs GR64:$rm), (ins GR64:$reg)>;
}
