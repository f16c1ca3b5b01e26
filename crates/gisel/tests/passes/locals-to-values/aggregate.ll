; A structure is cut into its fields, through a copy. One whose address is passed on stays.
target triple = "x86_64-linux-gnu"
declare void @use(ptr)
define float @f(ptr %p, i32 %x) {
  %first = alloca { i32, float }
  %second = alloca { i32, float }
  %passed = alloca { i32, float }
  call void @llvm.memcpy.p0.p0.i64(ptr %first, ptr %p, i64 8, i1 false)
  store i32 %x, ptr %first
  call void @llvm.memcpy.p0.p0.i64(ptr %second, ptr %first, i64 8, i1 false)
  call void @llvm.memcpy.p0.p0.i64(ptr %passed, ptr %second, i64 8, i1 false)
  call void @use(ptr %passed)
  %field = getelementptr i8, ptr %second, i64 4
  %real = load float, ptr %field
  ret float %real
}
