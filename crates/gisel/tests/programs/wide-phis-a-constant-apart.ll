; Two phis are one apart on one edge. On the other, they are one apart only in their low 64 bits.
@seen = global i128 0

define void @see(i128 %value) noinline {
  store volatile i128 %value, ptr @seen
  ret void
}

define void @both(i1 %condition, i128 %near, i128 %far) noinline {
  br i1 %condition, label %left, label %right
left:
  %next = add i128 %near, 1
  call void @see(i128 0)
  br label %join
right:
  %above = add i128 %far, 9223372036854775807
  %below = add i128 %far, -9223372036854775808
  br label %join
join:
  %first = phi i128 [ %near, %left ], [ %above, %right ]
  %second = phi i128 [ %next, %left ], [ %below, %right ]
  call void @see(i128 %first)
  call void @see(i128 %second)
  ret void
}

@inputs = global [2 x i128] zeroinitializer

define i32 @main() {
  %condition = load volatile i1, ptr @inputs
  %zero = load volatile i128, ptr @inputs
  call void @both(i1 %condition, i128 %zero, i128 %zero)
  %last = load volatile i128, ptr @seen
  %is_wrong = icmp ne i128 %last, -9223372036854775808
  %status = zext i1 %is_wrong to i32
  ret i32 %status
}
