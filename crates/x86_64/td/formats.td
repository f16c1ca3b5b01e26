// How an instruction is described. One record gives the encoder, the printer and the inline assembler all they need.
//
// An operand's name says where it is encoded:
//   $reg    ModRM.reg               $rm     ModRM.rm: a register or memory     $vvvv  the VEX prefix
//   $plus   added to the opcode     $cond   a condition, added to the opcode   $imm   the trailing immediate
//   $is4    a register in the top of a trailing byte                           $rel   a branch's distance
// Other operands are not encoded. An input named $tied shares the register of the first output.
//
// An assembly string lists operands in Intel's order. `{a|b}` is `a` in AT&T syntax and `b` in Intel's, and `*`
// marks the operand of an indirect branch.
//
// Every instruction that a pattern builds has a `Meaning`. The inputs are `a`, `b` and so on in the order of the
// operand list, and `r` is the result, in a register or in memory.

class X86Operand<ValueType type, string kind> : Operand<type> {
  // A variant of `Kind` in src/tables.rs.
  string Kind = kind;
}

// The instruction extends a narrower immediate by its sign, so each takes a constant of any type.
class Immediate<int size> : X86Operand<iPTR, "Immediate(" # !div(size, 8) # ")"> {
  let Accepts = !if(!eq(size, 64), "", "fits_signed(imm, " # size # ") || fits_unsigned(imm, " # size # ")");
  let Meaning = "number(sext(low(imm, " # size # "), 64))";
}
foreach size = [8, 16, 32, 64] in def imm#size : Immediate<size>;
def condition : X86Operand<iPTR, "Condition"> { let Accepts = "below(imm, 16)"; }
def block : X86Operand<OtherVT, "Target">;

// `origin` is the base register, or the address of a slot or symbol. `layout` packs the scale, segment and
// displacement; see src/address.rs.
class Memory<int bytes> : X86Operand<iPTR, "Memory(" # bytes # ")"> {
  let MIOperandInfo = (ops GR64:$origin, GR64:$index, imm64:$layout);
  let Accepts = "is_layout(layout)";
  let Meaning = "effective(origin, index, layout)";
  let AccessBits = !mul(bytes, 8);
  bit AllowsAbsent = true;
}

def anymem : Memory<0>;
foreach size = [8, 16, 32, 64, 80, 128, 256, 512] in
  def mem#size : Memory<!div(size, 8)>;

// An address for each lane: the index is a vector.
foreach size = [128, 256, 512] in
  def scattered#size : Memory<0> {
    let Kind = "Scattered(" # !div(size, 8) # ")";
    let MIOperandInfo = (ops GR64:$origin, VR512:$index, imm64:$layout);
  }

class Nth<list<string> texts, int index> { string Text = texts[index]; }

class Has<dag operands, string name> {
  bit Value = !not(!empty(!filter(i, !range(!size(operands)), !eq(!getdagname(operands, i), name))));
}

class HasOperand<dag operands, DAGOperand wanted> {
  bit Value = !not(!empty(!filter(i, !range(!size(operands)), !eq(!getdagarg<DAGOperand>(operands, i), wanted))));
}

class HasMemory<dag operands> {
  bit Value = !not(!empty(!filter(i, !range(!size(operands)), !isa<Memory>(!getdagarg<DAGOperand>(operands, i)))));
}

