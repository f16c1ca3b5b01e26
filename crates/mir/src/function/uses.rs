//! Who uses a value. Counts are always kept. Lists of users cost more, so a pass that needs them turns them on.

use super::NIL;
use super::values::ValueData;
use crate::{Function, Inst, Operand, Reg};

#[derive(Clone, Copy)]
struct Link {
    inst: Inst,
    previous: u32,
    next: u32,
}

/// Parallel to the operands, while users are tracked. A copy of a function does not track them.
#[derive(Default)]
pub(super) struct Links {
    list: Vec<Link>,
    pub(super) are_kept: bool,
}

impl Clone for Links {
    fn clone(&self) -> Links {
        Links::default()
    }
}

impl Link {
    const UNUSED: Link = Link { inst: Inst(NIL), previous: NIL, next: NIL };
}

impl Function {
    /// The number of operands that read `reg`.
    #[inline]
    pub fn use_count(&self, reg: Reg) -> u32 {
        self.values[reg.index()].use_count
    }

    #[inline]
    pub fn has_one_use(&self, reg: Reg) -> bool {
        self.use_count(reg) == 1
    }

    /// Starts to keep lists of users, unless they are kept already.
    pub fn track_users(&mut self) {
        if std::mem::replace(&mut self.links.are_kept, true) {
            return;
        }
        self.make_room_for_links();
        self.values.iter_mut().for_each(|value| value.first_use = NIL);
        for inst in (0..self.insts.len()).map(Inst::new) {
            if !self.is_erased(inst) {
                self.link_each_input(inst);
            }
        }
    }

    pub(super) fn link_inputs(&mut self, inst: Inst) {
        self.make_room_for_links();
        self.link_each_input(inst);
    }

    #[inline(always)]
    fn link_each_input(&mut self, inst: Inst) {
        let slots = self.insts[inst.index()].use_slots();
        let (links, values) = (&mut self.links.list[..], &mut self.values[..]);
        for (operand, slot) in self.operands[slots.clone()].iter().zip(slots) {
            if let Operand::Reg(reg, _) = *operand {
                link(links, &mut values[reg.index()], inst, slot);
            }
        }
    }

    pub(super) fn unlink_inputs(&mut self, inst: Inst) {
        let slots = self.insts[inst.index()].use_slots();
        let (links, values) = (&mut self.links.list[..], &mut self.values[..]);
        for (operand, slot) in self.operands[slots.clone()].iter().zip(slots) {
            if let Operand::Reg(reg, _) = *operand {
                unlink(links, &mut values[reg.index()], slot);
            }
        }
    }

    /// A link is written before it is read, so those of earlier functions can stay.
    #[inline]
    fn make_room_for_links(&mut self) {
        if self.links.list.len() < self.operands.len() {
            self.links.list.resize(self.operands.len(), Link::UNUSED);
        }
    }

    pub fn forget_users(&mut self) {
        self.links.are_kept = false;
    }

    /// Each instruction that reads `reg`, with the index of the operand, in no useful order.
    /// Needs [`Self::track_users`].
    #[inline]
    pub fn users(&self, reg: Reg) -> impl Iterator<Item = (Inst, usize)> + Clone + '_ {
        debug_assert!(self.links.are_kept);
        let mut slot = self.values[reg.index()].first_use;
        std::iter::from_fn(move || {
            let link = self.links.list.get(slot as usize)?;
            let index = slot - self.insts[link.inst.index()].start;
            slot = link.next;
            Some((link.inst, index as usize))
        })
    }

    /// Makes every reader of `old` read `new`.
    pub fn replace_uses(&mut self, old: Reg, new: Reg) {
        if old == new {
            return;
        }
        self.replace_term(old, new);
        self.track_users();
        loop {
            let Some((inst, index)) = self.users(old).next() else { break };
            self.set_reg(inst, index, new);
        }
    }

    #[inline]
    pub(super) fn add_use(&mut self, reg: Reg, inst: Inst, slot: usize) {
        let value = &mut self.values[reg.index()];
        value.use_count = value.use_count.wrapping_add(1);
        if self.links.are_kept {
            link(&mut self.links.list, value, inst, slot);
        }
    }

    #[inline]
    pub(super) fn remove_use(&mut self, reg: Reg, slot: usize) {
        let value = &mut self.values[reg.index()];
        value.use_count = value.use_count.wrapping_sub(1);
        if self.links.are_kept {
            unlink(&mut self.links.list, value, slot);
        }
    }
}

/// Counts wrap, because `operands_mut` lets late passes leave them stale.
#[inline(always)]
pub(super) fn count_uses(values: &mut [ValueData], inputs: &[Operand], change: i32) {
    for input in inputs {
        if let Operand::Reg(reg, _) = *input {
            let count = &mut values[reg.index()].use_count;
            *count = count.wrapping_add_signed(change);
        }
    }
}

#[inline(always)]
fn link(links: &mut [Link], value: &mut ValueData, inst: Inst, slot: usize) {
    let next = std::mem::replace(&mut value.first_use, slot as u32);
    links[slot] = Link { inst, previous: NIL, next };
    if let Some(link) = links.get_mut(next as usize) {
        link.previous = slot as u32;
    }
}

#[inline(always)]
fn unlink(links: &mut [Link], value: &mut ValueData, slot: usize) {
    let Link { previous, next, .. } = links[slot];
    match links.get_mut(previous as usize) {
        Some(link) => link.next = next,
        None => value.first_use = next,
    }
    if let Some(link) = links.get_mut(next as usize) {
        link.previous = previous;
    }
}
