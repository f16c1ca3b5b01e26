; At every level these calls are jumps, so the stack does not overflow: with arguments on the stack, with casts of the
; result, and with code after the call that nothing needs.
define i64 @ping(i64 %n, [9 x i64] %padding, i64 %x, i64 %y) noinline {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %stop, label %go
stop:
  ret i64 %x
go:
  %less = sub i64 %n, 1
  %pointer = tail call ptr @pong(i64 %less, [9 x i64] %padding, i64 %y, i64 %x)
  %unused = add i64 %n, 7
  %result = ptrtoint ptr %pointer to i64
  ret i64 %result
}

define ptr @pong(i64 %n, [9 x i64] %padding, i64 %x, i64 %y) noinline {
  %result = tail call i64 @ping(i64 %n, [9 x i64] %padding, i64 %x, i64 %y)
  %pointer = inttoptr i64 %result to ptr
  ret ptr %pointer
}

define i32 @main() {
  %result = call i64 @ping(i64 1000001, [9 x i64] zeroinitializer, i64 1, i64 0)
  %status = trunc i64 %result to i32
  ret i32 %status
}
