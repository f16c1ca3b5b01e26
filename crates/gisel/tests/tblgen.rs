//! The command line of `gisel tblgen`. What it generates is tested in `gisel-llvm-tables`.

use std::fs;
use std::os::unix::fs::{MetadataExt, symlink};
use std::path::Path;
use std::process::{Command, Output};

use tempfile::TempDir;

const GISEL: &str = env!("CARGO_BIN_EXE_gisel");
const TOY: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../llvm-tables/tests/toy");

fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("my inc")).unwrap();
    fs::write(folder.path().join("my inc/base.td"), "class Reg<int n> { int Number = n; }\r\n").unwrap();
    fs::write(
        folder.path().join("tëst.td"),
        "include \"base.td\"\n#ifdef MORE\ndef R1 : Reg<1>;\n#endif\ndef R0 : Reg<0>;",
    )
    .unwrap();
    folder
}

fn tblgen(folder: &Path, arguments: &[&str]) -> Output {
    let mut command = Command::new(GISEL);
    command.current_dir(folder).env_remove("GISEL_LLVM_TBLGEN").args(["tblgen", "-I", "my inc"]);
    command.args(arguments).output().unwrap()
}

fn stdout(output: Output) -> String {
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn failure(output: Output) -> String {
    assert_eq!(output.status.code(), Some(1));
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn prints_records_by_default_and_as_json() {
    let folder = folder();
    let run = |arguments| stdout(tblgen(folder.path(), arguments));
    assert!(run(&["tëst.td"]).ends_with("def R0 {\t// Reg\n  int Number = 0;\n}\n"));
    assert!(run(&["-DMORE", "--print-records", "tëst.td"]).contains("def R1"));
    assert!(run(&["-dump-json", "tëst.td"]).contains(r#""Number":0"#));
    assert_eq!(run(&["-null-backend", "tëst.td"]), "");
}

#[test]
fn lists_dependencies_and_leaves_an_unchanged_output_alone() {
    let folder = folder();
    let run = |extra| {
        stdout(tblgen(folder.path(), &["tëst.td", "--write-if-changed", "-o", "out.inc", "-d", "out.d", extra]));
        fs::metadata(folder.path().join("out.inc")).unwrap().ino()
    };
    let first = run("-DOTHER");
    assert_eq!(fs::read_to_string(folder.path().join("out.d")).unwrap(), "out.inc: my\\ inc/base.td\n");
    assert_eq!(run("-DANOTHER"), first);
    assert_ne!(run("-DMORE"), first);
    assert!(failure(tblgen(folder.path(), &["tëst.td", "-d", "out.d"])).contains("-d needs an output file"));
}

#[test]
fn an_error_has_a_place_and_keeps_the_old_output() {
    let folder = folder();
    fs::write(folder.path().join("bad.td"), "def A;\ndef B : Missing;\n").unwrap();
    fs::write(folder.path().join("out.inc"), "old").unwrap();
    assert!(failure(tblgen(folder.path(), &["bad.td", "-o", "out.inc"])).starts_with("bad.td:2:9: error: "));
    assert!(failure(tblgen(folder.path(), &["-gen-global-isel", "tëst.td", "-o", "out.inc"])).contains("no 'Target'"));
    assert!(failure(tblgen(folder.path(), &["-gen-global-isel-combiner", "tëst.td"])).contains("--combiners"));
    assert_eq!(fs::read_to_string(folder.path().join("out.inc")).unwrap(), "old");
}

#[test]
fn other_back_ends_are_refused_unless_a_real_tblgen_is_named() {
    let folder = folder();
    assert!(failure(tblgen(folder.path(), &["-gen-dag-isel", "-omit-comments", "tëst.td"])).contains("-gen-dag-isel"));

    let link = folder.path().join("llvm-tblgen");
    symlink(GISEL, &link).unwrap();
    let through_link = |real: &Path| {
        let arguments = ["-print-enums", "-class=Reg", "-I", "my inc", "tëst.td"];
        Command::new(&link).current_dir(&folder).env("GISEL_LLVM_TBLGEN", real).args(arguments).output().unwrap()
    };
    assert_eq!(stdout(through_link("llvm-tblgen-22".as_ref())).trim(), "R0,");
    assert!(failure(through_link(&link)).contains("no back end -print-enums"));
}

#[test]
fn generates_a_selector_and_reports_on_it() {
    let folder = folder();
    let include = stdout(Command::new("llvm-config-22").arg("--includedir").output().unwrap());
    let (top, flags) =
        (format!("{TOY}/Toy.td"), ["-warn-on-skipped-patterns", "-warn-on-hidden-rules", "-report=r.json"]);
    let output =
        tblgen(folder.path(), &[&["-gen-global-isel", "-I", TOY, "-I", include.trim(), &top], &flags[..]].concat());
    let messages = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(stdout(output).contains("GIM_SwitchOpcode"));
    for expected in ["Skipped.td:4:5: warning: Skipped pattern", "can never fire\n", "1  no-equivalent-opcode"] {
        assert!(messages.contains(expected), "{messages}");
    }
    assert!(fs::read_to_string(folder.path().join("r.json")).unwrap().contains(r#""reason": "bfloat""#));
}
