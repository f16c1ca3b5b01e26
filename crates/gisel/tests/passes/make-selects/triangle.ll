; A cheap arm becomes a select. One that loads stays a branch.
target triple = "x86_64-linux-gnu"
define i32 @f(i1 %c, i1 %d, i32 %x, ptr %p) {
entry:
  br i1 %c, label %add, label %middle
add:
  %sum = add i32 %x, 3
  br label %middle
middle:
  %y = phi i32 [ %x, %entry ], [ %sum, %add ]
  br i1 %d, label %load, label %end
load:
  %loaded = load i32, ptr %p
  br label %end
end:
  %z = phi i32 [ %y, %middle ], [ %loaded, %load ]
  ret i32 %z
}
