//! Cuts each variable wherever one of its bindings starts or ends. A binding then sets whole pieces, and no two pieces
//! overlap.

use std::ops::Range;

use gisel_mir::analysis::Cfg;
use gisel_mir::debug::{Field, Fragment, Kind, Loc, Metadata, NodeId, Spot, Term, TermId, Terms, Variable};
use gisel_mir::{Anchor, Function, clear_map};
use rustc_hash::FxHashMap;

/// A variable with more pieces has no location.
const MOST_PIECES: usize = 64;
/// How many scopes may lie round an instruction. Damaged input can make the chain endless.
const DEEPEST_SCOPE: usize = 1000;

pub struct Tracked {
    pub variable: Variable,
    /// Its end is `u32::MAX` if its size is not known.
    pub whole: Fragment,
    pub pieces: Range<u32>,
    pub is_parameter: bool,
}

#[derive(Clone, Copy)]
pub struct Piece {
    pub variable: u32,
    pub fragment: Fragment,
    /// The last block in reverse postorder that has code of the variable's scope.
    pub last_rank: u32,
}

/// A binding whose term is not a join.
#[derive(Clone, Copy)]
pub struct Assignment {
    pub spot: Spot,
    pub variable: u32,
    pub fragment: Fragment,
    pub term: TermId,
}

#[derive(Default)]
pub struct Pieces {
    pub variables: Vec<Tracked>,
    pub list: Vec<Piece>,
    /// In the order of the code, with blocks in reverse postorder.
    pub assignments: Vec<Assignment>,
    indices: FxHashMap<Variable, u32>,
    cuts: Vec<(u32, u32)>,
    last_ranks: FxHashMap<(NodeId, NodeId), u32>,
}

impl Pieces {
    pub fn cut(&mut self, func: &mut Function, cfg: &Cfg, metadata: &Metadata) {
        self.variables.clear();
        self.list.clear();
        self.assignments.clear();
        self.cuts.clear();
        if func.debug.bindings.is_empty() {
            return;
        }
        clear_map(&mut self.indices);
        for spot in cfg.reverse_postorder().iter().flat_map(|&block| func.spots(block)) {
            for binding in func.debug.bindings.at(spot) {
                let variable = self.index_of(binding.variable, metadata);
                let assignment = Assignment { spot, variable, fragment: binding.fragment, term: binding.term };
                self.assign(&func.debug.terms, assignment, 0);
            }
        }
        self.adopt_slots(func);
        self.find_last_ranks(func, cfg, metadata);
        self.make_pieces(metadata);
    }

    fn index_of(&mut self, variable: Variable, metadata: &Metadata) -> u32 {
        *self.indices.entry(variable).or_insert_with(|| {
            let node = metadata.node(variable.node);
            let whole = node.variable_bits().map_or(Fragment::WHOLE, |bits| Fragment::new(0, bits));
            let is_parameter = node.number(Field::Arg) != 0 && variable.inlined_at == NodeId::NULL;
            self.variables.push(Tracked { variable, whole, pieces: 0..0, is_parameter });
            self.variables.len() as u32 - 1
        })
    }

    fn assign(&mut self, terms: &Terms, mut assignment: Assignment, depth: usize) {
        let whole = self.variables[assignment.variable as usize].whole;
        assignment.fragment.end = assignment.fragment.end.min(whole.end);
        let Fragment { start, end } = assignment.fragment;
        match terms.get(assignment.term) {
            _ if start >= end => {}
            Term::Join(low, bits, high) if depth < MOST_PIECES => {
                let middle = start.saturating_add(bits).min(end);
                for (term, fragment) in
                    [(low, Fragment { start, end: middle }), (high, Fragment { start: middle, end })]
                {
                    self.assign(terms, Assignment { term, fragment, ..assignment }, depth + 1);
                }
            }
            _ => {
                let inner = [start, end].into_iter().filter(|&bit| bit != 0 && bit != whole.end);
                self.cuts.extend(inner.map(|bit| (assignment.variable, bit)));
                self.assignments.push(assignment);
            }
        }
    }

