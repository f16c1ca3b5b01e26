//! Constrained float operations. They become the ordinary instructions, in a function whose floats are strict.

use gisel_mir::{FloatPredicate, Opcode, operands};

use super::wrong_arguments;
use crate::error::Result;
use crate::header::utf8;
use crate::translate::{Call, MetadataArgument, Translator, Value};
use crate::types::TypeId;

/// Whether the last argument says what becomes of exceptions, as that of every constrained intrinsic does.
pub(super) fn is_constrained(call: &Call) -> bool {
    matches!(call.metadata.last(), Some(MetadataArgument::Node(node)) if node.text().starts_with(b"fpexcept."))
}

impl Translator<'_> {
    pub(super) fn constrained_compare(&mut self, opcode: Opcode, call: &Call) -> Result<Value> {
        let (&[lhs, rhs], [MetadataArgument::Node(name), _]) = (call.arguments, call.metadata) else {
            return wrong_arguments();
        };
        let predicate = match FloatPredicate::from_name(utf8(name.text(), "a predicate")?) {
            None | Some(FloatPredicate::False | FloatPredicate::True) => return wrong_arguments(),
            Some(predicate) => predicate,
        };
        self.expect_float(lhs)?;
        self.types().expect(rhs.ty(), lhs.ty())?;
        let ty = self.scratch.types.shaped_like(lhs.ty(), TypeId::I1)?;
        let inputs = operands![predicate, self.reg(lhs)?, self.reg(rhs)?];
        Ok(self.emit(opcode, ty, inputs, call.flags))
    }
}
