//! The targets, by triple.

use gisel_codegen::{System, Target};
use gisel_combine::CombineTarget;
use gisel_emit::Relocator;

use crate::{Error, ErrorKind};

pub trait Backend: Target + CombineTarget {}

impl<T: Target + CombineTarget> Backend for T {}

#[derive(Clone, Copy)]
pub struct Triple {
    pub target: &'static dyn Backend,
    pub system: System,
}

const ARCHITECTURES: &[&str] = &[
    #[cfg(feature = "x86_64")]
    "x86_64",
    #[cfg(feature = "aarch64")]
    "aarch64",
];

/// The words that name no system in particular, and ELF.
const NEUTRAL: [&str; 7] = ["", "unknown", "none", "pc", "elf", "eabi", "gnu"];

impl Triple {
    /// The first of `triples` that is not empty, or else the host's.
    pub fn choose(triples: [&str; 2]) -> Result<Triple, Error> {
        let triple = triples.into_iter().find(|triple| !triple.is_empty()).unwrap_or(std::env::consts::ARCH);
        Triple::parse(triple).ok_or_else(|| {
            let known = format!(
                "gisel is built for [{}], on Linux with glibc or musl, or on no system",
                ARCHITECTURES.join(", ")
            );
            Error::new(ErrorKind::Options, format!("unsupported target triple '{}': {known}", triple.escape_debug()))
        })
    }

    /// As [`Self::choose`], with another first word.
    pub fn with_architecture(triples: [&str; 2], architecture: &str) -> Result<Triple, Error> {
        let triple = triples.into_iter().find(|triple| !triple.is_empty()).unwrap_or("");
        let rest = triple.find('-').map_or("", |dash| &triple[dash..]);
        Triple::choose([&format!("{architecture}{rest}"), ""])
    }

    /// After the architecture come a vendor, a system and an environment, any of which may be left out.
    fn parse(triple: &str) -> Option<Triple> {
        let parts: Vec<&str> = triple.split('-').collect();
        let target: Option<&'static dyn Backend> = match parts[0] {
            #[cfg(feature = "x86_64")]
            "x86_64" | "amd64" => Some(&gisel_x86_64::X86_64),
            #[cfg(feature = "aarch64")]
            "aarch64" | "arm64" => Some(&gisel_aarch64::AArch64),
            _ => None,
        };
        let is_neutral = |part: &&str| NEUTRAL.contains(&without_version(part));
        let system = match parts.iter().position(|part| without_version(part) == "linux") {
            None if parts.len() == 1 => System::Linux,
            None if parts[1..].iter().all(is_neutral) => System::Bare,
            Some(linux) if parts[linux + 1..].iter().all(|part| is_neutral(part) || *part == "musl") => System::Linux,
            _ => return None,
        };
        Some(Triple { target: target?, system })
    }

    /// How to link the target's code in memory, if this process can run it.
    pub fn host_relocator(self) -> Result<&'static Relocator, Error> {
        let host = std::env::consts::ARCH;
        match host {
            _ if Triple::choose([host, ""])?.target.format().machine != self.target.format().machine => None,
            #[cfg(feature = "x86_64")]
            "x86_64" => Some(&gisel_x86_64::RELOCATOR),
            #[cfg(feature = "aarch64")]
            "aarch64" => Some(&gisel_aarch64::RELOCATOR),
            _ => None,
        }
        .ok_or_else(|| Error::new(ErrorKind::Options, format!("only code for {host} can run in this process")))
    }
}

fn without_version(part: &str) -> &str {
    part.trim_end_matches(|c: char| c.is_ascii_digit() || c == '.')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_systems_with_a_known_abi_are_taken() {
        let system = |triple| Triple::parse(triple).map(|triple| triple.system);
        for linux in
            ["x86_64", "x86_64-linux", "x86_64-redhat-linux", "aarch64-alpine-linux-musl", "arm64-linux-gnu2.28"]
        {
            assert_eq!(system(linux), Some(System::Linux), "{linux}");
        }
        for bare in ["x86_64--", "x86_64-unknown-none", "aarch64-none-elf", "x86_64-unknown-unknown-eabi-elf"] {
            assert_eq!(system(bare), Some(System::Bare), "{bare}");
        }
        let foreign = "aarch64-linux-android30 aarch64-unknown-linux-ohos aarch64-linux-pauthtest aarch64-linux-gnu_ilp32 \
            x86_64-linux-gnux32 x86_64-freebsd x86_64-unknown-openbsd x86_64-pc-windows-gnu arm64-apple-macos i686-linux";
        for triple in foreign.split(' ') {
            assert_eq!(system(triple), None, "{triple}");
        }
    }
}
