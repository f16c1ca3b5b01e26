//! The register classes of the values in a result tree.
//!
//! A real instruction declares the classes of its operands. The pseudo-instructions that move values between classes
//! and sub-registers do not, so theirs are worked out from what surrounds them.

use gisel_rules::{Node, Op};
use gisel_tablegen::Record;

use super::context::Context;
use super::skip::{Attempt, Reason, Skip};
use crate::registers::ClassId;

/// A result node, taken apart if it is one of the pseudo-instructions.
#[derive(Clone, Copy)]
pub enum Form<'n, 'a> {
    CopyToClass {
        value: &'n Node<'a>,
        class: &'n Node<'a>,
    },
    Extract {
        whole: &'n Node<'a>,
        index: &'n Node<'a>,
    },
    Insert {
        whole: &'n Node<'a>,
        part: &'n Node<'a>,
        index: &'n Node<'a>,
    },
    Widen {
        part: &'n Node<'a>,
        index: &'n Node<'a>,
    },
    /// With a value and an index for each part.
    Sequence {
        class: &'n Node<'a>,
        parts: &'n [Node<'a>],
    },
    Other,
}

impl<'n, 'a> Form<'n, 'a> {
    pub fn of(node: &'n Node<'a>) -> Self {
        let Op::Instruction(record) = node.op else { return Form::Other };
        match (record.name(), &node.children[..]) {
            ("COPY_TO_REGCLASS", [value, class]) => Form::CopyToClass { value, class },
            ("EXTRACT_SUBREG", [whole, index]) => Form::Extract { whole, index },
            ("INSERT_SUBREG", [whole, part, index]) => Form::Insert { whole, part, index },
            ("SUBREG_TO_REG", [_, part, index]) => Form::Widen { part, index },
            ("REG_SEQUENCE", [class, parts @ ..]) if parts.len() % 2 == 0 => Form::Sequence { class, parts },
            _ => Form::Other,
        }
    }
}

impl<'a> Context<'_, 'a> {
    /// The `SubRegIndex` that a leaf names, and its number.
    pub fn sub_index(&self, node: &Node<'a>) -> Attempt<'a, (Record<'a>, u32)> {
        let found = node.op.record().and_then(|record| Some((record, self.classes.index_number(record)?)));
        found.ok_or(Skip(Reason::UnsupportedSubRegister, node.op))
    }

    /// The class of a node's result number `result`.
    pub fn class_of(&self, node: &Node<'a>, result: usize) -> Attempt<'a, ClassId> {
        let unknown = Skip(Reason::UnknownClass, node.op);
        let widest = |index| {
            let (index, _) = self.sub_index(index)?;
            node.types.first().and_then(|&ty| self.classes.widest_having(index, ty)).ok_or(unknown)
        };
        match (Form::of(node), node.op) {
            (Form::CopyToClass { class, .. } | Form::Sequence { class, .. }, _) if class.op.is_leaf() => {
                self.class_of(class, 0)
            }
            (Form::Extract { whole, index }, _) => Ok(self.extract(self.class_of(whole, 0)?, index)?.1),
            (Form::Insert { whole, index, .. }, _) => self.class_of(whole, 0).or_else(|_| widest(index)),
            (Form::Widen { index, .. }, _) => widest(index),
            (_, Op::Leaf(record)) => self.classes.of(record).ok_or(unknown),
            (_, Op::Instruction(record)) if !node.types.is_empty() => {
                let operand = self.instruction(record)?.operands.get(result);
                operand.and_then(|operand| self.classes.of(operand.record)).ok_or(unknown)
            }
            _ => Err(unknown),
        }
    }

    /// The classes of the whole and of the part, when `index` is taken from a value in `class`.
    fn extract(&self, class: ClassId, index: &Node<'a>) -> Attempt<'a, (ClassId, ClassId)> {
        self.extraction(class, self.sub_index(index)?.0).ok_or(Skip(Reason::UnsupportedSubRegister, index.op))
    }

    /// The class that each operand of a pseudo-instruction needs. `None` for a real instruction.
    pub fn operand_classes(&self, node: &Node<'a>) -> Attempt<'a, Option<Vec<(u32, ClassId)>>> {
        Ok(Some(match Form::of(node) {
            Form::CopyToClass { .. } => vec![(0, self.class_of(node, 0)?)],
            Form::Extract { whole, index } => {
                let (whole, part) = self.extract(self.class_of(whole, 0)?, index)?;
                vec![(0, part), (1, whole)]
            }
            Form::Insert { part, .. } => {
                let (part, whole) = (self.class_of(part, 0)?, self.class_of(node, 0)?);
                vec![(0, whole), (1, whole), (2, part)]
            }
            Form::Widen { part, .. } => vec![(0, self.class_of(node, 0)?), (2, self.class_of(part, 0)?)],
            Form::Sequence { parts, .. } => {
                let whole = self.class_of(node, 0)?;
                let parts = parts.chunks(2).zip((1..).step_by(2));
                let parts = parts.map(|(part, operand)| Ok((operand, self.extract(whole, &part[1])?.1)));
                [Ok((0, whole))].into_iter().chain(parts).collect::<Attempt<_>>()?
            }
            Form::Other => return Ok(None),
        }))
    }
}
