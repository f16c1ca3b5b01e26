// How instructions are described.
//
// An instruction is a word, to which each operand adds its field times a multiplier. A register's multiplier follows
// from its name:
//
//   $Rd, $Rt   bit 0       $Ra, $Rt2  bit 10      $Rnm   bits 5 and 16
//   $Rn        bit 5       $Rm, $Rs   bit 16      $next… nowhere: it follows the operand before it
//
// Any other register is not encoded. `$tied` shares the first result's register.
//
// In an assembly string, text in parentheses is left out when its operand is zero.

class Inst<int word, string assembly, dag results, dag inputs> : Instruction {
  int Word = word;
  let AsmString = assembly;
  let OutOperandList = results;
  let InOperandList = inputs;
  // Instructions of one family become an array in the generated `family` module, in order of definition.
  string Family = "";
}

class Pseudo<dag results, dag inputs> : Inst<0, "", results, inputs> { let isPseudo = true; }

// Mixed into an instruction.
class Tied { string Constraints = "$Rd = $tied"; }
class SetsFlags { list<Register> Defs = [NZCV]; }
class ReadsFlags { list<Register> Uses = [NZCV]; }
class Member<string family> { string Family = family; }
class Means<string meaning> { string Meaning = meaning; }
// Of an extension that only its intrinsics use, and that has no feature.
class Optional;
class MayRaise { bit mayRaiseFPException = true; }

// An immediate. `Kind` is a variant of `Kind` in src/tables.rs, which turns its value into the field.
class Field<string kind, int position = 0, ValueType type = i64> : Operand<type> {
  string Kind = kind;
  int Multiplier = !shl(1, position);
}

// A multiple of 2^scale between two bounds. Its field is the low `width` bits of the quotient, or of its negation.
class Number<int position, int width, int least, int most, int scale = 0, string negated = "false">
    : Field<"Number { least: " # least # ", most: " # most # ", width: " # width # ", scale: " # scale #
            ", is_negated: " # negated # " }", position> {
  let Accepts = "between(imm, " # least # ", " # most # ") && imm & low_ones(" # scale # ") == 0";
}

class Unsigned<int position, int width, int scale = 0>
    : Number<position, width, 0, !shl(!sub(!shl(1, width), 1), scale), scale>;
class Signed<int position, int width, int scale = 0>
    : Number<position, width, !shl(-1, !add(width, scale, -1)), !shl(!sub(!shl(1, !sub(width, 1)), 1), scale), scale>;
// From 1 to 2^width, and counted down from there.
class RightShift<int position, int width> : Number<position, width, 1, !shl(1, width), 0, "true">;

// A number that is written as a word. The first name of a value is printed.
class Named<int position, list<string> names, list<int> values = !range(!size(names))> : Field<"Named", position> {
  list<string> Names = names;
  list<int> Values = values;
  let Accepts = !interleave(!foreach(value, values, "imm == " # value), " || ");
}

defvar ConditionNames = ["eq", "ne", "hs", "lo", "mi", "pl", "vs", "vc", "hi", "ls", "ge", "lt", "gt", "le", "cs",
                         "cc"];
class Condition<int position> : Named<position, ConditionNames, !range(14) # [2, 3]>;
def condition : Condition<12>;
// The instruction holds the opposite of the condition that is written, and of the one in MIR.
def opposite : Condition<12> { let Kind = "Opposite"; }

// Several operands that one complex pattern fills.
class Parts<ValueType type, dag parts, string meaning = "", string accepts = ""> : Operand<type> {
  let MIOperandInfo = parts;
  let Meaning = meaning;
  let Accepts = accepts;
}

// An immediate for which a formula holds.
class Encoded<string kind, int position, string accepts> : Field<kind, position> { let Accepts = accepts; }

// The two sizes of general instructions.
class Width<string name, ValueType type, RegisterClass reg, RegisterClass stack> {
  string Name = name;
  ValueType Type = type;
  RegisterClass Reg = reg;
  RegisterClass OrStack = stack;
  int Bits = type.Size;
  int Log = !logtwo(type.Size);
  // The bit that selects it, and the same for bit-field instructions.
  int Sf = !if(!eq(type, i64), 0x80000000, 0);
  int SfN = !if(!eq(type, i64), 0x80400000, 0);
}

def Word : Width<"W", i32, GPR32, GPR32sp>;
def Double : Width<"X", i64, GPR64, GPR64sp>;
defvar Widths = [Word, Double];

// One line of a table of instructions that differ in little.
class Row<string mnemonic, int word, string formula = ""> {
  string Mnemonic = mnemonic;
  string Name = !toupper(mnemonic);
  int Word = word;
  string Formula = formula;
  string Meaning = !if(!empty(formula), "", "r = " # formula);
}

// TableGen cannot index a list that is written where another type is expected.
class Nth<list<int> choices, int index> { int N = choices[index]; }
class NthText<list<string> choices, int index> { string S = choices[index]; }
