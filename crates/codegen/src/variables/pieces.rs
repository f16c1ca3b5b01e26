//! Cuts each variable wherever one of its bindings starts or ends. A binding then sets whole pieces, and no two pieces
//! overlap. Each piece gets a column of the state.

use std::ops::Range;

use gisel_mir::analysis::refill;
use gisel_mir::debug::{Binding, Field, Fragment, Loc, Metadata, NodeId, ScopeTree, Term, TermId, Terms, Variable};
use gisel_mir::{Anchor, Function, clear_map};
use rustc_hash::FxHashMap;

use super::NONE;

/// A variable with more pieces has no location.
const MOST_PIECES: usize = 64;

pub type Column = u16;

/// A run of positions among the events. It includes its ends.
#[derive(Clone, Copy)]
struct Extent {
    first: u32,
    last: u32,
}

impl Extent {
    const EMPTY: Extent = Extent { first: u32::MAX, last: 0 };

    #[inline]
    fn at(position: u32) -> Extent {
        Extent { first: position, last: position }
    }

    #[inline]
    fn include(&mut self, other: Extent) {
        *self = Extent { first: self.first.min(other.first), last: self.last.max(other.last) };
    }
}

pub struct Tracked {
    pub variable: Variable,
    pub pieces: Range<u32>,
    pub is_parameter: bool,
    /// `u32::MAX` if it is not known.
    bits: u32,
    /// Of its bindings.
    extent: Extent,
}

#[derive(Clone, Copy)]
pub struct Piece {
    pub variable: u32,
    pub fragment: Fragment,
    pub column: Column,
    /// Another piece of the same scope.
    next: u32,
}

/// A binding whose term is not a join.
#[derive(Clone, Copy)]
pub struct Assignment {
    /// Its event. One without holds from the start.
    pub position: Option<u32>,
    pub variable: u32,
    pub fragment: Fragment,
    pub term: TermId,
}

#[derive(Default)]
pub struct Pieces {
    pub variables: Vec<Tracked>,
    pub list: Vec<Piece>,
    /// In the order of their events.
    pub assignments: Vec<Assignment>,
    indices: FxHashMap<Variable, u32>,
    cuts: Vec<(u32, u32)>,
    pub scopes: ScopeTree,
    /// By [`Loc`].
    loc_scopes: Vec<u32>,
    /// By scope, where its code is, and one of its pieces.
    extents: Vec<Extent>,
    first_pieces: Vec<u32>,
    /// By column, the last position at which it is taken.
    column_ends: Vec<u32>,
}

impl Pieces {
    pub fn reset(&mut self, func: &Function, metadata: &Metadata) {
        self.variables.clear();
        self.list.clear();
        self.assignments.clear();
        self.cuts.clear();
        self.column_ends.clear();
        clear_map(&mut self.indices);
        let (debug, scopes) = (&func.debug, &mut self.scopes);
        scopes.reset(debug.subprogram);
        refill(&mut self.loc_scopes, debug.locations.len() + 1, ScopeTree::FUNCTION);
        for (scope, location) in self.loc_scopes[1..].iter_mut().zip(&debug.locations) {
            *scope = scopes.add(location.scope, location.inlined_at, &debug.inlined_calls, metadata);
        }
        refill(&mut self.extents, scopes.list.len(), Extent::EMPTY);
        refill(&mut self.first_pieces, scopes.list.len(), NONE);
    }

    #[inline]
    pub fn scope_of(&self, loc: Loc) -> u32 {
        self.loc_scopes.get(loc.index()).copied().unwrap_or(ScopeTree::FUNCTION)
    }

    pub fn is_inlined(&self, piece: u32) -> bool {
        self.variables[self.list[piece as usize].variable as usize].variable.inlined_at != NodeId::NULL
    }

    pub fn column_count(&self) -> usize {
        self.column_ends.len()
    }

    #[inline]
    pub fn note_code(&mut self, loc: Loc, position: u32) {
        let scope = self.scope_of(loc);
        self.extents[scope as usize].include(Extent::at(position));
    }

    /// Gives how many assignments it makes. Their events are to follow each other from `position` on.
    pub fn note_binding(&mut self, func: &Function, binding: Binding, position: u32, metadata: &Metadata) -> usize {
        let Binding { variable, fragment, term } = binding;
        let index = *self.indices.entry(variable).or_insert_with(|| {
            let node = metadata.node(variable.node);
            let bits = node.variable_bits().map_or(Fragment::WHOLE, |bits| Fragment::new(0, bits)).end;
            let is_parameter = node.number(Field::Arg) != 0 && variable.inlined_at == NodeId::NULL;
            self.variables.push(Tracked { variable, pieces: 0..0, is_parameter, bits, extent: Extent::EMPTY });
            self.variables.len() as u32 - 1
        });
        let (before, mut position) = (self.assignments.len(), Some(position));
        self.assign(&func.debug.terms, index, fragment, term, &mut position, 0);
        self.assignments.len() - before
    }

