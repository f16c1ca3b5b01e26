; A call that cannot touch the frame is marked, unless it is `notail`.
target triple = "x86_64-linux-gnu"
declare void @g()
define void @f() {
  notail call void @g()
  call void @g()
  ret void
}
