; Under an invoke, calls become invokes and resuming reaches the landing pad of the caller.
target triple = "x86_64-linux-gnu"
declare void @g()
declare void @clean() nounwind
define internal void @callee() personality ptr @g {
  call void @g()
  invoke void @g() to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } cleanup
  call void @clean()
  resume { ptr, i32 } %exception
done:
  ret void
}
define i32 @f() personality ptr @g {
  invoke void @callee() to label %done unwind label %pad
pad:
  %exception = landingpad { ptr, i32 } catch ptr null
  %selector = extractvalue { ptr, i32 } %exception, 1
  ret i32 %selector
done:
  ret i32 0
}
