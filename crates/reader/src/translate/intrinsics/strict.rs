//! Float operations that depend on the rounding mode or must raise their exceptions.
//!
//! They become ordinary instructions between volatile accesses of a stack slot. The operands come from loads, so
//! nothing is folded, shared or hoisted, and the result is stored, so nothing is sunk or dropped.

use gisel_mir::op::*;
use gisel_mir::*;
use smallvec::SmallVec;

use super::Intrinsic;
use crate::constants::Predicate;
use crate::error::Result;
use crate::translate::{Access, Call, MetadataArgument, Translator, Value};
use crate::types::TypeId;

const SLOT_ALIGN: Align = Align::of(16);
const VOLATILE: Access = Access {
    align: Some(SLOT_ALIGN),
    flags: MemFlags::VOLATILE,
    ordering: Ordering::NotAtomic,
    failure_ordering: Ordering::NotAtomic,
};

/// What the last argument of a constrained intrinsic asks: `ignore`, `maytrap` or `strict`.
pub(super) fn exception_behaviour<'a>(call: &'a Call) -> Option<&'a [u8]> {
    match call.metadata.last()? {
        MetadataArgument::Node(node) => node.text().strip_prefix(b"fpexcept."),
        MetadataArgument::Value(_) => None,
    }
}

impl Translator<'_> {
    pub(super) fn has_strict_floats(&self) -> bool {
        self.module.attributes.get(self.func.attributes.index()).is_some_and(|attributes| attributes.strict_floats)
    }

    pub(super) fn constrained(&mut self, intrinsic: Intrinsic, call: &Call) -> Result<Value> {
        let result = self.in_place(call, |_| true, |this, call| this.expand_intrinsic(intrinsic, call))?;
        if let (Intrinsic::ConstrainedCompare { signals: true }, &[lhs, rhs]) = (intrinsic, call.arguments)
            && exception_behaviour(call) == Some(b"strict")
        {
            self.signal_if_unordered(lhs, rhs)?;
        }
        Ok(result)
    }

    /// Translates `call` so that it runs where it stands. `hides` picks the arguments that pass through memory.
    pub(super) fn in_place(
        &mut self,
        call: &Call,
        hides: impl Fn(Type) -> bool,
        translate: impl FnOnce(&mut Self, &Call) -> Result<Value>,
    ) -> Result<Value> {
        let mut arguments = SmallVec::<[Value; 3]>::from(call.arguments);
        let mut has_hidden = false;
        for argument in &mut arguments {
            if hides(self.mir(argument.ty)) {
                (*argument, has_hidden) = (self.hide(*argument)?, true);
            }
        }
        let result = translate(self, &Call { arguments: &arguments, ..*call })?;
        if has_hidden && result.ty != TypeId::VOID {
            self.keep(result)?;
        }
        Ok(result)
    }

    /// The targets compare quietly. Zero divided by zero raises the exception that they leave out.
    fn signal_if_unordered(&mut self, lhs: Value, rhs: Value) -> Result<()> {
        let (lhs, rhs) = (self.hide(lhs)?, self.hide(rhs)?);
        let is_ordered = self.compare(Predicate::Float(FloatPredicate::Ord), lhs, rhs, Flags::empty())?;
        let float = self.scratch.types.scalar(Type::F32);
        let ty = self.scratch.types.shaped_like(lhs.ty, float)?;
        let number = self.cast(G_UITOFP, is_ordered, ty, Flags::empty())?;
        let number = self.hide(number)?;
        let number = self.reg(number)?;
        let quotient = self.emit(G_FDIV, ty, operands![number, number], Flags::empty());
        self.keep(quotient).map(drop)
    }

    /// Stores `value`, and gives its address.
    fn keep(&mut self, value: Value) -> Result<Value> {
        let size = self.types().sized(value.ty)?.size;
        let address = match self.strict_slot {
            Some((address, room)) if room >= size => address,
            _ => {
                let slot = self.func.new_slot(size.max(1), SLOT_ALIGN, SlotKind::Local);
                let address = Value::reg(TypeId::PTR, self.func.const_address(Anchor::Slot(slot), 0));
                self.strict_slot = Some((address, size));
                address
            }
        };
        self.store(value, address, VOLATILE)?;
        Ok(address)
    }

    fn hide(&mut self, value: Value) -> Result<Value> {
        let address = self.keep(value)?;
        self.load(value.ty, address, VOLATILE)
    }
}
