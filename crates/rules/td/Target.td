// The classes with which a target describes its registers, instructions and features.
// Class and field names are those of LLVM's targets, so that one importer reads both. Code is Rust, except in the
// fields that hold a formula, which docs/patterns.md describes.

include "gisel/ValueTypes.td"
include "gisel/Formulas.td"

// Operators of operand lists and register sets. `add`, `sub` and `and` are in Nodes.td.
def ins;
def outs;
def ops;
def variable_ops;
def sequence;

// One name of a hardware register. Names of different widths share a number. Those from 120 to 125 are never
// allocated. Inline assembly takes 0 to 31 for general registers, and 32 to 63 for float registers.
class Register<string name, int number> {
  string AsmName = name;
  int HWEncoding = number;
}

// The condition flags, by the names that meanings give them.
class FlagsRegister<string name, list<string> flags = []> : Register<name, 126> {
  list<string> Flags = flags;
  // Those that say that a result is zero, and that it is negative.
  string ZeroFlag = "";
  string SignFlag = "";
}

// Mixed into the stack pointer and the link register. An instruction that has one in `Defs` or `Uses` stays between
// the prologue and the epilogue.
class PartOfFrame;

// The register that an operand has when it has none.
def zero_reg;

class DAGOperand;

// A class gives an operand its types and its printed names, and a class of one register fixes the operand in that
// register.
class RegisterClass<list<ValueType> types, dag members> : DAGOperand {
  list<ValueType> RegTypes = types;
  dag MemberList = members;
  // How many low bits an operand of this class reads or writes, and whether a write makes those above zero.
  int ValueBits = 0;
  bit ClearsRest = false;
}

// The class of every value of these types: the registers that the allocator may pick, the cheapest first.
class ValueClass<list<ValueType> types, dag members> : RegisterClass<types, members>;

// A class that is printed or encoded in a way of its own.
class RegisterOperand<RegisterClass class_, string printer = ""> : DAGOperand {
  RegisterClass RegClass = class_;
  string PrintMethod = printer;
}

// Any other operand. One with `MIOperandInfo` takes up a MIR operand for each part.
class Operand<ValueType type> : DAGOperand {
  ValueType Type = type;
  string PrintMethod = "";
  dag MIOperandInfo = (ops);
  // Formulas over `imm`, or the names of the parts: what can be encoded, and the value that a meaning sees.
  code Accepts = "";
  code Meaning = "";
  // If set, that value is an address, and a meaning sees so many bits of the memory there.
  int AccessBits = 0;
}

// An operand that is always a constant address.
class AddressOperand : Operand<i64> { let Accepts = "!imm.is_register"; }

// An operand that patterns may leave out.
class OperandWithDefaultOps<ValueType type, dag defaults> : Operand<type> {
  dag DefaultOps = defaults;
}

// An operand of any type.
def unknown : DAGOperand;

// A name of `target-features`. It becomes a bit of `Function::features`, in the generated `feature` module.
class SubtargetFeature<string name, list<SubtargetFeature> implies = []> {
  string Name = name;
  list<SubtargetFeature> Implies = implies;
}

// A name of `target-cpu`.
class Processor<string name, list<SubtargetFeature> features> {
  string Name = name;
  list<SubtargetFeature> Features = features;
}

// A condition on the function: an expression over the selector `s`, such as "s.has(feature::FMA)".
class Predicate<string condition> {
  string CondString = condition;
}

class Requires<list<Predicate> predicates> {
  list<Predicate> Predicates = predicates;
}

class Instruction {
  dag OutOperandList = (outs);
  dag InOperandList = (ins);
  string AsmString = "";
  list<dag> Pattern = [];
  list<Predicate> Predicates = [];
  int AddedComplexity = 0;

  // "$src = $dst" ties an input to a result, and "@earlyclobber $dst" keeps a result apart from all inputs.
  string Constraints = "";
  // The registers that it writes and reads although no operand names them. None may be in a `ValueClass`.
  list<Register> Defs = [];
  list<Register> Uses = [];

  // These become `gisel_mir::Props`. None is inferred. An instruction that loads or stores gets the matched access
  // as an extra last operand, or an invariant one if its pattern matched none.
  bit mayLoad = 0;
  bit mayStore = 0;
  bit mayTrap = 0;
  // It also says that the result may depend on the rounding mode.
  bit mayRaiseFPException = 0;
  bit hasSideEffects = 0;
  bit isCommutable = 0;
  bit isTerminator = 0;
  bit isBarrier = 0;
  bit isCall = 0;
  bit isReMaterializable = 0;
  bit isPreISelOpcode = 0;

  // It has no encoding: the target's emitter expands it.
  bit isPseudo = 0;

  // Formulas: what it does, what it can encode beyond what each operand says, and which accesses it can make.
  code Meaning = "";
  code Accepts = "";
  code Permits = "ordering <= MONOTONIC && !is_update";
}

// A generic instruction of the target's own. Its Rust code builds it, and patterns select it through an `SDNode`.
class GenericInstruction : Instruction {
  let isPreISelOpcode = 1;
  let isPseudo = 1;
}

// What a pattern's result can build besides the target's instructions.
class StandardPseudoInstruction<dag results, dag inputs> : Instruction {
  let OutOperandList = results;
  let InOperandList = inputs;
  let isPseudo = 1;
}

def COPY : StandardPseudoInstruction<(outs unknown:$dst), (ins unknown:$src)>;
def IMPLICIT_DEF : StandardPseudoInstruction<(outs unknown:$dst), (ins)>;
// The same register, read as another type of its bank. It builds nothing, and extra bits are undefined.
def RETYPE : StandardPseudoInstruction<(outs unknown:$dst), (ins unknown:$src)>;
// The second result of an instruction, whose first is dropped.
def SECOND_RESULT : StandardPseudoInstruction<(outs unknown:$dst), (ins unknown:$instruction)>;
// Builds its operands in order, such as a compare and a branch. The second form has the value of the last.
def SEQUENCE : StandardPseudoInstruction<(outs), (ins variable_ops)>;
def SEQUENCE_VALUE : StandardPseudoInstruction<(outs unknown:$dst), (ins variable_ops)>;
// Builds each of two results by a tree of its own. The second is left out if nothing uses it.
def BOTH_RESULTS : StandardPseudoInstruction<(outs unknown:$first, unknown:$second), (ins unknown:$a, unknown:$b)>;
// No value. A pattern that has it matches only if nothing uses the root's result.
def UNUSED : StandardPseudoInstruction<(outs unknown:$dst), (ins)>;
// What a case builds.
def BUILDS : StandardPseudoInstruction<(outs unknown:$dst), (ins variable_ops)>;

include "gisel/Patterns.td"
include "gisel/Nodes.td"
