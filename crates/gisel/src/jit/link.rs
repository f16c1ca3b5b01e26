//! Links the modules of one load to each other and to the host.
//!
//! A module that joins the load can change what a name means, so nothing is bound until all of them are there.

use std::borrow::Cow;
use std::collections::hash_map;
use std::ffi::{CString, c_char};
use std::mem::take;
use std::sync::Arc;

use gisel_mir::Symbol;
use gisel_mir::sort::sort_by_key;
use rustc_hash::FxHashMap;

use super::place::{self, Placed, Resident, Unlinked};
use super::symbols::find_in_process;
use super::thread_storage::{self, Descriptor};
use super::{Definition, Export, ExportKind, Group, Loaded, Owner, Strength, Symbols, start, thread_locals, weak};
use crate::{Compiler, Error, ErrorKind, Warning};

const HANDLE: &[u8] = b"__dso_handle";

/// Functions that keep a pointer to the caller's code, with no way to take it back.
const KEEPERS: [&[u8]; 6] =
    [b"atexit", b"on_exit", b"at_quick_exit", b"pthread_atfork", b"__cxa_thread_atexit", b"__cxa_thread_atexit_impl"];

pub struct Linker<'a> {
    compiler: &'a mut Compiler,
    symbols: &'a Symbols,
    group: Group,
    /// For each of the group's modules.
    unlinked: Vec<Unlinked>,
    /// The IR of each.
    sources: Vec<Cow<'a, [u8]>>,
    /// The modules with a weak definition that a later module has replaced. They are compiled again without it.
    outdated: Vec<usize>,
    /// The modules for whose names the resolver has yet to be asked.
    unasked: Vec<usize>,
    /// What the resolver has said.
    answers: FxHashMap<Box<[u8]>, Option<Found>>,
    /// The index of each of the group's callees, by its identity.
    callees: FxHashMap<usize, usize>,
    /// Those of the modules before the last.
    warnings: Vec<(Option<Symbol>, Warning)>,
    uses_handle: bool,
    must_stay: bool,
}

#[derive(Clone, Copy)]
enum Found {
    Address(usize),
    /// The address of its descriptor.
    ThreadLocal(usize),
}

impl From<Export> for Found {
    fn from(Export { address, kind, .. }: Export) -> Found {
        if kind == ExportKind::ThreadLocal { Found::ThreadLocal(address) } else { Found::Address(address) }
    }
}

fn failure(before: &str, name: &[u8], after: &str) -> Error {
    Error::new(ErrorKind::Link, format!("{before}'{}'{after}", String::from_utf8_lossy(name).escape_debug()))
}

