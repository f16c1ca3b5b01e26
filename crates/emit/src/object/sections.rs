//! Which section each thing goes in.

use std::borrow::Cow;
use std::hash::BuildHasher;

use gisel_mir::module::{Comdat, SymbolData, Variable};
use gisel_mir::{Align, Symbol};
use object::elf::*;
use rustc_hash::FxBuildHasher;
use smallvec::SmallVec;

use super::{Object, PieceId, SectionId};
use crate::Code;
use crate::names::private_prefix;

#[derive(Debug, Clone, Copy, Default)]
pub struct SectionOptions {
    pub function_sections: bool,
    pub data_sections: bool,
    /// Variables that start as zero go with the others, and not in `.bss`.
    pub zeros_in_data: bool,
    /// `.comment` does not name gisel.
    pub anonymous: bool,
    /// An object lists the symbols whose addresses matter, so that the linker may fold the others.
    pub address_significance: bool,
    /// Addresses in constants are filled in at load time, so such constants cannot be read-only from the start.
    pub position_independent: bool,
}

#[derive(Debug, Clone, Default, PartialEq, Eq, Hash)]
pub struct SectionKey {
    pub name: Cow<'static, [u8]>,
    pub group: Option<Comdat>,
    pub retained: bool,
    /// As in [`SymbolData::associated`].
    pub associated: Option<Option<Symbol>>,
}

impl SectionKey {
    pub fn named(name: impl Into<Cow<'static, [u8]>>) -> SectionKey {
        SectionKey { name: name.into(), ..SectionKey::default() }
    }

    fn for_symbol(name: Vec<u8>, owner: &SymbolData) -> SectionKey {
        SectionKey { name: name.into(), group: owner.comdat, retained: owner.retained, associated: owner.associated }
    }
}

pub struct Section {
    pub key: SectionKey,
    pub kind: SectionType,
    pub flags: SectionFlags,
    /// The size of what the linker may merge.
    pub entry_size: u8,
    pub align: Align,
    pub size: u64,
    pub pieces: SmallVec<[PieceId; 4]>,
}