class X86Instruction<dag outputs, dag inputs> : Instruction {
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let Constraints = !if(Has<inputs, "tied">.Value, "$tied = $" # !getdagname(!con(outputs, (outs GR8:$none)), 0), "");
  let mayLoad = HasMemory<inputs>.Value;
  // Set for a whole family, of which the forms without memory commute.
  bit Commutes = false;
  let isCommutable = !and(Commutes, !not(HasMemory<inputs>.Value));
}

// What the emitter expands into other instructions.
class Pseudo<dag outputs, dag inputs> : X86Instruction<outputs, inputs> {
  let isPseudo = true;
}

// `opcode` is written as in the manuals, with its mandatory prefix and escape bytes: 0x660F3800.
class Inst<int opcode, string assembly, dag outputs = (outs), dag inputs = (ins)> : X86Instruction<outputs, inputs> {
  int Opcode = opcode;
  let AsmString = assembly;
  // The operand size, if a prefix gives it: 0x66 for 16 and the W bit for 64.
  int OperandBits = 32;
  // Stands in ModRM.reg when there is no $reg.
  int Digit = 0;
  // The whole ModRM byte of an instruction that has no $rm, or -1.
  int ModRM = -1;
  // The vector length under a VEX or EVEX prefix, or 0 without one.
  int VexBits = 0;
  bit IsEvex = false;
  // When an EVEX instruction may stand in for the VEX one with its mnemonic and operands, to name a register from 16
  // on. A variant of `Twin` in src/tables.rs.
  string Twin = "Level4";
  // The bits of the lane that each bit of its mask stands for, if src/select/masks.rs may give it one.
  int MaskLane = 0;
  // What a one-byte displacement counts under EVEX, if that is not the size of the memory operand.
  int DisplacementUnit = 0;
  // An assembler takes the mnemonic alone for the EVEX form, and needs `{vex}` before it.
  bit NeedsVexWord = false;
  // Shorter opcodes, or 0: for an immediate that fits a signed byte, for the immediate 1, which is then left out,
  // and for the accumulator as $rm, which then needs no ModRM.
  int ByteImmediateOpcode = 0;
  int ByOneOpcode = 0;
  int AccumulatorOpcode = 0;
  // False where the memory form of the same mnemonic does something else.
  bit Foldable = true;
  // True for a copy of another instruction with other properties, which the assembler does not offer.
  bit IsVariant = false;
  // It faults unless the address is a multiple of the size.
  bit NeedsAlignment = !and(!eq(VexBits, 0), HasOperand<inputs, mem128>.Value);
  // It is atomic even if it both reads and writes, and nothing passes it.
  bit IsLocked = false;
  // Every load acquires and every store releases.
  let Permits = !cond(IsLocked: "1", !not(mayStore): "!is_update", !not(mayLoad): "!is_update && ordering != SEQ_CST",
                      true: "!is_update && ordering <= MONOTONIC") # !if(NeedsAlignment, " && align >= size >> 3", "");
}

// NAME takes a register as $rm, and NAMEm takes memory.
multiclass RegOrMem<int opcode, string assembly, dag outputs, dag before, DAGOperand register, Memory memory,
                    dag after = (ins)> {
  def "" : Inst<opcode, assembly, outputs, !con(before, (ins register:$rm), after)>;
  def m : Inst<opcode, assembly, outputs, !con(before, (ins memory:$rm), after)>;
}

class Store<int opcode, string assembly, Memory memory, dag inputs = (ins)>
    : Inst<opcode, assembly, (outs), !con((ins memory:$rm), inputs)> {
  let mayLoad = false;
  let mayStore = true;
}

// Reads and writes its memory operand.
class Update<int opcode, string assembly, Memory memory, dag inputs = (ins)> : Store<opcode, assembly, memory, inputs> {
  let mayLoad = true;
}

// An instruction that the compiler must leave where it is.
class Effect<int opcode, string assembly, int modrm = -1> : Inst<opcode, assembly> {
  let ModRM = modrm;
  let hasSideEffects = true;
}

class Width<int size, string suffix, ValueType type> {
  int Bits = size;
  // Added to the opcode of the byte form.
  int Wide = !ne(size, 8);
  string Suffix = "{" # suffix # "}";
  ValueType VT = type;
  RegisterClass Regs = !cast<RegisterClass>("GR" # size);
  RegisterClass Accumulator = !cast<RegisterClass>("A" # size);
  RegisterClass Data = !cast<RegisterClass>("D" # size);
  Memory Mem = !cast<Memory>("mem" # size);
  X86Operand Imm = !cast<X86Operand>("imm" # !if(!eq(size, 64), 32, size));
}

def W8 : Width<8, "b", i8>;
def W16 : Width<16, "w", i16>;
def W32 : Width<32, "l", i32>;
def W64 : Width<64, "q", i64>;

defvar Widths = [W8, W16, W32, W64];
defvar WordWidths = [W16, W32, W64];
defvar LongWidths = [W32, W64];
