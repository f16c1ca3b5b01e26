//! Evaluates initialisers to bytes and references. What the linker must finish has the form
//! `target - base + addend`; any other use of an address is refused.

use gisel_mir::module::{DataReference, DataTarget, SymbolKind, Variable};
use gisel_mir::op::*;
use gisel_mir::{Module, Opcode, Symbol, low_mask, sign_extend};
use rustc_hash::FxHashMap;

use super::{Definition, Header};
use crate::constants::{Const, ConstId, ConstKind, Expression, Operator, Pool, join};
use crate::error::Result;
use crate::types::{MAX_NESTING, TypeId, TypeKind, Types};

/// The most bytes of initialised data, not counting the zeros that end a variable.
const MAX_DATA_BYTES: u64 = 1 << 29;

#[derive(Clone, Copy, Default)]
struct Sum {
    target: Option<DataTarget>,
    base: Option<DataTarget>,
    addend: u128,
    allows_stub: bool,
}

impl Sum {
    fn number(addend: u128) -> Sum {
        Sum { addend, ..Sum::default() }
    }

    fn is_number(&self) -> bool {
        self.target.is_none() && self.base.is_none()
    }

    fn as_number(self) -> Result<u128> {
        ensure!(self.is_number(), "unsupported: an initialiser that computes with an address");
        Ok(self.addend)
    }

    fn plus(self, other: Sum) -> Result<Sum> {
        let (mut targets, mut bases) = ([self.target, other.target], [self.base, other.base]);
        for target in &mut targets {
            if let Some(base) = bases.iter_mut().find(|base| **base == *target) {
                (*target, *base) = (None, None);
            }
        }
        let single = |terms: [Option<DataTarget>; 2]| match terms {
            [Some(_), Some(_)] => bail!("unsupported: an initialiser that adds two addresses"),
            [first, second] => Ok(first.or(second)),
        };
        let (addend, allows_stub) = (self.addend.wrapping_add(other.addend), self.allows_stub || other.allows_stub);
        Ok(Sum { target: single(targets)?, base: single(bases)?, addend, allows_stub })
    }
}

pub struct Evaluator<'a> {
    header: &'a Header,
    types: &'a Types,
    pool: Pool<'a>,
    variable: Variable,
    bytes_left: u64,
    /// Constants share their parts, so a small input can spell a huge tree. This bounds the walk.
    steps_left: u64,
    /// What [`Self::aliased`] has found, so that a chain of aliases is walked once.
    aliases: FxHashMap<ConstId, (Symbol, i64)>,
}

impl<'a> Evaluator<'a> {
    pub fn new(header: &'a Header) -> Self {
        Evaluator {
            aliases: FxHashMap::default(),
            header,
            types: &header.types,
            pool: Pool { module: &header.constants, local: &[] },
            variable: Variable::default(),
            bytes_left: MAX_DATA_BYTES,
            steps_left: (1 << 24) + 16 * header.constants.len() as u64,
        }
    }

    pub fn variable(&mut self, ty: TypeId, initializer: ConstId, module: &Module) -> Result<Variable> {
        let initializer = self.pool.get(initializer)?;
        self.types.expect(initializer.ty, ty)?;
        let size = self.types.sized(ty)?.size;
        self.write(initializer, 0, module)?;
        let mut variable = std::mem::take(&mut self.variable);
        let bytes = &mut variable.bytes;
        bytes.truncate(bytes.iter().rposition(|&byte| byte != 0).map_or(0, |last| last + 1));
        self.bytes_left -= bytes.len() as u64;
        let string_width = self.header.character_width(ty).filter(|&width| {
            let ends_in_one_zero = (bytes.len() as u64).div_ceil(width.into()) + 1 == size / u64::from(width);
            let has_zero = match width {
                1 => memchr::memchr(0, bytes).is_some(),
                _ => bytes.chunks(width.into()).any(|character| character.iter().all(|&byte| byte == 0)),
            };
            ends_in_one_zero && !has_zero && variable.references.is_empty()
        });
        Ok(Variable { size, string_width, ..variable })
    }

    /// The object that an alias of `id` names, seen through other aliases, and the offset into it.
    pub fn aliased(&mut self, mut id: ConstId, module: &Module) -> Result<(Symbol, i64)> {
        let mut passed = Vec::new();
        let (object, mut offset) = loop {
            ensure!(passed.len() <= self.header.globals.len(), "aliases form a cycle");
            if let Some(&known) = self.aliases.get(&id) {
                break known;
            }
            let sum = self.sum(self.pool.get(id)?, 0, module)?;
            let (Some(DataTarget::Symbol(symbol)), None) = (sum.target, sum.base) else {
                bail!("unsupported: an alias of something other than a symbol")
            };
            passed.push((id, sum.addend as i64));
            match self.header.globals[symbol.index()].definition {
                Definition::Alias(next) => id = next,
                _ => break (symbol, 0),
            }
        };
        for (id, addend) in passed.into_iter().rev() {
            offset = addend.wrapping_add(offset);
            self.aliases.insert(id, (object, offset));
        }
        Ok((object, offset))
    }

