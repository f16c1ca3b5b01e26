//! Values with operators, so that a rewrite reads like the formula that it is. Each operator writes legal code.

use std::ops::{Add, BitAnd, BitOr, BitXor, Mul, Neg, Not, Shl, Shr, Sub};

use gisel_mir::op::*;
use gisel_mir::{
    Align, CallData, Constant, FloatPredicate, IntPredicate, MemAccess, Opcode, Operand, Reg, Type, operands,
};

use super::layout::{LIMB_BITS, Layout};
use super::rewriter::Rewriter;
use super::{Cx, Op, Values};

#[derive(Clone, Copy)]
pub(crate) struct Val<'a> {
    pub reg: Reg,
    pub cx: Cx<'a>,
}

impl From<Val<'_>> for Operand {
    fn from(value: Val) -> Operand {
        value.reg.into()
    }
}

impl<'a> From<Val<'a>> for Values<'a> {
    fn from(value: Val<'a>) -> Values<'a> {
        Values::from_slice(&[value])
    }
}

/// A second operand: a value, or a number that takes the type of the first.
pub(crate) trait Rhs<'a> {
    fn beside(self, lhs: Val<'a>) -> Val<'a>;
}

impl<'a> Rhs<'a> for Val<'a> {
    fn beside(self, _: Val<'a>) -> Val<'a> {
        self
    }
}

macro_rules! number_operands {
    ($($number:ty)*) => {$(
        impl<'a> Rhs<'a> for $number {
            fn beside(self, lhs: Val<'a>) -> Val<'a> {
                lhs.cx.int(lhs.ty(), self.into())
            }
        }
    )*};
}

number_operands!(i32 u32 i64);

macro_rules! operators {
    ($($name:ident $method:ident $opcode:ident,)*) => {$(
        impl<'a, R: Rhs<'a>> $name<R> for Val<'a> {
            type Output = Val<'a>;
            fn $method(self, rhs: R) -> Val<'a> {
                self.binary($opcode, rhs)
            }
        }
    )*};
}

operators! {
    Add add G_ADD, Sub sub G_SUB, Mul mul G_MUL, BitAnd bitand G_AND, BitOr bitor G_OR, BitXor bitxor G_XOR,
    Shl shl G_SHL, Shr shr G_LSHR,
}

impl<'a> Not for Val<'a> {
    type Output = Val<'a>;
    fn not(self) -> Val<'a> {
        self ^ -1
    }
}

impl<'a> Neg for Val<'a> {
    type Output = Val<'a>;
    fn neg(self) -> Val<'a> {
        self.like(0) - self
    }
}

