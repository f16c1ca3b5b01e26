//! What emitted code does, in terms that every target shares.
//!
//! When code is verified, a target's emitter records [`Step`]s for each machine instruction that it encodes. They come
//! from that instruction's own description, and not from the MIR instruction that it stands for.

use smallvec::{SmallVec, smallvec};

use crate::{Block, Inst, InstrDesc, PhysReg, Props};

/// `base + index * scale + offset`.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq)]
pub struct Sum {
    pub base: Option<PhysReg>,
    pub index: Option<PhysReg>,
    pub scale: i8,
    pub offset: i64,
}

impl Sum {
    pub fn at(base: PhysReg, offset: i64) -> Sum {
        Sum { base: Some(base), offset, ..Sum::default() }
    }

    fn registers(self) -> impl Iterator<Item = PhysReg> {
        self.base.into_iter().chain(self.index)
    }
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum Step {
    /// The steps from here on lead into this block.
    Block(Block),
    /// The steps from here on make the frame.
    Prologue,
    /// The steps from here on stand for this instruction.
    Inst(Inst),
    /// The next step alone stands for this later instruction, as the second half of a pair does.
    Early(Inst),

    Read(PhysReg),
    /// With a value of which nothing is known.
    Write(PhysReg),
    Copy {
        to: PhysReg,
        from: PhysReg,
        bytes: u32,
    },
    /// It has a register if it only moves the bytes, and an address if that is such a sum.
    Load {
        to: Option<PhysReg>,
        at: Option<Sum>,
        bytes: u32,
    },
    Store {
        from: Option<PhysReg>,
        at: Option<Sum>,
        bytes: u32,
    },
    Add {
        to: PhysReg,
        sum: Sum,
    },
    /// Clears some of the lowest bits.
    AlignDown {
        to: PhysReg,
        from: PhysReg,
    },
    /// Replaces the bits that `mask` has.
    Insert {
        to: PhysReg,
        bits: i64,
        mask: i64,
    },
    /// Zeroes all but the low 16 bytes of each register.
    ClearUpperHalves,
    Call,
}

impl Step {
    pub fn reads(self) -> SmallVec<[PhysReg; 4]> {
        match self {
            Step::Read(from) | Step::Copy { from, .. } | Step::AlignDown { from, .. } => smallvec![from],
            Step::Insert { to, .. } => smallvec![to],
            Step::Load { at, .. } => at.into_iter().flat_map(Sum::registers).collect(),
            Step::Store { from, at, .. } => at.into_iter().flat_map(Sum::registers).chain(from).collect(),
            Step::Add { sum, .. } => sum.registers().collect(),
            _ => SmallVec::new(),
        }
    }

    pub fn written(self) -> Option<PhysReg> {
        match self {
            Step::Write(to)
            | Step::Copy { to, .. }
            | Step::Add { to, .. }
            | Step::AlignDown { to, .. }
            | Step::Insert { to, .. } => Some(to),
            Step::Load { to, .. } => to,
            _ => None,
        }
    }
}

/// The registers that the operands of one machine instruction name.
#[derive(Default)]
pub struct Operands {
    pub reads: SmallVec<[PhysReg; 4]>,
    pub writes: SmallVec<[PhysReg; 4]>,
}

impl Operands {
    /// Records an instruction of which only its description is known. `at` and `bytes` tell of any access.
    pub fn record(&self, desc: &InstrDesc, at: Option<Sum>, bytes: u32, steps: &mut Vec<Step>) {
        let step_if = |prop, step| desc.props.contains(prop).then_some(step);
        steps.extend(self.reads.iter().chain(desc.implicit_uses).map(|&reg| Step::Read(reg)));
        steps.extend(step_if(Props::READS_FLAGS, Step::Read(PhysReg::FLAGS)));
        steps.extend(step_if(Props::LOADS, Step::Load { to: None, at, bytes }));
        steps.extend(step_if(Props::STORES, Step::Store { from: None, at, bytes }));
        steps.extend(step_if(Props::CALL, Step::Call));
        steps.extend(step_if(Props::WRITES_FLAGS, Step::Write(PhysReg::FLAGS)));
        steps.extend(self.writes.iter().chain(desc.implicit_defs).map(|&reg| Step::Write(reg)));
    }
}
