// SSE and AVX: moves, float arithmetic, conversions and float shuffles.

multiclass VectorMove<int load, int store, string mnemonic, bit is_aligned> {
  let NeedsAlignment = is_aligned in {
    let Meaning = "r = a" in defm NAME : PackedUnary<load, mnemonic>;
    let Meaning = "r = b" in defm NAME#_STORE : PackedStore<store, mnemonic>;
  }
}

let Foldable = false in {
  defm MOVUPS : VectorMove<0x0F10, 0x0F11, "movups", false>;
  defm MOVUPD : VectorMove<0x660F10, 0x660F11, "movupd", false>;
  defm MOVAPS : VectorMove<0x0F28, 0x0F29, "movaps", true>;
  defm MOVAPD : VectorMove<0x660F28, 0x660F29, "movapd", true>;
  defm MOVDQA : VectorMove<0x660F6F, 0x660F7F, "movdqa", true>;
  defm MOVDQU : VectorMove<0xF30F6F, 0xF30F7F, "movdqu", false>;
}
let Permits = "ordering == NOT_ATOMIC && align >= size >> 3" in {
  let Meaning = "r = b" in {
    defm MOVNTPS : PackedStore<0x0F2B, "movntps">;
    defm MOVNTPD : PackedStore<0x660F2B, "movntpd">;
    defm MOVNTDQ : PackedStore<0x660FE7, "movntdq">;
  }
  let Meaning = "r = a" in {
    defm MOVNTDQA : WithVex<0x660F382A, "movntdqa $reg, $rm", (outs VR128:$reg), (ins mem128:$rm)>;
    let VexBits = 256 in def VMOVNTDQAY : Inst<0x660F382A, "vmovntdqa $reg, $rm", (outs VR256:$reg), (ins mem256:$rm)>;
  }
}
defm LDDQU : WithVex<0xF20FF0, "lddqu $reg, $rm", (outs VR128:$reg), (ins mem128:$rm)>;
let VexBits = 256 in def VLDDQUY : Inst<0xF20FF0, "vlddqu $reg, $rm", (outs VR256:$reg), (ins mem256:$rm)>;

// Replaces part of a register by a part of $rm.
multiclass Merge<int opcode, string mnemonic, DAGOperand source> {
  let Foldable = false in {
    def NAME : Inst<opcode, mnemonic # " $reg, $rm", (outs VR128:$reg), (ins VR128:$tied, source:$rm)>;
    let VexBits = 128 in
      def V#NAME : Inst<opcode, "v" # mnemonic # " $reg, $vvvv, $rm", (outs VR128:$reg), (ins VR128:$vvvv, source:$rm)>;
  }
}

defm MOVSS : Merge<0xF30F10, "movss", VR128>;
defm MOVSD : Merge<0xF20F10, "movsd", VR128>;
defm MOVHLPS : Merge<0x0F12, "movhlps", VR128>;
defm MOVLHPS : Merge<0x0F16, "movlhps", VR128>;
defm MOVLPS : Merge<0x0F12, "movlps", mem64>;
defm MOVHPS : Merge<0x0F16, "movhps", mem64>;
defm MOVLPD : Merge<0x660F12, "movlpd", mem64>;
defm MOVHPD : Merge<0x660F16, "movhpd", mem64>;
let Meaning = "r = a" in {
  defm MOVSS_LOAD : WithVex<0xF30F10, "movss $reg, $rm", (outs VR128:$reg), (ins mem32:$rm)>;
  defm MOVSD_LOAD : WithVex<0xF20F10, "movsd $reg, $rm", (outs VR128:$reg), (ins mem64:$rm)>;
}
let Meaning = "r = low(b, a.bits)" in {
  defm MOVSS_STORE : VectorStore<0xF30F11, "movss", mem32>;
  defm MOVSD_STORE : VectorStore<0xF20F11, "movsd", mem64>;
  defm MOVLPS_STORE : VectorStore<0x0F13, "movlps", mem64>;
}
defm MOVHPS_STORE : VectorStore<0x0F17, "movhps", mem64>;

