; A word that is shifted down gets zeros at its top, whatever its register holds above it.

define i64 @insert(i64 %kept, i64 %whole) noinline {
  %word = trunc i64 %whole to i32
  %shifted = lshr i32 %word, 4
  %field = zext i32 %shifted to i64
  %cleared = and i64 %kept, -4294967296
  %result = or i64 %cleared, %field
  ret i64 %result
}

@kept = global i64 u0x1111111122222222
@whole = global i64 u0xFFFFFFFF12345678

define i32 @main() {
  %kept = load volatile i64, ptr @kept
  %whole = load volatile i64, ptr @whole
  %result = call i64 @insert(i64 %kept, i64 %whole)
  %is_wrong = icmp ne i64 %result, u0x1111111101234567
  %status = zext i1 %is_wrong to i32
  ret i32 %status
}
