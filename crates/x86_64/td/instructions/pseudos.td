// Generic instructions of this target, and pseudos that the emitter expands.

class FlagsNode<string opcode> : SDNode<opcode, SDTypeProfile<0, 2, [SDTCisSameAs<0, 1>]>>;

let Defs = [EFLAGS], InOperandList = (ins unknown:$lhs, unknown:$rhs) in {
  // The flags of `lhs - rhs`, or of an unordered comparison of floats.
  def G_COMPARE : GenericInstruction { let Meaning = "a.is_float ? comparing_floats(a, b) : subtracting(a, b)"; }
  // The zero flag of `lhs & rhs`.
  def G_TEST : GenericInstruction { let Meaning = "ZF = a & b == 0"; }
}
def compare : FlagsNode<"G_COMPARE">;
def test : FlagsNode<"G_TEST">;

let isReMaterializable = true in {
  // A vector register with no bit set, and one whose first `bytes` bytes have every bit set.
  def ZEROS : Pseudo<(outs VR128:$dst), (ins)> { let Meaning = "r = 0"; }
  def ONES : Pseudo<(outs VR128:$dst), (ins imm8:$bytes)>;
}

// A conditional move between vector registers: a branch around a copy of `bytes` bytes.
let Uses = [EFLAGS], Meaning = "r = holds(c) ? b : a; r = d > 16 ? r : concat(low(r, 128), undefined(128))" in
  def CMOV_VECTOR : Pseudo<(outs VR256:$dst), (ins VR256:$tied, VR256:$src, condition:$cond, imm8:$bytes)>;

// A 64-bit division that uses the faster 32-bit one if `upper`, the upper bits of both operands, is zero.
class Shortcut<string sign, string fault>
    : Pseudo<(outs A64:$quotient, D64:$remainder), (ins A64:$dividend, D64:$upper, GR64:$divisor)> {
  let Defs = [EFLAGS];
  let mayTrap = true;
  let Meaning = "r = " # sign # "div(a, c); r2 = " # sign # "rem(a, c); " #
                "fault = " # fault # " || low(b, 32) == 0 && (a | c) >> 32 != 0";
}
def DIV_SHORTCUT : Shortcut<"u", "c == 0">;
def IDIV_SHORTCUT : Shortcut<"s", "cannot_divide(a, c)">;

// The call of `__tls_get_addr`, in the exact form that linkers rewrite.
let Defs = [EFLAGS], isCall = true, hasSideEffects = true in
  def TLS_CALL : Pseudo<(outs A64:$dst), (ins unknown:$symbol, unknown:$resolver, unknown:$clobbers)>;

let isCall = true, hasSideEffects = true in def RETURN_TO_HANDLER : Pseudo<(outs), (ins C64:$stack)>;

let hasSideEffects = true in {
  // Keeps the compiler from moving accesses across it, which is all that a weak fence needs.
  def BARRIER : Pseudo<(outs), (ins)>;
  // Reads or writes the stack pointer.
  let IsVariant = true, OperandBits = 64 in
    def MOV_STACK : Inst<0x89, "mov{q} $rm, $reg", (outs GR64:$rm), (ins GR64:$reg)>;
}
