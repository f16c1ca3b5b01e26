//! Runs the toy's tables under LLVM's own executor.
//!
//! Each table is compiled into a program with the files of `tests/executor`. All programs make the same random
//! functions and print what their table made of them, so gisel's must print what `llvm-tblgen`'s does.

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use gisel_llvm_tables::{Coverage, SelectorOptions};

use crate::subject::{COMBINER, INSTRUCTION_INFO, LLVM_INCLUDE, OPCODES, RECORDS, llvm_tblgen, output_of, selector};

const SOURCES: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/executor");
const BUILD: &str = concat!(env!("CARGO_TARGET_TMPDIR"), "/executor");

fn clang() -> Command {
    let mut clang = Command::new("clang++-22");
    clang.args(["-std=c++17", "-fno-rtti", "-Wall", "-Werror", "-isystem", &LLVM_INCLUDE, "-I", BUILD]);
    clang.current_dir(BUILD);
    clang
}

fn compile(source: &str) -> Command {
    let mut clang = clang();
    clang.args(["-include-pch", "Toy.pch", &format!("{SOURCES}/{source}.cpp")]);
    clang
}

/// The objects that all programs share. LLVM's headers take most of the time, so they are compiled once.
static SHARED_OBJECTS: LazyLock<Vec<String>> = LazyLock::new(|| {
    if Path::new(BUILD).exists() {
        fs::remove_dir_all(BUILD).unwrap();
    }
    fs::create_dir_all(BUILD).unwrap();
    fs::write(format!("{BUILD}/Instructions.inc"), &*INSTRUCTION_INFO).unwrap();
    llvm_tblgen(&["-gen-register-info", "-o", &format!("{BUILD}/Registers.inc")]);
    let header = format!("{SOURCES}/Toy.h");
    output_of(clang().args(["-fpch-instantiate-templates", "-xc++-header", &header, "-o", "Toy.pch"]));
    let objects = ["Main", "RandomFunction", "Subtarget"].map(|source| {
        output_of(compile(source).arg("-c"));
        format!("{source}.o")
    });
    objects.into()
});

struct Program {
    folder: PathBuf,
}

impl Program {
    /// `source` is the C++ file that includes the table.
    fn build(name: &str, source: &str, table: &str) -> Self {
        let (objects, folder) = (&*SHARED_OBJECTS, Path::new(BUILD).join(name));
        fs::create_dir(&folder).unwrap();
        fs::write(folder.join("Table.inc"), table).unwrap();
        let mut clang = compile(source);
        clang.args(objects).args(["-I", name, "-fuse-ld=lld", "-lLLVM-22", "-o"]).arg(folder.join("run"));
        output_of(&mut clang);
        Program { folder }
    }

    fn run(&self, arguments: &[&str]) -> String {
        output_of(Command::new(self.folder.join("run")).current_dir(&self.folder).args(arguments))
    }

    /// The file that `-coverage-prefix=fired` left, whose name ends in the process's number.
    fn coverage(&self) -> Vec<u8> {
        let mut files = fs::read_dir(&self.folder).unwrap().map(Result::unwrap);
        fs::read(files.find(|file| file.file_name().to_string_lossy().starts_with("fired")).unwrap().path()).unwrap()
    }
}

/// Compares function by function, and gives the number of functions in which a rule fired.
fn assert_same_functions(ours: &str, llvms: &str) -> usize {
    let [ours, llvms] = [ours, llvms].map(|output| output.split("seed ").skip(1).collect::<Vec<_>>());
    for (ours, llvms) in ours.iter().zip(&llvms) {
        assert!(ours == llvms, "with gisel's table, seed {ours}\nwith LLVM's, seed {llvms}");
    }
    assert_eq!(ours.len(), llvms.len());
    ours.len()
}

#[test]
fn selectors_build_the_instructions_that_llvms_does() {
    let arguments = ["-functions=50000", "-coverage-prefix=fired"];
    let options = SelectorOptions { coverage: true, opcodes: Some(&OPCODES), ..SelectorOptions::default() };
    let tables = [
        ("llvm-selector", llvm_tblgen(&["-gen-global-isel", "-instrument-gisel-coverage"])),
        ("optimised-selector", selector(SelectorOptions { optimize: true, ..options }).text),
        ("plain-selector", selector(options).text),
    ];
    let results = tables.map(|(name, table)| {
        let program = Program::build(name, "Selector", &table);
        (program.run(&arguments), program.coverage())
    });
    let [(llvms_output, llvms_coverage), ours @ ..] = &results;
    for (output, coverage) in ours {
        println!("{} functions agree", assert_same_functions(output, llvms_output));
        assert_eq!(coverage, llvms_coverage);
    }

    let fired = Coverage::parse(llvms_coverage).unwrap();
    let selector = gisel_llvm_tables::selector(&RECORDS, SelectorOptions { fired: Some(&fired), ..options }).unwrap();
    let unfired: Vec<_> = selector.uncovered.iter().map(|(pattern, _)| pattern.name()).collect();
    assert_eq!(unfired, ["hidden"; 2], "every rule that can fire must have");
}

#[test]
fn combiner_rewrites_as_llvms_does_with_all_rules_and_with_each_alone() {
    let ours = Program::build("combiner", "Combiner", &COMBINER.ours.text);
    let llvms = Program::build("llvm-combiner", "Combiner", &COMBINER.llvms.text);
    let changed_with = |option: &str| {
        let arguments = ["-functions=5000", option];
        assert_same_functions(&ours.run(&arguments), &llvms.run(&arguments))
    };
    let rules = RECORDS.defs_of("GICombineRule").into_iter().map(|rule| rule.name());
    for rule in rules.filter(|rule| rule.starts_with("toy_")) {
        assert!(changed_with(&format!("-toycombiner-only-enable-rule={rule}")) > 0, "{rule} never fired");
    }
    assert!(changed_with("-toycombiner-disable-rule=!*") > changed_with("-toycombiner-disable-rule=toy_identity-3,7"));
    assert_eq!(changed_with("-toycombiner-disable-rule=*"), 0);
}

#[test]
fn llvms_generic_combines_rewrite_as_with_llvms_table() {
    let ours = gisel_llvm_tables::combiner(&RECORDS, "GenericCombiner", Some(&OPCODES)).unwrap().code;
    let llvms = llvm_tblgen(&["-gen-global-isel-combiner", "-combiners=GenericCombiner"]);
    let [ours, llvms] = [("generic", String::from_utf8(ours).unwrap()), ("llvm-generic", llvms)]
        .map(|(name, table)| Program::build(name, "Combiner", &table).run(&["-functions=20000"]));
    let changed = assert_same_functions(&ours, &llvms);
    println!("{changed} functions agree");
    assert!(changed > 5000);
}
