//! The manual's lists of requests are written from the table. `GISEL_REFRESH=1` rewrites them.

use std::fmt::Write;
use std::fs;

use gisel_mir::request::Verdict;

use crate::tables;

const START: &str = "<!-- From the table of requests. -->\n";
const END: &str = "<!-- End of the table. -->\n";

fn rows_with(verdict: Verdict, heading: &str, reason: &str) -> String {
    let mut text = format!("\n{heading}\n\n| Kind | Names | {reason} |\n|---|---|---|\n");
    for table in tables() {
        for row in table.rows.iter().filter(|row| row.verdict == verdict) {
            writeln!(text, "| {} | `{}` | {} |", table.subject, row.names.join("` `"), row.reason).unwrap();
        }
    }
    text
}

#[track_caller]
fn assert_page_has(page: &str, expected: &str) {
    let path = format!("{}/../../docs/{page}", env!("CARGO_MANIFEST_DIR"));
    let text = fs::read_to_string(&path).unwrap();
    let (before, rest) = text.split_once(START).unwrap();
    let (written, after) = rest.split_once(END).unwrap();
    if std::env::var_os("GISEL_REFRESH").is_some() {
        return fs::write(path, format!("{before}{START}{expected}\n{END}{after}")).unwrap();
    }
    assert!(written.trim() == expected.trim(), "{page} differs from the table: rerun with GISEL_REFRESH=1");
}

#[test]
fn the_manual_lists_each_row() {
    let sections = [
        rows_with(Verdict::Refused, "### Refused", "What gisel lacks"),
        rows_with(Verdict::Warned, "### Ignored with a warning", "What differs"),
        rows_with(Verdict::Honoured, "### Honoured", "Effect"),
    ];
    assert_page_has("support.md", &sections.concat());
    assert_page_has("hints.md", &rows_with(Verdict::Hint, "## The hints", "Why it can be dropped"));
}
