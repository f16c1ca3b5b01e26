; lacks: %cl
define i64 @constant_shifts(i64 %x, i64 %y) {
  %left = shl i64 %x, 5
  %right = ashr i64 %y, 9
  %funnel = call i64 @llvm.fshl.i64(i64 %left, i64 %right, i64 3)
  ret i64 %funnel
}

; lacks: shlx
define i32 @constant_shift_with_bmi(i32 %x) "target-features"="+bmi2" {
  %left = shl i32 %x, 5
  ret i32 %left
}

; has: $4080
; lacks: shl
define ptr @scaled_field(ptr %base, i32 %word) {
  %high = lshr i32 %word, 7
  %field = and i32 %high, 255
  %index = zext i32 %field to i64
  %entry = getelementptr [16 x i8], ptr %base, i64 %index
  ret ptr %entry
}

; has: mulsd (%rdi), %xmm0
define double @folded_float_load(double %x, ptr %p) {
  %y = load double, ptr %p
  %product = fmul double %y, %x
  ret double %product
}

; has: paddd (%rdi)
; has: movups (%rsi)
define <4 x i32> @only_aligned_vectors_fold(<4 x i32> %x, ptr %aligned, ptr %any) {
  %y = load <4 x i32>, ptr %aligned, align 16
  %z = load <4 x i32>, ptr %any, align 4
  %sum = add <4 x i32> %x, %y
  %difference = sub <4 x i32> %sum, %z
  ret <4 x i32> %difference
}

