//! Machine IR: the one form that a function has from the reader to the encoder.
//!
//! A [`Function`] starts as generic instructions in SSA form, is selected into target instructions in place, and
//! ends with physical registers. Constants, frame slots and global addresses are interned values, not instructions.

mod index;

pub mod analysis;
mod builder;
mod call;
mod constant;
pub mod debug;
mod function;
#[cfg(feature = "interpret")]
pub mod interpret;
pub mod intrinsic;
mod isa;
mod legality;
pub mod machine;
mod memory;
pub mod module;
pub mod object_size;
mod operand;
mod predicate;
mod promises;
mod range;
mod reg;
pub mod request;
pub mod semantics;
pub mod sort;
pub mod text;
mod types;
pub mod verify;

pub use builder::Builder;
pub use call::*;
pub use constant::*;
pub use function::*;
pub use gisel_opcodes::{Flags, Opcode, Props, Shape, Traits, op};
pub use isa::*;
pub use legality::*;
pub use memory::*;
pub use module::{Module, Symbol};
pub use operand::*;
pub use predicate::*;
pub use promises::*;
pub use range::Range;
pub use reg::*;
pub use types::*;

/// A construct that gisel cannot compile. The driver adds the function's name.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct Unsupported {
    pub construct: String,
    pub loc: debug::Loc,
}

impl Unsupported {
    /// Places it in the source, unless it has a place.
    pub fn at(self, loc: debug::Loc) -> Unsupported {
        if self.loc == debug::Loc::NONE { Unsupported { loc, ..self } } else { self }
    }
}

impl std::fmt::Display for Unsupported {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(f, "unsupported: {}", self.construct)
    }
}

impl std::error::Error for Unsupported {}

/// Makes an [`Unsupported`] from a format string.
#[macro_export]
macro_rules! unsupported {
    ($($text:tt)*) => { $crate::Unsupported { construct: format!($($text)*), loc: $crate::debug::Loc::NONE } };
}
