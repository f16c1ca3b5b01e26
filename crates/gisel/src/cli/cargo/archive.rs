//! Reads an archive, and writes it again with objects in place of its bitcode, in the GNU format.

use std::borrow::Cow;

use object::read::archive::ArchiveFile;
use object::read::elf::{FileHeader, Sym};
use object::{LittleEndian, elf};

use super::objects::{self, File, Object};
use crate::cli::files;

const MAGIC: &[u8] = b"!<arch>\n";
const HEADER_SIZE: usize = 60;

pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

pub fn members(archive: &[u8]) -> object::Result<Vec<File<'_>>> {
    let members = ArchiveFile::parse(archive)?.members();
    members
        .map(|member| member.and_then(|member| Ok(File { name: member.name(), bytes: member.data(archive)? })))
        .collect()
}

/// Each member that is bitcode takes the next of `objects`.
pub fn with_objects<'a>(members: &[File], objects: &mut impl Iterator<Item = &'a Object>) -> Result<Vec<u8>, String> {
    let mut contents = Vec::new();
    for member in members {
        contents.push(match if objects::is_bitcode(member) { objects.next() } else { None } {
            Some(Object::InMemory(bytes)) => Cow::Borrowed(&bytes[..]),
            Some(Object::Cached(path)) => Cow::Owned(files::read(path)?),
            None => Cow::Borrowed(member.bytes),
        });
    }
    let members: Vec<_> =
        members.iter().zip(&contents).map(|(member, bytes)| File { name: member.name, bytes }).collect();
    write(&members)
}

/// The index of symbols comes first, then the members' names, and then the members.
fn write(members: &[File]) -> Result<Vec<u8>, String> {
    // A member that is no object, such as a crate's metadata on some targets, defines nothing.
    let symbols: Vec<_> = members.iter().map(|member| defined_symbols(member.bytes).unwrap_or_default()).collect();
    let names: Vec<u8> = members.iter().flat_map(|member| [member.name, b"/\n"].concat()).collect();
    let index_size = 4 + symbols.iter().flatten().map(|name| 4 + name.len() + 1).sum::<usize>();
    let stored_size = |size: usize| HEADER_SIZE + size.next_multiple_of(2);

    let mut index = (symbols.iter().flatten().count() as u32).to_be_bytes().to_vec();
    let mut offset = MAGIC.len() + stored_size(index_size) + stored_size(names.len());
    for (member, symbols) in members.iter().zip(&symbols) {
        let place = u32::try_from(offset).map_err(|_| "an archive of over 4 GiB is not supported")?;
        index.extend(place.to_be_bytes().repeat(symbols.len()));
        offset += stored_size(member.bytes.len());
    }
    for name in symbols.iter().flatten() {
        index.extend_from_slice(name);
        index.push(0);
    }

    let mut archive = Vec::with_capacity(offset);
    archive.extend_from_slice(MAGIC);
    append(&mut archive, "/", &index);
    append(&mut archive, "//", &names);
    let mut name_offset = 0;
    for member in members {
        append(&mut archive, &format!("/{name_offset}"), member.bytes);
        name_offset += member.name.len() + 2;
    }
    Ok(archive)
}

/// The time, owner and group are zero, so that a build can be repeated.
fn append(archive: &mut Vec<u8>, name: &str, bytes: &[u8]) {
    let size = if name.ends_with('/') { bytes.len().next_multiple_of(2) } else { bytes.len() };
    archive.extend(format!("{name:<16}{0:<12}{0:<6}{0:<6}{1:<8}{size:<10}`\n", 0, 644).bytes());
    archive.extend_from_slice(bytes);
    archive.resize(archive.len().next_multiple_of(2), b'\n');
}

fn defined_symbols(object: &[u8]) -> object::Result<Vec<&[u8]>> {
    let sections = elf::FileHeader64::<LittleEndian>::parse(object)?.sections(LittleEndian, object)?;
    let table = sections.symbols(LittleEndian, object, elf::SHT_SYMTAB)?;
    let defined = table.iter().filter(|symbol| !symbol.is_local() && !symbol.is_undefined(LittleEndian));
    defined.map(|symbol| table.symbol_name(LittleEndian, symbol)).collect()
}
