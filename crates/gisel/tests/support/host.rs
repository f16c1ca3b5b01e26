//! What the processor that runs the tests can do.

/// Whether this machine runs all of AVX-512 that gisel has, which qemu cannot.
pub fn has_avx512() -> bool {
    let flags = "avx512vl avx512bw avx512dq avx512cd avx512vbmi avx512_vbmi2 avx512_vnni avx512ifma avx512_vpopcntdq \
                 avx512_bitalg gfni vaes vpclmulqdq";
    let info = std::fs::read_to_string("/proc/cpuinfo").unwrap();
    flags.split(' ').all(|flag| info.split_whitespace().any(|word| word == flag))
}
