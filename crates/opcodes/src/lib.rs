//! The one description of each target-independent opcode.
//!
//! The verifier's shapes, the signatures of combine rules and the nodes of selection patterns all come from
//! `table.rs`. It is a crate of its own so that build scripts can read it without compiling MIR a second time.

mod bit_op;
mod facts;
mod shape;
mod table;

pub use bit_op::BitOp;
pub use facts::{Flags, Props, Traits};
pub use shape::Shape;
pub use table::op;

/// Opcodes have no order that means anything: ask [`Opcode::desc`] what one does.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Opcode(pub u16);

#[derive(Debug, Clone, Copy)]
pub struct GenericDesc {
    pub name: &'static str,
    pub shape: Shape,
    pub props: Props,
    pub traits: Traits,
    /// Those that mean something on it.
    pub flags: Flags,
    /// The operands whose types decide legality. They are the same operand if one type says it all.
    pub type_operands: (u8, u8),
    /// The opcode that it repeats, or applies to memory, or adds a change of address to.
    pub base: Option<Opcode>,
}

impl Opcode {
    /// A target numbers its own opcodes from here.
    pub const FIRST_TARGET: u16 = 512;
    pub const GENERIC_COUNT: usize = table::COUNT;

    /// A target's instruction, by its number there.
    pub const fn of_target(number: u16) -> Opcode {
        Opcode(Self::FIRST_TARGET + number)
    }

    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }

    #[inline]
    pub const fn is_target(self) -> bool {
        self.0 >= Self::FIRST_TARGET
    }

    /// Describes a target-independent opcode.
    #[inline]
    pub const fn desc(self) -> &'static GenericDesc {
        &table::DESCS[self.index()]
    }

    /// Whether it has any of `traits`. A target's opcode has none.
    #[inline]
    pub fn is(self, traits: Traits) -> bool {
        table::DESCS.get(self.index()).is_some_and(|desc| desc.traits.intersects(traits))
    }

    /// Every target-independent opcode.
    pub fn all() -> impl Iterator<Item = Opcode> {
        (0..Self::GENERIC_COUNT as u16).map(Opcode)
    }

    pub fn from_name(name: &str) -> Option<Opcode> {
        Self::all().find(|opcode| opcode.desc().name == name)
    }

    #[inline]
    pub fn type_operands(self) -> (usize, usize) {
        let (first, second) = self.desc().type_operands;
        (first.into(), second.into())
    }
}

const _: () = assert!(Opcode::GENERIC_COUNT <= Opcode::FIRST_TARGET as usize);

impl std::fmt::Debug for Opcode {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        match table::DESCS.get(self.index()) {
            Some(desc) => f.write_str(desc.name),
            None => write!(f, "target opcode {}", self.0),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_constant_finds_its_own_row() {
        assert_eq!(op::COPY.desc().name, "COPY");
        assert_eq!(op::G_VECREDUCE_FMIN.desc().base, Some(op::G_FMINNUM));
        assert_eq!(op::G_RETURN_ADDRESS.desc().name, "G_RETURN_ADDRESS");
        for opcode in Opcode::all() {
            assert_eq!(Opcode::from_name(opcode.desc().name), Some(opcode));
        }
    }

    #[test]
    fn no_two_facts_share_a_bit() {
        assert_eq!(Props::all().iter_names().count(), <Props as bitflags::Flags>::FLAGS.len());
        assert_eq!(Traits::all().iter_names().count(), <Traits as bitflags::Flags>::FLAGS.len());
        assert_eq!(Flags::all().iter_names().count(), <Flags as bitflags::Flags>::FLAGS.len());
    }

    #[test]
    fn shapes_agree_with_effects() {
        for opcode in Opcode::all().filter(|opcode| opcode.desc().props.contains(Props::GENERIC)) {
            let GenericDesc { shape, props, .. } = *opcode.desc();
            let inputs = shape.inputs();
            assert!(inputs.ends_with('m') || !props.intersects(Props::LOADS | Props::STORES), "{opcode:?}");
            let is_branch = props & (Props::TERMINATOR | Props::RETURNS) == Props::TERMINATOR;
            assert_eq!(inputs.contains('b'), is_branch, "{opcode:?}");
            assert!(!props.contains(Props::COMMUTATIVE) || inputs[..1] == inputs[1..2], "{opcode:?}");
        }
    }

    #[test]
    fn floats_are_read_off_the_shape() {
        let floats = |opcode: Opcode| opcode.desc().props & (Props::FLOAT_USES | Props::FLOAT_RESULT);
        assert_eq!(floats(op::G_FADD), Props::FLOAT_USES | Props::FLOAT_RESULT);
        assert_eq!(floats(op::G_FCMP), Props::FLOAT_USES);
        assert_eq!(floats(op::G_FLDEXP), Props::FLOAT_RESULT);
        assert_eq!(floats(op::G_SELECT), Props::empty());
    }
}
