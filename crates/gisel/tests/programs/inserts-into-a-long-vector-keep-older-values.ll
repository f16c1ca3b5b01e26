; Each insertion may take over the parts of the vector before it, but only if nothing else reads that.
@given = global <256 x i32> splat (i32 7)
@kept = global <256 x i32> zeroinitializer
@last = global <256 x i32> zeroinitializer
@one = global i32 1

define i32 @main() {
  %x = load volatile i32, ptr @one
  %v0 = load volatile <256 x i32>, ptr @given
  %v1 = insertelement <256 x i32> %v0, i32 %x, i64 3
  %v2 = insertelement <256 x i32> %v1, i32 %x, i64 100
  %alias = freeze <256 x i32> %v2
  %v3 = insertelement <256 x i32> %v2, i32 %x, i64 101
  %v4 = insertelement <256 x i32> %v3, i32 %x, i64 255
  store volatile <256 x i32> %v4, ptr @last
  store volatile <256 x i32> %alias, ptr @kept
  %first = call i32 @llvm.vector.reduce.add(<256 x i32> %v0)
  %l = load volatile <256 x i32>, ptr @last
  %k = load volatile <256 x i32>, ptr @kept
  %four = call i32 @llvm.vector.reduce.add(<256 x i32> %l)
  %two = call i32 @llvm.vector.reduce.add(<256 x i32> %k)
  %a = xor i32 %first, 1792
  %b = xor i32 %four, 1768
  %c = xor i32 %two, 1780
  %ab = or i32 %a, %b
  %abc = or i32 %ab, %c
  %wrong = icmp ne i32 %abc, 0
  %status = zext i1 %wrong to i32
  ret i32 %status
}
