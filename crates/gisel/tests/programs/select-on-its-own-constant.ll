; A select whose constant condition is also one of its values is folded, and no rule rebuilds it for ever.
define i32 @first(i1 %x) noinline {
  %same = select i1 true, i1 true, i1 %x
  br i1 %same, label %yes, label %no
yes:
  ret i32 0
no:
  ret i32 1
}

define i32 @second(i1 %x) noinline {
  %same = select i1 false, i1 %x, i1 false
  br i1 %same, label %yes, label %no
yes:
  ret i32 2
no:
  ret i32 0
}

define i32 @main() {
  %first = call i32 @first(i1 false)
  %second = call i32 @second(i1 true)
  %wrong = or i32 %first, %second
  ret i32 %wrong
}
