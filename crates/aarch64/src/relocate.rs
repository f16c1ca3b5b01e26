//! Applies relocations, for code that is loaded into memory and for labels in assembly text.

use gisel_emit::Relocator;
use gisel_emit::elf_constants::*;
use gisel_emit::fill;

use crate::machine::bits_of;
use crate::tables::Kind;

pub static RELOCATOR: Relocator = Relocator {
    uses_slot: |kind| matches!(kind, R_AARCH64_ADR_GOT_PAGE | R_AARCH64_LD64_GOT_LO12_NC),
    apply,
    // adrp x16, slot; ldr x16, [x16, :lo12:slot]; br x16
    stub: &[0x10, 0, 0, 0x90, 0x10, 0x02, 0x40, 0xF9, 0, 0x02, 0x1F, 0xD6, 0, 0, 0, 0],
    stub_relocations: &[(0, R_AARCH64_ADR_PREL_PG_HI21, 0), (4, R_AARCH64_LDST64_ABS_LO12_NC, 0)],
};

/// The low twelve bits of an address, for an access of 2^index bytes.
pub const LOW_BITS: [RelocationType; 5] = [
    R_AARCH64_LDST8_ABS_LO12_NC,
    R_AARCH64_LDST16_ABS_LO12_NC,
    R_AARCH64_LDST32_ABS_LO12_NC,
    R_AARCH64_LDST64_ABS_LO12_NC,
    R_AARCH64_LDST128_ABS_LO12_NC,
];

/// The bits that put `distance` in an instruction, if the relocation is a plain distance. They are `None` if it does
/// not fit.
pub fn distance_bits(kind: RelocationType, distance: i64) -> Option<Option<u32>> {
    let (kind, position) = match kind {
        R_AARCH64_CALL26 | R_AARCH64_JUMP26 => (Kind::Target { width: 26 }, 0),
        R_AARCH64_CONDBR19 | R_AARCH64_LD_PREL_LO19 => (Kind::Target { width: 19 }, 5),
        R_AARCH64_TSTBR14 => (Kind::Target { width: 14 }, 5),
        R_AARCH64_ADR_PREL_LO21 => (Kind::Near, 0),
        _ => return None,
    };
    Some(bits_of(kind, distance, 0).map(|bits| bits << position))
}

/// Sets more bits of the instruction that `field` starts with.
pub fn add_bits(field: &mut [u8], bits: u32) -> bool {
    let word = field.first_chunk().map(|&word| u32::from_le_bytes(word) | bits);
    fill(field, word.map(u32::to_le_bytes))
}

fn apply(kind: RelocationType, field: &mut [u8], place: u64, target: u64) -> bool {
    let distance = target.wrapping_sub(place) as i64;
    let low_bits = |log: usize| target.is_multiple_of(1 << log).then_some((target as u32 & 0xFFF) >> log << 10);
    let bits = match kind {
        R_AARCH64_ABS64 => return fill(field, Some(target.to_le_bytes())),
        R_AARCH64_ABS32 => return fill(field, u32::try_from(target).ok().map(u32::to_le_bytes)),
        R_AARCH64_PREL64 => return fill(field, Some(distance.to_le_bytes())),
        R_AARCH64_PREL32 => return fill(field, i32::try_from(distance).ok().map(i32::to_le_bytes)),
        R_AARCH64_PREL16 => return fill(field, i16::try_from(distance).ok().map(i16::to_le_bytes)),
        R_AARCH64_ADR_PREL_PG_HI21 | R_AARCH64_ADR_GOT_PAGE => {
            bits_of(Kind::Page, (target & !0xFFF).wrapping_sub(place & !0xFFF) as i64, 0)
        }
        R_AARCH64_ADD_ABS_LO12_NC => low_bits(0),
        R_AARCH64_LD64_GOT_LO12_NC => low_bits(3),
        _ => distance_bits(kind, distance).unwrap_or_else(|| low_bits(LOW_BITS.iter().position(|&low| low == kind)?)),
    };
    bits.is_some_and(|bits| add_bits(field, bits))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn relocated(kind: RelocationType, word: u32, place: u64, target: u64) -> Option<u32> {
        let mut field = word.to_le_bytes();
        apply(kind, &mut field, place, target).then(|| u32::from_le_bytes(field))
    }

    #[test]
    fn fields_are_filled_as_an_assembler_would() {
        assert_eq!(relocated(R_AARCH64_CALL26, 0x9400_0000, 8, 0), Some(0x97FF_FFFE));
        assert_eq!(relocated(R_AARCH64_ADR_GOT_PAGE, 0x9000_0010, 0x1FFC, 0x6238), Some(0xB000_0030));
        assert_eq!(relocated(R_AARCH64_LD64_GOT_LO12_NC, 0xF940_0210, 0, 0x6238), Some(0xF941_1E10));
    }

    #[test]
    fn a_target_out_of_reach_is_refused() {
        assert_eq!(relocated(R_AARCH64_CALL26, 0x9400_0000, 0, 1 << 27), None);
        assert_eq!(relocated(R_AARCH64_LDST64_ABS_LO12_NC, 0xF940_0210, 0, 4), None);
    }
}