; lacks: addsd (
define double @load_stays_above_store(double %x, ptr %p, ptr %q) {
  %y = load double, ptr %p
  store i64 0, ptr %q
  %sum = fadd double %x, %y
  ret double %sum
}

; has: divl
; has: idivq
define i64 @short_division_first(i64 %x, i64 %y) {
  %quotient = sdiv i64 %x, %y
  ret i64 %quotient
}

; has: addl $3, 8(%rdi,%rsi,4)
define void @update_in_memory(ptr %base, i64 %index) {
  %entry = getelementptr i32, ptr %base, i64 %index
  %field = getelementptr i8, ptr %entry, i64 8
  %old = load i32, ptr %field
  %new = add i32 %old, 3
  store i32 %new, ptr %field
  ret void
}

; has: vpaddd (%rsi)
; lacks: sha256msg1 (
define <4 x i32> @unaligned_vectors_fold_only_into_vex(<4 x i32> %x, ptr %p, ptr %q) "target-features"="+avx,+sha" {
  %y = load <4 x i32>, ptr %p, align 1
  %mixed = call <4 x i32> @llvm.x86.sha256msg1(<4 x i32> %x, <4 x i32> %y)
  %z = load <4 x i32>, ptr %q, align 1
  %sum = add <4 x i32> %mixed, %z
  ret <4 x i32> %sum
}

; has: addq $4, %rdi
; lacks: movq
define i32 @step_follows_last_use(ptr %start) {
entry:
  br label %loop
loop:
  %at = phi ptr [ %start, %entry ], [ %next, %loop ]
  %next = getelementptr i8, ptr %at, i64 4
  %word = load volatile i32, ptr %at
  %more = icmp sgt i32 %word, 0
  br i1 %more, label %loop, label %done
done:
  ret i32 %word
}

declare ptr @next_handler(i32)

; lacks: jmp .L
define void @dispatch_with_a_call_is_copied(ptr %table) {
entry:
  store ptr blockaddress(@dispatch_with_a_call_is_copied, %first), ptr %table
  store volatile ptr blockaddress(@dispatch_with_a_call_is_copied, %second), ptr %table
  store volatile ptr blockaddress(@dispatch_with_a_call_is_copied, %done), ptr %table
  br label %dispatch
first:
  br label %dispatch
second:
  br label %dispatch
dispatch:
  %code = phi i32 [ 0, %entry ], [ 1, %first ], [ 2, %second ]
  %handler = call ptr @next_handler(i32 %code)
  indirectbr ptr %handler, [label %first, label %second, label %done]
done:
  ret void
}

; lacks: xmm
define void @copies_without_vectors(ptr %to, ptr %from, ptr %cleared) noimplicitfloat {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 32, i1 false)
  call void @llvm.memset.p0.i64(ptr %cleared, i8 0, i64 32, i1 false)
  ret void
}

; lacks: rsp
define double @strict_floats_stay_in_registers(double %x) strictfp {
  %square = call double @llvm.experimental.constrained.fmul(double %x, double %x, metadata !"round.dynamic", metadata !"fpexcept.strict")
  %sum = call double @llvm.experimental.constrained.fadd(double %square, double 1.0, metadata !"round.dynamic", metadata !"fpexcept.strict")
  ret double %sum
}

; has: __atomic_load
; has: __atomic_store
; has: __atomic_exchange
define void @underaligned_atomics(ptr %p) {
  %value = load atomic i32, ptr %p seq_cst, align 2
  store atomic i32 %value, ptr %p seq_cst, align 2
  atomicrmw xchg ptr %p, i32 1 seq_cst, align 2
  ret void
}

; has: floorf128
define fp128 @quadruple_floor(fp128 %x) {
  %floor = call fp128 @llvm.floor.f128(fp128 %x)
  ret fp128 %floor
}

; has: movntps
; has: movntdq %
; has: movntdqa
; has: movntil
; has: movntiq
define void @streams(ptr %p, <4 x float> %floats, double %bits) "target-features"="+sse4.1" {
  store <4 x float> %floats, ptr %p, align 16, !nontemporal !{i32 1}
  %loaded = load <2 x i64>, ptr %p, align 16, !nontemporal !{i32 1}
  %sum = add <2 x i64> %loaded, %loaded
  store <2 x i64> %sum, ptr %p, align 16, !nontemporal !{i32 1}
  store i32 0, ptr %p, !nontemporal !{i32 1}
  %next = getelementptr i8, ptr %p, i64 4
  store i32 1, ptr %next, !nontemporal !{i32 1}
  %word = bitcast double %bits to i64
  store i64 %word, ptr %p, !nontemporal !{i32 1}
  ret void
}

; has: (%rsp)
define <4 x float> @vector_outlives_zeroall(<4 x float> %kept) "target-features"="+avx" {
  call void @llvm.x86.avx.vzeroall()
  ret <4 x float> %kept
}

; lacks: xmm
define i128 @atomic_pair_without_vectors(ptr %p) noimplicitfloat "target-features"="+avx,+cx16" {
  %pair = load atomic i128, ptr %p acquire, align 16
  ret i128 %pair
}

; lacks: fmadd
define double @fence_prevents_fusion(double %x, double %y) "target-features"="+fma" {
  %product = fmul fast double %x, 3.0
  %fenced = call double @llvm.arithmetic.fence(double %product)
  %sum = fadd fast double %fenced, %y
  ret double %sum
}

; has: vpaddd %zmm1, %zmm0, %zmm0 {%k
; lacks: kmov
; lacks: kand
define <16 x i32> @masks_stay_in_their_registers(<16 x i32> %x, <16 x i32> %y, <16 x i32> %z) "target-cpu"="x86-64-v4" {
  %below = icmp ult <16 x i32> %x, %y
  %above = icmp sgt <16 x i32> %y, %z
  %both = and <16 x i1> %below, %above
  %sum = add <16 x i32> %x, %y
  %result = select <16 x i1> %both, <16 x i32> %sum, <16 x i32> %x
  ret <16 x i32> %result
}

; has: vptestnmb
; has: kortestq
; lacks: kmov
define i1 @mask_is_tested_in_place(<64 x i8> %x, <64 x i8> %y) "target-cpu"="x86-64-v4" {
  %common = and <64 x i8> %x, %y
  %empty = icmp eq <64 x i8> %common, zeroinitializer
  %bits = bitcast <64 x i1> %empty to i64
  %any = icmp ne i64 %bits, 0
  ret i1 %any
}

; has: vpternlogq $150
; has: vprolq $7
; has: vpmullq
define <4 x i64> @short_vectors_use_evex(<4 x i64> %x, <4 x i64> %y, <4 x i64> %z) "target-cpu"="x86-64-v4" {
  %pair = xor <4 x i64> %x, %y
  %all = xor <4 x i64> %pair, %z
  %turned = call <4 x i64> @llvm.fshl.v4i64(<4 x i64> %all, <4 x i64> %all, <4 x i64> splat (i64 7))
  %product = mul <4 x i64> %turned, %y
  ret <4 x i64> %product
}

; has: vpgatherqq
define <8 x i64> @gather_is_one_instruction(<8 x ptr> %places, <8 x i1> %wanted, <8 x i64> %others) "target-cpu"="x86-64-v4" {
  %all = call <8 x i64> @llvm.masked.gather.v8i64.v8p0(<8 x ptr> %places, i32 8, <8 x i1> %wanted, <8 x i64> %others)
  ret <8 x i64> %all
}

; has: pmuludq
; lacks: pand
define <2 x i64> @widening_multiply_ignores_upper_halves(<2 x i64> %x, <2 x i64> %y) {
  %low = and <2 x i64> %x, splat (i64 4294967295)
  %high = lshr <2 x i64> %y, splat (i64 32)
  %product = mul <2 x i64> %low, %high
  ret <2 x i64> %product
}

; has: pmuludq
; lacks: pand
; lacks: psllq
define <2 x i64> @product_of_own_halves(<2 x i64> %x) {
  %words = bitcast <2 x i64> %x to <4 x i32>
  %low = and <2 x i64> %x, splat (i64 4294967295)
  %odd = and <4 x i32> %words, <i32 0, i32 -1, i32 poison, i32 -1>
  %moved = shufflevector <4 x i32> %odd, <4 x i32> poison, <4 x i32> <i32 1, i32 0, i32 3, i32 0>
  %high = bitcast <4 x i32> %moved to <2 x i64>
  %product = mul <2 x i64> %low, %high
  ret <2 x i64> %product
}

; has: incq %rax
; lacks: %rbx, %rdi
define i64 @argument_stays_where_it_arrived(i64 %x, ptr %f) {
  %y = call i64 %f(i64 %x)
  %product = mul i64 %y, %x
  %next = add i64 %product, 1
  ret i64 %next
}

; has: ,8), %rax
; lacks: shl
define i64 @element_of_three_words(i64 %base, i64 %index) {
  %offset = mul i64 %index, 24
  %element = add i64 %base, %offset
  ret i64 %element
}

; lacks: imul
define i1 @is_power_of_two(i32 %x) {
  %bits = call i32 @llvm.ctpop(i32 %x)
  %is_one = icmp eq i32 %bits, 1
  ret i1 %is_one
}

; has: mulq
; lacks: imulq
define i64 @both_halves_of_one_product(i64 %x, i64 %y) {
  %a = zext i64 %x to i128
  %b = zext i64 %y to i128
  %product = mul i128 %a, %b
  %shifted = lshr i128 %product, 64
  %folded = xor i128 %shifted, %product
  %result = trunc i128 %folded to i64
  ret i64 %result
}

; has: seto
; lacks: movabs
define i1 @is_least_integer(i64 %x) {
  %test = icmp eq i64 %x, -9223372036854775808
  ret i1 %test
}

; has: cmpq $-5
; lacks: movabs
define i1 @is_near_greatest_integer(i64 %x) {
  %test = icmp sgt i64 %x, 9223372036854775802
  ret i1 %test
}

; has: xorl
; lacks: $0
define i64 @zero_is_made_above_the_test(i64 %x, i64 %y, i64 %z) {
  %test = icmp ult i64 %x, %y
  %result = select i1 %test, i64 %z, i64 0
  ret i64 %result
}

; has: ,8)
; lacks: shl
define i64 @entry_of_three_words(ptr %table, i64 %index, ptr %out) {
  %entry = getelementptr [24 x i8], ptr %table, i64 %index
  store ptr %entry, ptr %out
  %value = load i64, ptr %entry
  ret i64 %value
}

