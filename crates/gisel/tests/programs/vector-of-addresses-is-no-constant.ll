; Addresses are interned like numbers, but a vector of them still has to be built from registers.

@numbers = global [2 x i32] [i32 3, i32 4]
@pair = global <2 x ptr> zeroinitializer

define i32 @main() {
  store volatile <2 x ptr> <ptr @numbers, ptr getelementptr (i32, ptr @numbers, i64 1)>, ptr @pair
  %second = load volatile ptr, ptr getelementptr (ptr, ptr @pair, i64 1)
  %four = load i32, ptr %second
  %status = sub i32 %four, 4
  ret i32 %status
}
