//! Which optimiser a compile gets: gisel's or LLVM's.

use std::path::Path;

use super::jobs::Job;

pub const FLAG: &str = "--optimize-ir";
/// Makes clang write the IR as its optimiser would get it.
pub const SKIP_LLVM_PASSES: &str = "-disable-llvm-passes";

/// The starts of the flags, of the driver or of its compiler, that ask for work of LLVM's passes.
const NEED_LLVM: [&str; 13] = [
    "-coverage-data-file",
    "-coverage-notes-file",
    "-fembed-bitcode",
    "-fenable-matrix",
    "-fexperimental-sanitize-metadata",
    "-finstrument-function",
    "-fmemory-profile",
    "-fpass-plugin",
    "-fprofile-",
    "-fpseudo-probe-for-profiling",
    "-fsanitize",
    "-ftest-coverage",
    "-load",
];

/// Whether a compile with these flags gets gisel's. `is_asked` says that the user gave [`FLAG`].
pub fn is_own<'a>(flags: impl DoubleEndedIterator<Item = &'a str> + Clone, is_asked: bool) -> bool {
    let is_wanted = match flags.clone().rfind(|flag| flag.starts_with("-O")) {
        None | Some("-O0") => false,
        Some("-O" | "-O1" | "-Og") => true,
        Some(_) => is_asked,
    };
    is_wanted && !{ flags }.any(|flag| NEED_LLVM.iter().any(|start| flag.starts_with(start)))
}

/// No flag tells that a source has coroutines, and only LLVM's passes can split them into functions.
pub fn has_coroutines(module: &[u8]) -> bool {
    memchr::memmem::find(module, b"llvm.coro.").is_some()
}

/// Runs LLVM's passes on what `front_end` wrote to `module`, in place.
pub fn llvm_passes(front_end: &Job, module: &Path) -> Job {
    let triple = front_end.value("-triple").unwrap_or_default();
    let level = front_end.words().rfind(|word| word.starts_with("-O")).unwrap_or("-O1");
    let words = ["-cc1", level, "-w", "-emit-llvm", "-x", "ir", "-triple"].map(std::ffi::OsStr::new);
    let words = words.into_iter().chain([triple, "-o".as_ref(), module.as_ref(), module.as_ref()]);
    Job([front_end.0[0].clone()].into_iter().chain(words.map(Into::into)).collect())
}
