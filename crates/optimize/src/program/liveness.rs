//! Which definitions the object needs: those that others can name, and all that those refer to.

use gisel_mir::module::{DataTarget, Linkage, SymbolData, SymbolKind, Variable};
use gisel_mir::{Module, Symbol};
use rustc_hash::FxHashSet;

pub struct Liveness<'a> {
    module: &'a Module,
    is_live: Vec<bool>,
    pending: Vec<Symbol>,
    /// By comdat, the members that have not been asked for. The linker keeps or drops a group as a whole.
    groups: Vec<Vec<Symbol>>,
}

fn named_by_variable(variable: &Variable) -> impl Iterator<Item = Symbol> {
    let targets = variable.references.iter().flat_map(|reference| [Some(reference.target), reference.base]).flatten();
    targets.map(|target| match target {
        DataTarget::Symbol(symbol) => symbol,
        DataTarget::Label(label) => label.function,
    })
}

/// What a symbol refers to, apart from its code.
fn named_by(data: &SymbolData) -> impl Iterator<Item = Symbol> {
    let (variable, target) = match &data.kind {
        SymbolKind::Variable(variable) => (Some(variable), None),
        SymbolKind::Alias { target, .. } | SymbolKind::Ifunc(target) => (None, Some(*target)),
        _ => (None, None),
    };
    let in_bytes = variable.into_iter().chain(&data.prefix).flat_map(|variable| named_by_variable(variable));
    in_bytes.chain(target).chain(data.associated.flatten())
}

/// The symbols that the loader, the assembler or something else uses.
fn used_unseen(module: &Module) -> impl Iterator<Item = Symbol> {
    let is_in_name = |letter: char| letter.is_alphanumeric() || "_.$".contains(letter);
    let words = module.assembly.split(|letter| !is_in_name(letter)).map(|word| word.trim_start_matches('$').as_bytes());
    let words: FxHashSet<&[u8]> = words.collect();
    let named =
        module.symbols().filter(move |(_, data)| data.is_used || !words.is_empty() && words.contains(&*data.name));
    let structors = module.constructors.iter().chain(&module.destructors);
    structors.flat_map(|entry| [Some(entry.function), entry.key]).flatten().chain(named.map(|entry| entry.0))
}

impl<'a> Liveness<'a> {
    pub fn new(module: &'a Module) -> Self {
        let mut groups = vec![Vec::new(); module.comdats.len()];
        for (symbol, data) in module.symbols() {
            data.comdat.into_iter().for_each(|comdat| groups[comdat.index()].push(symbol));
        }
        let mut liveness = Liveness { module, is_live: vec![false; module.symbols.len()], pending: Vec::new(), groups };
        let exported =
            module.symbols().filter(|(_, data)| data.is_defined() && !data.is_droppable).map(|entry| entry.0);
        exported.chain(used_unseen(module)).for_each(|symbol| liveness.need(symbol));
        liveness
    }

    pub fn need(&mut self, symbol: Symbol) {
        if !std::mem::replace(&mut self.is_live[symbol.index()], true) {
            self.pending.push(symbol);
        }
    }

    /// Those that share a comdat, of which no member has been given yet.
    pub(super) fn grouped(&self) -> impl Iterator<Item = Symbol> {
        self.groups.iter().filter(|group| group.len() > 1).flatten().copied()
    }

    /// The live symbols that something other than code refers to.
    pub(super) fn named_in_data(&self) -> impl Iterator<Item = Symbol> {
        let live = self.module.symbols().filter(|(symbol, _)| self.is_live[symbol.index()]);
        live.flat_map(|(_, data)| named_by(data)).chain(used_unseen(self.module))
    }

    /// By symbol.
    pub fn finish(self) -> Vec<bool> {
        self.is_live
    }

    /// Turns the definitions that are not live into declarations, which reach no object.
    pub fn drop_dead(module: &mut Module, is_live: &[bool]) {
        for (data, _) in
            module.symbols.iter_mut().zip(is_live).filter(|(data, is_live)| data.is_defined() && !**is_live)
        {
            let kind = if data.is_function() { SymbolKind::ExternalFunction } else { SymbolKind::ExternalVariable };
            *data = SymbolData {
                name: std::mem::take(&mut data.name),
                kind,
                linkage: Linkage::External,
                ..SymbolData::default()
            };
        }
        module.debug.globals.retain(|(symbol, _)| is_live[symbol.index()]);
    }
}

/// Gives each live symbol once. What its code refers to is the caller's to [`Liveness::need`].
impl Iterator for Liveness<'_> {
    type Item = Symbol;

    fn next(&mut self) -> Option<Symbol> {
        let symbol = self.pending.pop()?;
        let data = &self.module[symbol];
        let group = data.comdat.map(|comdat| std::mem::take(&mut self.groups[comdat.index()])).unwrap_or_default();
        named_by(data).chain(data.local_alias).chain(group).for_each(|other| self.need(other));
        Some(symbol)
    }
}
