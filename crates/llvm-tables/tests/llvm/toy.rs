//! What must hold for the test target.

use std::collections::BTreeSet;
use std::fs;

use gisel_llvm_tables::{Reason, SelectorOptions};
use gisel_tablegen::Loader;
use regex_lite::Regex;

use crate::subject::*;

#[test]
fn uses_every_check_and_action() {
    let header =
        fs::read_to_string(format!("{}/llvm/CodeGen/GlobalISel/GIMatchTableExecutor.h", *LLVM_INCLUDE)).unwrap();
    let covered = selector(SelectorOptions { coverage: true, ..SelectorOptions::default() });
    let tables = [&PLAIN.ours, &OPTIMIZED.ours, &COMBINER.ours, &covered];
    let declared = Regex::new(r"(?m)^  (GI[MR]_\w+),").unwrap();
    let declared = declared.captures_iter(&header).map(|name| name.get(1).unwrap().as_str());
    let unused: Vec<_> =
        declared.filter(|name| !tables.iter().any(|table| table.text.contains(&format!("{name},")))).collect();
    // Nothing in a `.td` file makes llvm-tblgen write these either.
    let unreachable = [
        "GIM_CheckMemorySizeGreaterThanLLT",
        "GIM_CheckAllSameOperand",
        "GIM_CheckAllSameOperandIgnoreCopies",
        "GIR_EraseFromParent",
    ];
    assert_eq!(unused, unreachable);
}

#[test]
fn works_without_the_numbers_of_opcodes() {
    let table = selector(SelectorOptions { optimize: true, ..SelectorOptions::default() });
    assert!(!table.text.contains("GIM_SwitchOpcode"));
    let rules = |table: &crate::generated::Generated| -> BTreeSet<_> {
        table.rules().into_iter().map(|rule| (rule.checks, rule.actions)).collect()
    };
    assert_eq!(rules(&table), rules(&OPTIMIZED.ours));
}

#[test]
fn skips_memory_tests_that_a_table_cannot_make() {
    let is_skipped = |field: &str| {
        let text = format!(
            "include \"Toy.td\"
             def special_load : LoadFrom<load> {{ let {field}; }}
             def special : Pat<(i32 (special_load Long:$at)), (FETCH $at, 9)>;"
        );
        let records = Loader::new().include_dir(TOY_DIR).include_dir(&*LLVM_INCLUDE).load_text("t.td", &text).unwrap();
        let options = SelectorOptions { report: true, ..SelectorOptions::default() };
        let report = gisel_llvm_tables::selector(&records, options).unwrap().report.unwrap();
        let skipped = report.skipped.iter().find(|skipped| skipped.record.name() == "special");
        skipped.inspect(|skipped| assert_eq!(skipped.reason, Reason::MemoryTestOutOfRange)).is_some()
    };
    assert!(!is_skipped("AddressSpaces = [0, 127]"));
    assert!(is_skipped("AddressSpaces = [0, 128]"));
    assert!(!is_skipped("MinAlignment = 256"));
    assert!(is_skipped("MinAlignment = 512"));
}

#[test]
fn a_pointer_type_is_its_integer_where_types_are_numbered_as_in_llvm_21() {
    let text = "class ValueType<int size, int value> { string LLVMName = NAME; int Size = size; int Value = value; }
                class PtrValueType<ValueType scalar> : ValueType<scalar.Size, scalar.Value> { int AddrSpace = 3; }
                def OtherVT : ValueType<0, 1>;
                def iPTR : ValueType<0, 2>;
                def i32 : ValueType<32, 3>;
                def f32 : ValueType<32, 4>;
                def p3 : PtrValueType<i32>;";
    let records = Loader::new().load_text("t.td", text).unwrap();
    let types = gisel_rules::Target::new(&records).unwrap().types;
    let [integer, float, pointer] = ["i32", "f32", "p3"].map(|name| types.get(records.def(name).unwrap()).unwrap());
    assert_eq!((pointer.index(), pointer.address_space), (integer.index(), Some(3)));
    assert_ne!(float.index(), integer.index());
}

#[test]
fn reports_what_it_skips_and_what_is_hidden() {
    let options = SelectorOptions { report: true, ..SelectorOptions::default() };
    let report = gisel_llvm_tables::selector(&RECORDS, options).unwrap().report.unwrap();
    for skipped in &report.skipped {
        assert_eq!(skipped.record.name().replace('_', "-"), skipped.reason.code());
    }
    assert_eq!(report.skipped.len(), 15);
    let hidden: Vec<_> = report.hidden.iter().map(|hidden| (hidden.record.name(), hidden.by_record.name())).collect();
    assert_eq!(hidden, [("hidden", "hides"); 2]);

    let opaque = report.skipped.iter().find(|skipped| skipped.subject == "opaque").unwrap().warning().to_string();
    assert!(
        opaque.contains("Skipped.td:4:5: warning: Skipped pattern: no generic opcode stands for 'opaque'"),
        "{opaque}"
    );
    assert!(opaque.contains("GINodeEquiv<G_..., opaque>"), "{opaque}");

    let json: serde_json::Value = serde_json::from_str(&report.to_json()).unwrap();
    assert_eq!(json["rules"], PLAIN.llvms.rules().len());
    assert_eq!(json["summary"].as_array().unwrap().len(), 15);
    assert_eq!(json["hidden"][0]["by"]["record"]["name"], "hides");
    assert!(report.summary().contains("of which 2 can never fire; 15 patterns skipped"));
}
