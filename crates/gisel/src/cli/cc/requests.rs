//! The rows of the table of requests for the flags that clang gives only to its back end. All others act on the front
//! end or the optimiser, or leave their mark in the IR.

use gisel_mir::Unsupported;
use gisel_mir::request::{Table, hint, honoured, refused, warned};

use super::jobs::Job;
use crate::requests::Judge;

/// As `clang -cc1` spells them. A flag's value follows `=` here, also where it is a word of its own there.
#[rustfmt::skip]
pub static FLAGS: Table = Table::new("flag of `clang -cc1`", &[
    honoured("The target, for functions that name none", &[
        "-triple", "-target-abi=aapcs", "-target-cpu", "-target-feature", "-mcmodel=small",
    ]),
    honoured("Addresses and thread-local storage", &[
        "-mrelocation-model=pic", "-mrelocation-model=static", "-enable-tlsdesc", "-mtls-size=12", "-mtls-size=24",
    ]),
    honoured("Sections", &[
        "-fdata-sections", "-ffunction-sections", "-fno-zero-initialized-in-bss", "-mnoexecstack", "-Qn",
    ]),
    honoured("`.llvm_addrsig` in an object. Assembly text has none, so every address there counts", &["-faddrsig"]),
    honoured("Unwinding by tables", &["-exception-model=dwarf"]),
    honoured("[Debug sections](debugging.md#flags)", &[
        "--compress-debug-sections", "-debug-info-macro", "-fforce-dwarf-frame", "-ggnu-pubnames", "-gpubnames",
        "-split-dwarf-file", "-split-dwarf-output",
    ]),
    hint("It asks for nothing", &["-fbasic-block-sections=none", "--compress-debug-sections=none"]),
    hint("It changes only how fast or how large the code is", &[
        "-falign-loops", "-fpartition-static-data-sections", "-fsplit-machine-functions", "-mrelax-all", "-msse2avx",
        "-tune-cpu",
    ]),
    hint("It allows less exact floats or no threads, and the code is right either way", &[
        "-ffp-contract", "-fveclib", "-mlimit-float-precision", "-mthread-model",
    ]),
    hint("It changes only names and comments that no linker acts on", &[
        "-fbinutils-version", "-fno-unique-section-names", "-fverbose-asm", "-mmapsyms", "-msave-temp-labels",
    ]),
    hint("It picks among forms of debug information that debuggers read alike", &[
        "-debugger-tuning", "-fdebug-ranges-base-address", "-gkey-instructions", "-gstrict-dwarf",
    ]),
    warned("The debug information has no source text, discriminators or SFrame table", &[
        "-fdebug-info-for-profiling", "-gembed-source", "--gsframe",
    ]),
    warned("Other forms of relocations and sections", &["--crel", "-fseparate-named-sections", "-mrelax-relocations"]),
    warned("A block of thread-local variables above 16 MiB is an error of the linker's", &["-mtls-size"]),
    warned("Tables and hooks for profilers and debuggers", &[
        "-fbasic-block-address-map", "-fexperimental-call-graph-section", "-fjmc",
    ]),
    refused("Other ABIs, code models and ways to reach variables or to unwind", &[
        "-exception-model", "-femulated-tls", "-fno-use-init-array", "-mcmodel", "-mrelocation-model", "-target-abi",
    ]),
    refused("Files and sections that gisel does not write", &[
        "-fbasic-block-sections", "-fstack-size-section", "-stack-usage-file",
    ]),
]);

/// The options that follow `-mllvm`, without their dashes.
#[rustfmt::skip]
pub static LLVM_OPTIONS: Table = Table::new("`-mllvm` option", &[
    honoured("The syntax of assembly, in the source and in the output", &["x86-asm-syntax"]),
    hint("It changes only how fast the code is, or how LLVM makes it", &[
        "aarch64-enable-global-merge", "enable-machine-outliner", "fast-isel*", "global-isel*", "verify-machineinstrs",
        "x86-align-branch*", "x86-branches-within-32B-boundaries", "x86-pad-*",
    ]),
    hint("It steers LLVM's optimiser, which gets it", &[
        "asan-*", "dfsan-*", "enable-matrix", "enable-value-profiling", "force-vector-*", "hwasan-*", "inline*",
        "msan-*", "pgo-*", "polly*", "runtime-counter-relocation", "sanitizer-*", "treat-scalable-*", "tsan-*",
        "unroll-*", "vectorize-*",
    ]),
    honoured("`.debug_aranges`", &["generate-arange-section"]),
    warned("Each unit has its own types", &["generate-type-units"]),
    refused("Hardening that gisel lacks, or takes only from the IR", &[
        "aarch64-authenticated-lr-check-method", "aarch64-fix-*", "aarch64-mark-bti-property", "aarch64-ptrauth-*",
        "aarch64-slh-*", "x86-experimental-lvi-*", "x86-indirect-branch-tracking", "x86-lvi-*", "x86-seses-*",
        "x86-slh-*", "x86-speculative-load-hardening",
    ]),
]);

/// The flags that users know by another name.
const SPELLINGS: [(&str, &str); 4] = [
    ("-stack-usage-file", "-fstack-usage"),
    ("-mcmodel", "a code model other than small"),
    ("-target-abi", "this -mabi"),
    ("generate-type-units", "-fdebug-types-section"),
];

fn spelling(name: &str, otherwise: String) -> String {
    SPELLINGS.iter().find(|spelling| spelling.0 == name).map_or(otherwise, |spelling| spelling.1.into())
}

/// The name and value of each option after `-mllvm`.
pub fn llvm_options(job: &Job) -> impl Iterator<Item = (&str, &str)> {
    let options = job.values("-mllvm").filter_map(|option| option.to_str()).filter(|option| option.starts_with('-'));
    options.map(|option| option.trim_start_matches('-')).map(|option| option.split_once('=').unwrap_or((option, "")))
}

pub fn judge(job: &Job, judge: &mut Judge) -> Result<(), Unsupported> {
    for (word, next) in job.words().zip(job.words().skip(1)) {
        let (name, value) = word.split_once('=').unwrap_or((word, next));
        if let Some(row) = FLAGS.find(name, value) {
            judge.act_on(Some(row), || spelling(name, word.into()))?;
        }
    }
    for (name, value) in llvm_options(job) {
        match LLVM_OPTIONS.find(name, value) {
            Some(row) => judge.act_on(Some(row), || spelling(name, format!("-mllvm -{name}")))?,
            None => judge.warn(format_args!("-mllvm -{name} reaches LLVM's optimiser, and the back end ignores it")),
        }
    }
    Ok(())
}
