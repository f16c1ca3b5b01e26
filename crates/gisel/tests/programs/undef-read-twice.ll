; An instruction that reads an undefined operand twice must see one value: twice anything is even.

define i32 @doubled(i32 %a, i32 %b, i32 %c, i32 %odd) noinline {
  %doubled = shl i32 undef, 1
  %low = and i32 %doubled, 1
  ret i32 %low
}

define i32 @main() {
  %first = call i32 @doubled(i32 0, i32 0, i32 0, i32 0)
  %second = call i32 @doubled(i32 0, i32 0, i32 0, i32 1)
  %either = or i32 %first, %second
  ret i32 %either
}
