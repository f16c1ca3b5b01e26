//! Intrinsics on memory, pointers and the stack.

use gisel_mir::op::*;
use gisel_mir::{Align, Anchor, Flags, LifetimeMarker, MemAccess, MemFlags, Opcode, Operand, Reg, Type, operands};
use smallvec::SmallVec;

use super::{Intrinsic, wrong_arguments};
use crate::attributes::alignment;
use crate::error::Result;
use crate::translate::{Call, Translator, Value};
use crate::types::TypeId;

impl Translator<'_> {
    pub(super) fn memory_intrinsic(&mut self, intrinsic: Intrinsic, call: &Call) -> Result<Value> {
        let align_of = |index| call.attributes.param(index).align;
        match (intrinsic, call.arguments) {
            // Before LLVM 7 an alignment stood before the last argument. It is only a hint.
            (Intrinsic::Copy(opcode), &[to, from, size, is_volatile] | &[to, from, size, _, is_volatile]) => {
                let (to, from, size) = (self.address(to)?, self.address(from)?, self.size(size)?);
                let [read, written] = [1, 0].map(|index| self.bulk_access(align_of(index), is_volatile));
                Ok(self.emit_effect(opcode, operands![to, from, size, read?, written?]))
            }
            (Intrinsic::Fill(opcode), &[to, byte, size, is_volatile] | &[to, byte, size, _, is_volatile]) => {
                self.types().expect(byte.ty(), TypeId::I8)?;
                let access = self.bulk_access(align_of(0), is_volatile)?;
                let inputs = operands![self.address(to)?, self.reg(byte)?, self.size(size)?, access];
                Ok(self.emit_effect(opcode, inputs))
            }
            // Before LLVM 22 the alignment was an argument.
            (Intrinsic::MaskedLoad(opcode), &[pointer, ref align @ .., mask, others]) => {
                let (address, mask, access) = self.masked(opcode, others, pointer, align, align_of(0), mask)?;
                let inputs = operands![address, mask, self.reg(others)?, access];
                Ok(self.emit(opcode, others.ty(), inputs, Flags::empty()))
            }
            (Intrinsic::MaskedStore(opcode), &[value, pointer, ref align @ .., mask]) => {
                let (address, mask, access) = self.masked(opcode, value, pointer, align, align_of(1), mask)?;
                let inputs = operands![self.reg(value)?, address, mask, access];
                Ok(self.emit_effect(opcode, inputs))
            }
            // Before LLVM 22 a size came first.
            (Intrinsic::Lifetime { starts }, &[.., pointer]) => {
                if pointer.as_constant().is_none() {
                    let address = self.address(pointer)?;
                    if self.func.is_open {
                        let opcode = if starts { G_LIFETIME_START } else { G_LIFETIME_END };
                        return Ok(self.emit_effect(opcode, operands![address]));
                    }
                    let slot = if let Some((Anchor::Slot(slot), 0)) = self.func.address_of(address) {
                        Some(slot)
                    } else {
                        None
                    };
                    self.func.lifetimes.push(LifetimeMarker { block: self.block, slot, starts });
                }
                Ok(Value::VOID)
            }
            (Intrinsic::PointerMask, &[pointer, mask]) => {
                let ty = self.expect_class(pointer, Type::is_pointer, "a pointer")?;
                ensure!(self.expect_int(mask)?.lanes() == ty.lanes(), "wrong number of lanes");
                let (address, mask) = (self.reg(pointer)?, self.reg(mask)?);
                let mask = self.build().resize(G_ZEXT, ty.as_int(), mask);
                Ok(self.emit(G_PTRMASK, pointer.ty(), operands![address, mask], Flags::empty()))
            }
            (Intrinsic::LoadRelative, &[table, offset]) => {
                let entry = self.element_pointer(TypeId::I8, table, &[offset], Flags::empty())?;
                let access = MemAccess { flags: MemFlags::INVARIANT, ..MemAccess::new(Type::I32, Align::of(4)) };
                let inputs = operands![self.address(entry)?, access];
                let distance = self.emit(G_LOAD, TypeId::I32, inputs, Flags::empty());
                self.element_pointer(TypeId::I8, table, &[distance], Flags::empty())
            }
            (Intrinsic::Effect(opcode, pointers), arguments) => {
                let inputs = self.pointers_and_immediates(opcode, arguments, pointers.into())?;
                Ok(self.emit_effect(opcode, &inputs))
            }
            (Intrinsic::Query(opcode, ty), arguments) => {
                let inputs = self.pointers_and_immediates(opcode, arguments, 0)?;
                Ok(self.emit(opcode, ty, &inputs, Flags::empty()))
            }
            (Intrinsic::SetRounding, &[mode]) if mode.ty() == TypeId::I32 => {
                let mode = self.reg(mode)?;
                Ok(self.emit_effect(G_SET_ROUNDING, operands![mode]))
            }
            (Intrinsic::Library(name), &[first, second]) => {
                let arguments = [self.address(first)?, self.address(second)?];
                self.build().call_library(name, &[], &arguments);
                Ok(Value::VOID)
            }
            _ => wrong_arguments(),
        }
    }

    fn size(&mut self, size: Value) -> Result<Reg> {
        self.expect_class(size, |ty| ty.is_int() && !ty.is_vector(), "an integer size")?;
        let size = self.reg(size)?;
        Ok(self.build().resize(G_ZEXT, Type::I64, size))
    }

    fn bulk_access(&self, align: Option<Align>, is_volatile: Value) -> Result<MemAccess> {
        let flags = if self.immediate(is_volatile)? == 0 { MemFlags::empty() } else { MemFlags::VOLATILE };
        Ok(MemAccess { align: align.unwrap_or(Align::ONE), flags, ..MemAccess::default() })
    }

    /// The address, mask and access of a masked operation on `vector`.
    fn masked(
        &mut self,
        opcode: Opcode,
        vector: Value,
        pointer: Value,
        align_argument: &[Value],
        align: Option<Align>,
        mask: Value,
    ) -> Result<(Reg, Reg, MemAccess)> {
        let (_, lanes) = self.expect_vector(vector)?;
        let address_lanes = if matches!(opcode, G_MASKED_GATHER | G_MASKED_SCATTER) { lanes } else { 1 };
        let addresses = self.expect_class(pointer, Type::is_pointer, "a pointer")?;
        let fits = addresses.lanes() == address_lanes && self.mir(mask.ty()) == Type::I1.with_lanes(lanes);
        ensure!(fits, "wrong number of lanes");
        let align = match *align_argument {
            [] => align.unwrap_or(Align::ONE),
            [bytes] => alignment(self.immediate(bytes)?.max(1))?,
            _ => return wrong_arguments(),
        };
        Ok((self.reg(pointer)?, self.reg(mask)?, MemAccess { align, ..MemAccess::default() }))
    }

    fn pointers_and_immediates(
        &mut self,
        opcode: Opcode,
        arguments: &[Value],
        pointers: usize,
    ) -> Result<SmallVec<[Operand; 4]>> {
        let (immediates, limit) = match opcode {
            G_PREFETCH => (3, 4),
            G_UBSANTRAP => (1, 256),
            G_FRAME_ADDRESS | G_RETURN_ADDRESS => (1, 1 << 16),
            _ => (0, 0),
        };
        if arguments.len() != pointers + immediates {
            return wrong_arguments();
        }
        ensure!(opcode != G_VASTART || self.func.signature.is_variadic, "a function that is not variadic");
        let operand = |(index, &argument)| {
            if index < pointers {
                return self.address(argument).map(Operand::reg);
            }
            let value = self.immediate(argument)?;
            ensure!(value < limit, "{value} is out of range");
            Ok(Operand::Imm(value as i64))
        };
        arguments.iter().enumerate().map(operand).collect()
    }
}
