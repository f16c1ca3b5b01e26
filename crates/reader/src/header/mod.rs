//! All of a module but its function bodies. Either form's parser fills a [`Header`] with what the input says, and
//! [`Header::finish`] works out symbols and data from it.

mod data;
mod metadata;

use gisel_mir::debug::NodeId;
use gisel_mir::module::{
    AttributeSet, BlockLabel, Comdat, FunctionAttributes, Linkage, Module, Structor, SymbolData, SymbolKind, Variable,
    Visibility,
};
use gisel_mir::sort::sort;
use gisel_mir::{Align, Convention, Symbol};
use rustc_hash::{FxHashMap, FxHashSet};

use crate::attributes::AttributeList;
use crate::constants::{Const, ConstId, ConstKind, Pool};
use crate::error::{Place, Result};
use crate::translate::{Attachment, Intrinsic};
use crate::types::{TypeId, TypeKind, Types};
use data::Evaluator;
pub use metadata::{add_named_metadata, push_constant_node};

/// What a global is, beyond its `SymbolData`.
#[derive(Clone, Copy)]
pub enum Definition {
    Variable { initializer: Option<ConstId>, is_constant: bool },
    Function { has_body: bool, convention: Convention, personality: Option<ConstId>, prefix: Option<ConstId> },
    Alias(ConstId),
    Ifunc(ConstId),
}

/// The linkages that say something other than how the linker treats a symbol.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Role {
    #[default]
    Ordinary,
    WeakOdr,
    LinkOnce,
    LinkOnceOdr,
    AvailableExternally,
    Appending,
}

impl Role {
    fn is_emitted(self) -> bool {
        !matches!(self, Role::AvailableExternally | Role::Appending)
    }
}

pub struct Global {
    pub value_type: TypeId,
    pub definition: Definition,
    pub role: Role,
    /// An index into [`Header::attribute_lists`].
    pub attributes: u32,
    /// Those of a function whose body is read.
    pub attribute_set: AttributeSet,
    pub intrinsic: Option<Intrinsic>,
    /// Where it is declared, in bytes.
    pub offset: usize,
}

impl Global {
    /// Holds the place of one that has been named but not read.
    pub fn undefined(offset: usize) -> Global {
        let definition = Definition::Variable { initializer: None, is_constant: false };
        Global {
            value_type: TypeId::VOID,
            definition,
            role: Role::Ordinary,
            attributes: 0,
            attribute_set: AttributeSet(0),
            intrinsic: None,
            offset,
        }
    }
}

pub struct Header {
    /// See [`crate::Input::read_open`].
    pub is_open: bool,
    pub types: Types,
    pub constants: Vec<Const>,
    /// The first is empty.
    pub attribute_lists: Vec<AttributeList>,
    /// One for each symbol.
    pub globals: Vec<Global>,
    /// The blocks whose address is taken outside their function, sorted.
    pub labels: Vec<BlockLabel>,
    /// The metadata of variables and declarations.
    pub attachments: Vec<(Symbol, Attachment, NodeId)>,
}

impl Default for Header {
    fn default() -> Header {
        Header {
            is_open: false,
            types: Types::default(),
            constants: Vec::new(),
            attribute_lists: vec![AttributeList::default()],
            globals: Vec::new(),
            labels: Vec::new(),
            attachments: Vec::new(),
        }
    }
}

impl Header {
    pub fn attributes_of(&self, symbol: Symbol) -> &AttributeList {
        &self.attribute_lists[self.globals[symbol.index()].attributes as usize]
    }

    /// A definition that is not emitted is read only to be inlined.
    pub fn reads_body_of(&self, global: &Global) -> bool {
        matches!(global.definition, Definition::Function { has_body: true, .. })
            && (global.role.is_emitted() || self.is_open && global.role == Role::AvailableExternally)
    }

    /// Gives each symbol its kind and contents. `locate` turns a global's offset into a place.
    pub fn finish(&mut self, module: &mut Module, locate: impl Fn(usize) -> Place) -> Result<()> {
        let named = settle_names(module);
        order_comdats(module);
        self.describe_symbols(module);
        let located = |index: usize, error: crate::Error, module: &Module| {
            error.at(|| locate(self.globals[index].offset)).within(&module.symbols[index].name)
        };
        named.map_err(|(index, error)| located(index, error, module))?;
        for &(symbol, attachment, node) in &self.attachments {
            metadata::attach(module, symbol, attachment, node)
                .map_err(|error| located(symbol.index(), error, module))?;
        }
        let mut evaluator = Evaluator::new(self);
        for index in 0..self.globals.len() {
            self.define(Symbol::new(index), module, &mut evaluator).map_err(|error| located(index, error, module))?;
        }
        let in_data = self.constants.iter().filter_map(|constant| match constant.kind {
            ConstKind::Label(label) => Some(label),
            _ => None,
        });
        self.labels.extend(in_data);
        sort(&mut self.labels);
        self.labels.dedup();
        for (global, symbol) in self.globals.iter_mut().zip(&module.symbols) {
            if let (Definition::Function { .. }, SymbolKind::Reserved) = (global.definition, &symbol.kind) {
                global.intrinsic = Some(Intrinsic::named(&symbol.name));
            }
        }
        Ok(())
    }

