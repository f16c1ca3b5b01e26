; A load takes the stored value past a store of another type, and the first store is dead.
target triple = "x86_64-linux-gnu"
define i32 @f(ptr %p, ptr %q, i32 %x) {
  store i32 0, ptr %p, !tbaa !3
  store i32 %x, ptr %p, !tbaa !3
  store float 1.0, ptr %q, !tbaa !4
  %y = load i32, ptr %p, !tbaa !3
  ret i32 %y
}
!0 = !{!"root"}
!1 = !{!"int", !0, i64 0}
!2 = !{!"float", !0, i64 0}
!3 = !{!1, !1, i64 0}
!4 = !{!2, !2, i64 0}
