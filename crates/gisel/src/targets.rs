//! The targets, by triple.

use gisel_codegen::Target;
use gisel_combine::CombineTarget;
use gisel_emit::Relocator;

use crate::{Error, ErrorKind};

pub trait Backend: Target + CombineTarget {}

impl<T: Target + CombineTarget> Backend for T {}

/// Parts of a triple that name a system whose objects or calling convention are not Linux's.
const FOREIGN: [&str; 12] = [
    "apple",
    "darwin",
    "macos",
    "ios",
    "windows",
    "win32",
    "mingw",
    "cygwin",
    "uefi",
    "gnux32",
    "muslx32",
    "gnu_ilp32",
];

/// The target for the first of `triples` that is not empty, or else for the host.
pub fn choose(triples: [&str; 2]) -> Result<&'static dyn Backend, Error> {
    let triple = triples.into_iter().find(|triple| !triple.is_empty()).unwrap_or(std::env::consts::ARCH);
    let mut parts = triple.split('-');
    let architecture = parts.next().unwrap_or(triple);
    let is_foreign = parts.any(|part| FOREIGN.iter().any(|system| part.starts_with(system)));
    let target: Option<&'static dyn Backend> = match architecture {
        _ if is_foreign => None,
        "x86_64" | "amd64" => Some(&gisel_x86_64::X86_64),
        "aarch64" | "arm64" => Some(&gisel_aarch64::AArch64),
        _ => None,
    };
    let message = || {
        format!("unsupported target triple '{}': gisel compiles for x86_64 and aarch64 Linux", triple.escape_debug())
    };
    target.ok_or_else(|| Error::new(ErrorKind::Options, message()))
}

/// How to link the target's code in memory, if this process can run it.
pub fn host_relocator(target: &dyn Backend) -> Result<&'static Relocator, Error> {
    let host = std::env::consts::ARCH;
    match host {
        _ if choose([host, ""])?.format().machine != target.format().machine => None,
        "x86_64" => Some(&gisel_x86_64::RELOCATOR),
        "aarch64" => Some(&gisel_aarch64::RELOCATOR),
        _ => None,
    }
    .ok_or_else(|| Error::new(ErrorKind::Options, format!("only code for {host} can run in this process")))
}
