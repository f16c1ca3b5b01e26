//! Runs each pass alone on the MIR files in `tests/passes/PASS`, and compares with the `.out` file beside each.
//!
//! `GISEL_REFRESH=1 cargo test -p gisel --test passes` writes those afresh. The first line of an input says what it
//! shows, and its target is that of its embedded IR. MIR text has no lifetimes of locals and no promises, so
//! `share-slots` and the optimiser's passes read IR.

use std::fs;
use std::path::Path;
use std::process::Command;

use libtest_mimic::{Arguments, Failed, Trial};

fn llc(arguments: &[&str], input: &Path) -> std::process::Output {
    Command::new(env!("CARGO_BIN_EXE_gisel")).arg("llc").args(arguments).arg(input).output().unwrap()
}

/// The functions of `input` after `pass`, without the embedded IR.
fn functions_after(pass: &str, input: &Path) -> Result<String, Failed> {
    let output = llc(&[&format!("-run-pass={pass}"), "-verify-machineinstrs", "--exact-types", "-o", "-"], input);
    if !output.status.success() {
        return Err(String::from_utf8_lossy(&output.stderr).into());
    }
    let text = String::from_utf8(output.stdout)?;
    Ok(text[text.find("---\nname:").ok_or("there is no function")?..].to_owned())
}

fn check(pass: &str, input: &Path) -> Result<(), Failed> {
    let (found, expected) = (functions_after(pass, input)?, input.with_extension("out"));
    if found == functions_after("none", input)? {
        return Err("the pass changes nothing".into());
    }
    if std::env::var_os("GISEL_REFRESH").is_some() {
        fs::write(&expected, &found)?;
    }
    if fs::read_to_string(&expected)? != found {
        return Err(format!("{} differs from\n{found}", expected.display()).into());
    }
    Ok(())
}

/// The passes that the command knows, without the names that stand for several.
fn passes() -> Vec<String> {
    let refusal = String::from_utf8(llc(&["-run-pass=?"], Path::new("-")).stderr).unwrap();
    let list = refusal.split_once("the passes are ").unwrap().1.lines().next().unwrap();
    let is_single = |name: &&str| !["irtranslator", "move-code", "block-placement"].contains(name);
    list.split(", ").filter(is_single).map(str::to_owned).collect()
}

fn main() {
    let mut trials = Vec::new();
    for pass in passes() {
        let folder = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/passes").join(&pass);
        let files =
            fs::read_dir(folder).unwrap_or_else(|_| panic!("{pass} has no tests")).map(|entry| entry.unwrap().path());
        for input in files.filter(|path| path.extension().is_some_and(|extension| extension != "out")) {
            let (name, pass) = (format!("{pass}::{}", input.file_stem().unwrap().display()), pass.clone());
            trials.push(Trial::test(name, move || check(&pass, &input)));
        }
    }
    libtest_mimic::run(&Arguments::from_args(), trials).exit();
}
