//! An instruction that is not in the function: one that is being replaced, or one that a rewrite asks for.

use gisel_mir::{Flags, FloatPredicate, IntPredicate, MemAccess, Opcode, Operand, Props, Type};
use smallvec::SmallVec;

use super::{Cx, Val};

pub(crate) type Values<'a> = SmallVec<[Val<'a>; 4]>;

#[derive(Clone)]
pub(crate) struct Op<'a> {
    pub cx: Cx<'a>,
    pub opcode: Opcode,
    pub flags: Flags,
    /// The types of the results.
    pub types: SmallVec<[Type; 2]>,
    pub inputs: SmallVec<[Operand; 6]>,
    /// Lanes from this one on are padding: nothing reads their results, and their operands hold anything.
    pub live_lanes: u32,
}

impl<'a> Op<'a> {
    #[inline]
    pub fn new(cx: Cx<'a>, opcode: Opcode, types: &[Type], inputs: &[Operand]) -> Op<'a> {
        let (types, inputs) = (SmallVec::from_slice(types), SmallVec::from_slice(inputs));
        Op { cx, opcode, flags: Flags::empty(), types, inputs, live_lanes: u32::MAX }
    }

    /// The type of the first result.
    pub fn ty(&self) -> Type {
        self.types[0]
    }

    /// The inputs that are registers.
    #[inline]
    pub fn values(&self) -> impl Iterator<Item = Val<'a>> + Clone {
        self.inputs.iter().filter_map(Operand::as_reg).map(|reg| self.cx.val(reg))
    }

    pub fn arg(&self, index: usize) -> Val<'a> {
        self.values().nth(index).unwrap_or_else(|| self.lacks("register"))
    }

    pub fn args<const N: usize>(&self) -> [Val<'a>; N] {
        std::array::from_fn(|index| self.arg(index))
    }

    pub fn imm(&self) -> i64 {
        self.inputs.iter().find_map(Operand::as_imm).unwrap_or_else(|| self.lacks("immediate"))
    }

    /// Each memory access, in order.
    pub fn accesses(&self) -> impl Iterator<Item = MemAccess> {
        self.inputs.iter().filter_map(|input| if let Operand::Mem(access) = *input { Some(access) } else { None })
    }

    /// The last memory access. MIR text may leave it out, and then it is a plain one of the first operand.
    pub fn access(&self) -> MemAccess {
        let whole =
            || MemAccess::new(self.types.first().copied().unwrap_or_else(|| self.arg(0).ty()), Default::default());
        self.accesses().last().unwrap_or_else(whole)
    }

    pub fn int_predicate(&self) -> IntPredicate {
        if let Operand::IntPredicate(predicate) = self.inputs[0] { predicate } else { self.lacks("predicate") }
    }

    pub fn float_predicate(&self) -> FloatPredicate {
        if let Operand::FloatPredicate(predicate) = self.inputs[0] { predicate } else { self.lacks("predicate") }
    }

    /// See [`gisel_mir::Function::is_strict`]. A rewrite must then raise the exceptions that this does, and no others.
    pub fn is_strict(&self) -> bool {
        self.cx.func().strict_floats && self.opcode.desc().props.contains(Props::FLOAT_ENVIRONMENT)
    }

    fn lacks(&self, operand: &str) -> ! {
        panic!("{:?} lacks a {operand} operand", self.opcode)
    }

    /// The types of the results and of the register inputs.
    pub fn all_types(&self) -> impl Iterator<Item = Type> + Clone {
        self.types.iter().copied().chain(self.values().map(Val::ty))
    }

    /// The same operation on other types and values.
    pub fn map(&self, ty: impl Fn(Type) -> Type, mut value: impl FnMut(Val<'a>) -> Val<'a>) -> Op<'a> {
        let input = |&input: &Operand| input.as_reg().map_or(input, |reg| value(self.cx.val(reg)).into());
        let (types, inputs) = (self.types.iter().copied().map(ty).collect(), self.inputs.iter().map(input).collect());
        Op { types, inputs, ..*self }
    }

    /// The same operands and flags under another opcode.
    pub fn with_opcode(&self, opcode: Opcode) -> Op<'a> {
        Op { opcode, ..self.clone() }
    }

    /// Writes legal instructions that compute the results.
    pub fn emit(&self) -> Values<'a> {
        self.cx.emit(self)
    }

    pub fn value(&self) -> Val<'a> {
        self.emit()[0]
    }

    /// Fails the function, and gives stand-ins for the results.
    pub fn refuse(&self) -> Values<'a> {
        let types: Vec<String> = self.all_types().map(|ty| ty.to_string()).collect();
        self.cx.fail(format_args!("{:?} on ({})", self.opcode, types.join(", ")));
        self.undefined()
    }

    pub fn undefined(&self) -> Values<'a> {
        self.types.iter().map(|&ty| self.cx.undef(ty)).collect()
    }
}
