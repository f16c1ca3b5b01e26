//! Operands: from what a parser holds to registers. Constants are interned at their first use.

use gisel_mir::module::{BlockLabel, SymbolKind};
use gisel_mir::op::*;
use gisel_mir::{Anchor, Constant, Flags, Label, Operand, Reg, Symbol, Type, low_mask};
use smallvec::SmallVec;

use super::Translator;
use crate::constants::{Const, ConstId, ConstKind, Expression, Operator, join, little_endian};
use crate::error::Result;
use crate::types::{MAX_NESTING, TypeId};

/// An operand or result: a type, and a code whose top two bits tell its [`Form`]. As one number, it comes back from a
/// function in a register.
#[derive(Clone, Copy)]
pub struct Value(u64);

pub(super) enum Form {
    /// Only a scalar or vector has this form.
    Reg(Reg),
    /// An aggregate, by where its leaves start in `Scratch::parts`.
    Parts(usize),
    /// A large aggregate with one member replaced, by its index in `Scratch::insertions`.
    Inserted(usize),
    Constant(ConstId),
    /// Not defined yet. The parser numbers these, and resolves them when the function ends.
    Forward(u32),
}

impl Value {
    pub const VOID: Value = Value::parts(TypeId::VOID, 0);
    /// Every index that a value holds is below this.
    pub const LIMIT: u32 = 1 << 30;
    pub(super) const FIRST_INSERTED: u32 = Self::LIMIT / 2;

    #[inline]
    const fn new(ty: TypeId, code: u32) -> Value {
        Value((ty.0 as u64) << 32 | code as u64)
    }

    #[inline]
    pub const fn ty(self) -> TypeId {
        TypeId((self.0 >> 32) as u32)
    }

    #[inline]
    pub(super) const fn reg(ty: TypeId, reg: Reg) -> Value {
        Value::new(ty, reg.0)
    }

    #[inline]
    pub(super) const fn parts(ty: TypeId, start: usize) -> Value {
        Value::new(ty, Self::LIMIT + start as u32)
    }

    /// These share the codes of [`Self::parts`], from the middle on.
    pub(super) const fn inserted(ty: TypeId, index: usize) -> Value {
        Value::parts(ty, Self::FIRST_INSERTED as usize + index)
    }

    #[inline]
    pub const fn constant(ty: TypeId, id: ConstId) -> Value {
        Value::new(ty, 2 * Self::LIMIT + id.0)
    }

    #[inline]
    pub const fn forward(ty: TypeId, number: u32) -> Value {
        Value::new(ty, 3 * Self::LIMIT + number)
    }

    #[inline]
    pub(super) fn form(self) -> Form {
        let code = self.0 as u32;
        let index = code % Self::LIMIT;
        match code / Self::LIMIT {
            0 => Form::Reg(Reg(code)),
            1 if index >= Self::FIRST_INSERTED => Form::Inserted((index - Self::FIRST_INSERTED) as usize),
            1 => Form::Parts(index as usize),
            2 => Form::Constant(ConstId(index)),
            _ => Form::Forward(index),
        }
    }

    #[inline]
    pub(super) fn as_constant(self) -> Option<ConstId> {
        if let Form::Constant(id) = self.form() { Some(id) } else { None }
    }
}

