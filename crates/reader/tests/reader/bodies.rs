//! The MIR of each kind of instruction.

use crate::{bitcode, translate};

/// Text, text with CRLF and bitcode all give `expected`, apart from indentation and empty lines.
fn check(ir: &str, expected: &str) {
    let lines = |text: &str| text.lines().map(str::trim).filter(|line| !line.is_empty()).collect::<Vec<_>>().join("\n");
    let mir = translate(ir.as_bytes()).unwrap();
    assert_eq!(lines(&mir), lines(expected));
    assert_eq!(translate(ir.replace('\n', "\r\n").as_bytes()).unwrap(), mir, "with CRLF");
    assert_eq!(translate(&bitcode(ir)).unwrap(), mir, "from bitcode");
}

#[test]
fn arithmetic_keeps_its_flags_and_float_formats() {
    check(
        "define double @f(i32 %x, float %y) {
           %sum = add nuw nsw i32 %x, -7
           %half = ashr exact i32 %sum, 1
           %real = sitofp i32 %half to float
           %product = fmul nnan float %real, %y
           %wide = fpext float %product to double
           ret double %wide
         }",
        "bb.0:
           %0:_(i32) = G_CONSTANT i32 -7
           %1:_(i32) = G_CONSTANT i32 1
           %2:_(i32), %3:_(f32) = G_ARGUMENTS
           %4:_(i32) = nuw nsw G_ADD %2, %0
           %5:_(i32) = exact G_ASHR %4, %1
           %6:_(f32) = G_SITOFP %5
           %7:_(f32) = nnan G_FMUL %6, %3
           %8:_(f64) = G_FPEXT %7
           G_RETURN %8",
    );
}

#[test]
fn addresses_follow_the_layout_of_types() {
    check(
        "%pair = type { i8, i32 }
         define void @f(ptr %pairs, i64 %index) {
           %field = getelementptr %pair, ptr %pairs, i64 %index, i32 1
           %value = load volatile i32, ptr %field, align 2
           store atomic i32 %value, ptr %pairs release, align 4
           ret void
         }",
        "bb.0:
           %0:_(i64) = G_CONSTANT i64 3
           %1:_(i64) = G_CONSTANT i64 4
           %2:_(p0), %3:_(i64) = G_ARGUMENTS
           %4:_(i64) = G_SHL %3, %0
           %5:_(p0) = G_PTR_ADD %2, %4
           %6:_(p0) = G_PTR_ADD %5, %1
           %7:_(i32) = G_LOAD %6 :: (volatile load (i32), align 2)
           G_STORE %7, %2 :: (store release (i32))
           G_RETURN",
    );
}

#[test]
fn an_aggregate_is_its_members() {
    check(
        "declare { i8, i64 } @g(i64)
         define { i8, i64 } @f(i64 %x) {
           %both = call { i8, i64 } @g(i64 %x)
           %second = extractvalue { i8, i64 } %both, 1
           %most = call i64 @llvm.umax.i64(i64 %second, i64 %x)
           %changed = insertvalue { i8, i64 } %both, i64 %most, 1
           ret { i8, i64 } %changed
         }",
        "bb.0:
           %0:_(p0) = G_GLOBAL_VALUE @g
           %1:_(i64) = G_ARGUMENTS
           %2:_(i8), %3:_(i64) = G_CALL %0, %1, call(results(member, continues member offset 8))
           %4:_(i64) = G_UMAX %3, %1
           G_RETURN %2, %4",
    );
}

#[test]
fn a_phi_names_later_values_and_each_predecessor_once() {
    check(
        "define i8 @f(i8 %x) {
         entry:
           switch i8 %x, label %exit [ i8 1, label %again  i8 2, label %again ]
         again:
           %old = phi i8 [ %x, %entry ], [ %x, %entry ], [ %new, %again ]
           %new = shl i8 %old, 1
           %more = icmp sgt i8 %new, %x
           br i1 %more, label %again, label %exit
         exit:
           ret i8 %x
         }",
        "bb.0:
           %0:_(i8) = G_CONSTANT i8 1
           %1:_(i8) = G_CONSTANT i8 2
           %2:_(i8) = G_ARGUMENTS
           G_SWITCH %2, %bb.2, %0, %bb.1, %1, %bb.1
         bb.1:
           %3:_(i8) = G_PHI %2, %bb.0, %4, %bb.1
           %4:_(i8) = G_SHL %3, %0
           %5:_(i1) = G_ICMP intpred(sgt), %4, %2
           G_BRCOND %5, %bb.1
           G_BR %bb.2
         bb.2:
           G_RETURN %2",
    );
}

#[test]
fn vectors_keep_their_lanes() {
    check(
        "define i16 @f(<2 x i16> %v, i64 %lane) {
           %mixed = shufflevector <2 x i16> %v, <2 x i16> %v, <4 x i32> <i32 3, i32 poison, i32 0, i32 1>
           %picked = extractelement <4 x i16> %mixed, i64 %lane
           ret i16 %picked
         }",
        "bb.0:
           %0:_(<2 x i16>), %1:_(i64) = G_ARGUMENTS
           %2:_(<4 x i16>) = G_SHUFFLE_VECTOR %0, %0, shufflemask(3, undef, 0, 1)
           %3:_(i16) = G_EXTRACT_VECTOR_ELT %2, %1
           G_RETURN %3",
    );
}
