//! In a shared library, a symbol that is both exported and `dso_local` must be reached by a name that the loader
//! cannot interpose. The linker refuses a direct reference to its own name, or sends it through a stub.

use gisel_mir::module::{Linkage, SymbolData, SymbolKind, Visibility};
use gisel_mir::{Module, Symbol};

pub fn add(module: &mut Module) {
    for index in 0..module.symbols.len() {
        let data = &module.symbols[index];
        if !needs_alias(module, data) {
            continue;
        }
        let alias = SymbolData {
            name: [&data.name, &b"$local"[..]].concat().into(),
            kind: SymbolKind::Alias { target: Symbol::new(index), offset: 0, size: 0 },
            linkage: Linkage::Private,
            dso_local: true,
            ..SymbolData::default()
        };
        module.symbols[index].local_alias = Some(Symbol::new(module.symbols.len()));
        module.symbols.push(alias);
    }
}

fn needs_alias(module: &Module, data: &SymbolData) -> bool {
    let is_exported = data.linkage == Linkage::External && data.visibility == Visibility::Default;
    let has_own_address = match data.kind {
        SymbolKind::Function(_) | SymbolKind::Variable(_) => true,
        SymbolKind::Alias { target, .. } => !matches!(module[target].kind, SymbolKind::Ifunc(_)),
        _ => false,
    };
    // The linker may drop this copy of a group, and a local name would go with it.
    let may_be_dropped = data.comdat.is_some_and(|comdat| module.comdats[comdat.index()].deduplicate);
    data.dso_local && is_exported && has_own_address && !may_be_dropped && data.thread_local.is_none() && !data.is_far
}
