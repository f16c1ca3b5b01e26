//! Instruction records. An operand is the distance back to its value; one that points ahead is followed by its type.

use gisel_mir::op::{G_FCMP, G_ICMP, G_PTR_ADD};
use gisel_mir::{Block, Flags, MemFlags, TailCall};

use super::body::BodyDecoder;
use super::codes::function::*;
use super::codes::{self, fast_math_flags, too_short, unknown};
use super::stream::signed;
use crate::attributes::convention;
use crate::constants::Predicate;
use crate::error::Result;
use crate::translate::{Access, Call, Value};
use crate::types::TypeId;

/// The operands that have not been read yet.
struct Operands<'a>(&'a [u64]);

impl Operands<'_> {
    #[inline(always)]
    fn next(&mut self) -> Result<u64> {
        self.0.split_off_first().copied().ok_or_else(too_short)
    }

    /// The next one, or zero if the record ends here.
    #[inline(always)]
    fn optional(&mut self) -> u64 {
        self.0.split_off_first().copied().unwrap_or(0)
    }

    #[inline(always)]
    fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    #[inline(always)]
    fn volatility(&mut self) -> Result<MemFlags> {
        Ok(if self.next()? != 0 { MemFlags::VOLATILE } else { MemFlags::empty() })
    }

    /// Adds an ordering and a scope.
    fn atomic(&mut self, access: Access) -> Result<Access> {
        let ordering = codes::ordering(self.next()?)?;
        let scope = if self.next()? == 0 { MemFlags::SINGLE_THREAD } else { MemFlags::empty() };
        Ok(Access { ordering, flags: access.flags | scope, ..access })
    }

    /// The end of a load or store.
    #[inline(always)]
    fn access(&mut self) -> Result<Access> {
        Ok(Access { align: codes::alignment(self.next()?)?, flags: self.volatility()?, ..Access::default() })
    }
}

