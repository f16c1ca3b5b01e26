//! What target-independent passes may know about instructions and registers.

use crate::{Constraint, Opcode, PhysReg, Props, RegSet, Shape, SimpleType, Type};

/// A set of subtarget features, as bits that the target numbers.
pub type Features = u128;

#[derive(Debug, Clone, Copy)]
pub struct InstrDesc {
    pub name: &'static str,
    pub shape: Shape,
    pub props: Props,
    /// The constraints of the leading operands, which [`crate::Function::insert`] applies.
    pub constraints: &'static [Constraint],
    /// The registers that it reads and writes although no operand names them. None is allocatable. `props` tells of
    /// the flags.
    pub implicit_uses: &'static [PhysReg],
    pub implicit_defs: &'static [PhysReg],
}

impl InstrDesc {
    pub const fn new(name: &'static str, shape: Shape, props: Props) -> InstrDesc {
        InstrDesc { name, shape, props, constraints: &[], implicit_uses: &[], implicit_defs: &[] }
    }
}

pub(crate) static GENERIC_DESCS: [InstrDesc; Opcode::GENERIC_COUNT] = {
    let mut descs = [InstrDesc::new("", Shape("="), Props::empty()); Opcode::GENERIC_COUNT];
    let mut index = 0;
    while index < descs.len() {
        let desc = Opcode(index as u16).desc();
        descs[index] = InstrDesc::new(desc.name, desc.shape, desc.props);
        index += 1;
    }
    descs
};

/// A place in [`Isa::classes`].
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct RegClass(pub u8);

impl RegClass {
    /// The most that a target can have: a [`Shape`] names each by a digit.
    pub const LIMIT: usize = 10;

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// The registers that may hold a value. Classes may share registers.
#[derive(Debug)]
pub struct ClassDesc {
    pub name: &'static str,
    /// The types of its values. Each is in one class only.
    pub types: &'static [SimpleType],
    /// The cheapest first.
    pub order: &'static [PhysReg],
    pub members: RegSet,
}

impl ClassDesc {
    pub const fn new(name: &'static str, types: &'static [SimpleType], order: &'static [PhysReg]) -> ClassDesc {
        ClassDesc { name, types, order, members: RegSet::of(order) }
    }
}

/// A target's instructions and registers.
#[derive(Debug)]
pub struct Isa {
    /// Indexed by opcode, from [`crate::Opcode::FIRST_TARGET`].
    pub instructions: &'static [InstrDesc],
    /// The name of each whole register, indexed by [`crate::PhysReg`]. Unused numbers have an empty name.
    pub register_names: &'static [&'static str],
    pub classes: &'static [ClassDesc],
    class_by_type: [RegClass; SimpleType::LIMIT],
}

impl Isa {
    /// For functions that hold only target-independent instructions.
    pub const GENERIC: &'static Isa = &Isa::new(&[], &[], &[]);

    pub const fn new(
        instructions: &'static [InstrDesc],
        register_names: &'static [&'static str],
        classes: &'static [ClassDesc],
    ) -> Isa {
        assert!(classes.len() <= RegClass::LIMIT);
        let (mut class_by_type, mut class) = ([RegClass(0); SimpleType::LIMIT], 0);
        while class < classes.len() {
            let mut types = classes[class].types;
            while let [ty, others @ ..] = types {
                class_by_type[*ty as usize] = RegClass(class as u8);
                types = others;
            }
            class += 1;
        }
        Isa { instructions, register_names, classes, class_by_type }
    }

    #[inline]
    pub fn desc(&self, opcode: Opcode) -> &'static InstrDesc {
        match opcode.0.checked_sub(Opcode::FIRST_TARGET) {
            Some(index) => &self.instructions[index as usize],
            None => &GENERIC_DESCS[opcode.index()],
        }
    }

    /// The class of the values of a type that some class lists.
    #[inline]
    pub fn class_of(&self, ty: Type) -> RegClass {
        self.class_by_type[ty.simple() as usize]
    }

    /// The first class that has the register. One that is never allocated, such as the stack pointer, counts with the
    /// first of all.
    pub fn class_with(&self, reg: PhysReg) -> RegClass {
        RegClass(self.classes.iter().position(|class| class.members.contains(reg)).unwrap_or(0) as u8)
    }

    #[inline]
    pub fn members(&self, class: RegClass) -> RegSet {
        self.classes[class.index()].members
    }
}
