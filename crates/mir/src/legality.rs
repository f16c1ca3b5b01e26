//! Which generic instructions a target selects, as a table: asking costs one load.

use crate::op::*;
use crate::{Function, Inst, Opcode, Operand, SimpleType, Traits, Type};

/// For each opcode and first type, the set of second types.
#[derive(Clone)]
struct TypePairs(Vec<[u64; SimpleType::COUNT]>);

impl TypePairs {
    fn add(&mut self, opcodes: &[Opcode], pairs: impl Iterator<Item = (SimpleType, SimpleType)>) {
        for (first, second) in pairs {
            for opcode in opcodes {
                self.0[opcode.index()][first as usize] |= 1 << second as u32;
            }
        }
    }

    #[inline(always)]
    fn contains(&self, opcode: Opcode, first: Type, second: Type) -> bool {
        self.0[opcode.index()][first.simple() as usize] >> second.simple() as u32 & 1 != 0
    }
}

/// The pairs of [`Function::legality_types`] that a target selects, and those that it lowers itself.
/// The legalizer works out how to reach them from everything else.
#[derive(Clone)]
pub struct Legality {
    registers: u64,
    legal: TypePairs,
    custom: TypePairs,
}

impl Legality {
    /// Nothing is legal yet. Values of the `register_types` fit one register, and all others have to be rewritten.
    pub fn new(register_types: &[SimpleType]) -> Legality {
        let none = TypePairs(vec![[0; SimpleType::COUNT]; Opcode::GENERIC_COUNT]);
        let registers = register_types.iter().fold(0, |set, &ty| set | 1 << ty as u32);
        Legality { registers, legal: none.clone(), custom: none }
    }

    /// Makes the opcodes legal where both types are the same one of `types`.
    pub fn legal(&mut self, opcodes: &[Opcode], types: &[SimpleType]) -> &mut Self {
        self.legal.add(opcodes, types.iter().map(|&ty| (ty, ty)));
        self
    }

    /// Makes the opcodes legal for every pair from `firsts` and `seconds`.
    pub fn legal_pairs(&mut self, opcodes: &[Opcode], firsts: &[SimpleType], seconds: &[SimpleType]) -> &mut Self {
        self.legal.add(opcodes, product(firsts, seconds));
        self
    }

    /// Like [`Self::legal`], for instructions that the target's Rust code lowers.
    pub fn custom(&mut self, opcodes: &[Opcode], types: &[SimpleType]) -> &mut Self {
        self.custom.add(opcodes, types.iter().map(|&ty| (ty, ty)));
        self
    }

    pub fn custom_pairs(&mut self, opcodes: &[Opcode], firsts: &[SimpleType], seconds: &[SimpleType]) -> &mut Self {
        self.custom.add(opcodes, product(firsts, seconds));
        self
    }

    #[inline]
    pub fn is_register_type(&self, ty: Type) -> bool {
        self.registers >> ty.simple() as u32 & 1 != 0
    }

    #[inline(always)]
    pub fn is_legal(&self, opcode: Opcode, first: Type, second: Type) -> bool {
        self.legal.contains(opcode, first, second)
    }

    #[inline]
    pub fn is_custom(&self, opcode: Opcode, first: Type, second: Type) -> bool {
        self.custom.contains(opcode, first, second)
    }

    /// The second types that are legal or custom with `first`, the narrowest scalar first.
    pub fn second_types(&self, opcode: Opcode, first: Type) -> impl Iterator<Item = Type> {
        let row = |pairs: &TypePairs| pairs.0[opcode.index()][first.simple() as usize];
        types_in(row(&self.legal) | row(&self.custom))
    }

    /// Scalars and then vectors, each from the smallest.
    pub fn register_types(&self) -> impl Iterator<Item = Type> {
        types_in(self.registers)
    }
}

fn types_in(mut set: u64) -> impl Iterator<Item = Type> {
    std::iter::from_fn(move || {
        let simple = SimpleType::ALL.get(set.trailing_zeros() as usize)?;
        set &= set - 1;
        Some(simple.ty())
    })
}

fn product(firsts: &[SimpleType], seconds: &[SimpleType]) -> impl Iterator<Item = (SimpleType, SimpleType)> {
    firsts.iter().flat_map(move |&first| seconds.iter().map(move |&second| (first, second)))
}

impl Function {
    /// The types of a generic instruction's [`Opcode::type_operands`]; `Type::NONE` where that is no register.
    /// For a load or store the second is the type in memory, and for an unmerge the source's.
    #[inline]
    pub fn legality_types(&self, inst: Inst) -> (Type, Type) {
        let (opcode, operands) = (self.opcode(inst), self.operands(inst));
        let ty = |index: usize| operands.get(index).and_then(Operand::as_reg).map_or(Type::NONE, |reg| self.ty(reg));
        legality_types(opcode, ty, operands.len(), operands.last())
    }
}

/// [`Function::legality_types`] for an instruction that need not exist: `ty` gives the type of each of its `count`
/// operands.
#[inline(always)]
pub fn legality_types(
    opcode: Opcode,
    ty: impl Fn(usize) -> Type,
    count: usize,
    last: Option<&Operand>,
) -> (Type, Type) {
    let (first, second) = opcode.type_operands();
    let first = ty(first);
    match last {
        Some(Operand::Mem(access)) if access.bits != first.bits() && opcode.is(Traits::TRANSFERS_VALUE) => {
            (first, first.with_int_lanes(access.bits / first.lanes()))
        }
        _ if opcode == G_UNMERGE_VALUES => (first, ty(count - 1)),
        _ => (first, ty(second)),
    }
}
