// The `llvm.aarch64.` intrinsics. `Action` in src/tables.rs says what each action does.

include "gisel/Intrinsics.td"

// In a signature, `I` and `F` are integers and floats in the arrangement `a`, and `W` is integers twice as wide.
class Spelled<Arrangement a, string lane> { string Text = !if(a.IsScalar, "", "v" # a.Count) # lane; }
class Arranged<string signature, Arrangement a> {
  string Text = !subst("I", Spelled<a, "i" # a.Bits>.Text,
                !subst("F", Spelled<a, "f" # a.Bits>.Text,
                !subst("W", Spelled<a, "i" # !mul(a.Bits, 2)>.Text, signature)));
}

class One<string name, string signature, string instruction, string action = "Plain">
    : LoweredIntrinsic<name, signature, action # "(op::" # instruction # ")">;

// `neon.NAME` is the instruction of the same name, unless another is given.
class InShape<string name, string signature, Arrangement a, string instruction = "", string action = "Plain">
    : One<"neon." # name, Arranged<signature, a>.Text,
          !if(!empty(instruction), !toupper(name), instruction) # "_" # a.Name, action>;

multiclass InShapes<list<string> names, string signature, list<Arrangement> shapes, string instruction = ""> {
  foreach name = names in foreach a = shapes in def : InShape<name, signature, a, instruction>;
}

defvar WithLongScalars = Join<Vectors, [AS, AD]>.All;
defvar WithSingle = Join<MiddleVectors, [AS]>.All;
defvar Halves = [A8B, A4H, A2S];

// Integers.
defm : InShapes<["shadd", "uhadd", "srhadd", "urhadd", "shsub", "uhsub", "smax", "umax", "smin", "umin", "sabd", "uabd",
                 "smaxp", "umaxp", "sminp", "uminp"], "I = I I", NarrowVectors>;
defm : InShapes<["sqadd", "uqadd", "sqsub", "uqsub", "sqshl", "uqshl", "sqrshl", "uqrshl", "suqadd", "usqadd"],
                "I = I I", WithLongScalars>;
defm : InShapes<["sshl", "ushl", "srshl", "urshl"], "I = I I", WithDouble>;
defm : InShapes<["addp"], "I = I I", Vectors>;
defm : InShapes<["pmul"], "I = I I", ByteVectors>;
defm : InShapes<["sqdmulh", "sqrdmulh"], "I = I I", WithSingle>;
foreach name = ["sqdmulh", "sqrdmulh"] in
  foreach a = MiddleVectors in
    foreach size = [64, 128] in {
      defvar lanes = !div(size, a.Bits);
      def : InShape<name # !if(!eq(size, 64), ".lane", ".laneq"),
                    "I = I v" # lanes # "i" # a.Bits # " i32:0-" # !sub(lanes, 1), a, !toupper(name), "ByLane">;
    }
defm : InShapes<["sqrdmlah", "sqrdmlsh"], "I = I I I", WithSingle>;
defm : InShapes<["abs"], "I = I", WithDouble>;
defm : InShapes<["sqabs", "sqneg"], "I = I", WithLongScalars>;
defm : InShapes<["cls"], "I = I", NarrowVectors>;
defm : InShapes<["rbit"], "I = I", ByteVectors>;
defm : InShapes<["urecpe", "ursqrte"], "I = I", [A2S, A4S]>;

defm : InShapes<["smull", "umull"], "W = I I", Halves>;
defm : InShapes<["sqdmull"], "W = I I", [A4H, A2S]>;
defm : InShapes<["sqdmulls.scalar"], "W = I I", [AS], "SQDMULL">;
defm : InShapes<["pmull"], "W = I I", [A8B]>;
defm : InShapes<["addhn", "subhn", "raddhn", "rsubhn"], "I = W W", Halves>;
foreach name = ["sqxtn", "uqxtn", "sqxtun"] in {
  defm : InShapes<[name], "I = W", Halves>;
  def : InShape<"scalar." # name, "I = W", AS, !toupper(name)>;
}

foreach a = Join<Halves, [AS]>.All in
  defm : InShapes<["sqshrn", "uqshrn", "sqrshrn", "uqrshrn", "sqshrun", "sqrshrun"] # !if(a.IsScalar, []<string>,
                                                                                          ["rshrn"]),
                  "I = W i32:1-" # a.Bits, [a]>;
foreach a = WithLongScalars in def : InShape<"sqshlu", "I = I I:0-" # !sub(a.Bits, 1), a>;
foreach a = WithDouble in {
  defvar start = !if(a.IsScalar, "v1i64 = v1i64 v1i64", "I = I I");
  def : InShape<"vsli", start # " i32:0-" # !sub(a.Bits, 1), a, "SLI">;
  def : InShape<"vsri", start # " i32:1-" # a.Bits, a, "SRI">;
}

foreach name = ["sdot", "udot", "usdot"] in {
  def : InShape<name, "v2i32 = v2i32 I I", A8B>;
  def : InShape<name, "v4i32 = v4i32 I I", A16B>;
}
foreach name = ["smmla", "ummla", "usmmla"] in def : One<"neon." # name, "v4i32 = v4i32 v16i8 v16i8", !toupper(name)>;

// Across lanes. A result that is wider than the instruction's is extended as the name says.
foreach sign = [["s", "Signed", "G_SEXT"], ["u", "Plain", "G_ZEXT"]] in {
  defvar s = sign[0];
  foreach a = NarrowVectors in {
    def : InShape<s # "addlp", "v" # !div(a.Count, 2) # "i" # !mul(a.Bits, 2) # " = I", a>;
    def : InShape<s # "addlv", !if(!eq(a.Bits, 32), "i64", "i32") # " = I", a,
                  !toupper(s) # !if(!eq(a, A2S), "ADDLP", "ADDLV"), sign[1]>;
  }
  foreach row = [["addv", "ADD"], ["maxv", !toupper(s) # "MAX"], ["minv", !toupper(s) # "MIN"]] in
    foreach a = !if(!eq(row[0], "addv"), Vectors, NarrowVectors) in
      foreach size = !if(!lt(a.Bits, 32), [a.Bits, 32], [a.Bits]) in
        def : LoweredIntrinsic<"neon." # s # row[0], Arranged<"i" # size # " = I", a>.Text,
                               "Reduce(op::G_VECREDUCE_" # row[1] # ", op::" # sign[2] # ")">;
}
foreach a = FloatVectors in
  defm : InShapes<["fmaxv", "fminv", "fmaxnmv", "fminnmv"], "f" # a.Bits # " = F", [a]>;
def : InShape<"faddv", "f32 = F", A2S>;
def : InShape<"faddv", "f64 = F", A2D>;
def : LoweredIntrinsic<"neon.faddv", "f32 = v4f32", "Reduce(op::G_VECREDUCE_FADD, op::COPY)">;

// Floats.
defm : InShapes<["fmax", "fmin", "fmaxnm", "fminnm", "fmulx", "frecps", "frsqrts"], "F = F F", WithFloatScalars>;
defm : InShapes<["fabd", "faddp", "fmaxp", "fminp", "fmaxnmp", "fminnmp"], "F = F F", FloatVectors>;
defm : InShapes<["addp"], "F = F F", FloatVectors, "FADDP">;
def : InShape<"fabd", "v1f64 = v1f64 v1f64", AD>;
foreach a = [AH, AS, AD] in def : One<"sisd.fabd", Arranged<"F = F F", a>.Text, "FABD_" # a.Name>;
defm : InShapes<["frecpe", "frsqrte", "frintn"], "F = F", WithFloatScalars>;
defm : InShapes<["frecpx"], "F = F", [AH, AS, AD]>;
defm : InShapes<["facge", "facgt"], "I = F F", Join<FloatVectors, [AS, AD]>.All>;
defm : InShapes<["facge", "facgt"], "i32 = F F", [AH]>;

foreach degrees = [90, 270] in defm : InShapes<["vcadd.rot" # degrees], "F = F F", FloatVectors, "FCADD" # degrees>;
foreach degrees = [0, 90, 180, 270] in
  defm : InShapes<["vcmla.rot" # degrees], "F = F F F", FloatVectors, "FCMLA" # degrees>;
foreach name = ["frint32x", "frint32z", "frint64x", "frint64z"] in {
  defm : InShapes<[name], "F = F", [A2S, A4S, A2D]>;
  def : InShape<name, "v1f64 = v1f64", AD>;
  foreach a = [AS, AD] in def : One<name, Arranged<"F = F", a>.Text, !toupper(name) # "_" # a.Name>;
}
defm : InShapes<["fmlal", "fmlsl", "fmlal2", "fmlsl2"], "v2f32 = v2f32 F F", [A4H]>;
defm : InShapes<["fmlal", "fmlsl", "fmlal2", "fmlsl2"], "v4f32 = v4f32 F F", [A8H]>;
def : InShape<"bfdot", "v2f32 = v2f32 v4bf16 v4bf16", A4H>;
def : InShape<"bfdot", "v4f32 = v4f32 v8bf16 v8bf16", A8H>;
foreach name = ["bfmlalb", "bfmlalt", "bfmmla"] in
  def : One<"neon." # name, "v4f32 = v4f32 v8bf16 v8bf16", !toupper(name)>;

def : One<"fjcvtzs", "i32 = f64", "FJCVTZS">;
def : One<"sisd.fcvtxn", "f32 = f64", "FCVTXN_S">;
def : InShape<"fcvtxn", "v2f32 = v2f64", A2S>;
def : InShape<"vcvtfp2hf", "v4i16 = v4f32", A4H, "FCVTN">;
def : InShape<"vcvthf2fp", "v4f32 = v4i16", A4H, "FCVTL">;
foreach s = ["s", "u"] in {
  foreach name = !foreach(rounding, ["a", "m", "n", "p", "z"], "fcvt" # rounding # s) in {
    defm : InShapes<[name], "I = F", Join<FloatVectors, [AH]>.All>;
    foreach p = Precisions in
      foreach w = Widths in
        def : One<"neon." # name, "i" # w.Bits # " = f" # p.Type.Size, !toupper(name) # "_" # w.Name # p.Name>;
  }
  foreach a = WithFloatScalars in
    foreach integer = !if(!eq(a, AH), ["i32", "i64"], ["I"]) in {
      defvar point = " i32:1-" # a.Bits;
      def : InShape<"vcvtfx" # s # "2fp", "F = " # integer # point, a, !toupper(s) # "CVTFi">;
      def : InShape<"vcvtfp2fx" # s, integer # " = F" # point, a, "FCVTZ" # !toupper(s) # "i",
                    !if(!eq(s, "s"), "Signed", "Plain")>;
    }
}

// Tables, and structures in memory.
class Times<int count, string type> { string Text = !interleave(!listsplat(type, count), " "); }

foreach count = 1...4 in {
  defm : InShapes<["tbl" # count], "I = " # Times<count, "v16i8">.Text # " I", ByteVectors>;
  defm : InShapes<["tbx" # count], "I = I " # Times<count, "v16i8">.Text # " I", ByteVectors>;
}

foreach a = Join<Vectors, [A1D]>.All in
  foreach lane = ["i" # a.Bits] # !if(a.Log, ["f" # a.Bits], []<string>) # !if(!eq(a.Log, 1), ["bf16"], []<string>) #
                 !if(!eq(a.Name, "2D"), ["ptr"], []<string>) in
    foreach count = 2...4 in {
      defvar all = Times<count, Spelled<a, lane>.Text>.Text;
      defvar place = " i64:0-" # !sub(a.Count, 1) # " ptr";
      foreach form = ["1x", ""] in {
        // With one lane there is nothing to interleave.
        defvar instruction = !if(!eq(a.Count, 1), "1X", !toupper(form)) # count;
        def : InShape<"ld" # form # count, all # " = ptr", a, "LD" # instruction>;
        def : InShape<"st" # form # count, "= " # all # " ptr", a, "ST" # instruction>;
      }
      if !ne(lane, "ptr") then {
        def : InShape<"ld" # count # "r", all # " = ptr", a>;
        def : One<"neon.ld" # count # "lane", all # " = " # all # place, "LD" # count # "l_" # !toupper(a.Letter)>;
        def : One<"neon.st" # count # "lane", "= " # all # place, "ST" # count # "l_" # !toupper(a.Letter)>;
      }
    }

// Checksums, ciphers and hashes.
multiclass SameName<string group, list<string> names, string signature> {
  foreach name = names in def : One<group # name, signature, !toupper(!subst(".", "_", name))>;
}

defm : SameName<"", ["crc32b", "crc32h", "crc32w", "crc32cb", "crc32ch", "crc32cw"], "i32 = i32 i32">;
defm : SameName<"", ["crc32x", "crc32cx"], "i32 = i32 i64">;
defm : SameName<"crypto.", ["aese", "aesd"], "v16i8 = v16i8 v16i8">;
defm : SameName<"crypto.", ["aesmc", "aesimc"], "v16i8 = v16i8">;
defm : SameName<"crypto.", ["sha1c", "sha1p", "sha1m"], "v4i32 = v4i32 i32 v4i32">;
defm : SameName<"crypto.", ["sha1h"], "i32 = i32">;
defm : SameName<"crypto.", ["sha1su1", "sha256su0"], "v4i32 = v4i32 v4i32">;
defm : SameName<"crypto.", ["sha1su0", "sha256h", "sha256h2", "sha256su1"], "v4i32 = v4i32 v4i32 v4i32">;
defm : SameName<"crypto.", ["sha512su0", "rax1"], "v2i64 = v2i64 v2i64">;
defm : SameName<"crypto.", ["sha512h", "sha512h2", "sha512su1"], "v2i64 = v2i64 v2i64 v2i64">;
defm : SameName<"crypto.", ["xar"], "v2i64 = v2i64 v2i64 i64:0-63">;
defm : SameName<"crypto.", ["sm3ss1", "sm3partw1", "sm3partw2"], "v4i32 = v4i32 v4i32 v4i32">;
defm : SameName<"crypto.", ["sm3tt1a", "sm3tt1b", "sm3tt2a", "sm3tt2b"], "v4i32 = v4i32 v4i32 v4i32 i64:0-3">;
defm : SameName<"crypto.", ["sm4e", "sm4ekey"], "v4i32 = v4i32 v4i32">;
def : One<"neon.pmull64", "v16i8 = i64 i64", "PMULL_1D">;
foreach name = ["eor3", "bcax"] in
  foreach s = ["s", "u"] in
    foreach a = [A16B, A8H, A4S, A2D] in def : One<"crypto." # name # s, Arranged<"I = I I I", a>.Text, !toupper(name)>;

foreach name = ["sdiv", "udiv"] in {
  def : One<name, "i32 = i32 i32", !toupper(name) # "Wrr">;
  def : One<name, "i64 = i64 i64", !toupper(name) # "Xrr">;
}
def : One<"cls", "i32 = i32", "CLSW">;
def : One<"cls64", "i32 = i64", "CLSX">;

// The system.
def : LoweredIntrinsic<"prefetch", "= ptr i32:0-1 i32:0-2 i32:0-1 i32:1,0", "Prefetch">;
defm : SameName<"", ["clrex"], "=">;
defm : SameName<"", ["hint"], "= i32:0-127">;
defm : SameName<"", ["dmb", "dsb"], "= i32:1-3,5-7,9-11,13-15">;
def : One<"isb", "= i32:15", "ISBi">;
def : One<"break", "= i32:0-65535", "BRK">;
def : One<"hlt", "= i32:0-65535", "HLT">;
defm : SameName<"", ["get.fpcr", "get.fpsr"], "i64 =">;
defm : SameName<"", ["set.fpcr", "set.fpsr"], "= i64">;
defm : SameName<"", ["ldxp", "ldaxp"], "i64 i64 = ptr">;
defm : SameName<"", ["stxp", "stlxp"], "i32 = i64 i64 ptr">;