impl<'a> Rewriter<'a> {
    #[inline]
    pub fn val(&'a self, reg: Reg) -> Val<'a> {
        Val { reg, cx: self }
    }

    /// A register that has no definition yet.
    #[inline]
    pub fn fresh(&'a self, ty: Type) -> Val<'a> {
        self.val(self.func_mut().new_reg(ty))
    }

    pub fn undef(&'a self, ty: Type) -> Val<'a> {
        self.val(self.func_mut().undef(ty))
    }

    /// The constant or splat with these bits, zero-extended.
    pub fn bits(&'a self, ty: Type, bits: u128) -> Val<'a> {
        self.extended(ty, bits, 0)
    }

    /// The constant or splat `value`, sign-extended.
    pub fn int(&'a self, ty: Type, value: i64) -> Val<'a> {
        self.extended(ty, value as u128, value >> 63)
    }

    fn extended(&'a self, ty: Type, bits: u128, fill: i64) -> Val<'a> {
        if ty.lane_bits() <= 128 {
            return self.val(self.func_mut().const_bits(ty, bits));
        }
        let limb = |index| if index < 2 { (bits >> (index * LIMB_BITS)) as i64 } else { fill };
        let part = |index| match self.layout(ty) {
            Layout::Scalars => self.extended(ty.element(), bits, fill),
            _ => self.int(Type::I64, limb(index)),
        };
        self.assemble(ty, &(0..self.layout(ty).parts(ty).1).map(part).collect::<Values>())
    }

    /// The least signed number.
    pub fn sign_bit(&'a self, ty: Type) -> Val<'a> {
        self.int(ty, 1) << (ty.lane_bits() - 1)
    }

    pub fn value(&'a self, opcode: Opcode, ty: Type, inputs: &[Operand]) -> Val<'a> {
        Op::new(self, opcode, &[ty], inputs).value()
    }

    pub fn effect(&'a self, opcode: Opcode, inputs: &[Operand]) {
        Op::new(self, opcode, &[], inputs).emit();
    }

    /// The address of a new stack slot.
    pub fn temporary(&'a self, bytes: u32) -> Val<'a> {
        self.val(self.func_mut().new_temporary(bytes.into(), Align::of(bytes.min(16).into())))
    }

    /// Calls a function of libgcc or the C library, which has at most one result.
    pub fn call(&'a self, name: String, result: Option<Type>, arguments: &[Val<'a>]) -> Values<'a> {
        let callee = self.func_mut().external(name);
        let site = self.func_mut().new_call(CallData { no_unwind: true, ..CallData::default() });
        let mut call = Op::new(self, G_CALL, result.as_slice(), operands![callee]);
        call.inputs.extend(arguments.iter().map(|&argument| argument.into()).chain([Operand::Call(site)]));
        call.emit()
    }
}

impl<'a> Val<'a> {
    #[inline]
    pub fn ty(self) -> Type {
        self.cx.func().ty(self.reg)
    }

    pub fn lane_bits(self) -> u32 {
        self.ty().lane_bits()
    }

    pub fn lanes(self) -> u32 {
        self.ty().lanes()
    }

    /// The bits of a scalar constant, or of each lane of a splat.
    pub fn constant(self) -> Option<u128> {
        self.cx.func().bits_of(self.reg)
    }

    pub fn is_constant(self) -> bool {
        self.cx.func().is_constant(self.reg)
    }

    pub fn is_undef(self) -> bool {
        self.cx.func().is_undef(self.reg)
    }

    /// Whether this is the constant or splat `value`.
    pub fn is(self, value: i64) -> bool {
        self.cx.func().signed_of(self.reg) == Some(value)
    }

    /// A constant of this value's type.
    pub fn like(self, value: impl Rhs<'a>) -> Val<'a> {
        value.beside(self)
    }

    /// Zero in place of what is undefined in a constant. A formula that reads an operand twice needs one value.
    pub fn settled(self) -> Val<'a> {
        let constant = self.cx.func().constant(self.reg);
        match constant {
            Some(Constant::Undef) => self.like(0),
            Some(Constant::Lanes(_)) => self.cx.vector(&self.each_lane().map(Val::settled).collect::<Values>()),
            _ => self,
        }
    }

    pub fn unary(self, opcode: Opcode) -> Val<'a> {
        self.cx.value(opcode, self.ty(), operands![self])
    }

    pub fn binary(self, opcode: Opcode, rhs: impl Rhs<'a>) -> Val<'a> {
        self.cx.value(opcode, self.ty(), operands![self, rhs.beside(self)])
    }

    /// An operation that also says whether it overflowed.
    pub fn checked(self, opcode: Opcode, rhs: Val<'a>, carry: Option<Val<'a>>) -> (Val<'a>, Val<'a>) {
        let mut op = Op::new(self.cx, opcode, &[self.ty(), self.ty().with_int_lanes(1)], operands![self, rhs]);
        op.inputs.extend(carry.map(Operand::from));
        let results = op.emit();
        (results[0], results[1])
    }

    /// An arithmetic shift right.
    pub fn sar(self, amount: impl Rhs<'a>) -> Val<'a> {
        self.binary(G_ASHR, amount)
    }

    /// All ones if this is negative, and otherwise zero.
    pub fn sign(self) -> Val<'a> {
        self.sar(self.lane_bits() - 1)
    }

    pub fn cmp(self, predicate: IntPredicate, rhs: impl Rhs<'a>) -> Val<'a> {
        self.cx.value(G_ICMP, self.ty().with_int_lanes(1), operands![predicate, self, rhs.beside(self)])
    }

    pub fn fcmp(self, predicate: FloatPredicate, rhs: Val<'a>) -> Val<'a> {
        self.cx.value(G_FCMP, self.ty().with_int_lanes(1), operands![predicate, self, rhs])
    }

    pub fn is_negative(self) -> Val<'a> {
        self.cmp(IntPredicate::Slt, 0)
    }

    /// Chooses by this condition.
    pub fn select(self, if_true: Val<'a>, if_false: Val<'a>) -> Val<'a> {
        self.cx.value(G_SELECT, if_true.ty(), operands![self, if_true, if_false])
    }

    /// A conversion, or the value itself if it has the type already.
    pub fn cast(self, opcode: Opcode, ty: Type) -> Val<'a> {
        if self.ty() == ty { self } else { self.cx.value(opcode, ty, operands![self]) }
    }

    /// Truncates each lane to `bits`, or widens it with `extension`.
    pub fn resize(self, extension: Opcode, bits: u32) -> Val<'a> {
        self.cast(if bits < self.lane_bits() { G_TRUNC } else { extension }, self.ty().with_int_lanes(bits))
    }

    /// Truncates or zero-extends.
    pub fn unsigned(self, bits: u32) -> Val<'a> {
        self.resize(G_ZEXT, bits)
    }

    /// Truncates or sign-extends.
    pub fn signed(self, bits: u32) -> Val<'a> {
        self.resize(G_SEXT, bits)
    }

    /// Truncates, or extends with undefined bits.
    pub fn low(self, bits: u32) -> Val<'a> {
        self.resize(G_ANYEXT, bits)
    }

    /// The same bits in another type, which may be a pointer.
    pub fn bitcast(self, ty: Type) -> Val<'a> {
        let from = self.ty();
        match (from.is_pointer(), ty.is_pointer()) {
            _ if from == ty => self,
            (true, _) => self.cast(G_PTRTOINT, from.as_int()).bitcast(ty),
            (_, true) => self.bitcast(ty.as_int()).cast(G_INTTOPTR, ty),
            _ => self.cast(G_BITCAST, ty),
        }
    }

    /// The bits of each lane, as integers.
    pub fn to_int(self) -> Val<'a> {
        self.bitcast(self.ty().as_int())
    }

