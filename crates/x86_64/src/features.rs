//! The rows of the table of requests for x86-64's features. Those that have a bit are in `td/features.td`.

use gisel_codegen::OtherFeatures;
use gisel_mir::Features;
use gisel_mir::module::FunctionAttributes;
use gisel_mir::request::{Table, hint, honoured, refused};

use crate::SUBTARGETS;
use crate::feature::*;

/// Where 256 bits are preferred and declared to be enough, wider vectors are split as they are under AVX2.
pub fn with_vector_width(features: Features, attributes: &FunctionAttributes) -> Features {
    if features & AVX512F == 0 {
        return features & !ZMM;
    }
    let width = |name| attributes.string(name).and_then(|bits| bits.parse::<u32>().ok());
    let tuning = attributes.string("tune-cpu").map_or(features, |cpu| SUBTARGETS.processor(cpu).unwrap_or(0));
    let prefers_narrow = match width("prefer-vector-width") {
        None | Some(0) => tuning & PREFER_256 != 0,
        Some(bits) => bits < 512,
    };
    let is_narrow =
        features & AVX512VL != 0 && prefers_narrow && width("min-legal-vector-width").is_some_and(|bits| bits <= 256);
    if is_narrow { features & !ZMM } else { features | ZMM }
}

pub fn widest_vector_bits(features: Features) -> u32 {
    match features {
        _ if features & ZMM != 0 => 512,
        _ if features & AVX != 0 => 256,
        _ => 128,
    }
}

#[rustfmt::skip]
pub static FEATURES: OtherFeatures = OtherFeatures {
    table: Table::new("x86-64 feature", &[
        honoured("Instructions that the code may use", &[
            "avx", "avx2", "avx512bitalg", "avx512bw", "avx512cd", "avx512dq", "avx512f", "avx512vbmi", "avx512vbmi2",
            "avx512vl", "avx512vpopcntdq", "bmi", "bmi2", "cx16", "f16c", "fma", "lzcnt", "popcnt", "sse3", "sse4.1",
            "sse4.2", "ssse3",
        ]),
        honoured("With `min-legal-vector-width`, it keeps vectors out of zmm registers", &["prefer-256-bit"]),
        hint("Every x86-64 processor has it, and code that does without it behaves the same", &[
            "64bit", "64bit-mode", "cmov", "cx8", "fxsr", "mmx", "nopl", "sse", "sse2", "x87",
        ]),
        hint("It allows instructions that only their intrinsics use, or that gisel refuses by name", &[
            "amx-*", "avx10.*", "avx512*",
            "adx", "aes", "avxifma", "avxneconvert", "avxvnni", "avxvnniint16", "avxvnniint8", "ccmp", "cf", "cldemote",
            "clflushopt", "clwb", "clzero", "cmpccxadd", "crc32", "egpr", "enqcmd", "evex512", "fma4", "fsgsbase",
            "gfni", "hreset", "inline-asm-use-gpr32", "invpcid", "kl", "lwp", "movbe", "movdir64b", "movdiri", "movrs",
            "mwaitx", "ndd", "nf", "pclmul", "pconfig", "pku", "ppx", "prefetchi", "prfchw", "ptwrite", "push2pop2",
            "raoint", "rdpid", "rdpru", "rdrnd", "rdseed", "rtm", "sahf", "serialize", "sgx", "sha", "sha512", "shstk",
            "sm3", "sm4", "sse4a", "tbm", "tsxldtrk", "uintr", "usermsr", "vaes", "vpclmulqdq", "waitpkg", "wbnoinvd",
            "widekl", "xop", "xsave", "xsavec", "xsaveopt", "xsaves", "zu",
        ]),
        hint("It changes only how fast the code is", &[
            "allow-light-256-bit", "branch-hint", "branchfusion", "ermsb", "false-deps-*", "fast-*",
            "faster-shift-than-shuffle", "fsrm", "idivl-to-divb", "idivq-to-divl", "lea-sp", "lea-uses-ag",
            "macrofusion", "no-bypass-delay*", "pad-short-functions", "prefer-*", "sbb-dep-breaking", "slow-*",
            "sse-unaligned-mem", "tuning-*", "use-glm-div-sqrt-costs", "use-slm-arith-costs", "vzeroupper",
        ]),
        refused("Other modes of the processor", &[
            "+16bit-mode", "+32bit-mode", "+x32", "-64bit", "-64bit-mode",
        ]),
        honoured("No vector register is used, and a float or a vector is refused", &["-sse", "-sse2"]),
        refused("Floats in integer registers", &["+soft-float"]),
        refused("Hardening that gisel lacks", &[
            "+harden-sls-*", "+lvi-*", "+retpoline*", "+seses", "+tagged-globals",
        ]),
    ]),
    vector_registers: &["sse", "sse2"],
    // These decide the registers in which vectors are passed.
    implied: &[
        (SSE3, &["sse4a"]),
        (AVX, &["fma4", "sm3", "vpclmulqdq", "xop"]),
        (AVX2, &["avxifma", "avxneconvert", "avxvnni*", "sha512", "sm4", "vaes"]),
        (AVX10_1, &["avx10.*"]),
    ],
};
