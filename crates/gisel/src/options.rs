//! What the user chooses about a compilation.

/// How hard to work on the code.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OptLevel {
    /// Compile as fast as possible.
    O0,
    /// Make fast code.
    #[default]
    O2,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum RelocationModel {
    /// For an executable that is linked with `-no-pie`.
    Static,
    /// Position-independent: for a shared library, or for an executable if the module's `PIE Level` says so.
    #[default]
    Pic,
}

/// Which functions keep a frame pointer, besides those whose attributes ask for one.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum FramePointer {
    #[default]
    None,
    NonLeaf,
    All,
}

/// Settings for a [`crate::Compiler`]. The defaults give optimised, position-independent code for the module's own
/// target, using every processor core.
#[derive(Debug, Clone, Default)]
#[must_use]
pub struct Options {
    pub(crate) opt_level: OptLevel,
    pub(crate) optimize_ir: bool,
    pub(crate) triple: Option<String>,
    pub(crate) cpu: String,
    pub(crate) features: String,
    pub(crate) relocation_model: RelocationModel,
    pub(crate) frame_pointer: FramePointer,
    pub(crate) function_sections: bool,
    pub(crate) data_sections: bool,
    pub(crate) threads: usize,
    pub(crate) verify: bool,
    pub(crate) combines: gisel_combine::Options,
    pub(crate) tls_descriptors: bool,
    pub(crate) zeros_in_data: bool,
    pub(crate) anonymous: bool,
    pub(crate) address_significance: bool,
    /// Takes the place of the first word of the triple.
    pub(crate) architecture: Option<&'static str>,
    pub(crate) assembly: AssemblyOptions,
    pub(crate) debug: gisel_emit::DebugOptions,
    /// The processor and features of functions that name none. Unlike `features`, they add nothing to the others.
    pub(crate) fallback_cpu: String,
    pub(crate) fallback_features: String,
    /// `fallback_features` are those of this machine.
    pub(crate) is_native: bool,
}

/// How assembly text in the input is read.
#[derive(Debug, Clone, Default)]
pub(crate) struct AssemblyOptions {
    pub include_folders: Vec<std::path::PathBuf>,
    /// The text at the top of the module is in the target's second syntax.
    pub other_syntax: bool,
}

impl Options {
    pub fn new() -> Options {
        Options::default()
    }

    pub fn opt_level(self, opt_level: OptLevel) -> Options {
        Options { opt_level, ..self }
    }

    /// Runs gisel's optimiser first, for IR that no other has seen. It inlines calls, and leaves out the internal and
    /// link-once definitions that nothing needs.
    #[cfg(feature = "optimizer")]
    pub fn optimize_ir(self, optimize_ir: bool) -> Options {
        Options { optimize_ir, ..self }
    }

    /// The target, such as `aarch64-linux-gnu`. Without one it is the module's, or else the host's.
    pub fn triple(self, triple: impl Into<String>) -> Options {
        Options { triple: Some(triple.into()), ..self }
    }

    /// The processor, for functions without a `target-cpu` attribute. `native` is that of this machine.
    pub fn cpu(self, cpu: impl Into<String>) -> Options {
        match cpu.into() {
            name if name == "native" => {
                Options { cpu: String::new(), fallback_features: crate::host::features(), is_native: true, ..self }
            }
            cpu if self.is_native => Options { cpu, fallback_features: String::new(), is_native: false, ..self },
            cpu => Options { cpu, ..self },
        }
    }

    /// Features to add and remove after those of each function, such as `+avx2,-bmi`.
    pub fn features(self, features: impl Into<String>) -> Options {
        Options { features: features.into(), ..self }
    }

    pub fn relocation_model(self, relocation_model: RelocationModel) -> Options {
        Options { relocation_model, ..self }
    }

    pub fn frame_pointer(self, frame_pointer: FramePointer) -> Options {
        Options { frame_pointer, ..self }
    }

    /// Puts each function in a section of its own.
    pub fn function_sections(self, function_sections: bool) -> Options {
        Options { function_sections, ..self }
    }

    /// Puts each variable in a section of its own.
    pub fn data_sections(self, data_sections: bool) -> Options {
        Options { data_sections, ..self }
    }

    /// The most threads to use, or 0 for one on each core. The output does not depend on it.
    pub fn threads(self, threads: usize) -> Options {
        Options { threads, ..self }
    }

    /// Loads combine rules from a TableGen file, to be tried before the built-in ones.
    #[cfg(feature = "runtime-rules")]
    pub fn rules(mut self, path: impl AsRef<std::path::Path>) -> Result<Options, crate::Error> {
        let added = gisel_combine::read_rules(path.as_ref())
            .map_err(|fault| crate::Error::new(crate::ErrorKind::Options, fault))?;
        self.combines.loaded = gisel_combine::LoadedRules::new([self.combines.loaded.rules(), &added].concat());
        Ok(self)
    }

    /// Runs the verifier after each pass and checks each register allocation, at some cost in time.
    #[cfg(feature = "verify")]
    pub fn verify(self, verify: bool) -> Options {
        Options { verify, ..self }
    }
}
