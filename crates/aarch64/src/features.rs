//! The rows of the table of requests for AArch64's features. Those that have a bit are in `td/features.td`.

use gisel_codegen::OtherFeatures;
use gisel_mir::request::{Table, hint, honoured, refused};

use crate::feature::*;

#[rustfmt::skip]
pub static FEATURES: OtherFeatures = OtherFeatures {
    table: Table::new("AArch64 feature", &[
        honoured("Instructions that the code may use", &[
            "aes", "crc", "crypto", "dotprod", "fp-armv8", "fullfp16", "i8mm", "lse", "lse2", "neon", "rcpc", "rdm",
            "sha2", "sha3", "v8.*", "v8a", "v8r", "v9.*", "v9a",
        ]),
        honoured("Registers that the code leaves alone", &[
            "reserve-lr-for-ra", "reserve-x*",
        ]),
        honoured("The register that holds the thread pointer", &[
            "tpidr-el1", "tpidr-el2", "tpidr-el3", "tpidrro-el0",
        ]),
        honoured("A `nop` between an access and a multiply-add, and no `bti` after `setjmp`", &[
            "fix-cortex-a53-835769", "no-bti-at-return-twice",
        ]),
        hint("Atomics are inline, which works on every processor", &[
            "outline-atomics",
        ]),
        hint("It allows instructions or registers that only their intrinsics use, or that gisel refuses by name", &[
            "sme*", "ssve-*", "sve*",
            "CONTEXTIDREL2", "all", "altnzcv", "am", "amvs", "bf16", "brbe", "bti", "btie", "ccdp", "ccidx", "ccpp",
            "chk", "clrbhb", "cmh", "cmpbr", "complxnum", "cpa", "cssc", "d128", "dit", "ecv", "el2vmsa", "el3", "ete",
            "f16f32dot", "f16f32mm", "f16mm", "f32mm", "f64mm", "f8f16mm", "f8f32mm", "faminmax", "fgt", "flagm", "fmv",
            "fp16fml", "fp8", "fp8dot2", "fp8dot4", "fp8fma", "fpac", "fprcvt", "fptoint", "gcie", "gcs", "hbc", "hcx",
            "ite", "jsconv", "lor", "ls64", "lscp", "lse128", "lsfe", "lsui", "lut", "mec", "mops", "mops-go", "mpam",
            "mpamv2", "mte", "mtetc", "nmi", "nv", "occmo", "pan", "pan-rwv", "pauth", "pauth-lr", "pcdphint",
            "perfmon", "poe2", "pops", "predres", "prfm-slc-target", "rand", "ras", "rasv2", "rcpc-immo", "rcpc3",
            "rme", "sb", "sel2", "sm4", "spe", "spe-eef", "specres2", "specrestrict", "ssbs", "tev", "the", "tlb-rmi",
            "tlbid", "tlbiw", "tracev8.4", "trbe", "uaops", "vh", "wfxt", "xs",
        ]),
        hint("It changes only how fast the code is", &[
            "addr-lsl-slow-14", "aggressive-*", "alternate-sextload-cvt-f32-pattern", "alu-lsl-fast", "arith-*",
            "ascend-store-address", "avoid-ldapur", "balance-fp-ops", "cmp-bcc-fusion", "disable-*",
            "enable-select-opt", "exynos*", "force-32bit-jump-tables", "fuse-*", "ldp-aligned-only",
            "max-interleave-factor-4", "no-neg-immediates", "no-sve-fp-ld1r", "no-zcz-fpr64",
            "predictable-select-expensive", "slow-*", "store-pair-suppress", "stp-aligned-only", "use-*", "zcm-*",
            "zcz-*",
        ]),
        hint("It names the processor to tune for", &[
            "a320", "a35", "a510", "a520", "a520ae", "a53", "a55", "a57", "a64fx", "a65", "a710", "a715", "a72", "a720",
            "a720ae", "a73", "a75", "a76", "a77", "a78", "a78ae", "a78c", "ampere1*", "apple-*", "c1-*", "carmel",
            "cortex-*", "falkor", "fujitsu-monaka", "kryo", "neoverse*", "olympus", "oryon-1", "saphira", "thunderx*",
            "tsv110",
        ]),
        honoured("No vector register is used, and a float or a vector is refused", &["-fp-armv8"]),
        honoured("An access that may be unaligned is made in aligned pieces", &["strict-align"]),
        refused("Other sets of preserved registers", &[
            "+call-saved-x*",
        ]),
        refused("Hardening that gisel lacks", &[
            "+execute-only", "+harden-sls-*", "+tagged-globals",
        ]),
    ]),
    vector_registers: &["fp-armv8"],
    implied: &[
        (NEON, &["bf16", "complxnum", "faminmax", "fp8*", "lut", "sm4"]),
        (FP16, &["f16*", "f32mm", "f64mm", "fp16fml", "sme*", "sve", "sve2*"]),
        (LSE, &["d128", "lse128"]),
        (RCPC, &["rcpc-immo", "rcpc3"]),
        (AES, &["sve-aes", "sve2-aes"]),
        (SHA3, &["sve-sha3", "sve2-sha3"]),
        (V8_6, &["v8.7a", "v8.8a", "v8.9a", "v9.*"]),
    ],
};
