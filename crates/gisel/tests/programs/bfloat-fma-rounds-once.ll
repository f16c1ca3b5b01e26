; A product that lies just between two bfloats, with an addend so small that an f64 sum loses it.

@cases = global [8 x [4 x i16]] [
  [4 x i16] [i16 u0x3f08, i16 u0x4088, i16 u0x0d14, i16 u0x4011],
  [4 x i16] [i16 u0x3f08, i16 u0x4088, i16 u0x8d14, i16 u0x4010],
  [4 x i16] [i16 u0x3f08, i16 u0x4088, i16 u0x0000, i16 u0x4010],
  [4 x i16] [i16 u0xbf08, i16 u0x4088, i16 u0x8001, i16 u0xc011],
  [4 x i16] [i16 u0x3fc0, i16 u0x3f81, i16 u0x8001, i16 u0x3fc1],
  [4 x i16] [i16 u0x3fc0, i16 u0x3f81, i16 u0x8000, i16 u0x3fc2],
  [4 x i16] [i16 u0x7f80, i16 u0x3f80, i16 u0x3f80, i16 u0x7f80],
  [4 x i16] [i16 u0x8000, i16 u0x3f80, i16 u0x8000, i16 u0x8000]
]

define i32 @main() {
entry:
  br label %case

case:
  %index = phi i32 [0, %entry], [%number, %next]
  %number = add i32 %index, 1
  %address = getelementptr [4 x i16], ptr @cases, i32 %index
  %row = load volatile <4 x bfloat>, ptr %address, align 2
  %a = extractelement <4 x bfloat> %row, i32 0
  %b = extractelement <4 x bfloat> %row, i32 1
  %c = extractelement <4 x bfloat> %row, i32 2
  %expected = extractelement <4 x bfloat> %row, i32 3
  %found = call bfloat @llvm.fma.bf16(bfloat %a, bfloat %b, bfloat %c)
  %expected.bits = bitcast bfloat %expected to i16
  %found.bits = bitcast bfloat %found to i16
  %is.right = icmp eq i16 %found.bits, %expected.bits
  br i1 %is.right, label %next, label %wrong

next:
  %is.last = icmp eq i32 %number, 8
  br i1 %is.last, label %right, label %case

right:
  ret i32 0

wrong:
  ret i32 %number
}
