//! Compiles one module and writes it to memory, all but the addresses of what it does not define.

use std::ops::Range;

use gisel_codegen::inline_asm;
use gisel_emit::{Image, Imports, LinkError, Object, SectionOptions};
use gisel_mir::module::Linkage;
use gisel_mir::{Module, Symbol};
use gisel_reader::Input;
use rustc_hash::FxHashSet;

#[cfg(feature = "debugger")]
use super::debugger;
use super::memory::{self, Memory};
use super::thread_locals::{self, Described};
use super::thread_storage::Storage;
use super::{Export, ExportKind, Owner, Strength, perf};
use crate::compiler::{Output, code_of};
use crate::{Compiler, Error, ErrorKind};

unsafe extern "C" {
    fn __register_frame(tables: *const u8);
    fn __deregister_frame(tables: *const u8);
}

/// What a module keeps while it is loaded. The memory goes last.
#[derive(Debug)]
pub struct Resident {
    #[cfg(feature = "debugger")]
    _shown: Option<debugger::Registration>,
    /// They are there once they are registered.
    unwind_tables: Option<usize>,
    _storage: Storage,
    pub memory: Memory,
}

impl Resident {
    /// # Safety
    /// There must be linked unwind tables at the offset.
    pub unsafe fn register_unwind_tables(&mut self, offset: usize) {
        self.unwind_tables = Some(offset);
        // SAFETY: passed on to the caller.
        unsafe { __register_frame(self.memory.at(offset)) };
    }
}

impl Drop for Resident {
    fn drop(&mut self) {
        // SAFETY: this undoes the registration, while the memory is still there.
        self.unwind_tables.inspect(|&tables| unsafe { __deregister_frame(self.memory.at(tables)) });
    }
}

/// What linking still needs of a module. Offsets count from the start of its memory.
pub struct Unlinked {
    pub imports: Imports,
    pub thread_local_imports: Vec<ThreadLocalImport>,
    pub code: Range<usize>,
    pub constants: Range<usize>,
    /// Each resolver, and the slot for its result.
    pub ifuncs: Vec<(usize, usize)>,
    pub unwind_tables: Option<usize>,
    pub constructors: Vec<usize>,
    pub destructors: Vec<usize>,
}

pub struct ThreadLocalImport {
    pub name: Box<[u8]>,
    pub descriptor: usize,
    pub is_weak: bool,
}

pub struct Placed {
    pub resident: Resident,
    pub unlinked: Unlinked,
    pub exports: Vec<(Box<[u8]>, Export)>,
}

pub fn place(compiler: &mut Compiler, mut input: Input, owner: Owner) -> Result<Placed, Error> {
    let triple = compiler.triple_for(&input.module)?;
    let (target, relocator) = (triple.target, triple.host_relocator()?);
    reach_any_distance(&mut input.module);
    let commons = allocate_commons(&mut input.module);
    let mut functions = code_of(compiler.compile_bodies(&mut input, triple, Output::Memory)?);
    let (module, mut storage) = (&mut input.module, Storage::default());
    inline_asm::link(target, module, &mut functions, &[], false).map_err(Error::unsupported)?;
    let described = thread_locals::describe(module, &mut storage)?;

    let sections = SectionOptions { position_independent: true, ..SectionOptions::default() };
    let object = Object::new(module, &functions, target.format(), sections).map_err(Error::unsupported)?;
    #[cfg(feature = "debugger")]
    let object = debugger::with_debug_info(object);
    let image = Image::new(&object, relocator, memory::page_size()).map_err(Error::unsupported)?;
    let mut memory = Memory::new(image.size, image.align)?;
    let base = memory.at(0) as usize;
    let unlinked = Unlinked {
        imports: image.write(memory.bytes(), base as u64).map_err(link_error)?,
        thread_local_imports: thread_local_imports(module, &image, &described),
        code: image.code.clone(),
        constants: image.constants.clone(),
        ifuncs: image.ifuncs().collect(),
        unwind_tables: image.unwind_tables(),
        constructors: image.constructors(),
        destructors: image.destructors(),
    };
    perf::name_functions(module, &image, base);
    let resident = Resident {
        #[cfg(feature = "debugger")]
        _shown: debugger::show(module, &image, base)?,
        unwind_tables: None,
        _storage: storage,
        memory,
    };
    Ok(Placed { resident, unlinked, exports: exports(module, &image, base, &described, &commons, owner) })
}

/// Makes the module's code reach the host's symbols at any distance.
fn reach_any_distance(module: &mut Module) {
    for data in &mut module.symbols {
        // A thread-local symbol will be a descriptor in the module.
        data.dso_local = data.is_defined() || data.thread_local.is_some();
    }
}

/// Makes a weak definition of each common variable, so that it gets room in the image. Gives those symbols.
fn allocate_commons(module: &mut Module) -> FxHashSet<Symbol> {
    let mut commons = FxHashSet::default();
    for (index, data) in module.symbols.iter_mut().enumerate() {
        if data.linkage == Linkage::Common {
            data.linkage = Linkage::Weak;
            commons.insert(Symbol::new(index));
        }
    }
    commons
}

/// `commons` are the symbols that had that linkage in the input.
fn exports(
    module: &Module,
    image: &Image,
    base: usize,
    described: &[Described],
    commons: &FxHashSet<Symbol>,
    owner: Owner,
) -> Vec<(Box<[u8]>, Export)> {
    let ordinary = module.symbols().map(|(symbol, data)| (symbol, data.linkage, false));
    let thread_locals = described.iter().filter(|variable| variable.is_defined);
    let thread_locals = thread_locals.map(|variable| (variable.symbol, variable.linkage, true));
    let export = |(symbol, linkage, is_thread_local): (Symbol, Linkage, bool)| {
        let (extent, is_code) = image.extent_of(symbol)?;
        let kind = match (is_thread_local, is_code) {
            (true, _) => ExportKind::ThreadLocal,
            (false, true) => ExportKind::Function,
            (false, false) => ExportKind::Variable,
        };
        let linkage = if commons.contains(&symbol) { Linkage::Common } else { linkage };
        let (address, strength) = (base.wrapping_add(extent.start), Strength::of(linkage, extent.len() as u64));
        Some((module[symbol].name.clone(), Export { address, size: extent.len(), kind, strength, owner }))
    };
    ordinary.chain(thread_locals).filter(|(_, linkage, _)| !linkage.is_local()).filter_map(export).collect()
}

fn thread_local_imports(module: &Module, image: &Image, described: &[Described]) -> Vec<ThreadLocalImport> {
    let import = |variable: &Described| {
        Some(ThreadLocalImport {
            name: module[variable.symbol].name.clone(),
            descriptor: image.offset_of(variable.symbol)?,
            is_weak: variable.linkage == Linkage::ExternalWeak,
        })
    };
    described.iter().filter(|variable| !variable.is_defined).filter_map(import).collect()
}

pub fn link_error(error: LinkError) -> Error {
    let message = match error {
        LinkError::Undefined(name) => format!("undefined symbol '{}'", name.escape_debug()),
        LinkError::OutOfReach(name) => format!("'{}' is too far away for a reference to it", name.escape_debug()),
    };
    Error::new(ErrorKind::Link, message)
}
