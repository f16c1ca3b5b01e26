//! The TableGen language, as LLVM 22 defines it: text in, records out. Knows nothing of compilers.
//!
//! ```
//! let text = "class Reg<int n> { int Number = n; }  def R7 : Reg<7>;";
//! let records = gisel_tablegen::Loader::new().load_text("regs.td", text)?;
//! for register in records.defs_of("Reg") {
//!     assert_eq!((register.name(), register.int("Number")?), ("R7", 7));
//! }
//! # Ok::<(), gisel_tablegen::Diagnostic>(())
//! ```

mod diagnostic;
mod eval;
#[cfg(feature = "json")]
mod json;
mod lex;
mod limits;
mod loader;
mod op;
mod parse;
mod pool;
mod print;
mod record;
mod records;
mod shape;
mod source;
mod store;
mod symbol;
mod table;
mod types;
mod value;

pub use diagnostic::{Diagnostic, Position, Result, Severity};
pub use loader::Loader;
pub use record::{Field, Record, RecordId};
pub use records::{Name, Records, compare_numeric};
pub use symbol::Symbol;
pub use value::{Bit, Bits, Dag, DagArg, List, Value, ValueKind};
