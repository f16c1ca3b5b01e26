; A load in a loop takes what was stored just before it, unless something between may have changed those bytes.

declare void @llvm.memset.p0.i64(ptr, i8, i64, i1)

define i32 @neighbour(ptr %table, ptr %alias, i64 %length) noinline {
  br label %loop
loop:
  %i = phi i64 [ 0, %0 ], [ %next, %loop ]
  %sum = phi i32 [ 0, %0 ], [ %total, %loop ]
  %next = add i64 %i, 1
  %entry = getelementptr i32, ptr %table, i64 %i
  %same = getelementptr i32, ptr %alias, i64 %i
  store i32 1, ptr %entry
  %right = getelementptr i8, ptr %entry, i64 4
  store i32 9, ptr %right
  %following = getelementptr i32, ptr %table, i64 %next
  %again = getelementptr i8, ptr %following, i64 -4
  %value = load i32, ptr %again
  %total = add i32 %sum, %value
  %done = icmp eq i64 %next, 4
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %total
}

define i32 @aliased(ptr %table, ptr %alias, i64 %length) noinline {
  br label %loop
loop:
  %i = phi i64 [ 0, %0 ], [ %next, %loop ]
  %sum = phi i32 [ 0, %0 ], [ %total, %loop ]
  %next = add i64 %i, 1
  %entry = getelementptr i32, ptr %table, i64 %i
  %same = getelementptr i32, ptr %alias, i64 %i
  store i32 1, ptr %entry
  store i32 2, ptr %same
  %following = getelementptr i32, ptr %table, i64 %next
  %again = getelementptr i8, ptr %following, i64 -4
  %value = load i32, ptr %again
  %total = add i32 %sum, %value
  %done = icmp eq i64 %next, 4
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %total
}

define i32 @overlapped(ptr %table, ptr %alias, i64 %length) noinline {
  br label %loop
loop:
  %i = phi i64 [ 0, %0 ], [ %next, %loop ]
  %sum = phi i32 [ 0, %0 ], [ %total, %loop ]
  %next = add i64 %i, 1
  %entry = getelementptr i32, ptr %table, i64 %i
  %same = getelementptr i32, ptr %alias, i64 %i
  store i32 1, ptr %entry
  %byte = getelementptr i8, ptr %entry, i64 1
  store i8 1, ptr %byte
  %following = getelementptr i32, ptr %table, i64 %next
  %again = getelementptr i8, ptr %following, i64 -4
  %value = load i32, ptr %again
  %total = add i32 %sum, %value
  %done = icmp eq i64 %next, 4
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %total
}

define i32 @updated(ptr %table, ptr %alias, i64 %length) noinline {
  br label %loop
loop:
  %i = phi i64 [ 0, %0 ], [ %next, %loop ]
  %sum = phi i32 [ 0, %0 ], [ %total, %loop ]
  %next = add i64 %i, 1
  %entry = getelementptr i32, ptr %table, i64 %i
  %same = getelementptr i32, ptr %alias, i64 %i
  store i32 1, ptr %entry
  %old = atomicrmw add ptr %same, i32 2 monotonic
  %following = getelementptr i32, ptr %table, i64 %next
  %again = getelementptr i8, ptr %following, i64 -4
  %value = load i32, ptr %again
  %total = add i32 %sum, %value
  %done = icmp eq i64 %next, 4
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %total
}

define i32 @filled(ptr %table, ptr %alias, i64 %length) noinline {
  br label %loop
loop:
  %i = phi i64 [ 0, %0 ], [ %next, %loop ]
  %sum = phi i32 [ 0, %0 ], [ %total, %loop ]
  %next = add i64 %i, 1
  %entry = getelementptr i32, ptr %table, i64 %i
  %same = getelementptr i32, ptr %alias, i64 %i
  store i32 1, ptr %entry
  call void @llvm.memset.p0.i64(ptr %same, i8 0, i64 %length, i1 false)
  %following = getelementptr i32, ptr %table, i64 %next
  %again = getelementptr i8, ptr %following, i64 -4
  %value = load i32, ptr %again
  %total = add i32 %sum, %value
  %done = icmp eq i64 %next, 4
  br i1 %done, label %exit, label %loop
exit:
  ret i32 %total
}

define i32 @main() {
  %table = alloca [5 x i32]
  %neighbour = call i32 @neighbour(ptr %table, ptr %table, i64 4)
  %neighbour_error = xor i32 %neighbour, 4
  %aliased = call i32 @aliased(ptr %table, ptr %table, i64 4)
  %aliased_error = xor i32 %aliased, 8
  %overlapped = call i32 @overlapped(ptr %table, ptr %table, i64 4)
  %overlapped_error = xor i32 %overlapped, 1028
  %updated = call i32 @updated(ptr %table, ptr %table, i64 4)
  %updated_error = xor i32 %updated, 12
  %filled = call i32 @filled(ptr %table, ptr %table, i64 4)
  %filled_error = xor i32 %filled, 0
  %two = or i32 %neighbour_error, %aliased_error
  %three = or i32 %two, %overlapped_error
  %four = or i32 %three, %updated_error
  %all = or i32 %four, %filled_error
  %failed = icmp ne i32 %all, 0
  %status = zext i1 %failed to i32
  ret i32 %status
}
