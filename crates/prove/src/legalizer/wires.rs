//! Sees through masks, extensions and shifts by constants, to where each bit of a term comes from.
//!
//! Legal code cuts values up and joins them again. Once that is undone, both sides of a claim give the same term to a
//! product, a division or a float operation, and nothing more has to be known about it.

use gisel_mir::low_mask;
use gisel_mir::semantics::{BitOp, Bv};
use rustc_hash::FxHashMap;

use crate::term::{Bits, Id, Op, Term};

#[derive(Clone, Copy, PartialEq)]
enum Wire {
    Constant(bool),
    Bit(Id, u32),
}

/// Neighbouring bits of a term, from the bit `place` on.
#[derive(Clone, Copy)]
pub struct Run<'g> {
    pub place: u32,
    pub len: u32,
    pub content: Content<'g>,
}

#[derive(Clone, Copy)]
pub enum Content<'g> {
    /// The bits of this term, from this one on.
    Slice(Bits<'g>, u32),
    /// Each is this truth value, as in a sign's extension.
    Copies(Bits<'g>),
}

/// The parts of `term` that can be other than zero, lowest first.
pub fn runs(term: Bits) -> Vec<Run> {
    Tracer::default().runs(term)
}

/// Remembers the wires of the terms of one graph.
#[derive(Default)]
pub struct Tracer(FxHashMap<Id, Vec<Wire>>);

impl Tracer {
    pub fn runs<'g>(&mut self, term: Bits<'g>) -> Vec<Run<'g>> {
        group(term, &trace(term, &mut self.0))
    }

    /// Whether the term only moves bits of others.
    pub fn is_wiring(&mut self, term: Bits) -> bool {
        trace(term, &mut self.0)[0] != Wire::Bit(term.0.id, 0)
    }
}

fn group<'g>(term: Bits<'g>, wires: &[Wire]) -> Vec<Run<'g>> {
    let (mut runs, mut place) = (Vec::new(), 0);
    while let Some(&first) = wires.get(place) {
        let rest = &wires[place..];
        let copies = rest.iter().take_while(|&&wire| wire == first).count();
        let (len, content) = match first {
            Wire::Constant(is_set) => (copies, is_set.then(|| Content::Copies(term.truth(true)))),
            Wire::Bit(id, low) => {
                let source = Bv(Term { id, ..term.0 });
                let in_order = rest.iter().zip(low..).take_while(|&(&wire, bit)| wire == Wire::Bit(id, bit)).count();
                match place > 0 && wires[place - 1] == first || copies > 1 {
                    true => (copies, Some(Content::Copies(source.bit(low)))),
                    false => (in_order, Some(Content::Slice(source, low))),
                }
            }
        };
        runs.extend(content.map(|content| Run { place: place as u32, len: len as u32, content }));
        place += len;
    }
    runs
}

/// The same value, as a term that depends only on where its bits come from.
pub fn tidy(term: Bits) -> Bits {
    let placed = |run: Run<'_>| term.number(run.place.into());
    runs(term).into_iter().fold(term.number(0), |whole, run| {
        let bits = match run.content {
            Content::Slice(source, low) => slice(source, low, run.len).zext(term.width()),
            Content::Copies(truth) => truth.select(term.number(low_mask(run.len)), term.number(0)),
        };
        whole | bits << placed(run)
    })
}

pub fn slice(source: Bits, low: u32, len: u32) -> Bits {
    (source >> source.number(low.into())).zext(len)
}

fn trace(term: Bits, known: &mut FxHashMap<Id, Vec<Wire>>) -> Vec<Wire> {
    if let Some(wires) = known.get(&term.0.id) {
        return wires.clone();
    }
    let own = || (0..term.width()).map(|bit| Wire::Bit(term.0.id, bit)).collect();
    let wires = through(term, known).unwrap_or_else(own);
    known.insert(term.0.id, wires.clone());
    wires
}

/// `None` if the term computes something.
fn through(term: Bits, known: &mut FxHashMap<Id, Vec<Wire>>) -> Option<Vec<Wire>> {
    let (width, zero) = (term.width() as usize, Wire::Constant(false));
    let moved = |wires: Vec<Wire>, up: usize, down: usize, is_signed: bool| {
        let fill = if is_signed { wires[wires.len() - 1] } else { zero };
        let wires = std::iter::repeat_n(zero, up).chain(wires.into_iter().skip(down)).chain(std::iter::repeat(fill));
        Some(wires.take(width).collect())
    };
    match term.0.op() {
        Op::Constant(bits) => Some((0..width).map(|bit| Wire::Constant(bits >> bit & 1 != 0)).collect()),
        Op::Resize { signed } => moved(trace(term.0.arg(0), known), 0, 0, signed),
        Op::Binary(op @ (BitOp::Shl | BitOp::LShr | BitOp::AShr)) => {
            let amount = term.0.arg(1).0.as_constant()?.min(128) as usize;
            let (up, down) = if op == BitOp::Shl { (amount, 0) } else { (0, amount) };
            moved(trace(term.0.arg(0), known), up, down, op == BitOp::AShr)
        }
        Op::Binary(op @ (BitOp::And | BitOp::Or | BitOp::Xor)) => {
            let [lhs, rhs] = [0, 1].map(|index| trace(term.0.arg(index), known));
            lhs.into_iter().zip(rhs).map(|(lhs, rhs)| gate(op, lhs, rhs)).collect()
        }
        _ => None,
    }
}

fn gate(op: BitOp, lhs: Wire, rhs: Wire) -> Option<Wire> {
    let neutral = Wire::Constant(op == BitOp::And);
    match (lhs, rhs) {
        _ if lhs == neutral => Some(rhs),
        _ if rhs == neutral => Some(lhs),
        _ if op == BitOp::Xor => None,
        (decisive @ Wire::Constant(_), _) | (_, decisive @ Wire::Constant(_)) => Some(decisive),
        _ => None,
    }
}
