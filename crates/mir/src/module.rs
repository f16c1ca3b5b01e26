//! A module without its function bodies: symbols and data. Workers share it while each compiles a function.

use std::sync::Arc;

use crate::debug::ModuleDebug;
use crate::{Align, CallHints};

crate::index_types! {
    pub struct Symbol;
    pub struct Comdat;
    /// An index into [`Module::attributes`].
    pub struct AttributeSet;
}

#[derive(Debug, Clone, Default)]
pub struct Module {
    pub source_file: String,
    pub triple: String,
    /// Variables, then functions, then aliases and ifuncs, each in input order.
    pub symbols: Vec<SymbolData>,
    pub comdats: Vec<ComdatData>,
    pub attributes: Vec<FunctionAttributes>,
    pub constructors: Vec<Structor>,
    pub destructors: Vec<Structor>,
    /// Module-level inline assembly.
    pub assembly: String,
    /// From `llvm.ident`.
    pub producers: Vec<String>,
    /// From `llvm.commandline`.
    pub command_lines: Vec<String>,
    /// From `llvm.dependent-libraries`.
    pub libraries: Vec<String>,
    /// From `llvm.linker.options`: each name, and then its value.
    pub linker_options: Vec<String>,
    /// The name of each list of metadata.
    pub named_metadata: Vec<String>,
    /// The numbers of the attributes in bitcode that no known release has.
    pub unknown_attributes: Vec<u64>,
    /// Each module flag with its value: a string, a number in decimal, or nothing.
    pub flags: Vec<(String, String)>,
    pub debug: ModuleDebug,
}

impl Module {
    pub fn flag(&self, name: &str) -> Option<i64> {
        self.flag_text(name)?.parse().ok()
    }

    pub fn is_set(&self, flag: &str) -> bool {
        self.flag(flag).is_some_and(|value| value != 0)
    }

    pub fn flag_text(&self, name: &str) -> Option<&str> {
        self.flags.iter().find(|(flag, _)| flag == name).map(|(_, value)| value.as_str())
    }

    /// Whether the program may end up with a definition of `symbol` that means something else than the module's.
    pub fn is_interposable(&self, symbol: Symbol) -> bool {
        let data = &self[symbol];
        match data.linkage {
            _ if data.attributes.as_ref().is_some_and(|attributes| attributes.is_opaque) => true,
            _ if data.has_one_meaning => false,
            Linkage::Weak | Linkage::Common | Linkage::ExternalWeak => true,
            _ => !data.dso_local && self.is_set("SemanticInterposition"),
        }
    }

    pub fn symbols(&self) -> impl Iterator<Item = (Symbol, &SymbolData)> {
        self.symbols.iter().enumerate().map(|(index, data)| (Symbol::new(index), data))
    }
}

impl std::ops::Index<Symbol> for Module {
    type Output = SymbolData;
    #[inline]
    fn index(&self, symbol: Symbol) -> &SymbolData {
        &self.symbols[symbol.index()]
    }
}

#[derive(Debug, Clone, Default)]
pub struct SymbolData {
    /// Any bytes, unique in the module, without IR's `\01` prefix.
    pub name: Box<[u8]>,
    pub kind: SymbolKind,
    pub linkage: Linkage,
    pub visibility: Visibility,
    /// It resolves within the linked program or library. Local and non-default-visibility symbols have this set.
    pub dso_local: bool,
    /// Its address is not significant, so equal contents may be merged.
    pub unnamed_addr: bool,
    /// Nothing in this module depends on its address, though another module may.
    pub local_unnamed_addr: bool,
    /// Listed in `llvm.used`.
    pub retained: bool,
    /// Listed in `llvm.compiler.used`: something that the compiler cannot see refers to it.
    pub is_used: bool,
    /// Its definition may be left out if nothing in the module refers to it.
    pub is_droppable: bool,
    /// Any other definition that the linker may pick has the same meaning, though not the same code.
    pub has_one_meaning: bool,
    /// Something else than its initialiser may give it its first value.
    pub is_set_outside: bool,
    /// The size of a variable's type, even if it is only declared.
    pub size: Option<u64>,
    pub thread_local: Option<TlsModel>,
    pub align: Option<Align>,
    pub section: Option<Box<str>>,
    pub comdat: Option<Comdat>,
    /// Those of a variable or of a function, defined or not.
    pub attributes: Option<Arc<FunctionAttributes>>,
    /// It may lie beyond the reach of an instruction's own field, or have an address that no section gives it.
    pub is_far: bool,
    /// It goes in the sections that the linker puts after all others.
    pub is_large: bool,
    /// Its section is left out of the linked program.
    pub is_excluded: bool,
    /// The linker keeps its section exactly when it keeps this symbol's. Without a symbol, it is only ordered so.
    pub associated: Option<Option<Symbol>>,
    /// Data that lies just before a function.
    pub prefix: Option<Box<Variable>>,
    /// A private name for it, through which a library's own code reaches it where the loader cannot interpose.
    pub local_alias: Option<Symbol>,
}

impl SymbolData {
    /// The value of a string attribute.
    pub fn attribute(&self, key: &str) -> Option<&str> {
        self.attributes.as_ref()?.string(key)
    }

    pub fn is_defined(&self) -> bool {
        !matches!(self.kind, SymbolKind::ExternalFunction | SymbolKind::ExternalVariable)
    }

