; Each `insertvalue` into a large array leaves the earlier values as they were, also across a phi.
@choice = global i1 true

define i32 @main() {
entry:
  %one = insertvalue [40 x {i32, i32}] zeroinitializer, i32 1, 39, 1
  %two = insertvalue [40 x {i32, i32}] %one, {i32, i32} {i32 2, i32 3}, 0
  %other = insertvalue [40 x {i32, i32}] %one, i32 4, 39, 1
  %three = insertvalue [40 x {i32, i32}] %two, i32 5, 0, 0
  %choice = load volatile i1, ptr @choice
  br i1 %choice, label %change, label %join
change:
  %old = extractvalue [40 x {i32, i32}] %two, 0, 0
  %four = insertvalue [40 x {i32, i32}] %three, i32 %old, 7, 0
  br label %join
join:
  %chosen = phi [40 x {i32, i32}] [%four, %change], [%other, %entry]
  %a = extractvalue [40 x {i32, i32}] %chosen, 0, 0
  %b = extractvalue [40 x {i32, i32}] %chosen, 0, 1
  %c = extractvalue [40 x {i32, i32}] %chosen, 7, 0
  %d = extractvalue [40 x {i32, i32}] %chosen, 39, 1
  %e = extractvalue [40 x {i32, i32}] %other, 39, 1
  %f = extractvalue [40 x {i32, i32}] %other, 0, 0
  %v1 = insertelement <6 x i32> poison, i32 %a, i32 0
  %v2 = insertelement <6 x i32> %v1, i32 %b, i32 1
  %v3 = insertelement <6 x i32> %v2, i32 %c, i32 2
  %v4 = insertelement <6 x i32> %v3, i32 %d, i32 3
  %v5 = insertelement <6 x i32> %v4, i32 %e, i32 4
  %all = insertelement <6 x i32> %v5, i32 %f, i32 5
  %differences = xor <6 x i32> %all, <i32 5, i32 3, i32 2, i32 1, i32 4, i32 0>
  %status = call i32 @llvm.vector.reduce.or.v6i32(<6 x i32> %differences)
  ret i32 %status
}
