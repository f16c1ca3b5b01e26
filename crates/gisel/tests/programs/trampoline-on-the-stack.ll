; A trampoline passes its context as the nest argument, and the stack that holds it can be executed.
define i32 @add(ptr nest %context, i32 %x) {
  %value = load i32, ptr %context
  %sum = add i32 %value, %x
  ret i32 %sum
}

define i32 @main() gc "statepoint-example" {
  %memory = alloca [32 x i8], align 16
  %context = alloca i32
  store i32 5, ptr %context
  call void @llvm.init.trampoline(ptr %memory, ptr @add, ptr %context)
  %entry = call ptr @llvm.adjust.trampoline(ptr %memory)
  %sum = call i32 %entry(i32 7)
  %status = sub i32 %sum, 12
  ret i32 %status
}
