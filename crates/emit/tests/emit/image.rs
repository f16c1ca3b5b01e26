//! Linking for an address in memory.

use gisel_emit::elf_constants::*;
use gisel_emit::{Image, LinkError, Object, Relocator, SectionOptions, fill};
use gisel_mir::module::SymbolKind;
use gisel_mir::{Anchor, Module};

use crate::machine::{FORMAT, FUNCTION, add, assemble, pointer_to};

const BASE: u64 = 0x10_0000;
const PAGE: usize = 256;
const FAR: u64 = 1 << 40;

static RELOCATOR: Relocator = Relocator {
    uses_slot: |_| false,
    apply: |kind, field, place, target| match kind {
        R_X86_64_64 => fill(field, Some(target.to_le_bytes())),
        _ => fill(field, i32::try_from(target.wrapping_sub(place) as i64).ok().map(i32::to_le_bytes)),
    },
    stub: b"stub\0\0\0\0",
    stub_relocations: &[(4, R_X86_64_PC32, 0)],
};

/// The memory of a function that holds the distance to the host's symbol, and of a pointer into that function.
fn linked(kind: SymbolKind, address: Option<u64>) -> Result<Vec<u8>, LinkError> {
    let mut module = Module::default();
    let (function, host) = (add(&mut module, "f", FUNCTION), add(&mut module, "host", kind));
    let pointer = add(&mut module, "pointer", pointer_to(function, 3));
    let functions = [assemble(function, false, |out| {
        out.relocate(R_X86_64_PC32, Anchor::Symbol(host), 0);
        out.bytes.extend([0; 4]);
    })];
    let object = Object::new(&module, &functions, &FORMAT, SectionOptions::default()).unwrap();
    let image = Image::new(&object, &RELOCATOR, PAGE).unwrap();
    assert_eq!((&image.code, &image.constants), (&(0..PAGE), &(PAGE..2 * PAGE)));
    assert_eq!([function, host, pointer].map(|symbol| image.offset_of(symbol)), [Some(0), None, Some(2 * PAGE)]);
    let mut memory = vec![0; image.size];
    image.write(&mut memory, BASE)?.bind(&mut memory, BASE, |name| address.filter(|_| name == b"host"))?;
    Ok(memory)
}

#[test]
fn what_is_near_is_reached_directly() {
    let memory = linked(SymbolKind::ExternalFunction, Some(BASE + 0x5000)).unwrap();
    assert_eq!(memory[..4], 0x5000u32.to_le_bytes());
    assert_eq!(memory[2 * PAGE..], (BASE + 3).to_le_bytes());
}

#[test]
fn a_far_function_is_reached_through_a_stub_and_a_slot() {
    let memory = linked(SymbolKind::ExternalFunction, Some(FAR)).unwrap();
    assert_eq!(memory[..4], 8u32.to_le_bytes());
    assert_eq!(memory[8..12], *b"stub");
    assert_eq!(memory[12..16], (PAGE as u32 - 12).to_le_bytes());
    assert_eq!(memory[PAGE..][..8], FAR.to_le_bytes());
}

#[test]
fn a_missing_symbol_and_a_far_variable_are_named() {
    assert_eq!(linked(SymbolKind::ExternalFunction, None), Err(LinkError::Undefined("host".into())));
    assert_eq!(linked(SymbolKind::ExternalVariable, Some(FAR)), Err(LinkError::OutOfReach("host".into())));
}
