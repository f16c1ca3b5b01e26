; has: lsl #5
define i64 @shifted_operand(i64 %x, i64 %y) {
  %left = shl i64 %y, 5
  %sum = add i64 %x, %left
  ret i64 %sum
}

; has: sxtw #2]
define i32 @extended_index(ptr %base, i32 %index) {
  %wide = sext i32 %index to i64
  %entry = getelementptr i32, ptr %base, i64 %wide
  %value = load i32, ptr %entry
  ret i32 %value
}

; has: ldp
; has: madd
define i64 @pair_and_multiply_add(ptr %p, i64 %z) {
  %q = getelementptr i8, ptr %p, i64 8
  %x = load i64, ptr %p
  %y = load i64, ptr %q
  %product = mul i64 %x, %y
  %sum = add i64 %product, %z
  ret i64 %sum
}

; lacks: and
define i32 @bit_field(i32 %word) {
  %high = lshr i32 %word, 7
  %field = and i32 %high, 255
  ret i32 %field
}

; has: #3, .L
; lacks: cmp
define void @branch_on_bit(i32 %word, ptr %p) {
  %bit = and i32 %word, 8
  %clear = icmp eq i32 %bit, 0
  br i1 %clear, label %done, label %mark
mark:
  store i8 0, ptr %p
  br label %done
done:
  ret void
}