/// The usual name, type and flags for one kind of content.
#[derive(Clone, Copy)]
pub struct SectionClass(pub &'static str, pub SectionType, pub SectionFlags);

const fn flags(first: SectionFlags, second: SectionFlags) -> SectionFlags {
    SectionFlags(first.0 | second.0)
}

const WRITABLE: SectionFlags = flags(SHF_ALLOC, SHF_WRITE);
pub const TEXT: SectionClass = SectionClass(".text", SHT_PROGBITS, flags(SHF_ALLOC, SHF_EXECINSTR));
/// Linkers gather each of these. The last dot keeps them apart from the section of a function named `hot`.
const HOT_TEXT: SectionClass = SectionClass(".text.hot.", TEXT.1, TEXT.2);
const COLD_TEXT: SectionClass = SectionClass(".text.unlikely.", TEXT.1, TEXT.2);
const PATCH_SITES: SectionClass = SectionClass("__patchable_function_entries", SHT_PROGBITS, WRITABLE);
pub const READ_ONLY: SectionClass = SectionClass(".rodata", SHT_PROGBITS, SHF_ALLOC);
pub const RELOCATED: SectionClass = SectionClass(".data.rel.ro", SHT_PROGBITS, WRITABLE);
pub const EXCEPTION_TABLES: SectionClass = SectionClass(".gcc_except_table", SHT_PROGBITS, SHF_ALLOC);
pub const CONSTRUCTORS: SectionClass = SectionClass(".init_array", SHT_INIT_ARRAY, WRITABLE);
pub const DESTRUCTORS: SectionClass = SectionClass(".fini_array", SHT_FINI_ARRAY, WRITABLE);
const DATA: SectionClass = SectionClass(".data", SHT_PROGBITS, WRITABLE);
const ZEROED: SectionClass = SectionClass(".bss", SHT_NOBITS, WRITABLE);
const THREAD_DATA: SectionClass = SectionClass(".tdata", SHT_PROGBITS, flags(WRITABLE, SHF_TLS));
const THREAD_ZEROED: SectionClass = SectionClass(".tbss", SHT_NOBITS, flags(WRITABLE, SHF_TLS));

/// For each class of variable, the attribute that names another section for it, and its name for large variables.
const ALTERNATIVES: [(SectionClass, &str, &str); 4] = [
    (DATA, "data-section", ".ldata"),
    (ZEROED, "bss-section", ".lbss"),
    (READ_ONLY, "rodata-section", ".lrodata"),
    (RELOCATED, "relro-section", ".ldata.rel.ro"),
];

/// Names whose type the linker and loader rely on, also with a suffix.
const SPECIAL: [SectionClass; 7] = [
    CONSTRUCTORS,
    DESTRUCTORS,
    SectionClass(".preinit_array", SHT_PREINIT_ARRAY, WRITABLE),
    SectionClass(".note", SHT_NOTE, SHF_ALLOC),
    ZEROED,
    THREAD_ZEROED,
    THREAD_DATA,
];

/// The linker drops or keeps whole sections, and padding to an alignment beyond any page's would fill the file.
fn needs_own_section(data: &SymbolData) -> bool {
    data.comdat.is_some()
        || data.retained
        || data.associated.is_some()
        || data.align.is_some_and(|align| align.bytes() > 1 << 16)
}

impl Object<'_> {
    /// Finds or adds a section. Contents of different classes in one named section add up their flags.
    pub(crate) fn section(&mut self, key: SectionKey, SectionClass(_, kind, flags): SectionClass) -> SectionId {
        let hash = FxBuildHasher.hash_one(&key);
        let is_same = |id: &SectionId| self.sections[id.index()].key == key;
        let id = self.section_ids.find(hash, is_same).copied().unwrap_or_else(|| {
            let flag_if = |is_set, flag| if is_set { flag } else { SectionFlags(0) };
            let flags = flag_if(key.retained, SHF_GNU_RETAIN) | flag_if(key.associated.is_some(), SHF_LINK_ORDER);
            let (id, pieces) = (SectionId::new(self.sections.len()), SmallVec::new());
            self.sections.push(Section { key, kind, flags, entry_size: 0, align: Align::ONE, size: 0, pieces });
            self.section_ids.insert_unique(hash, id, |id| FxBuildHasher.hash_one(&self.sections[id.index()].key));
            id
        });
        let section = &mut self.sections[id.index()];
        section.flags |= flags;
        if section.kind == SHT_NOBITS {
            section.kind = kind;
        }
        id
    }

    pub(crate) fn shared_section(&mut self, class: SectionClass) -> SectionId {
        self.section(SectionKey::named(class.0.as_bytes()), class)
    }

    /// The section for something that belongs to `owner`, and is discarded with it where the linker can do that.
    fn owned_section(&mut self, class: SectionClass, owner: &SymbolData, is_separate: bool) -> SectionId {
        if !is_separate && !needs_own_section(owner) {
            return self.shared_section(class);
        }
        let name =
            [class.0.trim_end_matches('.').as_bytes(), b".", private_prefix(owner).as_bytes(), &owner.name].concat();
        self.section(SectionKey::for_symbol(name, owner), class)
    }

    fn named_section(&mut self, name: &str, class: SectionClass, owner: &SymbolData) -> SectionId {
        self.section(SectionKey::for_symbol(name.into(), owner), class)
    }

    pub(super) fn code_section(&mut self, code: &Code) -> SectionId {
        let data = &self.module[code.symbol];
        let text = match data.attributes.as_deref() {
            Some(attributes) if attributes.hot => HOT_TEXT,
            Some(attributes) if attributes.cold => COLD_TEXT,
            _ => TEXT,
        };
        let class = code.section_class.map_or(text, |(kind, flags)| SectionClass("", kind, flags));
        match data.section.as_deref().or_else(|| data.attribute("implicit-section-name")) {
            Some(name) => self.named_section(name, class, data),
            None => self.function_section(class, code.symbol),
        }
    }

    /// The linker keeps it exactly when it keeps the function.
    pub(super) fn patch_site_section(&mut self, function: Symbol) -> SectionId {
        let data = &self.module[function];
        let name = data.attribute("patchable-function-entry-section").filter(|name| !name.is_empty());
        let name = name.unwrap_or(PATCH_SITES.0).as_bytes().to_vec().into();
        let key = SectionKey { name, group: data.comdat, retained: false, associated: Some(Some(function)) };
        self.section(key, PATCH_SITES)
    }

    pub(super) fn function_section(&mut self, class: SectionClass, function: Symbol) -> SectionId {
        self.owned_section(class, &self.module[function], self.options.function_sections)
    }

    pub(super) fn variable_section(&mut self, data: &SymbolData, variable: &Variable, align: Align) -> SectionId {
        let is_zero = variable.references.is_empty() && variable.bytes.iter().all(|&byte| byte == 0);
        let has_addresses = variable.references.iter().any(|reference| reference.base.is_none());
        let may_be_zeroed = is_zero && data.section.is_none() && !self.options.zeros_in_data;
        let mut class = match (data.thread_local, variable.is_constant) {
            (Some(_), _) if may_be_zeroed => THREAD_ZEROED,
            (Some(_), _) => THREAD_DATA,
            (None, true) if has_addresses && self.options.position_independent => RELOCATED,
            (None, true) => READ_ONLY,
            (None, false) if may_be_zeroed => ZEROED,
            (None, false) => DATA,
        };
        let alternative = ALTERNATIVES.iter().find(|alternative| alternative.0.0 == class.0);
        if let (Some(&(.., name)), Some(large), true) = (alternative, self.format.large_section, data.is_large) {
            class = SectionClass(name, class.1, class.2 | large);
        }
        if let Some(name) = data.section.as_deref().or_else(|| data.attribute(alternative?.1)) {
            if data.is_excluded {
                return self.named_section(name, SectionClass("", SHT_PROGBITS, SHF_EXCLUDE), data);
            }
            let is_named = |class: &SectionClass| {
                name.strip_prefix(class.0).is_some_and(|suffix| suffix.is_empty() || suffix.starts_with('.'))
            };
            let special = SPECIAL.into_iter().find(|special| is_named(special) && (is_zero || special.1 != SHT_NOBITS));
            return self.named_section(name, special.unwrap_or(class), data);
        }
        let is_mergeable = class.0 == READ_ONLY.0 && data.unnamed_addr && !needs_own_section(data);
        match variable.string_width {
            Some(width) if is_mergeable => {
                self.string_section(format!(".rodata.str{width}.{}", align.bytes()), SHF_ALLOC, width)
            }
            _ => self.owned_section(class, data, self.options.data_sections),
        }
    }

    /// A section of strings that the linker merges.
    pub(crate) fn string_section(&mut self, name: String, flags: SectionFlags, width: u8) -> SectionId {
        let key = SectionKey::named(name.into_bytes());
        let id = self.section(key, SectionClass("", SHT_PROGBITS, flags | SHF_MERGE | SHF_STRINGS));
        self.sections[id.index()].entry_size = width;
        id
    }
}
