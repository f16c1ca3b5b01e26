; Only the blocks that a constant argument reaches are copied, and the callee goes away.
target triple = "x86_64-linux-gnu"
declare i32 @g(i32)
define internal i32 @callee(i1 %calls, i32 %x) {
  br i1 %calls, label %call, label %skip
call:
  %y = call i32 @g(i32 %x)
  ret i32 %y
skip:
  ret i32 %x
}
define i32 @f(i32 %x) {
  %y = call i32 @callee(i1 false, i32 %x)
  %z = call i32 @callee(i1 true, i32 %y)
  ret i32 %z
}
