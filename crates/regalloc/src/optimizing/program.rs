//! The function as the optimising allocator sees it: a line of points, and values that are used at them.
//!
//! Blocks are in a reverse postorder that keeps loops in one piece. Each instruction is a step of three points, and
//! a block's terminators share one step. Moves go on the boundaries before the first and the second point.

use gisel_mir::{Block, Function, Inst, PhysReg, Props, RegClass};

use crate::moves::{Place, Shape};

pub(super) type Point = u32;

/// Between two instructions. A block's first gap is where it is entered.
pub(super) const GAP: Point = 0;
/// Inputs are read.
pub(super) const READ: Point = 1;
/// Results are written. A block's last such point is where it is left.
pub(super) const WRITE: Point = 2;
pub(super) const STEP: Point = 3;

/// An absent index.
pub(super) const NONE: u32 = u32::MAX;

/// The gap of the step that `point` is in.
#[inline]
pub(super) fn gap_of(point: Point) -> Point {
    point - point % STEP
}

/// A half-open run of points, or of indices.
#[derive(Debug, Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Span {
    pub start: u32,
    pub end: u32,
}

impl Span {
    #[inline]
    pub fn new(start: u32, end: u32) -> Span {
        Span { start, end }
    }

    /// What has been pushed on `list` since it was `start` long.
    #[inline]
    pub fn since<T>(start: usize, list: &[T]) -> Span {
        Span::new(start as u32, list.len() as u32)
    }

    #[inline]
    pub fn len(self) -> u32 {
        self.end - self.start
    }

    #[inline]
    pub fn is_empty(self) -> bool {
        self.start >= self.end
    }

