//! The directives that choose a section.

use gisel_emit::assembled::{Group, NamedSection};
use gisel_emit::elf_constants::*;

use super::{Outcome, Program, Stream, text};

/// Indices of streams.
#[derive(Default)]
pub(super) struct State {
    pub current: usize,
    previous: usize,
    saved: Vec<(usize, usize)>,
}

/// The type and flags that a name implies, alone or with a suffix.
const CONVENTIONS: [(&str, SectionType, &str); 12] = [
    (".text", SHT_PROGBITS, "ax"),
    (".init", SHT_PROGBITS, "ax"),
    (".fini", SHT_PROGBITS, "ax"),
    (".rodata", SHT_PROGBITS, "a"),
    (".data", SHT_PROGBITS, "aw"),
    (".bss", SHT_NOBITS, "aw"),
    (".tdata", SHT_PROGBITS, "awT"),
    (".tbss", SHT_NOBITS, "awT"),
    (".init_array", SHT_INIT_ARRAY, "aw"),
    (".fini_array", SHT_FINI_ARRAY, "aw"),
    (".preinit_array", SHT_PREINIT_ARRAY, "aw"),
    (".note", SHT_NOTE, ""),
];

pub(super) fn standard(name: &str) -> NamedSection {
    let is_named = |prefix| name.strip_prefix(prefix).is_some_and(|rest| rest.is_empty() || rest.starts_with('.'));
    let convention = CONVENTIONS.iter().find(|entry| is_named(entry.0) && name != ".note.GNU-stack");
    let (kind, letters) = convention.map_or((SHT_PROGBITS, ""), |entry| (entry.1, entry.2));
    NamedSection { name: name.into(), kind, flags: flags(letters), group: Group::None, retained: false }
}

/// Leave to merge is not passed on, which is always safe.
fn flags(letters: &str) -> SectionFlags {
    let known = [('a', SHF_ALLOC), ('w', SHF_WRITE), ('x', SHF_EXECINSTR), ('T', SHF_TLS), ('e', SHF_EXCLUDE)];
    known.iter().filter(|entry| letters.contains(entry.0)).fold(SectionFlags(0), |all, entry| all | entry.1)
}

impl Program {
    pub(super) fn section_directive(&mut self, name: &str, operands: &[&str]) -> Option<Outcome> {
        let state = &mut self.sections;
        Some(match (name, operands) {
            (".text" | ".data" | ".bss" | ".rodata", []) => self.enter(standard(name), "0"),
            (".text" | ".data" | ".bss", [subsection]) => self.enter(standard(name), subsection),
            (".subsection", [number]) => {
                let section = self.stream().section.clone().unwrap_or(standard(".text"));
                self.enter(section, number)
            }
            (".section" | ".pushsection", [section, rest @ ..]) => {
                state.saved.extend((name == ".pushsection").then_some((state.current, state.previous)));
                self.describe_section(section, rest).and_then(|section| self.enter(section, "0"))
            }
            (".popsection", []) => match state.saved.pop() {
                Some(saved) => {
                    (state.current, state.previous) = saved;
                    Ok(())
                }
                None => Err("no section was pushed".into()),
            },
            (".previous", []) => {
                std::mem::swap(&mut state.current, &mut state.previous);
                Ok(())
            }
            _ => return None,
        })
    }

    fn describe_section(&mut self, name: &str, rest: &[&str]) -> Outcome<NamedSection> {
        let name = if name.starts_with('"') { text::whole_name(name)? } else { name.to_owned() };
        let mut section = standard(&name);
        let mut rest = rest.iter().map(|text| text.trim_matches(['"', '@', '%']));
        let Some(letters) = rest.next() else {
            let mut earlier = self.streams.iter().filter_map(|stream| stream.section.as_ref());
            return Ok(earlier
                .find(|known| known.name == name && known.group == Group::None)
                .cloned()
                .unwrap_or(section));
        };
        if let Some(unknown) = letters.chars().find(|&letter| !"awxTeMSGR?".contains(letter)) {
            return Err(format!("the section flag '{unknown}' is not supported"));
        }
        section.flags |= flags(letters);
        section.retained = letters.contains('R');
        section.kind = match rest.next() {
            None => section.kind,
            Some("progbits") => SHT_PROGBITS,
            Some("nobits") => SHT_NOBITS,
            Some("note") => SHT_NOTE,
            Some("init_array") => SHT_INIT_ARRAY,
            Some("fini_array") => SHT_FINI_ARRAY,
            Some("preinit_array") => SHT_PREINIT_ARRAY,
            Some(other) => return Err(format!("the section type '{other}' is not supported")),
        };
        if letters.contains('G') {
            let name = rest.nth(letters.contains('M').into()).ok_or("the group's name is missing")?.to_owned();
            section.group = Group::Named { name, deduplicate: rest.next() == Some("comdat") };
        } else if letters.contains('?') {
            section.group = self.stream().section.as_ref().map_or(Group::Inherited, |outer| outer.group.clone());
        }
        Ok(section)
    }

    /// In a function, plain `.text` leads back to its code, whichever section that goes in.
    fn enter(&mut self, mut section: NamedSection, subsection: &str) -> Outcome {
        let subsection = self.constant(subsection)?;
        let is_home = self.streams[0].section.is_none() && section.name == ".text";
        if is_home && section.group == Group::None {
            section.group = Group::Inherited;
        }
        let is_same = |stream: &Stream| {
            let is_same_section = |known: &NamedSection| known.name == section.name && known.group == section.group;
            stream.subsection == subsection && stream.section.as_ref().map_or(is_home, is_same_section)
        };
        let index = self.streams.iter().position(is_same).unwrap_or_else(|| {
            self.streams.push(Stream::new(self.streams.len(), Some(section), subsection));
            self.streams.len() - 1
        });
        self.sections.previous = std::mem::replace(&mut self.sections.current, index);
        Ok(())
    }
}
