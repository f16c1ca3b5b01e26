//! A use of every function and macro of clang's `arm_neon.h`, and of those in `arm_acle.h` that gisel has.

use std::fs;
use std::process::Command;

use crate::support::{llc, output_of};

const INCLUDES: &str = "#include <arm_neon.h>\n#include <arm_acle.h>\n";
const ARCHITECTURE: &str = "-march=armv8.9-a+crypto+sha3+sm4+fp16+fp16fml+bf16+i8mm+dotprod+rcpc3";
/// Parts of the names or types of what the manual lists as refused.
const REFUSED: [&str; 12] =
    ["mf8", "fpm", "luti", "vamax", "vamin", "vscale", "gcs", "chkfeat", "64b(", "64bv", "__rndr", "__swp"];

fn clang() -> Command {
    let mut command = Command::new("clang-22");
    command.args(["--target=aarch64-linux-gnu", ARCHITECTURE]);
    command
}

/// Taking the address of an inline function makes clang emit it.
fn use_of_function(definition: &str) -> Option<String> {
    let (head, _) = definition.split_once('{')?;
    let name = head[..head.rfind('(')?].trim_end().rsplit([' ', '\n', '*']).next()?;
    let is_wanted = !name.starts_with("__noswap") && !REFUSED.iter().any(|part| head.contains(part));
    is_wanted.then(|| format!("void *keep_{name} = (void *){name};\n"))
}

/// A macro copies each argument that is neither a constant nor a pointer into a variable, which shows its type.
fn use_of_macro(line: &str) -> Option<String> {
    let (name, rest) = line.strip_prefix("#define v")?.split_once("(__p")?;
    let (parameters, body) = rest.split_once(')')?;
    if REFUSED.iter().any(|part| format!("v{name}").contains(part)) {
        return None;
    }
    let argument = |(index, parameter): (usize, &str)| match body.split_once(&format!(" = {parameter};")) {
        Some((before, _)) => format!("*({} *)p[{index}]", before.rsplit(' ').nth(1).unwrap()),
        None if index == 0 && (name.starts_with("ld") || name.starts_with("st")) => "p[0]".into(),
        None => u8::from(name.contains("_n_")).to_string(),
    };
    let arguments: Vec<String> = format!("__p{parameters}").split(',').enumerate().map(argument).collect();
    let call = format!("v{name}({})", arguments.join(", "));
    let body =
        if name.starts_with("st") { call } else { format!("__auto_type r = {call}; *(__typeof__(r) *)p[7] = r") };
    Some(format!("void use_v{name}(void **p) {{ {body}; }}\n"))
}

#[test]
fn every_function_of_the_arm_headers_compiles() {
    let folder = tempfile::tempdir().unwrap();
    let [source, bitcode] = ["all.c", "all.bc"].map(|name| folder.path().join(name));
    fs::write(&source, INCLUDES).unwrap();
    let text = output_of(clang().args(["-E", "-dD", "-P"]).arg(&source)).unwrap();
    let functions = text.split("\nstatic __inline__ ").skip(1).filter_map(use_of_function);
    let uses: Vec<String> = functions.chain(text.lines().filter_map(use_of_macro)).collect();
    assert!(uses.len() > 4300, "{}", uses.len());
    fs::write(&source, format!("{INCLUDES}{}", uses.concat())).unwrap();
    output_of(clang().args(["-O1", "-c", "-emit-llvm"]).arg(&source).arg("-o").arg(&bitcode)).unwrap();
    for level in ["-O0", "-O2"] {
        output_of(llc("aarch64", level).args(["-filetype=null"]).arg(&bitcode)).unwrap();
    }
}
