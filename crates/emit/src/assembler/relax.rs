//! Branch relaxation. Every branch starts short and grows when its target is out of reach, until none grows.

use gisel_mir::Align;

use crate::code::{CodeLabel, CodeRelocation};
use crate::names::LabelName;

/// After this many rounds every branch takes its longest form, so that chains of growing branches cost linear time.
const MOST_ROUNDS: usize = 24;

/// How a target encodes what stretches. A distance is from the first byte of the branch to its target.
pub trait Branches {
    /// The size of the shortest form that reaches. It is also asked of a distance of `i32::MAX`.
    fn size(&self, kind: u32, distance: i64) -> u32;

    /// Appends the form of `size` bytes, which may be longer than the distance needs.
    fn encode(&self, kind: u32, distance: i64, size: u32, out: &mut Vec<u8>);

    /// Appends the lines for the form of `size` bytes.
    fn print(&self, kind: u32, size: u32, target: LabelName, out: &mut String);

    /// Appends `size` bytes of instructions that do nothing.
    fn pad(&self, size: u32, out: &mut Vec<u8>);
}

#[derive(Clone, Copy)]
pub enum Filling {
    Branch { kind: u32, target: CodeLabel },
    Padding { align: Align, most: u32, fill: Option<u8> },
}

/// Something whose size is not known while code is being added.
#[derive(Clone, Copy)]
pub struct Flexible {
    fixed_bytes: u32,
    pub listed_at: u32,
    pub filling: Filling,
    pub size: u32,
    /// The sizes of this item and all before it.
    total: u32,
}

impl Flexible {
    #[inline]
    pub fn new(fixed_bytes: u32, listed_at: u32, filling: Filling) -> Flexible {
        Flexible { fixed_bytes, listed_at, filling, size: 0, total: 0 }
    }

    #[inline]
    fn distance_to(&self, target: Mark, items: &[Flexible]) -> i64 {
        i64::from(target.offset(items)) - i64::from(self.fixed_bytes + self.total - self.size)
    }
}

/// A position, as how much of each kind comes before it.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub struct Mark {
    pub fixed_bytes: u32,
    pub flexible_count: u32,
}

impl Mark {
    #[inline]
    pub fn offset(self, items: &[Flexible]) -> u32 {
        self.fixed_bytes + items.get((self.flexible_count as usize).wrapping_sub(1)).map_or(0, |item| item.total)
    }
}

pub fn settle(items: &mut [Flexible], labels: &[Mark], branches: &(impl Branches + ?Sized)) {
    for round in 0.. {
        let mut grew = false;
        for index in 0..items.len() {
            let item = items[index];
            if let Filling::Branch { kind, target } = item.filling {
                let distance = match round {
                    0 => 0,
                    MOST_ROUNDS.. => i32::MAX.into(),
                    _ => item.distance_to(labels[target.index()], items),
                };
                let size = branches.size(kind, distance);
                if size > item.size {
                    items[index].size = size;
                    grew = true;
                }
            }
        }
        if !grew && round > 0 {
            return;
        }
        add_up(items);
    }
}

fn add_up(items: &mut [Flexible]) {
    let mut total = 0;
    for item in items {
        if let Filling::Padding { align, most, .. } = item.filling {
            let gap = (item.fixed_bytes + total).wrapping_neg() % align.bytes() as u32;
            item.size = if gap <= most { gap } else { 0 };
        }
        total += item.size;
        item.total = total;
    }
}

/// The final bytes. It moves the relocations, which are in order, along with theirs.
pub fn join(
    fixed: &[u8],
    items: &[Flexible],
    labels: &[Mark],
    relocations: &mut [CodeRelocation],
    branches: &(impl Branches + ?Sized),
) -> Vec<u8> {
    let total = items.last().map_or(0, |item| item.total);
    let mut bytes = Vec::with_capacity(fixed.len() + total as usize);
    let mut relocations = relocations.iter_mut().peekable();
    let mut copied = 0;
    for item in items {
        while let Some(relocation) = relocations.next_if(|relocation| relocation.offset < item.fixed_bytes) {
            relocation.offset += item.total - item.size;
        }
        bytes.extend_from_slice(&fixed[copied..item.fixed_bytes as usize]);
        copied = item.fixed_bytes as usize;
        match item.filling {
            Filling::Branch { kind, target } => {
                branches.encode(kind, item.distance_to(labels[target.index()], items), item.size, &mut bytes);
            }
            Filling::Padding { fill: Some(fill), .. } => bytes.extend(std::iter::repeat_n(fill, item.size as usize)),
            Filling::Padding { .. } => branches.pad(item.size, &mut bytes),
        }
        debug_assert_eq!(bytes.len() as u32, item.fixed_bytes + item.total);
    }
    relocations.for_each(|relocation| relocation.offset += total);
    bytes.extend_from_slice(&fixed[copied..]);
    bytes
}
