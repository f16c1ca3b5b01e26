//! Loop strength reduction, for addresses.
//!
//! An address in an inner loop is often invariant parts plus a multiple of a counter plus a constant. The invariant
//! parts are added up before the loop. If the target's addressing modes cannot add the rest, the loop gets a pointer
//! that advances by the stride, which all accesses that differ only in the constant share. A load of what an unrolled
//! trip has just stored or loaded is dropped.

use gisel_mir::analysis::{ControlFlow, Loop};
use gisel_mir::op::*;
use gisel_mir::sort::sort;
use gisel_mir::{Block, Builder, Flags, Function, Inst, Reg, Type, operands};
use smallvec::SmallVec;

use super::contents::Contents;
use super::{AddressingModes, may_change_memory};

/// Each new base or pointer takes a register for the whole loop.
const MOST_NEW_VALUES: usize = 6;
const MOST_LOOP_BLOCKS: usize = 16;
const MOST_DEPTH: u32 = 6;
/// An access must be in at least this share of the trips.
const LEAST_SHARE: f32 = 0.45;

/// A phi that grows by a constant on each trip.
#[derive(Clone, Copy, PartialEq)]
struct Counter {
    value: Reg,
    start: Reg,
    step: i64,
}

/// `base + the sum of terms + counter * scale * factor`. All but the counter are invariant.
#[derive(Clone, Default, PartialEq)]
struct Stream {
    base: Option<Reg>,
    terms: SmallVec<[(Reg, i64); 2]>,
    counter: Option<Counter>,
    scale: i64,
    factor: Option<Reg>,
}

struct InnerLoop<'a> {
    flow: &'a ControlFlow,
    id: Loop,
    before: Block,
    latch: Block,
}

#[derive(Default)]
pub struct StrengthReduction {
    /// Each with whether the one before it is the last that can have changed memory.
    accesses: Vec<(Inst, bool)>,
    contents: Contents<Stream>,
    /// What has been built for each stream: its base if it is indexed, or else its pointer.
    built: Vec<(Stream, bool, Reg)>,
}

impl StrengthReduction {
    pub fn run(&mut self, func: &mut Function, flow: &ControlFlow, target: &dyn AddressingModes) {
        for id in flow.loops.all() {
            let Some(inner) = InnerLoop::new(func, flow, id) else { continue };
            if !self.find_accesses(func, &inner) {
                continue;
            }
            self.built.clear();
            for index in 0..self.accesses.len() {
                let (access, continues) = self.accesses[index];
                let place = inner.place(func, func.reg(access, 1));
                if !continues {
                    self.contents.forget();
                }
                if let Some(value) = self.contents.pass(func, access, place.as_ref()) {
                    func.replace_uses(func.reg(access, 0), value);
                    func.erase(access);
                } else if let Some(address) = place.and_then(|place| self.reduce(func, &inner, target, access, place)) {
                    func.set_reg(access, 1, address);
                }
            }
        }
    }

    /// Gives false for a loop that makes calls: registers are too dear there.
    fn find_accesses(&mut self, func: &Function, inner: &InnerLoop) -> bool {
        let InnerLoop { flow, id, .. } = *inner;
        let least = flow.frequencies.of(flow.loops.header(id)) * LEAST_SHARE;
        self.accesses.clear();
        let (mut previous, mut continues) = (inner.before, false);
        for &block in flow.loops.blocks(id).iter().filter(|&&block| flow.frequencies.of(block) >= least) {
            continues &= flow.cfg.predecessors(block) == [std::mem::replace(&mut previous, block)];
            for inst in func.insts(block) {
                match func.opcode(inst) {
                    G_LOAD | G_SEXTLOAD | G_ZEXTLOAD | G_STORE => {
                        self.accesses.push((inst, std::mem::replace(&mut continues, true)));
                    }
                    G_CALL | G_INVOKE => return false,
                    _ => continues &= !may_change_memory(func, inst),
                }
            }
        }
        true
    }

