//! Writes the Rust that a gisel target is built from. Its `build.rs` calls these and includes the result.

mod building;
mod cases;
mod explain;
mod facts;
mod formulas;
mod instructions;
mod intrinsics;
pub(crate) mod names;
mod nodes;
mod selector;
mod tree;

use std::path::Path;
use std::process::ExitCode;

use gisel_tablegen::{Diagnostic, Loader, Records, Result};

use crate::Target;

pub use explain::numbered_checks;
pub use instructions::{instructions, opcodes};
pub use intrinsics::intrinsics;
pub use selector::selector;

/// The base files, by the names under which targets include them.
const BASE_FILES: [(&str, &str); 6] = [
    ("gisel/Formulas.td", include_str!("../../td/Formulas.td")),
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

/// Loads a target from the names and texts of its files, the top one first.
pub fn load_embedded(files: &[(&str, &str)]) -> Result<Records> {
    let loader = files.iter().fold(loader().only_embedded(), |loader, &(name, text)| loader.embed(name, text));
    let (name, text) = files.first().copied().unwrap_or_default();
    loader.load_text(name, text)
}

/// The whole of a target's build script. It loads the top file, which includes others from its own folder, and writes
/// `instructions.rs`, `selector.rs`, `facts.rs`, `description.rs` and, with what `tables` gives, `tables.rs`.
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
        write("facts.rs", facts::facts(&target)?)?;
        write("description.rs", description(&records, top_file, folder))?;
        write("tables.rs", tables(&target)?)
    };
    generate().inspect_err(|error| eprintln!("{error}")).map_or(ExitCode::FAILURE, |()| ExitCode::SUCCESS)
}

/// The constant `FILES`, which has the name and the text of each of the target's files, the top one first.
fn description(records: &Records, top_file: &str, folder: &Path) -> String {
    let mut out = String::from("pub const FILES: &[(&str, &str)] = &[\n");
    let included = records.files().into_iter().filter(|&file| file != top_file && Path::new(file).exists());
    for file in [top_file].into_iter().chain(included) {
        let name = Path::new(file).strip_prefix(folder).unwrap_or(Path::new(file));
        put!(out, "({name:?}, include_str!(concat!(env!(\"CARGO_MANIFEST_DIR\"), \"/\", {file:?}))),");
    }
    out + "];\n"
}

/// Appends a line to a `String`.
macro_rules! put {
    ($out:expr, $($text:tt)*) => {{
        $out.push_str(&format!($($text)*));
        $out.push('\n');
    }};
}
use put;
