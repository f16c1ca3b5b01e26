//! What a node does with its operands, and how the bang operators are spelled.

#[derive(Clone, Copy, PartialEq, Eq, Debug)]
pub(crate) enum Op {
    /// The bits, least significant first.
    Bits,
    List,
    /// Pairs of a value and its name (a string or `?`), the operator's first.
    Dag,
    /// `[name]`: a template argument, field or iterator.
    Var,
    /// `[bits, index]`
    BitOf,
    /// `[record, name]`
    Field,
    /// `Class<...>` as a value: the class, then pairs of a position or name and a value.
    Instance,
    /// `[name]`: the name of an anonymous record, which can still change until the record is final.
    Anonymous,
    /// `list[index]`
    Element,
    /// `list[indices]`
    Slice,
    /// `first...last`
    Span,
    Add,
    And,
    Cast,
    Con,
    /// Pairs of a condition and a value.
    Cond,
    MakeDag,
    Div,
    Empty,
    Eq,
    /// `[name, type]`
    Exists,
    /// `[variable's name, list, condition]`
    Filter,
    Find,
    /// `[start, list, accumulator's name, item's name, body]`
    Foldl,
    /// `[variable's name, list or dag, body]`
    Foreach,
    Ge,
    GetDagArg,
    GetDagName,
    GetDagOperator,
    GetDagOpName,
    Gt,
    Head,
    If,
    Initialized,
    /// `[regex, type]`
    Instances,
    Interleave,
    /// `[value, type]`
    IsA,
    Le,
    ListConcat,
    ListFlatten,
    ListRemove,
    ListSplat,
    LogTwo,
    Lt,
    Match,
    Mul,
    Ne,
    Not,
    Or,
    Range,
    Repr,
    SetDagArg,
    SetDagName,
    SetDagOperator,
    SetDagOpName,
    Shl,
    Size,
    Sra,
    Srl,
    StrConcat,
    Sub,
    Subst,
    Substr,
    Tail,
    ToLower,
    ToUpper,
    Xor,
}

#[rustfmt::skip]
pub(crate) const BANG_OPERATORS: &[(&str, Op)] = &[
    ("add", Op::Add), ("and", Op::And), ("cast", Op::Cast), ("con", Op::Con), ("cond", Op::Cond),
    ("dag", Op::MakeDag), ("div", Op::Div), ("empty", Op::Empty), ("eq", Op::Eq), ("exists", Op::Exists),
    ("filter", Op::Filter), ("find", Op::Find), ("foldl", Op::Foldl), ("foreach", Op::Foreach), ("ge", Op::Ge),
    ("getdagarg", Op::GetDagArg), ("getdagname", Op::GetDagName), ("getdagop", Op::GetDagOperator),
    ("getdagopname", Op::GetDagOpName),  ("gt", Op::Gt), ("head", Op::Head), ("if", Op::If),
    ("initialized", Op::Initialized), ("instances", Op::Instances), ("interleave", Op::Interleave), ("isa", Op::IsA),
    ("le", Op::Le), ("listconcat", Op::ListConcat), ("listflatten", Op::ListFlatten), ("listremove", Op::ListRemove),
    ("listsplat", Op::ListSplat), ("logtwo", Op::LogTwo), ("lt", Op::Lt), ("match", Op::Match), ("mul", Op::Mul),
    ("ne", Op::Ne), ("not", Op::Not), ("or", Op::Or), ("range", Op::Range), ("repr", Op::Repr),
    ("setdagarg", Op::SetDagArg), ("setdagname", Op::SetDagName), ("setdagop", Op::SetDagOperator),
    ("setdagopname", Op::SetDagOpName),  ("shl", Op::Shl), ("size", Op::Size),
    ("sra", Op::Sra), ("srl", Op::Srl), ("strconcat", Op::StrConcat), ("sub", Op::Sub), ("subst", Op::Subst),
    ("substr", Op::Substr), ("tail", Op::Tail), ("tolower", Op::ToLower), ("toupper", Op::ToUpper), ("xor", Op::Xor),
];

impl Op {
    /// The name after the `!`, or nothing if this is not a bang operator.
    pub fn name(self) -> &'static str {
        BANG_OPERATORS.iter().find(|entry| entry.1 == self).map_or("", |entry| entry.0)
    }

    /// Whether the node is finished as soon as its operands are.
    #[inline]
    pub fn is_aggregate(self) -> bool {
        matches!(self, Op::Bits | Op::List | Op::Dag)
    }

    /// The operands that name the variables which the last operand may use.
    pub fn binders(self) -> Option<[usize; 2]> {
        match self {
            Op::Foreach | Op::Filter => Some([0, 0]),
            Op::Foldl => Some([2, 3]),
            _ => None,
        }
    }
}
