; The stack pointer is saved on a path that needs no frame so far. Restoring it must not release the frame.
define internal void @overwrite() noinline {
  %buffer = alloca [32 x i64]
  store volatile [32 x i64] zeroinitializer, ptr %buffer
  ret void
}

define internal i32 @work(i32 %n) noinline {
entry:
  %local = alloca i32
  %saved = call ptr @llvm.stacksave.p0()
  %skips = icmp eq i32 %n, 0
  br i1 %skips, label %early, label %late
early:
  ret i32 1
late:
  store volatile i32 0, ptr %local
  call void @llvm.stackrestore.p0(ptr %saved)
  call void @overwrite()
  %status = load volatile i32, ptr %local
  ret i32 %status
}

define i32 @main(i32 %count) {
  %status = call i32 @work(i32 %count)
  ret i32 %status
}
