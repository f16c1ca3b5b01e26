//! What the passes know besides the function: its module and the user's choices.

use std::path::PathBuf;

use gisel_mir::module::{FramePointer, FunctionAttributes, Linkage, TlsModel};
use gisel_mir::{Anchor, Function, Module, Symbol};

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

/// What the code runs on.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum System {
    Linux,
    /// No system is named, so nothing is known of a thread's control block.
    Bare,
}

#[derive(Debug, Clone, Copy)]
pub struct Options {
    pub system: System,
    pub optimize: bool,
    pub relocation: Relocation,
    /// For functions that do not say themselves.
    pub frame_pointer: FramePointer,
    /// A library finds thread-local variables through descriptors, where the target has another way too.
    pub tls_descriptors: bool,
    /// The function's features take the vector registers away.
    pub only_general_registers: bool,
    /// Assembly text is wanted.
    pub listing: bool,
    /// It is in the target's other syntax.
    pub other_syntax: bool,
}

#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub module: &'a Module,
    pub options: Options,
    /// Those of the function being compiled.
    pub attributes: &'a FunctionAttributes,
    /// Where assembly text looks for the files that it names, after the working folder.
    pub include_folders: &'a [PathBuf],
}

impl Context<'_> {
    pub fn is_position_independent(&self) -> bool {
        self.options.relocation != Relocation::Static
    }

    /// Whether the symbol is certain to lie near the code, so that its address needs no table.
    #[inline]
    pub fn is_near(&self, symbol: Symbol) -> bool {
        let data = &self.module[symbol];
        data.dso_local && data.linkage != Linkage::ExternalWeak && !data.is_far
    }

    /// What an instruction names for `anchor`.
    #[inline]
    pub fn referent(&self, anchor: Anchor) -> Anchor {
        match anchor {
            Anchor::Symbol(symbol) => self.module[symbol].local_alias.map_or(anchor, Anchor::Symbol),
            _ => anchor,
        }
    }

    /// Whether a call reads the callee's address from the table of addresses, and so needs no stub.
    #[inline]
    pub fn calls_through_table(&self, callee: Anchor) -> bool {
        match callee {
            Anchor::Symbol(symbol) => {
                let data = &self.module[symbol];
                !data.dso_local && data.attributes.as_ref().is_some_and(|attributes| attributes.binds_early)
            }
            Anchor::External(_) => self.module.is_set("RtLibUseGOT"),
            _ => false,
        }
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

    /// How far apart a growing stack must be touched, if the function or its module asks for that.
    pub fn probe_interval(&self) -> Option<u32> {
        let asked = |name| self.attributes.string(name).or_else(|| self.module.flag_text(name));
        asked("probe-stack")?;
        Some(asked("stack-probe-size").and_then(|size| size.parse().ok()).unwrap_or(4096u32).max(16) & !15)
    }
}
