// What several groups of patterns share. The functions are in src/select.
//
// No pattern needs a form for the constant zero: the selector puts the zero register wherever an operand can name it.

// An address for an access of 2^log bytes.
class Address<int log> : ComplexPattern<i64, 3, "address::matching::<" # log # ">">;
foreach log = 0...4 in def address#log : Address<log>;

class Operands<Width w> {
  // A register shifted by a constant, without and with rotations; or extended and perhaps shifted left.
  ComplexPattern Shifted = ComplexPattern<w.Type, 3, "operands::shifted::<false>", [], 1>;
  ComplexPattern Rotated = ComplexPattern<w.Type, 3, "operands::shifted::<true>", [], 1>;
  ComplexPattern Extended = ComplexPattern<w.Type, 3, "operands::extended", [], 2>;
  // A shift amount, without the masks that the instruction applies itself.
  ComplexPattern Amount = ComplexPattern<w.Type, 1, "operands::amount::<" # w.Bits # ">", [], -3>;

  PatLeaf Arithmetic = ImmLeaf<w.Type, "is_arithmetic(imm)">;
  PatLeaf NegatedArithmetic = ImmLeaf<w.Type, "is_arithmetic(imm.wrapping_neg())">;
  PatLeaf Logical = ImmLeaf<w.Type, "logical_field(imm, " # w.Bits # ").is_some()">;
  // The number of a bit, and an amount that is taken modulo the width.
  SDNodeXForm Wrapped = SDNodeXForm<"imm & " # !sub(w.Bits, 1)>;
  SDNodeXForm WrappedNegation = SDNodeXForm<"imm.wrapping_neg() & " # !sub(w.Bits, 1)>;
}

def negated : SDNodeXForm<"imm.wrapping_neg()">;

// Sets the flags for an `i1`, and gives the condition under which it is true, or false.
def when : SDNodeXForm<"conditions::consume(s, reg)">;
def unless : SDNodeXForm<"conditions::consume(s, reg).inverse()">;

// The instruction `name`, of a width and form.
class Of<string name, Width w, string form = ""> { Instruction I = !cast<Instruction>(name # w.Name # form); }

// The width of the registers that hold an integer type.
class Holding<ValueType type> { Width W = !if(!eq(type, i64), Double, Word); }

defvar Sized = [i8, i16, i32, i64];
