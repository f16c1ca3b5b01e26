; The test goes to the bottom, the product and the total leave the loop, and the counter gets 64 bits.
target triple = "x86_64-linux-gnu"
define void @f(ptr noalias %total, ptr %values, i32 %n, i32 %k) {
entry:
  br label %test
test:
  %i = phi i32 [ 0, %entry ], [ %next, %body ]
  %more = icmp slt i32 %i, %n
  br i1 %more, label %body, label %done
body:
  %square = mul i32 %k, %k
  %element = getelementptr i32, ptr %values, i32 %i
  %value = load i32, ptr %element
  %scaled = xor i32 %value, %square
  %old = load i32, ptr %total
  %new = add i32 %old, %scaled
  store i32 %new, ptr %total
  %next = add nsw i32 %i, 1
  br label %test
done:
  ret void
}
