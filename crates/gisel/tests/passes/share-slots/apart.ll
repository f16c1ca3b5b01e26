; Locals whose lifetimes are apart get one slot.
target triple = "x86_64-linux-gnu"
declare void @use(ptr)
define void @f() {
  %a = alloca [8 x i64]
  %b = alloca [8 x i64]
  call void @llvm.lifetime.start.p0(ptr %a)
  call void @use(ptr %a)
  call void @llvm.lifetime.end.p0(ptr %a)
  call void @llvm.lifetime.start.p0(ptr %b)
  call void @use(ptr %b)
  call void @llvm.lifetime.end.p0(ptr %b)
  ret void
}
