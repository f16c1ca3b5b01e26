//! Writes generic instructions at one position, making a fresh register for each result.

use crate::op::*;
use crate::{
    Block, CallData, Constant, Flags, FloatPredicate, Function, Inst, IntPredicate, MemAccess, Opcode, Operand,
    Position, Reg, Type, operands, sign_extend,
};

pub struct Builder<'a> {
    pub func: &'a mut Function,
    pub at: Position,
}

macro_rules! binary_operations {
    ($($method:ident $opcode:ident,)*) => {$(
        pub fn $method(&mut self, lhs: Reg, rhs: Reg) -> Reg {
            self.binary($opcode, lhs, rhs)
        }
    )*};
}

impl<'a> Builder<'a> {
    #[inline]
    pub fn new(func: &'a mut Function, at: Position) -> Self {
        Builder { func, at }
    }

    #[inline]
    pub fn before(func: &'a mut Function, inst: Inst) -> Self {
        Builder { func, at: Position::Before(inst) }
    }

    #[inline]
    pub fn ty(&self, reg: Reg) -> Type {
        self.func.ty(reg)
    }

    pub fn int(&mut self, ty: Type, value: i64) -> Reg {
        self.func.const_int(ty, value)
    }

    /// An instruction whose results, if any, exist already.
    #[inline]
    pub fn inst(&mut self, opcode: Opcode, defs: &[Reg], inputs: &[Operand]) -> Inst {
        self.func.insert(self.at, opcode, defs, inputs)
    }

    /// An instruction with one new result.
    #[inline]
    pub fn value(&mut self, opcode: Opcode, ty: Type, inputs: &[Operand]) -> Reg {
        let dst = self.func.new_reg(ty);
        self.inst(opcode, &[dst], inputs);
        dst
    }

    /// An instruction with several new results.
    pub fn values<const N: usize>(&mut self, opcode: Opcode, types: [Type; N], inputs: &[Operand]) -> [Reg; N] {
        let defs = types.map(|ty| self.func.new_reg(ty));
        self.inst(opcode, &defs, inputs);
        defs
    }

    /// An instruction with one new result and any number of register inputs.
    pub fn value_of_regs(&mut self, opcode: Opcode, ty: Type, inputs: &[Reg]) -> Reg {
        let inputs: smallvec::SmallVec<[Operand; 8]> = inputs.iter().map(|&reg| reg.into()).collect();
        self.value(opcode, ty, &inputs)
    }

    pub fn unary(&mut self, opcode: Opcode, src: Reg) -> Reg {
        self.value(opcode, self.ty(src), operands![src])
    }

    pub fn binary(&mut self, opcode: Opcode, lhs: Reg, rhs: Reg) -> Reg {
        self.value(opcode, self.ty(lhs), operands![lhs, rhs])
    }

    /// `lhs` with a constant of its own type.
    pub fn binary_imm(&mut self, opcode: Opcode, lhs: Reg, rhs: i64) -> Reg {
        let rhs = self.int(self.ty(lhs), rhs);
        self.binary(opcode, lhs, rhs)
    }

    binary_operations! {
        add G_ADD, sub G_SUB, mul G_MUL, and G_AND, or G_OR, xor G_XOR, shl G_SHL, lshr G_LSHR, ashr G_ASHR,
        ptr_add G_PTR_ADD,
    }

    pub fn not(&mut self, src: Reg) -> Reg {
        self.binary_imm(G_XOR, src, -1)
    }

    pub fn neg(&mut self, src: Reg) -> Reg {
        let zero = self.int(self.ty(src), 0);
        self.sub(zero, src)
    }

    /// A conversion, or `src` itself if it has the type already.
    pub fn cast(&mut self, opcode: Opcode, ty: Type, src: Reg) -> Reg {
        if self.ty(src) == ty { src } else { self.value(opcode, ty, operands![src]) }
    }

    /// Truncates `src`, or widens it with `extension`. Constants are folded.
    pub fn resize(&mut self, extension: Opcode, ty: Type, src: Reg) -> Reg {
        let from = self.ty(src).lane_bits();
        match self.func.bits_of(src).filter(|_| ty.lane_bits() <= 128) {
            Some(bits) if extension == G_ZEXT => self.func.const_bits(ty, bits),
            Some(bits) => self.func.const_bits(ty, sign_extend(bits, from) as u128),
            None => self.cast(if ty.lane_bits() < from { G_TRUNC } else { extension }, ty, src),
        }
    }

    pub fn icmp(&mut self, predicate: IntPredicate, lhs: Reg, rhs: Reg) -> Reg {
        self.value(G_ICMP, self.ty(lhs).with_int_lanes(1), operands![predicate, lhs, rhs])
    }

