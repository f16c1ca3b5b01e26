; A constant without x87's stored one is a NaN, as it is at run time.
define i32 @main() {
  %classed = call i1 @llvm.is.fpclass.f80(x86_fp80 0xK7FFF0000000000000001, i32 3)
  %unordered = fcmp uno x86_fp80 0xK00010000000000000005, 0xK3FFF8000000000000000
  %cast = bitcast i80 u0x40000000000000000005 to x86_fp80
  %differs = fcmp une x86_fp80 %cast, %cast
  %two = and i1 %classed, %unordered
  %all = and i1 %two, %differs
  %status = select i1 %all, i32 0, i32 1
  ret i32 %status
}
