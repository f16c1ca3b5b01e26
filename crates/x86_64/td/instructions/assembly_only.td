// Instructions that the compiler never chooses, but inline assembly uses.

let Foldable = false, hasSideEffects = true in {
  // Not for 32 bits, where the one with `eax` twice would be `nop` and leave the upper half as it is.
  foreach w = [W16, W64] in let OperandBits = w.Bits in
    def XCHG#w.Bits#ar : Inst<0x90, "xchg" # w.Suffix # " $plus, $first", (outs w.Accumulator:$first, w.Regs:$plus)>;

  foreach w = Widths in let OperandBits = w.Bits in
    def CMPXCHG#w.Bits#rr : Inst<!add(0x0FB0, w.Wide), "cmpxchg" # w.Suffix # " $rm, $reg", (outs w.Regs:$rm),
                                 (ins w.Regs:$reg)>;

  foreach w = [W8, W16, W32] in let OperandBits = w.Bits in {
    defvar data = w.Accumulator;
    def IN#w.Bits#i : Inst<!add(0xE4, w.Wide), "in" # w.Suffix # " $data, $imm", (outs data:$data), (ins imm8:$imm)>;
    def IN#w.Bits#r : Inst<!add(0xEC, w.Wide), "in" # w.Suffix # " $data, $port", (outs data:$data), (ins D16:$port)>;
    def OUT#w.Bits#i : Inst<!add(0xE6, w.Wide), "out" # w.Suffix # " $imm, $data", (outs), (ins imm8:$imm, data:$data)>;
    def OUT#w.Bits#r : Inst<!add(0xEE, w.Wide), "out" # w.Suffix # " $port, $data", (outs),
                            (ins D16:$port, data:$data)>;
  }

  defm MOVLPD_STORE : VectorStore<0x660F13, "movlpd", mem64>;
  defm MOVHPD_STORE : VectorStore<0x660F17, "movhpd", mem64>;
}

def RDMSR : Effect<0x0F32, "rdmsr">;
def WRMSR : Effect<0x0F30, "wrmsr">;
def XLAT : Effect<0xD7, "xlatb">;
def ENDBR32 : Effect<0xF30F1E, "endbr32", 0xFB>;

def PREFETCH3D : MemoryEffect<0x0F0D, 0, "prefetch">;
let VexBits = 128 in {
  def VLDMXCSR : MemoryEffect<0x0FAE, 2, "vldmxcsr", mem32>;
  def VSTMXCSR : MemoryEffect<0x0FAE, 3, "vstmxcsr", mem32>;
}

// The rest of the x87 unit.
def FNOP : Effect<0xD9, "fnop", 0xD0>;
def FCOMPP : Effect<0xDE, "fcompp", 0xD9>;
def FUCOMPP : Effect<0xDA, "fucompp", 0xE9>;
def FIST16 : MemoryEffect<0xDF, 2, "fist{s}", mem16>;
def FISTTP16 : MemoryEffect<0xDF, 1, "fisttp{s}", mem16>;
def FRSTOR : MemoryEffect<0xDD, 4, "frstor">;
def FNSAVE : MemoryEffect<0xDD, 6, "fnsave">;

foreach digit = !range(8) in {
  defvar stem = ["add", "mul", "com", "comp", "sub", "subr", "div", "divr"][digit];
  def "FI"#!toupper(stem)#16 : MemoryEffect<0xDE, digit, "fi" # stem # "{s}", mem16>;
  def "FI"#!toupper(stem)#32 : MemoryEffect<0xDA, digit, "fi" # stem # "{l}", mem32>;
}

foreach digit = [2, 3] in {
  defvar stem = !if(!eq(digit, 2), "com", "comp");
  def "F"#!toupper(stem)#32 : MemoryEffect<0xD8, digit, "f" # stem # "{s}", mem32>;
  def "F"#!toupper(stem)#64 : MemoryEffect<0xDC, digit, "f" # stem # "{l}", mem64>;
  def "F"#!toupper(stem)#r : OnStack<0xD8, digit, "f" # stem # " $rm", (ins RST:$rm)>;
  def "FU"#!toupper(stem)#r : OnStack<0xDD, !add(digit, 2), "fu" # stem # " $rm", (ins RST:$rm)>;
}

def FFREE : OnStack<0xDD, 0, "ffree $rm", (ins RST:$rm)>;
def FFREEP : OnStack<0xDF, 0, "ffreep $rm", (ins RST:$rm)>;
def FSTr : OnStack<0xDD, 2, "fst $rm", (ins RST:$rm)>;
def FCOMI : OnStack<0xDB, 6, "fcomi $top, $rm">;
def FSUBRr : OnStack<0xD8, 5, "fsubr $top, $rm">;
def FDIVRr : OnStack<0xD8, 7, "fdivr $top, $rm">;
def FADD_INTO : OnStack<0xDC, 0, "fadd $rm, $top">;
def FMUL_INTO : OnStack<0xDC, 1, "fmul $rm, $top">;
def FSUBR_INTO : OnStack<0xDC, 4, "fsub{|r} $rm, $top">;
def FSUB_INTO : OnStack<0xDC, 5, "fsub{r|} $rm, $top">;
def FDIVR_INTO : OnStack<0xDC, 6, "fdiv{|r} $rm, $top">;
def FDIV_INTO : OnStack<0xDC, 7, "fdiv{r|} $rm, $top">;

foreach digit = !range(4) in {
  defvar test = ["b", "e", "be", "u"][digit];
  def FCMOV#!toupper(test) : OnStack<0xDA, digit, "fcmov" # test # " $top, $rm">;
  def FCMOVN#!toupper(test) : OnStack<0xDB, digit, "fcmovn" # test # " $top, $rm">;
}
