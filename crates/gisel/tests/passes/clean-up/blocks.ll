; A constant branch is folded, blocks are merged, and an invoke that cannot unwind becomes a call.
target triple = "x86_64-linux-gnu"
declare i32 @g() nounwind
define i32 @f() personality ptr @g {
  br i1 true, label %call, label %never
call:
  %x = invoke i32 @g() to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } catch ptr null
  br label %never
never:
  ret i32 0
done:
  ret i32 %x
}
