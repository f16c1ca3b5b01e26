//! What keeps a call from being inlined, whatever it costs.

use gisel_mir::module::FunctionAttributes;
use gisel_mir::op::*;
use gisel_mir::{CallHints, Function, Inst, ParamFlags, TailCall, Type};

use crate::edit::{all_insts, arguments, is_call, is_musttail};
use crate::program::View;

/// A frame of more bytes is not added to the caller's, which may be deep in a recursion.
const LARGEST_FRAME: u64 = 2048;

/// The attributes that change how a function's own code is protected or may be optimised.
const PROTECTIONS: [&str; 10] = [
    "branch-target-enforcement",
    "guarded-control-stack",
    "indirect-tls-seg-refs",
    "no-builtin",
    "no-jump-tables",
    "probe-stack",
    "sign-return-address",
    "stack-probe-size",
    "stack-protector-buffer-size",
    "stackrealign",
];

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Obstacle {
    Indirect,
    Undefined,
    Interposable,
    Recursive,
    Refused,
    NoInline,
    OptNone,
    Naked,
    ReturnsTwice,
    Variadic,
    Labels,
    MustTail,
    Signature,
    Personality,
    Features,
    StrictFloats,
    Protection,
    OwnFrame,
    UniqueCalls,
    LargeFrame,
    Large,
    LargeCaller,
}

impl Obstacle {
    pub fn reason(self) -> &'static str {
        match self {
            Obstacle::Indirect => "the callee is not known",
            Obstacle::Undefined => "the module does not define it",
            Obstacle::Interposable => "the linker or the loader may pick another definition",
            Obstacle::Recursive => "it is part of a recursion",
            Obstacle::Refused => "it asks for something that gisel does not support",
            Obstacle::NoInline => "it is noinline",
            Obstacle::OptNone => "it or the caller is optnone",
            Obstacle::Naked => "it or the caller is naked",
            Obstacle::ReturnsTwice => "it calls a function that returns twice",
            Obstacle::Variadic => "it reads variable arguments",
            Obstacle::Labels => "the address of one of its blocks is taken",
            Obstacle::MustTail => "a musttail call is involved",
            Obstacle::Signature => "the call does not match its signature",
            Obstacle::Personality => "it has another personality routine",
            Obstacle::Features => "it is compiled for other processor features",
            Obstacle::StrictFloats => "only one of the two has strict floats",
            Obstacle::Protection => "it has a protection or restriction that the caller lacks",
            Obstacle::OwnFrame => "it looks at its own frame, or allocates in it at run time",
            Obstacle::UniqueCalls => "it has calls that must not be copied",
            Obstacle::LargeFrame => "its frame is large",
            Obstacle::Large => "it is too large",
            Obstacle::LargeCaller => "the caller is too large",
        }
    }
}

fn first_of<const N: usize>(candidates: [(bool, Obstacle); N]) -> Option<Obstacle> {
    candidates.into_iter().find(|candidate| candidate.0).map(|candidate| candidate.1)
}

/// Not even `alwaysinline` overrules these.
pub fn in_body(func: &Function, view: View) -> Result<(), Obstacle> {
    let passes_copies = func.signature.is_variadic
        || func.params(func.signature.params).iter().any(|param| param.flags.contains(ParamFlags::BY_VALUE));
    let in_inst = |inst| match func.call_data(inst) {
        // It would pass on a copy in the caller's frame.
        Some(call) if call.tail == TailCall::Required && passes_copies => Some(Obstacle::MustTail),
        Some(_) if is_call(func, inst) && view.callee_of(func, inst) == Some(func.symbol) => Some(Obstacle::Recursive),
        _ => (func.opcode(inst) == G_VASTART).then_some(Obstacle::Variadic),
    };
    let found = first_of([
        (
            view.module().is_interposable(func.symbol)
                && !view.attributes(func).hints.contains(CallHints::ALWAYS_INLINE),
            Obstacle::Interposable,
        ),
        (view.attributes(func).naked, Obstacle::Naked),
        (func.frame.calls_returns_twice, Obstacle::ReturnsTwice),
        (func.blocks().any(|block| func.info(block).label.is_some()), Obstacle::Labels),
    ]);
    found.or_else(|| all_insts(func).find_map(in_inst)).map_or(Ok(()), Err)
}

