//! Which of several definitions of a name counts, so that a C++ inline variable, say, exists once.

use gisel_mir::module::{DataTarget, Linkage, SymbolData, SymbolKind};
use gisel_mir::{Module, Symbol};
use gisel_reader::Input;
use rustc_hash::FxHashSet;

/// The strongest definition counts, and of equals the first. Two that are `Strong` are an error.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Strength {
    Weak,
    Common {
        size: u64,
    },
    /// Any definition in an earlier load, which is in use already.
    Loaded,
    Strong,
}

impl Strength {
    pub fn of(linkage: Linkage, size: u64) -> Strength {
        match linkage {
            Linkage::Weak => Strength::Weak,
            Linkage::Common => Strength::Common { size },
            _ => Strength::Strong,
        }
    }
}

/// Makes a declaration of each weak or common definition for which `has_lost` says that another module's counts.
pub fn give_way(input: &mut Input, mut has_lost: impl FnMut(&[u8], Strength) -> bool) {
    let module = &mut input.module;
    let mut losers = FxHashSet::default();
    for (symbol, data) in module.symbols() {
        let strength = Strength::of(data.linkage, data.size.unwrap_or(0));
        if strength != Strength::Strong && !matches!(data.kind, SymbolKind::Reserved) && has_lost(&data.name, strength)
        {
            losers.insert(symbol);
        }
    }
    if losers.is_empty() {
        return;
    }
    spare_needed(module, &mut losers);
    let declarations: Vec<_> = losers.iter().map(|&symbol| (symbol, declaration_of(module, symbol))).collect();
    for (symbol, kind) in declarations {
        let data = &mut module.symbols[symbol.index()];
        (data.kind, data.linkage, data.comdat) = (kind, Linkage::External, None);
    }
    module.debug.globals.retain(|(symbol, _)| !losers.contains(symbol));
    input.bodies.retain(|body| !losers.contains(&body.symbol));
}

fn declaration_of(module: &Module, symbol: Symbol) -> SymbolKind {
    let object = if let SymbolKind::Alias { target, .. } = module[symbol].kind { target } else { symbol };
    if module[object].is_function() { SymbolKind::ExternalFunction } else { SymbolKind::ExternalVariable }
}

/// Takes out of `losers` what the definitions that stay lead into.
fn spare_needed(module: &Module, losers: &mut FxHashSet<Symbol>) {
    let mut staying: Vec<_> = module.symbols().map(|entry| entry.0).filter(|symbol| !losers.contains(symbol)).collect();
    while let Some(symbol) = staying.pop() {
        staying.extend(led_into(&module[symbol]).into_iter().filter(|needed| losers.remove(needed)));
    }
}

/// What an alias, an ifunc or the address of a block needs to be defined in its own module.
fn led_into(data: &SymbolData) -> Vec<Symbol> {
    match &data.kind {
        SymbolKind::Alias { target, .. } | SymbolKind::Ifunc(target) => vec![*target],
        SymbolKind::Variable(variable) => {
            let functions = variable.references.iter().filter_map(|reference| match reference.target {
                DataTarget::Label(label) => Some(label.function),
                DataTarget::Symbol(_) => None,
            });
            functions.collect()
        }
        _ => Vec::new(),
    }
}
