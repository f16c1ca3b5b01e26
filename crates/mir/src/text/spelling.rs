//! The words of the format, shared by the printer and the parser.

use crate::op::*;
use crate::{CallData, Convention, FrameInfo, FrameState, MemFlags, Opcode, ParamFlags, SlotKind, TailCall, Traits};

/// The value of the `gisel` key, which marks a function that uses gisel's extensions.
pub(super) const VERSION: u32 = 1;

/// Comes before the number of a symbol whose module the printer was not given.
pub(super) const NUMBERED_SYMBOL: &str = "@symbol.";

pub(super) const CONVENTIONS: [(&str, Convention); 4] = [
    ("fastcc", Convention::Fast),
    ("coldcc", Convention::Cold),
    ("preserve_mostcc", Convention::PreserveMost),
    ("preserve_allcc", Convention::PreserveAll),
];

pub(super) const TAIL_CALLS: [(&str, TailCall); 2] = [("tail", TailCall::Allowed), ("musttail", TailCall::Required)];

pub(super) const PARAM_FLAGS: [(&str, ParamFlags); 11] = [
    ("signext", ParamFlags::SIGN_EXTEND),
    ("zeroext", ParamFlags::ZERO_EXTEND),
    ("sret", ParamFlags::STRUCT_RETURN),
    ("byval", ParamFlags::BY_VALUE),
    ("inreg", ParamFlags::IN_REGISTER),
    ("nest", ParamFlags::NEST),
    ("variadic", ParamFlags::VARIADIC),
    ("in-array", ParamFlags::IN_ARRAY),
    ("continues", ParamFlags::CONTINUES),
    ("one-lane", ParamFlags::ONE_LANE),
    ("member", ParamFlags::MEMBER),
];

pub(super) const MEM_FLAGS: [(&str, MemFlags); 4] = [
    ("volatile", MemFlags::VOLATILE),
    ("non-temporal", MemFlags::NON_TEMPORAL),
    ("dereferenceable", MemFlags::DEREFERENCEABLE),
    ("invariant", MemFlags::INVARIANT),
];

/// The kinds of slot that LLVM's `type` key cannot tell apart.
pub(super) const SLOT_KINDS: [(&str, SlotKind); 5] = [
    ("buffer", SlotKind::Buffer),
    ("array", SlotKind::Array),
    ("guard", SlotKind::Guard),
    ("outgoing", SlotKind::Outgoing),
    ("above-outgoing", SlotKind::AboveOutgoing),
];

/// LLVM's numbers for [`Ordering::ALL`], as `G_FENCE` takes them.
pub(super) const FENCE_ORDERINGS: [i64; 7] = [0, 1, 2, 4, 5, 6, 7];

pub(super) const FRAME_STATES: [(&str, FrameState); 2] =
    [("frameless", FrameState::Absent), ("opens-frame", FrameState::Opens)];

/// The switches of [`FrameInfo`].
pub(super) fn frame_flags(frame: &mut FrameInfo) -> [(&'static str, &mut bool); 7] {
    [
        ("has-calls", &mut frame.has_calls),
        ("calls-returns-twice", &mut frame.calls_returns_twice),
        ("has-unique-calls", &mut frame.has_unique_calls),
        ("has-dynamic-stack", &mut frame.has_dynamic_stack),
        ("needs-frame-pointer", &mut frame.needs_frame_pointer),
        ("makes-trampolines", &mut frame.makes_trampolines),
        ("returns-to-handler", &mut frame.returns_to_handler),
    ]
}

/// The switches of [`CallData`].
pub(super) fn call_flags(call: &mut CallData) -> [(&'static str, &mut bool); 4] {
    [
        ("noreturn", &mut call.no_return),
        ("nounwind", &mut call.no_unwind),
        ("cold", &mut call.cold),
        ("untracked", &mut call.untracked),
    ]
}

pub(super) fn word_for<T: PartialEq>(table: &[(&'static str, T)], value: T) -> Option<&'static str> {
    table.iter().find(|entry| entry.1 == value).map(|entry| entry.0)
}

/// Whether LLVM lacks the opcode.
pub(super) fn is_extension(opcode: Opcode) -> bool {
    opcode.is_target() || opcode.is(Traits::NOT_IN_LLVM)
}

pub(super) fn is_opaque(opcode: Opcode) -> bool {
    matches!(opcode, OPAQUE_VALUE | OPAQUE | OPAQUE_TERMINATOR)
}

/// LLVM ends these with an immediate that allows a tail call.
pub(super) fn has_tail_immediate(opcode: Opcode) -> bool {
    matches!(opcode, G_MEMCPY | G_MEMMOVE | G_MEMSET)
}

pub(super) fn is_name_byte(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || b"_-.$".contains(&byte)
}

/// In double quotes, with two hex digits after a backslash for each byte that YAML or MIR might misread.
pub(super) fn quoted(bytes: &[u8]) -> String {
    let is_plain = |byte: u8| (b' '..=b'~').contains(&byte) && !b"\"'\\".contains(&byte);
    let spell = |&byte: &u8| if is_plain(byte) { char::from(byte).into() } else { format!("\\{byte:02X}") };
    format!("\"{}\"", bytes.iter().map(spell).collect::<String>())
}

/// A symbol's name, quoted if it has to be.
pub(super) fn name(bytes: &[u8]) -> String {
    let is_bare = bytes.first().is_some_and(|first| !first.is_ascii_digit()) && bytes.iter().all(|&b| is_name_byte(b));
    if is_bare { String::from_utf8_lossy(bytes).into() } else { quoted(bytes) }
}

pub(super) fn hex(bytes: &[u8]) -> String {
    format!("\"{}\"", bytes.iter().map(|byte| format!("{byte:02x}")).collect::<String>())
}
