// What several groups of patterns share.
//
// No pattern needs a form for the constant zero: the selector puts the zero register wherever an operand can name it.

def negated : Computed<"-imm">;

// The instruction `name`, of a width and form.
class Of<string name, Width w, string form = ""> { Instruction I = !cast<Instruction>(name # w.Name # form); }

// The width of the registers that hold an integer type.
class Holding<ValueType type> { Width W = !if(!eq(type, i64), Double, Word); }

defvar Sized = [i8, i16, i32, i64];