    fn describe_symbols(&mut self, module: &mut Module) {
        let (mut attribute_sets, mut set_of_list) = (FxHashMap::default(), vec![None; self.attribute_lists.len()]);
        for (index, symbol) in module.symbols.iter_mut().enumerate() {
            let global = &self.globals[index];
            symbol.kind = provisional_kind(global, symbol);
            symbol.attributes = self.attribute_lists[global.attributes as usize].function.clone();
            symbol.is_far = symbol.is_large;
            symbol.is_droppable =
                symbol.linkage.is_local() || matches!(global.role, Role::LinkOnce | Role::LinkOnceOdr);
            symbol.has_one_meaning =
                matches!(global.role, Role::WeakOdr | Role::LinkOnceOdr | Role::AvailableExternally);
            if let Definition::Variable { .. } = global.definition {
                symbol.size = self.types.sized(global.value_type).ok().map(|data| data.size);
            }
            if self.reads_body_of(global) {
                let set = *set_of_list[global.attributes as usize].get_or_insert_with(|| {
                    let attributes = symbol.attributes.clone().unwrap_or_default();
                    *attribute_sets.entry(attributes).or_insert_with_key(|attributes| {
                        module.attributes.push(FunctionAttributes::clone(attributes));
                        AttributeSet::new(module.attributes.len() - 1)
                    })
                });
                self.globals[index].attribute_set = set;
                if let SymbolKind::Function(own) = &mut symbol.kind {
                    *own = set;
                }
            }
        }
    }

    fn define(&self, symbol: Symbol, module: &mut Module, evaluator: &mut Evaluator) -> Result<()> {
        let global = &self.globals[symbol.index()];
        let data = &module[symbol];
        let declares = matches!(data.kind, SymbolKind::ExternalFunction | SymbolKind::ExternalVariable);
        let fits = match data.linkage {
            Linkage::External => true,
            Linkage::ExternalWeak => declares,
            Linkage::Common => matches!(data.kind, SymbolKind::Variable(_)),
            _ => !declares,
        };
        ensure!(fits, "a {} cannot have this linkage", if declares { "declaration" } else { "definition" });
        let kind = match (global.definition, &data.kind) {
            (Definition::Variable { initializer: Some(list), .. }, _) if global.role == Role::Appending => {
                return self.read_special_list(symbol, list, module, evaluator);
            }
            (Definition::Variable { initializer: Some(initializer), is_constant }, SymbolKind::Variable(_)) => {
                let variable = evaluator.variable(global.value_type, initializer, module)?;
                let data = &mut module.symbols[symbol.index()];
                let natural = self.types[global.value_type].align;
                let is_large = variable.size > 16 && data.section.is_none();
                data.align.get_or_insert(if is_large { natural.max(Align::of(16)) } else { natural });
                SymbolKind::Variable(Box::new(Variable { is_constant, ..variable }))
            }
            (Definition::Function { prefix: Some(prefix), .. }, SymbolKind::Function(_)) => {
                let ty = Pool { module: &self.constants, local: &[] }.get(prefix)?.ty;
                module.symbols[symbol.index()].prefix = Some(Box::new(evaluator.variable(ty, prefix, module)?));
                return Ok(());
            }
            (Definition::Alias(aliasee), SymbolKind::Alias { .. }) => {
                let (target, offset) = evaluator.aliased(aliasee, module)?;
                ensure!(module[target].is_defined(), "an alias must point to a definition");
                SymbolKind::Alias { target, offset, size: self.types[global.value_type].size }
            }
            (Definition::Ifunc(resolver), _) => {
                let (resolver, offset) = evaluator.aliased(resolver, module)?;
                let is_function = matches!(module[resolver].kind, SymbolKind::Function(_));
                ensure!(is_function && offset == 0, "the resolver of an ifunc must be a defined function");
                SymbolKind::Ifunc(resolver)
            }
            _ => return Ok(()),
        };
        module.symbols[symbol.index()].kind = kind;
        Ok(())
    }

