//! Turns IR instructions into generic MIR as they are decoded. Bitcode and text drive this one translator.
//!
//! A parser hands over operands as [`Value`]s and gets one back for the result. Only the translator makes registers,
//! and only when an operand is used, so their numbers do not depend on the form of the input. It also checks types
//! and the shape of control flow, so that later passes can trust both.

mod aggregates;
mod annotations;
mod arithmetic;
mod calls;
mod control;
mod dominance;
mod expression;
mod finish;
mod intrinsics;
mod memory;
mod values;
mod variables;
mod vectors;

use gisel_mir::op::*;
use gisel_mir::{
    Block, Builder, Flags, Function, Inst, Module, Opcode, Operand, Param, Position, Reg, Signature, Slot, Type,
    clear_map,
};
use rustc_hash::FxHashMap;

use crate::constants::{Const, ConstId, Pool};
use crate::error::Result;
use crate::header::{Definition, Header};
use crate::types::{Leaf, TypeId, Types};
pub use annotations::Attachment;
pub use calls::{Call, MetadataArgument};
pub use intrinsics::Intrinsic;
pub use memory::{ATOMIC_UPDATES, Access};
pub use values::Value;
pub use variables::RecordKind;

/// What a worker keeps between functions.
#[derive(Default)]
pub struct Scratch {
    /// The module's types, and those that this worker has met since.
    pub types: Types,
    /// The function's own constants.
    pub constants: Vec<Const>,
    /// The register of each constant that has been used, or `Reg::NONE`, and which those are.
    interned: Vec<Reg>,
    used_constants: Vec<ConstId>,
    /// The leaves of aggregate values.
    parts: Vec<Reg>,
    insertions: Vec<aggregates::Insertion>,
    /// Stand-ins for values that were used before their definition, and an index of them. Each comes with the block
    /// and the number of the instruction that first read it.
    placeholders: Vec<(u32, Value, (Block, usize))>,
    placeholder_of: FxHashMap<u32, Value>,
    flow: control::Flow,
    dominance: dominance::Dominance,
    /// For each IR instruction, the first MIR instruction made for it. The last entry is for the one to come.
    starts: Vec<u32>,
    records: variables::Records,
    pub follows_values: bool,
    size_questions: Vec<Inst>,
    leaves: Vec<Leaf>,
    operands: Vec<Operand>,
    params: Vec<Param>,
}

pub struct Translator<'a> {
    pub header: &'a Header,
    pub module: &'a Module,
    pub scratch: &'a mut Scratch,
    func: &'a mut Function,
    at: Position,
    block: Block,
    /// Whether `block` lacks its terminator.
    is_open: bool,
    result_type: TypeId,
    /// No instruction before this one reads a placeholder.
    first_placeholder_use: usize,
    /// Aggregates and constants let a few bytes of input ask for many instructions. This bounds them.
    expansion_left: usize,
    /// The slots of objects that have no bytes. Each takes one all the same.
    empty_slots: Vec<Slot>,
}

impl<'a> Translator<'a> {
    /// Starts a function, with its entry block open.
    pub fn new(input: &'a crate::Input, body: &crate::Body, scratch: &'a mut Scratch, func: &'a mut Function) -> Self {
        func.clear();
        func.reserve(body.size);
        func.symbol = body.symbol;
        (func.attributes, func.is_open) =
            (input.header.globals[body.symbol.index()].attribute_set, input.header.is_open);
        let attributes = &input.module.attributes[func.attributes.index()];
        (func.strict_floats, func.no_implicit_float) = (attributes.strict_floats, attributes.no_implicit_float);
        scratch.constants.clear();
        for id in scratch.used_constants.drain(..) {
            scratch.interned[id.index()] = Reg::NONE;
        }
        scratch.parts.clear();
        scratch.insertions.clear();
        scratch.placeholders.clear();
        clear_map(&mut scratch.placeholder_of);
        scratch.flow.clear();
        scratch.dominance.clear();
        scratch.starts.clear();
        scratch.records.clear();
        scratch.size_questions.clear();
        let entry = scratch.flow.new_block(func);
        Translator {
            header: &input.header,
            module: &input.module,
            scratch,
            func,
            at: Position::End(entry),
            block: entry,
            is_open: true,
            result_type: TypeId::VOID,
            first_placeholder_use: 0,
            expansion_left: ((1 << 21) + 16 * body.size).min(Value::FIRST_INSERTED as usize / 2),
            empty_slots: Vec::new(),
        }
    }

