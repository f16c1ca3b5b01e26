//! Every stable function of Rust's `core::arch::x86_64`, but for the extensions that the manual lists as refused. Their
//! names come from the toolchain's documentation.

use std::fs;
use std::path::Path;
use std::process::Command;

use crate::support::{llc, output_of};

/// As a function's page has them.
const LEFT_OUT: [&str; 5] =
    ["nightly-only", "<code>avx512fp16</code>", "<code>kl</code>", "<code>widekl</code>", "Deprecated since"];

/// A value that a function's constant parameter takes.
fn argument(function: &str, parameter: &str) -> &'static str {
    match parameter {
        "ROUNDING" | "SAE" => "8",
        _ if function.contains("sm3rnds") => "2",
        _ => "1",
    }
}

/// Taking the address of an inline function makes rustc emit it.
fn address(name: &str, page: &str) -> String {
    let declaration = page.split("item-decl").nth(1).unwrap().split("</pre>").next().unwrap();
    let after_const = declaration.split("const ").skip(1).filter_map(|rest| rest.split_once(':'));
    let parameters = after_const.map(|(name, _)| name).filter(|name| name.starts_with(char::is_uppercase));
    let arguments: Vec<_> = parameters.map(|parameter| argument(name, parameter)).collect();
    format!("{name}::<{}> as *const (),\n", arguments.join(", "))
}

#[test]
#[cfg_attr(not(target_arch = "x86_64"), ignore = "it needs the standard library for x86-64")]
fn every_function_of_rusts_x86_module_compiles() {
    let sysroot = output_of(Command::new("rustc").args(["--print", "sysroot"])).unwrap();
    let mut addresses = Vec::new();
    for entry in fs::read_dir(Path::new(sysroot.trim()).join("share/doc/rust/html/core/arch/x86_64")).unwrap() {
        let path = entry.unwrap().path();
        let Some(name) = path.file_stem().unwrap().to_str().unwrap().strip_prefix("fn.") else { continue };
        let page = fs::read_to_string(&path).unwrap();
        if !LEFT_OUT.iter().any(|mark| page.contains(mark)) {
            addresses.push(address(name, &page));
        }
    }
    assert!(addresses.len() > 4000, "{}", addresses.len());
    addresses.sort();

    let folder = tempfile::tempdir().unwrap();
    let [source, bitcode] = ["all.rs", "all.bc"].map(|name| folder.path().join(name));
    let (count, list) = (addresses.len(), addresses.concat());
    let table = format!("#[no_mangle] pub static mut ALL: [*const (); {count}] = [{list}];");
    fs::write(&source, format!("use core::arch::x86_64::*;\n{table}")).unwrap();
    let flags = ["--edition=2021", "--crate-type=lib", "--emit=llvm-bc", "-Copt-level=1", "-Ccodegen-units=1"];
    output_of(Command::new("rustc").args(flags).arg(&source).arg("-o").arg(&bitcode)).unwrap();
    for level in ["-O0", "-O2"] {
        output_of(llc("x86_64", level).arg("-filetype=null").arg(&bitcode)).unwrap();
    }
}
