//! Finds each directive, and carries out those about names.

use gisel_emit::assembled::{Declaration, Definition};
use gisel_emit::elf_constants::{STT_FUNC, STT_GNU_IFUNC, STT_NOTYPE, STT_OBJECT, STT_TLS};
use gisel_mir::Align;
use gisel_mir::module::{Linkage, Visibility};

use super::text::{self, whole_name};
use super::{Outcome, Program, Value};

/// They say nothing that the object would show.
const IGNORED: [&str; 8] =
    [".file", ".loc", ".ident", ".extern", ".addrsig", ".addrsig_sym", ".warning", ".cfi_sections"];

impl Program {
    pub(super) fn directive(&mut self, name: &str, operands: &str) -> Outcome {
        let list = text::operands(operands);
        let found = (self.dialect.directive(self, name, operands))
            .or_else(|| IGNORED.contains(&name).then_some(Ok(())))
            .or_else(|| self.data_directive(name, &list))
            .or_else(|| self.section_directive(name, &list))
            .or_else(|| name.strip_prefix(".cfi_").and_then(|name| self.frame_directive(name, &list)))
            .or_else(|| self.name_directive(name, &list));
        found.unwrap_or_else(|| Err(format!("unknown directive '{name}', or the wrong number of operands")))
    }

    fn name_directive(&mut self, directive: &str, operands: &[&str]) -> Option<Outcome> {
        let mut declare_all =
            |change: fn(&mut Declaration)| operands.iter().try_for_each(|name| self.declaration(name).map(change));
        Some(match (directive, operands) {
            (".globl" | ".global", _) => declare_all(|said| _ = said.linkage.get_or_insert(Linkage::External)),
            (".weak", _) => declare_all(|said| said.linkage = Some(Linkage::Weak)),
            (".local", _) => declare_all(|said| said.linkage = Some(Linkage::Internal)),
            (".hidden" | ".internal", _) => declare_all(|said| said.visibility = Some(Visibility::Hidden)),
            (".protected", _) => declare_all(|said| said.visibility = Some(Visibility::Protected)),
            (".type", [both]) => {
                let (name, kind) = both.rsplit_once([' ', '\t'])?;
                self.set_type(name.trim(), kind)
            }
            (".type", [name, kind]) => self.set_type(name, kind),
            (".size", [name, size]) => self.set_size(name, size),
            (".equiv", [name, _]) if self.condition(".ifdef", name) == Ok(true) => {
                Err(format!("'{name}' is defined already"))
            }
            (".set" | ".equ" | ".equiv", [name, value]) => whole_name(name).and_then(|name| self.assign(&name, value)),
            (".comm" | ".lcomm", [name, size]) => self.define_common(directive, name, size, "1"),
            (".comm" | ".lcomm", [name, size, align]) => self.define_common(directive, name, size, align),
            (".symver", [plain, versioned]) => whole_name(plain).map(|plain| {
                let id = self.name(versioned.trim_matches('"'));
                self.names[id.index()].declaration.definition = Some(Definition::VersionOf(plain.into()));
            }),
            (".error" | ".err", _) => Err("the text asks for an error".into()),
            _ => return None,
        })
    }

    fn declaration(&mut self, name: &str) -> Outcome<&mut Declaration> {
        let id = self.name(&whole_name(name)?);
        Ok(&mut self.names[id.index()].declaration)
    }

    fn set_type(&mut self, name: &str, kind: &str) -> Outcome {
        self.declaration(name)?.kind = Some(match kind.trim_matches(['@', '%', '#', '"']) {
            "function" | "STT_FUNC" => STT_FUNC,
            "object" | "STT_OBJECT" => STT_OBJECT,
            "tls_object" | "STT_TLS" => STT_TLS,
            "notype" | "STT_NOTYPE" => STT_NOTYPE,
            "gnu_indirect_function" | "STT_GNU_IFUNC" => STT_GNU_IFUNC,
            _ => return Err(format!("unknown symbol type '{kind}'")),
        });
        Ok(())
    }

    fn set_size(&mut self, name: &str, size: &str) -> Outcome {
        let (id, size) = (self.name(&whole_name(name)?), self.parse(size, false)?);
        self.names[id.index()].size = Some(size.node);
        Ok(())
    }

    pub(super) fn assign(&mut self, name: &str, value: &str) -> Outcome {
        if name == "." {
            return self.advance_to(value, "0");
        }
        let (id, value) = (self.name(name), self.parse(value, false)?);
        if let Some(modifier) = value.modifier {
            return Err(format!("a name cannot stand for '@{modifier}'"));
        }
        if matches!(self.names[id.index()].value, Value::Label(_)) {
            return Err(format!("'{name}' is defined already"));
        }
        if !value.node.is_small() {
            return Err("the expression is too long".into());
        }
        self.names[id.index()].value = Value::Equals(value.node);
        Ok(())
    }

    fn define_common(&mut self, directive: &str, name: &str, size: &str, align: &str) -> Outcome {
        let size = self.constant(size)?.try_into().map_err(|_| "the size is negative")?;
        let align = u32::try_from(self.constant(align)?).ok().filter(|align| align.is_power_of_two());
        let align = Align::of(align.ok_or("the alignment is not a power of two")?.into());
        let said = self.declaration(name)?;
        said.definition = Some(Definition::Common(size, align));
        if directive == ".lcomm" {
            said.linkage = Some(Linkage::Internal);
        }
        Ok(())
    }
}