    #[inline]
    pub fn range(self) -> std::ops::Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// Adds a segment to the sorted list that starts at `first`, joining it to the last one if they touch.
#[inline]
pub(super) fn push_segment(list: &mut Vec<Span>, first: usize, segment: Span) {
    match list[first..].last_mut() {
        Some(last) if last.end >= segment.start => last.end = last.end.max(segment.end),
        _ => list.push(segment),
    }
}

#[derive(Clone, Copy)]
pub(super) struct BlockData {
    pub block: Block,
    pub points: Span,
    pub frequency: f32,
    /// It may run before the prologue, if it uses no slot and no callee-saved register.
    pub is_frameless: bool,
}

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub inst: Inst,
    /// Its block's position in the order.
    pub rank: u32,
    pub calls_before: u32,
    /// Its tie, if it has just one result.
    pub tie: u32,
    /// One of its operands is in memory already.
    pub is_folded: bool,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum UseKind {
    /// An operand that needs a register, unless it is folded.
    Read,
    Write,
    /// The source of a move to a fixed register, a tied result or a phi. It may be anywhere.
    MoveFrom,
    /// The target of a move from a fixed register or a phi's input.
    MoveTo,
    /// No longer there.
    Void,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Use {
    pub point: Point,
    pub value: u32,
    pub kind: UseKind,
    /// The register of the range that it is in.
    pub reg: Option<PhysReg>,
    /// The other end of the move, if that is a fixed register.
    pub fixed: Option<PhysReg>,
    /// Its instruction cannot name a far register.
    pub stays_near: bool,
    pub inst: Inst,
    pub operand: u32,
    /// The use that would need no copy if it had the same register.
    pub partner: u32,
    pub frequency: f32,
}

impl Use {
    #[inline]
    pub fn needs_register(&self) -> bool {
        matches!(self.kind, UseKind::Read | UseKind::Write)
    }

    #[inline]
    pub fn is_definition(&self) -> bool {
        matches!(self.kind, UseKind::Write | UseKind::MoveTo)
    }
}

/// An SSA value and its copies. Values that are coalesced form a web, which its root stands for.
#[derive(Clone, Copy)]
pub(super) struct Value {
    pub shape: Shape,
    /// From the definition to the last use in the same block.
    pub local: Span,
    /// The head of a list in [`Program::far_uses`].
    pub far_uses: u32,
    /// Where it is live, in [`Program::segments`].
    pub segments: Span,
    /// The use that defines it. A phi has none.
    pub definition: u32,
    /// Where it can be had at any time, with no spill.
    pub source: Option<Place>,
    /// It keeps to a web of its own.
    pub stays_alone: bool,
    pub is_read: bool,
    pub parent: u32,
    /// The next value in the web's ring.
    pub next: u32,

    // The rest is about the web, and holds in its root.
    pub has_phi: bool,
    pub web_bytes: u8,
    /// A fixed register that it is moved from or to.
    pub hint: Option<PhysReg>,
    /// Its list among the coalescer's, once it has more than one value.
    pub merged: u32,
}

/// A result that overwrites an input.
#[derive(Clone, Copy)]
pub(super) struct Tie {
    pub result: u32,
    pub source: u32,
    /// The input that may take the place of the source.
    pub other: u32,
    /// The instruction has no further inputs. Whatever register the result gets, a copy or an exchange mends the tie.
    pub is_loose: bool,
    pub is_commuted: bool,
}

/// What a phi takes from one predecessor.
#[derive(Clone, Copy)]
pub(super) struct PhiInput {
    pub from: u32,
    pub to: u32,
    /// Uses. There is a target only if the two values are not coalesced.
    pub source: u32,
    pub target: u32,
    /// The phi's value.
    pub result: u32,
}

#[derive(Default)]
pub(super) struct Program {
    /// By rank.
    pub blocks: Vec<BlockData>,
    /// By block.
    pub ranks: Vec<u32>,
    /// With one more at the end.
    pub steps: Vec<Step>,
    /// For each number of calls, how often that many first calls run in all.
    pub call_frequencies: Vec<f64>,
    pub values: Vec<Value>,
    pub uses: Vec<Use>,
    /// Uses outside the defining block: a point, and the next entry.
    pub far_uses: Vec<(Point, u32)>,
    pub segments: Vec<Span>,
    pub ties: Vec<Tie>,
    pub phi_inputs: Vec<PhiInput>,
    /// By class, the size of the largest value.
    pub widest: [u8; RegClass::LIMIT],
}

impl Program {
    #[inline]
    pub fn step(&self, point: Point) -> &Step {
        &self.steps[(point / STEP) as usize]
    }

    #[inline]
    pub fn block_at(&self, point: Point) -> &BlockData {
        &self.blocks[self.step(point).rank as usize]
    }

    /// The numbers of the calls that a value live in `span` has to survive.
    #[inline]
    pub fn calls_in(&self, span: Span) -> Span {
        Span::new(self.step(span.start + 1).calls_before, self.step(span.end).calls_before)
    }

    #[inline]
    pub fn web_of(&mut self, mut value: u32) -> u32 {
        loop {
            let parent = self.values[value as usize].parent;
            if parent == value {
                return value;
            }
            let grandparent = self.values[parent as usize].parent;
            self.values[value as usize].parent = grandparent;
            value = grandparent;
        }
    }

    /// The shape of the web's slot.
    #[inline]
    pub fn web_shape(&self, web: u32) -> Shape {
        let root = &self.values[web as usize];
        Shape { bytes: root.web_bytes, ..root.shape }
    }

    pub fn web_values(&self, web: u32) -> impl Iterator<Item = &Value> {
        let next = move |&value: &u32| Some(self.values[value as usize].next).filter(|&next| next != web);
        std::iter::successors(Some(web), next).map(|value| &self.values[value as usize])
    }

    /// Turns the source of a tie into a move to the result, which then has to be written early.
    pub fn separate(&mut self, tie: Tie) {
        let source = &mut self.uses[tie.source as usize];
        (source.kind, source.point) = (UseKind::MoveFrom, gap_of(source.point));
        let result = &mut self.uses[tie.result as usize];
        result.point = gap_of(result.point) + READ;
        self.values[result.value as usize].local.start = result.point;
    }

    /// Exchanges the two inputs of a loose tie.
    pub fn commute(&mut self, func: &mut Function, forms: &dyn crate::InstructionForms, index: u32) {
        let tie = &mut self.ties[index as usize];
        (tie.source, tie.other, tie.is_commuted) = (tie.other, tie.source, !tie.is_commuted);
        let inst = self.uses[tie.source as usize].inst;
        if !func.is(inst, Props::COMMUTATIVE) {
            forms.commute(func, inst);
        }
        func.operands_mut(inst).swap(1, 2);
        (self.uses[tie.source as usize].operand, self.uses[tie.other as usize].operand) = (1, 2);
        self.uses[tie.result as usize].partner = tie.source;
    }
}
