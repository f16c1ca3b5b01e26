; The rounding mode follows the environment and the mode as they are saved, reset and restored.
define i32 @main() strictfp {
  call void @llvm.set.rounding(i32 2)
  %environment = call i64 @llvm.get.fpenv.i64()
  %mode = call i64 @llvm.get.fpmode.i64()
  call void @llvm.reset.fpenv()
  %first = call i32 @observe(i32 1)
  call void @llvm.set.fpenv.i64(i64 %environment)
  %second = call i32 @observe(i32 2)
  call void @llvm.reset.fpmode()
  %third = call i32 @observe(i32 1)
  call void @llvm.set.fpmode.i64(i64 %mode)
  %fourth = call i32 @observe(i32 2)
  %early = or i32 %first, %second
  %late = or i32 %third, %fourth
  %status = or i32 %early, %late
  ret i32 %status
}

@quarter = global double 0.25

; Gives 0 if the mode is `%expected`: 1 for the nearest, or 2 for upward.
define i32 @observe(i32 %expected) noinline strictfp {
  %named = call i32 @llvm.get.rounding()
  %quarter = load volatile double, ptr @quarter
  %rounded = call i32 @llvm.experimental.constrained.lrint.i32.f64(double %quarter, metadata !"round.dynamic", metadata !"fpexcept.strict")
  %seen = add i32 %rounded, 1
  %name_differs = xor i32 %named, %expected
  %effect_differs = xor i32 %seen, %expected
  %differs = or i32 %name_differs, %effect_differs
  ret i32 %differs
}
