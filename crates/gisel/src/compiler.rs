//! Compiles the functions of a module, in parallel.

use std::sync::Mutex;
use std::sync::atomic::{AtomicUsize, Ordering};

use gisel_emit::Code;
use gisel_mir::sort::sort_by_key;
use gisel_mir::text::{MirFile, Types};
use gisel_mir::{Function, Module};
use gisel_reader::Input;

use crate::pipeline::{Job, KnownSubtargets, Pass, Plan, Report, Worker};
use crate::requests::Judge;
use crate::targets::Triple;
use crate::{Error, ErrorKind, Options, Warning, threads};

/// Another thread pays for itself only with this many IR instructions to compile.
const INSTRUCTIONS_PER_THREAD: usize = 2000;

/// With fewer IR instructions, it does not matter when a function is started.
const LARGE_FUNCTION: usize = 512;

/// After a larger module the workers' memory is freed: writing the object can use it, and growing it again costs little.
const MOST_INSTRUCTIONS_FOR_REUSE: usize = 20_000;

/// Compiles modules. It keeps its working memory, so one compiler is faster for many modules than a new one for each.
pub struct Compiler {
    pub(crate) options: Options,
    pub(crate) plan: Plan,
    pub(crate) report: Report,
    /// The `.dwo` file of the last object, if the options ask for one.
    #[cfg(feature = "files")]
    #[cfg_attr(not(feature = "cli"), allow(dead_code, reason = "only the command asks for one"))]
    pub(crate) split_file: Option<Vec<u8>>,
    workers: Vec<Worker>,
    subtargets: KnownSubtargets,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Output {
    Object,
    Assembly,
    /// MIR text, as the last pass of the plan leaves it.
    Mir(Types),
    /// Code for this process.
    Memory,
    Nothing,
}

/// What became of one function.
pub(crate) enum Product {
    Code(Code),
    Mir(Box<Function>),
}

impl Product {
    pub(crate) fn new(code: Option<Code>, func: &Function) -> Product {
        code.map_or_else(|| Product::Mir(Box::new(func.clone())), Product::Code)
    }
}

/// The functions of a module, in whichever form they came.
pub(crate) enum Source<'a> {
    Ir(&'a Input<'a>),
    Mir(&'a MirFile),
}

impl Source<'_> {
    fn module(&self) -> &Module {
        match self {
            Source::Ir(input) => &input.module,
            Source::Mir(file) => &file.module,
        }
    }

    fn sizes(&self) -> Vec<usize> {
        match self {
            Source::Ir(input) => input.bodies.iter().map(|body| body.size).collect(),
            Source::Mir(file) => file.functions.iter().map(|function| function.func.inst_count()).collect(),
        }
    }

    fn compile(&self, index: usize, job: &Job, worker: &mut Worker) -> Result<Product, Error> {
        match self {
            Source::Ir(input) => worker.read(job, input, &input.bodies[index])?,
            Source::Mir(file) => worker.adopt(job, &file.functions[index].func)?,
        }
        Ok(Product::new(worker.compile(job)?, &worker.func))
    }
}

impl Compiler {
    pub fn new(options: Options) -> Compiler {
        Compiler {
            plan: Plan::new(&options),
            options,
            report: Report::default(),
            #[cfg(feature = "files")]
            split_file: None,
            workers: Vec::new(),
            subtargets: KnownSubtargets::default(),
        }
    }

    /// What the last compilation had to say: the warnings that its input asked for, and the requests that it dropped.
    pub fn warnings(&self) -> impl Iterator<Item = &Warning> {
        self.report.warnings.iter().map(|(_, warning)| warning)
    }

    /// Takes the functions that the plan explains through its passes, and leaves their histories in the report.
    pub(crate) fn explain(&mut self, ir: &[u8]) -> Result<(), Error> {
        let mut input = self.read(ir)?;
        let triple = self.triple_for(&input.module)?;
        if !self.plan.runs(Pass::Inline) {
            input.bodies.retain(|body| self.plan.explained.includes(&input.module[body.symbol].name));
        }
        self.compile_bodies(&mut input, triple, Output::Nothing).map(drop)
    }

