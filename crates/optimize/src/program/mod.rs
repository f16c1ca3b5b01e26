//! What the optimiser knows of the module's other functions.
//!
//! Functions have a fixed order, with callees first. One may ask only about those before it, and waits for the answer,
//! so the code does not depend on the number of threads or on which finishes first.

mod liveness;
mod order;
mod references;

use std::sync::atomic::{AtomicU32, AtomicU64, Ordering};
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use gisel_mir::module::{FunctionAttributes, Linkage, SymbolKind, Variable};
use gisel_mir::{Anchor, Function, Inst, Module, Reg, Symbol};

use crate::calls::summary::Summary;
use crate::inline::{Body, Obstacle};
pub use liveness::Liveness;
pub use references::References;
use references::Use;

/// What a function's callers get to know of it.
pub struct Callee {
    pub(crate) summary: Option<Summary>,
    body: Mutex<Result<Arc<Body>, Obstacle>>,
}

impl Callee {
    pub(crate) fn new(summary: Option<Summary>, body: Result<Body, Obstacle>) -> Callee {
        Callee { summary, body: Mutex::new(body.map(Arc::new)) }
    }

    pub(crate) fn opaque(obstacle: Obstacle) -> Callee {
        Callee::new(None, Err(obstacle))
    }

    /// For one that could not be read or optimised.
    pub fn failed() -> Callee {
        Callee::opaque(Obstacle::Refused)
    }

    fn body(&self) -> std::sync::MutexGuard<'_, Result<Arc<Body>, Obstacle>> {
        self.body.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

#[derive(Default)]
struct Usage {
    calls: u32,
    last_caller: Option<Symbol>,
    /// Something else than a call or a plain load refers to it.
    is_exposed: bool,
    /// A call of it is `alwaysinline`.
    is_demanded: bool,
    /// Its place in the order.
    rank: Option<u32>,
    /// How often code refers to it that is compiled, or still may be; and one more until it is optimised itself.
    mentions: AtomicU32,
    /// What it refers to, while it waits to be compiled only if it is needed.
    waits_with: OnceLock<References>,
    /// The object may need it for another member of its comdat.
    is_grouped: bool,
}

pub struct Program<'a> {
    module: &'a Module,
    serial: u64,
    no_attributes: FunctionAttributes,
    /// By symbol. It is empty if the other functions have not been looked at.
    usage: Vec<Usage>,
    order: Vec<Symbol>,
    callees: Vec<OnceLock<Callee>>,
}

impl<'a> Program<'a> {
    /// For optimising each function by itself.
    pub fn without_bodies(module: &'a Module) -> Self {
        static NEXT_SERIAL: AtomicU64 = AtomicU64::new(1);
        let (serial, no_attributes) = (NEXT_SERIAL.fetch_add(1, Ordering::Relaxed), FunctionAttributes::default());
        Program { module, serial, no_attributes, usage: Vec::new(), order: Vec::new(), callees: Vec::new() }
    }

    /// `bodies` has what each function refers to, by symbol. Only those that `wanted` or the object need get a place.
    pub fn new(module: &'a Module, bodies: &[Option<References>], wanted: &[Symbol]) -> Self {
        let mut usage: Vec<Usage> = module.symbols.iter().map(|_| Usage::default()).collect();
        let (mut liveness, mut functions) = (Liveness::new(module), Vec::new());
        liveness.grouped().for_each(|symbol| usage[symbol.index()].is_grouped = true);
        wanted.iter().for_each(|&symbol| liveness.need(symbol));
        while let Some(symbol) = liveness.next() {
            let Some(references) = &bodies[symbol.index()] else { continue };
            functions.push(symbol);
            *usage[symbol.index()].mentions.get_mut() += 1;
            for &(target, kind) in &references.list {
                liveness.need(target);
                let is_alias = resolve(module, target) != target;
                let usage = &mut usage[target.index()];
                usage.calls += u32::from(kind.is_call());
                *usage.mentions.get_mut() += 1;
                usage.last_caller = Some(symbol);
                usage.is_exposed |= kind == Use::Other || is_alias || kind == Use::Load && module[target].is_function();
                usage.is_demanded |= kind == Use::DemandedCall;
            }
        }
        liveness.named_in_data().for_each(|symbol| usage[symbol.index()].is_exposed = true);
        let mut program = Program { usage, ..Program::without_bodies(module) };
        program.order = order::callees_first(&program, bodies, functions);
        program.order.iter().zip(0..).for_each(|(symbol, rank)| program.usage[symbol.index()].rank = Some(rank));
        program.callees.resize_with(program.order.len(), OnceLock::new);
        program
    }

    /// Functions must be started in this order.
    pub fn order(&self) -> &[Symbol] {
        &self.order
    }

    /// Each function of the order must get here, or its callers wait for ever. The first description counts.
    pub fn publish(&self, symbol: Symbol, callee: Callee) {
        if let Some(slot) = self.slot(symbol) {
            _ = slot.set(callee);
        }
    }

    fn slot(&self, symbol: Symbol) -> Option<&OnceLock<Callee>> {
        Some(&self.callees[self.usage.get(symbol.index())?.rank? as usize])
    }

    /// Calls `read` on the body that was kept for inlining, if there is one.
    pub fn with_kept<T>(&self, symbol: Symbol, read: impl FnOnce(&Function) -> T) -> Option<T> {
        let body = self.slot(symbol)?.get()?.body().clone().ok()?;
        Some(read(&body.func))
    }