    pub fn is_function(&self) -> bool {
        matches!(self.kind, SymbolKind::ExternalFunction | SymbolKind::Function(_) | SymbolKind::Ifunc(_))
    }

    /// The name, for messages.
    pub fn display_name(&self) -> std::borrow::Cow<'_, str> {
        String::from_utf8_lossy(&self.name)
    }
}

/// An `available_externally` definition is read as a declaration.
#[derive(Debug, Clone, Default)]
pub enum SymbolKind {
    /// An intrinsic, or a variable such as `llvm.used`: it does not reach the object.
    #[default]
    Reserved,
    ExternalFunction,
    ExternalVariable,
    Function(AttributeSet),
    Variable(Box<Variable>),
    /// `size` is that of the alias's own type.
    Alias {
        target: Symbol,
        offset: i64,
        size: u64,
    },
    /// Holds the resolver.
    Ifunc(Symbol),
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Linkage {
    #[default]
    External,
    /// A declaration that may stay unresolved, and then is null.
    ExternalWeak,
    /// `weak` and `linkonce`, with or without `_odr`.
    Weak,
    Common,
    Internal,
    /// Internal, and absent from the symbol table.
    Private,
}

impl Linkage {
    pub fn is_local(self) -> bool {
        matches!(self, Linkage::Internal | Linkage::Private)
    }
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub enum Visibility {
    #[default]
    Default,
    Hidden,
    Protected,
}

/// From the most general to the most specific.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum TlsModel {
    GeneralDynamic,
    LocalDynamic,
    InitialExec,
    LocalExec,
}

#[derive(Debug, Clone, Default)]
pub struct Variable {
    pub size: u64,
    pub is_constant: bool,
    /// The width of its elements, if it is an integer array whose only zero is the last element.
    pub string_width: Option<u8>,
    /// The leading bytes. The rest, and the bytes that references cover, are zero.
    pub bytes: Vec<u8>,
    /// In order of offset.
    pub references: Vec<DataReference>,
}

/// `target - base + addend`, stored in `size` bytes at `offset`.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub struct DataReference {
    pub offset: u64,
    pub size: u8,
    pub target: DataTarget,
    pub base: Option<DataTarget>,
    pub addend: i64,
    /// Any address that calls the target serves, such as that of its stub.
    pub allows_stub: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq, Hash)]
pub enum DataTarget {
    Symbol(Symbol),
    Label(BlockLabel),
}

/// A `blockaddress`: a block by its position in the input function.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BlockLabel {
    pub function: Symbol,
    pub block: u32,
}

#[derive(Debug, Clone)]
pub struct ComdatData {
    pub name: Box<[u8]>,
    /// False for `nodeduplicate`.
    pub deduplicate: bool,
}

#[derive(Debug, Clone, Copy)]
pub struct Structor {
    pub priority: u32,
    pub function: Symbol,
    /// The entry is kept only if this symbol is.
    pub key: Option<Symbol>,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum FramePointer {
    #[default]
    None,
    /// Not set up, but not allocated either.
    Reserved,
    NonLeaf,
    All,
}

#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum StackProtector {
    #[default]
    None,
    Basic,
    Strong,
    Required,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct FunctionAttributes {
    pub frame_pointer: FramePointer,
    pub stack_protector: StackProtector,
    pub stack_align: Option<Align>,
    pub no_unwind: bool,
    pub unwind_table: bool,
    pub no_red_zone: bool,
    pub no_implicit_float: bool,
    pub naked: bool,
    pub cold: bool,
    pub hot: bool,
    /// Its callers may conclude nothing from its body.
    pub is_opaque: bool,
    /// One of its strings asks for code at its entry or its exits.
    pub has_hooks: bool,
    /// The function may change the rounding mode or read the exception flags.
    pub strict_floats: bool,
    /// It returns an object whose size is the argument at this position, or the product of two.
    pub allocation_size: Option<(u32, Option<u32>)>,
    pub optimize_size: bool,
    /// The optimiser leaves it as it is.
    pub optimize_none: bool,
    /// An object may lie at address zero.
    pub null_is_valid: bool,
    pub hints: CallHints,
    /// Calls to it go through the table of addresses, and not through a stub that binds it when first called.
    pub binds_early: bool,
    /// Indirect branches to it are exempt from landing on a mark.
    pub untracked: bool,
    /// Every string attribute, such as `target-cpu` and `probe-stack`, and under an empty value each other one that
    /// is refused, such as `safestack`.
    pub strings: Vec<(String, String)>,
}

impl FunctionAttributes {
    pub fn string(&self, key: &str) -> Option<&str> {
        self.strings.iter().find(|(name, _)| name == key).map(|(_, value)| value.as_str())
    }

    /// The value of one of the strings that [`Self::has_hooks`] stands for.
    #[inline]
    pub fn hook(&self, key: &str) -> Option<&str> {
        if self.has_hooks { self.string(key) } else { None }
    }

    /// How many `nop`s lie before the function's entry, and how many after it.
    #[inline]
    pub fn patchable_nops(&self) -> [u16; 2] {
        ["patchable-function-prefix", "patchable-function-entry"]
            .map(|key| self.hook(key).and_then(|count| count.parse().ok()).unwrap_or(0))
    }
}
