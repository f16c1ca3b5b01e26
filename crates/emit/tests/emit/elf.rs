//! ELF files, as the `object` crate reads them back.

use gisel_emit::elf_constants::*;
use gisel_emit::{Cfi, Code, CodeLabel, Object, SectionOptions, write_elf};
use gisel_mir::module::{Linkage, SymbolKind};
use gisel_mir::{Anchor, Module, Symbol};
use object::read::elf::ElfFile64;
use object::{LittleEndian, Object as _, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget};

use crate::machine::{FORMAT, FUNCTION, add, assemble, pointer_to, variable};

type File = ElfFile64<'static, LittleEndian>;

fn written(module: &Module, functions: &[Code], options: SectionOptions) -> File {
    let object = Object::new(module, functions, &FORMAT, options).unwrap();
    File::parse(write_elf(&object).unwrap().leak()).unwrap()
}

fn contents(file: &File, section: &str) -> &'static [u8] {
    file.section_by_name(section).unwrap().data().unwrap()
}

/// A symbol's section, offset and size.
fn place(file: &File, name: &str) -> (&'static str, u64, u64) {
    let symbol = file.symbol_by_name(name).unwrap();
    let section = file.section_by_index(symbol.section_index().unwrap()).unwrap();
    (section.name().unwrap(), symbol.address(), symbol.size())
}

/// The offset, type, symbol or section, and addend of each.
fn relocations(file: &File, section: &str) -> Vec<(u64, RelocationType, &'static str, i64)> {
    let mut all = Vec::new();
    for (offset, relocation) in file.section_by_name(section).unwrap().relocations() {
        let RelocationFlags::Elf { r_type } = relocation.flags() else { panic!("{relocation:?} is not ELF's") };
        let RelocationTarget::Symbol(index) = relocation.target() else { panic!("{relocation:?} has no symbol") };
        let symbol = file.symbol_by_index(index).unwrap();
        let name = match symbol.kind() {
            object::SymbolKind::Section => file.section_by_index(symbol.section_index().unwrap()).unwrap().name(),
            _ => symbol.name(),
        };
        all.push((offset, r_type, name.unwrap(), relocation.addend()));
    }
    all
}

#[test]
fn a_variable_goes_in_the_section_for_its_contents() {
    let mut module = Module::default();
    let first = add(&mut module, "größe", variable(&[1], false));
    add(&mut module, "word", variable(&[2, 3, 4, 5], false));
    add(&mut module, "zeros", variable(&[0; 32], false));
    add(&mut module, "fixed", variable(&[6, 7], true));
    add(&mut module, "second_name", SymbolKind::Alias { target: first, offset: 4, size: 2 });

    let file = written(&module, &[], SectionOptions::default());
    assert_eq!(place(&file, "größe"), (".data", 0, 1));
    assert_eq!(place(&file, "word"), (".data", 4, 4));
    assert_eq!(place(&file, "second_name"), (".data", 4, 2));
    assert_eq!(place(&file, "zeros"), (".bss", 0, 32));
    assert_eq!(place(&file, "fixed"), (".rodata", 0, 2));
    assert_eq!(contents(&file, ".data"), [1, 0, 0, 0, 2, 3, 4, 5]);
    assert_eq!(contents(&file, ".bss"), []);

    let options = SectionOptions { data_sections: true, zeros_in_data: true, ..SectionOptions::default() };
    let file = written(&module, &[], options);
    assert_eq!(place(&file, "word"), (".data.word", 0, 4));
    assert_eq!(place(&file, "zeros"), (".data.zeros", 0, 32));
}

#[test]
fn linkage_decides_a_binding_and_what_a_relocation_names() {
    let mut module = Module::default();
    let linkages = [Linkage::External, Linkage::Weak, Linkage::Internal, Linkage::Private];
    for (name, linkage) in ["global", "weak", "local", "private"].into_iter().zip(linkages) {
        let symbol = add(&mut module, name, variable(&[1], true));
        module.symbols[symbol.index()].linkage = linkage;
        add(&mut module, &format!("to_{name}"), pointer_to(symbol, 100));
    }
    let file = written(&module, &[], SectionOptions::default());
    let binding = |name| file.symbol_by_name(name).map(|symbol| symbol.elf_symbol().st_bind());
    assert_eq!(
        ["global", "weak", "local", "private"].map(binding),
        [Some(STB_GLOBAL), Some(STB_WEAK), Some(STB_LOCAL), None]
    );
    assert_eq!(
        relocations(&file, ".data"),
        [
            (0, R_X86_64_64, "global", 100),
            (8, R_X86_64_64, "weak", 100),
            (16, R_X86_64_64, "local", 100),
            (24, R_X86_64_64, ".rodata", 103)
        ]
    );
}

