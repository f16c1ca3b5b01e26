//! What `td/` says about each instruction, as tables indexed by opcode. `td/formats.td` explains the fields.

use gisel_mir::intrinsic::Intrinsic;
use gisel_mir::{Features, FloatPredicate, Opcode};

use crate::machine::Condition;
use crate::{feature, op};

include!(concat!(env!("OUT_DIR"), "/tables.rs"));

#[inline]
fn row(opcode: Opcode) -> usize {
    usize::from(opcode.0 - Opcode::FIRST_TARGET)
}

#[inline]
fn opcode_at(row: u16) -> Opcode {
    Opcode(Opcode::FIRST_TARGET + row)
}

/// Every opcode of this target.
pub fn opcodes() -> impl Iterator<Item = Opcode> {
    (0..ENCODINGS.len() as u16).map(opcode_at)
}

/// What follows the opcode.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Layout {
    /// It has no encoding of its own.
    Pseudo,
    Bare,
    /// The register `rm` is added to the opcode.
    InOpcode,
    /// A ModRM byte that never varies.
    FixedByte,
    Register,
    Memory,
    /// Memory with a vector as the index.
    Scattered,
}

bitflags::bitflags! {
    /// What decides the prefixes. `W` is where a REX prefix has it.
    #[derive(Debug, Clone, Copy)]
    pub struct Prefixes: u8 {
        const WORD = 1;
        const LOCK = 1 << 1;
        const VEX = 1 << 2;
        const W = 1 << 3;
        const LONG_VECTOR = 1 << 4;
        /// The operand is a byte register, of which `spl` to `dil` exist only under a REX prefix.
        const BYTE_REG = 1 << 5;
        const BYTE_RM = 1 << 6;
        /// It comes with `VEX`, and takes its place.
        const EVEX = 1 << 7;
    }
}

/// For each field of the encoding, the index of the MIR operand that fills it. A missing one is out of range.
#[derive(Debug, Clone, Copy)]
pub struct Places {
    pub reg: u8,
    pub rm: u8,
    pub vvvv: u8,
    pub immediate: u8,
    pub condition: u8,
}

/// What only an instruction of AVX-512 has.
#[derive(Debug, Clone, Copy)]
pub struct Evex {
    /// 0, 1 or 2 for 128, 256 or 512 bits.
    pub length: u8,
    pub displacement_unit: u8,
    /// The index of the MIR operand with the mask, which any control follows. A missing one is out of range.
    pub mask_place: u8,
    /// The bits of the lane that each bit of the mask stands for, or 0 if only intrinsics give it a mask.
    pub mask_lane: u8,
    pub twin: Twin,
}

/// With which features an EVEX instruction may stand in for its VEX twin.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Twin {
    Never,
    /// AVX512F and AVX512VL.
    Foundation,
    /// AVX512BW and AVX512DQ too.
    Level4,
}

#[derive(Debug, Clone, Copy)]
pub struct Encoding {
    pub layout: Layout,
    /// Zero, 0x66, 0xF2 or 0xF3.
    pub mandatory_prefix: u8,
    /// How many of the escapes 0F, 0F 38 and 0F 3A come before it, as a VEX prefix counts them.
    pub map: u8,
    pub opcode: u8,
    pub digit: u8,
    pub immediate_bytes: u8,
    pub prefixes: Prefixes,
    /// It has no escape, and of the prefixes at most REX, as most instructions.
    pub is_plain: bool,
    pub byte_immediate_opcode: u8,
    pub by_one_opcode: u8,
    pub accumulator_opcode: u8,
    pub places: Places,
    pub evex: Evex,
}

const fn encoding(
    layout: Layout,
    bytes: [u8; 6],
    short_opcodes: [u8; 3],
    places: [u8; 5],
    evex: [u8; 4],
    twin: Twin,
) -> Encoding {
    let [length, displacement_unit, mask_place, mask_lane] = evex;
    let [mandatory_prefix, map, opcode, digit, immediate_bytes, prefixes] = bytes;
    let [byte_immediate_opcode, by_one_opcode, accumulator_opcode] = short_opcodes;
    let [reg, rm, vvvv, immediate, condition] = places;
    Encoding {
        layout,
        mandatory_prefix,
        map,
        opcode,
        digit,
        immediate_bytes,
        prefixes: Prefixes::from_bits_retain(prefixes),
        is_plain: prefixes & !Prefixes::W.bits() == 0 && mandatory_prefix == 0 && map == 0,
        byte_immediate_opcode,
        by_one_opcode,
        accumulator_opcode,
        places: Places { reg, rm, vvvv, immediate, condition },
        evex: Evex { length, displacement_unit, mask_place, mask_lane, twin },
    }
}

