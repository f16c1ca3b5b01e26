//! Known bits and sign bits of values, found on demand by a short walk over definitions, and cached.
//!
//! For a vector, a fact holds in every lane. Nothing is known of lanes wider than 128 bits.

mod bits;
mod poison;
mod signs;
#[cfg(test)]
mod tests;

use gisel_mir::op::*;
use gisel_mir::{Constant, Function, Inst, Operand, Reg, low_mask};

pub use bits::KnownBits;
pub use poison::{can_make_poison, has_undef, never_nan, never_poison};

/// How many instructions deep a question looks.
const DEPTH: u8 = 5;
/// A wider phi or vector is not looked into.
const MOST_OPERANDS: usize = 16;

#[derive(Clone, Copy, Default)]
struct Entry<T> {
    fact: T,
    epoch: u64,
    reg: u32,
    /// How deep the walk that found it was allowed to go.
    depth: u8,
}

/// Questions are about neighbours, so a few entries do, and those stay in the processor's cache.
#[derive(Default)]
struct Cache<T>(Vec<Entry<T>>);

impl<T: Copy + Default> Cache<T> {
    const SIZE: usize = 128;

    #[inline]
    fn get(&self, reg: Reg, epoch: u64, depth: u8) -> Option<T> {
        let entry = self.0.get(reg.index() % Self::SIZE)?;
        ((entry.reg == reg.0) & (entry.epoch == epoch) & (entry.depth >= depth)).then_some(entry.fact)
    }

    #[inline]
    fn set(&mut self, reg: Reg, epoch: u64, depth: u8, fact: T) {
        if self.0.is_empty() {
            self.0.resize(Self::SIZE, Entry::default());
        }
        self.0[reg.index() % Self::SIZE] = Entry { fact, epoch, reg: reg.0, depth };
    }
}

#[derive(Default)]
pub struct Known {
    /// Entries of other epochs are stale.
    epoch: u64,
    bits: Cache<(u128, u128)>,
    signs: Cache<u32>,
}

/// The instruction whose first result is `reg`, if `reg` is narrow enough to know about.
#[inline]
fn producer(func: &Function, reg: Reg) -> Option<Inst> {
    func.def(reg).filter(|&inst| func.ty(reg).lane_bits() <= 128 && func.reg(inst, 0) == reg && !reg.is_physical())
}

/// The values of which the result of `inst` is always one, lane by lane.
fn alternatives(func: &Function, inst: Inst) -> Option<&[Operand]> {
    let inputs = func.inputs(inst);
    let choices = match func.opcode(inst) {
        G_SELECT => &inputs[1..],
        G_PHI | G_BUILD_VECTOR | G_CONCAT_VECTORS => inputs,
        COPY | G_EXTRACT_VECTOR_ELT => &inputs[..1],
        G_INSERT_VECTOR_ELT => &inputs[..2],
        G_SHUFFLE_VECTOR if func.shuffle_mask(inst).iter().all(|&lane| lane >= 0) => &inputs[..2],
        _ => return None,
    };
    let width = func.ty(func.reg(inst, 0)).lane_bits();
    let are_alike = || choices.iter().filter_map(Operand::as_reg).all(|reg| func.ty(reg).lane_bits() == width);
    (choices.len() <= MOST_OPERANDS && are_alike()).then_some(choices)
}

/// The depth that is left for the operands of `inst`. Little is gained by going round loops.
fn depth_below(func: &Function, inst: Inst, depth: u8) -> u8 {
    if func.opcode(inst) == G_PHI { (depth - 1).min(2) } else { depth - 1 }
}

impl Known {
    pub fn forget(&mut self) {
        self.epoch += 1;
    }

    #[inline]
    pub fn bits(&mut self, func: &Function, reg: Reg) -> KnownBits {
        self.bits_within(func, reg, DEPTH)
    }

    fn bits_within(&mut self, func: &Function, reg: Reg, depth: u8) -> KnownBits {
        let width = func.ty(reg).lane_bits().clamp(1, 128);
        // Most questions end here.
        let is_opaque = |def| matches!(func.opcode(def), G_LOAD | G_CALL | G_ARGUMENTS | G_PTR_ADD | G_PTRTOINT);
        if func.def(reg).is_some_and(is_opaque) {
            return KnownBits::unknown(width);
        }
        let Some(inst) = producer(func, reg).filter(|_| depth > 0) else {
            return match func.constant(reg) {
                Some(Constant::Bits(bits)) => KnownBits::constant(bits, width),
                Some(Constant::Lanes(list)) => {
                    let lanes = func.lanes(list).iter().map(|&lane| self.bits_within(func, lane, 0));
                    lanes.reduce(KnownBits::meet).unwrap_or(KnownBits::unknown(width))
                }
                _ => KnownBits::unknown(width),
            };
        };
        match self.bits.get(reg, self.epoch, depth) {
            Some((zeros, ones)) => KnownBits { zeros, ones, width },
            None => self.find_bits(func, inst, width, depth),
        }
    }

    #[inline(never)]
    fn find_bits(&mut self, func: &Function, inst: Inst, width: u32, depth: u8) -> KnownBits {
        let known =
            self.transfer(func, inst, width, depth_below(func, inst, depth)).unwrap_or(KnownBits::unknown(width));
        self.bits.set(func.reg(inst, 0), self.epoch, depth, (known.zeros, known.ones));
        known
    }