; has: pmullw
; lacks: pmuludq
; lacks: pand
define <16 x i8> @blend_in_words(<16 x i8> %x, <16 x i8> %y) {
  %wide_x = zext <16 x i8> %x to <16 x i32>
  %wide_y = zext <16 x i8> %y to <16 x i32>
  %first = mul <16 x i32> %wide_x, splat (i32 77)
  %second = mul <16 x i32> %wide_y, splat (i32 179)
  %sum = add <16 x i32> %first, %second
  %high = lshr <16 x i32> %sum, splat (i32 8)
  %result = trunc <16 x i32> %high to <16 x i8>
  ret <16 x i8> %result
}

; lacks: psrlq
; lacks: paddq
define <2 x i64> @factor_without_lower_half(<2 x i64> %x) {
  %product = mul <2 x i64> %x, splat (i64 30064771072)
  ret <2 x i64> %product
}

; lacks: jmp .L
define i32 @cases_return_at_once(i32 %x, i32 %y) {
  switch i32 %x, label %exit [ i32 0, label %a
                               i32 1, label %b
                               i32 2, label %c
                               i32 3, label %d ]
a:
  br label %exit
b:
  br label %exit
c:
  br label %exit
d:
  br label %exit
exit:
  %result = phi i32 [ 9, %0 ], [ 4, %a ], [ 17, %b ], [ 2, %c ], [ 88, %d ]
  ret i32 %result
}