    /// Gives a cheaper address for the access.
    fn reduce(
        &mut self,
        func: &mut Function,
        inner: &InnerLoop,
        target: &dyn AddressingModes,
        inst: Inst,
        (stream, offset): (Stream, i64),
    ) -> Option<Reg> {
        let (address, access) = (func.reg(inst, 1), func.mem(inst)?);
        let (counter, base) = (stream.counter?, stream.base.filter(|&base| func.ty(base) == Type::PTR)?);

        let shift =
            (stream.factor.is_none() && (stream.scale as u64).is_power_of_two()).then(|| stream.scale.trailing_zeros());
        let shift = shift.filter(|&shift| target.is_legal_indexed(access, shift, offset));
        let is_direct = func.def_with(address, G_PTR_ADD).is_some_and(|add| func.reg(add, 1) == base);
        if shift.is_some() && stream.terms.is_empty() && offset == 0 && is_direct {
            return None;
        }
        // A pointer that exists already serves better than an index.
        let known = self
            .built
            .iter()
            .filter(|built| built.0 == stream && (!built.1 || shift.is_some()))
            .min_by_key(|built| built.1);
        let (is_indexed, origin) = match known {
            Some(built) => (built.1, built.2),
            None if shift.is_some() && stream.terms.is_empty() => (true, base),
            None if self.built.len() == MOST_NEW_VALUES => return None,
            None => {
                let origin = inner.build(func, &stream, base, counter, shift.is_some());
                self.built.push((stream, shift.is_some(), origin));
                (shift.is_some(), origin)
            }
        };
        let mut b = Builder::before(func, inst);
        let moving = match shift.filter(|_| is_indexed) {
            Some(shift) => {
                let scaled = scale_by(&mut b, counter.value, 1 << shift);
                b.ptr_add(origin, scaled)
            }
            None => origin,
        };
        Some(b.offset(moving, offset))
    }
}

impl<'a> InnerLoop<'a> {
    fn new(func: &Function, flow: &'a ControlFlow, id: Loop) -> Option<Self> {
        let blocks = Some(flow.loops.blocks(id)).filter(|blocks| blocks.len() <= MOST_LOOP_BLOCKS)?;
        let before = flow.preheader(func, id)?;
        let &[_, latch] = flow.cfg.predecessors(blocks[0]) else { return None };
        let is_innermost = blocks.iter().all(|&block| flow.loops.innermost(block) == Some(id));
        let ends_plainly = func.first_terminator(latch).is_some_and(|inst| func.opcode(inst) != G_INVOKE);
        (is_innermost && latch != before && ends_plainly).then_some(InnerLoop { flow, id, before, latch })
    }

    fn counter(&self, func: &Function, phi: Inst) -> Option<Counter> {
        let value = func.reg(phi, 0);
        let from = |block| func.incoming(phi).find(|incoming| incoming.1 == block).map(|incoming| incoming.0);
        let next = func.def_with(from(self.latch)?, G_ADD).filter(|&add| func.reg(add, 1) == value)?;
        let is_in_header = func.block_of(phi) == self.flow.loops.header(self.id);
        is_in_header.then_some(Counter { value, start: from(self.before)?, step: func.signed_of(func.reg(next, 2))? })
    }

    /// The stream that an address follows, and its distance from that.
    fn place(&self, func: &Function, address: Reg) -> Option<(Stream, i64)> {
        let (mut stream, mut offset) = (Stream::default(), 0);
        if !self.decompose(func, address, 1, 0, &mut stream, &mut offset) || i32::try_from(offset).is_err() {
            return None;
        }
        sort(&mut stream.terms);
        Some((stream, offset))
    }

