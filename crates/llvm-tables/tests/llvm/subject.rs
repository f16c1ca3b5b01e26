//! The target under test, and what each of the two programs generates from it. Each is made once.

use std::collections::HashMap;
use std::process::Command;
use std::sync::LazyLock;

use gisel_llvm_tables::{FixedOpcodes, SelectorOptions};
use gisel_tablegen::{Loader, Records};
use regex_lite::Regex;

use crate::generated::Generated;

pub const TOY_DIR: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/toy");

pub fn output_of(command: &mut Command) -> String {
    let output = command.output().unwrap_or_else(|error| panic!("{command:?}: {error}"));
    assert!(output.status.success(), "{command:?}: {}\n{}", output.status, String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

pub static LLVM_INCLUDE: LazyLock<String> =
    LazyLock::new(|| output_of(Command::new("llvm-config-22").arg("--includedir")).trim().to_owned());

/// The include folders, then the top file.
static PATHS: LazyLock<Vec<String>> = LazyLock::new(|| match std::env::var("GISEL_TBLGEN_INPUT") {
    Ok(input) => input.split_whitespace().filter(|word| *word != "-I").map(str::to_owned).collect(),
    Err(_) => vec![TOY_DIR.to_owned(), LLVM_INCLUDE.clone(), format!("{TOY_DIR}/Toy.td")],
});

fn include_dirs() -> &'static [String] {
    &PATHS[..PATHS.len() - 1]
}

pub static RECORDS: LazyLock<Records> = LazyLock::new(|| {
    include_dirs().iter().fold(Loader::new(), Loader::include_dir).load_file(PATHS.last().unwrap()).unwrap()
});

pub static OPCODES: LazyLock<FixedOpcodes> = LazyLock::new(|| FixedOpcodes::find(include_dirs()).unwrap());

pub fn llvm_tblgen(arguments: &[&str]) -> String {
    let dirs = include_dirs().iter().map(|dir| format!("-I{dir}"));
    output_of(Command::new("llvm-tblgen-22").args(dirs).arg(PATHS.last().unwrap()).args(arguments))
}

pub static INSTRUCTION_INFO: LazyLock<String> = LazyLock::new(|| llvm_tblgen(&["-gen-instr-info"]));

/// By their names without the namespace.
pub static OPCODE_NUMBERS: LazyLock<HashMap<String, usize>> = LazyLock::new(|| {
    let enumeration = INSTRUCTION_INFO.split_once("INSTRUCTION_LIST_END").unwrap().0;
    let entry = Regex::new(r"(\w+)\s*= (\d+),").unwrap();
    entry.captures_iter(enumeration).map(|entry| (entry[1].to_owned(), entry[2].parse().unwrap())).collect()
});

pub fn selector(options: SelectorOptions) -> Generated {
    Generated::new(String::from_utf8(gisel_llvm_tables::selector(&RECORDS, options).unwrap().code).unwrap())
}

pub struct Pair {
    pub ours: Generated,
    pub llvms: Generated,
}

pub static PLAIN: LazyLock<Pair> = LazyLock::new(|| Pair {
    ours: selector(SelectorOptions::default()),
    llvms: Generated::new(llvm_tblgen(&["-gen-global-isel", "-optimize-match-table=false"])),
});

pub static OPTIMIZED: LazyLock<Pair> = LazyLock::new(|| Pair {
    ours: selector(SelectorOptions { optimize: true, opcodes: Some(&OPCODES), ..SelectorOptions::default() }),
    llvms: Generated::new(llvm_tblgen(&["-gen-global-isel"])),
});

pub static COMBINER: LazyLock<Pair> = LazyLock::new(|| {
    let name = std::env::var("GISEL_TBLGEN_COMBINER").unwrap_or("ToyCombiner".to_owned());
    let ours = gisel_llvm_tables::combiner(&RECORDS, &name, Some(&OPCODES)).unwrap().code;
    Pair {
        ours: Generated::new(String::from_utf8(ours).unwrap()),
        llvms: Generated::new(llvm_tblgen(&["-gen-global-isel-combiner", &format!("-combiners={name}")])),
    }
});
