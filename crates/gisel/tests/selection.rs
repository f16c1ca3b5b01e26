//! Checks that the files in `tests/selection` get the instructions that make their code good.
//!
//! Each is compiled for the target and at the level that it is named after. A comment `; has: TEXT` or `; lacks: TEXT`
//! speaks of the assembly of the function that follows it.

#[expect(dead_code, reason = "nothing is run here")]
mod support;

use std::fs;
use std::path::Path;

use support::{TARGETS, llc, output_of};

#[test]
fn functions_get_the_expected_instructions() {
    let mut faults = Vec::new();
    for (target, level) in TARGETS.into_iter().flat_map(|target| [(target, "-O0"), (target, "-O2")]) {
        let source = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/selection/{target}{level}.ll"));
        let assembly = output_of(llc(target, level).arg(&source).args(["-relocation-model=pic", "-o", "-"])).unwrap();
        let (assembly, text) = (assembly.replace('\t', " "), fs::read_to_string(source).unwrap());
        let mut wishes = Vec::new();
        for line in text.lines() {
            wishes.extend(line.strip_prefix("; has: ").map(|wish| (true, wish)));
            wishes.extend(line.strip_prefix("; lacks: ").map(|wish| (false, wish)));
            if line.starts_with("define") {
                let name = line.split(['@', '(']).nth(1).unwrap();
                let body = assembly.split(&format!("\n{name}:")).nth(1).unwrap().split(".size").next().unwrap();
                assert!(!wishes.is_empty(), "nothing is asked of {name}");
                let unmet = wishes.drain(..).filter(|&(is_wanted, wish)| body.contains(wish) != is_wanted);
                faults.extend(unmet.map(|(_, wish)| format!("{target} {name}: `{wish}` in{body}")));
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}
