; The flags allow an instruction that saturates, but only where no value reaches its limit.
@bytes = global <8 x i32> <i32 0, i32 1, i32 127, i32 128, i32 200, i32 254, i32 255, i32 7>
@words = global <8 x i32> <i32 0, i32 1, i32 32767, i32 32768, i32 40000, i32 65534, i32 65535, i32 7>
@signed = global <8 x i32> <i32 0, i32 -1, i32 127, i32 -128, i32 100, i32 -100, i32 1, i32 7>

define i32 @main() {
  %a = load volatile <8 x i32>, ptr @bytes
  %b = load volatile <8 x i32>, ptr @words
  %c = load volatile <8 x i32>, ptr @signed
  %a8 = trunc nuw <8 x i32> %a to <8 x i8>
  %b16 = trunc nuw <8 x i32> %b to <8 x i16>
  %c16 = trunc nsw <8 x i32> %c to <8 x i16>
  %c8 = trunc nsw <8 x i16> %c16 to <8 x i8>
  %x = icmp ne <8 x i8> %a8, <i8 0, i8 1, i8 127, i8 128, i8 200, i8 254, i8 255, i8 7>
  %y = icmp ne <8 x i16> %b16, <i16 0, i16 1, i16 32767, i16 32768, i16 40000, i16 65534, i16 65535, i16 7>
  %z = icmp ne <8 x i8> %c8, <i8 0, i8 -1, i8 127, i8 -128, i8 100, i8 -100, i8 1, i8 7>
  %xy = or <8 x i1> %x, %y
  %all = or <8 x i1> %xy, %z
  %wrong = bitcast <8 x i1> %all to i8
  %status = zext i8 %wrong to i32
  ret i32 %status
}
