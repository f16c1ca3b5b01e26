//! What a program sees of loaded records.

use crate::{OPERATORS, STATEMENTS, load, write_file};
use gisel_tablegen::{Bit, Loader, Record, Records, Severity, ValueKind};

fn names<'a>(records: impl IntoIterator<Item = Record<'a>>) -> Vec<&'a str> {
    records.into_iter().map(Record::name).collect()
}

#[test]
fn records_can_be_shared_between_threads() {
    let records: Records = load(OPERATORS);
    let grams = std::thread::scope(|scope| scope.spawn(|| records.def("apple").unwrap().int("Grams")).join());
    assert_eq!(grams.unwrap(), Ok(150));
}

#[test]
fn defs_come_by_class_in_either_order() {
    let records = load("class R; class S : R; def R10 : S; def R9 : R; def Other; def Q : R { R r = S<>; }");
    assert_eq!(names(records.defs_of("R")), ["R10", "R9", "Q", "anonymous_0"]);
    assert_eq!(names(records.sorted_defs_of("R")), ["Q", "R9", "R10", "anonymous_0"]);
    assert_eq!(names(records.defs_of("Missing")), [""; 0]);
    let r10 = records.def(records.symbol("R10")).unwrap();
    assert_eq!((names(r10.superclasses()), names(r10.direct_superclasses())), (vec!["R", "S"], vec!["S"]));
    assert!(r10.is_a("R") && !r10.is_a("Other") && r10 < records.def("R9").unwrap());
}

#[test]
fn operators_compute_the_right_values() {
    let records = load(OPERATORS);
    let def = |name| records.def(name).unwrap();
    assert_eq!(def("Negative").ints("Arithmetic").unwrap(), [-1, -12, -70, 3, 2]);
    assert_eq!(def("Negative").int("Narrow"), Ok(0xf9));
    assert_eq!(def("Banana").string("Parts"), Ok("ananaB<><>a"));
    assert_eq!(def("Tens").ints("Picked").unwrap(), [30, 10, 20, 40, 30, 40, 30, 20, 30, 10]);
    assert_eq!(names(def("Basket").defs("Limes").unwrap()), ["lime9", "lime10"]);
}

#[test]
fn an_encoding_keeps_its_references_to_fields() {
    let records = load(STATEMENTS);
    let encoding = records.def("3Way").unwrap().bits("Encoding").unwrap();
    let bits: Vec<Bit> = encoding.iter().skip(3).take(6).collect();
    let (target, carry) = (Bit::Field { name: "Target", index: 3 }, Bit::Field { name: "Carry", index: 0 });
    assert_eq!(bits, [target, Bit::Unset, Bit::Unset, Bit::Known(true), Bit::Known(false), carry]);
    assert_eq!(encoding.to_u64(), None);
}

#[test]
fn dags_have_names_and_compare_by_content() {
    let records = load("def op; class C<int n> { dag D = (op:$all n:$x, $y, [{c}]); } def A : C<1>; def B : C<1>;");
    let [a, b] = ["A", "B"].map(|name| records.def(name).unwrap().dag("D").unwrap());
    assert_eq!((a, a.name(), a.operator().as_def()), (b, Some("all"), records.def("op")));
    assert_eq!(a.args().map(|arg| arg.name).collect::<Vec<_>>(), [Some("x"), Some("y"), None]);
    let kinds: Vec<_> = a.args().map(|arg| arg.value.kind()).collect();
    assert!(matches!(kinds[..], [ValueKind::Int(1), ValueKind::Unset, ValueKind::String("c")]));
}

#[test]
fn a_getter_blames_the_record_and_its_instantiations() {
    let records = load("multiclass M {\n\tdef a { int N = 1; }\n}\ndefm X : M;");
    let expected = "test.td:2:6: error: field 'N' of 'Xa' must be a string, but is 1\n\
        \tdef a { int N = 1; }\n\t    ^\n\
        test.td:4:10: note: instantiated from multiclass\ndefm X : M;\n         ^";
    let def = records.def("Xa").unwrap();
    assert_eq!(def.string("N").unwrap_err().to_string(), expected);
    assert_eq!(def.int("Q").unwrap_err().message(), "'Xa' has no field 'Q'");
}

#[test]
fn includes_come_from_folders_and_from_memory() {
    let common = write_file("größe/common.td", "#ifndef ONCE\n#define ONCE\nclass Common;\n#endif");
    let text = "include \"common.td\"\ninclude \"common.td\"\n#ifdef EXTRA\ninclude \"base.td\"\n#endif\n";
    let top = write_file("top.td", text);
    let loader = Loader::new().include_dir(common.parent().unwrap()).embed("base.td", "def Base : Common;");
    assert!(loader.load_file(&top).unwrap().def("Base").is_none());
    let records = loader.define("EXTRA").load_file(&top).unwrap();
    assert_eq!(records.def("Base").unwrap().position().to_string(), "base.td:1:5");
    assert_eq!(records.files(), [top.to_str().unwrap(), common.to_str().unwrap()]);
}

#[test]
fn dumps_and_warnings_are_kept() {
    let text = "class C<int unused> { dump NAME; } def D : C<1>;";
    let records = load(text);
    let messages: Vec<_> = records.messages().iter().map(|message| (message.severity(), message.message())).collect();
    assert_eq!(messages, [(Severity::Warning, "template argument 'C:unused' is never used"), (Severity::Note, "D")]);
    assert_eq!(Loader::new().allow_unused_template_arguments().load_text("t", text).unwrap().messages().len(), 1);
}