impl BodyDecoder<'_> {
    /// The number of the value that lies `distance` back. Distances wrap at 32 bits.
    #[inline(always)]
    fn number(&self, distance: u64) -> u32 {
        (self.lists.values.len() as u32).wrapping_sub(distance as u32)
    }

    /// A value whose type the instruction implies. The translator checks that of a value that is defined.
    #[inline(always)]
    fn numbered(&self, number: u32, ty: TypeId) -> Result<Value> {
        match self.lists.values.get(number as usize) {
            Some(&value) => Ok(value),
            None if number < Value::LIMIT => Ok(Value::forward(ty, number)),
            None => Err(unknown("value", number.into())),
        }
    }

    #[inline(always)]
    fn value_of(&self, operands: &mut Operands, ty: TypeId) -> Result<Value> {
        self.numbered(self.number(operands.next()?), ty)
    }

    #[inline(always)]
    fn value(&self, operands: &mut Operands) -> Result<Value> {
        let number = self.number(operands.next()?);
        match self.lists.values.get(number as usize) {
            Some(&value) => Ok(value),
            None => self.numbered(number, self.ty(operands)?),
        }
    }

    #[inline(always)]
    fn ty(&self, operands: &mut Operands) -> Result<TypeId> {
        self.bitcode.types.get(operands.next()?)
    }

    #[inline(always)]
    fn block(&self, operands: &mut Operands) -> Result<Block> {
        self.translator.block_at(operands.next()?)
    }

    /// Decodes the instructions that most code is made of.
    #[inline(always)]
    pub(super) fn instruction(&mut self, code: u32, record: &[u64]) -> Result<Value> {
        let operands = &mut Operands(record);
        match code {
            LOAD => {
                let (pointer, ty) = (self.value(operands)?, self.ty(operands)?);
                self.translator.load(ty, pointer, operands.access()?)
            }
            STORE => {
                let (pointer, value) = (self.value(operands)?, self.value(operands)?);
                self.translator.store(value, pointer, operands.access()?)
            }
            GEP => {
                let flags = codes::flags(G_PTR_ADD, operands.next()?);
                let (source, base) = (self.ty(operands)?, self.value(operands)?);
                self.lists.operands.clear();
                while !operands.is_empty() {
                    self.lists.operands.push(self.value(operands)?);
                }
                self.translator.element_pointer(source, base, &self.lists.operands, flags)
            }
            BRANCH => {
                let first = self.block(operands)?;
                if operands.is_empty() {
                    return self.translator.jump(first);
                }
                let (second, condition) = (self.block(operands)?, self.value_of(operands, TypeId::I1)?);
                self.translator.branch(condition, first, second)
            }
            BINARY => {
                let lhs = self.value(operands)?;
                let rhs = self.value_of(operands, lhs.ty())?;
                let opcode = codes::binary_opcode(operands.next()?, self.translator.is_float(lhs.ty()))?;
                self.translator.binary(opcode, lhs, rhs, codes::flags(opcode, operands.optional()))
            }
            CAST => {
                let (source, ty) = (self.value(operands)?, self.ty(operands)?);
                let opcode = codes::cast_opcode(operands.next()?)?;
                self.translator.cast(opcode, source, ty, codes::flags(opcode, operands.optional()))
            }
            COMPARE => {
                let lhs = self.value(operands)?;
                let (rhs, predicate) = (self.value_of(operands, lhs.ty())?, codes::predicate(operands.next()?)?);
                let opcode = if matches!(predicate, Predicate::Int(_)) { G_ICMP } else { G_FCMP };
                self.translator.compare(predicate, lhs, rhs, codes::flags(opcode, operands.optional()))
            }
            CALL | INVOKE => self.call(code, record),
            _ => self.rarer_instruction(code, record),
        }
    }

    #[inline(never)]
    fn rarer_instruction(&mut self, code: u32, record: &[u64]) -> Result<Value> {
        let operands = &mut Operands(record);
        match code {
            ALLOCA => {
                let (ty, count_type) = (self.ty(operands)?, self.ty(operands)?);
                let (count, packed) = (self.numbered(operands.next()? as u32, count_type)?, operands.next()?);
                ensure!(packed & 0xa0 == 0, "unsupported: an alloca with `inalloca` or `swifterror`");
                ensure!(operands.optional() == 0, "unsupported: an alloca in another address space");
                self.translator.alloca(ty, Some(count), codes::alignment(packed & 31 | packed >> 3 & 0xe0)?)
            }
            PHI => {
                let ty = self.ty(operands)?;
                self.lists.pairs.clear();
                while operands.0.len() >= 2 {
                    let value = self.numbered(self.number(signed(operands.next()?) as u64), ty)?;
                    self.lists.pairs.push((value, self.block(operands)?));
                }
                self.translator.phi(ty, &self.lists.pairs, fast_math_flags(operands.optional()))
            }
            SELECT => {
                let if_true = self.value(operands)?;
                let (if_false, condition) = (self.value_of(operands, if_true.ty())?, self.value(operands)?);
                self.translator.select(condition, if_true, if_false, fast_math_flags(operands.optional()))
            }
            RETURN if operands.is_empty() => self.translator.ret(Value::VOID),
            RETURN => self.translator.ret(self.value(operands)?),
            UNREACHABLE => self.translator.unreachable(),
            RESUME => self.translator.resume(self.value(operands)?),
            FREEZE => self.translator.freeze(self.value(operands)?),
            UNARY => {
                let (source, _) = (self.value(operands)?, operands.next()?);
                self.translator.negate(source, fast_math_flags(operands.optional()))
            }
            SWITCH => {
                let ty = self.ty(operands)?;
                let (value, default) = (self.value_of(operands, ty)?, self.block(operands)?);
                self.lists.pairs.clear();
                while !operands.is_empty() {
                    self.lists.pairs.push((self.numbered(operands.next()? as u32, ty)?, self.block(operands)?));
                }
                self.translator.switch(value, default, &self.lists.pairs)
            }
            INDIRECT_BRANCH => {
                let address = self.ty(operands).and_then(|ty| self.value_of(operands, ty))?;
                let targets = operands.0.iter().map(|&block| self.translator.block_at(block));
                self.translator.indirect_branch(address, &targets.collect::<Result<Vec<_>>>()?)
            }
            LANDING_PAD => {
                let (ty, is_cleanup, count) = (self.ty(operands)?, operands.next()? != 0, operands.next()?);
                let clauses = (0..count).map(|_| Ok((operands.next()? != 0, self.value(operands)?)));
                self.translator.landing_pad(ty, is_cleanup, &clauses.collect::<Result<Vec<_>>>()?)
            }
            EXTRACT_VALUE => self.translator.extract_value(self.value(operands)?, operands.0),
            INSERT_VALUE => self.translator.insert_value(self.value(operands)?, self.value(operands)?, operands.0),
            EXTRACT_ELEMENT => self.translator.extract_element(self.value(operands)?, self.value(operands)?),
            INSERT_ELEMENT => {
                let vector = self.value(operands)?;
                let element = self.value_of(operands, self.translator.types().lane(vector.ty()))?;
                self.translator.insert_element(vector, element, self.value(operands)?)
            }
            SHUFFLE => {
                let first = self.value(operands)?;
                self.translator.shuffle(first, self.value_of(operands, first.ty())?, self.value(operands)?)
            }
            VA_ARG => {
                let list = self.ty(operands).and_then(|ty| self.value_of(operands, ty))?;
                self.translator.va_arg(list, self.ty(operands)?)
            }
            FIRST_FUNCLET..=LAST_FUNCLET => bail!("unsupported: Windows exception handling"),
            CALL_BRANCH => self.call(code, operands.0),
            _ => self.atomic_instruction(code, operands),
        }
    }

    fn atomic_instruction(&mut self, code: u32, operands: &mut Operands) -> Result<Value> {
        match code {
            ATOMIC_LOAD => {
                let (pointer, ty, access) = (self.value(operands)?, self.ty(operands)?, operands.access()?);
                self.translator.load(ty, pointer, operands.atomic(access)?)
            }
            ATOMIC_STORE => {
                let (pointer, value, access) = (self.value(operands)?, self.value(operands)?, operands.access()?);
                self.translator.store(value, pointer, operands.atomic(access)?)
            }
            ATOMIC_UPDATE => {
                let (pointer, value) = (self.value(operands)?, self.value(operands)?);
                let (opcode, flags) = (codes::update_opcode(operands.next()?)?, operands.volatility()?);
                let mut access = operands.atomic(Access { flags, ..Access::default() })?;
                access.align = codes::alignment(operands.optional())?;
                self.translator.atomic_update(opcode, pointer, value, access)
            }
            COMPARE_EXCHANGE => {
                let (pointer, expected) = (self.value(operands)?, self.value(operands)?);
                let (new, flags) = (self.value_of(operands, expected.ty())?, operands.volatility()?);
                let mut access = operands.atomic(Access { flags, ..Access::default() })?;
                access.failure_ordering = codes::ordering(operands.next()?)?;
                // A strong exchange is a valid weak one.
                let _is_weak = operands.next()?;
                access.align = codes::alignment(operands.optional())?;
                self.translator.compare_exchange(pointer, expected, new, access)
            }
            FENCE => self.translator.fence(operands.atomic(Access::default())?),
            _ => Err(unknown("instruction", code.into())),
        }
    }

    #[inline(never)]
    fn call(&mut self, code: u32, record: &[u64]) -> Result<Value> {
        let operands = &mut Operands(record);
        let (header, list, marks) = (self.translator.header, operands.next()?, operands.next()?);
        let attributes = header.attribute_lists.get(list as usize).ok_or_else(|| unknown("attribute list", list))?;
        let (mut tail, mut flags, mut successors) = (TailCall::No, Flags::empty(), None);
        let mut exits = Vec::new();
        if code == INVOKE {
            successors = Some((self.block(operands)?, self.block(operands)?));
        } else if code == CALL_BRANCH {
            exits.push(self.block(operands)?);
            for _ in 0..operands.next()? {
                exits.push(self.block(operands)?);
            }
        } else {
            if marks & (1 << 14 | 1) != 0 {
                tail = if marks & 1 << 14 != 0 { TailCall::Required } else { TailCall::Allowed };
            }
            if marks & 1 << 17 != 0 {
                flags = fast_math_flags(operands.next()?);
            }
        }
        let (ty, callee) = (header.types.as_function(self.ty(operands)?)?, self.value(operands)?);
        let mut metadata = super::body::MetadataArguments::new();
        self.lists.operands.clear();
        for &param in ty.params.iter() {
            if param == TypeId::METADATA {
                self.push_metadata(self.number(operands.next()?).into(), &mut metadata);
            } else {
                let argument = self.value_of(operands, param)?;
                self.translator.types().expect(argument.ty(), param)?;
                self.lists.operands.push(argument);
            }
        }
        while !operands.is_empty() {
            ensure!(ty.is_variadic, "a call has too many arguments");
            self.lists.operands.push(self.value(operands)?);
        }
        self.translator.call(&Call {
            callee,
            undeclared: None,
            result_type: ty.result,
            arguments: &self.lists.operands,
            metadata: &metadata,
            fixed_count: ty.is_variadic.then_some(ty.params.len()),
            attributes,
            convention: convention(if code == INVOKE { marks } else { marks >> 1 }),
            tail,
            is_never_tail: code != INVOKE && marks & 1 << 16 != 0,
            flags,
            bundle: self.bundle.take(),
            successors,
            exits: &exits,
        })
    }
}