impl Translator<'_> {
    /// The register of a scalar or vector. This may add instructions.
    #[inline(always)]
    pub(super) fn reg(&mut self, value: Value) -> Result<Reg> {
        let Form::Reg(reg) = value.form() else { return self.make_reg(value) };
        self.note_use(reg);
        Ok(reg)
    }

    fn make_reg(&mut self, value: Value) -> Result<Reg> {
        if let Form::Constant(id) = value.form()
            && let Some(&reg) = self.scratch.interned.get(id.index()).filter(|&&reg| reg != Reg::NONE)
        {
            return Ok(reg);
        }
        self.make_new_reg(value)
    }

    #[inline(never)]
    fn make_new_reg(&mut self, value: Value) -> Result<Reg> {
        let types = self.types();
        ensure!(types.sized(value.ty())?.is_leaf(), "expected a scalar or vector, found {}", types.show(value.ty()));
        let Form::Constant(id) = value.form() else {
            let placeholder = self.placeholder(value)?;
            return self.reg(placeholder);
        };
        let constant = self.pool().get(id)?;
        let reg = match constant.kind {
            ConstKind::Bits(bits) => self.func.intern(self.mir(constant.ty), Constant::Bits(join(bits))),
            _ => self.leaf_constant(&constant.clone(), 0)?,
        };
        if self.func.is_constant(reg) {
            let interned = &mut self.scratch.interned;
            if interned.len() <= id.index() {
                interned.resize(id.index() + 1, Reg::NONE);
            }
            interned[id.index()] = reg;
            self.scratch.used_constants.push(id);
        }
        Ok(reg)
    }

    /// Registers that stand for a value until its definition has been read.
    pub(super) fn placeholder(&mut self, value: Value) -> Result<Value> {
        let Form::Forward(number) = value.form() else { return Ok(value) };
        if let Some(&known) = self.scratch.placeholder_of.get(&number) {
            self.types().expect(value.ty(), known.ty())?;
            return Ok(known);
        }
        if self.scratch.placeholders.is_empty() {
            self.first_placeholder_use = self.func.inst_count();
        }
        let placeholder = self.fresh(value.ty())?;
        let place = (self.block, self.instruction_count());
        self.scratch.placeholders.push((number, placeholder, place));
        self.scratch.placeholder_of.insert(number, placeholder);
        Ok(placeholder)
    }

    /// The value of an integer constant of at most 64 bits. Asking interns nothing.
    #[inline(always)]
    pub(super) fn known(&self, value: Value) -> Option<i64> {
        self.pool().signed(value.as_constant()?, self.types())
    }

    /// An argument that must be a constant, zero-extended.
    pub(super) fn immediate(&self, value: Value) -> Result<u64> {
        let known = self.known(value).ok_or_else(|| error!("expected an integer constant"))?;
        Ok(known as u64 & low_mask(self.mir(value.ty()).bits().min(64)) as u64)
    }

    /// The symbol that a constant names, such as a personality routine or an exception's type.
    pub(super) fn symbol_or_null(&self, id: ConstId) -> Result<Option<Symbol>> {
        let mut constant = self.pool().get(id)?;
        if let ConstKind::Expression(expression) = &constant.kind
            && let (Operator::Cast(_) | Operator::LocalEquivalent, &[source]) =
                (expression.operator, &expression.operands[..])
        {
            constant = self.pool().get(source)?;
        }
        match constant.kind {
            ConstKind::Symbol(symbol) if !matches!(self.module[symbol].kind, SymbolKind::Reserved) => Ok(Some(symbol)),
            ConstKind::Zero | ConstKind::Undef => Ok(None),
            _ => bail!("unsupported: a personality or an exception's type that is neither a symbol nor null"),
        }
    }

    pub(super) fn leaf_constant(&mut self, constant: &Const, depth: u32) -> Result<Reg> {
        let ty = self.mir(constant.ty);
        Ok(match &constant.kind {
            ConstKind::Undef => self.func.undef(ty),
            ConstKind::Zero => self.integer(ty, 0),
            ConstKind::Bits(bits) => self.func.intern(ty, Constant::Bits(join(*bits))),
            ConstKind::Wide(words) => {
                self.expand(words.len() + ty.lanes() as usize)?;
                let lane = self.wide_integer(ty.element(), words);
                self.splat(lane, ty.lanes())
            }
            &ConstKind::Symbol(symbol) => {
                let (data, anchor) = (&self.module[symbol], Anchor::Symbol(symbol));
                ensure!(!matches!(data.kind, SymbolKind::Reserved), "@{} has no address", data.display_name());
                match data.thread_local {
                    Some(_) => self.build().value(G_TLS_ADDRESS, ty, &[Operand::address(anchor, 0)]),
                    None => self.func.intern(ty, Constant::Address(anchor, 0)),
                }
            }
            &ConstKind::Label(label) => {
                let label = self.label(label)?;
                self.func.intern(ty, Constant::Address(Anchor::Label(label), 0))
            }
            ConstKind::Aggregate(_) | ConstKind::Bytes(_) => {
                // Text spells a splat in one piece. Its lanes must not get registers in bitcode either.
                if let Some(bits) = self.pool().splat(constant, self.types()) {
                    return Ok(self.func.intern(ty, Constant::Bits(bits)));
                }
                let mut lanes = Vec::new();
                self.push_constant_members(constant, depth, &mut lanes)?;
                ensure!(lanes.len() == ty.lanes() as usize, "a vector constant has the wrong number of lanes");
                self.build().build_vector(&lanes)
            }
            ConstKind::Expression(expression) => {
                let value = self.expression(expression, constant.ty, depth + 1)?;
                self.types().expect(value.ty(), constant.ty)?;
                self.reg(value)?
            }
            ConstKind::Asm(_) => bail!("inline assembly can only be called"),
            ConstKind::Refused(what) => bail!("unsupported: {what}"),
        })
    }

    /// Appends the leaves of an aggregate constant, or the lanes of a vector that lists them.
    pub(super) fn push_constant_members(&mut self, constant: &Const, depth: u32, regs: &mut Vec<Reg>) -> Result<()> {
        ensure!(depth < 2 * MAX_NESTING, "unsupported: constants nested more than {MAX_NESTING} deep");
        let data = &self.types()[constant.ty];
        match &constant.kind {
            _ if data.leaves == 0 => {}
            ConstKind::Aggregate(members) => {
                self.expand(members.len())?;
                for index in 0..members.len() {
                    let member = self.pool().member(constant.ty, members, index, self.types())?.clone();
                    match self.types()[member.ty].is_leaf() {
                        true => regs.push(self.leaf_constant(&member, depth + 1)?),
                        false => self.push_constant_members(&member, depth + 1, regs)?,
                    }
                }
            }
            ConstKind::Bytes(bytes) => {
                let ty =
                    if data.is_leaf() { data.mir.element() } else { self.mir(self.types().member(constant.ty, 0)?.ty) };
                self.expand(bytes.len())?;
                regs.extend(
                    bytes.chunks(ty.bytes() as usize).map(|lane| self.func.const_bits(ty, little_endian(lane))),
                );
            }
            kind @ (ConstKind::Zero | ConstKind::Undef) => {
                for index in 0..self.flatten(constant.ty)? {
                    regs.push(self.leaf_constant(&Const { ty: self.scratch.leaves[index].ty, kind: kind.clone() }, 0)?);
                }
            }
            _ => bail!("unsupported: a constant expression of type {}", self.types().show(constant.ty)),
        }
        Ok(())
    }

    /// The constant or splat `value`, sign-extended to any width.
    #[inline]
    pub(super) fn integer(&mut self, ty: Type, value: i64) -> Reg {
        if ty.lane_bits() <= 128 {
            return self.func.const_int(ty, value);
        }
        let narrow = self.func.const_int(ty.with_int_lanes(64), value);
        self.build().cast(G_SEXT, ty, narrow)
    }

    fn wide_integer(&mut self, ty: Type, words: &[u64]) -> Reg {
        let mut pieces: Vec<Reg> = words.iter().map(|&word| self.func.const_bits(Type::I64, word.into())).collect();
        if words[1..].iter().all(|&word| word == 0) {
            return self.build().cast(G_ZEXT, ty, pieces.swap_remove(0));
        }
        let whole = self.build().value_of_regs(G_MERGE_VALUES, Type::int(64 * words.len() as u32), &pieces);
        self.build().cast(G_TRUNC, ty, whole)
    }

    fn label(&mut self, label: BlockLabel) -> Result<Label> {
        if label.function == self.func.symbol {
            self.take_address(label.block)?;
        } else {
            let is_known = self.header.labels.binary_search(&label).is_ok();
            let is_defined = matches!(self.module[label.function].kind, SymbolKind::Function(_));
            ensure!(is_known && is_defined, "unsupported: the address of a block in another function");
        }
        let labels = &mut self.func.labels;
        Ok(*self.scratch.flow.label_of.entry(label).or_insert_with(|| {
            labels.push(label);
            Label::new(labels.len() - 1)
        }))
    }

    /// Computes a constant expression with ordinary instructions, at the place of its use.
    fn expression(&mut self, expression: &Expression, ty: TypeId, depth: u32) -> Result<Value> {
        ensure!(depth < MAX_NESTING, "unsupported: constants nested more than {MAX_NESTING} deep");
        self.expand(expression.operands.len())?;
        let mut operands = SmallVec::<[Value; 4]>::new();
        for (position, &id) in expression.operands.iter().enumerate() {
            let constant = self.pool().get(id)?.clone();
            let is_mask = matches!(expression.operator, Operator::Shuffle) && position == 2;
            let nests = matches!(constant.kind, ConstKind::Expression(_) | ConstKind::Aggregate(_));
            ensure!(self.types()[constant.ty].is_leaf(), "unsupported: an aggregate in a constant expression");
            operands.push(match nests && !is_mask {
                true => Value::reg(constant.ty, self.leaf_constant(&constant, depth)?),
                false => Value::constant(constant.ty, id),
            });
        }
        let none = Flags::empty();
        match (expression.operator, &operands[..]) {
            (Operator::Binary(opcode), &[lhs, rhs]) => self.binary(opcode, lhs, rhs, none),
            (Operator::Cast(opcode), &[source]) => self.cast(opcode, source, ty, none),
            (Operator::LocalEquivalent, &[function]) => Ok(function),
            (Operator::Negate, &[source]) => self.negate(source, none),
            (Operator::Compare(predicate), &[lhs, rhs]) => self.compare(predicate, lhs, rhs, none),
            (Operator::ElementPointer(ty), &[base, ref indices @ ..]) => self.element_pointer(ty, base, indices, none),
            (Operator::Select, &[condition, if_true, if_false]) => self.select(condition, if_true, if_false, none),
            (Operator::ExtractElement, &[vector, index]) => self.extract_element(vector, index),
            (Operator::InsertElement, &[vector, element, index]) => self.insert_element(vector, element, index),
            (Operator::Shuffle, &[first, second, mask]) => self.shuffle(first, second, mask),
            _ => bail!("a constant expression has the wrong number of operands"),
        }
    }
}
