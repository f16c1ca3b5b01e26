; A variable that a loop changes becomes a phi.
target triple = "x86_64-linux-gnu"
define i64 @f(i64 %n) {
  %i = alloca i64
  store i64 0, ptr %i
  br label %test
test:
  %old = load i64, ptr %i
  %new = add i64 %old, 1
  store i64 %new, ptr %i
  %more = icmp ult i64 %new, %n
  br i1 %more, label %test, label %done
done:
  %last = load i64, ptr %i
  ret i64 %last
}
