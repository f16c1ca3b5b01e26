//! The shape of a frame. From the top: the return address, the frame pointer if there is one, the other saved
//! registers, and then the slots and outgoing arguments that the shared layout places.

use gisel_codegen::Context;
use gisel_codegen::frame::{FrameLayout, NearEnd, SlotPlace, check_conventions, needs_realignment};
use gisel_legalize::calls::STACK_ALIGN;
use gisel_mir::{Align, Convention, Function, PhysReg, RegSet, Slot, SlotKind, Unsupported};
use gisel_regalloc::{Contract, RegisterFile};

use crate::convention::{self, ALL_REGISTERS, AVX512_REGISTERS, FAR_VECTORS, VECTORS};
use crate::feature;
use crate::reg::*;

/// Addresses the slots of a frame that is both realigned and dynamic. No instruction has it as a fixed operand.
pub const BASE_POINTER: PhysReg = R14;
/// The prologue probes the stack with it. Only `preserve_nonecc` passes anything in it.
pub const SCRATCH: PhysReg = R11;
/// The bytes below the stack pointer that signal handlers leave alone.
const RED_ZONE: u32 = 128;

pub struct Frame {
    pub has_frame_pointer: bool,
    pub has_base_pointer: bool,
    /// Without the frame pointer.
    pub pushed: RegSet,
    /// Those among them that are pushed only so that the unwinder can set them.
    pub for_handler: RegSet,
    pub saved_vectors: Vec<(PhysReg, Slot)>,
    /// How far the stack pointer moves after the pushes, before any realignment.
    pub growth: u32,
    pub realignment: Option<Align>,
    pub probe_interval: Option<u32>,
    /// The register and the offset from it of the bottom of the frame, and of the first argument on the stack.
    locals: (u8, i32),
    arguments: (u8, i32),
}

/// What the function must align its stack to, whatever its slots need.
fn requested_alignment(cx: Context) -> Option<Align> {
    let promised = cx.module.flag("override-stack-alignment").filter(|bytes| (1..=1 << 30).contains(bytes));
    let promised = promised.map(|bytes| Align::of(bytes as u64)).filter(|&align| align != STACK_ALIGN);
    let forced = cx.attributes.string("stackrealign").map(|_| STACK_ALIGN);
    [cx.attributes.stack_align, promised, forced].into_iter().flatten().max().map(|align| align.max(STACK_ALIGN))
}

fn is_realigned(cx: Context, func: &Function) -> bool {
    !cx.attributes.naked && (needs_realignment(func) || requested_alignment(cx).is_some())
}

pub fn register_file(cx: Context, func: &Function) -> RegisterFile {
    let (mut allocatable, is_realigned) = (ALL_REGISTERS, is_realigned(cx, func));
    if is_realigned || cx.reserves_frame_pointer(func) {
        allocatable.remove(RBP);
    }
    if is_realigned && func.frame.has_dynamic_stack {
        allocatable.remove(BASE_POINTER);
    }
    if func.features & feature::AVX512F != 0 {
        allocatable |= AVX512_REGISTERS;
    }
    let (callee_saved, far) = (convention::saved_by(func), allocatable & FAR_VECTORS);
    RegisterFile { allocatable, callee_saved, half_preserved: RegSet::EMPTY, far }
}

pub fn contract(cx: Context, func: &Function) -> Contract {
    let saved = if cx.attributes.naked { RegSet::EMPTY } else { convention::saved_by(func) };
    let size = |reg| if VECTORS.contains(reg) { vector_bytes(func) } else { 8 };
    Contract {
        stack_pointer: RSP,
        stack_align: if cx.attributes.naked { Align::ONE } else { STACK_ALIGN },
        return_address_bytes: 8,
        link_register: None,
        red_zone: if cx.attributes.no_red_zone { 0 } else { RED_ZONE },
        scratch: RegSet::EMPTY,
        preserved: saved.iter().map(|reg| (reg, size(reg))).collect(),
    }
}

fn vector_bytes(func: &Function) -> u32 {
    crate::features::widest_vector_bits(func.features) / 8
}

