//! The table of requests: that it is whole, that the manual agrees with it, and that its verdicts are true.

mod effects;
#[path = "../support/folder.rs"]
#[allow(dead_code, reason = "each test binary uses a part")]
mod folder;
mod manual;
#[path = "../support/mod.rs"]
#[allow(dead_code, reason = "each test binary uses a part")]
mod support;
mod table;

use gisel_codegen::Target;
use gisel_mir::request::Table;

const TARGETS: [(&str, &dyn Target); 2] = [("x86_64", &gisel_x86_64::X86_64), ("aarch64", &gisel_aarch64::AArch64)];

fn tables() -> Vec<&'static Table> {
    let features = TARGETS.map(|(_, target)| &target.other_features().table);
    let flags = [&gisel::cli::CLANG_FLAGS, &gisel::cli::LLVM_OPTIONS];
    gisel_reader::requests::ALL.into_iter().chain(features).chain(flags).collect()
}
