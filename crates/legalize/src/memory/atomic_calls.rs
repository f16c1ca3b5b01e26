//! Atomic operations on integers as calls of libatomic.
//!
//! Its generic functions take any size and any address, and pass values in memory. They may take a lock, so every
//! access of an object must go through them if one does. Those that end in `_16` need an aligned address.

use gisel_mir::{MemAccess, Ordering, Type};

use crate::{Val, Values};

/// Whether no instruction could make this access.
pub(super) fn needs_generic(access: MemAccess) -> bool {
    !access.is_aligned() || !access.bytes().is_power_of_two() || access.bytes() > 16
}

fn call<'a>(name: &str, result: Option<Type>, arguments: &[Val<'a>], orderings: &[Ordering]) -> Values<'a> {
    let cx = arguments[0].cx;
    if arguments.iter().any(|argument| argument.is_in_segment()) {
        cx.fail(format_args!("an atomic operation that needs `{name}`, in a segment's address space"));
    }
    let number = |ordering: &Ordering| match ordering {
        Ordering::NotAtomic | Ordering::Unordered | Ordering::Monotonic => 0,
        Ordering::Acquire => 2,
        Ordering::Release => 3,
        Ordering::AcqRel => 4,
        Ordering::SeqCst => 5,
    };
    let orders = orderings.iter().map(|ordering| cx.int(Type::I32, number(ordering)));
    cx.call(name.into(), result, &arguments.iter().copied().chain(orders).collect::<Values>())
}

fn size(address: Val, access: MemAccess) -> Val {
    address.cx.int(Type::I64, access.bytes().into())
}

fn in_memory(value: Val) -> Val {
    let slot = value.cx.temporary(value.ty().bytes());
    slot.store(value, MemAccess::default(), 0);
    slot
}

pub(super) fn load(address: Val, ty: Type, access: MemAccess) -> Val {
    if !needs_generic(access) {
        return call("__atomic_load_16", Some(ty), &[address], &[access.ordering])[0];
    }
    let result = address.cx.temporary(ty.bytes());
    call("__atomic_load", None, &[size(address, access), address, result], &[access.ordering]);
    result.load(ty, MemAccess::default(), 0)
}

pub(super) fn store<'a>(address: Val<'a>, value: Val<'a>, access: MemAccess) {
    call("__atomic_store", None, &[size(address, access), address, in_memory(value)], &[access.ordering]);
}

pub(super) fn exchange<'a>(address: Val<'a>, value: Val<'a>, access: MemAccess) -> Val<'a> {
    let result = address.cx.temporary(value.ty().bytes());
    call("__atomic_exchange", None, &[size(address, access), address, in_memory(value), result], &[access.ordering]);
    result.load(value.ty(), MemAccess::default(), 0)
}

/// Gives the old value.
pub(super) fn compare_exchange<'a>(address: Val<'a>, expected: Val<'a>, new: Val<'a>, access: MemAccess) -> Val<'a> {
    let (old, orderings) = (in_memory(expected), [access.ordering, access.failure_ordering]);
    if needs_generic(access) {
        call("__atomic_compare_exchange", None, &[size(address, access), address, old, in_memory(new)], &orderings);
    } else {
        call("__atomic_compare_exchange_16", None, &[address, old, new], &orderings);
    }
    old.load(new.ty(), MemAccess::default(), 0)
}
