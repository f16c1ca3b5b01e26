// AVX-512: floats.

foreach lane = [32, 64] in {
  defvar p = !if(!eq(lane, 32), "ps", "pd");
  defvar s = !if(!eq(lane, 32), "ss", "sd");
  defvar P = !toupper(p);
  defvar S = !toupper(s);
  defvar packed = !if(!eq(lane, 32), 0x0F00, 0x660F00);
  defvar scalar = !if(!eq(lane, 32), 0xF30F00, 0xF20F00);
  defvar is_double = !eq(lane, 64);

  defvar arithmetic = !foreach(stem, ["ADD", "SUB", "MUL", "DIV", "MIN", "MAX", "SQRT", "UNPCKL", "UNPCKH", "SHUF",
                                      "PERMIL"], stem # P) # ["PERMIL" # P # "i"];
  defm V : AllSizes<lane, !foreach(stem, ["AND", "ANDN", "OR", "XOR"], stem # P)>;
  let Twin = "Foundation" in {
    defm V : AllSizes<lane, arithmetic>;
    defm V : OneSize<lane, ["UCOMI" # S, "COMI" # S]>;
    foreach order = ["132", "213", "231"] in {
      defvar stems = ["FMADD", "FMSUB", "FNMADD", "FNMSUB"];
      defm V : AllSizes<lane, !foreach(stem, stems # ["FMADDSUB", "FMSUBADD"], stem # order # P)>;
      defm V : OneSize<lane, !foreach(stem, stems, stem # order # S)>;
    }
    defm VPERM#P#v : EvexBinary<0x660F3816, "vperm" # p, lane, sizes = [256, 512]>;
  }
  defm VPERMI2#P : EvexTernary<0x660F3877, "vpermi2" # p, lane>;
  defm VPERMT2#P : EvexTernary<0x660F387F, "vpermt2" # p, lane>;

  defm VRCP14#P : EvexUnary<0x660F384C, "vrcp14" # p, lane>;
  defm VRCP14#S : EvexScalar<0x660F384D, "vrcp14" # s, lane>;
  defm VRSQRT14#P : EvexUnary<0x660F384E, "vrsqrt14" # p, lane>;
  defm VRSQRT14#S : EvexScalar<0x660F384F, "vrsqrt14" # s, lane>;
  foreach size = EvexSizes in {
    defvar suffix = ["{x}", "{y}", "{z}"][!sub(!logtwo(size), 7)];
    defm VFPCLASS#P#Evex<size>.Suffix
        : EvexForm<0x660F3A66, "vfpclass" # p # suffix # " $reg, $rm", lane, size, (outs KR:$reg), (ins), size,
                   true>;
  }
  defm VFPCLASS#S#Z : EvexForm<0x660F3A67, "vfpclass" # s # " $reg, $rm", lane, 128, (outs KR:$reg), (ins), lane,
                               true>;

  let mayRaiseFPException = true, Twin = "Foundation" in {
    foreach stem = ["add", "sub", "mul", "div", "min", "max", "sqrt"] in
      defm V#!toupper(stem)#S : EvexScalar<!cast<Inst>(!toupper(stem) # S).Opcode, "v" # stem # s, lane>;
    defvar three = (ins VR128:$tied, VR128:$vvvv);
    defm VCMP#P : EvexTest<!add(packed, 0xC2), "vcmp" # p, lane, true>;
    defm VCMP#S : EvexScalar<!add(scalar, 0xC2), "vcmp" # s, lane, true, (outs KR:$reg)>;
    defm VSCALEF#P : EvexBinary<0x660F382C, "vscalef" # p, lane>;
    defm VSCALEF#S : EvexScalar<0x660F382D, "vscalef" # s, lane>;
    defm VGETEXP#P : EvexUnary<0x660F3842, "vgetexp" # p, lane>;
    defm VGETEXP#S : EvexScalar<0x660F3843, "vgetexp" # s, lane>;
    let Meaning = !cast<Inst>("ROUND" # P).Meaning, Accepts = "below(b, 16)" in
      defm VRNDSCALE#P : EvexUnary<!add(0x660F3A08, is_double), "vrndscale" # p, lane, true>;
    defm VRNDSCALE#S : EvexScalar<!add(0x660F3A0A, is_double), "vrndscale" # s, lane, true>;
    defm VGETMANT#P : EvexUnary<0x660F3A26, "vgetmant" # p, lane, true>;
    defm VGETMANT#S : EvexScalar<0x660F3A27, "vgetmant" # s, lane, true>;
    defm VRANGE#P : EvexBinary<0x660F3A50, "vrange" # p, lane, true>;
    defm VRANGE#S : EvexScalar<0x660F3A51, "vrange" # s, lane, true>;
    defm VFIXUPIMM#P : EvexTernary<0x660F3A54, "vfixupimm" # p, lane, true>;
    defm VFIXUPIMM#S : EvexScalar<0x660F3A55, "vfixupimm" # s, lane, true, before = three>;
    defm VREDUCE#P : EvexUnary<0x660F3A56, "vreduce" # p, lane, true>;
    defm VREDUCE#S : EvexScalar<0x660F3A57, "vreduce" # s, lane, true>;

    foreach w = LongWidths in let VexBits = 128, IsEvex = true, OperandBits = w.Bits in
      foreach sign = ["si", "usi"] in {
        defvar is_signed = !eq(sign, "si");
        let Meaning = !if(is_signed, "", "r = merge(from_unsigned(b, " # lane # "), a)") in
          defm VCVT#!toupper(sign)#"2"#S#w.Bits#Z
              : RegOrMem<!add(scalar, !if(is_signed, 0x2A, 0x7B)),
                         "vcvt" # sign # "2" # s # w.Suffix # " $reg, $vvvv, $rm",
                         (outs VR128:$reg), (ins VR128:$vvvv), w.Regs, w.Mem>;
        foreach rounding = ["t", ""] in {
          defvar name = "vcvt" # rounding # s # "2" # sign;
          let Meaning = !if(!or(is_signed, !empty(rounding)), "", "r = to_natural(low(a, " # lane # "), r.bits)") in
            defm !toupper(name)#w.Bits#Z
                : RegOrMem<!add(scalar, !if(is_signed, 0x2C, 0x78), !empty(rounding)), name # w.Suffix # " $reg, $rm",
                           (outs w.Regs:$reg), (ins), VR128, Held<lane>.Mem>;
        }
      }
  }
  defm "" : Maskable<lane, arithmetic # ["CMP" # P, "FMADD231" # P, "RNDSCALE" # P]>;
}
let Twin = "Foundation" in defm VPERMPDi : EvexUnary<0x660F3A01, "vpermpd", 64, true, [256, 512]>;

// The W bit tells the width of the source's lanes. `formula` converts the lane `a`.
multiclass Conversion<int opcode, string name, int from, int to, string formula = ""> {
  defvar growing = "r = lanes(r.bits / " # to # ", " # !subst("(a", "(lane(a, " # from # ", i)", formula) # ")";
  let Meaning = !if(!or(!empty(formula), !ge(from, to)), EachLane<from, formula, "a">.M, growing) in
    defm !toupper(name) : EvexConvert<opcode, name, from, from, to>;
}

let mayRaiseFPException = true, Twin = "Foundation" in {
  defm "" : Conversion<0x0F5B, "vcvtdq2ps", 32, 32, "from_signed(a, 32)">;
  defm "" : Conversion<0xF20F7A, "vcvtudq2ps", 32, 32, "from_unsigned(a, 32)">;
  defm "" : Conversion<0xF30FE6, "vcvtdq2pd", 32, 64, "from_signed(a, 64)">;
  defm "" : Conversion<0xF30F7A, "vcvtudq2pd", 32, 64, "from_unsigned(a, 64)">;
  defm "" : Conversion<0x0F5B, "vcvtqq2ps", 64, 32, "from_signed(a, 32)">;
  defm "" : Conversion<0xF20F7A, "vcvtuqq2ps", 64, 32, "from_unsigned(a, 32)">;
  defm "" : Conversion<0xF30FE6, "vcvtqq2pd", 64, 64, "from_signed(a, 64)">;
  defm "" : Conversion<0xF30F7A, "vcvtuqq2pd", 64, 64, "from_unsigned(a, 64)">;
  defm "" : Conversion<0x660F5B, "vcvtps2dq", 32, 32>;
  defm "" : Conversion<0xF30F5B, "vcvttps2dq", 32, 32, "to_integer(a, TO_ZERO, 32)">;
  defm "" : Conversion<0x0F79, "vcvtps2udq", 32, 32>;
  defm "" : Conversion<0x0F78, "vcvttps2udq", 32, 32, "to_natural(a, 32)">;
  defm "" : Conversion<0x660F7B, "vcvtps2qq", 32, 64>;
  defm "" : Conversion<0x660F7A, "vcvttps2qq", 32, 64, "to_integer(a, TO_ZERO, 64)">;
  defm "" : Conversion<0x660F79, "vcvtps2uqq", 32, 64>;
  defm "" : Conversion<0x660F78, "vcvttps2uqq", 32, 64, "to_natural(a, 64)">;
  defm "" : Conversion<0xF20FE6, "vcvtpd2dq", 64, 32>;
  defm "" : Conversion<0x660FE6, "vcvttpd2dq", 64, 32, "to_integer(a, TO_ZERO, 32)">;
  defm "" : Conversion<0x0F79, "vcvtpd2udq", 64, 32>;
  defm "" : Conversion<0x0F78, "vcvttpd2udq", 64, 32, "to_natural(a, 32)">;
  defm "" : Conversion<0x660F7B, "vcvtpd2qq", 64, 64>;
  defm "" : Conversion<0x660F7A, "vcvttpd2qq", 64, 64, "to_integer(a, TO_ZERO, 64)">;
  defm "" : Conversion<0x660F79, "vcvtpd2uqq", 64, 64>;
  defm "" : Conversion<0x660F78, "vcvttpd2uqq", 64, 64, "to_natural(a, 64)">;
  defm "" : Conversion<0x0F5A, "vcvtps2pd", 32, 64, "fconvert(a, 64)">;
  defm "" : Conversion<0x660F5A, "vcvtpd2ps", 64, 32, "fconvert(a, 32)">;
  defm "" : Conversion<0x660F3813, "vcvtph2ps", 16, 32>;
  defm VCVTSS2SD : EvexScalar<0xF30F5A, "vcvtss2sd", 32>;
  defm VCVTSD2SS : EvexScalar<0xF20F5A, "vcvtsd2ss", 64>;
  foreach size = EvexSizes in defm VCVTPS2PH : EvexOut<0x660F3A1D, "vcvtps2ph", 32, size, !div(size, 2), imm = true>;
}