    /// Adds `reg * scale` to the stream and offset. All arithmetic wraps at 64 bits, as addresses do.
    fn decompose(
        &self,
        func: &Function,
        reg: Reg,
        scale: i64,
        depth: u32,
        stream: &mut Stream,
        offset: &mut i64,
    ) -> bool {
        let ty = func.ty(reg);
        if ty != Type::I64 && ty != Type::PTR || depth > MOST_DEPTH {
            return false;
        }
        if let Some(value) = func.signed_of(reg).filter(|_| ty == Type::I64) {
            *offset = offset.wrapping_add(value.wrapping_mul(scale));
            return true;
        }
        if self.flow.is_invariant(func, self.id, reg) {
            match ty {
                Type::PTR => stream.base = Some(reg),
                _ => stream.terms.push((reg, scale)),
            }
            return true;
        }
        let Some(inst) = func.def(reg) else { return false };
        let mut add = |index, scale| self.decompose(func, func.reg(inst, index), scale, depth + 1, stream, offset);
        let constant = || func.signed_of(func.reg(inst, 2));
        match func.opcode(inst) {
            G_PTR_ADD | G_ADD => add(1, scale) && add(2, scale),
            G_OR if func.flags(inst).contains(Flags::DISJOINT) => add(1, scale) && add(2, scale),
            G_SUB => add(1, scale) && add(2, scale.wrapping_neg()),
            G_SHL => constant().is_some_and(|amount| (0..64).contains(&amount) && add(1, scale << amount)),
            G_MUL if constant().is_some() => constant().is_some_and(|factor| add(1, scale.wrapping_mul(factor))),
            G_MUL => {
                let [_, first, second] = func.regs(inst);
                let (varying, factor) =
                    if self.flow.is_invariant(func, self.id, first) { (second, first) } else { (first, second) };
                stream.factor = Some(factor).filter(|&factor| self.flow.is_invariant(func, self.id, factor));
                stream.factor.is_some()
                    && func.def_with(varying, G_PHI).is_some_and(|phi| self.set_counter(func, phi, scale, stream))
            }
            G_PHI if ty == Type::I64 => self.set_counter(func, inst, scale, stream),
            _ => false,
        }
    }

    fn set_counter(&self, func: &Function, phi: Inst, scale: i64, stream: &mut Stream) -> bool {
        stream.scale = scale;
        self.counter(func, phi).is_some_and(|counter| stream.counter.replace(counter).is_none())
    }

    /// Adds up the invariant parts before the loop. Unless the access `is_indexed`, it also makes the pointer.
    fn build(&self, func: &mut Function, stream: &Stream, base: Reg, counter: Counter, is_indexed: bool) -> Reg {
        let at = func.before_terminators(self.before);
        let mut b = Builder::new(func, at);
        let sum = stream.terms.iter().fold(base, |sum, &(term, scale)| {
            let scaled = scale_by(&mut b, term, scale);
            b.ptr_add(sum, scaled)
        });
        if is_indexed {
            return sum;
        }
        let stride = |b: &mut Builder, count: Reg| {
            let count = stream.factor.map_or(count, |factor| b.mul(factor, count));
            scale_by(b, count, stream.scale)
        };
        let start = match b.func.bits_of(counter.start) {
            Some(0) => sum,
            _ => {
                let skipped = stride(&mut b, counter.start);
                b.ptr_add(sum, skipped)
            }
        };
        let step = b.int(Type::I64, counter.step);
        let step = stride(&mut b, step);
        let [pointer, next] = [Type::PTR; 2].map(|ty| b.func.new_reg(ty));
        b.at = b.func.start_of(self.flow.loops.header(self.id));
        b.inst(G_PHI, &[pointer], operands![start, self.before, next, self.latch]);
        b.at = b.func.before_terminators(self.latch);
        b.inst(G_PTR_ADD, &[next], operands![pointer, step]);
        pointer
    }
}

fn scale_by(b: &mut Builder, value: Reg, scale: i64) -> Reg {
    match b.func.signed_of(value) {
        _ if scale == 1 => value,
        Some(constant) => b.int(Type::I64, constant.wrapping_mul(scale)),
        None if (scale as u64).is_power_of_two() => b.binary_imm(G_SHL, value, scale.trailing_zeros().into()),
        None => b.binary_imm(G_MUL, value, scale),
    }
}
