//! Reading and printing MIR.

use gisel_mir::text::{MirFile, Types, print_body};
use gisel_mir::{Isa, Module};

use crate::{SUM, document, parse, try_parse};

#[test]
fn a_body_prints_as_it_was_written() {
    assert_eq!(print_body(&parse(SUM), &Module::default(), Types::Exact), SUM);
    let untyped = print_body(&parse(SUM), &Module::default(), Types::Llvm);
    assert_eq!(untyped, SUM.replace("_(i", "_(s"));
}

#[test]
fn crlf_and_a_missing_last_newline_change_nothing() {
    let reprinted = |text: &str| MirFile::parse(text, Isa::GENERIC).unwrap().print(Types::Exact);
    let printed = reprinted(&document(SUM));
    assert_eq!(reprinted(&printed), printed);
    assert_eq!(reprinted(printed.replace('\n', "\r\n").trim_end()), printed);
}

#[test]
fn a_fault_is_reported_with_its_line_and_column() {
    for (old, new, fault) in [
        ("G_ADD %3", "G_FROB %3", "15:19: unknown opcode 'G_FROB'"),
        ("G_BR %bb.2", "G_BR %bb.9", "18:12: bb.9 is never defined"),
        ("G_RETURN %5", "G_RETURN %9", "21:16: %9 is never defined"),
        ("intpred(ult)", "intpred(olt)", "16:25: unknown predicate"),
    ] {
        assert_eq!(try_parse(&SUM.replace(old, new)).err().unwrap().to_string(), fault);
    }
}