    pub fn symbol_or_null(&mut self, id: ConstId, module: &Module) -> Result<Option<Symbol>> {
        let constant = self.pool.get(id)?;
        match constant.kind {
            ConstKind::Symbol(symbol) if matches!(module[symbol].kind, SymbolKind::Reserved) => Ok(None),
            _ => match self.sum(constant, 0, module)? {
                Sum { target: Some(DataTarget::Symbol(symbol)), base: None, addend: 0, .. } => Ok(Some(symbol)),
                Sum { target: None, base: None, addend: 0, .. } => Ok(None),
                _ => bail!("expected a symbol"),
            },
        }
    }

    fn step(&mut self) -> Result<()> {
        ensure!(self.steps_left > 0, "unsupported: initialisers with this many parts");
        self.steps_left -= 1;
        Ok(())
    }

    fn put(&mut self, offset: u64, bytes: &[u8]) -> Result<()> {
        if bytes.iter().all(|&byte| byte == 0) {
            return Ok(());
        }
        let end = offset + bytes.len() as u64;
        ensure!(end <= self.bytes_left, "unsupported: more than {} MiB of initialised data", MAX_DATA_BYTES >> 20);
        self.variable.bytes.resize(offset as usize, 0);
        self.variable.bytes.extend_from_slice(bytes);
        Ok(())
    }