impl Encoding {
    #[inline]
    pub fn of(opcode: Opcode) -> &'static Encoding {
        &ENCODINGS[row(opcode)]
    }

    #[inline]
    pub fn is_evex(&self) -> bool {
        self.prefixes.contains(Prefixes::EVEX)
    }

    /// The mandatory prefix, as VEX and EVEX number it.
    #[inline]
    pub fn implied_prefix(&self) -> u8 {
        match self.mandatory_prefix {
            0 => 0,
            0x66 => 1,
            0xF3 => 2,
            _ => 3,
        }
    }
}

/// What an operand is, with its size in bytes. Memory of no particular size has 0.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    General(u8),
    Vector(u8),
    Mask,
    Memory(u8),
    /// The size is that of the vector of indices.
    Scattered(u8),
    Immediate(u8),
    /// Where a branch goes.
    Target,
    Stack,
    StackTop,
}

/// Where a [`crate::machine::Code`] holds an operand.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Field {
    Reg,
    Rm,
    Vvvv,
    Immediate,
    /// A register in the upper half of the immediate byte.
    Is4,
    /// Nowhere: it is always the register with this number.
    Fixed(u8),
}

#[derive(Debug, Clone, Copy)]
pub struct Slot {
    pub kind: Kind,
    pub field: Field,
}

#[derive(Debug, Clone, Copy)]
pub struct Syntax {
    /// The mnemonics, in which `?` stands for the condition. A pseudo has none.
    pub att: &'static str,
    pub intel: &'static str,
    operands: u16,
    pub is_indirect: bool,
    pub is_variant: bool,
}

const fn syntax(att: &'static str, intel: &'static str, operands: u16, is_indirect: bool, is_variant: bool) -> Syntax {
    Syntax { att, intel, operands, is_indirect, is_variant }
}

impl Syntax {
    pub fn of(opcode: Opcode) -> &'static Syntax {
        &SYNTAX[row(opcode)]
    }

    /// In Intel's order.
    pub fn operands(&self) -> &'static [Slot] {
        OPERAND_LISTS[usize::from(self.operands)]
    }
}

/// An instruction's relatives, by row. It stands in for those that it lacks.
struct Forms {
    vex: u16,
    evex: u16,
    wide: u16,
    widest: u16,
    masked: u16,
    /// The index of a register operand, and the form that has memory there.
    folds: [(u8, u16); 2],
}

/// The instruction under a VEX prefix, where it does not overwrite an input; or itself.
#[inline]
pub fn vex_form(opcode: Opcode) -> Opcode {
    opcode_at(FORMS[row(opcode)].vex)
}

/// The instruction on 256-bit vectors; or itself.
pub fn wide_form(opcode: Opcode) -> Opcode {
    opcode_at(FORMS[row(opcode)].wide)
}

/// The instruction on 512-bit vectors; or itself.
pub fn widest_form(opcode: Opcode) -> Opcode {
    opcode_at(FORMS[row(opcode)].widest)
}

/// A VEX instruction under an EVEX prefix; or itself.
pub fn evex_form(opcode: Opcode) -> Opcode {
    opcode_at(FORMS[row(opcode)].evex)
}

/// The instruction under an EVEX prefix, if a processor with these features has it so.
pub fn evex_form_with(opcode: Opcode, features: Features) -> Option<Opcode> {
    let form = evex_form(opcode);
    let needed = match Encoding::of(form).evex.twin {
        _ if !Encoding::of(form).is_evex() => return None,
        _ if form == opcode => 0,
        Twin::Never => return None,
        Twin::Foundation => feature::AVX512VL,
        Twin::Level4 => feature::AVX512VL | feature::AVX512BW | feature::AVX512DQ,
    };
    (features & needed == needed).then_some(form)
}

/// An EVEX instruction with a mask and a [`crate::machine::Control`].
pub fn masked_form(opcode: Opcode) -> Option<Opcode> {
    Some(opcode_at(FORMS[row(opcode)].masked)).filter(|&form| form != opcode)
}

