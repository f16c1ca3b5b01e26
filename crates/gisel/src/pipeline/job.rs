//! What the workers share while they compile one module.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use gisel_codegen::{Change, Context, Relocation, VectorRegisters};
use gisel_mir::Features;
use gisel_mir::module::{self, FunctionAttributes};
use gisel_mir::{Function, Legality, Module, Unsupported};
#[cfg(feature = "optimizer")]
use gisel_optimize::Program;
use rustc_hash::FxHashMap;

use super::{Pass, Plan, diagnose};
use crate::compiler::Output;
use crate::requests::Judge;
use crate::targets::{Backend, Triple};
use crate::{Error, ErrorKind, FramePointer, OptLevel, Options, RelocationModel};

pub struct Job<'a> {
    pub module: &'a Module,
    pub target: &'static dyn Backend,
    pub plan: &'a Plan,
    #[cfg(feature = "optimizer")]
    pub program: Program<'a>,
    pub in_memory: bool,
    pub watches_passes: bool,
    pub combines: gisel_combine::Options,
    pub has_forbidden_callees: bool,
    pub describes_frames: bool,
    options: gisel_codegen::Options,
    include_folders: &'a [PathBuf],
    /// By attribute set, and last for functions that have none.
    settings: Vec<Setting>,
    no_attributes: FunctionAttributes,
}

/// What the functions with one set of attributes get.
#[derive(Clone)]
struct Setting {
    /// Sets with equal features share one.
    subtarget: Arc<Subtarget>,
    vector_registers: VectorRegisters,
    refusal: Option<Unsupported>,
}

struct Subtarget {
    target: &'static dyn Backend,
    features: Features,
    legality: OnceLock<Legality>,
}

/// The subtargets met so far. A compiler keeps them, since a legality table costs more than a small module.
#[derive(Default)]
pub struct KnownSubtargets(Vec<Arc<Subtarget>>);

impl KnownSubtargets {
    fn get(&mut self, target: &'static dyn Backend, features: Features) -> Arc<Subtarget> {
        let is_same = |known: &&Arc<Subtarget>| {
            known.features == features && known.target.format().machine == target.format().machine
        };
        self.0.iter().find(is_same).cloned().unwrap_or_else(|| {
            let subtarget = Arc::new(Subtarget { target, features, legality: OnceLock::new() });
            self.0.push(subtarget.clone());
            subtarget
        })
    }
}

impl Setting {
    fn new(
        target: &'static dyn Backend,
        [cpu, features]: [Option<&str>; 2],
        options: &Options,
        known: &mut KnownSubtargets,
        judge: &mut Judge,
    ) -> Setting {
        let cpu = cpu.unwrap_or(if options.cpu.is_empty() { &options.fallback_cpu } else { &options.cpu });
        let lists = [features.unwrap_or(&options.fallback_features), &options.features];
        let changes: Vec<_> = lists.into_iter().flat_map(Change::list).collect();
        let subtarget = known.get(target, target.subtargets().resolve(cpu, &changes, target.other_features()));
        let vector_registers = target.other_features().vector_registers(&changes);
        Setting { subtarget, vector_registers, refusal: judge.features(target, cpu, &changes).err() }
    }
}

pub fn relocation(module: &Module, options: &Options, output: Output) -> Relocation {
    match options.relocation_model {
        _ if output == Output::Memory => Relocation::Executable,
        RelocationModel::Static => Relocation::Static,
        RelocationModel::Pic if module.is_set("PIE Level") => Relocation::Executable,
        RelocationModel::Pic => Relocation::Library,
    }
}

impl<'a> Job<'a> {
    pub fn new(
        module: &'a Module,
        Triple { target, system }: Triple,
        options: &'a Options,
        plan: &'a Plan,
        output: Output,
        known: &mut KnownSubtargets,
        judge: &mut Judge,
    ) -> Result<Self, Error> {
        if !options.cpu.is_empty() && target.subtargets().processor(&options.cpu).is_none() {
            let known: Vec<_> = target.subtargets().processors.iter().map(|processor| processor.0).collect();
            let message = format!("unknown processor '{}': the processors are {}", options.cpu, known.join(", "));
            return Err(Error::new(ErrorKind::Options, message));
        }
        if plan.runs(Pass::Emit) {
            judge.module(module).map_err(Error::unsupported)?;
        }
        if let Some(name) = options.combines.unknown_rule() {
            return Err(Error::new(ErrorKind::Options, format!("no combine rule is named '{name}'")));
        }
        let combines = options.combines.clone();
        let no_attributes = FunctionAttributes::default();
        let in_memory = output == Output::Memory;
        let (mut by_features, mut settings) = (FxHashMap::default(), Vec::new());
        // MIR text can hold functions that no IR describes.
        for attributes in module.attributes.iter().chain([&no_attributes]) {
            let own = ["target-cpu", "target-features"].map(|name| attributes.string(name));
            let setting = by_features.entry(own).or_insert_with(|| Setting::new(target, own, options, known, judge));
            let refusal = judge.attributes(attributes).err().or_else(|| setting.refusal.clone());
            let subtarget = known.get(target, target.features_for(setting.subtarget.features, attributes));
            settings.push(Setting { subtarget, refusal, vector_registers: setting.vector_registers });
        }
        let describes_frames = options.debug.frames;
        let include_folders = &options.assembly.include_folders;
        let options = gisel_codegen::Options {
            system,
            optimize: options.opt_level != OptLevel::O0,
            relocation: relocation(module, options, output),
            tls_descriptors: options.tls_descriptors,
            frame_pointer: match options.frame_pointer {
                FramePointer::None => module::FramePointer::None,
                FramePointer::NonLeaf => module::FramePointer::NonLeaf,
                FramePointer::All => module::FramePointer::All,
            },
            only_general_registers: false,
            listing: output == Output::Assembly,
            other_syntax: options.assembly.other_syntax,
        };
        let has_forbidden_callees = diagnose::has_forbidden_callees(module);
        Ok(Job {
            module,
            target,
            plan,
            #[cfg(feature = "optimizer")]
            program: Program::without_bodies(module),
            in_memory,
            watches_passes: plan.watches_passes(),
            combines,
            has_forbidden_callees,
            describes_frames,
            options,
            include_folders,
            settings,
            no_attributes,
        })
    }

    pub fn context(&self, func: &Function) -> Context<'_> {
        let attributes = self.module.attributes.get(func.attributes.index()).unwrap_or(&self.no_attributes);
        let only_general_registers = self.vector_registers(func) != VectorRegisters::Usable;
        let options = gisel_codegen::Options { only_general_registers, ..self.options };
        Context { module: self.module, options, attributes, include_folders: self.include_folders }
    }

    pub fn vector_registers(&self, func: &Function) -> VectorRegisters {
        self.setting(func).vector_registers
    }

    pub fn optimizes(&self) -> bool {
        self.options.optimize
    }

    fn setting(&self, func: &Function) -> &Setting {
        &self.settings[func.attributes.index().min(self.settings.len() - 1)]
    }

    /// What the function's attributes and features ask for that gisel does not do.
    pub fn refusal(&self, func: &Function) -> Option<Unsupported> {
        self.setting(func).refusal.clone()
    }

    /// The function's features, and what is legal with them.
    pub fn subtarget(&self, func: &Function) -> (Features, &Legality) {
        let subtarget = &self.setting(func).subtarget;
        (subtarget.features, subtarget.legality.get_or_init(|| self.target.legality(subtarget.features)))
    }
}
