// The shapes of SSE and AVX instructions. NAME is the SSE form, VNAME its VEX form with the same operands, and
// VNAMEY the 256-bit form. Patterns choose NAME, and a function that has AVX gets VNAME in its place.

class Trailing<bit has_immediate> {
  string Text = !if(has_immediate, ", $imm", "");
  dag Operands = !if(has_immediate, (ins imm8:$imm), (ins));
}

multiclass AvxBinary<int opcode, string mnemonic, int size, DAGOperand source, Memory memory, bit imm = false> {
  defvar regs = !if(!eq(size, 256), VR256, VR128);
  let VexBits = size in
    defm "" : RegOrMem<opcode, mnemonic # " $reg, $vvvv, $rm" # Trailing<imm>.Text, (outs regs:$reg), (ins regs:$vvvv),
                       source, memory, Trailing<imm>.Operands>;
}

multiclass VectorUnary<int opcode, string mnemonic, RegisterClass result, RegisterClass source, Memory memory,
                    bit imm = false> {
  defm "" : RegOrMem<opcode, mnemonic # " $reg, $rm" # Trailing<imm>.Text, (outs result:$reg), (ins), source, memory,
                     Trailing<imm>.Operands>;
}

multiclass SseBinary<int opcode, string mnemonic, RegisterClass source = VR128, Memory memory = mem128,
                     bit imm = false> {
  defm "" : RegOrMem<opcode, mnemonic # " $reg, $rm" # Trailing<imm>.Text, (outs VR128:$reg), (ins VR128:$tied), source,
                     memory, Trailing<imm>.Operands>;
}

// Two inputs, in 128 bits only.
multiclass Scalar<int opcode, string mnemonic, Memory memory, bit imm = false, RegisterClass source = VR128> {
  defm NAME : SseBinary<opcode, mnemonic, source, memory, imm>;
  defm V#NAME : AvxBinary<opcode, "v" # mnemonic, 128, source, memory, imm>;
}

multiclass Packed<int opcode, string mnemonic, bit imm = false> {
  defm NAME : Scalar<opcode, mnemonic, mem128, imm>;
  defm V#NAME#Y : AvxBinary<opcode, "v" # mnemonic, 256, VR256, mem256, imm>;
}

// `formula` gives a lane of `size` bits from those of the two inputs.
multiclass Lanewise<int opcode, string mnemonic, int size, string formula> {
  let Meaning = EachLane<size, formula>.M in defm NAME : Packed<opcode, mnemonic>;
}

multiclass Commuting<int opcode, string mnemonic, int size = 0, string formula = ""> {
  let Commutes = true in defm NAME : Lanewise<opcode, mnemonic, size, formula>;
}

// One input, in 128 bits only.
multiclass ScalarUnary<int opcode, string mnemonic, Memory memory, RegisterClass result = VR128,
                       RegisterClass source = VR128, bit imm = false> {
  defm NAME : VectorUnary<opcode, mnemonic, result, source, memory, imm>;
  let VexBits = 128 in defm V#NAME : VectorUnary<opcode, "v" # mnemonic, result, source, memory, imm>;
}

multiclass PackedUnary<int opcode, string mnemonic, bit imm = false> {
  defm NAME : ScalarUnary<opcode, mnemonic, mem128, imm = imm>;
  let VexBits = 256 in defm V#NAME#Y : VectorUnary<opcode, "v" # mnemonic, VR256, VR256, mem256, imm>;
}

// Its lanes grow, so the 128-bit form reads only `size` bits.
multiclass Widening<int opcode, string mnemonic, int size> {
  defm NAME : ScalarUnary<opcode, mnemonic, !cast<Memory>("mem" # size)>;
  let VexBits = 256 in
    defm V#NAME#Y : VectorUnary<opcode, "v" # mnemonic, VR256, VR128, !cast<Memory>("mem" # !mul(size, 2))>;
}

// Its lanes shrink. Both VEX forms give 128 bits, so AT&T syntax needs a suffix to tell the memory forms apart.
multiclass Narrowing<int opcode, string mnemonic> {
  defm NAME : VectorUnary<opcode, mnemonic, VR128, VR128, mem128>;
  let VexBits = 128 in defm V#NAME : VectorUnary<opcode, "v" # mnemonic # "{x}", VR128, VR128, mem128>;
  let VexBits = 256 in defm V#NAME#Y : VectorUnary<opcode, "v" # mnemonic # "{y}", VR128, VR256, mem256>;
}

// An instruction that differs under VEX only by the `v`.
multiclass WithVex<int opcode, string assembly, dag outputs, dag inputs> {
  def NAME : Inst<opcode, assembly, outputs, inputs>;
  let VexBits = 128 in def V#NAME : Inst<opcode, "v" # assembly, outputs, inputs>;
}

multiclass VectorStore<int opcode, string mnemonic, Memory memory, bit imm = false> {
  defvar assembly = mnemonic # " $rm, $reg" # Trailing<imm>.Text;
  defvar inputs = !con((ins VR128:$reg), Trailing<imm>.Operands);
  def NAME : Store<opcode, assembly, memory, inputs>;
  let VexBits = 128 in def V#NAME : Store<opcode, "v" # assembly, memory, inputs>;
}

multiclass PackedStore<int opcode, string mnemonic> {
  defm NAME : VectorStore<opcode, mnemonic, mem128>;
  let VexBits = 256 in def V#NAME#Y : Store<opcode, "v" # mnemonic # " $rm, $reg", mem256, (ins VR256:$reg)>;
}

// Instructions that only AVX has.
multiclass AvxPacked<int opcode, string mnemonic, bit imm = false> {
  defm NAME : AvxBinary<opcode, mnemonic, 128, VR128, mem128, imm>;
  defm NAME#Y : AvxBinary<opcode, mnemonic, 256, VR256, mem256, imm>;
}

multiclass AvxUnary<int opcode, string mnemonic, bit imm = false> {
  let VexBits = 128 in defm NAME : VectorUnary<opcode, mnemonic, VR128, VR128, mem128, imm>;
  let VexBits = 256 in defm NAME#Y : VectorUnary<opcode, mnemonic, VR256, VR256, mem256, imm>;
}