    /// Whether this pointer counts from a segment's base, which no library function could add.
    pub fn is_in_segment(self) -> bool {
        self.cx.env.lowering.is_in_segment(self.ty())
    }

    /// This address plus `bytes`.
    pub fn offset(self, bytes: u32) -> Val<'a> {
        let (anchored, cx) = (self.cx.func().address_of(self.reg), self.cx);
        match anchored.and_then(|(anchor, old)| Some(Constant::Address(anchor, old.checked_add_unsigned(bytes)?))) {
            Some(address) => {
                let ty = self.ty();
                cx.val(cx.func_mut().intern(ty, address))
            }
            None => self.binary(G_PTR_ADD, cx.int(Type::I64, bytes.into())),
        }
    }

    /// Loads a `ty` from `offset` bytes into the `whole` access at this address.
    pub fn load(self, ty: Type, whole: MemAccess, offset: u32) -> Val<'a> {
        self.cx.value(G_LOAD, ty, operands![self.offset(offset), whole.part(offset.into(), ty.bits())])
    }

    /// Stores `value` at `offset` bytes into the `whole` access at this address.
    pub fn store(self, value: Val<'a>, whole: MemAccess, offset: u32) {
        self.cx.effect(G_STORE, operands![value, self.offset(offset), whole.part(offset.into(), value.ty().bits())]);
    }
}