    fn transfer(&mut self, func: &Function, inst: Inst, width: u32, depth: u8) -> Option<KnownBits> {
        let (opcode, first) = (func.opcode(inst), func.def_count(inst));
        let immediate = || u32::try_from(func.imm(inst, 2)).ok().filter(|bits| (1..=width).contains(bits));
        let input_width = || func.ty(func.reg(inst, first)).lane_bits();
        let mut input = |index: usize| self.bits_within(func, func.reg(inst, first + index), depth);
        // With nothing known of one operand, nothing is known of a sum.
        let informative = |known: KnownBits| (!known.is_unknown()).then_some(known);
        Some(match opcode {
            G_AND | G_PTRMASK => input(0).and(input(1)),
            G_OR => input(0).or(input(1)),
            G_XOR => informative(input(0))?.xor(input(1)),
            G_ADD | G_UADDO | G_SADDO => informative(input(0))?.add(input(1)),
            G_SUB | G_USUBO | G_SSUBO => informative(input(0))?.sub(input(1)),
            G_UADDE | G_SADDE => input(0).add_with_carry(input(1), input(2).resize(1)),
            G_USUBE | G_SSUBE => input(0).add_with_carry(input(1).not(), input(2).resize(1).not()),
            G_MUL | G_UMULO | G_SMULO => input(0).mul(input(1)),
            G_UMULH => input(0).umulh(input(1)),
            G_UDIV | G_UDIVREM => input(0).udiv(input(1)),
            G_UREM => input(0).urem(input(1)),
            G_SDIV | G_SDIVREM | G_SREM | G_SMULH => {
                let (lhs, rhs) = (input(0), input(1));
                (lhs.is_non_negative() && rhs.is_non_negative()).then_some(())?;
                match opcode {
                    G_SREM => lhs.urem(rhs),
                    G_SMULH => lhs.umulh(rhs),
                    _ => lhs.udiv(rhs),
                }
            }
            G_SHL => input(0).shl(input(1)),
            G_LSHR => input(0).lshr(input(1)),
            G_ASHR => input(0).ashr(input(1)),
            G_ROTL | G_ROTR => input(0).funnel(input(0), input(1), opcode == G_ROTL),
            G_FSHL | G_FSHR => input(0).funnel(input(1), input(2), opcode == G_FSHL),
            G_UBFX => input(0).field(input(1), input(2))?.zext(width),
            G_SBFX => input(0).field(input(1), input(2))?.sext(width),
            G_UMIN => input(0).umin(input(1)),
            G_UMAX => input(0).umax(input(1)),
            G_SMIN => input(0).flip_sign().umin(input(1).flip_sign()).flip_sign(),
            G_SMAX => input(0).flip_sign().umax(input(1).flip_sign()).flip_sign(),
            G_UADDSAT => KnownBits::at_most(input(0).greatest().saturating_add(input(1).greatest()), width),
            G_USUBSAT => KnownBits::at_most(input(0).greatest(), width),
            G_ABDU => KnownBits::at_most(input(0).greatest().max(input(1).greatest()), width),
            G_SADDSAT | G_SSUBSAT | G_ABDS => {
                // With a spare sign bit in both, nothing saturates.
                let (lhs, rhs) = (input(0), input(1));
                (lhs.sign_bits() > 1 && rhs.sign_bits() > 1).then_some(())?;
                match opcode {
                    G_SADDSAT => lhs.add(rhs),
                    G_SSUBSAT => lhs.sub(rhs),
                    _ => lhs.sub(rhs).meet(rhs.sub(lhs)),
                }
            }
            G_USHLSAT => input(0).shl(input(1)).meet(KnownBits::constant(u128::MAX, width)),
            G_SSHLSAT => input(0).sign_only(),
            G_ABS => input(0).meet(KnownBits::constant(0, width).sub(input(0))),
            G_BSWAP if width.is_multiple_of(8) => input(0).reversed(u128::swap_bytes),
            G_BITREVERSE => input(0).reversed(u128::reverse_bits),
            G_CTPOP | G_CTLZ | G_CTTZ => KnownBits::at_most(input_width().into(), width),
            G_CTLZ_ZERO_UNDEF | G_CTTZ_ZERO_UNDEF => KnownBits::at_most((input_width() - 1).into(), width),
            G_TRUNC | G_ANYEXT => input(0).resize(width),
            G_ZEXT => input(0).zext(width),
            G_SEXT => input(0).sext(width),
            G_SEXT_INREG | G_ASSERT_SEXT => input(0).resize(immediate()?).sext(width),
            G_ASSERT_ZEXT => input(0).resize(immediate()?).zext(width),
            G_ICMP | G_FCMP if !func.ty(func.reg(inst, 0)).is_vector() => KnownBits::at_most(1, width),
            G_ZEXTLOAD | G_INDEXED_ZEXTLOAD => KnownBits::at_most(low_mask(loaded_bits(func, inst)?), width),
            _ => {
                let mut choices = alternatives(func, inst)?.iter().filter_map(Operand::as_reg);
                let start = informative(self.bits_within(func, choices.next()?, depth))?;
                choices.try_fold(start, |known, reg| informative(known.meet(self.bits_within(func, reg, depth))))?
            }
        })
    }
}

/// How many bits of each lane a load reads.
fn loaded_bits(func: &Function, load: Inst) -> Option<u32> {
    Some(func.mem(load)?.bits / func.ty(func.reg(load, 0)).lanes()).filter(|&bits| bits > 0)
}
