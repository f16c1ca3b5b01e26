; With AVX-512, these are passed without zmm registers, but otherwise than with AVX2. Each callee spells out the places.
; gisel's code for such a processor needs only AVX2.
define internal i1 @takes_mask(<32 x i8> %low, <32 x i8> %high) noinline #0 {
  %first = extractelement <32 x i8> %low, i32 1
  %last = extractelement <32 x i8> %high, i32 31
  %clear = extractelement <32 x i8> %high, i32 30
  %set = and i8 %first, %last
  %only = xor i8 %set, %clear
  %right = trunc i8 %only to i1
  ret i1 %right
}

define internal i1 @takes_unnamed(ptr byval(i64) %word, ptr byval([16 x i32]) align 64 %lanes, ...) noinline #0 {
  %address = getelementptr i32, ptr %lanes, i64 15
  %last = load i32, ptr %address
  %right = icmp eq i32 %last, 7
  ret i1 %right
}

define internal i1 @passes_mask() noinline #0 {
  %mask = bitcast i64 u0x8000000000000002 to <64 x i1>
  %right = call i1 @takes_mask(<64 x i1> %mask)
  ret i1 %right
}

define internal i1 @passes_unnamed() noinline "target-cpu"="x86-64-v4" {
  %word = alloca i64
  %lanes = insertelement <16 x i32> zeroinitializer, i32 7, i32 15
  %right = call i1 (ptr, ...) @takes_unnamed(ptr byval(i64) %word, <16 x i32> %lanes)
  ret i1 %right
}

define i32 @main() {
  %mask = call i1 @passes_mask()
  %unnamed = call i1 @passes_unnamed()
  %both = and i1 %mask, %unnamed
  %status = select i1 %both, i32 0, i32 1
  ret i32 %status
}

attributes #0 = { "target-cpu"="x86-64-v4" "min-legal-vector-width"="256" }
