//! Merges what assembly text says about names into the module's symbols.

use std::hash::BuildHasher;

use gisel_mir::module::{Linkage, SymbolData, SymbolKind, Variable, Visibility};
use gisel_mir::{Module, Symbol, Unsupported, unsupported};
use hashbrown::HashTable;
use object::elf::{SHF_TLS, STT_NOTYPE, STT_TLS};
use rustc_hash::FxBuildHasher;

use super::{Declaration, DeclaredTypes, Definition, Referred, Unit};
use crate::Code;

pub struct Names {
    symbols: HashTable<Symbol>,
    /// Undefined symbols that go by another name in the object.
    renamed: Vec<(Symbol, Box<str>)>,
    types: DeclaredTypes,
}

fn hash_in(module: &Module) -> impl Fn(&Symbol) -> u64 {
    |&symbol| FxBuildHasher.hash_one(&*module[symbol].name)
}

impl Names {
    pub fn of(module: &Module) -> Names {
        let (mut symbols, hash) = (HashTable::with_capacity(module.symbols.len()), hash_in(module));
        module.symbols().for_each(|(symbol, _)| _ = symbols.insert_unique(hash(&symbol), symbol, &hash));
        Names { symbols, renamed: Vec::new(), types: DeclaredTypes::default() }
    }

    fn named(&mut self, module: &mut Module, name: &str) -> Symbol {
        let (name, new) = (name.as_bytes(), Symbol::new(module.symbols.len()));
        let hash = FxBuildHasher.hash_one(name);
        if let Some(&known) = self.symbols.find(hash, |&symbol| *module[symbol].name == *name) {
            return known;
        }
        module.symbols.push(SymbolData {
            name: name.into(),
            kind: SymbolKind::ExternalVariable,
            ..SymbolData::default()
        });
        self.symbols.insert_unique(hash, new, hash_in(module));
        new
    }

    pub fn symbol_of(
        &mut self,
        module: &mut Module,
        target: &Referred,
        unit: &Unit,
        codes: &[Code],
    ) -> Result<Symbol, Unsupported> {
        match target {
            Referred::Name(name) => match self.named(module, name) {
                symbol if name.starts_with(".L") && !module[symbol].is_defined() => {
                    Err(unsupported!("assembly that uses the label '{name}' and never defines it"))
                }
                symbol => Ok(symbol),
            },
            Referred::Symbol(symbol) => Ok(*symbol),
            Referred::Start(site) => Ok(codes[unit.code_at(*site)].symbol),
            Referred::Block(_) => Err(unsupported!("assembly that gives a name to a block's address")),
        }
    }

    /// Labels come first, then what is defined from other names, and last what is said about any of them.
    pub fn declare(&mut self, module: &mut Module, units: &[Unit], codes: &[Code]) -> Result<(), Unsupported> {
        let all = || units.iter().flat_map(|unit| unit.text.declarations.iter().map(move |said| (unit, said)));
        let is_derived = |said: &Declaration| matches!(said.definition, Some(Definition::At(Referred::Name(_), _)));
        for derived in [false, true] {
            for (unit, said) in all().filter(|(_, said)| is_derived(said) == derived) {
                self.define(module, said, unit, codes)?;
            }
        }
        for (_, said) in all() {
            match &said.definition {
                Some(Definition::VersionOf(_)) => {}
                _ => self.describe(module, said),
            }
        }
        for (_, said) in all() {
            match &said.definition {
                Some(Definition::VersionOf(plain)) => self.add_version(module, plain, &said.name),
                Some(Definition::At(..)) => self.inherit_type(module, &said.name),
                _ => {}
            }
        }
        Ok(())
    }

