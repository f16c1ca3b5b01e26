//! Values and expressions as 32-bit handles.
//!
//! Loading a target is mostly substituting into expressions, and most fields have nothing to substitute. So the
//! handle itself says whether a value is *open*, that is, not yet a plain value, and an open node knows roughly which
//! variables it mentions. Small integers, strings and defs are wholly inside the handle. Everything else is
//! hash-consed, so equal values have equal handles. The exception is an expression that still has a template
//! parameter in it: nobody compares those, and looking each up would miss the processor's cache.

use crate::limits::{self, Limit};
use crate::op::Op;
use crate::record::RecordId;
use crate::symbol::{Symbol, Symbols};
use crate::table::{Index, hash};
use crate::types::Type;
use rustc_hash::FxHashMap;
use std::ops::Range;

/// A tag in the top three bits, and a payload.
#[derive(Clone, Copy, PartialEq, Eq, Hash, Debug, Default)]
pub(crate) struct Val(u32);

const PAYLOAD_BITS: u32 = 29;
/// `?`, and the two bits.
const CONSTANT: u32 = 0;
const SMALL_INT: u32 = 1;
const STRING: u32 = 2;
const CODE: u32 = 3;
const DEF: u32 = 4;
const LARGE_INT: u32 = 5;
const CLOSED: u32 = 6;
const OPEN: u32 = 7;

impl Val {
    pub const UNSET: Val = Val(0);

    #[inline(always)]
    const fn new(tag: u32, payload: u32) -> Val {
        Val(tag << PAYLOAD_BITS | payload)
    }

    #[inline(always)]
    const fn tag(self) -> u32 {
        self.0 >> PAYLOAD_BITS
    }

    #[inline(always)]
    const fn payload(self) -> u32 {
        self.0 & ((1 << PAYLOAD_BITS) - 1)
    }

    #[inline(always)]
    pub const fn of_bit(bit: bool) -> Val {
        Val(2 | bit as u32)
    }

    /// An integer that is known to be small and not negative.
    #[inline(always)]
    pub const fn of_index(index: usize) -> Val {
        Val::new(SMALL_INT, index as u32)
    }

    #[inline(always)]
    pub const fn of_string(text: Symbol) -> Val {
        Val::new(STRING, text.0)
    }

    #[inline(always)]
    pub const fn of_text(text: Symbol, is_code: bool) -> Val {
        Val::new(STRING + is_code as u32, text.0)
    }

    #[inline(always)]
    pub const fn of_def(id: RecordId) -> Val {
        Val::new(DEF, id.0)
    }

    #[inline(always)]
    pub const fn is_open(self) -> bool {
        self.0 >= OPEN << PAYLOAD_BITS
    }

    #[inline(always)]
    pub const fn is_code(self) -> bool {
        self.tag() == CODE
    }

    #[inline(always)]
    pub const fn bit(self) -> Option<bool> {
        if self.0 >> 1 == 1 { Some(self.0 & 1 == 1) } else { None }
    }

    /// Undoes `of_index`.
    #[inline(always)]
    pub const fn index(self) -> usize {
        self.payload() as usize
    }

    /// The text of an operand that is always a string, such as a variable's name.
    #[inline(always)]
    pub const fn name(self) -> Symbol {
        Symbol(self.payload())
    }

    #[inline(always)]
    pub const fn symbol(self) -> Option<Symbol> {
        if self.tag() >> 1 == STRING >> 1 { Some(self.name()) } else { None }
    }

    #[inline(always)]
    pub const fn def(self) -> Option<RecordId> {
        if self.tag() == DEF { Some(RecordId(self.payload())) } else { None }
    }
}

/// What an open node contains, as a set of bits. A substitution skips the nodes that share no bit with it.
pub(crate) mod mask {
    /// Each variable's name has one of these bits.
    pub const VARIABLES: u64 = PARAMS | ITERATORS | FIELDS;
    pub const PARAMS: u64 = (1 << 36) - 1;
    pub const ITERATORS: u64 = (1 << 53) - (1 << 36);
    pub const FIELDS: u64 = (1 << 61) - (1 << 53);
    /// An operator that binds a variable, so that the variable bits may overstate.
    pub const BINDER: u64 = 1 << 61;
    /// Something that simplifies on any visit.
    pub const ALWAYS: u64 = 1 << 62;
    /// Something that simplifies when its record becomes final.
    pub const FINAL: u64 = 1 << 63;
}

