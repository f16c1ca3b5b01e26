//! What this machine's processor can do.

/// Each feature that gisel's code can use, by LLVM's name, and whether it is there.
#[cfg(target_arch = "x86_64")]
fn detect() -> Vec<(&'static str, bool)> {
    use std::arch::is_x86_feature_detected as has;
    vec![
        ("sse3", has!("sse3")),
        ("ssse3", has!("ssse3")),
        ("sse4.1", has!("sse4.1")),
        ("sse4.2", has!("sse4.2")),
        ("avx", has!("avx")),
        ("avx2", has!("avx2")),
        ("fma", has!("fma")),
        ("f16c", has!("f16c")),
        ("popcnt", has!("popcnt")),
        ("lzcnt", has!("lzcnt")),
        ("bmi", has!("bmi1")),
        ("bmi2", has!("bmi2")),
        ("cx16", has!("cmpxchg16b")),
        ("avx512f", has!("avx512f")),
        ("avx512vl", has!("avx512vl")),
        ("avx512bw", has!("avx512bw")),
        ("avx512cd", has!("avx512cd")),
        ("avx512dq", has!("avx512dq")),
        ("avx512vbmi", has!("avx512vbmi")),
        ("avx512vbmi2", has!("avx512vbmi2")),
        ("avx512bitalg", has!("avx512bitalg")),
        ("avx512vpopcntdq", has!("avx512vpopcntdq")),
    ]
}

#[cfg(target_arch = "aarch64")]
fn detect() -> Vec<(&'static str, bool)> {
    use std::arch::is_aarch64_feature_detected as has;
    vec![
        ("fullfp16", has!("fp16")),
        ("lse", has!("lse")),
        ("lse2", has!("lse2")),
        ("rcpc", has!("rcpc")),
        ("crc", has!("crc")),
        ("aes", has!("aes")),
        ("sha2", has!("sha2")),
        ("sha3", has!("sha3")),
        ("rdm", has!("rdm")),
        ("dotprod", has!("dotprod")),
        ("i8mm", has!("i8mm")),
    ]
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
fn detect() -> Vec<(&'static str, bool)> {
    Vec::new()
}

/// A list such as `+avx2,+bmi`.
pub fn features() -> String {
    let present = detect().into_iter().filter(|&(_, is_there)| is_there);
    present.map(|(name, _)| format!("+{name}")).collect::<Vec<_>>().join(",")
}