    pub(crate) fn read<'a>(&mut self, ir: &'a [u8]) -> Result<Input<'a>, Error> {
        self.report.warnings.clear();
        let read = if self.plan.runs_optimizer() { Input::read_open } else { Input::read };
        self.report.time(Pass::ReadModule, || read(ir)).map_err(Error::reading)
    }

    pub(crate) fn triple_for(&self, module: &Module) -> Result<Triple, Error> {
        let triples = [self.options.triple.as_deref().unwrap_or(""), &module.triple];
        let triple = match self.options.architecture {
            Some(architecture) => Triple::with_architecture(triples, architecture)?,
            None => Triple::choose(triples)?,
        };
        if self.options.is_native {
            let explain = |error| Error::new(ErrorKind::Options, format!("the processor is 'native', and {error}"));
            triple.host_relocator().map_err(explain)?;
        }
        Ok(triple)
    }

    /// Compiles the functions of `input`, and takes out of its module what the optimiser finds to be dead.
    pub(crate) fn compile_bodies(
        &mut self,
        input: &mut Input,
        triple: Triple,
        output: Output,
    ) -> Result<Vec<Product>, Error> {
        if !self.plan.runs(Pass::Inline) {
            input.bodies.retain(|body| input.module[body.symbol].is_defined());
        }
        let (products, is_live) = self.compile_functions(&Source::Ir(input), triple, output)?;
        if let Some(is_live) = is_live {
            #[cfg(feature = "optimizer")]
            gisel_optimize::Liveness::drop_dead(&mut input.module, &is_live);
            self.report.warnings.retain(|(symbol, _)| symbol.is_none_or(|symbol| is_live[symbol.index()]));
        }
        Ok(products)
    }

    /// After inlining it also gives, by symbol, whether the object needs it.
    pub(crate) fn compile_functions(
        &mut self,
        source: &Source,
        triple: Triple,
        output: Output,
    ) -> Result<(Vec<Product>, Option<Vec<bool>>), Error> {
        let (module, mut judge) = (source.module(), Judge::default());
        let job = Job::new(module, triple, &self.options, &self.plan, output, &mut self.subtargets, &mut judge)?;
        if self.plan.runs(Pass::Emit) {
            self.report.warnings.extend(judge.warnings.into_iter().map(|warning| (None, warning)));
        }
        let sizes = source.sizes();
        let total: usize = sizes.iter().sum();
        let threads = self.thread_count(total / INSTRUCTIONS_PER_THREAD).min(sizes.len()).max(1);
        self.workers.resize_with(self.workers.len().max(threads), Worker::default);
        let mut dismiss = |workers: &mut Vec<Worker>| {
            workers.iter_mut().for_each(|worker| self.report.absorb(&mut worker.report));
            if total > MOST_INSTRUCTIONS_FOR_REUSE {
                workers.clear();
            }
        };
        #[cfg(feature = "optimizer")]
        if let Source::Ir(input) = source
            && self.plan.runs(Pass::Inline)
        {
            let outcome = crate::whole_module::compile(&mut self.workers[..threads], job, input);
            dismiss(&mut self.workers);
            return outcome.map(|(products, is_live)| (products, Some(is_live)));
        }
        let products = compile_apart(&mut self.workers[..threads], &job, source, &sizes);
        // The list of products can have the workers' memory.
        dismiss(&mut self.workers);
        Ok((products.collect::<Result<_, _>>()?, None))
    }

    fn thread_count(&self, useful: usize) -> usize {
        match self.options.threads {
            0 if useful > 1 => std::thread::available_parallelism().map_or(1, usize::from).min(useful),
            asked => asked,
        }
    }
}

/// The largest functions are started first, so that no thread is left with one at the end.
fn compile_apart(
    workers: &mut [Worker],
    job: &Job,
    source: &Source,
    sizes: &[usize],
) -> impl Iterator<Item = Result<Product, Error>> + use<> {
    let mut order: Vec<usize> = (0..sizes.len()).collect();
    if workers.len() > 1 {
        // The small ones keep their order, in which their bitcode and symbols lie together.
        let mut large: Vec<_> = order.extract_if(.., |index| sizes[*index] >= LARGE_FUNCTION).collect();
        sort_by_key(&mut large, |&index| std::cmp::Reverse(sizes[index]));
        order.splice(..0, large);
    }
    // The error reported is that of the first function to fail, whichever thread gets there first.
    let first_failure = AtomicUsize::new(usize::MAX);
    // Products are large, so each goes straight to its place.
    let places: Vec<_> = sizes.iter().map(|_| Mutex::new(None)).collect();
    threads::share(workers, &order, |worker, index| {
        if index < first_failure.load(Ordering::Relaxed) {
            let product = source.compile(index, job, worker);
            let product = product.inspect_err(|_| _ = first_failure.fetch_min(index, Ordering::Relaxed));
            *places[index].lock().expect("only one thread takes it") = Some(product);
        }
    });
    places.into_iter().filter_map(|place| place.into_inner().expect("only one thread takes it"))
}

pub(crate) fn code_of(products: Vec<Product>) -> Vec<Code> {
    products
        .into_iter()
        .filter_map(|product| if let Product::Code(code) = product { Some(code) } else { None })
        .collect()
}
