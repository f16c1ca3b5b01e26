; Code behind a branch on a constant may call what no object defines.

declare i32 @defined_nowhere()

define i32 @main() {
entry:
  br i1 false, label %never, label %first
never:
  %lost = call i32 @defined_nowhere()
  br label %first
first:
  %value = phi i32 [ %lost, %never ], [ 3, %entry ]
  br i1 true, label %second, label %join
second:
  br i1 true, label %join, label %join
join:
  %result = phi i32 [ 1, %first ], [ %value, %second ], [ %value, %second ]
  %status = sub i32 %result, 3
  ret i32 %status
}
