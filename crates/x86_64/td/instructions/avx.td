// What AVX, AVX2, FMA and F16C add beyond wider forms of SSE. `OperandBits = 64` sets the VEX prefix's W bit.

multiclass Broadcast<int opcode, string mnemonic, Memory memory> {
  let VexBits = 128 in defm NAME : VectorUnary<opcode, mnemonic, VR128, VR128, memory>;
  let VexBits = 256 in defm NAME#Y : VectorUnary<opcode, mnemonic, VR256, VR128, memory>;
}

defm VPBROADCASTB : Broadcast<0x660F3878, "vpbroadcastb", mem8>;
defm VPBROADCASTW : Broadcast<0x660F3879, "vpbroadcastw", mem16>;
defm VPBROADCASTD : Broadcast<0x660F3858, "vpbroadcastd", mem32>;
defm VPBROADCASTQ : Broadcast<0x660F3859, "vpbroadcastq", mem64>;
defm VBROADCASTSS : Broadcast<0x660F3818, "vbroadcastss", mem32>;

let VexBits = 256 in {
  defm VBROADCASTSDY : VectorUnary<0x660F3819, "vbroadcastsd", VR256, VR128, mem64>;
  def VBROADCASTF128 : Inst<0x660F381A, "vbroadcastf128 $reg, $rm", (outs VR256:$reg), (ins mem128:$rm)>;
  def VBROADCASTI128 : Inst<0x660F385A, "vbroadcasti128 $reg, $rm", (outs VR256:$reg), (ins mem128:$rm)>;
  defm VMOVDDUPY : VectorUnary<0xF20F12, "vmovddup", VR256, VR256, mem256>;
  let OperandBits = 64 in {
    defm VPERMQ : VectorUnary<0x660F3A00, "vpermq", VR256, VR256, mem256, true>;
    defm VPERMPD : VectorUnary<0x660F3A01, "vpermpd", VR256, VR256, mem256, true>;
  }
}

// Writes 128 bits or fewer to $rm.
multiclass AvxExtract<int opcode, string mnemonic, int size, Memory memory> {
  defvar inputs = (ins !if(!eq(size, 256), VR256, VR128):$reg, imm8:$imm);
  let VexBits = size in {
    def NAME : Inst<opcode, mnemonic # " $rm, $reg, $imm", (outs VR128:$rm), inputs>;
    def NAME#_STORE : Store<opcode, mnemonic # " $rm, $reg, $imm", memory, inputs>;
  }
}

defm VEXTRACTF128 : AvxExtract<0x660F3A19, "vextractf128", 256, mem128>;
defm VEXTRACTI128 : AvxExtract<0x660F3A39, "vextracti128", 256, mem128>;
let Meaning = "r = insert(a, b, c & 1)" in
  defm VINSERTF128 : AvxBinary<0x660F3A18, "vinsertf128", 256, VR128, mem128, true>;
defm VINSERTI128 : AvxBinary<0x660F3A38, "vinserti128", 256, VR128, mem128, true>;
defm VPERM2F128 : AvxBinary<0x660F3A06, "vperm2f128", 256, VR256, mem256, true>;
defm VPERM2I128 : AvxBinary<0x660F3A46, "vperm2i128", 256, VR256, mem256, true>;
defm VPERMD : AvxBinary<0x660F3836, "vpermd", 256, VR256, mem256>;
defm VPERMPS : AvxBinary<0x660F3816, "vpermps", 256, VR256, mem256>;
defm VPERMILPS : AvxPacked<0x660F380C, "vpermilps">;
defm VPERMILPD : AvxPacked<0x660F380D, "vpermilpd">;
defm VPERMILPSi : AvxUnary<0x660F3A04, "vpermilps", true>;
defm VPERMILPDi : AvxUnary<0x660F3A05, "vpermilpd", true>;
defm VPBLENDD : AvxPacked<0x660F3A02, "vpblendd", true>;
defm VPSRLVD : AvxPacked<0x660F3845, "vpsrlvd">;
defm VPSRAVD : AvxPacked<0x660F3846, "vpsravd">;
defm VPSLLVD : AvxPacked<0x660F3847, "vpsllvd">;
let OperandBits = 64 in {
  defm VPSRLVQ : AvxPacked<0x660F3845, "vpsrlvq">;
  defm VPSLLVQ : AvxPacked<0x660F3847, "vpsllvq">;
}

