//! Starts the modules of a load, each after those that it uses.

use std::cmp::Reverse;
use std::ffi::{c_char, c_int, c_void};

use gisel_mir::sort::sort_by_key;

use super::place::{Resident, Unlinked};
use super::{Entry, call};
use crate::Error;

unsafe extern "C" {
    fn __cxa_atexit(function: *const c_void, argument: *const c_void, handle: *const u8) -> c_int;
}

/// The order in which modules start. `uses` lists for each the ones that it refers to. The host gave the first
/// `given`, and the resolver the rest.
///
/// The cycles are the strongly connected components, which Tarjan's search completes callees first. It is a loop,
/// because a chain of modules can be longer than the stack is deep.
pub fn order(uses: &[Vec<usize>], given: usize) -> Vec<usize> {
    const ORDERED: usize = usize::MAX;
    if uses.len() == 1 {
        return vec![0];
    }
    let (mut order, mut waiting, mut path) = (Vec::new(), Vec::new(), Vec::new());
    // For each module that has been seen, the first place in `waiting` that it is known to lead to.
    let mut reach: Vec<Option<usize>> = vec![None; uses.len()];
    let mut roots = 0..uses.len();
    let mut unseen = roots.next();
    loop {
        if let Some(module) = unseen.take() {
            reach[module] = Some(waiting.len());
            path.push((module, waiting.len(), 0));
            waiting.push(module);
        }
        let Some(&mut (module, place, ref mut next)) = path.last_mut() else {
            unseen = roots.find(|&root| reach[root].is_none());
            if unseen.is_none() {
                return order;
            }
            continue;
        };
        match uses[module].get(*next) {
            Some(&callee) if reach[callee].is_none() => unseen = Some(callee),
            Some(&callee) => {
                reach[module] = reach[module].min(reach[callee]);
                *next += 1;
            }
            None => {
                path.pop();
                if reach[module] == Some(place) {
                    let mut cycle = waiting.split_off(place);
                    // What the resolver gave is a callee of an earlier module.
                    sort_by_key(&mut cycle, |&member| (Reverse((member >= given).then_some(member)), member));
                    cycle.iter().for_each(|&member| reach[member] = Some(ORDERED));
                    order.append(&mut cycle);
                }
            }
        }
    }
}

/// Fills in the last addresses, protects the constants, and lets exceptions through the code.
///
/// # Safety
/// The module must be bound and executable, and its ifunc resolvers safe to run.
pub unsafe fn seal(module: &mut Resident, unlinked: &Unlinked) -> Result<(), Error> {
    for &(resolver, slot) in &unlinked.ifuncs {
        // SAFETY: the resolver's code is in place, and the slot is an aligned word that is still writable.
        unsafe {
            let resolver: extern "C" fn(u64) -> usize = std::mem::transmute(module.memory.at(resolver));
            module.memory.at(slot).cast::<usize>().write(resolver(libc::getauxval(libc::AT_HWCAP)));
        }
    }
    module.memory.make_read_only(unlinked.constants.clone())?;
    // SAFETY: the tables are linked.
    unlinked.unwind_tables.inspect(|&tables| unsafe { module.register_unwind_tables(tables) });
    Ok(())
}

/// Registers the destructors and runs the constructors, which get `arguments` as `main` would.
///
/// # Safety
/// The module must be sealed, and those functions safe to run. `arguments` ends in a null pointer.
pub unsafe fn run_constructors(module: &Resident, unlinked: &Unlinked, handle: *const u8, arguments: &[*const c_char]) {
    // SAFETY: the arrays are linked, and the caller vouches for the functions in them.
    unsafe {
        let pointer = |&offset: &usize| module.memory.at(offset).cast::<*const c_void>().read_unaligned();
        for destructor in unlinked.destructors.iter().map(pointer) {
            __cxa_atexit(destructor, std::ptr::null(), handle);
        }
        for constructor in unlinked.constructors.iter().map(pointer) {
            call(std::mem::transmute::<*const c_void, Entry>(constructor), arguments);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::order;

    #[test]
    fn a_cycle_keeps_its_order_and_follows_all_that_it_uses() {
        let uses = [vec![1, 2], vec![0], vec![], vec![]];
        assert_eq!(order(&uses, 4), [2, 0, 1, 3]);
        assert_eq!(order(&[vec![1], vec![2], vec![3], vec![0]], 2), [3, 2, 0, 1]);
        assert_eq!(order(&[], 0), [0; 0]);
    }

    #[test]
    fn a_module_follows_each_that_it_reaches_and_that_does_not_reach_it() {
        const COUNT: usize = 7;
        let mut random = fastrand::Rng::with_seed(1);
        for _ in 0..2000 {
            let uses: Vec<Vec<_>> = (0..COUNT).map(|_| (0..COUNT).filter(|_| random.u8(..5) == 0).collect()).collect();
            let mut reached: Vec<u8> = (0..COUNT).map(|module| 1 << module).collect();
            for module in (0..COUNT).cycle().take(COUNT * COUNT) {
                reached[module] = uses[module].iter().fold(reached[module], |all, &callee| all | reached[callee]);
            }
            let order = order(&uses, random.usize(1..=COUNT));
            assert!(order.len() == COUNT && (0..COUNT).all(|module| order.contains(&module)), "{uses:?}");
            let reaches = |from: usize, to: usize| reached[from] >> to & 1 == 1;
            for (place, &first) in order.iter().enumerate() {
                assert!(
                    order[place..].iter().all(|&later| !reaches(first, later) || reaches(later, first)),
                    "{uses:?}"
                );
            }
        }
    }
}
