; A coldcc function preserves every register but rax and those of its results, even the one that probes the stack.
define internal void @scribble() noinline {
  call void asm sideeffect "xorl %esi, %esi; xorps %xmm9, %xmm9", "~{rsi},~{xmm9},~{flags}"()
  ret void
}

define coldcc void @rare() noinline {
  tail call void @scribble()
  ret void
}

define coldcc void @large() noinline "probe-stack"="inline-asm" {
  %buffer = alloca [20000 x i8]
  store volatile i8 1, ptr %buffer
  ret void
}

define internal i1 @preserves(ptr %callee) noinline noredzone {
  %after = call { i64, i64, double } asm sideeffect alignstack "callq *$6",
      "={rsi},={r11},={xmm9},0,1,2,r,~{rax},~{memory},~{flags}"(i64 40, i64 2, double 1.5, ptr %callee)
  %rsi = extractvalue { i64, i64, double } %after, 0
  %r11 = extractvalue { i64, i64, double } %after, 1
  %xmm9 = extractvalue { i64, i64, double } %after, 2
  %sum = add i64 %rsi, %r11
  %words = icmp eq i64 %sum, 42
  %vectors = fcmp oeq double %xmm9, 1.5
  %both = and i1 %words, %vectors
  ret i1 %both
}

define i32 @main() {
  %first = call i1 @preserves(ptr @rare)
  %second = call i1 @preserves(ptr @large)
  %both = and i1 %first, %second
  %status = select i1 %both, i32 0, i32 1
  ret i32 %status
}
