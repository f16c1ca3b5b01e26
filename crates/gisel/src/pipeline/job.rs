//! What the workers share while they compile one module.

use std::sync::{Arc, OnceLock};

use gisel_codegen::{Context, Relocation};
use gisel_mir::module::{self, FunctionAttributes};
use gisel_mir::{Function, Legality, Module, unsupported};

use super::Plan;
use crate::compiler::Output;
use crate::targets::Backend;
use crate::{Error, ErrorKind, FramePointer, OptLevel, Options, RelocationModel};

const SMALL_CODE_MODEL: i64 = 1;

pub struct Job<'a> {
    pub module: &'a Module,
    pub target: &'static dyn Backend,
    pub plan: &'a Plan,
    pub in_memory: bool,
    pub combines: gisel_combine::Options,
    options: gisel_codegen::Options,
    /// By attribute set, and last for functions that have none. Sets with equal features share one.
    subtargets: Vec<Arc<Subtarget>>,
    no_attributes: FunctionAttributes,
}

struct Subtarget {
    target: &'static dyn Backend,
    features: u64,
    legality: OnceLock<Legality>,
}

/// The subtargets met so far. A compiler keeps them, since a legality table costs more than a small module.
#[derive(Default)]
pub struct KnownSubtargets(Vec<Arc<Subtarget>>);

impl KnownSubtargets {
    fn get(&mut self, target: &'static dyn Backend, features: u64) -> Arc<Subtarget> {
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

impl<'a> Job<'a> {
    pub fn new(
        module: &'a Module,
        target: &'static dyn Backend,
        options: &Options,
        plan: &'a Plan,
        output: Output,
        known: &mut KnownSubtargets,
    ) -> Result<Self, Error> {
        if !options.cpu.is_empty() && target.subtargets().processor(&options.cpu).is_none() {
            let known: Vec<_> = target.subtargets().processors.iter().map(|processor| processor.0).collect();
            let message = format!("unknown processor '{}': the processors are {}", options.cpu, known.join(", "));
            return Err(Error::new(ErrorKind::Options, message));
        }
        if module.flag("Code Model").is_some_and(|model| model != SMALL_CODE_MODEL) {
            return Err(Error::unsupported(unsupported!("a code model other than small")));
        }
        if let Some(name) = options.combines.unknown_rule(target) {
            return Err(Error::new(ErrorKind::Options, format!("no combine rule is named '{name}'")));
        }
        let combines = options.combines.clone();
        let no_attributes = FunctionAttributes::default();
        let in_memory = output == Output::Memory;
        let mut subtargets = Vec::new();
        for attributes in module.attributes.iter().chain([&no_attributes]) {
            let cpu = attributes.string("target-cpu").unwrap_or(&options.cpu);
            let lists = [attributes.string("target-features").unwrap_or(""), &options.features];
            subtargets.push(known.get(target, target.subtargets().resolve(cpu, lists)));
        }
        let options = gisel_codegen::Options {
            optimize: options.opt_level != OptLevel::O0,
            relocation: match options.relocation_model {
                _ if in_memory => Relocation::Executable,
                RelocationModel::Static => Relocation::Static,
                RelocationModel::Pic if module.flag("PIE Level").unwrap_or(0) > 0 => Relocation::Executable,
                RelocationModel::Pic => Relocation::Library,
            },
            frame_pointer: match options.frame_pointer {
                FramePointer::None => module::FramePointer::None,
                FramePointer::NonLeaf => module::FramePointer::NonLeaf,
                FramePointer::All => module::FramePointer::All,
            },
            listing: output == Output::Assembly,
        };
        Ok(Job { module, target, plan, in_memory, combines, options, subtargets, no_attributes })
    }

    pub fn context(&self, func: &Function) -> Context<'_> {
        let attributes = self.module.attributes.get(func.attributes.index()).unwrap_or(&self.no_attributes);
        Context { module: self.module, options: self.options, attributes }
    }

    /// The function's features, and what is legal with them.
    pub fn subtarget(&self, func: &Function) -> (u64, &Legality) {
        let subtarget = &self.subtargets[func.attributes.index().min(self.subtargets.len() - 1)];
        (subtarget.features, subtarget.legality.get_or_init(|| self.target.legality(subtarget.features)))
    }
}
