//! Places a module's variables, constructors and notes.

use gisel_mir::Align;
use gisel_mir::module::{DataTarget, Linkage, Structor, SymbolData, SymbolKind, Variable};
use object::elf::{SHT_PROGBITS, SectionFlags};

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
            let place = |target| match target {
                DataTarget::Symbol(symbol) => Place::Symbol(symbol),
                DataTarget::Label(label) => self.block_place(label),
            };
            let references = variable.references.iter().map(|reference| Reference {
                offset: reference.offset,
                size: reference.size,
                target: place(reference.target),
                base: reference.base.map_or(Base::Zero, |base| Base::Place(place(base))),
                addend: reference.addend,
            });
            let content = Content::Data { bytes: variable.bytes[..].into(), references: references.collect() };
            let shape = Self::shape_of(data, variable);
            let section = self.variable_section(data, variable, shape.1);
            self.add_piece(section, Some(symbol), shape, content);
        }
        self.add_structors(CONSTRUCTORS, &self.module.constructors);
        self.add_structors(DESTRUCTORS, &self.module.destructors);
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
            let section = self.section(SectionKey { name: name.into_bytes().into(), group, retained: false }, class);
            let pointer = Reference::pointer(0, Place::Symbol(structor.function));
            self.add_data(section, Align::of(8), [0; 8][..].into(), vec![pointer]);
        }
    }

    pub(super) fn add_module_notes(&mut self) {
        for producer in &self.module.producers {
            let section = self.string_section(".comment".into(), SectionFlags(0), 1);
            self.add_data(section, Align::ONE, [producer.as_bytes(), &[0]].concat().into(), Vec::new());
        }
        // Without this section, linkers make the stack executable.
        self.shared_section(SectionClass(".note.GNU-stack", SHT_PROGBITS, SectionFlags(0)));
    }
}
