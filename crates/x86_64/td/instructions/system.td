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
  }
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