#[test]
fn a_relocation_moves_with_its_function_and_the_branches_before_it() {
    let mut module = Module::default();
    let (first, second) = (add(&mut module, "first", FUNCTION), add(&mut module, "second", FUNCTION));
    let callee = add(&mut module, "callee", SymbolKind::ExternalFunction);
    let short = assemble(first, false, |out| out.bytes.extend([1; 14]));
    let calling = assemble(second, false, |out| {
        for _ in 0..2 {
            out.branch(0, CodeLabel::END);
            out.relocate(R_X86_64_PLT32, Anchor::Symbol(callee), -4);
            out.bytes.extend([0; 100]);
        }
    });
    let file = written(&module, &[short, calling], SectionOptions::default());
    assert_eq!(place(&file, "second"), (".text", 16, 5 + 100 + 2 + 100));
    assert_eq!(contents(&file, ".text")[13..16], [1, 0xcc, 0xcc]);
    assert_eq!(relocations(&file, ".text"), [(21, R_X86_64_PLT32, "callee", -4), (123, R_X86_64_PLT32, "callee", -4)]);
    assert!(file.symbol_by_name("callee").unwrap().is_undefined());
}

#[test]
fn frame_changes_become_an_unwind_table() {
    let mut module = Module::default();
    let code = assemble(add(&mut module, "f", FUNCTION), true, |out| {
        for (gap, change) in
            [(1, Cfi::BaseOffset(200)), (0, Cfi::Saved(6, 16)), (64, Cfi::Saved(72, 24)), (256, Cfi::Restored(6))]
        {
            out.bytes.extend(vec![0; gap]);
            out.cfi(change);
        }
    });
    let file = written(&module, &[code], SectionOptions::default());
    let expected: [&[u8]; 6] = [
        // The common entry: its length, ID and version; the augmentation and factors; the frame at a function's entry.
        &[20, 0, 0, 0, 0, 0, 0, 0, 1],
        &[b'z', b'R', 0, 1, 0x78, 16, 1, 0x1b],
        &[0x0c, 7, 8, 0x80 | 16, 1, 0, 0],
        // The function's: its length and the way back to the common entry; the code and its size; the changes.
        &[28, 0, 0, 0, 28, 0, 0, 0],
        &[0, 0, 0, 0, 0x41, 1, 0, 0, 0],
        &[0x41, 0x0e, 0xc8, 1, 0x80 | 6, 2, 0x02, 64, 0x05, 72, 3, 0x03, 0, 1, 0xc0 | 6],
    ];
    assert_eq!(contents(&file, ".eh_frame"), expected.concat());
    assert_eq!(relocations(&file, ".eh_frame"), [(32, R_X86_64_PC32, ".text", 0)]);
}

#[test]
fn notes_tell_the_linker_of_the_stack_and_of_protection() {
    let mut module = Module { producers: vec!["front end".into()], ..Module::default() };
    let options = SectionOptions { anonymous: true, ..SectionOptions::default() };
    let file = written(&module, &[], options);
    assert_eq!(contents(&file, ".comment"), b"front end\0");
    assert_eq!(contents(&file, ".note.GNU-stack"), []);
    assert!(file.section_by_name(".note.gnu.property").is_none());

    module.flags.push(("protection".into(), "3".into()));
    let note = b"\x04\0\0\0\x10\0\0\0\x05\0\0\0GNU\0\x02\0\0\xc0\x04\0\0\0\x03\0\0\0\0\0\0\0";
    assert_eq!(contents(&written(&module, &[], options), ".note.gnu.property"), note);
}

#[test]
fn an_alias_of_itself_is_refused() {
    let mut module = Module::default();
    add(&mut module, "circle", SymbolKind::Alias { target: Symbol(0), offset: 0, size: 0 });
    let refusal = Object::new(&module, &[], &FORMAT, SectionOptions::default()).err().unwrap();
    assert_eq!(refusal.construct, "the alias 'circle' leads to no definition");
}
