//! The sections through which a module talks to the linker and to other tools.

use gisel_mir::Align;
use object::elf::*;

use super::Object;
use super::sections::SectionClass;

const LINKER_OPTIONS: SectionClass = SectionClass(".linker-options", SectionType(0x6fff_4c01), SHF_EXCLUDE);
const DEPENDENT_LIBRARIES: SectionType = SectionType(0x6fff_4c04);
const PROPERTY_NOTE: u32 = 5;

impl Object<'_> {
    pub(super) fn add_notes(&mut self) {
        let module = self.module;
        let own_name = (!self.options.anonymous).then_some(concat!("gisel ", env!("CARGO_PKG_VERSION")));
        self.add_strings(".comment", SHT_PROGBITS, module.producers.iter().map(String::as_str).chain(own_name));
        self.add_strings(".GCC.command.line", SHT_PROGBITS, module.command_lines.iter().map(String::as_str));
        self.add_strings(".deplibs", DEPENDENT_LIBRARIES, module.libraries.iter().map(String::as_str));
        for word in &module.linker_options {
            let section = self.shared_section(LINKER_OPTIONS);
            self.add_data(section, Align::ONE, [word.as_bytes(), &[0]].concat().into(), Vec::new());
        }
        self.add_protection();
        // Without this section, linkers make the stack executable.
        let flags = if self.codes().any(|code| code.makes_trampolines) { SHF_EXECINSTR } else { SectionFlags(0) };
        self.shared_section(SectionClass(".note.GNU-stack", SHT_PROGBITS, flags));
    }

    fn add_strings<'s>(&mut self, name: &str, kind: SectionType, strings: impl Iterator<Item = &'s str>) {
        for string in strings {
            let section = self.string_section(name.into(), SectionFlags(0), 1);
            self.sections[section.index()].kind = kind;
            self.add_data(section, Align::ONE, [string.as_bytes(), &[0]].concat().into(), Vec::new());
        }
    }

    /// The linker turns a protection on for a program only if every object has its bit.
    fn add_protection(&mut self) {
        let (kind, bits) = (self.format.protection)(self.module);
        if bits == 0 {
            return;
        }
        let (owner, property) = (u32::from_le_bytes(*b"GNU\0"), [kind, 4, bits, 0]);
        let header = [4, size_of_val(&property) as u32, PROPERTY_NOTE, owner];
        let bytes = header.into_iter().chain(property).flat_map(u32::to_le_bytes).collect();
        let section = self.shared_section(SectionClass(".note.gnu.property", SHT_NOTE, SHF_ALLOC));
        self.add_data(section, Align::of(8), bytes, Vec::new());
    }
}
