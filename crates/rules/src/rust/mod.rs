//! Writes the Rust that a gisel target is built from. Its `build.rs` calls these and includes the result.

mod checks;
mod instructions;
mod intrinsics;
mod nodes;
mod selector;
mod steps;
mod tree;

use std::path::Path;
use std::process::ExitCode;

use gisel_tablegen::{Diagnostic, Loader, Result};

use crate::Target;

pub use instructions::{instructions, opcodes};
pub use intrinsics::intrinsics;
pub use selector::selector;

/// The base files, by the names under which targets include them.
const BASE_FILES: [(&str, &str); 5] = [
    ("gisel/Target.td", include_str!("../../td/Target.td")),
    ("gisel/ValueTypes.td", include_str!("../../td/ValueTypes.td")),
    ("gisel/Patterns.td", include_str!("../../td/Patterns.td")),
    ("gisel/Intrinsics.td", include_str!("../../td/Intrinsics.td")),
    ("gisel/Nodes.td", include_str!("../../td/Nodes.td")),
];

/// A loader that has the base files.
pub fn loader() -> Loader {
    let loader = Loader::new().embed("gisel/Opcodes.td", nodes::text());
    BASE_FILES.into_iter().fold(loader, |loader, (name, text)| loader.embed(name, text))
}

/// The whole of a target's build script. It loads the top file, which includes others from its own folder, and writes
/// `instructions.rs`, `selector.rs` and, with what `tables` gives, `tables.rs`.
pub fn build_target(top_file: &str, tables: impl FnOnce(&Target) -> Result<String>) -> ExitCode {
    let folder = Path::new(top_file).parent().unwrap_or(Path::new("."));
    println!("cargo::rerun-if-changed={}", folder.display());
    let write = |name: &str, text: String| {
        let path = Path::new(&std::env::var_os("OUT_DIR").unwrap_or_default()).join(name);
        std::fs::write(&path, text).map_err(|error| Diagnostic::error(format!("{}: {error}", path.display())))
    };
    let generate = || {
        let records = loader().include_dir(folder).load_file(top_file)?;
        let target = Target::new(&records)?;
        write("instructions.rs", instructions(&target)?)?;
        write("selector.rs", selector(&target)?)?;
        write("tables.rs", tables(&target)?)
    };
    generate().inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// Appends a line to a `String`.
macro_rules! put {
    ($out:expr, $($text:tt)*) => {{
        $out.push_str(&format!($($text)*));
        $out.push('\n');
    }};
}
use put;
