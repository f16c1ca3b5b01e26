//! Applies relocations, for code that is loaded into memory.

use gisel_emit::Relocator;
use gisel_emit::elf_constants::*;
use gisel_emit::fill;

const INT3: u8 = 0xcc;

pub static RELOCATOR: Relocator = Relocator {
    uses_slot: |kind| matches!(kind, R_X86_64_GOTPCREL | R_X86_64_GOTPCRELX | R_X86_64_REX_GOTPCRELX),
    apply,
    // jmp *slot(%rip)
    stub: &[0xff, 0x25, 0, 0, 0, 0, INT3, INT3],
    stub_relocations: &[(2, R_X86_64_PC32, -4)],
};

fn apply(kind: RelocationType, field: &mut [u8], place: u64, target: u64) -> bool {
    let distance = target.wrapping_sub(place) as i64;
    match kind {
        R_X86_64_64 => fill(field, Some(target.to_le_bytes())),
        R_X86_64_32 => fill(field, u32::try_from(target).ok().map(u32::to_le_bytes)),
        R_X86_64_32S => fill(field, i32::try_from(target as i64).ok().map(i32::to_le_bytes)),
        R_X86_64_PC64 => fill(field, Some(distance.to_le_bytes())),
        R_X86_64_PC32 | R_X86_64_PLT32 | R_X86_64_GOTPCREL | R_X86_64_GOTPCRELX | R_X86_64_REX_GOTPCRELX => {
            fill(field, i32::try_from(distance).ok().map(i32::to_le_bytes))
        }
        R_X86_64_PC16 => fill(field, i16::try_from(distance).ok().map(i16::to_le_bytes)),
        R_X86_64_PC8 => fill(field, i8::try_from(distance).ok().map(i8::to_le_bytes)),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_target_out_of_reach_is_refused() {
        let mut field = [0; 4];
        assert!(apply(R_X86_64_PC32, &mut field, 1 << 31, 0));
        assert_eq!(field, [0, 0, 0, 0x80]);
        assert!(!apply(R_X86_64_PC32, &mut field, 0, 1 << 31));
        assert!(!apply(R_X86_64_32S, &mut field, 0, 1 << 31));
    }
}
