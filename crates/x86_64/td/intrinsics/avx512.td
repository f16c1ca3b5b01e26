// The intrinsics of AVX-512, and of the extensions that came with it.
//
// In a signature `Mask` is an integer with a bit for each of `count` lanes, `Bits` is the same as a vector of `i1`,
// `Round` chooses the rounding, and `Quiet` can only suppress exceptions. `Action::Evex` explains `roles`.

multiclass EvexIntrinsic<string name, string signature, string instruction, string roles, int size, int count = 0> {
  defvar is_controlled = !not(!empty(!filter(role, ["k", "K", "r", "s", "S"], !ge(!find(roles, role), 0))));
  if is_controlled then defm "" : WithControl<[instruction]>;
  defvar words = [["Mask", "i" # !if(!lt(count, 8), 8, count)], ["Bits", "v" # count # "i1"], ["Round", "i32:4,8-11"],
                  ["Quiet", "i32:4,8,12"], ["Imm", "i32:0-255"]];
  def : X86Intrinsic<name, !foldl(signature, words, text, word, !subst(word[0], word[1], text)), instruction,
                     "Evex(@, @" # !if(is_controlled, "k", "") # ", \"" # roles # "\")", size>;
}

// One for each size. With 512 bits, a `control` of `Round` or `Quiet` is a last argument.
multiclass Sizes<string name, string signature, string instruction, string roles, int lane = 8, string control = "",
                 list<int> sizes = EvexSizes> {
  foreach size = sizes in {
    defvar last = !if(!eq(size, 512), control, "");
    defm : EvexIntrinsic<"avx512." # name # "." # size, signature # " " # last, instruction # Evex<size>.Suffix,
                         roles # !cond(!empty(last): "", !eq(last, "Round"): "r", true: "s"), size, !div(size, lane)>;
  }
}

multiclass Widest<string signature, list<list<string>> rows, string roles = "ab"> {
  foreach names = rows in
    defm : Sizes<names[0], signature, !if(!eq(!size(names), 1), "V", "") # InstructionOf<names>.Name, roles,
                 sizes = [512]>;
}

class Lanes128<int count, string lane> {
  defvar width = !cast<ValueType>(lane).Size;
  // A vector of so many lanes, or of 128 bits if that has more.
  string Type = "v" # !if(!lt(!mul(count, width), 128), !div(128, width), count) # lane;
}

// Integer lanes.
defm : Widest<"*i8 = *i8 *i8", [["pavg.b"], ["pshuf.b"]]>;
defm : Widest<"*i16 = *i16 *i16", [["pavg.w"], ["pmulh.w"], ["pmulhu.w"], ["pmul.hr.sw"]]>;
defm : Widest<"*i8 = *i16 *i16", [["packsswb"], ["packuswb"]]>;
defm : Widest<"*i16 = *i32 *i32", [["packssdw"], ["packusdw"]]>;
defm : Widest<"*i16 = *i8 *i8", [["pmaddubs.w"]]>;
defm : Widest<"*i32 = *i16 *i16", [["pmaddw.d"]]>;
defm : Widest<"*i64 = *i8 *i8", [["psad.bw"]]>;
defm : Sizes<"dbpsadbw", "*i16 = *i8 *i8 Imm", "VDBPSADBW", "abc">;
defm : Sizes<"pmultishift.qb", "*i8 = *i8 *i8", "VPMULTISHIFTQB", "ab">;
defm : Sizes<"vpshufbitqmb", "Bits = *i8 *i8", "VPSHUFBITQMB", "ab">;

foreach lane = [8, 16, 32, 64] in {
  defvar row = !sub(!logtwo(lane), 3);
  defvar letter = !substr("bwdq", row, 1);
  defvar L = !toupper(letter);
  defvar v = "*i" # lane;
  defvar unary = v # " = " # v;
  defvar binary = unary # " " # v;
  defvar ternary = binary # " " # v;
  defvar permutes = !if(!lt(lane, 32), EvexSizes, !if(!eq(lane, 32), [512], [256, 512]));
  defm : Sizes<"permvar." # Nth<["qi", "hi", "si", "di"], row>.Text, binary, "VPERM" # L # "v", "ba", sizes = permutes>;
  defm : Sizes<"vpermi2var." # Nth<["qi", "hi", "d", "q"], row>.Text, ternary, "VPERMI2" # L, "bac">;
  foreach element = !if(!lt(lane, 32), [v], [v, "*f" # lane]) in
    foreach size = EvexSizes in
      foreach name = ["compress", "expand"] in
        defm : EvexIntrinsic<"avx512.mask." # name, !interleave([element, "=", element, element, "Bits"], " "),
                             "VP" # !toupper(name) # L # Evex<size>.Suffix, "apk", size, !div(size, lane)>;

  if !gt(lane, 8) then
    foreach shift = ["psll", "psrl", "psra"] in {
      defvar name = "V" # !toupper(shift);
      // AVX2 has the other sizes, but no arithmetic shift of 64 bits.
      defvar sizes = !if(!and(!eq(lane, 64), !eq(shift, "psra")), EvexSizes, [512]);
      defm : Sizes<shift # "." # letter, unary # " v" # !div(128, lane) # "i" # lane, name # L, "ab", sizes = sizes>;
      defm : Sizes<shift # "v." # letter, binary, name # "V" # L, "ab", sizes = !if(!eq(lane, 16), EvexSizes, sizes)>;
      foreach size = sizes in
        def : X86Intrinsic<"avx512." # shift # "i." # letter # "." # size, unary # " i32", name # L,
                           !subst("%", Evex<size>.Suffix, "Shift(@%, @i%)"), size>;
    }
  if !ge(lane, 32) then {
    defvar floats = "*f" # lane;
    defvar p = !if(!eq(lane, 32), "ps", "pd");
    defm : Sizes<"conflict." # letter, unary, "VPCONFLICT" # L, "a">;
    defm : Sizes<"pternlog." # letter, ternary # " Imm", "VPTERNLOG" # L, "abcd">;
    defvar by_indices = !interleave([floats, "=", floats, v], " ");
    defm : Sizes<"permvar." # !if(!eq(lane, 32), "sf", "df"), by_indices, "VPERM" # L # "v", "ba", sizes = permutes>;
    defm : Sizes<"vpermi2var." # p, by_indices # " " # floats, "VPERMI2" # L, "bac">;
    defm : Widest<by_indices, [["vpermilvar." # p, "VPERMIL" # !toupper(p)]]>;
  }

  // What only moves masks about needs no mask register.
  defvar mask = "v" # lane # "i1";
  def : LoweredIntrinsic<"avx512.kadd." # letter, !interleave([mask, "=", mask, mask], " "), "AddMasks">;
  foreach test = [["z", "false"], ["c", "true"]] in
    def : LoweredIntrinsic<"avx512.ktest" # test[0] # "." # letter, "i32 = " # mask # " " # mask,
                           "TestMasks { inverts_first: " # test[1] # " }">;
}
foreach size = EvexSizes in {
  def : X86Intrinsic<"avx512.broadcastmb." # size, "*i64 = i8", "", "RepeatMask", size>;
  def : X86Intrinsic<"avx512.broadcastmw." # size, "*i32 = i16", "", "RepeatMask", size>;
}

// Before LLVM 22, the factors of the dot products had the lanes of the sum.
foreach row = [["vpdpbusd", "*i32", "*i8", "*i32"], ["vpdpbusds", "*i32", "*i8", "*i32"],
               ["vpdpwssd", "*i32", "*i16", "*i32"], ["vpdpwssds", "*i32", "*i16", "*i32"],
               ["vpmadd52l.uq", "*i64", "*i64"], ["vpmadd52h.uq", "*i64", "*i64"]] in
  foreach factors = !tail(!tail(row)) in {
    defvar signature = !interleave([row[1], "=", row[1], factors, factors], " ");
    defvar name = InstructionOf<[row[0]]>.Name;
    defm : Widest<signature, [[row[0], name]], "abc">;
    foreach l = VectorLengths in
      def : X86Intrinsic<"avx512." # row[0] # "." # l.Bits, signature, name,
                         "VexOrEvex(@" # l.Suffix # ", @" # Evex<l.Bits>.Suffix # ")", l.Bits>;
  }

foreach row = !range(6) in {
  defvar narrow = [8, 8, 8, 16, 16, 32][row];
  defvar wide = [16, 32, 64, 32, 64, 64][row];
  defvar letters = ["wb", "db", "qb", "dw", "qw", "qd"][row];
  foreach kind = ["pmov", "pmovs", "pmovus"] in {
    defvar name = "V" # !toupper(kind # letters);
    defm : Sizes<"mask." # kind # "." # letters # ".mem", "= ptr *i" # wide # " Mask", name # "_STORE", "abk", wide>;
    foreach size = EvexSizes in {
      defvar result = Lanes128<!div(size, wide), "i" # narrow>.Type;
      // Front ends write the others as `trunc`.
      if !or(!ne(kind, "pmov"), !eq(size, 128), !not(!or(!eq(letters, "wb"), !eq(letters, "qd")))) then
        defm : Sizes<"mask." # kind # "." # letters, !interleave([result, "= *i" # wide, result, "Mask"], " "), name,
                     "apk", wide, sizes = [size]>;
    }
  }
}

// Ciphers and Galois fields.
foreach name = ["aesenc", "aesenclast", "aesdec", "aesdeclast"] in
  defm : EvexIntrinsic<"aesni." # name # ".512", "*i64 = *i64 *i64", "V" # !toupper(name) # "Z", "ab", 512>;
defm : EvexIntrinsic<"pclmulqdq.512", "*i64 = *i64 *i64 Byte", "VPCLMULQDQZ", "abc", 512>;
foreach galois = [["gf2p8mulb", "", "ab"], ["gf2p8affineqb", " Byte", "abc"], ["gf2p8affineinvqb", " Byte", "abc"]] in {
  defvar signature = "*i8 = *i8 *i8" # galois[1];
  defm : BothLengths<"v%.128", "v%.256", signature, [[galois[0]]]>;
  defm : EvexIntrinsic<"v" # galois[0] # ".512", signature, "V" # !toupper(galois[0]) # "Z", galois[2], 512>;
}

// Gathers and scatters. Each has a name with a mask of `i1`s, and an older one with an integer.
foreach lane = ["f32", "f64", "i32", "i64"] in
  foreach index = ["i32", "i64"] in
    foreach size = EvexSizes in {
      defvar width = !cast<ValueType>(lane).Size;
      defvar count = !div(size, !if(!eq(index, "i64"), 64, width));
      defvar values = Lanes128<count, lane>.Type;
      defvar indices = Lanes128<count, index>.Type;
      defvar row = !div(!find("f32f64i32i64", lane), 3);
      defvar long = !strconcat(!if(!eq(index, "i32"), ".d", ".q"), Nth<["ps", "pd", "pi", "pq"], row>.Text, ".512");
      defvar short = !if(!eq(index, "i32"), "siv", "div") # !div(size, width) # "." # Nth<["sf", "df", "si", "di"],
                                                                                          row>.Text;
      defvar end = GatherName<index, lane>.End # Evex<size>.Suffix;
      foreach form = [["avx512.mask.", "v" # count # "i1"], ["avx512.", !if(!eq(count, 16), "i16", "i8")]] in {
        def : LoweredIntrinsic<form[0] # "gather" # !if(!eq(size, 512), long, "3" # short),
                               !interleave([values, "=", values, "ptr", indices, form[1], "i32:1,2,4,8"], " "),
                               "Gather(op::" # GatherName<index, lane>.Start # "GATHER" # end # ")">;
        def : LoweredIntrinsic<form[0] # "scatter" # !if(!eq(size, 512), long, short),
                               !interleave(["= ptr", form[1], indices, values, "i32:1,2,4,8"], " "),
                               "Scatter(op::" # GatherName<index, lane>.Start # "SCATTER" # end # ")">;
      }
    }

// Floats.
multiclass FirstLaneOnly<string name, string signature, string instruction, string roles> {
  defm : EvexIntrinsic<"avx512." # name, signature, instruction # "Z", roles, 128>;
}

foreach lane = [32, 64] in {
  defvar p = !if(!eq(lane, 32), "ps", "pd");
  defvar s = !if(!eq(lane, 32), "ss", "sd");
  defvar P = !toupper(p);
  defvar S = !toupper(s);
  defvar v = "*f" # lane;
  defvar unary = v # " = " # v;
  defvar binary = unary # " " # v;
  defvar ternary = binary # " " # v;
  defvar merged = " " # v # " Mask";

  foreach row = [["add", "Round"], ["sub", "Round"], ["mul", "Round"], ["div", "Round"], ["min", "Quiet"],
                 ["max", "Quiet"]] in {
    defvar name = "V" # !toupper(row[0]);
    defm : Sizes<row[0] # "." # p, binary, name # P, "ab", lane, row[1], [512]>;
    defm : FirstLaneOnly<"mask." # row[0] # "." # s # ".round", binary # merged # " " # row[1], name # S,
                         !if(!eq(row[1], "Round"), "abpkr", "abpks")>;
  }
  defm : Sizes<"sqrt." # p, unary, "VSQRT" # P, "a", lane, "Round", [512]>;
  defm : FirstLaneOnly<"mask.sqrt." # s, binary # merged # " Round", "VSQRT" # S, "abpkr">;
  foreach name = ["vfmadd", "vfmaddsub"] in
    defm : Sizes<name # "." # p, ternary, !toupper(name) # "213" # P, "abc", lane, "Round", [512]>;
  // The table has names without their types.
  defm : FirstLaneOnly<"vfmadd", !subst("*", "", ternary) # " Round", "VFMADD213" # S, "abcr">;

  foreach name = ["rcp14", "rsqrt14"] in {
    defm : Sizes<name # "." # p, unary # merged, "V" # !toupper(name) # P, "apk", lane>;
    defm : FirstLaneOnly<name # "." # s, binary # merged, "V" # !toupper(name) # S, "abpk">;
  }
  defm : Sizes<"mask.scalef." # p, binary # merged, "VSCALEF" # P, "abpk", lane, "Round">;
  defm : FirstLaneOnly<"mask.scalef." # s, binary # merged # " Round", "VSCALEF" # S, "abpkr">;
  defm : Sizes<"mask.getexp." # p, unary # merged, "VGETEXP" # P, "apk", lane, "Quiet">;
  defm : FirstLaneOnly<"mask.getexp." # s, binary # merged # " Quiet", "VGETEXP" # S, "abpks">;
  foreach name = ["getmant", "reduce", "rndscale"] in
    defm : Sizes<"mask." # name # "." # p, unary # " Imm" # merged, "V" # !toupper(name) # P, "abpk", lane, "Quiet">;
  defm : FirstLaneOnly<"mask.getmant." # s, binary # " Imm" # merged # " Quiet", "VGETMANT" # S, "abcpks">;
  defm : Sizes<"mask.range." # p, binary # " Imm" # merged, "VRANGE" # P, "abcpk", lane, "Quiet">;
  foreach name = ["range", "reduce", "rndscale"] in
    defm : FirstLaneOnly<"mask." # name # "." # s, binary # merged # " Imm Quiet", "V" # !toupper(name) # S, "abpkcs">;
  foreach kind = [["mask", "abcdk"], ["maskz", "abcdK"]] in {
    defvar signature = binary # " *i" # lane # " Imm Mask";
    defm : Sizes<kind[0] # ".fixupimm." # p, signature, "VFIXUPIMM" # P, kind[1], lane, "Quiet">;
    defm : FirstLaneOnly<kind[0] # ".fixupimm." # s, signature # " Quiet", "VFIXUPIMM" # S, kind[1] # "s">;
  }

  defvar comparison = " = " # v # " " # v # " i32:0-31 ";
  defm : Sizes<"mask.cmp." # p, "Bits" # comparison # "Bits", "VCMP" # P, "abck", lane, "Quiet">;
  defm : FirstLaneOnly<"mask.cmp." # s, "i8" # comparison # "i8 Quiet", "VCMP" # S, "abcks">;
  defm : FirstLaneOnly<"vcomi." # s, "i32" # comparison # "Quiet", "VCMP" # S, "abcs">;
  defm : Sizes<"fpclass." # p, "Bits = " # v # " Imm", "VFPCLASS" # P, "ab", lane>;
  defm : FirstLaneOnly<"mask.fpclass." # s, "i8 = " # v # " Imm i8", "VFPCLASS" # S, "abk">;

  foreach sign = ["", "u"] in {
    defvar U = !toupper(sign);
    foreach size = ["32", "64"] in {
      defvar to_integer = "i" # size # " = " # v;
      defvar tail = S # "2" # U # "SI" # size;
      defm : FirstLaneOnly<"vcvt" # s # "2" # sign # "si" # size, to_integer # " Round", "VCVT" # tail, "ar">;
      defm : FirstLaneOnly<"cvtt" # s # "2" # sign # "si" # !subst("32", "", size), to_integer # " Quiet",
                           "VCVTT" # tail,
                           "as">;
      // Every `i32` is a double.
      if !or(!eq(lane, 32), !eq(size, "64")) then
        defm : FirstLaneOnly<!if(!empty(sign), "cvtsi2" # s # size, "cvtusi" # !subst("32", "", size) # "2" # s),
                             unary # " i" # size # " Round", "VCVT" # U # "SI2" # S # size, "abr">;
    }
    foreach to = [32, 64] in
      foreach rounding = ["", "t"] in
        foreach size = EvexSizes in {
          defvar name = "cvt" # rounding # p # "2" # sign # !if(!eq(to, 32), "dq", "qq");
          defvar widest = !if(!gt(to, lane), to, lane);
          defvar result = Lanes128<!div(size, widest), "i" # to>.Type;
          defvar source = Lanes128<!div(size, widest), "f" # lane>.Type;
          // Front ends use the intrinsics of AVX for these.
          defvar has_older = !and(!empty(sign), !eq(to, 32), !lt(size, 512),
                                  !if(!eq(lane, 32), !not(!empty(rounding)), !eq(size, 256)));
          if !not(has_older) then
            defm : Sizes<"mask." # name, !interleave([result, "=", source, result, "Mask"], " "), "V" # !toupper(name),
                         "apk", widest, !if(!empty(rounding), "Round", "Quiet"), [size]>;
        }
  }
}

foreach sign = [["s", "VCVT", "cvt"], ["u", "VCVTU", "cvtu"]] in {
  foreach row = [["v16f32 = v16i32", "DQ2PSZ"], ["v8f32 = v8i64", "QQ2PSZ"], ["v8f64 = v8i64", "QQ2PDZ"]] in
    defm : EvexIntrinsic<"avx512." # sign[0] # "itofp.round", row[0] # " Round", sign[1] # row[1], "ar", 512>;
  // Rust's library has these, which cannot choose their rounding.
  foreach row = [["v2f64 = v2i64", "QQ2PDZ128"], ["v4f64 = v4i64", "QQ2PDZ256"], ["v4f32 = v4i64", "QQ2PSZ256"]] in
    defm : EvexIntrinsic<"avx512." # sign[0] # "itofp.round", row[0] # " i32:4", sign[1] # row[1], "ar",
                         !if(!eq(row[1], "QQ2PDZ128"), 128, 256)>;
  defm : Sizes<"mask." # sign[2] # "qq2ps", "v4f32 = v2i64 v4f32 i8", sign[1] # "QQ2PS", "apk", sizes = [128]>;
}
defm : EvexIntrinsic<"avx512.mask.cvtpd2ps", "v4f32 = v2f64 v4f32 i8", "VCVTPD2PSZ128", "apk", 128>;
defm : Sizes<"mask.cvtpd2ps", "v8f32 = v8f64 v8f32 i8", "VCVTPD2PS", "apk", 64, "Round", [512]>;
defm : Sizes<"mask.cvtps2pd", "v8f64 = v8f32 v8f64 i8", "VCVTPS2PD", "apk", 64, "Quiet", [512]>;
defm : Sizes<"mask.vcvtph2ps", "v16f32 = v16i16 v16f32 i16", "VCVTPH2PS", "apk", 32, "Quiet", [512]>;
defm : FirstLaneOnly<"mask.cvtsd2ss.round", "v4f32 = v4f32 v2f64 v4f32 i8 Round", "VCVTSD2SS", "abpkr">;
defm : FirstLaneOnly<"mask.cvtss2sd.round", "v2f64 = v2f64 v4f32 v2f64 i8 Quiet", "VCVTSS2SD", "abpks">;
defm : Sizes<"mask.vcvtps2ph", "v8i16 = *f32 Imm v8i16 i8", "VCVTPS2PH", "abpk", sizes = [128, 256]>;
defm : Sizes<"mask.vcvtps2ph", "v16i16 = v16f32 i32:0-7,12-255 v16i16 i16", "VCVTPS2PH", "abpk", sizes = [512]>;
defm : Sizes<"mask.vcvtps2ph", "v16i16 = v16f32 i32:8-11 v16i16 i16", "VCVTPS2PH", "aSpk", sizes = [512]>;
