// System instructions that intrinsics reach, with the registers that they read and write.

// An instruction whose operands are all fixed.
class Fixed<int opcode, int modrm, string mnemonic, dag outputs, dag inputs = (ins)>
    : Inst<opcode, mnemonic, outputs, inputs> {
  let ModRM = modrm;
  let hasSideEffects = true;
}

defvar RegisterPair = (ins D32:$high, A32:$low);

def RDPMC : Fixed<0x0F33, -1, "rdpmc", (outs A32:$low, D32:$high), (ins C32:$index)>;
def XSETBV : Fixed<0x0F01, 0xD1, "xsetbv", (outs), !con((ins C32:$index), RegisterPair)>;
def RDPKRU : Fixed<0x0F01, 0xEE, "rdpkru", (outs A32:$rights, D32:$high), (ins C32:$zero)>;
def WRPKRU : Fixed<0x0F01, 0xEF, "wrpkru", (outs), (ins A32:$rights, C32:$zero, D32:$high)>;
def MWAIT : Fixed<0x0F01, 0xC9, "mwait", (outs), (ins C32:$extensions, A32:$hints)>;
def MONITOR : Fixed<0x0F01, 0xC8, "monitor", (outs), (ins A64:$address, C32:$extensions, D32:$hints)>;
def MONITORX : Fixed<0x0F01, 0xFA, "monitorx", (outs), (ins A64:$address, C32:$extensions, D32:$hints)>;
def MWAITX : Fixed<0x0F01, 0xFB, "mwaitx", (outs), (ins C32:$extensions, A32:$hints, B32:$clocks)>;
def CLZERO : Fixed<0x0F01, 0xFC, "clzero", (outs), (ins A64:$address)>;
def RDPRU : Fixed<0x0F01, 0xFD, "rdpru", (outs A32:$low, D32:$high), (ins C32:$index)>;
def WBNOINVD : Effect<0xF30F09, "wbnoinvd">;
def XSUSLDTRK : Effect<0xF20F01, "xsusldtrk", 0xE8>;
def XRESLDTRK : Effect<0xF20F01, "xresldtrk", 0xE9>;
def SETSSBSY : Effect<0xF30F01, "setssbsy", 0xE8>;
def CLUI : Effect<0xF30F01, "clui", 0xEE>;
def STUI : Effect<0xF30F01, "stui", 0xEF>;
let Defs = [EFLAGS] in {
  def SAVEPREVSSP : Effect<0xF30F01, "saveprevssp", 0xEA>;
  def TESTUI : Effect<0xF30F01, "testui", 0xED>;
  def RSTORSSP : MemoryEffect<0xF30F01, 5, "rstorssp">;
  def CLRSSBSY : MemoryEffect<0xF30FAE, 6, "clrssbsy">;
}
def XEND : Effect<0x0F01, "xend", 0xD5>;
let Defs = [EFLAGS] in def XTEST : Effect<0x0F01, "xtest", 0xD6>;
def SERIALIZE : Effect<0x0F01, "serialize", 0xE8>;
def WBINVD : Effect<0x0F09, "wbinvd">;

def CLWB : MemoryEffect<0x660FAE, 6, "clwb">;
def CLFLUSHOPT : MemoryEffect<0x660FAE, 7, "clflushopt">;
def CLDEMOTE : MemoryEffect<0x0F1C, 0, "cldemote">;

foreach size = [32, 64] in let OperandBits = size in {
  defvar suffix = !if(!eq(size, 64), "64", "");
  def FXSAVE#suffix : MemoryEffect<0x0FAE, 0, "fxsave" # suffix>;
  def FXRSTOR#suffix : MemoryEffect<0x0FAE, 1, "fxrstor" # suffix>;
  foreach row = !range(6) in let Digit = !if(!lt(row, 3), !add(row, 4), row), hasSideEffects = true in {
    defvar name = !strconcat(Nth<["xsave", "xrstor", "xsaveopt", "xrstors", "xsavec", "xsaves"], row>.Text, suffix);
    def !toupper(name) : Inst<!if(!lt(row, 3), 0x0FAE, 0x0FC7), name # " $rm", (outs),
                              !con((ins anymem:$rm), RegisterPair)>;
  }
}

