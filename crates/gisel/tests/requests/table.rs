//! Every name that LLVM 22 has gets a row, and what a row says is refused or warned of is so.

use std::fs;
use std::process::{Command, Stdio};

use gisel::{Compiler, ErrorKind, Options};
use gisel_codegen::Change;
use gisel_mir::request::{Table, Verdict};
use gisel_reader::requests::*;

use crate::{TARGETS, tables};

const INCLUDES: &str = "/usr/lib/llvm-22/include/llvm/IR";

#[test]
fn every_attribute_of_llvm_has_a_row() {
    let records = gisel_tablegen::Loader::new().load_file(format!("{INCLUDES}/Attributes.td")).unwrap();
    let attributes = records.defs_of("Attr");
    assert!(attributes.len() > 100);
    for &attribute in attributes.iter() {
        let name = attribute.string("AttrString").unwrap();
        let is_string =
            ["StrBoolAttr", "ComplexStrAttr"].iter().any(|&class| records.defs_of(class).contains(&attribute));
        let table = if is_string { &STRING_ATTRIBUTES } else { &ATTRIBUTES };
        assert!(table.find(name, "").is_some(), "the attribute {name} has no row");
    }
}

#[test]
fn every_fixed_kind_of_metadata_has_a_row_of_its_own() {
    let text = fs::read_to_string(format!("{INCLUDES}/FixedMetadataKinds.def")).unwrap();
    let names: Vec<_> = text.split("(MD_").skip(1).filter_map(|entry| entry.split('"').nth(1)).collect();
    assert!(names.len() > 40);
    for name in names {
        assert!(ATTACHMENTS.rows.iter().any(|row| row.names.contains(&name)), "!{name} has no row");
    }
}

/// The processors and the features that `llc` lists.
fn listed_by_llc(architecture: &str) -> [Vec<String>; 2] {
    let mut llc = Command::new("llc-22");
    let output = llc.args([&format!("-mtriple={architecture}"), "-mattr=help"]).stdin(Stdio::null()).output().unwrap();
    let text = String::from_utf8(output.stderr).unwrap();
    let (processors, features) = text.split_once("Available features").unwrap();
    [processors, features].map(|part| {
        let entries = part.lines().filter(|line| line.starts_with("  "));
        entries.map(|line| line.split_whitespace().next().unwrap().to_owned()).collect()
    })
}

#[test]
fn every_feature_of_llvm_has_a_row() {
    for (architecture, target) in TARGETS {
        let [_, features] = listed_by_llc(architecture);
        assert!(features.len() > 150);
        for name in &features {
            assert!(target.other_features().row(Change { name, adds: true }).is_some(), "{name} has no row");
        }
    }
}

#[test]
fn every_64_bit_processor_of_llvm_is_known() {
    for (architecture, target) in TARGETS {
        let [processors, _] = listed_by_llc(architecture);
        for name in processors.iter().filter(|name| target.subtargets().processor(name).is_none()) {
            let line = format!("echo 'define void @f() {{ ret void }}' | llc-22 -mtriple={architecture} -mcpu={name}");
            let output = Command::new("sh").args(["-c", &line]).output().unwrap();
            assert!(String::from_utf8_lossy(&output.stderr).contains("64-bit code requested"), "{name} is unknown");
        }
    }
}

#[test]
fn no_name_has_two_rows() {
    for table in tables() {
        let mut names: Vec<_> = table.rows.iter().flat_map(|row| row.names).collect();
        names.sort();
        assert_eq!(names.windows(2).find(|pair| pair[0] == pair[1]), None, "in the table of {}", table.subject);
    }
}

/// A name and value for each pattern in the rows with this verdict.
fn samples(table: &Table, verdict: Verdict) -> impl Iterator<Item = (String, &'static str)> {
    table.rows.iter().filter(move |row| row.verdict == verdict).flat_map(|row| row.names).map(|pattern| {
        let (name, value) = pattern.split_once('=').unwrap_or((pattern, "7"));
        (name.replace('*', "more"), value)
    })
}

