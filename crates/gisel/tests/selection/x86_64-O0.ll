; lacks: idiv
define i64 @difference_of_pointers(i64 %bytes) {
  %records = sdiv exact i64 %bytes, 24
  ret i64 %records
}

; has: idiv
define i32 @division_by_zero_stays(i32 %x) {
  %quotient = sdiv i32 %x, 0
  ret i32 %quotient
}

; lacks: set
define i1 @widened_truth_value(i32 %x, ptr %p) {
  %is_small = icmp slt i32 %x, 5
  %wide = zext i1 %is_small to i32
  %holds = icmp ne i32 %wide, 0
  br i1 %holds, label %yes, label %no
yes:
  ret i1 true
no:
  ret i1 false
}

; lacks: (%rsp)
define i32 @counter_in_a_register(i32 %n) {
  %counter = alloca i32
  store i32 0, ptr %counter
  br label %loop
loop:
  %old = load i32, ptr %counter
  %new = add i32 %old, 1
  store i32 %new, ptr %counter
  %goes_on = icmp slt i32 %new, %n
  br i1 %goes_on, label %loop, label %done
done:
  %last = load i32, ptr %counter
  ret i32 %last
}

; lacks: (%rsp)
define i32 @phi_in_a_register(i32 %n) {
entry:
  br label %loop
loop:
  %old = phi i32 [ 0, %entry ], [ %new, %loop ]
  %new = add i32 %old, 1
  %goes_on = icmp slt i32 %new, %n
  br i1 %goes_on, label %loop, label %done
done:
  ret i32 %new
}

; has: (%rsp)
define i32 @volatile_local(i32 %n) {
  %local = alloca i32
  store volatile i32 %n, ptr %local
  %value = load volatile i32, ptr %local
  ret i32 %value
}

declare i32 @setjmp(ptr) returns_twice

; has: (%rsp), %eax
define i32 @local_beside_setjmp(ptr %buffer) {
  %local = alloca i32
  br label %loop
loop:
  store i32 77, ptr %local
  %again = call i32 @setjmp(ptr %buffer)
  %goes_on = icmp ne i32 %again, 0
  br i1 %goes_on, label %loop, label %done
done:
  %value = load i32, ptr %local
  ret i32 %value
}
