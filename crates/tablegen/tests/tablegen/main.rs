//! The crate's tests, as one program so that they link once.

mod api;
mod errors;
mod oracle;
mod robustness;

use gisel_tablegen::{Diagnostic, Loader, Records};

const OPERATORS: &str = include_str!("../inputs/operators.td");
const STATEMENTS: &str = include_str!("../inputs/statements.td");

fn load(text: &str) -> Records {
    Loader::new().load_text("test.td", text).unwrap()
}

fn error(text: &str) -> Diagnostic {
    Loader::new().load_text("test.td", text).expect_err(text)
}

fn printed(records: &Records) -> String {
    let mut out = Vec::new();
    records.print(&mut out).unwrap();
    String::from_utf8(out).unwrap()
}

/// Writes a file under cargo's folder for tests, and returns its path.
fn write_file(name: &str, text: &str) -> std::path::PathBuf {
    let path = std::path::Path::new(env!("CARGO_TARGET_TMPDIR")).join("tablegen").join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(&path, text).unwrap();
    path
}
