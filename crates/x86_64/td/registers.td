// Registers. Each class holds every type of its bank, since an instruction may work on more bits than a value has.

// The widest name of a register comes first.
defvar LegacyNames = ["a", "c", "d", "b", "sp", "bp", "si", "di"];
foreach number = !range(16) in {
  defvar stem = !if(!lt(number, 8), LegacyNames[!and(number, 7)], "r" # number);
  defvar word = !if(!lt(number, 4), stem # "x", stem);
  foreach name = !if(!lt(number, 8), ["r" # word, "e" # word, word, stem # "l"],
                     [stem, stem # "d", stem # "w", stem # "b"]) in
    if !eq(name, "rsp") then
      def RSP : Register<name, number>, PartOfFrame;
    else
      def !toupper(name) : Register<name, number>;
}
foreach number = !range(32) in {
  def XMM#number : Register<"xmm" # number, !add(32, number)>;
  def YMM#number : Register<"ymm" # number, !add(32, number)>;
  def ZMM#number : Register<"zmm" # number, !add(32, number)>;
}
foreach number = !range(8) in def K#number : Register<"k" # number, !add(64, number)>;
def EFLAGS : FlagsRegister<"eflags", ["CF", "PF", "ZF", "SF", "OF"]> {
  let ZeroFlag = "ZF";
  let SignFlag = "SF";
}

defvar Integers = [i1, i8, i16, i32, i64];
defvar Integers128 = [v16i8, v8i16, v4i32, v2i64];
defvar Integers256 = [v32i8, v16i16, v8i32, v4i64];
defvar Integers512 = [v64i8, v32i16, v16i32, v8i64];
defvar Vectors128 = Integers128 # [v4f32, v2f64];
defvar Vectors256 = Integers256 # [v8f32, v4f64];
defvar Vectors512 = Integers512 # [v16f32, v8f64];
defvar InVectorRegisters = [f16, f32, f64, f80, f128] # Vectors128 # Vectors256 # Vectors512;

// Those that need no prefix come first among the caller-saved and among the callee-saved.
def GeneralValues : ValueClass<Integers, (add RAX, RCX, RDX, RSI, RDI, R8, R9, R10, R11, RBX, RBP, R14, R15, R12, R13)>;
// Only an EVEX prefix can name those from 16 on.
def VectorValues : ValueClass<InVectorRegisters, (sequence "XMM%u", 0, 31)>;
// `k0` stands for no mask.
def MaskValues : ValueClass<[m64], (sequence "K%u", 1, 7)>;

// `Kind` is a variant of `Kind` in src/tables.rs.
class General<int bytes, dag members> : RegisterClass<Integers, members> {
  string Kind = "General(" # bytes # ")";
  let ValueBits = !mul(bytes, 8);
  let ClearsRest = !ge(bytes, 4);
}

class Vector<int bytes, dag members> : RegisterClass<InVectorRegisters, members> {
  string Kind = "Vector(" # bytes # ")";
  let ValueBits = !mul(bytes, 8);
}

class Masks<dag members> : RegisterClass<[m64], members> { string Kind = "Mask"; }

def GR64 : General<8, (add RAX, RCX, RDX, RBX, RSP, RBP, RSI, RDI, (sequence "R%u", 8, 15))>;
def GR32 : General<4, (add EAX, ECX, EDX, EBX, ESP, EBP, ESI, EDI, (sequence "R%uD", 8, 15))>;
def GR16 : General<2, (add AX, CX, DX, BX, SP, BP, SI, DI, (sequence "R%uW", 8, 15))>;
def GR8 : General<1, (add AL, CL, DL, BL, SPL, BPL, SIL, DIL, (sequence "R%uB", 8, 15))>;
def VR128 : Vector<16, (sequence "XMM%u", 0, 31)>;
def VR256 : Vector<32, (sequence "YMM%u", 0, 31)>;
def VR512 : Vector<64, (sequence "ZMM%u", 0, 31)>;
def KR : Masks<(sequence "K%u", 0, 7)>;

// Fixed operands.
foreach letter = ["A", "B", "C", "D"] in {
  def letter#8 : General<1, (add !cast<Register>(letter # "L"))>;
  def letter#16 : General<2, (add !cast<Register>(letter # "X"))>;
  def letter#32 : General<4, (add !cast<Register>("E" # letter # "X"))>;
  def letter#64 : General<8, (add !cast<Register>("R" # letter # "X"))>;
}
def X0 : Vector<16, (add XMM0)>;
def DI64 : General<8, (add RDI)>;
def OnlyK2 : Masks<(add K2)>;
def OnlyK3 : Masks<(add K3)>;
