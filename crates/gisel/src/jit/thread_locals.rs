//! Thread-local variables in loaded code.
//!
//! Only the system's loader can add to the threads' own storage. So each variable's symbol becomes a [`Descriptor`],
//! and code gets the address of its thread's copy from a call.

use std::ffi::CString;

use gisel_mir::module::{DataReference, DataTarget, Linkage, SymbolData, SymbolKind, Variable};
use gisel_mir::op::*;
use gisel_mir::{Align, Builder, Function, Inst, Module, Operand, Symbol, unsupported};

use super::thread_storage::{Descriptor, Storage};
use crate::Error;

pub const ACCESSOR: &str = "__gisel_thread_local";

/// A thread-local symbol that has become a descriptor.
pub struct Described {
    pub symbol: Symbol,
    /// As it was in the input.
    pub linkage: Linkage,
    pub is_defined: bool,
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
pub fn describe(module: &mut Module, storage: &mut Storage) -> Result<Vec<Described>, Error> {
    // A debugger would show the descriptor as the variable's value.
    module.debug.globals.retain(|(symbol, _)| module.symbols[symbol.index()].thread_local.is_none());
    let mut described = Vec::new();
    for symbol in 0..module.symbols.len() {
        let source = Symbol::new(module.symbols.len());
        let data = &mut module.symbols[symbol];
        if data.thread_local.take().is_none() || matches!(data.kind, SymbolKind::Reserved) {
            continue;
        }
        described.push(Described { symbol: Symbol::new(symbol), linkage: data.linkage, is_defined: data.is_defined() });
        let (contents, align) = match std::mem::take(&mut data.kind) {
            SymbolKind::Variable(variable) => (*variable, data.align.unwrap_or(Align::of(16)).bytes()),
            SymbolKind::ExternalVariable => (host_name(data), 0),
            alias @ SymbolKind::Alias { offset: 0, .. } => {
                (data.kind, data.linkage) = (alias, Linkage::Internal);
                continue;
            }
            _ => return Err(Error::unsupported(unsupported!("the thread-local alias '{}'", data.display_name()))),
        };
        let words = [0, storage.new_index() as u64, contents.size, align];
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
    Ok(described)
}

/// Unless another loaded module defines the variable, each thread asks the system's loader for it by name.
fn host_name(data: &SymbolData) -> Variable {
    let bytes = CString::new(&*data.name).unwrap_or_default().into_bytes_with_nul();
    Variable { size: bytes.len() as u64, is_constant: true, bytes, ..Variable::default() }
}
