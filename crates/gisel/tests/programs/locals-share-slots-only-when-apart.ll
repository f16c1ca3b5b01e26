; Locals that are alive together keep their own bytes, also when one stays alive around a loop's back edge.
declare void @llvm.lifetime.start.p0(ptr)
declare void @llvm.lifetime.end.p0(ptr)

@rounds = global i32 3

define i32 @main() {
entry:
  %carried = alloca i64
  %early = alloca [4 x i64]
  %late = alloca i64, align 64
  %rounds = load volatile i32, ptr @rounds
  br label %loop

loop:
  %round = phi i32 [ 0, %entry ], [ %next, %latch ]
  call void @llvm.lifetime.start.p0(ptr %early)
  store volatile i64 1, ptr %early
  call void @llvm.lifetime.end.p0(ptr %early)
  call void @llvm.lifetime.start.p0(ptr %late)
  store volatile i64 2, ptr %late
  %address = ptrtoint ptr %late to i64
  store volatile i64 %address, ptr %late
  %stored = load volatile i64, ptr %late
  %misalignment = and i64 %stored, 63
  call void @llvm.lifetime.end.p0(ptr %late)
  %is_first = icmp eq i32 %round, 0
  br i1 %is_first, label %begin, label %latch

begin:
  call void @llvm.lifetime.start.p0(ptr %carried)
  store volatile i64 77, ptr %carried
  br label %latch

latch:
  %next = add i32 %round, 1
  %again = icmp ult i32 %next, %rounds
  br i1 %again, label %loop, label %done

done:
  %kept = load volatile i64, ptr %carried
  call void @llvm.lifetime.end.p0(ptr %carried)
  %damage = xor i64 %kept, 77
  %faults = or i64 %damage, %misalignment
  %failed = icmp ne i64 %faults, 0
  %status = zext i1 %failed to i32
  ret i32 %status
}
