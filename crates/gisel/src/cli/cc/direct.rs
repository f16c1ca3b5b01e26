//! The ordinary compile, of one source to one object, with one start of clang.
//!
//! Starting clang costs as much as compiling a small file. So its driver is not first asked for its jobs: it is told to
//! write bitcode and to log the job that it ran. If that job is not what was foreseen, the work is done again the long
//! way.

use std::ffi::OsString;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;
use std::process::{Command, Stdio};

use super::jobs::{Job, Listing};
use super::optimizer::{self, SKIP_LLVM_PASSES};

const SOURCES: [&str; 6] = ["c", "cc", "cpp", "cxx", "c++", "C"];
/// The starts of flags that ask for other jobs, for files named after the output, or for a record of the command.
#[rustfmt::skip]
const UNUSUAL: [&str; 30] = [
    "@", "-###", "--analyze", "--config", "--coverage", "--offload", "--output", "--save", "--serialize", "--verbose",
    "-coverage", "-emit-", "-fmodule", "-fno-integrated", "-fprofile-", "-frecord", "-fsave-", "-fstack-usage",
    "-ftest-coverage", "-ftime-trace", "-grecord", "-gsplit-dwarf", "-MJ", "-no-integrated", "-save-", "-Wp,-M", "-X",
    "-dump", "-print-", "--print-",
];

/// The front end's job as clang would have run it by itself, and what became of it.
pub struct Attempt {
    pub job: Job,
    pub succeeded: bool,
    pub said: String,
}

fn is_plain(words: &[&str]) -> bool {
    !words.iter().any(|word| ["-", "--", "-v"].contains(word) || UNUSUAL.iter().any(|start| word.starts_with(start)))
}

/// Whether clang would stop before it generates any code.
pub fn needs_no_code(arguments: &[OsString]) -> bool {
    let words: Vec<&str> = arguments.iter().filter_map(|word| word.to_str()).collect();
    is_plain(&words) && words.iter().any(|word| ["-E", "-M", "-MM", "-fsyntax-only"].contains(word))
}

/// `folder` is for clang's log, and `bitcode` lies in it.
pub fn attempt(
    mut clang: Command,
    arguments: &[OsString],
    asks_optimizer: bool,
    folder: &Path,
    bitcode: &Path,
) -> Option<Attempt> {
    let mut words: Vec<&str> = arguments.iter().map(|word| word.to_str()).collect::<Option<_>>()?;
    let output = take_output(&mut words)?;
    let has = |flag: &str| words.contains(&flag);
    let is_source =
        |word: &&&str| Path::new(word).extension().is_some_and(|end| SOURCES.iter().any(|known| end == *known));
    let source = Path::new(words.iter().rev().find(is_source)?);
    if !has("-c")
        || has("-S")
        || !is_plain(&words)
        || !source.is_file()
        || std::env::var_os("CC_PRINT_OPTIONS").is_some()
    {
        return None;
    }
    let output =
        output.map_or_else(|| Some(Path::new(source.file_name()?).with_extension("o")), |path| Some(path.into()))?;
    clang.args(&words).args(["-fno-lto", "-Xclang", "-emit-llvm-bc", "-o"]).arg(bitcode);
    if has("-MD") || has("-MMD") {
        // These are named after the output.
        let lacks = |starts: &[&str]| !words.iter().any(|word| starts.iter().any(|start| word.starts_with(start)));
        if lacks(&["-MF"]) {
            clang.arg("-MF").arg(output.with_extension("d"));
        }
        if lacks(&["-MT", "-MQ"]) {
            clang.arg("-MQ").arg(&output);
        }
    }
    let is_own = optimizer::is_own(words.iter().copied(), asks_optimizer);
    clang.args(if is_own { &["-Xclang", SKIP_LLVM_PASSES][..] } else { &[] });

    let log = folder.join("jobs");
    clang.env("CC_PRINT_OPTIONS", "1").env("CC_PRINT_OPTIONS_FILE", &log).env("TMPDIR", folder);
    let done = clang.stdout(Stdio::inherit()).stdin(Stdio::inherit()).output().ok()?;
    let [mut job] = <[Job; 1]>::try_from(Listing::parse(&std::fs::read(log).ok()?).jobs).ok()?;
    job.0.retain(|word| word != "-emit-llvm-bc" && word != SKIP_LLVM_PASSES);
    let names_folder =
        |word: &&OsString| memchr::memmem::find(word.as_bytes(), folder.as_os_str().as_bytes()).is_some();
    let said = String::from_utf8_lossy(&done.stderr).into_owned();
    let is_as_foreseen = job.has("-emit-obj")
        && job.0.last().is_some_and(|last| last == source)
        && job.0.iter().filter(names_folder).map(OsString::as_os_str).eq([bitcode.as_os_str()])
        && optimizer::is_own(job.words(), asks_optimizer) == is_own
        && (done.status.success() || done.status.code() == Some(1) && !said.contains("<inline asm>"));
    job.replace(bitcode.as_ref(), output.as_ref());
    is_as_foreseen.then_some(Attempt { job, succeeded: done.status.success(), said })
}

/// Takes `-o` and its value out. Gives nothing if they are in doubt.
fn take_output<'a>(words: &mut Vec<&'a str>) -> Option<Option<&'a str>> {
    let mut places = (0..words.len()).filter(|&index| words[index].starts_with("-o"));
    match (places.next(), places.next()) {
        (None, _) => Some(None),
        (Some(index), None) if words[index] == "-o" && index + 1 < words.len() => {
            Some(words.drain(index..index + 2).next_back())
        }
        _ => None,
    }
}