    /// Notes that optimising `function` has changed what it refers to, and frees the bodies that nothing can inline or
    /// call any more. If it `waits`, it is compiled only if a reference to it is left.
    pub fn release(&self, function: Symbol, before: &References, after: References, waits: bool) {
        after.symbols().for_each(|symbol| _ = self.usage[symbol.index()].mentions.fetch_add(1, Ordering::AcqRel));
        if waits {
            _ = self.usage[function.index()].waits_with.set(after);
        }
        let mut lost: Vec<Symbol> = before.symbols().chain([function]).collect();
        while let Some(symbol) = lost.pop() {
            let usage = &self.usage[symbol.index()];
            if usage.mentions.fetch_sub(1, Ordering::AcqRel) == 1
                && !(usage.is_exposed || usage.is_grouped)
                && let Some(callee) = self.slot(symbol).and_then(OnceLock::get)
            {
                *callee.body() = Err(Obstacle::Undefined);
                lost.extend(usage.waits_with.get().into_iter().flat_map(References::symbols));
            }
        }
    }

    pub(crate) fn view(&self, function: Symbol) -> View<'_> {
        View { program: self, rank: self.usage.get(function.index()).and_then(|usage| usage.rank).unwrap_or(0) }
    }
}

/// The function behind an alias, unless either can be replaced.
fn resolve(module: &Module, symbol: Symbol) -> Symbol {
    match module.symbols.get(symbol.index()).map(|data| &data.kind) {
        Some(&SymbolKind::Alias { target, offset: 0, .. })
            if module[target].is_function() && !module.is_interposable(symbol) && !module.is_interposable(target) =>
        {
            target
        }
        _ => symbol,
    }
}

/// The program, as one function may see it.
#[derive(Clone, Copy)]
pub struct View<'a> {
    program: &'a Program<'a>,
    rank: u32,
}

impl<'a> View<'a> {
    pub fn module(self) -> &'a Module {
        self.program.module
    }

    /// Tells programs apart, for what is cached about their metadata.
    pub fn serial(self) -> u64 {
        self.program.serial
    }

    pub fn attributes(self, func: &Function) -> &'a FunctionAttributes {
        self.module().attributes.get(func.attributes.index()).unwrap_or(&self.program.no_attributes)
    }

    fn usage(self, symbol: Symbol) -> Option<&'a Usage> {
        self.program.usage.get(symbol.index())
    }

    pub fn callee_of(self, func: &Function, call: Inst) -> Option<Symbol> {
        let symbol = func.callee(call).filter(|symbol| symbol.index() < self.module().symbols.len())?;
        Some(resolve(self.module(), symbol))
    }

    pub fn callee(self, symbol: Symbol) -> Option<&'a Callee> {
        let rank = self.usage(symbol)?.rank.filter(|&rank| rank < self.rank)?;
        Some(self.program.callees[rank as usize].wait())
    }

    pub fn body(self, symbol: Symbol) -> Result<Arc<Body>, Obstacle> {
        match self.callee(symbol) {
            Some(callee) => callee.body().clone(),
            None if self.usage(symbol).is_some_and(|usage| usage.rank.is_some()) => Err(Obstacle::Recursive),
            None => Err(Obstacle::Undefined),
        }
    }

    pub fn is_called(self, symbol: Symbol) -> bool {
        self.usage(symbol).is_some_and(|usage| usage.calls > 0 || usage.is_exposed)
    }

    pub fn is_called_often(self, symbol: Symbol) -> bool {
        self.usage(symbol).is_some_and(|usage| usage.calls > 1)
    }

    /// Whether it is local, and all that refers to it is one call.
    pub fn is_called_once(self, symbol: Symbol) -> bool {
        let is_private = |data: &gisel_mir::module::SymbolData| data.linkage.is_local() && data.comdat.is_none();
        self.usage(symbol).is_some_and(|usage| usage.calls == 1 && !usage.is_exposed)
            && is_private(&self.module()[symbol])
    }

    pub fn only_caller(self, symbol: Symbol) -> Option<Symbol> {
        self.usage(symbol)?.last_caller.filter(|_| self.is_called_once(symbol))
    }

    pub fn is_demanded(self, symbol: Symbol) -> bool {
        self.usage(symbol).is_some_and(|usage| usage.is_demanded)
    }

    /// The contents of a variable that nothing writes.
    pub fn constant(self, symbol: Symbol) -> Option<&'a Variable> {
        let data = self.module().symbols.get(symbol.index())?;
        let SymbolKind::Variable(variable) = &data.kind else { return None };
        // Code that the compiler cannot see may find a variable by its name or its section.
        let is_only_read = || {
            let is_hidden = data.linkage.is_local() && data.section.is_none() && data.attributes.is_none();
            is_hidden && self.usage(symbol).is_some_and(|usage| !usage.is_exposed && usage.calls == 0)
        };
        let is_final = || !data.is_set_outside && data.thread_local.is_none() && !self.module().is_interposable(symbol);
        ((variable.is_constant || is_only_read()) && is_final()).then_some(variable)
    }

    pub fn is_never_null(self, func: &Function, pointer: Reg) -> bool {
        let is_inside = match func.address_of(pointer).filter(|_| func.ty(pointer) == gisel_mir::Type::PTR) {
            Some((Anchor::Slot(slot), offset)) => {
                u64::try_from(offset).is_ok_and(|offset| offset <= func.slots[slot.index()].size)
            }
            Some((Anchor::Symbol(symbol), offset)) => self.module().symbols.get(symbol.index()).is_some_and(|data| {
                let is_placed = data.linkage != Linkage::ExternalWeak
                    && !data.is_far
                    && !matches!(data.kind, SymbolKind::Alias { .. });
                is_placed && u64::try_from(offset).is_ok_and(|offset| offset <= data.size.unwrap_or(0))
            }),
            _ => false,
        };
        is_inside && !self.attributes(func).null_is_valid
    }
}
