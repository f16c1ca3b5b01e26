//! A flat memory in which every address holds seeded bytes, so that any pointer is a usable input.
//!
//! Only slots have bounds. Elsewhere, what the original function touches is taken to be all that exists.

use std::collections::{BTreeMap, BTreeSet};

use super::value::{exact, lane};
use super::{Partial, Random};
use crate::semantics::Lane;
use crate::{Anchor, Function};

pub(super) type Byte = Lane<Partial>;

/// The top bits of an address tell what kind of thing it lies in, the next which one, and the low 32 where in it.
const SLOTS: u64 = 0x5a10;
const JUMP_TABLES: u64 = 0x5a20;
const POOL: u64 = 0x5a30;
const OTHER_ANCHORS: u64 = 0x5a40;

pub(super) fn address_of(func: &Function, anchor: Anchor) -> u64 {
    let (region, index) = match anchor {
        Anchor::Slot(slot) => (SLOTS, slot.0),
        Anchor::JumpTable(table) => (JUMP_TABLES, table.0),
        Anchor::Pool(entry) => (POOL, entry.0),
        Anchor::Symbol(symbol) => (OTHER_ANCHORS, symbol.0),
        Anchor::Label(label) => (OTHER_ANCHORS + 1, func.labels[label.index()].block),
        Anchor::External(name) => (OTHER_ANCHORS + 2, Random::new(func.name(name)).below(1 << 16)),
    };
    region << 48 | u64::from(index) << 32
}

fn parts(address: u64) -> (u64, usize, usize) {
    (address >> 48, (address >> 32) as u16 as usize, address as u32 as usize)
}

#[derive(Default)]
pub(super) struct Memory {
    /// Changes when a call may have written everything.
    pub seed: u64,
    written: BTreeMap<u64, Byte>,
    escaped_slots: BTreeSet<usize>,
    /// The addresses read and written, outside the function's own data.
    pub reads: BTreeSet<u64>,
    pub writes: BTreeSet<u64>,
}

impl Memory {
    pub fn is_own(address: u64) -> bool {
        matches!(parts(address).0, SLOTS | JUMP_TABLES | POOL)
    }

    pub fn is_in_bounds(func: &Function, address: u64) -> bool {
        let size = match parts(address) {
            (SLOTS, index, _) => func.slots.get(index).map(|slot| slot.size as usize),
            (JUMP_TABLES, index, _) => func.jump_tables.get(index).map(|table| table.len() * 4),
            (POOL, index, _) => func.pool().get(index).map(|entry| entry.bytes.len()),
            _ => return true,
        };
        size.is_some_and(|size| parts(address).2 < size)
    }

    /// What an address outside the slots holds until it is written.
    pub fn initial(seed: u64, address: u64) -> Byte {
        let mut random = Random::new((seed, address / 8));
        let word = if random.one_in(2) { random.integer(64) } else { random.integer(32) << 32 | random.integer(32) };
        lane(Partial::new(8, word >> (address % 8 * 8), 0), false)
    }

    /// `None` for a byte of a slot that was never written. The address is in bounds.
    pub fn read(&self, func: &Function, address: u64) -> Option<Byte> {
        let constant = |byte: u8| Some(lane(Partial::new(8, byte.into(), 0), false));
        self.written.get(&address).copied().or_else(|| match parts(address) {
            (SLOTS, index, _) if !self.escaped_slots.contains(&index) => None,
            // An entry is the position of its block among the operands of the `G_BRJT`.
            (JUMP_TABLES, index, at) => constant(func.jump_tables[index][at / 4].to_le_bytes()[at % 4]),
            (POOL, index, at) => constant(func.pool()[index].bytes[at]),
            _ => Some(Self::initial(self.seed, address)),
        })
    }

    pub fn write(&mut self, address: u64, byte: Byte) {
        self.written.insert(address, byte);
        self.writes.extend((!Self::is_own(address)).then_some(address));
    }

    /// Notes that code outside the function has been given `address`.
    pub fn escape(&mut self, address: u64) {
        if let (SLOTS, index, _) = parts(address) {
            self.escaped_slots.insert(index);
        }
    }

    /// Lets each slot escape whose address lies where other code can read it.
    fn follow_pointers(&mut self) {
        let word_at = |start: u64| {
            let byte = |offset| exact(*self.written.get(&start.wrapping_add(offset))?);
            (0..8).try_fold(0, |word, offset| Some(word | (byte(offset)? as u64) << (8 * offset)))
        };
        let pointers: Vec<(u64, u64)> = self.written.keys().filter_map(|&at| Some((at, word_at(at)?))).collect();
        loop {
            let known = self.escaped_slots.len();
            for &(at, pointer) in &pointers {
                if parts(at).0 != SLOTS || self.escaped_slots.contains(&parts(at).1) {
                    self.escape(pointer);
                }
            }
            if self.escaped_slots.len() == known {
                return;
            }
        }
    }

    /// Gives the written bytes that other code can see, and lets that code overwrite all that it can reach.
    pub fn hand_over(&mut self, slots_are_alive: bool) -> Snapshot {
        self.follow_pointers();
        let is_visible = |&(address, _): &(u64, Byte)| match parts(address) {
            (SLOTS, index, _) => slots_are_alive && self.escaped_slots.contains(&index),
            _ => true,
        };
        let (bytes, private) = std::mem::take(&mut self.written).into_iter().partition(is_visible);
        self.written = private;
        let seed = self.seed;
        self.seed = Random::new(seed).word();
        Snapshot { seed, bytes }
    }
}

/// Memory as other code finds it.
#[derive(Clone, Default)]
pub(super) struct Snapshot {
    seed: u64,
    pub bytes: BTreeMap<u64, Byte>,
}

impl Snapshot {
    pub fn byte(&self, address: u64) -> Byte {
        self.bytes.get(&address).copied().unwrap_or_else(|| Memory::initial(self.seed, address))
    }
}
