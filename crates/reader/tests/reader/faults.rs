//! Input that is wrong, or asks for what gisel lacks.

use gisel_reader::Place;

use crate::{bitcode, translate};

#[test]
fn a_fault_in_text_has_its_line_and_column() {
    for (line, fault) in [
        ("%y = frob i32 %x", "2:6: expected an instruction, found `frob` (in @f)"),
        ("%y = add i32 %x, %missing", "2:18: %missing is not defined (in @f)"),
        ("%y = add i64 %x, 1", "2:14: expected a value of type i64, found i32 (in @f)"),
        ("%x = add i32 1, 1", "2:1: %x is defined twice (in @f)"),
        ("%\"größe\" = add i32 %x 1", "2:23: expected `,`, found `1` (in @f)"),
    ] {
        let ir = format!("define i32 @f(i32 %x) {{\n{line}\nret i32 %x\n}}");
        for text in [ir.replace('\n', "\r\n"), ir] {
            let error = translate(text.as_bytes()).unwrap_err();
            assert_eq!((error.to_string(), error.is_unsupported()), (fault.to_owned(), false));
        }
    }
}

#[test]
fn a_use_needs_a_definition_on_every_path() {
    let ir = "define i32 @f(i1 %c, i32 %x) {
  br i1 %c, label %some, label %all
some:
  %y = add i32 %x, 1
  br label %all
all:
  ret i32 %y
}";
    let error = translate(ir.as_bytes()).unwrap_err();
    assert_eq!(error.message(), "an instruction uses a value that is not defined on every path to it (in @f)");
    assert_eq!(error.place(), Some(Place::Text { line: 7, column: 3 }));
}

/// The blocks from the definition to the use lie in a row, and a later one leads into it.
#[test]
fn a_way_round_the_definition_may_come_from_a_later_block() {
    let function = |way_round: &str| {
        format!(
            "define i32 @f(i1 %c, i32 %x) {{
  br label %forks
defines:
  %y = add i32 %x, 1
  br label %head
head:
  br i1 %c, label %uses, label %latch
forks:
  br i1 %c, label %defines, label %{way_round}
uses:
  ret i32 %y
latch:
  br label %head
}}"
        )
    };
    for (way_round, is_valid) in [("defines", true), ("head", false), ("latch", false)] {
        assert_eq!(translate(function(way_round).as_bytes()).is_ok(), is_valid, "{way_round}");
    }
}

#[test]
fn a_request_that_gisel_lacks_is_refused_in_both_forms() {
    for (ir, refusal) in [
        (r#"define void @f() gc "ocaml" { ret void }"#, "unsupported: the symbol property `gc`"),
        (
            r#"define void @f(ptr %g) { call void %g() [ "deopt"() ] ret void }"#,
            "unsupported: the operand bundle `deopt`",
        ),
        ("define void @f() { ret void, !pcsections !0 }\n!0 = !{!\"table\"}", "unsupported: the metadata `pcsections`"),
    ] {
        for bytes in [ir.as_bytes(), &bitcode(ir)] {
            let error = translate(bytes).unwrap_err();
            assert!(error.is_unsupported() && error.message().starts_with(refusal), "{ir}: {error}");
        }
    }
}

#[test]
fn bitcode_that_is_cut_short_is_an_error_with_a_place() {
    let whole = bitcode("define i32 @f(i32 %x) { ret i32 %x }");
    for length in 4..whole.len() {
        let error = translate(&whole[..length]).err();
        let place = error.as_ref().and_then(|error| error.place());
        assert!(matches!(place, Some(Place::Byte(offset)) if offset <= length), "{length} bytes: {error:?}");
    }
}
