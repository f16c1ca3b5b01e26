//! Reads MIR text. Every function that comes out of here has passed the verifier.

mod body;
mod cursor;
mod header;
mod inst;
mod mention;
mod operand;
mod yaml;

use std::fmt;

use rustc_hash::FxHashMap;

use super::carried::{Carried, HOLE};
use super::{MirFile, MirFunction};
use crate::module::{AttributeSet, SymbolData, SymbolKind};
use crate::{Block, Function, Isa, Module, Opcode, Reg, Slot, Symbol, Type};
use cursor::{Cursor, Fault, Parsed};

#[derive(Clone, PartialEq, Eq)]
pub struct ParseError {
    /// Both count from 1. Columns count characters.
    pub line: usize,
    pub column: usize,
    pub message: String,
}

impl fmt::Display for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}: {}", self.line, self.column, self.message)
    }
}

impl fmt::Debug for ParseError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for ParseError {}

/// Runs `read` on the whole of `text`, and finds the line and column of a fault.
fn located<'a, T>(text: &'a str, read: impl FnOnce(Cursor<'a>) -> Parsed<T>) -> Result<T, ParseError> {
    let text = text.strip_prefix('\u{feff}').unwrap_or(text);
    let refuse = |offset, message: &str| Err(Fault { offset, message: message.into(), is_unknown: false });
    let lone_return = text.match_indices('\r').find(|&(offset, _)| !text[offset + 1..].starts_with('\n'));
    let result = match (text.find(HOLE), lone_return) {
        (Some(offset), _) => refuse(offset, "the text holds a NUL byte"),
        (_, Some((offset, _))) => refuse(offset, "a line ends in CR alone; save the file with LF or CRLF"),
        _ => read(Cursor { rest: text, offset: 0 }),
    };
    result.map_err(|Fault { offset, message, .. }| {
        let lines = text[..offset].split('\n');
        let column = lines.clone().next_back().map_or(0, |line| line.chars().count()) + 1;
        ParseError { line: lines.count(), column, message }
    })
}

pub(super) fn file(text: &str, isa: &'static Isa, module: Module) -> Result<MirFile, ParseError> {
    located(text, |text| {
        let mut scope = Scope::new(isa, module);
        let (mut embedded_ir, mut functions) = (None, Vec::new());
        for (index, document) in yaml::documents(text).into_iter().enumerate() {
            match document.tag {
                "|" if index == 0 => embedded_ir = Some(document.text.rest.replace("\r\n", "\n")),
                "" if yaml::is_only_blocks(document.text) => {
                    let mut parser = Parser::new(&mut scope);
                    parser.define(b"function", document.text)?;
                    parser.body(document.text)?;
                    functions.push(parser.finish());
                }
                "" => functions.push(Parser::new(&mut scope).document(document.text)?),
                _ => return Err(document.text.fault("expected a function")),
            }
        }
        Ok(MirFile { embedded_ir, module: scope.module, functions })
    })
}

pub(super) fn embedded_ir(text: &str) -> Option<&str> {
    let documents = located(text, |text| Ok(yaml::documents(text))).ok()?;
    documents.first().filter(|document| document.tag == "|").map(|document| document.text.rest)
}

/// The names that all functions of a file share.
struct Scope {
    isa: &'static Isa,
    opcodes: FxHashMap<&'static str, Opcode>,
    module: Module,
    symbols: FxHashMap<Box<[u8]>, Symbol>,
    has_body: rustc_hash::FxHashSet<Symbol>,
}

impl Scope {
    fn new(isa: &'static Isa, module: Module) -> Scope {
        let own = isa.instructions.iter().zip(Opcode::FIRST_TARGET..).map(|(desc, number)| (desc.name, Opcode(number)));
        let generic = Opcode::all().filter(|&opcode| !super::spelling::is_opaque(opcode));
        let opcodes = own.chain(generic.map(|opcode| (opcode.desc().name, opcode))).collect();
        let symbols = module.symbols().map(|(symbol, data)| (data.name.clone(), symbol)).collect();
        Scope { isa, opcodes, module, symbols, has_body: Default::default() }
    }

    /// Declares the symbol if the module lacks it.
    fn symbol_named(&mut self, name: &[u8]) -> Symbol {
        *self.symbols.entry(name.into()).or_insert_with(|| {
            let data = SymbolData { name: name.into(), kind: SymbolKind::ExternalVariable, ..SymbolData::default() };
            self.module.symbols.push(data);
            Symbol::new(self.module.symbols.len() - 1)
        })
    }

    fn symbol(&mut self, text: &mut Cursor<'_>) -> Parsed<Symbol> {
        text.expect("@")?;
        Ok(self.symbol_named(&text.name()?))
    }
}

/// What the text says of a virtual register, wherever it says it.
#[derive(Default)]
struct RegInfo<'a> {
    /// A class or bank, unless it is `_`.
    class: Option<&'a str>,
    type_text: Option<&'a str>,
    /// `None` if it has no type, or one that gisel lacks.
    ty: Option<Type>,
    definitions: u32,
    /// It has no definition, and reads as `undef`.
    is_unset: bool,
    reg: Option<Reg>,
}

struct Parser<'a, 's> {
    scope: &'s mut Scope,
    func: Function,
    carried: Carried,
    /// The function uses gisel's extensions, so an unknown instruction is a mistake.
    is_extended: bool,
    regs: FxHashMap<&'a str, RegInfo<'a>>,
    blocks: FxHashMap<u32, Block>,
    /// By whether they are in `fixedStack`, and their number there.
    slots: FxHashMap<(bool, u32), Slot>,
    /// Where each instruction starts.
    offsets: Vec<usize>,
}

impl<'s> Parser<'_, 's> {
    fn new(scope: &'s mut Scope) -> Self {
        let mut func = Function::default();
        func.isa = scope.isa;
        Parser {
            scope,
            func,
            carried: Carried::default(),
            is_extended: false,
            regs: FxHashMap::default(),
            blocks: FxHashMap::default(),
            slots: FxHashMap::default(),
            offsets: Vec::new(),
        }
    }

    /// Makes this the body of the function `name`.
    fn define(&mut self, name: &[u8], at: Cursor<'_>) -> Parsed<()> {
        let symbol = self.scope.symbol_named(name);
        let module = &mut self.scope.module;
        if !self.scope.has_body.insert(symbol) {
            return Err(at.fault(format!("'{}' is defined twice", module[symbol].display_name())));
        }
        self.func.symbol = symbol;
        self.func.attributes = match module[symbol].kind {
            SymbolKind::Function(attributes) => attributes,
            _ => {
                let plain = module.attributes.iter().position(|attributes| *attributes == Default::default());
                let plain = AttributeSet::new(plain.unwrap_or(module.attributes.len()));
                module.attributes.resize_with(module.attributes.len().max(plain.index() + 1), Default::default);
                module.symbols[symbol.index()].kind = SymbolKind::Function(plain);
                plain
            }
        };
        Ok(())
    }

    fn finish(self) -> MirFunction {
        MirFunction { func: self.func, carried: self.carried }
    }
}
