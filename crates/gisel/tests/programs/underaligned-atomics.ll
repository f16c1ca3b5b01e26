; An atomic access that is aligned to less than its size, or is wider than any instruction, goes through libatomic.
; The address lies across two cache lines, where an instruction would fault or lock the bus.
@memory = global [128 x i8] zeroinitializer, align 64

define i1 @check16(ptr %p) noinline {
  store atomic i16 5, ptr %p release, align 1
  %five = atomicrmw add ptr %p, i16 2 seq_cst, align 1
  %seven = atomicrmw xchg ptr %p, i16 -3 acq_rel, align 1
  atomicrmw max ptr %p, i16 9 monotonic, align 1
  atomicrmw or ptr %p, i16 2 monotonic, align 1
  %failed = cmpxchg ptr %p, i16 1, i16 2 seq_cst acquire, align 1
  %eleven = extractvalue { i16, i1 } %failed, 0
  %done = cmpxchg ptr %p, i16 %eleven, i16 -12 seq_cst seq_cst, align 1
  %is_done = extractvalue { i16, i1 } %done, 1
  %last = load atomic i16, ptr %p acquire, align 1
  %product = mul i16 %five, %seven
  %sum = add i16 %eleven, %last
  %total = add i16 %product, %sum
  %is_total = icmp eq i16 %total, 34
  %right = and i1 %is_total, %is_done
  ret i1 %right
}

define i1 @check32(ptr %p) noinline {
  store atomic i32 5, ptr %p release, align 2
  %five = atomicrmw add ptr %p, i32 2 seq_cst, align 2
  %seven = atomicrmw xchg ptr %p, i32 -3 acq_rel, align 2
  atomicrmw max ptr %p, i32 9 monotonic, align 2
  atomicrmw or ptr %p, i32 2 monotonic, align 2
  %failed = cmpxchg ptr %p, i32 1, i32 2 seq_cst acquire, align 2
  %eleven = extractvalue { i32, i1 } %failed, 0
  %done = cmpxchg ptr %p, i32 %eleven, i32 -12 seq_cst seq_cst, align 2
  %is_done = extractvalue { i32, i1 } %done, 1
  %last = load atomic i32, ptr %p acquire, align 2
  %product = mul i32 %five, %seven
  %sum = add i32 %eleven, %last
  %total = add i32 %product, %sum
  %is_total = icmp eq i32 %total, 34
  %right = and i1 %is_total, %is_done
  ret i1 %right
}

define i1 @check64(ptr %p) noinline {
  store atomic i64 5, ptr %p release, align 4
  %five = atomicrmw add ptr %p, i64 2 seq_cst, align 4
  %seven = atomicrmw xchg ptr %p, i64 -3 acq_rel, align 4
  atomicrmw max ptr %p, i64 9 monotonic, align 4
  atomicrmw or ptr %p, i64 2 monotonic, align 4
  %failed = cmpxchg ptr %p, i64 1, i64 2 seq_cst acquire, align 4
  %eleven = extractvalue { i64, i1 } %failed, 0
  %done = cmpxchg ptr %p, i64 %eleven, i64 -12 seq_cst seq_cst, align 4
  %is_done = extractvalue { i64, i1 } %done, 1
  %last = load atomic i64, ptr %p acquire, align 4
  %product = mul i64 %five, %seven
  %sum = add i64 %eleven, %last
  %total = add i64 %product, %sum
  %is_total = icmp eq i64 %total, 34
  %right = and i1 %is_total, %is_done
  ret i1 %right
}

define i1 @check128(ptr %p) noinline {
  store atomic i128 5, ptr %p release, align 8
  %five = atomicrmw add ptr %p, i128 2 seq_cst, align 8
  %seven = atomicrmw xchg ptr %p, i128 -3 acq_rel, align 8
  atomicrmw max ptr %p, i128 9 monotonic, align 8
  atomicrmw or ptr %p, i128 2 monotonic, align 8
  %failed = cmpxchg ptr %p, i128 1, i128 2 seq_cst acquire, align 8
  %eleven = extractvalue { i128, i1 } %failed, 0
  %done = cmpxchg ptr %p, i128 %eleven, i128 -12 seq_cst seq_cst, align 8
  %is_done = extractvalue { i128, i1 } %done, 1
  %last = load atomic i128, ptr %p acquire, align 8
  %product = mul i128 %five, %seven
  %sum = add i128 %eleven, %last
  %total = add i128 %product, %sum
  %is_total = icmp eq i128 %total, 34
  %right = and i1 %is_total, %is_done
  ret i1 %right
}

define i1 @check256(ptr %p) noinline {
  store atomic i256 5, ptr %p release, align 32
  %five = atomicrmw add ptr %p, i256 2 seq_cst, align 32
  %seven = atomicrmw xchg ptr %p, i256 -3 acq_rel, align 32
  atomicrmw max ptr %p, i256 9 monotonic, align 32
  atomicrmw or ptr %p, i256 2 monotonic, align 32
  %failed = cmpxchg ptr %p, i256 1, i256 2 seq_cst acquire, align 32
  %eleven = extractvalue { i256, i1 } %failed, 0
  %done = cmpxchg ptr %p, i256 %eleven, i256 -12 seq_cst seq_cst, align 32
  %is_done = extractvalue { i256, i1 } %done, 1
  %last = load atomic i256, ptr %p acquire, align 32
  %product = mul i256 %five, %seven
  %sum = add i256 %eleven, %last
  %total = add i256 %product, %sum
  %is_total = icmp eq i256 %total, 34
  %right = and i1 %is_total, %is_done
  ret i1 %right
}

define i1 @check_double(ptr %p) noinline {
  store atomic double 1.5, ptr %p seq_cst, align 4
  atomicrmw fadd ptr %p, double 2.0 seq_cst, align 4
  %sum = load atomic double, ptr %p seq_cst, align 4
  %right = fcmp oeq double %sum, 3.5
  ret i1 %right
}

define i32 @main() {
  %right0 = call i1 @check_double(ptr getelementptr (i8, ptr @memory, i64 60))
  %bits16 = call i1 @check16(ptr getelementptr (i8, ptr @memory, i64 63))
  %right1 = and i1 %right0, %bits16
  %bits32 = call i1 @check32(ptr getelementptr (i8, ptr @memory, i64 62))
  %right2 = and i1 %right1, %bits32
  %bits64 = call i1 @check64(ptr getelementptr (i8, ptr @memory, i64 60))
  %right3 = and i1 %right2, %bits64
  %bits128 = call i1 @check128(ptr getelementptr (i8, ptr @memory, i64 56))
  %right4 = and i1 %right3, %bits128
  %bits256 = call i1 @check256(ptr getelementptr (i8, ptr @memory, i64 32))
  %right5 = and i1 %right4, %bits256
  %status = select i1 %right5, i32 0, i32 1
  ret i32 %status
}
