//! Which release of LLVM an include folder belongs to. A table is written for one executor, and others cannot run it.

use std::fs;
use std::ops::RangeInclusive;
use std::path::{Path, PathBuf};

use gisel_tablegen::{Diagnostic, Result};

/// These share one `GIMatchTableExecutor.h`, and import the same rules.
const SUPPORTED: RangeInclusive<u32> = 21..=22;

const INSTALLED_VERSION: &str = "llvm/Config/llvm-config.h";
/// Where a source tree has its version, seen from `llvm/include`: since LLVM 19, and before.
const TREE_VERSIONS: [&str; 2] = ["../../cmake/Modules/LLVMVersion.cmake", "../CMakeLists.txt"];

/// The include folder that has LLVM's `Target.td`.
pub struct Release {
    folder: PathBuf,
    /// Unknown if the folder was copied out of its tree.
    major: Option<u32>,
}

impl Release {
    pub fn find(include_dirs: &[impl AsRef<Path>]) -> Option<Self> {
        let mut dirs = include_dirs.iter().map(AsRef::as_ref);
        let folder = dirs.find(|dir| dir.join("llvm/Target/Target.td").is_file())?;
        let mut files = [INSTALLED_VERSION].into_iter().chain(TREE_VERSIONS).map(|file| folder.join(file));
        Some(Release { folder: folder.to_owned(), major: files.find_map(|file| major_version(&file)) })
    }

    /// Fails unless this release's executor can run the tables.
    pub fn check(&self) -> Result<()> {
        let (oldest, newest) = SUPPORTED.into_inner();
        let name = match self.major {
            Some(major) if !SUPPORTED.contains(&major) => format!("LLVM {major}"),
            None if self.lacks_leaf_predicates() => format!("a release before LLVM {oldest}"),
            _ => return Ok(()),
        };
        let folder = self.folder.display();
        Err(Diagnostic::error(format!(
            "the include folder '{folder}' is from {name}, and gisel writes tables only for LLVM {oldest} and \
             {newest}; use that release's llvm-tblgen"
        )))
    }

    /// Adds the release to an error, whose cause may be a target that was written for another.
    pub fn annotate(&self, error: Diagnostic) -> Diagnostic {
        let Some(major) = self.major else { return error };
        error.with_note(None, format!("the include folder '{}' is from LLVM {major}", self.folder.display()))
    }

    /// They came with LLVM 21, and every table overrides the executor's method for them.
    fn lacks_leaf_predicates(&self) -> bool {
        let nodes = fs::read_to_string(self.folder.join("llvm/Target/TargetSelectionDAG.td"));
        nodes.is_ok_and(|nodes| !nodes.contains("GISelLeafPredicateCode"))
    }
}

/// From `#define LLVM_VERSION_MAJOR 22` or `set(LLVM_VERSION_MAJOR 22)`.
fn major_version(file: &Path) -> Option<u32> {
    let text = fs::read_to_string(file).ok()?;
    let mut values = text.split("LLVM_VERSION_MAJOR ").skip(1);
    values.find_map(|rest| rest.split(|next: char| !next.is_ascii_digit()).next()?.parse().ok())
}