// Loads from the constant pool.
let IsVariant = true, isReMaterializable = true, mayLoad = false in {
  defm MOVSS_CONST : WithVex<0xF30F10, "movss $reg, $rm", (outs VR128:$reg), (ins mem32:$rm)>;
  defm MOVSD_CONST : WithVex<0xF20F10, "movsd $reg, $rm", (outs VR128:$reg), (ins mem64:$rm)>;
  defm MOVAPS_CONST : WithVex<0x0F28, "movaps $reg, $rm", (outs VR128:$reg), (ins mem128:$rm)>;
  let VexBits = 256 in def VMOVAPS_CONSTY : Inst<0x0F28, "vmovaps $reg, $rm", (outs VR256:$reg), (ins mem256:$rm)>;
}

// Between the banks. Each clears the rest of a vector register that it writes.
let Meaning = "r = a" in defm MOVD : ScalarUnary<0x660F6E, "movd", mem32, VR128, GR32>;
let Meaning = "r = low(a, 32)" in
  defm MOVD_OUT : WithVex<0x660F7E, "movd $rm, $reg", (outs GR32:$rm), (ins VR128:$reg)>;
defm MOVD_STORE : VectorStore<0x660F7E, "movd", mem32>;
let OperandBits = 64 in {
  let Meaning = "r = a" in
    defm MOVQ_IN : WithVex<0x660F6E, "movq $reg, $rm", (outs VR128:$reg), (ins GR64:$rm)>;
  let Meaning = "r = low(a, 64)" in
    defm MOVQ_OUT : WithVex<0x660F7E, "movq $rm, $reg", (outs GR64:$rm), (ins VR128:$reg)>;
}
defm MOVQ : ScalarUnary<0xF30F7E, "movq", mem64>;
defm MOVQ_STORE : VectorStore<0x660FD6, "movq", mem64>;

multiclass SignMask<int opcode, string mnemonic> {
  defm NAME : WithVex<opcode, mnemonic # " $reg, $rm", (outs GR32:$reg), (ins VR128:$rm)>;
  let VexBits = 256 in def V#NAME#Y : Inst<opcode, "v" # mnemonic # " $reg, $rm", (outs GR32:$reg), (ins VR256:$rm)>;
}

defm MOVMSKPS : SignMask<0x0F50, "movmskps">;
defm MOVMSKPD : SignMask<0x660F50, "movmskpd">;
defm PMOVMSKB : SignMask<0x660FD7, "pmovmskb">;

// The prefix picks packed or scalar, single or double.
multiclass FloatPacked<int opcode, string mnemonic, string formula = "", bit imm = false> {
  let Meaning = EachLane<32, formula>.M in defm NAME#PS : Packed<!add(0x0F00, opcode), mnemonic # "ps", imm>;
  let Meaning = EachLane<64, formula>.M in defm NAME#PD : Packed<!add(0x660F00, opcode), mnemonic # "pd", imm>;
}

multiclass FloatScalar<int opcode, string mnemonic, string formula, bit imm = false> {
  let Meaning = FirstLane<32, formula>.M in defm NAME#SS : Scalar<!add(0xF30F00, opcode), mnemonic # "ss", mem32, imm>;
  let Meaning = FirstLane<64, formula>.M in defm NAME#SD : Scalar<!add(0xF20F00, opcode), mnemonic # "sd", mem64, imm>;
}

multiclass FloatBinary<int opcode, string mnemonic, string formula, bit imm = false>
    : FloatPacked<opcode, mnemonic, formula, imm>, FloatScalar<opcode, mnemonic, formula, imm>;