    /// A value has the bytes of the one that it is cast from.
    fn without_bitcasts<'c>(&mut self, mut constant: &'c Const) -> Result<&'c Const>
    where
        'a: 'c,
    {
        while let ConstKind::Expression(expression) = &constant.kind
            && let (Operator::Cast(G_BITCAST), &[source]) = (expression.operator, &expression.operands[..])
        {
            self.step()?;
            let source = self.pool.get(source)?;
            let [from, to] = [source, constant].map(|constant| &self.types[constant.ty]);
            ensure!(from.is_leaf() && to.is_leaf() && from.mir.bits() == to.mir.bits(), "a bitcast must keep the size");
            constant = source;
        }
        Ok(constant)
    }

    /// Offsets only ever grow. The depth is that of the type, which is bounded.
    fn write(&mut self, constant: &Const, offset: u64, module: &Module) -> Result<()> {
        let constant = self.without_bitcasts(constant)?;
        let ty = &self.types[constant.ty];
        let lane_bits = ty.mir.lane_bits();
        match &constant.kind {
            _ if ty.size == 0 => Ok(()),
            ConstKind::Zero | ConstKind::Undef => Ok(()),
            ConstKind::Bytes(bytes) => self.put(offset, bytes),
            ConstKind::Wide(words) => {
                let bytes: Vec<u8> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
                self.put(offset, &bytes[..lane_bits.div_ceil(8) as usize])
            }
            ConstKind::Aggregate(members) if lane_bits.is_multiple_of(8) => {
                for index in 0..members.len() {
                    self.step()?;
                    let member = self.pool.member(constant.ty, members, index, self.types)?;
                    let distance = match ty.is_leaf() {
                        true => index as u64 * u64::from(lane_bits / 8),
                        false => self.types.member(constant.ty, index as u64)?.offset,
                    };
                    self.write(member, offset + distance, module)?;
                }
                Ok(())
            }
            _ if matches!(ty.kind, TypeKind::Vector { .. }) => {
                // Lanes are packed bit by bit.
                let mut bytes = vec![0; ty.mir.bytes() as usize];
                for (index, lane) in self.pool.lanes(constant, self.types)?.into_iter().enumerate() {
                    for bit in (0..lane_bits.min(128) as usize).filter(|bit| lane.unwrap_or(0) >> bit & 1 != 0) {
                        self.step()?;
                        let position = index * lane_bits as usize + bit;
                        bytes[position / 8] |= 1 << (position % 8);
                    }
                }
                self.put(offset, &bytes)
            }
            _ => {
                let sum = self.sum(constant, 0, module)?;
                let Some(target) = sum.target else {
                    return self.put(offset, &sum.as_number()?.to_le_bytes()[..ty.mir.bytes() as usize]);
                };
                ensure!(matches!(lane_bits, 8 | 16 | 32 | 64), "unsupported: an address stored in {lane_bits} bits");
                let (size, addend) = ((lane_bits / 8) as u8, sign_extend(sum.addend, lane_bits) as i64);
                let Sum { base, allows_stub, .. } = sum;
                self.variable.references.push(DataReference { offset, size, target, base, addend, allows_stub });
                Ok(())
            }
        }
    }

    /// The value of a scalar.
    fn sum(&mut self, constant: &Const, depth: u32, module: &Module) -> Result<Sum> {
        ensure!(depth < MAX_NESTING, "unsupported: constants nested more than {MAX_NESTING} deep");
        let bits = match self.types[constant.ty].kind {
            TypeKind::Scalar(ty) if ty.bits() <= 128 => ty.bits(),
            _ => bail!("unsupported: a constant expression of type {}", self.types.show(constant.ty)),
        };
        let address = |target| Sum { target: Some(target), ..Sum::default() };
        let sum = match &constant.kind {
            ConstKind::Zero | ConstKind::Undef => Sum::default(),
            ConstKind::Bits(bits) => Sum::number(join(*bits)),
            &ConstKind::Symbol(symbol) => {
                let data = &module[symbol];
                ensure!(!matches!(data.kind, SymbolKind::Reserved), "@{} has no address", data.display_name());
                address(DataTarget::Symbol(symbol))
            }
            &ConstKind::Label(label) => {
                let is_defined = matches!(module[label.function].kind, SymbolKind::Function(_));
                ensure!(is_defined, "blockaddress names a function that is not defined");
                address(DataTarget::Label(label))
            }
            ConstKind::Expression(expression) => self.expression(expression, bits, depth + 1, module)?,
            ConstKind::Refused(what) => bail!("unsupported: {what}"),
            _ => bail!("this constant is not a value of type {}", self.types.show(constant.ty)),
        };
        Ok(Sum { addend: sum.addend & low_mask(bits), ..sum })
    }

    fn expression(&mut self, expression: &Expression, bits: u32, depth: u32, module: &Module) -> Result<Sum> {
        self.step()?;
        let (pool, types) = (self.pool, self.types);
        let mut operand = |id| {
            let constant = pool.get(id)?;
            Ok((self.sum(constant, depth, module)?, types[constant.ty].mir.bits()))
        };
        match (expression.operator, &expression.operands[..]) {
            (Operator::Cast(opcode), &[source]) => {
                let (source, from) = operand(source)?;
                match opcode {
                    G_SEXT => Ok(Sum::number(sign_extend(source.as_number()?, from) as u128)),
                    G_TRUNC | G_ZEXT | G_PTRTOINT | G_INTTOPTR | G_BITCAST | G_ADDRSPACE_CAST => {
                        if bits > from {
                            source.as_number().map(Sum::number)
                        } else {
                            Ok(source)
                        }
                    }
                    _ => bail!("unsupported: an initialiser that converts a float"),
                }
            }
            (Operator::LocalEquivalent, &[function]) => Ok(Sum { allows_stub: true, ..operand(function)?.0 }),
            (Operator::Binary(opcode), &[lhs, rhs]) => binary(opcode, operand(lhs)?.0, operand(rhs)?.0, bits),
            (Operator::ElementPointer(mut ty), &[base, ref indices @ ..]) => {
                let mut sum = operand(base)?.0;
                for (position, &index) in indices.iter().enumerate() {
                    let (index, width) = operand(index)?;
                    let index = sign_extend(index.as_number()?, width) as u64;
                    let distance;
                    (ty, distance) = match types[ty].kind {
                        _ if position == 0 => (ty, types.sized(ty)?.size.wrapping_mul(index)),
                        TypeKind::Array { element, .. } | TypeKind::Vector { element, .. } => {
                            (element, types[element].size.wrapping_mul(index))
                        }
                        _ => types.member(ty, index).map(|member| (member.ty, member.offset))?,
                    };
                    sum.addend = sum.addend.wrapping_add(distance.into());
                }
                Ok(sum)
            }
            (Operator::Select, &[condition, if_true, if_false]) => {
                let chosen = if operand(condition)?.0.as_number()? != 0 { if_true } else { if_false };
                Ok(operand(chosen)?.0)
            }
            _ => bail!("unsupported: a comparison or vector operation in an initialiser"),
        }
    }
}

fn binary(opcode: Opcode, lhs: Sum, rhs: Sum, bits: u32) -> Result<Sum> {
    match opcode {
        G_ADD => return lhs.plus(rhs),
        G_SUB => return lhs.plus(Sum { target: rhs.base, base: rhs.target, ..Sum::number(rhs.addend.wrapping_neg()) }),
        _ => {}
    }
    let (lhs, rhs) = (lhs.as_number()?, rhs.as_number()?);
    Ok(Sum::number(match opcode {
        G_MUL => lhs.wrapping_mul(rhs),
        G_AND => lhs & rhs,
        G_OR => lhs | rhs,
        G_XOR => lhs ^ rhs,
        G_SHL => lhs.wrapping_shl(rhs as u32),
        G_LSHR => lhs.wrapping_shr(rhs as u32),
        G_ASHR => sign_extend(lhs, bits).wrapping_shr(rhs as u32) as u128,
        _ => bail!("unsupported: division or float arithmetic in an initialiser"),
    }))
}
