; A worker reuses its storage. What the first function did with the frame pointer must not be seen from the second.
define internal void @nothing() noinline {
  call void asm sideeffect "", ""()
  ret void
}

define internal i64 @keeps_many(i64 %a, i64 %b, i64 %c, i64 %d, i64 %e, i64 %f) noinline {
  call void @nothing()
  %ab = mul i64 %a, %b
  %cd = mul i64 %c, %d
  %ef = mul i64 %e, %f
  %abcd = add i64 %ab, %cd
  %all = add i64 %abcd, %ef
  ret i64 %all
}

define internal ptr @frame() noinline {
  %frame = call ptr @llvm.frameaddress.p0(i32 0)
  ret ptr %frame
}

define i32 @main(i32 %count) {
  %sum = call i64 @keeps_many(i64 1, i64 2, i64 3, i64 4, i64 5, i64 6)
  %frame = call ptr @frame()
  %is_wrong = icmp ne i64 %sum, 44
  %is_null = icmp eq ptr %frame, null
  %fails = or i1 %is_wrong, %is_null
  %status = zext i1 %fails to i32
  ret i32 %status
}
