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
mod import;
pub mod parallel;
pub mod pattern;
mod record_map;
pub mod rust;
pub mod target;

pub use import::import;
pub use pattern::{Node, Op, Pattern, Patterns};
pub use record_map::RecordMap;
pub use target::Target;
