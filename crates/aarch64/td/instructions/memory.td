// Loads, stores and atomic operations.

// A base, an offset, and how an offset in a register is extended and scaled; see src/memory.rs.
class Memory<int log>
    : Parts<i64, (ops GPR64sp:$base, unknown:$offset, Operand<i64>:$mode), "base + indexed(offset, mode, " # log # ")",
            "offset.is_register ? is_mode(mode) : mode == 0"> {
  // The base may be a constant address.
  bit AllowsAbsent = true;
}
def word_extension : Named<13, ["uxtw", "sxtw"], [2, 6]>;

// What selection builds. The emitter picks among `Forms` once the frame has its layout.
class Access<string name, int log, string pair, dag results, dag inputs>
    : Pseudo<results, !con(inputs, (ins Memory<log>:$address))> {
  int Log = log;
  DAGOperand Value = !getdagarg<DAGOperand>(!con(!setdagop(results, ins), inputs), 0);
  string Forms = name;
  // The instruction that does two of these, if there is one.
  string Pair = pair;
}

// Mixed into an instruction that moves 2^log bytes to or from each of its registers. `form` is a variant of `Form` in
// src/tables.rs.
class Moves<int log, string form> {
  int MovedLog = log;
  string Form = form;
}

// A family of forms, in the order of `Form` in src/tables.rs.
multiclass Addressed<string mnemonic, int word, int log, dag results, dag inputs, string pair = "",
                     string meaning = ""> {
  defvar scaled = Field<"Scaled { log: " # log # " }", 12>;
  defvar unscaled = !if(!eq(mnemonic, "prfm"), "prfum", !substr(mnemonic, 0, 2) # "u" # !substr(mnemonic, 2));
  def "" : Access<NAME, log, pair, results, inputs>, Means<meaning>;
  let Family = NAME in {
    def ui : Inst<!or(word, 0x01000000), mnemonic # " $Rt, [$Rn(, #$offset)]", results,
                  !con(inputs, (ins GPR64sp:$Rn, Unsigned<10, 12, log>:$offset))>, Moves<log, "Scaled">;
    def si : Inst<word, unscaled # " $Rt, [$Rn(, #$offset)]", results,
                  !con(inputs, (ins GPR64sp:$Rn, Signed<12, 9>:$offset))>, Moves<log, "Unscaled">;
    def rx : Inst<!or(word, 0x00206800), mnemonic # " $Rt, [$Rn, $Rm(, lsl #$amount)]", results,
                  !con(inputs, (ins GPR64sp:$Rn, GPR64:$Rm, scaled:$amount))>, Moves<log, "Indexed">;
    def rw : Inst<!or(word, 0x00200800), mnemonic # " $Rt, [$Rn, $Rm, $extension( #$amount)]", results,
                  !con(inputs, (ins GPR64sp:$Rn, GPR32:$Rm, word_extension:$extension, scaled:$amount))>;
  }
}

multiclass Transfer<string mnemonic, int word, int log, dag results, dag inputs, string pair, string meaning>
    : Addressed<mnemonic, word, log, results, inputs, pair, meaning> {
  defvar updated = "; " # !if(!empty(results), "r", "r2") # " = Rn + offset";
  defvar written = !con(results, (outs GPR64sp:$updated));
  defvar read = !con(inputs, (ins GPR64sp:$Rn, Signed<12, 9>:$offset));
  let Family = NAME, Constraints = "$updated = $Rn" in {
    def pre : Inst<!or(word, 0xC00), mnemonic # " $Rt, [$Rn, #$offset]!", written, read>,
              Moves<log, "UpdatesBefore">, Means<"address = Rn + offset; " # meaning # updated>;
    def post : Inst<!or(word, 0x400), mnemonic # " $Rt, [$Rn], #$offset", written, read>,
               Moves<log, "UpdatesAfter">, Means<"address = Rn; " # meaning # updated>;
  }
}

multiclass Load<string mnemonic, int word, int log, RegisterClass reg, string pair = ""> {
  defvar extend = !if(!eq(!substr(mnemonic, 0, 4), "ldrs"), "sext", "zext");
  let mayLoad = true in defm "" : Transfer<mnemonic, word, log, (outs reg:$Rt), (ins), pair,
                                           "r = " # extend # "(load(address, " # !shl(8, log) # "), r.bits)">;
}

multiclass Store<string mnemonic, int word, int log, RegisterClass reg, string pair = ""> {
  let mayStore = true in defm "" : Transfer<mnemonic, word, log, (outs), (ins reg:$Rt), pair,
                                            "store(address, low(Rt, " # !shl(8, log) # "))">;
}

defm LDRB : Load<"ldrb", 0x38400000, 0, GPR32>;
defm LDRH : Load<"ldrh", 0x78400000, 1, GPR32>;
defm LDRW : Load<"ldr", 0xB8400000, 2, GPR32, "LDPW">;
defm LDRX : Load<"ldr", 0xF8400000, 3, GPR64, "LDPX">;
defm LDRSBW : Load<"ldrsb", 0x38C00000, 0, GPR32>;
defm LDRSBX : Load<"ldrsb", 0x38800000, 0, GPR64>;
defm LDRSHW : Load<"ldrsh", 0x78C00000, 1, GPR32>;
defm LDRSHX : Load<"ldrsh", 0x78800000, 1, GPR64>;
defm LDRSW : Load<"ldrsw", 0xB8800000, 2, GPR64, "LDPSW">;
defm LDRFB : Load<"ldr", 0x3C400000, 0, FPR8>;
defm LDRFH : Load<"ldr", 0x7C400000, 1, FPR16>;
defm LDRS : Load<"ldr", 0xBC400000, 2, FPR32, "LDPS">;
defm LDRD : Load<"ldr", 0xFC400000, 3, FPR64, "LDPD">;
defm LDRQ : Load<"ldr", 0x3CC00000, 4, FPR128, "LDPQ">;

defm STRB : Store<"strb", 0x38000000, 0, GPR32>;
defm STRH : Store<"strh", 0x78000000, 1, GPR32>;
defm STRW : Store<"str", 0xB8000000, 2, GPR32, "STPW">;
defm STRX : Store<"str", 0xF8000000, 3, GPR64, "STPX">;
defm STRFB : Store<"str", 0x3C000000, 0, FPR8>;
defm STRFH : Store<"str", 0x7C000000, 1, FPR16>;
defm STRS : Store<"str", 0xBC000000, 2, FPR32, "STPS">;
defm STRD : Store<"str", 0xFC000000, 3, FPR64, "STPD">;
defm STRQ : Store<"str", 0x3C800000, 4, FPR128, "STPQ">;

// From a label nearby. Only assembly text uses these.
foreach row = [Row<"W", 0x18000000>, Row<"X", 0x58000000>, Row<"S", 0x1C000000>, Row<"D", 0x5C000000>,
               Row<"Q", 0x9C000000>] in
  let mayLoad = true in
    def LDR#row.Name#"l" : Inst<row.Word, "ldr $Rt, $target",
                                (outs !cast<Access>("LDR" # row.Name).Value:$Rt), (ins Target<19>:$target)>;

def prefetch_kind : Named<0, ["pldl1keep", "pldl1strm", "pldl2keep", "pldl2strm", "pldl3keep", "pldl3strm",
                              "plil1keep", "plil1strm", "plil2keep", "plil2strm", "plil3keep", "plil3strm",
                              "pstl1keep", "pstl1strm", "pstl2keep", "pstl2strm", "pstl3keep", "pstl3strm"],
                          !range(6) # !range(8, 14) # !range(16, 22)>;
let hasSideEffects = true in defm PRFM : Addressed<"prfm", 0xF8800000, 3, (outs), (ins prefetch_kind:$Rt)>;

multiclass Pair<string mnemonic, int word, int log, dag results, dag inputs> {
  defvar read = !con(inputs, (ins GPR64sp:$Rn, Signed<15, 7, log>:$offset));
  defvar written = !con(results, (outs GPR64sp:$updated));
  def "" : Inst<!or(word, 0x01000000), mnemonic # " $Rt, $Rt2, [$Rn(, #$offset)]", results, read>,
           Moves<log, "Scaled">;
  let Constraints = "$updated = $Rn" in {
    def pre : Inst<!or(word, 0x01800000), mnemonic # " $Rt, $Rt2, [$Rn, #$offset]!", written, read>,
              Moves<log, "UpdatesBefore">;
    def post : Inst<!or(word, 0x00800000), mnemonic # " $Rt, $Rt2, [$Rn], #$offset", written, read>,
               Moves<log, "UpdatesAfter">;
  }
}

multiclass Pairs<string suffix, int word, int log, RegisterClass reg> {
  let mayLoad = true in defm LDP#suffix#NAME : Pair<"ldp", !or(word, 0x400000), log, (outs reg:$Rt, reg:$Rt2), (ins)>;
  let mayStore = true in {
    defm STP#suffix#NAME : Pair<"stp", word, log, (outs), (ins reg:$Rt, reg:$Rt2)>;
    def STNP#suffix#NAME : Inst<word, "stnp $Rt, $Rt2, [$Rn(, #$offset)]", (outs),
                                (ins reg:$Rt, reg:$Rt2, GPR64sp:$Rn, Signed<15, 7, log>:$offset)> {
      let Meaning = "store(Rn + offset, concat(a, b))";
      let Permits = "ordering == NOT_ATOMIC";
    }
  }
}

defm "" : Pairs<"W", 0x28000000, 2, GPR32>;
defm "" : Pairs<"X", 0xA8000000, 3, GPR64>;
defm "" : Pairs<"S", 0x2C000000, 2, FPR32>;
defm "" : Pairs<"D", 0x6C000000, 3, FPR64>;
defm "" : Pairs<"Q", 0xAC000000, 4, FPR128>;
let mayLoad = true in defm LDPSW : Pair<"ldpsw", 0x68400000, 2, (outs GPR64:$Rt, GPR64:$Rt2), (ins)>;

// A family has the four sizes in turn, and within a size each ordering.
foreach log = 0...3 in {
  defvar size = !shl(log, 30);
  defvar letter = ["b", "h", "", ""][log];
  defvar name = ["B", "H", "W", "X"][log];
  defvar reg = !if(!eq(log, 3), GPR64, GPR32);
  defvar aligned = " && align >= size >> 3";

  let mayLoad = true, hasSideEffects = true in
    // A row's formula says which orderings it gives. `ldapr` need not wait for earlier releases.
    foreach row = [Row<"ldar", 0x08DFFC00, "true">, Row<"ldapr", 0x38BFC000, "ordering <= ACQUIRE">,
                   Row<"ldxr", 0x085F7C00, "false">, Row<"ldaxr", 0x085FFC00, "false">] in
      let Meaning = "r = load(a, " # !shl(8, log) # ")", Permits = row.Formula # " && !is_update" # aligned in
        def row.Name#name : Inst<!or(row.Word, size), row.Mnemonic # letter # " $Rt, [$Rn]", (outs reg:$Rt),
                                 (ins GPR64sp:$Rn)>, Member<row.Name>;

  let mayStore = true, hasSideEffects = true in {
    let Meaning = "store(b, low(a, " # !shl(8, log) # "))", Permits = "!is_update" # aligned in
      def STLR#name : Inst<!or(0x089FFC00, size), "stlr" # letter # " $Rt, [$Rn]", (outs), (ins reg:$Rt, GPR64sp:$Rn)>;
    foreach row = [Row<"stxr", 0x08007C00>, Row<"stlxr", 0x0800FC00>] in
      def row.Name#name : Inst<!or(row.Word, size), row.Mnemonic # letter # " $Rs, $Rt, [$Rn]", (outs GPR32:$Rs),
                               (ins reg:$Rt, GPR64sp:$Rn)>, Member<row.Name>;
  }

  let mayLoad = true, mayStore = true, hasSideEffects = true in
    foreach order = 0...3 in {
      defvar ordering = ["", "a", "l", "al"][order];
      defvar acquires = !and(order, 1);
      defvar releases = !srl(order, 1);
      foreach row = [Row<"ldadd", 0>, Row<"ldclr", 0x1000>, Row<"ldeor", 0x2000>, Row<"ldset", 0x3000>,
                     Row<"ldsmax", 0x4000>, Row<"ldsmin", 0x5000>, Row<"ldumax", 0x6000>, Row<"ldumin", 0x7000>,
                     Row<"swp", 0x8000>] in
        def row.Name#!toupper(ordering)#name
            : Inst<!or(0x38200000, row.Word, size, !shl(acquires, 23), !shl(releases, 22)),
                   row.Mnemonic # ordering # letter # " $Rs, $Rt, [$Rn]", (outs reg:$Rt), (ins reg:$Rs, GPR64sp:$Rn)>,
              Member<row.Name>;
      let Constraints = "$Rs = $tied" in
        def CAS#!toupper(ordering)#name
            : Inst<!or(0x08A07C00, size, !shl(acquires, 22), !shl(releases, 15)),
                   "cas" # ordering # letter # " $Rs, $Rt, [$Rn]", (outs reg:$Rs),
                   (ins reg:$tied, reg:$Rt, GPR64sp:$Rn)>, Member<"CAS">;
    }
}

let hasSideEffects = true in {
  foreach row = [Row<"ldxp", 0xC87F0000>, Row<"ldaxp", 0xC87F8000>] in
    def row.Name : Inst<row.Word, row.Mnemonic # " $Rt, $Rt2, [$Rn]", (outs GPR64:$Rt, GPR64:$Rt2), (ins GPR64sp:$Rn)>;
  foreach row = [Row<"stxp", 0xC8200000>, Row<"stlxp", 0xC8208000>] in
    let Constraints = "@earlyclobber $Rs" in
      def row.Name : Inst<row.Word, row.Mnemonic # " $Rs, $Rt, $Rt2, [$Rn]", (outs GPR32:$Rs),
                          (ins GPR64:$Rt, GPR64:$Rt2, GPR64sp:$Rn)>;
}
