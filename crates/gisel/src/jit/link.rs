//! Links the modules of one load to each other and to the host, and starts them.

use std::collections::HashMap;
use std::ffi::{CString, c_char, c_int, c_void};
use std::sync::Arc;

use gisel_mir::Symbol;

use super::place::{self, Placed, Unlinked};
use super::symbols::find_in_process;
use super::thread_storage::{self, Descriptor};
use super::{Definition, Entry, Export, ExportKind, Group, Loaded, Symbols, call, thread_locals};
use crate::{Compiler, Error, ErrorKind, Warning};

unsafe extern "C" {
    fn __cxa_atexit(function: *const c_void, argument: *const c_void, handle: *const u8) -> c_int;
}

/// Functions that keep a pointer to the caller's code, with no way to take it back.
const KEEPERS: [&[u8]; 6] =
    [b"atexit", b"on_exit", b"at_quick_exit", b"pthread_atfork", b"__cxa_thread_atexit", b"__cxa_thread_atexit_impl"];

pub struct Linker<'a> {
    compiler: &'a mut Compiler,
    symbols: &'a Symbols,
    group: Group,
    /// For each of the group's modules.
    unlinked: Vec<Unlinked>,
    /// What the resolver has said.
    answers: HashMap<Box<[u8]>, Option<Found>>,
    /// The group's callees, by where each is.
    callees: HashMap<*const Group, Loaded>,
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
            answers: HashMap::new(),
            callees: HashMap::new(),
            warnings: Vec::new(),
            uses_handle: false,
            must_stay: false,
        }
    }

    /// Compiles a module into the group. The definition of `wanted` stays even if the module itself does not need it.
    pub fn add(&mut self, ir: &[u8], wanted: Option<&[u8]>) -> Result<(), Error> {
        self.warnings.append(&mut self.compiler.report.warnings);
        let mut input = self.compiler.read(ir)?;
        if let Some(data) = input.module.symbols.iter_mut().find(|data| Some(&*data.name) == wanted) {
            data.is_droppable = false;
        }
        let mut earlier = Vec::new();
        place::yield_weak_definitions(&mut input, |name| {
            let export = self.group.exports.get(name).copied().or_else(|| self.find_in_added(name));
            earlier.extend(export.map(|export| (Box::from(name), export)));
            export.is_some()
        });
        let Placed { resident, unlinked, exports } = place::place(self.compiler, input)?;
        self.group.modules.push(resident);
        self.unlinked.push(unlinked);
        let earlier: HashMap<Box<[u8]>, Export> = earlier.into_iter().collect();
        for (name, export) in exports {
            if !earlier.contains_key(&name) && self.group.exports.contains_key(&name) {
                return Err(failure("two modules define ", &name, ""));
            }
            self.group.exports.insert(name, export);
        }
        self.group.exports.extend(earlier);
        Ok(())
    }

    /// # Safety
    /// The constructors and ifunc resolvers must be safe to run. `arguments` ends in a null pointer.
    pub unsafe fn finish(mut self, arguments: &[*const c_char]) -> Result<Loaded, Error> {
        let (given, mut next) = (self.unlinked.len(), 0);
        // The resolver may add modules as this goes on.
        while next < self.unlinked.len() {
            self.bind(next)?;
            next += 1;
        }
        self.compiler.report.warnings.splice(0..0, self.warnings);
        let mut group = self.group;
        group.callees.extend(self.callees.into_values());
        for (module, unlinked) in group.modules.iter_mut().zip(&self.unlinked) {
            module.memory.make_executable(unlinked.code.clone())?;
        }
        // A module that the resolver gave is a callee of an earlier one, and starts before it.
        let order = (given..next).rev().chain(0..given);
        for (index, unlinked) in order.clone().map(|index| (index, &self.unlinked[index])) {
            // SAFETY: passed on to the caller.
            unsafe { seal(&mut group.modules[index], unlinked)? };
        }
        group.has_destructors = self.uses_handle || self.unlinked.iter().any(|module| !module.destructors.is_empty());
        for index in order {
            // SAFETY: passed on to the caller.
            unsafe { start(&group.modules[index], &self.unlinked[index], group.handle(), arguments) };
        }
        let loaded = Loaded(Arc::new(group));
        if self.must_stay {
            std::mem::forget(loaded.clone());
        }
        Ok(loaded)
    }

    fn bind(&mut self, index: usize) -> Result<(), Error> {
        let names: Vec<Box<[u8]>> = self.unlinked[index].imports.names().map(Box::from).collect();
        let addresses = names.iter().map(|name| self.address_of(name)).collect::<Result<Vec<_>, _>>()?;
        for import in std::mem::take(&mut self.unlinked[index].thread_local_imports) {
            let is_in_process = || CString::new(&*import.name).is_ok_and(|name| find_in_process(&name).is_some());
            match self.find_in_modules(&import.name)? {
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
        self.unlinked[index].imports.bind(memory.bytes(), base, lookup).map_err(place::link_error)
    }

    fn address_of(&mut self, name: &[u8]) -> Result<Option<usize>, Error> {
        self.must_stay |= KEEPERS.contains(&name);
        if name == b"__dso_handle" {
            self.uses_handle = true;
            return Ok(Some(self.group.handle() as usize));
        }
        if name == thread_locals::ACCESSOR.as_bytes() {
            return Ok(Some(thread_storage::address as *const () as usize));
        }
        match self.find_in_modules(name)? {
            Some(Found::Address(address)) => Ok(Some(address)),
            Some(Found::ThreadLocal(_)) => Err(failure("", name, " is thread-local, and is used as if it were not")),
            None => Ok(self.symbols.find_in_libraries(name)),
        }
    }

    /// Looks everywhere but in libraries.
    fn find_in_modules(&mut self, name: &[u8]) -> Result<Option<Found>, Error> {
        let known = (self.group.exports.get(name).map(|&export| export.into()))
            .or_else(|| self.symbols.defined.get(name).copied().map(Found::Address))
            .or_else(|| self.find_in_added(name).map(Found::from));
        let (None, Some(resolver)) = (known, &self.symbols.resolver) else { return Ok(known) };
        if let Some(&answer) = self.answers.get(name) {
            return Ok(answer);
        }
        let lacking = || failure("the module that the resolver gave for ", name, " does not define it");
        let answer = match resolver.0(name) {
            None => None,
            Some(Definition::Address(address)) => Some(Found::Address(address as usize)),
            Some(Definition::Loaded(callee)) => Some(self.find_in(&callee, name).ok_or_else(lacking)?.into()),
            Some(Definition::Ir(ir)) => {
                self.add(&ir, Some(name)).map_err(|error| error.in_module(failure("the module for ", name, "")))?;
                Some((*self.group.exports.get(name).ok_or_else(lacking)?).into())
            }
        };
        self.answers.insert(name.into(), answer);
        Ok(answer)
    }

    fn find_in_added(&mut self, name: &[u8]) -> Option<Export> {
        self.find_in(self.symbols.modules.get(name)?, name)
    }

    fn find_in(&mut self, callee: &Loaded, name: &[u8]) -> Option<Export> {
        let export = *callee.0.exports.get(name)?;
        self.callees.entry(Arc::as_ptr(&callee.0)).or_insert_with(|| callee.clone());
        Some(export)
    }
}

/// Fills in the last addresses, protects the constants, and lets exceptions through the code.
///
/// # Safety
/// The module must be bound and executable, and its ifunc resolvers safe to run.
unsafe fn seal(module: &mut place::Resident, unlinked: &Unlinked) -> Result<(), Error> {
    for &(resolver, slot) in &unlinked.ifuncs {
        // SAFETY: the resolver's code is in place, and the slot is an aligned word that is still writable.
        unsafe {
            let resolver: extern "C" fn(u64) -> usize = std::mem::transmute(module.memory.at(resolver));
            module.memory.at(slot).cast::<usize>().write(resolver(libc::getauxval(libc::AT_HWCAP)));
        }
    }
    module.memory.make_read_only(unlinked.constants.clone())?;
    // SAFETY: the tables are linked.
    unlinked.unwind_tables.inspect(|&tables| unsafe { module.register_unwind_tables(tables) });
    Ok(())
}

/// Registers the destructors and runs the constructors, which get `arguments` as `main` would.
///
/// # Safety
/// The module must be sealed, and those functions safe to run. `arguments` ends in a null pointer.
unsafe fn start(module: &place::Resident, unlinked: &Unlinked, handle: *const u8, arguments: &[*const c_char]) {
    // SAFETY: the arrays are linked, and the caller vouches for the functions in them.
    unsafe {
        let pointer = |&offset: &usize| module.memory.at(offset).cast::<*const c_void>().read_unaligned();
        for destructor in unlinked.destructors.iter().map(pointer) {
            __cxa_atexit(destructor, std::ptr::null(), handle);
        }
        for constructor in unlinked.constructors.iter().map(pointer) {
            call(std::mem::transmute::<*const c_void, Entry>(constructor), arguments);
        }
    }
}