    /// Reads one of the arrays through which IR talks to the back end.
    fn read_special_list(&self, list: Symbol, id: ConstId, module: &mut Module, values: &mut Evaluator) -> Result<()> {
        let pool = Pool { module: &self.constants, local: &[] };
        let members = |id| match &pool.get(id)?.kind {
            ConstKind::Aggregate(members) => Ok(&members[..]),
            ConstKind::Zero | ConstKind::Undef => Ok(&[][..]),
            _ => bail!("expected an array of pointers or structures"),
        };
        let name = module[list].name.clone();
        match &*name {
            b"llvm.used" | b"llvm.compiler.used" => {
                for &entry in members(id)? {
                    if let Some(symbol) = values.symbol_or_null(entry, module)? {
                        let data = &mut module.symbols[symbol.index()];
                        (data.is_used, data.retained) = (true, data.retained || &*name == b"llvm.used");
                    }
                }
            }
            b"llvm.global_ctors" | b"llvm.global_dtors" => {
                for &entry in members(id)? {
                    // A null function ends the list.
                    let &[priority, function, ref key @ ..] = members(entry)? else { break };
                    let Some(function) = values.symbol_or_null(function, module)? else { break };
                    let key = key.first().map(|&key| values.symbol_or_null(key, module)).transpose()?.flatten();
                    let Some(priority) = pool.signed(priority, &self.types) else { bail!("expected a priority") };
                    // The module that defines the key runs its initialiser.
                    if key.is_none_or(|key| module[key].is_defined()) {
                        let is_constructor = &*name == b"llvm.global_ctors";
                        let list = if is_constructor { &mut module.constructors } else { &mut module.destructors };
                        list.push(Structor { priority: (priority as u32).min(65535), function, key });
                    }
                }
            }
            b"llvm.global.annotations" => {}
            _ => bail!("unsupported: appending linkage"),
        }
        Ok(())
    }

    /// Whether `ty` is an array of characters of this many bytes.
    fn character_width(&self, ty: TypeId) -> Option<u8> {
        let TypeKind::Array { element, .. } = self.types[ty].kind else { return None };
        matches!(element, TypeId::I8 | TypeId::I16 | TypeId::I32).then(|| self.types[element].size as u8)
    }
}

/// The kind of a symbol, with its contents left empty, since they may refer to any other symbol.
fn provisional_kind(global: &Global, symbol: &mut SymbolData) -> SymbolKind {
    let is_weak_declaration = symbol.linkage == Linkage::ExternalWeak;
    symbol.dso_local |= symbol.linkage.is_local() || symbol.visibility != Visibility::Default && !is_weak_declaration;
    let is_emitted = global.role.is_emitted();
    let kind = match global.definition {
        Definition::Function { has_body: false, .. } if symbol.name.starts_with(b"llvm.") => SymbolKind::Reserved,
        Definition::Function { has_body: true, .. } if is_emitted => SymbolKind::Function(AttributeSet(0)),
        Definition::Function { .. } => SymbolKind::ExternalFunction,
        _ if global.role == Role::Appending || symbol.section.as_deref() == Some("llvm.metadata") => {
            SymbolKind::Reserved
        }
        Definition::Variable { initializer: Some(_), .. } if is_emitted => SymbolKind::Variable(Box::default()),
        Definition::Alias(_) if is_emitted => SymbolKind::Alias { target: Symbol(0), offset: 0, size: 0 },
        Definition::Variable { .. } | Definition::Alias(_) => SymbolKind::ExternalVariable,
        Definition::Ifunc(_) => SymbolKind::Ifunc(Symbol(0)),
    };
    if matches!(kind, SymbolKind::ExternalFunction | SymbolKind::ExternalVariable) {
        symbol.comdat = None;
    }
    kind
}

/// Names the unnamed, drops the prefix that turns mangling off, and finds a name that is used twice.
fn settle_names(module: &mut Module) -> std::result::Result<(), (usize, crate::Error)> {
    let mut unnamed = 0;
    for symbol in &mut module.symbols {
        if let Some(literal) = symbol.name.strip_prefix(b"\x01") {
            symbol.name = literal.into();
        }
        if symbol.name.is_empty() {
            unnamed += 1;
            symbol.name = format!("__unnamed_{unnamed}").into_bytes().into();
        }
    }
    let mut seen = FxHashSet::with_capacity_and_hasher(module.symbols.len(), Default::default());
    for (index, symbol) in module.symbols.iter().enumerate() {
        if !seen.insert(&*symbol.name) {
            return Err((index, error!("two symbols have the same name")));
        }
        if memchr::memchr(0, &symbol.name).is_some() {
            return Err((index, error!("a symbol's name holds a zero byte")));
        }
    }
    Ok(())
}

/// Numbers comdats by first use, since the two forms list them in different orders.
fn order_comdats(module: &mut Module) {
    let mut unplaced: Vec<_> = module.comdats.drain(..).map(Some).collect();
    let mut places = vec![Comdat(0); unplaced.len()];
    for comdat in module.symbols.iter_mut().filter_map(|symbol| symbol.comdat.as_mut()) {
        if let Some(data) = unplaced[comdat.index()].take() {
            places[comdat.index()] = Comdat::new(module.comdats.len());
            module.comdats.push(data);
        }
        *comdat = places[comdat.index()];
    }
}

/// Appends to the module's assembly, which is whole lines.
pub fn add_assembly(module: &mut Module, text: &[u8]) -> Result<()> {
    module.assembly += utf8(text, "assembly")?;
    if !module.assembly.is_empty() && !module.assembly.ends_with('\n') {
        module.assembly.push('\n');
    }
    Ok(())
}

pub fn utf8<'a>(bytes: &'a [u8], what: &str) -> Result<&'a str> {
    str::from_utf8(bytes).map_err(|_| error!("unsupported: {what} that is not UTF-8"))
}
