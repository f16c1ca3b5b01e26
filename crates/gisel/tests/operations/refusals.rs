//! Operations that gisel must refuse by name, since it has nothing that fits them exactly.

use std::fs;

use crate::support::llc;

/// The target, a function's parameters and only instruction, and what the message must hold.
const REFUSED: [(&str, &str, &str, &str); 17] = [
    (
        "aarch64",
        "<2 x i64> %a",
        "call <2 x i64> @llvm.aarch64.neon.smax.v2i64(<2 x i64> %a, <2 x i64> %a)",
        "neon.smax",
    ),
    ("aarch64", "<4 x float> %a", "call <4 x float> @llvm.aarch64.neon.sqabs.v4f32(<4 x float> %a)", "neon.sqabs"),
    ("aarch64", "<4 x i32> %a", "call <4 x i32> @llvm.aarch64.neon.frecpe.v4i32(<4 x i32> %a)", "neon.frecpe"),
    ("aarch64", "<4 x i32> %a", "call <4 x i32> @llvm.aarch64.neon.abs.other.v4i32(<4 x i32> %a)", "neon.abs.other"),
    ("aarch64", "<8 x i16> %a", "call <8 x i8> @llvm.aarch64.neon.rshrn.v8i8(<8 x i16> %a, i32 9)", "neon.rshrn"),
    ("x86_64", "<4 x i32> %a", "call i32 @llvm.x86.sse2.pmovmskb.128(<4 x i32> %a)", "sse2.pmovmskb"),
    ("x86_64", "i16 %a", "call { i8, i16 } @llvm.x86.addcarry.16(i8 0, i16 %a, i16 %a)", "addcarry.16"),
    ("x86_64", "float %a", "call float @llvm.experimental.sqrt.f32(float %a)", "experimental.sqrt"),
    ("x86_64", "float %a", "call float @llvm.sqrt.f32(float %a, float %a)", "llvm.sqrt"),
    ("aarch64", "i64 %a", "call <vscale x 4 x i1> @llvm.get.active.lane.mask.nxv4i1.i64(i64 %a, i64 %a)", "vscale"),
    ("aarch64", "", "call <vscale x 4 x i32> @llvm.stepvector.nxv4i32()", "vscale"),
    ("aarch64", "", "call i32 @llvm.vector.reduce.add.nxv4i32(<vscale x 4 x i32> zeroinitializer)", "vscale"),
    ("aarch64", "ptr %p", "load { <vscale x 2 x i64>, <vscale x 2 x i64> }, ptr %p", "vscale"),
    (
        "x86_64",
        "ptr addrspace(256) %p, i64 %n",
        "call void @llvm.memmove.p0.p256.i64(ptr null, ptr addrspace(256) %p, i64 %n, i1 false)",
        "segment",
    ),
    ("x86_64", "ptr addrspace(257) %p", "load atomic i64, ptr addrspace(257) %p seq_cst, align 4", "segment"),
    (
        "x86_64",
        "ptr addrspace(256) %p",
        "call i32 asm \"movl $1, $0\", \"=r,*m\"(ptr addrspace(256) elementtype(i32) %p)",
        "address space",
    ),
    ("x86_64", "ptr %p", "addrspacecast ptr %p to ptr addrspace(270)", "32-bit pointer"),
];

#[test]
fn what_does_not_fit_is_refused() {
    let folder = tempfile::tempdir().unwrap();
    let source = folder.path().join("refused.ll");
    for (target, parameters, instruction, wanted) in REFUSED {
        fs::write(&source, format!("define void @f({parameters}) {{\n  {instruction}\n  ret void\n}}\n")).unwrap();
        let output = llc(target, "-O0").arg(&source).args(["-o", "-"]).output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        let first_line = message.lines().next().unwrap_or("");
        assert!(output.status.code() == Some(1) && first_line.contains(wanted), "{instruction}: {message}");
    }
}
