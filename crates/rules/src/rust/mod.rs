//! Writes the Rust that a gisel target is built from. Its `build.rs` calls these and includes the result.

mod checks;
mod instructions;
mod selector;
mod steps;
mod tree;

use std::path::Path;

use gisel_tablegen::{Loader, Records, Result};

pub use instructions::{instructions, opcodes};
pub use selector::selector;

/// The base files, by the names under which targets include them.
const BASE_FILES: [(&str, &str); 4] = [
    ("gisel/Target.td", include_str!("../../td/Target.td")),
    ("gisel/ValueTypes.td", include_str!("../../td/ValueTypes.td")),
    ("gisel/Patterns.td", include_str!("../../td/Patterns.td")),
    ("gisel/Nodes.td", include_str!("../../td/Nodes.td")),
];

/// A loader that has the base files.
pub fn loader() -> Loader {
    BASE_FILES.into_iter().fold(Loader::new(), |loader, (name, text)| loader.embed(name, text))
}

/// Loads a target's top file, which includes others from its own folder.
pub fn load(path: impl AsRef<Path>) -> Result<Records> {
    let path = path.as_ref();
    loader().include_dir(path.parent().unwrap_or(path)).load_file(path)
}

/// Appends a line to a `String`.
macro_rules! put {
    ($out:expr, $($text:tt)*) => {{
        $out.push_str(&format!($($text)*));
        $out.push('\n');
    }};
}
use put;
