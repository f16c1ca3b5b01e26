// Branches, the stack, atomic operations, and the system instructions that user code can run.

let isTerminator = true, Uses = [EFLAGS], Meaning = "branch = holds(b)" in
  def JCC : Inst<0x0F80, "j$cond $rel", (outs), (ins block:$rel, condition:$cond)>;

// The emitter writes these for the target-independent pseudos.
let hasSideEffects = true in {
  def JMP : Inst<0xE9, "jmp $rel", (outs), (ins block:$rel)>;
  let isCall = true in def CALL64 : Inst<0xE8, "call{q} $rel", (outs), (ins block:$rel)>;
  let Digit = 4 in defm JMP64r : RegOrMem<0xFF, "jmp{q} *$rm", (outs), (ins), GR64, mem64>;
  let Digit = 2, isCall = true in defm CALL64r : RegOrMem<0xFF, "call{q} *$rm", (outs), (ins), GR64, mem64>;
  def RET : Inst<0xC3, "ret{q}">;
  def RETi : Inst<0xC2, "ret{q} $imm", (outs), (ins imm16:$imm)>;

  def PUSH64r : Inst<0x50, "push{q} $plus", (outs), (ins GR64:$plus)>;
  let Digit = 6 in def PUSH64m : Inst<0xFF, "push{q} $rm", (outs), (ins mem64:$rm)>;
  let ByteImmediateOpcode = 0x6A in def PUSH64i : Inst<0x68, "push{q} $imm", (outs), (ins imm32:$imm)>;
  def POP64r : Inst<0x58, "pop{q} $plus", (outs GR64:$plus)>;
  def POP64m : Store<0x8F, "pop{q} $rm", mem64>;
}

foreach w = Widths in let OperandBits = w.Bits, hasSideEffects = true, Foldable = false in {
  defvar operands = w.Suffix # " $rm, $reg";
  defvar swap = (ins w.Mem:$rm, w.Regs:$tied);
  defvar compare = (ins w.Mem:$rm, w.Accumulator:$expected, w.Regs:$reg);
  def XCHG#w.Bits#rr : Inst<!add(0x86, w.Wide), "xchg" # w.Suffix # " $reg, $rm", (outs w.Regs:$reg, w.Regs:$rm)>;
  let mayStore = true in {
    let IsLocked = true, Meaning = "r = a; memory = b" in
      def XCHG#w.Bits : Inst<!add(0x86, w.Wide), "xchg" # operands, (outs w.Regs:$reg), swap>;
    let Defs = [EFLAGS] in {
      def XADD#w.Bits#rr : Inst<!add(0x0FC0, w.Wide), "xadd" # operands, (outs w.Regs:$rm, w.Regs:$reg)>;
      def XADD#w.Bits : Inst<!add(0x0FC0, w.Wide), "xadd" # operands, (outs w.Regs:$reg), swap>;
      def CMPXCHG#w.Bits : Inst<!add(0x0FB0, w.Wide), "cmpxchg" # operands, (outs w.Accumulator:$old), compare>;
      let IsVariant = true, IsLocked = true in {
        let Meaning = "r = a; memory = a + b" in
          def LOCK_XADD#w.Bits : Inst<!add(0x0FC0, w.Wide), "lock xadd" # operands, (outs w.Regs:$reg), swap>;
        let Meaning = "r = unextended(a); memory = a == b ? c : a" in
          def LOCK_CMPXCHG#w.Bits : Inst<!add(0x0FB0, w.Wide), "lock cmpxchg" # operands, (outs w.Accumulator:$old),
                                         compare>;
        foreach name = ["ADD", "SUB", "AND", "OR", "XOR"] in {
          defvar plain = !cast<Inst>(name # w.Bits # "mr");
          let Meaning = plain.Meaning in
            def LOCK_#name#w.Bits : Update<plain.Opcode, "lock " # plain.AsmString, w.Mem, (ins w.Regs:$reg)>;
        }
      }
    }
  }
}

let Digit = 1, Defs = [EFLAGS], hasSideEffects = true in {
  def CMPXCHG8B : Update<0x0FC7, "cmpxchg8b $rm", mem64>;
  let OperandBits = 64 in def CMPXCHG16B : Update<0x0FC7, "cmpxchg16b $rm", mem128>;
  let OperandBits = 64, IsVariant = true, mayStore = true in
    def LOCK_CMPXCHG16B : Inst<0x0FC7, "lock cmpxchg16b $rm", (outs A64:$low, D64:$high),
                               (ins mem128:$rm, A64:$expected_low, D64:$expected_high, B64:$new_low, C64:$new_high)>;
}

foreach w = Widths in let OperandBits = w.Bits in {
  defvar suffix = !if(!eq(w.Bits, 32), "{l|d}", !subst("{", "", !subst("}", "", w.Suffix)));
  def MOVS#w.Bits : Effect<!add(0xA4, w.Wide), "movs" # suffix>;
  def CMPS#w.Bits : Effect<!add(0xA6, w.Wide), "cmps" # suffix>;
  def STOS#w.Bits : Effect<!add(0xAA, w.Wide), "stos" # suffix>;
  def LODS#w.Bits : Effect<!add(0xAC, w.Wide), "lods" # suffix>;
  def SCAS#w.Bits : Effect<!add(0xAE, w.Wide), "scas" # suffix>;
}

def NOP : Effect<0x90, "nop">;
def PAUSE : Effect<0xF390, "pause">;
def UD2 : Effect<0x0F0B, "ud2">;
def INT3 : Effect<0xCC, "int3">;
def HLT : Effect<0xF4, "hlt">;
def LEAVE : Effect<0xC9, "leave">;
def PUSHF : Effect<0x9C, "pushfq">;
def POPF : Effect<0x9D, "popfq">;
def SAHF : Effect<0x9E, "sahf">;
def LAHF : Effect<0x9F, "lahf">;
def CMC : Effect<0xF5, "cmc">;
def CLC : Effect<0xF8, "clc">;
def STC : Effect<0xF9, "stc">;
def CLI : Effect<0xFA, "cli">;
def STI : Effect<0xFB, "sti">;
def CLD : Effect<0xFC, "cld">;
def STD : Effect<0xFD, "std">;
def SYSCALL : Effect<0x0F05, "syscall">;
def CPUID : Effect<0x0FA2, "cpuid">;
def EMMS : Effect<0x0F77, "emms">;
def LFENCE : Effect<0x0FAE, "lfence", 0xE8>;
def MFENCE : Effect<0x0FAE, "mfence", 0xF0>;
def SFENCE : Effect<0x0FAE, "sfence", 0xF8>;
def ENDBR64 : Effect<0xF30F1E, "endbr64", 0xFA>;
let VexBits = 128 in def VZEROUPPER : Effect<0x0F77, "vzeroupper">;
let VexBits = 256 in def VZEROALL : Effect<0x0F77, "vzeroall">;

class MemoryEffect<int opcode, int digit, string mnemonic, Memory memory = anymem>
    : Inst<opcode, mnemonic # " $rm", (outs), (ins memory:$rm)> {
  let Digit = digit;
  let hasSideEffects = true;
}