    fn assign(
        &mut self,
        terms: &Terms,
        variable: u32,
        Fragment { start, end }: Fragment,
        term: TermId,
        position: &mut Option<u32>,
        depth: usize,
    ) {
        let tracked = &mut self.variables[variable as usize];
        let end = end.min(tracked.bits);
        match terms.get(term) {
            _ if start >= end => {}
            Term::Join(low, bits, high) if depth < MOST_PIECES => {
                let middle = start.saturating_add(bits).min(end);
                self.assign(terms, variable, Fragment { start, end: middle }, low, position, depth + 1);
                self.assign(terms, variable, Fragment { start: middle, end }, high, position, depth + 1);
            }
            _ => {
                if start != 0 {
                    self.cuts.push((variable, start));
                }
                if end != tracked.bits {
                    self.cuts.push((variable, end));
                }
                tracked.extent.include(Extent::at(position.unwrap_or(0)));
                let fragment = Fragment { start, end };
                self.assignments.push(Assignment { position: *position, variable, fragment, term });
                *position = position.map(|position| position + 1);
            }
        }
    }

    /// Makes the pieces, once all code and all bindings have been noted.
    pub fn cut(&mut self, func: &mut Function, metadata: &Metadata, most_columns: usize) {
        self.adopt_slots(func);
        for (index, scope) in self.scopes.list.iter().enumerate().rev() {
            let inner = self.extents[index];
            self.extents[scope.parent as usize].include(inner);
        }
        self.cuts.sort_unstable();
        self.cuts.dedup();
        let mut rest = &self.cuts[..];
        for (variable, tracked) in (0..).zip(&mut self.variables) {
            let cuts;
            (cuts, rest) = rest.split_at(rest.iter().take_while(|cut| cut.0 == variable).count());
            let scope = metadata.node(tracked.variable.node).id_of(Field::Scope);
            let Some(scope) = self.scopes.find(scope, tracked.variable.inlined_at, metadata) else { continue };
            let mut extent = self.extents[scope as usize];
            if extent.first > extent.last || cuts.len() >= MOST_PIECES {
                continue;
            }
            // All pieces that one instruction can see then have columns of their own.
            extent.include(tracked.extent);
            let (first, mut start, mut next) = (self.list.len(), 0, self.first_pieces[scope as usize]);
            for end in cuts.iter().map(|cut| cut.1).chain([tracked.bits]) {
                let Some(column) = take_column(&mut self.column_ends, extent, most_columns) else { break };
                let fragment = Fragment { start: std::mem::replace(&mut start, end), end };
                self.list.push(Piece { variable, fragment, column, next });
                next = self.list.len() as u32 - 1;
            }
            if start == tracked.bits {
                (tracked.pieces, self.first_pieces[scope as usize]) = (first as u32..self.list.len() as u32, next);
            }
        }
    }

    /// A variable with bindings is in its slots, if it has any, until a binding says otherwise.
    fn adopt_slots(&mut self, func: &mut Function) {
        let (count, debug) = (self.assignments.len(), &mut func.debug);
        debug.variables.retain(|home| {
            let Some(&variable) = self.indices.get(&home.source()) else { return true };
            if let Some(fragment) = home.contents() {
                let address = debug.terms.add(Term::Address(Anchor::Slot(home.slot), 0));
                let term = debug.terms.add(Term::Memory(address));
                self.assign(&debug.terms, variable, fragment, term, &mut None, 0);
            }
            false
        });
        let added = self.assignments.len() - count;
        self.assignments.rotate_right(added);
    }

    /// The pieces that an assignment sets, with their numbers.
    #[inline]
    pub fn under(&self, assignment: &Assignment) -> impl Iterator<Item = (u32, &Piece)> {
        let bits = assignment.fragment.start..assignment.fragment.end;
        let all = self.variables[assignment.variable as usize].pieces.clone();
        all.map(|number| (number, &self.list[number as usize])).filter(move |it| bits.contains(&it.1.fragment.start))
    }

    /// The pieces that a scope declares, with their numbers.
    #[inline]
    pub fn of_scope(&self, scope: u32) -> impl Iterator<Item = (u32, &Piece)> {
        let mut next = self.first_pieces[scope as usize];
        std::iter::from_fn(move || {
            let piece = self.list.get(next as usize)?;
            Some((std::mem::replace(&mut next, piece.next), piece))
        })
    }
}

/// Variables come roughly in the order of the code, so the first column that is free from then on serves.
fn take_column(ends: &mut Vec<u32>, extent: Extent, most: usize) -> Option<Column> {
    let column = ends.iter().position(|&end| end < extent.first).unwrap_or(ends.len());
    match ends.get_mut(column) {
        Some(end) => *end = extent.last,
        None if column < most => ends.push(extent.last),
        None => return None,
    }
    Some(column as Column)
}
