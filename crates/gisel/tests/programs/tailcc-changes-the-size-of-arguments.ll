; A million tail calls, whose arguments grow from none on the stack to many and shrink again, leave the stack as it was.
define tailcc i64 @few(i64 %n, i64 %sum) noinline {
  %done = icmp eq i64 %n, 0
  br i1 %done, label %stop, label %go
stop:
  ret i64 %sum
go:
  %less = sub i64 %n, 1
  %result = tail call tailcc i64 @some(i64 %less, i64 1, i64 1, i64 1, i64 1, i64 1, i64 1, i64 1, i64 %sum, i64 2)
  ret i64 %result
}

define tailcc i64 @some(i64 %n, i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f, i64 %g, i64 %sum, i64 %step) noinline {
  call void @work()
  %odd = trunc i64 %n to i1
  br i1 %odd, label %grow, label %shrink
grow:
  %grown = tail call tailcc i64 @many(i64 %n, [20 x i64] zeroinitializer, i64 %step, i64 %sum, i64 %g)
  ret i64 %grown
shrink:
  %more = add i64 %sum, %step
  %shrunk = tail call tailcc i64 @few(i64 %n, i64 %more)
  ret i64 %shrunk
}

define tailcc i64 @many(i64 %n, [20 x i64] %padding, i64 %step, i64 %sum, i64 %extra) noinline {
  %more = add i64 %sum, %step
  %most = add i64 %more, %extra
  %result = musttail call tailcc i64 @few(i64 %n, i64 %most)
  ret i64 %result
}

define void @work() noinline {
  call void asm sideeffect "", ""()
  ret void
}

define i32 @main() {
  %before = call ptr @llvm.stacksave()
  %sum = call tailcc i64 @few(i64 1000000, i64 0)
  %after = call ptr @llvm.stacksave()
  %moved = icmp ne ptr %before, %after
  %wrong = icmp ne i64 %sum, 2500000
  %fails = or i1 %moved, %wrong
  %status = zext i1 %fails to i32
  ret i32 %status
}
