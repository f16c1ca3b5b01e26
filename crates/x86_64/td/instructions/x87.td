// The x87 unit. Its register stack is not allocated: it is empty between operations, and nothing here is reordered.

// A place on the stack, as a number, and the top of the stack, which is always 0.
def RST : X86Operand<iPTR, "Stack">;
def ST : X86Operand<iPTR, "StackTop">;

def FLD32 : MemoryEffect<0xD9, 0, "fld{s}", mem32>;
def FLD64 : MemoryEffect<0xDD, 0, "fld{l}", mem64>;
def FLD80 : MemoryEffect<0xDB, 5, "fld{t}", mem80>;
def FST32 : MemoryEffect<0xD9, 2, "fst{s}", mem32>;
def FST64 : MemoryEffect<0xDD, 2, "fst{l}", mem64>;
def FSTP32 : MemoryEffect<0xD9, 3, "fstp{s}", mem32>;
def FSTP64 : MemoryEffect<0xDD, 3, "fstp{l}", mem64>;
def FSTP80 : MemoryEffect<0xDB, 7, "fstp{t}", mem80>;
def FILD16 : MemoryEffect<0xDF, 0, "fild{s}", mem16>;
def FILD32 : MemoryEffect<0xDB, 0, "fild{l}", mem32>;
def FILD64 : MemoryEffect<0xDF, 5, "fild{ll}", mem64>;
def FIST32 : MemoryEffect<0xDB, 2, "fist{l}", mem32>;
def FISTP16 : MemoryEffect<0xDF, 3, "fistp{s}", mem16>;
def FISTP32 : MemoryEffect<0xDB, 3, "fistp{l}", mem32>;
def FISTP64 : MemoryEffect<0xDF, 7, "fistp{ll}", mem64>;
def FISTTP32 : MemoryEffect<0xDB, 1, "fisttp{l}", mem32>;
def FISTTP64 : MemoryEffect<0xDD, 1, "fisttp{ll}", mem64>;
def FLDENV : MemoryEffect<0xD9, 4, "fldenv">;
def FLDCW : MemoryEffect<0xD9, 5, "fldcw", mem16>;
def FNSTENV : MemoryEffect<0xD9, 6, "fnstenv">;
def FNSTCW : MemoryEffect<0xD9, 7, "fnstcw", mem16>;
def FNSTSWm : MemoryEffect<0xDD, 7, "fnstsw", mem16>;
let ModRM = 0xE0, hasSideEffects = true in def FNSTSW : Inst<0xDF, "fnstsw $status", (outs A16:$status)>;

foreach entry = [["add", "0"], ["mul", "1"], ["sub", "4"], ["subr", "5"], ["div", "6"], ["divr", "7"]] in {
  defvar digit = !find("01234567", entry[1]);
  def "F"#!toupper(entry[0])#32 : MemoryEffect<0xD8, digit, "f" # entry[0] # "{s}", mem32>;
  def "F"#!toupper(entry[0])#64 : MemoryEffect<0xDC, digit, "f" # entry[0] # "{l}", mem64>;
}

class OnStack<int opcode, int digit, string assembly, dag inputs = (ins RST:$rm, ST:$top)>
    : Inst<opcode, assembly, (outs), inputs> {
  let Digit = digit;
  let hasSideEffects = true;
}

def FLDr : OnStack<0xD9, 0, "fld $rm", (ins RST:$rm)>;
def FXCH : OnStack<0xD9, 1, "fxch $rm", (ins RST:$rm)>;
def FSTPr : OnStack<0xDD, 3, "fstp $rm", (ins RST:$rm)>;
def FADDr : OnStack<0xD8, 0, "fadd $top, $rm">;
def FMULr : OnStack<0xD8, 1, "fmul $top, $rm">;
def FSUBr : OnStack<0xD8, 4, "fsub $top, $rm">;
def FDIVr : OnStack<0xD8, 6, "fdiv $top, $rm">;
def FADDP : OnStack<0xDE, 0, "faddp $rm, $top">;
def FMULP : OnStack<0xDE, 1, "fmulp $rm, $top">;
// AT&T syntax has the names of the popping subtractions and divisions the other way round.
def FSUBRP : OnStack<0xDE, 4, "fsub{|r}p $rm, $top">;
def FSUBP : OnStack<0xDE, 5, "fsub{r|}p $rm, $top">;
def FDIVRP : OnStack<0xDE, 6, "fdiv{|r}p $rm, $top">;
def FDIVP : OnStack<0xDE, 7, "fdiv{r|}p $rm, $top">;
let Defs = [EFLAGS] in {
  def FUCOMI : OnStack<0xDB, 5, "fucomi $top, $rm">;
  def FUCOMIP : OnStack<0xDF, 5, "fucomip $top, $rm">;
  def FCOMIP : OnStack<0xDF, 6, "fcomip $top, $rm">;
}

def FWAIT : Effect<0x9B, "fwait">;
def FNCLEX : Effect<0xDB, "fnclex", 0xE2>;
def FNINIT : Effect<0xDB, "fninit", 0xE3>;
def FCHS : Effect<0xD9, "fchs", 0xE0>;
def FABS : Effect<0xD9, "fabs", 0xE1>;
def FTST : Effect<0xD9, "ftst", 0xE4>;
def FXAM : Effect<0xD9, "fxam", 0xE5>;

// These fill the rest of the row, from 0xE8.
defvar X87Row = ["fld1", "fldl2t", "fldl2e", "fldpi", "fldlg2", "fldln2", "fldz", "", "f2xm1", "fyl2x", "fptan",
                 "fpatan", "fxtract", "fprem1", "fdecstp", "fincstp", "fprem", "fyl2xp1", "fsqrt", "fsincos", "frndint",
                 "fscale", "fsin", "fcos"];
foreach i = !range(X87Row) in
  if !ne(X87Row[i], "") then
    def !toupper(X87Row[i]) : Effect<0xD9, X87Row[i], !add(0xE8, i)>;