; has: cmpq 8(%rdi),
define i1 @load_sinks_past_two_branches(ptr %p, i64 %x, i64 %y, i64 %z) {
  %field = getelementptr i8, ptr %p, i64 8
  %late = load i64, ptr %field
  %first = icmp eq i64 %x, 1
  br i1 %first, label %second, label %no
second:
  %more = icmp eq i64 %y, 2
  br i1 %more, label %third, label %no
third:
  %last = icmp eq i64 %z, %late
  ret i1 %last
no:
  ret i1 false
}

; lacks: cmpq 8(%rdi),
define i1 @load_stays_above_a_store_on_the_way(ptr %p, i64 %x, i64 %y, i64 %z, ptr %q) {
  %field = getelementptr i8, ptr %p, i64 8
  %late = load i64, ptr %field
  %first = icmp eq i64 %x, 1
  br i1 %first, label %second, label %no
second:
  store i64 0, ptr %q
  %more = icmp eq i64 %y, 2
  br i1 %more, label %third, label %no
third:
  %last = icmp eq i64 %z, %late
  ret i1 %last
no:
  ret i1 false
}

; lacks: lea
; lacks: cmp
define void @loop_tests_the_stepped_counter(ptr %start, i32 %count) {
  br label %loop
loop:
  %p = phi ptr [ %start, %0 ], [ %next, %loop ]
  %left = phi i32 [ %count, %0 ], [ %fewer, %loop ]
  %next = getelementptr i8, ptr %p, i64 16
  %fewer = add i32 %left, -1
  %tag = getelementptr i8, ptr %p, i64 8
  store i8 0, ptr %tag
  %done = icmp eq i32 %left, 1
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; lacks: sd 1024(
define void @unrolled_trip_reads_what_it_stored(ptr %rows, double %x, i64 %count) {
  br label %loop
loop:
  %i = phi i64 [ 0, %0 ], [ %next, %loop ]
  %first = getelementptr [128 x double], ptr %rows, i64 %i
  %above = load double, ptr %first
  %sum = fadd double %above, %x
  %second = getelementptr i8, ptr %first, i64 1024
  store double %sum, ptr %second
  %odd = add i64 %i, 1
  %again = getelementptr [128 x double], ptr %rows, i64 %odd
  %stored = load double, ptr %again
  %total = fadd double %stored, %x
  %third = getelementptr i8, ptr %again, i64 1024
  store double %total, ptr %third
  %next = add i64 %i, 2
  %done = icmp eq i64 %next, %count
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; has: shufps
; lacks: andnps
define <4 x float> @one_lane_from_another_vector(<4 x float> %x, <4 x float> %y) {
  %result = shufflevector <4 x float> %x, <4 x float> %y, <4 x i32> <i32 3, i32 1, i32 5, i32 0>
  ret <4 x float> %result
}

; Each handler has its own copy of the dispatch, though all go there through one block.
; lacks: jmp .L
define void @handlers_dispatch_for_themselves(ptr %code, ptr %state) {
  br label %dispatch
dispatch:
  %at = phi ptr [ %code, %0 ], [ %next, %done ]
  %target = load ptr, ptr %at
  indirectbr ptr %target, [label %h0, label %h1, label %h2, label %h3, label %h4, label %h5, label %h6, label %h7]
h0:
  store volatile i32 0, ptr %state
  br label %done
h1:
  store volatile i32 1, ptr %state
  br label %done
h2:
  store volatile i32 2, ptr %state
  br label %done
h3:
  store volatile i32 3, ptr %state
  br label %done
h4:
  store volatile i32 4, ptr %state
  br label %done
h5:
  store volatile i32 5, ptr %state
  br label %done
h6:
  store volatile i32 6, ptr %state
  br label %done
h7:
  store volatile i32 7, ptr %state
  br label %done
done:
  %next = getelementptr i8, ptr %at, i64 8
  br label %dispatch
}

; has: addq $2
; lacks: addl
define void @twin_counters_become_one(ptr %table, i32 %count) {
  br label %loop
loop:
  %trips = phi i32 [ 0, %0 ], [ %more, %loop ]
  %i = phi i64 [ 0, %0 ], [ %next, %loop ]
  %more = add i32 %trips, 2
  %entry = getelementptr i32, ptr %table, i64 %i
  store i64 0, ptr %entry
  %next = add nuw i64 %i, 2
  %done = icmp eq i32 %more, %count
  br i1 %done, label %exit, label %loop
exit:
  ret void
}

; has: pmaddwd
; lacks: psrad
; lacks: pack
define <4 x i32> @dot_product_of_words(<8 x i16> %x, <8 x i16> %y) {
  %x0 = shufflevector <8 x i16> %x, <8 x i16> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %x1 = shufflevector <8 x i16> %x, <8 x i16> poison, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  %y0 = shufflevector <8 x i16> %y, <8 x i16> poison, <4 x i32> <i32 0, i32 2, i32 4, i32 6>
  %y1 = shufflevector <8 x i16> %y, <8 x i16> poison, <4 x i32> <i32 1, i32 3, i32 5, i32 7>
  %even_x = sext <4 x i16> %x0 to <4 x i32>
  %odd_x = sext <4 x i16> %x1 to <4 x i32>
  %even_y = sext <4 x i16> %y0 to <4 x i32>
  %odd_y = sext <4 x i16> %y1 to <4 x i32>
  %even = mul <4 x i32> %even_x, %even_y
  %odd = mul <4 x i32> %odd_x, %odd_y
  %sum = add <4 x i32> %even, %odd
  ret <4 x i32> %sum
}

; has: packssdw
; lacks: pcmpgtd
define <8 x i16> @packing_clamps_to_words(<8 x i32> %x) {
  %raised = call <8 x i32> @llvm.smax.v8i32(<8 x i32> %x, <8 x i32> splat (i32 -32768))
  %clamped = call <8 x i32> @llvm.smin.v8i32(<8 x i32> %raised, <8 x i32> splat (i32 32767))
  %words = trunc nsw <8 x i32> %clamped to <8 x i16>
  ret <8 x i16> %words
}

; has: packuswb
; lacks: pminsw
define <16 x i8> @packing_clamps_to_bytes(<16 x i16> %x) {
  %raised = call <16 x i16> @llvm.smax.v16i16(<16 x i16> %x, <16 x i16> zeroinitializer)
  %clamped = call <16 x i16> @llvm.smin.v16i16(<16 x i16> %raised, <16 x i16> splat (i16 255))
  %bytes = trunc nuw <16 x i16> %clamped to <16 x i8>
  ret <16 x i8> %bytes
}

; has: cvttpd2dq
; lacks: %eax
define double @whole_part_stays_in_a_vector_register(double %x) {
  %whole = fptosi double %x to i32
  %result = sitofp i32 %whole to double
  ret double %result
}

; lacks: cvttpd2dq
define double @strict_whole_part_converts_one_lane(double %x) strictfp {
  %whole = call i32 @llvm.experimental.constrained.fptosi.i32.f64(double %x, metadata !"fpexcept.strict") strictfp
  %result = call double @llvm.experimental.constrained.sitofp.f64.i32(i32 %whole, metadata !"round.dynamic", metadata !"fpexcept.strict") strictfp
  ret double %result
}

; The move for the next trip stands above the loop, so that the test at its end is the only branch.
; has: jne
; lacks: je
define i64 @old_counter_outlives_the_loop(ptr %text) {
  br label %loop
loop:
  %at = phi i64 [ 0, %0 ], [ %next, %loop ]
  %next = add i64 %at, 1
  %place = getelementptr i8, ptr %text, i64 %next
  %letter = load i8, ptr %place
  %done = icmp eq i8 %letter, 0
  br i1 %done, label %exit, label %loop
exit:
  ret i64 %at
}

; has: memcpy
define void @small_code_calls_for_a_copy(ptr %to, ptr %from) optsize {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 112, i1 false)
  ret void
}
