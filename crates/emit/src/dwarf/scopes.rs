//! The blocks and inlined calls of one function, each with the code that it covers.

use gisel_mir::analysis::refill;
use gisel_mir::debug::{Location, Metadata, ScopeTree};

use crate::CodeLabel;
use crate::code_debug::CodeDebug;

pub type CodeRange = (CodeLabel, CodeLabel);

#[derive(Default)]
pub struct Scopes {
    pub tree: ScopeTree,
    /// Where the code passes from one scope to another, and that other.
    changes: Vec<(CodeLabel, u32)>,
    /// By scope, where its ranges end. They start where those of the one before do.
    ends: Vec<usize>,
    ranges: Vec<CodeRange>,
}

impl Scopes {
    pub fn find_all(&mut self, metadata: &Metadata, source: &CodeDebug) {
        let Scopes { tree, changes, ends, ranges } = self;
        tree.reset(source.subprogram);
        changes.clear();
        refill(ends, 1, 1);
        let mut current = ScopeTree::FUNCTION;
        for &(label, Location { scope, inlined_at, .. }) in &source.rows {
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
        refill(ranges, total, (CodeLabel::START, CodeLabel::END));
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
    }

    /// In the order of the code.
    pub fn ranges(&self, scope: usize) -> &[CodeRange] {
        &self.ranges[scope.checked_sub(1).map_or(0, |before| self.ends[before])..self.ends[scope]]
    }
}
