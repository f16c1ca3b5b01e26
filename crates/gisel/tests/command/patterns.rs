//! `gisel explain` and `gisel coverage` on selection patterns.

use super::{Folder, assert_has};

const MASKS: &str = "target triple = \"x86_64-linux-gnu\"
define i64 @narrow(i64 %x) {
  %masked = and i64 %x, 4000000000
  ret i64 %masked
}
define i64 @wide(i64 %x) {
  %masked = and i64 %x, -4000000000
  ret i64 %masked
}
define i64 @byte(i64 %x) {
  %masked = and i64 %x, 255
  ret i64 %masked
}
define i32 @indexed(ptr %p, i64 %i) {
  %at = getelementptr i32, ptr %p, i64 %i
  %element = load i32, ptr %at
  fence seq_cst
  ret i32 %element
}";

/// The file and line of the x86-64 pattern whose first line has `text`.
fn place(file: &str, text: &str) -> String {
    let source = gisel_x86_64::DESCRIPTION.files.iter().find(|entry| entry.0.ends_with(file)).unwrap().1;
    format!("{file}:{}", source.lines().position(|line| line.contains(text)).unwrap() + 1)
}

#[test]
fn a_named_pattern_says_why_it_did_not_match() {
    let folder = Folder::with(&[("in.ll", MASKS)]);
    let rule = place("arithmetic.td", "(and i64:$a, uimm32:$k)");
    let explain = |function| folder.succeeds(&format!("gisel explain in.ll --rule {rule} --function {function}"));
    assert_has(&explain("narrow"), "AND32ri");
    assert!(!explain("narrow").contains("because"));
    assert_has(&explain("wide"), "because $k is no constant with `fits_unsigned(imm, 32)`");
    assert_has(&explain("byte"), "it matches, but what was selected is (and:i64 i64:i64:$x, 255:i64) at td/patterns/");
    assert_has(&explain("indexed"), "found nothing of its shape");
    assert_has(&folder.fails("gisel explain in.ll --rule arithmetic.td:1"), "no selection pattern");
}

#[test]
fn a_named_case_shows_in_the_pattern_that_used_it() {
    let folder = Folder::with(&[("in.ll", MASKS)]);
    let explain = |text| {
        folder.succeeds(&format!("gisel explain in.ll --function indexed --rule {}", place("addresses.td", text)))
    };
    assert_has(&explain("[\"a.index\", \"b.index\", \"b.shift\"]"), "MOV32rm");
    assert_has(&explain("(summand sum:$a, imm:$k)"), "because $k is not a constant");
}

#[test]
fn coverage_counts_what_proved_patterns_built() {
    let text = Folder::with(&[("in.ll", MASKS)]).succeeds("gisel coverage --selection -O2 in.ll");
    let row = |place: String| text.lines().find(|line| line.contains(&format!("{place} "))).unwrap();
    assert!(row(place("arithmetic.td", "(and i64:$a, uimm32:$k)")).trim().starts_with("1  proved"), "{text}");
    assert!(row(place("patterns/bits.td", "(bswap i16:$a)")).trim().starts_with("0  never fired"), "{text}");
    assert!(
        text.ends_with("built 5 of 6 instructions; the most of the others: 1 MFENCE\nproved_share=0.83\n"),
        "{text}"
    );
}
