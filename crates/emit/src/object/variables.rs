//! Places a module's variables and constructors.

use gisel_mir::module::{DataReference, DataTarget, Linkage, Structor, SymbolData, SymbolKind, Variable};
use gisel_mir::{Align, Symbol};

use super::sections::{CONSTRUCTORS, DESTRUCTORS, SectionClass};
use super::{Base, Content, Object, Place, Reference, SectionKey};

const DEFAULT_PRIORITY: u32 = 65535;

impl Object<'_> {
    /// Its size, which is not zero where it needs an address of its own, and its alignment.
    pub(crate) fn shape_of(data: &SymbolData, variable: &Variable) -> (u64, Align) {
        let size = variable.size.max(data.section.is_none().into());
        (size, data.align.unwrap_or(Align::of(size.clamp(1, 16))))
    }

    pub(super) fn add_variables(&mut self) {
        for (symbol, data) in self.module.symbols() {
            let SymbolKind::Variable(variable) = &data.kind else { continue };
            if data.linkage == Linkage::Common {
                continue;
            }
            let content = Content::Data { bytes: variable.bytes[..].into(), references: self.references_of(variable) };
            let shape = Self::shape_of(data, variable);
            let section = self.variable_section(data, variable, shape.1);
            self.add_piece(section, Some(symbol), shape, content);
        }
        self.add_structors(CONSTRUCTORS, &self.module.constructors);
        self.add_structors(DESTRUCTORS, &self.module.destructors);
    }

    pub(super) fn references_of(&self, variable: &Variable) -> Vec<Reference> {
        let place = |target| match target {
            DataTarget::Symbol(symbol) => Place::Symbol(symbol),
            DataTarget::Label(label) => self.block_place(label),
        };
        let convert = |reference: &DataReference| {
            let target = match (reference.target, reference.base) {
                (DataTarget::Symbol(symbol), Some(_)) => self.end_of_distance(symbol, reference),
                (target, _) => place(target),
            };
            let base = reference.base.map_or(Base::Zero, |base| Base::Place(place(base)));
            Reference { offset: reference.offset, size: reference.size, target, base, addend: reference.addend }
        };
        variable.references.iter().map(convert).collect()
    }

    /// The loader cannot fill in a distance, so it must lead to something that is not interposed.
    fn end_of_distance(&self, symbol: Symbol, reference: &DataReference) -> Place {
        let data = &self.module[symbol];
        let allows_stub = reference.allows_stub || data.is_function() && data.unnamed_addr;
        match data.local_alias {
            Some(alias) => Place::Symbol(alias),
            None if allows_stub && reference.size == 4 && !data.dso_local => Place::Stub(symbol),
            None => Place::Symbol(symbol),
        }
    }

    fn add_structors(&mut self, class: SectionClass, structors: &[Structor]) {
        for structor in structors {
            let key = structor.key.map(|key| &self.module[key]);
            if key.is_some_and(|key| !key.is_defined()) {
                continue;
            }
            let name = match structor.priority {
                DEFAULT_PRIORITY => class.0.to_owned(),
                priority => format!("{}.{priority:05}", class.0),
            };
            let group = key.and_then(|key| key.comdat);
            let section = self.section(SectionKey { group, ..SectionKey::named(name.into_bytes()) }, class);
            let pointer = Reference::pointer(0, Place::Symbol(structor.function));
            self.add_data(section, Align::of(8), [0; 8][..].into(), vec![pointer]);
        }
    }
}
