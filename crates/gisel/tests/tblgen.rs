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

fn llvm_config(flag: &str) -> String {
    stdout(Command::new("llvm-config-22").arg(flag).output().unwrap()).trim().to_owned()
}

fn toy_arguments() -> [String; 4] {
    let include = llvm_config("--includedir");
    ["-gen-global-isel".to_owned(), format!("-I{TOY}"), format!("-I{include}"), format!("{TOY}/Toy.td")]
}

fn toy_selector(folder: &Path, flags: &[&str]) -> Output {
    tblgen(folder, &[flags, &toy_arguments().each_ref().map(String::as_str)].concat())
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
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
    let output = toy_selector(folder.path(), &["-warn-on-skipped-patterns", "-warn-on-hidden-rules", "-report=r.json"]);
    let messages = String::from_utf8_lossy(&output.stderr).into_owned();
    assert!(stdout(output).contains("GIM_SwitchOpcode"));
    for expected in ["Skipped.td:4:5: warning: Skipped pattern", "can never fire\n", "1  no-equivalent-opcode"] {
        assert!(messages.contains(expected), "{messages}");
    }
    assert!(fs::read_to_string(folder.path().join("r.json")).unwrap().contains(r#""reason": "bfloat""#));
}

#[test]
fn takes_every_flag_that_llvms_build_can_pass() {
    let folder = folder();
    let module = fs::read_to_string(llvm_config("--cmakedir") + "/TableGen.cmake").unwrap();
    let quoted = module.split("LLVM_TABLEGEN_FLAGS \"").skip(1).chain(module.split("tblgen_change_flag \"").skip(1));
    let flags: Vec<_> = quoted.map(|rest| rest.split_once('"').unwrap().0).collect();
    assert!(flags.contains(&"--long-string-literals=0") && flags.contains(&"--write-if-changed"), "{flags:?}");
    let plain = stdout(toy_selector(folder.path(), &[]));
    for flag in flags.into_iter().chain(["--long-string-literals"]) {
        let table = stdout(toy_selector(folder.path(), &[flag]));
        assert_eq!(table != plain, flag == "-instrument-gisel-coverage", "{flag}");
    }
    assert!(!stdout(toy_selector(folder.path(), &["-optimize-match-table=0"])).contains("GIM_SwitchOpcode"));
}

#[test]
fn warns_of_the_uncovered_rules_that_llvm_does() {
    let folder = folder();
    let run = |target: &str, rules: &[u64]| {
        let numbers = rules.iter().chain(&[u64::MAX]).flat_map(|rule| rule.to_ne_bytes());
        target.bytes().chain([0]).chain(numbers).collect::<Vec<u8>>()
    };
    let all: Vec<u64> = (0..1000).collect();
    let runs = [run("Toy", &all[..30]), run("Other", &all), run("Toy", &all[50..])].concat();
    fs::write(folder.path().join("runs"), &runs).unwrap();
    fs::write(folder.path().join("cut"), &runs[..runs.len() - 3]).unwrap();

    let places = |output: Output| {
        let messages = String::from_utf8(output.stderr).unwrap();
        let places = messages.lines().filter_map(|line| line.split_once(": warning: Pattern is not covered by a test"));
        // The two point at different columns of a line.
        places.map(|(place, _)| place.rsplit_once(':').unwrap().0.to_owned()).collect::<Vec<_>>()
    };
    let flag = "-gisel-coverage-file=runs";
    let llvms = Command::new("llvm-tblgen-22").current_dir(&folder).args(toy_arguments()).arg(flag).output().unwrap();
    let ours = places(toy_selector(folder.path(), &[flag]));
    assert_eq!(ours.len(), 20);
    assert_eq!(ours, places(llvms));

    for name in ["absent", "cut"] {
        let output = toy_selector(folder.path(), &["-gisel-coverage-file", name]);
        let messages = String::from_utf8_lossy(&output.stderr).into_owned();
        assert!(messages.contains("coverage is not checked") && messages.contains(name), "{messages}");
        assert!(stdout(output).contains("MatchTable0"));
    }
}

#[test]
fn an_include_folder_whose_executor_differs_is_refused_by_its_release() {
    let versions = [
        ("llvm/include/llvm/Config/llvm-config.h", "#define LLVM_VERSION_MAJOR 20\n", "is from LLVM 20,"),
        ("cmake/Modules/LLVMVersion.cmake", "  set(LLVM_VERSION_MAJOR 23)\r\n", "is from LLVM 23,"),
        ("llvm/CMakeLists.txt", "if(NOT DEFINED LLVM_VERSION_MAJOR)\nset(LLVM_VERSION_MAJOR 16)", "is from LLVM 16,"),
        ("llvm/include/llvm/Target/TargetSelectionDAG.td", "class PatFrags;", "is from a release before LLVM 21,"),
    ];
    for (file, text, expected) in versions {
        let folder = folder();
        write(&folder.path().join("llvm/include/llvm/Target/Target.td"), "");
        write(&folder.path().join(file), text);
        let run = |back_end: &[&str]| tblgen(folder.path(), &[back_end, &["-Illvm/include", "tëst.td"]].concat());
        for back_end in [&["-gen-global-isel"][..], &["-gen-global-isel-combiner", "-combiners=A"]] {
            let messages = failure(run(back_end));
            assert!(messages.contains(expected), "{messages}");
        }
        assert!(stdout(run(&["-print-records"])).contains("def R0"));
    }
}

#[test]
fn an_error_names_the_release_of_the_include_folder() {
    let folder = folder();
    write(&folder.path().join("old.td"), "include \"llvm/Target/Target.td\"\ndef Wide : HwMode<\"+wide\", []>;");
    let messages = failure(tblgen(folder.path(), &["-gen-global-isel", "-I", &llvm_config("--includedir"), "old.td"]));
    assert!(messages.starts_with("old.td:2:") && messages.ends_with("is from LLVM 22\n"), "{messages}");
}