    pub fn icmp_imm(&mut self, predicate: IntPredicate, lhs: Reg, rhs: i64) -> Reg {
        let rhs = self.int(self.ty(lhs), rhs);
        self.icmp(predicate, lhs, rhs)
    }

    pub fn fcmp(&mut self, predicate: FloatPredicate, lhs: Reg, rhs: Reg) -> Reg {
        self.value(G_FCMP, self.ty(lhs).with_int_lanes(1), operands![predicate, lhs, rhs])
    }

    pub fn select(&mut self, condition: Reg, if_true: Reg, if_false: Reg) -> Reg {
        self.value(G_SELECT, self.ty(if_true), operands![condition, if_true, if_false])
    }

    /// `base` plus `offset` bytes. An interned address takes the offset in.
    pub fn offset(&mut self, base: Reg, offset: i64) -> Reg {
        if offset == 0 {
            return base;
        }
        if let Some((anchor, old)) = self.func.address_of(base)
            && let Ok(total) = i32::try_from(offset.wrapping_add(old.into()))
        {
            return self.func.intern(self.ty(base), Constant::Address(anchor, total));
        }
        let ty = self.ty(base);
        let offset = if ty.is_vector() || !ty.is_pointer() {
            self.int(ty.as_int(), offset)
        } else {
            self.func.const_int(Type::I64, offset)
        };
        let sum = self.func.new_reg(ty);
        self.func.insert_inline(self.at, G_PTR_ADD, &[sum], operands![base, offset], Flags::empty());
        sum
    }

    pub fn load(&mut self, ty: Type, address: Reg, access: MemAccess) -> Reg {
        self.value(G_LOAD, ty, operands![address, access])
    }

    pub fn store(&mut self, value: Reg, address: Reg, access: MemAccess) -> Inst {
        self.inst(G_STORE, &[], operands![value, address, access])
    }

    /// A vector of these scalars, interned if all are constants. One lane gives the scalar.
    pub fn build_vector(&mut self, lanes: &[Reg]) -> Reg {
        if let &[only] = lanes {
            return only;
        }
        let ty = self.ty(lanes[0]).with_lanes(lanes.len() as u32);
        self.func.const_vector(lanes).unwrap_or_else(|| self.value_of_regs(G_BUILD_VECTOR, ty, lanes))
    }

    pub fn extract_lane(&mut self, vector: Reg, lane: u32) -> Reg {
        if !self.ty(vector).is_vector() {
            return vector;
        }
        self.func.const_lane(vector, lane).unwrap_or_else(|| {
            let index = self.int(Type::I64, lane.into());
            self.value(G_EXTRACT_VECTOR_ELT, self.ty(vector).element(), operands![vector, index])
        })
    }

    pub fn shuffle(&mut self, first: Reg, second: Reg, mask: &[i32]) -> Reg {
        let ty = self.ty(first).with_lanes(mask.len() as u32);
        let mask = Operand::Mask(self.func.new_mask(mask));
        self.value(G_SHUFFLE_VECTOR, ty, operands![first, second, mask])
    }

    /// Calls a library function that does not unwind, under the C convention.
    pub fn call_library(&mut self, name: &'static str, results: &[Reg], arguments: &[Reg]) -> Inst {
        let callee = self.func.external(name);
        let site = Operand::Call(self.func.new_call(CallData { no_unwind: true, ..CallData::default() }));
        let values = std::iter::once(callee).chain(arguments.iter().copied()).map(Operand::reg);
        let inputs: smallvec::SmallVec<[Operand; 8]> = values.chain([site]).collect();
        self.inst(G_CALL, results, &inputs)
    }

    /// Ends the block by letting an exception go on to the caller.
    pub fn resume_unwinding(&mut self, exception: Reg) {
        let callee = self.func.external("_Unwind_Resume");
        let site = self.func.new_call(CallData { no_return: true, cold: true, ..CallData::default() });
        self.inst(G_CALL, &[], operands![callee, exception, Operand::Call(site)]);
        self.inst(G_UNREACHABLE, &[], &[]);
    }

    pub fn br(&mut self, target: Block) -> Inst {
        self.inst(G_BR, &[], operands![target])
    }

    /// Ends the block with a two-way branch. Each target comes with its weight.
    pub fn br_cond(&mut self, condition: Reg, taken: (Block, u32), otherwise: (Block, u32)) {
        self.inst(G_BRCOND, &[], operands![condition, Operand::Block(taken.0, taken.1)]);
        self.inst(G_BR, &[], &[Operand::Block(otherwise.0, otherwise.1)]);
    }
}