fn only_if(is_wanted: bool, reg: PhysReg) -> RegSet {
    if is_wanted { RegSet::single(reg) } else { RegSet::EMPTY }
}

impl Frame {
    pub fn new(cx: Context, func: &mut Function, layout: &mut FrameLayout) -> Result<Frame, Unsupported> {
        let (info, is_naked, is_realigned) = (func.frame, cx.attributes.naked, is_realigned(cx, func));
        let has_frame_pointer = is_realigned || cx.has_frame_pointer(func) && !is_naked;
        let has_base_pointer = is_realigned && info.has_dynamic_stack;
        let written = info.written | only_if(cx.probe_interval().is_some(), SCRATCH);
        let mut saved = if is_naked { RegSet::EMPTY } else { written & convention::saved_by(func) };
        if has_frame_pointer {
            saved.remove(RBP);
        }
        if has_base_pointer {
            saved.insert(BASE_POINTER);
        }
        let vector_bytes = vector_bytes(func).into();
        let save = |reg| (reg, func.new_slot(vector_bytes, STACK_ALIGN, SlotKind::Spill));
        let saved_vectors = (saved & VECTORS).iter().map(save).collect();
        let for_handler = if info.returns_to_handler { RegSet::of(&convention::C.exception) } else { RegSet::EMPTY };
        let pushed = (saved - VECTORS) | for_handler;

        let is_based_on_top = has_frame_pointer && !is_realigned;
        layout.compute(func, if is_based_on_top { NearEnd::Top } else { NearEnd::Bottom })?;
        let above = 8 * (1 + u32::from(has_frame_pointer) + pushed.len());
        let is_leaf =
            !info.has_calls && !info.has_dynamic_stack && !func.inline_asms.iter().any(|asm| asm.aligns_stack);
        let size = match is_naked || is_leaf && layout.align < STACK_ALIGN {
            true => layout.size,
            false => (above + layout.size).next_multiple_of(16) - above,
        };
        let realignment = is_realigned.then(|| layout.align.max(requested_alignment(cx).unwrap_or(STACK_ALIGN)));
        let reach = u64::from(size) + realignment.map_or(0, Align::bytes);
        let probe_interval = cx.probe_interval().filter(|&interval| reach >= interval.into());
        let is_leaf = is_leaf && func.signature.convention != Convention::WIN64;
        let has_red_zone = is_leaf && !is_realigned && probe_interval.is_none() && !cx.attributes.no_red_zone;
        let growth = if has_red_zone { size.saturating_sub(RED_ZONE) } else { size };

        let locals = match (is_based_on_top, has_base_pointer) {
            (true, _) => (RBP.number(), -((8 * pushed.len() + size) as i32)),
            (_, true) => (BASE_POINTER.number(), 0),
            _ => (RSP.number(), growth as i32 - size as i32),
        };
        let arguments = if has_frame_pointer { (RBP.number(), 16) } else { (RSP.number(), (above + growth) as i32) };
        let frame = Frame {
            has_frame_pointer,
            has_base_pointer,
            pushed,
            for_handler,
            saved_vectors,
            growth,
            realignment,
            probe_interval,
            locals,
            arguments,
        };
        check_conventions(func, frame.pointers(), only_if(probe_interval.is_some(), SCRATCH))?;
        Ok(frame)
    }

    /// The registers besides the stack pointer that address it.
    pub fn pointers(&self) -> RegSet {
        only_if(self.has_frame_pointer, RBP) | only_if(self.has_base_pointer, BASE_POINTER)
    }

    /// The number of the register that a place is addressed from, and its offset from that.
    #[inline]
    pub fn locate(&self, place: SlotPlace) -> (u8, i32) {
        match place {
            SlotPlace::Local(offset) => (self.locals.0, self.locals.1 + offset as i32),
            SlotPlace::Incoming(offset) => (self.arguments.0, self.arguments.1 + offset as i32),
            SlotPlace::Outgoing(offset) => (RSP.number(), offset as i32),
        }
    }
}
