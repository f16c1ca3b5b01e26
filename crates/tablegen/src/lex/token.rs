//! The words and signs of the language.

use crate::op::Op;
use crate::symbol::Symbol;

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Token {
    End,
    Name(Symbol),
    Keyword(Keyword),
    /// One character of punctuation.
    Sign(u8),
    Ellipsis,
    Int(i64),
    /// `0b...`, whose width is its number of digits.
    Binary {
        value: i64,
        width: u32,
    },
    String(Symbol),
    Code(Symbol),
    /// `$name`
    Label(Symbol),
    Bang(Op),
}

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Keyword {
    Assert,
    Bit,
    Bits,
    Class,
    Code,
    Dag,
    Def,
    Defm,
    Defset,
    Deftype,
    Defvar,
    Dump,
    Else,
    False,
    Field,
    Foreach,
    If,
    In,
    Include,
    Int,
    Let,
    List,
    Multiclass,
    String,
    Then,
    True,
}

#[rustfmt::skip]
pub(super) const KEYWORDS: &[(&str, Keyword)] = {
    use Keyword::*;
    &[
        ("assert", Assert), ("bit", Bit), ("bits", Bits), ("class", Class), ("code", Code), ("dag", Dag), ("def", Def),
        ("defm", Defm), ("defset", Defset), ("deftype", Deftype), ("defvar", Defvar), ("dump", Dump), ("else", Else),
        ("false", False), ("field", Field), ("foreach", Foreach), ("if", If), ("in", In), ("include", Include),
        ("int", Int), ("let", Let), ("list", List), ("multiclass", Multiclass), ("string", String), ("then", Then),
        ("true", True),
    ]
};
