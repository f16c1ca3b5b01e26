; What is still unknown gets its last answer, and an expectation becomes weights.
target triple = "x86_64-linux-gnu"
define i64 @f(ptr %p, i64 %x, i1 %c) {
  %is_constant = call i1 @llvm.is.constant.i64(i64 %x)
  br i1 %is_constant, label %zero, label %test
test:
  %likely = call i1 @llvm.expect.i1(i1 %c, i1 true)
  br i1 %likely, label %size, label %zero
size:
  %bytes = call i64 @llvm.objectsize.i64.p0(ptr %p, i1 false, i1 true, i1 false)
  ret i64 %bytes
zero:
  ret i64 0
}