let Foldable = false, hasSideEffects = true in {
  foreach w = LongWidths in let OperandBits = w.Bits in {
    foreach segment = [0, 1] in {
      defvar name = ["fsbase", "gsbase"][segment];
      let Digit = segment in
        def RD#!toupper(name)#w.Bits : Inst<0xF30FAE, "rd" # name # w.Suffix # " $rm", (outs w.Regs:$rm)>;
      let Digit = !add(segment, 2) in
        def WR#!toupper(name)#w.Bits : Inst<0xF30FAE, "wr" # name # w.Suffix # " $rm", (outs), (ins w.Regs:$rm)>;
    }
    defvar suffix = !if(!eq(w.Bits, 32), "d", "q");
    // Without a shadow stack it leaves the register as it is.
    let Digit = 1 in
      def RDSSP#w.Bits : Inst<0xF30F1E, "rdssp" # suffix # " $rm", (outs w.Regs:$rm), (ins w.Regs:$tied)>;
    let Digit = 5 in def INCSSP#w.Bits : Inst<0xF30FAE, "incssp" # suffix # " $rm", (outs), (ins w.Regs:$rm)>;
    def MOVDIRI#w.Bits : Store<0x0F38F9, "movdiri $rm, $reg", w.Mem, (ins w.Regs:$reg)>;
    def WRSS#w.Bits : Inst<0x0F38F6, "wrss" # suffix # " $rm, $reg", (outs), (ins w.Regs:$reg, w.Mem:$rm)>;
    def WRUSS#w.Bits : Inst<0x660F38F5, "wruss" # suffix # " $rm, $reg", (outs), (ins w.Regs:$reg, w.Mem:$rm)>;
    let Digit = 4 in
      defm PTWRITE#w.Bits : RegOrMem<0xF30FAE, "ptwrite" # w.Suffix # " $rm", (outs), (ins), w.Regs, w.Mem>;
    foreach row = !range(4) in {
      defvar name = Nth<["aadd", "aand", "aor", "axor"], row>.Text;
      defvar opcode = [0x0F38FC, 0x660F38FC, 0xF20F38FC, 0xF30F38FC][row];
      def !toupper(name)#w.Bits : Update<opcode, name # w.Suffix # " $rm, $reg", w.Mem, (ins w.Regs:$reg)>;
    }
  }
  let Digit = 6 in {
    def UMONITOR : Inst<0xF30FAE, "umonitor $rm", (outs), (ins GR64:$rm)>;
    def SENDUIPI : Inst<0xF30FC7, "senduipi $rm", (outs), (ins GR64:$rm)>;
  }
  def INVPCID : Inst<0x660F3882, "invpcid $reg, $rm", (outs), (ins GR64:$reg, mem128:$rm)>;
  // These copy 64 bytes to the address in $reg.
  def MOVDIR64B : Inst<0x660F38F8, "movdir64b $reg, $rm", (outs), (ins GR64:$reg, mem512:$rm)>;
  let Defs = [EFLAGS] in {
    def ENQCMD : Inst<0xF20F38F8, "enqcmd $reg, $rm", (outs), (ins GR64:$reg, mem512:$rm)>;
    def ENQCMDS : Inst<0xF30F38F8, "enqcmds $reg, $rm", (outs), (ins GR64:$reg, mem512:$rm)>;
  }
  defm MASKMOVDQU : WithVex<0x660FF7, "maskmovdqu $reg, $rm", (outs), (ins VR128:$reg, VR128:$rm, DI64:$address)>;
  let Digit = 7 in def RDPID : Inst<0xF30FC7, "rdpid $rm", (outs GR64:$rm)>;
  let ModRM = 0xF8 in def XABORT : Inst<0xC6, "xabort $imm", (outs), (ins imm8:$imm)>;
  let Digit = 6, Defs = [EFLAGS] in {
    def TPAUSE : Inst<0x660FAE, "tpause $rm", (outs), !con((ins GR32:$rm), RegisterPair)>;
    def UMWAIT : Inst<0xF20FAE, "umwait $rm", (outs), !con((ins GR32:$rm), RegisterPair)>;
  }
}

let hasSideEffects = true in {
  // Gives -1 when the transaction starts, and its status when it is aborted.
  def START_TRANSACTION : Pseudo<(outs A32:$status), (ins)>;
  // These go by way of the stack.
  let Uses = [RSP], Defs = [RSP] in def READ_FLAGS : Pseudo<(outs GR64:$dst), (ins)>;
  let Uses = [RSP], Defs = [RSP, EFLAGS] in def WRITE_FLAGS : Pseudo<(outs), (ins GR64:$src)>;
}
