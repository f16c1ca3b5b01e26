//! Lists of things that hold in a block and all that it dominates, for a walk of the dominator tree in preorder.

use gisel_mir::Block;
use gisel_mir::analysis::Dominators;

/// The newest entry of a list.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Chain(u32);

impl Chain {
    pub const EMPTY: Chain = Chain(u32::MAX);
}

pub struct Scoped<T> {
    entries: Vec<(Block, Chain, T)>,
}

impl<T> Default for Scoped<T> {
    fn default() -> Self {
        Scoped { entries: Vec::new() }
    }
}

impl<T> Scoped<T> {
    pub fn clear(&mut self) {
        self.entries.clear();
    }

    /// Drops the entries that do not hold in `block`. They will not hold in any later one either.
    pub fn trim(&self, chain: &mut Chain, block: Block, dominators: &Dominators) -> Chain {
        while let Some(&(home, older, _)) = self.entries.get(chain.0 as usize)
            && !dominators.dominates(home, block)
        {
            *chain = older;
        }
        *chain
    }

    pub fn push(&mut self, chain: &mut Chain, block: Block, dominators: &Dominators, value: T) {
        self.entries.push((block, self.trim(chain, block, dominators), value));
        *chain = Chain(self.entries.len() as u32 - 1);
    }

    /// The newest first.
    pub fn iter(&self, chain: Chain) -> impl Iterator<Item = &T> {
        let entry = |chain: Chain| self.entries.get(chain.0 as usize);
        std::iter::successors(entry(chain), move |last| entry(last.1)).map(|entry| &entry.2)
    }
}
