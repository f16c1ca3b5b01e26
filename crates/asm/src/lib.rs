//! An assembler for the GNU syntax, apart from instructions.
//!
//! Statements add items to streams, one for each section. In a function, the first stream is the function's own code.
//! A field whose value is not known yet becomes a fixup, which is settled when every stream has been laid out.

mod data;
mod directives;
mod expression;
mod frames;
mod layout;
mod macros;
mod sections;
pub mod text;

use std::path::PathBuf;

use gisel_emit::assembled::{Declaration, NamedSection, Referred};
use gisel_emit::elf_constants::{RelocationType, STT_TLS};
use gisel_emit::{Branches, Cfi, CodeLabel, Format};
use gisel_mir::{Align, PhysReg};
use rustc_hash::FxHashMap;

pub use data::fits;
pub use expression::Expression;
use expression::Node;

/// The error says what is wrong. The statement is added to it later.
pub type Outcome<T = ()> = Result<T, String>;

/// An operand, for a [`Dialect`] to print.
#[derive(Debug, Clone, Copy)]
pub enum Argument<'a> {
    Register {
        reg: PhysReg,
        bits: u32,
    },
    Memory {
        base: PhysReg,
        offset: i32,
    },
    /// The memory at a name with any offset.
    Global(&'a str),
    Immediate(i64),
    /// A name with any offset.
    Symbol(&'a str),
    Label(&'a str),
    Stack(usize),
}

/// A target's assembly language.
pub trait Dialect: Sync {
    fn format(&self) -> &'static Format;

    fn branches(&self) -> &'static dyn Branches;

    /// What starts a comment anywhere in a line.
    fn comment(&self) -> &'static str;

    /// The directives that enter and leave a second syntax.
    fn other_syntax(&self) -> Option<(&'static str, &'static str)> {
        None
    }

    /// An operand as a template's `${N:modifier}` gives it.
    fn print(&self, argument: Argument, modifier: &str, other_syntax: bool) -> Option<String>;

    /// The mnemonic of an unconditional jump.
    fn jump(&self) -> &'static str;

    /// An instruction that sets `reg` and leaves the flags alone.
    fn load_number(&self, reg: PhysReg, number: usize) -> String;

    /// Assembles one instruction. The mnemonic is in lower case.
    fn instruction(&self, program: &mut Program, mnemonic: &str, operands: &str) -> Outcome;

    /// Carries out a directive of the target's own, if `name` is one.
    fn directive(&self, program: &mut Program, name: &str, operands: &str) -> Option<Outcome>;

    fn dwarf_register(&self, name: &str) -> Option<u8>;

    /// If the relocation is a plain distance, puts that into `field` and says whether it fits.
    fn resolve(&self, kind: RelocationType, distance: i64, field: &mut [u8]) -> Option<bool>;
}

/// How a value gets into the bytes.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Field {
    /// A little-endian number of this many bytes. An address in it gets the relocation, or else the usual one.
    Number(u8, Option<RelocationType>),
    Relocated(RelocationType),
}

gisel_mir::index_types! {
    struct NameId;
}

/// Distances are known within a run, which is a part of a stream with nothing that stretches.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
struct Position {
    stream: usize,
    run: u32,
    offset: u64,
}

#[derive(Debug, Clone, Default)]
enum Value {
    #[default]
    Unknown,
    Label(Position),
    Equals(Node),
    /// An operand of the statement.
    Outside(Referred),
}

#[derive(Default)]
struct Name {
    /// Its name is empty if no other text can refer to it.
    declaration: Declaration,
    value: Value,
    size: Option<Node>,
    label: Option<CodeLabel>,
}

enum Item {
    Bytes(Vec<u8>),
    Label(NameId),
    Padding(Align, u32, Option<u8>),
    /// A branch of the target's `kind`. If its target is not in the stream, it is `far` with that fixup.
    Jump {
        kind: u32,
        far: Vec<u8>,
        fixup: usize,
    },
    Frame(Cfi),
}

struct Stream {
    /// `None` for the function's own code.
    section: Option<NamedSection>,
    subsection: i64,
    items: Vec<Item>,
    end: Position,
    align: Align,
}

struct Fixup {
    start: NameId,
    offset: usize,
    field: Field,
    value: Node,
    statement: String,
    is_settled: bool,
}

/// All that the statements so far have said.
pub struct Program {
    dialect: &'static dyn Dialect,
    /// Set while the target's second syntax is in force.
    pub other_syntax: bool,
    /// Other names for registers.
    pub register_aliases: FxHashMap<String, String>,
    names: Vec<Name>,
    by_text: FxHashMap<Box<str>, NameId>,
    /// For each number, the last label with it and the next.
    numbered: FxHashMap<u64, [Option<NameId>; 2]>,
    streams: Vec<Stream>,
    sections: sections::State,
    fixups: Vec<Fixup>,
    macros: macros::State,
    frames: frames::State,
    statement: String,
    byte_count: u64,
    include_folders: Vec<PathBuf>,
}

impl Program {
    fn new(dialect: &'static dyn Dialect, first: Option<NamedSection>, include_folders: &[PathBuf]) -> Program {
        Program {
            dialect,
            other_syntax: false,
            register_aliases: FxHashMap::default(),
            names: Vec::new(),
            by_text: FxHashMap::default(),
            numbered: FxHashMap::default(),
            streams: vec![Stream::new(0, first, 0)],
            sections: sections::State::default(),
            fixups: Vec::new(),
            macros: macros::State::default(),
            frames: frames::State::default(),
            statement: String::new(),
            byte_count: 0,
            include_folders: include_folders.to_vec(),
        }
    }

    pub fn of_module(dialect: &'static dyn Dialect, text: &str, include_folders: &[PathBuf]) -> Outcome<Program> {
        let mut program = Program::new(dialect, Some(sections::standard(".text")), include_folders);
        program.read(text)?;
        Ok(program)
    }

    /// It starts with the macros and constants of the module's own text.
    pub fn for_function(
        dialect: &'static dyn Dialect,
        module_text: &str,
        include_folders: &[PathBuf],
    ) -> Outcome<Program> {
        let mut program = Program::new(dialect, None, include_folders);
        if [".macro", ".set", ".equ", "="].iter().any(|word| module_text.contains(word)) {
            let outer = Program::of_module(dialect, module_text, include_folders)?;
            for (text, &id) in &outer.by_text {
                if let Some(value) = outer.constant_of(&Node::Name(id)) {
                    let id = program.name(text);
                    program.names[id.index()].value = Value::Equals(Node::Number(value));
                }
            }
            program.macros = outer.macros;
        }
        Ok(program)
    }

    /// Reads one statement of inline assembly, which starts and ends in the function's code.
    pub fn read_statement(&mut self, text: &str) -> Outcome {
        self.other_syntax = false;
        self.streams[0].start_run();
        self.read(text)?;
        if self.sections.current == 0 { Ok(()) } else { Err("it ends in another section than it began in".into()) }
    }

    /// What a listing needs after the text so far, to be back in the first syntax.
    pub fn closing_text(&self) -> String {
        let syntax = self.dialect.other_syntax().filter(|_| self.other_syntax);
        syntax.map_or_else(String::new, |(_, leave)| format!("\n\t{leave}"))
    }

    /// Says what a name stands for in the function's operands.
    pub fn introduce(&mut self, spelling: &str, referred: Referred) -> Outcome {
        let id = self.name(&text::whole_name(spelling)?);
        if let value @ Value::Unknown = &mut self.names[id.index()].value {
            *value = Value::Outside(referred);
        }
        Ok(())
    }

    fn name(&mut self, text: &str) -> NameId {
        self.by_text.get(text).copied().unwrap_or_else(|| {
            let id = self.nameless();
            self.names[id.index()].declaration.name = text.into();
            self.by_text.insert(text.into(), id);
            id
        })
    }

    fn nameless(&mut self) -> NameId {
        self.names.push(Name::default());
        NameId::new(self.names.len() - 1)
    }

    fn stream(&mut self) -> &mut Stream {
        &mut self.streams[self.sections.current]
    }

    fn bind(&mut self, id: NameId) -> NameId {
        self.stream().items.push(Item::Label(id));
        self.names[id.index()].value = Value::Label(self.stream().end);
        id
    }

    fn here(&mut self) -> NameId {
        let id = self.nameless();
        self.bind(id)
    }

    fn define_label(&mut self, text: &str) -> Outcome {
        if let Ok(number) = text.parse() {
            let id = self.numbered.get(&number).and_then(|labels| labels[1]).unwrap_or_else(|| self.nameless());
            self.numbered.insert(number, [Some(id), None]);
            self.bind(id);
            return Ok(());
        }
        let id = self.name(text);
        if !matches!(self.names[id.index()].value, Value::Unknown | Value::Outside(_)) {
            return Err(format!("'{text}' is defined already"));
        }
        self.bind(id);
        Ok(())
    }

    pub fn add_bytes(&mut self, bytes: &[u8]) {
        self.byte_count += bytes.len() as u64;
        let stream = self.stream();
        stream.end.offset += bytes.len() as u64;
        match stream.items.last_mut() {
            Some(Item::Bytes(last)) => last.extend_from_slice(bytes),
            _ => stream.items.push(Item::Bytes(bytes.into())),
        }
    }

    /// Asks for a field to be filled in, which starts `offset` bytes into those that are added next.
    pub fn add_fixup(&mut self, offset: usize, field: Field, value: &Expression, addend: i64) {
        let is_thread_local = value
            .modifier
            .as_ref()
            .is_some_and(|name| ["tpoff", "tprel", "tls"].iter().any(|mark| name.contains(mark)));
        if let Some(id) = self.evaluate(&value.node).and_then(|sum| sum.plus).filter(|_| is_thread_local) {
            self.names[id.index()].declaration.kind = Some(STT_TLS);
        }
        let (start, statement) = (self.here(), self.statement.clone());
        self.fixups.push(Fixup { start, offset, field, value: value.node.plus(addend), statement, is_settled: false });
    }

    /// Adds a branch of the target's `kind`. `far` is its longest form, which ends in a distance of four bytes.
    pub fn add_jump(&mut self, kind: u32, far: &[u8], relocation: RelocationType, target: &Expression) {
        self.add_fixup(far.len() - 4, Field::Relocated(relocation), target, -4);
        let fixup = self.fixups.len() - 1;
        self.stream().items.push(Item::Jump { kind, far: far.into(), fixup });
        self.stream().start_run();
    }

    /// Says that the current section must be aligned at least this much.
    pub fn require_alignment(&mut self, align: Align) {
        self.stream().align = self.stream().align.max(align);
    }
}

impl Stream {
    fn new(index: usize, section: Option<NamedSection>, subsection: i64) -> Stream {
        let end = Position { stream: index, run: 0, offset: 0 };
        Stream { section, subsection, items: Vec::new(), end, align: Align::ONE }
    }

    fn start_run(&mut self) {
        (self.end.run, self.end.offset) = (self.end.run + 1, 0);
    }
}
