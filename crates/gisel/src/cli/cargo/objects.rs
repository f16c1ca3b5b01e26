//! Compiles the modules of one crate, and keeps their objects for the next incremental build.

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use memmap2::Mmap;
use xxhash_rust::xxh3::{xxh3_64, xxh3_128_with_seed};

use super::IDENTITY;
use crate::cli::cc::jobserver::Jobserver;
use crate::cli::{files, messages};
use crate::{Compiler, OptLevel, Options, RelocationModel, threads};

#[derive(Clone, Copy, PartialEq)]
pub enum Level {
    Unoptimized,
    /// LLVM's optimiser has run.
    AfterLlvm,
    Optimize,
}

impl Level {
    pub fn name(self) -> &'static str {
        match self {
            Level::Unoptimized => "unoptimized",
            Level::AfterLlvm => "after-llvm",
            Level::Optimize => "optimize",
        }
    }

    pub fn named(name: &str) -> Option<Level> {
        [Level::Unoptimized, Level::AfterLlvm, Level::Optimize].into_iter().find(|level| level.name() == name)
    }
}

/// What the bitcode does not say of how to compile it.
pub struct Settings {
    pub level: Level,
    pub is_static: bool,
    /// The folder of this crate's objects, each named by a hash of all that it depends on.
    pub cache: Option<PathBuf>,
}

impl Settings {
    fn options(&self) -> Options {
        Options::new()
            .opt_level(if self.level == Level::Unoptimized { OptLevel::O0 } else { OptLevel::O2 })
            .optimize_ir(self.level == Level::Optimize)
            .relocation_model(if self.is_static { RelocationModel::Static } else { RelocationModel::Pic })
            .function_sections(true)
            .data_sections(true)
    }

    fn cache_paths(&self, modules: &[File]) -> Vec<Option<PathBuf>> {
        let identity = std::env::var(IDENTITY).unwrap_or_default();
        let seed = xxh3_64(format!("{identity} {} {}", self.level.name(), self.is_static).as_bytes());
        let name = |module: &File| format!("{:032x}.o", xxh3_128_with_seed(module.bytes, seed));
        modules.iter().map(|module| self.cache.as_ref().map(|folder| folder.join(name(module)))).collect()
    }
}

/// A file or a member of an archive.
#[derive(Clone, Copy)]
pub struct File<'a> {
    pub name: &'a [u8],
    pub bytes: &'a [u8],
}

pub fn is_bitcode(file: &File) -> bool {
    file.bytes.starts_with(b"BC\xC0\xDE")
}

pub fn map(path: &Path) -> Result<Mmap, String> {
    // SAFETY: rustc and gisel replace their files, and never change one in place. cargo's lock keeps other builds out.
    let mapped = std::fs::File::open(path).and_then(|file| unsafe { Mmap::map(&file) });
    mapped.map_err(|error| format!("cannot read {}: {error}", path.display()))
}

pub enum Object {
    InMemory(Vec<u8>),
    Cached(PathBuf),
}

impl Object {
    /// A file that holds the object: its own, or else a new one at `spare`.
    pub fn path_or_write(&self, spare: PathBuf) -> Result<PathBuf, String> {
        match self {
            Object::InMemory(bytes) => files::write(&spare, bytes).map(|()| spare),
            Object::Cached(path) => Ok(path.clone()),
        }
    }
}

/// Gives an object for each module, in order.
pub fn compile(modules: &[File], settings: &Settings, jobserver: &Jobserver) -> Result<Vec<Object>, String> {
    let paths = settings.cache_paths(modules);
    if let Some(folder) = &settings.cache {
        keep_only(folder, &paths).map_err(|error| format!("cannot write in {}: {error}", folder.display()))?;
    }
    let mut objects: Vec<_> =
        paths.iter().map(|path| path.clone().filter(|path| path.exists()).map(Object::Cached)).collect();
    let mut missing: Vec<usize> = (0..modules.len()).filter(|&index| objects[index].is_none()).collect();
    missing.sort_by_key(|&index| std::cmp::Reverse(modules[index].bytes.len()));

    let (allowed, _tokens) = jobserver.threads();
    let threads = if allowed == 0 { std::thread::available_parallelism().map_or(1, usize::from) } else { allowed };
    // A module that is more than one thread's share of the work gets them all.
    let total: usize = missing.iter().map(|&index| modules[index].bytes.len()).sum();
    let (large, small) =
        missing.split_at(missing.partition_point(|&index| modules[index].bytes.len() > total / threads));
    for (tasks, compilers, threads_each) in [(large, 1, threads), (small, threads, 1)] {
        let mut compilers: Vec<_> =
            (0..compilers).map(|_| Compiler::new(settings.options().threads(threads_each))).collect();
        let run =
            |compiler: &mut Compiler, index: usize| compile_one(compiler, modules[index], paths[index].as_deref());
        for (index, object) in threads::share(&mut compilers, tasks, run) {
            objects[index] = Some(object?);
        }
    }
    Ok(objects.into_iter().flatten().collect())
}

fn compile_one(compiler: &mut Compiler, module: File, cached: Option<&Path>) -> Result<Object, String> {
    let name = String::from_utf8_lossy(module.name);
    let object = compiler.object(module.bytes);
    messages::warnings(Path::new(&*name), compiler);
    let object = object.map_err(|error| format!("{name}: {error}"))?;
    match cached {
        Some(path) => files::write(path, &object).map(|()| Object::Cached(path.to_owned())),
        None => Ok(Object::InMemory(object)),
    }
}

/// Without this, each edit would leave objects behind for good.
fn keep_only(folder: &Path, wanted: &[Option<PathBuf>]) -> std::io::Result<()> {
    let wanted: HashSet<_> = wanted.iter().flatten().collect();
    std::fs::create_dir_all(folder)?;
    for entry in std::fs::read_dir(folder)? {
        let path = entry?.path();
        if !wanted.contains(&path) {
            std::fs::remove_file(path)?;
        }
    }
    Ok(())
}
