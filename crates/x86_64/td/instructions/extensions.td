// The vector extensions that only their intrinsics reach.

// SSE4a. The two immediates of `extrq` and `insertq` are left out, since a register can hold them.
let Foldable = false in {
  def EXTRQ : Inst<0x660F79, "extrq $reg, $rm", (outs VR128:$reg), (ins VR128:$tied, VR128:$rm)>;
  def INSERTQ : Inst<0xF20F79, "insertq $reg, $rm", (outs VR128:$reg), (ins VR128:$tied, VR128:$rm)>;
  def MOVNTSS : Store<0xF30F2B, "movntss $rm, $reg", mem32, (ins VR128:$reg)>;
  def MOVNTSD : Store<0xF20F2B, "movntsd $rm, $reg", mem64, (ins VR128:$reg)>;
}

// The result replaces the first of three inputs.
multiclass AvxTernary<int opcode, string mnemonic, list<VectorLength> lengths = VectorLengths, bit imm = false> {
  foreach l = lengths in let VexBits = l.Bits in
    defm NAME#l.Suffix : RegOrMem<opcode, mnemonic # " $reg, $vvvv, $rm" # Trailing<imm>.Text, (outs l.Regs:$reg),
                                  (ins l.Regs:$tied, l.Regs:$vvvv), l.Regs, l.Mem, Trailing<imm>.Operands>;
}

// Dot products with other signs than VNNI's, and their saturating forms.
defvar OtherDots = ["bss", "bsu", "buu", "wsu", "wus", "wuu"];
foreach row = !range(OtherDots) in
  foreach saturates = [0, 1] in {
    defvar name = !strconcat("vpdp", OtherDots[row], !if(saturates, "ds", "d"));
    defvar opcode = [0xF20F3850, 0xF30F3850, 0x0F3850, 0xF30F38D2, 0x660F38D2, 0x0F38D2][row];
    defm !toupper(name) : AvxTernary<!add(opcode, saturates), name>;
  }

// SHA-512, SM3 and SM4.
let VexBits = 256, Foldable = false in {
  def VSHA512MSG1 : Inst<0xF20F38CC, "vsha512msg1 $reg, $rm", (outs VR256:$reg), (ins VR256:$tied, VR128:$rm)>;
  def VSHA512MSG2 : Inst<0xF20F38CD, "vsha512msg2 $reg, $rm", (outs VR256:$reg), (ins VR256:$tied, VR256:$rm)>;
  def VSHA512RNDS2 : Inst<0xF20F38CB, "vsha512rnds2 $reg, $vvvv, $rm", (outs VR256:$reg),
                          (ins VR256:$tied, VR256:$vvvv, VR128:$rm)>;
}
defm VSM3MSG1 : AvxTernary<0x0F38DA, "vsm3msg1", [!head(VectorLengths)]>;
defm VSM3MSG2 : AvxTernary<0x660F38DA, "vsm3msg2", [!head(VectorLengths)]>;
defm VSM3RNDS2 : AvxTernary<0x660F3ADE, "vsm3rnds2", [!head(VectorLengths)], true>;
defm VSM4KEY4 : AvxPacked<0xF30F38DA, "vsm4key4">;
defm VSM4RNDS4 : AvxPacked<0xF20F38DA, "vsm4rnds4">;

// Conversions from 16-bit floats in memory: of one, of the even ones, or of the odd ones.
defvar ShortFloatLoads = ["vbcstnebf162ps", "vbcstnesh2ps", "vcvtneebf162ps", "vcvtneeph2ps", "vcvtneobf162ps",
                          "vcvtneoph2ps"];
foreach l = VectorLengths in let VexBits = l.Bits in {
  foreach row = !range(ShortFloatLoads) in {
    defvar name = Nth<ShortFloatLoads, row>.Text;
    defvar opcode = [0xF30F38B1, 0x660F38B1, 0xF30F38B0, 0x660F38B0, 0xF20F38B0, 0x0F38B0][row];
    def !toupper(name)#l.Suffix : Inst<opcode, name # " $reg, $rm", (outs l.Regs:$reg),
                                       (ins !if(!lt(row, 2), mem16, l.Mem):$rm)>;
  }
  let NeedsVexWord = true in
    defm VCVTNEPS2BF16#l.Suffix
        : VectorUnary<0xF30F3872, !if(!eq(l.Bits, 128), "vcvtneps2bf16{x}", "vcvtneps2bf16{y}"), VR128, l.Regs, l.Mem>;
}

// AVX512-BF16.
defm VCVTNE2PS2BF16 : EvexBinary<0xF20F3872, "vcvtne2ps2bf16", 32>;
defm VCVTNEPS2BF16 : EvexConvert<0xF30F3872, "vcvtneps2bf16", 32, 32, 16>;
defm VDPBF16PS : EvexTernary<0xF30F3852, "vdpbf16ps", 32>;

// It writes an even mask register and the next.
foreach lane = [32, 64] in
  foreach size = EvexSizes in {
    defvar name = !if(!eq(lane, 32), "vp2intersectd", "vp2intersectq");
    defm !toupper(name)#Evex<size>.Suffix : EvexForm<0xF20F3868, name # " $reg, $vvvv, $rm", lane, size,
                                                     (outs OnlyK2:$reg, OnlyK3:$second), (ins Held<size>.Regs:$vvvv),
                                                     size, false>;
  }
