//! `gisel prove --legalizer`.

use crate::{Folder, assert_has};

#[test]
fn the_legalizers_formulas_hold() {
    // The limit is for a wrong list of stalls, so it leaves room for a busy machine.
    let output = Folder::with(&[]).shell("gisel prove --legalizer --quick --timeout 120").output().unwrap();
    let report = String::from_utf8_lossy(&output.stdout);
    assert!(output.status.success(), "{report}{}", String::from_utf8_lossy(&output.stderr));
    assert_has(&report, "\nG_UMULH.minimal: proved at ");
}

#[test]
fn a_formula_is_reported_with_its_widths_and_limbs() {
    let folder = Folder::with(&[("stalls.txt", "G_SMIN 65-128\r\n")]);
    let report = folder.succeeds("gisel prove --legalizer --rule G_SMIN --stalls stalls.txt");
    assert_has(&report, "G_SMIN: proved at 1-64 129 192 256; tested at 65 96 127-128; limbs proved: 3 4\n");
    assert_has(&report, "1 tested at listed widths");
    assert_has(&folder.fails("gisel prove --legalizer --rule G_LOAD"), "no formula 'G_LOAD'");
}

#[test]
fn a_stall_that_is_not_listed_fails() {
    let folder = Folder::with(&[("none.txt", "")]);
    let command = "gisel prove --legalizer --quick --rule G_FDIV --max-width 16 --stalls none.txt --timeout 0";
    assert_has(&folder.fails(&format!("{command} >&2")), "G_FDIV: timed out at f16");
}
