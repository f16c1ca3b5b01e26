//! Source-level debug information.

crate::index_types! {
    /// An instruction's place in the source.
    pub struct Loc;
}

impl Loc {
    pub const NONE: Loc = Loc(0);
}

/// What a function says about its source.
#[derive(Debug, Clone, Default)]
pub struct FunctionDebug {}

impl FunctionDebug {
    pub fn clear(&mut self) {}
}

/// What a module says about its source.
#[derive(Debug, Clone, Default)]
pub struct ModuleDebug {}
