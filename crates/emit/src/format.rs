//! The numbers that a target's ELF and DWARF supplements assign.

use gisel_mir::{Module, PhysReg};
use object::elf::{Machine, RelocationType, SectionFlags, SectionType};

#[derive(Debug)]
pub struct Format {
    pub machine: Machine,
    /// The relocations for an address in 1, 2, 4 and 8 bytes.
    pub absolute: [Option<RelocationType>; 4],
    /// The same for a distance from the relocated place.
    pub relative: [Option<RelocationType>; 4],
    /// The relocation and the assembler's suffix for eight bytes that hold a variable's offset in thread-local storage.
    pub thread_offset: Option<(RelocationType, &'static str)>,
    /// The relocation for four bytes that hold the distance to a function or its stub.
    pub stub_distance: RelocationType,
    /// The type and the bits of the GNU property that tells the linker which protection all of a module's code has.
    pub protection: fn(&Module) -> (u32, u32),
    /// Marks the sections of large variables, if the linker keeps those apart.
    pub large_section: Option<SectionFlags>,
    /// The names of the local symbols that mark where code starts and where data does, if the linker needs them.
    pub mapping_symbols: Option<[&'static str; 2]>,
    /// Fills the gaps between functions.
    pub code_fill: u8,
    /// The shortest instruction that does nothing.
    pub nop: &'static [u8],
    pub unwind_section_type: SectionType,
    /// Every instruction's size is a multiple of this.
    pub instruction_unit: u8,
    /// DWARF's numbers for the stack pointer and the return address.
    pub stack_pointer: u8,
    pub return_address: u8,
    /// DWARF's number for a register that can hold a variable.
    pub register_number: fn(PhysReg) -> Option<u8>,
    /// The bytes that a call pushes.
    pub return_address_size: u8,
}
