; The cycle of %x and %y has two entries and never ends, so the load of null never runs.

declare void @_exit(i32) noreturn
declare i32 @ualarm(i32, i32)
declare ptr @signal(i32, ptr)

define void @leave(i32 %signal) {
  musttail call void @_exit(i32 0) noreturn
  ret void
}

define i32 @spin(ptr %p, i32 %factor, i32 %trips, i1 %way) noinline {
entry:
  br label %head
head:
  %i = phi i32 [0, %entry], [%next, %latch]
  %sum = phi i32 [0, %entry], [%more, %latch]
  br i1 %way, label %x, label %y
x:
  %x.in = phi i32 [%i, %head], [%y.out, %y]
  %x.out = mul i32 %x.in, %factor
  %found = icmp eq i32 %x.out, 77
  br i1 %found, label %latch, label %y
y:
  %y.in = phi i32 [%i, %head], [%x.out, %x]
  %y.out = mul i32 %y.in, %factor
  br label %x
latch:
  %value = load i32, ptr %p
  %more = add i32 %sum, %value
  %next = add i32 %i, 1
  %goes.on = icmp ult i32 %next, %trips
  br i1 %goes.on, label %head, label %end
end:
  ret i32 %more
}

define i32 @main() {
  call ptr @signal(i32 14, ptr @leave)
  call i32 @ualarm(i32 50000, i32 0)
  call i32 @spin(ptr null, i32 2, i32 9, i1 true)
  ret i32 1
}