    /// Drops all that was translated, and starts the same function again.
    pub fn restart(self, input: &'a crate::Input, body: &crate::Body) -> Self {
        Translator::new(input, body, self.scratch, self.func)
    }

    /// Writes the function's signature and first instruction, and gives each parameter to `receive`.
    pub fn arguments(&mut self, mut receive: impl FnMut(Value)) -> Result<()> {
        let global = &self.header.globals[self.func.symbol.index()];
        let Definition::Function { convention, personality, .. } = global.definition else { bail!("not a function") };
        let ty = self.header.types.as_function(global.value_type)?;
        let attributes = self.header.attributes_of(self.func.symbol);
        self.func.personality = personality.map(|id| self.symbol_or_null(id)).transpose()?.flatten();
        self.result_type = ty.result;
        self.flatten(ty.result)?;
        self.func.result_types.extend(self.scratch.leaves.iter().map(|leaf| self.scratch.types[leaf.ty].mir));
        let results = self.result_passing(ty.result, attributes.result)?;

        self.scratch.operands.clear();
        self.scratch.params.clear();
        for (index, &ty) in ty.params.iter().enumerate() {
            let value = self.fresh(ty)?;
            self.describe_passing(self.scratch.operands.len(), ty, attributes.param(index), false)?;
            if self.func.is_open {
                self.func.pointers.resize(self.scratch.operands.len(), Default::default());
                self.func.pointers.extend((ty == TypeId::PTR).then(|| attributes.param(index).pointer));
            }
            self.push_operands(value)?;
            receive(value);
        }
        let params = self.func.new_params(&self.scratch.params);
        self.func.signature = Signature { convention, is_variadic: ty.is_variadic, params, results };
        let count = self.scratch.operands.len();
        ensure!(count <= Function::MAX_RESULTS, "unsupported: a function with {count} parameters");
        self.emit_operands(G_ARGUMENTS, count);
        self.end_instruction();
        Ok(())
    }

    /// Marks the end of an IR instruction.
    #[inline]
    pub fn end_instruction(&mut self) {
        self.scratch.starts.push(self.func.inst_count() as u32);
    }

    #[inline]
    pub fn pool(&self) -> Pool<'_> {
        Pool { module: &self.header.constants, local: &self.scratch.constants }
    }

    #[inline]
    pub fn types(&self) -> &Types {
        &self.scratch.types
    }

    /// `Type::NONE` for anything but a scalar or vector.
    #[inline]
    fn mir(&self, ty: TypeId) -> Type {
        self.scratch.types[ty].mir
    }

    #[inline]
    fn build(&mut self) -> Builder<'_> {
        Builder::new(self.func, self.at)
    }

    /// Adds an instruction with one result, of the leaf type `ty`.
    #[inline(always)]
    fn emit(&mut self, opcode: Opcode, ty: TypeId, inputs: &[Operand], flags: Flags) -> Value {
        let dst = self.func.new_reg(self.mir(ty));
        let inst = self.func.insert(self.at, opcode, &[dst], inputs);
        self.func.set_flags(inst, flags);
        Value::reg(ty, dst)
    }

    /// [`Self::emit`] for the instructions that most code is made of.
    #[inline(always)]
    fn emit_inline(&mut self, opcode: Opcode, ty: TypeId, inputs: &[Operand], flags: Flags) -> Value {
        let dst = self.func.new_reg(self.mir(ty));
        self.func.insert_inline(self.at, opcode, &[dst], inputs, flags);
        Value::reg(ty, dst)
    }

    /// Adds an instruction without a result.
    #[inline(always)]
    fn emit_effect(&mut self, opcode: Opcode, inputs: &[Operand]) -> Value {
        self.func.insert(self.at, opcode, &[], inputs);
        Value::VOID
    }

    /// Adds an instruction with the operands that have been gathered in the scratch list.
    fn emit_operands(&mut self, opcode: Opcode, def_count: usize) -> Inst {
        self.func.insert_operands(self.at, opcode, def_count, &self.scratch.operands)
    }

    fn expand(&mut self, amount: usize) -> Result<()> {
        let Some(left) = self.expansion_left.checked_sub(amount) else {
            bail!("unsupported: aggregates and constants that expand to millions of values in one function")
        };
        self.expansion_left = left;
        Ok(())
    }
}
