//! The numbers that a target's ELF and DWARF supplements assign.

use object::elf::{Machine, RelocationType, SectionType};

#[derive(Debug)]
pub struct Format {
    pub machine: Machine,
    /// The relocations for an address in 1, 2, 4 and 8 bytes.
    pub absolute: [Option<RelocationType>; 4],
    /// The same for a distance from the relocated place.
    pub relative: [Option<RelocationType>; 4],
    /// The relocation and the assembler's suffix for eight bytes that hold a variable's offset in thread-local storage.
    pub thread_offset: Option<(RelocationType, &'static str)>,
    /// Fills the gaps between functions.
    pub code_fill: u8,
    pub unwind_section_type: SectionType,
    /// Every instruction's size is a multiple of this.
    pub instruction_unit: u8,
    /// DWARF's numbers for the stack pointer and the return address.
    pub stack_pointer: u8,
    pub return_address: u8,
    /// The bytes that a call pushes.
    pub return_address_size: u8,
}