/// The messages of a compilation, and whether it succeeded.
fn compile(options: Options, ir: &str) -> (String, bool) {
    let mut compiler = Compiler::new(options);
    match compiler.object(ir.as_bytes()) {
        Ok(_) => (compiler.warnings().map(ToString::to_string).collect(), true),
        Err(error) => {
            assert_eq!(error.kind(), ErrorKind::Unsupported, "{ir}: {error}");
            (error.to_string(), false)
        }
    }
}

#[track_caller]
fn assert_verdict(verdict: Verdict, name: &str, options: Options, ir: &str) {
    let (said, succeeded) = compile(options, ir);
    assert_eq!(succeeded, verdict != Verdict::Refused, "{ir}: {said}");
    assert!(if verdict == Verdict::Hint { said.is_empty() } else { said.contains(name) }, "{ir}: {said}");
}

#[test]
fn verdicts_on_ir_are_carried_out() {
    const PLAIN: &str = "define void @f() { ret void }";
    for verdict in [Verdict::Hint, Verdict::Warned, Verdict::Refused] {
        let check = |table, write: &dyn Fn(&str, &str) -> String| {
            for (name, value) in samples(table, verdict) {
                assert_verdict(verdict, &name, Options::new(), &write(&name, value));
            }
        };
        check(&STRING_ATTRIBUTES, &|name, value| format!("define void @f() {name:?}={value:?} {{ ret void }}"));
        check(&CALL_ATTRIBUTES, &|name, _| format!("define void @f(ptr %g) {{ call void %g() {name:?} ret void }}"));
        check(&MODULE_FLAGS, &|name, value| {
            format!("{PLAIN} !llvm.module.flags = !{{!0}} !0 = !{{i32 1, !{name:?}, !{value:?}}}")
        });
        check(&NAMED_METADATA, &|name, _| format!("{PLAIN} !{name} = !{{}}"));
        check(&ATTACHMENTS, &|name, _| format!("define void @f() {{ ret void, !{name} !{{}} }}"));
        check(&ATTACHMENTS, &|name, _| format!("define void @f() !{name} !{{}} {{ ret void }}"));
        check(&ATTACHMENTS, &|name, _| format!("@v = global i8 0, !{name} !{{}}"));
        check(&BUNDLES, &|name, _| format!("define void @f(ptr %g) {{ call void %g() [{name:?}()] ret void }}"));
        check(&ATTRIBUTES, &|name, _| format!("define void @f() {name} {{ ret void }}"));
    }
}

#[test]
fn features_are_judged_alike_from_the_options_and_from_a_function() {
    for (architecture, target) in TARGETS {
        for (change, _) in samples(&target.other_features().table, Verdict::Refused) {
            let options = Options::new().triple(architecture);
            let own = |list: &str| format!("define void @f() \"target-features\"={list:?} {{ ret void }}");
            assert_verdict(Verdict::Refused, &change, options.clone(), &own(&change));
            assert_verdict(Verdict::Refused, &change, options.clone().features(&change), &own(""));
            let first = Change::list(&change).next().unwrap();
            let undone = options.features(Change { adds: !first.adds, ..first }.to_string());
            assert_verdict(Verdict::Hint, &change, undone, &own(&change));
        }
    }
}

#[test]
fn names_without_a_row_get_a_warning() {
    for (name, ir) in [
        ("novel", r#"define void @f() "novel"="1" { ret void }"#),
        ("novel", r#"@v = global i8 0 "novel""#),
        ("+novel", r#"define void @f() "target-features"="+novel" { ret void }"#),
        ("novel", r#"define void @f() "target-cpu"="novel" { ret void }"#),
        ("novel", r#"!llvm.module.flags = !{!0} !0 = !{i32 1, !"novel", i32 1}"#),
    ] {
        assert_verdict(Verdict::Warned, name, Options::new(), ir);
    }
}
