// MMX, which clang wrote before release 20. SSE's instructions do the work in the low half of a vector register.
// `Mmx` in src/tables.rs has the ways.

multiclass Mmx<string group, string signature, list<list<string>> rows, string way = "Plain"> {
  defm : Intrinsics<group, !subst("M", "v1i64", signature), rows, "Mmx(@, Mmx::" # way # ")">;
}

class WithLanes<list<string> stems, list<string> letters> {
  list<list<string>> Rows = !foldl([]<list<string>>, stems, all, stem,
                                   all # !foreach(letter, letters, [stem # "." # letter]));
}

defm : Mmx<"mmx.", "M = M M",
           WithLanes<["padd", "psub"], ["b", "w", "d", "q"]>.Rows #
           WithLanes<["padds", "paddus", "psubs", "psubus", "pavg"], ["b", "w"]>.Rows #
           WithLanes<["pcmpeq", "pcmpgt"], ["b", "w", "d"]>.Rows #
           WithLanes<["psll", "psrl"], ["w", "d", "q"]>.Rows # WithLanes<["psra"], ["w", "d"]>.Rows #
           [["pmulh.w"], ["pmull.w"], ["pmulhu.w"], ["pmulu.dq"], ["pmadd.wd"], ["pmaxu.b"], ["pmaxs.w"], ["pminu.b"],
            ["pmins.w"], ["psad.bw"], ["pand"], ["pandn"], ["por"], ["pxor"], ["punpcklbw"], ["punpcklwd"],
            ["punpckldq"]]>;
defm : Mmx<"mmx.", "M = M M", [["punpckhbw", "PUNPCKLBW"], ["punpckhwd", "PUNPCKLWD"], ["punpckhdq", "PUNPCKLDQ"]],
           "Upper">;
defm : Mmx<"mmx.", "M = M M", [["packsswb"], ["packssdw"], ["packuswb"]], "Joined">;
defm : Mmx<"mmx.", "i32 = M", [["pmovmskb"]]>;
defm : Mmx<"mmx.", "i32 = M i32:0-3", [["pextr.w"]]>;
defm : Mmx<"mmx.", "M = M i32 i32:0-3", [["pinsr.w"]]>;
foreach shift = WithLanes<["psll", "psrl"], ["w", "d", "q"]>.Rows # WithLanes<["psra"], ["w", "d"]>.Rows in
  defm : Mmx<"mmx.", "M = M i32", [[!subst(".", "i.", shift[0]), InstructionOf<shift>.Name]], "Count">;

defm : Mmx<"sse.", "M = M Byte", [["pshuf.w", "PSHUFLW"]]>;
defm : Mmx<"sse.", "M = v4f32", [["cvtps2pi", "CVTPS2DQ"], ["cvttps2pi", "CVTTPS2DQ"]], "TwoFloats">;
defm : Mmx<"sse.", "M = v2f64", [["cvtpd2pi", "CVTPD2DQ"], ["cvttpd2pi", "CVTTPD2DQ"]]>;
defm : Mmx<"sse.", "v2f64 = M", [["cvtpi2pd", "CVTDQ2PD"]]>;
defm : Mmx<"sse.", "v4f32 = v4f32 M", [["cvtpi2ps", "CVTDQ2PS"]], "Merged">;

defm : Mmx<"ssse3.", "M = M", WithLanes<["pabs"], ["b", "w", "d"]>.Rows>;
defm : Mmx<"ssse3.", "M = M M", WithLanes<["psign"], ["b", "w", "d"]>.Rows # [["pmadd.ub.sw"], ["pmul.hr.sw"]]>;
defm : Mmx<"ssse3.", "M = M M", WithLanes<["phadd", "phsub"], ["w", "d", "sw"]>.Rows, "Joined">;
defm : Mmx<"ssse3.", "M = M M", [["pshuf.b"]], "Doubled">;
defm : Mmx<"mmx.", "M = M M Byte", [["palignr.b", "PSRLDQ"]], "Window">;
def : X86Intrinsic<"mmx.movnt.dq", "= ptr v1i64", "MOVNTI64">;