impl<'a> Linker<'a> {
    pub fn new(compiler: &'a mut Compiler, symbols: &'a Symbols) -> Linker<'a> {
        compiler.report.warnings.clear();
        Linker {
            compiler,
            symbols,
            group: Group::default(),
            unlinked: Vec::new(),
            sources: Vec::new(),
            outdated: Vec::new(),
            unasked: Vec::new(),
            answers: FxHashMap::default(),
            callees: FxHashMap::default(),
            warnings: Vec::new(),
            uses_handle: false,
            must_stay: false,
        }
    }

    /// Compiles a module into the group. The definition of `wanted` stays even if the module itself does not need it.
    pub fn add(&mut self, ir: Cow<'a, [u8]>, wanted: Option<&[u8]>) -> Result<(), Error> {
        let (resident, unlinked) = self.compile(self.sources.len(), &ir, wanted)?;
        self.group.modules.push(resident);
        self.unlinked.push(unlinked);
        self.sources.push(ir);
        Ok(())
    }

    /// Compiles the group's module with this index, for the first time or again, and enters its exports.
    fn compile(&mut self, index: usize, ir: &[u8], wanted: Option<&[u8]>) -> Result<(Resident, Unlinked), Error> {
        self.warnings.append(&mut self.compiler.report.warnings);
        let mut input = self.compiler.read(ir)?;
        let (owner, is_again) = (Owner::Module(index), index < self.sources.len());
        for data in &mut input.module.symbols {
            // Other modules may have given up their own definitions for those that this one has exported.
            let is_exported = is_again && self.group.exports.get(&data.name).is_some_and(|known| known.owner == owner);
            if is_exported || Some(&*data.name) == wanted {
                data.is_droppable = false;
            }
        }
        weak::give_way(&mut input, |name, strength| match self.group.exports.get(name) {
            Some(known) => known.owner != owner && known.strength >= strength,
            None => {
                self.find_in_added(name).inspect(|&added| _ = self.group.exports.insert(name.into(), added)).is_some()
            }
        });
        let Placed { resident, unlinked, exports } = place::place(self.compiler, input, owner)?;
        for (name, export) in exports {
            self.export(name, export)?;
        }
        if self.symbols.resolver.is_some() {
            self.unasked.push(index);
        }
        Ok((resident, unlinked))
    }

    fn export(&mut self, name: Box<[u8]>, export: Export) -> Result<(), Error> {
        match self.group.exports.entry(name) {
            hash_map::Entry::Vacant(entry) => _ = entry.insert(export),
            hash_map::Entry::Occupied(mut entry) => {
                let known = *entry.get();
                if known.owner == export.owner {
                    entry.insert(export);
                } else if export.strength > known.strength {
                    entry.insert(export);
                    if let Owner::Module(index) = known.owner {
                        self.outdated.push(index);
                    }
                } else if export.strength == Strength::Strong {
                    return Err(failure("two modules define ", entry.key(), ""));
                }
            }
        }
        Ok(())
    }

    /// # Safety
    /// The constructors and ifunc resolvers must be safe to run. `arguments` ends in a null pointer.
    pub unsafe fn finish(mut self, arguments: &[*const c_char]) -> Result<Loaded, Error> {
        let given = self.unlinked.len();
        while !self.outdated.is_empty() || !self.unasked.is_empty() {
            self.replace_outdated()?;
            for index in take(&mut self.unasked) {
                self.ask_for_imports(index)?;
            }
        }
        let unlinked = take(&mut self.unlinked);
        let uses = unlinked.iter().enumerate().map(|(index, module)| self.bind(index, module));
        let order = start::order(&uses.collect::<Result<Vec<_>, _>>()?, given);
        self.compiler.report.warnings.splice(0..0, self.warnings);
        let mut group = self.group;
        for (module, unlinked) in group.modules.iter_mut().zip(&unlinked) {
            module.memory.make_executable(unlinked.code.clone())?;
        }
        for &index in &order {
            // SAFETY: passed on to the caller.
            unsafe { start::seal(&mut group.modules[index], &unlinked[index])? };
        }
        group.has_destructors = self.uses_handle || unlinked.iter().any(|module| !module.destructors.is_empty());
        for index in order {
            // SAFETY: passed on to the caller.
            unsafe { start::run_constructors(&group.modules[index], &unlinked[index], group.handle(), arguments) };
        }
        let loaded = Loaded(Arc::new(group));
        if self.must_stay {
            std::mem::forget(loaded.clone());
        }
        Ok(loaded)
    }

    fn replace_outdated(&mut self) -> Result<(), Error> {
        for index in each_once(take(&mut self.outdated)) {
            let ir = self.sources[index].clone();
            (self.group.modules[index], self.unlinked[index]) = self.compile(index, &ir, None)?;
            // The first compilation gave them too.
            self.compiler.report.warnings.clear();
        }
        Ok(())
    }

    fn ask_for_imports(&mut self, index: usize) -> Result<(), Error> {
        let module = &self.unlinked[index];
        let ordinary =
            module.imports.names().filter(|&name| name != HANDLE && name != thread_locals::ACCESSOR.as_bytes());
        let thread_locals = module.thread_local_imports.iter().map(|import| &*import.name);
        let names: Vec<Box<[u8]>> = ordinary.chain(thread_locals).map(Box::from).collect();
        names.into_iter().try_for_each(|name| self.ask(name))
    }

    fn ask(&mut self, name: Box<[u8]>) -> Result<(), Error> {
        let is_settled =
            self.group.exports.contains_key(&name) || self.symbols.has(&name) || self.answers.contains_key(&name);
        let (false, Some(resolver)) = (is_settled, &self.symbols.resolver) else { return Ok(()) };
        let lacking = || failure("the module that the resolver gave for ", &name, " does not define it");
        let answer = match resolver.0(&name) {
            None => None,
            Some(Definition::Address(address)) => Some(Found::Address(address as usize)),
            Some(Definition::Loaded(callee)) => Some(self.find_in(&callee, &name).ok_or_else(lacking)?.into()),
            Some(Definition::Ir(ir)) => {
                let place = |error: Error| error.in_module(failure("the module for ", &name, ""));
                self.add(ir.into(), Some(&name)).map_err(place)?;
                return if self.group.exports.contains_key(&name) { Ok(()) } else { Err(lacking()) };
            }
        };
        self.answers.insert(name, answer);
        Ok(())
    }

    /// Gives the group's modules that this one refers to.
    fn bind(&mut self, index: usize, unlinked: &Unlinked) -> Result<Vec<usize>, Error> {
        let mut uses = Vec::new();
        let addresses = unlinked.imports.names().map(|name| self.address_of(name, &mut uses));
        let addresses = addresses.collect::<Result<Vec<_>, _>>()?;
        for import in &unlinked.thread_local_imports {
            let is_in_process = || CString::new(&*import.name).is_ok_and(|name| find_in_process(&name).is_some());
            match self.find_in_modules(&import.name, &mut uses) {
                // SAFETY: both are descriptors, and this module's memory is still writable.
                Some(Found::ThreadLocal(original)) => unsafe {
                    let own = self.group.modules[index].memory.at(import.descriptor);
                    own.cast::<Descriptor>().write((original as *const Descriptor).read());
                },
                _ if import.is_weak || is_in_process() => {}
                _ => return Err(failure("undefined thread-local symbol ", &import.name, "")),
            }
        }
        let (memory, mut addresses) = (&mut self.group.modules[index].memory, addresses.into_iter());
        let (base, lookup) = (memory.at(0) as u64, |_: &[u8]| addresses.next()?.map(|address| address as u64));
        unlinked.imports.bind(memory.bytes(), base, lookup).map_err(place::link_error)?;
        Ok(each_once(uses))
    }

    fn address_of(&mut self, name: &[u8], uses: &mut Vec<usize>) -> Result<Option<usize>, Error> {
        self.must_stay |= KEEPERS.contains(&name);
        if name == HANDLE {
            self.uses_handle = true;
            return Ok(Some(self.group.handle() as usize));
        }
        if name == thread_locals::ACCESSOR.as_bytes() {
            return Ok(Some(thread_storage::address as *const () as usize));
        }
        match self.find_in_modules(name, uses) {
            Some(Found::Address(address)) => Ok(Some(address)),
            Some(Found::ThreadLocal(_)) => Err(failure("", name, " is thread-local, and is used as if it were not")),
            None => Ok(self.symbols.find_in_libraries(name)),
        }
    }

    /// Looks everywhere but in libraries. If one of the group's modules has the name, it is added to `uses`.
    fn find_in_modules(&mut self, name: &[u8], uses: &mut Vec<usize>) -> Option<Found> {
        if let Some(&export) = self.group.exports.get(name) {
            if let Owner::Module(index) = export.owner {
                uses.push(index);
            }
            return Some(export.into());
        }
        (self.symbols.defined.get(name).copied().map(Found::Address))
            .or_else(|| self.find_in_added(name).map(Found::from))
            .or_else(|| *self.answers.get(name)?)
    }

    fn find_in_added(&mut self, name: &[u8]) -> Option<Export> {
        self.find_in(self.symbols.module_with(name)?, name)
    }

    /// The load that has the definition becomes a callee. That is not `module` if its own definition gave way.
    fn find_in(&mut self, module: &Loaded, name: &[u8]) -> Option<Export> {
        let export = *module.0.exports.get(name)?;
        let callee = match export.owner {
            Owner::Module(_) => module,
            Owner::Callee(index) => &module.0.callees[index],
        };
        let index = *self.callees.entry(callee.identity()).or_insert_with(|| {
            self.group.callees.push(callee.clone());
            self.group.callees.len() - 1
        });
        Some(Export { strength: Strength::Loaded, owner: Owner::Callee(index), ..export })
    }
}

fn each_once(mut indices: Vec<usize>) -> Vec<usize> {
    sort_by_key(&mut indices, |&index| index);
    indices.dedup();
    indices
}
