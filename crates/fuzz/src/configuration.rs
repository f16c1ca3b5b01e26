//! How a program is built. Many faults show only under some flags, so the fuzzers draw those too.

use std::fmt::{self, Write};

use clap::{Args, ValueEnum};
use fastrand::Rng;

use crate::generate::types::pick;
use crate::target::{Request, Target};

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, ValueEnum)]
pub enum Image {
    /// A static executable, for a fixed address
    Static,
    /// A position-independent executable
    Pie,
    /// A shared library
    Shared,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash, ValueEnum)]
pub enum Linker {
    Bfd,
    Lld,
}

/// How objects become a program.
#[derive(Debug, Clone, Copy, Hash, Args)]
pub struct Linking {
    /// What the code is part of. `ir` and `csmith` draw their own
    #[arg(long, value_enum, default_value = "pie")]
    pub image: Image,
    /// `ir` and `csmith` draw their own
    #[arg(long, value_enum, default_value = "lld")]
    pub linker: Linker,
}

impl fmt::Display for Linking {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&format!("--image={:?} --linker={:?}", self.image, self.linker).to_lowercase())
    }
}

/// What the cases that are linked together have in common.
pub struct Shared {
    pub linking: Linking,
    pub protection: Request,
    pub has_debug_info: bool,
}

/// One of `requests`, or about half of the time none.
pub fn perhaps_one_of(rng: &mut Rng, requests: &[Request]) -> Request {
    requests.get(rng.usize(..2 * requests.len().max(1))).cloned().unwrap_or_default()
}

impl Shared {
    /// Any six batches in a row make each image with each linker.
    pub fn of_batch(batch: u64, target: &Target) -> Shared {
        let image = [Image::Static, Image::Pie, Image::Shared][(batch % 3) as usize];
        let linker = [Linker::Bfd, Linker::Lld][(batch % 2) as usize];
        let mut rng = Rng::with_seed(!batch);
        let protection = perhaps_one_of(&mut rng, &target.protections);
        Shared { linking: Linking { image, linker }, protection, has_debug_info: rng.u32(..3) == 0 }
    }

    /// The metadata that a module of IR text ends with. It takes the numbers below [`FIRST_FREE_NODE`].
    pub fn metadata(&self) -> String {
        let image = self.linking.image;
        let flags = [
            ("PIC Level", 2, image != Image::Static),
            ("PIE Level", 2, image == Image::Pie),
            (&self.protection.module_flag, 1, !self.protection.module_flag.is_empty()),
            ("Dwarf Version", 5, true),
            ("Debug Info Version", 3, true),
        ];
        let (mut text, mut numbers) = (String::new(), Vec::new());
        for (number, (name, value, _)) in (3..).zip(flags.into_iter().filter(|flag| flag.2)) {
            let _ = writeln!(text, "!{number} = !{{i32 8, !\"{name}\", i32 {value}}}");
            numbers.push(format!("!{number}"));
        }
        let _ = writeln!(text, "!llvm.module.flags = !{{{}}}", numbers.join(", "));
        if self.has_debug_info {
            text += "!llvm.dbg.cu = !{!0}\n\
                     !0 = distinct !DICompileUnit(language: DW_LANG_C11, file: !1, emissionKind: FullDebug)\n\
                     !1 = !DIFile(filename: \"generated\", directory: \"/\")\n\
                     !2 = !DISubroutineType(types: !{})\n";
        }
        text
    }
}

pub const FIRST_FREE_NODE: u64 = 10;

/// All that one case is built with.
pub struct Configuration<'a> {
    pub shared: &'a Shared,
    pub has_thread_locals: bool,
    pub has_strict_floats: bool,
    /// Each with its C flag and its attributes.
    requests: Vec<Request>,
}

const FRAME_POINTERS: [(&str, &str); 3] = [
    ("-fomit-frame-pointer", ""),
    ("-fno-omit-frame-pointer -momit-leaf-frame-pointer", "\"frame-pointer\"=\"non-leaf\""),
    ("-fno-omit-frame-pointer -mno-omit-leaf-frame-pointer", "\"frame-pointer\"=\"all\""),
];
const STACK_PROTECTORS: [(&str, &str); 5] = [
    ("", ""),
    ("", ""),
    ("-fstack-protector", "ssp"),
    ("-fstack-protector-strong", "sspstrong"),
    ("-fstack-protector-all", "sspreq"),
];
const STACK_PROBES: [(&str, &str); 3] =
    [("", ""), ("", ""), ("-fstack-clash-protection", "\"probe-stack\"=\"inline-asm\"")];
/// Out-of-range conversions saturate, since csmith does not avoid them.
const STRICT_FLOATS: (&str, &str) = ("-ffp-model=strict -fno-strict-float-cast-overflow", "strictfp");

impl<'a> Configuration<'a> {
    pub fn draw(rng: &mut Rng, shared: &'a Shared, target: &Target) -> Self {
        let (has_thread_locals, has_strict_floats) = (rng.bool(), rng.u32(..4) == 0);
        let mut drawn = vec![pick(rng, &FRAME_POINTERS), pick(rng, &STACK_PROTECTORS), pick(rng, &STACK_PROBES)];
        drawn.extend(has_strict_floats.then_some(STRICT_FLOATS));
        let mut requests = vec![target.pick_level(rng), shared.protection.clone()];
        for (flag, attributes) in drawn {
            requests.push(Request { flag: flag.into(), attributes: attributes.into(), ..Request::default() });
        }
        Configuration { shared, has_thread_locals, has_strict_floats, requests }
    }

    pub fn c_flags(&self) -> Vec<&str> {
        let mut flags: Vec<_> = self.requests.iter().flat_map(|request| request.flag.split_whitespace()).collect();
        flags.push(match self.shared.linking.image {
            Image::Static => "-fno-pic",
            Image::Pie => "-fPIE",
            Image::Shared => "-fPIC",
        });
        flags.extend(self.shared.has_debug_info.then_some("-g"));
        flags
    }

    pub fn function_attributes(&self) -> String {
        self.requests.iter().map(|request| request.attributes.as_str()).collect::<Vec<_>>().join(" ")
    }
}