let mayRaiseFPException = true in {
  let Commutes = true in {
    defm ADD : FloatBinary<0x58, "add", "fadd(a, b)">;
    defm MUL : FloatBinary<0x59, "mul", "fmul(a, b)">;
  }
  defm SUB : FloatBinary<0x5C, "sub", "fsub(a, b)">;
  defm MIN : FloatBinary<0x5D, "min", "fless(a, b) ? a : b">;
  defm DIV : FloatBinary<0x5E, "div", "fdiv(a, b)">;
  defm MAX : FloatBinary<0x5F, "max", "fless(b, a) ? a : b">;
  let Accepts = "below(c, 8)" in defm CMP : FloatBinary<0xC2, "cmp", "mask(float_test(a, b, c), width(a))", true>;
  defm SQRT : FloatScalar<0x51, "sqrt", "fsqrt(b)">;
  let Meaning = EachLane<32, "fsqrt(a)", "a">.M in defm SQRTPS : PackedUnary<0x0F51, "sqrtps">;
  let Meaning = EachLane<64, "fsqrt(a)", "a">.M in defm SQRTPD : PackedUnary<0x660F51, "sqrtpd">;
  defm ADDSUBPS : Packed<0xF20FD0, "addsubps">;
  defm ADDSUBPD : Packed<0x660FD0, "addsubpd">;
  defm HADDPS : Packed<0xF20F7C, "haddps">;
  defm HADDPD : Packed<0x660F7C, "haddpd">;
  defm HSUBPS : Packed<0xF20F7D, "hsubps">;
  defm HSUBPD : Packed<0x660F7D, "hsubpd">;
  let Meaning = EachLane<32, "rounded(a, b)", "a">.M in defm ROUNDPS : PackedUnary<0x660F3A08, "roundps", true>;
  let Meaning = EachLane<64, "rounded(a, b)", "a">.M in defm ROUNDPD : PackedUnary<0x660F3A09, "roundpd", true>;
  let Meaning = FirstLane<32, "rounded(b, c)">.M in defm ROUNDSS : Scalar<0x660F3A0A, "roundss", mem32, true>;
  let Meaning = FirstLane<64, "rounded(b, c)">.M in defm ROUNDSD : Scalar<0x660F3A0B, "roundsd", mem64, true>;
  defm DPPS : Packed<0x660F3A40, "dpps", true>;
  defm DPPD : Scalar<0x660F3A41, "dppd", mem128, true>;
}

let Commutes = true in {
  let Meaning = "r = a & b" in defm AND : FloatPacked<0x54, "and">;
  let Meaning = "r = a | b" in defm OR : FloatPacked<0x56, "or">;
  let Meaning = "r = a ^ b" in defm XOR : FloatPacked<0x57, "xor">;
}
let Meaning = "r = !a & b" in defm ANDN : FloatPacked<0x55, "andn">;
defm UNPCKL : FloatPacked<0x14, "unpckl">;
defm UNPCKH : FloatPacked<0x15, "unpckh">;
defm SHUF : FloatPacked<0xC6, "shuf", imm = true>;
defm RSQRTPS : PackedUnary<0x0F52, "rsqrtps">;
defm RCPPS : PackedUnary<0x0F53, "rcpps">;
defm RSQRTSS : Scalar<0xF30F52, "rsqrtss", mem32>;
defm RCPSS : Scalar<0xF30F53, "rcpss", mem32>;
defm MOVSLDUP : PackedUnary<0xF30F12, "movsldup">;
defm MOVSHDUP : PackedUnary<0xF30F16, "movshdup">;
defm MOVDDUP : ScalarUnary<0xF20F12, "movddup", mem64>;
defm BLENDPS : Packed<0x660F3A0C, "blendps", true>;
defm BLENDPD : Packed<0x660F3A0D, "blendpd", true>;
let Foldable = false in defm INSERTPS : Scalar<0x660F3A21, "insertps", mem32, true>;

multiclass FlagCompare<int opcode, string mnemonic, Memory memory> {
  let Defs = [EFLAGS] in {
    defm NAME : RegOrMem<opcode, mnemonic # " $reg, $rm", (outs), (ins VR128:$reg), VR128, memory>;
    let VexBits = 128 in
      defm V#NAME : RegOrMem<opcode, "v" # mnemonic # " $reg, $rm", (outs), (ins VR128:$reg), VR128, memory>;
  }
}

let mayRaiseFPException = true in {
  let Meaning = "comparing_floats(low(a, 32), low(b, 32)); OF = 0; SF = 0" in
    defm UCOMISS : FlagCompare<0x0F2E, "ucomiss", mem32>;
  let Meaning = "comparing_floats(low(a, 64), low(b, 64)); OF = 0; SF = 0" in
    defm UCOMISD : FlagCompare<0x660F2E, "ucomisd", mem64>;
  defm COMISS : FlagCompare<0x0F2F, "comiss", mem32>;
  defm COMISD : FlagCompare<0x660F2F, "comisd", mem64>;
}
defm PTEST : FlagCompare<0x660F3817, "ptest", mem128>;
let VexBits = 256, Defs = [EFLAGS] in
  defm VPTESTY : RegOrMem<0x660F3817, "vptest $reg, $rm", (outs), (ins VR256:$reg), VR256, mem256>;