#[derive(Clone, Copy)]
pub(crate) struct Node {
    pub op: Op,
    depth: u16,
    pub ty: Type,
    start: u32,
    len: u32,
    /// The size as a tree. Sharing can make it exponential in the memory used.
    size: u32,
    /// The first node whose newest operand is this one. It is found here, and not in the index.
    first_parent: Val,
}

impl Node {
    /// Positions for `Pool::operand`, which borrow nothing.
    #[inline(always)]
    pub fn span(self) -> Range<usize> {
        self.start as usize..self.start as usize + self.len as usize
    }
}

pub(crate) struct OpenNode {
    pub mask: u64,
    /// `resolved` is what the substitution numbered `stamp` made of this node.
    pub stamp: u32,
    pub resolved: Val,
    pub node: Node,
    /// For `Op::Instance`, its number in the evaluator's table, counted from 1.
    pub instance: u32,
}

#[derive(Clone, Copy)]
pub(crate) enum View {
    Unset,
    Bit(bool),
    Int(i64),
    Str(Symbol),
    Code(Symbol),
    Def(RecordId),
    Node(Node),
}

const RECENT: usize = 1 << 13;

/// The nodes made or found last, with part of their hashes. It is small enough to stay in the processor's cache.
struct Recent(Box<[(u32, Val); RECENT]>);

impl Default for Recent {
    fn default() -> Self {
        Recent(Box::new([(0, Val::UNSET); RECENT]))
    }
}

#[derive(Default)]
pub(crate) struct Pool {
    recent: Recent,
    closed: Vec<Node>,
    open: Vec<OpenNode>,
    operands: Vec<Val>,
    index: Index,
    large_ints: Vec<i64>,
    large_int_index: FxHashMap<i64, Val>,
}

impl Pool {
    #[inline(always)]
    pub fn view(&self, val: Val) -> View {
        match val.tag() {
            CONSTANT => val.bit().map_or(View::Unset, View::Bit),
            SMALL_INT => View::Int((val.0.cast_signed() << 3 >> 3).into()),
            STRING => View::Str(val.name()),
            CODE => View::Code(val.name()),
            DEF => View::Def(RecordId(val.payload())),
            LARGE_INT => View::Int(self.large_ints[val.index()]),
            CLOSED => View::Node(self.closed[val.index()]),
            _ => View::Node(self.open[val.index()].node),
        }
    }

    #[inline(always)]
    pub fn node(&self, val: Val) -> Option<&Node> {
        match val.tag() {
            CLOSED => Some(&self.closed[val.index()]),
            OPEN => Some(&self.open[val.index()].node),
            _ => None,
        }
    }

    #[inline(always)]
    pub fn node_of(&self, val: Val, op: Op) -> Option<Node> {
        self.node(val).filter(|node| node.op == op).copied()
    }

    #[inline(always)]
    pub fn open(&mut self, val: Val) -> &mut OpenNode {
        &mut self.open[val.index()]
    }

    #[inline(always)]
    pub fn mask(&self, val: Val) -> u64 {
        if val.is_open() { self.open[val.index()].mask } else { 0 }
    }

    #[inline(always)]
    pub fn operand(&self, position: usize) -> Val {
        self.operands[position]
    }

    #[inline(always)]
    pub fn slice(&self, span: Range<usize>) -> &[Val] {
        &self.operands[span]
    }

    #[inline]
    pub fn operands(&self, val: Val) -> &[Val] {
        self.node(val).map_or(&[], |node| self.slice(node.span()))
    }

    #[inline]
    pub fn operands_of(&self, val: Val, op: Op) -> Option<&[Val]> {
        self.node_of(val, op).map(|node| self.slice(node.span()))
    }

    #[inline]
    pub fn variable_name(&self, val: Val) -> Option<Symbol> {
        self.node_of(val, Op::Var).map(|node| self.operand(node.span().start).name())
    }

    #[inline]
    pub fn int(&self, val: Val) -> Option<i64> {
        match val.tag() {
            SMALL_INT => Some((val.0.cast_signed() << 3 >> 3).into()),
            LARGE_INT => Some(self.large_ints[val.index()]),
            _ => None,
        }
    }

    /// The number in an integer, a bit, or bits that are all known and fit.
    #[inline(always)]
    pub fn to_int(&self, val: Val) -> Option<i64> {
        match val.tag() {
            CONSTANT => val.bit().map(i64::from),
            CLOSED => self.bits_to_int(val),
            _ => self.int(val),
        }
    }

