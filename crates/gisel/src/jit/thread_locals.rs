//! Thread-local variables in loaded code.
//!
//! Only the system's loader can add to the threads' own storage. So each variable's symbol becomes a [`Descriptor`],
//! and code gets the address of its thread's copy from a call.

use std::alloc::{self, Layout};
use std::cell::Cell;
use std::ffi::{CStr, CString, c_void};
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering};

use gisel_mir::module::{DataReference, DataTarget, Linkage, SymbolData, SymbolKind, Variable};
use gisel_mir::op::*;
use gisel_mir::{Align, Builder, Function, Inst, Module, Operand, Symbol, unsupported};

use super::symbols::find_in_process;
use crate::{Error, ErrorKind};

pub const ACCESSOR: &str = "__gisel_thread_local";

#[repr(C)]
pub struct Descriptor {
    /// The variable's first value, or the name of one that the host defines.
    source: *const u8,
    /// Its place among each thread's copies. No other variable in the process has it.
    index: usize,
    size: usize,
    /// Zero for one of the host's.
    align: usize,
}

/// Replaces each address of a thread-local variable by a call.
pub fn call_accessor(func: &mut Function) {
    for inst in (0..func.inst_count()).map(Inst::new) {
        if !func.is_erased(inst)
            && func.opcode(inst) == G_TLS_ADDRESS
            && let Operand::Address { anchor, offset, .. } = func.operand(inst, 1)
        {
            let (result, descriptor) = (func.reg(inst, 0), func.const_address(anchor, 0));
            let mut b = Builder::before(func, inst);
            let copy = b.func.new_reg(b.ty(result));
            b.call_library(ACCESSOR, &[copy], &[descriptor]);
            let address = b.offset(copy, offset.into());
            func.rewrite(inst, COPY, 1, &[result.into(), address.into()]);
        }
    }
}

/// Turns each thread-local symbol into a descriptor, once the functions are compiled.
pub fn describe(module: &mut Module) -> Result<(), Error> {
    static NEXT_INDEX: AtomicUsize = AtomicUsize::new(0);
    for symbol in 0..module.symbols.len() {
        let source = Symbol::new(module.symbols.len());
        let data = &mut module.symbols[symbol];
        if data.thread_local.take().is_none() {
            continue;
        }
        let (contents, align) = match std::mem::take(&mut data.kind) {
            SymbolKind::Variable(variable) => (*variable, data.align.unwrap_or(Align::of(16)).bytes()),
            SymbolKind::ExternalVariable => (host_name(data)?, 0),
            alias @ SymbolKind::Alias { offset: 0, .. } => {
                (data.kind, data.linkage) = (alias, Linkage::Internal);
                continue;
            }
            _ => return Err(Error::unsupported(unsupported!("the thread-local alias '{}'", data.display_name()))),
        };
        let words = [0, NEXT_INDEX.fetch_add(1, Ordering::Relaxed) as u64, contents.size, align];
        let descriptor = Variable {
            size: size_of::<Descriptor>() as u64,
            is_constant: true,
            string_width: None,
            bytes: words.into_iter().flat_map(u64::to_le_bytes).collect(),
            references: vec![DataReference {
                allows_stub: false,
                offset: 0,
                size: 8,
                target: DataTarget::Symbol(source),
                base: None,
                addend: 0,
            }],
        };
        let internal = |name, variable| SymbolData {
            name,
            kind: SymbolKind::Variable(Box::new(variable)),
            linkage: Linkage::Internal,
            dso_local: true,
            align: Some(Align::of(8)),
            ..SymbolData::default()
        };
        let source_name = [&data.name[..], b".initial"].concat().into();
        *data = internal(std::mem::take(&mut data.name), descriptor);
        module.symbols.push(internal(source_name, contents));
    }
    Ok(())
}

fn host_name(data: &SymbolData) -> Result<Variable, Error> {
    let is_there = |name: &CString| data.linkage == Linkage::ExternalWeak || find_in_process(name).is_some();
    let undefined = || format!("undefined thread-local symbol '{}'", data.display_name().escape_debug());
    let name =
        CString::new(&*data.name).ok().filter(is_there).ok_or_else(|| Error::new(ErrorKind::Link, undefined()))?;
    let bytes = name.into_bytes_with_nul();
    Ok(Variable { size: bytes.len() as u64, is_constant: true, bytes, ..Variable::default() })
}

/// One thread's variables.
#[derive(Default)]
struct Copies {
    addresses: Vec<*mut u8>,
    owned: Vec<(*mut u8, Layout)>,
    /// The thread has begun to end.
    is_ending: bool,
}

thread_local! {
    static COPIES: Cell<*mut Copies> = const { Cell::new(std::ptr::null_mut()) };
}

/// The address of this thread's copy of a variable.
pub extern "C" fn address(descriptor: &Descriptor) -> *mut u8 {
    // SAFETY: only this thread has the pointer, and no other reference made from it is alive.
    let known = unsafe { COPIES.get().as_ref() }.and_then(|copies| copies.addresses.get(descriptor.index).copied());
    known.filter(|address| !address.is_null()).unwrap_or_else(|| first_use(descriptor))
}

#[cold]
fn first_use(descriptor: &Descriptor) -> *mut u8 {
    if COPIES.get().is_null() {
        COPIES.set(Box::into_raw(Box::default()));
        free_when_thread_ends();
    }
    // SAFETY: as in `address`. `describe` made `source` hold either a name or `size` bytes.
    unsafe {
        let copies = &mut *COPIES.get();
        let address = match Layout::from_size_align(descriptor.size.max(1), descriptor.align) {
            Err(_) => find_in_process(CStr::from_ptr(descriptor.source.cast())).unwrap_or(0) as *mut u8,
            Ok(layout) => {
                let copy = alloc::alloc(layout);
                if copy.is_null() {
                    alloc::handle_alloc_error(layout);
                }
                copy.copy_from_nonoverlapping(descriptor.source, descriptor.size);
                copies.owned.push((copy, layout));
                copy
            }
        };
        copies.addresses.resize(copies.addresses.len().max(descriptor.index + 1), std::ptr::null_mut());
        copies.addresses[descriptor.index] = address;
        address
    }
}

fn free_when_thread_ends() {
    static KEY: OnceLock<Option<libc::pthread_key_t>> = OnceLock::new();
    let create = || {
        let mut key = 0;
        // SAFETY: `release` takes what is stored under the key.
        (unsafe { libc::pthread_key_create(&mut key, Some(release)) } == 0).then_some(key)
    };
    if let Some(key) = *KEY.get_or_init(create) {
        // SAFETY: the key exists.
        unsafe { libc::pthread_setspecific(key, COPIES.get().cast()) };
    }
}

/// It waits one round of destructors, because those of the loaded code may still use the variables.
unsafe extern "C" fn release(copies: *mut c_void) {
    // SAFETY: `first_use` made the box and each copy, and nothing refers to them once `COPIES` is null.
    unsafe {
        let copies = copies.cast::<Copies>();
        if !std::mem::replace(&mut (*copies).is_ending, true) {
            return free_when_thread_ends();
        }
        COPIES.set(std::ptr::null_mut());
        Box::from_raw(copies).owned.into_iter().for_each(|(copy, layout)| alloc::dealloc(copy, layout));
    }
}
