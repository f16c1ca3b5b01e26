//! Short runs of the fuzzers, on the `gisel` that `cargo test --workspace` builds beside them.

use std::process::Command;

const TARGETS: [&str; 2] = ["x86_64", "aarch64"];

/// `least` of the results must be ones that a reference confirms.
fn passes(arguments: &str, least: u32) {
    for target in TARGETS {
        let work = tempfile::tempdir().unwrap();
        let mut fuzz = Command::new(env!("CARGO_BIN_EXE_fuzz"));
        let output =
            fuzz.args(arguments.split(' ')).args(["--target", target, "--work"]).arg(work.path()).output().unwrap();
        let [stdout, stderr] = [&output.stdout, &output.stderr].map(|bytes| String::from_utf8_lossy(bytes));
        assert!(output.status.success(), "fuzz {arguments} --target {target}\n{stdout}{stderr}");
        let passed = stdout.split_whitespace().find_map(|count| count.strip_prefix("passed=")?.parse::<u32>().ok());
        assert!(passed >= Some(least), "{stdout}");
    }
}

#[test]
fn ir_signatures_agree_with_llc() {
    passes("abi --count 400", 360);
}

#[test]
fn c_signatures_agree_with_gcc() {
    passes("abi --language c --count 200", 180);
}

#[test]
fn ir_programs_agree_with_llc_in_each_image_and_with_each_linker() {
    passes("ir --count 150", 270);
}
