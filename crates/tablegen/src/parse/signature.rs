//! The types of the bang operators whose operands can each be checked alone.

use crate::op::Op;
use crate::store::Store;
use crate::types::Type;

/// What an operand must be.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Operand {
    Any,
    /// Anything but `?`.
    Typed,
    /// What converts to this type, or what this type converts to.
    Like(Type),
    /// This very type, or `?`.
    Exactly(Type),
    List,
    /// What has a size: a list, string or dag.
    Sized,
    /// The index or name of a dag's argument.
    Key,
    /// A list of strings or numbers.
    Printables,
    ListOrUnset,
    NamesOrUnset,
}

pub(super) struct Signature {
    pub operands: &'static [Operand],
    /// The value of the last operand, if it may be left out.
    pub default: Option<i64>,
    /// `Type::NONE` if it depends on the operands or on a `<type>`.
    pub result: Type,
}

pub(super) fn signature(op: Op) -> Signature {
    use Operand::*;
    const INT: Operand = Like(Type::INT);
    const STRING: Operand = Like(Type::STRING);
    const DAG: Operand = Like(Type::DAG);
    let (operands, result): (&[Operand], _) = match op {
        Op::Not | Op::LogTwo | Op::Initialized | Op::IsA => (&[Any], Type::INT),
        Op::Repr | Op::ToLower | Op::ToUpper | Op::GetDagOpName => (&[Any], Type::STRING),
        Op::Size | Op::Empty => (&[Sized], Type::INT),
        Op::Head | Op::Tail | Op::ListFlatten => (&[List], Type::NONE),
        Op::Exists => (&[STRING], Type::INT),
        Op::Instances => (&[STRING], Type::NONE),
        Op::Add | Op::Sub | Op::Mul | Op::Div | Op::And | Op::Or | Op::Xor => (&[INT, INT], Type::INT),
        Op::Shl | Op::Sra | Op::Srl => (&[INT, INT], Type::INT),
        Op::StrConcat => (&[STRING, STRING], Type::STRING),
        Op::Match => (&[STRING, STRING], Type::BIT),
        Op::Interleave => (&[Printables, STRING], Type::STRING),
        Op::Substr => (&[Exactly(Type::STRING), Exactly(Type::INT), Exactly(Type::INT)], Type::STRING),
        Op::Find => (&[Exactly(Type::STRING), Exactly(Type::STRING), Exactly(Type::INT)], Type::INT),
        Op::ListSplat => (&[Typed, Exactly(Type::INT)], Type::NONE),
        Op::Subst => (&[Any, Any, Typed], Type::NONE),
        Op::Con => (&[DAG, DAG], Type::DAG),
        Op::MakeDag => (&[Any, ListOrUnset, NamesOrUnset], Type::DAG),
        Op::GetDagArg => (&[DAG, Typed], Type::NONE),
        Op::GetDagName => (&[DAG, INT], Type::STRING),
        Op::SetDagOperator => (&[DAG, Like(Type::ANY_RECORD)], Type::DAG),
        Op::SetDagOpName => (&[DAG, STRING], Type::DAG),
        Op::SetDagArg => (&[Any, Key, Any], Type::DAG),
        Op::SetDagName => (&[Any, Key, Exactly(Type::STRING)], Type::DAG),
        _ => (&[Any], Type::NONE),
    };
    let default = match op {
        Op::Substr => Some(i64::MAX),
        Op::Find => Some(0),
        _ => None,
    };
    Signature { operands, default, result }
}

impl Operand {
    pub fn accepts(self, ty: Type, store: &mut Store) -> bool {
        let (is_unset, element) = (ty == Type::NONE, store.types.element(ty));
        match self {
            Operand::Any => true,
            Operand::Typed => !is_unset,
            Operand::Like(wanted) => !is_unset && store.common_type(wanted, ty).is_some(),
            Operand::Exactly(wanted) => is_unset || ty == wanted,
            Operand::List => element.is_some(),
            Operand::Sized => element.is_some() || ty == Type::STRING || ty == Type::DAG,
            Operand::Key => ty == Type::INT || ty == Type::STRING,
            Operand::Printables => element.is_some_and(|ty| ty == Type::STRING || store.is_convertible(ty, Type::INT)),
            Operand::ListOrUnset => is_unset || element.is_some(),
            Operand::NamesOrUnset => is_unset || element == Some(Type::STRING),
        }
    }

    pub fn describe(self, store: &Store) -> String {
        String::from(match self {
            Operand::Like(ty) | Operand::Exactly(ty) => return format!("a value of type '{}'", store.show_type(ty)),
            Operand::Any | Operand::Typed => "a value with a type",
            Operand::List | Operand::ListOrUnset => "a list",
            Operand::Sized => "a list, string or dag",
            Operand::Key => "an index or a name",
            Operand::Printables => "a list of strings or numbers",
            Operand::NamesOrUnset => "a list of strings",
        })
    }
}
