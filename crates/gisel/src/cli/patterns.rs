//! The selection patterns of the built-in targets, read from the text that they were compiled from.

use gisel_codegen::select::Description;
use gisel_mir::Isa;
use gisel_rules::Target;
use gisel_rules::selection::Selection;
use gisel_tablegen::{Diagnostic, Records};

#[derive(Clone, Copy)]
pub struct BuiltIn {
    pub name: &'static str,
    pub isa: &'static Isa,
    pub description: Description,
}

pub static BUILT_IN: &[BuiltIn] = &[
    #[cfg(feature = "x86_64")]
    BuiltIn { name: "x86_64", isa: &gisel_x86_64::ISA, description: gisel_x86_64::DESCRIPTION },
    #[cfg(feature = "aarch64")]
    BuiltIn { name: "aarch64", isa: &gisel_aarch64::ISA, description: gisel_aarch64::DESCRIPTION },
];

impl BuiltIn {
    pub fn records(&self) -> Result<Records, String> {
        gisel_rules::rust::load_embedded(self.description.files).map_err(|diagnostic| diagnostic.to_string())
    }
}

pub fn with_selection<T>(
    records: &Records,
    work: impl for<'r> FnOnce(&'r Selection<'r, 'r>) -> Result<T, String>,
) -> Result<T, String> {
    let describe = |diagnostic: Diagnostic| diagnostic.to_string();
    let target = Target::new(records).map_err(describe)?;
    work(&Selection::new(&target).map_err(describe)?)
}