    #[inline(never)]
    fn bits_to_int(&self, val: Val) -> Option<i64> {
        let mut bits = self.operands_of(val, Op::Bits)?.iter().rev();
        bits.try_fold(0i64, |high, bit| (high >= 0).then_some(high << 1 | i64::from(bit.bit()?)))
    }

    #[inline]
    pub fn make_int(&mut self, int: i64) -> Val {
        if (-1 << (PAYLOAD_BITS - 1)..1 << (PAYLOAD_BITS - 1)).contains(&int) {
            return Val::new(SMALL_INT, Val(int as u32).payload());
        }
        *self.large_int_index.entry(int).or_insert_with(|| {
            self.large_ints.push(int);
            Val::new(LARGE_INT, self.large_ints.len() as u32 - 1)
        })
    }

    #[inline(always)]
    fn has_parts(&self, val: Val, op: Op, ty: Type, operands: &[Val]) -> bool {
        self.node(val).is_some_and(|node| node.op == op && node.ty == ty && self.slice(node.span()) == operands)
    }

    /// The node with these parts. `mask` is what the node itself adds to its operands' masks.
    pub fn intern(&mut self, op: Op, ty: Type, operands: &[Val], mask: u64, symbols: &Symbols) -> Result<Val, Limit> {
        let hash = hash((op as u32, ty.index(), operands));
        let place = hash as usize % RECENT;
        let (recent_hash, recent) = self.recent.0[place];
        if recent_hash == (hash >> 16) as u32 && self.has_parts(recent, op, ty, operands) {
            return Ok(recent);
        }
        let mask = operands.iter().fold(mask, |mask, &operand| mask | self.mask(operand));
        // An anonymous name is new by construction.
        let val = if mask & mask::PARAMS != 0 && op != Op::Var || op == Op::Anonymous {
            self.add(op, ty, operands, mask, symbols)?
        } else {
            self.find_or_add(op, ty, operands, mask, hash, symbols)?
        };
        self.recent.0[place] = ((hash >> 16) as u32, val);
        Ok(val)
    }

    /// Most new nodes hold a node that was just made, which shows that they are new without a look at the index.
    #[inline]
    fn find_or_add(
        &mut self,
        op: Op,
        ty: Type,
        operands: &[Val],
        mask: u64,
        hash: u64,
        symbols: &Symbols,
    ) -> Result<Val, Limit> {
        let newest = Val(operands.iter().map(|operand| operand.0).max().unwrap_or(0));
        match self.node(newest).map(|node| node.first_parent) {
            Some(Val::UNSET) => {
                let val = self.add(op, ty, operands, mask, symbols)?;
                let child = if newest.is_open() {
                    &mut self.open[newest.index()].node
                } else {
                    &mut self.closed[newest.index()]
                };
                child.first_parent = val;
                Ok(val)
            }
            Some(parent) if self.has_parts(parent, op, ty, operands) => Ok(parent),
            _ => self.index.find(hash, |val| self.has_parts(Val(val), op, ty, operands)).map(Val).or_else(|vacancy| {
                let val = self.add(op, ty, operands, mask, symbols)?;
                self.index.insert(vacancy, val.0);
                Ok(val)
            }),
        }
    }

    fn add(&mut self, op: Op, ty: Type, operands: &[Val], mask: u64, symbols: &Symbols) -> Result<Val, Limit> {
        let (mut is_open, mut depth, mut size) = (!op.is_aggregate(), 0, operands.len());
        for &operand in operands {
            if let Some(node) = self.node(operand) {
                is_open |= operand.is_open();
                depth = depth.max(node.depth);
                size += node.size as usize;
            } else if let Some(text) = operand.symbol() {
                size += symbols.len_of(text) / 16;
            }
        }
        if usize::from(depth) >= limits::VALUE_DEPTH.most {
            return Err(limits::VALUE_DEPTH);
        } else if size > limits::VALUE_SIZE.most {
            return Err(limits::VALUE_SIZE);
        }
        let (start, len) = (self.operands.len() as u32, operands.len() as u32);
        let node = Node { op, depth: depth + 1, ty, start, len, size: size as u32, first_parent: Val::UNSET };
        self.operands.extend_from_slice(operands);
        Ok(if is_open {
            self.open.push(OpenNode { mask, stamp: 0, resolved: Val::UNSET, node, instance: 0 });
            Val::new(OPEN, self.open.len() as u32 - 1)
        } else {
            self.closed.push(node);
            Val::new(CLOSED, self.closed.len() as u32 - 1)
        })
    }
}
