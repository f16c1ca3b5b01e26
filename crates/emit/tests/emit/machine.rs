//! A machine with one kind of branch, which borrows x86-64's ELF numbers.

use gisel_emit::elf_constants::*;
use gisel_emit::names::LabelName;
use gisel_emit::{Assembler, Branches, Code, Format};
use gisel_mir::module::{AttributeSet, DataReference, DataTarget, SymbolData, SymbolKind, Variable};
use gisel_mir::{Align, Function, Module, Symbol};

/// A branch is one of these bytes, and then the distance from that byte in one byte or in four.
pub const SHORT: u8 = 0xb1;
pub const LONG: u8 = 0xb4;
pub const NOP: u8 = 0x90;

pub static FORMAT: Format = Format {
    machine: EM_X86_64,
    absolute: [None, None, None, Some(R_X86_64_64)],
    relative: [None, None, Some(R_X86_64_PC32), None],
    thread_offset: None,
    stub_distance: R_X86_64_PLT32,
    protection: |module| (0xc000_0002, module.flag("protection").unwrap_or(0) as u32),
    large_section: None,
    mapping_symbols: None,
    code_fill: 0xcc,
    nop: &[0],
    unwind_section_type: SHT_PROGBITS,
    instruction_unit: 1,
    stack_pointer: 7,
    return_address: 16,
    register_number: |reg| Some(reg.0),
    return_address_size: 8,
};

struct Toy;

impl Branches for Toy {
    fn size(&self, _kind: u32, distance: i64) -> u32 {
        if i8::try_from(distance).is_ok() { 2 } else { 5 }
    }

    fn encode(&self, _kind: u32, distance: i64, size: u32, out: &mut Vec<u8>) {
        out.push(if size == 2 { SHORT } else { LONG });
        out.extend(&distance.to_le_bytes()[..size as usize - 1]);
    }

    fn print(&self, _kind: u32, size: u32, target: LabelName, out: &mut String) {
        *out += &format!("\tjump{size} {target}\n");
    }

    fn pad(&self, size: u32, out: &mut Vec<u8>) {
        out.extend(vec![NOP; size as usize]);
    }
}

/// The code that `write` adds. It has a listing, and is aligned to 16 bytes.
pub fn assemble(symbol: Symbol, unwinds: bool, write: impl FnOnce(&mut Assembler)) -> Code {
    let (mut func, mut out) = (Function::default(), Assembler::default());
    func.symbol = symbol;
    out.begin(&func, unwinds, true);
    write(&mut out);
    out.finish(&func, Align::of(16), &FORMAT, &Toy)
}

pub const FUNCTION: SymbolKind = SymbolKind::Function(AttributeSet(0));

pub fn add(module: &mut Module, name: &str, kind: SymbolKind) -> Symbol {
    module.symbols.push(SymbolData { name: name.as_bytes().into(), kind, ..SymbolData::default() });
    Symbol::new(module.symbols.len() - 1)
}

pub fn variable(bytes: &[u8], is_constant: bool) -> SymbolKind {
    let (size, bytes) = (bytes.len() as u64, bytes.to_vec());
    SymbolKind::Variable(Box::new(Variable { size, bytes, is_constant, ..Variable::default() }))
}

pub fn pointer_to(symbol: Symbol, addend: i64) -> SymbolKind {
    let target = DataTarget::Symbol(symbol);
    let references = vec![DataReference { offset: 0, size: 8, target, base: None, addend, allows_stub: false }];
    SymbolKind::Variable(Box::new(Variable { size: 8, references, ..Variable::default() }))
}
