// The shapes of AVX-512 instructions. NAMEZ has 512 bits, and NAMEZ128 and NAMEZ256 are shorter under the same EVEX
// prefix.

class Evex<int size> {
  string Suffix = !if(!eq(size, 512), "Z", "Z" # size);
}

// Where so many bits of a vector can be.
class Held<int size> {
  RegisterClass Regs = !cast<RegisterClass>("VR" # !if(!lt(size, 128), 128, size));
  Memory Mem = !cast<Memory>("mem" # size);
}

defvar EvexSizes = [128, 256, 512];

class Doubled<dag operands> {
  dag Value = !foreach(it, operands, !subst(VR256, VR512, !subst(mem256, mem512, it)));
}

// A VEX instruction under an EVEX prefix. `lane` is 64 where that has the W bit.
class UnderEvex<Inst base, int lane, int size = base.VexBits, dag outputs = base.OutOperandList,
                dag inputs = base.InOperandList> : Inst<base.Opcode, base.AsmString, outputs, inputs> {
  let VexBits = size;
  let IsEvex = true;
  let OperandBits = lane;
  let Digit = base.Digit;
  let Meaning = base.Meaning;
  let Commutes = base.Commutes;
  let Foldable = base.Foldable;
  let Permits = base.Permits;
  let Defs = base.Defs;
  let mayLoad = base.mayLoad;
  let mayStore = base.mayStore;
  let mayRaiseFPException = base.mayRaiseFPException;
}

// The 512-bit form of a 256-bit instruction.
class Zmm<Inst base, int lane>
    : UnderEvex<base, lane, 512, Doubled<base.OutOperandList>.Value, Doubled<base.InOperandList>.Value>;

// The EVEX forms of VNAME, which has 128 bits, and of VNAMEY.
multiclass AllSizes<int lane, list<string> names> {
  foreach name = names in
    foreach form = ["", "m"] in {
      if !exists<Inst>("V" # name # form) then
        def NAME#name#"Z128"#form : UnderEvex<!cast<Inst>("V" # name # form), lane>;
      if !exists<Inst>("V" # name # "Y" # form) then {
        def NAME#name#"Z256"#form : UnderEvex<!cast<Inst>("V" # name # "Y" # form), lane>;
        def NAME#name#"Z"#form : Zmm<!cast<Inst>("V" # name # "Y" # form), lane>;
      }
    }
}

// The EVEX form of VNAME, which has no other size.
multiclass OneSize<int lane, list<string> names> {
  foreach name = names in
    foreach form = ["", "m"] in
      if !exists<Inst>("V" # name # form) then
        def NAME#name#"Z"#form : UnderEvex<!cast<Inst>("V" # name # form), lane>;
}

// The instruction with two more inputs: a mask, and a `Control` of src/machine that says whether to use the mask and
// how to round. Lanes that are masked off keep what a first, tied input has.
class Controlled<Inst base>
    : Inst<base.Opcode, base.AsmString, base.OutOperandList,
           !con(!if(!or(!empty(base.OutOperandList), Has<base.InOperandList, "tied">.Value), (ins),
                    !if(!isa<Vector>(!getdagarg<DAGOperand>(!con(base.OutOperandList, (outs GR8)), 0)),
                        (ins VR512:$tied), (ins))),
                base.InOperandList, (ins KR:$mask, imm8:$control))> {
  let VexBits = base.VexBits;
  let IsEvex = true;
  let IsVariant = true;
  let OperandBits = base.OperandBits;
  let DisplacementUnit = base.DisplacementUnit;
  let Digit = base.Digit;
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

// The same for each size of instructions whose masks have a bit for each lane of `lane` bits, so that a select of their
// result can become a mask.
multiclass Maskable<int lane, list<string> stems> {
  foreach stem = stems in
    foreach size = EvexSizes in {
      defvar plain = "V" # stem # Evex<size>.Suffix;
      if !exists<Inst>(plain) then let MaskLane = lane in defm "" : WithControl<[plain]>;
    }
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
    defm Evex<size>.Suffix : EvexForm<opcode, mnemonic # " $reg, $vvvv, $rm", lane, size, (outs KR:$reg),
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
    defvar result = (outs Held<!mul(count, to)>.Regs:$reg);
    defvar source = Held<!mul(count, from)>;
    // Not every assembler takes the suffix beside a register.
    let VexBits = size, IsEvex = true, OperandBits = !if(!eq(lane, 64), 64, 32) in {
      def NAME#Evex<size>.Suffix : Inst<opcode, mnemonic # " $reg, $rm", result, (ins source.Regs:$rm)>;
      def NAME#Evex<size>.Suffix#m : Inst<opcode, mnemonic # suffix # " $reg, $rm", result, (ins source.Mem:$rm)>;
    }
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
