; A branch decides a later compare, and an edge that decides a branch goes past it.
target triple = "x86_64-linux-gnu"
declare i1 @g()
define i32 @f(i32 %x) {
entry:
  %small = icmp ult i32 %x, 10
  br i1 %small, label %ask, label %join
ask:
  %smallish = icmp ult i32 %x, 20
  %answer = call i1 @g()
  %both = and i1 %smallish, %answer
  br label %join
join:
  %goes = phi i1 [ false, %entry ], [ %both, %ask ]
  br i1 %goes, label %yes, label %no
yes:
  ret i32 1
no:
  ret i32 2
}
