// A machine with three general registers and two float registers.

include "gisel/Target.td"

def R0 : Register<"r0", 0>;
def R1 : Register<"r1", 1>;
def R2 : Register<"r2", 2>;
def F0 : Register<"f0", 32>;
def F1 : Register<"f1", 33>;
def SP : Register<"sp", 120>, PartOfFrame;
def FLAGS : FlagsRegister<"flags">;

def General : ValueClass<[i32], (add R2, R0, R1)>;
def Float : ValueClass<[f32], (add F0, F1)>;
def OnlyR1 : RegisterClass<[i32], (add R1)>;

class Inst<dag results, dag inputs> : Instruction {
  let OutOperandList = results;
  let InOperandList = inputs;
}

let isCommutable = 1, Defs = [FLAGS], Constraints = "$a = $dst" in
  def ADD : Inst<(outs General:$dst), (ins General:$a, General:$b)>;
let Constraints = "@earlyclobber $dst" in
  def SHIFT : Inst<(outs General:$dst), (ins General:$a, OnlyR1:$amount)>;
def Offset : Operand<i32>;
def ADD_SMALL : Inst<(outs General:$dst), (ins General:$a, Offset:$b)>;
def MULTIPLY_ADD : Inst<(outs General:$dst), (ins General:$a, General:$b, General:$c)>;
def TO_FLOAT : Inst<(outs Float:$dst), (ins General:$a)>;
let mayStore = 1, Uses = [SP], Defs = [SP] in
  def PUSH : Inst<(outs), (ins General:$a)>;
