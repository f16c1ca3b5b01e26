// The shapes of AVX-512 instructions. NAMEZ has 512 bits, and NAMEZ128 and NAMEZ256 are shorter under the same EVEX
// prefix.
//
// The allocator does not know the mask registers. A mask is a value in a general register, which the emitter moves
// through `k1`.

class Evex<int size> {
  string Suffix = !if(!eq(size, 512), "Z", "Z" # size);
}

// Where so many bits of a vector can be.
class Held<int size> {
  RegisterClass Regs = !cast<RegisterClass>("VR" # !if(!lt(size, 128), 128, size));
  Memory Mem = !cast<Memory>("mem" # size);
}

class Nth<list<string> texts, int index> { string Text = texts[index]; }

defvar EvexSizes = [128, 256, 512];

class Doubled<dag operands> {
  dag Value = !foreach(it, operands, !subst(VR256, VR512, !subst(mem256, mem512, it)));
}

// The 512-bit form of a 256-bit instruction. `lane` is 64 where the prefix has the W bit.
class Zmm<Inst base, int lane>
    : Inst<base.Opcode, base.AsmString, Doubled<base.OutOperandList>.Value, Doubled<base.InOperandList>.Value> {
  let VexBits = 512;
  let IsEvex = true;
  let OperandBits = lane;
  let Digit = base.Digit;
  let Meaning = base.Meaning;
  let Commutes = base.Commutes;
  let Foldable = base.Foldable;
  let Permits = base.Permits;
  let mayLoad = base.mayLoad;
  let mayStore = base.mayStore;
  let mayRaiseFPException = base.mayRaiseFPException;
}

multiclass Zmms<int lane, list<string> names> {
  foreach name = names in
    foreach form = ["", "m"] in
      if !exists<Inst>("V" # name # "Y" # form) then
        def NAME#name#"Z"#form : Zmm<!cast<Inst>("V" # name # "Y" # form), lane>;
}

// The instruction with two more inputs: a mask, and a `Control` of src/machine that says whether to use the mask and
// how to round. Lanes that are masked off keep what a first, tied input has.
class Controlled<Inst base>
    : Inst<base.Opcode, base.AsmString, base.OutOperandList,
           !con(!if(!or(!empty(base.OutOperandList), Has<base.InOperandList, "tied">.Value), (ins),
                    !if(!isa<Vector>(!getdagarg<DAGOperand>(!con(base.OutOperandList, (outs GR8)), 0)),
                        (ins VR512:$tied), (ins))),
                base.InOperandList, (ins GR64:$mask, imm8:$control))> {
  let VexBits = base.VexBits;
  let IsEvex = true;
  let IsVariant = true;
  let OperandBits = base.OperandBits;
  let DisplacementUnit = base.DisplacementUnit;
  let mayLoad = base.mayLoad;
  let mayStore = base.mayStore;
  let mayRaiseFPException = base.mayRaiseFPException;
}

// Gives each of these instructions a form whose name ends in `k`, whatever the `defm` is called.
multiclass WithControl<list<string> names> {
  foreach plain = names in
    if !not(!exists<Inst>(plain # "k")) then
      def !substr(!strconcat(NAME, plain, "k"), !size(NAME)) : Controlled<!cast<Inst>(plain)>;
}

// `before` has the inputs that come before $rm, which has `source` bits.
multiclass EvexForm<int opcode, string assembly, int lane, int size, dag outputs, dag before, int source, bit imm> {
  let VexBits = size, IsEvex = true, OperandBits = !if(!eq(lane, 64), 64, 32) in
    defm "" : RegOrMem<opcode, assembly # Trailing<imm>.Text, outputs, before, Held<source>.Regs, Held<source>.Mem,
                       Trailing<imm>.Operands>;
}

multiclass EvexUnary<int opcode, string mnemonic, int lane, bit imm = false, list<int> sizes = EvexSizes> {
  foreach size = sizes in
    defm Evex<size>.Suffix
        : EvexForm<opcode, mnemonic # " $reg, $rm", lane, size, (outs Held<size>.Regs:$reg), (ins), size, imm>;
}

multiclass EvexBinary<int opcode, string mnemonic, int lane, bit imm = false, list<int> sizes = EvexSizes> {
  foreach size = sizes in
    defm Evex<size>.Suffix : EvexForm<opcode, mnemonic # " $reg, $vvvv, $rm", lane, size, (outs Held<size>.Regs:$reg),
                                      (ins Held<size>.Regs:$vvvv), size, imm>;
}

// The result replaces the first of three inputs.
multiclass EvexTernary<int opcode, string mnemonic, int lane, bit imm = false> {
  foreach size = EvexSizes in
    defm Evex<size>.Suffix : EvexForm<opcode, mnemonic # " $reg, $vvvv, $rm", lane, size, (outs Held<size>.Regs:$reg),
                                      (ins Held<size>.Regs:$tied, Held<size>.Regs:$vvvv), size, imm>;
}

// Gives a bit for each pair of lanes.
multiclass EvexTest<int opcode, string mnemonic, int lane, bit imm = false> {
  foreach size = EvexSizes in
    defm Evex<size>.Suffix : EvexForm<opcode, mnemonic # " $reg, $vvvv, $rm", lane, size, (outs MaskBits:$reg),
                                      (ins Held<size>.Regs:$vvvv), size, imm>;
}

// Every lane moves by an immediate.
multiclass EvexShift<int opcode, int digit, string mnemonic, int lane> {
  foreach size = EvexSizes in let Digit = digit in
    defm Evex<size>.Suffix
        : EvexForm<opcode, mnemonic # " $vvvv, $rm", lane, size, (outs Held<size>.Regs:$vvvv), (ins), size, true>;
}

// Changes lanes of `from` bits to lanes of `to` bits. The wider ones fill the vector.
multiclass EvexConvert<int opcode, string mnemonic, int lane, int from, int to, list<int> sizes = EvexSizes> {
  foreach size = sizes in {
    defvar count = !div(size, !if(!gt(from, to), from, to));
    defvar suffix = !cond(!or(!le(from, to), !eq(size, 512)): "", !eq(size, 128): "{x}", true: "{y}");
    defm Evex<size>.Suffix : EvexForm<opcode, mnemonic # suffix # " $reg, $rm", lane, size,
                                      (outs Held<!mul(count, to)>.Regs:$reg), (ins), !mul(count, from), false>;
  }
}

// Writes `part` bits of a vector of `size` bits to $rm.
multiclass EvexOut<int opcode, string mnemonic, int lane, int size, int part, string meaning = "", bit imm = false> {
  defvar assembly = mnemonic # " $rm, $reg" # Trailing<imm>.Text;
  defvar inputs = !con((ins Held<size>.Regs:$reg), Trailing<imm>.Operands);
  let VexBits = size, IsEvex = true, OperandBits = !if(!eq(lane, 64), 64, 32), Foldable = false in {
    let Meaning = meaning in def NAME#Evex<size>.Suffix : Inst<opcode, assembly, (outs Held<part>.Regs:$rm), inputs>;
    def NAME#_STORE#Evex<size>.Suffix : Store<opcode, assembly, Held<part>.Mem, inputs>;
  }
}

// Works on the first lane.
multiclass EvexScalar<int opcode, string mnemonic, int lane, bit imm = false, dag outputs = (outs VR128:$reg),
                      dag before = (ins VR128:$vvvv)> {
  defm Z : EvexForm<opcode, mnemonic # " $reg, $vvvv, $rm", lane, 128, outputs, before, lane, imm>;
}
