; has: lsl #5
define i64 @shifted_operand(i64 %x, i64 %y) {
  %left = shl i64 %y, 5
  %sum = add i64 %x, %left
  ret i64 %sum
}

; has: sxtw #2]
define i32 @extended_index(ptr %base, i32 %index) {
  %wide = sext i32 %index to i64
  %entry = getelementptr i32, ptr %base, i64 %wide
  %value = load i32, ptr %entry
  ret i32 %value
}

; has: ldp
; has: madd
define i64 @pair_and_multiply_add(ptr %p, i64 %z) {
  %q = getelementptr i8, ptr %p, i64 8
  %x = load i64, ptr %p
  %y = load i64, ptr %q
  %product = mul i64 %x, %y
  %sum = add i64 %product, %z
  ret i64 %sum
}

; lacks: and
define i32 @bit_field(i32 %word) {
  %high = lshr i32 %word, 7
  %field = and i32 %high, 255
  ret i32 %field
}

; has: #3, .L
; lacks: cmp
define void @branch_on_bit(i32 %word, ptr %p) {
  %bit = and i32 %word, 8
  %clear = icmp eq i32 %bit, 0
  br i1 %clear, label %done, label %mark
mark:
  store i8 0, ptr %p
  br label %done
done:
  ret void
}

; lacks:  q
define void @copies_without_vectors(ptr %to, ptr %from, ptr %cleared) noimplicitfloat {
  call void @llvm.memcpy.p0.p0.i64(ptr %to, ptr %from, i64 32, i1 false)
  call void @llvm.memset.p0.i64(ptr %cleared, i8 0, i64 32, i1 false)
  ret void
}

; lacks: sp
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

; has: floorl
define fp128 @quadruple_floor(fp128 %x) {
  %floor = call fp128 @llvm.floor.f128(fp128 %x)
  ret fp128 %floor
}

; lacks: cnt
define i64 @counts_bits_without_vectors(i64 %x) noimplicitfloat {
  %count = call i64 @llvm.ctpop.i64(i64 %x)
  ret i64 %count
}

; has: ldar
; has: ldp
; has: dmb ishld
; has: stp
; lacks: xp
define void @atomic_pairs(ptr %p) "target-features"="+v8.4a" {
  %pair = load atomic i128, ptr %p seq_cst, align 16
  store atomic i128 %pair, ptr %p seq_cst, align 16
  ret void
}

; has: stnp w
; has: stnp d
define ptr @streams(ptr %p, i64 %word, <4 x float> %floats) {
  store i64 %word, ptr %p, !nontemporal !{i32 1}
  store <4 x float> %floats, ptr %p, !nontemporal !{i32 1}
  %next = getelementptr i8, ptr %p, i64 16
  ret ptr %next
}

; has: fcmpe
; lacks: cset
define void @branches_on_a_strict_comparison(ptr %p, double %x, double %y) strictfp {
  %less = call i1 @llvm.experimental.constrained.fcmps(double %x, double %y, metadata !"olt", metadata !"fpexcept.strict")
  br i1 %less, label %then, label %end
then:
  store i8 0, ptr %p
  br label %end
end:
  ret void
}

; has: umull v
; has: smull v
; lacks: mul x
define <2 x i64> @widening_products(<2 x i32> %a, <2 x i32> %b, <2 x i64> %c) {
  %x = sext <2 x i32> %a to <2 x i64>
  %y = sext <2 x i32> %b to <2 x i64>
  %signed = mul <2 x i64> %x, %y
  %low = and <2 x i64> %signed, splat (i64 4294967295)
  %high = lshr <2 x i64> %c, splat (i64 32)
  %unsigned = mul <2 x i64> %low, %high
  ret <2 x i64> %unsigned
}

; has: uzp1
; lacks: xtn
define <16 x i8> @long_truncation_packs_pairs(<16 x i32> %x) {
  %narrow = trunc <16 x i32> %x to <16 x i8>
  ret <16 x i8> %narrow
}

; has: uxtl2
; lacks:  ext
define <16 x i32> @long_extension_shares_its_first_step(<16 x i8> %x) {
  %wide = zext <16 x i8> %x to <16 x i32>
  ret <16 x i32> %wide
}

; has: lsr
; lacks: tst
define void @branch_on_a_chosen_bit(i64 %set, i64 %place, ptr %p) {
  %bit = shl i64 1, %place
  %masked = and i64 %set, %bit
  %is_clear = icmp eq i64 %masked, 0
  br i1 %is_clear, label %store, label %exit
store:
  store i8 0, ptr %p
  br label %exit
exit:
  ret void
}