foreach w = LongWidths in let OperandBits = w.Bits, mayRaiseFPException = true in {
  let Meaning = "r = merge(from_signed(b, 32), a)" in
    defm CVTSI2SS#w.Bits : Scalar<0xF30F2A, "cvtsi2ss" # w.Suffix, w.Mem, false, w.Regs>;
  let Meaning = "r = merge(from_signed(b, 64), a)" in
    defm CVTSI2SD#w.Bits : Scalar<0xF20F2A, "cvtsi2sd" # w.Suffix, w.Mem, false, w.Regs>;
  let Meaning = "r = to_integer(low(a, 32), TO_ZERO, r.bits)" in
    defm CVTTSS2SI#w.Bits : ScalarUnary<0xF30F2C, "cvttss2si" # w.Suffix, mem32, w.Regs>;
  let Meaning = "r = to_integer(low(a, 64), TO_ZERO, r.bits)" in
    defm CVTTSD2SI#w.Bits : ScalarUnary<0xF20F2C, "cvttsd2si" # w.Suffix, mem64, w.Regs>;
  let Meaning = "r = to_integer(low(a, 32), NEAREST, r.bits)" in
    defm CVTSS2SI#w.Bits : ScalarUnary<0xF30F2D, "cvtss2si" # w.Suffix, mem32, w.Regs>;
  let Meaning = "r = to_integer(low(a, 64), NEAREST, r.bits)" in
    defm CVTSD2SI#w.Bits : ScalarUnary<0xF20F2D, "cvtsd2si" # w.Suffix, mem64, w.Regs>;
}
let mayRaiseFPException = true in {
  let Meaning = "r = merge(fconvert(low(b, 32), 64), a)" in defm CVTSS2SD : Scalar<0xF30F5A, "cvtss2sd", mem32>;
  let Meaning = "r = merge(fconvert(low(b, 64), 32), a)" in defm CVTSD2SS : Scalar<0xF20F5A, "cvtsd2ss", mem64>;
  let Meaning = "r = each(32, a, from_signed(a, 32))" in defm CVTDQ2PS : PackedUnary<0x0F5B, "cvtdq2ps">;
  defm CVTPS2DQ : PackedUnary<0x660F5B, "cvtps2dq">;
  let Meaning = "r = each(32, a, to_integer(a, TO_ZERO, 32))" in defm CVTTPS2DQ : PackedUnary<0xF30F5B, "cvttps2dq">;
  let Meaning = "r = lanes(r.bits / 64, fconvert(lane(a, 32, i), 64))" in
    defm CVTPS2PD : Widening<0x0F5A, "cvtps2pd", 64>;
  let Meaning = "r = lanes(r.bits / 64, from_signed(lane(a, 32, i), 64))" in
    defm CVTDQ2PD : Widening<0xF30FE6, "cvtdq2pd", 64>;
  let Meaning = "r = each(64, a, fconvert(a, 32))" in defm CVTPD2PS : Narrowing<0x660F5A, "cvtpd2ps">;
  defm CVTPD2DQ : Narrowing<0xF20FE6, "cvtpd2dq">;
  let Meaning = "r = each(64, a, to_integer(a, TO_ZERO, 32))" in defm CVTTPD2DQ : Narrowing<0x660FE6, "cvttpd2dq">;
}

// Takes each lane from $rm where the mask's lane has its top bit set.
multiclass VariableBlend<int opcode, int vex_opcode, string mnemonic> {
  defvar assembly = "v" # mnemonic # " $reg, $vvvv, $rm, $is4";
  defm NAME : RegOrMem<opcode, mnemonic # " $reg, $rm, $mask", (outs VR128:$reg), (ins VR128:$tied), VR128, mem128,
                       (ins X0:$mask)>;
  let VexBits = 128 in
    defm V#NAME : RegOrMem<vex_opcode, assembly, (outs VR128:$reg), (ins VR128:$vvvv), VR128, mem128, (ins VR128:$is4)>;
  let VexBits = 256 in
    defm V#NAME#Y : RegOrMem<vex_opcode, assembly, (outs VR256:$reg), (ins VR256:$vvvv), VR256, mem256,
                             (ins VR256:$is4)>;
}

defm PBLENDVB : VariableBlend<0x660F3810, 0x660F3A4C, "pblendvb">;
defm BLENDVPS : VariableBlend<0x660F3814, 0x660F3A4A, "blendvps">;
defm BLENDVPD : VariableBlend<0x660F3815, 0x660F3A4B, "blendvpd">;
