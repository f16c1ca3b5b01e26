//! Split DWARF. The unit goes to sections that the linker never reads, and a skeleton stays to say where it is.

use std::hash::{DefaultHasher, Hash, Hasher};

use gimli::constants::*;
use gisel_mir::debug::Field;
use gisel_mir::{Align, Module, Unsupported};
use object::elf::{SHF_EXCLUDE, SHF_MERGE, SHF_STRINGS, SHT_PROGBITS};

use super::data::Data;
use super::shapes::Shapes;
use super::tree::{Header, Tree};
use super::unit::Unit;
use crate::object::{Place, SectionClass, SectionKey};
use crate::{Object, SectionOptions, write_elf};

fn add_split_section(object: &mut Object, name: &str, data: Data) {
    let is_strings = name == ".debug_str";
    let flags = if is_strings { SHF_EXCLUDE | SHF_MERGE | SHF_STRINGS } else { SHF_EXCLUDE };
    let section =
        object.section(SectionKey::named(format!("{name}.dwo").into_bytes()), SectionClass("", SHT_PROGBITS, flags));
    object.sections[section.index()].entry_size = is_strings.into();
    object.add_data(section, Align::ONE, data.bytes.into(), data.references);
}

/// The `.dwo` file of an object that keeps its unit apart.
pub fn write_split_file(object: &Object) -> Result<Vec<u8>, Unsupported> {
    let module = Module::default();
    let options = SectionOptions { anonymous: true, ..SectionOptions::default() };
    let mut file = Object::new(&module, &[], object.format, options)?;
    file.compression = object.compression;
    for (name, bytes) in &object.split_sections {
        add_split_section(&mut file, name, Data { bytes: bytes.clone(), references: Vec::new() });
    }
    write_elf(&file)
}

impl Unit<'_, '_> {
    /// Adds to one of the unit's own sections. Gives no place if the unit is split off, and so has them to itself.
    pub fn place(&mut self, section: &'static str, data: Data) -> Option<Place> {
        if !self.is_split {
            return Some(data.place_in(section, self.object));
        }
        data.bytes.hash(&mut self.signature);
        match self.shared.options.keeps_split_apart {
            true => self.object.split_sections.push((section, data.bytes)),
            false => add_split_section(self.object, section, data),
        }
        None
    }

    /// What ties the unit to its skeleton. The unit's entry is open, and its tables are written.
    pub fn sign(&mut self) -> u64 {
        let mut hasher: DefaultHasher = self.signature.clone();
        self.tree.contents().hash(&mut hasher);
        let signature = hasher.finish();
        if self.shared.version < 5 {
            self.tree.attribute(DW_AT_GNU_dwo_id, DW_FORM_data8).fixed(signature, 8);
        }
        signature
    }

    pub fn file_attribute(&self) -> DwAt {
        if self.shared.version < 5 { DW_AT_GNU_dwo_name } else { DW_AT_dwo_name }
    }

    /// Starts a new tree, whose one entry is open.
    pub fn begin_skeleton(&mut self, signature: u64) -> Header {
        let version = self.shared.version;
        (self.tree, self.is_split) = (Tree::new(version, Shapes::default()), false);
        self.tree.begin_root(if version < 5 { DW_TAG_compile_unit } else { DW_TAG_skeleton_unit });
        let file = self.shared.strings.add(self.shared.options.split_file.clone().unwrap_or_default().into());
        let folder = self.shared.strings.add(self.node.get(Field::File).get(Field::Directory).text().into());
        self.unnumbered_text(self.file_attribute(), file);
        self.unnumbered_text(DW_AT_comp_dir, folder);
        if version < 5 {
            self.tree.attribute(DW_AT_GNU_dwo_id, DW_FORM_data8).fixed(signature, 8);
        }
        Header { kind: DW_UT_skeleton, signature: Some(signature) }
    }
}
