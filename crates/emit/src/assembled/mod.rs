//! What assembly text adds to a module, apart from the instructions that it puts in a function.
//!
//! Functions are compiled apart, so text can name what another function's text defines. [`link`] joins the names once
//! all is compiled, and turns everything into ordinary symbols and [`Code`].

mod symbols;

use gisel_mir::module::{AttributeSet, BlockLabel, Comdat, ComdatData, Linkage, SymbolData, SymbolKind, Visibility};
use gisel_mir::{Align, Function, Module, Symbol, Unsupported};
use object::elf::{RelocationType, SHF_ALLOC, SectionFlags, SectionType, SymbolType};
use rustc_hash::FxHashMap;

use crate::code::{CodeRelocation, Referent};
use crate::{Assembler, Branches, Cfi, Code, Format, unwind};
use symbols::Names;

/// An undefined symbol that has an entry is listed in the object even if nothing refers to it.
pub type DeclaredTypes = FxHashMap<Symbol, SymbolType>;

#[derive(Debug, Clone, Default)]
pub struct Assembled {
    pub pieces: Vec<AssembledPiece>,
    pub fixups: Vec<Fixup>,
    pub declarations: Vec<Declaration>,
    pub procedures: Vec<Procedure>,
}

#[derive(Debug, Clone)]
pub struct AssembledPiece {
    pub section: NamedSection,
    /// It has no relocations yet.
    pub code: Code,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub struct NamedSection {
    pub name: String,
    pub kind: SectionType,
    pub flags: SectionFlags,
    pub group: Group,
    pub retained: bool,
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Group {
    None,
    /// That of the function that holds the text.
    Inherited,
    Named {
        name: String,
        deduplicate: bool,
    },
}

/// A run of bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Site {
    /// The function that holds the text.
    Function,
    Piece(usize),
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub enum Referred {
    Name(Box<str>),
    Symbol(Symbol),
    Block(BlockLabel),
    Start(Site),
}

#[derive(Debug, Clone)]
pub struct Fixup {
    pub site: Site,
    pub offset: u32,
    pub kind: RelocationType,
    pub target: Referred,
    pub addend: i32,
}

/// All that one text says about a name.
#[derive(Debug, Clone, Default)]
pub struct Declaration {
    pub name: Box<str>,
    pub definition: Option<Definition>,
    pub linkage: Option<Linkage>,
    pub visibility: Option<Visibility>,
    pub kind: Option<SymbolType>,
    pub size: Option<u64>,
}

#[derive(Debug, Clone)]
pub enum Definition {
    At(Referred, i64),
    Common(u64, Align),
    /// A second name with a version, such as `name@VERSION`.
    VersionOf(Box<str>),
}

/// What lies between `.cfi_startproc` and `.cfi_endproc`. Offsets count from `start`.
#[derive(Debug, Clone)]
pub struct Procedure {
    pub site: Site,
    pub start: u32,
    pub size: u32,
    pub changes: Vec<(u32, Cfi)>,
}

/// One text, with the places in the list of code of its function and its first piece.
struct Unit {
    text: Assembled,
    function: Option<usize>,
    first_piece: usize,
}

impl Unit {
    fn code_at(&self, site: Site) -> usize {
        match site {
            Site::Function => self.function.expect("text outside a function has only pieces"),
            Site::Piece(index) => self.first_piece + index,
        }
    }
}

/// Adds what the module's own text and that of its functions have assembled.
pub fn link(
    module: &mut Module,
    functions: &mut Vec<Code>,
    top_level: Option<Assembled>,
    format: &Format,
    branches: &dyn Branches,
) -> Result<DeclaredTypes, Unsupported> {
    let inner =
        functions.iter_mut().enumerate().filter_map(|(index, code)| Some((*code.assembled.take()?, Some(index))));
    let texts: Vec<_> = top_level.map(|text| (text, None)).into_iter().chain(inner).collect();
    if texts.is_empty() {
        return Ok(DeclaredTypes::default());
    }
    let mut names = Names::of(module);
    let mut units = Vec::new();
    for (mut text, function) in texts {
        add_unwind_table(&mut text, format, branches);
        let (first_piece, inherited) = (functions.len(), function.and_then(|at| module[functions[at].symbol].comdat));
        functions.extend(text.pieces.drain(..).map(|piece| add_piece(module, piece, inherited)));
        units.push(Unit { text, function, first_piece });
    }
    names.declare(module, &units, functions)?;
    for unit in &units {
        for Fixup { site, offset, kind, target, addend } in &unit.text.fixups {
            let target = match target {
                Referred::Block(label) => {
                    let labels = &mut functions[unit.code_at(*site)].rare.get_or_insert_default().block_labels;
                    labels.push(*label);
                    Referent::BlockLabel(labels.len() as u32 - 1)
                }
                _ => Referent::Symbol(names.symbol_of(module, target, unit, functions)?),
            };
            let relocation = CodeRelocation { offset: *offset, kind: *kind, target, addend: *addend };
            functions[unit.code_at(*site)].relocations.push(relocation);
        }
    }
    functions.iter_mut().for_each(|code| code.relocations.sort_by_key(|relocation| relocation.offset));
    Ok(names.finish(module, functions))
}

/// A piece counts as a private function, whatever it holds.
fn add_piece(module: &mut Module, piece: AssembledPiece, inherited: Option<Comdat>) -> Code {
    let AssembledPiece { section, code } = piece;
    let comdat = match section.group {
        Group::None => None,
        Group::Inherited => inherited,
        Group::Named { name, deduplicate } => {
            let known = module.comdats.iter().position(|comdat| *comdat.name == *name.as_bytes());
            Some(Comdat::new(known.unwrap_or_else(|| {
                module.comdats.push(ComdatData { name: name.into_bytes().into(), deduplicate });
                module.comdats.len() - 1
            })))
        }
    };
    let symbol = Symbol::new(module.symbols.len());
    module.symbols.push(SymbolData {
        name: format!("assembly {}", symbol.0).into_bytes().into(),
        kind: SymbolKind::Function(AttributeSet(0)),
        linkage: Linkage::Private,
        dso_local: true,
        retained: section.retained,
        section: Some(section.name.into()),
        comdat,
        ..SymbolData::default()
    });
    Code { symbol, section_class: Some((section.kind, section.flags)), ..code }
}

const ENTRY_HEADER_BYTES: usize = 17;

fn add_unwind_table(text: &mut Assembled, format: &Format, branches: &dyn Branches) {
    let Some(kind) = format.relative[2].filter(|_| !text.procedures.is_empty()) else { return };
    let (mut out, func, site) = (Assembler::default(), Function::default(), Site::Piece(text.pieces.len()));
    out.begin(&func, false, false);
    let bytes = &mut out.bytes;
    unwind::common_entry(bytes, format, false, false);
    for procedure in text.procedures.drain(..) {
        let mut instructions = unwind::encode(procedure.changes.into_iter(), format);
        // A gap before the next table would read as the end of them all, so entries end at a multiple of eight.
        let start = bytes.len() + ENTRY_HEADER_BYTES;
        instructions.resize((start + instructions.len()).next_multiple_of(8) - start, 0);
        let offset = unwind::function_entry(bytes, 0, procedure.size, &instructions, false).0 as u32;
        let (target, addend) = (Referred::Start(procedure.site), procedure.start as i32);
        text.fixups.push(Fixup { site, offset, kind, target, addend });
    }
    let (name, kind) = (".eh_frame".to_owned(), format.unwind_section_type);
    let section = NamedSection { name, kind, flags: SHF_ALLOC, group: Group::None, retained: false };
    text.pieces.push(AssembledPiece { section, code: out.finish(&func, Align::of(8), format, branches) });
}
