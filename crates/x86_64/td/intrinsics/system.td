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
}
