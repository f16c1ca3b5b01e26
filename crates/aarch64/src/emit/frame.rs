//! The shape of a frame. From the top: the saved registers, with the frame record lowest among them, and then the
//! slots and outgoing arguments that the shared layout places.

use gisel_codegen::Context;
use gisel_codegen::frame::{FrameLayout, NearEnd, SlotPlace, check_conventions, needs_realignment};
use gisel_legalize::calls::STACK_ALIGN;
use gisel_mir::{Align, Function, PhysReg, RegSet, Unsupported, low_mask, unsupported};
use gisel_regalloc::{Contract, RegisterFile};
use smallvec::SmallVec;

use crate::convention::{self, ALLOCATABLE, HALF_PRESERVED};
use crate::reg::*;
use crate::{feature, protection};

/// Addresses the slots while the stack pointer moves.
pub const BASE_POINTER: PhysReg = X28;

pub struct Frame {
    pub has_frame_pointer: bool,
    pub has_base_pointer: bool,
    pub is_signed: bool,
    /// From the lowest address up, each in eight bytes.
    pub saved: SmallVec<[PhysReg; 28]>,
    pub saved_bytes: i64,
    /// How far the stack pointer moves after the saves, before any realignment.
    pub growth: i64,
    pub realignment: Option<Align>,
    pub probe_interval: Option<u32>,
}

/// The registers that `reserve-x1` and its like keep from the compiler.
fn reserved(func: &Function) -> RegSet {
    // Their features have consecutive bits.
    let numbers = func.features >> feature::RESERVE_X1.trailing_zeros() << 1 & low_mask(29);
    (1..numbers.checked_ilog2().map_or(0, |last| last as u8 + 1))
        .filter(|number| numbers >> number & 1 != 0)
        .map(PhysReg)
        .collect()
}

fn insts(func: &Function) -> impl Iterator<Item = gisel_mir::Inst> {
    func.blocks().flat_map(|block| func.insts(block))
}

fn reserved_argument(func: &Function) -> Option<PhysReg> {
    let reserved = reserved(func);
    if reserved.is_empty() {
        return None;
    }
    let calls = insts(func).filter(|&inst| func.call_data(inst).is_some());
    calls.flat_map(|call| func.uses(call)).filter_map(|reg| reg.physical()).find(|&reg| reserved.contains(reg))
}

pub fn register_file(func: &Function) -> RegisterFile {
    let mut allocatable = ALLOCATABLE - reserved(func);
    if func.frame.has_dynamic_stack {
        allocatable.remove(BASE_POINTER);
    }
    RegisterFile {
        allocatable,
        callee_saved: convention::saved_by(func),
        half_preserved: HALF_PRESERVED,
        far: RegSet::EMPTY,
    }
}

pub fn contract(cx: Context, func: &Function) -> Contract {
    let saved = if cx.attributes.naked { RegSet::EMPTY } else { convention::saved_by(func) | RegSet::of(&[X29, X30]) };
    Contract {
        stack_pointer: SP,
        stack_align: STACK_ALIGN,
        return_address_bytes: 0,
        link_register: Some(X30),
        red_zone: 0,
        scratch: RegSet::single(X16),
        preserved: saved.iter().map(|reg| (reg, 8)).collect(),
    }
}

impl Frame {
    pub fn new(cx: Context, func: &Function, layout: &mut FrameLayout) -> Result<Frame, Unsupported> {
        layout.compute(func, NearEnd::Bottom)?;
        let (info, attributes) = (func.frame, cx.attributes);
        if !(reserved(func) & RegSet::of(&[X16, X17])).is_empty()
            || info.has_dynamic_stack && reserved(func).contains(BASE_POINTER)
        {
            return Err(unsupported!("reserving a register that the frame needs"));
        }
        if let Some(reg) = reserved_argument(func) {
            return Err(unsupported!("a call with an argument in x{}, which is reserved", reg.0));
        }
        let growth = i64::from(layout.size.next_multiple_of(16));
        let is_realigned = needs_realignment(func) || attributes.stack_align.is_some_and(|align| align > STACK_ALIGN);
        let realignment = is_realigned.then(|| layout.align.max(attributes.stack_align.unwrap_or(STACK_ALIGN)));
        // A callee takes it that the stack has been touched within this many bytes.
        const UNPROBED_BYTES: u64 = 1024;
        let reach = growth as u64 + realignment.map_or(0, Align::bytes);
        let probe_interval = cx.probe_interval().filter(|&interval| reach > UNPROBED_BYTES.min(interval.into()));
        let writes_link = info.has_calls || !func.inline_asms.is_empty();
        let has_frame_pointer = is_realigned || probe_interval.is_some() || cx.has_frame_pointer(func);

        let mut kept = info.written & convention::saved_by(func);
        if info.has_dynamic_stack {
            kept.insert(BASE_POINTER);
            check_conventions(func, RegSet::single(BASE_POINTER), RegSet::EMPTY)?;
        }
        // Only inline assembly can name it.
        let names_frame_pointer = |inst| func.defs(inst).chain(func.uses(inst)).any(|reg| reg == X29.reg());
        if !has_frame_pointer
            && !func.inline_asms.is_empty()
            && (info.written.contains(X29) || insts(func).any(names_frame_pointer))
        {
            kept.insert(X29);
        }
        let record = if has_frame_pointer { &[X29, X30][..] } else { &[X30][..usize::from(writes_link)] };
        let saved: SmallVec<_> = record.iter().copied().chain(kept.iter()).filter(|_| !attributes.naked).collect();
        Ok(Frame {
            has_frame_pointer: has_frame_pointer && !attributes.naked,
            has_base_pointer: info.has_dynamic_stack,
            is_signed: !attributes.naked && protection::signs_return_address(cx, !record.is_empty()),
            saved_bytes: (8 * saved.len()).next_multiple_of(16) as i64,
            saved,
            growth,
            realignment,
            probe_interval,
        })
    }

    /// The register that a place is addressed from, and its offset from that.
    #[inline]
    pub fn locate(&self, place: SlotPlace) -> (PhysReg, i64) {
        match place {
            SlotPlace::Local(offset) => (if self.has_base_pointer { BASE_POINTER } else { SP }, offset.into()),
            SlotPlace::Outgoing(offset) => (SP, offset.into()),
            SlotPlace::Incoming(offset) if self.has_frame_pointer => (X29, self.saved_bytes + i64::from(offset)),
            SlotPlace::Incoming(offset) => (SP, self.growth + self.saved_bytes + i64::from(offset)),
        }
    }
}
