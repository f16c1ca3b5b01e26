//! Attributes, which both forms name here. [`crate::requests`] says which are honoured, dropped and refused.

use std::sync::Arc;

use gisel_mir::module::{FramePointer, FunctionAttributes, StackProtector};
use gisel_mir::request::Verdict;
use gisel_mir::{Align, CallHints, Convention, ParamFlags, PointerPromises};

use crate::error::Result;
use crate::requests::{ATTRIBUTES, CALL_ATTRIBUTES};
use crate::types::TypeId;

bitflags::bitflags! {
    /// What a call site or a declaration says about the callee.
    #[derive(Clone, Copy, Default, PartialEq, Eq)]
    pub struct Facts: u8 {
        const NO_RETURN = 1;
        const NO_UNWIND = 1 << 1;
        const COLD = 1 << 2;
        const RETURNS_TWICE = 1 << 3;
        const NO_MEMORY = 1 << 4;
        const UNTRACKED = 1 << 5;
        /// The call must be neither merged with another nor copied.
        const UNIQUE = 1 << 6;
        /// One of its string attributes concerns the caller.
        const HAS_REQUEST = 1 << 7;
    }
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct ParamAttributes {
    pub flags: ParamFlags,
    pub align: Option<Align>,
    pub stack_align: Option<Align>,
    /// From `byval` or `elementtype`.
    pub pointee: Option<TypeId>,
    /// An attribute that changes how the value is passed in a way that gisel does not support.
    pub refused: Option<&'static &'static str>,
    pub pointer: PointerPromises,
}

impl ParamAttributes {
    fn changes_passing(&self) -> bool {
        !self.flags.is_empty() || self.stack_align.is_some() || self.refused.is_some()
    }
}

/// The value of `memory` in bitcode has two bits for each kind of place, and arguments come first.
pub mod memory {
    pub const READS: u64 = 0x5555_5555;
    pub const WRITES: u64 = READS << 1;
    pub const ARGUMENTS: u64 = 3;
}

/// The bits of `captures` in bitcode that let a copy of the pointer be used for an access later.
pub const KEPT_PROVENANCE: u64 = 0xcc;

/// The starts of the string attributes that ask for code at a function's entry or exits.
const HOOKS: [&str; 4] = ["fentry-call", "instrument-function-", "patchable-function-", "zero-call-used-regs"];

/// What follows an attribute's name.
#[derive(Clone, Copy)]
pub enum Argument {
    None,
    Number(u64),
    Type(TypeId),
}

/// The attributes at one position: a function, its result or a parameter.
#[derive(Clone, Default)]
pub struct Attributes {
    pub facts: Facts,
    pub param: ParamAttributes,
    pub function: FunctionAttributes,
}

impl Attributes {
    pub fn add(&mut self, name: &str, argument: Argument) -> Result<()> {
        let Attributes { facts, param, function } = self;
        let protector = &mut function.stack_protector;
        match (name, argument) {
            ("signext", _) => param.flags |= ParamFlags::SIGN_EXTEND,
            ("zeroext", _) => param.flags |= ParamFlags::ZERO_EXTEND,
            ("sret", _) => param.flags |= ParamFlags::STRUCT_RETURN,
            ("inreg", _) => param.flags |= ParamFlags::IN_REGISTER,
            ("nest", _) => param.flags |= ParamFlags::NEST,
            ("byval", Argument::Type(ty)) => {
                (param.flags, param.pointee) = (param.flags | ParamFlags::BY_VALUE, Some(ty))
            }
            ("byval", _) => bail!("`byval` needs a type"),
            ("elementtype", Argument::Type(ty)) => param.pointee = Some(ty),
            ("align", Argument::Number(bytes)) => param.align = Some(alignment(bytes)?),
            ("alignstack", Argument::Number(bytes)) => {
                param.stack_align = Some(alignment(bytes)?);
                function.stack_align = param.stack_align;
            }
            ("noreturn", _) => *facts |= Facts::NO_RETURN,
            ("returns_twice", _) => {
                *facts |= Facts::RETURNS_TWICE;
                function.hints |= CallHints::NEVER_INLINE;
            }
            ("readnone", _) | ("memory", Argument::Number(0)) => {
                *facts |= Facts::NO_MEMORY;
                function.hints |= CallHints::NO_READS | CallHints::NO_WRITES;
                param.pointer.is_unwritten |= name == "readnone";
            }
            ("memory", Argument::Number(accesses)) => {
                function.hints.set(CallHints::NO_READS, accesses & memory::READS == 0);
                function.hints.set(CallHints::NO_WRITES, accesses & memory::WRITES == 0);
                function.hints.set(CallHints::ONLY_ARGUMENTS, accesses & !memory::ARGUMENTS == 0);
            }
            ("readonly", _) => {
                (function.hints, param.pointer.is_unwritten) = (function.hints | CallHints::NO_WRITES, true)
            }
            ("argmemonly", _) => function.hints |= CallHints::ONLY_ARGUMENTS,
            ("willreturn", _) => function.hints |= CallHints::ENDS,
            ("alwaysinline", _) => function.hints |= CallHints::ALWAYS_INLINE,
            ("noinline", _) => function.hints |= CallHints::NEVER_INLINE,
            ("inlinehint", _) => function.hints |= CallHints::PREFER_INLINE,
            ("nobuiltin", _) => function.hints |= CallHints::NOT_BUILTIN,
            ("optnone", _) => function.optimize_none = true,
            ("null_pointer_is_valid", _) => function.null_is_valid = true,
            ("noalias", _) => param.pointer.is_exclusive = true,
            ("nocapture", _) => param.pointer.is_unkept = true,
            ("captures", Argument::Number(parts)) => param.pointer.is_unkept = parts & KEPT_PROVENANCE == 0,
            ("dereferenceable", Argument::Number(bytes)) => param.pointer.readable = bytes.min(1 << 30) as u32,
            ("nounwind", _) => (*facts, function.no_unwind) = (*facts | Facts::NO_UNWIND, true),
            ("cold", _) => (*facts, function.cold) = (*facts | Facts::COLD, true),
            ("noipa", _) => function.is_opaque = true,
            ("hot", _) => function.hot = true,
            ("uwtable", _) => function.unwind_table = true,
            ("noredzone", _) => function.no_red_zone = true,
            ("noimplicitfloat", _) => function.no_implicit_float = true,
            ("allocsize", Argument::Number(positions)) => {
                let count = Some(positions as u32).filter(|&count| count != u32::MAX);
                function.allocation_size = Some(((positions >> 32) as u32, count));
            }
            ("naked", _) => function.naked = true,
            ("strictfp", _) => function.strict_floats = true,
            ("optsize" | "minsize", _) => function.optimize_size = true,
            ("ssp", _) => *protector = StackProtector::Basic.max(*protector),
            ("sspstrong", _) => *protector = StackProtector::Strong.max(*protector),
            ("sspreq", _) => *protector = StackProtector::Required,
            ("nonlazybind", _) => function.binds_early = true,
            ("nocf_check", _) => (*facts, function.untracked) = (*facts | Facts::UNTRACKED, true),
            ("nomerge" | "noduplicate", _) => *facts |= Facts::UNIQUE,
            _ => self.note_if_refused(name),
        }
        Ok(())
    }

    /// The error waits until the function is compiled, or the value is passed.
    fn note_if_refused(&mut self, name: &str) {
        if let Some(row) = ATTRIBUTES.find(name, "").filter(|row| row.verdict == Verdict::Refused) {
            self.param.refused = self.param.refused.or(row.names.iter().find(|&&refused| refused == name));
            self.add_string(name.as_bytes(), b"");
        }
    }

    pub fn add_string(&mut self, key: &[u8], value: &[u8]) {
        if key == b"frame-pointer" {
            self.function.frame_pointer = match value {
                b"none" => FramePointer::None,
                b"reserved" => FramePointer::Reserved,
                b"non-leaf" | b"non-leaf-no-reserve" => FramePointer::NonLeaf,
                _ => FramePointer::All,
            };
        }
        let [key, value] = [key, value].map(|text| String::from_utf8_lossy(text).into_owned());
        if CALL_ATTRIBUTES.find(&key, &value).is_some() {
            self.facts |= Facts::HAS_REQUEST;
        }
        self.function.has_hooks |= HOOKS.iter().any(|start| key.starts_with(start));
        let strings = &mut self.function.strings;
        match strings.binary_search_by(|(known, _)| known.cmp(&key)) {
            Ok(index) => strings[index].1 = value,
            Err(index) => strings.insert(index, (key, value)),
        }
    }
}

/// The attributes of a function or a call.
#[derive(Clone, Default)]
pub struct AttributeList {
    pub facts: Facts,
    pub function: Option<Arc<FunctionAttributes>>,
    pub result: ParamAttributes,
    /// Sorted by position. Most parameters have no entry.
    params: Vec<(u32, ParamAttributes)>,
    /// Whether any parameter is passed in other than the plain way.
    pub changes_passing: bool,
}

impl AttributeList {
    pub fn strings(&self) -> &[(String, String)] {
        self.function.as_ref().map_or(&[], |function| &function.strings)
    }

    pub fn param(&self, index: usize) -> ParamAttributes {
        let found = self.params.binary_search_by_key(&index, |&(position, _)| position as usize);
        found.map_or(ParamAttributes::default(), |at| self.params[at].1)
    }

    pub fn set_param(&mut self, index: u32, attributes: ParamAttributes) {
        if attributes != ParamAttributes::default() {
            self.changes_passing |= attributes.changes_passing();
            self.params.insert(self.params.partition_point(|&(position, _)| position < index), (index, attributes));
        }
    }
}

pub fn alignment(bytes: u64) -> Result<Align> {
    ensure!(bytes.is_power_of_two() && bytes <= 1 << 32, "{bytes} is not an alignment");
    Ok(Align::of(bytes))
}

/// A calling convention, from its number in bitcode.
pub fn convention(number: u64) -> Convention {
    match number & 0x3ff {
        0 => Convention::C,
        8 => Convention::Fast,
        9 => Convention::Cold,
        14 => Convention::PreserveMost,
        15 => Convention::PreserveAll,
        other => Convention::Other(other as u16),
    }
}
