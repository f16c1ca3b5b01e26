//! What the workers share while they compile one module.

use std::sync::{Arc, OnceLock};

use gisel_codegen::{Context, Relocation};
use gisel_mir::module::{self, FunctionAttributes};
use gisel_mir::{Function, Legality, Module};

use super::Plan;
use crate::targets::Backend;
use crate::{Error, ErrorKind, FramePointer, OptLevel, Options, RelocationModel};

pub struct Job<'a> {
    pub module: &'a Module,
    pub target: &'static dyn Backend,
    pub plan: &'a Plan,
    options: gisel_codegen::Options,
    /// By attribute set, and last for functions that have none. Sets with equal features share one.
    subtargets: Vec<Arc<Subtarget>>,
    no_attributes: FunctionAttributes,
}

struct Subtarget {
    features: u64,
    legality: OnceLock<Legality>,
}

impl<'a> Job<'a> {
    pub fn new(
        module: &'a Module,
        target: &'static dyn Backend,
        options: &Options,
        plan: &'a Plan,
        listing: bool,
    ) -> Result<Self, Error> {
        if !options.cpu.is_empty() && target.subtargets().processor(&options.cpu).is_none() {
            let known: Vec<_> = target.subtargets().processors.iter().map(|processor| processor.0).collect();
            let message = format!("unknown processor '{}': the processors are {}", options.cpu, known.join(", "));
            return Err(Error::new(ErrorKind::Options, message));
        }
        let no_attributes = FunctionAttributes::default();
        let (mut distinct, mut subtargets) = (Vec::<Arc<Subtarget>>::new(), Vec::new());
        for attributes in module.attributes.iter().chain([&no_attributes]) {
            let cpu = attributes.string("target-cpu").unwrap_or(&options.cpu);
            let lists = [attributes.string("target-features").unwrap_or(""), &options.features];
            let features = target.subtargets().resolve(cpu, lists);
            let index = distinct.iter().position(|known| known.features == features).unwrap_or_else(|| {
                distinct.push(Arc::new(Subtarget { features, legality: OnceLock::new() }));
                distinct.len() - 1
            });
            subtargets.push(distinct[index].clone());
        }
        let options = gisel_codegen::Options {
            optimize: options.opt_level != OptLevel::O0,
            relocation: match options.relocation_model {
                RelocationModel::Static => Relocation::Static,
                RelocationModel::Pic if module.flag("PIE Level").unwrap_or(0) > 0 => Relocation::Executable,
                RelocationModel::Pic => Relocation::Library,
            },
            frame_pointer: match options.frame_pointer {
                FramePointer::None => module::FramePointer::None,
                FramePointer::NonLeaf => module::FramePointer::NonLeaf,
                FramePointer::All => module::FramePointer::All,
            },
            listing,
        };
        Ok(Job { module, target, plan, options, subtargets, no_attributes })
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
