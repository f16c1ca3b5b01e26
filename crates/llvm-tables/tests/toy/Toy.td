// A made-up target whose patterns and combine rules use every check and action of a match table.

include "llvm/Target/Target.td"
include "llvm/Target/GlobalISel/Combine.td"

include "Registers.td"
include "Instructions.td"
include "Patterns.td"
include "Skipped.td"
include "Combines.td"

defm : RemapAllTargetPseudoPointerOperands<Long>;

def ToyInstrInfo : InstrInfo;
def Toy : Target { let InstructionSet = ToyInstrInfo; }