let mayRaiseFPException = true in {
  let VexBits = 128 in defm VCVTPH2PS : VectorUnary<0x660F3813, "vcvtph2ps", VR128, VR128, mem64>;
  let VexBits = 256 in defm VCVTPH2PSY : VectorUnary<0x660F3813, "vcvtph2ps", VR256, VR128, mem128>;
  defm VCVTPS2PH : AvxExtract<0x660F3A1D, "vcvtps2ph", 128, mem64>;
  defm VCVTPS2PHY : AvxExtract<0x660F3A1D, "vcvtps2ph", 256, mem128>;
}

class VectorLength<int size, string suffix> {
  int Bits = size;
  string Suffix = suffix;
  RegisterClass Regs = !cast<RegisterClass>("VR" # size);
  Memory Mem = !cast<Memory>("mem" # size);
}

defvar VectorLengths = [VectorLength<128, "">, VectorLength<256, "Y">];

multiclass MaskedMove<int load, string mnemonic> {
  foreach l = VectorLengths in let VexBits = l.Bits in {
    def NAME#l.Suffix : Inst<load, mnemonic # " $reg, $vvvv, $rm", (outs l.Regs:$reg), (ins l.Mem:$rm, l.Regs:$vvvv)>;
    def NAME#_STORE#l.Suffix : Store<!add(load, 2), mnemonic # " $rm, $vvvv, $reg", l.Mem,
                                     (ins l.Regs:$vvvv, l.Regs:$reg)>;
  }
}

defm VMASKMOVPS : MaskedMove<0x660F382C, "vmaskmovps">;
defm VMASKMOVPD : MaskedMove<0x660F382D, "vmaskmovpd">;
defm VPMASKMOVD : MaskedMove<0x660F388C, "vpmaskmovd">;
let OperandBits = 64 in defm VPMASKMOVQ : MaskedMove<0x660F388C, "vpmaskmovq">;

foreach l = VectorLengths in let VexBits = l.Bits, Defs = [EFLAGS] in {
  defm VTESTPS#l.Suffix : RegOrMem<0x660F380E, "vtestps $reg, $rm", (outs), (ins l.Regs:$reg), l.Regs, l.Mem>;
  defm VTESTPD#l.Suffix : RegOrMem<0x660F380F, "vtestpd $reg, $rm", (outs), (ins l.Regs:$reg), l.Regs, l.Mem>;
}

multiclass FusedForm<int opcode, string mnemonic, int size, RegisterClass regs, Memory memory> {
  let VexBits = size, mayRaiseFPException = true in
    defm "" : RegOrMem<opcode, mnemonic # " $reg, $vvvv, $rm", (outs regs:$reg), (ins regs:$tied, regs:$vvvv), regs,
                       memory>;
}

// The digits name the operands in the order a * b + c.
multiclass Fused<int opcode, string mnemonic, bit has_scalars = true, string function = ""> {
  foreach row = [0, 1, 2] in {
    defvar order = ["132", "213", "231"][row];
    defvar packed = !add(opcode, !mul(row, 16));
    defvar formula = !if(!empty(function), "", function # ["(a, c, b)", "(b, a, c)", "(b, c, a)"][row]);
    foreach w = LongWidths in let OperandBits = w.Bits in {
      defvar precision = !if(!eq(w.Bits, 32), "s", "d");
      foreach l = VectorLengths in let Meaning = EachLane<w.Bits, formula, "a, b, c">.M in
        defm NAME#order#P#!toupper(precision)#l.Suffix
            : FusedForm<packed, mnemonic # order # "p" # precision, l.Bits, l.Regs, l.Mem>;
      defvar first = !if(!empty(formula), "", "c = low(c, " # w.Bits # "); " # FirstLane<w.Bits, formula>.M);
      if has_scalars then let Meaning = first in
        defm NAME#order#S#!toupper(precision)
            : FusedForm<!add(packed, 1), mnemonic # order # "s" # precision, 128, VR128, w.Mem>;
    }
  }
}

defm VFMADDSUB : Fused<0x660F3896, "vfmaddsub", false>;
defm VFMSUBADD : Fused<0x660F3897, "vfmsubadd", false>;
defm VFMADD : Fused<0x660F3898, "vfmadd", function = "fma">;
defm VFMSUB : Fused<0x660F389A, "vfmsub">;
defm VFNMADD : Fused<0x660F389C, "vfnmadd">;
defm VFNMSUB : Fused<0x660F389E, "vfnmsub">;