pub fn drawback(func: &Function, view: View) -> Option<Obstacle> {
    let attributes = view.attributes(func);
    let sees_frame = |inst| matches!(func.opcode(inst), G_FRAME_ADDRESS | G_RETURN_ADDRESS | G_DYN_STACKALLOC);
    first_of([
        (attributes.optimize_none, Obstacle::OptNone),
        (attributes.hints.contains(CallHints::NEVER_INLINE), Obstacle::NoInline),
        (all_insts(func).any(|inst| is_musttail(func, inst)), Obstacle::MustTail),
        (func.frame.has_unique_calls && !view.is_called_once(func.symbol), Obstacle::UniqueCalls),
        (func.slots.iter().map(|slot| slot.size).sum::<u64>() > LARGEST_FRAME, Obstacle::LargeFrame),
        (all_insts(func).any(sees_frame), Obstacle::OwnFrame),
    ])
}

/// Not even `alwaysinline` overrules these.
pub fn at_call(caller: &Function, call: Inst, callee: &Function, view: View) -> Option<Obstacle> {
    let data = caller.call_data(call)?;
    first_of([
        (data.promises.hints.contains(CallHints::NEVER_INLINE), Obstacle::NoInline),
        (view.attributes(caller).naked, Obstacle::Naked),
        (!fits(caller, call, callee), Obstacle::Signature),
        (caller.personality.zip(callee.personality).is_some_and(|(own, other)| own != other), Obstacle::Personality),
        (callee.features & !caller.features != 0, Obstacle::Features),
    ])
}

fn fits(caller: &Function, call: Inst, callee: &Function) -> bool {
    let Some((data, head)) = caller.call_data(call).zip(callee.first(callee.entry())) else { return false };
    let parameters = callee.defs(head).map(|reg| callee.ty(reg));
    let given = arguments(caller, call).map(|reg| caller.ty(reg));
    let count = if callee.signature.is_variadic { callee.def_count(head) } else { usize::MAX };
    let copied = |func: &Function, list, index| {
        Some(func.param(list, index)).filter(|it| it.flags.contains(ParamFlags::BY_VALUE)).map(|it| it.size)
    };
    data.signature.convention == callee.signature.convention
        && given.take(count).eq(parameters)
        && caller.defs(call).map(|reg| caller.ty(reg)).eq(callee.result_types.iter().copied())
        && (0..callee.def_count(head)).all(|index| {
            let size = copied(callee, callee.signature.params, index);
            size == copied(caller, data.signature.params, index)
                && (size.is_none() || callee.ty(callee.reg(head, index)) == Type::PTR)
        })
}

/// How the two functions' attributes differ, where `alwaysinline` may overrule it.
pub fn mismatch(caller: &Function, call: Inst, callee: &Function, view: View) -> Option<Obstacle> {
    let (outer, inner) = (view.attributes(caller), view.attributes(callee));
    let is_protected = inner.stack_protector.max(callee.inlined_protector) > outer.stack_protector;
    let is_restricted = inner.no_implicit_float && !outer.no_implicit_float
        || inner.no_red_zone && !outer.no_red_zone
        || inner.null_is_valid && !outer.null_is_valid
        || inner.stack_align > outer.stack_align;
    // The features decide where vector arguments go.
    let passes_vector = |inst| {
        is_call(callee, inst) && callee.defs(inst).chain(callee.uses(inst)).any(|reg| callee.ty(reg).bits() > 128)
    };
    first_of([
        (outer.optimize_none, Obstacle::OptNone),
        (is_musttail(caller, call), Obstacle::MustTail),
        (caller.strict_floats != callee.strict_floats, Obstacle::StrictFloats),
        (caller.features != callee.features && all_insts(callee).any(passes_vector), Obstacle::Features),
        (
            is_protected || is_restricted || caller.attributes != callee.attributes && lacks_protection(outer, inner),
            Obstacle::Protection,
        ),
    ])
}

fn lacks_protection(outer: &FunctionAttributes, inner: &FunctionAttributes) -> bool {
    let is_protection = |key: &str| PROTECTIONS.iter().any(|start| key.starts_with(start));
    inner.strings.iter().any(|(key, value)| is_protection(key) && outer.string(key) != Some(value))
}
