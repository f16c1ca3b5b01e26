// What kernels, boot loaders and hypervisors write in inline assembly.

def CLTS : Effect<0x0F06, "clts">;
def INVD : Effect<0x0F08, "invd">;
def RSM : Effect<0x0FAA, "rsm">;
def SWAPGS : Effect<0x0F01, "swapgs", 0xF8>;
def CLAC : Effect<0x0F01, "clac", 0xCA>;
def STAC : Effect<0x0F01, "stac", 0xCB>;
def ENCLS : Effect<0x0F01, "encls", 0xCF>;
def ENCLU : Effect<0x0F01, "enclu", 0xD7>;
def ENCLV : Effect<0x0F01, "enclv", 0xC0>;
def PCONFIG : Effect<0x0F01, "pconfig", 0xC5>;
let ModRM = 0xC0, hasSideEffects = true in def HRESET : Inst<0xF30F3AF0, "hreset $imm", (outs), (ins imm8:$imm)>;
def INVLPG : MemoryEffect<0x0F01, 7, "invlpg", mem8>;

def SYSENTER : Effect<0x0F34, "sysenter">;
def SYSEXIT32 : Effect<0x0F35, "sysexit{l}">;
def SYSRET32 : Effect<0x0F07, "sysret{l}">;
def IRET32 : Effect<0xCF, "iret{l|d}">;
def FAR_RET32 : Effect<0xCB, "{lretl|retf}">;
let OperandBits = 64 in {
  def SYSEXIT64 : Effect<0x0F35, "sysexitq">;
  def SYSRET64 : Effect<0x0F07, "sysretq">;
  def IRET64 : Effect<0xCF, "iretq">;
  def FAR_RET64 : Effect<0xCB, "{lretq|retfq}">;
}

foreach w = [W8, W16, W32] in let OperandBits = w.Bits in {
  defvar suffix = Nth<["b", "w", "{l|d}"], !div(w.Bits, 16)>.Text;
  def INS#w.Bits : Effect<!add(0x6C, w.Wide), "ins" # suffix>;
  def OUTS#w.Bits : Effect<!add(0x6E, w.Wide), "outs" # suffix>;
}

// Descriptor tables and selectors.
foreach digit = !range(4) in {
  defvar name = Nth<["sgdt", "sidt", "lgdt", "lidt"], digit>.Text;
  def !toupper(name) : MemoryEffect<0x0F01, digit, name # "{q}">;
}

multiclass ReadsWord<int opcode, int digit, string mnemonic> {
  let Digit = digit in defm "" : RegOrMem<opcode, mnemonic # " $rm", (outs), (ins), GR16, mem16>;
}

// A register gets the word in its own size.
multiclass WritesWord<int opcode, int digit, string mnemonic> {
  let Digit = digit in {
    foreach w = WordWidths in let OperandBits = w.Bits in
      def NAME#w.Bits : Inst<opcode, mnemonic # w.Suffix # " $rm", (outs w.Regs:$rm)>;
    def m : Store<opcode, mnemonic # "{w} $rm", mem16>;
  }
}

let Foldable = false, hasSideEffects = true in {
  defm SLDT : WritesWord<0x0F00, 0, "sldt">;
  defm STR : WritesWord<0x0F00, 1, "str">;
  defm SMSW : WritesWord<0x0F01, 4, "smsw">;
  defm LLDT : ReadsWord<0x0F00, 2, "lldt{w}">;
  defm LTR : ReadsWord<0x0F00, 3, "ltr{w}">;
  defm VERR : ReadsWord<0x0F00, 4, "verr">;
  defm VERW : ReadsWord<0x0F00, 5, "verw">;
  defm LMSW : ReadsWord<0x0F01, 6, "lmsw{w}">;
  foreach w = WordWidths in let OperandBits = w.Bits in {
    defm LAR#w.Bits : RegOrMem<0x0F02, "lar" # w.Suffix # " $reg, $rm", (outs w.Regs:$reg), (ins), GR16, mem16>;
    defm LSL#w.Bits : RegOrMem<0x0F03, "lsl" # w.Suffix # " $reg, $rm", (outs w.Regs:$reg), (ins), GR16, mem16>;
  }
}

// Virtual machines: Intel's, and then AMD's.
def VMCALL : Effect<0x0F01, "vmcall", 0xC1>;
def VMLAUNCH : Effect<0x0F01, "vmlaunch", 0xC2>;
def VMRESUME : Effect<0x0F01, "vmresume", 0xC3>;
def VMXOFF : Effect<0x0F01, "vmxoff", 0xC4>;
def VMFUNC : Effect<0x0F01, "vmfunc", 0xD4>;
def VMXON : MemoryEffect<0xF30FC7, 6, "vmxon", mem64>;
def VMCLEAR : MemoryEffect<0x660FC7, 6, "vmclear", mem64>;
def VMPTRLD : MemoryEffect<0x0FC7, 6, "vmptrld", mem64>;
def VMPTRST : MemoryEffect<0x0FC7, 7, "vmptrst", mem64>;
let Foldable = false, hasSideEffects = true in {
  def VMREAD : Inst<0x0F78, "vmread{q} $rm, $reg", (outs GR64:$rm), (ins GR64:$reg)>;
  def VMREADm : Store<0x0F78, "vmread{q} $rm, $reg", mem64, (ins GR64:$reg)>;
  defm VMWRITE : RegOrMem<0x0F79, "vmwrite{q} $reg, $rm", (outs), (ins GR64:$reg), GR64, mem64>;
  def INVEPT : Inst<0x660F3880, "invept $reg, $rm", (outs), (ins GR64:$reg, mem128:$rm)>;
  def INVVPID : Inst<0x660F3881, "invvpid $reg, $rm", (outs), (ins GR64:$reg, mem128:$rm)>;
}
def VMRUN : Effect<0x0F01, "vmrun", 0xD8>;
def VMMCALL : Effect<0x0F01, "vmmcall", 0xD9>;
def VMLOAD : Effect<0x0F01, "vmload", 0xDA>;
def VMSAVE : Effect<0x0F01, "vmsave", 0xDB>;
def STGI : Effect<0x0F01, "stgi", 0xDC>;
def CLGI : Effect<0x0F01, "clgi", 0xDD>;