def PREFETCHNTA : MemoryEffect<0x0F18, 0, "prefetchnta">;
def PREFETCHT0 : MemoryEffect<0x0F18, 1, "prefetcht0">;
def PREFETCHT1 : MemoryEffect<0x0F18, 2, "prefetcht1">;
def PREFETCHT2 : MemoryEffect<0x0F18, 3, "prefetcht2">;
def PREFETCHW : MemoryEffect<0x0F0D, 1, "prefetchw">;
def LDMXCSR : MemoryEffect<0x0FAE, 2, "ldmxcsr", mem32>;
def STMXCSR : MemoryEffect<0x0FAE, 3, "stmxcsr", mem32>;
def CLFLUSH : MemoryEffect<0x0FAE, 7, "clflush">;
def NOP32m : MemoryEffect<0x0F1F, 0, "nop{l}", mem32>;
let OperandBits = 16 in def NOP16m : MemoryEffect<0x0F1F, 0, "nop{w}", mem16>;
def UD1 : Inst<0x0FB9, "ud1{l} $reg, $rm", (outs), (ins GR32:$reg, mem32:$rm)>;

let hasSideEffects = true in {
  def INT : Inst<0xCD, "int $imm", (outs), (ins imm8:$imm)>;
  def RDTSC : Inst<0x0F31, "rdtsc", (outs A32:$low, D32:$high)>;
  let ModRM = 0xF9 in def RDTSCP : Inst<0x0F01, "rdtscp", (outs A32:$low, D32:$high, C32:$processor)>;
  let ModRM = 0xD0 in def XGETBV : Inst<0x0F01, "xgetbv", (outs A32:$low, D32:$high), (ins C32:$index)>;
  foreach w = WordWidths in let OperandBits = w.Bits, Defs = [EFLAGS] in {
    let Digit = 6 in def RDRAND#w.Bits : Inst<0x0FC7, "rdrand" # w.Suffix # " $rm", (outs w.Regs:$rm)>;
    let Digit = 7 in def RDSEED#w.Bits : Inst<0x0FC7, "rdseed" # w.Suffix # " $rm", (outs w.Regs:$rm)>;
  }
}

foreach w = LongWidths in let OperandBits = w.Bits, Meaning = "r = b", Permits = "ordering == NOT_ATOMIC" in
  def MOVNTI#w.Bits : Store<0x0FC3, "movnti" # w.Suffix # " $rm, $reg", w.Mem, (ins w.Regs:$reg)>;