/// The instruction with memory in place of its operand `index`, and the bytes that it accesses there.
#[inline]
pub fn memory_form(opcode: Opcode, index: usize) -> Option<(Opcode, u32)> {
    let &(_, form) = FORMS[row(opcode)].folds.iter().find(|&&(at, _)| usize::from(at) == index)?;
    let form = opcode_at(form);
    Some((form, memory_bytes(form)?))
}

/// The size of the instruction's memory operand.
pub fn memory_bytes(opcode: Opcode) -> Option<u32> {
    let mut slots = Syntax::of(opcode).operands().iter();
    slots.find_map(|slot| if let Kind::Memory(bytes) = slot.kind { Some(bytes.into()) } else { None })
}

/// What an intrinsic becomes.
#[derive(Debug, Clone, Copy)]
pub enum Action {
    /// The instruction has the same arguments and results, in order.
    Plain(Opcode),
    /// The two arguments change places.
    Swapped(Opcode),
    /// The one argument is both inputs.
    Repeated(Opcode),
    /// The instruction takes none of the arguments.
    Bare(Opcode),
    Mmx(Opcode, Mmx),
    /// Integer arguments are extended to 64 bits.
    Extended(Opcode),
    /// The last two arguments are a length and a position, which the instruction takes in a register.
    Field(Opcode),
    /// The other lanes are the first argument's, which the instruction alone does not promise: it may be commuted.
    FirstLane(Opcode),
    /// A fused multiply-add of the first lanes, with zeros in the others.
    FusedFirstLane,
    /// Both results are masks.
    TwoMasks(Opcode),
    /// The instructions for a count in a vector and for a constant one.
    Shift(Opcode, Opcode),
    /// The first result is `edx` and `eax` joined.
    Halves(Opcode),
    /// The last result is 1 if the condition holds afterwards.
    Flag(Opcode, Condition),
    /// The same, where the instruction also gives an index that is not wanted.
    FlagForIndex(Opcode, Condition),
    /// It overwrites every vector register.
    ClearsVectors(Opcode),
    /// A generic addition or subtraction with carry.
    Carry(Opcode),
    /// A generic comparison of the first lanes.
    Compare(Opcode, FloatPredicate),
    /// The instruction, its form with a control, and a letter for what each argument is:
    ///
    /// - `a`, `b` and so on: the instruction's inputs, in order;
    /// - `k`: the mask, and `p`: the value of the other lanes; `K`: a mask that clears them;
    /// - `r`: the rounding; `s`: whether to suppress exceptions; `S`: a last input that suppresses them too.
    Evex(Opcode, Opcode, &'static str),
    /// The second is for processors with AVX-512.
    VexOrEvex(Opcode, Opcode),
    AddMasks,
    /// 1 if no bit is set in both masks.
    TestMasks {
        inverts_first: bool,
    },
    /// Puts a mask in every lane.
    RepeatMask,
    /// Reads or writes the protection keys, with zero in the instruction's other registers.
    Keys(Opcode),
    /// The instruction pushes and pops.
    OnStack(Opcode),
    Gather(Opcode),
    Scatter(Opcode),
}

/// How an SSE instruction does the work of an MMX one, whose operands are in the low halves.
#[derive(Debug, Clone, Copy)]
pub enum Mmx {
    Plain,
    /// The result is the upper half.
    Upper,
    /// Both arguments are one operand.
    Joined,
    /// The same with the second argument lowest, and then the third.
    Window,
    /// The first argument is in both halves.
    Doubled,
    /// The last argument is an integer that counts places.
    Count,
    /// Only the first two lanes of the argument are read.
    TwoFloats,
    /// The result replaces the low half of the first argument.
    Merged,
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The allocator folds a reload after it has chosen the other registers.
    #[test]
    fn a_memory_form_reaches_the_registers_that_its_register_form_does() {
        let level4 = feature::AVX512VL | feature::AVX512BW | feature::AVX512DQ;
        for features in [feature::AVX512VL, level4] {
            let reaching = opcodes().filter(|&opcode| evex_form_with(opcode, features).is_some());
            for (form, _) in reaching.flat_map(|opcode| (0..4).filter_map(move |index| memory_form(opcode, index))) {
                assert!(evex_form_with(form, features).is_some(), "{}", crate::ISA.desc(form).name);
            }
        }
    }
}
