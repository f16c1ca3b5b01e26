//! Wrong input gets a message that says what is wrong, and where.

use crate::error;

/// An input with `^` where the error is, and part of the message. `oracle.rs` checks that LLVM refuses each too.
pub const WRONG: &[(&str, &str)] = &[
    ("def A { string s = ^\"open; }", "does not end"),
    ("def A { string s = \"a^\\q\"; }", "escapes"),
    ("def A { code c = ^[{ open; }", "has no end"),
    ("def A; ^/* /* */", "has no end"),
    ("def A { int i = ^18446744073709551616; }", "does not fit"),
    ("def ^é;", "unexpected character"),
    ("def A { int i = ^!plus(1, 2); }", "no operator '!plus'"),
    ("^#ifdef X\ndef A;", "no #endif"),
    ("^#else\n", "no #ifdef"),
    ("include ^\"absent.td\"", "cannot find 'absent.td'"),
    ("def A {}^;", "takes no ';'"),
    ("def A; def ^A;", "already defined"),
    ("class C { int i; } class ^C;", "already defined"),
    ("def A : ^C;", "no class 'C'"),
    ("multiclass M { def a; } def A : ^M;", "only 'defm'"),
    ("class B; class C : B; def A : C, ^B;", "already derives from 'B'"),
    ("foreach i = [1] in ^class C;", "not allowed"),
    ("class C<int n>; def A : ^C;", "'C:n' needs a value"),
    ("class C<int n>; def A : C<1, ^2>;", "too many"),
    ("class C<int n>; def A : C<^\"1\">;", "type 'int' for 'C:n'"),
    ("class C<int m, int n>; def A : C<1, ^m = 2>;", "given twice"),
    ("class C<int m, int n>; def A : C<n = 1, ^2>;", "cannot follow"),
    ("def A { int i = ^j; }", "'j' is not defined"),
    ("def A { int i = ^\"s\"; }", "cannot hold"),
    ("let ^n = 1 in def A;", "no field 'n'"),
    ("def A { bits<2> b; let ^b{2} = 1; }", "no bit 2"),
    ("def ^A { bits<2> b = 4; }", "not resolved"),
    ("def ^A { int a; int b = a; let a = b; }", "not resolved"),
    ("def A { list<int> l = [1, ^\"s\"]; }", "suits type 'int'"),
    ("defvar l = ^[];", "type of this list is unknown"),
    ("def A { int i = !add(1, ^\"s\"); }", "type 'int'"),
    ("def A { int i = ^!div(1, 0); }", "division by zero"),
    ("def A { int i = ^!shl(1, 64); }", "0 to 63"),
    ("def A { int i = ^!cond(0: 1); }", "no condition is true"),
    ("class C; def ^A { C c = !cast<C>(\"B\"); }", "no def named 'B'"),
    ("def a; def b; defvar d = ^!con((a), (b));", "same operator"),
    ("class C<int n> { assert ^!lt(n, 8), \"n is \" # n; } def A : C<9>;", "assertion failed: n is 9"),
    ("class C; defset list<C> S = { def ^A; }", "cannot hold A"),
    ("defvar v = 1; defvar ^v = 2;", "already defined"),
];

#[test]
fn errors_name_the_fault_and_its_place() {
    for (marked, message) in WRONG {
        let error = error(&marked.replace('^', ""));
        assert!(error.message().contains(message), "{marked}\n{error}");
        assert_eq!(error.position().map(|at| (at.line, at.column as usize - 1)), marked.find('^').map(|at| (1, at)));
    }
}

#[test]
fn an_error_shows_the_chain_of_instantiations() {
    let text = "class Part<int n> { int Share = !div(12, n); }\n\
        class Whole<int n> { Part P = Part<n>; }\n\
        multiclass Inner<int n> { def a : Whole<n>; }\n\
        multiclass Outer<int n> { defm b : Inner<!sub(n, 1)>; }\n\
        defm Top : Outer<1>;";
    let error = error(text);
    let lines: Vec<u32> = [&error].into_iter().chain(error.notes()).map(|part| part.position().unwrap().line).collect();
    assert_eq!((error.message(), lines), ("division by zero", vec![2, 3, 4, 5]));
}

#[test]
fn dumps_before_an_error_are_not_lost() {
    assert_eq!(error("dump \"so far\"; oops").notes()[0].message(), "so far");
}