    /// A variable with bindings is in its slots, if it has any, until a binding says otherwise.
    fn adopt_slots(&mut self, func: &mut Function) {
        let (spot, count, debug) = (Spot::Start(func.entry()), self.assignments.len(), &mut func.debug);
        debug.variables.retain(|home| {
            let Some(&variable) = self.indices.get(&home.source()) else { return true };
            if let Some(fragment) = home.contents() {
                let address = debug.terms.add(Term::Address(Anchor::Slot(home.slot), 0));
                let term = debug.terms.add(Term::Memory(address));
                self.assign(&debug.terms, Assignment { spot, variable, fragment, term }, 0);
            }
            false
        });
        let added = self.assignments.len() - count;
        self.assignments.rotate_right(added);
    }

    fn find_last_ranks(&mut self, func: &Function, cfg: &Cfg, metadata: &Metadata) {
        clear_map(&mut self.last_ranks);
        let (mut last_loc, mut last_scope) = (Loc::NONE, None);
        for &block in cfg.reverse_postorder().iter().rev() {
            for loc in func.insts(block).map(|inst| func.loc(inst)) {
                let is_new = std::mem::replace(&mut last_loc, loc) != loc;
                let Some(location) = func.debug.location(loc).filter(|_| is_new) else { continue };
                let mut key = (location.scope, location.inlined_at);
                if last_scope.replace(key) == Some(key) {
                    continue;
                }
                for _ in 0..DEEPEST_SCOPE {
                    let std::collections::hash_map::Entry::Vacant(entry) = self.last_ranks.entry(key) else { break };
                    entry.insert(cfg.rank(block));
                    let scope = metadata.node(key.0);
                    key = match scope.kind() {
                        Kind::Subprogram => {
                            let call = func.debug.inlined_calls.get(key.1, metadata);
                            (call.scope, call.inlined_at)
                        }
                        _ => (scope.get(Field::Scope).id, key.1),
                    };
                }
            }
        }
        self.last_ranks.insert((func.debug.subprogram, NodeId::NULL), u32::MAX);
    }

    /// A variable whose scope has no code gets none.
    fn make_pieces(&mut self, metadata: &Metadata) {
        self.cuts.sort_unstable();
        self.cuts.dedup();
        let mut rest = &self.cuts[..];
        for (variable, tracked) in (0..).zip(&mut self.variables) {
            let cuts;
            (cuts, rest) = rest.split_at(rest.iter().take_while(|cut| cut.0 == variable).count());
            let scope = metadata.node(tracked.variable.node).get(Field::Scope);
            let scopes = std::iter::successors(Some(scope), |scope| Some(scope.get(Field::Scope)));
            let scope = scopes.take(DEEPEST_SCOPE).find(|scope| scope.kind() != Kind::LexicalBlockFile);
            let last_rank = scope.and_then(|scope| self.last_ranks.get(&(scope.id, tracked.variable.inlined_at)));
            let Some(&last_rank) = last_rank.filter(|_| cuts.len() < MOST_PIECES) else { continue };
            let (first, mut start) = (self.list.len() as u32, 0);
            for end in cuts.iter().map(|cut| cut.1).chain([tracked.whole.end]) {
                let fragment = Fragment { start: std::mem::replace(&mut start, end), end };
                self.list.push(Piece { variable, fragment, last_rank });
            }
            tracked.pieces = first..self.list.len() as u32;
        }
    }

    /// The pieces that an assignment sets.
    pub fn under(&self, assignment: Assignment) -> impl Iterator<Item = u32> {
        let bits = assignment.fragment.start..assignment.fragment.end;
        let all = self.variables[assignment.variable as usize].pieces.clone();
        all.filter(move |&piece| bits.contains(&self.list[piece as usize].fragment.start))
    }
}
