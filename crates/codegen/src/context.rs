//! What the passes know besides the function: its module and the user's choices.

use gisel_mir::module::{FramePointer, FunctionAttributes, Linkage, TlsModel};
use gisel_mir::{Function, Module, Symbol, Unsupported, unsupported};

/// Where the code may be loaded.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Relocation {
    /// At a fixed, low address.
    Static,
    /// Anywhere, as part of the executable.
    Executable,
    /// Anywhere, as part of a shared library.
    Library,
}

#[derive(Debug, Clone, Copy)]
pub struct Options {
    pub optimize: bool,
    pub relocation: Relocation,
    /// For functions that do not say themselves.
    pub frame_pointer: FramePointer,
    /// Assembly text is wanted.
    pub listing: bool,
}

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub module: &'a Module,
    pub options: Options,
    /// Those of the function being compiled.
    pub attributes: &'a FunctionAttributes,
}

impl Context<'_> {
    pub fn is_position_independent(&self) -> bool {
        self.options.relocation != Relocation::Static
    }

    /// Whether the symbol is certain to lie near the code, so that its address needs no table.
    #[inline]
    pub fn is_near(&self, symbol: Symbol) -> bool {
        let data = &self.module[symbol];
        data.dso_local && data.linkage != Linkage::ExternalWeak
    }

    /// The cheapest way that is right to reach a thread-local symbol.
    pub fn tls_model(&self, symbol: Symbol) -> TlsModel {
        let data = &self.module[symbol];
        let implied = match (self.options.relocation, data.dso_local) {
            (Relocation::Library, false) => TlsModel::GeneralDynamic,
            (Relocation::Library, true) => TlsModel::LocalDynamic,
            (_, false) => TlsModel::InitialExec,
            (_, true) => TlsModel::LocalExec,
        };
        implied.max(data.thread_local.unwrap_or(implied))
    }

    fn frame_pointer(&self) -> FramePointer {
        self.attributes.frame_pointer.max(self.options.frame_pointer)
    }

    /// Whether the prologue sets up a frame pointer. It is settled before allocation.
    pub fn has_frame_pointer(&self, func: &Function) -> bool {
        func.frame.needs_frame_pointer
            || func.frame.has_dynamic_stack
            || match self.frame_pointer() {
                FramePointer::None | FramePointer::Reserved => false,
                FramePointer::NonLeaf => func.frame.has_calls,
                FramePointer::All => true,
            }
    }

    /// Whether the frame pointer's register must be left alone, even where it is not set up.
    pub fn reserves_frame_pointer(&self, func: &Function) -> bool {
        self.frame_pointer() != FramePointer::None || self.has_frame_pointer(func)
    }

    /// Refuses the attributes that ask for what no target does, those that `is_refused` picks by name and value, and
    /// the changes to `target-features` that start with one of `refused_features`.
    pub fn check_attributes(
        &self,
        refused_features: &[&str],
        is_refused: impl Fn(&str, &str) -> bool,
    ) -> Result<(), Unsupported> {
        let mut changes = self.attributes.string("target-features").unwrap_or("").split(',');
        let starts = |change: &str, start: &str| change == start || change.starts_with(start) && start.starts_with('+');
        if let Some(change) = changes.find(|change| refused_features.iter().any(|start| starts(change, start))) {
            return Err(unsupported!("the target feature {change}"));
        }
        let mut attributes = self.attributes.strings.iter();
        match attributes.find(|(name, value)| is_never_honoured(name, value) || is_refused(name, value)) {
            Some((name, _)) => Err(unsupported!("the function attribute \"{name}\"")),
            None => Ok(()),
        }
    }

    /// How far apart a growing stack must be touched, if the function asks for that.
    pub fn probe_interval(&self) -> Option<u32> {
        let size = self.attributes.string("stack-probe-size").and_then(|size| size.parse::<u32>().ok());
        self.attributes.string("probe-stack").map(|_| size.unwrap_or(4096).max(16) & !15)
    }
}

fn is_never_honoured(attribute: &str, value: &str) -> bool {
    match attribute {
        "safestack"
        | "shadowcallstack"
        | "speculative_load_hardening"
        | "fn_ret_thunk_extern"
        | "split-stack"
        | "no_caller_saved_registers"
        | "no_callee_saved_registers"
        | "patchable-function"
        | "instrument-function-entry-inlined"
        | "instrument-function-exit-inlined"
        | "xray-instruction-threshold" => true,
        "function-instrument" => value != "xray-never",
        "zero-call-used-regs" => value != "skip",
        "patchable-function-entry" | "patchable-function-prefix" => value != "0",
        "use-soft-float" | "fentry-call" => value == "true",
        _ => false,
    }
}
