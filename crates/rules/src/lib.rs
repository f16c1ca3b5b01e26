//! The rule compiler: TableGen records in, a target model and typed selection patterns out.
//!
//! It reads gisel's own targets and LLVM's, since both use the class and field names of LLVM's `Target.td`.
//!
//! ```no_run
//! let records = gisel_tablegen::Loader::new().load_file("Toy.td")?;
//! let target = gisel_rules::Target::new(&records)?;
//! for pattern in gisel_rules::import(&target)?.patterns {
//!     println!("{}: {}", pattern.record.position(), pattern.source.display(&target.types));
//! }
//! # Ok::<(), gisel_tablegen::Diagnostic>(())
//! ```

pub mod combine;
#[cfg(feature = "read")]
pub mod formula;
#[cfg(feature = "read")]
mod import;
#[cfg(feature = "read")]
pub mod meaning;
#[cfg(feature = "read")]
pub mod parallel;
#[cfg(feature = "read")]
pub mod pattern;
#[cfg(feature = "read")]
mod record_map;
#[cfg(feature = "read")]
pub mod rust;
#[cfg(feature = "read")]
pub mod selection;
#[cfg(feature = "read")]
pub mod target;

#[cfg(feature = "read")]
pub use import::import;
#[cfg(feature = "read")]
pub use pattern::{Node, Op, Pattern, Patterns};
#[cfg(feature = "read")]
pub use record_map::RecordMap;
#[cfg(feature = "read")]
pub use target::Target;
