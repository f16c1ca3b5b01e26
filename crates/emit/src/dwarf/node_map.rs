//! A map from nodes to numbers that needs no hashing.

use gisel_mir::debug::NodeId;

/// Nodes that are asked for together mostly lie together, and pages that stay empty cost nothing.
const PAGE: usize = 256;

#[derive(Default)]
pub struct NodeMap {
    /// For each run of [`PAGE`] nodes, where its values end. Zero if it has none.
    pages: Vec<u32>,
    /// One more than each value, or zero.
    values: Vec<u32>,
}

impl NodeMap {
    #[inline]
    pub fn get(&self, node: NodeId) -> Option<u32> {
        let start = (*self.pages.get(node.index() / PAGE)? as usize).checked_sub(PAGE)?;
        self.values[start + node.index() % PAGE].checked_sub(1)
    }

    /// `node` must exist, so that its number is small.
    #[inline]
    pub fn insert(&mut self, node: NodeId, value: u32) {
        let end = match self.pages.get(node.index() / PAGE) {
            None | Some(0) => self.add_page(node.index() / PAGE),
            Some(&end) => end as usize,
        };
        self.values[end - PAGE + node.index() % PAGE] = value + 1;
    }

    #[cold]
    fn add_page(&mut self, page: usize) -> usize {
        self.pages.resize(self.pages.len().max(page + 1), 0);
        self.values.resize(self.values.len() + PAGE, 0);
        self.pages[page] = self.values.len() as u32;
        self.values.len()
    }
}
