// The shapes of NEON instructions. Each takes the word that has zeros for the register's length and the lanes' size.

// How a register is divided, or a scalar in one.
class Arrangement<string name, int log, int lanes, bit scalar = false> {
  string Name = name;
  int Log = log;
  int Bits = !shl(8, log);
  int Count = lanes;
  string Letter = !substr("bhsd", log, 1);
  RegisterClass Reg = !cast<RegisterClass>(!if(scalar, "FPR" # Bits, "V" # name));
  RegisterClass Element = !cast<RegisterClass>("FPR" # Bits);
  RegisterClass General = !if(!eq(log, 3), GPR64, GPR32);
  bit IsScalar = scalar;
  bit IsLong = !eq(!mul(lanes, Bits), 128);
  // The bits for its length, and those with the bits for its lanes' size.
  int Q = !cond(scalar: 0x50000000, IsLong: 0x40000000, true: 0);
  int Word = !or(Q, !shl(log, 22));
  // Ends the mnemonic of an instruction that has the narrow lanes in the upper half.
  string Upper = !if(IsLong, "2", "");
}

class Vector<string name, int log, int lanes> : Arrangement<name, log, lanes> {
  ValueType Type = !cast<ValueType>("v" # lanes # "i" # !shl(8, log));
  ValueType Lane = Type.ElementType;
  // The float type of the same shape. Bytes have none.
  ValueType Float = !if(log, !cast<ValueType>("v" # !if(log, lanes, 4) # "f" # !if(log, !shl(8, log), 16)), Type);
  // The arrangement of its bitwise instructions.
  string Bytes = !if(IsLong, "16B", "8B");
}

def A8B : Vector<"8B", 0, 8>;
def A16B : Vector<"16B", 0, 16>;
def A4H : Vector<"4H", 1, 4>;
def A8H : Vector<"8H", 1, 8>;
def A2S : Vector<"2S", 2, 2>;
def A4S : Vector<"4S", 2, 4>;
def A2D : Vector<"2D", 3, 2>;
def A1D : Arrangement<"1D", 3, 1>;
def AB : Arrangement<"B", 0, 1, true>;
def AH : Arrangement<"H", 1, 1, true>;
def AS : Arrangement<"S", 2, 1, true>;
def AD : Arrangement<"D", 3, 1, true>;

// Families have this order.
defvar Vectors = [A8B, A16B, A4H, A8H, A2S, A4S, A2D];
defvar ByteVectors = [A8B, A16B];
defvar NarrowVectors = [A8B, A16B, A4H, A8H, A2S, A4S];
defvar MiddleVectors = [A4H, A8H, A2S, A4S];
defvar FloatVectors = [A4H, A8H, A2S, A4S, A2D];

class Join<list<Arrangement> first, list<Arrangement> second> { list<Arrangement> All = first # second; }
defvar WithDouble = Join<Vectors, [AD]>.All;
defvar WithScalars = Join<Vectors, [AB, AH, AS, AD]>.All;
defvar WithFloatScalars = Join<FloatVectors, [AH, AS, AD]>.All;
defvar WithMiddleScalars = Join<MiddleVectors, [AH, AS]>.All;

// The arrangement with lanes twice as wide that fills a register, or the wider scalar.
class Wider<Arrangement a> {
  Arrangement A = !cast<Arrangement>("A" # !if(a.IsScalar, NthText<["H", "S", "D"], a.Log>.S,
                                               NthText<["8H", "4S", "2D"], a.Log>.S));
}

// The instruction `name` for an arrangement.
class For<string name, string arrangement> { Instruction I = !cast<Instruction>(name # "_" # arrangement); }

// An instruction that also reads its result if it `accumulates`.
class Neon<string name, int word, string operands, RegisterClass result, dag inputs, bit accumulates = false,
           string suffix = "">
    : Inst<word, !tolower(name) # suffix # " $Rd, " # operands, (outs result:$Rd),
           !if(accumulates, !con((ins result:$tied), inputs), inputs)> {
  let Constraints = !if(accumulates, "$Rd = $tied", "");
}

// The meaning that gives `formula` for each lane. There `a` and `b` are lanes of the inputs, and `d` of the old result.
class EachLane<int size, string formula, list<string> inputs, bit accumulates = false> {
  list<string> Names = !foreach(index, !range(inputs), !substr("ab", index, 1)) # !if(accumulates, ["d"], []<string>);
  list<string> Values = inputs # ["tied"];
  string M = !if(!empty(formula), "",
                 !interleave(!foreach(index, !range(Names), Names[index] # " = " # Values[index] # "; "), "") #
                 "r = each(" # size # ", " # !interleave(Names, ", ") # ", " # formula # ")");
}

// The same on neighbouring lanes of both inputs together.
class Neighbours<Arrangement a, string formula>
    : EachLane<a.Bits, formula, !foreach(second, [0, 1], "paired(concat(Rn, Rm), " # a.Bits # ", " # second # ")")>;

// The meaning that joins all lanes, two by two as `x` and `y`.
class Across<Arrangement a, string formula> { string M = "r = reduce(" # a.Bits # ", a, " # formula # ")"; }

// The meaning for narrow `lanes`. Filling an upper half keeps the lower one.
class Narrowed<Arrangement a, string lanes> {
  string M = "r = " # !if(a.IsLong, "concat(low(tied, 64), " # lanes # ")", lanes);
}

class Widened<string input, Arrangement a, string is_signed> {
  string V = "widened(" # input # ", " # a.Bits # ", " # is_signed # ")";
}

multiclass Same<int word, list<Arrangement> shapes, string formula = "", bit accumulates = false> {
  foreach a = shapes in
    def _#a.Name : Neon<NAME, !or(word, a.Word), "$Rn, $Rm", a.Reg, (ins a.Reg:$Rn, a.Reg:$Rm), accumulates>,
                   Means<EachLane<a.Bits, formula, ["Rn", "Rm"], accumulates>.M>;
}

multiclass Bitwise<int word, string formula, bit accumulates = false> {
  let Meaning = "r = " # formula in
    defm NAME : Same<word, ByteVectors, "", accumulates>;
}

multiclass OneInput<int word, list<Arrangement> shapes, string formula = "", bit accumulates = false> {
  foreach a = shapes in
    def _#a.Name : Neon<NAME, !or(word, a.Word), "$Rn", a.Reg, (ins a.Reg:$Rn), accumulates>,
                   Means<EachLane<a.Bits, formula, ["Rn"], accumulates>.M>;
}

// Both inputs have narrow lanes, which `formula` sees extended.
multiclass Long<int word, list<Arrangement> shapes = NarrowVectors, bit accumulates = false, string formula = "",
                string is_signed = ""> {
  foreach a = shapes in
    def _#a.Name : Neon<NAME, !or(word, a.Word), "$Rn, $Rm", Wider<a>.A.Reg, (ins a.Reg:$Rn, a.Reg:$Rm), accumulates,
                        a.Upper>,
                   Means<EachLane<!mul(a.Bits, 2), formula,
                                  [Widened<"Rn", a, is_signed>.V, Widened<"Rm", a, is_signed>.V],
                                  accumulates>.M>;
}

// Only the second input has.
multiclass Wide<int word, string formula, string is_signed> {
  foreach a = NarrowVectors in
    def _#a.Name : Neon<NAME, !or(word, a.Word), "$Rn, $Rm", Wider<a>.A.Reg, (ins Wider<a>.A.Reg:$Rn, a.Reg:$Rm), false,
                        a.Upper>,
                   Means<EachLane<!mul(a.Bits, 2), formula, ["Rn", Widened<"Rm", a, is_signed>.V]>.M>;
}

// Only the result has. Filling an upper half keeps the lower one.
multiclass Narrow<int word> {
  foreach a = NarrowVectors in
    def _#a.Name : Neon<NAME, !or(word, a.Word), "$Rn, $Rm", a.Reg, (ins Wider<a>.A.Reg:$Rn, Wider<a>.A.Reg:$Rm),
                        a.IsLong, a.Upper>;
}

multiclass OneInputNarrow<int word, list<Arrangement> shapes, bit truncates = false> {
  foreach a = shapes in let Meaning = !if(truncates, Narrowed<a, "paired(Rn, " # a.Bits # ", 0)">.M, "") in
    def _#a.Name : Neon<NAME, !or(word, a.Word), "$Rn", a.Reg, (ins Wider<a>.A.Reg:$Rn), a.IsLong, a.Upper>;
}

// The second factor is one lane of a register.
class ByLane<string name, int word, Arrangement a, RegisterClass result, bit accumulates, string suffix = "">
    : Neon<name, word, "$Rn, $Rm." # a.Letter # "[$lane]", result,
           (ins a.Reg:$Rn, !if(!eq(a.Log, 1), VBareLow, VBare):$Rm,
                Encoded<"Factor { log: " # a.Log # " }", 0, "below(imm, " # !srl(16, a.Log) # ")">:$lane),
           accumulates, suffix>;
