; lround and lrint to an integer that is wider than the C library's `long`.

@large = global double 0x4450000000000000
@tie = global double -2.5

define i32 @main() {
  %large = load volatile double, ptr @large
  %tie = load volatile double, ptr @tie
  %negative = fneg double %large
  %single = fptrunc double %large to float
  %a = call i128 @llvm.lround.i128.f64(double %large)
  %b = call i128 @llvm.llrint.i128.f64(double %negative)
  %c = call i72 @llvm.llround.i72.f32(float %single)
  %d = call i128 @llvm.lround.i128.f64(double %tie)
  %e = call i128 @llvm.lrint.i128.f64(double %tie)
  %a.wrong = icmp ne i128 %a, 1180591620717411303424
  %b.wrong = icmp ne i128 %b, -1180591620717411303424
  %c.wrong = icmp ne i72 %c, 1180591620717411303424
  %d.wrong = icmp ne i128 %d, -3
  %e.wrong = icmp ne i128 %e, -2
  %ab = or i1 %a.wrong, %b.wrong
  %cd = or i1 %c.wrong, %d.wrong
  %abcd = or i1 %ab, %cd
  %wrong = or i1 %abcd, %e.wrong
  %status = zext i1 %wrong to i32
  ret i32 %status
}
