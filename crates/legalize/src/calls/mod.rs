//! Call lowering: parameters, calls, returns and `va_list`s become pseudo-instructions with fixed registers.
//!
//! IR values are cut into [`pieces`] that fit registers, and the target's [`Abi`] gives each a [`place`]. The
//! legalizer calls in here, so the code that cuts and joins values is legal as it is written.

mod abi;
mod callee;
mod caller;
mod in_place;
mod lists;
mod pieces;
mod place;
mod positional;
mod tail;

use std::cell::{Cell, OnceCell};

use gisel_mir::op::*;
use gisel_mir::{Align, Convention, Operand, PhysReg, Reg, Slot};

use crate::{Cx, Op, Values};
pub use abi::*;
pub(crate) use in_place::lower_in_place;
pub use lists::{load_field, stack_argument, store_field};
pub use pieces::Carrier;
pub use place::{Arguments, Place, Places};
pub(crate) use tail::duplicate_returns;

/// What lowering the parameters leaves for the rest of the function.
#[derive(Default)]
pub(crate) struct Caller {
    /// The address of a result in memory, be it an `sret` parameter or a hidden one.
    result_address: Cell<Option<Reg>>,
    save_area: Cell<Option<SaveArea>>,
    outgoing: Cell<Option<Slot>>,
    /// The size and alignment of the function's own stack arguments, which a tail call may overwrite.
    incoming: Cell<(u32, Align)>,
    /// The parameters that came in registers which the function must preserve, with each of those registers.
    preserved: OnceCell<Vec<(Reg, PhysReg)>>,
    /// The registers that may hold unnamed arguments, for a `musttail` call to pass on.
    forwarded: OnceCell<Vec<Operand>>,
}

pub(crate) fn lower<'a>(op: &Op<'a>) -> Values<'a> {
    let cx = op.cx;
    let site = cx.func().calls.get(caller::site_of(op).map_or(usize::MAX, |site| site.index())).copied();
    let convention = site.map_or_else(|| cx.func().signature, |site| site.signature).convention;
    let Some(abi) = abi_of(cx, convention) else { return op.undefined() };
    match op.opcode {
        G_ARGUMENTS => callee::receive_arguments(op, abi),
        G_RETURN => callee::send_results(op, abi),
        G_LANDING_PAD => callee::receive_exception(op, abi),
        G_VASTART | G_VACOPY | G_VAARG => callee::access_list(op, abi),
        _ => caller::call(op, abi, site.unwrap_or_default()),
    }
}

fn abi_of(cx: Cx<'_>, convention: Convention) -> Option<&Abi> {
    let abi = cx.env.convention.abi(convention);
    if abi.is_none() {
        cx.fail(format_args!("the calling convention {convention}"));
    }
    abi
}

/// The stack pointer's alignment at calls.
pub const STACK_ALIGN: gisel_mir::Align = gisel_mir::Align::of(16);
