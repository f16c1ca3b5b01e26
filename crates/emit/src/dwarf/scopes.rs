//! The blocks and inlined calls of one function, each with the code that it covers.

use gisel_mir::analysis::refill;
use gisel_mir::debug::{Location, Metadata, Scope, ScopeTree};
use smallvec::SmallVec;

use super::outline::Positions;
use crate::CodeLabel;
use crate::code_debug::CodeDebug;

pub type CodeRange = (CodeLabel, CodeLabel);

/// The function comes first, and every other scope after its parent.
#[derive(Debug, Clone, Default)]
pub struct Scopes {
    /// Each with where its ranges end. They start where those of the one before do.
    list: SmallVec<[(Scope, u32); 2]>,
    ranges: SmallVec<[CodeRange; 2]>,
}

impl Scopes {
    /// Each with its ranges, in the order of the code.
    pub fn iter(&self) -> impl Iterator<Item = (&Scope, &[CodeRange])> {
        let mut start = 0;
        self.list
            .iter()
            .map(move |(scope, end)| (scope, &self.ranges[std::mem::replace(&mut start, *end as usize)..*end as usize]))
    }
}

#[derive(Default)]
pub struct ScopeFinder {
    pub tree: ScopeTree,
    /// Where the code passes from one scope to another, and that other.
    changes: Vec<(CodeLabel, u32)>,
    /// By scope, where its ranges end.
    ends: Vec<usize>,
}

impl ScopeFinder {
    pub fn find_all(&mut self, metadata: &Metadata, source: &CodeDebug, positions: &Positions) -> Scopes {
        let ScopeFinder { tree, changes, ends } = self;
        tree.reset(source.subprogram);
        changes.clear();
        refill(ends, 1, 1);
        let mut current = ScopeTree::FUNCTION;
        for &(label, Location { scope, inlined_at, .. }) in positions {
            let next = tree.add(scope, inlined_at, &source.inlined_calls, metadata);
            if next != current {
                ends.resize(tree.list.len(), 0);
                tree.between(current, next)
                    .for_each(|(scope, is_entered)| ends[scope as usize] += usize::from(is_entered));
                changes.push((label, next));
                current = next;
            }
        }
        ends.resize(tree.list.len(), 0);
        // From counts to starts, which then advance.
        let total = ends.iter_mut().fold(0, |start, count| start + std::mem::replace(count, start));
        let mut ranges: SmallVec<[CodeRange; 2]> = SmallVec::from_elem((CodeLabel::START, CodeLabel::END), total);
        (ends[ScopeTree::FUNCTION as usize], current) = (1, ScopeTree::FUNCTION);
        for &(label, next) in &*changes {
            for (scope, is_entered) in tree.between(std::mem::replace(&mut current, next), next) {
                let end = &mut ends[scope as usize];
                if is_entered {
                    ranges[*end].0 = label;
                    *end += 1;
                } else {
                    ranges[*end - 1].1 = label;
                }
            }
        }
        Scopes { list: tree.list.iter().zip(ends).map(|(&scope, &mut end)| (scope, end as u32)).collect(), ranges }
    }
}
