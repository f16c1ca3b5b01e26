//! Compiles a module whose functions are inlined into each other.
//!
//! 1. Each body is read once for what it refers to, which gives an order with callees first.
//! 2. Each function is optimised in that order. Most are compiled straight away, and their MIR is dropped.
//! 3. One that is kept for inlining, and that the object can do without, is compiled only if a reference to it is left.

use gisel_mir::Symbol;
use gisel_mir::sort::sort_by_key;
use gisel_optimize::{Callee, Liveness, Program, References};
use gisel_reader::{Body, Input};

use crate::compiler::Product;
use crate::pipeline::{Job, Worker};
use crate::{Error, ErrorKind, threads};

/// Fewer functions than this are not worth starting a thread for.
const LEAST_SHARED: usize = 8;

struct Compiled {
    /// An error counts only if the function is needed.
    product: Result<Product, Error>,
    references: References,
}

/// Gives the products in the order of the input, and by symbol whether the object needs it.
pub fn compile<'a>(
    workers: &mut [Worker],
    mut job: Job<'a>,
    input: &'a Input,
) -> Result<(Vec<Product>, Vec<bool>), Error> {
    let module = &input.module;
    let mut bodies = vec![None; module.symbols.len()];
    input.bodies.iter().for_each(|body| bodies[body.symbol.index()] = Some(body));
    let references = scan(workers, &job, input)?;
    let is_explained = |symbol: Symbol| job.plan.explained.includes(&module[symbol].name);
    let explained: Vec<Symbol> =
        input.bodies.iter().map(|body| body.symbol).filter(|&symbol| is_explained(symbol)).collect();
    job.program = Program::new(module, &references, &explained);

    let job = &job;
    let order: Vec<usize> = job.program.order().iter().map(|symbol| symbol.index()).collect();
    let mut compiled: Vec<Option<Compiled>> = bodies.iter().map(|_| None).collect();
    let start =
        |worker: &mut Worker, index: usize| start(worker, job, input, bodies[index]?, references[index].as_ref()?);
    threads::share(workers, &order, start).into_iter().for_each(|(index, result)| compiled[index] = result);

    let (mut liveness, mut waiting) = (Liveness::new(module), Vec::new());
    explained.iter().for_each(|&symbol| liveness.need(symbol));
    loop {
        while let Some(symbol) = liveness.next() {
            match &compiled[symbol.index()] {
                Some(done) => done.references.symbols().for_each(|other| liveness.need(other)),
                None if bodies[symbol.index()].is_some() && module[symbol].is_defined() => waiting.push(symbol.index()),
                None => {}
            }
        }
        if waiting.is_empty() {
            break;
        }
        let count = if waiting.len() < LEAST_SHARED { 1 } else { workers.len() };
        for (index, done) in
            threads::share(&mut workers[..count], &waiting, |worker, index| resume(worker, job, Symbol::new(index)))
        {
            done.references.symbols().for_each(|other| liveness.need(other));
            compiled[index] = Some(done);
        }
        waiting.clear();
    }
    let is_live = liveness.finish();
    let needed = input.bodies.iter().map(|body| body.symbol.index()).filter(|&index| is_live[index]);
    let products = needed.filter_map(|index| Some(compiled[index].take()?.product)).collect::<Result<_, _>>()?;
    Ok((products, is_live))
}

/// What each function refers to, by symbol.
fn scan(workers: &mut [Worker], job: &Job, input: &Input) -> Result<Vec<Option<References>>, Error> {
    let all: Vec<usize> = (0..input.bodies.len()).collect();
    let mut scanned = threads::share(workers, &all, |worker, index| worker.scan(job, input, &input.bodies[index]));
    sort_by_key(&mut scanned, |entry| entry.0);
    let mut references: Vec<_> = input.module.symbols.iter().map(|_| None).collect();
    for (body, (_, result)) in input.bodies.iter().zip(scanned) {
        references[body.symbol.index()] = Some(match result {
            // It is reported later, unless the function turns out not to be needed.
            Err(error) if error.kind() == ErrorKind::Unsupported => References::default(),
            result => result?,
        });
    }
    Ok(references)
}

/// Lets the callers go on even if the function fails or panics.
struct Publisher<'a>(&'a Program<'a>, Symbol);

impl Drop for Publisher<'_> {
    fn drop(&mut self) {
        self.0.publish(self.1, Callee::failed());
    }
}

/// Gives nothing for a function that is only inlined, or may turn out to be.
fn start(worker: &mut Worker, job: &Job, input: &Input, body: &Body, original: &References) -> Option<Compiled> {
    let (data, _publisher) = (&input.module[body.symbol], Publisher(&job.program, body.symbol));
    if let Err(error) = worker.read(job, input, body).and_then(|()| worker.optimize_as_callee(job)) {
        return data.is_defined().then(|| Compiled { product: Err(error), references: References::default() });
    }
    let is_kept = worker.publish(job);
    let waits = !data.is_defined() || is_kept && data.is_droppable && !job.plan.explained.includes(&data.name);
    job.program.release(body.symbol, original, References::of(&worker.func), waits);
    if waits {
        worker.end_history();
        return None;
    }
    Some(finish(worker, job))
}

fn resume(worker: &mut Worker, job: &Job, symbol: Symbol) -> Compiled {
    job.program.with_kept(symbol, |kept| worker.func.clone_from(kept)).expect("a function that waits is kept");
    finish(worker, job)
}

fn finish(worker: &mut Worker, job: &Job) -> Compiled {
    let optimized = worker.finish_optimizing(job);
    let references = References::of(&worker.func);
    let code = optimized.and_then(|()| worker.generate(job));
    Compiled { product: code.map(|code| Product::new(code, &worker.func)), references }
}
