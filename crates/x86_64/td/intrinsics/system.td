// Intrinsics for the instructions of instructions/system.td.

defm : Intrinsics<"", "= ptr",
                  [["fxsave"], ["fxsave64"], ["fxrstor"], ["fxrstor64"], ["clflushopt"], ["clwb"], ["cldemote"]]>;
foreach suffix = ["", "64"] in
  defm : Intrinsics<"", "= ptr i32 i32",
                    !foreach(name, ["xsave", "xrstor", "xsaveopt", "xrstors", "xsavec", "xsaves"], [name # suffix])>;
defm : Intrinsics<"", "=", [["xend"], ["serialize"], ["wbinvd"]]>;
defm : Intrinsics<"", "i8 = i32 i32 i32", [["tpause"], ["umwait"]], "Flag(@, Condition::Below)">;
def : X86Intrinsic<"xsetbv", "= i32 i32 i32", "XSETBV">;
def : X86Intrinsic<"sse3.mwait", "= i32 i32", "MWAIT">;
def : X86Intrinsic<"rdpmc", "i64 = i32", "RDPMC", "Halves(@)">;
def : X86Intrinsic<"rdpid", "i32 =", "RDPID">;
def : X86Intrinsic<"xbegin", "i32 =", "START_TRANSACTION">;
def : X86Intrinsic<"xabort", "= Byte", "XABORT">;
def : X86Intrinsic<"xtest", "i32 =", "XTEST", "Flag(@, Condition::NotEqual)">;
def : X86Intrinsic<"rdpkru", "i32 =", "RDPKRU", "Keys(@)">;
def : X86Intrinsic<"wrpkru", "= i32", "WRPKRU", "Keys(@)">;
def : X86Intrinsic<"flags.read.u64", "i64 =", "READ_FLAGS", "OnStack(@)">;
def : X86Intrinsic<"flags.write.u64", "= i64", "WRITE_FLAGS", "OnStack(@)">;

foreach size = ["32", "64"] in {
  defvar integer = "i" # size;
  defvar letter = !if(!eq(size, "32"), "d", "q");
  defm : Intrinsics<"", integer # " =", [["rdfsbase." # size], ["rdgsbase." # size]]>;
  defm : Intrinsics<"", "= " # integer,
                    [["wrfsbase." # size], ["wrgsbase." # size], ["incssp" # letter, "INCSSP" # size]]>;
  def : X86Intrinsic<"rdssp" # letter, integer # " = " # integer, "RDSSP" # size>;
  def : X86Intrinsic<"directstore" # size, "= ptr " # integer, "MOVDIRI" # size>;
  defm : Intrinsics<"", "= " # integer # " ptr",
                    [["wrss" # letter, "WRSS" # size], ["wruss" # letter, "WRUSS" # size]]>;
  defm : Intrinsics<"", "= ptr " # integer, !foreach(name, ["aadd", "aand", "aor", "axor"], [name # size])>;
  def : X86Intrinsic<"ptwrite" # size, "= " # integer, "PTWRITE" # size>;
}

defm : Intrinsics<"", "=",
                  [["wbnoinvd"], ["xsusldtrk"], ["xresldtrk"], ["setssbsy"], ["saveprevssp"], ["clui"], ["stui"],
                            ["mmx.emms", "EMMS"]]>;
defm : Intrinsics<"", "= ptr", [["clzero"], ["umonitor"], ["rstorssp"], ["clrssbsy"]]>;
defm : Intrinsics<"", "= ptr i32 i32", [["sse3.monitor", "MONITOR"], ["monitorx"]]>;
defm : Intrinsics<"", "i8 = ptr ptr", [["enqcmd"], ["enqcmds"]], "Flag(@, Condition::Equal)">;
def : X86Intrinsic<"mwaitx", "= i32 i32 i32", "MWAITX">;
def : X86Intrinsic<"rdpru", "i64 = i32", "RDPRU", "Halves(@)">;
def : X86Intrinsic<"movdir64b", "= ptr ptr", "MOVDIR64B">;
def : X86Intrinsic<"invpcid", "= i32 ptr", "INVPCID", "Extended(@)">;
def : X86Intrinsic<"senduipi", "= i64", "SENDUIPI">;
def : X86Intrinsic<"testui", "i8 =", "TESTUI", "Flag(@, Condition::Below)">;
def : X86Intrinsic<"int", "= i8:0-2,4-255", "INT">;
def : X86Intrinsic<"int", "= i8:3", "INT3", "Bare(@)">;
def : X86Intrinsic<"sse2.maskmov.dqu", "= v16i8 v16i8 ptr", "MASKMOVDQU">;