    fn define(
        &mut self,
        module: &mut Module,
        said: &Declaration,
        unit: &Unit,
        codes: &[Code],
    ) -> Result<(), Unsupported> {
        let Some(definition @ (Definition::At(..) | Definition::Common(..))) = &said.definition else { return Ok(()) };
        let symbol = self.named(module, &said.name);
        if module[symbol].is_defined() {
            // Text that guards a weak definition with `.ifndef` cannot see the text of other functions.
            let is_shared = said.linkage == Some(Linkage::Weak) && module[symbol].linkage == Linkage::Weak;
            return is_shared.then_some(()).ok_or_else(|| unsupported!("assembly that defines '{}' again", said.name));
        }
        let local = if said.name.starts_with(".L") { Linkage::Private } else { Linkage::Internal };
        let (kind, linkage, comdat) = match *definition {
            Definition::At(ref target, offset) => {
                let target = self.symbol_of(module, target, unit, codes)?;
                if offset == 0 && !module[target].is_defined() && said.linkage.is_none() {
                    self.renamed.push((symbol, module[target].display_name().into()));
                    return Ok(());
                }
                let was_weak = module[symbol].linkage == Linkage::ExternalWeak;
                let linkage = said.linkage.unwrap_or(if was_weak { Linkage::Weak } else { local });
                (SymbolKind::Alias { target, offset, size: 0 }, linkage, module[target].comdat)
            }
            Definition::Common(size, align) => {
                module.symbols[symbol.index()].align = Some(align);
                let linkage = if said.linkage == Some(Linkage::Internal) { local } else { Linkage::Common };
                (SymbolKind::Variable(Box::new(Variable { size, ..Variable::default() })), linkage, None)
            }
            Definition::VersionOf(_) => return Ok(()),
        };
        let data = &mut module.symbols[symbol.index()];
        (data.kind, data.linkage, data.comdat) = (kind, linkage, comdat);
        if let Definition::At(Referred::Start(site), _) = *definition {
            let is_thread_local =
                codes[unit.code_at(site)].section_class.is_some_and(|class| class.1.contains(SHF_TLS));
            self.types.insert(symbol, if is_thread_local { STT_TLS } else { STT_NOTYPE });
        }
        Ok(())
    }

    fn describe(&mut self, module: &mut Module, said: &Declaration) {
        let symbol = self.named(module, &said.name);
        let data = &mut module.symbols[symbol.index()];
        match (said.linkage, data.is_defined()) {
            (Some(linkage), true) if data.linkage != Linkage::Common => data.linkage = linkage,
            (Some(Linkage::Weak), false) => data.linkage = Linkage::ExternalWeak,
            // The linker must look for it, even if nothing refers to it.
            (Some(Linkage::External), false) => _ = self.types.entry(symbol).or_insert(STT_NOTYPE),
            _ => {}
        }
        data.visibility = said.visibility.unwrap_or(data.visibility);
        if let Some(kind) = said.kind.filter(|_| self.types.get(&symbol) != Some(&STT_TLS)) {
            self.types.insert(symbol, kind);
        }
        if let (SymbolKind::Alias { size, .. }, Some(given)) = (&mut data.kind, said.size) {
            *size = given;
        }
    }

    /// A second name for a label has the label's type, unless it was given one.
    fn inherit_type(&mut self, module: &mut Module, name: &str) {
        let symbol = self.named(module, name);
        if let SymbolKind::Alias { target, .. } = module[symbol].kind
            && let Some(&kind) = self.types.get(&target)
        {
            self.types.entry(symbol).or_insert(kind);
        }
    }

    /// `@@@` gives a definition the default version, and a reference the plain one.
    fn add_version(&mut self, module: &mut Module, plain: &str, versioned: &str) {
        let target = self.named(module, plain);
        let original = module[target].clone();
        if !original.is_defined() {
            return self.renamed.push((target, versioned.replace("@@@", "@").into()));
        }
        let size = match &original.kind {
            SymbolKind::Variable(variable) => variable.size,
            SymbolKind::Alias { size, .. } => *size,
            _ => 0,
        };
        let (name, kind) = (versioned.replace("@@@", "@@"), SymbolKind::Alias { target, offset: 0, size });
        let symbol = self.named(module, &name);
        self.types.extend(self.types.get(&target).map(|&kind| (symbol, kind)));
        let visibility = if original.linkage.is_local() { Visibility::Default } else { original.visibility };
        module.symbols[symbol.index()] = SymbolData { name: name.into_bytes().into(), kind, visibility, ..original };
    }

    /// Renames undefined symbols. Library calls are by name, so they follow.
    pub fn finish(self, module: &mut Module, codes: &mut [Code]) -> DeclaredTypes {
        for (symbol, name) in self.renamed {
            let old = std::mem::replace(&mut module.symbols[symbol.index()].name, name.as_bytes().into());
            let calls = codes.iter_mut().flat_map(|code| &mut code.rare).flat_map(|rare| &mut rare.externals);
            calls.filter(|called| *called.as_bytes() == *old).for_each(|called| called.clone_from(&name));
        }
        self.types
    }
}
